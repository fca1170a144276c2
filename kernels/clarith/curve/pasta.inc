// Internal, for ../curve.inc: compressed points as Zcash's protocol has them for Pallas and Vesta.
// x is little-endian, and the top bit is set for an odd y. The identity is all zeros.

typedef struct {
    uchar byte[CLARITH_BITS / 8];
} CLARITH_COMPRESSED;

CLARITH_IMPL_FUNCTION CLARITH_COMPRESSED CLARITH_CURVE(compress)(CLARITH_AFFINE a) {
    CLARITH_UINT x = CLARITH_F(store)(a.x);
    CLARITH_IMPL_TOP_LIMB(x) |= (uint)CLARITH_F(is_odd)(a.y) << 31;
    CLARITH_COMPRESSED c;
    CLARITH_U(store_le)(c.byte, x);
    return c;
}

// Whether the bytes are those of a point. If not, `a` becomes the identity. No point has an x of 0.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(decompress)(CLARITH_COMPRESSED c, CLARITH_AFFINE *a) {
    CLARITH_UINT x = CLARITH_U(load_le)(c.byte);
    bool is_identity = CLARITH_U(is_zero)(x), is_odd = clarith_impl_is_negative(x);
    CLARITH_IMPL_TOP_LIMB(x) &= 0x7fffffffu;
    if (!CLARITH_CURVE(impl_lift)(x, a)) {
        a->x = a->y = CLARITH_F(zero)();
        return is_identity;
    }
    a->y = CLARITH_F(select)(is_odd, CLARITH_F(neg)(a->y), a->y);
    return true;
}

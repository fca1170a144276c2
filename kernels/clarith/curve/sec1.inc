// Internal, for ../curve.inc: compressed points as in SEC 1, section 2.3.3. The first byte is 2 for
// an even y and 3 for an odd one, and x follows, big-endian. The identity is all zeros.

typedef struct {
    uchar byte[1 + CLARITH_BITS / 8];
} CLARITH_COMPRESSED;

CLARITH_IMPL_FUNCTION CLARITH_COMPRESSED CLARITH_CURVE(compress)(CLARITH_AFFINE a) {
    CLARITH_COMPRESSED c;
    c.byte[0] = CLARITH_CURVE(impl_is_affine_identity)(a) ? 0 : 2 + CLARITH_F(is_odd)(a.y);
    CLARITH_U(store_be)(c.byte + 1, CLARITH_F(store)(a.x));
    return c;
}

// Whether the bytes are those of a point. If not, `a` becomes the identity.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(decompress)(CLARITH_COMPRESSED c, CLARITH_AFFINE *a) {
    CLARITH_UINT x = CLARITH_U(load_be)(c.byte + 1);
    if ((c.byte[0] & 0xfe) != 2 || !CLARITH_CURVE(impl_lift)(x, a)) {
        *a = (CLARITH_AFFINE){CLARITH_F(zero)(), CLARITH_F(zero)()};
        return c.byte[0] == 0 && CLARITH_U(is_zero)(x);
    }
    a->y = CLARITH_F(select)(c.byte[0] == 3, CLARITH_F(neg)(a->y), a->y);
    return true;
}

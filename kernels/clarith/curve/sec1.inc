// Internal, for ../curve.inc: compressed points as in SEC 1, section 2.3.3. The first byte is 2 for
// an even y and 3 for an odd one, and x follows, big-endian, in as many bytes as the prime has.
// The identity is all zeros.
#define CLARITH_IMPL_X_BYTES (CLARITH_CURVE(COMPRESSED_BYTES) - 1)

typedef struct {
    uchar byte[1 + CLARITH_IMPL_X_BYTES];
} CLARITH_COMPRESSED;

CLARITH_IMPL_FUNCTION CLARITH_COMPRESSED CLARITH_CURVE(compress)(CLARITH_AFFINE a) {
    CLARITH_COMPRESSED c;
    c.byte[0] = CLARITH_CURVE(impl_is_affine_identity)(a) ? 0 : 2 + CLARITH_F(is_odd)(a.y);
    CLARITH_UINT x = CLARITH_F(store)(a.x);
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_X_BYTES; i++) {
        c.byte[CLARITH_IMPL_X_BYTES - i] = (uchar)(CLARITH_IMPL_LIMB(x, i / 4) >> (i % 4 * 8));
    }
    return c;
}

// Whether the bytes are those of a point. If not, `a` becomes the identity.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(decompress)(CLARITH_COMPRESSED c, CLARITH_AFFINE *a) {
    CLARITH_UINT x = CLARITH_U(from_uint)(0);
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_X_BYTES; i++) {
        CLARITH_IMPL_LIMB(x, i / 4) |= (uint)c.byte[CLARITH_IMPL_X_BYTES - i] << (i % 4 * 8);
    }
    if ((c.byte[0] & 0xfe) == 2 && CLARITH_CURVE(impl_lift)(x, a)) {
        a->y = CLARITH_F(select)(c.byte[0] == 3, CLARITH_F(neg)(a->y), a->y);
        // A y of zero is never odd.
        if (c.byte[0] == 2 || !CLARITH_F(is_zero)(a->y)) {
            return true;
        }
    }
    a->x = a->y = CLARITH_F(zero)();
    return c.byte[0] == 0 && CLARITH_U(is_zero)(x);
}

#undef CLARITH_IMPL_X_BYTES

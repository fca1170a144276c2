// Internal, for ../curve.inc: compressed points as x alone, with flags in its spare top bits.
// One marks the identity, and one the greater of the two y. Zcash's format, for BLS12-381, is
// big-endian and has a third flag that is always set. That of arkworks is little-endian.
#ifdef CLARITH_CURVE_ZCASH
#define CLARITH_IMPL_ALWAYS 0x80000000u
#define CLARITH_IMPL_GREATER 0x20000000u
#define CLARITH_IMPL_READ CLARITH_U(load_be)
#define CLARITH_IMPL_WRITE CLARITH_U(store_be)
#else
#define CLARITH_IMPL_ALWAYS 0u
#define CLARITH_IMPL_GREATER 0x80000000u
#define CLARITH_IMPL_READ CLARITH_U(load_le)
#define CLARITH_IMPL_WRITE CLARITH_U(store_le)
#endif
#define CLARITH_IMPL_IDENTITY 0x40000000u

typedef struct {
    uchar byte[CLARITH_BITS / 8];
} CLARITH_COMPRESSED;

CLARITH_IMPL_INLINE bool CLARITH_CURVE(impl_is_greater)(CLARITH_ELEMENT y) {
    return clarith_impl_less(CLARITH_U(shr_bits)(CLARITH_F(modulus)(), 1), CLARITH_F(store)(y));
}

CLARITH_IMPL_FUNCTION CLARITH_COMPRESSED CLARITH_CURVE(compress)(CLARITH_AFFINE a) {
    CLARITH_UINT x = CLARITH_F(store)(a.x);
    CLARITH_IMPL_TOP_LIMB(x) |=
        CLARITH_IMPL_ALWAYS |
        (CLARITH_CURVE(impl_is_affine_identity)(a) ? CLARITH_IMPL_IDENTITY : 0) |
        (CLARITH_CURVE(impl_is_greater)(a.y) ? CLARITH_IMPL_GREATER : 0);
    CLARITH_COMPRESSED c;
    CLARITH_IMPL_WRITE(c.byte, x);
    return c;
}

// Whether the bytes are those of a point. If not, `a` becomes the identity.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(decompress)(CLARITH_COMPRESSED c, CLARITH_AFFINE *a) {
    CLARITH_UINT x = CLARITH_IMPL_READ(c.byte);
    uint flags = CLARITH_IMPL_TOP_LIMB(x) &
                 (CLARITH_IMPL_ALWAYS | CLARITH_IMPL_IDENTITY | CLARITH_IMPL_GREATER);
    CLARITH_IMPL_TOP_LIMB(x) ^= flags;
    bool is_greater = (flags & CLARITH_IMPL_GREATER) != 0;
    if ((flags & ~CLARITH_IMPL_GREATER) == CLARITH_IMPL_ALWAYS && CLARITH_CURVE(impl_lift)(x, a)) {
        a->y = CLARITH_F(select)(CLARITH_CURVE(impl_is_greater)(a->y) == is_greater, a->y,
                                 CLARITH_F(neg)(a->y));
        // A y of zero is never the greater.
        if (!is_greater || !CLARITH_F(is_zero)(a->y)) {
            return true;
        }
    }
    *a = CLARITH_IMPL_LITERAL(CLARITH_AFFINE){CLARITH_F(zero)(), CLARITH_F(zero)()};
    return flags == (CLARITH_IMPL_ALWAYS | CLARITH_IMPL_IDENTITY) && CLARITH_U(is_zero)(x);
}

#undef CLARITH_IMPL_IDENTITY
#undef CLARITH_IMPL_WRITE
#undef CLARITH_IMPL_READ
#undef CLARITH_IMPL_GREATER
#undef CLARITH_IMPL_ALWAYS

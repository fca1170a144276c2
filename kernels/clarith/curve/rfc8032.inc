// Internal, for ../curve.inc: compressed points as in RFC 8032, sections 5.1.2 and 5.1.3. They are
// y, little-endian, with the lowest bit of x on top.

typedef struct {
    uchar byte[CLARITH_BITS / 8];
} CLARITH_COMPRESSED;

CLARITH_IMPL_FUNCTION CLARITH_COMPRESSED CLARITH_CURVE(compress)(CLARITH_AFFINE a) {
    CLARITH_UINT y = CLARITH_F(store)(a.y);
    CLARITH_IMPL_TOP_LIMB(y) |= (uint)CLARITH_F(is_odd)(a.x) << 31;
    CLARITH_COMPRESSED c;
    CLARITH_U(store_le)(c.byte, y);
    return c;
}

// Whether the bytes are those of a point. If not, `a` becomes the identity.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(decompress)(CLARITH_COMPRESSED c, CLARITH_AFFINE *a) {
    CLARITH_UINT y = CLARITH_U(load_le)(c.byte);
    bool is_odd = clarith_impl_is_negative(y);
    CLARITH_IMPL_TOP_LIMB(y) &= 0x7fffffffu;
    a->y = CLARITH_F(load)(y);

    // x^2 = (y^2 - 1) / (d y^2 + 1).
    CLARITH_ELEMENT one = CLARITH_F(one)(), yy = CLARITH_F(sqr)(a->y);
    CLARITH_ELEMENT divisor = CLARITH_F(add)(CLARITH_F(mul)(CLARITH_CURVE(impl_d)(), yy), one);
    CLARITH_ELEMENT xx = CLARITH_F(mul)(CLARITH_F(sub)(yy, one), CLARITH_F(inv)(divisor));
    bool has_x = CLARITH_F(sqrt)(xx, &a->x);
    if (!has_x || !clarith_impl_less(y, CLARITH_F(modulus)()) ||
        (is_odd && CLARITH_F(is_zero)(a->x))) {
        *a = CLARITH_IMPL_LITERAL(CLARITH_AFFINE){CLARITH_F(zero)(), CLARITH_F(one)()};
        return false;
    }
    a->x = CLARITH_F(select)(is_odd, CLARITH_F(neg)(a->x), a->x);
    return true;
}

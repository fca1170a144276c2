// Internal, for ../curve.inc: -x^2 + y^2 = 1 + d x^2 y^2, in extended coordinates.
//
// Hisil, Wong, Carter and Dawson, "Twisted Edwards curves revisited", 2008, whose letters these
// are. Since d is no square, one formula adds every pair.

// The point (x / z, y / z), where t = x y / z.
typedef struct {
    CLARITH_ELEMENT x, y, z, t;
} CLARITH_POINT;

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_CURVE(impl_d)(void) {
    CLARITH_UINT d = {CLARITH_CURVE_D};
    return CLARITH_F(load)(d);
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(identity)(void) {
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){
        CLARITH_F(zero)(), CLARITH_F(one)(), CLARITH_F(one)(), CLARITH_F(zero)()};
}

CLARITH_IMPL_INLINE bool CLARITH_CURVE(is_identity)(CLARITH_POINT a) {
    return CLARITH_F(eq)(a.y, a.z);
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(from_affine)(CLARITH_AFFINE a) {
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){
        a.x, a.y, CLARITH_F(one)(), CLARITH_F(mul)(a.x, a.y)};
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_CURVE(impl_denominator)(CLARITH_POINT a) {
    return a.z;
}

CLARITH_IMPL_INLINE CLARITH_AFFINE CLARITH_CURVE(impl_divide)(CLARITH_POINT a,
                                                              CLARITH_ELEMENT inverse) {
    return CLARITH_IMPL_LITERAL(CLARITH_AFFINE){
        CLARITH_F(mul)(a.x, inverse), CLARITH_F(mul)(a.y, inverse)};
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(neg)(CLARITH_POINT a) {
    a.x = CLARITH_F(neg)(a.x);
    a.t = CLARITH_F(neg)(a.t);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_AFFINE CLARITH_CURVE(neg_affine)(CLARITH_AFFINE a) {
    a.x = CLARITH_F(neg)(a.x);
    return a;
}

CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(eq)(CLARITH_POINT a, CLARITH_POINT b) {
    return CLARITH_F(is_zero)(CLARITH_F(mul_sub_mul)(a.x, b.z, b.x, a.z)) &
           CLARITH_F(is_zero)(CLARITH_F(mul_sub_mul)(a.y, b.z, b.y, a.z));
}

// The point (e / g, h / f).
CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(impl_of_fractions)(CLARITH_ELEMENT e,
                                                                   CLARITH_ELEMENT f,
                                                                   CLARITH_ELEMENT g,
                                                                   CLARITH_ELEMENT h) {
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){
        CLARITH_F(mul)(e, f), CLARITH_F(mul)(g, h), CLARITH_F(mul)(f, g), CLARITH_F(mul)(e, h)};
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(double)(CLARITH_POINT a) {
    CLARITH_ELEMENT xx = CLARITH_F(sqr)(a.x), yy = CLARITH_F(sqr)(a.y);
    CLARITH_ELEMENT h = CLARITH_F(add)(xx, yy), g = CLARITH_F(sub)(xx, yy);
    CLARITH_ELEMENT e = CLARITH_F(sub)(h, CLARITH_F(sqr)(CLARITH_F(add)(a.x, a.y)));
    return CLARITH_CURVE(impl_of_fractions)(
        e, CLARITH_F(add)(CLARITH_F(double)(CLARITH_F(sqr)(a.z)), g), g, h);
}

// `zz` is the product of the two z.
CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(impl_add)(CLARITH_POINT a, CLARITH_POINT b,
                                                          CLARITH_ELEMENT zz) {
    CLARITH_ELEMENT differences =
        CLARITH_F(mul)(CLARITH_F(sub)(a.y, a.x), CLARITH_F(sub)(b.y, b.x));
    CLARITH_ELEMENT sums = CLARITH_F(mul)(CLARITH_F(add)(a.y, a.x), CLARITH_F(add)(b.y, b.x));
    CLARITH_ELEMENT dtt = CLARITH_F(mul)(CLARITH_F(mul)(a.t, b.t), CLARITH_CURVE(impl_d)());
    CLARITH_ELEMENT c = CLARITH_F(double)(dtt), d = CLARITH_F(double)(zz);
    return CLARITH_CURVE(impl_of_fractions)(CLARITH_F(sub)(sums, differences), CLARITH_F(sub)(d, c),
                                            CLARITH_F(add)(d, c),
                                            CLARITH_F(add)(sums, differences));
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(add)(CLARITH_POINT a, CLARITH_POINT b) {
    return CLARITH_CURVE(impl_add)(a, b, CLARITH_F(mul)(a.z, b.z));
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(add_affine)(CLARITH_POINT a, CLARITH_AFFINE b) {
    return CLARITH_CURVE(impl_add)(a, CLARITH_CURVE(from_affine)(b), a.z);
}

CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(is_on_curve)(CLARITH_AFFINE a) {
    CLARITH_ELEMENT xx = CLARITH_F(sqr)(a.x), yy = CLARITH_F(sqr)(a.y);
    CLARITH_ELEMENT dxxyy = CLARITH_F(mul)(CLARITH_CURVE(impl_d)(), CLARITH_F(mul)(xx, yy));
    return CLARITH_F(eq)(CLARITH_F(sub)(yy, xx), CLARITH_F(add)(CLARITH_F(one)(), dxxyy));
}

// Internal, for ../curve.inc: y^2 = x^3 + a x + b, in XYZZ coordinates.
//
// The formulas and their letters are those of Bernstein and Lange's Explicit-Formulas Database:
// dbl-2008-s-1, add-2008-s and madd-2008-s. The affine identity is (0, 0), which is on no curve
// with b other than 0.

// The point (x / zz, y / zzz), where zz^3 = zzz^2. The identity has zz = zzz = 0.
typedef struct {
    CLARITH_ELEMENT x, y, zz, zzz;
} CLARITH_POINT;

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(identity)(void) {
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){
        CLARITH_F(zero)(), CLARITH_F(zero)(), CLARITH_F(zero)(), CLARITH_F(zero)()};
}

CLARITH_IMPL_INLINE bool CLARITH_CURVE(is_identity)(CLARITH_POINT a) {
    return CLARITH_F(is_zero)(a.zz);
}

CLARITH_IMPL_INLINE bool CLARITH_CURVE(impl_is_affine_identity)(CLARITH_AFFINE a) {
    return CLARITH_F(is_zero)(a.y) && CLARITH_F(is_zero)(a.x);
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(from_affine)(CLARITH_AFFINE a) {
    CLARITH_ELEMENT z = CLARITH_F(select)(CLARITH_CURVE(impl_is_affine_identity)(a),
                                          CLARITH_F(zero)(), CLARITH_F(one)());
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){a.x, a.y, z, z};
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(impl_select)(bool first, CLARITH_POINT a,
                                                             CLARITH_POINT b) {
    return CLARITH_IMPL_LITERAL(CLARITH_POINT){
        CLARITH_F(select)(first, a.x, b.x), CLARITH_F(select)(first, a.y, b.y),
        CLARITH_F(select)(first, a.zz, b.zz), CLARITH_F(select)(first, a.zzz, b.zzz)};
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_CURVE(impl_denominator)(CLARITH_POINT a) {
    return a.zzz;
}

CLARITH_IMPL_INLINE CLARITH_AFFINE CLARITH_CURVE(impl_divide)(CLARITH_POINT a,
                                                              CLARITH_ELEMENT inverse) {
    CLARITH_ELEMENT inverse_of_z = CLARITH_F(mul)(a.zz, inverse);
    return CLARITH_IMPL_LITERAL(CLARITH_AFFINE){
        CLARITH_F(mul)(a.x, CLARITH_F(sqr)(inverse_of_z)), CLARITH_F(mul)(a.y, inverse)};
}

CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(neg)(CLARITH_POINT a) {
    a.y = CLARITH_F(neg)(a.y);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_AFFINE CLARITH_CURVE(neg_affine)(CLARITH_AFFINE a) {
    a.y = CLARITH_F(neg)(a.y);
    return a;
}

CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(eq)(CLARITH_POINT a, CLARITH_POINT b) {
    if (CLARITH_CURVE(is_identity)(a) || CLARITH_CURVE(is_identity)(b)) {
        return CLARITH_CURVE(is_identity)(a) && CLARITH_CURVE(is_identity)(b);
    }
    return CLARITH_F(is_zero)(CLARITH_F(mul_sub_mul)(a.x, b.zz, b.x, a.zz)) &&
           CLARITH_F(is_zero)(CLARITH_F(mul_sub_mul)(a.y, b.zzz, b.y, a.zzz));
}

#ifdef CLARITH_CURVE_A
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_CURVE(impl_a)(void) {
    CLARITH_ELEMENT a = {CLARITH_CURVE_A};
    return a;
}
#endif

// 3 x^2 + a zz^2: the rise of the tangent, whose run is 2 y.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_CURVE(impl_rise)(CLARITH_POINT a) {
#ifdef CLARITH_CURVE_A_IS_MINUS_3
    CLARITH_ELEMENT third = CLARITH_F(mul)(CLARITH_F(sub)(a.x, a.zz), CLARITH_F(add)(a.x, a.zz));
#else
    CLARITH_ELEMENT third = CLARITH_F(sqr)(a.x);
#endif
    CLARITH_ELEMENT rise = CLARITH_F(add)(CLARITH_F(double)(third), third);
#ifdef CLARITH_CURVE_A
    rise = CLARITH_F(add)(rise, CLARITH_F(mul)(CLARITH_CURVE(impl_a)(), CLARITH_F(sqr)(a.zz)));
#endif
    return rise;
}

// Follows the line through `a` with the run p and the rise r to its last point, and negates that.
// A vertical line needs no branch: a p of zero makes zz zero.
CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(impl_follow)(CLARITH_POINT a, CLARITH_ELEMENT p,
                                                             CLARITH_ELEMENT r, bool is_tangent,
                                                             clarith_impl_route route) {
    CLARITH_ELEMENT pp = CLARITH_F(impl_sqr)(p, route);
    CLARITH_ELEMENT ppp = CLARITH_F(impl_mul)(p, pp, route);
    CLARITH_ELEMENT q = CLARITH_F(impl_mul)(a.x, pp, route);
    a.zz = CLARITH_F(impl_mul)(a.zz, pp, route);
    a.zzz = CLARITH_F(impl_mul)(a.zzz, ppp, route);
    a.x = CLARITH_F(sub)(CLARITH_F(sub)(CLARITH_F(impl_sqr)(r, route), q), q);
    a.x = CLARITH_F(select)(is_tangent, a.x, CLARITH_F(sub)(a.x, ppp));
    a.y = CLARITH_F(impl_mul_sub_mul)(r, CLARITH_F(sub)(q, a.x), a.y, ppp, route);
    return a;
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(double)(CLARITH_POINT a) {
    return CLARITH_CURVE(impl_follow)(a, CLARITH_F(double)(a.y), CLARITH_CURVE(impl_rise)(a), true,
                                      CLARITH_IMPL_CHECKED);
}

// The sum of `a` and the point whose x and y are greater by p and r, over the same denominators.
// Equal points share the rest of the code, which a second copy would crowd out of the registers.
CLARITH_IMPL_INLINE CLARITH_POINT CLARITH_CURVE(impl_add_difference)(CLARITH_POINT a,
                                                                     CLARITH_ELEMENT p,
                                                                     CLARITH_ELEMENT r,
                                                                     clarith_impl_route route) {
    bool are_equal =
        CLARITH_F(impl_may_be_zero)(p) && CLARITH_F(is_zero)(p) && CLARITH_F(is_zero)(r);
    if (are_equal) {
        p = CLARITH_F(double)(a.y);
        r = CLARITH_CURVE(impl_rise)(a);
    }
    return CLARITH_CURVE(impl_follow)(a, p, r, are_equal, route);
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(add)(CLARITH_POINT a, CLARITH_POINT b) {
    if (CLARITH_CURVE(is_identity)(b)) {
        return a;
    }
    if (CLARITH_CURVE(is_identity)(a)) {
        return b;
    }
    CLARITH_POINT scaled = {CLARITH_F(mul)(a.x, b.zz), CLARITH_F(mul)(a.y, b.zzz),
                            CLARITH_F(mul)(a.zz, b.zz), CLARITH_F(mul)(a.zzz, b.zzz)};
    return CLARITH_CURVE(impl_add_difference)(scaled,
                                              CLARITH_F(sub)(CLARITH_F(mul)(b.x, a.zz), scaled.x),
                                              CLARITH_F(sub)(CLARITH_F(mul)(b.y, a.zzz), scaled.y),
                                              CLARITH_IMPL_CHECKED);
}

CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(add_affine)(CLARITH_POINT a, CLARITH_AFFINE b) {
    // On tensor cores, a whole warp of ordinary sums goes straight through. Any other warp is
    // faster without them.
    if (CLARITH_F(impl_uses_tensor_cores)() && CLARITH_F(warp_is_ready)()) {
        CLARITH_ELEMENT p = CLARITH_F(sub)(CLARITH_F(warp_mul)(b.x, a.zz), a.x);
        int may_be_special = (int)CLARITH_F(impl_may_be_zero)(p) |
                             CLARITH_F(impl_may_be_zero)(b.y) | CLARITH_F(impl_may_be_zero)(a.zz);
        if (CLARITH_F(impl_for_all)(!may_be_special)) {
            CLARITH_ELEMENT r = CLARITH_F(sub)(CLARITH_F(warp_mul)(b.y, a.zzz), a.y);
            return CLARITH_CURVE(impl_follow)(a, p, r, false, CLARITH_IMPL_WHOLE_WARP);
        }
    }

    // With a return for each identity, every addition would start by copying `a`.
    bool has_identity = false;
    if ((int)CLARITH_F(impl_may_be_zero)(b.y) | CLARITH_F(impl_may_be_zero)(a.zz)) {
        bool starts = CLARITH_CURVE(is_identity)(a);
        has_identity = starts | CLARITH_CURVE(impl_is_affine_identity)(b);
        a = CLARITH_CURVE(impl_select)(starts, CLARITH_CURVE(from_affine)(b), a);
    }
    if (has_identity) {
        return a;
    }
    CLARITH_ELEMENT p = CLARITH_F(sub)(CLARITH_F(impl_mul)(b.x, a.zz, CLARITH_IMPL_IN_LIMBS), a.x);
    CLARITH_ELEMENT r = CLARITH_F(sub)(CLARITH_F(impl_mul)(b.y, a.zzz, CLARITH_IMPL_IN_LIMBS), a.y);
    return CLARITH_CURVE(impl_add_difference)(a, p, r, CLARITH_IMPL_IN_LIMBS);
}

// x^3 + a x + b.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_CURVE(impl_y_squared)(CLARITH_ELEMENT x) {
    CLARITH_UINT b = {CLARITH_CURVE_B};
    CLARITH_ELEMENT factor = CLARITH_F(sqr)(x);
#if defined(CLARITH_CURVE_A)
    factor = CLARITH_F(add)(factor, CLARITH_CURVE(impl_a)());
#elif defined(CLARITH_CURVE_A_IS_MINUS_3)
    factor = CLARITH_F(sub)(factor, CLARITH_F(from_uint)(3));
#endif
    return CLARITH_F(add)(CLARITH_F(mul)(factor, x), CLARITH_F(load)(b));
}

CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(is_on_curve)(CLARITH_AFFINE a) {
    return CLARITH_CURVE(impl_is_affine_identity)(a) ||
           CLARITH_F(eq)(CLARITH_F(sqr)(a.y), CLARITH_CURVE(impl_y_squared)(a.x));
}

// Whether some point has this x, which must be below the prime. `a` becomes the one with an even y.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(impl_lift)(CLARITH_UINT x, CLARITH_AFFINE *a) {
    a->x = CLARITH_F(load)(x);
    return CLARITH_F(sqrt)(CLARITH_CURVE(impl_y_squared)(a->x), &a->y) &&
           clarith_impl_less(x, CLARITH_F(modulus)());
}

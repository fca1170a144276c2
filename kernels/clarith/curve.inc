// The points of an elliptic curve. Include it once for each, from the header that
// `clarith kernels export --curve` writes, which defines the curve's field and then:
//
//   CLARITH_CURVE(name)       PREFIX_##name
//   CLARITH_F(name)           PREFIX_field_##name
//   CLARITH_CURVE_WIDTH       the width of a coordinate
//   CLARITH_CURVE_X, _Y       the generator, as uint literals, least significant first
//   CLARITH_CURVE_SCALAR      the width of a scalar: 256, or more if the order needs it
//   CLARITH_CURVE_ORDER       the generator's order, likewise, in that width
//   CLARITH_CURVE_A, _B       for y^2 = x^3 + a x + b: a as an element holds it, and b in limbs.
//                             In place of a there may be _A_IS_0 or _A_IS_MINUS_3.
//   CLARITH_CURVE_D           or for -x^2 + y^2 = 1 + d x^2 y^2, d in limbs
//   CLARITH_CURVE_SEC1, _ZCASH, _ARKWORKS, _PASTA or _RFC8032, for how a point is compressed
//
// They are undefined again at the end.
#define CLARITH_BITS CLARITH_CURVE_WIDTH
#define CLARITH_ELEMENT CLARITH_F(t)
#define CLARITH_POINT CLARITH_CURVE(t)
#define CLARITH_AFFINE CLARITH_CURVE(affine_t)
#define CLARITH_COMPRESSED CLARITH_CURVE(compressed_t)
#define CLARITH_SCALAR CLARITH_IMPL_PASTE(clarith_u, CLARITH_CURVE_SCALAR)

typedef struct {
    CLARITH_ELEMENT x, y;
} CLARITH_AFFINE;

// An affine point, which need not be on the curve: see is_on_curve.
CLARITH_IMPL_FUNCTION CLARITH_AFFINE CLARITH_CURVE(affine)(CLARITH_UINT x, CLARITH_UINT y) {
    return CLARITH_IMPL_LITERAL(CLARITH_AFFINE){CLARITH_F(load)(x), CLARITH_F(load)(y)};
}

CLARITH_IMPL_INLINE CLARITH_AFFINE CLARITH_CURVE(generator)(void) {
    CLARITH_UINT x = {CLARITH_CURVE_X}, y = {CLARITH_CURVE_Y};
    return CLARITH_CURVE(affine)(x, y);
}

CLARITH_IMPL_INLINE CLARITH_SCALAR CLARITH_CURVE(order)(void) {
    CLARITH_SCALAR order = {CLARITH_CURVE_ORDER};
    return order;
}

// Each of these defines the type of a point, PREFIX_t, and its identity, is_identity, from_affine,
// neg, neg_affine, eq, double, add, add_affine and is_on_curve. A point's affine form comes from
// impl_divide and the inverse of its impl_denominator.
#ifdef CLARITH_CURVE_D
#include "curve/edwards.inc"
#else
#include "curve/weierstrass.inc"
#endif

#include "curve/affine.inc"
#include "curve/multiply.inc"

#if defined(CLARITH_CURVE_SEC1)
#include "curve/sec1.inc"
#elif defined(CLARITH_CURVE_RFC8032)
#include "curve/rfc8032.inc"
#elif defined(CLARITH_CURVE_PASTA)
#include "curve/pasta.inc"
#else
#include "curve/flagged.inc"
#endif

#undef CLARITH_SCALAR
#undef CLARITH_COMPRESSED
#undef CLARITH_AFFINE
#undef CLARITH_POINT
#undef CLARITH_ELEMENT
#undef CLARITH_BITS

#undef CLARITH_CURVE_RFC8032
#undef CLARITH_CURVE_PASTA
#undef CLARITH_CURVE_ARKWORKS
#undef CLARITH_CURVE_ZCASH
#undef CLARITH_CURVE_SEC1
#undef CLARITH_CURVE_D
#undef CLARITH_CURVE_B
#undef CLARITH_CURVE_A
#undef CLARITH_CURVE_A_IS_0
#undef CLARITH_CURVE_A_IS_MINUS_3
#undef CLARITH_CURVE_ORDER
#undef CLARITH_CURVE_SCALAR
#undef CLARITH_CURVE_Y
#undef CLARITH_CURVE_X
#undef CLARITH_CURVE_WIDTH
#undef CLARITH_F
#undef CLARITH_CURVE

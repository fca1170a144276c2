// Internal, for ../curve.inc: back to affine coordinates.

CLARITH_IMPL_FUNCTION CLARITH_AFFINE CLARITH_CURVE(to_affine)(CLARITH_POINT a) {
    return CLARITH_CURVE(impl_divide)(a, CLARITH_F(inv)(CLARITH_CURVE(impl_denominator)(a)));
}

// `count` points for one inversion, as the field's batch_inv does it. The arrays must not overlap.
#define CLARITH_IMPL_BATCH_TO_AFFINE(space)                                                     \
    CLARITH_IMPL_OVERLOADED void CLARITH_CURVE(batch_to_affine)(                                \
        space CLARITH_AFFINE *affine, const space CLARITH_POINT *points, uint count) {          \
        CLARITH_ELEMENT product = CLARITH_F(one)();                                             \
        CLARITH_IMPL_ROLLED for (uint i = 0; i < count; i++) {                                  \
            affine[i].x = product;                                                              \
            product = CLARITH_F(mul)(                                                           \
                product, CLARITH_F(impl_or_one)(CLARITH_CURVE(impl_denominator)(points[i])));   \
        }                                                                                       \
        CLARITH_ELEMENT inverse = CLARITH_F(inv)(product);                                      \
        CLARITH_IMPL_ROLLED for (uint i = count; i-- > 0;) {                                    \
            CLARITH_POINT point = points[i];                                                    \
            CLARITH_ELEMENT own = CLARITH_F(impl_peel)(&inverse, affine[i].x,                   \
                                                       CLARITH_CURVE(impl_denominator)(point)); \
            affine[i] = CLARITH_CURVE(impl_divide)(point, own);                                 \
        }                                                                                       \
    }

CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_BATCH_TO_AFFINE)

#undef CLARITH_IMPL_BATCH_TO_AFFINE

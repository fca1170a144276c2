// Internal, for ../field.inc: products that a whole warp makes together.
//
// On tensor cores, a product must otherwise find out whether its warp is whole, and that branch
// keeps the assembler from overlapping it with its neighbours. Elsewhere these are the plain ones.

#ifndef CLARITH_IMPL_IS_MONTGOMERY
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                            clarith_impl_route route) {
    (void)route;
    return CLARITH_FIELD(mul)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_sqr)(CLARITH_ELEMENT a,
                                                            clarith_impl_route route) {
    (void)route;
    return CLARITH_FIELD(sqr)(a);
}
#endif

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_mul_sub_mul)(
    CLARITH_ELEMENT a, CLARITH_ELEMENT b, CLARITH_ELEMENT c, CLARITH_ELEMENT d,
    clarith_impl_route route) {
#ifdef CLARITH_IMPL_IS_MONTGOMERY
    return CLARITH_FIELD(impl_mul_add_mul)(a, b, CLARITH_FIELD(impl_negated_factor)(c), d, route);
#else
    (void)route;
    return CLARITH_FIELD(mul_sub_mul)(a, b, c, d);
#endif
}

// Whether the field's products use tensor cores. The compiler folds it to a constant.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_uses_tensor_cores)(void) {
#if CLARITH_IMPL_BY_MATRIX && defined(CLARITH_IMPL_IS_MONTGOMERY)
    return CLARITH_IMPL_HAS_TENSOR_CORES;
#else
    return false;
#endif
}

// Whether the functions below may be called here, until the next branch that divides the warp.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(warp_is_ready)(void) {
#if CLARITH_IMPL_BY_MATRIX
    if (CLARITH_FIELD(impl_uses_tensor_cores)()) {
        return clarith_impl_is_warp_whole();
    }
#endif
    return true;
}

// Whether something holds for all of a warp that is ready, in a field that uses tensor cores.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_for_all)(bool holds) {
#if CLARITH_IMPL_BY_MATRIX
    return clarith_impl_vote_all(holds);
#else
    return holds;
#endif
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(warp_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(impl_mul)(a, b, CLARITH_IMPL_WHOLE_WARP);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(warp_sqr)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(impl_sqr)(a, CLARITH_IMPL_WHOLE_WARP);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(warp_mul_sub_mul)(CLARITH_ELEMENT a,
                                                                    CLARITH_ELEMENT b,
                                                                    CLARITH_ELEMENT c,
                                                                    CLARITH_ELEMENT d) {
    return CLARITH_FIELD(impl_mul_sub_mul)(a, b, c, d, CLARITH_IMPL_WHOLE_WARP);
}

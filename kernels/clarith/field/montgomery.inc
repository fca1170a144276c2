// Internal, for ../field.inc: any odd modulus. The element x is held as x 2^N mod m.
//
// Where m has two bits to spare, that may also be m too large. The product of two such values is
// then below 2m with no final subtraction: Walter, "Montgomery exponentiation needs no final
// subtractions", 1999.
#define CLARITH_IMPL_IS_LOOSE (CLARITH_FIELD_HEADROOM >= 4)

typedef struct {
    CLARITH_UINT impl;
} CLARITH_ELEMENT;

// The bound that every element is below.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_bound)(void) {
    // Doubled by shifts, which the compiler folds to a constant. It cannot fold a carry chain.
    CLARITH_UINT m = CLARITH_IMPL_M, bound;
    CLARITH_IMPL_EACH_LIMB(i) {
        uint limb = CLARITH_IMPL_LIMB(m, i), below = i > 0 ? CLARITH_IMPL_LIMB(m, i - 1) : 0;
        uint doubled = (uint)(clarith_impl_upsample(limb, below) >> 31);
        CLARITH_IMPL_LIMB(bound, i) = CLARITH_IMPL_IS_LOOSE ? doubled : limb;
    }
    return bound;
}

// Requires x < 2m.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_of_loose)(CLARITH_UINT x) {
#if !CLARITH_IMPL_IS_LOOSE
    x = CLARITH_FIELD(impl_below)(x, CLARITH_IMPL_M);
#endif
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){x};
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_of_product)(CLARITH_WIDE t,
                                                                   clarith_impl_route route) {
#if CLARITH_IMPL_BY_MATRIX
    if (CLARITH_IMPL_HAS_TENSOR_CORES && route != CLARITH_IMPL_IN_LIMBS) {
        return CLARITH_FIELD(impl_of_loose)(CLARITH_FIELD(impl_reduce_by_matrix)(t, route));
    }
#endif
    (void)route;
    CLARITH_UINT low = clarith_impl_redc(clarith_impl_fence(t.lo), CLARITH_IMPL_BY_M);
#if CLARITH_IMPL_IS_LOOSE
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){CLARITH_U(add)(t.hi, low)};
#else
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){
        CLARITH_FIELD(impl_sum)(t.hi, low, CLARITH_IMPL_M)};
#endif
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    CLARITH_UINT r = {CLARITH_FIELD_R};
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){r};
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(load)(CLARITH_UINT x) {
    CLARITH_UINT r2 = {CLARITH_FIELD_R2};
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){CLARITH_FIELD(montmul)(x, r2)};
}

CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(impl_leave)(x.impl);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    a.impl = clarith_impl_choose(first, a.impl, b.impl);
    return a;
}

// True for zero and false for nearly every other element. It is far cheaper than is_zero.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_may_be_zero)(CLARITH_ELEMENT a) {
    uint low = clarith_impl_low_limb(a.impl);
    return (low == 0) | (low == clarith_impl_low_limb(CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    return (int)CLARITH_U(is_zero)(a.impl) |
           (CLARITH_IMPL_IS_LOOSE && CLARITH_U(eq)(a.impl, CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = CLARITH_FIELD(impl_sum)(a.impl, b.impl, CLARITH_FIELD(impl_bound)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
#if CLARITH_USES_PTX && CLARITH_FIELD_HEADROOM >= 2
    a.impl = clarith_impl_sub_signed(a.impl, b.impl, CLARITH_FIELD(impl_bound)());
#else
    a.impl = clarith_impl_sub_residues(a.impl, b.impl, CLARITH_FIELD(impl_bound)());
#endif
    return a;
}

// Karatsuba's sums mostly slow a real formula down. They pay only at 384 bits on tensor cores.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                            clarith_impl_route route) {
#if CLARITH_IMPL_BY_MATRIX
    if (CLARITH_IMPL_HAS_TENSOR_CORES && route != CLARITH_IMPL_IN_LIMBS) {
#if CLARITH_BITS > 256
        return CLARITH_FIELD(impl_of_product)(clarith_impl_mul_by_halves(a.impl, b.impl), route);
#else
        return CLARITH_FIELD(impl_of_product)(CLARITH_U(mul_wide)(a.impl, b.impl), route);
#endif
    }
#endif
#if CLARITH_USES_PTX && CLARITH_FIELD_HEADROOM >= 2
    return CLARITH_FIELD(impl_of_loose)(
        clarith_impl_fence(clarith_impl_mont_product(a.impl, b.impl, CLARITH_IMPL_BY_M)));
#else
    return CLARITH_FIELD(impl_of_product)(CLARITH_U(mul_wide)(a.impl, b.impl), route);
#endif
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_sqr)(CLARITH_ELEMENT a,
                                                            clarith_impl_route route) {
    return CLARITH_FIELD(impl_of_product)(CLARITH_U(sqr_wide)(a.impl), route);
}

// From a sum of two products that has had Montgomery's reduction.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_of_two_products)(CLARITH_UINT x) {
#if CLARITH_FIELD_HEADROOM < 8
    x = CLARITH_FIELD(impl_below)(x, CLARITH_FIELD(impl_bound)());
#endif
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){x};
}

// c may be the bound itself. The sum is at most 8m^2 if elements are loose, and otherwise 2m^2.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_mul_add_mul)(
    CLARITH_ELEMENT a, CLARITH_ELEMENT b, CLARITH_ELEMENT c, CLARITH_ELEMENT d,
    clarith_impl_route route) {
#if CLARITH_IMPL_BY_MATRIX
    if (CLARITH_IMPL_HAS_TENSOR_CORES && route != CLARITH_IMPL_IN_LIMBS) {
        return CLARITH_FIELD(impl_of_two_products)(CLARITH_FIELD(impl_reduce_by_matrix)(
            clarith_impl_products_wide(a.impl, b.impl, c.impl, d.impl), route));
    }
#endif
#if CLARITH_USES_PTX && CLARITH_FIELD_HEADROOM >= 5
    a = CLARITH_FIELD(impl_of_two_products)(clarith_impl_fence(
        clarith_impl_mont_products(a.impl, b.impl, c.impl, d.impl, CLARITH_IMPL_BY_M)));
#else
    uint carry;
    CLARITH_WIDE t = clarith_impl_add_wide(CLARITH_U(mul_wide)(a.impl, b.impl),
                                           CLARITH_U(mul_wide)(c.impl, d.impl), &carry);
#if CLARITH_FIELD_HEADROOM == 1
    t.hi = clarith_impl_reduce_once(carry, t.hi, CLARITH_IMPL_M);
#endif
    CLARITH_UINT low = clarith_impl_redc(clarith_impl_fence(t.lo), CLARITH_IMPL_BY_M);
    a.impl = CLARITH_FIELD(impl_sum)(t.hi, low, CLARITH_FIELD(impl_bound)());
#endif
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(impl_mul)(a, b, CLARITH_IMPL_CHECKED);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(impl_sqr)(a, CLARITH_IMPL_CHECKED);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    return CLARITH_FIELD(impl_mul_add_mul)(a, b, c, d, CLARITH_IMPL_CHECKED);
}

// -a, as a factor for mul_add_mul. That needs no correction for zero.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_negated_factor)(CLARITH_ELEMENT a) {
    a.impl = CLARITH_U(sub)(CLARITH_FIELD(impl_bound)(), a.impl);
    return a;
}

#define CLARITH_IMPL_IS_MONTGOMERY
#undef CLARITH_IMPL_IS_LOOSE

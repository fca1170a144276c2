// Internal, for ../field.inc: eight elements at once. x is held as a value below 2.1 * 2^258 that
// is congruent to x 2^261. A product of two, or a sum of two products, is reduced to such a value.

typedef struct {
    clarith_lanes impl;
} CLARITH_FIELD(lanes_t);

#define CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_t)

CLARITH_IMPL_INLINE clarith_impl_lanes_modulus CLARITH_FIELD(impl_lanes_modulus)(void) {
    clarith_impl_lanes_modulus by;
    by.m = clarith_lanes_splat(CLARITH_IMPL_M);
    by.neg_inv = (ulong8)(CLARITH_FIELD_NEG_INV);
    return by;
}

// x 2^doublings mod m in every lane, which takes a constant from one radix to the other.
CLARITH_IMPL_INLINE clarith_lanes CLARITH_FIELD(impl_lanes_constant)(clarith_u256 x,
                                                                     int doublings) {
    CLARITH_IMPL_UNROLLED_ON_CPU for (int i = 0; i < doublings; i++) {
        x = clarith_impl_add_residues(x, x, CLARITH_IMPL_M);
    }
    return clarith_lanes_splat(x);
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_load)(clarith_lanes x) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    CLARITH_IMPL_ELEMENTS r;
    r.impl = clarith_impl_lanes_times(x, CLARITH_FIELD(impl_lanes_constant)(r2, 10), &by);
    return r;
}

CLARITH_IMPL_FUNCTION clarith_lanes CLARITH_FIELD(lanes_store)(CLARITH_IMPL_ELEMENTS x) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    return clarith_impl_lanes_leave(x.impl, &by);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_mul)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    a.impl = clarith_impl_lanes_redc(a.impl, b.impl, false, 0, 261, &by);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_sqr)(CLARITH_IMPL_ELEMENTS a) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    a.impl = clarith_impl_lanes_redc(a.impl, a.impl, true, 0, 261, &by);
    return a;
}

// x^e, for plain exponents.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_pow)(CLARITH_IMPL_ELEMENTS x,
                                                                     clarith_lanes e) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    clarith_u256 r = {{CLARITH_FIELD_R}};
    x.impl = clarith_impl_lanes_pow(x.impl, e, CLARITH_FIELD(impl_lanes_constant)(r, 5), &by);
    return x;
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_splat)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(lanes_load)(clarith_lanes_splat(CLARITH_FIELD(store)(x)));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_zero)(void) {
    return (CLARITH_IMPL_ELEMENTS){clarith_lanes_splat(clarith_u256_from_uint(0))};
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_one)(void) {
    clarith_u256 r = {CLARITH_FIELD_R};
    return (CLARITH_IMPL_ELEMENTS){CLARITH_FIELD(impl_lanes_constant)(r, 5)};
}

// a in the lanes where `first` is not zero, and b in the others.
CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_select)(long8 first,
                                                                      CLARITH_IMPL_ELEMENTS a,
                                                                      CLARITH_IMPL_ELEMENTS b) {
    a.impl = clarith_impl_lanes_choose(as_ulong8(first != 0), a.impl, b.impl);
    return a;
}

// -1 in the lanes that are zero, and 0 in the others.
CLARITH_IMPL_INLINE long8 CLARITH_FIELD(lanes_is_zero)(CLARITH_IMPL_ELEMENTS a) {
#if CLARITH_FIELD_BITS >= 240
    // The lowest digit tells which multiple of m it could be, and that is seldom one in range.
    ulong8 times =
        (0 - clarith_impl_digit_product(a.impl.digit[0], (ulong8)(CLARITH_FIELD_NEG_INV))) &
        CLARITH_IMPL_DIGIT_MASK;
    if (!any(times >> (261 - CLARITH_FIELD_BITS) == 0)) {
        return 0;
    }
#endif
    clarith_lanes residues = CLARITH_FIELD(lanes_store)(a);
    ulong8 bits = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        bits |= residues.digit[i];
    }
    return bits == 0;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS
CLARITH_FIELD(lanes_mul_add_mul)(CLARITH_IMPL_ELEMENTS a, CLARITH_IMPL_ELEMENTS b,
                                 CLARITH_IMPL_ELEMENTS c, CLARITH_IMPL_ELEMENTS d) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    clarith_lanes factors[2] = {c.impl, d.impl};
    a.impl = clarith_impl_lanes_redc(a.impl, b.impl, false, factors, 261, &by);
    return a;
}

#include "lane_sums.inc"

#undef CLARITH_IMPL_ELEMENTS

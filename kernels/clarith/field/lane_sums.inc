// Internal, for lanes.inc: sums, with one pass of carries and no comparison.
//
// U is 2^258, and M is the greatest multiple of m up to U, so it is above 0.75 U. In nine digits:
//
//   CLARITH_FIELD_LANES_LESS   2^261 - M
//   CLARITH_FIELD_LANES_MORE   3M + 1

// Takes M from a sum below 5.1 U once for each U in its top digit, modulo 2^261. What is left is
// below 2 U and the carries that had not reached that digit.
CLARITH_IMPL_INLINE clarith_lanes CLARITH_FIELD(impl_lanes_settle)(clarith_lanes sum) {
    const ulong less[9] = {CLARITH_FIELD_LANES_LESS};
    ulong8 times = (sum.digit[8] & CLARITH_IMPL_DIGIT_MASK) >> 26;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        sum.digit[i] += clarith_impl_digit_product(times, (ulong8)(less[i]));
    }
    sum = clarith_impl_lanes_carry(sum);
    sum.digit[8] &= CLARITH_IMPL_DIGIT_MASK;
    return sum;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_add)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        a.impl.digit[i] += b.impl.digit[i];
    }
    a.impl = CLARITH_FIELD(impl_lanes_settle)(a.impl);
    return a;
}

// a + 3M - b, which is positive. It is formed in two's complement, so that every digit is too.
CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_sub)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    const ulong more[9] = {CLARITH_FIELD_LANES_MORE};
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        a.impl.digit[i] += more[i] + CLARITH_IMPL_DIGIT_MASK - b.impl.digit[i];
    }
    a.impl = CLARITH_FIELD(impl_lanes_settle)(a.impl);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_neg)(CLARITH_IMPL_ELEMENTS a) {
    return CLARITH_FIELD(lanes_sub)(CLARITH_FIELD(lanes_zero)(), a);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_double)(CLARITH_IMPL_ELEMENTS a) {
    return CLARITH_FIELD(lanes_add)(a, a);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS
CLARITH_FIELD(lanes_mul_sub_mul)(CLARITH_IMPL_ELEMENTS a, CLARITH_IMPL_ELEMENTS b,
                                 CLARITH_IMPL_ELEMENTS c, CLARITH_IMPL_ELEMENTS d) {
    return CLARITH_FIELD(lanes_mul_add_mul)(a, b, CLARITH_FIELD(lanes_neg)(c), d);
}

CLARITH_IMPL_INLINE long8 CLARITH_FIELD(lanes_eq)(CLARITH_IMPL_ELEMENTS a,
                                                  CLARITH_IMPL_ELEMENTS b) {
    return CLARITH_FIELD(lanes_is_zero)(CLARITH_FIELD(lanes_sub)(a, b));
}

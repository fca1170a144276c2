// Addition, subtraction and multiplication of lanes, modulo 2^256.
#ifndef CLARITH_LANES_ARITHMETIC_H
#define CLARITH_LANES_ARITHMETIC_H

#include "types.h"

// Passes the carries up. The top digit keeps all that reaches it.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_carry(clarith_lanes a) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        a.digit[i + 1] += a.digit[i] >> 29;
        a.digit[i] &= CLARITH_IMPL_DIGIT_MASK;
    }
    return a;
}

// a - b, with the top digit negative where a < b.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_difference(clarith_lanes a, clarith_lanes b) {
    ulong8 borrow = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        ulong8 digit = a.digit[i] - b.digit[i] - borrow;
        borrow = digit >> 63;
        a.digit[i] = digit & CLARITH_IMPL_DIGIT_MASK;
    }
    a.digit[8] -= b.digit[8] + borrow;
    return a;
}

CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_wrap(clarith_lanes a) {
    a.digit[8] &= CLARITH_IMPL_TOP_DIGIT_MASK;
    return a;
}

// Column k of a b: the sum of a[i] b[k - i], which is below 9 * 2^58.
CLARITH_IMPL_INLINE ulong8 clarith_impl_column(const clarith_lanes *a, const clarith_lanes *b,
                                               int k) {
    ulong8 sum = 0;
    CLARITH_IMPL_UNROLLED_ON_CPU for (int i = 0; i < 9; i++) {
        if (i <= k && k - i < 9) {
            sum += clarith_impl_digit_product(a->digit[i], b->digit[k - i]);
        }
    }
    return sum;
}

// Column k of a^2, with each product of two different digits formed once.
CLARITH_IMPL_INLINE ulong8 clarith_impl_square_column(const clarith_lanes *a, int k) {
    ulong8 sum = 0;
    CLARITH_IMPL_UNROLLED_ON_CPU for (int i = 0; i < 9; i++) {
        if (2 * i <= k && k - i < 9) {
            ulong8 factor = 2 * i < k ? a->digit[i] + a->digit[i] : a->digit[i];
            sum += clarith_impl_digit_product(factor, a->digit[k - i]);
        }
    }
    return sum;
}

CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_add(clarith_lanes a, clarith_lanes b) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        a.digit[i] += b.digit[i];
    }
    return clarith_impl_lanes_wrap(clarith_impl_lanes_carry(a));
}

CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_sub(clarith_lanes a, clarith_lanes b) {
    return clarith_impl_lanes_wrap(clarith_impl_lanes_difference(a, b));
}

CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_mul(clarith_lanes a, clarith_lanes b) {
    ulong8 columns[9];
    CLARITH_IMPL_UNROLLED_ON_CPU for (int k = 0; k < 9; k++) {
        columns[k] = clarith_impl_column(&a, &b, k);
    }
    return clarith_impl_lanes_wrap(clarith_impl_lanes_carry(clarith_impl_from_digits(columns)));
}

#endif

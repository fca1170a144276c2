// Comparison.
#ifndef CLARITH_U256_COMPARE_H
#define CLARITH_U256_COMPARE_H

#include "chains.h"

CLARITH_IMPL_INLINE bool clarith_u256_eq(clarith_u256 a, clarith_u256 b) {
    clarith_impl_word differing = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        differing |= CLARITH_IMPL_WORD(a, i) ^ CLARITH_IMPL_WORD(b, i);
    }
    return differing == 0;
}

CLARITH_IMPL_INLINE bool clarith_u256_is_zero(clarith_u256 a) {
    return clarith_u256_eq(a, clarith_u256_from_uint(0));
}

CLARITH_IMPL_INLINE bool clarith_impl_is_negative(clarith_u256 a) {
    return (a.limb[7] >> 31) != 0;
}

CLARITH_IMPL_INLINE bool clarith_impl_is_odd(clarith_u256 a) {
    return (a.limb[0] & 1) != 0;
}

CLARITH_IMPL_INLINE bool clarith_impl_less(clarith_u256 a, clarith_u256 b) {
    uint borrow;
    clarith_impl_sub(a, b, &borrow);
    return borrow != 0;
}

// -1, 0 or 1 as a is below, equal to or above b.
CLARITH_IMPL_INLINE int clarith_u256_cmp(clarith_u256 a, clarith_u256 b) {
    return (int)clarith_impl_less(b, a) - (int)clarith_impl_less(a, b);
}

// The same in two's complement. Flipping the sign bits maps that order onto the unsigned one.
CLARITH_IMPL_INLINE int clarith_u256_scmp(clarith_u256 a, clarith_u256 b) {
    a.limb[7] ^= 0x80000000u;
    b.limb[7] ^= 0x80000000u;
    return clarith_u256_cmp(a, b);
}

#endif

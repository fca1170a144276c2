// Multiplication.
#ifndef CLARITH_U256_MUL_H
#define CLARITH_U256_MUL_H

#include "chains.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_mul(clarith_u256 a, clarith_u256 b) {
    return clarith_impl_mul(a, b);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_sqr(clarith_u256 a) {
    return clarith_impl_sqr(a);
}

CLARITH_IMPL_INLINE clarith_u512 clarith_u256_mul_wide(clarith_u256 a, clarith_u256 b) {
    return clarith_impl_mul_wide(a, b);
}

CLARITH_IMPL_INLINE clarith_u512 clarith_u256_sqr_wide(clarith_u256 a) {
    return clarith_impl_sqr_wide(a);
}

// floor(a b / 2^256).
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_mulhi(clarith_u256 a, clarith_u256 b) {
    return clarith_u256_mul_wide(a, b).hi;
}

// The low 256 bits of a w, with the other 32 in high.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_mul_word(clarith_u256 a, uint w, uint *high) {
    clarith_impl_word above;
    a = clarith_impl_mad_word(a, w, clarith_u256_from_uint(0), &above);
    *high = (uint)above;
    return a;
}

#endif

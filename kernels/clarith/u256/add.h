// Addition and subtraction, modulo 2^256.
#ifndef CLARITH_U256_ADD_H
#define CLARITH_U256_ADD_H

#include "chains.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_add(clarith_u256 a, clarith_u256 b) {
    uint carry;
    return clarith_impl_add(a, b, &carry);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_sub(clarith_u256 a, clarith_u256 b) {
    uint borrow;
    return clarith_impl_sub(a, b, &borrow);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_neg(clarith_u256 a) {
    return clarith_u256_sub(clarith_u256_from_uint(0), a);
}

// a + b + carry. Any non-zero carry counts as 1 going in; 0 or 1 comes out.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_add_carry(clarith_u256 a, clarith_u256 b,
                                                        uint *carry) {
    return clarith_impl_add_carry(a, b, *carry, carry);
}

// a - b - borrow. Any non-zero borrow counts as 1 going in; 0 or 1 comes out.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_sub_borrow(clarith_u256 a, clarith_u256 b,
                                                         uint *borrow) {
    return clarith_impl_sub_borrow(a, b, *borrow, borrow);
}

#endif

// Addition, subtraction and multiplication modulo any m, of any operands. m = 0 gives 0.
#ifndef CLARITH_U256_MODULAR_H
#define CLARITH_U256_MODULAR_H

#include "div.h"
#include "mul.h"

// (carry, a) mod m. Requires (carry, a) < 2m.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_reduce_once(uint carry, clarith_u256 a,
                                                          clarith_u256 m) {
    uint borrow;
    clarith_u256 reduced = clarith_impl_sub(a, m, &borrow);
    return clarith_impl_choose(borrow > carry, a, reduced);
}

// (a + b) mod m. Requires a + b < 2m.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_add_residues(clarith_u256 a, clarith_u256 b,
                                                           clarith_u256 m) {
    uint carry;
    clarith_u256 sum = clarith_impl_add(a, b, &carry);
    return clarith_impl_reduce_once(carry, sum, m);
}

// (a - b) mod m. Requires a, b < m.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_sub_residues(clarith_u256 a, clarith_u256 b,
                                                           clarith_u256 m) {
    uint borrow;
    clarith_u256 difference = clarith_impl_sub(a, b, &borrow);
    return clarith_u256_add(difference, clarith_impl_or_zero(borrow != 0, m));
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mod_wide(clarith_u512 a, clarith_u256 m) {
    clarith_u256 remainder;
    clarith_u256_divrem_wide(a, m, &remainder);
    return remainder;
}

// Operands that are already below m need no division.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_addmod(clarith_u256 a, clarith_u256 b,
                                                     clarith_u256 m) {
    uint carry, borrow;
    clarith_u256 sum = clarith_impl_add(a, b, &carry);
    clarith_u256 less_m = clarith_impl_sub(sum, m, &borrow);
    clarith_u256 r = clarith_impl_choose(borrow > carry, sum, less_m);
    if (carry > borrow || !clarith_impl_less(r, m)) {
        clarith_u512 whole = {sum, clarith_u256_from_uint(carry)};
        r = clarith_impl_mod_wide(whole, m);
    }
    return r;
}

// The result is never negative: submod(0, 1, m) is m - 1.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_submod(clarith_u256 a, clarith_u256 b,
                                                     clarith_u256 m) {
    uint borrow;
    clarith_u256 difference = clarith_impl_sub(a, b, &borrow);
    clarith_u256 r = clarith_impl_negate_if(borrow != 0, difference);
    if (!clarith_impl_less(r, m)) {
        r = clarith_u256_mod(r, m);
    }
    return clarith_impl_choose(borrow != 0 && !clarith_u256_is_zero(r), clarith_u256_sub(m, r), r);
}

CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_mulmod(clarith_u256 a, clarith_u256 b,
                                                       clarith_u256 m) {
    return clarith_impl_mod_wide(clarith_u256_mul_wide(a, b), m);
}

#endif

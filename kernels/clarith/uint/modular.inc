// Addition, subtraction and multiplication modulo any m, of any operands. m = 0 gives 0.

// (carry, a) mod m. Requires (carry, a) < 2m.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_reduce_once(uint carry, CLARITH_UINT a,
                                                              CLARITH_UINT m) {
    uint borrow;
    CLARITH_UINT reduced = clarith_impl_sub(a, m, &borrow);
    return clarith_impl_choose(borrow > carry, a, reduced);
}

// (a + b) mod m. Requires a + b < 2m.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_add_residues(CLARITH_UINT a, CLARITH_UINT b,
                                                               CLARITH_UINT m) {
    uint carry;
    CLARITH_UINT sum = clarith_impl_add(a, b, &carry);
    return clarith_impl_reduce_once(carry, sum, m);
}

// (a - b) mod m. Requires a, b < m.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_sub_residues(CLARITH_UINT a, CLARITH_UINT b,
                                                               CLARITH_UINT m) {
    uint borrow;
    CLARITH_UINT difference = clarith_impl_sub(a, b, &borrow);
    return CLARITH_U(add)(difference, clarith_impl_or_zero(borrow != 0, m));
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mod_wide(CLARITH_WIDE a, CLARITH_UINT m) {
    CLARITH_UINT remainder;
    CLARITH_U(divrem_wide)(a, m, &remainder);
    return remainder;
}

// Operands that are already below m need no division.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(addmod)(CLARITH_UINT a, CLARITH_UINT b,
                                                   CLARITH_UINT m) {
    uint carry, borrow;
    CLARITH_UINT sum = clarith_impl_add(a, b, &carry);
    CLARITH_UINT less_m = clarith_impl_sub(sum, m, &borrow);
    CLARITH_UINT r = clarith_impl_choose(borrow > carry, sum, less_m);
    if (carry > borrow || !clarith_impl_less(r, m)) {
        CLARITH_WIDE whole = {sum, CLARITH_U(from_uint)(carry)};
        r = clarith_impl_mod_wide(whole, m);
    }
    return r;
}

// The result is never negative: submod(0, 1, m) is m - 1.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(submod)(CLARITH_UINT a, CLARITH_UINT b,
                                                   CLARITH_UINT m) {
    uint borrow;
    CLARITH_UINT difference = clarith_impl_sub(a, b, &borrow);
    CLARITH_UINT r = clarith_impl_negate_if(borrow != 0, difference);
    if (!clarith_impl_less(r, m)) {
        r = CLARITH_U(mod)(r, m);
    }
    return clarith_impl_choose(borrow != 0 && !CLARITH_U(is_zero)(r), CLARITH_U(sub)(m, r), r);
}

CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(mulmod)(CLARITH_UINT a, CLARITH_UINT b,
                                                     CLARITH_UINT m) {
    return clarith_impl_mod_wide(CLARITH_U(mul_wide)(a, b), m);
}

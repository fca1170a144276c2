// Addition and subtraction, modulo 2^N.

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(add)(CLARITH_UINT a, CLARITH_UINT b) {
    uint carry;
    return clarith_impl_add(a, b, &carry);
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(sub)(CLARITH_UINT a, CLARITH_UINT b) {
    uint borrow;
    return clarith_impl_sub(a, b, &borrow);
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(neg)(CLARITH_UINT a) {
    return CLARITH_U(sub)(CLARITH_U(from_uint)(0), a);
}

// a + b + carry. Any non-zero carry counts as 1 going in; 0 or 1 comes out.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(add_carry)(CLARITH_UINT a, CLARITH_UINT b,
                                                      uint *carry) {
    return clarith_impl_add_carry(a, b, *carry, carry);
}

// a - b - borrow. Any non-zero borrow counts as 1 going in; 0 or 1 comes out.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(sub_borrow)(CLARITH_UINT a, CLARITH_UINT b,
                                                       uint *borrow) {
    return clarith_impl_sub_borrow(a, b, *borrow, borrow);
}

// Comparison.

CLARITH_IMPL_INLINE bool CLARITH_U(eq)(CLARITH_UINT a, CLARITH_UINT b) {
    clarith_impl_word differing = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        differing |= CLARITH_IMPL_WORD(a, i) ^ CLARITH_IMPL_WORD(b, i);
    }
    return differing == 0;
}

CLARITH_IMPL_INLINE bool CLARITH_U(is_zero)(CLARITH_UINT a) {
    return CLARITH_U(eq)(a, CLARITH_U(from_uint)(0));
}

CLARITH_IMPL_OVERLOADED bool clarith_impl_is_negative(CLARITH_UINT a) {
    return (CLARITH_IMPL_TOP_LIMB(a) >> 31) != 0;
}

CLARITH_IMPL_OVERLOADED bool clarith_impl_is_odd(CLARITH_UINT a) {
    return (CLARITH_IMPL_LIMB(a, 0) & 1) != 0;
}

CLARITH_IMPL_OVERLOADED bool clarith_impl_less(CLARITH_UINT a, CLARITH_UINT b) {
    uint borrow;
    clarith_impl_sub(a, b, &borrow);
    return borrow != 0;
}

// -1, 0 or 1 as a is below, equal to or above b.
CLARITH_IMPL_INLINE int CLARITH_U(cmp)(CLARITH_UINT a, CLARITH_UINT b) {
    return (int)clarith_impl_less(b, a) - (int)clarith_impl_less(a, b);
}

// The same in two's complement. Flipping the sign bits maps that order onto the unsigned one.
CLARITH_IMPL_INLINE int CLARITH_U(scmp)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_IMPL_TOP_LIMB(a) ^= 0x80000000u;
    CLARITH_IMPL_TOP_LIMB(b) ^= 0x80000000u;
    return CLARITH_U(cmp)(a, b);
}

// Multiplication.

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(mul)(CLARITH_UINT a, CLARITH_UINT b) {
    return clarith_impl_mul(a, b);
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(sqr)(CLARITH_UINT a) {
    return clarith_impl_sqr(a);
}

CLARITH_IMPL_INLINE CLARITH_WIDE CLARITH_U(mul_wide)(CLARITH_UINT a, CLARITH_UINT b) {
    return clarith_impl_mul_wide(a, b);
}

CLARITH_IMPL_INLINE CLARITH_WIDE CLARITH_U(sqr_wide)(CLARITH_UINT a) {
    return clarith_impl_sqr_wide(a);
}

// floor(a b / 2^N).
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(mulhi)(CLARITH_UINT a, CLARITH_UINT b) {
    return CLARITH_U(mul_wide)(a, b).hi;
}

// The low N bits of a w, with the other 32 in high.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(mul_word)(CLARITH_UINT a, uint w, uint *high) {
    clarith_impl_word above;
    a = clarith_impl_mad_word(a, w, CLARITH_U(from_uint)(0), &above);
    *high = (uint)above;
    return a;
}

// A scheduling barrier: the instruction signals no event, but NVIDIA's assembler moves nothing
// across it. Otherwise the assembler interleaves the products of a formula, runs out of carry
// flags, and spends a tenth more instructions on keeping them.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_fence(CLARITH_UINT a) {
#if CLARITH_USES_PTX
    CLARITH_IMPL_ASM volatile("pmevent.mask 0;" : "+r"(CLARITH_IMPL_TOP_LIMB(a)));
#endif
    return a;
}

// a + b, with 0 or 1 carried out.
CLARITH_IMPL_OVERLOADED CLARITH_WIDE clarith_impl_add_wide(CLARITH_WIDE a, CLARITH_WIDE b,
                                                           uint *carry) {
    a.lo = clarith_impl_add(a.lo, b.lo, carry);
    a.hi = clarith_impl_add_carry(a.hi, b.hi, *carry, carry);
    return a;
}

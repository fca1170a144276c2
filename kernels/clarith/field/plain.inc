// Internal, for ../field.inc: Montgomery arithmetic on plain numbers, with R = 2^N.

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(modulus)(void) {
    // Constants are named variables, since a constant compound literal crashes rusticl 22.
    CLARITH_UINT m = {CLARITH_FIELD_MODULUS};
    return m;
}

#if CLARITH_USES_PTX
// Volatile hides the limbs of the modulus from the assembler, which splits a wide multiply-add in
// two when it knows that a limb is 1 or all ones.
CLARITH_IMPL_HIDDEN_CONSTANT uint CLARITH_FIELD(impl_limbs)[] = {CLARITH_FIELD_MODULUS,
                                                               (uint)CLARITH_FIELD_NEG_INV};

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_hidden_modulus)(void) {
    CLARITH_UINT m;
    CLARITH_IMPL_EACH_LIMB(i) {
        CLARITH_IMPL_LIMB(m, i) = CLARITH_FIELD(impl_limbs)[i];
    }
    return m;
}

// The last two arguments of a reduction. ../field.inc undefines it.
#define CLARITH_IMPL_BY_M \
    CLARITH_FIELD(impl_hidden_modulus)(), CLARITH_FIELD(impl_limbs)[CLARITH_IMPL_LIMBS]
#else
#define CLARITH_IMPL_BY_M CLARITH_IMPL_M, (clarith_impl_word)CLARITH_FIELD_NEG_INV
#endif

// a mod bound, where the bound is at most 2^(N-1). Requires a < 2 bound. The top bit is then a
// sign.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_below)(CLARITH_UINT a, CLARITH_UINT bound) {
    CLARITH_UINT less = CLARITH_U(sub)(a, bound);
    return clarith_impl_choose(clarith_impl_is_negative(less), a, less);
}

// (a + b) mod bound, where the bound is m, or 2m with a bit to spare. Requires a + b < 2 bound.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_sum)(CLARITH_UINT a, CLARITH_UINT b,
                                                         CLARITH_UINT bound) {
#if CLARITH_FIELD_HEADROOM >= 2
    return CLARITH_FIELD(impl_below)(CLARITH_U(add)(a, b), bound);
#else
    return clarith_impl_add_residues(a, b, bound);
#endif
}

// t / R mod m. Requires t < m R.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_reduce)(CLARITH_WIDE t) {
    return CLARITH_FIELD(impl_sum)(t.hi, clarith_impl_redc(t.lo, CLARITH_IMPL_BY_M),
                                   CLARITH_IMPL_M);
}

// x / R mod m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_leave)(CLARITH_UINT x) {
    CLARITH_WIDE t = {x, CLARITH_U(from_uint)(0)};
    return CLARITH_FIELD(impl_reduce)(t);
}

// a b / R mod m. Requires a < m or b < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(montmul)(CLARITH_UINT a, CLARITH_UINT b) {
    return CLARITH_FIELD(impl_reduce)(clarith_impl_mul_by_halves(a, b));
}

// a^2 / R mod m. Requires a < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(montsqr)(CLARITH_UINT a) {
    return CLARITH_FIELD(impl_reduce)(CLARITH_U(sqr_wide)(a));
}

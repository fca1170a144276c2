// Montgomery arithmetic with R = 2^N, for an odd modulus given at run time.
//
// Montgomery, "Modular multiplication without trial division", 1985. The product is formed whole
// and then reduced, which needs no spare bit in m. An even modulus or an operand that is too large
// gives a meaningless number, never a fault.

CLARITH_IMPL_OVERLOADED clarith_impl_word clarith_impl_neg_inv(CLARITH_UINT m) {
    return 0 - clarith_impl_word_inverse(CLARITH_IMPL_WORD(m, 0));
}

// t / R mod m. Requires t < m R.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mont_reduce(CLARITH_WIDE t, CLARITH_UINT m,
                                                              clarith_impl_word neg_inv) {
    return clarith_impl_add_residues(t.hi, clarith_impl_redc(t.lo, m, neg_inv), m);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mont_mul(CLARITH_UINT a, CLARITH_UINT b,
                                                           CLARITH_UINT m,
                                                           clarith_impl_word neg_inv) {
    return clarith_impl_mont_reduce(clarith_impl_mul_by_halves(a, b), m, neg_inv);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mont_sqr(CLARITH_UINT a, CLARITH_UINT m,
                                                           clarith_impl_word neg_inv) {
    return clarith_impl_mont_reduce(CLARITH_U(sqr_wide)(a), m, neg_inv);
}

// a b / R mod m. Requires m odd and a, b < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(montmul)(CLARITH_UINT a, CLARITH_UINT b,
                                                    CLARITH_UINT m) {
    return clarith_impl_mont_mul(a, b, m, clarith_impl_neg_inv(m));
}

// a^2 / R mod m. Requires m odd and a < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(montsqr)(CLARITH_UINT a, CLARITH_UINT m) {
    return clarith_impl_mont_sqr(a, m, clarith_impl_neg_inv(m));
}

// What is worth computing once for a modulus. The members are internal.
typedef struct {
    CLARITH_UINT m;
    CLARITH_UINT r2; // R^2 mod m
    clarith_impl_word neg_inv;
} CLARITH_U(mont);

// Requires m odd.
CLARITH_IMPL_FUNCTION CLARITH_U(mont) CLARITH_U(mont_init)(CLARITH_UINT m) {
    // (R - m) R is congruent to R^2, and fits 2N bits.
    CLARITH_WIDE square = {CLARITH_U(from_uint)(0), CLARITH_U(neg)(m)};
    CLARITH_U(mont) ctx = {m, clarith_impl_mod_wide(square, m), clarith_impl_neg_inv(m)};
    return ctx;
}

// Requires a, b < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(mont_mul)(CLARITH_UINT a, CLARITH_UINT b,
                                                     const CLARITH_U(mont) *ctx) {
    return clarith_impl_mont_mul(a, b, ctx->m, ctx->neg_inv);
}

// Requires a < m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(mont_sqr)(CLARITH_UINT a, const CLARITH_U(mont) *ctx) {
    return clarith_impl_mont_sqr(a, ctx->m, ctx->neg_inv);
}

// x R mod m, for any x: one factor below m is enough.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(mont_enter)(CLARITH_UINT x,
                                                         const CLARITH_U(mont) *ctx) {
    return CLARITH_U(mont_mul)(x, ctx->r2, ctx);
}

// x / R mod m, for any x.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(mont_leave)(CLARITH_UINT x,
                                                         const CLARITH_U(mont) *ctx) {
    return clarith_impl_reduce_once(0, clarith_impl_redc(x, ctx->m, ctx->neg_inv), ctx->m);
}

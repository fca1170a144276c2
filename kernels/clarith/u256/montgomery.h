// Montgomery arithmetic with R = 2^256, for an odd modulus given at run time.
//
// Montgomery, "Modular multiplication without trial division", 1985. The product is formed whole
// and then reduced, which needs no spare bit in m. An even modulus or an operand that is too large
// gives a meaningless number, never a fault.
#ifndef CLARITH_U256_MONTGOMERY_H
#define CLARITH_U256_MONTGOMERY_H

#include "modular.h"

// 1/m modulo one word. Requires m odd. (3m) ^ 2 is right to 5 bits, and each step doubles that.
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_word_inverse(clarith_impl_word m) {
    clarith_impl_word x = (3 * m) ^ 2;
    CLARITH_IMPL_UNROLLED for (int step = 0; step < 2 + CLARITH_IMPL_WORD_BITS / 32; step++) {
        x *= 2 - m * x;
    }
    return x;
}

CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_neg_inv(clarith_u256 m) {
    return 0 - clarith_impl_word_inverse(CLARITH_IMPL_WORD(m, 0));
}

// t / R mod m. Requires t < m R.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mont_reduce(clarith_u512 t, clarith_u256 m,
                                                          clarith_impl_word neg_inv) {
    return clarith_impl_add_residues(t.hi, clarith_impl_redc(t.lo, m, neg_inv), m);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mont_mul(clarith_u256 a, clarith_u256 b,
                                                       clarith_u256 m, clarith_impl_word neg_inv) {
    return clarith_impl_mont_reduce(clarith_u256_mul_wide(a, b), m, neg_inv);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mont_sqr(clarith_u256 a, clarith_u256 m,
                                                       clarith_impl_word neg_inv) {
    return clarith_impl_mont_reduce(clarith_u256_sqr_wide(a), m, neg_inv);
}

// a b / R mod m. Requires m odd and a, b < m.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_montmul(clarith_u256 a, clarith_u256 b,
                                                      clarith_u256 m) {
    return clarith_impl_mont_mul(a, b, m, clarith_impl_neg_inv(m));
}

// a^2 / R mod m. Requires m odd and a < m.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_montsqr(clarith_u256 a, clarith_u256 m) {
    return clarith_impl_mont_sqr(a, m, clarith_impl_neg_inv(m));
}

// What is worth computing once for a modulus. The members are internal.
typedef struct {
    clarith_u256 m;
    clarith_u256 r2; // R^2 mod m
    clarith_impl_word neg_inv;
} clarith_mont;

// Requires m odd.
CLARITH_IMPL_FUNCTION clarith_mont clarith_mont_init(clarith_u256 m) {
    // (R - m) R is congruent to R^2, and fits 512 bits.
    clarith_u512 square = {clarith_u256_from_uint(0), clarith_u256_neg(m)};
    clarith_mont ctx = {m, clarith_impl_mod_wide(square, m), clarith_impl_neg_inv(m)};
    return ctx;
}

// Requires a, b < m.
CLARITH_IMPL_INLINE clarith_u256 clarith_mont_mul(clarith_u256 a, clarith_u256 b,
                                                  const clarith_mont *ctx) {
    return clarith_impl_mont_mul(a, b, ctx->m, ctx->neg_inv);
}

// Requires a < m.
CLARITH_IMPL_INLINE clarith_u256 clarith_mont_sqr(clarith_u256 a, const clarith_mont *ctx) {
    return clarith_impl_mont_sqr(a, ctx->m, ctx->neg_inv);
}

// x R mod m, for any x: one factor below m is enough.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_mont_enter(clarith_u256 x, const clarith_mont *ctx) {
    return clarith_mont_mul(x, ctx->r2, ctx);
}

// x / R mod m, for any x.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_mont_leave(clarith_u256 x, const clarith_mont *ctx) {
    return clarith_impl_reduce_once(0, clarith_impl_redc(x, ctx->m, ctx->neg_inv), ctx->m);
}

#endif

// Powers. Anything to the power 0 is 1, before any reduction.
#ifndef CLARITH_U256_POW_H
#define CLARITH_U256_POW_H

#include "montgomery.h"

// CLARITH_IMPL_AT(index, place) runs the statement after it with place equal to index.
#if CLARITH_IMPL_WORD_BITS == 64 || defined(CLARITH_IMPL_OCLGRIND)
#define CLARITH_IMPL_WINDOW_BITS 4
#define CLARITH_IMPL_AT(index, place) for (uint place = index, once = 1; once; once = 0)
#else
// On a GPU, a table in memory makes a power as slow as the memory. So it is small, and every place
// is a constant, which keeps it in registers. Oclgrind gets this form wrong.
#define CLARITH_IMPL_WINDOW_BITS 3
#define CLARITH_IMPL_AT(index, place)                                                          \
    CLARITH_IMPL_UNROLLED for (uint place = 0; place < 1 << CLARITH_IMPL_WINDOW_BITS; place++) \
        if (place == (index))
#endif

// The bits of e in the given window, counting from the lowest.
CLARITH_IMPL_INLINE uint clarith_impl_window(const clarith_u256 *e, int window) {
    int first = window * CLARITH_IMPL_WINDOW_BITS, i = first >> 5;
    ulong bits = upsample(i < 7 ? e->limb[i + 1] : 0u, e->limb[i]) >> (first & 31);
    return (uint)bits & ((1 << CLARITH_IMPL_WINDOW_BITS) - 1);
}

// x^e mod 2^256.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_pow(clarith_u256 x, clarith_u256 e) {
#define CLARITH_IMPL_FACTOR clarith_u256
#define CLARITH_IMPL_ONE clarith_u256_from_uint(1)
#define CLARITH_IMPL_TIMES(a, b) clarith_u256_mul(a, b)
#define CLARITH_IMPL_SQUARED(a) clarith_u256_sqr(a)
#include "window.inc"
}

// x^e, with x and the result in Montgomery form and e plain. Requires x < m.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_mont_pow(clarith_u256 x, clarith_u256 e,
                                                    const clarith_mont *ctx) {
    clarith_mont own = *ctx;
#define CLARITH_IMPL_FACTOR clarith_u256
#define CLARITH_IMPL_ONE clarith_mont_leave(own.r2, ctx)
#define CLARITH_IMPL_TIMES(a, b) clarith_mont_mul(a, b, &own)
#define CLARITH_IMPL_SQUARED(a) clarith_mont_sqr(a, &own)
#include "window.inc"
}

// x^e mod m by a division at every step, for the moduli that have no Montgomery form.
// Requires m != 1.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_impl_pow_dividing(clarith_u256 x, clarith_u256 e,
                                                             clarith_u256 m) {
    clarith_u256 r = clarith_u256_from_uint(clarith_u256_is_zero(m) ? 0 : 1);
    // Two steps for each bit, square then multiply, so that the division is compiled only once.
    CLARITH_IMPL_ROLLED for (int step = 511 - 2 * (int)clarith_u256_clz(e); step >= 0; step--) {
        bool square = (step & 1) != 0;
        if (square || (e.limb[step >> 6] >> (step >> 1 & 31) & 1) != 0) {
            r = clarith_u256_mulmod(r, clarith_impl_choose(square, r, x), m);
        }
    }
    return r;
}

// x^e mod m, for any m. m = 0 gives 0.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_powmod(clarith_u256 x, clarith_u256 e,
                                                       clarith_u256 m) {
    if (!clarith_impl_is_odd(m)) {
        return clarith_impl_pow_dividing(x, e, m);
    }
    clarith_mont ctx = clarith_mont_init(m);
    return clarith_mont_leave(clarith_mont_pow(clarith_mont_enter(x, &ctx), e, &ctx), &ctx);
}

#endif

// Powers. Anything to the power 0 is 1, before any reduction.

// x^e mod 2^N.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(pow)(CLARITH_UINT x, CLARITH_UINT e) {
#define CLARITH_IMPL_FACTOR CLARITH_UINT
#define CLARITH_IMPL_ONE CLARITH_U(from_uint)(1)
#define CLARITH_IMPL_TIMES(a, b) CLARITH_U(mul)(a, b)
#define CLARITH_IMPL_SQUARED(a) CLARITH_U(sqr)(a)
#include "window.inc"
}

// x^e, with x and the result in Montgomery form and e plain. Requires x < m.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(mont_pow)(CLARITH_UINT x, CLARITH_UINT e,
                                                       const CLARITH_U(mont) *ctx) {
    CLARITH_U(mont) own = *ctx;
#define CLARITH_IMPL_FACTOR CLARITH_UINT
#define CLARITH_IMPL_ONE CLARITH_U(mont_leave)(own.r2, ctx)
#define CLARITH_IMPL_TIMES(a, b) CLARITH_U(mont_mul)(a, b, &own)
#define CLARITH_IMPL_SQUARED(a) CLARITH_U(mont_sqr)(a, &own)
#include "window.inc"
}

// x^e mod m by a division at every step, for the moduli that have no Montgomery form.
// Requires m != 1.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(impl_pow_dividing)(CLARITH_UINT x, CLARITH_UINT e,
                                                                CLARITH_UINT m) {
    CLARITH_UINT r = CLARITH_U(from_uint)(CLARITH_U(is_zero)(m) ? 0 : 1);
    // Two steps for each bit, square then multiply, so that the division is compiled only once.
    CLARITH_IMPL_ROLLED for (int step = 2 * CLARITH_BITS - 1 - 2 * (int)CLARITH_U(clz)(e);
                             step >= 0; step--) {
        bool square = (step & 1) != 0;
        if (square || clarith_impl_bits_at(e, step >> 1, 1) != 0) {
            r = CLARITH_U(mulmod)(r, clarith_impl_choose(square, r, x), m);
        }
    }
    return r;
}

// x^e mod m, for any m. m = 0 gives 0.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(powmod)(CLARITH_UINT x, CLARITH_UINT e,
                                                     CLARITH_UINT m) {
    if (!clarith_impl_is_odd(m)) {
        return CLARITH_U(impl_pow_dividing)(x, e, m);
    }
    CLARITH_U(mont) ctx = CLARITH_U(mont_init)(m);
    return CLARITH_U(mont_leave)(CLARITH_U(mont_pow)(CLARITH_U(mont_enter)(x, &ctx), e, &ctx),
                                 &ctx);
}

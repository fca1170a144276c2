// Internal: division steps.
//
// Bernstein and Yang, "Fast constant-time gcd computation and modular inversion", 2019, with the
// start at delta = 1/2 and the bounds on d and e from libsecp256k1's notes on safegcd. For odd f,
// a step is
//
//   (delta, f, g) -> (1 - delta, g, (g - f) / 2)             if delta > 0 and g is odd
//                    (1 + delta, f, (g + (g mod 2) f) / 2)   otherwise
//
// It keeps gcd(f, g), and reaches g = 0 in about two steps for each bit. Thirty steps depend only
// on the low 30 bits of f and g, so they run on single limbs and are applied as one matrix.
#ifndef CLARITH_WORD_DIVSTEPS_H
#define CLARITH_WORD_DIVSTEPS_H

#include "types.h"

#define CLARITH_IMPL_LOW_30 0x3fffffff

// n steps take (f, g) to (u f + v g, q f + r g) / 2^n. |u| + |v| and |q| + |r| are at most 2^n.
typedef struct {
    int u, v, q, r;
} clarith_impl_transition;

// The two halves of low + 2^16 high, each of which is in (-2^15, 2^15].
CLARITH_IMPL_INLINE void clarith_impl_unpack(uint packed, int *low, int *high) {
    packed += 0x7fff7fffu;
    *low = (int)(packed & 0xffff) - 0x7fff;
    *high = (int)(packed >> 16) - 0x7fff;
}

// Fifteen steps, few enough that each row of the matrix fits one limb.
CLARITH_IMPL_INLINE clarith_impl_transition clarith_impl_divsteps(int *twice_delta, uint *f,
                                                                  uint *g) {
    uint uv = 1, qr = 1u << 16;
    // 2 delta - 2 step, which only a swap changes.
    int lead = *twice_delta;
    CLARITH_IMPL_UNROLLED for (int step = 0; step < 15; step++) {
        // -1, 0 or 1. Multiplying by it uses a unit that the selections leave idle.
        int k = (int)(*g & 1) * (lead > -2 * step ? -1 : 1);
        bool swap = k < 0;
        uint next_f = swap ? *g : *f, next_uv = swap ? qr : uv;
        *g = (*g + (uint)k * *f) >> 1;
        qr += (uint)k * uv;
        *f = next_f;
        uv = 2 * next_uv;
        lead = swap ? -4 * step - lead : lead;
    }
    *twice_delta = lead + 30;
    clarith_impl_transition t;
    clarith_impl_unpack(uv, &t.u, &t.v);
    clarith_impl_unpack(qr, &t.q, &t.r);
    return t;
}

// a b + c, for signed 32-bit a and b.
CLARITH_IMPL_INLINE long clarith_impl_signed_mad(int a, int b, long c) {
#if CLARITH_USES_PTX
    // Not mad.wide, which the assembler splits into a product and two additions.
    uint low = (uint)c, high = (uint)(c >> 32);
    CLARITH_IMPL_ASM("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;"
                     : "+&r"(low), "+r"(high)
                     : "r"(a), "r"(b));
    return (long)clarith_impl_upsample(high, low);
#else
    return (long)a * b + c;
#endif
}

#endif

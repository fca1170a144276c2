// Greatest common divisors and modular inverses, by division steps.
//
// Bernstein and Yang, "Fast constant-time gcd computation and modular inversion", 2019, with the
// start at delta = 1/2 and the bounds on d and e from libsecp256k1's notes on safegcd. For odd f,
// a step is
//
//   (delta, f, g) -> (1 - delta, g, (g - f) / 2)             if delta > 0 and g is odd
//                    (1 + delta, f, (g + (g mod 2) f) / 2)   otherwise
//
// It keeps gcd(f, g), and reaches g = 0 in about 520 steps. Thirty steps depend only on the low
// 30 bits of f and g, so they run on single limbs and are then applied as one matrix.
#ifndef CLARITH_U256_GCD_H
#define CLARITH_U256_GCD_H

#include "montgomery.h"

#define CLARITH_IMPL_LOW_30 0x3fffffff

// The sum of digit[i] 2^(30 i). The last digit has the sign, and the others are in [0, 2^30).
typedef struct {
    int digit[9];
} clarith_impl_signed30;

// n steps take (f, g) to (u f + v g, q f + r g) / 2^n. |u| + |v| and |q| + |r| are at most 2^n.
typedef struct {
    int u, v, q, r;
} clarith_impl_transition;

CLARITH_IMPL_INLINE clarith_impl_signed30 clarith_impl_to_signed30(clarith_u256 a) {
    clarith_impl_signed30 x;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        x.digit[i] = (int)(clarith_impl_limb_at(a, 30 * i) & CLARITH_IMPL_LOW_30);
    }
    return x;
}

// x mod 2^256. The rest, floor(x / 2^256), is x.digit[8] >> 16.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_from_signed30(clarith_impl_signed30 x) {
    clarith_u256 a;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        a.limb[i] = (uint)(upsample((uint)x.digit[i + 1], (uint)x.digit[i] << 2) >> (2 * i + 2));
    }
    return a;
}

CLARITH_IMPL_INLINE bool clarith_impl_signed30_is_zero(clarith_impl_signed30 x) {
    int bits = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        bits |= x.digit[i];
    }
    return bits == 0;
}

// The two halves of low + 2^16 high, each of which is in (-2^15, 2^15].
CLARITH_IMPL_INLINE int2 clarith_impl_unpack(uint packed) {
    packed += 0x7fff7fffu;
    return (int2)((int)(packed & 0xffff), (int)(packed >> 16)) - 0x7fff;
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
    int2 top = clarith_impl_unpack(uv), bottom = clarith_impl_unpack(qr);
    return (clarith_impl_transition){top.x, top.y, bottom.x, bottom.y};
}

// a b + c, for signed 32-bit a and b.
CLARITH_IMPL_INLINE long clarith_impl_signed_mad(int a, int b, long c) {
#if CLARITH_USES_PTX
    // Not mad.wide, which the assembler splits into a product and two additions.
    uint low = (uint)c, high = (uint)(c >> 32);
    __asm__("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;"
            : "+&r"(low), "+r"(high)
            : "r"(a), "r"(b));
    return as_long(upsample(high, low));
#else
    return (long)a * b + c;
#endif
}

// (u x + v y + k m) / 2^30. Requires the division to be exact.
CLARITH_IMPL_INLINE clarith_impl_signed30 clarith_impl_combine(int u, clarith_impl_signed30 x, int v,
                                                               clarith_impl_signed30 y, int k,
                                                               const clarith_impl_signed30 *m) {
    clarith_impl_signed30 r;
    long sum = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        sum = clarith_impl_signed_mad(u, x.digit[i], clarith_impl_signed_mad(v, y.digit[i], sum));
        if (m) {
            sum = clarith_impl_signed_mad(k, m->digit[i], sum);
        }
        if (i > 0) {
            r.digit[i - 1] = (int)(sum & CLARITH_IMPL_LOW_30);
        }
        sum >>= 30;
    }
    r.digit[8] = (int)sum;
    return r;
}

// (u d + v e) / 2^30 modulo m, given inverse = 1/m mod 2^30. Keeps values within (-2m, m).
CLARITH_IMPL_INLINE clarith_impl_signed30 clarith_impl_combine_mod(int u, clarith_impl_signed30 d,
                                                                   int v, clarith_impl_signed30 e,
                                                                   clarith_impl_signed30 m,
                                                                   uint inverse) {
    // First as if m were added to a negative d or e, then lowered to make the division exact.
    int k = (d.digit[8] < 0 ? u : 0) + (e.digit[8] < 0 ? v : 0);
    uint low = (uint)u * (uint)d.digit[0] + (uint)v * (uint)e.digit[0];
    k -= (int)((inverse * low + (uint)k) & CLARITH_IMPL_LOW_30);
    return clarith_impl_combine(u, d, v, e, k, &m);
}

// Advances f and g by thirty steps, and returns the matrix that did it.
CLARITH_IMPL_INLINE clarith_impl_transition clarith_impl_advance(int *twice_delta,
                                                                 clarith_impl_signed30 *f,
                                                                 clarith_impl_signed30 *g) {
    uint low_f = (uint)f->digit[0], low_g = (uint)g->digit[0];
    clarith_impl_transition a = clarith_impl_divsteps(twice_delta, &low_f, &low_g);
    clarith_impl_transition b = clarith_impl_divsteps(twice_delta, &low_f, &low_g);
    clarith_impl_transition t = {b.u * a.u + b.v * a.q, b.u * a.v + b.v * a.r,
                                 b.q * a.u + b.r * a.q, b.q * a.v + b.r * a.r};
    clarith_impl_signed30 next_f = clarith_impl_combine(t.u, *f, t.v, *g, 0, 0);
    *g = clarith_impl_combine(t.q, *f, t.r, *g, 0, 0);
    *f = next_f;
    return t;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_signed30_magnitude(clarith_impl_signed30 x) {
    return clarith_impl_negate_if(x.digit[8] < 0, clarith_impl_from_signed30(x));
}

// gcd(a, 0) is a.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_gcd(clarith_u256 a, clarith_u256 b) {
    // Set aside the common power of two, which leaves one of them odd, or both zero.
    clarith_u256 either = clarith_u256_or(a, b);
    uint twos = 255 - clarith_u256_clz(clarith_u256_and(either, clarith_u256_neg(either)));
    a = clarith_impl_shift_right(a, twos, 0);
    b = clarith_impl_shift_right(b, twos, 0);

    bool a_is_odd = clarith_impl_is_odd(a);
    clarith_impl_signed30 f = clarith_impl_to_signed30(clarith_impl_choose(a_is_odd, a, b));
    clarith_impl_signed30 g = clarith_impl_to_signed30(clarith_impl_choose(a_is_odd, b, a));
    int twice_delta = 1;
    while (!clarith_impl_signed30_is_zero(g)) {
        clarith_impl_advance(&twice_delta, &f, &g);
    }
    return clarith_impl_shift_left(clarith_impl_signed30_magnitude(f), twos);
}

// 1/a mod m, or 0 where there is none. Requires m odd.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_invert_odd(clarith_u256 a, clarith_u256 m) {
    // Throughout, d a = f and e a = g modulo m.
    clarith_u256 one = clarith_u256_from_uint(1);
    clarith_impl_signed30 modulus = clarith_impl_to_signed30(m);
    clarith_impl_signed30 f = modulus, g = clarith_impl_to_signed30(a);
    clarith_impl_signed30 d = clarith_impl_to_signed30(clarith_u256_from_uint(0));
    clarith_impl_signed30 e = clarith_impl_to_signed30(one);
    uint inverse = (uint)clarith_impl_word_inverse(m.limb[0]);
    int twice_delta = 1;
    while (!clarith_impl_signed30_is_zero(g)) {
        clarith_impl_transition t = clarith_impl_advance(&twice_delta, &f, &g);
        clarith_impl_signed30 next_d = clarith_impl_combine_mod(t.u, d, t.v, e, modulus, inverse);
        e = clarith_impl_combine_mod(t.q, d, t.r, e, modulus, inverse);
        d = next_d;
    }

    // d is above -2m, so two additions make it a residue.
    clarith_u256 x = clarith_impl_from_signed30(d);
    int above = d.digit[8] >> 16;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 2; i++) {
        uint carry;
        x = clarith_impl_add(x, clarith_impl_or_zero(above < 0, m), &carry);
        above += (int)carry;
    }
    x = clarith_impl_choose(f.digit[8] < 0, clarith_u256_sub(m, x), x);
    bool coprime = clarith_u256_eq(clarith_impl_signed30_magnitude(f), one);
    return clarith_impl_or_zero(coprime && !clarith_u256_eq(m, one), x);
}

// 1/a mod m for an even m, from y = 1/m mod a, which is 0 if there is none. Requires a odd.
//
// m y - 1 = k a, and the inverse is m - k. The division by a is exact, so it can be a
// multiplication by 1/a mod 2^256.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_impl_invert_even(clarith_u256 a, clarith_u256 m,
                                                            clarith_u256 y) {
    clarith_u256 one = clarith_u256_from_uint(1), two = clarith_u256_from_uint(2);
    if (clarith_u256_is_zero(y)) {
        return clarith_impl_or_zero(clarith_u256_eq(a, one) && !clarith_u256_is_zero(m), one);
    }
    // Goldschmidt's iteration: scale k / a until the denominator is 1. Each step doubles its
    // number of zeros above the lowest bit.
    clarith_u256 k = clarith_u256_sub(clarith_u256_mul(m, y), one);
    CLARITH_IMPL_ROLLED for (int step = 0; step < 8; step++) {
        clarith_u256 scale = clarith_u256_sub(two, a);
        k = clarith_u256_mul(k, scale);
        a = clarith_u256_mul(a, scale);
    }
    return clarith_u256_sub(m, k);
}

// The x below m with a x = 1 modulo m, or 0 where there is none. Takes any a and any m.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_invmod(clarith_u256 a, clarith_u256 m) {
    if (!clarith_impl_is_odd(clarith_u256_or(a, m))) {
        return clarith_u256_from_uint(0);
    }
    bool odd = clarith_impl_is_odd(m);
    clarith_u256 x =
        clarith_impl_invert_odd(clarith_impl_choose(odd, a, m), clarith_impl_choose(odd, m, a));
    if (!odd) {
        x = clarith_impl_invert_even(a, m, x);
    }
    return x;
}

#undef CLARITH_IMPL_LOW_30

#endif

// Greatest common divisors and modular inverses, by the steps of ../word/divsteps.h.

#define CLARITH_IMPL_LAST (CLARITH_BITS / 30)
#define CLARITH_IMPL_SIGNED30 CLARITH_U(impl_signed30)

// The sum of digit[i] 2^(30 i). The last digit has the sign, and the others are in [0, 2^30).
typedef struct {
    int digit[CLARITH_IMPL_LAST + 1];
} CLARITH_IMPL_SIGNED30;

CLARITH_IMPL_OVERLOADED CLARITH_IMPL_SIGNED30 clarith_impl_to_signed30(CLARITH_UINT a) {
    CLARITH_IMPL_SIGNED30 x;
    CLARITH_IMPL_UNROLLED for (int i = 0; i <= CLARITH_IMPL_LAST; i++) {
        x.digit[i] = (int)(clarith_impl_limb_at(a, 30 * i) & CLARITH_IMPL_LOW_30);
    }
    return x;
}

// x mod 2^N.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_from_signed30(CLARITH_IMPL_SIGNED30 x) {
    CLARITH_UINT a;
    CLARITH_IMPL_EACH_LIMB(i) {
        int k = 32 * i / 30, first = 32 * i % 30;
        ulong pair = clarith_impl_upsample((uint)x.digit[k + 1], (uint)x.digit[k] << 2);
        CLARITH_IMPL_LIMB(a, i) = (uint)(pair >> (first + 2));
    }
    return a;
}

CLARITH_IMPL_OVERLOADED bool clarith_impl_signed30_is_zero(CLARITH_IMPL_SIGNED30 x) {
    int bits = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i <= CLARITH_IMPL_LAST; i++) {
        bits |= x.digit[i];
    }
    return bits == 0;
}

// (u x + v y + k m) / 2^30. Requires the division to be exact.
CLARITH_IMPL_OVERLOADED CLARITH_IMPL_SIGNED30 clarith_impl_combine(int u, CLARITH_IMPL_SIGNED30 x,
                                                                   int v, CLARITH_IMPL_SIGNED30 y,
                                                                   int k,
                                                                   const CLARITH_IMPL_SIGNED30 *m) {
    CLARITH_IMPL_SIGNED30 r;
    long sum = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i <= CLARITH_IMPL_LAST; i++) {
        sum = clarith_impl_signed_mad(u, x.digit[i], clarith_impl_signed_mad(v, y.digit[i], sum));
        if (m) {
            sum = clarith_impl_signed_mad(k, m->digit[i], sum);
        }
        if (i > 0) {
            r.digit[i - 1] = (int)(sum & CLARITH_IMPL_LOW_30);
        }
        sum >>= 30;
    }
    r.digit[CLARITH_IMPL_LAST] = (int)sum;
    return r;
}

// (u d + v e) / 2^30 modulo m, given inverse = 1/m mod 2^30. Keeps values within (-2m, m).
CLARITH_IMPL_OVERLOADED CLARITH_IMPL_SIGNED30
clarith_impl_combine_mod(int u, CLARITH_IMPL_SIGNED30 d, int v, CLARITH_IMPL_SIGNED30 e,
                         CLARITH_IMPL_SIGNED30 m, uint inverse) {
    // First as if m were added to a negative d or e, then lowered to make the division exact.
    int k = (d.digit[CLARITH_IMPL_LAST] < 0 ? u : 0) + (e.digit[CLARITH_IMPL_LAST] < 0 ? v : 0);
    uint low = (uint)u * (uint)d.digit[0] + (uint)v * (uint)e.digit[0];
    k -= (int)((inverse * low + (uint)k) & CLARITH_IMPL_LOW_30);
    return clarith_impl_combine(u, d, v, e, k, &m);
}

// Advances f and g by thirty steps, and returns the matrix that did it.
CLARITH_IMPL_OVERLOADED clarith_impl_transition clarith_impl_advance(int *twice_delta,
                                                                     CLARITH_IMPL_SIGNED30 *f,
                                                                     CLARITH_IMPL_SIGNED30 *g) {
    uint low_f = (uint)f->digit[0], low_g = (uint)g->digit[0];
    clarith_impl_transition a = clarith_impl_divsteps(twice_delta, &low_f, &low_g);
    clarith_impl_transition b = clarith_impl_divsteps(twice_delta, &low_f, &low_g);
    clarith_impl_transition t = {b.u * a.u + b.v * a.q, b.u * a.v + b.v * a.r,
                                 b.q * a.u + b.r * a.q, b.q * a.v + b.r * a.r};
    CLARITH_IMPL_SIGNED30 next_f = clarith_impl_combine(t.u, *f, t.v, *g, 0, 0);
    *g = clarith_impl_combine(t.q, *f, t.r, *g, 0, 0);
    *f = next_f;
    return t;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_signed30_magnitude(CLARITH_IMPL_SIGNED30 x) {
    return clarith_impl_negate_if(x.digit[CLARITH_IMPL_LAST] < 0, clarith_impl_from_signed30(x));
}

// gcd(a, 0) is a.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(gcd)(CLARITH_UINT a, CLARITH_UINT b) {
    // Set aside the common power of two, which leaves one of them odd, or both zero.
    CLARITH_UINT either = CLARITH_U(or)(a, b);
    uint twos = CLARITH_BITS - 1 - CLARITH_U(clz)(CLARITH_U(and)(either, CLARITH_U(neg)(either)));
    a = clarith_impl_shift_right(a, twos, 0);
    b = clarith_impl_shift_right(b, twos, 0);

    bool a_is_odd = clarith_impl_is_odd(a);
    CLARITH_IMPL_SIGNED30 f = clarith_impl_to_signed30(clarith_impl_choose(a_is_odd, a, b));
    CLARITH_IMPL_SIGNED30 g = clarith_impl_to_signed30(clarith_impl_choose(a_is_odd, b, a));
    int twice_delta = 1;
    while (!clarith_impl_signed30_is_zero(g)) {
        clarith_impl_advance(&twice_delta, &f, &g);
    }
    return clarith_impl_shift_left(clarith_impl_signed30_magnitude(f), twos);
}

// 1/a mod m, or 0 where there is none. Requires m odd.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_invert_odd(CLARITH_UINT a, CLARITH_UINT m) {
    // Throughout, d a = f and e a = g modulo m.
    CLARITH_UINT one = CLARITH_U(from_uint)(1);
    CLARITH_IMPL_SIGNED30 modulus = clarith_impl_to_signed30(m);
    CLARITH_IMPL_SIGNED30 f = modulus, g = clarith_impl_to_signed30(a);
    CLARITH_IMPL_SIGNED30 d = clarith_impl_to_signed30(CLARITH_U(from_uint)(0));
    CLARITH_IMPL_SIGNED30 e = clarith_impl_to_signed30(one);
    uint inverse = (uint)clarith_impl_word_inverse(CLARITH_IMPL_LIMB(m, 0));
    int twice_delta = 1;
    while (!clarith_impl_signed30_is_zero(g)) {
        clarith_impl_transition t = clarith_impl_advance(&twice_delta, &f, &g);
        CLARITH_IMPL_SIGNED30 next_d = clarith_impl_combine_mod(t.u, d, t.v, e, modulus, inverse);
        e = clarith_impl_combine_mod(t.q, d, t.r, e, modulus, inverse);
        d = next_d;
    }

    // d is above -2m, so two additions make it a residue.
    CLARITH_UINT x = clarith_impl_from_signed30(d);
    int above = d.digit[CLARITH_IMPL_LAST] >> CLARITH_BITS % 30;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 2; i++) {
        uint carry;
        x = clarith_impl_add(x, clarith_impl_or_zero(above < 0, m), &carry);
        above += (int)carry;
    }
    x = clarith_impl_choose(f.digit[CLARITH_IMPL_LAST] < 0, CLARITH_U(sub)(m, x), x);
    bool coprime = CLARITH_U(eq)(clarith_impl_signed30_magnitude(f), one);
    return clarith_impl_or_zero(coprime && !CLARITH_U(eq)(m, one), x);
}

// 1/a mod m for an even m, from y = 1/m mod a, which is 0 if there is none. Requires a odd.
//
// m y - 1 = k a, and the inverse is m - k. The division by a is exact, so it can be a
// multiplication by 1/a mod 2^N.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(impl_invert_even)(CLARITH_UINT a, CLARITH_UINT m,
                                                               CLARITH_UINT y) {
    CLARITH_UINT one = CLARITH_U(from_uint)(1), two = CLARITH_U(from_uint)(2);
    if (CLARITH_U(is_zero)(y)) {
        return clarith_impl_or_zero(CLARITH_U(eq)(a, one) && !CLARITH_U(is_zero)(m), one);
    }
    // Goldschmidt's iteration: scale k / a until the denominator is 1. Each step doubles its
    // number of zeros above the lowest bit.
    CLARITH_UINT k = CLARITH_U(sub)(CLARITH_U(mul)(m, y), one);
    CLARITH_IMPL_ROLLED for (int zeros = 1; zeros < CLARITH_BITS; zeros *= 2) {
        CLARITH_UINT scale = CLARITH_U(sub)(two, a);
        k = CLARITH_U(mul)(k, scale);
        a = CLARITH_U(mul)(a, scale);
    }
    return CLARITH_U(sub)(m, k);
}

// The x below m with a x = 1 modulo m, or 0 where there is none. Takes any a and any m.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(invmod)(CLARITH_UINT a, CLARITH_UINT m) {
    if (!clarith_impl_is_odd(CLARITH_U(or)(a, m))) {
        return CLARITH_U(from_uint)(0);
    }
    bool odd = clarith_impl_is_odd(m);
    CLARITH_UINT x =
        clarith_impl_invert_odd(clarith_impl_choose(odd, a, m), clarith_impl_choose(odd, m, a));
    if (!odd) {
        x = CLARITH_U(impl_invert_even)(a, m, x);
    }
    return x;
}

#undef CLARITH_IMPL_SIGNED30
#undef CLARITH_IMPL_LAST

// Montgomery arithmetic and modular powers on lanes. Each lane may have its own modulus.
//
// Nine digits make the natural radix 2^261. With five bits to spare, products of values below 2m
// are below 2m again with no subtraction, so powers work in that radix and reduce once, at the end.
#ifndef CLARITH_LANES_MONTGOMERY_H
#define CLARITH_LANES_MONTGOMERY_H

#include "arithmetic.h"
#include "memory.h"

typedef struct {
    clarith_lanes m;
    ulong8 neg_inv; // -1/m, right in its low 29 bits
} clarith_impl_lanes_modulus;

// Requires m odd. The iteration is that of clarith_impl_word_inverse.
CLARITH_IMPL_INLINE clarith_impl_lanes_modulus clarith_impl_lanes_prepare(clarith_lanes m) {
    ulong8 x = (3 * m.digit[0]) ^ 2;
    CLARITH_IMPL_UNROLLED for (int step = 0; step < 3; step++) {
        x = clarith_impl_digit_product(x, 2 - clarith_impl_digit_product(m.digit[0], x));
    }
    clarith_impl_lanes_modulus prepared;
    prepared.m = m;
    prepared.neg_inv = 0 - x;
    return prepared;
}

// A value congruent to a b / R and below a b / R + m; to a^2 / R if `square`. R is 2^radix_bits,
// either 2^256 or 2^261. Unless `pair` is null, the product of those two is added to a b.
//
// Column by column: the "finely integrated product scanning" of Koc, Acar and Kaliski, 1996.
// A column is at most 27 products below 2^58 and a carry, so it fits its lane.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_redc(clarith_lanes a, clarith_lanes b,
                                                          bool square, const clarith_lanes *pair,
                                                          int radix_bits,
                                                          const clarith_impl_lanes_modulus *by) {
    const int spare = 261 - radix_bits;
    ulong8 q[9], top[10];
    ulong8 carry = 0;
    CLARITH_IMPL_UNROLLED_ON_CPU for (int k = 0; k < 17; k++) {
        ulong8 sum = square ? clarith_impl_square_column(&a, k) : clarith_impl_column(&a, &b, k);
        if (pair) {
            sum += clarith_impl_column(&pair[0], &pair[1], k);
        }
        CLARITH_IMPL_UNROLLED_ON_CPU for (int i = 0; i < 9; i++) {
            if (i < k && k - i < 9) {
                sum += clarith_impl_digit_product(q[i], by->m.digit[k - i]);
            }
        }
        sum += carry;
        if (k < 9) {
            ulong cleared = CLARITH_IMPL_DIGIT_MASK >> (k == 8 ? spare : 0);
            q[k] = clarith_impl_digit_product(sum, by->neg_inv) & cleared;
            sum += clarith_impl_digit_product(q[k], by->m.digit[0]);
        }
        if (k >= 8) {
            top[k - 8] = sum & CLARITH_IMPL_DIGIT_MASK;
        }
        carry = sum >> 29;
    }
    top[9] = carry;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        ulong8 shifted = top[i + 1] << spare & CLARITH_IMPL_DIGIT_MASK;
        a.digit[i] = spare == 0 ? top[i + 1] : shifted | top[i] >> (29 - spare);
    }
    return a;
}

// a mod m. Requires a < 2m.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_reduce_once(clarith_lanes a, clarith_lanes m) {
    clarith_lanes less_m = clarith_impl_lanes_difference(a, m);
    ulong8 below = 0 - (less_m.digit[8] >> 63);
    return clarith_impl_lanes_wrap(clarith_impl_lanes_choose(below, a, less_m));
}

// a b / 2^256 mod m. Requires m odd and a, b < m.
CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_montmul(clarith_lanes a, clarith_lanes b,
                                                        clarith_lanes m) {
    clarith_impl_lanes_modulus by = clarith_impl_lanes_prepare(m);
    return clarith_impl_lanes_reduce_once(clarith_impl_lanes_redc(a, b, false, 0, 256, &by), m);
}

// a^2 / 2^256 mod m. Requires m odd and a < m.
CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_montsqr(clarith_lanes a, clarith_lanes m) {
    clarith_impl_lanes_modulus by = clarith_impl_lanes_prepare(m);
    return clarith_impl_lanes_reduce_once(clarith_impl_lanes_redc(a, a, true, 0, 256, &by), m);
}

// One copy of the product, for the places where its call does not matter.
CLARITH_IMPL_FUNCTION clarith_lanes clarith_impl_lanes_times(clarith_lanes a, clarith_lanes b,
                                                             const clarith_impl_lanes_modulus *by) {
    return clarith_impl_lanes_redc(a, b, false, 0, 261, by);
}

// a / 2^261 mod m.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_leave(clarith_lanes a,
                                                           const clarith_impl_lanes_modulus *by) {
    clarith_lanes one = clarith_lanes_splat(clarith_u256_from_uint(1));
    return clarith_impl_lanes_reduce_once(clarith_impl_lanes_times(a, one, by), by->m);
}

// x^e in the radix 2^261, where `one` is 2^261 mod m. Requires x, one < 2m.
//
// Fixed windows, as in ../uint/window.inc. Lanes differ in the power they need, so each reads them
// all.
CLARITH_IMPL_FUNCTION clarith_lanes clarith_impl_lanes_pow(clarith_lanes x, clarith_lanes e,
                                                           clarith_lanes one,
                                                           const clarith_impl_lanes_modulus *by) {
    clarith_lanes powers[16];
    powers[0] = one;
    CLARITH_IMPL_ROLLED for (int i = 1; i < 16; i++) {
        powers[i] = clarith_impl_lanes_times(powers[i - 1], x, by);
    }
    clarith_lanes r = one;
    CLARITH_IMPL_ROLLED for (int limb = 7; limb >= 0; limb--) {
        ulong8 bits = (e.digit[limb] | e.digit[limb + 1] << 29) >> 3 * limb;
        CLARITH_IMPL_ROLLED for (int shift = 28; shift >= 0; shift -= 4) {
            CLARITH_IMPL_ROLLED for (int i = 0; i < 4; i++) {
                r = clarith_impl_lanes_redc(r, r, true, 0, 261, by);
            }
            ulong8 window = bits >> shift & 15;
            clarith_lanes factor = one;
            CLARITH_IMPL_ROLLED for (ulong i = 1; i < 16; i++) {
                factor = clarith_impl_lanes_choose(as_ulong8(window == i), powers[i], factor);
            }
            r = clarith_impl_lanes_times(r, factor, by);
        }
    }
    return r;
}

// x^e mod m, for any m. A lane with an even modulus is done apart, at scalar speed.
CLARITH_IMPL_FUNCTION clarith_lanes clarith_lanes_powmod(clarith_lanes x, clarith_lanes e,
                                                         clarith_lanes m) {
    clarith_u256 moduli[CLARITH_LANES], values[CLARITH_LANES];
    clarith_lanes_store(moduli, m);
    CLARITH_IMPL_ROLLED for (int lane = 0; lane < CLARITH_LANES; lane++) {
        clarith_u512 radix = {clarith_u256_from_uint(0), clarith_u256_from_uint(32)};
        values[lane] = clarith_impl_mod_wide(radix, moduli[lane]);
    }
    clarith_lanes one = clarith_lanes_load(values);

    clarith_u256 bases[CLARITH_LANES], exponents[CLARITH_LANES];
    clarith_lanes_store(bases, x);
    CLARITH_IMPL_ROLLED for (int lane = 0; lane < CLARITH_LANES; lane++) {
        values[lane] = clarith_u256_mulmod(bases[lane], values[lane], moduli[lane]);
    }
    clarith_impl_lanes_modulus by = clarith_impl_lanes_prepare(m);
    clarith_lanes power = clarith_impl_lanes_pow(clarith_lanes_load(values), e, one, &by);
    clarith_lanes_store(values, clarith_impl_lanes_leave(power, &by));

    clarith_lanes_store(exponents, e);
    CLARITH_IMPL_ROLLED for (int lane = 0; lane < CLARITH_LANES; lane++) {
        if (!clarith_impl_is_odd(moduli[lane])) {
            values[lane] =
                clarith_u256_impl_pow_dividing(bases[lane], exponents[lane], moduli[lane]);
        }
    }
    return clarith_lanes_load(values);
}

#endif

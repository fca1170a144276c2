// Division. A zero divisor gives a quotient and a remainder of 0.
//
// Long division (Knuth, The Art of Computer Programming, 4.3.1, algorithm D), with each digit found
// by multiplication (Moller and Granlund, "Improved division by invariant integers", 2011). The
// divisor is shifted up to fill all 256 bits, so one sequence of steps serves every length.
// Below, B is the number of values in a word.
#ifndef CLARITH_U256_DIV_H
#define CLARITH_U256_DIV_H

#include "add.h"
#include "bits.h"

// floor((B^2 - 1) / d) - B. Requires the top bit of d set.
#if CLARITH_IMPL_WORD_BITS == 32
CLARITH_IMPL_INLINE uint clarith_impl_reciprocal(uint d) {
    return (uint)(ULONG_MAX / d);
}
#else
// Moller and Granlund, algorithm 2: Newton's iteration from 11 bits.
CLARITH_IMPL_INLINE ulong clarith_impl_reciprocal(ulong d) {
    ulong d0 = d & 1, d40 = (d >> 24) + 1, d63 = (d >> 1) + d0;
    ulong v0 = 0x7fd00u / (uint)(d >> 55);
    ulong v1 = (v0 << 11) - (v0 * v0 * d40 >> 40) - 1;
    ulong v2 = (v1 << 13) + (v1 * ((1UL << 60) - v1 * d40) >> 47);
    ulong e = (v2 >> 1) * d0 - v2 * d63;
    ulong v3 = (v2 << 31) + (clarith_impl_high_word((clarith_impl_double_word)v2 * e) >> 1);
    return v3 - clarith_impl_high_word((clarith_impl_double_word)v3 * d + d) - d;
}
#endif

// floor((B^3 - 1) / (d1, d0)) - B: algorithm 6. Requires the top bit of d1 set.
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_reciprocal_3by2(clarith_impl_word d1,
                                                                   clarith_impl_word d0) {
    clarith_impl_word v = clarith_impl_reciprocal(d1);
    clarith_impl_word p = d1 * v + d0;
    if (p < d0) {
        bool twice = p >= d1;
        v -= twice ? 2 : 1;
        p -= twice ? 2 * d1 : d1;
    }
    clarith_impl_double_word t = (clarith_impl_double_word)v * d0;
    p += clarith_impl_high_word(t);
    if (p < clarith_impl_high_word(t)) {
        v -= clarith_impl_join(p, (clarith_impl_word)t) >= clarith_impl_join(d1, d0) ? 2 : 1;
    }
    return v;
}

// min(floor((u2, u1, u0) / (d1, d0)), B - 1): algorithm 5. Requires (u2, u1) <= (d1, d0).
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_trial_digit(
    clarith_impl_word u2, clarith_impl_word u1, clarith_impl_word u0, clarith_impl_word d1,
    clarith_impl_word d0, clarith_impl_word v) {
    clarith_impl_double_word d = clarith_impl_join(d1, d0), u = clarith_impl_join(u2, u1);
    clarith_impl_double_word estimate = (clarith_impl_double_word)v * u2 + u;
    clarith_impl_word q = clarith_impl_high_word(estimate);
    clarith_impl_double_word r =
        clarith_impl_join(u1 - q * d1, u0) - (clarith_impl_double_word)d0 * q - d;
    bool overshot = clarith_impl_high_word(r) >= (clarith_impl_word)estimate;
    r += overshot ? d : 0;
    q += (clarith_impl_word)!overshot + (clarith_impl_word)(r >= d);
    return u == d ? ~(clarith_impl_word)0 : q;
}

typedef struct {
    clarith_u256 d;               // the divisor << shift, which has its top bit set
    clarith_impl_word reciprocal; // of the top two words of d
    clarith_impl_word shift;
} clarith_impl_divisor;

// Requires b != 0.
CLARITH_IMPL_INLINE clarith_impl_divisor clarith_impl_prepare_divisor(clarith_u256 b) {
    clarith_impl_divisor by;
    by.shift = clarith_u256_clz(b);
    by.d = clarith_impl_shift_left(b, (uint)by.shift);
    by.reciprocal = clarith_impl_reciprocal_3by2(CLARITH_IMPL_TOP_WORD(by.d),
                                                 CLARITH_IMPL_WORD(by.d, CLARITH_IMPL_WORDS - 2));
    return by;
}

// (r, low) / d, leaving the remainder in r. Requires r < d.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_long_divide(clarith_u256 *r, clarith_u256 low,
                                                          clarith_impl_divisor by) {
    const int second = CLARITH_IMPL_WORDS - 2;
    clarith_impl_word d1 = CLARITH_IMPL_TOP_WORD(by.d), d0 = CLARITH_IMPL_WORD(by.d, second);
    clarith_u256 u = *r;
    CLARITH_IMPL_EACH_WORD(step) {
        clarith_impl_word top = CLARITH_IMPL_TOP_WORD(u), q = 0;
        u = clarith_impl_push_low(u, CLARITH_IMPL_TOP_WORD(low));
        // The leading zeros of a short quotient cost only this test.
        if (top != 0 || CLARITH_IMPL_TOP_WORD(u) >= d1) {
            q = clarith_impl_trial_digit(top, CLARITH_IMPL_TOP_WORD(u),
                                         CLARITH_IMPL_WORD(u, second), d1, d0, by.reciprocal);
            clarith_impl_word high;
            uint borrow;
            clarith_u256 product = clarith_impl_mad_word(by.d, q, clarith_u256_from_uint(0), &high);
            u = clarith_impl_sub(u, product, &borrow);
            // A digit from three words is at most one too large, about twice in B digits.
            if (top != high + borrow) {
                u = clarith_u256_add(u, by.d);
                q--;
            }
        }
        low = clarith_impl_push_low(low, q);
    }
    *r = u;
    return low;
}

// (r, low) / b for the b that `by` was prepared from, leaving the remainder in r. Requires r < b.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_divide(clarith_u256 *r, clarith_u256 low,
                                                     clarith_impl_divisor by) {
    uint shift = (uint)by.shift;
    clarith_u256 u = clarith_impl_shift_in(*r, low, shift);
    clarith_u256 q = clarith_impl_long_divide(&u, clarith_impl_shift_left(low, shift), by);
    *r = clarith_impl_shift_right(u, shift, 0);
    return q;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_divrem(clarith_u256 a, clarith_u256 b,
                                                     clarith_u256 *remainder) {
    clarith_u256 q = clarith_u256_from_uint(0), r = q;
    if (!clarith_u256_is_zero(b)) {
        q = clarith_impl_divide(&r, a, clarith_impl_prepare_divisor(b));
    }
    *remainder = r;
    return q;
}

CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_div(clarith_u256 a, clarith_u256 b) {
    clarith_u256 remainder;
    return clarith_u256_divrem(a, b, &remainder);
}

CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_mod(clarith_u256 a, clarith_u256 b) {
    clarith_u256 remainder;
    clarith_u256_divrem(a, b, &remainder);
    return remainder;
}

CLARITH_IMPL_FUNCTION clarith_u512 clarith_u256_divrem_wide(clarith_u512 a, clarith_u256 b,
                                                            clarith_u256 *remainder) {
    clarith_u256 r = clarith_u256_from_uint(0);
    clarith_u512 q = {r, r};
    if (!clarith_u256_is_zero(b)) {
        clarith_impl_divisor by = clarith_impl_prepare_divisor(b);
        // A high half below b is its own remainder, as in any product of residues.
        bool short_quotient = clarith_impl_less(a.hi, b);
        r = clarith_impl_or_zero(short_quotient, a.hi);
        CLARITH_IMPL_ROLLED for (int part = short_quotient; part < 2; part++) {
            q.hi = q.lo;
            q.lo = clarith_impl_divide(&r, clarith_impl_choose(part == 0, a.hi, a.lo), by);
        }
    }
    *remainder = r;
    return q;
}

// a / w, with one hardware division for all eight limbs.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_div_word(clarith_u256 a, uint w, uint *remainder) {
    ulong inverse = ULONG_MAX / max(w, 1u), r = 0;
    CLARITH_IMPL_UNROLLED for (int i = 7; i >= 0; i--) {
        ulong u = r << 32 | a.limb[i];
        // The inverse is at most 1 below 2^64 / w, so q is at most 1 below the digit.
        uint q = (uint)mul_hi(u, inverse);
        r = u - (ulong)q * w;
        a.limb[i] = q + (r >= w ? 1 : 0);
        r -= r >= w ? w : 0;
    }
    *remainder = w == 0 ? 0 : (uint)r;
    return clarith_impl_or_zero(w != 0, a);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_negate_if(bool negate, clarith_u256 a) {
    return clarith_impl_choose(negate, clarith_u256_neg(a), a);
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_magnitude(clarith_u256 a) {
    return clarith_impl_negate_if(clarith_impl_is_negative(a), a);
}

// Two's complement, rounding toward zero. -2^255 / -1 wraps to -2^255.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_sdiv(clarith_u256 a, clarith_u256 b) {
    clarith_u256 q = clarith_u256_div(clarith_impl_magnitude(a), clarith_impl_magnitude(b));
    return clarith_impl_negate_if(clarith_impl_is_negative(a) != clarith_impl_is_negative(b), q);
}

// The remainder of sdiv, which has the sign of a.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_smod(clarith_u256 a, clarith_u256 b) {
    clarith_u256 r = clarith_u256_mod(clarith_impl_magnitude(a), clarith_impl_magnitude(b));
    return clarith_impl_negate_if(clarith_impl_is_negative(a), r);
}

#endif

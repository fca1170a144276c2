// Internal: a digit of a quotient, found by multiplication. Moller and Granlund, "Improved division
// by invariant integers", 2011. B is the number of values in a word.
#ifndef CLARITH_WORD_DIVIDE_H
#define CLARITH_WORD_DIVIDE_H

#include "types.h"

// floor((B^2 - 1) / d) - B. Requires the top bit of d set.
#if CLARITH_IMPL_WORD_BITS == 32
CLARITH_IMPL_INLINE uint clarith_impl_reciprocal(uint d) {
    return (uint)(~0ul / d);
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

#endif

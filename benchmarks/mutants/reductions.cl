// Reductions of 2N words to a residue. reduce_fold is in field.h.
#include "field.h"

#if WORD_BITS == 32
// t / 2^256 modulo p, for t < 2^256 p, with a double-width accumulator. It overwrites t.
void reduce_montgomery(word *r, word *t) {
    const word p[N] = PRIME;
    word top = 0;
    EACH(i, 0, N) {
        word q = t[i] * MINUS_INVERSE;
        ulong sum = 0;
        EACH(j, 0, N) {
            sum += (ulong)q * p[j] + t[i + j];
            t[i + j] = sum;
            sum = UNLESS(AT(REDUCE, i, j), DROP, sum >> 32);
        }
        EACH(j, i, N) {
            sum += t[N + j];
            t[N + j] = sum;
            sum = UNLESS(AT(RIPPLE, i, j), DROP, sum >> 32);
        }
        top += sum;
    }
    EACH(j, 0, N) r[j] = t[N + j];
    reduce_once(r, top, FINAL);
}
#endif

#ifdef BARRETT_FACTOR
// The N words of t that start at bit 256 - bits.
INLINE void high_part(word *r, const word *t, int bits) {
    EACH(j, 0, N) r[j] = t[N + j] << bits | t[N + j - 1] >> (WORD_BITS - bits);
}

// t modulo bn254.p, for t < 2^508 (Barrett). Cutting t short takes less than 0.67 from the quotient,
// and the factor's rounding takes less than 0.08. So the estimate is at most 1 too low.
void reduce_barrett(word *r, const word *t) {
    const word p[N] = PRIME, factor[N] = BARRETT_FACTOR;
    word q[N], product[2 * N];
    high_part(q, t, 3);
    mul_rows(product, q, factor, ESTIMATE);
    high_part(q, product, 1);
    mul_rows(product, q, p, ROW);
    subtract(r, t, product, N, DIFFERENCE, 0);
    reduce_once(r, 0, FINAL);
}
#endif

// Quotients and remainders, for a divisor that is not 0. The turn i is the quotient's word.
#include "words.h"

// The high word of high:low << bits, for fewer bits than a word has.
INLINE word shifted_left(word high, word low, int bits) {
    return high << bits | low >> 1 >> (WORD_BITS - 1 - bits);
}

#if WORD_BITS == 32
// Estimates a word of the quotient from the top three words of u and the top two of v.
// The estimate is right, or 1 too high.
INLINE word estimate(const word *u, const word *v, int i) {
    ulong top = upsample(u[N], u[N - 1]);
    word q = LESS(AT(CAP, i, 0), TIE, u[N], v[N - 1]) ? top / v[N - 1] : UINT_MAX;
    ulong rest = top - (ulong)q * v[N - 1];
    EACH(j, 0, 2) {
        bool here = AT(REFINE, i, j);
        if (UNLESS(here, TOP, rest >> 32) || MUTATED(here, DROP)) break;
        if (!LESS(here, TIE, rest << 32 | u[N - 2], (ulong)q * v[N - 2])) break;
        q--;
        rest += v[N - 1];
    }
    return q;
}

// Knuth's algorithm D. Both operands are shifted until the divisor fills all N words.
void divide_knuth(word *quotient, word *remainder, const word *x, const word *y) {
    int words = 0;
    while (words < N - 1 && y[N - 1 - words] == 0) words++;
    int bits = clz(y[N - 1 - words]);
    word u[2 * N] = {0}, v[N] = {0};
    EACH(j, 0, N + 1) {
        u[j + words] = shifted_left(j < N ? x[j] : 0, j > 0 ? x[j - 1] : 0, bits);
        if (j + words < N) v[j + words] = shifted_left(y[j], j > 0 ? y[j - 1] : 0, bits);
    }

    EACH(k, 0, N) {
        int i = N - 1 - k;
        word q = estimate(u + i, v, i), product[N + 1], carry = 0;
        EACH(j, 0, N) product[j] = mul_add(q, v[j], 0, &carry, AT(ROW, i, j));
        product[N] = carry;
        word borrow = subtract(u + i, u + i, product, N + 1, DIFFERENCE, i);
        if (UNLESS(AT(ADD_BACK, i, 0), DROP, borrow)) {
            q--;
            u[i + N] += add(u + i, u + i, v, N, ADD_BACK, i);
        }
        quotient[i] = q;
    }
    EACH(j, 0, N) remainder[j] = upsample(u[j + words + 1], u[j + words]) >> bits;
}
#endif

// (B^2 - 1) / d - B, where B is 2^WORD_BITS and the top bit of d is set. It divides bit by bit.
INLINE word reciprocal(word d) {
    word rest = ~d, q = 0;
    for (int i = 0; i < WORD_BITS; i++) {
        bool here = AT(ESTIMATE, i, 0), top = rest >> (WORD_BITS - 1);
        rest = rest << 1 | 1;
        bool fits = UNLESS(here, TOP, top) || !LESS(here, TIE, rest, d);
        if (fits) rest -= d;
        q = q << 1 | fits;
    }
    return q;
}

// Divides *rest:low by d, whose reciprocal is v, for *rest < d. This is algorithm 4 of Möller and
// Granlund's "Improved division by invariant integers".
INLINE word divide_2_by_1(word *rest, word low, word d, word v, int i) {
    word q = 0, fraction = mul_add(v, *rest, low, &q, AT(QUOTIENT, i, 0));
    q += *rest + 1;
    word r = low - q * d;
    if (UNLESS(AT(TOO_HIGH, i, 0), DROP, LESS(AT(TOO_HIGH, i, 0), TIE, fraction, r))) {
        q--;
        r += d;
    }
    if (UNLESS(AT(TOO_LOW, i, 0), DROP, !LESS(AT(TOO_LOW, i, 0), TIE, r, d))) {
        q++;
        r -= d;
    }
    *rest = r;
    return q;
}

// Divides x by one word, and returns the remainder.
word divide_by_word(word *quotient, const word *x, word y) {
    int bits = clz(y);
    word d = y << bits, v = reciprocal(d), rest = shifted_left(0, x[N - 1], bits);
    EACH(k, 0, N) {
        int i = N - 1 - k;
        quotient[i] = divide_2_by_1(&rest, shifted_left(x[i], i > 0 ? x[i - 1] : 0, bits), d, v, i);
    }
    return rest >> bits;
}

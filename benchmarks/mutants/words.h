// Sums, products and tests on words of WORD_BITS bits, with carries found by comparison.
// Numbers have their least significant word first. A function on numbers takes its site and the
// caller's turn i, and the word's index is the turn j.
#ifndef WORDS_H
#define WORDS_H

#include "mutant.h"

#if WORD_BITS == 64
typedef ulong word;
typedef long signed_word;
#else
typedef uint word;
typedef int signed_word;
#endif

#define INLINE static inline __attribute__((always_inline))

// x + y + *carry, where the carry is 0 or 1.
INLINE word add_carry(word x, word y, word *carry, bool here) {
    word sum = x + y, total = sum + *carry;
    *carry = UNLESS(here, FIRST, LESS(here, TIE, sum, x)) |
             UNLESS(here, SECOND, LESS(here, SECOND_TIE, total, sum));
    return total;
}

// x - y - *borrow, where the borrow is 0 or 1.
INLINE word sub_borrow(word x, word y, word *borrow, bool here) {
    word difference = x - y, total = difference - *borrow;
    *borrow = UNLESS(here, FIRST, LESS(here, TIE, x, y)) |
              UNLESS(here, SECOND, LESS(here, SECOND_TIE, difference, *borrow));
    return total;
}

// The low word of x y + z + *carry. The high word becomes the carry.
INLINE word mul_add(word x, word y, word z, word *carry, bool here) {
    word sum = x * y + z, total = sum + *carry;
    *carry = mul_hi(x, y) + UNLESS(here, FIRST, LESS(here, TIE, sum, z)) +
             UNLESS(here, SECOND, LESS(here, SECOND_TIE, total, sum));
    return total;
}

INLINE word add(word *r, const word *x, const word *y, int n, int site, int i) {
    word carry = 0;
    EACH(j, 0, n) r[j] = add_carry(x[j], y[j], &carry, AT(site, i, j));
    return carry;
}

INLINE word subtract(word *r, const word *x, const word *y, int n, int site, int i) {
    word borrow = 0;
    EACH(j, 0, n) r[j] = sub_borrow(x[j], y[j], &borrow, AT(site, i, j));
    return borrow;
}

// Whether x < y. The lowest word is compared last, so TIE applies only there.
INLINE bool is_below(const word *x, const word *y, int n, int site, int i) {
    EACH(k, 1, n) {
        int j = n - k;
        if (UNLESS(AT(site, i, j), SKIP, x[j] != y[j])) return x[j] < y[j];
    }
    return UNLESS(AT(site, i, 0), SKIP, LESS(AT(site, i, 0), TIE, x[0], y[0]));
}

INLINE bool is_zero(const word *x, int n, int site, int i) {
    word any = 0;
    EACH(j, 0, n) any |= UNLESS(AT(site, i, j), SKIP, x[j]);
    return any == 0;
}

// Adds x y to the N words of r, and returns the word above them. The product and the sum each have
// a carry of their own.
INLINE word add_row(word *r, const word *x, word y, int product_site, int sum_site, int i) {
    word high = 0, carry = 0;
    EACH(j, 0, N) {
        word low = mul_add(x[j], y, 0, &high, AT(product_site, i, j));
        r[j] = add_carry(r[j], low, &carry, AT(sum_site, i, j));
    }
    return high + carry;
}

// The 2N words of x y, a row at a time, with one word for all of a row's carries.
INLINE void mul_rows(word *r, const word *x, const word *y, int site) {
    EACH(j, 0, N) r[j] = 0;
    EACH(i, 0, N) {
        word carry = 0;
        EACH(j, 0, N) r[i + j] = mul_add(x[j], y[i], r[i + j], &carry, AT(site, i, j));
        r[i + N] = carry;
    }
}

// Adds high:low to the three words of a column's sum.
INLINE void accumulate(word *sum, word low, word high, int i, int j) {
    word carry = 0;
    sum[0] = add_carry(sum[0], low, &carry, AT(COLUMN, i, j));
    sum[1] = add_carry(sum[1], high, &carry, AT(COLUMN_HIGH, i, j));
    sum[2] += carry;
}

// Takes the finished word from a column's sum, and leaves the carry into the next column.
INLINE word next_column(word *sum) {
    word finished = sum[0];
    sum[0] = sum[1];
    sum[1] = sum[2];
    sum[2] = 0;
    return finished;
}

#endif

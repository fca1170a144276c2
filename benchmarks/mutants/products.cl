// Products. mul_montgomery is in field.h.
#include "words.h"

// The 2N words of x y, a row at a time.
void mul_schoolbook(word *r, const word *x, const word *y) {
    EACH(j, 0, N) r[j] = 0;
    EACH(i, 0, N) r[i + N] = add_row(r + i, x, y[i], ROW, ROW_SUM, i);
}

// The 2N words of x y, a column at a time (Comba). The turns are the indices into x and y.
void mul_columns(word *r, const word *x, const word *y) {
    word sum[3] = {0};
    EACH(k, 0, 2 * N) {
        EACH(i, 0, N) {
            int j = k - i;
            if (j >= 0 && j < N) accumulate(sum, x[i] * y[j], mul_hi(x[i], y[j]), i, j);
        }
        r[k] = next_column(sum);
    }
}

#if WORD_BITS == 64
// x y modulo 2^255 - 19, in five limbs of 51 bits. Limbs may have 52 bits, in the result too.
void mul_radix51(word *r, const word *x, const word *y) {
    const word mask = (1ul << 51) - 1;
    word low[5] = {0}, high[5] = {0};
    EACH(i, 0, 5) EACH(j, 0, 5) {
        int k = (i + j) % 5;
        word carry = 0;
        low[k] = mul_add(x[i], i + j < 5 ? y[j] : 19 * y[j], low[k], &carry, AT(COLUMN, i, j));
        high[k] += carry;
    }

    word excess = 0;
    EACH(j, 0, 5) {
        word carry = 0, sum = add_carry(low[j], excess, &carry, AT(CHAIN, 0, j));
        r[j] = sum & mask;
        excess = (high[j] + carry) << 13 | sum >> 51;
    }
    r[0] += 19 * excess;
    r[1] += UNLESS(AT(RIPPLE, 0, 0), DROP, r[0] >> 51);
    r[0] &= mask;
}
#endif

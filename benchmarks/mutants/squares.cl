// Squares, which compute each cross term x[i] x[j] once, for i < j, and double it.
#include "words.h"

// Sums the cross terms in rows, doubles the sum, and adds the squares of the words.
void sqr_rows(word *r, const word *x) {
    word squares[2 * N];
    EACH(j, 0, 2 * N) r[j] = 0;
    EACH(i, 0, N) {
        word carry = 0;
        EACH(j, i + 1, N) r[i + j] = mul_add(x[i], x[j], r[i + j], &carry, AT(ROW, i, j));
        r[i + N] = carry;
        squares[2 * i] = x[i] * x[i];
        squares[2 * i + 1] = mul_hi(x[i], x[i]);
    }
    add(r, r, r, 2 * N, DOUBLING, 0);
    add(r, r, squares, 2 * N, DIAGONAL, 0);
}

// Works a column at a time, and doubles each cross term before adding it.
void sqr_columns(word *r, const word *x) {
    word sum[3] = {0};
    EACH(k, 0, 2 * N) {
        EACH(i, 0, N) {
            int j = k - i;
            if (j < i || j >= N) continue;
            word low = x[i] * x[j], high = mul_hi(x[i], x[j]);
            if (i < j) {
                sum[2] += UNLESS(AT(DOUBLING, i, j), TOP, high >> (WORD_BITS - 1));
                high = high << 1 | UNLESS(AT(DOUBLING, i, j), DROP, low >> (WORD_BITS - 1));
                low <<= 1;
            }
            accumulate(sum, low, high, i, j);
        }
        r[k] = next_column(sum);
    }
}

#define LIMB_BITS(j) (26 - (j) % 2)

// Brings ten limbs down to their widths, and returns the multiple of 2^255 that is left over.
INLINE ulong carry_limbs(ulong *h, int site) {
    ulong carry = 0;
    EACH(j, 0, 10) {
        h[j] += carry;
        carry = UNLESS(AT(site, 0, j), DROP, h[j] >> LIMB_BITS(j));
        h[j] &= (1u << LIMB_BITS(j)) - 1;
    }
    return carry;
}

// The least residue of x^2 modulo 2^255 - 19, in limbs of 26 and 25 bits by turns.
// The limbs of x may be one bit wider.
void sqr_radix26(uint *r, const uint *x) {
    ulong h[10] = {0};
    EACH(i, 0, 10) EACH(j, i, 10) {
        // Two odd limbs each start half a bit late, which doubles their product.
        uint left = x[i] << ((i < j) + (i & j & 1)), right = i + j < 10 ? x[j] : 19 * x[j];
        h[(i + j) % 10] += (ulong)left * right;
    }
    ulong excess = carry_limbs(h, CHAIN);
    h[0] += 19 * excess;
    excess = carry_limbs(h, RIPPLE);
    h[0] += 19 * excess;

    // h is at least p exactly when h + 19 reaches 2^255.
    ulong is_large = 19;
    EACH(j, 0, 10) is_large = UNLESS(AT(COMPARE, 0, j), DROP, (h[j] + is_large) >> LIMB_BITS(j));
    h[0] += 19 * is_large;
    carry_limbs(h, FINAL);
    EACH(j, 0, 10) r[j] = h[j];
}

// Inverses modulo p, which give 0 for 0. The turn i is the round of the outer loop.
// Each loop has a bound, so that a mutant gives a wrong answer and does not hang.
#include "field.h"

INLINE void swap(word *x, word *y) {
    EACH(j, 0, N) {
        word was = x[j];
        x[j] = y[j];
        y[j] = was;
    }
}

// Shifts top:x right, by fewer bits than a word has.
INLINE void shift_right(word *x, word top, int n, int bits) {
    EACH(j, 0, n) x[j] = x[j] >> bits | (j + 1 < n ? x[j + 1] : top) << (WORD_BITS - bits);
}

// The binary gcd. It keeps u = x a and v = y a modulo p, and v odd.
// Each round shortens u or v by a bit.
void invert_binary(word *r, const word *a) {
    const word p[N] = PRIME;
    word u[N], v[N] = PRIME, x[N] = {1}, y[N] = {0};
    EACH(j, 0, N) u[j] = a[j];
    for (int i = 0; i < 512 && !is_zero(u, N, DONE, i); i++) {
        if (u[0] & 1) {
            if (is_below(u, v, N, COMPARE, i)) {
                swap(u, v);
                swap(x, y);
            }
            subtract(u, u, v, N, DIFFERENCE, i);
            sub_mod(x, x, y, i);
        }
        shift_right(u, 0, N, 1);
        word top = x[0] & 1 ? add(x, x, p, N, HALVE, i) : 0;
        shift_right(x, top, N, 1);
    }
    EACH(j, 0, N) r[j] = y[j];
}

// Division steps work on signed numbers, in two's complement, with one more word.
#define WIDE (N + 1)
// The steps in a round. The entries of their matrix are at most 2^STEPS in size.
#define STEPS (WORD_BITS - 2)

typedef struct {
    signed_word u, v, q, r;
} matrix;

// Takes STEPS steps on the low words of f and g. The matrix maps (f, g) to 2^STEPS times the result.
INLINE matrix division_steps(int *delta, word f, word g) {
    matrix t = {1, 0, 0, 1};
    for (int step = 0; step < STEPS; step++) {
        if (*delta > 0 && (g & 1)) {
            word was = f;
            f = g;
            g = -was;
            t = (matrix){t.q, t.r, -t.u, -t.v};
            *delta = -*delta;
        }
        if (g & 1) {
            g += f;
            t.q += t.u;
            t.r += t.v;
        }
        g >>= 1;
        t.u *= 2;
        t.v *= 2;
        *delta += 1;
    }
    return t;
}

INLINE bool is_negative(const word *x) {
    return x[WIDE - 1] >> (WORD_BITS - 1);
}

// r += factor x.
INLINE void add_multiple(word *r, const word *x, signed_word factor, int i) {
    word product[WIDE], carry = 0;
    EACH(j, 0, WIDE) product[j] = mul_add(x[j], abs(factor), 0, &carry, AT(ROW, i, j));
    if (factor < 0) {
        carry = 1;
        EACH(j, 0, WIDE) product[j] = add_carry(~product[j], 0, &carry, AT(NEGATE, i, j));
    }
    add(r, r, product, WIDE, SUM, i);
}

// r = (u x + v y) / 2^STEPS. The division is exact, or else modulo p, for x and y from 0 to p - 1.
INLINE void combine(word *r, signed_word u, const word *x, signed_word v, const word *y,
                    bool is_modular, int i) {
    const word p[WIDE] = PRIME;
    EACH(j, 0, WIDE) r[j] = 0;
    add_multiple(r, x, u, i);
    add_multiple(r, y, v, i);
    if (is_modular) add_multiple(r, p, r[0] * MINUS_INVERSE & (((word)1 << STEPS) - 1), i);
    shift_right(r, -(word)is_negative(r), WIDE, STEPS);
    if (!is_modular) return;

    // r lies between -p and 2p.
    if (is_negative(r)) {
        if (!MUTATED(AT(ADD_BACK, i, 0), DROP)) add(r, r, p, WIDE, ADD_BACK, i);
    } else if (UNLESS(AT(FINAL, i, 0), DROP, !is_below(r, p, WIDE, COMPARE, i))) {
        subtract(r, r, p, WIDE, FINAL, i);
    }
}

// Bernstein and Yang's division steps (safegcd), of which 256 bits need at most 742.
// It keeps f = d a and g = e a modulo p, and ends with f = 1 or -1.
void invert_steps(word *r, const word *a) {
    const word p[N] = PRIME;
    word f[WIDE] = PRIME, g[WIDE] = {0}, d[WIDE] = {0}, e[WIDE] = {1}, next[4][WIDE];
    EACH(j, 0, N) g[j] = a[j];
    int delta = 1;
    for (int i = 0; i * STEPS < 742 && !is_zero(g, WIDE, DONE, i); i++) {
        matrix t = division_steps(&delta, f[0], g[0]);
        combine(next[0], t.u, f, t.v, g, false, i);
        combine(next[1], t.q, f, t.r, g, false, i);
        combine(next[2], t.u, d, t.v, e, true, i);
        combine(next[3], t.q, d, t.r, e, true, i);
        EACH(j, 0, WIDE) {
            f[j] = next[0][j];
            g[j] = next[1][j];
            d[j] = next[2][j];
            e[j] = next[3][j];
        }
    }
    if (is_negative(f)) subtract(d, p, d, N, DIFFERENCE, 0);
    EACH(j, 0, N) r[j] = d[j];
}

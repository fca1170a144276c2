// Arithmetic modulo the prime that -DBN254, -DSECP256K1 or -DED25519 selects.
#ifndef FIELD_H
#define FIELD_H

#include "words.h"

#if WORD_BITS == 64
#define NUMBER(w0, w1, w2, w3) {w0, w1, w2, w3}
#else
#define HALVES(w) (uint)(w), (uint)((ulong)(w) >> 32)
#define NUMBER(w0, w1, w2, w3) {HALVES(w0), HALVES(w1), HALVES(w2), HALVES(w3)}
#endif

// MINUS_INVERSE is -1 / p modulo the word. WRAP is 2^256 modulo p, where that fits a word.
#if defined(BN254)
#define PRIME \
    NUMBER(0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d, 0x30644e72e131a029)
#define MINUS_INVERSE ((word)0x87d20782e4866389)
// 2^256 modulo p.
#define MONTGOMERY_ONE \
    NUMBER(0xd35d438dc58f0d9d, 0x0a78eb28f5c70b3d, 0x666ea36f7879462c, 0x0e0a77c19a07df2f)
// 2^508 / p, rounded down.
#define BARRETT_FACTOR \
    NUMBER(0x6f3aed8a19bf90e5, 0xae965e1767cd4c08, 0xab074a5868073013, 0x54a47462623a04a7)
#elif defined(SECP256K1)
#define PRIME \
    NUMBER(0xfffffffefffffc2f, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff)
#define MINUS_INVERSE ((word)0xd838091dd2253531)
#if WORD_BITS == 64
#define WRAP ((word)0x1000003d1)
#endif
#elif defined(ED25519)
#define PRIME \
    NUMBER(0xffffffffffffffed, 0xffffffffffffffff, 0xffffffffffffffff, 0x7fffffffffffffff)
#define WRAP ((word)38)
// Twice the curve's d, which is -121665 / 121666.
#define TWICE_D \
    NUMBER(0xebd69b9426b2f159, 0x00e0149a8283b156, 0x198e80f2eef3d130, 0x2406d9dc56dffce7)
#endif

// Subtracts p from top:r, unless top:r is below p. The test is the turn i = 0, and the subtraction
// is the turn i = 1.
INLINE void reduce_once(word *r, word top, int site) {
    const word p[N] = PRIME;
    bool is_large = UNLESS(AT(site, 0, 0), TOP, top) || !is_below(r, p, N, site, 0);
    if (UNLESS(AT(site, 0, 0), DROP, is_large)) subtract(r, r, p, N, site, 1);
}

INLINE void add_mod(word *r, const word *x, const word *y) {
    reduce_once(r, add(r, x, y, N, SUM, 0), SUM_FINAL);
}

INLINE void sub_mod(word *r, const word *x, const word *y, int i) {
    const word p[N] = PRIME;
    if (subtract(r, x, y, N, SUBTRACT, i)) add(r, r, p, N, ADD_BACK, i);
}

#ifdef MINUS_INVERSE
// x y / 2^256 modulo p. Rows of the product alternate with rows of the reduction (CIOS).
INLINE void mul_montgomery(word *r, const word *x, const word *y) {
    const word p[N] = PRIME;
    word t[N + 1] = {0};
    EACH(i, 0, N) {
        word above = 0, more = 0, carry = add_row(t, x, y[i], ROW, ROW_SUM, i);
        t[N] = add_carry(t[N], carry, &above, AT(ROW_TOP, i, 0));
        carry = add_row(t, p, t[0] * MINUS_INVERSE, REDUCE, REDUCE_SUM, i);
        t[N] = add_carry(t[N], carry, &more, AT(REDUCE_TOP, i, 0));
        EACH(j, 0, N) t[j] = t[j + 1];
        t[N] = above + more;
    }
    reduce_once(t, t[N], FINAL);
    EACH(j, 0, N) r[j] = t[j];
}
#endif

#ifdef WRAP
// Adds top WRAP to r, and returns the carry.
INLINE word fold_word(word *r, word top, int site) {
    const word product[N] = {top * WRAP, mul_hi(top, WRAP)};
    return add(r, r, product, N, site, 0);
}

// Any 2N words modulo p. What lies above 2^256 is multiplied by WRAP and added to the rest.
INLINE void reduce_fold(word *r, const word *t) {
    word top = 0;
    EACH(j, 0, N) r[j] = mul_add(t[N + j], WRAP, t[j], &top, AT(FOLD, 0, j));
    top = fold_word(r, top, SECOND_FOLD);
    // A carry leaves r small, so the third fold cannot carry again.
    fold_word(r, top, THIRD_FOLD);
    reduce_once(r, 0, FINAL);
#ifdef ED25519
    // 2^256 is 2p + 38.
    reduce_once(r, 0, SECOND_FINAL);
#endif
}
#endif

#endif

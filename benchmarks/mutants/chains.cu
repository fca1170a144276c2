// A product, a square and a reduction on PTX's carry flag.
// As in most CUDA libraries, each instruction is a statement of its own, of which clarith warns.
#include <stdint.h>

#include "mutant.h"

#if WORD_BITS == 64
typedef uint64_t word;
#define TYPE ".u64 "
#define REGISTER "l"
#else
typedef uint32_t word;
#define TYPE ".u32 "
#define REGISTER "r"
#endif

#define INLINE static __device__ __forceinline__

#define PTX(opcode, operands, ...) asm volatile(opcode TYPE operands : "=" REGISTER(r) : __VA_ARGS__)

// One link of a chain, which reads and writes the flag. DROP loses the carry into the link.
#define LINK(opcode, half, ...)                                       \
    word r;                                                           \
    if (MUTATED(here, DROP)) PTX(opcode half ".cc", __VA_ARGS__);     \
    else if (MUTATED(here, STALE)) PTX(opcode "c" half, __VA_ARGS__); \
    else PTX(opcode "c" half ".cc", __VA_ARGS__);                     \
    return r

INLINE word addc(word x, word y, bool here) {
    LINK("add", "", "%0, %1, %2;", REGISTER(x), REGISTER(y));
}

INLINE word madc_lo(word x, word y, word z, bool here) {
    LINK("mad", ".lo", "%0, %1, %2, %3;", REGISTER(x), REGISTER(y), REGISTER(z));
}

INLINE word madc_hi(word x, word y, word z, bool here) {
    LINK("mad", ".hi", "%0, %1, %2, %3;", REGISTER(x), REGISTER(y), REGISTER(z));
}

INLINE void clear_carry() {
    asm volatile("{ .reg .u32 unused; add.cc.u32 unused, 0, 0; }");
}

// Adds y times the words of x from `first` up to r, in one chain of low halves and one of high
// halves. It sets r[N], and the sum must fit there.
INLINE void add_row(word *r, const word *x, word y, int first, int low_site, int high_site, int i) {
    clear_carry();
    EACH(j, first, N) r[j] = madc_lo(x[j], y, r[j], AT(low_site, i, j));
    r[N] = addc(0, 0, AT(low_site, i, N));
    clear_carry();
    EACH(j, first, N) r[j + 1] = madc_hi(x[j], y, r[j + 1], AT(high_site, i, j));
}

INLINE void mul_chains(word *r, const word *x, const word *y) {
    EACH(j, 0, N) r[j] = 0;
    EACH(i, 0, N) add_row(r + i, x, y[i], 0, ROW, ROW_HIGH, i);
}

INLINE void sqr_chains(word *r, const word *x) {
    EACH(j, 0, 2 * N) r[j] = 0;
    EACH(i, 0, N - 1) add_row(r + i, x, x[i], i + 1, ROW, ROW_HIGH, i);
    clear_carry();
    EACH(j, 0, 2 * N) r[j] = addc(r[j], r[j], AT(DOUBLING, 0, j));
    clear_carry();
    EACH(i, 0, N) {
        r[2 * i] = madc_lo(x[i], x[i], r[2 * i], AT(DIAGONAL, 0, 2 * i));
        r[2 * i + 1] = madc_hi(x[i], x[i], r[2 * i + 1], AT(DIAGONAL, 0, 2 * i + 1));
    }
}

#if WORD_BITS == 32
// r = x + y, and returns the carry.
INLINE word add(word *r, const word *x, const word *y, int site) {
    clear_carry();
    EACH(j, 0, N) r[j] = addc(x[j], y[j], AT(site, 0, j));
    return addc(0, 0, AT(site, 0, N));
}

// Any 2N words modulo secp256k1's p, where 2^256 is 2^32 + 977.
INLINE void reduce_chains(word *r, const word *t) {
    word s[N + 1];
    EACH(j, 0, N) s[j] = t[j];
    add_row(s, t + N, 977, 0, FOLD, FOLD_HIGH, 0);
    uint64_t top = add(s + 1, s + 1, t + N, FOLD_SHIFTED);
    top = top << 32 | s[N];

    uint64_t low = top * 977, high = top + (low >> 32);
    const word folded[N] = {(word)low, (word)high, (word)(high >> 32)}, wrap[N] = {977, 1};
    word is_large = add(s, s, folded, SECOND_FOLD);
    // Adding 2^256 - p carries exactly when s is at least p.
    is_large |= add(r, s, wrap, FINAL);
    EACH(j, 0, N) r[j] = is_large ? r[j] : s[j];
}
#endif

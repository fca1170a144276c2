// The number types, and the choice of back end.
#ifndef CLARITH_U256_TYPES_H
#define CLARITH_U256_TYPES_H

#include "../compiler.h"

#if defined(CLARITH_FORCE_PORTABLE) && defined(CLARITH_FORCE_PTX)
#error "define at most one of CLARITH_FORCE_PORTABLE and CLARITH_FORCE_PTX"
#elif defined(CLARITH_FORCE_PTX) || (defined(__NV_CL_C_VERSION) && !defined(CLARITH_FORCE_PORTABLE))
#define CLARITH_USES_PTX 1
#else
#define CLARITH_USES_PTX 0
#endif

// Least significant limb first. The alignment lets a GPU move one in two accesses, not eight.
typedef struct __attribute__((aligned(16))) {
    uint limb[8];
} clarith_u256;

typedef struct {
    clarith_u256 lo, hi;
} clarith_u512;

// A word is what the device multiplies in one step: two limbs on a 64-bit CPU, else one.
// CLARITH_IMPL_WORD(a, i) is word i of a, and can be assigned to.
#if !CLARITH_USES_PTX && defined(__SIZEOF_INT128__) && \
    (defined(__x86_64__) || defined(__AARCH64EL__))
#define CLARITH_IMPL_WORD_BITS 64
typedef ulong clarith_impl_word;
__extension__ typedef unsigned __int128 clarith_impl_double_word;
typedef ulong __attribute__((may_alias)) clarith_impl_limb_pair;
#define CLARITH_IMPL_WORD(a, i) (((clarith_impl_limb_pair *)(a).limb)[i])
#else
#define CLARITH_IMPL_WORD_BITS 32
typedef uint clarith_impl_word;
typedef ulong clarith_impl_double_word;
#define CLARITH_IMPL_WORD(a, i) ((a).limb[i])
#endif

#define CLARITH_IMPL_WORDS (256 / CLARITH_IMPL_WORD_BITS)
#define CLARITH_IMPL_TOP_WORD(a) CLARITH_IMPL_WORD(a, CLARITH_IMPL_WORDS - 1)

#define CLARITH_IMPL_EACH_WORD(i) \
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_WORDS; i++)

CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_high_word(clarith_impl_double_word x) {
    return (clarith_impl_word)(x >> CLARITH_IMPL_WORD_BITS);
}

CLARITH_IMPL_INLINE clarith_impl_double_word clarith_impl_join(clarith_impl_word high,
                                                               clarith_impl_word low) {
#if CLARITH_IMPL_WORD_BITS == 32
    return upsample(high, low);
#else
    return (clarith_impl_double_word)high << 64 | low;
#endif
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_from_ulong(ulong x) {
    clarith_u256 r = {{(uint)x, (uint)(x >> 32), 0, 0, 0, 0, 0, 0}};
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_from_uint(uint x) {
    return clarith_u256_from_ulong(x);
}

// Word by word, because ?: on structures goes through memory.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_choose(bool first, clarith_u256 a, clarith_u256 b) {
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word x = CLARITH_IMPL_WORD(a, i), y = CLARITH_IMPL_WORD(b, i);
        CLARITH_IMPL_WORD(a, i) = first ? x : y;
    }
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_or_zero(bool keep, clarith_u256 a) {
    return clarith_impl_choose(keep, a, clarith_u256_from_uint(0));
}

// Shifts left by one word, taking `low` in at the bottom.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_push_low(clarith_u256 a, clarith_impl_word low) {
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word displaced = CLARITH_IMPL_WORD(a, i);
        CLARITH_IMPL_WORD(a, i) = low;
        low = displaced;
    }
    return a;
}

// Shifts right by one word, taking `high` in at the top.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_push_high(clarith_u256 a, clarith_impl_word high) {
    CLARITH_IMPL_UNROLLED for (int i = 1; i < CLARITH_IMPL_WORDS; i++) {
        CLARITH_IMPL_WORD(a, i - 1) = CLARITH_IMPL_WORD(a, i);
    }
    CLARITH_IMPL_TOP_WORD(a) = high;
    return a;
}

#endif

// Internal: the choice of back end, its word, and the names by which one body serves every width.
#ifndef CLARITH_WORD_TYPES_H
#define CLARITH_WORD_TYPES_H

#include "../compiler.h"

#if defined(CLARITH_FORCE_PORTABLE) && defined(CLARITH_FORCE_PTX)
#error "define at most one of CLARITH_FORCE_PORTABLE and CLARITH_FORCE_PTX"
#elif defined(CLARITH_FORCE_PTX) || \
    (CLARITH_IMPL_TARGETS_NVIDIA && !defined(CLARITH_FORCE_PORTABLE))
#define CLARITH_USES_PTX 1
#else
#define CLARITH_USES_PTX 0
#endif

// Code for any width is included with CLARITH_BITS set to that width. CLARITH_U(add) is then a name
// such as clarith_u256_add. Internal functions keep one name, and are overloaded.
#define CLARITH_IMPL_PASTED(a, b) a##b
#define CLARITH_IMPL_PASTE(a, b) CLARITH_IMPL_PASTED(a, b)
#define CLARITH_UINT CLARITH_IMPL_PASTE(clarith_u, CLARITH_BITS)
#define CLARITH_U(name) CLARITH_IMPL_PASTE(CLARITH_UINT, _##name)
#define CLARITH_WIDE CLARITH_U(wide)

// Limb i of a. Each width's header says how to reach its limbs, since 512 bits need a cast, and
// with one everywhere rusticl would compile for minutes.
#define CLARITH_IMPL_LIMB(a, i) (CLARITH_IMPL_PASTE(CLARITH_IMPL_LIMBS_OF_, CLARITH_BITS)(a)[i])

// A word is what the device multiplies in one step: two limbs on a 64-bit CPU, else one.
// CLARITH_IMPL_WORD(a, i) is word i of a, and can be assigned to.
#if !CLARITH_USES_PTX && !defined(CLARITH_IMPL_CUDA) && defined(__SIZEOF_INT128__) && \
    (defined(__x86_64__) || defined(__AARCH64EL__))
#define CLARITH_IMPL_WORD_BITS 64
typedef ulong clarith_impl_word;
__extension__ typedef unsigned __int128 clarith_impl_double_word;
typedef ulong __attribute__((may_alias)) clarith_impl_limb_pair;
#define CLARITH_IMPL_WORD(a, i) (((clarith_impl_limb_pair *)&(a))[i])
#else
#define CLARITH_IMPL_WORD_BITS 32
typedef uint clarith_impl_word;
typedef ulong clarith_impl_double_word;
#define CLARITH_IMPL_WORD(a, i) CLARITH_IMPL_LIMB(a, i)
#endif

#define CLARITH_IMPL_LIMBS (CLARITH_BITS / 32)
#define CLARITH_IMPL_WORDS (CLARITH_BITS / CLARITH_IMPL_WORD_BITS)
#define CLARITH_IMPL_TOP_LIMB(a) CLARITH_IMPL_LIMB(a, CLARITH_IMPL_LIMBS - 1)
#define CLARITH_IMPL_TOP_WORD(a) CLARITH_IMPL_WORD(a, CLARITH_IMPL_WORDS - 1)

#define CLARITH_IMPL_EACH_WORD(i) \
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_WORDS; i++)
#define CLARITH_IMPL_EACH_LIMB(i) \
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_LIMBS; i++)

CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_high_word(clarith_impl_double_word x) {
    return (clarith_impl_word)(x >> CLARITH_IMPL_WORD_BITS);
}

CLARITH_IMPL_INLINE clarith_impl_double_word clarith_impl_join(clarith_impl_word high,
                                                               clarith_impl_word low) {
#if CLARITH_IMPL_WORD_BITS == 32
    return clarith_impl_upsample(high, low);
#else
    return (clarith_impl_double_word)high << 64 | low;
#endif
}

#endif

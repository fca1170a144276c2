// The type that holds eight numbers.
//
// Vector units have no carry flag. So a number is nine digits of 29 bits in 64-bit lanes, where
// all the products of a column can be summed before any carry is passed on.
#ifndef CLARITH_LANES_TYPES_H
#define CLARITH_LANES_TYPES_H

#include "../u256.h"

#define CLARITH_LANES 8

#define CLARITH_IMPL_DIGIT_MASK 0x1fffffffUL
#define CLARITH_IMPL_TOP_DIGIT_MASK 0xffffffUL

// Only a CPU gains from unrolling a whole product. Elsewhere it just has to build quickly.
#if CLARITH_IMPL_WORD_BITS == 64
#define CLARITH_IMPL_UNROLLED_ON_CPU CLARITH_IMPL_UNROLLED
#else
#define CLARITH_IMPL_UNROLLED_ON_CPU CLARITH_IMPL_ROLLED
#endif

// The members are internal.
typedef struct {
    ulong8 digit[9];
} clarith_lanes;

// clarith's own `lanes` back end is portable only in that it has no PTX.
#if __clang_major__ >= 19 && defined(__x86_64__) && \
    (!defined(CLARITH_FORCE_PORTABLE) || defined(CLARITH_BACKEND_LANES))
#define CLARITH_IMPL_X86_ASSEMBLY
#endif

// The product of the low 32 bits of each lane.
//
// x86 has an instruction for it, which LLVM picks only where it sees the high halves cleared. It
// deletes a mask that it can prove idle, and then multiplies all 64 bits. LLVM 15 leaves a shuffle
// alone. LLVM 19 does not, and needs the assembly, which would abort PoCL 5.
CLARITH_IMPL_INLINE ulong8 clarith_impl_digit_product(ulong8 a, ulong8 b) {
#if defined(CLARITH_IMPL_X86_ASSEMBLY) && defined(__AVX512F__)
    ulong8 r;
    __asm__("vpmuludq %2, %1, %0" : "=v"(r) : "v"(a), "v"(b));
    return r;
#elif defined(CLARITH_IMPL_X86_ASSEMBLY) && defined(__AVX2__)
    ulong4 low, high;
    __asm__("vpmuludq %2, %1, %0" : "=x"(low) : "x"(a.lo), "x"(b.lo));
    __asm__("vpmuludq %2, %1, %0" : "=x"(high) : "x"(a.hi), "x"(b.hi));
    return (ulong8)(low, high);
#elif CLARITH_IMPL_WORD_BITS == 64
    uint16 x = as_uint16(a), y = as_uint16(b);
    x.odd = 0;
    y.odd = 0;
    return as_ulong8(x) * as_ulong8(y);
#else
    return (a & 0xffffffffUL) * (b & 0xffffffffUL);
#endif
}

// The high 64 bits of each lane's product, with the others in `low`. No sum here can overflow.
CLARITH_IMPL_INLINE ulong8 clarith_impl_lanes_mul_ulongs(ulong8 a, ulong8 b, ulong8 *low) {
    ulong8 lowest = clarith_impl_digit_product(a, b);
    ulong8 first = clarith_impl_digit_product(a >> 32, b) + (lowest >> 32);
    ulong8 second = clarith_impl_digit_product(a, b >> 32) + (first & 0xffffffffUL);
    *low = second << 32 | (lowest & 0xffffffffUL);
    return clarith_impl_digit_product(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
}

CLARITH_IMPL_INLINE clarith_lanes clarith_impl_from_digits(const ulong8 *digits) {
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        r.digit[i] = digits[i];
    }
    return r;
}

// The same number in every lane.
CLARITH_IMPL_INLINE clarith_lanes clarith_lanes_splat(clarith_u256 a) {
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        r.digit[i] = (ulong8)(clarith_impl_limb_at(a, 29 * i) & CLARITH_IMPL_DIGIT_MASK);
    }
    return r;
}

// a in the lanes where the mask is all ones, and b where it is zero.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_lanes_choose(ulong8 mask, clarith_lanes a,
                                                            clarith_lanes b) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        a.digit[i] = (a.digit[i] & mask) | (b.digit[i] & ~mask);
    }
    return a;
}

#endif

// Internal: steps on single words.
#ifndef CLARITH_WORD_ARITHMETIC_H
#define CLARITH_WORD_ARITHMETIC_H

#include "types.h"

// a b + c + carry, which always fits two words. The high one replaces the carry.
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_mac(clarith_impl_word a, clarith_impl_word b,
                                                       clarith_impl_word c,
                                                       clarith_impl_word *carry) {
    // With a cast in place of the join, x + x becomes llvm.fshl, which Oclgrind cannot run.
    clarith_impl_double_word sum =
        (clarith_impl_double_word)a * b + c + clarith_impl_join(0, *carry);
    *carry = clarith_impl_high_word(sum);
    return (clarith_impl_word)sum;
}

// The high word of (high, low) << count, and the low word of (high, low) >> count. Counts are
// taken modulo the word's width, as OpenCL C's own shifts take them.
#if CLARITH_USES_PTX
CLARITH_IMPL_INLINE uint clarith_impl_funnel_left(uint high, uint low, uint count) {
    uint r;
    CLARITH_IMPL_ASM("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(low), "r"(high), "r"(count));
    return r;
}

CLARITH_IMPL_INLINE uint clarith_impl_funnel_right(uint high, uint low, uint count) {
    uint r;
    CLARITH_IMPL_ASM("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(low), "r"(high), "r"(count));
    return r;
}
#elif CLARITH_IMPL_WORD_BITS == 32
// Two shifts and an or would become llvm.fshl, which Oclgrind cannot run.
CLARITH_IMPL_INLINE uint clarith_impl_funnel_left(uint high, uint low, uint count) {
    return (uint)(clarith_impl_upsample(high, low) << (count & 31) >> 32);
}

CLARITH_IMPL_INLINE uint clarith_impl_funnel_right(uint high, uint low, uint count) {
    return (uint)(clarith_impl_upsample(high, low) >> (count & 31));
}
#else
CLARITH_IMPL_INLINE ulong clarith_impl_funnel_left(ulong high, ulong low, uint count) {
    return high << count | low >> 1 >> ~count;
}

CLARITH_IMPL_INLINE ulong clarith_impl_funnel_right(ulong high, ulong low, uint count) {
    return low >> count | high << 1 << ~count;
}
#endif

// The low half of a k, and the other in `high`, for a constant k that is at least a.
CLARITH_IMPL_INLINE ulong clarith_impl_mul_by_bound(ulong a, ulong k, ulong *high) {
    // Such a k is 2^32 and a remainder, whose product with a fits 64 bits.
    if (CLARITH_IMPL_WORD_BITS == 32 && k >> 31 == 2) {
        ulong low = a * (uint)k, middle = (low >> 32) + a;
        *high = middle >> 32;
        return clarith_impl_upsample((uint)middle, (uint)low);
    }
    *high = k >> 32 == 0 ? 0 : clarith_impl_mul_hi(a, k);
    return a * k;
}

// 1/m modulo one word. Requires m odd. (3m) ^ 2 is right to 5 bits, and each step doubles that.
CLARITH_IMPL_INLINE clarith_impl_word clarith_impl_word_inverse(clarith_impl_word m) {
    clarith_impl_word x = (3 * m) ^ 2;
    CLARITH_IMPL_UNROLLED for (int step = 0; step < 2 + CLARITH_IMPL_WORD_BITS / 32; step++) {
        x *= 2 - m * x;
    }
    return x;
}

// floor(sqrt(a)), a bit at a time.
CLARITH_IMPL_INLINE uint clarith_impl_isqrt_64(ulong a) {
    uint root = 0;
    CLARITH_IMPL_UNROLLED for (int bit = 31; bit >= 0; bit--) {
        uint trial = root | 1u << bit;
        root = (ulong)trial * trial <= a ? trial : root;
    }
    return root;
}

#endif

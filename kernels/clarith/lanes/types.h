// The type that holds eight numbers, and the way in and out of it.
//
// Vector units have no carry flag. So a number is nine digits of 29 bits in 64-bit lanes, where
// all the products of a column can be summed before any carry is passed on.
#ifndef CLARITH_LANES_TYPES_H
#define CLARITH_LANES_TYPES_H

#include "../u256/bits.h"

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

// The product of the low 32 bits of each lane.
//
// x86 has an instruction for it. LLVM picks that only where it sees the factors masked, yet it
// deletes masks that it can prove idle, and then multiplies all 64 bits at a third of the speed.
CLARITH_IMPL_INLINE ulong8 clarith_impl_digit_product(ulong8 a, ulong8 b) {
#if defined(__x86_64__) && defined(__AVX512F__)
    ulong8 r;
    __asm__("vpmuludq %2, %1, %0" : "=v"(r) : "v"(a), "v"(b));
    return r;
#elif defined(__x86_64__) && defined(__AVX2__)
    ulong4 low, high;
    __asm__("vpmuludq %2, %1, %0" : "=x"(low) : "x"(a.lo), "x"(b.lo));
    __asm__("vpmuludq %2, %1, %0" : "=x"(high) : "x"(a.hi), "x"(b.hi));
    return (ulong8)(low, high);
#else
    return (a & 0xffffffffUL) * (b & 0xffffffffUL);
#endif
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

// Word `i` of each of eight numbers, in words of 64 bits.
CLARITH_IMPL_INLINE ulong8 clarith_impl_gather(const clarith_u256 *eight, int i) {
#define CLARITH_IMPL_LANE(lane) upsample(eight[lane].limb[2 * i + 1], eight[lane].limb[2 * i])
    return (ulong8)(CLARITH_IMPL_LANE(0), CLARITH_IMPL_LANE(1), CLARITH_IMPL_LANE(2),
                    CLARITH_IMPL_LANE(3), CLARITH_IMPL_LANE(4), CLARITH_IMPL_LANE(5),
                    CLARITH_IMPL_LANE(6), CLARITH_IMPL_LANE(7));
#undef CLARITH_IMPL_LANE
}

CLARITH_IMPL_FUNCTION clarith_lanes clarith_lanes_load(const clarith_u256 *eight) {
    ulong8 words[5];
    words[4] = 0;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 4; i++) {
        words[i] = clarith_impl_gather(eight, i);
    }
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        int word = 29 * i >> 6, bit = 29 * i & 63;
        ulong8 above = (words[word + 1] & CLARITH_IMPL_DIGIT_MASK) << 1 << (63 - bit);
        r.digit[i] = ((words[word] >> bit) + above) & CLARITH_IMPL_DIGIT_MASK;
    }
    return r;
}

CLARITH_IMPL_FUNCTION void clarith_lanes_store(clarith_u256 *eight, clarith_lanes a) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        // Limb i starts at bit 3i of digit i, and ends within the next digit.
        ulong8 limb = (a.digit[i] | a.digit[i + 1] << 29) >> 3 * i;
        eight[0].limb[i] = (uint)limb.s0;
        eight[1].limb[i] = (uint)limb.s1;
        eight[2].limb[i] = (uint)limb.s2;
        eight[3].limb[i] = (uint)limb.s3;
        eight[4].limb[i] = (uint)limb.s4;
        eight[5].limb[i] = (uint)limb.s5;
        eight[6].limb[i] = (uint)limb.s6;
        eight[7].limb[i] = (uint)limb.s7;
    }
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

// Bit operations, counts and shifts.
#ifndef CLARITH_U256_BITS_H
#define CLARITH_U256_BITS_H

#include "compare.h"

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_and(clarith_u256 a, clarith_u256 b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) &= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_or(clarith_u256 a, clarith_u256 b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) |= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_xor(clarith_u256 a, clarith_u256 b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) ^= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_not(clarith_u256 a) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) = ~CLARITH_IMPL_WORD(a, i);
    }
    return a;
}

CLARITH_IMPL_INLINE uint clarith_u256_popcount(clarith_u256 a) {
    uint ones = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        ones += (uint)popcount(CLARITH_IMPL_WORD(a, i));
    }
    return ones;
}

// Leading zeros: 256 for zero.
CLARITH_IMPL_INLINE uint clarith_u256_clz(clarith_u256 a) {
    clarith_impl_word leading = 0;
    uint above = 256 - CLARITH_IMPL_WORD_BITS;
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word word = CLARITH_IMPL_WORD(a, i);
        leading = word != 0 ? word : leading;
        above = word != 0 ? (uint)(CLARITH_IMPL_WORDS - 1 - i) * CLARITH_IMPL_WORD_BITS : above;
    }
    return above + (uint)clz(leading);
}

// The high word of (high, low) << count, and the low word of (high, low) >> count. Counts are
// taken modulo the word's width, as OpenCL C's own shifts take them.
#if CLARITH_USES_PTX
CLARITH_IMPL_INLINE uint clarith_impl_funnel_left(uint high, uint low, uint count) {
    uint r;
    __asm__("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(low), "r"(high), "r"(count));
    return r;
}

CLARITH_IMPL_INLINE uint clarith_impl_funnel_right(uint high, uint low, uint count) {
    uint r;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(low), "r"(high), "r"(count));
    return r;
}
#elif CLARITH_IMPL_WORD_BITS == 32
// Two shifts and an or would become llvm.fshl, which Oclgrind cannot run.
CLARITH_IMPL_INLINE uint clarith_impl_funnel_left(uint high, uint low, uint count) {
    return (uint)(upsample(high, low) << (count & 31) >> 32);
}

CLARITH_IMPL_INLINE uint clarith_impl_funnel_right(uint high, uint low, uint count) {
    return (uint)(upsample(high, low) >> (count & 31));
}
#else
CLARITH_IMPL_INLINE ulong clarith_impl_funnel_left(ulong high, ulong low, uint count) {
    return high << count | low >> 1 >> ~count;
}

CLARITH_IMPL_INLINE ulong clarith_impl_funnel_right(ulong high, ulong low, uint count) {
    return low >> count | high << 1 << ~count;
}
#endif

// The 32 bits of a from bit `first` up. Meant for a constant, which must be below 256.
CLARITH_IMPL_INLINE uint clarith_impl_limb_at(clarith_u256 a, int first) {
    int i = first >> 5;
    return (uint)(upsample(i < 7 ? a.limb[i + 1] : 0u, a.limb[i]) >> (first & 31));
}

// The high half of (high, low) << count, with count taken modulo 256.
//
// A barrel shifter: one stage for each bit of the count above a word, so that no array is
// indexed by a run-time value, which would move it out of registers.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_shift_in(clarith_u256 high, clarith_u256 low,
                                                       uint count) {
    clarith_impl_word w[2 * CLARITH_IMPL_WORDS];
    CLARITH_IMPL_EACH_WORD(i) {
        w[i] = CLARITH_IMPL_WORD(low, i);
        w[CLARITH_IMPL_WORDS + i] = CLARITH_IMPL_WORD(high, i);
    }
#define CLARITH_IMPL_STAGE(words)                                                      \
    CLARITH_IMPL_UNROLLED for (int i = 2 * CLARITH_IMPL_WORDS - 1; i >= words; i--) {  \
        clarith_impl_word moved = w[i - words], kept = w[i];                           \
        w[i] = (count & words * CLARITH_IMPL_WORD_BITS) != 0 ? moved : kept;           \
    }
#if CLARITH_IMPL_WORDS == 8
    CLARITH_IMPL_STAGE(4)
#endif
    CLARITH_IMPL_STAGE(2)
    CLARITH_IMPL_STAGE(1)
#undef CLARITH_IMPL_STAGE
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(high, i) = clarith_impl_funnel_left(
            w[CLARITH_IMPL_WORDS + i], w[CLARITH_IMPL_WORDS + i - 1], count);
    }
    return high;
}

// a >> count, with count taken modulo 256 and the words above a equal to `fill`.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_shift_right(clarith_u256 a, uint count,
                                                          clarith_impl_word fill) {
    clarith_impl_word w[2 * CLARITH_IMPL_WORDS];
    CLARITH_IMPL_EACH_WORD(i) {
        w[i] = CLARITH_IMPL_WORD(a, i);
        w[CLARITH_IMPL_WORDS + i] = fill;
    }
#define CLARITH_IMPL_STAGE(words)                                            \
    CLARITH_IMPL_EACH_WORD(i) {                                              \
        clarith_impl_word moved = w[i + words], kept = w[i];                 \
        w[i] = (count & words * CLARITH_IMPL_WORD_BITS) != 0 ? moved : kept; \
    }
#if CLARITH_IMPL_WORDS == 8
    CLARITH_IMPL_STAGE(4)
#endif
    CLARITH_IMPL_STAGE(2)
    CLARITH_IMPL_STAGE(1)
#undef CLARITH_IMPL_STAGE
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) = clarith_impl_funnel_right(w[i + 1], w[i], count);
    }
    return a;
}

// a << count, with count taken modulo 256.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_shift_left(clarith_u256 a, uint count) {
    return clarith_impl_shift_in(a, clarith_u256_from_uint(0), count);
}

// A count of 256 or more shifts everything out.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_shl_bits(clarith_u256 a, uint count) {
    return clarith_impl_or_zero(count < 256, clarith_impl_shift_left(a, count));
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_shr_bits(clarith_u256 a, uint count) {
    return clarith_impl_or_zero(count < 256, clarith_impl_shift_right(a, count, 0));
}

// Shifts in copies of the sign bit.
CLARITH_IMPL_INLINE clarith_u256 clarith_u256_sar_bits(clarith_u256 a, uint count) {
    clarith_impl_word fill = 0 - (clarith_impl_word)clarith_impl_is_negative(a);
    return clarith_impl_shift_right(a, min(count, 255u), fill);
}

CLARITH_IMPL_INLINE uint clarith_impl_shift_count(clarith_u256 count) {
    uint low = count.limb[0];
    count.limb[0] = 0;
    return clarith_u256_is_zero(count) ? low : 256;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_shl(clarith_u256 a, clarith_u256 count) {
    return clarith_u256_shl_bits(a, clarith_impl_shift_count(count));
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_shr(clarith_u256 a, clarith_u256 count) {
    return clarith_u256_shr_bits(a, clarith_impl_shift_count(count));
}

CLARITH_IMPL_INLINE clarith_u256 clarith_u256_sar(clarith_u256 a, clarith_u256 count) {
    return clarith_u256_sar_bits(a, clarith_impl_shift_count(count));
}

#endif

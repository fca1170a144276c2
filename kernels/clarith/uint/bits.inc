// Bit operations, counts and shifts.

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(and)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) &= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(or)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) |= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(xor)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) ^= CLARITH_IMPL_WORD(b, i);
    }
    return a;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(not)(CLARITH_UINT a) {
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) = ~CLARITH_IMPL_WORD(a, i);
    }
    return a;
}

CLARITH_IMPL_INLINE uint CLARITH_U(popcount)(CLARITH_UINT a) {
    uint ones = 0;
    CLARITH_IMPL_EACH_WORD(i) {
        ones += (uint)clarith_impl_popcount(CLARITH_IMPL_WORD(a, i));
    }
    return ones;
}

// Leading zeros: N for zero.
CLARITH_IMPL_INLINE uint CLARITH_U(clz)(CLARITH_UINT a) {
    clarith_impl_word leading = 0;
    uint above = CLARITH_BITS - CLARITH_IMPL_WORD_BITS;
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word word = CLARITH_IMPL_WORD(a, i);
        leading = word != 0 ? word : leading;
        above = word != 0 ? (uint)(CLARITH_IMPL_WORDS - 1 - i) * CLARITH_IMPL_WORD_BITS : above;
    }
    return above + (uint)clarith_impl_clz(leading);
}

// The 32 bits of a from bit `first` up. Meant for a constant.
CLARITH_IMPL_OVERLOADED uint clarith_impl_limb_at(CLARITH_UINT a, int first) {
    int i = first >> 5;
    uint low = i < CLARITH_IMPL_LIMBS ? CLARITH_IMPL_LIMB(a, i) : 0;
    uint high = i + 1 < CLARITH_IMPL_LIMBS ? CLARITH_IMPL_LIMB(a, i + 1) : 0;
    return (uint)(clarith_impl_upsample(high, low) >> (first & 31));
}

// `count` bits of a from bit `first` up, where that is known only at run time. Requires count < 32.
//
// By selection: an index would put `a` in memory, where NVIDIA's compiler can overwrite an argument
// that is passed by value in a loop.
CLARITH_IMPL_OVERLOADED uint clarith_impl_bits_at(CLARITH_UINT a, uint first, uint count) {
    ulong bits = 0;
    CLARITH_IMPL_EACH_LIMB(i) {
        ulong pair =
            clarith_impl_upsample(clarith_impl_limb_at(a, 32 * i + 32), CLARITH_IMPL_LIMB(a, i));
        bits = first >> 5 == (uint)i ? pair : bits;
    }
    return (uint)(bits >> (first & 31)) & ((1u << count) - 1);
}

// Widest first. One that would move every word is left out.
#define CLARITH_IMPL_STAGES \
    CLARITH_IMPL_STAGE(16)  \
    CLARITH_IMPL_STAGE(8) CLARITH_IMPL_STAGE(4) CLARITH_IMPL_STAGE(2) CLARITH_IMPL_STAGE(1)

// The high half of (high, low) << count, for a count below N.
//
// A barrel shifter: one stage for each bit of the count above a word, so that no array is
// indexed by a run-time value, which would move it out of registers.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_shift_in(CLARITH_UINT high, CLARITH_UINT low,
                                                           uint count) {
    clarith_impl_word w[2 * CLARITH_IMPL_WORDS];
    CLARITH_IMPL_EACH_WORD(i) {
        w[i] = CLARITH_IMPL_WORD(low, i);
        w[CLARITH_IMPL_WORDS + i] = CLARITH_IMPL_WORD(high, i);
    }
#define CLARITH_IMPL_STAGE(words)                                                         \
    if (words < CLARITH_IMPL_WORDS) {                                                     \
        CLARITH_IMPL_UNROLLED for (int i = 2 * CLARITH_IMPL_WORDS - 1; i >= words; i--) { \
            clarith_impl_word moved = w[i - words], kept = w[i];                          \
            w[i] = (count & words * CLARITH_IMPL_WORD_BITS) != 0 ? moved : kept;          \
        }                                                                                 \
    }
    CLARITH_IMPL_STAGES
#undef CLARITH_IMPL_STAGE
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(high, i) = clarith_impl_funnel_left(
            w[CLARITH_IMPL_WORDS + i], w[CLARITH_IMPL_WORDS + i - 1], count);
    }
    return high;
}

// a >> count, for a count below N, with the words above a equal to `fill`.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_shift_right(CLARITH_UINT a, uint count,
                                                              clarith_impl_word fill) {
    clarith_impl_word w[2 * CLARITH_IMPL_WORDS];
    CLARITH_IMPL_EACH_WORD(i) {
        w[i] = CLARITH_IMPL_WORD(a, i);
        w[CLARITH_IMPL_WORDS + i] = fill;
    }
#define CLARITH_IMPL_STAGE(words)                                                \
    if (words < CLARITH_IMPL_WORDS) {                                            \
        CLARITH_IMPL_EACH_WORD(i) {                                              \
            clarith_impl_word moved = w[i + words], kept = w[i];                 \
            w[i] = (count & words * CLARITH_IMPL_WORD_BITS) != 0 ? moved : kept; \
        }                                                                        \
    }
    CLARITH_IMPL_STAGES
#undef CLARITH_IMPL_STAGE
    CLARITH_IMPL_EACH_WORD(i) {
        CLARITH_IMPL_WORD(a, i) = clarith_impl_funnel_right(w[i + 1], w[i], count);
    }
    return a;
}

#undef CLARITH_IMPL_STAGES

// a << count, for a count below N.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_shift_left(CLARITH_UINT a, uint count) {
    return clarith_impl_shift_in(a, CLARITH_U(from_uint)(0), count);
}

// A count of N or more shifts everything out.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(shl_bits)(CLARITH_UINT a, uint count) {
    return clarith_impl_or_zero(count < CLARITH_BITS, clarith_impl_shift_left(a, count));
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(shr_bits)(CLARITH_UINT a, uint count) {
    return clarith_impl_or_zero(count < CLARITH_BITS, clarith_impl_shift_right(a, count, 0));
}

// Shifts in copies of the sign bit.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(sar_bits)(CLARITH_UINT a, uint count) {
    clarith_impl_word fill = 0 - (clarith_impl_word)clarith_impl_is_negative(a);
    return clarith_impl_shift_right(a, min(count, CLARITH_BITS - 1u), fill);
}

CLARITH_IMPL_OVERLOADED uint clarith_impl_shift_count(CLARITH_UINT count) {
    uint low = CLARITH_IMPL_LIMB(count, 0);
    CLARITH_IMPL_LIMB(count, 0) = 0;
    return CLARITH_U(is_zero)(count) ? low : CLARITH_BITS;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(shl)(CLARITH_UINT a, CLARITH_UINT count) {
    return CLARITH_U(shl_bits)(a, clarith_impl_shift_count(count));
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(shr)(CLARITH_UINT a, CLARITH_UINT count) {
    return CLARITH_U(shr_bits)(a, clarith_impl_shift_count(count));
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(sar)(CLARITH_UINT a, CLARITH_UINT count) {
    return CLARITH_U(sar_bits)(a, clarith_impl_shift_count(count));
}

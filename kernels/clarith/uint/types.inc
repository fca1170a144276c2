// The types of one width, and ways to make a number.

// Least significant limb first. The alignment lets a GPU move up to four limbs in one access.
#if CLARITH_BITS != 512
typedef struct __attribute__((aligned(CLARITH_BITS % 128 == 0 ? 16 : 8))) {
    uint limb[CLARITH_IMPL_LIMBS];
} CLARITH_UINT;
#endif

#if CLARITH_BITS != 256
typedef struct {
    CLARITH_UINT lo, hi;
} CLARITH_WIDE;
#else
// 512 bits is both a width of its own and the double of 256, so its type has two halves where every
// other width has an array of limbs.
typedef struct {
    clarith_u256 lo, hi;
} clarith_u512, clarith_u256_wide;
#endif

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(from_ulong)(ulong x) {
    CLARITH_UINT r = {{(uint)x, (uint)(x >> 32)}};
    return r;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(from_uint)(uint x) {
    return CLARITH_U(from_ulong)(x);
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(from_u256)(clarith_u256 x) {
    CLARITH_UINT r;
    CLARITH_IMPL_EACH_LIMB(i) {
        CLARITH_IMPL_LIMB(r, i) = i < 8 ? x.limb[i] : 0;
    }
    return r;
}

CLARITH_IMPL_INLINE clarith_u256 CLARITH_U(to_u256)(CLARITH_UINT x) {
    clarith_u256 r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        r.limb[i] = i < CLARITH_IMPL_LIMBS ? CLARITH_IMPL_LIMB(x, i) : 0;
    }
    return r;
}

CLARITH_IMPL_OVERLOADED uint clarith_impl_low_limb(CLARITH_UINT a) {
    return CLARITH_IMPL_LIMB(a, 0);
}

// Word by word, because ?: on structures goes through memory.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_choose(bool first, CLARITH_UINT a,
                                                         CLARITH_UINT b) {
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word x = CLARITH_IMPL_WORD(a, i), y = CLARITH_IMPL_WORD(b, i);
        CLARITH_IMPL_WORD(a, i) = first ? x : y;
    }
    return a;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_or_zero(bool keep, CLARITH_UINT a) {
    return clarith_impl_choose(keep, a, CLARITH_U(from_uint)(0));
}

// Shifts left by one word, taking `low` in at the bottom.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_push_low(CLARITH_UINT a, clarith_impl_word low) {
    CLARITH_IMPL_EACH_WORD(i) {
        clarith_impl_word displaced = CLARITH_IMPL_WORD(a, i);
        CLARITH_IMPL_WORD(a, i) = low;
        low = displaced;
    }
    return a;
}

// Shifts right by one word, taking `high` in at the top.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_push_high(CLARITH_UINT a,
                                                            clarith_impl_word high) {
    CLARITH_IMPL_UNROLLED for (int i = 1; i < CLARITH_IMPL_WORDS; i++) {
        CLARITH_IMPL_WORD(a, i - 1) = CLARITH_IMPL_WORD(a, i);
    }
    CLARITH_IMPL_TOP_WORD(a) = high;
    return a;
}

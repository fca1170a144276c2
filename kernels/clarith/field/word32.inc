// Internal, for one_word.inc: a modulus below 2^32.

typedef ulong CLARITH_FIELD(impl_wide);

// x mod m. Requires x < 2m <= 2^32. Below m the difference wraps, and so is the greater.
// Hopper does this in one instruction.
CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_reduce_once)(uint x) {
    return min(x, x - CLARITH_IMPL_P);
}

CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_sub_words)(uint a, uint b) {
#if CLARITH_FIELD_BITS < 32
    return min(a - b, a - b + CLARITH_IMPL_P);
#else
    // Given a - b + (a < b ? m : 0), nvcc 13.0 takes minutes over a chain of squares.
    uint difference = a - b;
    return a < b ? difference + CLARITH_IMPL_P : difference;
#endif
}

CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_add_words)(uint a, uint b) {
#if CLARITH_FIELD_BITS < 32
    return CLARITH_FIELD(impl_reduce_once)(a + b);
#else
    return CLARITH_FIELD(impl_sub_words)(a, CLARITH_IMPL_P - b);
#endif
}

CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_product)(uint a, uint b) {
    return (ulong)a * b;
}

CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_add_product)(ulong sum, uint a, uint b) {
#if CLARITH_FIELD_BITS < 32
    sum += (ulong)a * b;
    return clarith_impl_upsample(CLARITH_FIELD(impl_reduce_once)((uint)(sum >> 32)), (uint)sum);
#else
    ulong part = (ulong)a * b + (uint)sum;
    uint high = CLARITH_FIELD(impl_add_words)((uint)(sum >> 32), (uint)(part >> 32));
    return clarith_impl_upsample(high, (uint)part);
#endif
}

#if CLARITH_FIELD_WORD == 0x7fffffff
// 2^31 is congruent to 1, so a number's high bits are added to its low ones.
CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_reduce_wide)(ulong t) {
    uint high = (uint)(t >> 32), low = (uint)t;
    return CLARITH_FIELD(impl_add_words)(CLARITH_FIELD(impl_reduce_once)(2 * high + (low >> 31)),
                                         low & CLARITH_IMPL_P);
}

// With one factor doubled, the product's two words split it at bit 31.
CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_mul_words)(uint a, uint b) {
    ulong doubled = (ulong)a * (2 * b);
    return CLARITH_FIELD(impl_add_words)((uint)(doubled >> 32), (uint)doubled >> 1);
}
#else
// The multiple q m has the same low word as t, so only the high words are subtracted.
CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_reduce_wide)(ulong t) {
    uint q = (uint)t * (uint)(0 - CLARITH_FIELD_NEG_INV);
    return CLARITH_FIELD(impl_sub_words)((uint)(t >> 32), clarith_impl_mul_hi(q, CLARITH_IMPL_P));
}

CLARITH_IMPL_INLINE uint CLARITH_FIELD(impl_mul_words)(uint a, uint b) {
    return CLARITH_FIELD(impl_reduce_wide)((ulong)a * b);
}
#endif

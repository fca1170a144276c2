// Internal, for one_word.inc: a modulus of 33 to 64 bits.
#include "../word/ulong.h"

typedef clarith_impl_ulong_pair CLARITH_FIELD(impl_wide);

CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_sub_words)(ulong a, ulong b) {
    uint mask;
    ulong difference = clarith_impl_sub_ulongs(a, b, &mask);
#if CLARITH_IMPL_IS_GOLDILOCKS
    // In 64 bits, adding this modulus is subtracting 2^32 - 1.
    return difference - mask;
#else
    return difference + (CLARITH_IMPL_P & clarith_impl_upsample(mask, mask));
#endif
}

// The sum may not fit a word, but this difference does.
CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_add_words)(ulong a, ulong b) {
    return CLARITH_FIELD(impl_sub_words)(a, CLARITH_IMPL_P - b);
}

CLARITH_IMPL_INLINE CLARITH_FIELD(impl_wide) CLARITH_FIELD(impl_product)(ulong a, ulong b) {
    return clarith_impl_mul_ulongs(a, b);
}

CLARITH_IMPL_INLINE CLARITH_FIELD(impl_wide)
    CLARITH_FIELD(impl_add_product)(CLARITH_FIELD(impl_wide) sum, ulong a, ulong b) {
    CLARITH_FIELD(impl_wide) product = clarith_impl_mul_ulongs(a, b);
    sum.lo += product.lo;
    sum.hi = CLARITH_FIELD(impl_add_words)(sum.hi, product.hi + (sum.lo < product.lo));
    return sum;
}

// The high word of the multiple q m whose low word is `low`, for a q of one word.
CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_matching_multiple)(ulong low) {
#if CLARITH_IMPL_IS_GOLDILOCKS
    // 1/m is 1 + 2^32 modulo 2^64, so neither product needs the multiplier: Pornin, "EcGFp5: a
    // specialized elliptic curve", 2022.
    ulong sum = (low >> 32) + (uint)low;
    return clarith_impl_upsample((uint)sum, (uint)low) - ((uint)sum + (uint)(sum >> 32));
#else
    return clarith_impl_mul_ulongs(low * (0 - CLARITH_FIELD_NEG_INV), CLARITH_IMPL_P).hi;
#endif
}

CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_reduce_wide)(CLARITH_FIELD(impl_wide) t) {
    return CLARITH_FIELD(impl_sub_words)(t.hi, CLARITH_FIELD(impl_matching_multiple)(t.lo));
}

CLARITH_IMPL_INLINE ulong CLARITH_FIELD(impl_mul_words)(ulong a, ulong b) {
    return CLARITH_FIELD(impl_reduce_wide)(clarith_impl_mul_ulongs(a, b));
}

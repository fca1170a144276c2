// Internal: arithmetic modulo 2^256 - k, or a factor of it, for k below 2^64.
//
// 2^256 is congruent to k, so whatever overflows is multiplied by k and added back in (Crandall's
// reduction). Operands and results are any 256-bit values. k is meant to be a constant.
#ifndef CLARITH_U256_FOLD_H
#define CLARITH_U256_FOLD_H

#include "add.h"

// a k + c, with the 64 bits above 2^256 in high.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_mad_ulong(clarith_u256 a, ulong k, clarith_u256 c,
                                                        ulong *high) {
    clarith_impl_word above;
    c = clarith_impl_mad_word(a, (clarith_impl_word)k, c, &above);
    *high = above;
#if CLARITH_IMPL_WORD_BITS == 32
    uint upper = (uint)(k >> 32);
    if (upper != 0) {
        clarith_u256 shifted = clarith_impl_push_high(c, above);
        if (upper == 1) {
            shifted = clarith_impl_add(a, shifted, &above);
        } else {
            shifted = clarith_impl_mad_word(a, upper, shifted, &above);
        }
        *high = clarith_impl_join(above, shifted.limb[7]);
        c = clarith_impl_push_low(shifted, c.limb[0]);
    }
#endif
    return c;
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_fold(clarith_u512 t, ulong k) {
    ulong high;
    clarith_u256 r = clarith_impl_mad_ulong(t.hi, k, t.lo, &high);

    // high is at most k, so this product has at most 128 bits.
    ulong upper = k >> 32 == 0 ? 0 : mul_hi(high, k);
    clarith_u256 product = clarith_u256_from_ulong(high * k);
    product.limb[2] = (uint)upper;
    product.limb[3] = (uint)(upper >> 32);
    uint carry;
    r = clarith_impl_add(r, product, &carry);

    // After a carry r is below k^2, so adding k changes only its low half.
    clarith_u256 low = clarith_u256_add(r, clarith_u256_from_ulong(carry != 0 ? k : 0));
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_IMPL_WORDS / 2; i++) {
        CLARITH_IMPL_WORD(r, i) = CLARITH_IMPL_WORD(low, i);
    }
    return r;
}

// Adding k for a carry can carry once more, but then leaves a value below k.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_fold_add(clarith_u256 a, clarith_u256 b, ulong k) {
    uint carry;
    a = clarith_impl_add(a, b, &carry);
    a = clarith_impl_add(a, clarith_u256_from_ulong(carry != 0 ? k : 0), &carry);
    return clarith_u256_add(a, clarith_u256_from_ulong(carry != 0 ? k : 0));
}

CLARITH_IMPL_INLINE clarith_u256 clarith_impl_fold_sub(clarith_u256 a, clarith_u256 b, ulong k) {
    uint borrow;
    a = clarith_impl_sub(a, b, &borrow);
    a = clarith_impl_sub(a, clarith_u256_from_ulong(borrow != 0 ? k : 0), &borrow);
    return clarith_u256_sub(a, clarith_u256_from_ulong(borrow != 0 ? k : 0));
}

#endif

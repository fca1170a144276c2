// Internal: arithmetic modulo 2^N - k, or a factor of it, for k below 2^64.
//
// 2^N is congruent to k, so whatever overflows is multiplied by k and added back in (Crandall's
// reduction). Operands and results are any N-bit values. k is meant to be a constant.

// a k + c, with the 64 bits above 2^N in high.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_mad_ulong(CLARITH_UINT a, ulong k, CLARITH_UINT c,
                                                            ulong *high) {
#if CLARITH_USES_PTX
    if (k >> 32 == 1) {
        return clarith_impl_mad_word_shifted(a, (uint)k, c, a, high);
    }
#endif
    clarith_impl_word above;
    c = clarith_impl_mad_word(a, (clarith_impl_word)k, c, &above);
    *high = above;
#if CLARITH_IMPL_WORD_BITS == 32
    uint upper = (uint)(k >> 32);
    if (upper != 0) {
        CLARITH_UINT shifted = clarith_impl_push_high(c, above);
        shifted = clarith_impl_mad_word(a, upper, shifted, &above);
        *high = clarith_impl_join(above, CLARITH_IMPL_TOP_LIMB(shifted));
        c = clarith_impl_push_low(shifted, CLARITH_IMPL_LIMB(c, 0));
    }
#endif
    return c;
}

// Returns `changed`, which must differ from `a` only in its low `bits`. The other limbs are taken
// from `a`, so that the compiler drops the code that would compute them.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_changing_low(int bits, CLARITH_UINT a,
                                                               CLARITH_UINT changed) {
    CLARITH_IMPL_EACH_WORD(i) {
        if (i * CLARITH_IMPL_WORD_BITS < bits) {
            CLARITH_IMPL_WORD(a, i) = CLARITH_IMPL_WORD(changed, i);
        }
    }
    return a;
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_fold(CLARITH_WIDE t, ulong k) {
    ulong high;
    CLARITH_UINT r = clarith_impl_mad_ulong(clarith_impl_fence(t.hi), k, t.lo, &high);

    // high is at most k, so this product has at most 128 bits.
    ulong upper;
    CLARITH_UINT product = CLARITH_U(from_ulong)(clarith_impl_mul_by_bound(high, k, &upper));
    CLARITH_IMPL_LIMB(product, 2) = (uint)upper;
    CLARITH_IMPL_LIMB(product, 3) = (uint)(upper >> 32);
    uint carry;
    r = clarith_impl_add(r, product, &carry);

    // After a carry r is below k^2.
    CLARITH_UINT folded = CLARITH_U(add)(r, CLARITH_U(from_ulong)(carry != 0 ? k : 0));
    return clarith_impl_changing_low(k >> 32 == 0 ? 64 : k >> 48 == 0 ? 96 : 128, r, folded);
}

// (carry, a). Adding k for the carry can carry once more, but then leaves a value below k.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_fold_carry(uint carry, CLARITH_UINT a, ulong k) {
    a = clarith_impl_add(a, CLARITH_U(from_ulong)(carry != 0 ? k : 0), &carry);
    CLARITH_UINT folded = CLARITH_U(add)(a, CLARITH_U(from_ulong)(carry != 0 ? k : 0));
    return clarith_impl_changing_low(k >> 63 == 0 ? 64 : 96, a, folded);
}

// Likewise, a second borrow leaves a value within k of 2^N.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_fold_sub(CLARITH_UINT a, CLARITH_UINT b,
                                                           ulong k) {
    uint borrow;
    a = clarith_impl_sub(a, b, &borrow);
    a = clarith_impl_sub(a, CLARITH_U(from_ulong)(borrow != 0 ? k : 0), &borrow);
    CLARITH_UINT folded = CLARITH_U(sub)(a, CLARITH_U(from_ulong)(borrow != 0 ? k : 0));
    return clarith_impl_changing_low(k >> 63 == 0 ? 64 : 96, a, folded);
}

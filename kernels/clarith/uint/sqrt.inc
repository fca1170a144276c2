// The integer square root.

// floor(sqrt(a)), by Newton's iteration x -> (x + a / x) / 2.
//
// a is first scaled by a power of 4, so that its root is at least 2^(N/2 - 1). A step from e above
// the root lands less than e^2 / 2^(N/2) above it, and never below its floor. So each step doubles
// the leading bits that are right, and the last is within 1.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(isqrt)(CLARITH_UINT a) {
    uint scale = CLARITH_U(clz)(a) / 2;
    a = clarith_impl_shift_left(a, 2 * scale);

    const int half_limbs = CLARITH_IMPL_LIMBS / 2;
    CLARITH_UINT x;
    CLARITH_IMPL_EACH_LIMB(i) {
        CLARITH_IMPL_LIMB(x, i) = i < half_limbs ? ~0u : 0;
    }
    uint second = CLARITH_IMPL_LIMB(a, CLARITH_IMPL_LIMBS - 2);
    ulong top = clarith_impl_upsample(CLARITH_IMPL_TOP_LIMB(a), second);
    CLARITH_IMPL_LIMB(x, half_limbs - 1) = clarith_impl_isqrt_64(top);
    CLARITH_IMPL_ROLLED for (int right = 32; right < CLARITH_BITS / 2; right *= 2) {
        x = clarith_impl_shift_right(CLARITH_U(add)(x, CLARITH_U(div)(a, x)), 1, 0);
    }
    bool too_large =
        CLARITH_IMPL_LIMB(x, half_limbs) != 0 || clarith_impl_less(a, CLARITH_U(sqr)(x));
    x = CLARITH_U(sub)(x, CLARITH_U(from_uint)(too_large));
    return clarith_impl_shift_right(x, scale, 0);
}

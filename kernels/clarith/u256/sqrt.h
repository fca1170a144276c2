// The integer square root.
#ifndef CLARITH_U256_SQRT_H
#define CLARITH_U256_SQRT_H

#include "div.h"
#include "mul.h"

// floor(sqrt(a)), a bit at a time.
CLARITH_IMPL_INLINE uint clarith_impl_isqrt_64(ulong a) {
    uint root = 0;
    CLARITH_IMPL_UNROLLED for (int bit = 31; bit >= 0; bit--) {
        uint trial = root | 1u << bit;
        root = (ulong)trial * trial <= a ? trial : root;
    }
    return root;
}

// floor(sqrt(a)), by Newton's iteration x -> (x + a / x) / 2.
//
// a is first scaled by a power of 4, so that its root is at least 2^127. A step from e above the
// root lands less than e^2 / 2^128 above it, and never below its floor. So a start within 2^96 is
// within 2^64 after one step, and within 1 after two.
CLARITH_IMPL_FUNCTION clarith_u256 clarith_u256_isqrt(clarith_u256 a) {
    uint scale = clarith_u256_clz(a) / 2;
    a = clarith_impl_shift_left(a, 2 * scale);

    clarith_u256 x = {{~0u, ~0u, ~0u, 0, 0, 0, 0, 0}};
    x.limb[3] = clarith_impl_isqrt_64((ulong)a.limb[7] << 32 | a.limb[6]);
    CLARITH_IMPL_ROLLED for (int step = 0; step < 2; step++) {
        x = clarith_impl_shift_right(clarith_u256_add(x, clarith_u256_div(a, x)), 1, 0);
    }
    bool too_large = x.limb[4] != 0 || clarith_impl_less(a, clarith_u256_sqr(x));
    x = clarith_u256_sub(x, clarith_u256_from_uint(too_large));
    return clarith_impl_shift_right(x, scale, 0);
}

#endif

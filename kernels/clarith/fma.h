// a * b + c, rounded once to nearest even, for float at every vector width.
//
//   clarith_fma_soft   integer arithmetic only: exact on any device, under any build option
//   clarith_fma_hard   the device's fma, which may flush subnormals
//   clarith_fma        the device's where that is known to be exact, else the software one
#ifndef CLARITH_FMA_H
#define CLARITH_FMA_H

#include "compiler.h"

#if defined(CLARITH_FORCE_SOFT_FMA) && defined(CLARITH_FORCE_HARD_FMA)
#error "define at most one of CLARITH_FORCE_SOFT_FMA and CLARITH_FORCE_HARD_FMA"
#elif defined(CLARITH_FORCE_HARD_FMA)
#define CLARITH_USES_HARD_FMA 1
#elif defined(CLARITH_FORCE_SOFT_FMA)
#define CLARITH_USES_HARD_FMA 0
#elif defined(CLARITH_IMPL_CUDA)
#define CLARITH_USES_HARD_FMA 1
#elif defined(__FAST_RELAXED_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define CLARITH_USES_HARD_FMA 0
#elif defined(CLARITH_DEVICE_EXACT_FMA)
#define CLARITH_USES_HARD_FMA 1
#else
#define CLARITH_USES_HARD_FMA 0
#endif

#define CLARITH_IMPL_SIGN 0x80000000u
#define CLARITH_IMPL_INFINITY 0x7f800000u
#define CLARITH_IMPL_QUIET_NAN 0x7fc00000u

// The magnitude significand * 2^exponent.
typedef struct {
    ulong significand;
    int exponent;
} clarith_impl_scaled;

// Requires finite bits without a sign.
CLARITH_IMPL_INLINE clarith_impl_scaled clarith_impl_decode_float(uint bits) {
    int biased = max((int)(bits >> 23), 1);
    clarith_impl_scaled x = {bits - ((uint)(biased - 1) << 23), biased - 150};
    return x;
}

// Moves the leading one to bit `top`. Requires it to be no higher.
CLARITH_IMPL_INLINE clarith_impl_scaled clarith_impl_align_top(clarith_impl_scaled x, int top) {
    int shift = (int)clarith_impl_clz(x.significand) - (63 - top);
    x.significand <<= shift;
    x.exponent -= shift;
    return x;
}

// x >> count, with bit 0 set if any one was shifted out. Requires x < 2^63 and count >= 0.
CLARITH_IMPL_INLINE ulong clarith_impl_shift_sticky(ulong x, int count) {
    count = min(count, 63);
    ulong kept = x >> count;
    return kept | (ulong)((kept << count) != x);
}

// The bits of the nearest float, ties to even. Requires 0 < significand < 2^63.
CLARITH_IMPL_INLINE uint clarith_impl_round_float(clarith_impl_scaled x) {
    x = clarith_impl_align_top(x, 62);
    int biased = x.exponent + 62 + 127;
    if (biased > 254) {
        return CLARITH_IMPL_INFINITY;
    }
    // Two bits stay below the last place: the half, and whether anything follows it.
    uint kept = (uint)clarith_impl_shift_sticky(x.significand, 37 + max(1 - biased, 0));
    uint rounded = (kept + 1 + ((kept >> 2) & 1)) >> 2;
    // The leading one adds 1 to the exponent field, and so does a carry out of the rounding.
    return ((uint)max(biased - 1, 0) << 23) + rounded;
}

// Requires an infinity or a NaN among the operands.
CLARITH_IMPL_INLINE uint clarith_impl_fma_not_finite(uint a, uint b, uint c) {
    uint larger = max(a & ~CLARITH_IMPL_SIGN, b & ~CLARITH_IMPL_SIGN);
    uint smaller = min(a & ~CLARITH_IMPL_SIGN, b & ~CLARITH_IMPL_SIGN);
    if (max(larger, c & ~CLARITH_IMPL_SIGN) > CLARITH_IMPL_INFINITY) {
        return CLARITH_IMPL_QUIET_NAN;
    }
    if (larger < CLARITH_IMPL_INFINITY) {
        return c;
    }
    uint product = ((a ^ b) & CLARITH_IMPL_SIGN) | CLARITH_IMPL_INFINITY;
    bool invalid = smaller == 0 || c == (product ^ CLARITH_IMPL_SIGN);
    return invalid ? CLARITH_IMPL_QUIET_NAN : product;
}

// Both terms are aligned at bit 61, which leaves at least 14 zeros below each. So the smaller
// loses bits only when it is under 2^-14 of the larger; at most one leading bit then cancels,
// and the sticky bit stays far below the place of rounding.
CLARITH_IMPL_FUNCTION uint clarith_impl_fma_bits(uint a, uint b, uint c) {
    uint abs_a = a & ~CLARITH_IMPL_SIGN;
    uint abs_b = b & ~CLARITH_IMPL_SIGN;
    uint abs_c = c & ~CLARITH_IMPL_SIGN;
    uint sign = (a ^ b) & CLARITH_IMPL_SIGN;
    if (max(max(abs_a, abs_b), abs_c) >= CLARITH_IMPL_INFINITY) {
        return clarith_impl_fma_not_finite(a, b, c);
    }
    if (abs_a == 0 || abs_b == 0) {
        return abs_c == 0 ? sign & c : c;
    }

    clarith_impl_scaled x = clarith_impl_decode_float(abs_a);
    clarith_impl_scaled y = clarith_impl_decode_float(abs_b);
    clarith_impl_scaled sum = {x.significand * y.significand, x.exponent + y.exponent};
    if (abs_c != 0) {
        clarith_impl_scaled product = clarith_impl_align_top(sum, 61);
        clarith_impl_scaled addend = clarith_impl_align_top(clarith_impl_decode_float(abs_c), 61);
        sum.exponent = max(product.exponent, addend.exponent);
        long p =
            (long)clarith_impl_shift_sticky(product.significand, sum.exponent - product.exponent);
        long q =
            (long)clarith_impl_shift_sticky(addend.significand, sum.exponent - addend.exponent);
        long total = sign == (c & CLARITH_IMPL_SIGN) ? p + q : p - q;
        if (total == 0) {
            return 0;
        }
        sign ^= total < 0 ? CLARITH_IMPL_SIGN : 0;
        sum.significand = (ulong)(total < 0 ? -total : total);
    }
    return sign | clarith_impl_round_float(sum);
}

CLARITH_IMPL_OVERLOADED float clarith_fma_soft(float a, float b, float c) {
    return clarith_impl_as_float(clarith_impl_fma_bits(
        clarith_impl_as_uint(a), clarith_impl_as_uint(b), clarith_impl_as_uint(c)));
}

#if CLARITH_USES_HARD_FMA
#define CLARITH_IMPL_CHOSEN_FMA clarith_fma_hard
#else
#define CLARITH_IMPL_CHOSEN_FMA clarith_fma_soft
#endif

#ifdef CLARITH_IMPL_CUDA
// In PTX, since nvcc's --ftz and --use_fast_math would make fmaf flush subnormals.
CLARITH_IMPL_INLINE float clarith_fma_hard(float a, float b, float c) {
    CLARITH_IMPL_ASM("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
    return c;
}

CLARITH_IMPL_INLINE float clarith_fma(float a, float b, float c) {
    return CLARITH_IMPL_CHOSEN_FMA(a, b, c);
}

CLARITH_IMPL_BY_LANES(clarith_fma_soft)
CLARITH_IMPL_BY_LANES(clarith_fma_hard)
CLARITH_IMPL_BY_LANES(clarith_fma)
#else
// A loop, since sixteen copies would take some compilers a minute.
#define CLARITH_IMPL_SOFT_BY_LANES(n)                                                       \
    CLARITH_IMPL_OVERLOADED float##n clarith_fma_soft(float##n a, float##n b, float##n c) { \
        union {                                                                             \
            float##n vector;                                                                \
            uint bits[n];                                                                   \
        } x = {a}, y = {b}, z = {c};                                                        \
        CLARITH_IMPL_ROLLED for (int i = 0; i < n; i++) {                                   \
            x.bits[i] = clarith_impl_fma_bits(x.bits[i], y.bits[i], z.bits[i]);             \
        }                                                                                   \
        return x.vector;                                                                    \
    }

CLARITH_IMPL_SOFT_BY_LANES(2)
CLARITH_IMPL_SOFT_BY_LANES(3)
CLARITH_IMPL_SOFT_BY_LANES(4)
CLARITH_IMPL_SOFT_BY_LANES(8)
CLARITH_IMPL_SOFT_BY_LANES(16)

#define CLARITH_IMPL_HARD_AND_CHOSEN(T)                         \
    CLARITH_IMPL_OVERLOADED T clarith_fma_hard(T a, T b, T c) { \
        return fma(a, b, c);                                    \
    }                                                           \
    CLARITH_IMPL_OVERLOADED T clarith_fma(T a, T b, T c) {      \
        return CLARITH_IMPL_CHOSEN_FMA(a, b, c);                \
    }

CLARITH_IMPL_HARD_AND_CHOSEN(float)
CLARITH_IMPL_HARD_AND_CHOSEN(float2)
CLARITH_IMPL_HARD_AND_CHOSEN(float3)
CLARITH_IMPL_HARD_AND_CHOSEN(float4)
CLARITH_IMPL_HARD_AND_CHOSEN(float8)
CLARITH_IMPL_HARD_AND_CHOSEN(float16)

#undef CLARITH_IMPL_HARD_AND_CHOSEN
#undef CLARITH_IMPL_SOFT_BY_LANES
#endif

#undef CLARITH_IMPL_CHOSEN_FMA
#undef CLARITH_IMPL_QUIET_NAN
#undef CLARITH_IMPL_INFINITY
#undef CLARITH_IMPL_SIGN

#endif

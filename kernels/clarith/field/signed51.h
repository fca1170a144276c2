// Internal: Montgomery products on NVIDIA's double-precision unit, with R = 2^255.
//
// A fused multiply-add that rounds down gives the high part of a product, and a second one gives
// what the first dropped: Emmart, Zheng and Weems, "Faster modular exponentiation using double
// precision floating point arithmetic on the GPU", 2018. The limit is then the number of registers
// that are read, and three things lower it:
//
// - Digits have 51 bits, which leaves room for a column's high parts to add up inside the fmas.
// - One factor is scaled by 2^-1074. The bits of such a double are the integer itself, up to 2^53,
//   so neither that factor nor the low parts need converting.
// - Products are formed a row at a time, so that the factor they share is read once.
#ifndef CLARITH_IMPL_SIGNED51_H
#define CLARITH_IMPL_SIGNED51_H

#include "../u256.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define CLARITH_IMPL_LOW_51 0x7ffffffffffffL
#define CLARITH_IMPL_EACH_DIGIT(i) CLARITH_IMPL_UNROLLED for (int i = 0; i < 5; i++)

// A value in [-R/2, R/2). The last digit has the sign, and the others are in [0, 2^51).
typedef struct {
    long digit[5];
} clarith_impl_signed51;

typedef struct {
    double m[5];
    double shift[5]; // 1 / 2^51 mod m
    double neg_inv;  // -1/m mod 2^51
} clarith_impl_modulus51;

// In PTX, so that the compiler keeps their order, whatever the build options.
CLARITH_IMPL_INLINE double clarith_impl_fma_down(double a, double b, double c) {
    __asm__ volatile("fma.rm.f64 %0, %1, %2, %0;" : "+d"(c) : "d"(a), "d"(b));
    return c;
}

CLARITH_IMPL_INLINE double clarith_impl_fma_nearest(double a, double b, double c) {
    __asm__ volatile("fma.rn.f64 %0, %1, %2, %0;" : "+d"(c) : "d"(a), "d"(b));
    return c;
}

CLARITH_IMPL_INLINE double clarith_impl_minus(double a, double b) {
    __asm__("sub.rn.f64 %0, %0, %1;" : "+d"(a) : "d"(b));
    return a;
}

CLARITH_IMPL_INLINE void clarith_impl_accumulate(ulong *sum, ulong term) {
    __asm__ volatile("add.u64 %0, %0, %1;" : "+l"(*sum) : "l"(term));
}

// A scheduling barrier: the instruction signals no event, but the assembler moves nothing across
// it. Otherwise the assembler would interleave the rows.
CLARITH_IMPL_INLINE void clarith_impl_end_row(void) {
    __asm__ volatile("pmevent.mask 0;");
}

// Digit i times 2^power. Within one binade, adding to a double's bits adds to its value.
CLARITH_IMPL_INLINE double clarith_impl_digit_times(clarith_impl_signed51 a, int i, int power) {
    uint2 offset = (uint2)(0, (uint)(1075 + power) << 20 | (i < 4 ? 0 : 1u << 19));
    uint2 bits = as_uint2(a.digit[i]);
    bits.hi += offset.hi;
    return clarith_impl_minus(as_double(bits), as_double(offset));
}

// Digit i times 2^-1074.
CLARITH_IMPL_INLINE double clarith_impl_tiny_digit(clarith_impl_signed51 a, int i) {
    return i < 4 ? as_double(a.digit[i]) : clarith_impl_digit_times(a, i, -1074);
}

// Column k is worth sum[k] - excess[k] 2^51 + high[k] - START, with high[k] scaled by 2^-1074.
typedef struct {
    ulong sum[10];
    int excess[10];
    double high[9];
} clarith_impl_columns;

// Doubles from 2^105 to 2^106 are the multiples of 2^53. Starting a quarter of the way up leaves
// room for products that total from -2 * 2^102 to 6 * 2^102.
// It is written as bits, since a build option can turn a literal into a float.
#define CLARITH_IMPL_START as_double(0x364UL << 48)

// Adds x y[j] to column at + j, for each j from `first` up. x is scaled by 2^-1074.
CLARITH_IMPL_INLINE void clarith_impl_add_row(clarith_impl_columns *c, int at, double x,
                                              const double *y, int first) {
    double taken[5];
    CLARITH_IMPL_UNROLLED for (int j = first; j < 5; j++) {
        double high = clarith_impl_fma_down(x, y[j], c->high[at + j]);
        taken[j] = clarith_impl_minus(c->high[at + j], high);
        c->high[at + j] = high;
    }
    clarith_impl_end_row();
    CLARITH_IMPL_UNROLLED for (int j = first; j < 5; j++) {
        double low = clarith_impl_fma_nearest(x, y[j], taken[j]);
        clarith_impl_accumulate(&c->sum[at + j], as_ulong(low));
    }
}

// Moves the high parts of column k to the next, where 2^53 is worth 4. The bits of START go along,
// and land above the digit, where they cost nothing to take off.
CLARITH_IMPL_INLINE void clarith_impl_pass_high(clarith_impl_columns *c, int k) {
    clarith_impl_accumulate(&c->sum[k + 1], 4 * as_ulong(c->high[k]));
    c->excess[k + 1] += (int)(4 * as_ulong(CLARITH_IMPL_START) >> 51);
    c->high[k] = CLARITH_IMPL_START;
}

// Digit k of the total, once the columns up to k have all their products.
CLARITH_IMPL_INLINE long clarith_impl_finish_column(clarith_impl_columns *c, int k) {
    if (k > 0) {
        int carry = (int)(as_uint2(c->sum[k - 1]).hi >> 19) - c->excess[k - 1];
        // Only the columns from 4 up can be negative.
        clarith_impl_accumulate(&c->sum[k], k < 5 ? (ulong)(uint)carry : (ulong)(long)carry);
        clarith_impl_pass_high(c, k - 1);
    }
    long sum = as_long(c->sum[k]);
    return k < 9 ? sum & CLARITH_IMPL_LOW_51 : sum - ((long)c->excess[k] << 51);
}

// Adds a[i] b, or for a square the products of a[i] that no earlier row has formed.
CLARITH_IMPL_INLINE void clarith_impl_add_product_row(clarith_impl_columns *c, int i,
                                                      clarith_impl_signed51 a,
                                                      clarith_impl_signed51 b, bool square) {
    double y[5];
    CLARITH_IMPL_EACH_DIGIT(j) {
        y[j] = clarith_impl_digit_times(b, j, square && j > i ? 1 : 0);
    }
    clarith_impl_add_row(c, i, clarith_impl_tiny_digit(a, i), y, square ? i : 0);
}

// x y modulo 2^51, from -2^50 to 2^50. x and the result are scaled by 2^-1074.
CLARITH_IMPL_INLINE double clarith_impl_balanced_product(double x, double y) {
    // 2^103, above which doubles are the multiples of 2^51.
    double start = as_double(0x340UL << 48), rounded = clarith_impl_fma_nearest(x, y, start);
    return clarith_impl_fma_nearest(x, y, clarith_impl_minus(start, rounded));
}

// a b / R modulo m, or a^2 / R if `square`. Requires m < 0.49 R.
//
// The first three digits are moved up a place by multiplying them by 1 / 2^51, which needs no
// quotient digit and adds under 2^205 to the result. The last two are cleared by multiples of m
// that are at most m R / 2 either way. So the result is within R/4 + m/2 + 2^206 of zero.
CLARITH_IMPL_INLINE clarith_impl_signed51 clarith_impl_mont_mul51(
    clarith_impl_signed51 a, clarith_impl_signed51 b, bool square, clarith_impl_modulus51 by) {
    clarith_impl_columns c = {{0}, {0}, {0}};
    CLARITH_IMPL_UNROLLED for (int k = 0; k < 9; k++) {
        c.high[k] = CLARITH_IMPL_START;
    }
    clarith_impl_add_product_row(&c, 0, a, b, square);
    CLARITH_IMPL_EACH_DIGIT(i) {
        if (i == 1) {
            // Only the three longest columns could outgrow their range, so they start again.
            CLARITH_IMPL_UNROLLED for (int k = 3; k < 6; k++) {
                clarith_impl_pass_high(&c, k);
            }
        }
        if (i < 4) {
            clarith_impl_add_product_row(&c, i + 1, a, b, square);
        }
        double low = as_double(clarith_impl_finish_column(&c, i));
        if (i < 3) {
            clarith_impl_add_row(&c, i + 1, low, by.shift, 0);
        } else {
            clarith_impl_add_row(&c, i, clarith_impl_balanced_product(low, by.neg_inv), by.m, 0);
        }
    }
    CLARITH_IMPL_EACH_DIGIT(i) {
        a.digit[i] = clarith_impl_finish_column(&c, 5 + i);
    }
    return a;
}

// a + times b, with the carries passed up. The last digit keeps all that reaches it.
CLARITH_IMPL_INLINE clarith_impl_signed51 clarith_impl_add_multiple51(clarith_impl_signed51 a,
                                                                      int times,
                                                                      clarith_impl_signed51 b) {
    long carry = 0;
    CLARITH_IMPL_EACH_DIGIT(i) {
        long sum = a.digit[i] + times * b.digit[i] + carry;
        a.digit[i] = i < 4 ? sum & CLARITH_IMPL_LOW_51 : sum;
        carry = sum >> 51;
    }
    return a;
}

// a + b or a - b, brought back in range by `zero`, a multiple of m from R/2 to 0.99 R. That leaves
// enough slack to decide from the last digits alone.
CLARITH_IMPL_INLINE clarith_impl_signed51 clarith_impl_sum51(clarith_impl_signed51 a, bool subtract,
                                                             clarith_impl_signed51 b,
                                                             clarith_impl_signed51 zero) {
    CLARITH_IMPL_EACH_DIGIT(i) {
        a.digit[i] += subtract ? -b.digit[i] : b.digit[i];
    }
    int top = (int)(a.digit[4] >> 32), limit = (1 << 18) - 1;
    return clarith_impl_add_multiple51(a, (top < -limit) - (top >= limit), zero);
}

// floor(a / 2).
CLARITH_IMPL_INLINE clarith_impl_signed51 clarith_impl_half_to_signed51(clarith_u256 a) {
    clarith_impl_signed51 x;
    CLARITH_IMPL_EACH_DIGIT(i) {
        ulong bits =
            upsample(clarith_impl_limb_at(a, 51 * i + 33), clarith_impl_limb_at(a, 51 * i + 1));
        x.digit[i] = as_long(bits) & CLARITH_IMPL_LOW_51;
    }
    return x;
}

// Requires 0 <= x < 2^256.
CLARITH_IMPL_INLINE clarith_u256 clarith_impl_from_signed51(clarith_impl_signed51 x) {
    clarith_u256 a;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        int k = 32 * i / 51, first = 32 * i % 51;
        ulong next = k < 4 ? (ulong)x.digit[k + 1] << (51 - first) : 0;
        a.limb[i] = (uint)(x.digit[k] >> first) + (uint)next;
    }
    return a;
}

#undef CLARITH_IMPL_START
#undef CLARITH_IMPL_LOW_51

#endif

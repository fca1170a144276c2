// EVERY KERNEL IN THIS FILE IS WRONG ON PURPOSE. A failure here says nothing about your device.
//
// Each kernel makes a mistake that real code has made. The expected values are the right ones, so
// the cases fail, except those named `passes`, whose operands miss the fault. Run this suite in the
// lab and open a failure to see how clarith explains it.

/*!
[config]
name: Kernels that are WRONG ON PURPOSE, to show what a failure looks like

# The remainder takes the sign of the dividend. Python gives 1 here, and so does this kernel.
[test]
name: floored % of a negative char
kernel_name: mod_char_floored
arg_in:  1 buffer char[1] -128
arg_in:  2 buffer char[1] 3
arg_out: 0 buffer char[1] -2

[test]
name: floored % with every sign pairing
kernel_name: mod_char_floored
global_size: 4 0 0
arg_in:  1 buffer char[4] 47 47 -47 -47
arg_in:  2 buffer char[4] 5 -5 5 -5
arg_out: 0 buffer char[4] 2 2 -2 -2

[test]
name: passes: floored % of positive values
kernel_name: mod_char_floored
global_size: 2 0 0
arg_in:  1 buffer char[2] 47 127
arg_in:  2 buffer char[2] 5 3
arg_out: 0 buffer char[2] 2 1

# The quotient rounds toward zero, not down.
[test]
name: floored / of a negative char
kernel_name: div_char_floored
arg_in:  1 buffer char[1] -7
arg_in:  2 buffer char[1] 2
arg_out: 0 buffer char[1] -3

[test]
name: passes: floored / of exact multiples
kernel_name: div_char_floored
global_size: 2 0 0
arg_in:  1 buffer char[2] -8 45
arg_in:  2 buffer char[2] 2 -5
arg_out: 0 buffer char[2] -4 -9

# char is signed in OpenCL C, even where the host C has it unsigned.
[test]
name: char taken as unsigned
kernel_name: div_char_unsigned
arg_in:  1 buffer char[1] -100
arg_in:  2 buffer char[1] 5
arg_out: 0 buffer char[1] -20

[test]
name: saturating add that wraps
kernel_name: add_sat_char_wrapping
global_size: 2 0 0
arg_in:  1 buffer char[2] 100 -100
arg_in:  2 buffer char[2] 100 -100
arg_out: 0 buffer char[2] 127 -128

[test]
name: passes: saturating add within range
kernel_name: add_sat_char_wrapping
global_size: 2 0 0
arg_in:  1 buffer char[2] 100 -100
arg_in:  2 buffer char[2] 27 100
arg_out: 0 buffer char[2] 127 0

# The carry must pass through limb 4, which is all ones. Random operands do that once in 2^32.
[test]
name: 256-bit add that loses a carry
kernel_name: add_u256_losing_a_carry
arg_in:  1 buffer u256[1] 0xffffffff_ffffffff_ffffffff_ffffffff_ffffffff_ffffffff
arg_in:  2 buffer u256[1] 1
arg_out: 0 buffer u256[1] 0x1_00000000_00000000_00000000_00000000_00000000_00000000

[test]
name: passes: 256-bit add of typical operands
kernel_name: add_u256_losing_a_carry
arg_in:  1 buffer u256[1] 0x243f6a88_85a308d3_13198a2e_03707344_a4093822_299f31d0_082efa98_ec4e6c89
arg_in:  2 buffer u256[1] 0xb7e15162_8aed2a6a_bf715880_9cf4f3c7_62e7160f_38b4da56_a784d904_5190cfef
arg_out: 0 buffer u256[1] 0xdc20bbeb_1090333d_d28ae2ae_a065670c_06f04e31_62540c26_afb3d39d_3ddf3c78

[test]
name: fma that rounds its product first
kernel_name: fma_float_rounding_twice
arg_in:  1 buffer float[1] 0x1.000002p+0
arg_in:  2 buffer float[1] 0x1.000002p+0
arg_in:  3 buffer float[1] -0x1.000004p+0
arg_out: 0 buffer float[1] 0x1p-46

[test]
name: fma that flushes a subnormal result
kernel_name: clarith_fma_float_flushing
arg_in:  1 buffer float[1] -0x1.dp-4
arg_in:  2 buffer float[1] -0x1.3p-122
arg_in:  3 buffer float[1] -0x1.2ap-126
arg_out: 0 buffer float[1] 0x1.fap-127

# A runner that starts from zeroed memory would pass this.
[test]
name: copy that leaves an element unwritten
kernel_name: copy_one_too_few
arg_in:  1 buffer int[4] 1 2 3 0
arg_in:  2 int 4
arg_out: 0 buffer int[4] 1 2 3 0

# All four elements are right. The fault is the fifth.
[test]
name: fill that writes past its buffer
kernel_name: fill_one_too_many
arg_in:  1 int 7
arg_in:  2 int 4
arg_out: 0 buffer int[4] 7 7 7 7

# The simulator sees the race on any device, even one that gives the right sums.
[test]
name: sum that races
kernel_name: sum_without_a_barrier
global_size: 256 0 0
local_size: 64 0 0
arg_in:  1 buffer int[256] repeat 1
arg_out: 0 buffer int[4] repeat 64

[test]
name: doubling that misses the last tile
kernel_name: double_whole_tiles
global_size: 64 0 0
local_size: 64 0 0
arg_in:  1 buffer int[600] repeat 21
arg_in:  2 int 600
arg_out: 0 buffer int[600] repeat 42
!*/

#include "clarith/fma.h"
#include "clarith/u256.h"

// Wrong: gives the remainder the sign of the divisor.
kernel void mod_char_floored(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    int rest = a[i] % b[i];
    r[i] = rest != 0 && (rest < 0) != (b[i] < 0) ? rest + b[i] : rest;
}

// Wrong: rounds down.
kernel void div_char_floored(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    bool inexact = a[i] % b[i] != 0;
    r[i] = a[i] / b[i] - (inexact && (a[i] < 0) != (b[i] < 0));
}

// Wrong: reads -100 as 156.
kernel void div_char_unsigned(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = as_char((uchar)((uchar)a[i] / (uchar)b[i]));
}

// Wrong: clamps a sum that has wrapped already.
kernel void add_sat_char_wrapping(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    char sum = as_char((uchar)(a[i] + b[i]));
    r[i] = clamp((int)sum, CHAR_MIN, CHAR_MAX);
}

// Wrong: limb 4 forgets that adding the incoming carry can itself carry.
kernel void add_u256_losing_a_carry(global clarith_u256 *r, global const clarith_u256 *a,
                                    global const clarith_u256 *b) {
    size_t i = get_global_id(0);
    uint carry = 0;
    for (int k = 0; k < 8; k++) {
        uint sum = a[i].limb[k] + b[i].limb[k];
        uint total = sum + carry;
        r[i].limb[k] = total;
        carry = sum < a[i].limb[k] || (k != 4 && total < sum);
    }
}

// Wrong: rounds the product, and then the sum.
kernel void fma_float_rounding_twice(global float *r, global const float *a, global const float *b,
                                     global const float *c) {
    size_t i = get_global_id(0);
    volatile float product = a[i] * b[i];
    r[i] = product + c[i];
}

// Wrong: turns a subnormal result into zero.
kernel void clarith_fma_float_flushing(global float *r, global const float *a,
                                       global const float *b, global const float *c) {
    size_t i = get_global_id(0);
    uint bits = as_uint(clarith_fma_soft(a[i], b[i], c[i]));
    r[i] = as_float((bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits);
}

// Wrong: stops early.
kernel void copy_one_too_few(global int *r, global const int *a, int count) {
    for (int k = 0; k < count - 1; k++) {
        r[k] = a[k];
    }
}

// Wrong: stops late.
kernel void fill_one_too_many(global int *r, int value, int count) {
    for (int k = 0; k <= count; k++) {
        r[k] = value;
    }
}

// Wrong: no barrier comes between one round of sums and the next.
kernel void sum_without_a_barrier(global int *sums, global const int *a) {
    local int parts[64];
    int own = get_local_id(0);
    parts[own] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 32; step > 0; step /= 2) {
        if (own < step) parts[own] += parts[own + step];
    }
    if (own == 0) sums[get_group_id(0)] = parts[0];
}

// Wrong: rounds the count of tiles down, and so copies the last elements without doubling them.
kernel void double_whole_tiles(global int *r, global const int *a, int count) {
    for (int at = get_global_id(0); at < count; at += 64) {
        r[at] = at < count / 64 * 64 ? 2 * a[at] : a[at];
    }
}

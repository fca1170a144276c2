// The device's own operators on ulong. Results wrap modulo 2^64.
//
// No case divides by zero, which OpenCL leaves open.

/*!
[config]
name: Operators on ulong

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 0 1 40
arg_in:  2 buffer ulong[3] 0 2 2
arg_out: 0 buffer ulong[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_ulong
global_size: 2 0 0
arg_in:  1 buffer ulong[2] 4294967295 4294967295
arg_in:  2 buffer ulong[2] 1 4294967295
arg_out: 0 buffer ulong[2] 4294967296 8589934590

[test]
name: add wraps past the maximum
kernel_name: add_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 18446744073709551615 18446744073709551615 9223372036854775808
arg_in:  2 buffer ulong[3] 1 18446744073709551615 9223372036854775808
arg_out: 0 buffer ulong[3] 0 18446744073709551614 0

[test]
name: sub small values
kernel_name: sub_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 0 5 42
arg_in:  2 buffer ulong[3] 0 3 42
arg_out: 0 buffer ulong[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_ulong
global_size: 2 0 0
arg_in:  1 buffer ulong[2] 4294967296 8589934592
arg_in:  2 buffer ulong[2] 1 4294967297
arg_out: 0 buffer ulong[2] 4294967295 4294967295

[test]
name: sub wraps below zero
kernel_name: sub_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 0 0 3
arg_in:  2 buffer ulong[3] 1 18446744073709551615 7
arg_out: 0 buffer ulong[3] 18446744073709551615 1 18446744073709551612

[test]
name: mul by zero and one
kernel_name: mul_ulong
global_size: 4 0 0
arg_in:  1 buffer ulong[4] 18446744073709551615 0 18446744073709551615 1
arg_in:  2 buffer ulong[4] 0 18446744073709551615 1 18446744073709551615
arg_out: 0 buffer ulong[4] 0 0 18446744073709551615 18446744073709551615

[test]
name: mul largest square that fits
kernel_name: mul_ulong
arg_in:  1 buffer ulong[1] 4294967295
arg_in:  2 buffer ulong[1] 4294967295
arg_out: 0 buffer ulong[1] 18446744065119617025

[test]
name: mul wraps past the maximum
kernel_name: mul_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 4294967296 18446744073709551615 18446744073709551615
arg_in:  2 buffer ulong[3] 4294967296 2 18446744073709551615
arg_out: 0 buffer ulong[3] 0 18446744073709551614 1

## Division

[test]
name: div small values
kernel_name: div_ulong
global_size: 4 0 0
arg_in:  1 buffer ulong[4] 0 3 45 47
arg_in:  2 buffer ulong[4] 5 7 5 5
arg_out: 0 buffer ulong[4] 0 0 9 9

[test]
name: div maximum by others
kernel_name: div_ulong
global_size: 4 0 0
arg_in:  1 buffer ulong[4] \
    18446744073709551615 18446744073709551615 18446744073709551615 18446744073709551615
arg_in:  2 buffer ulong[4] 1 2 10 18446744073709551615
arg_out: 0 buffer ulong[4] 18446744073709551615 9223372036854775807 1844674407370955161 1

[test]
name: div top bit set in the divisor
kernel_name: div_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 18446744073709551615 18446744073709551614 9223372036854775807
arg_in:  2 buffer ulong[3] 9223372036854775808 18446744073709551615 9223372036854775808
arg_out: 0 buffer ulong[3] 1 0 0

[test]
name: div either side of a large multiple
kernel_name: div_ulong
global_size: 2 0 0
arg_in:  1 buffer ulong[2] 18446744073709551606 18446744073709551607
arg_in:  2 buffer ulong[2] 4294967293 4294967293
arg_out: 0 buffer ulong[2] 4294967298 4294967299

## Remainder

[test]
name: mod small values
kernel_name: mod_ulong
global_size: 4 0 0
arg_in:  1 buffer ulong[4] 0 3 45 47
arg_in:  2 buffer ulong[4] 5 7 5 5
arg_out: 0 buffer ulong[4] 0 3 0 2

[test]
name: mod maximum by others
kernel_name: mod_ulong
global_size: 4 0 0
arg_in:  1 buffer ulong[4] \
    18446744073709551615 18446744073709551615 18446744073709551615 18446744073709551615
arg_in:  2 buffer ulong[4] 1 2 10 18446744073709551615
arg_out: 0 buffer ulong[4] 0 1 5 0

[test]
name: mod top bit set in the divisor
kernel_name: mod_ulong
global_size: 3 0 0
arg_in:  1 buffer ulong[3] 18446744073709551615 18446744073709551614 9223372036854775807
arg_in:  2 buffer ulong[3] 9223372036854775808 18446744073709551615 9223372036854775808
arg_out: 0 buffer ulong[3] 9223372036854775807 18446744073709551614 9223372036854775807

[test]
name: mod either side of a large multiple
kernel_name: mod_ulong
global_size: 2 0 0
arg_in:  1 buffer ulong[2] 18446744073709551606 18446744073709551607
arg_in:  2 buffer ulong[2] 4294967293 4294967293
arg_out: 0 buffer ulong[2] 4294967292 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_ulong
arg_in:  1 ulong 0
arg_out: 0 buffer ulong[7] 0 0 1 1 18446744073709551615 18446744073709551615 0

[test]
name: unary a small value
kernel_name: unary_ulong
arg_in:  1 ulong 42
arg_out: 0 buffer ulong[7] 42 18446744073709551574 43 43 41 41 42

[test]
name: unary the maximum
kernel_name: unary_ulong
arg_in:  1 ulong 18446744073709551615
arg_out: 0 buffer ulong[7] \
    18446744073709551615 1 0 0 18446744073709551614 18446744073709551614 18446744073709551615

## Bit operations, shifts and comparisons. A shift count is taken modulo 64.

[test]
name: bits mixed patterns
kernel_name: bits_ulong
arg_in:  2 ulong 0xa5c3e1f00f1e3c5a
arg_in:  3 ulong 0x6699cc3355aa0ff0
arg_in:  4 uint 3
arg_out: 0 buffer ulong[6] \
    0x2481c030050a0c50 0xe7dbedf35fbe3ffa 0xc35a2dc35ab433aa 0x5a3c1e0ff0e1c3a5 \
    0x2e1f0f8078f1e2d0 0x14b87c3e01e3c78b
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits shifted by zero
kernel_name: bits_ulong
arg_in:  2 ulong 0x6699cc3355aa0ff0
arg_in:  3 ulong 0xa5c3e1f00f1e3c5a
arg_in:  4 uint 0
arg_out: 0 buffer ulong[6] \
    0x2481c030050a0c50 0xe7dbedf35fbe3ffa 0xc35a2dc35ab433aa 0x996633ccaa55f00f \
    0x6699cc3355aa0ff0 0x6699cc3355aa0ff0
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_ulong
arg_in:  2 ulong 0x8000000000000000
arg_in:  3 ulong 0x1
arg_in:  4 uint 63
arg_out: 0 buffer ulong[6] 0x0 0x8000000000000001 0x8000000000000001 0x7fffffffffffffff 0x0 0x1
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits equal operands and a count past the width
kernel_name: bits_ulong
arg_in:  2 ulong 0xa5c3e1f00f1e3c5a
arg_in:  3 ulong 0xa5c3e1f00f1e3c5a
arg_in:  4 uint 65
arg_out: 0 buffer ulong[6] \
    0xa5c3e1f00f1e3c5a 0xa5c3e1f00f1e3c5a 0x0 0x5a3c1e0ff0e1c3a5 0x4b87c3e01e3c78b4 \
    0x52e1f0f8078f1e2d
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_ulong(global ulong *r, global const ulong *a, global const ulong *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_ulong(global ulong *r, global const ulong *a, global const ulong *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_ulong(global ulong *r, global const ulong *a, global const ulong *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_ulong(global ulong *r, global const ulong *a, global const ulong *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_ulong(global ulong *r, global const ulong *a, global const ulong *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_ulong(global ulong *r, ulong a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_ulong(global ulong *r, global int *holds, ulong a, ulong b, uint count) {
    r[0] = a & b;
    r[1] = a | b;
    r[2] = a ^ b;
    r[3] = ~a;
    r[4] = a << count;
    r[5] = a >> count;
    holds[0] = a == b;
    holds[1] = a != b;
    holds[2] = a < b;
    holds[3] = a <= b;
    holds[4] = a > b;
    holds[5] = a >= b;
}

// The device's own operators on long. `/` rounds toward zero and `%` takes the sign of the
// dividend.
//
// No case divides by zero or overflows: OpenCL leaves both open.

/*!
[config]
name: Operators on long

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_long
global_size: 3 0 0
arg_in:  1 buffer long[3] 0 1 40
arg_in:  2 buffer long[3] 0 2 2
arg_out: 0 buffer long[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_long
global_size: 2 0 0
arg_in:  1 buffer long[2] 4294967295 4294967295
arg_in:  2 buffer long[2] 1 4294967295
arg_out: 0 buffer long[2] 4294967296 8589934590

[test]
name: add mixed signs
kernel_name: add_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 7 -7 -7 7
arg_in:  2 buffer long[4] -3 3 -3 -7
arg_out: 0 buffer long[4] 4 -4 -10 0

[test]
name: add extremes
kernel_name: add_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    9223372036854775807 9223372036854775806 -9223372036854775807 -9223372036854775808
arg_in:  2 buffer long[4] -9223372036854775808 1 -1 0
arg_out: 0 buffer long[4] -1 9223372036854775807 -9223372036854775808 -9223372036854775808

[test]
name: sub small values
kernel_name: sub_long
global_size: 3 0 0
arg_in:  1 buffer long[3] 0 5 42
arg_in:  2 buffer long[3] 0 3 42
arg_out: 0 buffer long[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_long
global_size: 2 0 0
arg_in:  1 buffer long[2] 4294967296 8589934592
arg_in:  2 buffer long[2] 1 4294967297
arg_out: 0 buffer long[2] 4294967295 4294967295

[test]
name: sub mixed signs
kernel_name: sub_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 7 -7 -7 3
arg_in:  2 buffer long[4] -3 3 -3 7
arg_out: 0 buffer long[4] 10 -10 -4 -4

[test]
name: sub extremes
kernel_name: sub_long
global_size: 4 0 0
arg_in:  1 buffer long[4] -1 -1 -9223372036854775808 0
arg_in:  2 buffer long[4] \
    9223372036854775807 -9223372036854775808 -9223372036854775808 9223372036854775807
arg_out: 0 buffer long[4] -9223372036854775808 9223372036854775807 0 -9223372036854775807

[test]
name: mul by zero and one
kernel_name: mul_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 9223372036854775807 0 9223372036854775807 1
arg_in:  2 buffer long[4] 0 9223372036854775807 1 9223372036854775807
arg_out: 0 buffer long[4] 0 0 9223372036854775807 9223372036854775807

[test]
name: mul largest square that fits
kernel_name: mul_long
arg_in:  1 buffer long[1] 3037000499
arg_in:  2 buffer long[1] 3037000499
arg_out: 0 buffer long[1] 9223372030926249001

[test]
name: mul mixed signs
kernel_name: mul_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 6 6 -6 -6
arg_in:  2 buffer long[4] 7 -7 7 -7
arg_out: 0 buffer long[4] 42 -42 -42 42

[test]
name: mul extremes
kernel_name: mul_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    -9223372036854775808 9223372036854775807 -4611686018427387904 4611686018427387904
arg_in:  2 buffer long[4] 1 -1 2 -2
arg_out: 0 buffer long[4] \
    -9223372036854775808 -9223372036854775807 -9223372036854775808 -9223372036854775808

## Division

[test]
name: div every sign pairing
kernel_name: div_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 47 47 -47 -47
arg_in:  2 buffer long[4] 5 -5 5 -5
arg_out: 0 buffer long[4] 9 -9 -9 9

[test]
name: div minimum by others
kernel_name: div_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    -9223372036854775808 -9223372036854775808 -9223372036854775808 -9223372036854775808
arg_in:  2 buffer long[4] 1 3 -2 9223372036854775807
arg_out: 0 buffer long[4] -9223372036854775808 -3074457345618258602 4611686018427387904 -1

[test]
name: div by the minimum
kernel_name: div_long
global_size: 3 0 0
arg_in:  1 buffer long[3] 9223372036854775807 -1 -9223372036854775808
arg_in:  2 buffer long[3] -9223372036854775808 -9223372036854775808 -9223372036854775808
arg_out: 0 buffer long[3] 0 0 1

[test]
name: div maximum by others
kernel_name: div_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    9223372036854775807 9223372036854775807 9223372036854775807 9223372036854775807
arg_in:  2 buffer long[4] -1 2 -10 9223372036854775807
arg_out: 0 buffer long[4] -9223372036854775807 4611686018427387903 -922337203685477580 1

[test]
name: div either side of a large multiple
kernel_name: div_long
global_size: 2 0 0
arg_in:  1 buffer long[2] 9223372034707292156 9223372034707292157
arg_in:  2 buffer long[2] 4294967293 4294967293
arg_out: 0 buffer long[2] 2147483648 2147483649

## Remainder

[test]
name: mod every sign pairing
kernel_name: mod_long
global_size: 4 0 0
arg_in:  1 buffer long[4] 47 47 -47 -47
arg_in:  2 buffer long[4] 5 -5 5 -5
arg_out: 0 buffer long[4] 2 2 -2 -2

[test]
name: mod minimum by others
kernel_name: mod_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    -9223372036854775808 -9223372036854775808 -9223372036854775808 -9223372036854775808
arg_in:  2 buffer long[4] 1 3 -2 9223372036854775807
arg_out: 0 buffer long[4] 0 -2 0 -1

[test]
name: mod by the minimum
kernel_name: mod_long
global_size: 3 0 0
arg_in:  1 buffer long[3] 9223372036854775807 -1 -9223372036854775808
arg_in:  2 buffer long[3] -9223372036854775808 -9223372036854775808 -9223372036854775808
arg_out: 0 buffer long[3] 9223372036854775807 -1 0

[test]
name: mod maximum by others
kernel_name: mod_long
global_size: 4 0 0
arg_in:  1 buffer long[4] \
    9223372036854775807 9223372036854775807 9223372036854775807 9223372036854775807
arg_in:  2 buffer long[4] -1 2 -10 9223372036854775807
arg_out: 0 buffer long[4] 0 1 7 0

[test]
name: mod either side of a large multiple
kernel_name: mod_long
global_size: 2 0 0
arg_in:  1 buffer long[2] 9223372034707292156 9223372034707292157
arg_in:  2 buffer long[2] 4294967293 4294967293
arg_out: 0 buffer long[2] 4294967292 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_long
arg_in:  1 long 0
arg_out: 0 buffer long[7] 0 0 1 1 -1 -1 0

[test]
name: unary a small value
kernel_name: unary_long
arg_in:  1 long 42
arg_out: 0 buffer long[7] 42 -42 43 43 41 41 42

[test]
name: unary a negative value
kernel_name: unary_long
arg_in:  1 long -42
arg_out: 0 buffer long[7] -42 42 -41 -41 -43 -43 -42

[test]
name: unary next to the minimum
kernel_name: unary_long
arg_in:  1 long -9223372036854775807
arg_out: 0 buffer long[7] \
    -9223372036854775807 9223372036854775807 -9223372036854775806 -9223372036854775806 \
    -9223372036854775808 -9223372036854775808 -9223372036854775807

[test]
name: unary next to the maximum
kernel_name: unary_long
arg_in:  1 long 9223372036854775806
arg_out: 0 buffer long[7] \
    9223372036854775806 -9223372036854775806 9223372036854775807 9223372036854775807 \
    9223372036854775805 9223372036854775805 9223372036854775806

## Bit operations, shifts and comparisons. A shift count is taken modulo 64.

[test]
name: bits mixed patterns
kernel_name: bits_long
arg_in:  2 long -6502105015830823846
arg_in:  3 long 7393164784157986800
arg_in:  4 uint 3
arg_out: 0 buffer ulong[6] \
    0x2481c030050a0c50 0xe7dbedf35fbe3ffa 0xc35a2dc35ab433aa 0x5a3c1e0ff0e1c3a5 \
    0x2e1f0f8078f1e2d0 0xf4b87c3e01e3c78b
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits shifted by zero
kernel_name: bits_long
arg_in:  2 long 7393164784157986800
arg_in:  3 long -6502105015830823846
arg_in:  4 uint 0
arg_out: 0 buffer ulong[6] \
    0x2481c030050a0c50 0xe7dbedf35fbe3ffa 0xc35a2dc35ab433aa 0x996633ccaa55f00f \
    0x6699cc3355aa0ff0 0x6699cc3355aa0ff0
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_long
arg_in:  2 long -9223372036854775808
arg_in:  3 long 1
arg_in:  4 uint 63
arg_out: 0 buffer ulong[6] \
    0x0 0x8000000000000001 0x8000000000000001 0x7fffffffffffffff 0x0 0xffffffffffffffff
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits equal operands and a count past the width
kernel_name: bits_long
arg_in:  2 long -6502105015830823846
arg_in:  3 long -6502105015830823846
arg_in:  4 uint 65
arg_out: 0 buffer ulong[6] \
    0xa5c3e1f00f1e3c5a 0xa5c3e1f00f1e3c5a 0x0 0x5a3c1e0ff0e1c3a5 0x4b87c3e01e3c78b4 \
    0xd2e1f0f8078f1e2d
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_long(global long *r, global const long *a, global const long *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_long(global long *r, global const long *a, global const long *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_long(global long *r, global const long *a, global const long *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_long(global long *r, global const long *a, global const long *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_long(global long *r, global const long *a, global const long *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_long(global long *r, long a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_long(global ulong *r, global int *holds, long a, long b, uint count) {
    r[0] = a & b;
    r[1] = a | b;
    r[2] = a ^ b;
    r[3] = ~a;
    r[4] = (ulong)a << count;
    r[5] = a >> count;
    holds[0] = a == b;
    holds[1] = a != b;
    holds[2] = a < b;
    holds[3] = a <= b;
    holds[4] = a > b;
    holds[5] = a >= b;
}

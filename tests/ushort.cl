// The device's own operators on ushort. Results wrap modulo 2^16.
//
// No case divides by zero, which OpenCL leaves open. Nor does a product pass INT_MAX, since ushort
// is multiplied as int.

/*!
[config]
name: Operators on ushort

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 0 1 40
arg_in:  2 buffer ushort[3] 0 2 2
arg_out: 0 buffer ushort[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_ushort
global_size: 2 0 0
arg_in:  1 buffer ushort[2] 255 255
arg_in:  2 buffer ushort[2] 1 255
arg_out: 0 buffer ushort[2] 256 510

[test]
name: add wraps past the maximum
kernel_name: add_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 65535 65535 32768
arg_in:  2 buffer ushort[3] 1 65535 32768
arg_out: 0 buffer ushort[3] 0 65534 0

[test]
name: sub small values
kernel_name: sub_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 0 5 42
arg_in:  2 buffer ushort[3] 0 3 42
arg_out: 0 buffer ushort[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_ushort
global_size: 2 0 0
arg_in:  1 buffer ushort[2] 256 512
arg_in:  2 buffer ushort[2] 1 257
arg_out: 0 buffer ushort[2] 255 255

[test]
name: sub wraps below zero
kernel_name: sub_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 0 0 3
arg_in:  2 buffer ushort[3] 1 65535 7
arg_out: 0 buffer ushort[3] 65535 1 65532

[test]
name: mul by zero and one
kernel_name: mul_ushort
global_size: 4 0 0
arg_in:  1 buffer ushort[4] 65535 0 65535 1
arg_in:  2 buffer ushort[4] 0 65535 1 65535
arg_out: 0 buffer ushort[4] 0 0 65535 65535

[test]
name: mul largest square that fits
kernel_name: mul_ushort
arg_in:  1 buffer ushort[1] 255
arg_in:  2 buffer ushort[1] 255
arg_out: 0 buffer ushort[1] 65025

[test]
name: mul wraps past the maximum
kernel_name: mul_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 256 65535 65535
arg_in:  2 buffer ushort[3] 256 2 32767
arg_out: 0 buffer ushort[3] 0 65534 32769

## Division

[test]
name: div small values
kernel_name: div_ushort
global_size: 4 0 0
arg_in:  1 buffer ushort[4] 0 3 45 47
arg_in:  2 buffer ushort[4] 5 7 5 5
arg_out: 0 buffer ushort[4] 0 0 9 9

[test]
name: div maximum by others
kernel_name: div_ushort
global_size: 4 0 0
arg_in:  1 buffer ushort[4] 65535 65535 65535 65535
arg_in:  2 buffer ushort[4] 1 2 10 65535
arg_out: 0 buffer ushort[4] 65535 32767 6553 1

[test]
name: div top bit set in the divisor
kernel_name: div_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 65535 65534 32767
arg_in:  2 buffer ushort[3] 32768 65535 32768
arg_out: 0 buffer ushort[3] 1 0 0

[test]
name: div either side of a large multiple
kernel_name: div_ushort
global_size: 2 0 0
arg_in:  1 buffer ushort[2] 65526 65527
arg_in:  2 buffer ushort[2] 253 253
arg_out: 0 buffer ushort[2] 258 259

## Remainder

[test]
name: mod small values
kernel_name: mod_ushort
global_size: 4 0 0
arg_in:  1 buffer ushort[4] 0 3 45 47
arg_in:  2 buffer ushort[4] 5 7 5 5
arg_out: 0 buffer ushort[4] 0 3 0 2

[test]
name: mod maximum by others
kernel_name: mod_ushort
global_size: 4 0 0
arg_in:  1 buffer ushort[4] 65535 65535 65535 65535
arg_in:  2 buffer ushort[4] 1 2 10 65535
arg_out: 0 buffer ushort[4] 0 1 5 0

[test]
name: mod top bit set in the divisor
kernel_name: mod_ushort
global_size: 3 0 0
arg_in:  1 buffer ushort[3] 65535 65534 32767
arg_in:  2 buffer ushort[3] 32768 65535 32768
arg_out: 0 buffer ushort[3] 32767 65534 32767

[test]
name: mod either side of a large multiple
kernel_name: mod_ushort
global_size: 2 0 0
arg_in:  1 buffer ushort[2] 65526 65527
arg_in:  2 buffer ushort[2] 253 253
arg_out: 0 buffer ushort[2] 252 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_ushort
arg_in:  1 ushort 0
arg_out: 0 buffer ushort[7] 0 0 1 1 65535 65535 0

[test]
name: unary a small value
kernel_name: unary_ushort
arg_in:  1 ushort 42
arg_out: 0 buffer ushort[7] 42 65494 43 43 41 41 42

[test]
name: unary the maximum
kernel_name: unary_ushort
arg_in:  1 ushort 65535
arg_out: 0 buffer ushort[7] 65535 1 0 0 65534 65534 65535

## Bit operations, shifts and comparisons. A shift count is taken modulo 32, the width of the
## promoted operand.

[test]
name: bits mixed patterns
kernel_name: bits_ushort
arg_in:  2 ushort 0xa5c3
arg_in:  3 ushort 0x6699
arg_in:  4 uint 3
arg_out: 0 buffer ushort[6] 0x2481 0xe7db 0xc35a 0x5a3c 0x2e18 0x14b8
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits shifted by zero
kernel_name: bits_ushort
arg_in:  2 ushort 0x6699
arg_in:  3 ushort 0xa5c3
arg_in:  4 uint 0
arg_out: 0 buffer ushort[6] 0x2481 0xe7db 0xc35a 0x9966 0x6699 0x6699
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_ushort
arg_in:  2 ushort 0x8000
arg_in:  3 ushort 0x1
arg_in:  4 uint 15
arg_out: 0 buffer ushort[6] 0x0 0x8001 0x8001 0x7fff 0x0 0x1
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits equal operands and a count past the width
kernel_name: bits_ushort
arg_in:  2 ushort 0xa5c3
arg_in:  3 ushort 0xa5c3
arg_in:  4 uint 17
arg_out: 0 buffer ushort[6] 0xa5c3 0xa5c3 0x0 0x5a3c 0x0 0x0
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_ushort(global ushort *r, global const ushort *a, global const ushort *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_ushort(global ushort *r, global const ushort *a, global const ushort *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_ushort(global ushort *r, global const ushort *a, global const ushort *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_ushort(global ushort *r, global const ushort *a, global const ushort *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_ushort(global ushort *r, global const ushort *a, global const ushort *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_ushort(global ushort *r, ushort a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_ushort(global ushort *r, global int *holds, ushort a, ushort b, uint count) {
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

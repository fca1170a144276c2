// The device's own operators on uchar. Results wrap modulo 2^8.
//
// No case divides by zero, which OpenCL leaves open.

/*!
[config]
name: Operators on uchar

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 0 1 40
arg_in:  2 buffer uchar[3] 0 2 2
arg_out: 0 buffer uchar[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_uchar
global_size: 2 0 0
arg_in:  1 buffer uchar[2] 15 15
arg_in:  2 buffer uchar[2] 1 15
arg_out: 0 buffer uchar[2] 16 30

[test]
name: add wraps past the maximum
kernel_name: add_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 255 255 128
arg_in:  2 buffer uchar[3] 1 255 128
arg_out: 0 buffer uchar[3] 0 254 0

[test]
name: sub small values
kernel_name: sub_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 0 5 42
arg_in:  2 buffer uchar[3] 0 3 42
arg_out: 0 buffer uchar[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_uchar
global_size: 2 0 0
arg_in:  1 buffer uchar[2] 16 32
arg_in:  2 buffer uchar[2] 1 17
arg_out: 0 buffer uchar[2] 15 15

[test]
name: sub wraps below zero
kernel_name: sub_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 0 0 3
arg_in:  2 buffer uchar[3] 1 255 7
arg_out: 0 buffer uchar[3] 255 1 252

[test]
name: mul by zero and one
kernel_name: mul_uchar
global_size: 4 0 0
arg_in:  1 buffer uchar[4] 255 0 255 1
arg_in:  2 buffer uchar[4] 0 255 1 255
arg_out: 0 buffer uchar[4] 0 0 255 255

[test]
name: mul largest square that fits
kernel_name: mul_uchar
arg_in:  1 buffer uchar[1] 15
arg_in:  2 buffer uchar[1] 15
arg_out: 0 buffer uchar[1] 225

[test]
name: mul wraps past the maximum
kernel_name: mul_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 16 255 255
arg_in:  2 buffer uchar[3] 16 2 255
arg_out: 0 buffer uchar[3] 0 254 1

## Division

[test]
name: div small values
kernel_name: div_uchar
global_size: 4 0 0
arg_in:  1 buffer uchar[4] 0 3 45 47
arg_in:  2 buffer uchar[4] 5 7 5 5
arg_out: 0 buffer uchar[4] 0 0 9 9

[test]
name: div maximum by others
kernel_name: div_uchar
global_size: 4 0 0
arg_in:  1 buffer uchar[4] 255 255 255 255
arg_in:  2 buffer uchar[4] 1 2 10 255
arg_out: 0 buffer uchar[4] 255 127 25 1

[test]
name: div top bit set in the divisor
kernel_name: div_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 255 254 127
arg_in:  2 buffer uchar[3] 128 255 128
arg_out: 0 buffer uchar[3] 1 0 0

[test]
name: div either side of a large multiple
kernel_name: div_uchar
global_size: 2 0 0
arg_in:  1 buffer uchar[2] 246 247
arg_in:  2 buffer uchar[2] 13 13
arg_out: 0 buffer uchar[2] 18 19

## Remainder

[test]
name: mod small values
kernel_name: mod_uchar
global_size: 4 0 0
arg_in:  1 buffer uchar[4] 0 3 45 47
arg_in:  2 buffer uchar[4] 5 7 5 5
arg_out: 0 buffer uchar[4] 0 3 0 2

[test]
name: mod maximum by others
kernel_name: mod_uchar
global_size: 4 0 0
arg_in:  1 buffer uchar[4] 255 255 255 255
arg_in:  2 buffer uchar[4] 1 2 10 255
arg_out: 0 buffer uchar[4] 0 1 5 0

[test]
name: mod top bit set in the divisor
kernel_name: mod_uchar
global_size: 3 0 0
arg_in:  1 buffer uchar[3] 255 254 127
arg_in:  2 buffer uchar[3] 128 255 128
arg_out: 0 buffer uchar[3] 127 254 127

[test]
name: mod either side of a large multiple
kernel_name: mod_uchar
global_size: 2 0 0
arg_in:  1 buffer uchar[2] 246 247
arg_in:  2 buffer uchar[2] 13 13
arg_out: 0 buffer uchar[2] 12 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_uchar
arg_in:  1 uchar 0
arg_out: 0 buffer uchar[7] 0 0 1 1 255 255 0

[test]
name: unary a small value
kernel_name: unary_uchar
arg_in:  1 uchar 42
arg_out: 0 buffer uchar[7] 42 214 43 43 41 41 42

[test]
name: unary the maximum
kernel_name: unary_uchar
arg_in:  1 uchar 255
arg_out: 0 buffer uchar[7] 255 1 0 0 254 254 255

## Bit operations, shifts and comparisons. A shift count is taken modulo 32, the width of the
## promoted operand.

[test]
name: bits mixed patterns
kernel_name: bits_uchar
arg_in:  2 uchar 0xa5
arg_in:  3 uchar 0x66
arg_in:  4 uint 3
arg_out: 0 buffer uchar[6] 0x24 0xe7 0xc3 0x5a 0x28 0x14
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits shifted by zero
kernel_name: bits_uchar
arg_in:  2 uchar 0x66
arg_in:  3 uchar 0xa5
arg_in:  4 uint 0
arg_out: 0 buffer uchar[6] 0x24 0xe7 0xc3 0x99 0x66 0x66
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_uchar
arg_in:  2 uchar 0x80
arg_in:  3 uchar 0x1
arg_in:  4 uint 7
arg_out: 0 buffer uchar[6] 0x0 0x81 0x81 0x7f 0x0 0x1
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits equal operands and a count past the width
kernel_name: bits_uchar
arg_in:  2 uchar 0xa5
arg_in:  3 uchar 0xa5
arg_in:  4 uint 9
arg_out: 0 buffer uchar[6] 0xa5 0xa5 0x0 0x5a 0x0 0x0
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_uchar(global uchar *r, global const uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_uchar(global uchar *r, global const uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_uchar(global uchar *r, global const uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_uchar(global uchar *r, global const uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_uchar(global uchar *r, global const uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_uchar(global uchar *r, uchar a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_uchar(global uchar *r, global int *holds, uchar a, uchar b, uint count) {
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

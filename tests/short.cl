// The device's own operators on short. `/` rounds toward zero and `%` takes the sign of the
// dividend.
//
// No case divides by zero or overflows: OpenCL leaves both open.

/*!
[config]
name: Operators on short

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_short
global_size: 3 0 0
arg_in:  1 buffer short[3] 0 1 40
arg_in:  2 buffer short[3] 0 2 2
arg_out: 0 buffer short[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_short
global_size: 2 0 0
arg_in:  1 buffer short[2] 255 255
arg_in:  2 buffer short[2] 1 255
arg_out: 0 buffer short[2] 256 510

[test]
name: add mixed signs
kernel_name: add_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 7 -7 -7 7
arg_in:  2 buffer short[4] -3 3 -3 -7
arg_out: 0 buffer short[4] 4 -4 -10 0

[test]
name: add extremes
kernel_name: add_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 32767 32766 -32767 -32768
arg_in:  2 buffer short[4] -32768 1 -1 0
arg_out: 0 buffer short[4] -1 32767 -32768 -32768

[test]
name: sub small values
kernel_name: sub_short
global_size: 3 0 0
arg_in:  1 buffer short[3] 0 5 42
arg_in:  2 buffer short[3] 0 3 42
arg_out: 0 buffer short[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_short
global_size: 2 0 0
arg_in:  1 buffer short[2] 256 512
arg_in:  2 buffer short[2] 1 257
arg_out: 0 buffer short[2] 255 255

[test]
name: sub mixed signs
kernel_name: sub_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 7 -7 -7 3
arg_in:  2 buffer short[4] -3 3 -3 7
arg_out: 0 buffer short[4] 10 -10 -4 -4

[test]
name: sub extremes
kernel_name: sub_short
global_size: 4 0 0
arg_in:  1 buffer short[4] -1 -1 -32768 0
arg_in:  2 buffer short[4] 32767 -32768 -32768 32767
arg_out: 0 buffer short[4] -32768 32767 0 -32767

[test]
name: mul by zero and one
kernel_name: mul_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 32767 0 32767 1
arg_in:  2 buffer short[4] 0 32767 1 32767
arg_out: 0 buffer short[4] 0 0 32767 32767

[test]
name: mul largest square that fits
kernel_name: mul_short
arg_in:  1 buffer short[1] 181
arg_in:  2 buffer short[1] 181
arg_out: 0 buffer short[1] 32761

[test]
name: mul mixed signs
kernel_name: mul_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 6 6 -6 -6
arg_in:  2 buffer short[4] 7 -7 7 -7
arg_out: 0 buffer short[4] 42 -42 -42 42

[test]
name: mul extremes
kernel_name: mul_short
global_size: 4 0 0
arg_in:  1 buffer short[4] -32768 32767 -16384 16384
arg_in:  2 buffer short[4] 1 -1 2 -2
arg_out: 0 buffer short[4] -32768 -32767 -32768 -32768

## Division

[test]
name: div every sign pairing
kernel_name: div_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 47 47 -47 -47
arg_in:  2 buffer short[4] 5 -5 5 -5
arg_out: 0 buffer short[4] 9 -9 -9 9

[test]
name: div minimum by others
kernel_name: div_short
global_size: 4 0 0
arg_in:  1 buffer short[4] -32768 -32768 -32768 -32768
arg_in:  2 buffer short[4] 1 3 -2 32767
arg_out: 0 buffer short[4] -32768 -10922 16384 -1

[test]
name: div by the minimum
kernel_name: div_short
global_size: 3 0 0
arg_in:  1 buffer short[3] 32767 -1 -32768
arg_in:  2 buffer short[3] -32768 -32768 -32768
arg_out: 0 buffer short[3] 0 0 1

[test]
name: div maximum by others
kernel_name: div_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 32767 32767 32767 32767
arg_in:  2 buffer short[4] -1 2 -10 32767
arg_out: 0 buffer short[4] -32767 16383 -3276 1

[test]
name: div either side of a large multiple
kernel_name: div_short
global_size: 2 0 0
arg_in:  1 buffer short[2] 32636 32637
arg_in:  2 buffer short[2] 253 253
arg_out: 0 buffer short[2] 128 129

## Remainder

[test]
name: mod every sign pairing
kernel_name: mod_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 47 47 -47 -47
arg_in:  2 buffer short[4] 5 -5 5 -5
arg_out: 0 buffer short[4] 2 2 -2 -2

[test]
name: mod minimum by others
kernel_name: mod_short
global_size: 4 0 0
arg_in:  1 buffer short[4] -32768 -32768 -32768 -32768
arg_in:  2 buffer short[4] 1 3 -2 32767
arg_out: 0 buffer short[4] 0 -2 0 -1

[test]
name: mod by the minimum
kernel_name: mod_short
global_size: 3 0 0
arg_in:  1 buffer short[3] 32767 -1 -32768
arg_in:  2 buffer short[3] -32768 -32768 -32768
arg_out: 0 buffer short[3] 32767 -1 0

[test]
name: mod maximum by others
kernel_name: mod_short
global_size: 4 0 0
arg_in:  1 buffer short[4] 32767 32767 32767 32767
arg_in:  2 buffer short[4] -1 2 -10 32767
arg_out: 0 buffer short[4] 0 1 7 0

[test]
name: mod either side of a large multiple
kernel_name: mod_short
global_size: 2 0 0
arg_in:  1 buffer short[2] 32636 32637
arg_in:  2 buffer short[2] 253 253
arg_out: 0 buffer short[2] 252 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_short
arg_in:  1 short 0
arg_out: 0 buffer short[7] 0 0 1 1 -1 -1 0

[test]
name: unary a small value
kernel_name: unary_short
arg_in:  1 short 42
arg_out: 0 buffer short[7] 42 -42 43 43 41 41 42

[test]
name: unary a negative value
kernel_name: unary_short
arg_in:  1 short -42
arg_out: 0 buffer short[7] -42 42 -41 -41 -43 -43 -42

[test]
name: unary next to the minimum
kernel_name: unary_short
arg_in:  1 short -32767
arg_out: 0 buffer short[7] -32767 32767 -32766 -32766 -32768 -32768 -32767

[test]
name: unary next to the maximum
kernel_name: unary_short
arg_in:  1 short 32766
arg_out: 0 buffer short[7] 32766 -32766 32767 32767 32765 32765 32766

## Bit operations, shifts and comparisons. A shift count is taken modulo 32, the width of the
## promoted operand.

[test]
name: bits mixed patterns
kernel_name: bits_short
arg_in:  2 short -23101
arg_in:  3 short 26265
arg_in:  4 uint 3
arg_out: 0 buffer ushort[6] 0x2481 0xe7db 0xc35a 0x5a3c 0x2e18 0xf4b8
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits shifted by zero
kernel_name: bits_short
arg_in:  2 short 26265
arg_in:  3 short -23101
arg_in:  4 uint 0
arg_out: 0 buffer ushort[6] 0x2481 0xe7db 0xc35a 0x9966 0x6699 0x6699
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_short
arg_in:  2 short -32768
arg_in:  3 short 1
arg_in:  4 uint 15
arg_out: 0 buffer ushort[6] 0x0 0x8001 0x8001 0x7fff 0x0 0xffff
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits equal operands and a count past the width
kernel_name: bits_short
arg_in:  2 short -23101
arg_in:  3 short -23101
arg_in:  4 uint 17
arg_out: 0 buffer ushort[6] 0xa5c3 0xa5c3 0x0 0x5a3c 0x0 0xffff
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_short(global short *r, global const short *a, global const short *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_short(global short *r, global const short *a, global const short *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_short(global short *r, global const short *a, global const short *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_short(global short *r, global const short *a, global const short *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_short(global short *r, global const short *a, global const short *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_short(global short *r, short a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_short(global ushort *r, global int *holds, short a, short b, uint count) {
    r[0] = a & b;
    r[1] = a | b;
    r[2] = a ^ b;
    r[3] = ~a;
    r[4] = (ushort)a << count;
    r[5] = a >> count;
    holds[0] = a == b;
    holds[1] = a != b;
    holds[2] = a < b;
    holds[3] = a <= b;
    holds[4] = a > b;
    holds[5] = a >= b;
}

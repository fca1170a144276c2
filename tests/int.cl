// The device's own operators on int. `/` rounds toward zero and `%` takes the sign of the dividend.
//
// No case divides by zero or overflows: OpenCL leaves both open.

/*!
[config]
name: Operators on int

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_int
global_size: 3 0 0
arg_in:  1 buffer int[3] 0 1 40
arg_in:  2 buffer int[3] 0 2 2
arg_out: 0 buffer int[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_int
global_size: 2 0 0
arg_in:  1 buffer int[2] 65535 65535
arg_in:  2 buffer int[2] 1 65535
arg_out: 0 buffer int[2] 65536 131070

[test]
name: add mixed signs
kernel_name: add_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 7 -7 -7 7
arg_in:  2 buffer int[4] -3 3 -3 -7
arg_out: 0 buffer int[4] 4 -4 -10 0

[test]
name: add extremes
kernel_name: add_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 2147483647 2147483646 -2147483647 -2147483648
arg_in:  2 buffer int[4] -2147483648 1 -1 0
arg_out: 0 buffer int[4] -1 2147483647 -2147483648 -2147483648

[test]
name: sub small values
kernel_name: sub_int
global_size: 3 0 0
arg_in:  1 buffer int[3] 0 5 42
arg_in:  2 buffer int[3] 0 3 42
arg_out: 0 buffer int[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_int
global_size: 2 0 0
arg_in:  1 buffer int[2] 65536 131072
arg_in:  2 buffer int[2] 1 65537
arg_out: 0 buffer int[2] 65535 65535

[test]
name: sub mixed signs
kernel_name: sub_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 7 -7 -7 3
arg_in:  2 buffer int[4] -3 3 -3 7
arg_out: 0 buffer int[4] 10 -10 -4 -4

[test]
name: sub extremes
kernel_name: sub_int
global_size: 4 0 0
arg_in:  1 buffer int[4] -1 -1 -2147483648 0
arg_in:  2 buffer int[4] 2147483647 -2147483648 -2147483648 2147483647
arg_out: 0 buffer int[4] -2147483648 2147483647 0 -2147483647

[test]
name: mul by zero and one
kernel_name: mul_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 2147483647 0 2147483647 1
arg_in:  2 buffer int[4] 0 2147483647 1 2147483647
arg_out: 0 buffer int[4] 0 0 2147483647 2147483647

[test]
name: mul largest square that fits
kernel_name: mul_int
arg_in:  1 buffer int[1] 46340
arg_in:  2 buffer int[1] 46340
arg_out: 0 buffer int[1] 2147395600

[test]
name: mul mixed signs
kernel_name: mul_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 6 6 -6 -6
arg_in:  2 buffer int[4] 7 -7 7 -7
arg_out: 0 buffer int[4] 42 -42 -42 42

[test]
name: mul extremes
kernel_name: mul_int
global_size: 4 0 0
arg_in:  1 buffer int[4] -2147483648 2147483647 -1073741824 1073741824
arg_in:  2 buffer int[4] 1 -1 2 -2
arg_out: 0 buffer int[4] -2147483648 -2147483647 -2147483648 -2147483648

## Division

[test]
name: div every sign pairing
kernel_name: div_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 47 47 -47 -47
arg_in:  2 buffer int[4] 5 -5 5 -5
arg_out: 0 buffer int[4] 9 -9 -9 9

[test]
name: div minimum by others
kernel_name: div_int
global_size: 4 0 0
arg_in:  1 buffer int[4] -2147483648 -2147483648 -2147483648 -2147483648
arg_in:  2 buffer int[4] 1 3 -2 2147483647
arg_out: 0 buffer int[4] -2147483648 -715827882 1073741824 -1

[test]
name: div by the minimum
kernel_name: div_int
global_size: 3 0 0
arg_in:  1 buffer int[3] 2147483647 -1 -2147483648
arg_in:  2 buffer int[3] -2147483648 -2147483648 -2147483648
arg_out: 0 buffer int[3] 0 0 1

[test]
name: div maximum by others
kernel_name: div_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 2147483647 2147483647 2147483647 2147483647
arg_in:  2 buffer int[4] -1 2 -10 2147483647
arg_out: 0 buffer int[4] -2147483647 1073741823 -214748364 1

[test]
name: div either side of a large multiple
kernel_name: div_int
global_size: 2 0 0
arg_in:  1 buffer int[2] 2147450876 2147450877
arg_in:  2 buffer int[2] 65533 65533
arg_out: 0 buffer int[2] 32768 32769

## Remainder

[test]
name: mod every sign pairing
kernel_name: mod_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 47 47 -47 -47
arg_in:  2 buffer int[4] 5 -5 5 -5
arg_out: 0 buffer int[4] 2 2 -2 -2

[test]
name: mod minimum by others
kernel_name: mod_int
global_size: 4 0 0
arg_in:  1 buffer int[4] -2147483648 -2147483648 -2147483648 -2147483648
arg_in:  2 buffer int[4] 1 3 -2 2147483647
arg_out: 0 buffer int[4] 0 -2 0 -1

[test]
name: mod by the minimum
kernel_name: mod_int
global_size: 3 0 0
arg_in:  1 buffer int[3] 2147483647 -1 -2147483648
arg_in:  2 buffer int[3] -2147483648 -2147483648 -2147483648
arg_out: 0 buffer int[3] 2147483647 -1 0

[test]
name: mod maximum by others
kernel_name: mod_int
global_size: 4 0 0
arg_in:  1 buffer int[4] 2147483647 2147483647 2147483647 2147483647
arg_in:  2 buffer int[4] -1 2 -10 2147483647
arg_out: 0 buffer int[4] 0 1 7 0

[test]
name: mod either side of a large multiple
kernel_name: mod_int
global_size: 2 0 0
arg_in:  1 buffer int[2] 2147450876 2147450877
arg_in:  2 buffer int[2] 65533 65533
arg_out: 0 buffer int[2] 65532 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_int
arg_in:  1 int 0
arg_out: 0 buffer int[7] 0 0 1 1 -1 -1 0

[test]
name: unary a small value
kernel_name: unary_int
arg_in:  1 int 42
arg_out: 0 buffer int[7] 42 -42 43 43 41 41 42

[test]
name: unary a negative value
kernel_name: unary_int
arg_in:  1 int -42
arg_out: 0 buffer int[7] -42 42 -41 -41 -43 -43 -42

[test]
name: unary next to the minimum
kernel_name: unary_int
arg_in:  1 int -2147483647
arg_out: 0 buffer int[7] \
    -2147483647 2147483647 -2147483646 -2147483646 -2147483648 -2147483648 -2147483647

[test]
name: unary next to the maximum
kernel_name: unary_int
arg_in:  1 int 2147483646
arg_out: 0 buffer int[7] 2147483646 -2147483646 2147483647 2147483647 2147483645 2147483645 2147483646

## Bit operations, shifts and comparisons. A shift count is taken modulo 32.

[test]
name: bits mixed patterns
kernel_name: bits_int
arg_in:  2 int -1513889296
arg_in:  3 int 1721355315
arg_in:  4 uint 3
arg_out: 0 buffer uint[6] 0x2481c030 0xe7dbedf3 0xc35a2dc3 0x5a3c1e0f 0x2e1f0f80 0xf4b87c3e
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits shifted by zero
kernel_name: bits_int
arg_in:  2 int 1721355315
arg_in:  3 int -1513889296
arg_in:  4 uint 0
arg_out: 0 buffer uint[6] 0x2481c030 0xe7dbedf3 0xc35a2dc3 0x996633cc 0x6699cc33 0x6699cc33
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_int
arg_in:  2 int -2147483648
arg_in:  3 int 1
arg_in:  4 uint 31
arg_out: 0 buffer uint[6] 0x0 0x80000001 0x80000001 0x7fffffff 0x0 0xffffffff
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits equal operands and a count past the width
kernel_name: bits_int
arg_in:  2 int -1513889296
arg_in:  3 int -1513889296
arg_in:  4 uint 33
arg_out: 0 buffer uint[6] 0xa5c3e1f0 0xa5c3e1f0 0x0 0x5a3c1e0f 0x4b87c3e0 0xd2e1f0f8
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_int(global int *r, int a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_int(global uint *r, global int *holds, int a, int b, uint count) {
    r[0] = a & b;
    r[1] = a | b;
    r[2] = a ^ b;
    r[3] = ~a;
    r[4] = (uint)a << count;
    r[5] = a >> count;
    holds[0] = a == b;
    holds[1] = a != b;
    holds[2] = a < b;
    holds[3] = a <= b;
    holds[4] = a > b;
    holds[5] = a >= b;
}

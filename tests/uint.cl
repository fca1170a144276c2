// The device's own operators on uint. Results wrap modulo 2^32.
//
// No case divides by zero, which OpenCL leaves open.

/*!
[config]
name: Operators on uint

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0 1 40
arg_in:  2 buffer uint[3] 0 2 2
arg_out: 0 buffer uint[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_uint
global_size: 2 0 0
arg_in:  1 buffer uint[2] 65535 65535
arg_in:  2 buffer uint[2] 1 65535
arg_out: 0 buffer uint[2] 65536 131070

[test]
name: add wraps past the maximum
kernel_name: add_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 4294967295 4294967295 2147483648
arg_in:  2 buffer uint[3] 1 4294967295 2147483648
arg_out: 0 buffer uint[3] 0 4294967294 0

[test]
name: sub small values
kernel_name: sub_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0 5 42
arg_in:  2 buffer uint[3] 0 3 42
arg_out: 0 buffer uint[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_uint
global_size: 2 0 0
arg_in:  1 buffer uint[2] 65536 131072
arg_in:  2 buffer uint[2] 1 65537
arg_out: 0 buffer uint[2] 65535 65535

[test]
name: sub wraps below zero
kernel_name: sub_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0 0 3
arg_in:  2 buffer uint[3] 1 4294967295 7
arg_out: 0 buffer uint[3] 4294967295 1 4294967292

[test]
name: mul by zero and one
kernel_name: mul_uint
global_size: 4 0 0
arg_in:  1 buffer uint[4] 4294967295 0 4294967295 1
arg_in:  2 buffer uint[4] 0 4294967295 1 4294967295
arg_out: 0 buffer uint[4] 0 0 4294967295 4294967295

[test]
name: mul largest square that fits
kernel_name: mul_uint
arg_in:  1 buffer uint[1] 65535
arg_in:  2 buffer uint[1] 65535
arg_out: 0 buffer uint[1] 4294836225

[test]
name: mul wraps past the maximum
kernel_name: mul_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 65536 4294967295 4294967295
arg_in:  2 buffer uint[3] 65536 2 4294967295
arg_out: 0 buffer uint[3] 0 4294967294 1

## Division

[test]
name: div small values
kernel_name: div_uint
global_size: 4 0 0
arg_in:  1 buffer uint[4] 0 3 45 47
arg_in:  2 buffer uint[4] 5 7 5 5
arg_out: 0 buffer uint[4] 0 0 9 9

[test]
name: div maximum by others
kernel_name: div_uint
global_size: 4 0 0
arg_in:  1 buffer uint[4] 4294967295 4294967295 4294967295 4294967295
arg_in:  2 buffer uint[4] 1 2 10 4294967295
arg_out: 0 buffer uint[4] 4294967295 2147483647 429496729 1

[test]
name: div top bit set in the divisor
kernel_name: div_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 4294967295 4294967294 2147483647
arg_in:  2 buffer uint[3] 2147483648 4294967295 2147483648
arg_out: 0 buffer uint[3] 1 0 0

[test]
name: div either side of a large multiple
kernel_name: div_uint
global_size: 2 0 0
arg_in:  1 buffer uint[2] 4294967286 4294967287
arg_in:  2 buffer uint[2] 65533 65533
arg_out: 0 buffer uint[2] 65538 65539

## Remainder

[test]
name: mod small values
kernel_name: mod_uint
global_size: 4 0 0
arg_in:  1 buffer uint[4] 0 3 45 47
arg_in:  2 buffer uint[4] 5 7 5 5
arg_out: 0 buffer uint[4] 0 3 0 2

[test]
name: mod maximum by others
kernel_name: mod_uint
global_size: 4 0 0
arg_in:  1 buffer uint[4] 4294967295 4294967295 4294967295 4294967295
arg_in:  2 buffer uint[4] 1 2 10 4294967295
arg_out: 0 buffer uint[4] 0 1 5 0

[test]
name: mod top bit set in the divisor
kernel_name: mod_uint
global_size: 3 0 0
arg_in:  1 buffer uint[3] 4294967295 4294967294 2147483647
arg_in:  2 buffer uint[3] 2147483648 4294967295 2147483648
arg_out: 0 buffer uint[3] 2147483647 4294967294 2147483647

[test]
name: mod either side of a large multiple
kernel_name: mod_uint
global_size: 2 0 0
arg_in:  1 buffer uint[2] 4294967286 4294967287
arg_in:  2 buffer uint[2] 65533 65533
arg_out: 0 buffer uint[2] 65532 0

## Unary operators

[test]
name: unary zero
kernel_name: unary_uint
arg_in:  1 uint 0
arg_out: 0 buffer uint[7] 0 0 1 1 4294967295 4294967295 0

[test]
name: unary a small value
kernel_name: unary_uint
arg_in:  1 uint 42
arg_out: 0 buffer uint[7] 42 4294967254 43 43 41 41 42

[test]
name: unary the maximum
kernel_name: unary_uint
arg_in:  1 uint 4294967295
arg_out: 0 buffer uint[7] 4294967295 1 0 0 4294967294 4294967294 4294967295

## Bit operations, shifts and comparisons. A shift count is taken modulo 32.

[test]
name: bits mixed patterns
kernel_name: bits_uint
arg_in:  2 uint 0xa5c3e1f0
arg_in:  3 uint 0x6699cc33
arg_in:  4 uint 3
arg_out: 0 buffer uint[6] 0x2481c030 0xe7dbedf3 0xc35a2dc3 0x5a3c1e0f 0x2e1f0f80 0x14b87c3e
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits shifted by zero
kernel_name: bits_uint
arg_in:  2 uint 0x6699cc33
arg_in:  3 uint 0xa5c3e1f0
arg_in:  4 uint 0
arg_out: 0 buffer uint[6] 0x2481c030 0xe7dbedf3 0xc35a2dc3 0x996633cc 0x6699cc33 0x6699cc33
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_uint
arg_in:  2 uint 0x80000000
arg_in:  3 uint 0x1
arg_in:  4 uint 31
arg_out: 0 buffer uint[6] 0x0 0x80000001 0x80000001 0x7fffffff 0x0 0x1
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits equal operands and a count past the width
kernel_name: bits_uint
arg_in:  2 uint 0xa5c3e1f0
arg_in:  3 uint 0xa5c3e1f0
arg_in:  4 uint 33
arg_out: 0 buffer uint[6] 0xa5c3e1f0 0xa5c3e1f0 0x0 0x5a3c1e0f 0x4b87c3e0 0x52e1f0f8
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void unary_uint(global uint *r, uint a) {
    r[0] = +a;
    r[1] = -a;
    r[2] = ++a;
    r[3] = a--;
    r[4] = --a;
    r[5] = a++;
    r[6] = a;
}

kernel void bits_uint(global uint *r, global int *holds, uint a, uint b, uint count) {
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

// The device's own operators on char. In OpenCL C, char is signed, `/` rounds toward zero and `%`
// takes the sign of the dividend.
//
// No case divides by zero or leaves the range of its result: OpenCL leaves both open.

/*!
[config]
name: Operators on char

## Addition, subtraction and multiplication

[test]
name: add small values
kernel_name: add_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 0 1 40
arg_in:  2 buffer char[3] 0 2 2
arg_out: 0 buffer char[3] 0 3 42

[test]
name: add carries into the upper half
kernel_name: add_char
global_size: 2 0 0
arg_in:  1 buffer char[2] 15 15
arg_in:  2 buffer char[2] 1 15
arg_out: 0 buffer char[2] 16 30

[test]
name: add mixed signs
kernel_name: add_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 7 -7 -7 7
arg_in:  2 buffer char[4] -3 3 -3 -7
arg_out: 0 buffer char[4] 4 -4 -10 0

[test]
name: add extremes
kernel_name: add_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 126 -127 -128
arg_in:  2 buffer char[4] -128 1 -1 0
arg_out: 0 buffer char[4] -1 127 -128 -128

[test]
name: sub small values
kernel_name: sub_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 0 5 42
arg_in:  2 buffer char[3] 0 3 42
arg_out: 0 buffer char[3] 0 2 0

[test]
name: sub borrows from the upper half
kernel_name: sub_char
global_size: 2 0 0
arg_in:  1 buffer char[2] 16 32
arg_in:  2 buffer char[2] 1 17
arg_out: 0 buffer char[2] 15 15

[test]
name: sub mixed signs
kernel_name: sub_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 7 -7 -7 3
arg_in:  2 buffer char[4] -3 3 -3 7
arg_out: 0 buffer char[4] 10 -10 -4 -4

[test]
name: sub extremes
kernel_name: sub_char
global_size: 4 0 0
arg_in:  1 buffer char[4] -1 -1 -128 0
arg_in:  2 buffer char[4] 127 -128 -128 127
arg_out: 0 buffer char[4] -128 127 0 -127

[test]
name: mul by zero and one
kernel_name: mul_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 0 127 1
arg_in:  2 buffer char[4] 0 127 1 127
arg_out: 0 buffer char[4] 0 0 127 127

[test]
name: mul largest square that fits
kernel_name: mul_char
arg_in:  1 buffer char[1] 11
arg_in:  2 buffer char[1] 11
arg_out: 0 buffer char[1] 121

[test]
name: mul mixed signs
kernel_name: mul_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 6 6 -6 -6
arg_in:  2 buffer char[4] 7 -7 7 -7
arg_out: 0 buffer char[4] 42 -42 -42 42

[test]
name: mul extremes
kernel_name: mul_char
global_size: 4 0 0
arg_in:  1 buffer char[4] -128 127 -64 64
arg_in:  2 buffer char[4] 1 -1 2 -2
arg_out: 0 buffer char[4] -128 -127 -128 -128

## Division

[test]
name: div positive by positive
kernel_name: div_char
arg_in:  1 buffer char[1] 47
arg_in:  2 buffer char[1] 5
arg_out: 0 buffer char[1] 9

[test]
name: div positive by negative
kernel_name: div_char
arg_in:  1 buffer char[1] 47
arg_in:  2 buffer char[1] -5
arg_out: 0 buffer char[1] -9

[test]
name: div negative by positive
kernel_name: div_char
arg_in:  1 buffer char[1] -47
arg_in:  2 buffer char[1] 5
arg_out: 0 buffer char[1] -9

[test]
name: div negative by negative
kernel_name: div_char
arg_in:  1 buffer char[1] -47
arg_in:  2 buffer char[1] -5
arg_out: 0 buffer char[1] 9

[test]
name: div exact multiples
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 45 45 -45 -45
arg_in:  2 buffer char[4] 5 -5 5 -5
arg_out: 0 buffer char[4] 9 -9 -9 9

[test]
name: div zero dividend
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 0 0 0 0
arg_in:  2 buffer char[4] 1 -1 127 -128
arg_out: 0 buffer char[4] 0 0 0 0

[test]
name: div divisor larger than dividend
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 3 3 -3 -3
arg_in:  2 buffer char[4] 7 -7 7 -7
arg_out: 0 buffer char[4] 0 0 0 0

[test]
name: div by powers of two
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] -1 -7 -127 127
arg_in:  2 buffer char[4] 2 2 64 -64
arg_out: 0 buffer char[4] 0 -3 -1 -1

[test]
name: div by one and minus one
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 127 -128 -127
arg_in:  2 buffer char[4] 1 -1 1 -1
arg_out: 0 buffer char[4] 127 -127 -128 127

[test]
name: div minimum by positive
kernel_name: div_char
global_size: 3 0 0
arg_in:  1 buffer char[3] -128 -128 -128
arg_in:  2 buffer char[3] 2 3 127
arg_out: 0 buffer char[3] -64 -42 -1

[test]
name: div minimum by negative
kernel_name: div_char
global_size: 3 0 0
arg_in:  1 buffer char[3] -128 -128 -128
arg_in:  2 buffer char[3] -2 -3 -127
arg_out: 0 buffer char[3] 64 42 1

[test]
name: div maximum by positive
kernel_name: div_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 127 127 127
arg_in:  2 buffer char[3] 2 3 126
arg_out: 0 buffer char[3] 63 42 1

[test]
name: div maximum by negative
kernel_name: div_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 127 127 127
arg_in:  2 buffer char[3] -2 -3 -127
arg_out: 0 buffer char[3] -63 -42 -1

[test]
name: div by the minimum
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 -127 -1 -128
arg_in:  2 buffer char[4] -128 -128 -128 -128
arg_out: 0 buffer char[4] 0 0 0 1

[test]
name: div by the maximum
kernel_name: div_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 126 -127 -1
arg_in:  2 buffer char[4] 127 127 127 127
arg_out: 0 buffer char[4] 1 0 -1 0

[test]
name: div char4 with a sign pairing in each lane
kernel_name: div_char4
arg_in:  1 buffer char4[1] 47 47 -47 -47
arg_in:  2 buffer char4[1] 5 -5 5 -5
arg_out: 0 buffer char4[1] 9 -9 -9 9

[test]
name: div char4 extremes
kernel_name: div_char4
arg_in:  1 buffer char4[1] -128 -128 127 -128
arg_in:  2 buffer char4[1] 3 127 -128 -128
arg_out: 0 buffer char4[1] -42 -1 0 1

## Remainder

[test]
name: mod positive by positive
kernel_name: mod_char
arg_in:  1 buffer char[1] 47
arg_in:  2 buffer char[1] 5
arg_out: 0 buffer char[1] 2

[test]
name: mod positive by negative
kernel_name: mod_char
arg_in:  1 buffer char[1] 47
arg_in:  2 buffer char[1] -5
arg_out: 0 buffer char[1] 2

[test]
name: mod negative by positive
kernel_name: mod_char
arg_in:  1 buffer char[1] -47
arg_in:  2 buffer char[1] 5
arg_out: 0 buffer char[1] -2

[test]
name: mod negative by negative
kernel_name: mod_char
arg_in:  1 buffer char[1] -47
arg_in:  2 buffer char[1] -5
arg_out: 0 buffer char[1] -2

[test]
name: mod exact multiples
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 45 45 -45 -45
arg_in:  2 buffer char[4] 5 -5 5 -5
arg_out: 0 buffer char[4] 0 0 0 0

[test]
name: mod zero dividend
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 0 0 0 0
arg_in:  2 buffer char[4] 1 -1 127 -128
arg_out: 0 buffer char[4] 0 0 0 0

[test]
name: mod divisor larger than dividend
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 3 3 -3 -3
arg_in:  2 buffer char[4] 7 -7 7 -7
arg_out: 0 buffer char[4] 3 3 -3 -3

[test]
name: mod by powers of two
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] -1 -7 -127 127
arg_in:  2 buffer char[4] 2 2 64 -64
arg_out: 0 buffer char[4] -1 -1 -63 63

[test]
name: mod by one and minus one
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 127 -128 -127
arg_in:  2 buffer char[4] 1 -1 1 -1
arg_out: 0 buffer char[4] 0 0 0 0

[test]
name: mod minimum by positive
kernel_name: mod_char
global_size: 3 0 0
arg_in:  1 buffer char[3] -128 -128 -128
arg_in:  2 buffer char[3] 2 3 127
arg_out: 0 buffer char[3] 0 -2 -1

[test]
name: mod minimum by negative
kernel_name: mod_char
global_size: 3 0 0
arg_in:  1 buffer char[3] -128 -128 -128
arg_in:  2 buffer char[3] -2 -3 -127
arg_out: 0 buffer char[3] 0 -2 -1

[test]
name: mod maximum by positive
kernel_name: mod_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 127 127 127
arg_in:  2 buffer char[3] 2 3 126
arg_out: 0 buffer char[3] 1 1 1

[test]
name: mod maximum by negative
kernel_name: mod_char
global_size: 3 0 0
arg_in:  1 buffer char[3] 127 127 127
arg_in:  2 buffer char[3] -2 -3 -127
arg_out: 0 buffer char[3] 1 1 0

[test]
name: mod by the minimum
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 -127 -1 -128
arg_in:  2 buffer char[4] -128 -128 -128 -128
arg_out: 0 buffer char[4] 127 -127 -1 0

[test]
name: mod by the maximum
kernel_name: mod_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 127 126 -127 -1
arg_in:  2 buffer char[4] 127 127 127 127
arg_out: 0 buffer char[4] 0 126 0 -1

[test]
name: mod char4 with a sign pairing in each lane
kernel_name: mod_char4
arg_in:  1 buffer char4[1] 47 47 -47 -47
arg_in:  2 buffer char4[1] 5 -5 5 -5
arg_out: 0 buffer char4[1] 2 2 -2 -2

[test]
name: mod char4 extremes
kernel_name: mod_char4
arg_in:  1 buffer char4[1] -128 -128 127 -128
arg_in:  2 buffer char4[1] 3 127 -128 -128
arg_out: 0 buffer char4[1] -2 -1 127 0

## Unary operators

[test]
name: minus small values
kernel_name: neg_char
global_size: 4 0 0
arg_in:  1 buffer char[4] 0 1 -1 42
arg_out: 0 buffer char[4] 0 -1 1 -42

[test]
name: minus extremes
kernel_name: neg_char
global_size: 2 0 0
arg_in:  1 buffer char[2] 127 -127
arg_out: 0 buffer char[2] -127 127

[test]
name: plus keeps every sign
kernel_name: plus_char
global_size: 5 0 0
arg_in:  1 buffer char[5] 0 42 -42 127 -128
arg_out: 0 buffer char[5] 0 42 -42 127 -128

[test]
name: increment across zero
kernel_name: inc_char
global_size: 3 0 0
arg_in:  3 buffer char[3] -1 0 1
arg_out: 0 buffer char[3] 0 1 2  # ++x
arg_out: 1 buffer char[3] -1 0 1  # x++
arg_out: 2 buffer char[3] 0 1 2  # x after x++

[test]
name: increment extremes
kernel_name: inc_char
global_size: 2 0 0
arg_in:  3 buffer char[2] -128 126
arg_out: 0 buffer char[2] -127 127  # ++x
arg_out: 1 buffer char[2] -128 126  # x++
arg_out: 2 buffer char[2] -127 127  # x after x++

[test]
name: decrement across zero
kernel_name: dec_char
global_size: 3 0 0
arg_in:  3 buffer char[3] -1 0 1
arg_out: 0 buffer char[3] -2 -1 0  # --x
arg_out: 1 buffer char[3] -1 0 1  # x--
arg_out: 2 buffer char[3] -2 -1 0  # x after x--

[test]
name: decrement extremes
kernel_name: dec_char
global_size: 2 0 0
arg_in:  3 buffer char[2] -127 127
arg_out: 0 buffer char[2] -128 126  # --x
arg_out: 1 buffer char[2] -127 127  # x--
arg_out: 2 buffer char[2] -128 126  # x after x--

## Promotion: scalar operands become int first, so these results do not overflow.

[test]
name: promoted minimum and minus one
kernel_name: promoted_char
arg_in:  1 char -128
arg_in:  2 char -1
arg_out: 0 buffer int[5] -129 -127 128 128 0  # a + b, a - b, a * b, a / b, a % b

[test]
name: promoted two minimums
kernel_name: promoted_char
arg_in:  1 char -128
arg_in:  2 char -128
arg_out: 0 buffer int[5] -256 0 16384 1 0  # a + b, a - b, a * b, a / b, a % b

[test]
name: promoted maximum and minimum
kernel_name: promoted_char
arg_in:  1 char 127
arg_in:  2 char -128
arg_out: 0 buffer int[5] -1 255 -16256 0 127  # a + b, a - b, a * b, a / b, a % b

## Bit operations, shifts and comparisons. A shift count is taken modulo 32, the width of the
## promoted operand.

[test]
name: bits mixed patterns
kernel_name: bits_char
arg_in:  2 char -91
arg_in:  3 char 102
arg_in:  4 uint 3
arg_out: 0 buffer uchar[6] 0x24 0xe7 0xc3 0x5a 0x28 0xf4
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits shifted by zero
kernel_name: bits_char
arg_in:  2 char 102
arg_in:  3 char -91
arg_in:  4 uint 0
arg_out: 0 buffer uchar[6] 0x24 0xe7 0xc3 0x99 0x66 0x66
arg_out: 1 buffer int[6] 0 1 0 0 1 1

[test]
name: bits the top bit shifted to the bottom
kernel_name: bits_char
arg_in:  2 char -128
arg_in:  3 char 1
arg_in:  4 uint 7
arg_out: 0 buffer uchar[6] 0x0 0x81 0x81 0x7f 0x0 0xff
arg_out: 1 buffer int[6] 0 1 1 1 0 0

[test]
name: bits equal operands and a count past the width
kernel_name: bits_char
arg_in:  2 char -91
arg_in:  3 char -91
arg_in:  4 uint 9
arg_out: 0 buffer uchar[6] 0xa5 0xa5 0x0 0x5a 0x0 0xff
arg_out: 1 buffer int[6] 1 0 0 1 0 1
!*/

kernel void add_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] + b[i];
}

kernel void sub_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] - b[i];
}

kernel void mul_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] * b[i];
}

kernel void div_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

// Vector lanes are not promoted to int, so this can be different machine code.
kernel void div_char4(global char4 *r, global const char4 *a, global const char4 *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] / b[i];
}

kernel void mod_char4(global char4 *r, global const char4 *a, global const char4 *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void inc_char(global char *prefix, global char *postfix, global char *after,
                     global const char *a) {
    size_t i = get_global_id(0);
    char x = a[i], y = a[i];
    prefix[i] = ++x;
    postfix[i] = y++;
    after[i] = y;
}

kernel void dec_char(global char *prefix, global char *postfix, global char *after,
                     global const char *a) {
    size_t i = get_global_id(0);
    char x = a[i], y = a[i];
    prefix[i] = --x;
    postfix[i] = y--;
    after[i] = y;
}

kernel void neg_char(global char *r, global const char *a) {
    size_t i = get_global_id(0);
    r[i] = -a[i];
}

kernel void plus_char(global char *r, global const char *a) {
    size_t i = get_global_id(0);
    r[i] = +a[i];
}

kernel void promoted_char(global int *r, char a, char b) {
    r[0] = a + b;
    r[1] = a - b;
    r[2] = a * b;
    r[3] = a / b;
    r[4] = a % b;
}

kernel void bits_char(global uchar *r, global int *holds, char a, char b, uint count) {
    r[0] = a & b;
    r[1] = a | b;
    r[2] = a ^ b;
    r[3] = ~a;
    r[4] = (uchar)a << count;
    r[5] = a >> count;
    holds[0] = a == b;
    holds[1] = a != b;
    holds[2] = a < b;
    holds[3] = a <= b;
    holds[4] = a > b;
    holds[5] = a >= b;
}

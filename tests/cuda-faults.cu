// Each case is a fault that `clarith fuzz --cuda` found in NVIDIA's assembler. Every expected value is required by C++20
// or by the PTX ISA, so a failure here is the toolkit's. Current toolkits do fail, which is why this suite runs only
// when named.

/*!
[config]
name: Programs that ptxas has miscompiled
build_options: -std=c++20

[test]
name: 16-bit negation, widened
kernel_name: neg16
arg_out: 0 buffer int[1] -32768
arg_in:  1 buffer short[1] -32768

[test]
name: 16-bit sum compared with zero
kernel_name: sum16_is_zero
arg_out: 0 buffer int[1] 1
arg_in:  1 buffer short[2] -32768 -32768

[test]
name: sum of two shifts of a long
kernel_name: shifts_added
arg_out: 0 buffer long[1] -4294967297
arg_in:  1 buffer long[1] -1

[test]
name: least of three with a negation
kernel_name: min3_negated
arg_out: 0 buffer int[1] -1
arg_in:  1 buffer int[3] 1 0 0

[test]
name: average with a negation
kernel_name: hadd_negated
arg_out: 0 buffer int[1] -1
arg_in:  1 buffer long[1] 1

[test]
name: magnitude converted as unsigned
kernel_name: magnitude_to_float
arg_out: 0 buffer uint[1] 0x4f000000
arg_in:  1 buffer uint[1] 0x80000000

[test]
name: char widened in a function that is not inlined
kernel_name: widened_in_call
arg_out: 0 buffer int[1] 65535
arg_in:  1 buffer char[1] -1

[test]
name: low half of a packed sum
kernel_name: vadd2_low
arg_out: 0 buffer short[1] 1
arg_in:  1 buffer uint[1] 0

[test]
name: packed minimum compared with zero
kernel_name: vminu2_is_zero
arg_out: 0 buffer int[1] 1
arg_in:  1 buffer uint[1] 1

[test]
name: rectified maximum compared with zero
kernel_name: relu_is_zero
arg_out: 0 buffer int[1] 0
arg_in:  1 buffer int[1] 1

[test]
name: low half of a float
kernel_name: float_low
arg_out: 0 buffer short[1] 1
arg_in:  1 buffer uint[1] 1

[test]
name: bit field past the end
kernel_name: bfe_past_end
arg_out: 0 buffer int[1] 0
arg_in:  1 buffer int[1] 0

[test]
name: lop3 with an operand twice
kernel_name: lop3_twice
arg_out: 0 buffer uint[1] 1
arg_in:  1 buffer uint[2] 1 1

[test]
name: slct on the least int
kernel_name: slct_least
arg_out: 0 buffer int[1] 1
arg_in:  1 buffer int[2] 0 1

[test]
name: set compared with one
kernel_name: set_is_one
arg_out: 0 buffer int[1] 0
arg_in:  1 buffer int[2] 0 0

[test]
name: unsigned set below zero
kernel_name: set_below_zero
arg_out: 0 buffer uint[1] 0
arg_in:  1 buffer uint[2] 0 1

[test]
name: saturating difference of a sum that wrapped
kernel_name: sub_sat_of_sum
arg_out: 0 buffer int[1] -2147483648
arg_in:  1 buffer int[2] 2147483647 1

[test]
name: float minimum of a saturating sum
kernel_name: min_of_add_sat
arg_out: 0 buffer uint[1] 0x40000000
arg_in:  1 buffer int[2] 0x18000000 0x31ffffff

[test]
name: constant narrowed, then widened
kernel_name: constant_widened
arg_out: 0 buffer int[1] 65535
arg_in:  1 buffer int[1] 0

[test]
name: borrow out of a high product
kernel_name: borrow_of_mul_hi
arg_out: 0 buffer uint[1] 0
arg_in:  1 buffer uint[4] 0 0 0 0

[test]
name: low half of a permutation of signs
kernel_name: prmt_low_half
arg_out: 0 buffer int[1] 65535
arg_in:  1 buffer uint[2] 65535 0

[test]
name: field inserted past the top
kernel_name: bfi_past_top
arg_out: 0 buffer uint[1] 0x40000000
arg_in:  1 buffer uint[2] 1 0

[test]
name: saturated as an integer and as a float
kernel_name: saturated_twice
arg_out: 0 buffer uint[1] 0x3f800000
arg_in:  1 buffer uint[1] 0x7f000000

[test]
name: high half widened, less an int
kernel_name: mul_hi_widened
arg_out: 0 buffer long[1] 0
arg_in:  1 buffer int[3] 0 0 0

[test]
name: halved negation of a long, in a sum
kernel_name: halved_negation
arg_out: 0 buffer int[1] 0
arg_in:  1 buffer long[2] 1 0

[test]
name: shl of a truth by more than its width
kernel_name: truth_shifted_out
arg_out: 0 buffer ulong[1] 0
arg_in:  1 buffer ulong[1] 0
!*/

__device__ __noinline__ int widened(signed char a) { return (unsigned short)a; }

extern "C" __global__ void neg16(int *out, const short *in) {
    *out = (short)-in[0];
}

extern "C" __global__ void sum16_is_zero(int *out, const short *in) {
    *out = !(short)(in[0] + in[1]);
}

extern "C" __global__ void shifts_added(long *out, const long *in) {
    *out = (in[0] << 32) + (in[0] >> 32);
}

extern "C" __global__ void min3_negated(int *out, const int *in) {
    *out = min(min(-in[0], in[1]), in[2]);
}

extern "C" __global__ void hadd_negated(int *out, const long *in) {
    *out = __hadd(!in[0], (int)-in[0]);
}

extern "C" __global__ void magnitude_to_float(unsigned *out, const unsigned *in) {
    int sign = (int)in[0] >> 31;
    *out = __float_as_uint(__uint2float_rn((sign ^ in[0]) - sign));
}

extern "C" __global__ void widened_in_call(int *out, const signed char *in) {
    *out = widened(in[0]);
}

extern "C" __global__ void vadd2_low(short *out, const unsigned *in) {
    *out = __vadd2(in[0], 1u);
}

extern "C" __global__ void vminu2_is_zero(int *out, const unsigned *in) {
    *out = !(short)__vminu2(in[0], 0u);
}

extern "C" __global__ void relu_is_zero(int *out, const int *in) {
    *out = !__vimax_s32_relu(in[0], 0);
}

extern "C" __global__ void float_low(short *out, const unsigned *in) {
    unsigned r;
    asm("abs.f32 %0, %1;" : "=r"(r) : "r"(in[0]));
    *out = r;
}

extern "C" __global__ void bfe_past_end(int *out, const int *in) {
    int r;
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(in[0]), "r"(63), "r"(1));
    *out = r;
}

extern "C" __global__ void lop3_twice(unsigned *out, const unsigned *in) {
    unsigned r;
    asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(r) : "r"(in[0]), "r"(in[0]), "r"(in[1]));
    *out = r & in[1];
}

extern "C" __global__ void slct_least(int *out, const int *in) {
    int r;
    asm("slct.s32.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(in[0]), "r"(in[1]), "r"(INT_MIN));
    *out = r;
}

extern "C" __global__ void set_is_one(int *out, const int *in) {
    int r;
    asm("set.eq.u32.s32 %0, %1, %2;" : "=r"(r) : "r"(in[0]), "r"(in[1]));
    *out = r == 1;
}

extern "C" __global__ void set_below_zero(unsigned *out, const unsigned *in) {
    unsigned r;
    asm("set.lt.u32.u32 %0, %1, %2;" : "=r"(r) : "r"((unsigned)-(in[0] != in[1])), "r"(0u));
    *out = r;
}

extern "C" __global__ void sub_sat_of_sum(int *out, const int *in) {
    int t, r;
    asm("add.s32 %0, %1, %2;" : "=r"(t) : "r"(in[0]), "r"(in[1]));
    asm("sub.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(t), "r"(in[0]));
    *out = r;
}

extern "C" __global__ void min_of_add_sat(unsigned *out, const int *in) {
    unsigned t, r;
    asm("add.sat.s32 %0, %1, %2;" : "=r"(t) : "r"(in[0]), "r"(in[1]));
    asm("min.f32 %0, %1, %2;" : "=r"(r) : "r"(t), "r"(0x40000000u));
    *out = r;
}

extern "C" __global__ void constant_widened(int *out, const int *in) {
    long r;
    asm("shr.s64 %0, %1, %2;" : "=l"(r) : "l"(-1L), "r"(0u));
    *out = (unsigned short)(signed char)r;
}

extern "C" __global__ void borrow_of_mul_hi(unsigned *out, const unsigned *in) {
    unsigned r;
    asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, %3, 0; }" : "=r"(r) : "r"(__umulhi(in[0], in[1])), "r"(in[2]), "r"(in[3]));
    *out = r;
}

extern "C" __global__ void prmt_low_half(int *out, const unsigned *in) {
    unsigned r;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(in[0]), "r"(in[1]), "r"(0x565dc899u));
    *out = (unsigned short)r;
}

extern "C" __global__ void bfi_past_top(unsigned *out, const unsigned *in) {
    unsigned r;
    asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(in[0]), "r"(in[1]), "r"(30u), "r"(32u));
    *out = r;
}

extern "C" __global__ void saturated_twice(unsigned *out, const unsigned *in) {
    int r;
    asm("cvt.sat.s32.u32 %0, %1;" : "=r"(r) : "r"(in[0]));
    *out = __float_as_uint(__saturatef(__int_as_float(r)));
}

extern "C" __global__ void mul_hi_widened(long *out, const int *in) {
    *out = (long)(unsigned)__mulhi(in[0], in[1]) - in[2];
}

extern "C" __global__ void halved_negation(int *out, const long *in) {
    *out = ((int)-in[0] >> 1) + (int)(in[0] + in[1]);
}

extern "C" __global__ void truth_shifted_out(unsigned long *out, const unsigned long *in) {
    asm("shl.b64 %0, %1, %2;" : "=l"(*out) : "l"((unsigned long)!in[0]), "r"(127u));
}

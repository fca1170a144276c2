// Each case is a fault that some OpenCL implementation has had, in the kind of kernel that provoked
// it. Every expected value is required by the OpenCL C specification, so a failure here is the
// driver's. Some current drivers do fail, which is why this suite runs only when named.
//
// Reports are on GitHub, as owner/repository#number.

/*!
[config]
name: Inputs that have broken real compilers and drivers

# google/clspv#818
[test]
name: remainder of a negative char
kernel_name: mod_char
arg_in:  1 buffer char[1] -128
arg_in:  2 buffer char[1] 3
arg_out: 0 buffer char[1] -2

# Operands known to be narrow were divided through a float reciprocal, which came out one too high:
# llvm/llvm-project#202753.
[test]
name: 24-bit quotient just below a multiple
kernel_name: div_uint_masked_24
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0xbf2758 0xbf2759 0xbf2757
arg_in:  2 buffer uint[3] 0xbf2759 0xbf2759 0x3fb7c8
arg_out: 0 buffer uint[3] 0 1 2

[test]
name: 23-bit quotient just below a multiple
kernel_name: div_uint_masked_23
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0x5f93ac 0x5f93ad 0x5f93ab
arg_in:  2 buffer uint[3] 0x5f93ad 0x5f93ad 0x1fdbe4
arg_out: 0 buffer uint[3] 0 1 2

[test]
name: 16-bit quotient just below a multiple
kernel_name: div_uint_masked_16
global_size: 3 0 0
arg_in:  1 buffer uint[3] 0xbf26 0xbf27 0xbf24
arg_in:  2 buffer uint[3] 0xbf27 0xbf27 0x3fb7
arg_out: 0 buffer uint[3] 0 1 2

# llvm/llvm-project#198391. The fault shows only with optimisation off, so also run this suite with
# `--build-options -cl-opt-disable`.
[test]
name: sign-extended short in unsigned division
kernel_name: sign_extended_quotient
arg_in:  1 buffer short[1] -2
arg_in:  2 buffer uint[1] 0xffffffff
arg_out: 0 buffer uint[1] 0

# The high half was folded away: ROCm/legacy-rocm-build#1764.
[test]
name: high half of a product of masked values
kernel_name: mul_hi_uint_masked_24
arg_in:  1 buffer uint[1] 0xffffff
arg_in:  2 buffer uint[1] 0xffffff
arg_out: 0 buffer uint[1] 0xffff

# intel/intel-graphics-compiler#211
[test]
name: rotate of a literal
kernel_name: literal_rotated
global_size: 2 0 0
arg_in:  1 buffer uint[2] 15 16
arg_out: 0 buffer uint[2] 0x8000 0x10000

# Only the first lane was right: intel/compute-runtime#790. Oclgrind 21.10 cannot run this kernel at
# all, since it lacks llvm.fshl.
[test]
name: vector limbs shifted in place
kernel_name: limbs_doubled_in_place
arg_in:  0 buffer uint2[3] 1 1 2 2 3 3
arg_out: 0 buffer uint2[3] 2 2 4 4 6 6

[test]
name: vector limbs shifted in place with carries
kernel_name: limbs_doubled_in_place
arg_in:  0 buffer uint2[3] 0x80000000 1 2 0x80000002 3 3
arg_out: 0 buffer uint2[3] 0 2 5 4 6 7

# ROCm/clr#95
[test]
name: hadd with mixed signs
kernel_name: hadd_int
arg_in:  1 buffer int[1] 123
arg_in:  2 buffer int[1] -789
arg_out: 0 buffer int[1] -333

# Saturated although nothing overflows: jrprice/Oclgrind#117.
[test]
name: mad_sat with a negative product
kernel_name: mad_sat_long
arg_in:  1 buffer long[1] 1
arg_in:  2 buffer long[1] -1
arg_in:  3 buffer long[1] 0
arg_out: 0 buffer long[1] -1

# NVIDIA's driver 580 on an H100 wraps to LONG_MIN.
[test]
name: mad_sat where only the addition overflows
kernel_name: mad_sat_long
arg_in:  1 buffer long[1] 1
arg_in:  2 buffer long[1] 1
arg_in:  3 buffer long[1] 9223372036854775807
arg_out: 0 buffer long[1] 9223372036854775807

# libclc's software fma of 2018 gives 1.5, and so does Mesa 22's rusticl on llvmpipe.
[test]
name: fma near a tie with a larger addend of opposite sign
kernel_name: fma_float
arg_in:  1 buffer float[1] 0x1.002002p+0
arg_in:  2 buffer float[1] -0x1.ffc004p-25
arg_in:  3 buffer float[1] 1.5
arg_out: 0 buffer float[1] 0x1.7ffffep+0

# Zeros of opposite sign add to plus zero. Mesa 22's rusticl on llvmpipe gives minus zero.
[test]
name: fma of a minus zero product and a plus zero addend
kernel_name: fma_float
arg_in:  1 buffer float[1] -0.0
arg_in:  2 buffer float[1] 1.0
arg_in:  3 buffer float[1] 0.0
arg_out: 0 buffer float[1] 0.0
!*/

kernel void mod_char(global char *r, global const char *a, global const char *b) {
    size_t i = get_global_id(0);
    r[i] = a[i] % b[i];
}

kernel void div_uint_masked_24(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = (a[i] & 0xffffff) / (b[i] & 0xffffff);
}

kernel void div_uint_masked_23(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = (a[i] & 0x7fffff) / (b[i] & 0x7fffff);
}

kernel void div_uint_masked_16(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = (a[i] & 0xffff) / (b[i] & 0xffff);
}

kernel void sign_extended_quotient(global uint *r, global const short *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = (uint)a[i] / b[i];
}

kernel void mul_hi_uint_masked_24(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = (uint)((ulong)(a[i] & 0xffffff) * (b[i] & 0xffffff) >> 32);
}

kernel void literal_rotated(global uint *r, global const uint *count) {
    size_t i = get_global_id(0);
    r[i] = rotate(1U, count[i]);
}

// Two numbers of three limbs, one in each lane, least significant limb first.
kernel void limbs_doubled_in_place(global uint2 *number) {
    uint2 limb[3] = {number[0], number[1], number[2]};
    for (int k = 2; k > 0; k--) {
        limb[k] <<= 1;
        limb[k] |= limb[k - 1] >> 31;
    }
    limb[0] <<= 1;
    for (int k = 0; k < 3; k++) {
        number[k] = limb[k];
    }
}

kernel void hadd_int(global int *r, global const int *a, global const int *b) {
    size_t i = get_global_id(0);
    r[i] = hadd(a[i], b[i]);
}

kernel void mad_sat_long(global long *r, global const long *a, global const long *b,
                         global const long *c) {
    size_t i = get_global_id(0);
    r[i] = mad_sat(a[i], b[i], c[i]);
}

kernel void fma_float(global float *r, global const float *a, global const float *b,
                      global const float *c) {
    size_t i = get_global_id(0);
    r[i] = fma(a[i], b[i], c[i]);
}

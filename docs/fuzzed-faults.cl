// Reproducers for the faults that driver-faults.md lists as found by fuzzing.
// The file runs under `clarith run` and under piglit's cl-program-tester.
/*!
[config]
name: Faults that fuzzing has found
clc_version_min: 11

# NVIDIA's driver 580 gets these wrong, unless optimisation is off.
[test]
name: a narrowed magnitude
kernel_name: narrowed_abs
arg_out: 0 buffer int[1] -32768
arg_in: 1 buffer short[1] -32768

[test]
name: a narrowed negation
kernel_name: narrowed_negation
arg_out: 0 buffer int[1] -32768
arg_in: 1 buffer short[1] -32768

[test]
name: a narrowed sum tested for zero
kernel_name: sum_is_zero
arg_out: 0 buffer int[1] 1
arg_in: 1 buffer short[1] -32768
arg_in: 2 buffer int[1] -32768

[test]
name: the complement of a narrowed sum
kernel_name: complement_of_sum
arg_out: 0 buffer int[1] -32768
arg_in: 1 buffer short[1] -32768

[test]
name: a maximum tested for zero
kernel_name: maximum_is_zero
arg_out: 0 buffer int[1] 0
arg_in: 1 buffer short[1] 1

[test]
name: a widened vector shifted
kernel_name: widened_and_shifted
arg_out: 0 buffer long2[1] 0x1fffffffe 0
arg_in: 1 buffer uint2[1] 0xffffffff 0

[test]
name: a truth widened twice
kernel_name: widened_truth
arg_out: 0 buffer int2[1] 65535 65535
arg_in: 1 buffer long2[1] 0 0

[test]
name: a doubling less the top bit
kernel_name: doubled_less_top
arg_out: 0 buffer ulong[1] 0xfffffffffffffffd
arg_in: 1 buffer ulong[1] 0xffffffffffffffff

[test]
name: a char widened inside a function
kernel_name: calls_distance
arg_out: 0 buffer ushort[1] 1
arg_in: 1 buffer char[1] -2
arg_in: 2 buffer ushort[1] 65535

[test]
name: a short saturated inside a function
kernel_name: calls_saturated
arg_out: 0 buffer uint[1] 65535
arg_in: 1 buffer short[1] -1

# PoCL 3.1 and 7.1 take the magnitude for positive.
[test]
name: a magnitude cast back to int
kernel_name: widened_abs
arg_out: 0 buffer long[1] -2147483648
arg_in: 1 buffer int[1] -2147483648

# rusticl 22.3 gets these wrong.
[test]
name: add_sat of literals
kernel_name: sum_of_literals
arg_out: 0 buffer ushort[1] 65535

[test]
name: add_sat of a widened int
kernel_name: sum_with_widened
arg_out: 0 buffer long[1] -1
arg_in: 1 buffer long[1] 0
arg_in: 2 buffer int[1] -1

[test]
name: a structure passed by value
kernel_name: passes_structure
arg_out: 0 buffer int[1] 1
arg_in: 1 buffer int[1] 0
arg_in: 2 buffer int[1] 1
!*/

__attribute__((noinline)) ushort distance_of(char a, ushort b) { return abs_diff((ushort)a, b); }

__attribute__((noinline)) uint saturated(short a) { return convert_ushort_sat((uint)a); }

struct box { int value; };

void set_own_copy(struct box copy, int value) { copy.value = value; }

int after_passing(int a, int b) {
    struct box box = {b};
    set_own_copy(box, a);
    return box.value;
}

kernel void narrowed_abs(global int *r, global const short *a) { *r = (short)abs(*a); }

kernel void narrowed_negation(global int *r, global const short *a) { *r = (short)-*a; }

kernel void sum_is_zero(global int *r, global const short *a, global const int *b) { *r = !(short)(*a + *b); }

kernel void complement_of_sum(global int *r, global const short *a) { *r = ~(short)(*a + -1); }

kernel void maximum_is_zero(global int *r, global const short *a) { *r = !max(*a, (short)0); }

kernel void widened_and_shifted(global long2 *r, global const uint2 *a) { *r = convert_long2(*a) << (long2)(1); }

kernel void widened_truth(global int2 *r, global const long2 *a) {
    *r = convert_int2(convert_ushort2(convert_char2(!*a)));
}

kernel void doubled_less_top(global ulong *r, global const ulong *a) { *r = (*a << 1) - (*a >> 63); }

kernel void calls_distance(global ushort *r, global const char *a, global const ushort *b) { *r = distance_of(*a, *b); }

kernel void calls_saturated(global uint *r, global const short *a) { *r = saturated(*a); }

kernel void widened_abs(global long *r, global const int *a) { *r = (int)abs(*a); }

kernel void sum_of_literals(global ushort *r) { *r = add_sat((ushort)1, (ushort)0xffff); }

kernel void sum_with_widened(global long *r, global const long *a, global const int *b) { *r = add_sat(*a, (long)*b); }

kernel void passes_structure(global int *r, global const int *a, global const int *b) { *r = after_passing(*a, *b); }

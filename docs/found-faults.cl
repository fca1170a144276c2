// Reproducers for the faults in driver-faults.md that the embedded suite `driver-faults` lacks.
// The file runs under `clarith run` and under piglit's cl-program-tester.
/*!
[config]
name: Faults that clarith has found
clc_version_min: 11

# NVIDIA's driver 580 and Intel's CPU runtime wrap when the product alone is just past LONG_MAX.
[test]
name: mad_sat where the product needs 64 bits
kernel_name: mad_sat_long
arg_out: 0 buffer long[1] 0x7fffffffffffffff
arg_in: 1 buffer long[1] 0x100000000
arg_in: 2 buffer long[1] 0x80000000
arg_in: 3 buffer long[1] 0

# NVIDIA's driver 580 gives plus zero.
[test]
name: sign of minus zero
kernel_name: sign_of_bits
arg_out: 0 buffer uint[1] 0x80000000
arg_in: 1 buffer uint[1] 0x80000000

# PoCL 3.1 and 7.1 store nothing at all.
[test]
name: abs of a literal minimum
kernel_name: magnitude_of_minimum
arg_out: 0 buffer uint[1] 0x80000000

# PoCL 3.1 gives 0x7fffffff and PoCL 7.1 gives 1.
[test]
name: abs_diff from a literal minimum
kernel_name: distance_from_minimum
arg_out: 0 buffer uint[1] 0x80000001
arg_in: 1 buffer int[1] 1

# Intel's CPU runtime 2026.22 gives INT_MAX once a group is wide enough to be vectorised.
[test]
name: mad_sat of an int with a negative addend
kernel_name: mad_sat_int
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer int[8] repeat -1
arg_in: 1 buffer int[8] repeat 0
arg_in: 2 buffer int[8] repeat -1

# It wraps here, in such a group.
[test]
name: mad_sat of a uint where only the addition overflows
kernel_name: mad_sat_uint
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer uint[8] repeat 0xffffffff
arg_in: 1 buffer uint[8] repeat 0xffffffff
arg_in: 2 buffer uint[8] repeat 1

# Oclgrind 21.10 wraps in these two.
[test]
name: add_sat below the least long
kernel_name: add_sat_long
arg_out: 0 buffer long[1] -9223372036854775808
arg_in: 1 buffer long[1] -9223372036854775808
arg_in: 2 buffer long[1] -9223372036854775808

[test]
name: sub_sat above the greatest long
kernel_name: sub_sat_long
arg_out: 0 buffer long[1] 9223372036854775807
arg_in: 1 buffer long[1] 0
arg_in: 2 buffer long[1] -9223372036854775808

# Oclgrind 21.10 rounds down, as if through a double: the operand is 1 past a tie.
[test]
name: convert_float of a long just past a tie
kernel_name: bits_of_converted
arg_out: 0 buffer uint[1] 0x5effffff
arg_in: 1 buffer long[1] 0x7fffff4000000001

# Oclgrind 21.10 has only the first lane right.
[test]
name: min and max and clamp of a vector with scalars
kernel_name: limited_by_scalars
arg_out: 0 buffer int4[3] 5 5 5 5  7 7 7 7  7 7 7 7
arg_in: 1 int4 6 6 6 6
arg_in: 2 int 5
arg_in: 3 int 7
!*/

kernel void mad_sat_long(global long *r, global const long *a, global const long *b, global const long *c) {
    *r = mad_sat(*a, *b, *c);
}

kernel void sign_of_bits(global uint *r, global const uint *a) { *r = as_uint(sign(as_float(*a))); }

kernel void magnitude_of_minimum(global uint *r) { *r = abs(INT_MIN); }

kernel void distance_from_minimum(global uint *r, global const int *a) { *r = abs_diff(*a, INT_MIN); }

kernel void mad_sat_int(global int *r, global const int *a, global const int *c) {
    size_t i = get_global_id(0);
    r[i] = mad_sat(a[i], a[i], c[i]);
}

kernel void mad_sat_uint(global uint *r, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    r[i] = mad_sat(a[i], b[i], b[i]);
}

kernel void add_sat_long(global long *r, global const long *a, global const long *b) { *r = add_sat(*a, *b); }

kernel void sub_sat_long(global long *r, global const long *a, global const long *b) { *r = sub_sat(*a, *b); }

kernel void bits_of_converted(global uint *r, global const long *a) { *r = as_uint(convert_float(*a)); }

kernel void limited_by_scalars(global int4 *r, int4 a, int low, int high) {
    r[0] = min(a, low);
    r[1] = max(a, high);
    r[2] = clamp(a, high, high);
}

// fma(a, b, c) is a * b + c, rounded once, to the nearest float with ties to even.
//
// The cases named `device` test the built-in. A device may flush subnormals to zero, so they have
// none. Those named `clarith` test clarith/fma.h, which is exact for every input: its first output
// is from clarith_fma, and its second from the software path.

/*!
[config]
name: Fused multiply-add: the device's fma beside clarith's

## Exact results

[test]
name: device every sign
kernel_name: fma_float
global_size: 4 0 0
arg_in:  1 buffer float[4] 2.0 -2.0 2.0 -2.0
arg_in:  2 buffer float[4] 3.0 3.0 -3.0 -3.0
arg_in:  3 buffer float[4] 4.0 4.0 -4.0 -4.0
arg_out: 0 buffer float[4] 10.0 -2.0 -10.0 2.0

[test]
name: clarith every sign
kernel_name: clarith_fma_float
global_size: 4 0 0
arg_in:  2 buffer float[4] 2.0 -2.0 2.0 -2.0
arg_in:  3 buffer float[4] 3.0 3.0 -3.0 -3.0
arg_in:  4 buffer float[4] 4.0 4.0 -4.0 -4.0
arg_out: 0 buffer float[4] 10.0 -2.0 -10.0 2.0
arg_out: 1 buffer float[4] 10.0 -2.0 -10.0 2.0

[test]
name: device zero addend or factor
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] 1.5 0.0 5.0
arg_in:  2 buffer float[3] 2.5 5.0 -0.0
arg_in:  3 buffer float[3] 0.0 7.0 -7.0
arg_out: 0 buffer float[3] 3.75 7.0 -7.0

[test]
name: clarith zero addend or factor
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 1.5 0.0 5.0
arg_in:  3 buffer float[3] 2.5 5.0 -0.0
arg_in:  4 buffer float[3] 0.0 7.0 -7.0
arg_out: 0 buffer float[3] 3.75 7.0 -7.0
arg_out: 1 buffer float[3] 3.75 7.0 -7.0

# A separate multiply and add give 0.
[test]
name: device recovers the rounding error of a product
kernel_name: fma_float
arg_in:  1 buffer float[1] 0x1.000002p+0
arg_in:  2 buffer float[1] 0x1.000002p+0
arg_in:  3 buffer float[1] -0x1.000004p+0
arg_out: 0 buffer float[1] 0x1p-46

[test]
name: clarith recovers the rounding error of a product
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.000002p+0
arg_in:  3 buffer float[1] 0x1.000002p+0
arg_in:  4 buffer float[1] -0x1.000004p+0
arg_out: 0 buffer float[1] 0x1p-46
arg_out: 1 buffer float[1] 0x1p-46

[test]
name: device addend larger than the product
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 1.5 1.5
arg_in:  2 buffer float[2] 1.5 1.5
arg_in:  3 buffer float[2] -2.5 -1024.0
arg_out: 0 buffer float[2] -0.25 -1021.75

[test]
name: clarith addend larger than the product
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 1.5 1.5
arg_in:  3 buffer float[2] 1.5 1.5
arg_in:  4 buffer float[2] -2.5 -1024.0
arg_out: 0 buffer float[2] -0.25 -1021.75
arg_out: 1 buffer float[2] -0.25 -1021.75

## Rounding

[test]
name: device ties go to even
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] 1.0 1.0 -1.0
arg_in:  2 buffer float[3] 0x1p-24 0x1p-24 0x1p-24
arg_in:  3 buffer float[3] 1.0 0x1.000002p+0 -0x1.000002p+0
arg_out: 0 buffer float[3] 1.0 0x1.000004p+0 -0x1.000004p+0

[test]
name: clarith ties go to even
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 1.0 1.0 -1.0
arg_in:  3 buffer float[3] 0x1p-24 0x1p-24 0x1p-24
arg_in:  4 buffer float[3] 1.0 0x1.000002p+0 -0x1.000002p+0
arg_out: 0 buffer float[3] 1.0 0x1.000004p+0 -0x1.000004p+0
arg_out: 1 buffer float[3] 1.0 0x1.000004p+0 -0x1.000004p+0

[test]
name: device a distant addend breaks a tie
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 0x1.001p+0 0x1.001p+0
arg_in:  2 buffer float[2] 0x1.001p+0 0x1.001p+0
arg_in:  3 buffer float[2] 0x1p-100 -0x1p-100
arg_out: 0 buffer float[2] 0x1.002002p+0 0x1.002p+0

[test]
name: clarith a distant addend breaks a tie
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 0x1.001p+0 0x1.001p+0
arg_in:  3 buffer float[2] 0x1.001p+0 0x1.001p+0
arg_in:  4 buffer float[2] 0x1p-100 -0x1p-100
arg_out: 0 buffer float[2] 0x1.002002p+0 0x1.002p+0
arg_out: 1 buffer float[2] 0x1.002002p+0 0x1.002p+0

[test]
name: device a distant product changes nothing
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 0x1p-60 0x1p-60
arg_in:  2 buffer float[2] 0x1p-60 -0x1p-60
arg_in:  3 buffer float[2] 1.0 1.0
arg_out: 0 buffer float[2] 1.0 1.0

[test]
name: clarith a distant product changes nothing
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 0x1p-60 0x1p-60
arg_in:  3 buffer float[2] 0x1p-60 -0x1p-60
arg_in:  4 buffer float[2] 1.0 1.0
arg_out: 0 buffer float[2] 1.0 1.0
arg_out: 1 buffer float[2] 1.0 1.0

[test]
name: device rounds up to the next power of two
kernel_name: fma_float
arg_in:  1 buffer float[1] 1.0
arg_in:  2 buffer float[1] 0x1p-24
arg_in:  3 buffer float[1] 0x1.fffffep+0
arg_out: 0 buffer float[1] 2.0

[test]
name: clarith rounds up to the next power of two
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 1.0
arg_in:  3 buffer float[1] 0x1p-24
arg_in:  4 buffer float[1] 0x1.fffffep+0
arg_out: 0 buffer float[1] 2.0
arg_out: 1 buffer float[1] 2.0

[test]
name: device cancellation drops below a power of two
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] -1.5 -1.0
arg_in:  2 buffer float[2] 0x1p-25 0x1p-25
arg_in:  3 buffer float[2] 1.0 1.0
arg_out: 0 buffer float[2] 0x1.fffffep-1 1.0

[test]
name: clarith cancellation drops below a power of two
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] -1.5 -1.0
arg_in:  3 buffer float[2] 0x1p-25 0x1p-25
arg_in:  4 buffer float[2] 1.0 1.0
arg_out: 0 buffer float[2] 0x1.fffffep-1 1.0
arg_out: 1 buffer float[2] 0x1.fffffep-1 1.0

# Some drivers misround this, so the device's turn is in the suite driver-faults.
[test]
name: clarith near a tie with a larger addend of opposite sign
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.002002p+0
arg_in:  3 buffer float[1] -0x1.ffc004p-25
arg_in:  4 buffer float[1] 1.5
arg_out: 0 buffer float[1] 0x1.7ffffep+0
arg_out: 1 buffer float[1] 0x1.7ffffep+0

## Signed zeros

[test]
name: device exact cancellation gives plus zero
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 2.0 -2.0
arg_in:  2 buffer float[2] 3.0 3.0
arg_in:  3 buffer float[2] -6.0 6.0
arg_out: 0 buffer float[2] 0.0 0.0

[test]
name: clarith exact cancellation gives plus zero
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 2.0 -2.0
arg_in:  3 buffer float[2] 3.0 3.0
arg_in:  4 buffer float[2] -6.0 6.0
arg_out: 0 buffer float[2] 0.0 0.0
arg_out: 1 buffer float[2] 0.0 0.0

[test]
name: device sum of two zeros
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] 0.0 0.0 0.0
arg_in:  2 buffer float[3] 1.0 1.0 -1.0
arg_in:  3 buffer float[3] 0.0 -0.0 -0.0
arg_out: 0 buffer float[3] 0.0 0.0 -0.0

[test]
name: clarith sum of two zeros
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 0.0 0.0 0.0
arg_in:  3 buffer float[3] 1.0 1.0 -1.0
arg_in:  4 buffer float[3] 0.0 -0.0 -0.0
arg_out: 0 buffer float[3] 0.0 0.0 -0.0
arg_out: 1 buffer float[3] 0.0 0.0 -0.0

# The device's turn is in the suite driver-faults.
[test]
name: clarith minus zero product and plus zero addend
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -0.0
arg_in:  3 buffer float[1] 1.0
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] 0.0
arg_out: 1 buffer float[1] 0.0

## Overflow, infinities and NaN

[test]
name: device overflows to infinity
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 0x1.fffffep+127 0x1.fffffep+127
arg_in:  2 buffer float[2] 2.0 -0x1.fffffep+127
arg_in:  3 buffer float[2] 0.0 0x1.fffffep+127
arg_out: 0 buffer float[2] inf -inf

[test]
name: clarith overflows to infinity
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 0x1.fffffep+127 0x1.fffffep+127
arg_in:  3 buffer float[2] 2.0 -0x1.fffffep+127
arg_in:  4 buffer float[2] 0.0 0x1.fffffep+127
arg_out: 0 buffer float[2] inf -inf
arg_out: 1 buffer float[2] inf -inf

[test]
name: device the addend brings a huge product back
kernel_name: fma_float
arg_in:  1 buffer float[1] 0x1.fffffep+127
arg_in:  2 buffer float[1] 2.0
arg_in:  3 buffer float[1] -0x1.fffffep+127
arg_out: 0 buffer float[1] 0x1.fffffep+127

[test]
name: clarith the addend brings a huge product back
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.fffffep+127
arg_in:  3 buffer float[1] 2.0
arg_in:  4 buffer float[1] -0x1.fffffep+127
arg_out: 0 buffer float[1] 0x1.fffffep+127
arg_out: 1 buffer float[1] 0x1.fffffep+127

[test]
name: device either side of the tie with infinity
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 1.0 0x1.fffffep-1
arg_in:  2 buffer float[2] 0x1p+103 0x1p+103
arg_in:  3 buffer float[2] 0x1.fffffep+127 0x1.fffffep+127
arg_out: 0 buffer float[2] inf 0x1.fffffep+127

[test]
name: clarith either side of the tie with infinity
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 1.0 0x1.fffffep-1
arg_in:  3 buffer float[2] 0x1p+103 0x1p+103
arg_in:  4 buffer float[2] 0x1.fffffep+127 0x1.fffffep+127
arg_out: 0 buffer float[2] inf 0x1.fffffep+127
arg_out: 1 buffer float[2] inf 0x1.fffffep+127

[test]
name: device infinite factor
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] inf inf -inf
arg_in:  2 buffer float[3] 2.0 -2.0 -inf
arg_in:  3 buffer float[3] 1.0 0x1.fffffep+127 inf
arg_out: 0 buffer float[3] inf -inf inf

[test]
name: clarith infinite factor
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] inf inf -inf
arg_in:  3 buffer float[3] 2.0 -2.0 -inf
arg_in:  4 buffer float[3] 1.0 0x1.fffffep+127 inf
arg_out: 0 buffer float[3] inf -inf inf
arg_out: 1 buffer float[3] inf -inf inf

[test]
name: device infinite addend beats any finite product
kernel_name: fma_float
global_size: 2 0 0
arg_in:  1 buffer float[2] 0x1.fffffep+127 0.0
arg_in:  2 buffer float[2] 0x1.fffffep+127 0.0
arg_in:  3 buffer float[2] -inf inf
arg_out: 0 buffer float[2] -inf inf

[test]
name: clarith infinite addend beats any finite product
kernel_name: clarith_fma_float
global_size: 2 0 0
arg_in:  2 buffer float[2] 0x1.fffffep+127 0.0
arg_in:  3 buffer float[2] 0x1.fffffep+127 0.0
arg_in:  4 buffer float[2] -inf inf
arg_out: 0 buffer float[2] -inf inf
arg_out: 1 buffer float[2] -inf inf

[test]
name: device invalid operations
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] inf 0.0 inf
arg_in:  2 buffer float[3] 0.0 -inf 1.0
arg_in:  3 buffer float[3] 1.0 inf -inf
arg_out: 0 buffer float[3] nan nan nan

[test]
name: clarith invalid operations
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] inf 0.0 inf
arg_in:  3 buffer float[3] 0.0 -inf 1.0
arg_in:  4 buffer float[3] 1.0 inf -inf
arg_out: 0 buffer float[3] nan nan nan
arg_out: 1 buffer float[3] nan nan nan

[test]
name: device NaN in each place
kernel_name: fma_float
global_size: 3 0 0
arg_in:  1 buffer float[3] nan 0.0 1.0
arg_in:  2 buffer float[3] 1.0 nan 1.0
arg_in:  3 buffer float[3] 1.0 1.0 nan
arg_out: 0 buffer float[3] nan nan nan

[test]
name: clarith NaN in each place
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] nan 0.0 1.0
arg_in:  3 buffer float[3] 1.0 nan 1.0
arg_in:  4 buffer float[3] 1.0 1.0 nan
arg_out: 0 buffer float[3] nan nan nan
arg_out: 1 buffer float[3] nan nan nan

## Subnormals

[test]
name: clarith subnormal factor
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.6ba4p-135
arg_in:  3 buffer float[1] -0x1.8e06d4p+70
arg_in:  4 buffer float[1] 0x1.a1aa16p-86
arg_out: 0 buffer float[1] -0x1.1ab14ep-64
arg_out: 1 buffer float[1] -0x1.1ab14ep-64

[test]
name: clarith subnormal addend
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 0.0 0x1p-126 0x1p-149
arg_in:  3 buffer float[3] 1.0 1.0 1.0
arg_in:  4 buffer float[3] 0x1p-149 0x1p-149 0x1p-149
arg_out: 0 buffer float[3] 0x1p-149 0x1.000002p-126 0x1p-148
arg_out: 1 buffer float[3] 0x1p-149 0x1.000002p-126 0x1p-148

[test]
name: clarith subnormal result
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -0x1.dp-4
arg_in:  3 buffer float[1] -0x1.3p-122
arg_in:  4 buffer float[1] -0x1.2ap-126
arg_out: 0 buffer float[1] 0x1.fap-127
arg_out: 1 buffer float[1] 0x1.fap-127

[test]
name: clarith rounds up to the least normal
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -0x1.e5c7p-29
arg_in:  3 buffer float[1] 0x1.cp-123
arg_in:  4 buffer float[1] 0x1p-126
arg_out: 0 buffer float[1] 0x1p-126
arg_out: 1 buffer float[1] 0x1p-126

# Computing in double rounds twice, and ends one step too high: rust-lang/compiler-builtins#1262.
[test]
name: clarith subnormal result a hair from a tie
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -0x1.001p-81
arg_in:  3 buffer float[1] 0x1.ffe002p-70
arg_in:  4 buffer float[1] 0x1.0002p-133
arg_out: 0 buffer float[1] 0x1.0001p-133
arg_out: 1 buffer float[1] 0x1.0001p-133

[test]
name: clarith subnormal ties go to even
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 0x1p-149 0x1p-149 0x1p-149
arg_in:  3 buffer float[3] 0.5 1.5 2.5
arg_in:  4 buffer float[3] 0.0 0.0 0.0
arg_out: 0 buffer float[3] 0.0 0x1p-148 0x1p-148
arg_out: 1 buffer float[3] 0.0 0x1p-148 0x1p-148

[test]
name: clarith underflow keeps the sign
kernel_name: clarith_fma_float
global_size: 3 0 0
arg_in:  2 buffer float[3] 0x1p-149 -0x1p-149 -0x1p-126
arg_in:  3 buffer float[3] 0x1p-149 0x1p-149 0x1p-126
arg_in:  4 buffer float[3] 0.0 0.0 -0.0
arg_out: 0 buffer float[3] 0.0 -0.0 -0.0
arg_out: 1 buffer float[3] 0.0 -0.0 -0.0

[test]
name: clarith least subnormal times largest float
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1p-149
arg_in:  3 buffer float[1] 0x1.fffffep+127
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] 0x1.fffffep-22
arg_out: 1 buffer float[1] 0x1.fffffep-22

## Rare branches of the software path

[test]
name: device overflows before rounding
kernel_name: fma_float
arg_in:  1 buffer float[1] 0x1.fffffep+0
arg_in:  2 buffer float[1] -0x1.000006p+127
arg_in:  3 buffer float[1] 0.0
arg_out: 0 buffer float[1] -inf

[test]
name: clarith overflows before rounding
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.fffffep+0
arg_in:  3 buffer float[1] -0x1.000006p+127
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] -inf
arg_out: 1 buffer float[1] -inf

[test]
name: clarith far below least subnormal
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1p-149
arg_in:  3 buffer float[1] -0x1.fffffcp-127
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] -0.0
arg_out: 1 buffer float[1] -0.0

[test]
name: device rounds up to infinity
kernel_name: fma_float
arg_in:  1 buffer float[1] 0x1.fffffcp+126
arg_in:  2 buffer float[1] 0x1.000002p+1
arg_in:  3 buffer float[1] 0.0
arg_out: 0 buffer float[1] inf

[test]
name: clarith rounds up to infinity
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.fffffcp+126
arg_in:  3 buffer float[1] 0x1.000002p+1
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] inf
arg_out: 1 buffer float[1] inf

[test]
name: clarith rounds up to next binade
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -0x1p+127
arg_in:  3 buffer float[1] 0x1p-149
arg_in:  4 buffer float[1] 0x1.8p-148
arg_out: 0 buffer float[1] -0x1p-22
arg_out: 1 buffer float[1] -0x1p-22

[test]
name: clarith rounds up to least normal
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1p-126
arg_in:  3 buffer float[1] 0x1.fffffep-1
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] 0x1p-126
arg_out: 1 buffer float[1] 0x1p-126

[test]
name: clarith half of least subnormal rounds to zero
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1p-149
arg_in:  3 buffer float[1] -0.5
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] -0.0
arg_out: 1 buffer float[1] -0.0

[test]
name: clarith rounds up to least subnormal
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0.75
arg_in:  3 buffer float[1] 0x1p-149
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] 0x1p-149
arg_out: 1 buffer float[1] 0x1p-149

[test]
name: clarith tie down to even
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.8p-148
arg_in:  3 buffer float[1] -0x1.fffffcp+126
arg_in:  4 buffer float[1] 0.0
arg_out: 0 buffer float[1] -0x1.7ffffcp-21
arg_out: 1 buffer float[1] -0x1.7ffffcp-21

[test]
name: clarith tie up to even
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.8p-148
arg_in:  3 buffer float[1] 0x1.000002p+127
arg_in:  4 buffer float[1] -0.0
arg_out: 0 buffer float[1] 0x1.800004p-21
arg_out: 1 buffer float[1] 0x1.800004p-21

[test]
name: clarith exact cancellation
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] -2.0
arg_in:  3 buffer float[1] 0x1p-149
arg_in:  4 buffer float[1] 0x1p-148
arg_out: 0 buffer float[1] 0.0
arg_out: 1 buffer float[1] 0.0

[test]
name: clarith addend flips sign
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1p-148
arg_in:  3 buffer float[1] 0x1p-149
arg_in:  4 buffer float[1] -2.0
arg_out: 0 buffer float[1] -2.0
arg_out: 1 buffer float[1] -2.0

[test]
name: clarith cancels all but last bits
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.fffffcp-127
arg_in:  3 buffer float[1] -0x1.000002p-23
arg_in:  4 buffer float[1] 0x1p-149
arg_out: 0 buffer float[1] 0.0
arg_out: 1 buffer float[1] 0.0

[test]
name: clarith only sticky addend breaks tie
kernel_name: clarith_fma_float
arg_in:  2 buffer float[1] 0x1.000002p+0
arg_in:  3 buffer float[1] 1.5
arg_in:  4 buffer float[1] 0x1p-149
arg_out: 0 buffer float[1] 0x1.800004p+0
arg_out: 1 buffer float[1] 0x1.800004p+0

## Vectors, with a different result in each lane. 33 elements make one vector of each width.

[test]
name: device widths 2 3 4 8 and 16
kernel_name: fma_float_vectors
arg_in:  1 buffer float[33] \
    0x1.000002p+0 0x1.000004p+0 0x1.000006p+0 0x1.000008p+0 0x1.00000ap+0 0x1.00000cp+0 \
    0x1.00000ep+0 0x1.00001p+0 0x1.000012p+0 0x1.000014p+0 0x1.000016p+0 0x1.000018p+0 \
    0x1.00001ap+0 0x1.00001cp+0 0x1.00001ep+0 0x1.00002p+0 0x1.000022p+0 0x1.000024p+0 \
    0x1.000026p+0 0x1.000028p+0 0x1.00002ap+0 0x1.00002cp+0 0x1.00002ep+0 0x1.00003p+0 \
    0x1.000032p+0 0x1.000034p+0 0x1.000036p+0 0x1.000038p+0 0x1.00003ap+0 0x1.00003cp+0 \
    0x1.00003ep+0 0x1.00004p+0 0x1.000042p+0
arg_in:  2 buffer float[33] \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0
arg_in:  3 buffer float[33] \
    -0x1.000004p+0 -0x1.000006p+0 -0x1.000008p+0 -0x1.00000ap+0 -0x1.00000cp+0 -0x1.00000ep+0 \
    -0x1.00001p+0 -0x1.000012p+0 -0x1.000014p+0 -0x1.000016p+0 -0x1.000018p+0 -0x1.00001ap+0 \
    -0x1.00001cp+0 -0x1.00001ep+0 -0x1.00002p+0 -0x1.000022p+0 -0x1.000024p+0 -0x1.000026p+0 \
    -0x1.000028p+0 -0x1.00002ap+0 -0x1.00002cp+0 -0x1.00002ep+0 -0x1.00003p+0 -0x1.000032p+0 \
    -0x1.000034p+0 -0x1.000036p+0 -0x1.000038p+0 -0x1.00003ap+0 -0x1.00003cp+0 -0x1.00003ep+0 \
    -0x1.00004p+0 -0x1.000042p+0 -0x1.000044p+0
arg_out: 0 buffer float[33] \
    0x1p-46 0x1p-45 0x1.8p-45 0x1p-44 0x1.4p-44 0x1.8p-44 0x1.cp-44 0x1p-43 0x1.2p-43 0x1.4p-43 \
    0x1.6p-43 0x1.8p-43 0x1.ap-43 0x1.cp-43 0x1.ep-43 0x1p-42 0x1.1p-42 0x1.2p-42 0x1.3p-42 \
    0x1.4p-42 0x1.5p-42 0x1.6p-42 0x1.7p-42 0x1.8p-42 0x1.9p-42 0x1.ap-42 0x1.bp-42 0x1.cp-42 \
    0x1.dp-42 0x1.ep-42 0x1.fp-42 0x1p-41 0x1.08p-41

[test]
name: clarith hardware path at widths 2 3 4 8 and 16
kernel_name: hard_fma_vectors
arg_in:  1 buffer float[33] \
    0x1.000002p+0 0x1.000004p+0 0x1.000006p+0 0x1.000008p+0 0x1.00000ap+0 0x1.00000cp+0 \
    0x1.00000ep+0 0x1.00001p+0 0x1.000012p+0 0x1.000014p+0 0x1.000016p+0 0x1.000018p+0 \
    0x1.00001ap+0 0x1.00001cp+0 0x1.00001ep+0 0x1.00002p+0 0x1.000022p+0 0x1.000024p+0 \
    0x1.000026p+0 0x1.000028p+0 0x1.00002ap+0 0x1.00002cp+0 0x1.00002ep+0 0x1.00003p+0 \
    0x1.000032p+0 0x1.000034p+0 0x1.000036p+0 0x1.000038p+0 0x1.00003ap+0 0x1.00003cp+0 \
    0x1.00003ep+0 0x1.00004p+0 0x1.000042p+0
arg_in:  2 buffer float[33] \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0
arg_in:  3 buffer float[33] \
    -0x1.000004p+0 -0x1.000006p+0 -0x1.000008p+0 -0x1.00000ap+0 -0x1.00000cp+0 -0x1.00000ep+0 \
    -0x1.00001p+0 -0x1.000012p+0 -0x1.000014p+0 -0x1.000016p+0 -0x1.000018p+0 -0x1.00001ap+0 \
    -0x1.00001cp+0 -0x1.00001ep+0 -0x1.00002p+0 -0x1.000022p+0 -0x1.000024p+0 -0x1.000026p+0 \
    -0x1.000028p+0 -0x1.00002ap+0 -0x1.00002cp+0 -0x1.00002ep+0 -0x1.00003p+0 -0x1.000032p+0 \
    -0x1.000034p+0 -0x1.000036p+0 -0x1.000038p+0 -0x1.00003ap+0 -0x1.00003cp+0 -0x1.00003ep+0 \
    -0x1.00004p+0 -0x1.000042p+0 -0x1.000044p+0
arg_out: 0 buffer float[33] \
    0x1p-46 0x1p-45 0x1.8p-45 0x1p-44 0x1.4p-44 0x1.8p-44 0x1.cp-44 0x1p-43 0x1.2p-43 0x1.4p-43 \
    0x1.6p-43 0x1.8p-43 0x1.ap-43 0x1.cp-43 0x1.ep-43 0x1p-42 0x1.1p-42 0x1.2p-42 0x1.3p-42 \
    0x1.4p-42 0x1.5p-42 0x1.6p-42 0x1.7p-42 0x1.8p-42 0x1.9p-42 0x1.ap-42 0x1.bp-42 0x1.cp-42 \
    0x1.dp-42 0x1.ep-42 0x1.fp-42 0x1p-41 0x1.08p-41

[test]
name: clarith float3
kernel_name: clarith_fma_float3
arg_in:  1 buffer float3[1] 0x1.000002p+0 0x1.000004p+0 0x1.000006p+0
arg_in:  2 buffer float3[1] 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0
arg_in:  3 buffer float3[1] -0x1.000004p+0 -0x1.000006p+0 -0x1.000008p+0
arg_out: 0 buffer float3[1] 0x1p-46 0x1p-45 0x1.8p-45

[test]
name: clarith software path on float16
kernel_name: clarith_fma_soft_float16
arg_in:  1 buffer float16[1] \
    0x1.000002p+0 0x1.000004p+0 0x1.000006p+0 0x1.000008p+0 0x1.00000ap+0 0x1.00000cp+0 \
    0x1.00000ep+0 0x1.00001p+0 0x1.000012p+0 0x1.000014p+0 0x1.000016p+0 0x1.000018p+0 \
    0x1.00001ap+0 0x1.00001cp+0 0x1.00001ep+0 0x1.00002p+0
arg_in:  2 buffer float16[1] \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 \
    0x1.000002p+0 0x1.000002p+0 0x1.000002p+0 0x1.000002p+0
arg_in:  3 buffer float16[1] \
    -0x1.000004p+0 -0x1.000006p+0 -0x1.000008p+0 -0x1.00000ap+0 -0x1.00000cp+0 -0x1.00000ep+0 \
    -0x1.00001p+0 -0x1.000012p+0 -0x1.000014p+0 -0x1.000016p+0 -0x1.000018p+0 -0x1.00001ap+0 \
    -0x1.00001cp+0 -0x1.00001ep+0 -0x1.00002p+0 -0x1.000022p+0
arg_out: 0 buffer float16[1] \
    0x1p-46 0x1p-45 0x1.8p-45 0x1p-44 0x1.4p-44 0x1.8p-44 0x1.cp-44 0x1p-43 0x1.2p-43 0x1.4p-43 \
    0x1.6p-43 0x1.8p-43 0x1.ap-43 0x1.cp-43 0x1.ep-43 0x1p-42
!*/

#include "clarith/fma.h"

kernel void fma_float(global float *r, global const float *a, global const float *b,
                      global const float *c) {
    size_t i = get_global_id(0);
    r[i] = fma(a[i], b[i], c[i]);
}

kernel void clarith_fma_float(global float *r, global float *soft, global const float *a,
                              global const float *b, global const float *c) {
    size_t i = get_global_id(0);
    r[i] = clarith_fma(a[i], b[i], c[i]);
    soft[i] = clarith_fma_soft(a[i], b[i], c[i]);
}

#define AT_WIDTH(N, FIRST, F, r) \
    vstore##N(F(vload##N(0, a + FIRST), vload##N(0, b + FIRST), vload##N(0, c + FIRST)), 0, r + FIRST)

#define AT_EVERY_WIDTH(F, r) \
    AT_WIDTH(2, 0, F, r);    \
    AT_WIDTH(3, 2, F, r);    \
    AT_WIDTH(4, 5, F, r);    \
    AT_WIDTH(8, 9, F, r);    \
    AT_WIDTH(16, 17, F, r)

kernel void fma_float_vectors(global float *r, global const float *a, global const float *b,
                              global const float *c) {
    AT_EVERY_WIDTH(fma, r);
}

kernel void hard_fma_vectors(global float *r, global const float *a, global const float *b,
                             global const float *c) {
    AT_EVERY_WIDTH(clarith_fma_hard, r);
}

kernel void clarith_fma_float3(global float3 *r, global const float3 *a, global const float3 *b,
                               global const float3 *c) {
    size_t i = get_global_id(0);
    r[i] = clarith_fma(a[i], b[i], c[i]);
}

kernel void clarith_fma_soft_float16(global float16 *r, global const float16 *a,
                                     global const float16 *b, global const float16 *c) {
    size_t i = get_global_id(0);
    r[i] = clarith_fma_soft(a[i], b[i], c[i]);
}

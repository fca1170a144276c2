// hadd(a, b) is (a + b) >> 1 and rhadd(a, b) is (a + b + 1) >> 1, as if the sum could not overflow.
// Both shifts round down, so hadd(-1, 0) is -1.
//
// Each set of operands goes first to the device's built-ins and then to clarith/hadd.h. If only the
// first fails, suspect the driver.

/*!
[config]
name: Halving adds: the device's hadd and rhadd beside clarith's

## char

[test]
name: device char odd and even sums
kernel_name: hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] 0 0 3 3
arg_in:  3 buffer char[4] 0 1 4 5
arg_out: 0 buffer char[4] 0 0 3 4  # hadd
arg_out: 1 buffer char[4] 0 1 4 4  # rhadd

[test]
name: clarith char odd and even sums
kernel_name: clarith_hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] 0 0 3 3
arg_in:  3 buffer char[4] 0 1 4 5
arg_out: 0 buffer char[4] 0 0 3 4  # hadd
arg_out: 1 buffer char[4] 0 1 4 4  # rhadd

[test]
name: device char mixed signs round down
kernel_name: hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] -1 -3 123 127
arg_in:  3 buffer char[4] 0 -4 -78 -128
arg_out: 0 buffer char[4] -1 -4 22 -1  # hadd
arg_out: 1 buffer char[4] 0 -3 23 0  # rhadd

[test]
name: clarith char mixed signs round down
kernel_name: clarith_hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] -1 -3 123 127
arg_in:  3 buffer char[4] 0 -4 -78 -128
arg_out: 0 buffer char[4] -1 -4 22 -1  # hadd
arg_out: 1 buffer char[4] 0 -3 23 0  # rhadd

[test]
name: device char sums that overflow
kernel_name: hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] 127 127 -128 -128
arg_in:  3 buffer char[4] 127 126 -128 -127
arg_out: 0 buffer char[4] 127 126 -128 -128  # hadd
arg_out: 1 buffer char[4] 127 127 -128 -127  # rhadd

[test]
name: clarith char sums that overflow
kernel_name: clarith_hadd_char
global_size: 4 0 0
arg_in:  2 buffer char[4] 127 127 -128 -128
arg_in:  3 buffer char[4] 127 126 -128 -127
arg_out: 0 buffer char[4] 127 126 -128 -128  # hadd
arg_out: 1 buffer char[4] 127 127 -128 -127  # rhadd

## uchar

[test]
name: device uchar odd and even sums
kernel_name: hadd_uchar
global_size: 4 0 0
arg_in:  2 buffer uchar[4] 0 0 3 3
arg_in:  3 buffer uchar[4] 0 1 4 5
arg_out: 0 buffer uchar[4] 0 0 3 4  # hadd
arg_out: 1 buffer uchar[4] 0 1 4 4  # rhadd

[test]
name: clarith uchar odd and even sums
kernel_name: clarith_hadd_uchar
global_size: 4 0 0
arg_in:  2 buffer uchar[4] 0 0 3 3
arg_in:  3 buffer uchar[4] 0 1 4 5
arg_out: 0 buffer uchar[4] 0 0 3 4  # hadd
arg_out: 1 buffer uchar[4] 0 1 4 4  # rhadd

[test]
name: device uchar sums that overflow
kernel_name: hadd_uchar
global_size: 4 0 0
arg_in:  2 buffer uchar[4] 255 255 255 128
arg_in:  3 buffer uchar[4] 255 254 1 128
arg_out: 0 buffer uchar[4] 255 254 128 128  # hadd
arg_out: 1 buffer uchar[4] 255 255 128 128  # rhadd

[test]
name: clarith uchar sums that overflow
kernel_name: clarith_hadd_uchar
global_size: 4 0 0
arg_in:  2 buffer uchar[4] 255 255 255 128
arg_in:  3 buffer uchar[4] 255 254 1 128
arg_out: 0 buffer uchar[4] 255 254 128 128  # hadd
arg_out: 1 buffer uchar[4] 255 255 128 128  # rhadd

## short

[test]
name: device short odd and even sums
kernel_name: hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] 0 0 3 3
arg_in:  3 buffer short[4] 0 1 4 5
arg_out: 0 buffer short[4] 0 0 3 4  # hadd
arg_out: 1 buffer short[4] 0 1 4 4  # rhadd

[test]
name: clarith short odd and even sums
kernel_name: clarith_hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] 0 0 3 3
arg_in:  3 buffer short[4] 0 1 4 5
arg_out: 0 buffer short[4] 0 0 3 4  # hadd
arg_out: 1 buffer short[4] 0 1 4 4  # rhadd

[test]
name: device short mixed signs round down
kernel_name: hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] -1 -3 123 32767
arg_in:  3 buffer short[4] 0 -4 -789 -32768
arg_out: 0 buffer short[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer short[4] 0 -3 -333 0  # rhadd

[test]
name: clarith short mixed signs round down
kernel_name: clarith_hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] -1 -3 123 32767
arg_in:  3 buffer short[4] 0 -4 -789 -32768
arg_out: 0 buffer short[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer short[4] 0 -3 -333 0  # rhadd

[test]
name: device short sums that overflow
kernel_name: hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] 32767 32767 -32768 -32768
arg_in:  3 buffer short[4] 32767 32766 -32768 -32767
arg_out: 0 buffer short[4] 32767 32766 -32768 -32768  # hadd
arg_out: 1 buffer short[4] 32767 32767 -32768 -32767  # rhadd

[test]
name: clarith short sums that overflow
kernel_name: clarith_hadd_short
global_size: 4 0 0
arg_in:  2 buffer short[4] 32767 32767 -32768 -32768
arg_in:  3 buffer short[4] 32767 32766 -32768 -32767
arg_out: 0 buffer short[4] 32767 32766 -32768 -32768  # hadd
arg_out: 1 buffer short[4] 32767 32767 -32768 -32767  # rhadd

## ushort

[test]
name: device ushort odd and even sums
kernel_name: hadd_ushort
global_size: 4 0 0
arg_in:  2 buffer ushort[4] 0 0 3 3
arg_in:  3 buffer ushort[4] 0 1 4 5
arg_out: 0 buffer ushort[4] 0 0 3 4  # hadd
arg_out: 1 buffer ushort[4] 0 1 4 4  # rhadd

[test]
name: clarith ushort odd and even sums
kernel_name: clarith_hadd_ushort
global_size: 4 0 0
arg_in:  2 buffer ushort[4] 0 0 3 3
arg_in:  3 buffer ushort[4] 0 1 4 5
arg_out: 0 buffer ushort[4] 0 0 3 4  # hadd
arg_out: 1 buffer ushort[4] 0 1 4 4  # rhadd

[test]
name: device ushort sums that overflow
kernel_name: hadd_ushort
global_size: 4 0 0
arg_in:  2 buffer ushort[4] 65535 65535 65535 32768
arg_in:  3 buffer ushort[4] 65535 65534 1 32768
arg_out: 0 buffer ushort[4] 65535 65534 32768 32768  # hadd
arg_out: 1 buffer ushort[4] 65535 65535 32768 32768  # rhadd

[test]
name: clarith ushort sums that overflow
kernel_name: clarith_hadd_ushort
global_size: 4 0 0
arg_in:  2 buffer ushort[4] 65535 65535 65535 32768
arg_in:  3 buffer ushort[4] 65535 65534 1 32768
arg_out: 0 buffer ushort[4] 65535 65534 32768 32768  # hadd
arg_out: 1 buffer ushort[4] 65535 65535 32768 32768  # rhadd

## int

[test]
name: device int odd and even sums
kernel_name: hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] 0 0 3 3
arg_in:  3 buffer int[4] 0 1 4 5
arg_out: 0 buffer int[4] 0 0 3 4  # hadd
arg_out: 1 buffer int[4] 0 1 4 4  # rhadd

[test]
name: clarith int odd and even sums
kernel_name: clarith_hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] 0 0 3 3
arg_in:  3 buffer int[4] 0 1 4 5
arg_out: 0 buffer int[4] 0 0 3 4  # hadd
arg_out: 1 buffer int[4] 0 1 4 4  # rhadd

[test]
name: device int mixed signs round down
kernel_name: hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] -1 -3 123 2147483647
arg_in:  3 buffer int[4] 0 -4 -789 -2147483648
arg_out: 0 buffer int[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer int[4] 0 -3 -333 0  # rhadd

[test]
name: clarith int mixed signs round down
kernel_name: clarith_hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] -1 -3 123 2147483647
arg_in:  3 buffer int[4] 0 -4 -789 -2147483648
arg_out: 0 buffer int[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer int[4] 0 -3 -333 0  # rhadd

[test]
name: device int sums that overflow
kernel_name: hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] 2147483647 2147483647 -2147483648 -2147483648
arg_in:  3 buffer int[4] 2147483647 2147483646 -2147483648 -2147483647
arg_out: 0 buffer int[4] 2147483647 2147483646 -2147483648 -2147483648  # hadd
arg_out: 1 buffer int[4] 2147483647 2147483647 -2147483648 -2147483647  # rhadd

[test]
name: clarith int sums that overflow
kernel_name: clarith_hadd_int
global_size: 4 0 0
arg_in:  2 buffer int[4] 2147483647 2147483647 -2147483648 -2147483648
arg_in:  3 buffer int[4] 2147483647 2147483646 -2147483648 -2147483647
arg_out: 0 buffer int[4] 2147483647 2147483646 -2147483648 -2147483648  # hadd
arg_out: 1 buffer int[4] 2147483647 2147483647 -2147483648 -2147483647  # rhadd

## uint

[test]
name: device uint odd and even sums
kernel_name: hadd_uint
global_size: 4 0 0
arg_in:  2 buffer uint[4] 0 0 3 3
arg_in:  3 buffer uint[4] 0 1 4 5
arg_out: 0 buffer uint[4] 0 0 3 4  # hadd
arg_out: 1 buffer uint[4] 0 1 4 4  # rhadd

[test]
name: clarith uint odd and even sums
kernel_name: clarith_hadd_uint
global_size: 4 0 0
arg_in:  2 buffer uint[4] 0 0 3 3
arg_in:  3 buffer uint[4] 0 1 4 5
arg_out: 0 buffer uint[4] 0 0 3 4  # hadd
arg_out: 1 buffer uint[4] 0 1 4 4  # rhadd

[test]
name: device uint sums that overflow
kernel_name: hadd_uint
global_size: 4 0 0
arg_in:  2 buffer uint[4] 4294967295 4294967295 4294967295 2147483648
arg_in:  3 buffer uint[4] 4294967295 4294967294 1 2147483648
arg_out: 0 buffer uint[4] 4294967295 4294967294 2147483648 2147483648  # hadd
arg_out: 1 buffer uint[4] 4294967295 4294967295 2147483648 2147483648  # rhadd

[test]
name: clarith uint sums that overflow
kernel_name: clarith_hadd_uint
global_size: 4 0 0
arg_in:  2 buffer uint[4] 4294967295 4294967295 4294967295 2147483648
arg_in:  3 buffer uint[4] 4294967295 4294967294 1 2147483648
arg_out: 0 buffer uint[4] 4294967295 4294967294 2147483648 2147483648  # hadd
arg_out: 1 buffer uint[4] 4294967295 4294967295 2147483648 2147483648  # rhadd

## long

[test]
name: device long odd and even sums
kernel_name: hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] 0 0 3 3
arg_in:  3 buffer long[4] 0 1 4 5
arg_out: 0 buffer long[4] 0 0 3 4  # hadd
arg_out: 1 buffer long[4] 0 1 4 4  # rhadd

[test]
name: clarith long odd and even sums
kernel_name: clarith_hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] 0 0 3 3
arg_in:  3 buffer long[4] 0 1 4 5
arg_out: 0 buffer long[4] 0 0 3 4  # hadd
arg_out: 1 buffer long[4] 0 1 4 4  # rhadd

[test]
name: device long mixed signs round down
kernel_name: hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] -1 -3 123 9223372036854775807
arg_in:  3 buffer long[4] 0 -4 -789 -9223372036854775808
arg_out: 0 buffer long[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer long[4] 0 -3 -333 0  # rhadd

[test]
name: clarith long mixed signs round down
kernel_name: clarith_hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] -1 -3 123 9223372036854775807
arg_in:  3 buffer long[4] 0 -4 -789 -9223372036854775808
arg_out: 0 buffer long[4] -1 -4 -333 -1  # hadd
arg_out: 1 buffer long[4] 0 -3 -333 0  # rhadd

[test]
name: device long sums that overflow
kernel_name: hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] \
    9223372036854775807 9223372036854775807 -9223372036854775808 -9223372036854775808
arg_in:  3 buffer long[4] \
    9223372036854775807 9223372036854775806 -9223372036854775808 -9223372036854775807
arg_out: 0 buffer long[4] \  # hadd
    9223372036854775807 9223372036854775806 -9223372036854775808 -9223372036854775808
arg_out: 1 buffer long[4] \  # rhadd
    9223372036854775807 9223372036854775807 -9223372036854775808 -9223372036854775807

[test]
name: clarith long sums that overflow
kernel_name: clarith_hadd_long
global_size: 4 0 0
arg_in:  2 buffer long[4] \
    9223372036854775807 9223372036854775807 -9223372036854775808 -9223372036854775808
arg_in:  3 buffer long[4] \
    9223372036854775807 9223372036854775806 -9223372036854775808 -9223372036854775807
arg_out: 0 buffer long[4] \  # hadd
    9223372036854775807 9223372036854775806 -9223372036854775808 -9223372036854775808
arg_out: 1 buffer long[4] \  # rhadd
    9223372036854775807 9223372036854775807 -9223372036854775808 -9223372036854775807

## ulong

[test]
name: device ulong odd and even sums
kernel_name: hadd_ulong
global_size: 4 0 0
arg_in:  2 buffer ulong[4] 0 0 3 3
arg_in:  3 buffer ulong[4] 0 1 4 5
arg_out: 0 buffer ulong[4] 0 0 3 4  # hadd
arg_out: 1 buffer ulong[4] 0 1 4 4  # rhadd

[test]
name: clarith ulong odd and even sums
kernel_name: clarith_hadd_ulong
global_size: 4 0 0
arg_in:  2 buffer ulong[4] 0 0 3 3
arg_in:  3 buffer ulong[4] 0 1 4 5
arg_out: 0 buffer ulong[4] 0 0 3 4  # hadd
arg_out: 1 buffer ulong[4] 0 1 4 4  # rhadd

[test]
name: device ulong sums that overflow
kernel_name: hadd_ulong
global_size: 4 0 0
arg_in:  2 buffer ulong[4] \
    18446744073709551615 18446744073709551615 18446744073709551615 9223372036854775808
arg_in:  3 buffer ulong[4] 18446744073709551615 18446744073709551614 1 9223372036854775808
arg_out: 0 buffer ulong[4] \  # hadd
    18446744073709551615 18446744073709551614 9223372036854775808 9223372036854775808
arg_out: 1 buffer ulong[4] \  # rhadd
    18446744073709551615 18446744073709551615 9223372036854775808 9223372036854775808

[test]
name: clarith ulong sums that overflow
kernel_name: clarith_hadd_ulong
global_size: 4 0 0
arg_in:  2 buffer ulong[4] \
    18446744073709551615 18446744073709551615 18446744073709551615 9223372036854775808
arg_in:  3 buffer ulong[4] 18446744073709551615 18446744073709551614 1 9223372036854775808
arg_out: 0 buffer ulong[4] \  # hadd
    18446744073709551615 18446744073709551614 9223372036854775808 9223372036854775808
arg_out: 1 buffer ulong[4] \  # rhadd
    18446744073709551615 18446744073709551615 9223372036854775808 9223372036854775808

## Vectors, whose lanes are not promoted to int

[test]
name: device char16 extremes crossed
kernel_name: hadd_char16
arg_in:  2 buffer char16[1] -128 -128 -128 -128 -1 -1 -1 -1 2 2 2 2 127 127 127 127
arg_in:  3 buffer char16[1] -128 -1 2 127 -128 -1 2 127 -128 -1 2 127 -128 -1 2 127
arg_out: 0 buffer char16[1] -128 -65 -63 -1 -65 -1 0 63 -63 0 2 64 -1 63 64 127  # hadd
arg_out: 1 buffer char16[1] -128 -64 -63 0 -64 -1 1 63 -63 1 2 65 0 63 65 127  # rhadd

[test]
name: clarith char16 extremes crossed
kernel_name: clarith_hadd_char16
arg_in:  2 buffer char16[1] -128 -128 -128 -128 -1 -1 -1 -1 2 2 2 2 127 127 127 127
arg_in:  3 buffer char16[1] -128 -1 2 127 -128 -1 2 127 -128 -1 2 127 -128 -1 2 127
arg_out: 0 buffer char16[1] -128 -65 -63 -1 -65 -1 0 63 -63 0 2 64 -1 63 64 127  # hadd
arg_out: 1 buffer char16[1] -128 -64 -63 0 -64 -1 1 63 -63 1 2 65 0 63 65 127  # rhadd

[test]
name: device short at widths 2 3 4 8 and 16
kernel_name: hadd_short_vectors
arg_in:  2 buffer short[33] \
    -32768 -32768 -32768 -32768 -32768 -32768 -789 -789 -789 -789 -789 -789 -1 -1 -1 -1 -1 -1 0 \
    0 0 0 0 0 123 123 123 123 123 123 32767 32767 32767
arg_in:  3 buffer short[33] \
    -32768 -789 -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 \
    -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 -1
arg_out: 0 buffer short[33] \  # hadd
    -32768 -16779 -16385 -16384 -16323 -1 -16779 -789 -395 -395 -333 15989 -16385 -395 -1 -1 61 \
    16383 -16384 -395 -1 0 61 16383 -16323 -333 61 61 123 16445 -1 15989 16383
arg_out: 1 buffer short[33] \  # rhadd
    -32768 -16778 -16384 -16384 -16322 0 -16778 -789 -395 -394 -333 15989 -16384 -395 -1 0 61 \
    16383 -16384 -394 0 0 62 16384 -16322 -333 61 62 123 16445 0 15989 16383

[test]
name: clarith short at widths 2 3 4 8 and 16
kernel_name: clarith_hadd_short_vectors
arg_in:  2 buffer short[33] \
    -32768 -32768 -32768 -32768 -32768 -32768 -789 -789 -789 -789 -789 -789 -1 -1 -1 -1 -1 -1 0 \
    0 0 0 0 0 123 123 123 123 123 123 32767 32767 32767
arg_in:  3 buffer short[33] \
    -32768 -789 -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 \
    -1 0 123 32767 -32768 -789 -1 0 123 32767 -32768 -789 -1
arg_out: 0 buffer short[33] \  # hadd
    -32768 -16779 -16385 -16384 -16323 -1 -16779 -789 -395 -395 -333 15989 -16385 -395 -1 -1 61 \
    16383 -16384 -395 -1 0 61 16383 -16323 -333 61 61 123 16445 -1 15989 16383
arg_out: 1 buffer short[33] \  # rhadd
    -32768 -16778 -16384 -16384 -16322 0 -16778 -789 -395 -394 -333 15989 -16384 -395 -1 0 61 \
    16383 -16384 -394 0 0 62 16384 -16322 -333 61 62 123 16445 0 15989 16383
!*/

#include "clarith/hadd.h"

// PREFIX is empty for the device's functions, and clarith_ for the library's.
#define AVERAGES(PREFIX, T)                                                       \
    kernel void PREFIX##hadd_##T(global T *down, global T *up, global const T *a, \
                                 global const T *b) {                             \
        size_t i = get_global_id(0);                                              \
        down[i] = PREFIX##hadd(a[i], b[i]);                                       \
        up[i] = PREFIX##rhadd(a[i], b[i]);                                        \
    }

#define BOTH(T) AVERAGES(, T) AVERAGES(clarith_, T)

BOTH(char)
BOTH(uchar)
BOTH(short)
BOTH(ushort)
BOTH(int)
BOTH(uint)
BOTH(long)
BOTH(ulong)
BOTH(char16)

// 33 elements, as one vector of each width.
#define AT_WIDTH(N, FIRST, F, r) \
    vstore##N(F(vload##N(0, a + FIRST), vload##N(0, b + FIRST)), 0, r + FIRST)

#define AT_EVERY_WIDTH(F, r) \
    AT_WIDTH(2, 0, F, r);    \
    AT_WIDTH(3, 2, F, r);    \
    AT_WIDTH(4, 5, F, r);    \
    AT_WIDTH(8, 9, F, r);    \
    AT_WIDTH(16, 17, F, r)

kernel void hadd_short_vectors(global short *down, global short *up, global const short *a,
                               global const short *b) {
    AT_EVERY_WIDTH(hadd, down);
    AT_EVERY_WIDTH(rhadd, up);
}

kernel void clarith_hadd_short_vectors(global short *down, global short *up, global const short *a,
                                       global const short *b) {
    AT_EVERY_WIDTH(clarith_hadd, down);
    AT_EVERY_WIDTH(clarith_rhadd, up);
}

// Averages that cannot overflow, for the eight integer types at every vector width.
//
//   clarith_hadd(x, y)  = floor((x + y) / 2)
//   clarith_rhadd(x, y) = floor((x + y + 1) / 2)
//
// Both halve x + y = 2 (x & y) + (x ^ y) = 2 (x | y) - (x ^ y): Warren, Hacker's Delight,
// section 2-5. Both languages shift negative values arithmetically, so signed types round down.
#ifndef CLARITH_HADD_H
#define CLARITH_HADD_H

#include "compiler.h"

#define CLARITH_IMPL_AVERAGES(T)                        \
    CLARITH_IMPL_OVERLOADED T clarith_hadd(T x, T y) {  \
        return (T)((x & y) + ((x ^ y) >> 1));           \
    }                                                   \
    CLARITH_IMPL_OVERLOADED T clarith_rhadd(T x, T y) { \
        return (T)((x | y) - ((x ^ y) >> 1));           \
    }

#ifdef CLARITH_IMPL_CUDA
#define CLARITH_IMPL_EVERY_WIDTH CLARITH_IMPL_AVERAGES

// C++ has more names for the same integers.
CLARITH_IMPL_AVERAGES(signed char)
CLARITH_IMPL_AVERAGES(long long)
CLARITH_IMPL_AVERAGES(unsigned long long)
#else
#define CLARITH_IMPL_EVERY_WIDTH(T) \
    CLARITH_IMPL_AVERAGES(T)        \
    CLARITH_IMPL_AVERAGES(T##2)     \
    CLARITH_IMPL_AVERAGES(T##3)     \
    CLARITH_IMPL_AVERAGES(T##4)     \
    CLARITH_IMPL_AVERAGES(T##8)     \
    CLARITH_IMPL_AVERAGES(T##16)
#endif

CLARITH_IMPL_EVERY_WIDTH(char)
CLARITH_IMPL_EVERY_WIDTH(uchar)
CLARITH_IMPL_EVERY_WIDTH(short)
CLARITH_IMPL_EVERY_WIDTH(ushort)
CLARITH_IMPL_EVERY_WIDTH(int)
CLARITH_IMPL_EVERY_WIDTH(uint)
CLARITH_IMPL_EVERY_WIDTH(long)
CLARITH_IMPL_EVERY_WIDTH(ulong)

#ifdef CLARITH_IMPL_CUDA
CLARITH_IMPL_BY_LANES(clarith_hadd)
CLARITH_IMPL_BY_LANES(clarith_rhadd)
#endif

#undef CLARITH_IMPL_EVERY_WIDTH
#undef CLARITH_IMPL_AVERAGES

#endif

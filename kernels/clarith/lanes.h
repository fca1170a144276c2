// Eight 256-bit numbers at once, one in each lane of a vector: the fast path on a CPU.
//
// Each lane means exactly what the scalar function of the same name means.
#ifndef CLARITH_LANES_H
#define CLARITH_LANES_H

#include "u256.h"

// CUDA has no CPUs, but the library in a single file has this header too.
#ifndef CLARITH_IMPL_CUDA

// Without AVX-512, Clang warns of how a ulong8 would be passed, though every such call is inlined.
#if defined(__x86_64__) && __clang_major__ >= 11
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#include "lanes/arithmetic.h"
#include "lanes/memory.h"
#include "lanes/montgomery.h"
#include "lanes/types.h"

#if defined(__x86_64__) && __clang_major__ >= 11
#pragma clang diagnostic pop
#endif

#endif
#endif

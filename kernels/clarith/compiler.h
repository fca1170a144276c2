// Internal: the little that OpenCL C and CUDA C++ spell differently. The rest of the library is one
// body of code, which both compile. Each language's file defines:
//
//   CLARITH_IMPL_INLINE             a step that is only fast when its operands stay in registers
//   CLARITH_IMPL_FUNCTION           a long routine, which the compiler may keep out of line
//   CLARITH_IMPL_OVERLOADED         a step that shares its name with others
//   CLARITH_IMPL_PRODUCT            the same for a product of two whole numbers
//   CLARITH_IMPL_ASM                the keyword of inline assembly
//   CLARITH_IMPL_LITERAL(T)         what comes before the braces in a value of the structure T
//   CLARITH_IMPL_GLOBAL             the address space of a buffer
//   CLARITH_IMPL_EACH_SPACE(X)      X(space) for each address space that can be written
//   CLARITH_IMPL_CONSTANT_SPACE(X)  X(space) for constant memory, if its pointers are another type
//   CLARITH_IMPL_HIDDEN_CONSTANT    a table whose values the compiler must not fold into the code
//   CLARITH_IMPL_TARGETS_NVIDIA     1 or 0
//
// It also gives OpenCL's built-in functions that CUDA lacks, with the prefix clarith_impl_.
#ifndef CLARITH_COMPILER_H
#define CLARITH_COMPILER_H

#if defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
#define CLARITH_IMPL_CUDA
#include "language/cuda.h"
#else
#include "language/opencl.h"
#endif

// An array stays in registers only if every loop that indexes it is unrolled.
#define CLARITH_IMPL_UNROLLED _Pragma("unroll")
#define CLARITH_IMPL_ROLLED _Pragma("unroll 1")

#endif

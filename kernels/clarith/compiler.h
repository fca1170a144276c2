// Internal: how the library's functions and loops are declared.
#ifndef CLARITH_COMPILER_H
#define CLARITH_COMPILER_H

// A step that is only fast when its operands stay in registers.
#define CLARITH_IMPL_INLINE static inline __attribute__((unused, always_inline))

// A long routine, which the compiler may keep out of line. Not on SPIR: half-inlined calls that
// return structures leave llvm.experimental.noalias.scope.decl behind, which Oclgrind cannot run.
#ifdef __SPIR__
#define CLARITH_IMPL_FUNCTION CLARITH_IMPL_INLINE
#else
#define CLARITH_IMPL_FUNCTION static inline __attribute__((unused))
#endif

#define CLARITH_IMPL_OVERLOADED CLARITH_IMPL_INLINE __attribute__((overloadable))

// An array stays in registers only if every loop that indexes it is unrolled.
#define CLARITH_IMPL_UNROLLED _Pragma("unroll")
#define CLARITH_IMPL_ROLLED _Pragma("unroll 1")

#endif

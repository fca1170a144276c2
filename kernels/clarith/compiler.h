// Internal: how the library's functions and loops are declared.
#ifndef CLARITH_COMPILER_H
#define CLARITH_COMPILER_H

// INLINE is for a step that is only fast when its operands stay in registers. FUNCTION is for a
// long routine, which the compiler may keep out of line.
//
// Oclgrind, which is SPIR without __OPTIMIZE__, inlines neither. Inlining a call that returns a
// structure can leave llvm.experimental.noalias.scope.decl behind, which it cannot run.
#if defined(__SPIR__) && !defined(__OPTIMIZE__)
#define CLARITH_IMPL_INLINE static __attribute__((unused, noinline))
#define CLARITH_IMPL_FUNCTION CLARITH_IMPL_INLINE
#else
#define CLARITH_IMPL_INLINE static inline __attribute__((unused, always_inline))
#define CLARITH_IMPL_FUNCTION static inline __attribute__((unused))
#endif

#define CLARITH_IMPL_OVERLOADED CLARITH_IMPL_INLINE __attribute__((overloadable))

// An array stays in registers only if every loop that indexes it is unrolled.
#define CLARITH_IMPL_UNROLLED _Pragma("unroll")
#define CLARITH_IMPL_ROLLED _Pragma("unroll 1")

#endif

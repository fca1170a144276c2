// Internal: how the library's functions and loops are declared.
#ifndef CLARITH_COMPILER_H
#define CLARITH_COMPILER_H

// Oclgrind has no macro of its own, but it alone claims the extensions of both AMD and Intel.
#if defined(__SPIR__) && defined(cl_amd_media_ops) && defined(cl_intel_subgroups) && \
    !defined(__OPTIMIZE__)
#define CLARITH_IMPL_OCLGRIND
#endif

// A step that is only fast when its operands stay in registers. Inlining a call that returns a
// structure can leave llvm.experimental.noalias.scope.decl behind, which Oclgrind cannot run.
#ifdef CLARITH_IMPL_OCLGRIND
#define CLARITH_IMPL_INLINE static __attribute__((unused, noinline))
#else
#define CLARITH_IMPL_INLINE static inline __attribute__((unused, always_inline))
#endif

// A long routine, which the compiler may keep out of line. Two compilers mishandle a structure that
// is passed by value to such a routine, so for them it is always inlined. rusticl 22 does not copy
// the structure. NVIDIA's inlines the routine late, and by then takes the structure for its own
// private memory, even where it is an argument of the kernel.
#if defined(__SPIR32__) || defined(__SPIR64__) || \
    (defined(__NV_CL_C_VERSION) && !defined(CLARITH_IMPL_SIMULATED))
#define CLARITH_IMPL_FUNCTION CLARITH_IMPL_INLINE
#else
#define CLARITH_IMPL_FUNCTION static inline __attribute__((unused))
#endif

#define CLARITH_IMPL_OVERLOADED CLARITH_IMPL_INLINE __attribute__((overloadable))

// A product of two whole numbers. With a formula's products inlined, Intel's CPU runtime compiles
// for minutes, and its code is slower too.
#if defined(__INTEL_LLVM_COMPILER) && defined(cl_intel_vec_len_hint)
#define CLARITH_IMPL_PRODUCT static __attribute__((unused, noinline, overloadable))
#else
#define CLARITH_IMPL_PRODUCT CLARITH_IMPL_OVERLOADED
#endif

// A pointer that names no address space is generic where the compiler has that, and otherwise
// private.
#define CLARITH_IMPL_DEFAULT_SPACE

// An array stays in registers only if every loop that indexes it is unrolled.
#define CLARITH_IMPL_UNROLLED _Pragma("unroll")
#define CLARITH_IMPL_ROLLED _Pragma("unroll 1")

#endif

// Internal: OpenCL C's spelling of what ../compiler.h lists.

// Oclgrind has no macro of its own, but it alone claims the extensions of both AMD and Intel.
#if defined(__SPIR__) && defined(cl_amd_media_ops) && defined(cl_intel_subgroups) && \
    !defined(__OPTIMIZE__)
#define CLARITH_IMPL_OCLGRIND
#endif

// Inlining a call that returns a structure can leave llvm.experimental.noalias.scope.decl behind,
// which Oclgrind cannot run.
#ifdef CLARITH_IMPL_OCLGRIND
#define CLARITH_IMPL_INLINE static __attribute__((unused, noinline))
#else
#define CLARITH_IMPL_INLINE static inline __attribute__((unused, always_inline))
#endif

// Two compilers mishandle a structure that is passed by value to a routine that is out of line, so
// for them it is always inlined. rusticl 22 does not copy the structure. NVIDIA's inlines the
// routine late, and by then takes the structure for its own private memory, even where it is an
// argument of the kernel.
#if defined(__SPIR32__) || defined(__SPIR64__) || \
    (defined(__NV_CL_C_VERSION) && !defined(CLARITH_IMPL_SIMULATED))
#define CLARITH_IMPL_FUNCTION CLARITH_IMPL_INLINE
#else
#define CLARITH_IMPL_FUNCTION static inline __attribute__((unused))
#endif

#define CLARITH_IMPL_OVERLOADED CLARITH_IMPL_INLINE __attribute__((overloadable))

// With a formula's products inlined, Intel's CPU runtime compiles for minutes, and its code is
// slower too.
#if defined(__INTEL_LLVM_COMPILER) && defined(cl_intel_vec_len_hint)
#define CLARITH_IMPL_PRODUCT static __attribute__((unused, noinline, overloadable))
#else
#define CLARITH_IMPL_PRODUCT CLARITH_IMPL_OVERLOADED
#endif

#define CLARITH_IMPL_ASM __asm__
#define CLARITH_IMPL_LITERAL(T) (T)

// A pointer that names no address space is generic where the compiler has that, and otherwise
// private.
#define CLARITH_IMPL_DEFAULT_SPACE
#define CLARITH_IMPL_GLOBAL __global
#define CLARITH_IMPL_EACH_SPACE(X) X(__global) X(__local) X(CLARITH_IMPL_DEFAULT_SPACE)
#define CLARITH_IMPL_CONSTANT_SPACE(X) X(__constant)
#define CLARITH_IMPL_HIDDEN_CONSTANT static volatile __constant

#ifdef __NV_CL_C_VERSION
#define CLARITH_IMPL_TARGETS_NVIDIA 1
#else
#define CLARITH_IMPL_TARGETS_NVIDIA 0
#endif

#define clarith_impl_upsample upsample
#define clarith_impl_mul_hi mul_hi
#define clarith_impl_clz clz
#define clarith_impl_popcount popcount
#define clarith_impl_as_uint as_uint
#define clarith_impl_as_float as_float

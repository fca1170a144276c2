// Internal: CUDA's spelling of what ../compiler.h lists. It includes nothing, so NVRTC can read it.

static_assert(sizeof(long) == 8, "clarith's library needs a 64-bit long, which Windows lacks");

// The last three are as in <sys/types.h>, so either may come first.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// In a single file that is pasted before a kernel, NVRTC would warn of each unused function.
#define CLARITH_IMPL_INLINE static __device__ __forceinline__ __attribute__((unused))
#define CLARITH_IMPL_FUNCTION static __device__ inline __attribute__((unused))
#define CLARITH_IMPL_OVERLOADED CLARITH_IMPL_INLINE
#define CLARITH_IMPL_PRODUCT CLARITH_IMPL_INLINE

// NVRTC lacks __asm__, and C's compound literals.
#define CLARITH_IMPL_ASM asm
#define CLARITH_IMPL_LITERAL(T) T

// One type of pointer reaches all memory.
#define CLARITH_IMPL_GLOBAL
#define CLARITH_IMPL_EACH_SPACE(X) X(CLARITH_IMPL_GLOBAL)
#define CLARITH_IMPL_CONSTANT_SPACE(X)

// It is not const, so the host could change it, and the compiler must read it.
#define CLARITH_IMPL_HIDDEN_CONSTANT static __constant__ __attribute__((unused))

#define CLARITH_IMPL_TARGETS_NVIDIA 1

CLARITH_IMPL_INLINE ulong clarith_impl_upsample(uint high, uint low) {
    return (ulong)high << 32 | low;
}

CLARITH_IMPL_INLINE uint clarith_impl_mul_hi(uint a, uint b) {
    return __umulhi(a, b);
}

CLARITH_IMPL_INLINE ulong clarith_impl_mul_hi(ulong a, ulong b) {
    return __umul64hi(a, b);
}

CLARITH_IMPL_INLINE uint clarith_impl_clz(uint a) {
    return (uint)__clz((int)a);
}

CLARITH_IMPL_INLINE ulong clarith_impl_clz(ulong a) {
    return (ulong)__clzll((long long)a);
}

CLARITH_IMPL_INLINE uint clarith_impl_popcount(uint a) {
    return (uint)__popc(a);
}

#define clarith_impl_as_uint __float_as_uint
#define clarith_impl_as_float __uint_as_float

// Extends a function of scalars to CUDA's vectors, which are plain structures with a member x.
#define CLARITH_IMPL_BY_LANES(function)                                              \
    template <class Vector, class... Vectors, class Lane = decltype(Vector::x)>      \
    CLARITH_IMPL_INLINE Vector function(Vector first, Vectors... others) {           \
        _Pragma("unroll") for (uint i = 0; i < sizeof(Vector) / sizeof(Lane); i++) { \
            Lane *lane = reinterpret_cast<Lane *>(&first) + i;                       \
            *lane = function(*lane, reinterpret_cast<Lane *>(&others)[i]...);        \
        }                                                                            \
        return first;                                                                \
    }

// What nvcc gives device code without being asked, in OpenCL C. The intrinsics are as the CUDA Math API defines them.
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ 900
#define __CUDACC_VER_MAJOR__ 12
#define __SIZEOF_INT128__ 16

#define __align__(bytes) __attribute__((aligned(bytes)))
#define alignas(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define static_assert(...)
#define assert(...) ((void)0)
#define printf(...) ((void)0)
#define memcpy __builtin_memcpy
#define memset __builtin_memset
#define __ldg(pointer) (*(pointer))
#define nullptr 0
#ifndef NULL
#define NULL 0
#endif

#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffUL
#define LLONG_MAX INT64_MAX
#define LLONG_MIN INT64_MIN
#define ULLONG_MAX UINT64_MAX
#define INT32_C(digits) digits
#define UINT32_C(digits) digits##U
#define INT64_C(digits) digits##L
#define UINT64_C(digits) digits##UL

#define ulonglong2 ulong2
#define ulonglong4 ulong4
#define make_int2(...) ((int2)(__VA_ARGS__))
#define make_uint2(...) ((uint2)(__VA_ARGS__))
#define make_int4(...) ((int4)(__VA_ARGS__))
#define make_uint4(...) ((uint4)(__VA_ARGS__))
#define make_ulonglong2(...) ((ulong2)(__VA_ARGS__))
#define make_ulonglong4(...) ((ulong4)(__VA_ARGS__))

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

// OpenCL C's own have room for four lanes.
#define int3 cuda_int3
#define uint3 cuda_uint3
#define make_int3(...) ((int3){__VA_ARGS__})
#define make_uint3(...) ((uint3){__VA_ARGS__})
typedef struct { int x, y, z; } int3;
typedef struct { uint x, y, z; } uint3;

int __mulhi(int x, int y) { return mul_hi(x, y); }
uint __umulhi(uint x, uint y) { return mul_hi(x, y); }
long __mul64hi(long x, long y) { return mul_hi(x, y); }
ulong __umul64hi(ulong x, ulong y) { return mul_hi(x, y); }
int __mul24(int x, int y) { return (uint)(x << 8 >> 8) * (uint)(y << 8 >> 8); }
uint __umul24(uint x, uint y) { return (x & 0xffffff) * (y & 0xffffff); }

int __hadd(int x, int y) { return hadd(x, y); }
int __rhadd(int x, int y) { return rhadd(x, y); }
uint __uhadd(uint x, uint y) { return hadd(x, y); }
uint __urhadd(uint x, uint y) { return rhadd(x, y); }
uint __sad(int x, int y, uint z) { return (x < y ? (uint)y - x : (uint)x - y) + z; }
uint __usad(uint x, uint y, uint z) { return (x < y ? y - x : x - y) + z; }

int __clz(int x) { return clz(x); }
int __clzll(long x) { return clz(x); }
int __popc(uint x) { return popcount(x); }
int __popcll(ulong x) { return popcount(x); }
int __ffs(int x) { return 32 - clz(x & -(uint)x); }
int __ffsll(long x) { return 64 - clz(x & -(ulong)x); }

uint __brev(uint x) {
    uint reversed = 0;
    for (int bit = 0; bit < 32; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

ulong __brevll(ulong x) { return (ulong)__brev(x) << 32 | __brev(x >> 32); }

uint __byte_perm(uint x, uint y, uint selector) {
    ulong bytes = (ulong)y << 32 | x;
    uint chosen = 0;
    for (int at = 0; at < 4; at++) chosen |= (uint)(bytes >> 8 * (selector >> 4 * at & 7) & 0xff) << 8 * at;
    return chosen;
}

uint __funnelshift_lc(uint low, uint high, uint count) { return ((ulong)high << 32 | low) << (count < 32 ? count : 32) >> 32; }
uint __funnelshift_rc(uint low, uint high, uint count) { return ((ulong)high << 32 | low) >> (count < 32 ? count : 32); }
uint __funnelshift_l(uint low, uint high, uint count) { return __funnelshift_lc(low, high, count & 31); }
uint __funnelshift_r(uint low, uint high, uint count) { return __funnelshift_rc(low, high, count & 31); }

// Unlike OpenCL's, these take mixed signs, and a magnitude keeps its type.
#define CLARITH_EXTREMES(least, greatest, Result, X, Y) \
    Result least(X x, Y y) { return (Result)x < (Result)y ? x : y; } \
    Result greatest(X x, Y y) { return (Result)x > (Result)y ? x : y; }
CLARITH_EXTREMES(min, max, int, int, int)
CLARITH_EXTREMES(min, max, uint, uint, uint)
CLARITH_EXTREMES(min, max, uint, int, uint)
CLARITH_EXTREMES(min, max, uint, uint, int)
CLARITH_EXTREMES(min, max, long, long, long)
CLARITH_EXTREMES(min, max, ulong, ulong, ulong)
CLARITH_EXTREMES(min, max, ulong, long, ulong)
CLARITH_EXTREMES(min, max, ulong, ulong, long)
CLARITH_EXTREMES(umin, umax, uint, uint, uint)
CLARITH_EXTREMES(llmin, llmax, long, long, long)
CLARITH_EXTREMES(ullmin, ullmax, ulong, ulong, ulong)

int abs(int x) { return x < 0 ? -(uint)x : x; }
long abs(long x) { return x < 0 ? -(ulong)x : x; }
long labs(long x) { return abs(x); }
long llabs(long x) { return abs(x); }

float fmaf(float x, float y, float z) { return fma(x, y, z); }
float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }

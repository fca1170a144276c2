// As many products of 32 by 32 bits as the device can make, each added to a 64-bit sum.
#if HAS_PTX
// NVIDIA's assembler splits the plain form into a product and two additions.
#define MULTIPLY_ADD(sum, x) \
    uint low = sum, high = sum >> 32; \
    CLARITH_IMPL_ASM("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;" \
            : "+&r"(low), "+r"(high) : "r"((uint)x), "r"(MULTIPLIER)); \
    sum = clarith_impl_upsample(high, low)
#else
#define MULTIPLY_ADD(sum, x) sum += (x & 0xffffffffUL) * (ulong)MULTIPLIER
#endif

KERNEL void clarith_bench(GLOBAL const number *seeds, GLOBAL number *results, uint rounds) {
    number sums[SUMS], total = 0;
    _Pragma("unroll") for (uint k = 0; k < SUMS; k++) sums[k] = seeds[GLOBAL_ID] + k;
    for (uint round = 0; round < rounds; round += UNROLLED) {
        _Pragma("unroll") for (uint k = 0; k < SUMS * UNROLLED; k++) {
            MULTIPLY_ADD(sums[k % SUMS], sums[(k + 1) % SUMS]);
        }
    }
    _Pragma("unroll") for (uint k = 0; k < SUMS; k++) total ^= sums[k];
    results[GLOBAL_ID] = total;
}

// The way in and out of lanes: eight consecutive numbers in global, local or private memory.
//
//   clarith_lanes clarith_lanes_load(const clarith_u256 *eight)
//   void clarith_lanes_store(clarith_u256 *eight, clarith_lanes a)
#ifndef CLARITH_LANES_MEMORY_H
#define CLARITH_LANES_MEMORY_H

#include "types.h"

typedef struct __attribute__((may_alias)) {
    clarith_u256 number[8];
} clarith_impl_eight;

// Limb i starts at bit 3i of digit i, and ends within the next digit. The bits above it are stray.
CLARITH_IMPL_INLINE ulong8 clarith_impl_lanes_limb(const clarith_lanes *a, int i) {
    return (a->digit[i] | a->digit[i + 1] << 29) >> 3 * i;
}

#if CLARITH_IMPL_WORD_BITS == 64
// Four numbers as they lie in memory, in words of 64 bits.
typedef ulong16 __attribute__((may_alias, aligned(16))) clarith_impl_four;

CLARITH_IMPL_INLINE clarith_lanes clarith_impl_to_lanes(clarith_impl_eight n) {
    ulong16 first = *(clarith_impl_four *)n.number, last = *(clarith_impl_four *)(n.number + 4);
    // pairs[i] is limbs i and i + 1 of each number, which hold any digit that starts in limb i.
    uint16 pairs[9];
    pairs[0] = as_uint16((ulong8)(first.s048c, last.s048c));
    pairs[2] = as_uint16((ulong8)(first.s159d, last.s159d));
    pairs[4] = as_uint16((ulong8)(first.s26ae, last.s26ae));
    pairs[6] = as_uint16((ulong8)(first.s37bf, last.s37bf));
    pairs[8] = 0;
    CLARITH_IMPL_UNROLLED for (int i = 1; i < 8; i += 2) {
        pairs[i] = pairs[i - 1].s1133557799bbddff;
        pairs[i].odd = pairs[i + 1].even;
    }
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        r.digit[i] = as_ulong8(pairs[29 * i / 32]) >> 29 * i % 32 & CLARITH_IMPL_DIGIT_MASK;
    }
    return r;
}

CLARITH_IMPL_INLINE void clarith_impl_from_lanes(clarith_impl_eight *n, clarith_lanes a) {
    ulong8 words[4];
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 4; i++) {
        words[i] = (clarith_impl_lanes_limb(&a, 2 * i) & 0xffffffffUL) |
                   clarith_impl_lanes_limb(&a, 2 * i + 1) << 32;
    }
    *(clarith_impl_four *)n->number =
        (ulong16)(words[0].lo, words[1].lo, words[2].lo, words[3].lo).s048c159d26ae37bf;
    *(clarith_impl_four *)(n->number + 4) =
        (ulong16)(words[0].hi, words[1].hi, words[2].hi, words[3].hi).s048c159d26ae37bf;
}
#else
// A lane at a time. Only a CPU gains from shuffles, and they crash Oclgrind's checker.
CLARITH_IMPL_INLINE clarith_lanes clarith_impl_to_lanes(clarith_impl_eight n) {
    ulong digits[9][8];
    CLARITH_IMPL_ROLLED for (int lane = 0; lane < 8; lane++) {
        CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
            digits[i][lane] =
                clarith_impl_limb_at(n.number[lane], 29 * i) & CLARITH_IMPL_DIGIT_MASK;
        }
    }
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        r.digit[i] = vload8(0, digits[i]);
    }
    return r;
}

CLARITH_IMPL_INLINE void clarith_impl_from_lanes(clarith_impl_eight *n, clarith_lanes a) {
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i++) {
        ulong limbs[8];
        vstore8(clarith_impl_lanes_limb(&a, i), 0, limbs);
        CLARITH_IMPL_ROLLED for (int lane = 0; lane < 8; lane++) {
            n->number[lane].limb[i] = (uint)limbs[lane];
        }
    }
}
#endif

#define CLARITH_IMPL_LOAD_AND_STORE(space)                                                         \
    CLARITH_IMPL_OVERLOADED clarith_lanes clarith_lanes_load(const space clarith_u256 *eight) {    \
        return clarith_impl_to_lanes(*(const space clarith_impl_eight *)eight);                    \
    }                                                                                              \
    CLARITH_IMPL_OVERLOADED void clarith_lanes_store(space clarith_u256 *eight, clarith_lanes a) { \
        clarith_impl_eight n;                                                                      \
        clarith_impl_from_lanes(&n, a);                                                            \
        *(space clarith_impl_eight *)eight = n;                                                    \
    }

CLARITH_IMPL_LOAD_AND_STORE(__global)
CLARITH_IMPL_LOAD_AND_STORE(__local)
CLARITH_IMPL_LOAD_AND_STORE(CLARITH_IMPL_DEFAULT_SPACE)

#undef CLARITH_IMPL_LOAD_AND_STORE

#endif

// Internal, for ../field.inc: Montgomery's reduction on NVIDIA's tensor cores, at 256 or 384 bits.
//
// All but the last step of a reduction is linear: byte i of the low half is worth the constant
// 2^(8i + 32 - N) mod m. So a warp's 32 low halves are a matrix of bytes, and are multiplied by a
// matrix of those constants. That leaves the integer multiplier about half of its work.
//
//   CLARITH_FIELD_MATRIX(X)   X(pair) for the constants' words, as a warp holds them
//
// The result's columns are in tiles of eight. Tile 2j has the low halves of the limbs 4j to 4j + 3,
// and tile 2j + 1 their high halves. A tile takes one word from each work-item for each 16 bytes of
// the operand, and those words are listed a pair at a time, for each work-item in turn.
#include "../word/warp.h"

#define CLARITH_IMPL_ROWS (CLARITH_IMPL_LIMBS / 4)
#define CLARITH_IMPL_TILES (2 * CLARITH_IMPL_ROWS)

// The product is low + high 2^16. No limb of either reaches 2^30.
typedef struct {
    CLARITH_UINT low, high;
} CLARITH_FIELD(impl_sums);

#include "matrix.inc"

// (x + q m) / 2^32 + high, for the q < 2^32 that makes it exact.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_clear_limb)(CLARITH_UINT x, CLARITH_UINT high) {
    uint q = clarith_impl_low_limb(x) * (uint)CLARITH_FIELD_NEG_INV;
    ulong above;
    x = clarith_impl_mad_word_shifted(CLARITH_IMPL_M, q, x, high, &above);
    return clarith_impl_push_high(x, (uint)above);
}

// Congruent to t / 2^N, and below t.hi + m + m / 2^18. The header has a matrix only where that
// much more than m does no harm.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_reduce_by_matrix)(CLARITH_WIDE t) {
    // Before the branch, so that it is read once for many products.
    CLARITH_FIELD(impl_matrix_t) matrix = CLARITH_FIELD(impl_matrix)();
    if (!clarith_impl_is_warp_whole()) {
        // Rolled, or it would crowd the other path out of the instruction cache.
        CLARITH_IMPL_ROLLED for (int i = 1; i < CLARITH_IMPL_LIMBS; i++) {
            t.lo = CLARITH_FIELD(impl_clear_limb)(t.lo, CLARITH_U(from_uint)(0));
        }
        return CLARITH_FIELD(impl_clear_limb)(t.lo, t.hi);
    }
    CLARITH_FIELD(impl_sums) sums = CLARITH_FIELD(impl_times_matrix)(t.lo, matrix);
    uint carry;
    CLARITH_UINT x = clarith_impl_add(sums.low, clarith_impl_shift_left(sums.high, 16), &carry);
    CLARITH_IMPL_TOP_LIMB(t.hi) += (CLARITH_IMPL_TOP_LIMB(sums.high) >> 16) + carry;
    return CLARITH_FIELD(impl_clear_limb)(x, t.hi);
}

#undef CLARITH_IMPL_TILES
#undef CLARITH_IMPL_ROWS

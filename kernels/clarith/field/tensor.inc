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

// Congruent to t / 2^N, and below t.hi + m + m / 2^18. The header has a matrix only where that
// much more than m does no harm.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_reduce_by_matrix)(CLARITH_WIDE t,
                                                                      clarith_impl_route route) {
    // Before the branch, so that it is read once for many products.
    CLARITH_FIELD(impl_matrix_t) matrix = CLARITH_FIELD(impl_matrix)();
    if (route == CLARITH_IMPL_CHECKED && !clarith_impl_is_warp_whole()) {
        return CLARITH_U(add)(t.hi, clarith_impl_redc(t.lo, CLARITH_IMPL_BY_M));
    }
    CLARITH_FIELD(impl_sums) sums = CLARITH_FIELD(impl_times_matrix)(t.lo, matrix);
    CLARITH_IMPL_TOP_LIMB(t.hi) += CLARITH_IMPL_TOP_LIMB(sums.high) >> 16;
    CLARITH_UINT x = clarith_impl_add_carrying_into(
        sums.low, clarith_impl_shift_left(sums.high, 16), &CLARITH_IMPL_TOP_LIMB(t.hi));
    x = clarith_impl_redc_step(x, t.hi, CLARITH_IMPL_M, (uint)CLARITH_FIELD_NEG_INV);
    // The branch above keeps products apart. Without it, that takes a fence.
    if (route == CLARITH_IMPL_WHOLE_WARP) {
        x = clarith_impl_fence(x);
    }
    return x;
}

#undef CLARITH_IMPL_TILES
#undef CLARITH_IMPL_ROWS

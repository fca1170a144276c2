// Internal: the functions on unsigned integers of N = CLARITH_BITS bits. The header of each width
// includes this once, after uint/types.inc and its carry chains in PTX.
//
// Everything is built from these chains, which each back end defines:
//
//   add(a, b, &carry)             a + b, and 0 or 1 carried; add_carry also takes one in
//   sub(a, b, &borrow)            a - b, and 0 or 1 borrowed; sub_borrow also takes one in
//   mad_word(a, w, c, &high)      a w + c, with the word above N bits in high
//   mul(a, b), sqr(a)             the low N bits
//   mul_wide(a, b), sqr_wide(a)   all 2N bits
//   mul_by_halves(a, b)           as mul_wide, with a quarter fewer products and many more sums
//   redc(a, m, neg_inv)           (a + q m) / 2^N, for the q < 2^N that makes it exact. At most m.
//                                 Requires neg_inv = -1/m modulo one word.
//
// PTX has more, which need fewer sums than their steps would:
//
//   mont_product(a, b, m, neg_inv)          (a b + q m) / 2^N, likewise. Requires a + m < 2^N.
//   mont_products(a, b, c, d, m, neg_inv)   the same for a b + c d. Requires a + c + m < 2^N.
//   mad_word_shifted(a, w, c, d, &high)     a w + c + d 2^32, with the 64 bits above N in high
//   sub_signed(a, b, m)                     a - b, and m more if its top bit is set
//
// The widths of field/tensor.inc also have:
//
//   products_wide(a, b, c, d)       all 2N bits of a b + c d. Requires a + c < 2^N.
//   add_carrying_into(a, b, &top)   a + b, with what it carries added to top
//   redc_step(a, c, m, neg_inv)     (a + q m) / 2^32 + c, for the q < 2^32 that makes it exact.
//                                   Requires that to fit N bits.

// A loop over the rows of a product or a quotient. Unrolled, long ones take minutes to compile.
#define CLARITH_IMPL_MOST_UNROLLED_ROWS 8
#if CLARITH_IMPL_WORDS > CLARITH_IMPL_MOST_UNROLLED_ROWS
#define CLARITH_IMPL_EACH_ROW(i) CLARITH_IMPL_ROLLED for (int i = 0; i < CLARITH_IMPL_WORDS; i++)
#else
#define CLARITH_IMPL_EACH_ROW(i) CLARITH_IMPL_EACH_WORD(i)
#endif

#if !CLARITH_USES_PTX
#include "uint/portable.inc"
#endif

// Each uses only those above it.
#include "uint/add.inc"
#include "uint/compare.inc"
#include "uint/bits.inc"
#include "uint/memory.inc"
#include "uint/mul.inc"
#include "uint/div.inc"
#include "uint/modular.inc"
#include "uint/montgomery.inc"
#include "uint/fold.inc"
#include "uint/gcd.inc"
#include "uint/pow.inc"
#include "uint/sqrt.inc"

#undef CLARITH_IMPL_EACH_ROW
#undef CLARITH_IMPL_MOST_UNROLLED_ROWS

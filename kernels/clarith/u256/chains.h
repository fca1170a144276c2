// Internal: the carry chains that everything else is built from. Each back end defines them all.
//
//   add(a, b, &carry)             a + b, and 0 or 1 carried; add_carry also takes one in
//   sub(a, b, &borrow)            a - b, and 0 or 1 borrowed; sub_borrow also takes one in
//   mad_word(a, w, c, &high)      a w + c, with the word above 256 bits in high
//   mul(a, b), sqr(a)             the low 256 bits
//   mul_wide(a, b), sqr_wide(a)   all 512 bits
//   redc(a, m, neg_inv)           (a + q m) / 2^256, for the q < 2^256 that makes it exact. At most
//                                 m. Requires neg_inv = -1/m modulo one word.
#ifndef CLARITH_U256_CHAINS_H
#define CLARITH_U256_CHAINS_H

#include "types.h"

#if CLARITH_USES_PTX
#include "ptx/add.h"
#include "ptx/mul.h"
#include "ptx/redc.h"
#include "ptx/sqr.h"
#else
#include "portable.h"
#endif

#endif

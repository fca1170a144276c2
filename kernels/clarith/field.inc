// Arithmetic modulo an odd m that is fixed at build time. Include it once for each modulus, from
// the header that `clarith kernels export --field` writes, which defines:
//
//   CLARITH_FIELD(name)     PREFIX_##name
//   CLARITH_FIELD_WIDTH     N, the width of the numbers that it loads
//   CLARITH_FIELD_MODULUS   m, as N/32 uint literals, least significant first
//   CLARITH_FIELD_R         2^N mod m, likewise
//   CLARITH_FIELD_R2        2^2N mod m, likewise
//   CLARITH_FIELD_NEG_INV   -1/m mod 2^64
//   CLARITH_FIELD_BITS      the length of m
//   CLARITH_FIELD_FOLD      2^BITS - m if that is below 2^64, else 0
//   CLARITH_FIELD_HEADROOM  2^N / m, or 8 if that is less
//
// The header may also define the macros listed at the top of field/one_word.inc, narrow.inc,
// tensor.inc and prime.inc. For 65 to 256 bits it must define those of field/lane_sums.inc.
// All are undefined again at the end of this file.
#include "u256.h"

#define CLARITH_BITS CLARITH_FIELD_WIDTH
#define CLARITH_ELEMENT CLARITH_FIELD(t)
#define CLARITH_IMPL_M CLARITH_FIELD(modulus)()

#include "field/plain.inc"
#if CLARITH_IMPL_TENSOR_ITEMS > 0 && defined(CLARITH_FIELD_MATRIX)
#define CLARITH_IMPL_BY_MATRIX 1
#include "field/tensor.inc"
#else
#define CLARITH_IMPL_BY_MATRIX 0
#endif

// Each of these defines the type of an element, PREFIX_t, and its one, load, store, select,
// is_zero, impl_may_be_zero, add, sub, mul, sqr and mul_add_mul. In each, zero bits are 0.
#if defined(CLARITH_FIELD_WORD)
#include "field/one_word.inc"
#elif defined(CLARITH_FIELD_NARROW)
#include "field/narrow.inc"
#elif CLARITH_FIELD_BITS >= CLARITH_BITS - 1 && CLARITH_FIELD_FOLD != 0 && \
    CLARITH_FIELD_FOLD >> 63 == 0
#include "field/folded.inc"
#else
#include "field/montgomery.inc"
#endif

#include "field/derived.inc"
#include "field/common.inc"
#include "field/warp_products.inc"
#ifdef CLARITH_FIELD_ROOT
#include "field/prime.inc"
#endif
#if defined(CLARITH_LANES) && CLARITH_BITS == 256 && !defined(CLARITH_FIELD_WORD)
#include "field/lanes.inc"
#endif

// A narrow field's type is that of its inner field, which has them already.
#if defined(CLARITH_IMPL_CUDA) && !defined(CLARITH_FIELD_NARROW)
#include "field/operators.inc"
#endif

#undef CLARITH_IMPL_IS_MONTGOMERY
#undef CLARITH_IMPL_BY_MATRIX
#undef CLARITH_IMPL_BY_M
#undef CLARITH_IMPL_M
#undef CLARITH_ELEMENT
#undef CLARITH_BITS

#undef CLARITH_FIELD_LANES_LESS
#undef CLARITH_FIELD_LANES_MORE
#undef CLARITH_FIELD_ROOT
#undef CLARITH_FIELD_TWO_ADICITY
#undef CLARITH_FIELD_HEADROOM
#undef CLARITH_FIELD_MATRIX
#undef CLARITH_FIELD_WEIGHTS
#undef CLARITH_FIELD_WORD_ONE
#undef CLARITH_FIELD_WORD
#undef CLARITH_FIELD_NARROW_WIDTH
#undef CLARITH_FIELD_NARROW
#undef CLARITH_FIELD_FOLD
#undef CLARITH_FIELD_BITS
#undef CLARITH_FIELD_NEG_INV
#undef CLARITH_FIELD_R2
#undef CLARITH_FIELD_R
#undef CLARITH_FIELD_MODULUS
#undef CLARITH_FIELD_WIDTH
#undef CLARITH_FIELD

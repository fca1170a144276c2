// Arithmetic modulo an odd m that is fixed at build time. Include it once for each modulus, from
// the header that `clarith kernels export --field` writes, which defines:
//
//   CLARITH_FIELD(name)     PREFIX_##name
//   CLARITH_FIELD_MODULUS   m, as eight uint literals, least significant first
//   CLARITH_FIELD_R         2^256 mod m, likewise
//   CLARITH_FIELD_R2        2^512 mod m, likewise
//   CLARITH_FIELD_NEG_INV   -1/m mod 2^64
//   CLARITH_FIELD_BITS      the length of m
//   CLARITH_FIELD_FOLD      2^BITS - m if that is below 2^64, else 0
//
// and, only if m is below 0.49 * 2^255, in digits of 51 bits:
//
//   CLARITH_FIELD_DIGITS        m, 1 / 2^51 mod m, and the one digit -1/m mod 2^51
//   CLARITH_FIELD_ZERO_DIGITS   the least multiple of m from 2^254 up
//
// They are undefined again at the end.
#include "u256.h"
#include "u256/fold.h"

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(modulus)(void) {
    // Constants are named variables, since a constant compound literal crashes rusticl 22.
    clarith_u256 m = {{CLARITH_FIELD_MODULUS}};
    return m;
}

#define CLARITH_IMPL_ELEMENT CLARITH_FIELD(t)
#define CLARITH_IMPL_M CLARITH_FIELD(modulus)()
#define CLARITH_IMPL_NEG_INV ((clarith_impl_word)CLARITH_FIELD_NEG_INV)

// (a + b) mod m. Requires a + b < 2m.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(impl_sum)(clarith_u256 a, clarith_u256 b) {
#if CLARITH_FIELD_BITS < 256
    // With a bit to spare, nothing carries out and the top bit is the sign.
    clarith_u256 sum = clarith_u256_add(a, b), less_m = clarith_u256_sub(sum, CLARITH_IMPL_M);
    return clarith_impl_choose(clarith_impl_is_negative(less_m), sum, less_m);
#else
    return clarith_impl_add_residues(a, b, CLARITH_IMPL_M);
#endif
}

// t / 2^256 mod m. Requires t < m 2^256.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(impl_reduce)(clarith_u512 t) {
    clarith_u256 low = clarith_impl_redc(t.lo, CLARITH_IMPL_M, CLARITH_IMPL_NEG_INV);
    return CLARITH_FIELD(impl_sum)(t.hi, low);
}

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(impl_leave)(clarith_u256 x) {
    return CLARITH_FIELD(impl_reduce)((clarith_u512){x, clarith_u256_from_uint(0)});
}

// a b / 2^256 mod m. Requires a < m or b < m.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(montmul)(clarith_u256 a, clarith_u256 b) {
    return CLARITH_FIELD(impl_reduce)(clarith_u256_mul_wide(a, b));
}

// a^2 / 2^256 mod m. Requires a < m.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(montsqr)(clarith_u256 a) {
    return CLARITH_FIELD(impl_reduce)(clarith_u256_sqr_wide(a));
}

// Each of these defines the type of an element, PREFIX_t, and its load, store, add, sub, mul and
// sqr. How an element is held is internal, and depends on the modulus and the device.
#if CLARITH_FIELD_BITS >= 255 && CLARITH_FIELD_FOLD != 0 && CLARITH_FIELD_FOLD >> 63 == 0
#include "field/folded.inc"
#elif CLARITH_USES_PTX && defined(CLARITH_DEVICE_FAST_DOUBLE) && defined(CLARITH_FIELD_DIGITS)
#include "field/doubles.inc"
#else
#include "field/montgomery.inc"
#endif

// x^e, for a plain e.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENT CLARITH_FIELD(pow)(CLARITH_IMPL_ELEMENT x,
                                                              clarith_u256 e) {
#define CLARITH_IMPL_FACTOR CLARITH_IMPL_ELEMENT
#define CLARITH_IMPL_ONE CLARITH_FIELD(impl_one)()
#define CLARITH_IMPL_TIMES(a, b) CLARITH_FIELD(mul)(a, b)
#define CLARITH_IMPL_SQUARED(a) CLARITH_FIELD(sqr)(a)
#include "u256/window.inc"
}

// 1/x, or 0 where there is none. m need not be prime.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENT CLARITH_FIELD(inv)(CLARITH_IMPL_ELEMENT x) {
    return CLARITH_FIELD(load)(clarith_impl_invert_odd(CLARITH_FIELD(store)(x), CLARITH_IMPL_M));
}

#ifdef CLARITH_LANES
#include "field/lanes.inc"
#endif

#undef CLARITH_IMPL_NEG_INV
#undef CLARITH_IMPL_M
#undef CLARITH_IMPL_ELEMENT

#undef CLARITH_FIELD_ZERO_DIGITS
#undef CLARITH_FIELD_DIGITS
#undef CLARITH_FIELD_FOLD
#undef CLARITH_FIELD_BITS
#undef CLARITH_FIELD_NEG_INV
#undef CLARITH_FIELD_R2
#undef CLARITH_FIELD_R
#undef CLARITH_FIELD_MODULUS
#undef CLARITH_FIELD

// Arithmetic modulo an odd m that is fixed at build time. Include it once for each modulus, from
// the header that `clarith kernels export --modulus` writes, which defines:
//
//   CLARITH_FIELD(name)     PREFIX_##name
//   CLARITH_FIELD_MODULUS   m, as eight uint literals, least significant first
//   CLARITH_FIELD_R         2^256 mod m, likewise
//   CLARITH_FIELD_R2        2^512 mod m, likewise
//   CLARITH_FIELD_NEG_INV   -1/m mod 2^64
//   CLARITH_FIELD_BITS      the length of m
//   CLARITH_FIELD_FOLD      2^BITS - m if that is below 2^64, else 0
//
// They are undefined again at the end.
#include "u256.h"
#include "u256/fold.h"

// An element. How it is represented is internal, and depends on the modulus and the device.
typedef struct {
    clarith_u256 impl;
} CLARITH_FIELD(t);

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(modulus)(void) {
    clarith_u256 m = {{CLARITH_FIELD_MODULUS}};
    return m;
}

CLARITH_IMPL_INLINE CLARITH_FIELD(t) CLARITH_FIELD(impl_element)(clarith_u256 representation) {
    CLARITH_FIELD(t) x = {representation};
    return x;
}

#define CLARITH_IMPL_ELEMENT CLARITH_FIELD(t)
#define CLARITH_IMPL_WRAP CLARITH_FIELD(impl_element)
#define CLARITH_IMPL_M CLARITH_FIELD(modulus)()
#define CLARITH_IMPL_NEG_INV ((clarith_impl_word)CLARITH_FIELD_NEG_INV)

// a b / 2^256 mod m. Requires a, b < m.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(montmul)(clarith_u256 a, clarith_u256 b) {
    return clarith_impl_mont_mul(a, b, CLARITH_IMPL_M, CLARITH_IMPL_NEG_INV);
}

// a^2 / 2^256 mod m. Requires a < m.
CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(montsqr)(clarith_u256 a) {
    return clarith_impl_mont_sqr(a, CLARITH_IMPL_M, CLARITH_IMPL_NEG_INV);
}

#if CLARITH_FIELD_BITS >= 255 && CLARITH_FIELD_FOLD != 0 && CLARITH_FIELD_FOLD >> 63 == 0
#include "field/folded.inc"
#else
#include "field/montgomery.inc"
#endif

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(impl_pow)(clarith_u256 x, clarith_u256 e) {
    clarith_u256 one = CLARITH_FIELD(impl_one)();
#define CLARITH_IMPL_TIMES(a, b) CLARITH_FIELD(mul)(CLARITH_IMPL_WRAP(a), CLARITH_IMPL_WRAP(b)).impl
#define CLARITH_IMPL_SQUARED(a) CLARITH_FIELD(sqr)(CLARITH_IMPL_WRAP(a)).impl
#include "u256/window.inc"
}

// x^e, for a plain e.
CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(pow)(CLARITH_IMPL_ELEMENT x, clarith_u256 e) {
    return CLARITH_IMPL_WRAP(CLARITH_FIELD(impl_pow)(x.impl, e));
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
#undef CLARITH_IMPL_WRAP
#undef CLARITH_IMPL_ELEMENT

#undef CLARITH_FIELD_FOLD
#undef CLARITH_FIELD_BITS
#undef CLARITH_FIELD_NEG_INV
#undef CLARITH_FIELD_R2
#undef CLARITH_FIELD_R
#undef CLARITH_FIELD_MODULUS
#undef CLARITH_FIELD

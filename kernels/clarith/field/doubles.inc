// Internal, for ../field.inc: moduli below 0.49 * 2^255, on a GPU with fast double precision.
// An element x is any small enough value that is congruent to x 2^255. In digits of 51 bits:
//
//   CLARITH_FIELD_DIGITS        m, 1 / 2^51 mod m, and the one digit -1/m mod 2^51
//   CLARITH_FIELD_ZERO_DIGITS   the least multiple of m from 2^254 up
#include "signed51.h"

typedef struct {
    clarith_impl_signed51 impl;
} CLARITH_ELEMENT;

// Volatile keeps these constants in memory. Literals would be built again at every product.
static volatile __constant double CLARITH_FIELD(impl_digits)[11] = {CLARITH_FIELD_DIGITS};

CLARITH_IMPL_INLINE clarith_impl_modulus51 CLARITH_FIELD(impl_modulus51)(void) {
    clarith_impl_modulus51 by;
    CLARITH_IMPL_EACH_DIGIT(i) {
        by.m[i] = CLARITH_FIELD(impl_digits)[i];
        by.shift[i] = CLARITH_FIELD(impl_digits)[5 + i];
    }
    by.neg_inv = CLARITH_FIELD(impl_digits)[10];
    return by;
}

CLARITH_IMPL_INLINE clarith_impl_signed51 CLARITH_FIELD(impl_zero)(void) {
    clarith_impl_signed51 zero = {{CLARITH_FIELD_ZERO_DIGITS}};
    return zero;
}

// From x 2^256 mod m.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_halve)(clarith_u256 x) {
    x = clarith_u256_add(x, clarith_impl_or_zero(clarith_impl_is_odd(x), CLARITH_IMPL_M));
    return (CLARITH_ELEMENT){clarith_impl_half_to_signed51(x)};
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    clarith_u256 r = {{CLARITH_FIELD_R}};
    return CLARITH_FIELD(impl_halve)(r);
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    return CLARITH_FIELD(impl_halve)(CLARITH_FIELD(montmul)(x, r2));
}

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(impl_positive)(CLARITH_ELEMENT x) {
    return clarith_impl_from_signed51(
        clarith_impl_add_multiple51(x.impl, 1, CLARITH_FIELD(impl_zero)()));
}

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    clarith_u256 halved = CLARITH_FIELD(impl_leave)(CLARITH_FIELD(impl_positive)(x));
    return clarith_impl_add_residues(halved, halved, CLARITH_IMPL_M);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    CLARITH_IMPL_EACH_DIGIT(i) {
        long x = a.impl.digit[i], y = b.impl.digit[i];
        a.impl.digit[i] = first ? x : y;
    }
    return a;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
#if CLARITH_FIELD_BITS == 254
    // The multiples in range are -m, 0 and m, so their positive forms are m, 2m and 3m.
    clarith_u256 m = CLARITH_IMPL_M, x = clarith_u256_sub(CLARITH_FIELD(impl_positive)(a), m);
    return clarith_u256_is_zero(x) | clarith_u256_eq(x, m) |
           clarith_u256_eq(clarith_u256_sub(x, m), m);
#else
    return clarith_u256_is_zero(CLARITH_FIELD(store)(a));
#endif
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a,
                                                       CLARITH_ELEMENT b) {
    a.impl = clarith_impl_sum51(a.impl, false, b.impl, CLARITH_FIELD(impl_zero)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a,
                                                       CLARITH_ELEMENT b) {
    a.impl = clarith_impl_sum51(a.impl, true, b.impl, CLARITH_FIELD(impl_zero)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a,
                                                       CLARITH_ELEMENT b) {
    a.impl = clarith_impl_mont_mul51(a.impl, b.impl, false, CLARITH_FIELD(impl_modulus51)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    a.impl = clarith_impl_mont_mul51(a.impl, a.impl, true, CLARITH_FIELD(impl_modulus51)());
    return a;
}

// The columns have no room for a second product, so each is reduced.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    return CLARITH_FIELD(add)(CLARITH_FIELD(mul)(a, b), CLARITH_FIELD(mul)(c, d));
}

// Internal, for ../field.inc: moduli of up to 254 bits, on a GPU with fast double precision.
// An element x is any small enough value that is congruent to x 2^255.
#include "signed51.h"

typedef struct {
    clarith_impl_signed51 impl;
} CLARITH_IMPL_ELEMENT;

// Volatile keeps it in memory. Literals would be built again at every product.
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
CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(impl_halve)(clarith_u256 x) {
    x = clarith_u256_add(x, clarith_impl_or_zero(clarith_impl_is_odd(x), CLARITH_IMPL_M));
    return (CLARITH_IMPL_ELEMENT){clarith_impl_half_to_signed51(x)};
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(impl_one)(void) {
    clarith_u256 r = {{CLARITH_FIELD_R}};
    return CLARITH_FIELD(impl_halve)(r);
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    return CLARITH_FIELD(impl_halve)(CLARITH_FIELD(montmul)(x, r2));
}

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(store)(CLARITH_IMPL_ELEMENT x) {
    clarith_u256 positive = clarith_impl_from_signed51(
        clarith_impl_add_multiple51(x.impl, 1, CLARITH_FIELD(impl_zero)()));
    clarith_u256 halved = CLARITH_FIELD(impl_leave)(positive);
    return clarith_impl_add_residues(halved, halved, CLARITH_IMPL_M);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(add)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_sum51(a.impl, false, b.impl, CLARITH_FIELD(impl_zero)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sub)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_sum51(a.impl, true, b.impl, CLARITH_FIELD(impl_zero)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(mul)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_mont_mul51(a.impl, b.impl, false, CLARITH_FIELD(impl_modulus51)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sqr)(CLARITH_IMPL_ELEMENT a) {
    a.impl = clarith_impl_mont_mul51(a.impl, a.impl, true, CLARITH_FIELD(impl_modulus51)());
    return a;
}

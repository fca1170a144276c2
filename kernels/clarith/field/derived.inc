// Internal, for ../field.inc: what is the same however an element is held.

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(zero)(void) {
    CLARITH_ELEMENT zero = {0};
    return zero;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_ulong)(ulong x) {
    return CLARITH_FIELD(load)(CLARITH_U(from_ulong)(x));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_uint)(uint x) {
    return CLARITH_FIELD(from_ulong)(x);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(neg)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(sub)(CLARITH_FIELD(zero)(), a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(double)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(add)(a, a);
}

// a b - c d. A way of holding elements may have a cheaper negation for this.
#ifndef CLARITH_IMPL_NEGATED_FACTOR
#define CLARITH_IMPL_NEGATED_FACTOR CLARITH_FIELD(neg)
#endif
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_sub_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    return CLARITH_FIELD(mul_add_mul)(a, b, CLARITH_IMPL_NEGATED_FACTOR(c), d);
}
#undef CLARITH_IMPL_NEGATED_FACTOR

CLARITH_IMPL_INLINE bool CLARITH_FIELD(eq)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(is_zero)(CLARITH_FIELD(sub)(a, b));
}

// Whether the residue is odd, however the element is held.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_odd)(CLARITH_ELEMENT a) {
    return clarith_impl_is_odd(CLARITH_FIELD(store)(a));
}

// x^e, for a plain e.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(pow)(CLARITH_ELEMENT x, CLARITH_UINT e) {
#define CLARITH_IMPL_FACTOR CLARITH_ELEMENT
#define CLARITH_IMPL_ONE CLARITH_FIELD(one)()
#define CLARITH_IMPL_TIMES(a, b) CLARITH_FIELD(mul)(a, b)
#define CLARITH_IMPL_SQUARED(a) CLARITH_FIELD(sqr)(a)
#include "../uint/window.inc"
}

// 1/x, or 0 where there is none. m need not be prime.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(inv)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(load)(clarith_impl_invert_odd(CLARITH_FIELD(store)(x), CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_or_one)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(select)(CLARITH_FIELD(is_zero)(x), CLARITH_FIELD(one)(), x);
}

// One step back through a batch. Given the inverse of the product of `before` and x, returns 1/x,
// or 0 for 0, and replaces that inverse with the inverse of `before`.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_peel)(CLARITH_ELEMENT *inverse,
                                                             CLARITH_ELEMENT before,
                                                             CLARITH_ELEMENT x) {
    CLARITH_ELEMENT own = CLARITH_FIELD(mul)(*inverse, before);
    *inverse = CLARITH_FIELD(mul)(*inverse, CLARITH_FIELD(impl_or_one)(x));
    return CLARITH_FIELD(select)(CLARITH_FIELD(is_zero)(x), x, own);
}

// The inverses of `count` elements for the cost of one, and three products each: Montgomery,
// "Speeding the Pollard and elliptic curve methods of factorization", 1987. The arrays must not
// overlap.
#define CLARITH_IMPL_BATCH_INV(space)                                                         \
    CLARITH_IMPL_OVERLOADED void CLARITH_FIELD(batch_inv)(                                    \
        space CLARITH_ELEMENT *inverses, const space CLARITH_ELEMENT *elements, uint count) { \
        CLARITH_ELEMENT product = CLARITH_FIELD(one)();                                       \
        CLARITH_IMPL_ROLLED for (uint i = 0; i < count; i++) {                                \
            inverses[i] = product;                                                            \
            product = CLARITH_FIELD(mul)(product, CLARITH_FIELD(impl_or_one)(elements[i]));   \
        }                                                                                     \
        CLARITH_ELEMENT inverse = CLARITH_FIELD(inv)(product);                                \
        CLARITH_IMPL_ROLLED for (uint i = count; i-- > 0;) {                                  \
            inverses[i] = CLARITH_FIELD(impl_peel)(&inverse, inverses[i], elements[i]);       \
        }                                                                                     \
    }

CLARITH_IMPL_BATCH_INV(__global)
CLARITH_IMPL_BATCH_INV(__local)
CLARITH_IMPL_BATCH_INV(CLARITH_IMPL_DEFAULT_SPACE)

#undef CLARITH_IMPL_BATCH_INV

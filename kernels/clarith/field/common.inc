// Internal, for ../field.inc and ../extension.inc: what any field has, given its one, select,
// is_zero, add, sub, mul, sqr, mul_add_mul and inv.

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(zero)(void) {
    CLARITH_ELEMENT zero = {0};
    return zero;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(neg)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(sub)(CLARITH_FIELD(zero)(), a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(double)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(add)(a, a);
}

// a b - c d.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_sub_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
#ifdef CLARITH_IMPL_IS_MONTGOMERY
    return CLARITH_FIELD(mul_add_mul)(a, b, CLARITH_FIELD(impl_negated_factor)(c), d);
#else
    return CLARITH_FIELD(mul_add_mul)(a, b, CLARITH_FIELD(neg)(c), d);
#endif
}

// x^e, for a plain e.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(pow)(CLARITH_ELEMENT x, CLARITH_UINT e) {
#define CLARITH_IMPL_FACTOR CLARITH_ELEMENT
#define CLARITH_IMPL_ONE CLARITH_FIELD(one)()
#define CLARITH_IMPL_TIMES(a, b) CLARITH_FIELD(mul)(a, b)
#define CLARITH_IMPL_SQUARED(a) CLARITH_FIELD(sqr)(a)
#include "../uint/window.inc"
}

// The same for a short exponent, which does not repay a table.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(pow_ulong)(CLARITH_ELEMENT x, ulong e) {
    CLARITH_ELEMENT r = CLARITH_FIELD(one)();
    CLARITH_IMPL_ROLLED for (; e != 0; e >>= 1) {
        r = CLARITH_FIELD(select)((e & 1) != 0, CLARITH_FIELD(mul)(r, x), r);
        x = CLARITH_FIELD(sqr)(x);
    }
    return r;
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(impl_square_often)(CLARITH_ELEMENT x,
                                                                       uint times) {
    CLARITH_IMPL_ROLLED while (times-- > 0) {
        x = CLARITH_FIELD(sqr)(x);
    }
    return x;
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

CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_BATCH_INV)

#undef CLARITH_IMPL_BATCH_INV

// Internal, for ../field.inc: any odd modulus. The element x is held as x 2^256 mod m.

typedef struct {
    clarith_u256 impl;
} CLARITH_IMPL_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(impl_one)(void) {
    CLARITH_IMPL_ELEMENT one = {{{CLARITH_FIELD_R}}};
    return one;
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    return (CLARITH_IMPL_ELEMENT){CLARITH_FIELD(montmul)(x, r2)};
}

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(store)(CLARITH_IMPL_ELEMENT x) {
    return CLARITH_FIELD(impl_leave)(x.impl);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(add)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = CLARITH_FIELD(impl_sum)(a.impl, b.impl);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sub)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_sub_residues(a.impl, b.impl, CLARITH_IMPL_M);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(mul)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = CLARITH_FIELD(montmul)(a.impl, b.impl);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sqr)(CLARITH_IMPL_ELEMENT a) {
    a.impl = CLARITH_FIELD(montsqr)(a.impl);
    return a;
}

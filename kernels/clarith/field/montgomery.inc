// Internal, for ../field.inc: any odd modulus. The element x is held as x 2^256 mod m.

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(impl_one)(void) {
    clarith_u256 r = {{CLARITH_FIELD_R}};
    return r;
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    return CLARITH_IMPL_WRAP(CLARITH_FIELD(montmul)(x, r2));
}

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(store)(CLARITH_IMPL_ELEMENT x) {
    clarith_u256 m = CLARITH_IMPL_M;
    return clarith_impl_reduce_once(0, clarith_impl_redc(x.impl, m, CLARITH_IMPL_NEG_INV), m);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(add)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    return CLARITH_IMPL_WRAP(clarith_impl_add_residues(a.impl, b.impl, CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sub)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    return CLARITH_IMPL_WRAP(clarith_impl_sub_residues(a.impl, b.impl, CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(mul)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    return CLARITH_IMPL_WRAP(CLARITH_FIELD(montmul)(a.impl, b.impl));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sqr)(CLARITH_IMPL_ELEMENT a) {
    return CLARITH_IMPL_WRAP(CLARITH_FIELD(montsqr)(a.impl));
}

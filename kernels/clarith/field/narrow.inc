// Internal, for ../field.inc: a modulus that fits a width below 256 bits. An element is one of the
// same field at that width, and only the way in and out is wider.
//
//   CLARITH_FIELD_NARROW(name)   that field's PREFIX_##name
//   CLARITH_FIELD_NARROW_WIDTH   its width
#define CLARITH_IMPL_NARROW_U(name) \
    CLARITH_IMPL_PASTE(CLARITH_IMPL_PASTE(clarith_u, CLARITH_FIELD_NARROW_WIDTH), _##name)

typedef CLARITH_FIELD_NARROW(t) CLARITH_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    return CLARITH_FIELD_NARROW(one)();
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    clarith_u256 r = {CLARITH_FIELD_R}, residue = CLARITH_FIELD(montmul)(x, r);
    return CLARITH_FIELD_NARROW(load)(CLARITH_IMPL_NARROW_U(from_u256)(residue));
}

CLARITH_IMPL_FUNCTION clarith_u256 CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    return CLARITH_IMPL_NARROW_U(to_u256)(CLARITH_FIELD_NARROW(store)(x));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    return CLARITH_FIELD_NARROW(select)(first, a, b);
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_may_be_zero)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD_NARROW(impl_may_be_zero)(a);
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD_NARROW(is_zero)(a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD_NARROW(add)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD_NARROW(sub)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD_NARROW(mul)(a, b);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD_NARROW(sqr)(a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    return CLARITH_FIELD_NARROW(mul_add_mul)(a, b, c, d);
}

#undef CLARITH_IMPL_NARROW_U

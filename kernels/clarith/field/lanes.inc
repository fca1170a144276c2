// Internal, for ../field.inc: eight elements at once. x is held as x 2^261 mod m, below 2m.

typedef struct {
    clarith_lanes impl;
} CLARITH_FIELD(lanes_t);

#define CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_t)

CLARITH_IMPL_INLINE clarith_impl_lanes_modulus CLARITH_FIELD(impl_lanes_modulus)(void) {
    clarith_impl_lanes_modulus by;
    by.m = clarith_lanes_splat(CLARITH_IMPL_M);
    by.neg_inv = (ulong8)(CLARITH_FIELD_NEG_INV);
    return by;
}

// x 2^doublings mod m in every lane, which takes a constant from one radix to the other.
CLARITH_IMPL_INLINE clarith_lanes CLARITH_FIELD(impl_lanes_constant)(clarith_u256 x, int doublings) {
    CLARITH_IMPL_UNROLLED_ON_CPU for (int i = 0; i < doublings; i++) {
        x = clarith_impl_add_residues(x, x, CLARITH_IMPL_M);
    }
    return clarith_lanes_splat(x);
}

CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_load)(clarith_lanes x) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    clarith_u256 r2 = {{CLARITH_FIELD_R2}};
    CLARITH_IMPL_ELEMENTS r;
    r.impl = clarith_impl_lanes_times(x, CLARITH_FIELD(impl_lanes_constant)(r2, 10), &by);
    return r;
}

CLARITH_IMPL_FUNCTION clarith_lanes CLARITH_FIELD(lanes_store)(CLARITH_IMPL_ELEMENTS x) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    return clarith_impl_lanes_leave(x.impl, &by);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_mul)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    a.impl = clarith_impl_lanes_redc(a.impl, b.impl, false, 261, &by);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_sqr)(CLARITH_IMPL_ELEMENTS a) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    a.impl = clarith_impl_lanes_redc(a.impl, a.impl, true, 261, &by);
    return a;
}

// x^e, for plain exponents.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_pow)(CLARITH_IMPL_ELEMENTS x,
                                                                     clarith_lanes e) {
    clarith_impl_lanes_modulus by = CLARITH_FIELD(impl_lanes_modulus)();
    clarith_u256 r = {{CLARITH_FIELD_R}};
    x.impl = clarith_impl_lanes_pow(x.impl, e, CLARITH_FIELD(impl_lanes_constant)(r, 5), &by);
    return x;
}

#undef CLARITH_IMPL_ELEMENTS

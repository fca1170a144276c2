// Internal, for ../field.inc: moduli just below 2^255 or 2^256, such as secp256k1's and
// 2^255 - 19. An element is any 256-bit value congruent to it, and products are folded.
#define CLARITH_IMPL_K ((ulong)CLARITH_FIELD_FOLD << (256 - CLARITH_FIELD_BITS))

typedef struct {
    clarith_u256 impl;
} CLARITH_IMPL_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(impl_one)(void) {
    return (CLARITH_IMPL_ELEMENT){clarith_u256_from_uint(1)};
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    return (CLARITH_IMPL_ELEMENT){x};
}

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(store)(CLARITH_IMPL_ELEMENT x) {
#if CLARITH_FIELD_BITS == 255
    // 2^256 is a little more than 2m.
    x.impl = clarith_impl_reduce_once(0, x.impl, CLARITH_IMPL_M);
#endif
    return clarith_impl_reduce_once(0, x.impl, CLARITH_IMPL_M);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(add)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_fold_add(a.impl, b.impl, CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sub)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_fold_sub(a.impl, b.impl, CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(mul)(CLARITH_IMPL_ELEMENT a,
                                                            CLARITH_IMPL_ELEMENT b) {
    a.impl = clarith_impl_fold(clarith_u256_mul_wide(a.impl, b.impl), CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENT CLARITH_FIELD(sqr)(CLARITH_IMPL_ELEMENT a) {
    a.impl = clarith_impl_fold(clarith_u256_sqr_wide(a.impl), CLARITH_IMPL_K);
    return a;
}

#undef CLARITH_IMPL_K

// Internal, for ../field.inc: moduli just below 2^(N-1) or 2^N, such as secp256k1's and
// 2^255 - 19. An element is any N-bit value congruent to it, and products are folded.
#define CLARITH_IMPL_K ((ulong)CLARITH_FIELD_FOLD << (CLARITH_BITS - CLARITH_FIELD_BITS))

typedef struct {
    CLARITH_UINT impl;
} CLARITH_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){CLARITH_U(from_uint)(1)};
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(load)(CLARITH_UINT x) {
    return CLARITH_IMPL_LITERAL(CLARITH_ELEMENT){x};
}

// A congruent number below 2m.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_below_twice)(CLARITH_UINT x) {
#if CLARITH_FIELD_BITS < CLARITH_BITS
    // 2^N is a little more than 2m.
    x = clarith_impl_reduce_once(0, x, CLARITH_IMPL_M);
#endif
    return x;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    return clarith_impl_reduce_once(0, CLARITH_FIELD(impl_below_twice)(x.impl), CLARITH_IMPL_M);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    a.impl = clarith_impl_choose(first, a.impl, b.impl);
    return a;
}

// True for zero and false for nearly every other element. It is far cheaper than is_zero.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_may_be_zero)(CLARITH_ELEMENT a) {
    uint low = clarith_impl_low_limb(a.impl), m = clarith_impl_low_limb(CLARITH_IMPL_M);
    return (low == 0) | (low == m) | (CLARITH_FIELD_BITS < CLARITH_BITS && low == 2 * m);
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    CLARITH_UINT x = CLARITH_FIELD(impl_below_twice)(a.impl);
    return CLARITH_U(is_zero)(x) | CLARITH_U(eq)(x, CLARITH_IMPL_M);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    uint carry;
    CLARITH_UINT sum = clarith_impl_add(a.impl, b.impl, &carry);
    a.impl = clarith_impl_fold_carry(carry, sum, CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = clarith_impl_fold_sub(a.impl, b.impl, CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = clarith_impl_fold(CLARITH_U(mul_wide)(a.impl, b.impl), CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    a.impl = clarith_impl_fold(CLARITH_U(sqr_wide)(a.impl), CLARITH_IMPL_K);
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    uint carry;
    CLARITH_WIDE t = clarith_impl_add_wide(CLARITH_U(mul_wide)(a.impl, b.impl),
                                           CLARITH_U(mul_wide)(c.impl, d.impl), &carry);
    t.hi = clarith_impl_fold_carry(carry, t.hi, CLARITH_IMPL_K);
    a.impl = clarith_impl_fold(t, CLARITH_IMPL_K);
    return a;
}

#undef CLARITH_IMPL_K

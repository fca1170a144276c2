// Internal, for ../field.inc: any odd modulus. The element x is held as x 2^N mod m.
//
// Where m has two bits to spare, that may also be m too large. The product of two such values is
// then below 2m with no final subtraction: Walter, "Montgomery exponentiation needs no final
// subtractions", 1999. If m is also a little short of a power of two, the header defines:
//
//   CLARITH_FIELD_SHIFT   1 / 2^32 mod m, in limbs
#define CLARITH_IMPL_IS_LOOSE (CLARITH_FIELD_BITS <= CLARITH_BITS - 2)

typedef struct {
    CLARITH_UINT impl;
} CLARITH_ELEMENT;

// What every element is below.
CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_bound)(void) {
    // By shifts, which the compiler works out. It cannot see into a carry chain.
    CLARITH_UINT m = CLARITH_IMPL_M, bound;
    CLARITH_IMPL_EACH_LIMB(i) {
        bound.limb[i] = CLARITH_IMPL_IS_LOOSE ? m.limb[i] << 1 | (i > 0 ? m.limb[i - 1] >> 31 : 0) : m.limb[i];
    }
    return bound;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_loose_redc)(CLARITH_UINT x) {
#if CLARITH_USES_PTX && defined(CLARITH_FIELD_SHIFT) && XJ
    return clarith_impl_loose_redc(x, CLARITH_FIELD(impl_hidden)(0), CLARITH_FIELD(impl_limbs)[CLARITH_IMPL_LIMBS], CLARITH_FIELD(impl_hidden)(CLARITH_IMPL_LIMBS + 1));
#else
    return CLARITH_FIELD(impl_redc)(x);
#endif
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_FIELD(impl_settle)(CLARITH_WIDE product) {
#if CLARITH_IMPL_IS_LOOSE
    return CLARITH_U(add)(product.hi, CLARITH_FIELD(impl_loose_redc)(product.lo));
#else
    return CLARITH_FIELD(impl_reduce)(product);
#endif
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    CLARITH_UINT r = {CLARITH_FIELD_R};
    return (CLARITH_ELEMENT){r};
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(load)(CLARITH_UINT x) {
    CLARITH_UINT r2 = {CLARITH_FIELD_R2};
    return (CLARITH_ELEMENT){CLARITH_FIELD(montmul)(x, r2)};
}

CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(impl_leave)(x.impl);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = clarith_impl_choose(first, a.impl, b.impl);
    return a;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    return CLARITH_U(is_zero)(a.impl) | (CLARITH_IMPL_IS_LOOSE && CLARITH_U(eq)(a.impl, CLARITH_IMPL_M));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = CLARITH_FIELD(impl_sum)(a.impl, b.impl, CLARITH_FIELD(impl_bound)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = clarith_impl_sub_residues(a.impl, b.impl, CLARITH_FIELD(impl_bound)());
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    a.impl = CLARITH_FIELD(impl_settle)(XK & 1 ? clarith_impl_mul_by_halves(a.impl, b.impl) : CLARITH_U(mul_wide)(a.impl, b.impl));
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    a.impl = CLARITH_FIELD(impl_settle)(CLARITH_U(sqr_wide)(a.impl));
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b, CLARITH_ELEMENT c, CLARITH_ELEMENT d) {
    uint carry;
    CLARITH_WIDE t = clarith_impl_add_wide(XK & 2 ? clarith_impl_mul_by_halves(a.impl, b.impl) : CLARITH_U(mul_wide)(a.impl, b.impl), XK & 4 ? clarith_impl_mul_by_halves(c.impl, d.impl) : CLARITH_U(mul_wide)(c.impl, d.impl), &carry);
#if CLARITH_FIELD_BITS <= CLARITH_BITS - 3
    // t is below 8m^2, and so below m 2^N.
    a.impl = CLARITH_FIELD(impl_settle)(t);
#else
#if CLARITH_FIELD_BITS == CLARITH_BITS
    t.hi = clarith_impl_reduce_once(carry, t.hi, CLARITH_IMPL_M);
#endif
    a.impl = CLARITH_FIELD(impl_sum)(t.hi, CLARITH_FIELD(impl_loose_redc)(t.lo), CLARITH_FIELD(impl_bound)());
#endif
    return a;
}

#undef CLARITH_IMPL_IS_LOOSE

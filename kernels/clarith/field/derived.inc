// Internal, for ../field.inc: what follows from the basic functions, however an element is held.

#ifndef CLARITH_FIELD_WORD
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_ulong)(ulong x) {
    return CLARITH_FIELD(load)(CLARITH_U(from_ulong)(x));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_uint)(uint x) {
    return CLARITH_FIELD(from_ulong)(x);
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(eq)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(is_zero)(CLARITH_FIELD(sub)(a, b));
}
#endif

// Whether the residue is odd.
CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_odd)(CLARITH_ELEMENT a) {
    return clarith_impl_is_odd(CLARITH_FIELD(store)(a));
}

#if !defined(CLARITH_FIELD_WORD) || !defined(CLARITH_FIELD_ROOT)
// 1/x, or 0 where there is none. m need not be prime.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(inv)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(load)(clarith_impl_invert_odd(CLARITH_FIELD(store)(x), CLARITH_IMPL_M));
}
#endif

// Internal: the body of a function that returns x^e, by fixed windows.
//
// Menezes, van Oorschot and Vanstone, Handbook of Applied Cryptography, algorithm 14.82. Exponents
// of one length take the same steps, which keeps the work-items of a GPU together.
//
// Expects e, x of the type CLARITH_IMPL_FACTOR, and the macros CLARITH_IMPL_ONE,
// CLARITH_IMPL_TIMES(a, b) and CLARITH_IMPL_SQUARED(a). It undefines all four.
CLARITH_IMPL_FACTOR powers[1 << CLARITH_IMPL_WINDOW_BITS], r = CLARITH_IMPL_ONE;
CLARITH_IMPL_UNROLLED for (int i = 0; i < 1 << CLARITH_IMPL_WINDOW_BITS; i++) {
    powers[i] = r;
}
CLARITH_IMPL_ROLLED for (uint i = 1; i < 1 << CLARITH_IMPL_WINDOW_BITS; i++) {
    r = CLARITH_IMPL_TIMES(r, x);
    CLARITH_IMPL_AT(i, place) {
        powers[place] = r;
    }
}

int window = max(CLARITH_BITS - 1 - (int)CLARITH_U(clz)(e), 0) / CLARITH_IMPL_WINDOW_BITS;
uint bits = clarith_impl_bits_at(e, window * CLARITH_IMPL_WINDOW_BITS, CLARITH_IMPL_WINDOW_BITS);
CLARITH_IMPL_AT(bits, place) {
    r = powers[place];
}
// The next window is always at the top.
e = CLARITH_U(shl_bits)(e, CLARITH_BITS - window * CLARITH_IMPL_WINDOW_BITS);
CLARITH_IMPL_ROLLED while (window-- > 0) {
    CLARITH_IMPL_ROLLED for (int i = 0; i < CLARITH_IMPL_WINDOW_BITS; i++) {
        r = CLARITH_IMPL_SQUARED(r);
    }
    bits = CLARITH_IMPL_TOP_LIMB(e) >> (32 - CLARITH_IMPL_WINDOW_BITS);
    e = clarith_impl_shift_left(e, CLARITH_IMPL_WINDOW_BITS);
    CLARITH_IMPL_AT(bits, place) {
        x = powers[place];
    }
    r = CLARITH_IMPL_TIMES(r, x);
}
return r;

#undef CLARITH_IMPL_FACTOR
#undef CLARITH_IMPL_ONE
#undef CLARITH_IMPL_TIMES
#undef CLARITH_IMPL_SQUARED

// Internal: the body of a function that returns x^e, by fixed windows of four bits.
//
// Menezes, van Oorschot and Vanstone, Handbook of Applied Cryptography, algorithm 14.82. Exponents
// of one length take the same steps, which keeps the work-items of a GPU together.
//
// Expects e, x of the type CLARITH_IMPL_FACTOR, and the macros CLARITH_IMPL_ONE,
// CLARITH_IMPL_TIMES(a, b) and CLARITH_IMPL_SQUARED(a). It undefines all four.
CLARITH_IMPL_FACTOR powers[16], r = CLARITH_IMPL_ONE;
powers[0] = r;
CLARITH_IMPL_ROLLED for (int i = 1; i < 16; i++) {
    r = CLARITH_IMPL_TIMES(r, x);
    powers[i] = r;
}

int window = max(255 - (int)clarith_u256_clz(e), 0) / 4;
r = powers[clarith_impl_window(&e, window)];
CLARITH_IMPL_ROLLED while (window-- > 0) {
    CLARITH_IMPL_ROLLED for (int i = 0; i < 4; i++) {
        r = CLARITH_IMPL_SQUARED(r);
    }
    r = CLARITH_IMPL_TIMES(r, powers[clarith_impl_window(&e, window)]);
}
return r;

#undef CLARITH_IMPL_FACTOR
#undef CLARITH_IMPL_ONE
#undef CLARITH_IMPL_TIMES
#undef CLARITH_IMPL_SQUARED

// Internal, for ../field.inc: what needs a prime modulus.
//
//   CLARITH_FIELD_TWO_ADICITY   the s in m - 1 = t 2^s, for an odd t
//   CLARITH_FIELD_ROOT          a root of unity of order 2^s, in limbs

// One of order 2^k, or 0 if there is none. Each is the square of the next.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(root_of_unity)(uint k) {
    if (k > CLARITH_FIELD_TWO_ADICITY) {
        return CLARITH_FIELD(zero)();
    }
    CLARITH_UINT root = {CLARITH_FIELD_ROOT};
    return CLARITH_FIELD(impl_square_often)(CLARITH_FIELD(load)(root),
                                            CLARITH_FIELD_TWO_ADICITY - k);
}

// Whether x is a square. `root` becomes the even one of its two roots, or else 0.
//
// Tonelli and Shanks's method, with the same steps for every x, as in RFC 9380, appendix I.4.
CLARITH_IMPL_FUNCTION bool CLARITH_FIELD(sqrt)(CLARITH_ELEMENT x, CLARITH_ELEMENT *root) {
    CLARITH_ELEMENT power =
        CLARITH_FIELD(pow)(x, CLARITH_U(shr_bits)(CLARITH_IMPL_M, CLARITH_FIELD_TWO_ADICITY + 1));
    CLARITH_ELEMENT r = CLARITH_FIELD(mul)(x, power);
#if CLARITH_FIELD_TWO_ADICITY > 1
    // r^2 is x times this error, whose order each step brings below 2^k.
    CLARITH_ELEMENT error = CLARITH_FIELD(mul)(r, power);
    CLARITH_ELEMENT unity = CLARITH_FIELD(root_of_unity)(CLARITH_FIELD_TWO_ADICITY);
    CLARITH_IMPL_ROLLED for (uint k = CLARITH_FIELD_TWO_ADICITY - 1; k > 0; k--) {
        bool is_below =
            CLARITH_FIELD(eq)(CLARITH_FIELD(impl_square_often)(error, k - 1), CLARITH_FIELD(one)());
        r = CLARITH_FIELD(select)(is_below, r, CLARITH_FIELD(mul)(r, unity));
        unity = CLARITH_FIELD(sqr)(unity);
        error = CLARITH_FIELD(select)(is_below, error, CLARITH_FIELD(mul)(error, unity));
    }
#endif
    bool is_square = CLARITH_FIELD(eq)(CLARITH_FIELD(sqr)(r), x);
    r = CLARITH_FIELD(select)(CLARITH_FIELD(is_odd)(r), CLARITH_FIELD(neg)(r), r);
    *root = CLARITH_FIELD(select)(is_square, r, CLARITH_FIELD(zero)());
    return is_square;
}

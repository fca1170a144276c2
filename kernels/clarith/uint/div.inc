// Division. A zero divisor gives a quotient and a remainder of 0.
//
// Long division: Knuth, The Art of Computer Programming, 4.3.1, algorithm D. The divisor is shifted
// up to fill the whole width, so one sequence of steps serves every length.

typedef struct {
    CLARITH_UINT d;               // the divisor << shift, which has its top bit set
    clarith_impl_word reciprocal; // of the top two words of d
    clarith_impl_word shift;
} CLARITH_U(impl_divisor);

// Requires b != 0.
CLARITH_IMPL_OVERLOADED CLARITH_U(impl_divisor) clarith_impl_prepare_divisor(CLARITH_UINT b) {
    CLARITH_U(impl_divisor) by;
    by.shift = CLARITH_U(clz)(b);
    by.d = clarith_impl_shift_left(b, (uint)by.shift);
    by.reciprocal = clarith_impl_reciprocal_3by2(CLARITH_IMPL_TOP_WORD(by.d),
                                                 CLARITH_IMPL_WORD(by.d, CLARITH_IMPL_WORDS - 2));
    return by;
}

// (r, low) / d, leaving the remainder in r. Requires r < d.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_long_divide(CLARITH_UINT *r, CLARITH_UINT low,
                                                              CLARITH_U(impl_divisor) by) {
    const int second = CLARITH_IMPL_WORDS - 2;
    clarith_impl_word d1 = CLARITH_IMPL_TOP_WORD(by.d), d0 = CLARITH_IMPL_WORD(by.d, second);
    CLARITH_UINT u = *r;
    CLARITH_IMPL_EACH_ROW(step) {
        clarith_impl_word top = CLARITH_IMPL_TOP_WORD(u), q = 0;
        u = clarith_impl_push_low(u, CLARITH_IMPL_TOP_WORD(low));
        // The leading zeros of a short quotient cost only this test.
        if (top != 0 || CLARITH_IMPL_TOP_WORD(u) >= d1) {
            q = clarith_impl_trial_digit(top, CLARITH_IMPL_TOP_WORD(u),
                                         CLARITH_IMPL_WORD(u, second), d1, d0, by.reciprocal);
            clarith_impl_word high;
            uint borrow;
            CLARITH_UINT product = clarith_impl_mad_word(by.d, q, CLARITH_U(from_uint)(0), &high);
            u = clarith_impl_sub(u, product, &borrow);
            // A digit from three words is at most one too large, about twice in B digits.
            if (top != high + borrow) {
                u = CLARITH_U(add)(u, by.d);
                q--;
            }
        }
        low = clarith_impl_push_low(low, q);
    }
    *r = u;
    return low;
}

// (r, low) / b for the b that `by` was prepared from, leaving the remainder in r. Requires r < b.
CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_divide(CLARITH_UINT *r, CLARITH_UINT low,
                                                         CLARITH_U(impl_divisor) by) {
    uint shift = (uint)by.shift;
    CLARITH_UINT u = clarith_impl_shift_in(*r, low, shift);
    CLARITH_UINT q = clarith_impl_long_divide(&u, clarith_impl_shift_left(low, shift), by);
    *r = clarith_impl_shift_right(u, shift, 0);
    return q;
}

CLARITH_IMPL_INLINE CLARITH_UINT CLARITH_U(divrem)(CLARITH_UINT a, CLARITH_UINT b,
                                                   CLARITH_UINT *remainder) {
    CLARITH_UINT q = CLARITH_U(from_uint)(0), r = q;
    if (!CLARITH_U(is_zero)(b)) {
        q = clarith_impl_divide(&r, a, clarith_impl_prepare_divisor(b));
    }
    *remainder = r;
    return q;
}

CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(div)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT remainder;
    return CLARITH_U(divrem)(a, b, &remainder);
}

CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(mod)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT remainder;
    CLARITH_U(divrem)(a, b, &remainder);
    return remainder;
}

CLARITH_IMPL_FUNCTION CLARITH_WIDE CLARITH_U(divrem_wide)(CLARITH_WIDE a, CLARITH_UINT b,
                                                          CLARITH_UINT *remainder) {
    CLARITH_UINT r = CLARITH_U(from_uint)(0);
    CLARITH_WIDE q = {r, r};
    if (!CLARITH_U(is_zero)(b)) {
        CLARITH_U(impl_divisor) by = clarith_impl_prepare_divisor(b);
        // A high half below b is its own remainder, as in any product of residues.
        bool short_quotient = clarith_impl_less(a.hi, b);
        r = clarith_impl_or_zero(short_quotient, a.hi);
        CLARITH_IMPL_ROLLED for (int part = short_quotient; part < 2; part++) {
            q.hi = q.lo;
            q.lo = clarith_impl_divide(&r, clarith_impl_choose(part == 0, a.hi, a.lo), by);
        }
    }
    *remainder = r;
    return q;
}

// a / w, with one hardware division for all the limbs.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(div_word)(CLARITH_UINT a, uint w, uint *remainder) {
    ulong inverse = ~0ul / max(w, 1u), r = 0;
    CLARITH_IMPL_UNROLLED for (int i = CLARITH_IMPL_LIMBS - 1; i >= 0; i--) {
        ulong u = r << 32 | CLARITH_IMPL_LIMB(a, i);
        // The inverse is at most 1 below 2^64 / w, so q is at most 1 below the digit.
        uint q = (uint)clarith_impl_mul_hi(u, inverse);
        r = u - (ulong)q * w;
        CLARITH_IMPL_LIMB(a, i) = q + (r >= w ? 1 : 0);
        r -= r >= w ? w : 0;
    }
    *remainder = w == 0 ? 0 : (uint)r;
    return clarith_impl_or_zero(w != 0, a);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_negate_if(bool negate, CLARITH_UINT a) {
    return clarith_impl_choose(negate, CLARITH_U(neg)(a), a);
}

CLARITH_IMPL_OVERLOADED CLARITH_UINT clarith_impl_magnitude(CLARITH_UINT a) {
    return clarith_impl_negate_if(clarith_impl_is_negative(a), a);
}

// Two's complement, rounding toward zero. -2^(N-1) / -1 wraps to -2^(N-1).
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(sdiv)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT q = CLARITH_U(div)(clarith_impl_magnitude(a), clarith_impl_magnitude(b));
    return clarith_impl_negate_if(clarith_impl_is_negative(a) != clarith_impl_is_negative(b), q);
}

// The remainder of sdiv, which has the sign of a.
CLARITH_IMPL_FUNCTION CLARITH_UINT CLARITH_U(smod)(CLARITH_UINT a, CLARITH_UINT b) {
    CLARITH_UINT r = CLARITH_U(mod)(clarith_impl_magnitude(a), clarith_impl_magnitude(b));
    return clarith_impl_negate_if(clarith_impl_is_negative(a), r);
}

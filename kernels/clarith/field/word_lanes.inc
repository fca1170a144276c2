// Internal, for one_word.inc: eight elements at once, each held as a scalar one is. Lanes have 64
// bits even for a word of 32, since that is where a CPU's vector multiplier wants its factors.

typedef struct {
    ulong8 impl;
} CLARITH_FIELD(lanes_t);

#define CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_t)
#define CLARITH_IMPL_PS ((ulong8)(CLARITH_FIELD_WORD))

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(impl_lanes_holding)(ulong8 words) {
    CLARITH_IMPL_ELEMENTS x = {words};
    return x;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(impl_lanes_difference)(ulong8 a, ulong8 b) {
#if CLARITH_FIELD_BITS < 64
    return CLARITH_FIELD(impl_lanes_holding)(min(a - b, a - b + CLARITH_IMPL_PS));
#else
    return CLARITH_FIELD(impl_lanes_holding)(a - b + (as_ulong8(a < b) & CLARITH_IMPL_PS));
#endif
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(impl_lanes_sum)(ulong8 a, ulong8 b) {
#if CLARITH_FIELD_BITS < 64
    return CLARITH_FIELD(impl_lanes_holding)(min(a + b, a + b - CLARITH_IMPL_PS));
#else
    return CLARITH_FIELD(impl_lanes_difference)(a, CLARITH_IMPL_PS - b);
#endif
}

// The same steps as a scalar's. `a` may be any number of 31 bits, too.
CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_mul)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
#if CLARITH_FIELD_WORD == 0x7fffffff
    ulong8 t = clarith_impl_digit_product(a.impl, b.impl);
    return CLARITH_FIELD(impl_lanes_sum)(t >> 31, t & CLARITH_IMPL_PS);
#elif CLARITH_FIELD_BITS <= 32
    ulong8 t = clarith_impl_digit_product(a.impl, b.impl);
    ulong8 q = clarith_impl_digit_product(t, (ulong8)(0 - CLARITH_FIELD_NEG_INV));
    return CLARITH_FIELD(impl_lanes_difference)(
        t >> 32, clarith_impl_digit_product(q, CLARITH_IMPL_PS) >> 32);
#else
    ulong8 low, high = clarith_impl_lanes_mul_ulongs(a.impl, b.impl, &low);
#if CLARITH_IMPL_IS_GOLDILOCKS
    ulong8 q = low + (low << 32), multiple = q - (q >> 32) + as_ulong8(q < low);
#else
    ulong8 q = low * (0 - CLARITH_FIELD_NEG_INV);
    ulong8 multiple = clarith_impl_lanes_mul_ulongs(q, CLARITH_IMPL_PS, &low);
#endif
    return CLARITH_FIELD(impl_lanes_difference)(high, multiple);
#endif
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_add)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    return CLARITH_FIELD(impl_lanes_sum)(a.impl, b.impl);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_sub)(CLARITH_IMPL_ELEMENTS a,
                                                                   CLARITH_IMPL_ELEMENTS b) {
    return CLARITH_FIELD(impl_lanes_difference)(a.impl, b.impl);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_splat)(CLARITH_ELEMENT x) {
    return CLARITH_FIELD(impl_lanes_holding)((ulong8)(x.impl));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_zero)(void) {
    return CLARITH_FIELD(impl_lanes_holding)(0);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_one)(void) {
    return CLARITH_FIELD(lanes_splat)(CLARITH_FIELD(one)());
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_neg)(CLARITH_IMPL_ELEMENTS a) {
    return CLARITH_FIELD(impl_lanes_difference)(0, a.impl);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_double)(CLARITH_IMPL_ELEMENTS a) {
    return CLARITH_FIELD(lanes_add)(a, a);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_sqr)(CLARITH_IMPL_ELEMENTS a) {
    return CLARITH_FIELD(lanes_mul)(a, a);
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS
CLARITH_FIELD(lanes_mul_add_mul)(CLARITH_IMPL_ELEMENTS a, CLARITH_IMPL_ELEMENTS b,
                                 CLARITH_IMPL_ELEMENTS c, CLARITH_IMPL_ELEMENTS d) {
    return CLARITH_FIELD(lanes_add)(CLARITH_FIELD(lanes_mul)(a, b), CLARITH_FIELD(lanes_mul)(c, d));
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS
CLARITH_FIELD(lanes_mul_sub_mul)(CLARITH_IMPL_ELEMENTS a, CLARITH_IMPL_ELEMENTS b,
                                 CLARITH_IMPL_ELEMENTS c, CLARITH_IMPL_ELEMENTS d) {
    return CLARITH_FIELD(lanes_sub)(CLARITH_FIELD(lanes_mul)(a, b), CLARITH_FIELD(lanes_mul)(c, d));
}

CLARITH_IMPL_INLINE long8 CLARITH_FIELD(lanes_eq)(CLARITH_IMPL_ELEMENTS a,
                                                  CLARITH_IMPL_ELEMENTS b) {
    return a.impl == b.impl;
}

CLARITH_IMPL_INLINE long8 CLARITH_FIELD(lanes_is_zero)(CLARITH_IMPL_ELEMENTS a) {
    return a.impl == 0;
}

CLARITH_IMPL_INLINE CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_select)(long8 first,
                                                                      CLARITH_IMPL_ELEMENTS a,
                                                                      CLARITH_IMPL_ELEMENTS b) {
    return CLARITH_FIELD(impl_lanes_holding)(first != 0 ? a.impl : b.impl);
}

// By Horner's rule. A product with the first weight takes a plain digit into the field.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_load)(clarith_lanes x) {
    const ulong weights[] = {CLARITH_FIELD_WEIGHTS};
    CLARITH_IMPL_ELEMENTS weight = CLARITH_FIELD(impl_lanes_holding)(weights[0]);
    CLARITH_IMPL_ELEMENTS radix = CLARITH_FIELD(lanes_splat)(CLARITH_FIELD(from_uint)(1 << 29));
    CLARITH_IMPL_ELEMENTS sum = CLARITH_FIELD(lanes_zero)();
    CLARITH_IMPL_ROLLED for (int i = 8; i >= 0; i--) {
        CLARITH_IMPL_ELEMENTS digit = CLARITH_FIELD(impl_lanes_holding)(x.digit[i]);
        sum = CLARITH_FIELD(lanes_mul_add_mul)(sum, radix, digit, weight);
    }
    return sum;
}

CLARITH_IMPL_FUNCTION clarith_lanes CLARITH_FIELD(lanes_store)(CLARITH_IMPL_ELEMENTS x) {
    ulong8 residues = CLARITH_FIELD(lanes_mul)(x, CLARITH_FIELD(impl_lanes_holding)(1)).impl;
    clarith_lanes r;
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 9; i++) {
        r.digit[i] = residues & CLARITH_IMPL_DIGIT_MASK;
        residues >>= 29;
    }
    return r;
}

// x^e, for plain exponents, from their lowest bit up.
CLARITH_IMPL_FUNCTION CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_pow)(CLARITH_IMPL_ELEMENTS x,
                                                                     clarith_lanes e) {
    int digits = 9;
    while (digits > 0 && !any(e.digit[digits - 1] != 0)) {
        digits--;
    }
    CLARITH_IMPL_ELEMENTS r = CLARITH_FIELD(lanes_one)();
    CLARITH_IMPL_ROLLED for (int bit = 0; bit < 29 * digits; bit++) {
        long8 is_set = as_long8(e.digit[bit / 29] >> bit % 29 & 1);
        r = CLARITH_FIELD(lanes_select)(is_set, CLARITH_FIELD(lanes_mul)(r, x), r);
        x = CLARITH_FIELD(lanes_sqr)(x);
    }
    return r;
}

// Eight consecutive elements, from and to memory.
#define CLARITH_IMPL_READ_AND_WRITE(space)                                                         \
    CLARITH_IMPL_OVERLOADED CLARITH_IMPL_ELEMENTS CLARITH_FIELD(lanes_read)(                       \
        const space CLARITH_ELEMENT *eight) {                                                      \
        return CLARITH_FIELD(impl_lanes_holding)(convert_ulong8(vload8(0, &eight->impl)));         \
    }                                                                                              \
    CLARITH_IMPL_OVERLOADED void CLARITH_FIELD(lanes_write)(space CLARITH_ELEMENT *eight,          \
                                                            CLARITH_IMPL_ELEMENTS x) {             \
        vstore8(CLARITH_IMPL_PASTE(convert_, CLARITH_IMPL_PASTE(CLARITH_IMPL_W, 8))(x.impl), 0,    \
                &eight->impl);                                                                     \
    }

CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_READ_AND_WRITE)

#undef CLARITH_IMPL_READ_AND_WRITE
#undef CLARITH_IMPL_PS
#undef CLARITH_IMPL_ELEMENTS

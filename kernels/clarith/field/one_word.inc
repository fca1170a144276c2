// Internal, for ../field.inc: a modulus below 2^64. The element x is one word of W = 32 or 64 bits,
// which holds x R mod m. R is 2^W, as in Montgomery's method, but 1 for the modulus 2^31 - 1.
//
//   CLARITH_FIELD_WORD      m
//   CLARITH_FIELD_WORD_ONE  R mod m
//   CLARITH_FIELD_WEIGHTS   2^(W i) R^2 mod m, for each word i of a 256-bit number
//
// word32.inc or word64.inc has the arithmetic on words. An impl_wide is a number of two words, and
// is always below m 2^W:
//
//   impl_add_words(a, b), impl_sub_words(a, b)   the sum and the difference modulo m
//   impl_mul_words(a, b)                         a b / R mod m
//   impl_product(a, b)                           a b, as an impl_wide. a may be any word.
//   impl_add_product(t, a, b)                    one that is congruent to t + a b, likewise
//   impl_reduce_wide(t)                          t / R mod m
#define CLARITH_IMPL_IS_GOLDILOCKS (CLARITH_FIELD_WORD == 0xffffffff00000001ul)
#define CLARITH_IMPL_P ((CLARITH_IMPL_W)CLARITH_FIELD_WORD)

#if CLARITH_FIELD_BITS <= 32
#define CLARITH_IMPL_W uint
#include "word32.inc"
#else
#define CLARITH_IMPL_W ulong
#include "word64.inc"
#endif

typedef struct {
    CLARITH_IMPL_W impl;
} CLARITH_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_holding)(CLARITH_IMPL_W word) {
    CLARITH_ELEMENT x = {word};
    return x;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_of_wide)(CLARITH_FIELD(impl_wide) t) {
    return CLARITH_FIELD(impl_holding)(CLARITH_FIELD(impl_reduce_wide)(t));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    return CLARITH_FIELD(impl_holding)(CLARITH_FIELD_WORD_ONE);
}

// The number in the low `bits` bits of x, which are a constant.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_load_low)(clarith_u256 x, int bits) {
    const CLARITH_IMPL_W weights[] = {CLARITH_FIELD_WEIGHTS};
    const int limbs = sizeof(CLARITH_IMPL_W) / 4;
    CLARITH_FIELD(impl_wide) sum = CLARITH_FIELD(impl_product)(0, 0);
    CLARITH_IMPL_UNROLLED for (int i = 0; i < 8; i += limbs) {
        CLARITH_IMPL_W word = (CLARITH_IMPL_W)clarith_impl_upsample(x.limb[i | 1], x.limb[i]);
        if (i == 0) {
            sum = CLARITH_FIELD(impl_product)(word, weights[0]);
        } else if (32 * i < bits) {
            sum = CLARITH_FIELD(impl_add_product)(sum, word, weights[i / limbs]);
        }
    }
    return CLARITH_FIELD(impl_of_wide)(sum);
}

CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(load)(clarith_u256 x) {
    return CLARITH_FIELD(impl_load_low)(x, 256);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_ulong)(ulong x) {
    return CLARITH_FIELD(impl_load_low)(clarith_u256_from_ulong(x), 64);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_uint)(uint x) {
    return CLARITH_FIELD(impl_load_low)(clarith_u256_from_uint(x), 32);
}

// The residue, below m.
CLARITH_IMPL_INLINE ulong CLARITH_FIELD(to_ulong)(CLARITH_ELEMENT x) {
#if CLARITH_FIELD_WORD_ONE == 1
    return x.impl;
#else
    return CLARITH_FIELD(impl_mul_words)(x.impl, 1);
#endif
}

#if CLARITH_FIELD_BITS <= 32
CLARITH_IMPL_INLINE uint CLARITH_FIELD(to_uint)(CLARITH_ELEMENT x) {
    return (uint)CLARITH_FIELD(to_ulong)(x);
}
#endif

CLARITH_IMPL_INLINE clarith_u256 CLARITH_FIELD(store)(CLARITH_ELEMENT x) {
    return clarith_u256_from_ulong(CLARITH_FIELD(to_ulong)(x));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    CLARITH_IMPL_W x = a.impl, y = b.impl;
    return CLARITH_FIELD(impl_holding)(first ? x : y);
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    return a.impl == 0;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(impl_may_be_zero)(CLARITH_ELEMENT a) {
    return a.impl == 0;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(eq)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return a.impl == b.impl;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(impl_holding)(CLARITH_FIELD(impl_add_words)(a.impl, b.impl));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(impl_holding)(CLARITH_FIELD(impl_sub_words)(a.impl, b.impl));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    return CLARITH_FIELD(impl_holding)(CLARITH_FIELD(impl_mul_words)(a.impl, b.impl));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(mul)(a, a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    CLARITH_FIELD(impl_wide) first = CLARITH_FIELD(impl_product)(a.impl, b.impl);
    return CLARITH_FIELD(impl_of_wide)(CLARITH_FIELD(impl_add_product)(first, c.impl, d.impl));
}

// The sum of `count` products, with one reduction.
#define CLARITH_IMPL_DOT(space)                                                           \
    CLARITH_IMPL_OVERLOADED CLARITH_ELEMENT CLARITH_FIELD(dot)(                           \
        const space CLARITH_ELEMENT *a, const space CLARITH_ELEMENT *b, uint count) {     \
        if (count == 0) {                                                                 \
            return CLARITH_FIELD(impl_holding)(0);                                        \
        }                                                                                 \
        CLARITH_FIELD(impl_wide) sum = CLARITH_FIELD(impl_product)(a[0].impl, b[0].impl); \
        for (uint i = 1; i < count; i++) {                                                \
            sum = CLARITH_FIELD(impl_add_product)(sum, a[i].impl, b[i].impl);             \
        }                                                                                 \
        return CLARITH_FIELD(impl_of_wide)(sum);                                          \
    }

CLARITH_IMPL_EACH_SPACE(CLARITH_IMPL_DOT)
#undef CLARITH_IMPL_DOT

#ifdef CLARITH_FIELD_ROOT
// x^(m - 2), which is 1/x or 0 by Fermat's little theorem. The exponent is a constant, so the
// compiler keeps only those of the sixteen powers that its hex digits name.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(inv)(CLARITH_ELEMENT x) {
    CLARITH_ELEMENT powers[16];
    powers[0] = CLARITH_FIELD(one)();
    powers[1] = x;
    CLARITH_IMPL_UNROLLED for (int i = 2; i < 16; i++) {
        int part = i % 2 == 0 ? i / 2 : 1;
        powers[i] = CLARITH_FIELD(mul)(powers[part], powers[i - part]);
    }
    const int top = (CLARITH_FIELD_BITS - 1) / 4 * 4;
    x = powers[(CLARITH_IMPL_P - 2) >> top];
    CLARITH_IMPL_UNROLLED for (int place = top - 4; place >= 0; place -= 4) {
        for (int i = 0; i < 4; i++) {
            x = CLARITH_FIELD(sqr)(x);
        }
        x = CLARITH_FIELD(mul)(x, powers[(CLARITH_IMPL_P - 2) >> place & 15]);
    }
    return x;
}
#endif

#ifdef CLARITH_LANES
#include "word_lanes.inc"
#endif

#undef CLARITH_IMPL_W
#undef CLARITH_IMPL_P
#undef CLARITH_IMPL_IS_GOLDILOCKS

// An extension of a one-word field. Include it once for each, from the header that
// `clarith kernels export --extension` writes, which defines the base field and then:
//
//   CLARITH_FIELD(name)             PREFIX_##name
//   CLARITH_F(name)                 PREFIX_field_##name
//   CLARITH_EXTENSION_DEGREE        D, the number of coefficients
//   CLARITH_EXTENSION_MULTIPLES     statements that set multiples[k] to multiples[0] times the k-th
//                                   element of the basis, for k from 1 up
//   CLARITH_EXTENSION_FROBENIUS     statements that set r to a^p
//   CLARITH_EXTENSION_TWO_ADICITY   the s in p^D - 1 = t 2^s, for an odd t
//   CLARITH_EXTENSION_ROOT          a root of unity of order 2^s, as its coefficients' words
//
// They are undefined again at the end. A tower of extensions is one of these too, whose basis is
// the products of its variables' powers.
#define CLARITH_BITS 256
#define CLARITH_ELEMENT CLARITH_FIELD(t)
#define CLARITH_IMPL_EACH_COEFFICIENT(i) \
    CLARITH_IMPL_UNROLLED for (int i = 0; i < CLARITH_EXTENSION_DEGREE; i++)
#define CLARITH_IMPL_BYTES (CLARITH_EXTENSION_DEGREE * CLARITH_F(BYTES))

// The alignment lets a GPU move up to 16 bytes in one access.
typedef struct __attribute__((aligned(CLARITH_IMPL_BYTES % 16 == 0 ? 16 : CLARITH_F(BYTES)))) {
    CLARITH_F(t) coefficient[CLARITH_EXTENSION_DEGREE];
} CLARITH_ELEMENT;

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(from_base)(CLARITH_F(t) x) {
    CLARITH_ELEMENT r;
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        r.coefficient[i] = CLARITH_F(select)(i == 0, x, CLARITH_F(zero)());
    }
    return r;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(one)(void) {
    return CLARITH_FIELD(from_base)(CLARITH_F(one)());
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(select)(bool first, CLARITH_ELEMENT a,
                                                          CLARITH_ELEMENT b) {
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        a.coefficient[i] = CLARITH_F(select)(first, a.coefficient[i], b.coefficient[i]);
    }
    return a;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(eq)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    bool are_equal = true;
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        are_equal &= CLARITH_F(eq)(a.coefficient[i], b.coefficient[i]);
    }
    return are_equal;
}

CLARITH_IMPL_INLINE bool CLARITH_FIELD(is_zero)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(eq)(a, CLARITH_FIELD(from_base)(CLARITH_F(zero)()));
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(add)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        a.coefficient[i] = CLARITH_F(add)(a.coefficient[i], b.coefficient[i]);
    }
    return a;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sub)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        a.coefficient[i] = CLARITH_F(sub)(a.coefficient[i], b.coefficient[i]);
    }
    return a;
}

// a times an element of the base field.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(scale)(CLARITH_ELEMENT a, CLARITH_F(t) x) {
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        a.coefficient[i] = CLARITH_F(mul)(a.coefficient[i], x);
    }
    return a;
}

// a b is the sum of a's coefficients times these multiples of b. So each coefficient of a product
// is one sum of products in the base field, and is reduced once.
CLARITH_IMPL_INLINE void CLARITH_FIELD(impl_add_products)(CLARITH_F(impl_wide) *sums, bool starts,
                                                          CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    CLARITH_ELEMENT multiples[CLARITH_EXTENSION_DEGREE];
    multiples[0] = b;
    CLARITH_EXTENSION_MULTIPLES
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        CLARITH_IMPL_EACH_COEFFICIENT(k) {
            CLARITH_F(t) x = a.coefficient[k], y = multiples[k].coefficient[i];
            if (starts && k == 0) {
                sums[i] = CLARITH_F(impl_product)(x.impl, y.impl);
            } else {
                sums[i] = CLARITH_F(impl_add_product)(sums[i], x.impl, y.impl);
            }
        }
    }
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(impl_of_sums)(const CLARITH_F(impl_wide) *sums) {
    CLARITH_ELEMENT r;
    CLARITH_IMPL_EACH_COEFFICIENT(i) {
        r.coefficient[i] = CLARITH_F(impl_of_wide)(sums[i]);
    }
    return r;
}

CLARITH_IMPL_PRODUCT CLARITH_ELEMENT CLARITH_FIELD(mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b) {
    CLARITH_F(impl_wide) sums[CLARITH_EXTENSION_DEGREE];
    CLARITH_FIELD(impl_add_products)(sums, true, a, b);
    return CLARITH_FIELD(impl_of_sums)(sums);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(sqr)(CLARITH_ELEMENT a) {
    return CLARITH_FIELD(mul)(a, a);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(mul_add_mul)(CLARITH_ELEMENT a, CLARITH_ELEMENT b,
                                                               CLARITH_ELEMENT c,
                                                               CLARITH_ELEMENT d) {
    CLARITH_F(impl_wide) sums[CLARITH_EXTENSION_DEGREE];
    CLARITH_FIELD(impl_add_products)(sums, true, a, b);
    CLARITH_FIELD(impl_add_products)(sums, false, c, d);
    return CLARITH_FIELD(impl_of_sums)(sums);
}

// a^p, which is linear in the coefficients.
CLARITH_IMPL_INLINE CLARITH_ELEMENT CLARITH_FIELD(frobenius)(CLARITH_ELEMENT a) {
    CLARITH_ELEMENT r;
    CLARITH_EXTENSION_FROBENIUS
    return r;
}

// 1/a, or 0 for 0. The product of a and its other conjugates lies in the base field, so only that
// is inverted: Itoh and Tsujii, 1988.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(inv)(CLARITH_ELEMENT a) {
    CLARITH_ELEMENT others = CLARITH_FIELD(frobenius)(a);
    CLARITH_IMPL_ROLLED for (int i = 2; i < CLARITH_EXTENSION_DEGREE; i++) {
        others = CLARITH_FIELD(frobenius)(CLARITH_FIELD(mul)(others, a));
    }
    CLARITH_F(t) norm = CLARITH_FIELD(mul)(others, a).coefficient[0];
    return CLARITH_FIELD(scale)(others, CLARITH_F(inv)(norm));
}

#include "field/common.inc"

// One of order 2^k, or 0 if there is none. It is the base field's own, where that has one.
CLARITH_IMPL_FUNCTION CLARITH_ELEMENT CLARITH_FIELD(root_of_unity)(uint k) {
    if (k > CLARITH_EXTENSION_TWO_ADICITY) {
        return CLARITH_FIELD(zero)();
    }
    CLARITH_ELEMENT root = {{CLARITH_EXTENSION_ROOT}};
    return CLARITH_FIELD(impl_square_often)(root, CLARITH_EXTENSION_TWO_ADICITY - k);
}

#ifdef CLARITH_IMPL_CUDA
#include "field/operators.inc"

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator*(CLARITH_ELEMENT a, CLARITH_F(t) x) {
    return CLARITH_FIELD(scale)(a, x);
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT operator*(CLARITH_F(t) x, CLARITH_ELEMENT a) {
    return a * x;
}

CLARITH_IMPL_INLINE CLARITH_ELEMENT &operator*=(CLARITH_ELEMENT &a, CLARITH_F(t) x) {
    return a = a * x;
}
#endif

#undef CLARITH_IMPL_BYTES
#undef CLARITH_IMPL_EACH_COEFFICIENT
#undef CLARITH_ELEMENT
#undef CLARITH_BITS

#undef CLARITH_EXTENSION_ROOT
#undef CLARITH_EXTENSION_TWO_ADICITY
#undef CLARITH_EXTENSION_FROBENIUS
#undef CLARITH_EXTENSION_MULTIPLES
#undef CLARITH_EXTENSION_DEGREE
#undef CLARITH_F
#undef CLARITH_FIELD

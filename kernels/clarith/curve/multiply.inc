// Internal, for ../curve.inc: multiples of a point, by any scalar of its width.

// Here a number is a scalar.
#undef CLARITH_BITS
#define CLARITH_BITS CLARITH_CURVE_SCALAR

// k a, by odd digits from -15 to 15: Joye and Tunstall, "Exponent recoding and regular
// exponentiation algorithms", 2009. No digit is zero, so the work-items of a warp stay together.
CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(mul)(CLARITH_POINT a, CLARITH_UINT k) {
    CLARITH_POINT twice = CLARITH_CURVE(double)(a), odd_multiples[8];
    odd_multiples[0] = a;
    CLARITH_IMPL_ROLLED for (int i = 1; i < 8; i++) {
        odd_multiples[i] = CLARITH_CURVE(add)(odd_multiples[i - 1], twice);
    }

    // Four bits d of this stand for the digit 2d - 15 of k | 1.
    CLARITH_UINT digits = CLARITH_U(shr_bits)(k, 1);
    CLARITH_IMPL_TOP_LIMB(digits) |= 1u << 31;
    CLARITH_POINT sum = odd_multiples[(CLARITH_IMPL_TOP_LIMB(digits) >> 28) - 8];

    // An even k has one more step, which only takes `a` off again.
    int last = clarith_impl_is_odd(k) ? 0 : -4;
    CLARITH_IMPL_ROLLED for (int first = CLARITH_BITS - 8; first >= last; first -= 4) {
        int digit = -1;
        if (first >= 0) {
            CLARITH_IMPL_ROLLED for (int i = 0; i < 4; i++) {
                sum = CLARITH_CURVE(double)(sum);
            }
            digit = 2 * (int)clarith_impl_bits_at(digits, first, 4) - 15;
        }
        CLARITH_POINT term = odd_multiples[(digit < 0 ? -digit : digit) / 2];
        if (digit < 0) {
            term = CLARITH_CURVE(neg)(term);
        }
        sum = CLARITH_CURVE(add)(sum, term);
    }
    return sum;
}

// Requires a point of the curve.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(is_in_subgroup)(CLARITH_POINT a) {
    return CLARITH_CURVE(is_identity)(CLARITH_CURVE(mul)(a, CLARITH_CURVE(order)()));
}

// A table for `base` has a row for each `bits` bits of a scalar, from 1 to 16. Entry j of row i is
// j 2^(bits i) base. This writes one entry, and nothing for an index past the end.
CLARITH_IMPL_FUNCTION void CLARITH_CURVE(fill_table)(CLARITH_IMPL_GLOBAL CLARITH_AFFINE *table,
                                                     CLARITH_AFFINE base, uint bits, uint index) {
    if (index >= CLARITH_CURVE(TABLE_ENTRIES)(bits)) {
        return;
    }
    CLARITH_POINT sum = CLARITH_CURVE(identity)();
    uint row = index >> bits;
    CLARITH_IMPL_ROLLED for (uint step = 0; step < bits * (row + 1); step++) {
        sum = CLARITH_CURVE(double)(sum);
        if (step < bits && (index >> (bits - 1 - step) & 1) != 0) {
            sum = CLARITH_CURVE(add_affine)(sum, base);
        }
    }
    table[index] = CLARITH_CURVE(to_affine)(sum);
}

// k times the table's base, with one addition for each row.
#define CLARITH_IMPL_MUL_TABLE(space)                                                           \
    CLARITH_IMPL_OVERLOADED CLARITH_POINT CLARITH_CURVE(mul_table)(                             \
        const space CLARITH_AFFINE *table, uint bits, CLARITH_UINT k) {                         \
        uint mask = (1u << bits) - 1;                                                           \
        CLARITH_POINT sum = CLARITH_CURVE(from_affine)(table[clarith_impl_low_limb(k) & mask]); \
        CLARITH_IMPL_ROLLED for (uint row = 1; row * bits < CLARITH_BITS; row++) {              \
            k = clarith_impl_shift_right(k, bits & 31, 0);                                      \
            uint digit = clarith_impl_low_limb(k) & mask;                                       \
            sum = CLARITH_CURVE(add_affine)(sum, table[row << bits | digit]);                   \
        }                                                                                       \
        return sum;                                                                             \
    }

CLARITH_IMPL_MUL_TABLE(CLARITH_IMPL_GLOBAL)
CLARITH_IMPL_CONSTANT_SPACE(CLARITH_IMPL_MUL_TABLE)

#undef CLARITH_IMPL_MUL_TABLE

#undef CLARITH_BITS
#define CLARITH_BITS CLARITH_CURVE_WIDTH

// Internal, for ../curve.inc: multiples of a point, by any scalar of 256 bits.

// k a, by signed digits of four bits. Adding 8 to each digit of k turns -8 to 7 into 0 to 15.
CLARITH_IMPL_FUNCTION CLARITH_POINT CLARITH_CURVE(mul)(CLARITH_POINT a, clarith_u256 k) {
    CLARITH_POINT multiples[8];
    multiples[0] = a;
    CLARITH_IMPL_ROLLED for (int i = 1; i < 8; i++) {
        multiples[i] = CLARITH_CURVE(add)(multiples[i - 1], a);
    }

    const uint eights = 0x88888888u;
    clarith_u256 offset = {eights, eights, eights, eights, eights, eights, eights, eights};
    uint carry = 0;
    k = clarith_u256_add_carry(k, offset, &carry);
    CLARITH_POINT sum = CLARITH_CURVE(identity)();
    if (carry != 0) {
        sum = a;
    }
    CLARITH_IMPL_ROLLED for (int first = 252; first >= 0; first -= 4) {
        CLARITH_IMPL_ROLLED for (int i = 0; i < 4; i++) {
            sum = CLARITH_CURVE(double)(sum);
        }
        int digit = (int)clarith_impl_bits_at(&k, first, 4) - 8;
        if (digit != 0) {
            CLARITH_POINT term = multiples[(digit < 0 ? -digit : digit) - 1];
            if (digit < 0) {
                term = CLARITH_CURVE(neg)(term);
            }
            sum = CLARITH_CURVE(add)(sum, term);
        }
    }
    return sum;
}

// Requires a point of the curve.
CLARITH_IMPL_FUNCTION bool CLARITH_CURVE(is_in_subgroup)(CLARITH_POINT a) {
    return CLARITH_CURVE(is_identity)(CLARITH_CURVE(mul)(a, CLARITH_CURVE(order)()));
}

// A table for `base` has a row for each `bits` bits of a scalar, from 1 to 16. Entry j of row i is
// j 2^(bits i) base. This writes one entry, and nothing for an index past the end.
CLARITH_IMPL_FUNCTION void CLARITH_CURVE(fill_table)(__global CLARITH_AFFINE *table,
                                                     CLARITH_AFFINE base, uint bits, uint index) {
    if (index >= CLARITH_TABLE_ENTRIES(bits)) {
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
#define CLARITH_IMPL_MUL_TABLE(space)                                                             \
    CLARITH_IMPL_OVERLOADED CLARITH_POINT CLARITH_CURVE(mul_table)(                               \
        const space CLARITH_AFFINE *table, uint bits, clarith_u256 k) {                           \
        CLARITH_POINT sum = CLARITH_CURVE(from_affine)(table[clarith_impl_bits_at(&k, 0, bits)]); \
        CLARITH_IMPL_ROLLED for (uint row = 1; row * bits < 256; row++) {                         \
            sum = CLARITH_CURVE(add_affine)(                                                      \
                sum, table[row << bits | clarith_impl_bits_at(&k, row * bits, bits)]);            \
        }                                                                                         \
        return sum;                                                                               \
    }

CLARITH_IMPL_MUL_TABLE(__global)
CLARITH_IMPL_MUL_TABLE(__constant)

#undef CLARITH_IMPL_MUL_TABLE

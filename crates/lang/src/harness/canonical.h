// Several results are right here, so the kernel stores one that stands for all of them: the plain
// residue, or a point's affine coordinates, or all ones for what is out of range. This arithmetic is
// slow and simple on purpose. A number is in two's complement.
typedef struct {
    uint word[CLARITH_WORDS];
} clarith_number;

#define CLARITH_SLOW CLARITH_FUNCTION __attribute__((noinline))

CLARITH_FUNCTION clarith_number clarith_small(int value) {
    clarith_number number;
    for (int at = 0; at < CLARITH_WORDS; at++) number.word[at] = at == 0 ? value : value >> 31;
    return number;
}

CLARITH_FUNCTION bool clarith_bit(clarith_number x, int at) { return x.word[at / 32] >> at % 32 & 1; }

CLARITH_FUNCTION bool clarith_is_negative(clarith_number x) { return clarith_bit(x, 32 * CLARITH_WORDS - 1); }

CLARITH_FUNCTION bool clarith_is_zero(clarith_number x) {
    uint any = 0;
    for (int at = 0; at < CLARITH_WORDS; at++) any |= x.word[at];
    return any == 0;
}

// x + y, or with a `flip` of all ones x - y.
CLARITH_SLOW clarith_number clarith_combine(clarith_number x, clarith_number y, uint flip) {
    clarith_number sum;
    ulong column = flip & 1;
    for (int at = 0; at < CLARITH_WORDS; at++, column >>= 32) {
        column += (ulong)x.word[at] + (y.word[at] ^ flip);
        sum.word[at] = (uint)column;
    }
    return sum;
}

CLARITH_FUNCTION clarith_number clarith_sum(clarith_number x, clarith_number y) { return clarith_combine(x, y, 0); }

CLARITH_FUNCTION clarith_number clarith_difference(clarith_number x, clarith_number y) { return clarith_combine(x, y, ~0u); }

CLARITH_FUNCTION clarith_number clarith_magnitude(clarith_number x) {
    return clarith_combine(clarith_small(0), x, clarith_is_negative(x) ? ~0u : 0);
}

CLARITH_FUNCTION bool clarith_is_below(clarith_number x, clarith_number bound) {
    return !clarith_is_negative(x) && clarith_is_negative(clarith_difference(x, bound));
}

CLARITH_FUNCTION clarith_number clarith_modular_sum(clarith_number x, clarith_number y, clarith_number modulus) {
    clarith_number sum = clarith_sum(x, y), less = clarith_difference(sum, modulus);
    if (clarith_is_negative(less)) return sum;
    return less;
}

// For any x that is not negative, and y up to the modulus.
CLARITH_SLOW clarith_number clarith_product(clarith_number x, clarith_number y, clarith_number modulus) {
    clarith_number product = clarith_small(0);
    for (int at = 32 * CLARITH_WORDS - 1; at >= 0; at--) {
        product = clarith_modular_sum(product, product, modulus);
        if (clarith_bit(x, at)) product = clarith_modular_sum(product, y, modulus);
    }
    return product;
}

CLARITH_FUNCTION clarith_number clarith_residue(clarith_number x, clarith_number modulus) {
    clarith_number sign = clarith_small(1);
    if (clarith_is_negative(x)) sign = clarith_difference(modulus, sign);
    return clarith_product(clarith_magnitude(x), sign, modulus);
}

// By Fermat's little theorem, so that zero gives zero.
CLARITH_FUNCTION clarith_number clarith_inverse(clarith_number x, clarith_number prime) {
    clarith_number exponent = clarith_difference(prime, clarith_small(2)), power = clarith_small(1);
    for (int at = 32 * CLARITH_WORDS - 1; at >= 0; at--) {
        power = clarith_product(power, power, prime);
        if (clarith_bit(exponent, at)) power = clarith_product(power, x, prime);
    }
    return power;
}

// The weighted sum of the limbs.
CLARITH_FUNCTION clarith_number clarith_read(CLARITH_GLOBAL const CLARITH_LIMB *limbs, int count) {
    clarith_number sum = clarith_small(0);
    for (int at = count - 1; at >= 0; at--) {
        for (int bit = CLARITH_START(at); bit < CLARITH_START(at + 1); bit++) sum = clarith_sum(sum, sum);
        clarith_number limb = clarith_small(limbs[at] < 0 ? -1 : 0);
        limb.word[0] = (uint)limbs[at];
        limb.word[1] = (uint)((ulong)limbs[at] >> 32);
        sum = clarith_sum(sum, limb);
    }
    return sum;
}

// The number's own bits, with every limb full.
CLARITH_FUNCTION void clarith_write(CLARITH_GLOBAL CLARITH_LIMB *limbs, int count, clarith_number x) {
    for (int at = 0; at < count; at++) {
        int word = at * (int)sizeof(CLARITH_LIMB) / 4;
        limbs[at] = (CLARITH_LIMB)((ulong)x.word[word + 1] << 32 | x.word[word]);
    }
}

// Conversions to and from the small floats, which OpenCL C lacks. They work on bits alone, so no build option changes them.
#ifndef CLARITH_SMALL_FLOATS
#define CLARITH_SMALL_FLOATS

// The bits of a format's exponent and of its fraction, the code of its greatest number, and that of an overflow.
#define CLARITH_BF16 8, 7, 0x7f7f, 0x7f80
#define CLARITH_E4M3 4, 3, 0x7e, 0x7f
#define CLARITH_E5M2 5, 2, 0x7b, 0x7c
#define CLARITH_E2M1 2, 1, 7, 7
#define CLARITH_E8M0 8, 0, 0xfe, 0xff

#define CLARITH_FROM_HALF 5, 10
#define CLARITH_FROM_FLOAT 8, 23
#define CLARITH_FROM_DOUBLE 11, 52

enum { CLARITH_NEAREST, CLARITH_TOWARD_ZERO, CLARITH_UP, CLARITH_DOWN };

uint clarith_encode(ulong x, int x_exponent_bits, int x_fraction_bits, int exponent_bits, int fraction_bits, int greatest,
                    int overflow, int rounding, bool saturates) {
    int x_bias = (1 << (x_exponent_bits - 1)) - 1, field = x >> x_fraction_bits & (2 * x_bias + 1);
    bool is_negative = x >> (x_exponent_bits + x_fraction_bits) & 1, has_zero = fraction_bits > 0;
    uint sign = is_negative && has_zero ? 1 << (exponent_bits + fraction_bits) : 0;
    uint nan = (1 << (exponent_bits + fraction_bits)) - 1;
    ulong digits = x & (((ulong)1 << x_fraction_bits) - 1);
    if (field == 0 && digits == 0) return has_zero || saturates ? sign : nan;
    if ((is_negative && !has_zero) || (field > 2 * x_bias && digits != 0)) return nan;
    if (field > 2 * x_bias) return sign | (saturates ? greatest : overflow);

    // The number is digits * 2^exponent, and the code keeps its digits down to 2^last.
    digits |= (ulong)(field != 0) << x_fraction_bits;
    int exponent = max(field, 1) - x_bias - x_fraction_bits;
    int finest = has_zero - ((1 << (exponent_bits - 1)) - 1) - fraction_bits;
    int last = max(exponent + 63 - (int)clz(digits) - fraction_bits, finest), dropped = clamp(last - exponent, 0, 63);
    ulong kept = digits >> dropped, rest = digits - (kept << dropped), tie = (ulong)1 << dropped >> 1;
    bool goes_out = rounding == (is_negative ? CLARITH_DOWN : CLARITH_UP);
    kept <<= max(exponent - last, 0);
    kept += rest != 0 && (rounding == CLARITH_NEAREST ? rest + (kept & 1) > tie : goes_out);
    int code = max(((last - finest) << fraction_bits) + (int)kept - !has_zero, 0);
    bool overflows = !saturates && (rounding == CLARITH_NEAREST || goes_out);
    return sign | min(code, overflows ? overflow : greatest);
}

float clarith_decode(uint code, int exponent_bits, int fraction_bits, int greatest, int overflow) {
    uint sign = code >> (exponent_bits + fraction_bits) << 31, size = code & ((1 << (exponent_bits + fraction_bits)) - 1);
    bool has_infinity = overflow + 1 < 1 << (exponent_bits + fraction_bits);
    if (size > greatest) return as_float(sign | (has_infinity && size == overflow ? 0x7f800000 : 0x7fc00000));
    if (fraction_bits == 0 && size == 0) return as_float(0x00400000);
    // With the exponent of a float, even a subnormal has only to be moved up.
    if (exponent_bits == 8 || size == 0) return as_float(sign | size << (23 - fraction_bits));
    int shift = max(fraction_bits - (31 - (int)clz(size)), 0), bias = (1 << (exponent_bits - 1)) - 1;
    return as_float(sign | ((size << shift << (23 - fraction_bits)) + ((127 - bias - shift) << 23)));
}

#endif

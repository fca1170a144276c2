//! Floats as bit patterns: reading, showing, spacing, and an `fma` made of exact integers.

use dashu_int::IBig;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::Type;
use crate::number::{BitTest, UnsignedAbs, low_word};

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;
const NAN: u32 = 0x7fc0_0000;

/// The weight of a subnormal `float`'s last bit, as a power of two.
const LEAST_EXPONENT: i64 = -149;

/// The value of a `half`, `float` or `double`. Widening is exact.
pub fn widen(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::Half => {
            let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        Type::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The shortest decimal that reads back as the same value.
pub fn decimal(ty: Type, bits: u64) -> String {
    match ty {
        Type::Double => format!("{:?}", widen(ty, bits)),
        _ => format!("{:?}", widen(ty, bits) as f32),
    }
}

/// The bits nearest to a decimal or C hex number, which must be well formed.
pub(crate) fn nearest(ty: Type, text: &str) -> Option<u64> {
    fn read<F: Float>(text: &str) -> Option<u64> {
        Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits() as u64)
    }
    match ty {
        Type::Half => read::<Half>(text),
        Type::Float => read::<Single>(text),
        _ => read::<Double>(text),
    }
}

/// The bits of the fraction.
pub fn fraction_bits(ty: Type) -> u32 {
    match ty {
        Type::Half => 10,
        Type::Float => 23,
        _ => 52,
    }
}

/// How many steps lie between two values that are not NaN. The two zeros are one value.
pub fn ulps_apart(ty: Type, left: u64, right: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    let rank = |bits: u64| {
        let magnitude = (bits & !sign) as i64;
        if bits & sign == 0 { magnitude } else { -magnitude }
    };
    rank(left).abs_diff(rank(right))
}

/// How many steps away from zero stay within `bound` of a value.
pub fn ulps_within(ty: Type, bits: u64, bound: f64) -> u64 {
    let value = widen(ty, bits).abs();
    let edge = nearest(ty, &format!("{:e}", value + bound)).filter(|_| value.is_finite());
    edge.map_or(0, |edge| ulps_apart(ty, bits & !(1 << (ty.bits() - 1)), edge))
}

pub fn is_subnormal(bits: u32) -> bool {
    f32::from_bits(bits).is_subnormal()
}

pub fn is_zero(bits: u32) -> bool {
    bits & !SIGN == 0
}

/// Equal bits, or both NaN: OpenCL promises no payload.
pub fn same(left: u32, right: u32) -> bool {
    left == right || (f32::from_bits(left).is_nan() && f32::from_bits(right).is_nan())
}

/// A finite `float` as a whole multiple of 2^-149.
fn multiple(bits: u32) -> IBig {
    let (exponent, fraction) = (bits >> 23 & 0xff, bits & 0x7f_ffff);
    let magnitude = match exponent {
        0 => IBig::from(fraction),
        _ => IBig::from(fraction | 1 << 23) << (exponent - 1) as usize,
    };
    if bits & SIGN == 0 { magnitude } else { -magnitude }
}

/// The `float` nearest to `number` x 2^`exponent`, with ties to even.
pub fn round(number: &IBig, exponent: i64) -> u32 {
    if number.is_zero() {
        return 0;
    }
    let sign = if *number < IBig::ZERO { SIGN } else { 0 };
    let magnitude = number.unsigned_abs();
    let last_bit = (magnitude.bit_len() as i64 + exponent - 24).max(LEAST_EXPONENT);
    let kept = match usize::try_from(last_bit - exponent) {
        Ok(dropped @ 1..) => {
            let kept = &magnitude >> dropped;
            let past_half = magnitude.trailing_zeros() < Some(dropped - 1);
            let round_up = magnitude.bit(dropped - 1) && (past_half || kept.bit(0));
            kept + u32::from(round_up)
        }
        _ => magnitude << (exponent - last_bit) as usize,
    };
    // The leading one of a normal number adds itself to the exponent field, as a carry does.
    let fields = (((last_bit - LEAST_EXPONENT) as u64) << 23) + low_word(kept.as_ibig());
    sign | fields.min(INFINITY.into()) as u32
}

/// `a * b + c` rounded once, and whether it was subnormal before rounding.
fn fused([a, b, c]: [u32; 3]) -> (u32, bool) {
    let [x, y, z] = [a, b, c].map(f32::from_bits);
    if ![x, y, z].iter().all(|operand| operand.is_finite()) {
        // No finite product overflows a double, so only the special values act here.
        let special = (f64::from(x) * f64::from(y) + f64::from(z)) as f32;
        return (if special.is_nan() { NAN } else { special.to_bits() }, false);
    }
    let exact = multiple(a) * multiple(b) + (multiple(c) << -LEAST_EXPONENT as usize);
    if exact.is_zero() {
        return ((a ^ b) & c & SIGN, false);
    }
    let tiny = (&exact).unsigned_abs().bit_len() as i64 + 2 * LEAST_EXPONENT <= -126;
    (round(&exact, 2 * LEAST_EXPONENT), tiny)
}

/// IEEE 754's fused multiply-add. Going through `f64`, or a C library, would round twice.
pub fn fma(operands: [u32; 3]) -> u32 {
    fused(operands).0
}

/// Whether OpenCL allows `result` from a device that flushes subnormals to zero: any subnormal
/// operand may count as a zero, and so may a subnormal result, each with either sign.
pub fn flushing_allows(operands: [u32; 3], result: u32) -> bool {
    let [a, b, c] = operands.map(|bits| if is_subnormal(bits) { vec![bits, 0, SIGN] } else { vec![bits] });
    let allows = |operands| {
        let (exact, tiny) = fused(operands);
        same(exact, result) || (tiny && result & !SIGN == 0)
    };
    a.iter().any(|&a| b.iter().any(|&b| c.iter().any(|&c| allows([a, b, c]))))
}

/// Whether flushing could change the result at all.
pub fn flushing_matters(operands: [u32; 3]) -> bool {
    operands.into_iter().any(is_subnormal) || fused(operands).1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operands::{self, Random};

    #[test]
    fn fma_is_right_where_others_were_wrong() {
        let rows = [
            ([0x9700_0800, 0x1cff_f001, 0x0001_0002], 0x0001_0001),
            ([0x3f80_1001, 0xb37f_e002, 0x3fc0_0000], 0x3fbf_ffff),
            ([0xbde8_0000, 0x8298_0000, 0x8095_0000], 0x007e_8000),
            ([0xb172_e380, 0x0260_0000, 0x0080_0000], 0x0080_0000),
            ([0x0000_5ae9, 0xe2c7_036a, 0x14d0_d50b], 0x9f8d_58a7),
            ([SIGN, 0x3f80_0000, SIGN], SIGN),
            ([0x7f7f_ffff, 0x4000_0000, 0xff7f_ffff], 0x7f7f_ffff),
        ];
        for (operands, expected) in rows {
            assert_eq!(fma(operands), expected, "{operands:08x?}");
        }
    }

    #[test]
    fn fma_agrees_with_llvms_software_floats() {
        let mut random = Random::new(1, "fma");
        for _ in 0..50_000 {
            let operands = operands::hard_fma(&mut random);
            let [a, b, c] = operands.map(|bits| Single::from_bits(bits.into()));
            let theirs = a.mul_add(b, c).value.to_bits() as u32;
            assert!(same(fma(operands), theirs), "{operands:08x?}");
        }
    }

    #[test]
    fn flushing_excuses_only_subnormals() {
        let (one, half, least_normal) = (0x3f80_0000, 0x3f00_0000, 0x0080_0000);
        assert!(flushing_allows([least_normal, half, 0], SIGN));
        assert!(flushing_allows([1, 0x7e00_0000, 0], 0));
        assert!(!flushing_allows([least_normal, one, 0], 0));
    }
}

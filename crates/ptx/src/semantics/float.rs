//! Arithmetic on floats.
//!
//! PTX gives an approximate instruction only a bound on its error. Here each gives the nearest float to the true
//! result, except where a card is known to do far worse.

use std::f64::consts::TAU;

use super::{Sources, by_element};
use crate::ieee::{Finite, Number};
use crate::instruction::{Approximation, Class, FloatOp, Format, Modes, Rounding, Type};
use crate::lanes::{Lanes, fill, ones};

pub(super) fn compute(op: FloatOp, ty: Type, modes: Modes, [a, b, c, _]: Sources, result: &mut Lanes) {
    let Some(format) = ty.format() else { return };
    let is_plain =
        modes == Modes { rounding: modes.rounding.filter(|it| *it == Rounding::NearestEven), ..Modes::default() };
    // The processor rounds in the same way, and is many times faster. Only a NaN needs the card's own rules.
    macro_rules! natively {
        ($float:ty) => {{
            let value = |word: u64| <$float>::from_bits(word as _);
            let has_instruction = match op {
                FloatOp::Add => Some(fill(result, |i| (value(a[i]) + value(b[i])).to_bits().into())),
                FloatOp::Sub => Some(fill(result, |i| (value(a[i]) - value(b[i])).to_bits().into())),
                FloatOp::Mul => Some(fill(result, |i| (value(a[i]) * value(b[i])).to_bits().into())),
                FloatOp::Div => Some(fill(result, |i| (value(a[i]) / value(b[i])).to_bits().into())),
                FloatOp::Fma => Some(fill(result, |i| value(a[i]).mul_add(value(b[i]), value(c[i])).to_bits().into())),
                _ => None,
            };
            has_instruction.is_some()
        }};
    }
    if is_plain && (format == Format::F32 && natively!(f32) || format == Format::F64 && natively!(f64)) {
        for (i, bits) in result.iter_mut().enumerate().filter(|(_, bits)| format.is_nan(**bits)) {
            *bits = nan(format, [a[i], b[i], c[i]]);
        }
        return;
    }
    fill(result, |i| {
        by_element(ty, |shift| scalar(op, format, modes, [a[i], b[i], c[i]].map(|it| it >> shift & ones(ty.bits))))
    });
}

/// Only a double keeps the payload of a NaN that it is given.
fn nan(format: Format, operands: [u64; 3]) -> u64 {
    let kept = operands.into_iter().find(|&bits| format == Format::F64 && format.is_nan(bits));
    kept.map_or(format.nan(), |bits| bits | 1 << 51)
}

pub(super) fn scalar(op: FloatOp, format: Format, modes: Modes, operands: [u64; 3]) -> u64 {
    let operands @ [a, b, c] = operands.map(|bits| if modes.flushes { format.flushed(bits) } else { bits });
    let (rounding, number, sign) = (modes.rounding.unwrap_or_default(), |bits| format.decode(bits), format.sign());
    let exact = match op {
        FloatOp::Add => number(a).plus(number(b), rounding),
        FloatOp::Sub => number(a).plus(number(b ^ sign), rounding),
        FloatOp::Mul => number(a).times(number(b)),
        FloatOp::Fma => number(a).times(number(b)).plus(number(c), rounding),
        FloatOp::Fms { is_reversed: false } => number(a).times(number(b)).plus(number(c ^ sign), rounding),
        FloatOp::Fms { is_reversed: true } => number(a ^ sign).times(number(b)).plus(number(c), rounding),
        FloatOp::Div => number(a).over(number(b)),
        FloatOp::Rcp => Number::of_integer(1).over(number(a)),
        FloatOp::Sqrt => number(a).square_root(),
        FloatOp::Abs => number(a & !sign),
        FloatOp::Neg => number(a ^ sign),
        FloatOp::CopySign => return a & sign | b & !sign,
        FloatOp::Test(classes) => return (classes & class(format, a) as u8 != 0).into(),
        FloatOp::MinMax { is_max, keeps_nan, xors_signs } => {
            let (cleared, kept_sign) = if xors_signs { (sign, (a ^ b) & sign) } else { (0, 0) };
            let (x, y) = (a & !cleared, b & !cleared);
            let is_less = format.to_double(x).total_cmp(&format.to_double(y)).is_lt();
            match (format.is_nan(x), format.is_nan(y)) {
                (false, false) => number(if is_less == is_max { y } else { x } | kept_sign),
                _ if keeps_nan => Number::Nan,
                (true, _) => number(y | kept_sign),
                (_, true) => number(x | kept_sign),
            }
        }
        FloatOp::Approximate(Approximation::Rcp | Approximation::Rsqrt) if format == Format::F64 && modes.flushes => {
            return in_upper_word(op, a);
        }
        FloatOp::Approximate(approximation) => {
            Format::F64.decode(approximate(approximation, format.to_double(a), format.to_double(b)).to_bits())
        }
    };
    if exact == Number::Nan && !modes.saturates { nan(format, operands) } else { rounded(exact, format, modes) }
}

/// Rounds a result, and then applies the instruction's other modes.
pub(super) fn rounded(number: Number, format: Format, modes: Modes) -> u64 {
    let (rounding, sign) = (modes.rounding.unwrap_or_default(), format.sign());
    let mut bits = format.encode(number, rounding);
    if let (true, Number::Finite(finite)) = (modes.flushes, number) {
        // A result is flushed if it is below the least normal when rounded to the format's full precision.
        let doubled = format.encode(Number::Finite(Finite { exponent: finite.exponent + 1, ..finite }), rounding);
        bits &= if (doubled & !sign) >> format.fraction_bits < 2 { sign } else { u64::MAX };
    }
    match number {
        Number::Nan if modes.saturates => 0,
        Number::Nan => bits,
        _ if (modes.saturates || modes.relu) && bits & sign != 0 => 0,
        _ if modes.saturates => bits.min(format.one()),
        _ if modes.stays_finite => bits & sign | (bits & !sign).min(format.greatest()),
        _ => bits,
    }
}

fn class(format: Format, bits: u64) -> Class {
    match format.decode(bits) {
        Number::Nan => Class::Nan,
        Number::Infinite { .. } => Class::Infinite,
        Number::Finite(Finite { significand: 0, .. }) => Class::Zero,
        Number::Finite(_) if format.flushed(bits) != bits => Class::Subnormal,
        Number::Finite(_) => Class::Normal,
    }
}

/// The quick reciprocals of a double read and write only its upper word.
fn in_upper_word(op: FloatOp, bits: u64) -> u64 {
    let x = f64::from_bits(bits & !ones(32));
    let result = 1.0 / if op == FloatOp::Approximate(Approximation::Rsqrt) { x.sqrt() } else { x };
    if result.is_nan() { 0x7fff_ffff << 32 } else { Format::F64.flushed(result.to_bits()) & !ones(32) }
}

fn approximate(approximation: Approximation, x: f64, y: f64) -> f64 {
    // A card measures an angle in turns, with one product in floats that is rounded toward zero. So its error grows
    // with the angle.
    let angle = || {
        let [x, per_turn] = [x, f64::from((1.0 / TAU) as f32)].map(|it| Format::F64.decode(it.to_bits()));
        Format::F32.to_double(Format::F32.encode(x.times(per_turn), Rounding::TowardZero)) % 1.0 * TAU
    };
    match approximation {
        // This multiplies by a reciprocal, which is flushed to zero.
        Approximation::Div if y.abs() > 2_f64.powi(126) => x * 0_f64.copysign(y),
        Approximation::Div | Approximation::DivFull => x / y,
        Approximation::Rcp => 1.0 / x,
        Approximation::Sqrt => x.sqrt(),
        Approximation::Rsqrt => 1.0 / x.sqrt(),
        Approximation::Sin => libm::sin(angle()),
        Approximation::Cos => libm::cos(angle()),
        Approximation::Lg2 => libm::log2(x),
        Approximation::Ex2 => libm::exp2(x),
        Approximation::Tanh => libm::tanh(x),
    }
}

//! `cvt`, between any two of the integers and floats.

use super::{Sources, by_element, float};
use crate::ieee::{Finite, Number};
use crate::instruction::{Format, Modes, Rounding, Type};
use crate::lanes::{Lanes, fill, ones};

#[inline(always)]
pub(super) fn compute(to: Type, from: Type, modes: Modes, register_bits: u32, [a, b, ..]: Sources, result: &mut Lanes) {
    // Extends the low bits of a word as their type does, without a shift that depends on the sign.
    let extender = |ty: Type| {
        let (mask, sign) = (ones(ty.register_bits()), u64::from(ty.is_signed()) << (ty.bits - 1));
        move |word: u64| (word & mask ^ sign).wrapping_sub(sign)
    };
    let (extend_source, extend_result, mask) = (extender(from), extender(to), ones(register_bits));
    if to.format().is_none() && from.format().is_none() && !modes.saturates {
        return fill(result, |i| extend_result(extend_source(a[i])) & mask);
    }
    fill(result, |i| {
        // Two sources make a packed result, with the first as its upper half.
        let source = |is_upper: bool| match (to.is_packed, from.is_packed, is_upper) {
            (true, true, true) => a[i] >> from.bits,
            (true, false, false) => b[i],
            _ => a[i],
        };
        extend_result(by_element(to, |shift| scalar(to, from, modes, source(shift > 0) & ones(from.bits)))) & mask
    });
}

#[inline(never)]
fn scalar(to: Type, from: Type, modes: Modes, word: u64) -> u64 {
    // `.ftz` applies only to floats, and cards ignore it on the way to a half.
    let flushes = |format| modes.flushes && format == Format::F32 && to.format() != Some(Format::F16);
    let rounding = modes.rounding.unwrap_or_default();
    let mut number = match from.format() {
        Some(format) => format.decode(if flushes(format) { format.flushed(word) } else { word }),
        None => Number::of_integer(from.number(word)),
    };
    if let Number::Finite(finite @ Finite { exponent: ..0, .. }) = number
        && modes.to_integer
    {
        number = Number::Finite(Finite { significand: finite.in_units_of(0, rounding), exponent: 0, ..finite });
    }
    let Some(format) = to.format() else {
        let signed = |negative: bool, magnitude: i128| if negative { -magnitude } else { magnitude };
        return match number {
            // Conversions that involve 64 bits give a NaN the top bit, and the others give it zero.
            Number::Nan if to.bits == 64 || from.bits == 64 => 1 << (to.bits - 1),
            Number::Nan => 0,
            Number::Finite(it) if it.top_exponent() < 65 => {
                to.saturated(signed(it.negative, it.in_units_of(0, rounding) as i128))
            }
            Number::Finite(Finite { negative, .. }) | Number::Infinite { negative } => {
                to.saturated(signed(negative, i128::MAX))
            }
        };
    };
    match from.format() {
        // Cards make these two conversions by moving bits, whether or not those are a NaN's.
        Some(Format::BF16) if number == Number::Nan && format == Format::F32 && !modes.flushes => word << 16,
        Some(_) if number == Number::Nan && rounding == Rounding::NearestAway => {
            (word >> 13).wrapping_sub(modes.stays_finite.into()) << 13
        }
        Some(source)
            if number == Number::Nan && !modes.saturates && (source == Format::F64 || format == Format::F64) =>
        {
            with_payload(word, source, format)
        }
        // A `tf32` is the upper bits of a word.
        _ => float::rounded(number, format, Modes { flushes: flushes(format), ..modes }) << (to.bits - format.bits()),
    }
}

/// A quiet NaN with the sign and the leading bits of another's payload.
fn with_payload(nan: u64, from: Format, to: Format) -> u64 {
    let payload = nan << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
    let sign = if nan & from.sign() != 0 { to.sign() } else { 0 };
    sign | (to.greatest() + 1) | 1 << (to.fraction_bits - 1) | payload
}

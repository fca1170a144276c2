//! Floats, and the true results of functions of them. The module [`ulp`](crate::ulp) judges a device's results by these.
//!
//! [`Format`] handles the bits of each type of float. Each [`Function`] has two references that share no
//! code: a *quick* one in doubles, and an *exact* one in reals of any precision.

mod elementary;
mod encoding;
mod fast_math;
mod format;
mod function;
mod operands;
mod real;
mod results;
mod shadow;
mod special;
#[cfg(test)]
mod tests;

pub(crate) use elementary::{LOST_BITS, MAX_ARGUMENT_SIZE, MAX_PRECISION, ln_2, ln_10, pi};
pub use encoding::Encoding;
pub use fast_math::{FastMath, Relaxation};
pub use format::{Format, Rounding, two_to};
pub use function::Function;
pub(crate) use function::{Approximation, ExactFn, ResultRule, RoundedTo, USUAL_PRECISION};
pub use operands::Operands;
pub(crate) use operands::{MAX_OPERANDS, value_of};
pub(crate) use real::Real;
pub(crate) use results::{Estimate, Prescribed, TrueValue, rounded_if_sure};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, Round};
pub use shadow::Shadow;

use crate::Type;

/// The value of a float of any type.
pub fn widen(ty: Type, bits: u64) -> f64 {
    Format::of(ty).value(bits)
}

/// A decimal that reads back as the same value. For `float` and `double` it is the shortest such.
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
        Type::Double => read::<Double>(text),
        _ => read::<Double>(text).map(|bits| Format::of(ty).nearest(f64::from_bits(bits))),
    }
}

/// How many steps lie between two values that are not NaN. The two zeros are one value.
pub fn ulps_apart(ty: Type, left: u64, right: u64) -> u64 {
    let format = Format::of(ty);
    let rank = |bits: u64| {
        let magnitude = (bits & !format.sign()) as i64;
        if bits & format.sign() == 0 { magnitude } else { -magnitude }
    };
    rank(left).abs_diff(rank(right))
}

/// How many steps away from zero stay within `bound` of a value.
pub fn ulps_within(ty: Type, bits: u64, bound: f64) -> u64 {
    let (format, value) = (Format::of(ty), widen(ty, bits).abs());
    if value.is_finite() { ulps_apart(ty, bits & !format.sign(), format.nearest(value + bound)) } else { 0 }
}

/// Whether the bits are equal, or both are NaN. A NaN's payload is never specified.
pub fn same(ty: Type, left: u64, right: u64) -> bool {
    left == right || (widen(ty, left).is_nan() && widen(ty, right).is_nan())
}

/// An error or a bound, to as many digits as matter.
pub fn ulps_in_words(ulps: f64) -> String {
    match ulps {
        ..1e5 => format!("{}", (ulps * 100.0).round() / 100.0),
        ..1e30 => format!("{ulps:.1e}"),
        _ => "inf".into(),
    }
}

/// An absolute or a relative error, to three digits.
pub fn error_in_words(error: f64) -> String {
    let rounded: f64 = format!("{error:.2e}").parse().unwrap_or(error);
    if rounded == 0.0 || (0.01..1e4).contains(&rounded) { rounded.to_string() } else { format!("{rounded:e}") }
}

//! Floats: their formats, their true results, and how far a device's may lie from those.
//!
//! ```text
//! Real ─ elementary, special ─ Function ┬ Ulp oracle ─ Errors
//!                              formula ─┘
//! ```

pub mod cubic_fit;
mod elementary;
mod errors;
mod fast_math;
mod format;
mod formula;
mod function;
mod real;
mod special;
#[cfg(test)]
mod tests;
mod ulp_oracle;

pub(crate) use elementary::{ln_2, ln_10, pi};
pub use errors::{ErrorStats, OperandRange, UlpMeasurement, Unjudged};
pub use fast_math::{FastMath, Relaxation};
pub use format::{Format, Rounding, two_to};
#[cfg(test)]
pub(crate) use function::correctly_rounded;
pub(crate) use function::{Approximation, FunctionKind, Prescribed, RoundedTo};
pub use function::{Bound, ErrorBound, ErrorBounds, Function, Operands};
pub(crate) use real::Real;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, Round};
pub use ulp_oracle::{UlpChecker, UlpOracle};

use crate::Type;

/// The value of a `half`, `float` or `double`.
pub fn widen(ty: Type, bits: u64) -> f64 {
    Format::of(ty).value(bits)
}

/// A decimal that reads back as the same value: the shortest, except for `half`.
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

/// Equal bits, or both NaN: OpenCL promises no payload.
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

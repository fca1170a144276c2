//! What a reference can know of a result: a value that is prescribed, a quick estimate, or the true real number.

use super::{Format, Real, Rounding};
use crate::Type;

/// A result that the specification states outright, so that no error is allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prescribed {
    /// This value, rounded to nearest in the result's type.
    Float(f64),
    Integer(i128),
    Either(f64, f64),
    /// The quotient of `remquo`. Only its sign and the low seven bits of its magnitude count.
    Quotient(i32),
    /// The bits of any NaN of this format.
    NanCode(Format),
    Anything,
}

impl Prescribed {
    /// One of the allowed values.
    pub(crate) fn value(self) -> f64 {
        match self {
            Self::Float(value) | Self::Either(value, _) => value,
            Self::Integer(number) => number as f64,
            Self::Quotient(number) => number.into(),
            Self::NanCode(format) => format.nan() as f64,
            Self::Anything => 0.0,
        }
    }

    pub(crate) fn word(self, ty: Type) -> u64 {
        match self {
            Self::Integer(number) => number as u64,
            _ if ty.is_float() => Format::of(ty).nearest(self.value()),
            _ => self.value() as i64 as u64,
        }
    }
}

/// What the quick reference knows of a result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Estimate {
    Prescribed(Prescribed),
    /// The true value is within `uncertainty` of `value`. The uncertainty is infinite if nothing is known.
    Near {
        value: f64,
        uncertainty: f64,
    },
}

impl Estimate {
    pub fn value(self) -> f64 {
        match self {
            Self::Prescribed(prescribed) => prescribed.value(),
            Self::Near { value, .. } => value,
        }
    }
}

/// What the exact reference gives.
#[derive(Clone, Debug)]
pub(crate) enum TrueValue {
    Real(Real),
    /// An infinity or a NaN.
    Special(f64),
}

impl TrueValue {
    pub fn of(value: f64, precision: usize) -> Self {
        if value.is_finite() { Self::Real(Real::from_f64(value, precision)) } else { Self::Special(value) }
    }

    /// A real zero has no sign, so it takes that of the `quick` result.
    pub fn to_bits(&self, format: Format, rounding: Rounding, quick: f64) -> u64 {
        match self {
            Self::Real(real) if real.is_zero() => format.nearest(if quick == 0.0 { quick } else { 0.0 }),
            Self::Real(real) => real.to_bits(format, rounding),
            Self::Special(value) => format.nearest(*value),
        }
    }
}

/// The nearest float, if the whole interval around `value` rounds to it. A `double` is never sure of its own rounding.
pub(crate) fn rounded_if_sure(format: Format, value: f64, uncertainty: f64) -> Option<u64> {
    let [low, high] = [value - uncertainty, value + uncertainty].map(|end| format.nearest(end));
    (low == high && uncertainty.is_finite() && format != Format::DOUBLE).then_some(low)
}

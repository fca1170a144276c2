//! A value as it would be if no step had rounded. A *shadow* is kept beside each float of a traced run, as in
//! Benz, Hildebrandt and Hack, "A dynamic program analysis to find floating-point accuracy problems" (2012).

use super::{FastMath, Format, MAX_ARGUMENT_SIZE, Operands, Real, Rounding, TrueValue, two_to};
use crate::Type;
use crate::ops::{Operation, Strategy};

/// This leaves all the digits of a `double` after some 150 bits have cancelled.
const PRECISION: usize = 256;

#[derive(Clone, Debug)]
pub struct Shadow(TrueValue);

impl Shadow {
    pub fn of(value: f64) -> Self {
        Self(TrueValue::of(value, PRECISION))
    }

    pub fn negated(&self) -> Self {
        Self(match &self.0 {
            TrueValue::Real(real) => TrueValue::Real(-real),
            TrueValue::Special(value) => TrueValue::Special(-value),
        })
    }

    /// The nearest number of a type of float.
    pub fn rounded(&self, ty: Type) -> f64 {
        Format::of(ty).value(self.0.to_bits(Format::of(ty), Rounding::NearestEven, 0.0))
    }

    pub fn is_finite(&self) -> bool {
        matches!(self.0, TrueValue::Real(_))
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.0, TrueValue::Real(real) if real.is_zero())
    }

    /// The distance between the two, as a fraction of the size of `unit`. An infinity or a NaN is infinitely far from all
    /// but itself.
    pub fn distance(&self, other: &Self, unit: &Self) -> f64 {
        match (&self.0, &other.0, &unit.0) {
            (TrueValue::Real(own), TrueValue::Real(other), _) if own == other => 0.0,
            (TrueValue::Real(own), TrueValue::Real(other), TrueValue::Real(unit)) => {
                (own - other).checked_div(unit).map_or(f64::MAX, |share| share.to_f64().abs().min(f64::MAX))
            }
            (TrueValue::Special(own), TrueValue::Special(other), _)
                if own == other || (own.is_nan() && other.is_nan()) =>
            {
                0.0
            }
            _ => f64::INFINITY,
        }
    }

    /// The operation's result without rounding. A conversion between floats leaves a number as it is.
    pub fn after(operation: Operation, arguments: &[Self]) -> Self {
        let function = operation.function().expect("it is an operation on floats");
        if let Some(encoding) = function.encoding().filter(|_| operation.rounds()) {
            return Self(match arguments[0].0.clone() {
                TrueValue::Real(real) => TrueValue::Real(encoding.clamped_real(real)),
                TrueValue::Special(value) => TrueValue::of(encoding.clamped(value), PRECISION),
            });
        }
        // A double decides the special cases, so it is finite or zero only if the real is.
        let double = |it: &Self| match &it.0 {
            TrueValue::Real(real) if real.is_zero() => 0.0,
            TrueValue::Real(real) => real.to_f64().abs().clamp(two_to(-1074), f64::MAX).copysign(real.to_f64()),
            TrueValue::Special(value) => *value,
        };
        let operands = Operands::none(Type::Double, operation.result_type(), false, FastMath::default())
            .with_values(arguments.iter().map(double));
        let is_angle = matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns);
        let real = |it: &Self| match &it.0 {
            TrueValue::Real(real) if !is_angle || real.clamped_ilog2() <= MAX_ARGUMENT_SIZE => Some(real.clone()),
            _ => None,
        };
        let exact = || function.exact.as_ref()?(&arguments.iter().map(real).collect::<Option<Vec<Real>>>()?);
        exact().map_or_else(
            || Self::of(function.estimate(&operands).value()),
            |real| Self(TrueValue::Real(real.with_precision(PRECISION))),
        )
    }
}

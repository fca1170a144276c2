//! What an operation on floats means, and how near a result must come to that.

use std::fmt::Debug;
use std::sync::Arc;

use super::{FastMath, Format, Real, Rounding};
use crate::Type;
use crate::ops::Operation;

pub const MAX_OPERANDS: usize = 8;

/// Some twice a `double`'s bits more than are lost.
pub(super) const USUAL_PRECISION: usize = 128;

/// One row, which reads as the slice of its values.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    /// Those of the operation and of its result.
    pub ty: Type,
    pub result: Type,
    pub in_vector: bool,
    pub fast_math: FastMath,
    pub(super) count: usize,
    pub(super) values: [f64; MAX_OPERANDS],
    /// The bits, for what a `double` cannot hold: a `long`, or a NaN's payload.
    pub words: [u64; MAX_OPERANDS],
}

impl std::ops::Deref for Operands {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values[..self.count]
    }
}

/// The number that bits of one of OpenCL C's types stand for.
#[inline]
pub(super) fn value_of(ty: Type, word: u64) -> f64 {
    if ty.is_float() { Format::of(ty).value(word) } else { ty.number(word) as f64 }
}

impl Operands {
    pub fn none(ty: Type, result: Type, in_vector: bool, fast_math: FastMath) -> Self {
        Self { ty, result, in_vector, fast_math, count: 0, values: [0.0; MAX_OPERANDS], words: [0; MAX_OPERANDS] }
    }

    #[inline]
    pub fn with(mut self, operands: impl IntoIterator<Item = (Type, u64)>) -> Self {
        for (ty, word) in operands {
            (self.values[self.count], self.words[self.count]) = (value_of(ty, word), word);
            self.count += 1;
        }
        self
    }

    pub fn with_values(self, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(values.into_iter().map(|value| (Type::Double, value.to_bits())))
    }

    pub fn format(&self) -> Format {
        Format::of(self.ty)
    }

    pub fn are_finite(&self) -> bool {
        self.iter().all(|value| value.is_finite())
    }

    /// Whether one is a zero, an infinity or a NaN.
    pub fn has_special(&self) -> bool {
        self.iter().any(|&value| value == 0.0 || !value.is_finite())
    }

    /// Of their magnitudes.
    pub fn greatest(&self) -> f64 {
        self.iter().fold(0.0, |greatest, value| value.abs().max(greatest))
    }

    pub fn boolean(&self, holds: bool) -> Prescribed {
        Prescribed::Integer(i128::from(holds) * if self.in_vector { -1 } else { 1 })
    }
}

/// A result that is no approximation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prescribed {
    /// Once it is rounded to the nearest value of its type.
    Float(f64),
    Integer(i128),
    Either(f64, f64),
    /// Only its sign and the low seven bits of its magnitude count.
    Quotient(i32),
    /// The bits of any NaN of `half`.
    HalfNan,
    Anything,
}

impl Prescribed {
    /// The first of its values.
    pub(super) fn value(self) -> f64 {
        match self {
            Self::Float(value) | Self::Either(value, _) => value,
            Self::Integer(number) => number as f64,
            Self::Quotient(number) => number.into(),
            Self::HalfNan => Format::HALF.nan() as f64,
            Self::Anything => 0.0,
        }
    }

    pub(super) fn word(self, ty: Type) -> u64 {
        match self {
            Self::Integer(number) => number as u64,
            _ if ty.is_float() => Format::of(ty).nearest(self.value()),
            _ => self.value() as i64 as u64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// Correctly rounded.
    Nearest,
    /// That, or this value.
    NearestOr(f64),
    Ulps(f64),
    Absolute(f64),
    /// The error is measured, and only the edge cases are judged.
    OnlyEdges,
    /// Nothing is judged.
    None,
}

impl Bound {
    pub fn judges_errors(self) -> bool {
        !matches!(self, Self::OnlyEdges | Self::None)
    }
}

/// What a language's specification allows the result of one operation to be.
pub trait ErrorBound: Debug + Send + Sync {
    fn at(&self, operands: &Operands) -> Bound;
}

/// A language's bound for each operation on floats.
pub type ErrorBounds = fn(Operation) -> Arc<dyn ErrorBound>;

pub type OperandsFn<T> = Box<dyn Fn(&Operands) -> T + Send + Sync>;

/// The value on finite operands, if it is a real number.
pub type ExactFn = Box<dyn Fn(&[Real]) -> Option<Real> + Send + Sync>;

pub struct Function {
    pub kind: FunctionKind,
    /// Every approximation has one. Without it, a formula's real value cannot pass through the function.
    pub exact: Option<ExactFn>,
    /// Where OpenCL C defines it.
    pub domain: OperandsFn<bool>,
    /// It may flush subnormals on any device.
    pub always_flushes: bool,
    /// The sign of a zero can change a result that is not zero.
    pub sees_zero_sign: bool,
    /// Its result is its operand, rounded. So a wrong one may be that in another mode.
    pub only_rounds: Option<RoundedTo>,
    /// An operator, a choice or a conversion, which stays exact where fast math lifts the bounds of the rest.
    pub is_basic: bool,
    /// The embedded profile lets any zero that it gives in `float` be positive.
    pub may_give_plus_zero: bool,
    /// Its magnitude comes near to 1 on finite operands, and never reaches it.
    pub stays_below_one: bool,
    /// Whether one operand decides its result, whatever the others are.
    pub is_settled_by: Option<fn(f64) -> bool>,
}

/// What a number is rounded to.
#[derive(Clone, Copy)]
pub enum RoundedTo {
    Integer,
    Result,
    HalfBits,
}

pub enum FunctionKind {
    Prescribed(OperandsFn<Prescribed>),
    Approximation(Approximation),
}

pub struct Approximation {
    /// Right at every edge case, and elsewhere within `uncertainty` ulps of a `double`.
    pub quick: OperandsFn<f64>,
    /// Zero for IEEE's own operations, whose results can be rounded once more without harm.
    pub uncertainty: f64,
    /// Whether the specification prescribes this quick result exactly.
    pub is_edge: fn(&Operands, f64) -> bool,
}

/// What is quickly known of a result.
#[derive(Clone, Copy, Debug)]
pub(super) enum Estimate {
    Prescribed(Prescribed),
    /// The truth is within `uncertainty` of it, which is infinite if nothing is known.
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

/// A true result.
#[derive(Clone, Debug)]
pub(super) enum TrueValue {
    Real(Real),
    /// An infinity or a NaN.
    Special(f64),
}

impl TrueValue {
    pub fn of(value: f64, precision: usize) -> Self {
        if value.is_finite() { Self::Real(Real::from_f64(value, precision)) } else { Self::Special(value) }
    }

    /// An exact zero takes the sign of the `quick` result.
    pub fn to_bits(&self, format: Format, rounding: Rounding, quick: f64) -> u64 {
        match self {
            Self::Real(real) if real.is_zero() => format.sign_if(quick == 0.0 && quick.is_sign_negative()),
            Self::Real(real) => real.to_bits(format, rounding),
            Self::Special(value) => format.nearest(*value),
        }
    }
}

impl Function {
    #[inline]
    pub(super) fn estimate(&self, operands: &Operands) -> Estimate {
        let approximation = match &self.kind {
            FunctionKind::Prescribed(prescribed) => return Estimate::Prescribed(prescribed(operands)),
            FunctionKind::Approximation(approximation) => approximation,
        };
        let value = (approximation.quick)(operands);
        let may_lose_sign = self.may_give_plus_zero && operands.fast_math.is_embedded && operands.result == Type::Float;
        if may_lose_sign && Format::FLOAT.nearest(value) == Format::FLOAT.sign() {
            return Estimate::Prescribed(Prescribed::Either(-0.0, 0.0));
        }
        let is_nan = value.is_nan() && (approximation.uncertainty.is_finite() || !operands.are_finite());
        if is_nan || (approximation.is_edge)(operands, value) {
            return Estimate::Prescribed(Prescribed::Float(value));
        }
        let uncertainty = approximation.uncertainty.max(0.5) * Format::DOUBLE.ulp(value.abs().next_up());
        Estimate::Near { value, uncertainty: uncertainty.max(f64::from_bits(1)) }
    }

    pub fn is_approximation(&self) -> bool {
        matches!(self.kind, FunctionKind::Approximation(_))
    }

    /// Otherwise the quick result stands. A real has no minus zero.
    pub(super) fn takes_as_reals(&self, operands: &Operands) -> bool {
        operands.are_finite() && !(self.sees_zero_sign && operands.iter().any(|it| *it == 0.0 && it.is_sign_negative()))
    }

    /// Where its estimate is only near.
    pub(super) fn true_value(&self, operands: &Operands) -> TrueValue {
        let has_reals = self.takes_as_reals(operands);
        let at = |precision| {
            let reals = has_reals.then(|| Vec::from_iter(operands.iter().map(|&it| Real::from_f64(it, precision))));
            self.exact.as_ref()?(&reals?)
        };
        let Some(real) = at(USUAL_PRECISION) else {
            return TrueValue::of(self.estimate(operands).value(), USUAL_PRECISION);
        };
        // The side of a power of two sets the ulp, and for a tiny operand x it shows only in x^2.
        let tininess = -Real::from_f64(operands[0], 64).clamped_ilog2();
        let is_at_power = || {
            real.abs()
                .with_precision(64)
                .scaled(60 - real.clamped_ilog2())
                .round(Rounding::NearestEven)
                .is_power_of_two()
        };
        let refined =
            ((32..=1074).contains(&tininess) && is_at_power()).then(|| at(USUAL_PRECISION + 2 * tininess as usize));
        TrueValue::Real(refined.flatten().unwrap_or(real))
    }

    /// The bits of the correctly rounded result, or of one of several that are right.
    pub fn nearest(&self, operands: &Operands) -> u64 {
        let format = Format::of(operands.result);
        match (self.estimate(operands), &self.kind) {
            (Estimate::Prescribed(prescribed), _) => prescribed.word(operands.result),
            (Estimate::Near { value, .. }, FunctionKind::Approximation(Approximation { uncertainty: 0.0, .. })) => {
                format.nearest(value)
            }
            (Estimate::Near { value, uncertainty }, _) => rounded_if_sure(format, value, uncertainty)
                .unwrap_or_else(|| self.true_value(operands).to_bits(format, Rounding::NearestEven, value)),
        }
    }

    /// Whether the language allows it just one result here, so that a later step can build on that.
    pub fn has_one_result(&self, operands: &Operands, bound: &dyn ErrorBound) -> bool {
        let is_open = matches!(
            self.estimate(operands),
            Estimate::Prescribed(
                Prescribed::Either(..) | Prescribed::Quotient(_) | Prescribed::HalfNan | Prescribed::Anything
            )
        );
        !is_open && bound.at(operands) == Bound::Nearest && !self.reads_sign_of_nan(operands)
    }

    /// IEEE 754 leaves open the sign of a NaN that an earlier step made.
    fn reads_sign_of_nan(&self, operands: &Operands) -> bool {
        if !operands.iter().any(|it| it.is_nan()) {
            return false;
        }
        let mut negated = *operands;
        for position in (0..operands.count).filter(|&position| operands[position].is_nan()) {
            negated.values[position] = -operands[position];
        }
        let [plain, negated] = [operands, &negated].map(|it| self.estimate(it).value());
        plain.to_bits() != negated.to_bits() && !plain.is_nan()
    }
}

pub(super) fn rounded_if_sure(format: Format, value: f64, uncertainty: f64) -> Option<u64> {
    let [low, high] = [value - uncertainty, value + uncertainty].map(|end| format.nearest(end));
    (low == high && uncertainty.is_finite() && format != Format::DOUBLE).then_some(low)
}

/// Bounds for this crate's own tests, which know no language.
#[cfg(test)]
pub(crate) fn correctly_rounded(_: Operation) -> Arc<dyn ErrorBound> {
    #[derive(Debug)]
    struct Nearest;
    impl ErrorBound for Nearest {
        fn at(&self, _: &Operands) -> Bound {
            Bound::Nearest
        }
    }
    Arc::new(Nearest)
}

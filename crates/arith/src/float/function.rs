//! What an operation on floats means: its domain, and its quick and exact references.

use super::{Encoding, Estimate, Format, Operands, Prescribed, Real, Rounding, TrueValue, rounded_if_sure};
use crate::Type;

/// After a function has lost its [`LOST_BITS`](super::LOST_BITS), this leaves about twice the bits of a `double`.
pub(crate) const USUAL_PRECISION: usize = 128;

pub type OperandsFn<T> = Box<dyn Fn(&Operands) -> T + Send + Sync>;

/// The value on finite operands, if it is a real number.
pub type ExactFn = Box<dyn Fn(&[Real]) -> Option<Real> + Send + Sync>;

pub struct Function {
    pub kind: ResultRule,
    /// The exact reference. Every approximation has one, and a formula under `--ulps` can use only functions that do.
    pub exact: Option<ExactFn>,
    /// Where it is defined, unless that is everywhere.
    pub domain: Option<OperandsFn<bool>>,
    /// It may flush subnormals on any device.
    pub always_flushes: bool,
    /// The sign of a zero can change a result that is not zero.
    pub sees_zero_sign: bool,
    /// Set if the result is just the operand, rounded. Diagnosis then tries whether another rounding mode explains a
    /// fault.
    pub only_rounds: Option<RoundedTo>,
    /// Set if the operand is the bits of a float of this type, and the result is that float.
    pub decodes: Option<Type>,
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
    /// A float, which is the result.
    Float(Encoding),
    /// A float, whose bits are the result.
    Code(Encoding),
}

/// Whether the specification states a function's results, or only bounds their error.
pub enum ResultRule {
    Prescribed(OperandsFn<Prescribed>),
    Approximation(Approximation),
}

pub struct Approximation {
    /// The quick reference. It is right at every edge case, and elsewhere within `uncertainty` ulps of a `double`.
    pub quick: OperandsFn<f64>,
    /// This is zero for IEEE 754's basic operations, whose result in `double` can be rounded again without harm.
    pub uncertainty: f64,
    /// Whether the specification prescribes this quick result exactly.
    pub is_edge: fn(&Operands, f64) -> bool,
}

impl Function {
    #[inline]
    pub(crate) fn estimate(&self, operands: &Operands) -> Estimate {
        let approximation = match &self.kind {
            ResultRule::Prescribed(prescribed) => return Estimate::Prescribed(prescribed(operands)),
            ResultRule::Approximation(approximation) => approximation,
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

    /// The format that it converts to, if it is a conversion to a float or to a float's bits.
    pub fn encoding(&self) -> Option<Encoding> {
        match self.only_rounds? {
            RoundedTo::Float(encoding) | RoundedTo::Code(encoding) => Some(encoding),
            RoundedTo::Integer => None,
        }
    }

    #[inline]
    pub fn is_defined(&self, operands: &Operands) -> bool {
        self.domain.as_ref().is_none_or(|domain| domain(operands))
    }

    pub fn is_approximation(&self) -> bool {
        matches!(self.kind, ResultRule::Approximation(_))
    }

    /// Whether the exact reference applies. A real cannot be infinite, NaN or minus zero, so there the quick result
    /// stands.
    pub(crate) fn takes_as_reals(&self, operands: &Operands) -> bool {
        operands.are_finite() && !(self.sees_zero_sign && operands.iter().any(|it| *it == 0.0 && it.is_sign_negative()))
    }

    /// The exact reference's result, for operands on which the estimate is only near.
    pub(crate) fn true_value(&self, operands: &Operands) -> TrueValue {
        let has_reals = self.takes_as_reals(operands);
        let at = |precision| {
            let reals = has_reals.then(|| Vec::from_iter(operands.iter().map(|&it| Real::from_f64(it, precision))));
            self.exact.as_ref()?(&reals?)
        };
        let Some(real) = at(USUAL_PRECISION) else {
            return TrueValue::of(self.estimate(operands).value(), USUAL_PRECISION);
        };
        // The size of an ulp depends on which side of a power of two the result is. For a tiny operand x that may show
        // only in the term x^2, as in cos(x), which takes more precision.
        let smallness = -Real::from_f64(operands[0], 64).clamped_ilog2();
        let is_at_power = || {
            real.abs()
                .with_precision(64)
                .scaled(60 - real.clamped_ilog2())
                .round(Rounding::NearestEven)
                .is_power_of_two()
        };
        let refined =
            ((32..=1074).contains(&smallness) && is_at_power()).then(|| at(USUAL_PRECISION + 2 * smallness as usize));
        TrueValue::Real(refined.flatten().unwrap_or(real))
    }

    /// The bits of the correctly rounded result, or of one of several that are right.
    pub fn nearest(&self, operands: &Operands) -> u64 {
        let format = Format::of(operands.result);
        match (self.estimate(operands), &self.kind) {
            (Estimate::Prescribed(prescribed), _) => prescribed.word(operands.result),
            (Estimate::Near { value, .. }, ResultRule::Approximation(Approximation { uncertainty: 0.0, .. })) => {
                format.nearest(value)
            }
            (Estimate::Near { value, uncertainty }, _) => rounded_if_sure(format, value, uncertainty)
                .unwrap_or_else(|| self.true_value(operands).to_bits(format, Rounding::NearestEven, value)),
        }
    }

    /// Whether only one result is right here, provided that it must be correctly rounded.
    pub fn has_one_result(&self, operands: &Operands) -> bool {
        let is_open = matches!(
            self.estimate(operands),
            Estimate::Prescribed(
                Prescribed::Either(..) | Prescribed::Quotient(_) | Prescribed::NanCode(_) | Prescribed::Anything
            )
        );
        !is_open && !self.reads_sign_of_nan(operands)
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

//! The reference values and the error bound for one float result.

use std::sync::Arc;

use clarith_text::SourceError;

use super::formula::Expression;
use super::{Bound, ErrorBound, ErrorBounds, Tolerance};
use crate::expr::{Node, Term};
use crate::float::{
    Encoding, Estimate, FastMath, Format, Function, Operands, Prescribed, Real, Relaxation, RoundedTo, Rounding,
    TrueValue, USUAL_PRECISION, rounded_if_sure,
};
use crate::ops::Operation;
use crate::{Batch, Tuple, Type, Value};

/// What one result of a spec is compared with. [`Self::under`] applies it to a device.
#[derive(Clone, Debug)]
pub struct UlpOracle {
    /// The trees that give the reference's operands from the function's inputs.
    pub(super) leaves: Vec<Node>,
    pub(super) reference: Reference,
    /// The user's bound, which replaces that of the language.
    pub(super) tolerance: Option<Tolerance>,
    /// The saturating conversion around a formula, if it has one. The true value is clamped as by that, and not rounded.
    pub(super) saturation: Option<Encoding>,
    ty: Type,
    pub(super) result: Type,
}

#[derive(Clone, Debug)]
pub(super) enum Reference {
    BuiltIn(Operation, Arc<dyn ErrorBound>),
    Formula(Expression),
}

/// An [`UlpOracle`] under the settings of one kernel on one device.
#[derive(Clone, Copy)]
pub struct UlpChecker<'a> {
    pub(super) oracle: &'a UlpOracle,
    /// The types and settings that every row shares, with no operands yet.
    pub(super) context: Operands,
}

impl UlpOracle {
    /// `None` unless the node is one operation on floats, whose arguments are operands or, without a `tolerance`, constants.
    pub(crate) fn of_built_in(node: &Node, tolerance: Option<Tolerance>, bounds: ErrorBounds) -> Option<Self> {
        let Term::Apply(operation, leaves) = &node.term else {
            return None;
        };
        let is_plain = |leaf: &Node| match leaf.uncast().term {
            Term::Operand(_) => true,
            Term::Constant(_) => tolerance.is_none(),
            _ => false,
        };
        let (reference, ty, result) = (Reference::BuiltIn(*operation, bounds(*operation)), operation.ty, node.ty);
        (operation.function().is_some() && leaves.iter().all(is_plain)).then(|| Self {
            leaves: leaves.clone(),
            reference,
            tolerance,
            saturation: None,
            ty,
            result,
        })
    }

    /// `text` is the formula's.
    pub(crate) fn of_formula(node: &Node, text: &str, tolerance: Tolerance) -> Result<Self, SourceError> {
        let mut leaves = Vec::new();
        let (expression, saturation) = Expression::of_result(node, text, &mut leaves)?;
        let reference = Reference::Formula(expression);
        Ok(Self { leaves, reference, tolerance: Some(tolerance), saturation, ty: node.ty, result: node.ty })
    }

    pub(super) fn function(&self) -> Option<&'static Function> {
        match &self.reference {
            Reference::BuiltIn(operation, _) => operation.function(),
            Reference::Formula(_) => None,
        }
    }

    pub fn under(&self, fast_math: FastMath, in_vector: bool) -> UlpChecker<'_> {
        let flushes = fast_math.flushes || self.function().is_some_and(|it| it.always_flushes);
        UlpChecker {
            oracle: self,
            context: Operands::none(self.ty, self.result, in_vector, FastMath { flushes, ..fast_math }),
        }
    }
}

impl UlpChecker<'_> {
    pub(super) fn format(&self) -> Format {
        Format::of(self.oracle.result)
    }

    /// The reference's operands for each row of the batch.
    pub fn rows(&self, inputs: &Batch) -> impl Iterator<Item = Operands> {
        let words = |leaf: &Node| match leaf.term {
            Term::Operand(name) => inputs[name].map_words(|word| word),
            _ => Vec::from_iter(
                leaf.evaluate(inputs, self.context.in_vector).numbers.small().iter().map(|&it| it as u64),
            ),
        };
        let columns = Vec::from_iter(self.oracle.leaves.iter().map(|leaf| (leaf.ty, words(leaf))));
        (0..inputs.rows()).map(move |row| self.context.with(columns.iter().map(|(ty, words)| (*ty, words[row]))))
    }

    /// The parts of the formula that are worked out without reals, such as `ilogb(a)`.
    pub(crate) fn computed_leaves(&self) -> impl Iterator<Item = &Node> {
        self.oracle.leaves.iter().filter(|leaf| !matches!(leaf.uncast().term, Term::Operand(_) | Term::Constant(_)))
    }

    pub fn row(&self, operands: &Tuple) -> Operands {
        self.rows(&Batch::of([operands])).next().expect("a tuple is a row")
    }

    #[inline]
    pub(super) fn estimate(&self, operands: &Operands) -> Estimate {
        match (&self.oracle.reference, self.oracle.function()) {
            (Reference::Formula(expression), _) => match (expression.estimate(operands), self.oracle.saturation) {
                (Estimate::Near { value, uncertainty }, Some(encoding))
                    if uncertainty.is_finite() || value.is_infinite() && !operands.are_finite() =>
                {
                    let is_past = value.is_infinite() || value.abs() - uncertainty > encoding.format().greatest();
                    match is_past {
                        true => Estimate::Prescribed(Prescribed::Float(encoding.clamped(value))),
                        false => Estimate::Near { value: encoding.clamped(value), uncertainty },
                    }
                }
                (estimate, _) => estimate,
            },
            (_, function) => function.expect("a built-in has one").estimate(operands),
        }
    }

    pub(super) fn true_value(&self, operands: &Operands) -> Option<TrueValue> {
        self.true_value_for(operands, self.bound(operands))
    }

    /// With as many digits as the `bound` needs.
    fn true_value_for(&self, operands: &Operands, bound: Bound) -> Option<TrueValue> {
        match &self.oracle.reference {
            Reference::BuiltIn(operation, _) => Some(operation.function()?.true_value(operands)),
            Reference::Formula(expression) => {
                Some(match (expression.true_value(operands, bound)?, self.oracle.saturation) {
                    (TrueValue::Real(real), Some(encoding)) => TrueValue::Real(encoding.clamped_real(real)),
                    (TrueValue::Special(value), Some(encoding)) => {
                        TrueValue::of(encoding.clamped(value), USUAL_PRECISION)
                    }
                    (true_value, None) => true_value,
                })
            }
        }
    }

    /// The quick reference's result.
    pub fn quick_value(&self, operands: &Operands) -> f64 {
        self.estimate(operands).value()
    }

    /// [`Self::quick_estimate`] for a function of one operand, given its bits. `None` if the function has other
    /// operands, or this one is outside its domain.
    pub(crate) fn of_one_operand(&self, word: u64) -> Option<(f64, f64)> {
        let [Node { term: Term::Operand(_), ty, .. }] = self.oracle.leaves[..] else {
            return None;
        };
        let operands = self.context.with([(ty, word)]);
        self.oracle
            .function()
            .is_none_or(|function| function.is_defined(&operands))
            .then(|| self.quick_estimate(&operands))
    }

    /// Whether the reference is one built-in approximation. Such a function has no jumps between its edge cases.
    pub(super) fn is_smooth(&self) -> bool {
        self.oracle.function().is_some_and(Function::is_approximation)
    }

    /// The bound for a function of one operand. `None` if build options make its bound or its domain vary.
    pub(super) fn fixed_bound(&self) -> Option<Bound> {
        let FastMath { assumes_finite, relaxation, .. } = self.context.fast_math;
        (!assumes_finite && relaxation == Relaxation::None).then(|| self.bound(&self.context.with_values([1.0])))
    }

    /// The quick reference's result and its uncertainty, which is zero at an edge case.
    pub fn quick_estimate(&self, operands: &Operands) -> (f64, f64) {
        match self.estimate(operands) {
            Estimate::Prescribed(prescribed) => (prescribed.value(), 0.0),
            Estimate::Near { value, uncertainty } => (value, uncertainty),
        }
    }

    pub fn is_edge_case(&self, operands: &Operands) -> bool {
        match self.oracle.function() {
            Some(_) if self.is_smooth() => {
                !operands.are_finite() || matches!(self.estimate(operands), Estimate::Prescribed(_))
            }
            Some(_) => !operands.are_finite() || operands[0] == 0.0,
            None => !operands.are_finite() || self.quick_value(operands).is_nan(),
        }
    }

    #[inline]
    pub fn bound(&self, operands: &Operands) -> Bound {
        match (self.oracle.tolerance, &self.oracle.reference) {
            (Some(tolerance), _) => tolerance.bound(),
            (None, Reference::Formula(_)) => Bound::Nearest,
            (None, Reference::BuiltIn(_, bound)) => bound.at(operands),
        }
    }

    /// Whether any operands at all may be sent.
    pub(crate) fn admits_all(&self) -> bool {
        self.oracle.function().is_none_or(|it| it.domain.is_none())
            && self.format().has_nan()
            && !self.context.fast_math.assumes_finite
    }

    /// If the result must be the correctly rounded conversion of one float operand, the right bits for each row.
    pub(super) fn converted(&self, inputs: &Batch) -> Option<Vec<u64>> {
        let encoding = self.oracle.function()?.encoding().filter(|_| self.oracle.tolerance.is_none())?;
        let [Node { term: Term::Operand(name), ty, .. }] = self.oracle.leaves[..] else { return None };
        let from = ty.is_float().then(|| Format::of(ty))?;
        Some(inputs[name].map_words(|word| encoding.bits(from.value(word))))
    }

    /// Whether the operands may be sent.
    pub fn admits(&self, operands: &Operands) -> bool {
        let (fast_math, function) = (self.context.fast_math, self.oracle.function());
        if function.is_some_and(|function| !function.is_defined(operands)) {
            return false;
        }
        // A step of a formula may overflow a double, though the formula's real value is an ordinary number.
        let real = || match function.is_none().then(|| self.true_value(operands))?? {
            TrueValue::Real(real) => Some(real.to_f64()),
            TrueValue::Special(value) => Some(value),
        };
        let value = || {
            let quick = self.quick_value(operands);
            if quick.is_finite() || !operands.are_finite() { quick } else { real().unwrap_or(quick) }
        };
        if !self.format().has_nan() && value().is_nan() {
            return false;
        }
        let is_finite = || self.format().value(self.format().nearest(value())).is_finite();
        !fast_math.assumes_finite || (operands.are_finite() && (!self.oracle.result.is_float() || is_finite()))
    }

    /// The bits of the correctly rounded result, or of one of several that are right.
    pub fn nearest(&self, operands: &Operands) -> u64 {
        if let Some(function) = self.oracle.function() {
            return function.nearest(operands);
        }
        let ((value, uncertainty), format) = (self.quick_estimate(operands), self.format());
        if !self.oracle.result.is_float() {
            return self.true_integer(operands).unwrap_or(value) as i64 as u64;
        }
        // An absolute tolerance would leave the digits of a tiny result unknown.
        let bound = Some(self.bound(operands)).filter(|it| !matches!(it, Bound::Close { .. })).unwrap_or(Bound::None);
        let exactly = || Some(self.true_value_for(operands, bound)?.to_bits(format, Rounding::NearestEven, value));
        rounded_if_sure(format, value, uncertainty).or_else(exactly).unwrap_or(format.nearest(value))
    }

    /// The value of a formula whose result is an integer, unless the reference cannot decide it.
    pub(super) fn true_integer(&self, operands: &Operands) -> Option<f64> {
        match self.quick_estimate(operands) {
            (value, uncertainty) if uncertainty < 0.5 => Some(value),
            _ => match self.true_value(operands)? {
                TrueValue::Real(real) => Some(real.to_f64()),
                TrueValue::Special(_) => None,
            },
        }
    }

    /// The result if the last step had used another rounding mode. `None` if the bound is too loose to tell modes
    /// apart.
    pub fn rounded(&self, operands: &Operands, rounding: Rounding) -> Option<Value> {
        let (result, function) = (self.oracle.result, self.oracle.function());
        let only_rounds = function.and_then(|it| it.only_rounds).filter(|_| operands.are_finite());
        let first = || match self.oracle.leaves[0].ty {
            ty if ty.is_float() => TrueValue::of(operands[0], USUAL_PRECISION),
            ty => TrueValue::Real(Real::from_integer(ty.number(operands.words[0]), USUAL_PRECISION)),
        };
        let bits = match (only_rounds, self.estimate(operands)) {
            (Some(RoundedTo::Integer), _) if result.is_float() => {
                self.format().nearest(rounding.to_integer(operands[0]))
            }
            (Some(RoundedTo::Integer), _) => {
                (rounding.to_integer(operands[0]) as i128).clamp(result.least(), result.greatest()) as u64
            }
            (Some(RoundedTo::Float(encoding) | RoundedTo::Code(encoding)), _) => match first() {
                TrueValue::Real(real) if !real.is_zero() => Encoding { rounding, ..encoding }.bits_of_real(&real),
                _ => encoding.bits(operands[0]),
            },
            (None, Estimate::Near { value, .. })
                if result.is_float() && matches!(self.bound(operands), Bound::Nearest | Bound::Ulps(..1.0)) =>
            {
                self.true_value(operands)?.to_bits(self.format(), rounding, value)
            }
            _ => return None,
        };
        Some(Value::new(result, bits))
    }
}

//! Judging one result of a function of floats.
//!
//! A quick reference in doubles clears nearly every result. The exact one decides whatever that
//! leaves open, and confirms what it calls wrong.

use std::sync::Arc;

use clarith_text::SourceError;

use super::errors::{ErrorStats, UlpMeasurement, Unjudged};
use super::formula::Expression;
use super::function::{Estimate, TrueValue, USUAL_PRECISION, rounded_if_sure, value_of};
use super::{
    Bound, ErrorBound, ErrorBounds, FastMath, Format, Function, Operands, Prescribed, Real, Relaxation, RoundedTo,
    Rounding,
};
use crate::expr::{Node, Term};
use crate::ops::Operation;
use crate::{Batch, Column, Tuple, Type, Value};

/// Once the exact reference has confirmed so many wrong results of a batch, the rest are only counted.
const CONFIRMED_IN_BATCH: usize = 4;

/// An undecided result has cost every precision, and one is enough to deny the case a pass.
const UNDECIDED_IN_BATCH: usize = 4;

/// How many right results of a batch may be measured exactly, and how many of the first always are.
const REFINED_IN_BATCH: usize = 256;
const ALWAYS_REFINED: usize = 8;

/// In ulps, the doubt that an error may be reported with.
const MAX_REPORTED_UNCERTAINTY: f64 = 1.0 / 256.0;

#[derive(Clone, Debug)]
pub struct UlpOracle {
    /// Its operands, as the function's own inputs give them.
    leaves: Vec<Node>,
    reference: Reference,
    /// In place of the specification's bound.
    ulps: Option<f64>,
    ty: Type,
    result: Type,
}

#[derive(Clone, Debug)]
enum Reference {
    BuiltIn(Operation, Arc<dyn ErrorBound>),
    Formula(Expression),
}

/// An ulp oracle, for one kernel on one device.
#[derive(Clone, Copy)]
pub struct UlpChecker<'a> {
    oracle: &'a UlpOracle,
    /// Without any operands.
    context: Operands,
}

/// A measure by the quick reference.
struct QuickVerdict {
    measure: UlpMeasurement,
    /// In ulps.
    uncertainty: f64,
    is_sure: bool,
}

impl UlpOracle {
    /// `None` unless the node is one operation on floats, whose arguments are operands or, without `ulps`, constants.
    pub(crate) fn of_built_in(node: &Node, ulps: Option<f64>, bounds: ErrorBounds) -> Option<Self> {
        let Term::Apply(operation, leaves) = &node.term else {
            return None;
        };
        let is_plain = |leaf: &Node| match leaf.uncast().term {
            Term::Operand(_) => true,
            Term::Constant(_) => ulps.is_none(),
            _ => false,
        };
        let (reference, ty, result) = (Reference::BuiltIn(*operation, bounds(*operation)), operation.ty, node.ty);
        (operation.function().is_some() && leaves.iter().all(is_plain)).then(|| Self {
            leaves: leaves.clone(),
            reference,
            ulps,
            ty,
            result,
        })
    }

    /// `text` is the formula's.
    pub(crate) fn of_formula(node: &Node, text: &str, ulps: f64) -> Result<Self, SourceError> {
        if !node.ty.is_float() {
            return Err(SourceError::new(
                node.span.clone(),
                format!("--ulps is for floats, and this is of type {}", node.ty),
            ));
        }
        let mut leaves = Vec::new();
        let reference = Reference::Formula(Expression::of_result(node, text, &mut leaves)?);
        Ok(Self { leaves, reference, ulps: Some(ulps), ty: node.ty, result: node.ty })
    }

    fn function(&self) -> Option<&'static Function> {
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
    fn format(&self) -> Format {
        Format::of(self.oracle.result)
    }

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
    fn estimate(&self, operands: &Operands) -> Estimate {
        match (&self.oracle.reference, self.oracle.function()) {
            (Reference::Formula(expression), _) => expression.estimate(operands),
            (_, function) => function.expect("a built-in has one").estimate(operands),
        }
    }

    pub(super) fn true_value(&self, operands: &Operands) -> Option<TrueValue> {
        match &self.oracle.reference {
            Reference::BuiltIn(operation, _) => Some(operation.function()?.true_value(operands)),
            Reference::Formula(expression) => expression.true_value(operands, self.bound(operands) == Bound::Nearest),
        }
    }

    /// The quick reference's result.
    pub fn quick_value(&self, operands: &Operands) -> f64 {
        self.estimate(operands).value()
    }

    /// [`Self::quick_estimate`] by the bits of the one operand. `None` if it has others, or that must not be sent.
    pub fn of_one_operand(&self, word: u64) -> Option<(f64, f64)> {
        let [Node { term: Term::Operand(_), ty, .. }] = self.oracle.leaves[..] else {
            return None;
        };
        let operands = self.context.with([(ty, word)]);
        self.oracle
            .function()
            .is_none_or(|function| (function.domain)(&operands))
            .then(|| self.quick_estimate(&operands))
    }

    /// Whether it is one built-in that approximates. Those have no jumps between their edge cases.
    pub(super) fn is_smooth(&self) -> bool {
        self.oracle.function().is_some_and(Function::is_approximation)
    }

    /// For a function of one operand, unless build options make its bound or its domain vary.
    pub(super) fn fixed_bound(&self) -> Option<Bound> {
        let FastMath { assumes_finite, relaxation, .. } = self.context.fast_math;
        (!assumes_finite && relaxation == Relaxation::None).then(|| self.bound(&self.context.with_values([1.0])))
    }

    /// The quick result, with how far from the truth it may be. That is zero at an edge case.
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
        match (self.oracle.ulps, &self.oracle.reference) {
            (Some(0.0), _) | (None, Reference::Formula(_)) => Bound::Nearest,
            (Some(ulps), _) => Bound::Ulps(ulps),
            (None, Reference::BuiltIn(_, bound)) => bound.at(operands),
        }
    }

    /// Whether the operands may be sent.
    pub fn admits(&self, operands: &Operands) -> bool {
        let (fast_math, function) = (self.context.fast_math, self.oracle.function());
        if function.is_some_and(|function| !(function.domain)(operands)) {
            return false;
        }
        let is_finite = || self.format().value(self.format().nearest(self.quick_value(operands))).is_finite();
        !fast_math.assumes_finite || (operands.are_finite() && (!self.oracle.result.is_float() || is_finite()))
    }

    /// The bits of the correctly rounded result, or of one of several that are right.
    pub fn nearest(&self, operands: &Operands) -> u64 {
        if let Some(function) = self.oracle.function() {
            return function.nearest(operands);
        }
        let ((value, uncertainty), format) = (self.quick_estimate(operands), self.format());
        let exactly = || Some(self.true_value(operands)?.to_bits(format, Rounding::NearestEven, value));
        rounded_if_sure(format, value, uncertainty).or_else(exactly).unwrap_or(format.nearest(value))
    }

    /// The result, if its last step rounded in another way. `None` for a function that may do so anyway.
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
            (Some(RoundedTo::Result), _) => first().to_bits(self.format(), rounding, operands[0]),
            (Some(RoundedTo::HalfBits), _) => first().to_bits(Format::HALF, rounding, operands[0]),
            (None, Estimate::Near { value, .. })
                if matches!(self.bound(operands), Bound::Nearest | Bound::Ulps(..1.0)) =>
            {
                self.true_value(operands)?.to_bits(self.format(), rounding, value)
            }
            _ => return None,
        };
        Some(Value::new(result, bits))
    }

    /// By the exact reference, wherever there is something to approximate.
    pub fn measure(&self, operands: &Operands, actual: u64) -> UlpMeasurement {
        self.with_exceptions(self.measure_exactly(operands, actual), operands, actual)
    }

    /// The wrong rows. Each error goes into `errors`.
    pub(crate) fn wrong_rows(
        &self,
        inputs: &Batch,
        actual: &Column,
        errors: &mut ErrorStats,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Vec<usize> {
        let (mut wrong, mut worst, mut undecided) = (Vec::new(), 0.0_f64, 0);
        // The exact reference is slow. It confirms the first failures, and the rest only if it overturned one.
        let mut trusts_quick = true;
        // It also measures a few right results, where the quick one is too coarse to name the worst.
        let mut refined = 0;
        let mut recorder = errors.recorder(inputs);
        for (row, (operands, actual)) in self.rows(inputs).zip(actual.map_words(|word| word)).enumerate() {
            let QuickVerdict { mut measure, uncertainty, is_sure } = self.measure_quickly(&operands, actual);
            if (!is_sure || !measure.is_right) && (is_cancelled() || (!is_sure && undecided >= UNDECIDED_IN_BATCH)) {
                measure = UlpMeasurement::UNDECIDED;
            } else if !is_sure || !measure.is_right {
                let with_exceptions =
                    self.with_exceptions(UlpMeasurement { is_right: false, ..measure }, &operands, actual);
                if with_exceptions.is_right {
                    measure = with_exceptions;
                } else if !is_sure || !trusts_quick || wrong.len() < CONFIRMED_IN_BATCH {
                    measure = self.measure_exactly(&operands, actual);
                    undecided += usize::from(measure == UlpMeasurement::UNDECIDED);
                    trusts_quick &= !is_sure || !measure.is_right;
                }
            } else if let Some(ulps) =
                measure.ulps.filter(|_| uncertainty > MAX_REPORTED_UNCERTAINTY && refined < REFINED_IN_BATCH)
                && (row < ALWAYS_REFINED || (ulps > 0.0 && ulps + uncertainty > worst))
            {
                refined += 1;
                measure = Some(self.measure_exactly(&operands, actual))
                    .filter(|it| *it != UlpMeasurement::UNDECIDED)
                    .unwrap_or(measure);
            }
            worst = worst.max(measure.ulps.unwrap_or(0.0));
            wrong.extend((!measure.is_right).then_some(row));
            recorder.add(row, measure);
        }
        wrong
    }

    fn against_bound(&self, bound: Bound, ulps: f64, ulp: f64) -> UlpMeasurement {
        let allowed = match bound {
            Bound::Nearest | Bound::NearestOr(_) => Some(0.5),
            Bound::Ulps(allowed) => Some(allowed),
            Bound::Absolute(allowed) => Some(allowed / ulp),
            Bound::OnlyEdges | Bound::None => None,
        };
        let is_right = allowed.is_none_or(|allowed| ulps <= allowed);
        let ulps = Some(ulps).filter(|ulps| ulps.is_finite() || !is_right);
        UlpMeasurement { is_right, unjudged: allowed.is_none().then_some(Unjudged::NoBound), ulps, allowed }
    }

    fn is_same(&self, wanted: u64, actual: u64) -> bool {
        let ty = self.oracle.result;
        let [wanted_value, value] = [wanted, actual].map(|word| value_of(ty, word));
        let ignores_sign =
            self.context.fast_math.ignores_zero_sign || matches!(self.oracle.reference, Reference::Formula(_));
        ty.number(wanted) == ty.number(actual)
            || (wanted_value.is_nan() && value.is_nan())
            || (ignores_sign && wanted_value == 0.0 && value == 0.0)
    }

    /// Where rounding must be correct, that decides, and not the size of the error.
    fn requiring_nearest(
        &self,
        measure: UlpMeasurement,
        bound: Bound,
        operands: &Operands,
        actual: u64,
    ) -> UlpMeasurement {
        let is_nearest = || self.is_same(self.nearest(operands), actual);
        match bound {
            Bound::Nearest | Bound::NearestOr(_) if is_nearest() => {
                UlpMeasurement { is_right: true, ulps: measure.ulps.map(|ulps| ulps.min(0.5)), ..measure }
            }
            Bound::NearestOr(other) if self.is_same(self.format().nearest(other), actual) => UlpMeasurement::ALLOWED,
            Bound::Nearest | Bound::NearestOr(_) => UlpMeasurement { is_right: false, ..measure },
            _ => measure,
        }
    }

    fn compare_with_prescribed(&self, prescribed: Prescribed, operands: &Operands, actual: u64) -> UlpMeasurement {
        let (ty, bound) = (self.oracle.result, self.bound(operands));
        let is_met = match prescribed {
            Prescribed::Either(first, second) => {
                [first, second].iter().any(|&it| self.is_same(Prescribed::Either(it, it).word(ty), actual))
            }
            Prescribed::Quotient(wanted) => (actual as i32) % 128 == wanted % 128,
            Prescribed::HalfNan => Format::HALF.value(actual).is_nan(),
            Prescribed::Anything => true,
            Prescribed::Float(_) | Prescribed::Integer(_) => self.is_same(prescribed.word(ty), actual),
        };
        let unjudged = (bound == Bound::None).then_some(Unjudged::NoBound);
        if !ty.is_float() {
            return UlpMeasurement { is_right: is_met || unjudged.is_some(), unjudged, ..UlpMeasurement::ALLOWED };
        }
        let [wanted, got] = [prescribed.word(ty), actual].map(|word| self.format().value(word));
        let ulp = self.format().ulp(wanted);
        let ulps = if is_met {
            0.0
        } else {
            Some((got - wanted).abs() / ulp).filter(|it| !it.is_nan()).unwrap_or(f64::INFINITY)
        };
        let measure = self.against_bound(bound, ulps, ulp);
        let is_approximation = self.is_smooth();
        let is_right = match bound {
            Bound::None => true,
            Bound::NearestOr(other) if !is_met && self.is_same(self.format().nearest(other), actual) => {
                return UlpMeasurement::ALLOWED;
            }
            Bound::Absolute(_) => measure.is_right,
            _ if is_approximation && self.context.fast_math.relaxes() && bound != Bound::Nearest => measure.is_right,
            // Whoever names a bound approximates the function at 0 too, but not its zeros.
            Bound::Ulps(_) if self.oracle.ulps.is_some() && wanted != 0.0 => measure.is_right,
            _ => is_met,
        };
        let allowed = if is_approximation || self.oracle.ulps.is_some() || unjudged.is_some() {
            measure.allowed
        } else {
            Some(0.0)
        };
        let ulps = if is_right { measure.ulps } else { Some(ulps) };
        UlpMeasurement { is_right, unjudged, allowed, ulps }
    }

    #[inline]
    fn measure_quickly(&self, operands: &Operands, actual: u64) -> QuickVerdict {
        let sure = |measure| QuickVerdict { measure, uncertainty: 0.0, is_sure: true };
        let (value, uncertainty) = match self.estimate(operands) {
            Estimate::Prescribed(prescribed) => {
                return sure(self.compare_with_prescribed(prescribed, operands, actual));
            }
            Estimate::Near { value, uncertainty } => (value, uncertainty),
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let (got, [least_ulp, ulp]) =
            (format.value(actual), [-uncertainty, uncertainty].map(|it| format.ulp(value.abs() + it)));
        // An infinity stands for every number from the first one past the range.
        let is_past = |size: f64| size >= format.greatest() + format.ulp(format.greatest());
        let is_overflow = got.is_infinite() && uncertainty.is_finite() && is_past(value * got.signum() - uncertainty);
        let gap = if is_overflow || got == value { 0.0 } else { (got - value).abs() };
        let (least, most) =
            ((gap - uncertainty) / ulp, if is_overflow { 0.0 } else { (gap + uncertainty) / least_ulp });

        let measure = self.against_bound(bound, if gap.is_nan() { f64::INFINITY } else { gap / ulp }, ulp);
        let is_known = uncertainty.is_finite() && !value.is_nan() && (got.is_finite() || is_overflow);
        let is_wrongly_infinite =
            uncertainty.is_finite() && value.abs() + uncertainty < format.greatest() / 2.0 && !got.is_finite();
        let is_sure = match (bound, measure.allowed) {
            (Bound::Nearest | Bound::NearestOr(_), _) => {
                self.oracle.function().is_some() || (is_known && most < 0.5 && got != 0.0)
            }
            (_, Some(allowed)) => is_wrongly_infinite || (is_known && (most <= allowed || least > allowed)),
            (_, None) => true,
        };
        let measure = if is_sure { self.requiring_nearest(measure, bound, operands, actual) } else { measure };
        QuickVerdict { measure, uncertainty: most - least.max(0.0), is_sure }
    }

    fn measure_exactly(&self, operands: &Operands, actual: u64) -> UlpMeasurement {
        let is_approximation = self.is_smooth() || self.oracle.function().is_none();
        let true_value = match self.estimate(operands) {
            // That the operands are outside the domain is to be confirmed too.
            Estimate::Prescribed(prescribed) if prescribed.value().is_nan() && is_approximation => {
                self.true_value(operands)
            }
            Estimate::Prescribed(prescribed) => return self.compare_with_prescribed(prescribed, operands, actual),
            Estimate::Near { .. } => self.true_value(operands),
        };
        let true_value = match true_value {
            None => return UlpMeasurement::UNDECIDED,
            // A zero within a formula may have either sign, and so may its pole.
            Some(TrueValue::Special(pole)) if self.oracle.function().is_none() && !operands.has_special() => {
                return self.compare_with_prescribed(Prescribed::Either(pole, -pole), operands, actual);
            }
            Some(TrueValue::Special(value)) => {
                return self.compare_with_prescribed(Prescribed::Float(value), operands, actual);
            }
            Some(TrueValue::Real(true_value)) => true_value,
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let last_place = format.last_place(true_value.clamped_ilog2() - i64::from(true_value.is_power_of_two()));
        let ulps_from = |got: Real| (got - &true_value).abs().scaled(-last_place).to_f64();
        let ulps = match format.value(actual) {
            got if got.is_nan() => f64::INFINITY,
            got if got.is_finite() => ulps_from(Real::from_f64(got, 64)),
            // An infinity stands for every number from the first one past the range.
            got => match Real::from_f64(got.signum(), 64).scaled(format.greatest_exponent() + 1) {
                past if (&true_value / &past) >= 1 => 0.0,
                past => Some(ulps_from(past)).filter(|&ulps| ulps < 1.0 / format.epsilon()).unwrap_or(f64::INFINITY),
            },
        };
        self.requiring_nearest(self.against_bound(bound, ulps, super::two_to(last_place)), bound, operands, actual)
    }

    /// A wrong result is right after all, if flushing, a signalling NaN or a limit accounts for it.
    fn with_exceptions(&self, measure: UlpMeasurement, operands: &Operands, actual: u64) -> UlpMeasurement {
        let types = || self.oracle.leaves.iter().map(|leaf| leaf.ty);
        // OpenCL C asks for no support of them, so one may act as IEEE 754 or as C99 has it.
        let signals = |(ty, &word): (Type, &u64)| ty.is_float() && Format::of(ty).is_signalling(word);
        let is_invalid = || value_of(self.oracle.result, actual).is_nan() && types().zip(&operands.words).any(signals);
        if measure.is_right
            || !(is_invalid() || self.flushing_allows(operands, actual) || self.is_limit(operands, actual))
        {
            measure
        } else {
            UlpMeasurement::ALLOWED
        }
    }

    /// `sin(a) / a` is NaN at 0, and a function that gives 1 there is right too. So where a formula has
    /// no value, a result may be the one that it has at all the nearest operands.
    fn is_limit(&self, operands: &Operands, actual: u64) -> bool {
        if self.oracle.function().is_some() || !operands.are_finite() || !self.quick_value(operands).is_nan() {
            return false;
        }
        let moved = |position: usize| {
            [f64::next_up, f64::next_down].map(|step| {
                let mut near = *operands;
                near.values[position] = step(near[position]);
                near
            })
        };
        let has_value = |near: &Operands| {
            let is_number = |true_value| !matches!(true_value, TrueValue::Special(value) if value.is_nan());
            !matches!(self.estimate(near), Estimate::Prescribed(_)) && self.true_value(near).is_some_and(is_number)
        };
        let floats = (0..operands.len()).filter(|&position| self.oracle.leaves[position].ty.is_float());
        let nearest = Vec::from_iter(floats.flat_map(moved).filter(has_value));
        !nearest.is_empty() && nearest.iter().all(|near| self.measure_exactly(near, actual).is_right)
    }

    /// The specification's "Edge Case Behavior in Flush to Zero Mode".
    fn flushing_allows(&self, operands: &Operands, actual: u64) -> bool {
        let (fast_math, result) = (self.context.fast_math, self.oracle.result);
        let is_zero = fast_math.flushes_in(result) && value_of(result, actual) == 0.0;
        if is_zero && self.may_be_subnormal(operands) {
            return true;
        }
        let mut variants = vec![*operands];
        for (position, leaf) in self.oracle.leaves.iter().enumerate() {
            if fast_math.flushes_in(leaf.ty) && Format::of(leaf.ty).is_subnormal(operands[position]) {
                let flushed = |(mut variant, zero): (Operands, f64)| {
                    (variant.values[position], variant.words[position]) = (zero, Format::of(leaf.ty).nearest(zero));
                    variant
                };
                let pairs = variants.iter().flat_map(|&variant| [(variant, 0.0), (variant, -0.0)]);
                variants.extend(Vec::from_iter(pairs.map(flushed)));
            }
        }
        variants[1..].iter().any(|variant| {
            let QuickVerdict { measure, is_sure, .. } = self.measure_quickly(variant, actual);
            let is_right = if is_sure { measure.is_right } else { self.measure_exactly(variant, actual).is_right };
            is_right || !self.admits(variant) || (is_zero && self.may_be_subnormal(variant))
        })
    }

    /// Whether some result that is allowed is subnormal before it is rounded.
    fn may_be_subnormal(&self, operands: &Operands) -> bool {
        let (format, estimate) = (self.format(), self.estimate(operands));
        let size = match estimate {
            Estimate::Prescribed(prescribed) => return format.is_subnormal(prescribed.value()),
            Estimate::Near { value, uncertainty } if value.abs() - uncertainty > 2.0 * format.least_normal() => {
                return false;
            }
            Estimate::Near { .. } => match self.true_value(operands) {
                Some(TrueValue::Real(true_value)) if !true_value.is_zero() => true_value.abs(),
                _ => return false,
            },
        };
        let tolerance = if let Bound::Ulps(ulps) = self.bound(operands) { ulps * format.ulp(0.0) } else { 0.0 };
        size < Real::from_f64(format.least_normal() + tolerance, 64)
    }

    /// The bits of the least and the greatest right result around the nearest one.
    pub fn allowed_range(&self, operands: &Operands) -> [u64; 2] {
        let (ty, format, nearest) = (self.oracle.result, self.format(), self.nearest(operands));
        let (centre, ends) = match ty.is_float() {
            true if format.value(nearest).is_nan() => return [nearest; 2],
            true => {
                (format.rank(nearest).into(), [!format.infinity(), format.infinity()].map(|it| i128::from(it as i64)))
            }
            false => (ty.number(nearest), [ty.least(), ty.greatest()]),
        };
        let word = |place: i128| if ty.is_float() { format.at_rank(place as i64) } else { place as u64 };
        let may_flush =
            ty.is_float() && format.is_subnormal(format.value(nearest)) && self.measure(operands, 0).is_right;
        ends.map(|end| {
            let start = if may_flush && end.signum() != centre.signum() { 0 } else { centre };
            let (mut right, mut wrong) = (start, end + (end - start).signum());
            // Outward in doubling steps, since flushing allows results that are not next to the others.
            let mut step = 1;
            while (wrong - right).abs() > 1 {
                let next = right + (wrong - right).signum() * step.min((wrong - right).abs() / 2);
                *(if self.measure(operands, word(next)).is_right { &mut right } else { &mut wrong }) = next;
                step *= if step < 1 << 64 { 2 } else { 1 };
            }
            word(right)
        })
    }
}

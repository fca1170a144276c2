//! Judging one result of a function of floats.
//!
//! A quick reference in doubles clears nearly every result. The exact one decides whatever that
//! leaves open, and confirms what it calls wrong.

use clarith_text::SourceError;

use super::errors::{Errors, Measure, Unjudged};
use super::formula::Expression;
use super::function::{Estimate, Truth, USUAL_PRECISION, rounded_if_sure, value_of};
use super::{Bound, Definite, FastMath, Format, Function, Kind, Operands, Real, Relaxation, RoundedTo, Rounding};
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
const FINE_ENOUGH: f64 = 1.0 / 256.0;

#[derive(Clone, Debug)]
pub struct UlpOracle {
    /// Its operands, as the function's own inputs give them.
    leaves: Vec<Node>,
    ideal: Ideal,
    /// In place of the specification's bound.
    ulps: Option<f64>,
    ty: Type,
    result: Type,
}

#[derive(Clone, Debug)]
enum Ideal {
    BuiltIn(Operation),
    Formula(Expression),
}

/// An ulp oracle, for one kernel on one device.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    ulp_oracle: &'a UlpOracle,
    /// Without any operands.
    setting: Operands,
}

/// A measure by the quick reference.
struct Screening {
    measure: Measure,
    /// In ulps.
    doubt: f64,
    is_sure: bool,
}

impl UlpOracle {
    /// `None` unless the node is one operation on floats, whose arguments are operands or, without `ulps`, constants.
    pub(crate) fn of_built_in(node: &Node, ulps: Option<f64>) -> Option<Self> {
        let Term::Apply(operation, leaves) = &node.term else {
            return None;
        };
        let is_plain = |leaf: &Node| match leaf.uncast().term {
            Term::Operand(_) => true,
            Term::Constant(_) => ulps.is_none(),
            _ => false,
        };
        let (ideal, ty, result) = (Ideal::BuiltIn(*operation), operation.ty, node.ty);
        (operation.function().is_some() && leaves.iter().all(is_plain)).then(|| Self {
            leaves: leaves.clone(),
            ideal,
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
        let ideal = Ideal::Formula(Expression::of_result(node, text, &mut leaves)?);
        Ok(Self { leaves, ideal, ulps: Some(ulps), ty: node.ty, result: node.ty })
    }

    fn function(&self) -> Option<&'static Function> {
        match &self.ideal {
            Ideal::BuiltIn(operation) => operation.function(),
            Ideal::Formula(_) => None,
        }
    }

    pub fn under(&self, fast_math: FastMath, in_vector: bool) -> Judge<'_> {
        let flushes = fast_math.flushes || self.function().is_some_and(|it| it.always_flushes);
        Judge {
            ulp_oracle: self,
            setting: Operands::none(self.ty, self.result, in_vector, FastMath { flushes, ..fast_math }),
        }
    }
}

impl Judge<'_> {
    fn format(&self) -> Format {
        Format::of(self.ulp_oracle.result)
    }

    pub fn rows(&self, inputs: &Batch) -> impl Iterator<Item = Operands> {
        let words = |leaf: &Node| match leaf.term {
            Term::Operand(name) => inputs[name].map_words(|word| word),
            _ => Vec::from_iter(
                leaf.evaluate(inputs, self.setting.in_vector).numbers.small().iter().map(|&it| it as u64),
            ),
        };
        let columns = Vec::from_iter(self.ulp_oracle.leaves.iter().map(|leaf| (leaf.ty, words(leaf))));
        (0..inputs.rows()).map(move |row| self.setting.with(columns.iter().map(|(ty, words)| (*ty, words[row]))))
    }

    /// The parts of the formula that are worked out without reals, such as `ilogb(a)`.
    pub(crate) fn computed_leaves(&self) -> impl Iterator<Item = &Node> {
        self.ulp_oracle.leaves.iter().filter(|leaf| !matches!(leaf.uncast().term, Term::Operand(_) | Term::Constant(_)))
    }

    pub fn row(&self, operands: &Tuple) -> Operands {
        self.rows(&Batch::of([operands])).next().expect("a tuple is a row")
    }

    #[inline]
    fn estimate(&self, operands: &Operands) -> Estimate {
        match (&self.ulp_oracle.ideal, self.ulp_oracle.function()) {
            (Ideal::Formula(expression), _) => expression.estimate(operands),
            (_, function) => function.expect("a built-in has one").estimate(operands),
        }
    }

    pub(super) fn truth(&self, operands: &Operands) -> Option<Truth> {
        match &self.ulp_oracle.ideal {
            Ideal::BuiltIn(operation) => Some(operation.function()?.truth(operands)),
            Ideal::Formula(expression) => expression.truth(operands, self.bound(operands) == Bound::Nearest),
        }
    }

    /// The quick reference's result.
    pub fn roughly(&self, operands: &Operands) -> f64 {
        self.estimate(operands).value()
    }

    /// [`Self::within`] by the bits of the one operand. `None` if it has others, or that must not be sent.
    pub fn of_one_operand(&self, word: u64) -> Option<(f64, f64)> {
        let [Node { term: Term::Operand(_), ty, .. }] = self.ulp_oracle.leaves[..] else {
            return None;
        };
        let operands = self.setting.with([(ty, word)]);
        self.ulp_oracle.function().is_none_or(|function| (function.domain)(&operands)).then(|| self.within(&operands))
    }

    /// Whether it is one built-in that approximates. Those have no jumps between their edge cases.
    pub(super) fn is_smooth(&self) -> bool {
        self.ulp_oracle.function().is_some_and(|it| matches!(it.kind, Kind::Approximation(_)))
    }

    /// For a function of one operand, unless build options make its bound or its domain vary.
    pub(super) fn fixed_bound(&self) -> Option<Bound> {
        let FastMath { assumes_finite, relaxation, .. } = self.setting.fast_math;
        (!assumes_finite && relaxation == Relaxation::None).then(|| self.bound(&self.setting.with_values([1.0])))
    }

    /// The quick result, with how far from the truth it may be. That is zero at an edge case.
    pub fn within(&self, operands: &Operands) -> (f64, f64) {
        match self.estimate(operands) {
            Estimate::Definite(definite) => (definite.value(), 0.0),
            Estimate::Near { value, doubt } => (value, doubt),
        }
    }

    pub fn is_edge_case(&self, operands: &Operands) -> bool {
        match self.ulp_oracle.function() {
            Some(_) if self.is_smooth() => {
                !operands.are_finite() || matches!(self.estimate(operands), Estimate::Definite(_))
            }
            Some(_) => !operands.are_finite() || operands[0] == 0.0,
            None => !operands.are_finite() || self.roughly(operands).is_nan(),
        }
    }

    #[inline]
    pub fn bound(&self, operands: &Operands) -> Bound {
        match (self.ulp_oracle.ulps, self.ulp_oracle.function()) {
            (Some(0.0), _) | (None, None) => Bound::Nearest,
            (Some(ulps), _) => Bound::Ulps(ulps),
            (None, Some(function)) => function.bound(operands),
        }
    }

    /// Whether the operands may be sent.
    pub fn admits(&self, operands: &Operands) -> bool {
        let (fast_math, function) = (self.setting.fast_math, self.ulp_oracle.function());
        if function.is_some_and(|function| !(function.domain)(operands)) {
            return false;
        }
        let is_finite = || self.format().value(self.format().nearest(self.roughly(operands))).is_finite();
        !fast_math.assumes_finite || (operands.are_finite() && (!self.ulp_oracle.result.is_float() || is_finite()))
    }

    /// The bits of the correctly rounded result, or of one of several that are right.
    pub fn nearest(&self, operands: &Operands) -> u64 {
        if let Some(function) = self.ulp_oracle.function() {
            return function.nearest(operands);
        }
        let ((value, doubt), format) = (self.within(operands), self.format());
        let exactly = || Some(self.truth(operands)?.to_bits(format, Rounding::NearestEven, value));
        rounded_if_sure(format, value, doubt).or_else(exactly).unwrap_or(format.nearest(value))
    }

    /// The result, if its last step rounded in another way. `None` for a function that may do so anyway.
    pub fn rounded(&self, operands: &Operands, rounding: Rounding) -> Option<Value> {
        let (result, function) = (self.ulp_oracle.result, self.ulp_oracle.function());
        let only_rounds = function.and_then(|it| it.only_rounds).filter(|_| operands.are_finite());
        let first = || match self.ulp_oracle.leaves[0].ty {
            ty if ty.is_float() => Truth::of(operands[0], USUAL_PRECISION),
            ty => Truth::Real(Real::whole(ty.number(operands.words[0]), USUAL_PRECISION)),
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
                self.truth(operands)?.to_bits(self.format(), rounding, value)
            }
            _ => return None,
        };
        Some(Value::new(result, bits))
    }

    /// By the exact reference, wherever there is something to approximate.
    pub fn measure(&self, operands: &Operands, actual: u64) -> Measure {
        self.excused(self.settle(operands, actual), operands, actual)
    }

    /// The wrong rows. Each error goes into `errors`.
    pub(crate) fn wrong_rows(
        &self,
        inputs: &Batch,
        actual: &Column,
        errors: &mut Errors,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Vec<usize> {
        let (mut wrong, mut worst, mut undecided) = (Vec::new(), 0.0_f64, 0);
        // The exact reference is slow. It confirms the first failures, and the rest only if it overturned one.
        let mut trusts_quick = true;
        // It also measures a few right results, where the quick one is too coarse to name the worst.
        let mut refined = 0;
        let mut tally = errors.of_batch(inputs);
        for (row, (operands, actual)) in self.rows(inputs).zip(actual.map_words(|word| word)).enumerate() {
            let Screening { mut measure, doubt, is_sure } = self.screen(&operands, actual);
            if (!is_sure || !measure.is_right) && (is_cancelled() || (!is_sure && undecided >= UNDECIDED_IN_BATCH)) {
                measure = Measure::UNDECIDED;
            } else if !is_sure || !measure.is_right {
                let excused = self.excused(Measure { is_right: false, ..measure }, &operands, actual);
                if excused.is_right {
                    measure = excused;
                } else if !is_sure || !trusts_quick || wrong.len() < CONFIRMED_IN_BATCH {
                    measure = self.settle(&operands, actual);
                    undecided += usize::from(measure == Measure::UNDECIDED);
                    trusts_quick &= !is_sure || !measure.is_right;
                }
            } else if let Some(ulps) = measure.ulps.filter(|_| doubt > FINE_ENOUGH && refined < REFINED_IN_BATCH)
                && (row < ALWAYS_REFINED || (ulps > 0.0 && ulps + doubt > worst))
            {
                refined += 1;
                measure =
                    Some(self.settle(&operands, actual)).filter(|it| *it != Measure::UNDECIDED).unwrap_or(measure);
            }
            worst = worst.max(measure.ulps.unwrap_or(0.0));
            wrong.extend((!measure.is_right).then_some(row));
            tally.add(row, measure);
        }
        wrong
    }

    fn measured(&self, bound: Bound, ulps: f64, ulp: f64) -> Measure {
        let allowed = match bound {
            Bound::Nearest | Bound::NearestOr(_) => Some(0.5),
            Bound::Ulps(allowed) => Some(allowed),
            Bound::Absolute(allowed) => Some(allowed / ulp),
            Bound::OnlyEdges | Bound::None => None,
        };
        let is_right = allowed.is_none_or(|allowed| ulps <= allowed);
        let ulps = Some(ulps).filter(|ulps| ulps.is_finite() || !is_right);
        Measure { is_right, unjudged: allowed.is_none().then_some(Unjudged::NoBound), ulps, allowed }
    }

    fn is_same(&self, wanted: u64, actual: u64) -> bool {
        let ty = self.ulp_oracle.result;
        let [wanted_value, value] = [wanted, actual].map(|word| value_of(ty, word));
        let ignores_sign =
            self.setting.fast_math.ignores_zero_sign || matches!(self.ulp_oracle.ideal, Ideal::Formula(_));
        ty.number(wanted) == ty.number(actual)
            || (wanted_value.is_nan() && value.is_nan())
            || (ignores_sign && wanted_value == 0.0 && value == 0.0)
    }

    /// Where rounding must be correct, that decides, and not the size of the error.
    fn with_nearest(&self, measure: Measure, bound: Bound, operands: &Operands, actual: u64) -> Measure {
        let is_nearest = || self.is_same(self.nearest(operands), actual);
        match bound {
            Bound::Nearest | Bound::NearestOr(_) if is_nearest() => {
                Measure { is_right: true, ulps: measure.ulps.map(|ulps| ulps.min(0.5)), ..measure }
            }
            Bound::NearestOr(other) if self.is_same(self.format().nearest(other), actual) => Measure::EXCUSED,
            Bound::Nearest | Bound::NearestOr(_) => Measure { is_right: false, ..measure },
            _ => measure,
        }
    }

    fn against(&self, definite: Definite, operands: &Operands, actual: u64) -> Measure {
        let (ty, bound) = (self.ulp_oracle.result, self.bound(operands));
        let is_met = match definite {
            Definite::Either(first, second) => {
                [first, second].iter().any(|&it| self.is_same(Definite::Either(it, it).word(ty), actual))
            }
            Definite::Quotient(wanted) => (actual as i32) % 128 == wanted % 128,
            Definite::HalfNan => Format::HALF.value(actual).is_nan(),
            Definite::Anything => true,
            Definite::Float(_) | Definite::Integer(_) => self.is_same(definite.word(ty), actual),
        };
        let unjudged = (bound == Bound::None).then_some(Unjudged::NoBound);
        if !ty.is_float() {
            return Measure { is_right: is_met || unjudged.is_some(), unjudged, ..Measure::EXCUSED };
        }
        let [wanted, got] = [definite.word(ty), actual].map(|word| self.format().value(word));
        let ulp = self.format().ulp(wanted);
        let ulps = if is_met {
            0.0
        } else {
            Some((got - wanted).abs() / ulp).filter(|it| !it.is_nan()).unwrap_or(f64::INFINITY)
        };
        let measure = self.measured(bound, ulps, ulp);
        let is_approximation = self.is_smooth();
        let is_right = match bound {
            Bound::None => true,
            Bound::NearestOr(other) if !is_met && self.is_same(self.format().nearest(other), actual) => {
                return Measure::EXCUSED;
            }
            Bound::Absolute(_) => measure.is_right,
            _ if is_approximation && self.setting.fast_math.relaxes() && bound != Bound::Nearest => measure.is_right,
            // Whoever names a bound approximates the function at 0 too, but not its zeros.
            Bound::Ulps(_) if self.ulp_oracle.ulps.is_some() && wanted != 0.0 => measure.is_right,
            _ => is_met,
        };
        let allowed = if is_approximation || self.ulp_oracle.ulps.is_some() || unjudged.is_some() {
            measure.allowed
        } else {
            Some(0.0)
        };
        let ulps = if is_right { measure.ulps } else { Some(ulps) };
        Measure { is_right, unjudged, allowed, ulps }
    }

    #[inline]
    fn screen(&self, operands: &Operands, actual: u64) -> Screening {
        let sure = |measure| Screening { measure, doubt: 0.0, is_sure: true };
        let (value, doubt) = match self.estimate(operands) {
            Estimate::Definite(definite) => return sure(self.against(definite, operands, actual)),
            Estimate::Near { value, doubt } => (value, doubt),
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let (got, [least_ulp, ulp]) = (format.value(actual), [-doubt, doubt].map(|it| format.ulp(value.abs() + it)));
        // An infinity stands for every number from the first one past the range.
        let is_past = |size: f64| size >= format.greatest() + format.ulp(format.greatest());
        let is_overflow = got.is_infinite() && doubt.is_finite() && is_past(value * got.signum() - doubt);
        let gap = if is_overflow || got == value { 0.0 } else { (got - value).abs() };
        let (least, most) = ((gap - doubt) / ulp, if is_overflow { 0.0 } else { (gap + doubt) / least_ulp });

        let measure = self.measured(bound, if gap.is_nan() { f64::INFINITY } else { gap / ulp }, ulp);
        let is_known = doubt.is_finite() && !value.is_nan() && (got.is_finite() || is_overflow);
        let is_plainly_off = doubt.is_finite() && value.abs() + doubt < format.greatest() / 2.0 && !got.is_finite();
        let is_sure = match (bound, measure.allowed) {
            (Bound::Nearest | Bound::NearestOr(_), _) => {
                self.ulp_oracle.function().is_some() || (is_known && most < 0.5 && got != 0.0)
            }
            (_, Some(allowed)) => is_plainly_off || (is_known && (most <= allowed || least > allowed)),
            (_, None) => true,
        };
        let measure = if is_sure { self.with_nearest(measure, bound, operands, actual) } else { measure };
        Screening { measure, doubt: most - least.max(0.0), is_sure }
    }

    fn settle(&self, operands: &Operands, actual: u64) -> Measure {
        let is_approximation = self.is_smooth() || self.ulp_oracle.function().is_none();
        let truth = match self.estimate(operands) {
            // That the operands are outside the domain is to be confirmed too.
            Estimate::Definite(definite) if definite.value().is_nan() && is_approximation => self.truth(operands),
            Estimate::Definite(definite) => return self.against(definite, operands, actual),
            Estimate::Near { .. } => self.truth(operands),
        };
        let truth = match truth {
            None => return Measure::UNDECIDED,
            // A zero within a formula may have either sign, and so may its pole.
            Some(Truth::Special(pole)) if self.ulp_oracle.function().is_none() && !operands.has_special() => {
                return self.against(Definite::Either(pole, -pole), operands, actual);
            }
            Some(Truth::Special(value)) => return self.against(Definite::Float(value), operands, actual),
            Some(Truth::Real(truth)) => truth,
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let last_place = format.last_place(truth.size() - i64::from(truth.is_power_of_two()));
        let ulps_from = |got: Real| (got - &truth).abs().scaled(-last_place).to_f64();
        let ulps = match format.value(actual) {
            got if got.is_nan() => f64::INFINITY,
            got if got.is_finite() => ulps_from(Real::of(got, 64)),
            // An infinity stands for every number from the first one past the range.
            got => match Real::of(got.signum(), 64).scaled(format.greatest_exponent() + 1) {
                past if (&truth / &past) >= 1 => 0.0,
                past => Some(ulps_from(past)).filter(|&ulps| ulps < 1.0 / format.epsilon()).unwrap_or(f64::INFINITY),
            },
        };
        self.with_nearest(self.measured(bound, ulps, super::two_to(last_place)), bound, operands, actual)
    }

    /// A wrong result is right after all, if flushing, a signalling NaN or a limit accounts for it.
    fn excused(&self, measure: Measure, operands: &Operands, actual: u64) -> Measure {
        let types = || self.ulp_oracle.leaves.iter().map(|leaf| leaf.ty);
        // OpenCL C asks for no support of them, so one may act as IEEE 754 or as C99 has it.
        let signals = |(ty, &word): (Type, &u64)| ty.is_float() && Format::of(ty).is_signalling(word);
        let is_invalid =
            || value_of(self.ulp_oracle.result, actual).is_nan() && types().zip(&operands.words).any(signals);
        if measure.is_right
            || !(is_invalid() || self.flushing_allows(operands, actual) || self.is_limit(operands, actual))
        {
            measure
        } else {
            Measure::EXCUSED
        }
    }

    /// `sin(a) / a` is NaN at 0, and a function that gives 1 there is right too. So where a formula has
    /// no value, a result may be the one that it has at all the nearest operands.
    fn is_limit(&self, operands: &Operands, actual: u64) -> bool {
        if self.ulp_oracle.function().is_some() || !operands.are_finite() || !self.roughly(operands).is_nan() {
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
            let is_number = |truth| !matches!(truth, Truth::Special(value) if value.is_nan());
            !matches!(self.estimate(near), Estimate::Definite(_)) && self.truth(near).is_some_and(is_number)
        };
        let floats = (0..operands.len()).filter(|&position| self.ulp_oracle.leaves[position].ty.is_float());
        let nearest = Vec::from_iter(floats.flat_map(moved).filter(has_value));
        !nearest.is_empty() && nearest.iter().all(|near| self.settle(near, actual).is_right)
    }

    /// The specification's "Edge Case Behavior in Flush to Zero Mode".
    fn flushing_allows(&self, operands: &Operands, actual: u64) -> bool {
        let (fast_math, result) = (self.setting.fast_math, self.ulp_oracle.result);
        let is_zero = fast_math.flushes_in(result) && value_of(result, actual) == 0.0;
        if is_zero && self.may_be_subnormal(operands) {
            return true;
        }
        let mut variants = vec![*operands];
        for (position, leaf) in self.ulp_oracle.leaves.iter().enumerate() {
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
            let Screening { measure, is_sure, .. } = self.screen(variant, actual);
            let is_right = if is_sure { measure.is_right } else { self.settle(variant, actual).is_right };
            is_right || !self.admits(variant) || (is_zero && self.may_be_subnormal(variant))
        })
    }

    /// Whether some result that is allowed is subnormal before it is rounded.
    fn may_be_subnormal(&self, operands: &Operands) -> bool {
        let (format, estimate) = (self.format(), self.estimate(operands));
        let size = match estimate {
            Estimate::Definite(definite) => return format.is_subnormal(definite.value()),
            Estimate::Near { value, doubt } if value.abs() - doubt > 2.0 * format.least_normal() => return false,
            Estimate::Near { .. } => match self.truth(operands) {
                Some(Truth::Real(truth)) if !truth.is_zero() => truth.abs(),
                _ => return false,
            },
        };
        let equivalence = if let Bound::Ulps(ulps) = self.bound(operands) { ulps * format.ulp(0.0) } else { 0.0 };
        size < Real::of(format.least_normal() + equivalence, 64)
    }

    /// The bits of the least and the greatest right result around the nearest one.
    pub fn allowed_range(&self, operands: &Operands) -> [u64; 2] {
        let (ty, format, nearest) = (self.ulp_oracle.result, self.format(), self.nearest(operands));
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

//! Finds the line at which the error of a wrong float arises or grows, and why.
//!
//! Each step of a traced run gets a [`Shadow`], which is its value had nothing been rounded. A step's error is partly its
//! own and partly inherited from its operands. Following the greater part back from the result leads to the step where the
//! error began, and passes the step where it grew most. A cause is named only if the result's shadow is right, since
//! otherwise rounding is not what made it wrong.

use clarith_arith::float::{Format, Rounding, Shadow, error_in_words};
use clarith_arith::ops::Family;
use clarith_arith::{Type, Value};
use clarith_ptx::Place;

use super::replay::{StepResults, TracedStep, holds, number};
use super::{Failure, Trace, Tracer};
use crate::report::RoundingError;

/// A longer run is not given shadows.
const MAX_STEPS: usize = 2048;
/// A step that multiplies a relative error by this much is named for it.
const LEAST_GROWTH: f64 = 8.0;
/// No rounding to nearest, and no function of usual accuracy, is off by this many times the gap above 1.
const GROSS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum CauseKind {
    #[strum(to_string = "cancellation")]
    Cancellation,
    #[strum(to_string = "magnified error")]
    Magnification,
    #[strum(to_string = "overflow inside")]
    Overflow,
    #[strum(to_string = "underflow inside")]
    Underflow,
    #[strum(to_string = "flushed subnormal")]
    Flush,
    #[strum(to_string = "rounded twice")]
    SecondRounding,
    #[strum(to_string = "fast intrinsic")]
    FastIntrinsic,
    #[strum(to_string = "built-in outside its bound")]
    OutsideBound,
    #[strum(to_string = "fused product")]
    FusedProduct,
    #[strum(to_string = "NaN lost")]
    NanLost,
    #[strum(to_string = "NaN made")]
    NanMade,
    /// This and the next say little, so a pattern in the results is preferred to them.
    #[strum(to_string = "rounding")]
    Rounding,
    #[strum(to_string = "not a rounding error")]
    NotRounding,
}

#[derive(Clone, Debug)]
pub struct TracedCause {
    pub kind: CauseKind,
    pub place: Option<Place>,
    /// What happened in this run, in sentences.
    pub evidence: String,
}

impl TracedCause {
    fn at(step: &TracedStep, kind: CauseKind, rest: impl AsRef<str>) -> Self {
        let evidence = format!("{} gave {}{}", step.expression(), step.result.decimal(), rest.as_ref());
        Self { kind, place: Some(step.place.clone()), evidence }
    }
}

struct Shadows<'a> {
    steps: &'a [TracedStep],
    /// What each step gave. A fused product is not rounded.
    values: Vec<Shadow>,
    shadows: Vec<Shadow>,
}

impl<'a> Shadows<'a> {
    fn of(steps: &'a [TracedStep]) -> Self {
        let mut all = Self { steps, values: Vec::new(), shadows: Vec::new() };
        for (at, step) in steps.iter().enumerate() {
            let own = Shadow::of(step.number());
            all.values.push(if step.is_fused { all.exact(at, |_| true).unwrap_or(own.clone()) } else { own.clone() });
            all.shadows.push(all.exact(at, |_| false).unwrap_or(own));
        }
        all
    }

    fn operand(&self, at: usize, position: usize, is_actual: bool) -> Shadow {
        let operand = &self.steps[at].operands[position];
        let Some(origin) = operand.origin else { return Shadow::of(number(&operand.value)) };
        let own = &(if is_actual { &self.values } else { &self.shadows })[origin];
        if number(&operand.value).is_sign_negative() == self.steps[origin].number().is_sign_negative() {
            own.clone()
        } else {
            own.negated()
        }
    }

    /// The step's result without its own rounding. Each operand is its shadow, unless its position `is_actual`.
    fn exact(&self, at: usize, is_actual: impl Fn(usize) -> bool) -> Option<Shadow> {
        let operands =
            (0..self.steps[at].operands.len()).map(|position| self.operand(at, position, is_actual(position)));
        Some(Shadow::after(self.steps[at].operation?, &Vec::from_iter(operands)))
    }

    fn relative_error(&self, at: usize) -> f64 {
        self.values[at].distance(&self.shadows[at], &self.shadows[at])
    }

    /// The earlier step that most of this one's error comes from. `None` if most of it is its own.
    fn source_of_error(&self, at: usize) -> Option<usize> {
        let (shadow, local) = (&self.shadows[at], self.exact(at, |_| true)?);
        let unit = if shadow.is_zero() { &local } else { shadow };
        let (own, inherited) = (self.values[at].distance(&local, unit), local.distance(shadow, unit));
        // If exact terms give the same sum, its rounding would have lost as much anyway.
        let (step, ty) = (&self.steps[at], self.steps[at].result.ty);
        let is_nearest = ty.is_float()
            && step.is_sum()
            && step.number().is_normal()
            && !step.is_fused
            && shadow.rounded(ty) == step.number();
        (inherited > 0.0 && inherited >= own && !is_nearest).then_some(())?;
        let effect = |position: usize| {
            let origin = self.steps[at].operands[position].origin?;
            Some((self.exact(at, |it| it == position)?.distance(shadow, unit), self.relative_error(origin), origin))
        };
        let effects = (0..self.steps[at].operands.len()).filter_map(effect);
        effects
            .max_by(|left, right| left.0.total_cmp(&right.0).then(left.1.total_cmp(&right.1)))
            .map(|(.., origin)| origin)
    }

    /// Whether some comparison would have gone the other way without rounding.
    fn has_turned_comparison(&self) -> bool {
        let is_turned = |(at, step): (usize, &TracedStep)| {
            let side = |position| self.operand(at, position, false).rounded(Type::Double);
            step.relation.is_some_and(|relation| holds(relation, side(0), side(1)) != (step.result.word() == 1))
        };
        self.steps.iter().enumerate().any(is_turned)
    }

    /// The cause of an error that the step at `last` has.
    fn cause_of_error(&self, last: usize) -> Option<TracedCause> {
        let path = Vec::from_iter(std::iter::successors(Some(last), |&at| self.source_of_error(at)));
        let (start, first) = (*path.last()?, &self.steps[*path.last()?]);
        // The last rounding is no fault by itself, even where it overflows.
        let rounded_again = || self.second_rounding(start, last).filter(|_| start == last);
        if let Some(cause) = rounded_again().or_else(|| self.gross_error(start)) {
            return Some(cause);
        }
        let growth = |pair: &&[usize]| self.relative_error(pair[0]) / self.relative_error(pair[1]);
        let fastest = path
            .windows(2)
            .filter(|it| growth(it) >= LEAST_GROWTH)
            .max_by(|left, right| growth(left).total_cmp(&growth(right)));
        if let Some(&[at, before]) = fastest {
            let (step, [was, is]) = (&self.steps[at], [before, at].map(|it| self.relative_error(it)));
            let grows = match is {
                ..1e30 => format!("a relative error of {} becomes {}", error_in_words(was), error_in_words(is)),
                _ => format!("a relative error of {} is all that is left", error_in_words(was)),
            };
            let is_sum = step.is_sum() || step.operation.is_some_and(|it| matches!(it.family, Family::Fused));
            let (kind, why) = match is_sum {
                true => (CauseKind::Cancellation, "The terms nearly cancel"),
                false => (CauseKind::Magnification, "It is sensitive to its operand here"),
            };
            return Some(TracedCause::at(
                step,
                kind,
                format!(". {why}, so {grows}. That error began with `{}` at {}.", first.name, first.place),
            ));
        }
        let error = self.values[start].distance(&self.exact(start, |_| true)?, &self.values[start]);
        self.second_rounding(start, last).or_else(|| {
            let rest = format!(
                ", with a relative error of {}. No step loses more, and none magnifies it.",
                error_in_words(error)
            );
            let kind = if first.is_fast { CauseKind::FastIntrinsic } else { CauseKind::Rounding };
            (error > 0.0).then(|| TracedCause::at(first, kind, rest))
        })
    }

    /// A step's own error, if it is more than the rounding of a normal number.
    fn gross_error(&self, at: usize) -> Option<TracedCause> {
        let (step, exact) = (&self.steps[at], self.exact(at, |_| true)?);
        let (ty, result) = (step.result.ty, step.number());
        let format = ty.is_float().then(|| Format::of(ty))?;
        let (nearest, error) = (exact.rounded(ty), self.values[at].distance(&exact, &exact));
        let not_nearest = format!(", not {}", Value::new(ty, format.nearest(nearest)).decimal());
        let is_subnormal = |it: &Value| it.ty.is_float() && Format::of(it.ty).is_subnormal(number(it));
        let flushed = |it: &Value| Shadow::of(if is_subnormal(it) { 0.0 } else { number(it) });
        let without_subnormals = Shadow::after(step.operation?, &Vec::from_iter(step.arguments().iter().map(flushed)));
        let is_flushed = (result == 0.0 && format.is_subnormal(nearest))
            || (result != nearest && self.values[at].distance(&without_subnormals, &without_subnormals) < error / 16.0);
        let (kind, rest) = match step.answer.as_ref().map(|it| it.measure.is_right) {
            Some(false) => (CauseKind::OutsideBound, format!("{not_nearest}, and does so when it is run alone.")),
            _ if error <= GROSS * format.epsilon() => return None,
            _ if exact.is_finite() && !nearest.is_finite() && format.nearest(result) == format.nearest(nearest) => {
                (CauseKind::Overflow, format!(", since its true value is too large for a {ty}."))
            }
            // Rounding toward zero also gives zero for a number below the least subnormal.
            _ if is_flushed && (result != 0.0 || exact.rounded(Type::Double).abs() >= format.value(1)) => {
                (CauseKind::Flush, format!("{not_nearest}, since a subnormal was taken for zero."))
            }
            _ if nearest.abs() < format.least_normal() && result == nearest => {
                (CauseKind::Underflow, format!(", since its true value is too small for a {ty} to keep its digits."))
            }
            _ if step.is_fast && !result.is_finite() => {
                (CauseKind::FastIntrinsic, format!("{not_nearest}. These operands are outside its range."))
            }
            _ if step.is_fast => {
                (CauseKind::FastIntrinsic, format!("{not_nearest}. It is no more accurate on these operands."))
            }
            _ => return None,
        };
        Some(TracedCause::at(step, kind, rest))
    }

    /// The step at `start` is a conversion that rounds, and either a later step rounds again or an earlier one has.
    fn second_rounding(&self, start: usize, last: usize) -> Option<TracedCause> {
        let step = &self.steps[start];
        let encoding = step.operation?.function()?.encoding().filter(|it| it.rounding == Rounding::NearestEven)?;
        let result = self.steps[last].result.ty;
        if start != last && !encoding.format().holds(Format::of(result)) {
            return Some(TracedCause::at(
                step,
                CauseKind::SecondRounding,
                format!(", and so lost digits that a {result} could have kept."),
            ));
        }
        let mut before = std::iter::successors(step.operands[0].origin, |&at| self.source_of_error(at));
        let earlier = &self.steps[before.find(|&at| self.source_of_error(at).is_none())?];
        let rest = format!(
            ". `{}` at {} had rounded that operand already, and it was not quite a tie before.",
            earlier.name, earlier.place
        );
        (self.shadows[start].rounded(step.result.ty) != step.number())
            .then(|| TracedCause::at(step, CauseKind::SecondRounding, rest))
    }
}

/// For each step that gives a float, how far that is from its shadow. A long run has none.
pub fn rounding_errors(steps: &[TracedStep]) -> Vec<Option<RoundingError>> {
    let shadows = Shadows::of(if steps.len() <= MAX_STEPS { steps } else { &[] });
    let error = |(at, step): (usize, &TracedStep)| {
        let unrounded = shadows.shadows[at].rounded(Type::Double);
        let digits = if step.result.ty == Type::Double { 16 } else { 8 };
        let unrounded = format!("{:?}", format!("{unrounded:.digits$e}").parse().unwrap_or(unrounded));
        step.result
            .ty
            .is_float()
            .then(|| RoundingError { relative: shadows.relative_error(at).min(f64::MAX), unrounded })
    };
    shadows.steps.iter().enumerate().map(error).collect()
}

impl Trace {
    /// The step that took a NaN and gave something else. A comparison counts only if no other step does.
    fn losing_nan(&self) -> Option<TracedCause> {
        let loses =
            |step: &&TracedStep| step.operands.iter().any(|it| number(&it.value).is_nan()) && !step.number().is_nan();
        let step = self.steps.iter().filter(loses).min_by_key(|step| step.relation.is_some())?;
        let evidence = "A NaN is compared here, and the function goes on as if it were a number.".into();
        let cause = TracedCause::at(step, CauseKind::NanLost, ", so the NaN did not reach the result.");
        Some(if step.relation.is_some() { TracedCause { evidence, ..cause } } else { cause })
    }

    /// The step at which a NaN result first became one, by the rules of IEEE 754.
    fn making_nan(&self, last: usize) -> Option<TracedCause> {
        let nan_operand = |&at: &usize| self.steps[at].operands.iter().find(|it| number(&it.value).is_nan())?.origin;
        let step = &self.steps[std::iter::successors(Some(last), nan_operand).last()?];
        let makes_one = step.number().is_nan() && step.operands.iter().all(|it| !number(&it.value).is_nan());
        makes_one.then(|| TracedCause::at(step, CauseKind::NanMade, ", since that has no value."))
    }
}

impl Tracer {
    /// A run that gives the device's wrong result, or else one that is wrong too. With it comes the like run in which no
    /// product is fused, if that is another.
    pub(super) fn telling_run(&self, failure: Failure) -> Option<(Trace, Option<Trace>)> {
        let mut wrong = None;
        for results in [StepResults::Nearest, StepResults::Inexact, StepResults::Device] {
            let mut runs = self.runs(failure.operands, results)?;
            let is_exact = runs[0].steps.iter().all(|step| !step.is_inexact);
            match runs.iter().position(|run| self.repeats(run, failure)) {
                Some(at) => return Some((runs.remove(at), runs.into_iter().next().filter(|_| at > 0))),
                None if runs.iter().all(|run| !run.is_right) => wrong = Some((runs.remove(0), None)),
                None => {}
            }
            if wrong.is_some() && (is_exact || results == StepResults::Inexact) {
                break;
            }
        }
        wrong
    }

    pub fn cause(&self, failure: Failure) -> Option<TracedCause> {
        let (trace, unfused) = self.telling_run(failure).filter(|(trace, _)| trace.steps.len() <= MAX_STEPS)?;
        let decoded = |value: &Value| self.test_call.oracle.spec.postcondition(failure.result).decoded(value);
        let (ty, expected) = (decoded(failure.expected).ty, Shadow::of(number(&decoded(failure.expected))));
        let error_of = |trace: &Trace| {
            Shadow::of(number(&decoded(&trace.outputs[&failure.result]))).distance(&expected, &Shadow::of(1.0))
        };

        let is_stepwise = !self.test_call.oracle.spec.is_judged_in_ulps();
        if let Some(unfused) =
            unfused.filter(|it| it.is_right && (is_stepwise || 16.0 * error_of(it) < error_of(&trace)))
        {
            let (apart, fused) = trace.first_unlike(&unfused)?;
            let rest = format!(
                ", since the product in it was not rounded. Without that fusing it gives {}.",
                apart.result.decimal()
            );
            return Some(TracedCause::at(fused, CauseKind::FusedProduct, rest));
        }
        if number(&decoded(failure.expected)).is_nan() {
            return trace.losing_nan();
        }
        let (last, shadows) = (*trace.origins.get(&failure.result)?, Shadows::of(&trace.steps));
        let is_negated = trace.steps[last].result.word() != trace.outputs[&failure.result].word() && ty.is_float();
        let [value, shadow] = [&shadows.values, &shadows.shadows]
            .map(|it| if is_negated { it[last].negated() } else { it[last].clone() });
        let rounded = Shadow::of(shadow.rounded(if ty.is_float() { ty } else { Type::Double }));
        let (error, left) = (error_of(&trace), rounded.distance(&expected, &Shadow::of(1.0)));
        if left == 0.0 || (left.is_finite() && 4.0 * left < error) {
            return shadows.cause_of_error(last).filter(|_| error > 0.0);
        }
        let is_faithful = 4.0 * value.distance(&rounded, &Shadow::of(1.0)) < error
            && !shadows.has_turned_comparison()
            && trace.unknown_function.is_none();
        let evidence = "The function is as wrong when none of its steps is rounded, so a constant, an operator or a branch is at fault.";
        let not_rounding = || TracedCause { kind: CauseKind::NotRounding, place: None, evidence: evidence.into() };
        trace.making_nan(last).or_else(|| (is_faithful && !is_stepwise).then(not_rounding))
    }
}

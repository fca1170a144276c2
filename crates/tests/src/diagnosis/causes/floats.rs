//! The usual ways in which a function of floats goes wrong.

use std::cell::OnceCell;

use clarith_arith::expr::Step;
use clarith_arith::float::{self, Format, Rounding};
use clarith_arith::ops::{EvaluatedColumn, Family, Strategy};
use clarith_arith::ulp::Bound;
use clarith_arith::{Batch, Contract, Oracle, Spec, Type, Value};
use clarith_lang::opencl;
use strum::VariantArray;

use super::call::FailedCall;
use super::cause::{Cause, Specificity};
use super::general::constant_result;
use crate::sweep::Mismatch;

/// An error of this many times its bound is a fault of some kind, and not a mere lack of digits.
const GROSS: f64 = 16.0;

pub fn causes(failed: &[&FailedCall]) -> Vec<Cause> {
    let mut causes = vec![
        cause("wrong sign of zero", "The result is zero, with the other sign.", |it| it.is_zero_for_zero()),
        cause("wrong sign", "The result is right but for its sign.", |it| {
            it.expected != 0.0 && it.actual == -it.expected && (!it.is_large_angle() || it.is_edge())
        }),
        // This and "edge case" also apply to an integer result, such as that of a comparison.
        Cause::new("flushed subnormal", "A subnormal operand or result was taken for zero.", |call| {
            FloatCall::new(call).is_flushed()
        }),
        cause(
            "double rounding",
            "The result was rounded to a wider format first, which hid that it was not quite a tie.",
            |it| !it.expected.is_nan() && it.rounded_twice().is_some_and(|value| it.gave(value)),
        ),
        cause(
            "product rounded first",
            "The product was rounded before the addition, so this is not a fused operation.",
            |it| {
                let unfused = |[a, b, c]: [f64; 3]| it.format.value(it.format.nearest(a * b)) + c;
                !it.expected.is_nan() && it.fma_operands().is_some_and(|operands| it.gave(unfused(operands)))
            },
        ),
        cause(
            "steps not rounded",
            "The result is the formula's real value, rounded once. OpenCL C may fuse a product and a sum; to allow that, pass --ulps.",
            |it| it.is_rounded_only_once(),
        ),
    ];
    causes.extend(Rounding::VARIANTS.iter().map(|&rounding| {
        let explanation = "The result is right for that rounding mode, which is not the one that is due.";
        Cause::systematic(format!("rounded {rounding}"), explanation, move |call| {
            let checker = call.oracle.ulp_checker(call.result)?;
            checker.rounded(&checker.row(call.operands), rounding)
        })
    }));
    causes.extend([
        Cause::new(
            "edge case",
            "For a zero, an infinity, a NaN, a pole or an operand outside the domain, one result is prescribed.",
            |call| {
                let it = FloatCall::new(call);
                it.is_edge() && it.expected != -it.actual && !it.is_flushed()
            },
        ),
        cause(
            "range reduction fails",
            "The error grows with the angle, as when multiples of π are taken off with too few of its digits.",
            |it| {
                let (angle, epsilon) = (it.greatest_operand(), it.format.epsilon());
                let is_too_far_off =
                    it.error() > 8.0 * epsilon * angle * (1.0 + it.expected * it.expected) && angle < 0.1 / epsilon;
                it.is_large_angle() && it.is_gross() && !is_too_far_off
            },
        ),
        cause("overflow inside", "The result is in range, but it looks as if a value on the way to it was not.", |it| {
            it.overflows_inside()
        }),
        cause(
            "underflow inside",
            "The result is in range, but it looks as if a value on the way to it became too small.",
            |it| it.underflows_inside(),
        ),
        cause(
            "cancellation",
            "The result is small, and its error is that of a larger number, as when two nearly equal ones are subtracted.",
            |it| it.has_error_of_larger_number() && !(it.is_flushed() || it.underflows_inside() || it.overflows_inside()),
        ),
        cause(
            "subnormal mishandled",
            "An operand or the result is subnormal, and the answer is neither right nor flushed.",
            |it| {
                let differs = !it.expected.is_nan() && it.expected != it.actual;
                it.has_subnormal() && (!it.is_near() || it.allowed_ulps() == 1.0) && differs && !it.is_flushed()
            },
        ),
        cause("NaN for a number", "The function has a value here.", |it| {
            it.actual.is_nan() && !it.is_edge() && it.greatest_operand() <= 1.0
        }),
        cause("off by one ulp", "The result is the neighbour of the correctly rounded one.", |it| {
            let (expected, actual) = (&it.mismatch.expected.value, &it.mismatch.actual.value);
            it.allowed_ulps() == 1.0 && float::ulps_apart(actual.ty, expected.word(), actual.word()) == 1
        })
        .with_specificity(Specificity::Vague),
        cause("past the bound", "The error is past the bound, and has none of the usual causes.", |it| {
            it.error() > 0.0 && it.error() <= it.expected.abs() / 4.0 + it.format.ulp(0.0) * GROSS * it.allowed_ulps()
        })
        .with_specificity(Specificity::Vague),
    ]);
    // Many faults turn all tiny or huge results into the same zero or infinity, so those do not count here.
    let is_moderate = |value: &Value| !value.ty.is_float() || (0.01..100.0).contains(&number(value).abs());
    let moderate = failed.iter().copied().filter(|call| is_moderate(&call.mismatch.expected.value));
    causes.extend(constant_result(&Vec::from_iter(moderate)));
    causes
}

/// A cause that applies only where the result is a float.
fn cause(name: &str, explanation: &str, matches: fn(&FloatCall) -> bool) -> Cause {
    Cause::new(name, explanation, move |call| call.expected.ty.is_float() && matches(&FloatCall::new(call)))
}

/// NaN for an integer.
fn number(value: &Value) -> f64 {
    if value.ty.is_float() { float::widen(value.ty, value.word()) } else { f64::NAN }
}

/// A failed call, with its floats widened to `f64`.
struct FloatCall<'a> {
    oracle: &'a Oracle,
    mismatch: &'a Mismatch,
    /// The result's format.
    format: Format,
    /// Only those that are floats.
    operands: Vec<f64>,
    expected: f64,
    actual: f64,
    allowed_ulps: OnceCell<f64>,
}

impl<'a> FloatCall<'a> {
    fn new(FailedCall { context, mismatch, .. }: &FailedCall<'a>) -> Self {
        Self {
            oracle: context.oracle,
            mismatch,
            format: Format::of(mismatch.expected.value.ty),
            operands: mismatch.operands.values().filter(|it| it.ty.is_float()).map(number).collect(),
            expected: number(&mismatch.expected.value),
            actual: number(&mismatch.actual.value),
            allowed_ulps: OnceCell::new(),
        }
    }

    fn is_right_under(&self, oracle: &Oracle, actual: &Value) -> bool {
        oracle.allows(self.mismatch.expected.name, &self.mismatch.operands, &self.mismatch.expected.value, actual)
    }

    /// Whether the actual result is `value`, once that is rounded.
    fn gave(&self, value: f64) -> bool {
        float::same(self.mismatch.actual.value.ty, self.format.nearest(value), self.mismatch.actual.value.word())
    }

    /// Whether the specification prescribes the result outright, as for an infinity or a pole.
    fn is_edge(&self) -> bool {
        let checker = self.oracle.ulp_checker(self.mismatch.expected.name);
        checker.map_or(self.operands.iter().any(|it| !it.is_finite()), |it| {
            it.is_edge_case(&it.row(&self.mismatch.operands))
        })
    }

    fn has_subnormal(&self) -> bool {
        let is_subnormal = |it: &Value| it.ty.is_float() && Format::of(it.ty).is_subnormal(number(it));
        self.mismatch.operands.values().chain([&self.mismatch.expected.value]).any(is_subnormal)
    }

    /// Besides operands and results, some devices flush the product in an `fma`, or a result that would have rounded up to a normal number.
    fn is_flushed(&self) -> bool {
        let flushing = Oracle { fast_math: self.oracle.fast_math.flushing(), ..self.oracle.clone() };
        let lost_product =
            || self.fma_operands().is_some_and(|[a, b, c]| self.format.is_subnormal(a * b) && self.gave(c));
        let is_lost = self.actual == 0.0 && self.expected != 0.0 && self.expected.abs() <= self.format.least_normal();
        !self.is_zero_for_zero()
            && (is_lost || lost_product() || self.is_right_under(&flushing, &self.mismatch.actual.value))
    }

    /// `None` unless the formula is a single `fma`.
    fn fma_operands(&self) -> Option<[f64; 3]> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        self.operands[..].try_into().ok().filter(|_| matches!(operation.family, Family::Fused))
    }

    /// An operation's strategy for operands also tells what kind of function it is.
    fn has_operation_with(&self, strategies: &[Strategy]) -> bool {
        self.oracle.spec.formula.operations().any(|(operation, _)| strategies.contains(&operation.strategy))
    }

    fn greatest_operand(&self) -> f64 {
        self.operands.iter().fold(0.0, |greatest, it| it.abs().max(greatest))
    }

    /// Whether some step of the formula, done in its own type, turns normal operands into a result that `is_such`.
    fn has_step(&self, is_such: impl Fn(f64) -> bool) -> bool {
        let (spec, mut found) = (&self.oracle.spec, false);
        let mut observe = |step: Step| {
            let value = |column: &EvaluatedColumn| float::widen(step.operation.ty, column.numbers.small()[0] as u64);
            let is_of_floats =
                step.operation.ty.is_float() && step.operation.rounds() && step.operation.strategy != Strategy::Sum;
            found |=
                is_of_floats && is_such(value(step.results)) && step.arguments.iter().all(|it| value(it).is_normal());
        };
        if spec.formula.operations().nth(1).is_some() {
            spec.postcondition(self.mismatch.expected.name).reference.evaluate_by_steps(
                &Batch::of([&self.mismatch.operands]),
                false,
                &mut observe,
            );
        }
        found
    }

    /// The result of an `fma` or a conversion in the next wider format.
    fn rounded_twice(&self) -> Option<f64> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        let first = self.mismatch.operands.values().next()?;
        let once = match self.fma_operands() {
            Some([a, b, c]) => a.mul_add(b, c),
            None if !operation.is_conversion() => return None,
            None if first.ty.is_float() => self.operands[0],
            None => first.ty.number(first.word()) as f64,
        };
        Some(if self.mismatch.actual.value.ty == Type::Half { f64::from(once as f32) } else { once })
    }

    /// Whether the result is the formula's real value rounded once, where each step should have been rounded.
    fn is_rounded_only_once(&self) -> bool {
        let Spec { formula, contract, .. } = &*self.oracle.spec;
        let real =
            || Spec::new(formula.clone(), Contract { ulps: Some(0.5), ..contract.clone() }, opencl::error_bound).ok();
        let spec = (!self.oracle.spec.is_judged_in_ulps() && self.actual.is_finite()).then(real).flatten();
        spec.is_some_and(|spec| self.is_right_under(&Oracle::new(spec), &self.mismatch.actual.value))
    }

    fn error(&self) -> f64 {
        (self.actual - self.expected).abs()
    }

    /// The bound on the error, and at least 1.
    fn allowed_ulps(&self) -> f64 {
        *self.allowed_ulps.get_or_init(|| {
            let checker = self.oracle.ulp_checker(self.mismatch.expected.name);
            match checker.map(|it| it.bound(&it.row(&self.mismatch.operands))) {
                Some(Bound::Ulps(ulps)) => ulps.max(1.0),
                _ => 1.0,
            }
        })
    }

    fn is_near(&self) -> bool {
        self.error() <= GROSS * self.allowed_ulps() * self.format.ulp(self.expected)
    }

    fn is_gross(&self) -> bool {
        self.expected.is_finite() && !self.is_near() && !self.is_edge()
    }

    fn is_zero_for_zero(&self) -> bool {
        self.expected == 0.0 && self.actual == 0.0
    }

    /// Whether the formula is trigonometric, and an operand needs range reduction.
    fn is_large_angle(&self) -> bool {
        self.has_operation_with(&[Strategy::Angle, Strategy::HalfTurns]) && self.greatest_operand() > 1.0
    }

    fn overflows_inside(&self) -> bool {
        let size = self.greatest_operand();
        let has_huge_squares = size > self.format.greatest().sqrt() / 2.0
            && (self.actual == 0.0 || self.has_operation_with(&[Strategy::Length]));
        !self.is_large_angle()
            && self.is_gross()
            && ((!self.actual.is_finite() && size > 1.0) || has_huge_squares || self.has_step(f64::is_infinite))
    }

    fn underflows_inside(&self) -> bool {
        let least = self.format.least_normal();
        let has_tiny_squares =
            self.has_operation_with(&[Strategy::Length]) && self.greatest_operand() < least.sqrt() * 2.0;
        self.is_gross() && self.expected.abs() >= least && (has_tiny_squares || self.has_step(|it| it.abs() < least))
    }

    /// Whether the error is gross for the result, yet about one last place of the largest value on the way to it.
    fn has_error_of_larger_number(&self) -> bool {
        let (size, epsilon) = (self.greatest_operand(), self.format.epsilon());
        let largest = if self.has_operation_with(&[Strategy::Product]) { size * size } else { size }.max(size).max(1.0);
        !self.is_large_angle()
            && self.is_gross()
            && self.error() <= 4.0 * epsilon * largest
            && (self.actual == 0.0 || self.error() >= epsilon * size.min(1.0) / 256.0)
    }
}

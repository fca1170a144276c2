//! The usual ways in which a function of floats goes wrong.

use clarith_arith::expr::Step;
use clarith_arith::float::{self, Format, Rounding, UlpMeasurement, ulps_in_words};
use clarith_arith::ops::{Evaluated, Family, Strategy};
use clarith_arith::{Batch, Contract, Name, Oracle, Spec, Tuple, Type, Value};
use strum::VariantArray;

use crate::harness::CallResult;
use crate::sweep::Mismatch;

/// An error of so many times its bound is a fault of some kind, and no mere lack of digits.
const GROSS: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatCause {
    ZeroSign,
    Sign,
    Flushed,
    DoubleRounding,
    NotFused,
    Fused,
    Rounded(Rounding),
    EdgeCase,
    RangeReduction,
    OverflowInside,
    UnderflowInside,
    Cancellation,
    SubnormalWrong,
    NotANumber,
    OneUlp,
    Inaccurate,
}

use FloatCause::*;

pub fn concern(spec: &Spec) -> bool {
    spec.formula.nodes().any(|node| node.ty.is_float())
}

/// Neither tiny nor huge. Many faults turn all of those into the same zero or infinity.
pub fn is_ordinary(value: &Value) -> bool {
    !value.ty.is_float() || (0.01..100.0).contains(&float::widen(value.ty, value.word()).abs())
}

/// The result, had the last step rounded in this way.
pub fn rounded(oracle: &Oracle, name: Name, operands: &Tuple, rounding: Rounding) -> Option<Value> {
    let checker = oracle.ulp_checker(name)?;
    checker.rounded(&checker.row(operands), rounding)
}

/// What came and what was expected, with the error where that says more.
pub fn outcome(oracle: &Oracle, operands: &Tuple, expected: &CallResult, actual: &CallResult) -> Option<String> {
    let checker = oracle.ulp_checker(expected.name).filter(|_| actual.guard_violation.is_none())?;
    let UlpMeasurement { ulps, allowed, .. } = checker.measure(&checker.row(operands), actual.value.word());
    let excess = ulps.zip(allowed).filter(|(ulps, allowed)| ulps.is_finite() && ulps > allowed && *allowed > 0.5);
    let excess = excess
        .map(|(ulps, allowed)| format!(": {} ulps, and the bound is {}", ulps_in_words(ulps), ulps_in_words(allowed)));
    Some(format!("gave {}, not {}{}", actual.value.decimal(), expected.value.decimal(), excess.unwrap_or_default()))
}

/// A wrong result, as numbers.
struct Case<'a> {
    oracle: &'a Oracle,
    mismatch: &'a Mismatch,
    format: Format,
    /// Those that are floats.
    operands: Vec<f64>,
    expected: f64,
    actual: f64,
}

impl FloatCause {
    /// From the most telling to the least.
    pub fn all() -> impl Iterator<Item = Self> {
        let gross =
            [EdgeCase, RangeReduction, OverflowInside, UnderflowInside, Cancellation, SubnormalWrong, NotANumber];
        let first = [ZeroSign, Sign, Flushed, DoubleRounding, NotFused, Fused].into_iter();
        first.chain(Rounding::VARIANTS.iter().copied().map(Rounded)).chain(gross).chain([OneUlp, Inaccurate])
    }

    pub fn describe(self) -> (String, String) {
        let (name, explanation) = match self {
            Rounded(rounding) => {
                return (
                    format!("rounded {rounding}"),
                    "The result is right for that rounding mode, which is not the one that is due.".into(),
                );
            }
            ZeroSign => ("wrong sign of zero", "The result is zero, with the other sign."),
            Sign => ("wrong sign", "The result is right but for its sign."),
            Flushed => ("flushed subnormal", "A subnormal operand or result was taken for zero."),
            DoubleRounding => (
                "double rounding",
                "The result was rounded to a wider format first, which hid that it was not quite a tie.",
            ),
            NotFused => (
                "product rounded first",
                "The product was rounded before the addition, so this is not a fused operation.",
            ),
            Fused => (
                "steps not rounded",
                "The result is the formula's real value, rounded once. OpenCL C may fuse a product and a sum; to allow that, pass --ulps.",
            ),
            EdgeCase => (
                "edge case",
                "For a zero, an infinity, a NaN, a pole or an operand outside the domain, one result is prescribed.",
            ),
            RangeReduction => (
                "range reduction fails",
                "The error grows with the angle, as when multiples of π are taken off with too few of its digits.",
            ),
            OverflowInside => {
                ("overflow inside", "The result is in range, but it looks as if a value on the way to it was not.")
            }
            UnderflowInside => (
                "underflow inside",
                "The result is in range, but it looks as if a value on the way to it became too small.",
            ),
            Cancellation => (
                "cancellation",
                "The result is small, and its error is that of a larger number, as when two nearly equal ones are subtracted.",
            ),
            SubnormalWrong => (
                "subnormal mishandled",
                "An operand or the result is subnormal, and the answer is neither right nor flushed.",
            ),
            NotANumber => ("NaN for a number", "The function has a value here."),
            OneUlp => ("off by one ulp", "The result is the neighbour of the correctly rounded one."),
            Inaccurate => ("past the bound", "The error is past the bound, and has none of the usual causes."),
        };
        (name.into(), explanation.into())
    }

    pub fn explains(self, oracle: &Oracle, mismatch: &Mismatch) -> bool {
        let ty = mismatch.expected.value.ty;
        let number = |value: &Value| if value.ty.is_float() { float::widen(value.ty, value.word()) } else { f64::NAN };
        let operands = mismatch.operands.values().filter(|it| it.ty.is_float()).map(number).collect();
        let [expected, actual] = [&mismatch.expected, &mismatch.actual].map(|reading| number(&reading.value));
        let case = Case { oracle, mismatch, format: Format::of(ty), operands, expected, actual };
        match self {
            Flushed => case.is_flushed(),
            EdgeCase => case.is_edge() && !(ty.is_float() && expected == -actual) && !case.is_flushed(),
            _ => ty.is_float() && case.shows(self),
        }
    }
}

impl Case<'_> {
    fn is_right_under(&self, oracle: &Oracle, actual: &Value) -> bool {
        oracle.allows(self.mismatch.expected.name, &self.mismatch.operands, &self.mismatch.expected.value, actual)
    }

    fn is(&self, value: f64) -> bool {
        float::same(self.mismatch.actual.value.ty, self.format.nearest(value), self.mismatch.actual.value.word())
    }

    fn is_edge(&self) -> bool {
        let checker = self.oracle.ulp_checker(self.mismatch.expected.name);
        checker.map_or(self.operands.iter().any(|it| !it.is_finite()), |it| {
            it.is_edge_case(&it.row(&self.mismatch.operands))
        })
    }

    fn has_subnormal(&self) -> bool {
        let is_subnormal =
            |it: &Value| it.ty.is_float() && Format::of(it.ty).is_subnormal(float::widen(it.ty, it.word()));
        self.mismatch.operands.values().chain([&self.mismatch.expected.value]).any(is_subnormal)
    }

    /// Some flush a product, or a result that would have rounded up to a normal number.
    fn is_flushed(&self) -> bool {
        let flushing = Oracle { fast_math: self.oracle.fast_math.flushing(), ..self.oracle.clone() };
        let lost_product = || self.fused().is_some_and(|[a, b, c]| self.format.is_subnormal(a * b) && self.is(c));
        let is_lost = self.actual == 0.0 && self.expected != 0.0 && self.expected.abs() <= self.format.least_normal();
        let is_zero_sign = self.expected == 0.0 && self.actual == 0.0;
        !is_zero_sign && (is_lost || lost_product() || self.is_right_under(&flushing, &self.mismatch.actual.value))
    }

    /// The operands, if it is just an `fma`.
    fn fused(&self) -> Option<[f64; 3]> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        self.operands[..].try_into().ok().filter(|_| matches!(operation.family, Family::Fused))
    }

    fn has_aim(&self, strategies: &[Strategy]) -> bool {
        self.oracle.spec.formula.operations().any(|(operation, _)| strategies.contains(&operation.strategy))
    }

    fn greatest(&self) -> f64 {
        self.operands.iter().fold(0.0, |greatest, it| it.abs().max(greatest))
    }

    /// Whether a step of the formula, done in its own type, has such a result from ordinary operands.
    fn has_step(&self, is_such: impl Fn(f64) -> bool) -> bool {
        let (spec, mut found) = (&self.oracle.spec, false);
        let mut observe = |step: Step| {
            let value = |column: &Evaluated| float::widen(step.operation.ty, column.numbers.small()[0] as u64);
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

    fn rounded_twice(&self) -> Option<f64> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        let first = self.mismatch.operands.values().next()?;
        let once = match self.fused() {
            Some([a, b, c]) => a.mul_add(b, c),
            None if !operation.is_conversion() => return None,
            None if first.ty.is_float() => self.operands[0],
            None => first.ty.number(first.word()) as f64,
        };
        Some(if self.mismatch.actual.value.ty == Type::Half { f64::from(once as f32) } else { once })
    }

    /// Whether it is the result of rounding only once, where each step should be.
    fn is_real_value(&self) -> bool {
        let Spec { formula, contract, .. } = &*self.oracle.spec;
        let real = || Spec::new(formula.clone(), Contract { ulps: Some(0.5), ..contract.clone() }).ok();
        let spec = (!self.oracle.spec.is_judged_in_ulps() && self.actual.is_finite()).then(real).flatten();
        spec.is_some_and(|spec| self.is_right_under(&Oracle::new(spec), &self.mismatch.actual.value))
    }

    fn shows(&self, cause: FloatCause) -> bool {
        let Self { expected, actual, format, .. } = *self;
        let (gap, size) = ((actual - expected).abs(), self.greatest());
        let bound =
            self.oracle.ulp_checker(self.mismatch.expected.name).map(|it| it.bound(&it.row(&self.mismatch.operands)));
        let allowed = if let Some(float::Bound::Ulps(ulps)) = bound { ulps.max(1.0) } else { 1.0 };
        let is_near = gap <= GROSS * allowed * format.ulp(expected);
        let is_gross = || expected.is_finite() && !is_near && !self.is_edge();
        let is_angle = self.has_aim(&[Strategy::Angle, Strategy::HalfTurns]) && size > 1.0;
        let is_large = || size > format.greatest().sqrt() / 2.0 && (actual == 0.0 || self.has_aim(&[Strategy::Length]));
        match cause {
            ZeroSign => expected == 0.0 && actual == 0.0,
            Sign => expected != 0.0 && actual == -expected && (!is_angle || self.is_edge()),
            DoubleRounding => !expected.is_nan() && self.rounded_twice().is_some_and(|it| self.is(it)),
            NotFused => {
                !expected.is_nan()
                    && self.fused().is_some_and(|[a, b, c]| self.is(format.value(format.nearest(a * b)) + c))
            }
            Fused => self.is_real_value(),
            RangeReduction => {
                is_angle
                    && is_gross()
                    && !(gap > 8.0 * format.epsilon() * size * (1.0 + expected * expected)
                        && size < 0.1 / format.epsilon())
            }
            OverflowInside => {
                !is_angle
                    && is_gross()
                    && ((!actual.is_finite() && size > 1.0) || is_large() || self.has_step(f64::is_infinite))
            }
            UnderflowInside => {
                let has_tiny_squares = self.has_aim(&[Strategy::Length]) && size < format.least_normal().sqrt() * 2.0;
                is_gross()
                    && expected.abs() >= format.least_normal()
                    && (has_tiny_squares || self.has_step(|it| it.abs() < format.least_normal()))
            }
            Cancellation => {
                let scale = if self.has_aim(&[Strategy::Product]) { size * size } else { size }.max(size).max(1.0);
                let is_other = || {
                    [Flushed, UnderflowInside, OverflowInside].iter().any(|it| it.explains(self.oracle, self.mismatch))
                };
                !is_angle
                    && is_gross()
                    && gap <= 4.0 * format.epsilon() * scale
                    && self.is_quantised(gap)
                    && !is_other()
            }
            SubnormalWrong => {
                self.has_subnormal()
                    && (!is_near || allowed == 1.0)
                    && !expected.is_nan()
                    && expected != actual
                    && !self.is_flushed()
            }
            NotANumber => actual.is_nan() && !self.is_edge() && size <= 1.0,
            OneUlp => {
                allowed == 1.0
                    && float::ulps_apart(
                        self.mismatch.actual.value.ty,
                        self.mismatch.expected.value.word(),
                        self.mismatch.actual.value.word(),
                    ) == 1
            }
            Inaccurate => gap > 0.0 && gap <= expected.abs() / 4.0 + format.ulp(0.0) * GROSS * allowed,
            Flushed | EdgeCase | Rounded(_) => false,
        }
    }

    /// Whether the result is zero, or its error is not far below the last place of the larger number.
    fn is_quantised(&self, gap: f64) -> bool {
        self.actual == 0.0 || gap >= self.format.epsilon() * self.greatest().min(1.0) / 256.0
    }
}

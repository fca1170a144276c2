//! The patterns that the wrong results of a function of floats can show by themselves.

use std::cell::OnceCell;

use clarith_arith::float::{self, Format, Rounding};
use clarith_arith::ops::Family;
use clarith_arith::ulp::{Bound, Tolerance};
use clarith_arith::{Contract, Oracle, Spec, Type, Value};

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
            it.expected != 0.0 && it.actual == -it.expected
        }),
        cause("NaN lost", "The result must be NaN, since an operand is, and it is a number.", |it| {
            it.expected.is_nan() && it.operands.iter().any(|it| it.is_nan())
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
            "The result is the formula's real value, rounded once. A compiler may fuse a product and a sum; to allow that, give a tolerance.",
            |it| it.is_rounded_only_once(),
        ),
    ];
    causes.extend(Rounding::VARIANTS.iter().map(|&rounding| {
        let explanation = "The result is right for that rounding mode, which is not the one that is due.";
        Cause::systematic(format!("rounded {rounding}"), explanation, move |call| {
            let checker = call.oracle.ulp_checker(call.result)?;
            let (_, stored) =
                call.oracle.spec.signature.results().into_iter().find(|(name, _)| *name == call.result)?;
            Some(Value::new(stored, checker.rounded(&checker.row(call.operands), rounding)?.word()))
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
            "subnormal mishandled",
            "An operand or the result is subnormal, and the answer is neither right nor flushed.",
            |it| {
                let differs = !it.expected.is_nan() && it.expected != it.actual;
                it.is_one_step()
                    && it.has_subnormal()
                    && (!it.is_near() || it.allowed_ulps() == 1.0)
                    && differs
                    && !it.is_flushed()
            },
        ),
        cause("NaN for a number", "The function has a value here.", |it| it.actual.is_nan() && !it.is_edge()),
        cause("off by one ulp", "The result is the neighbour of the correctly rounded one.", |it| {
            it.allowed_ulps() == 1.0
                && float::ulps_apart(it.ty, it.format.nearest(it.expected), it.format.nearest(it.actual)) == 1
        })
        .with_specificity(Specificity::Vague),
    ]);
    // Many faults turn all tiny or huge results into the same zero or infinity, so those do not count here.
    let is_moderate = |value: &Value| !value.ty.is_float() || (0.01..100.0).contains(&number(value).abs());
    let moderate = failed.iter().copied().filter(|call| is_moderate(&call.expected));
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
    /// That of the result, which for a code is the float that it stands for.
    ty: Type,
    format: Format,
    /// Only those that are floats.
    operands: Vec<f64>,
    expected: f64,
    actual: f64,
    allowed_ulps: OnceCell<f64>,
}

impl<'a> FloatCall<'a> {
    fn new(FailedCall { context, mismatch, expected, actual, .. }: &FailedCall<'a>) -> Self {
        Self {
            oracle: context.oracle,
            mismatch,
            ty: expected.ty,
            format: Format::of(expected.ty),
            operands: mismatch.operands.values().filter(|it| it.ty.is_float()).map(number).collect(),
            expected: number(expected),
            actual: number(actual),
            allowed_ulps: OnceCell::new(),
        }
    }

    fn is_right_under(&self, oracle: &Oracle, actual: &Value) -> bool {
        oracle.allows(self.mismatch.expected.name, &self.mismatch.operands, &self.mismatch.expected.value, actual)
    }

    /// Whether the actual result is `value`, once that is rounded.
    fn gave(&self, value: f64) -> bool {
        float::same(self.ty, self.format.nearest(value), self.mismatch.actual.value.word())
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
        self.mismatch.operands.values().any(is_subnormal) || self.format.is_subnormal(self.expected)
    }

    /// In a longer formula, a tiny operand or result says nothing about what became of the steps between.
    fn is_one_step(&self) -> bool {
        let formula = &self.oracle.spec.formula;
        formula.operations().filter(|(it, _)| !it.is_conversion()).count() <= 1 && !formula.is_call()
    }

    /// Besides operands and results, some devices flush the product in an `fma`, or a result that would have rounded up to a normal number.
    fn is_flushed(&self) -> bool {
        let flushing = Oracle { fast_math: self.oracle.fast_math.flushing(), ..self.oracle.clone() };
        let lost_product =
            || self.fma_operands().is_some_and(|[a, b, c]| self.format.is_subnormal(a * b) && self.gave(c));
        let is_lost = self.actual == 0.0
            && self.expected != 0.0
            && self.expected.abs() <= self.format.least_normal()
            && (self.has_subnormal() || self.allowed_ulps() == 1.0);
        self.is_one_step()
            && !self.is_zero_for_zero()
            && (is_lost || lost_product() || self.is_right_under(&flushing, &self.mismatch.actual.value))
    }

    /// `None` unless the formula is a single `fma`.
    fn fma_operands(&self) -> Option<[f64; 3]> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        self.operands[..].try_into().ok().filter(|_| matches!(operation.family, Family::Fused))
    }

    /// The result of an `fma`, or of a conversion of an integer to the nearest float, in the next wider format.
    fn rounded_twice(&self) -> Option<f64> {
        let operation = self.oracle.spec.formula.plain_operation()?;
        let first = self.mismatch.operands.values().next()?;
        let once = match self.fma_operands() {
            Some([a, b, c]) => a.mul_add(b, c),
            None if first.ty.is_float() || operation.function()?.encoding()?.rounding != Rounding::NearestEven => {
                return None;
            }
            None => first.ty.number(first.word()) as f64,
        };
        Some(if self.mismatch.actual.value.ty == Type::Half { f64::from(once as f32) } else { once })
    }

    /// Whether the result is the formula's real value rounded once, where each step should have been rounded.
    fn is_rounded_only_once(&self) -> bool {
        let Spec { formula, contract, bounds, .. } = &*self.oracle.spec;
        let real = || {
            Spec::new(
                formula.clone(),
                Contract { tolerance: Some(Tolerance::of_ulps(0.5)), ..contract.clone() },
                *bounds,
            )
            .ok()
        };
        let spec = (!self.oracle.spec.is_judged_in_ulps() && self.actual.is_finite() && !formula.is_call())
            .then(real)
            .flatten();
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
                Some(Bound::FromNearest(steps)) => steps as f64 + 0.5,
                Some(Bound::Close { .. }) => f64::INFINITY,
                _ => 1.0,
            }
        })
    }

    fn is_near(&self) -> bool {
        self.error() <= GROSS * self.allowed_ulps() * self.format.ulp(self.expected)
    }

    fn is_zero_for_zero(&self) -> bool {
        self.expected == 0.0 && self.actual == 0.0
    }
}

//! The results that are right although they are outside their bound.

use super::measuring::QuickVerdict;
use super::{Bound, UlpChecker, UlpMeasurement};
use crate::Type;
use crate::float::{Estimate, Format, Operands, Real, TrueValue, value_of};

impl UlpChecker<'_> {
    /// Allows a wrong result after all, if flushing to zero, a signalling NaN or a limit explains it.
    pub(super) fn with_exceptions(&self, measure: UlpMeasurement, operands: &Operands, actual: u64) -> UlpMeasurement {
        let types = || self.oracle.leaves.iter().map(|leaf| leaf.ty);
        // OpenCL C need not support signalling NaNs, so one may act as in IEEE 754 or as in C99.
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

    /// Whether the result is the formula's limit at a removable singularity. `sin(a) / a` is NaN at 0, and a function
    /// that gives 1 there is right too. So is one that gives 0 for `a / (1 + exp(-a))` at minus infinity. The result must
    /// be right for every neighbouring operand that has a value.
    fn is_limit(&self, operands: &Operands, actual: u64) -> bool {
        if self.oracle.function().is_some()
            || operands.iter().any(|it| it.is_nan())
            || !self.quick_value(operands).is_nan()
        {
            return false;
        }
        let moved = |position: usize| {
            let neighbours = match operands[position] {
                end if end.is_infinite() => [1e300, 1e200].map(|size: f64| size.copysign(end)),
                value => [value.next_up(), value.next_down()],
            };
            neighbours.map(|value| {
                let mut near = *operands;
                near.values[position] = value;
                near
            })
        };
        let has_value = |near: &Operands| {
            let is_number = |true_value| !matches!(true_value, TrueValue::Special(value) if value.is_nan());
            !matches!(self.estimate(near), Estimate::Prescribed(_)) && self.true_value(near).is_some_and(is_number)
        };
        let floats = (0..operands.len()).filter(|&position| self.oracle.leaves[position].ty.is_float());
        let nearest = Vec::from_iter(floats.flat_map(moved).filter(has_value));
        // A sine has no limit at infinity, however loose the tolerance is.
        let result = |near: &Operands| self.format().value(self.nearest(near));
        let converges = || operands.are_finite() || nearest.windows(2).all(|pair| result(&pair[0]) == result(&pair[1]));
        !nearest.is_empty() && converges() && nearest.iter().all(|near| self.measure_exactly(near, actual).is_right)
    }

    /// Whether the result is right once subnormal operands or a subnormal result become zero. The rules are those of
    /// "Edge Case Behavior in Flush to Zero Mode" in the OpenCL C specification.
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
        let tolerance = match self.bound(operands) {
            Bound::Ulps(ulps) => ulps * format.ulp(0.0),
            Bound::FromNearest(steps) => (steps + 1) as f64 * format.ulp(0.0),
            Bound::Close { relative, ulps, .. } => {
                (ulps * format.ulp(0.0)).max(relative.min(1.0) * format.least_normal())
            }
            _ => 0.0,
        };
        size < Real::from_f64(format.least_normal() + tolerance, 64)
    }
}

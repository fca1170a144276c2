//! Measures the error of a result against its bound, and applies the exceptions that the specification allows.

use super::oracle::Reference;
use super::stats::Unjudged;
use super::{Bound, ErrorStats, UlpChecker, UlpMeasurement};
use crate::float::{Estimate, Format, Operands, Prescribed, Real, TrueValue, two_to, value_of};
use crate::{Batch, Column, Type};

/// Once the exact reference has confirmed so many wrong results of a batch, the rest are only counted.
const CONFIRMED_IN_BATCH: usize = 4;

/// An undecided result has been tried at every precision, which is slow, and one already denies the case a pass. So
/// after this many, the exact reference is not asked again.
const UNDECIDED_IN_BATCH: usize = 4;

/// At most so many right results of a batch are measured again exactly, to report the worst error accurately.
const REFINED_IN_BATCH: usize = 256;

/// The first rows are measured again even if they do not look like the worst.
const ALWAYS_REFINED: usize = 8;

/// In ulps. An error that is known this well needs no second measurement.
const MAX_REPORTED_UNCERTAINTY: f64 = 1.0 / 256.0;

/// A measurement by the quick reference.
struct QuickVerdict {
    measure: UlpMeasurement,
    /// In ulps.
    uncertainty: f64,
    /// Whether the verdict holds throughout the uncertainty.
    is_sure: bool,
}

impl UlpChecker<'_> {
    /// Measures one result, by the exact reference unless the result is prescribed.
    pub fn measure(&self, operands: &Operands, actual: u64) -> UlpMeasurement {
        self.with_exceptions(self.measure_exactly(operands, actual), operands, actual)
    }

    /// Finds the wrong rows of a batch, and records every error in `errors`.
    pub(crate) fn wrong_rows(
        &self,
        inputs: &Batch,
        actual: &Column,
        errors: &mut ErrorStats,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Vec<usize> {
        let (mut wrong, mut worst, mut undecided) = (Vec::new(), 0.0_f64, 0);
        // The exact reference confirms the first failures. It confirms the rest only if it has overturned one of those.
        let mut trusts_quick = true;
        let mut refined = 0;
        let mut recorder = errors.recorder(inputs);
        for (row, (operands, actual)) in self.rows(inputs).zip(actual.map_words(|word| word)).enumerate() {
            let QuickVerdict { mut measure, uncertainty, is_sure } = self.measure_quickly(&operands, actual);
            if (!is_sure || !measure.is_right) && (is_cancelled() || (!is_sure && undecided >= UNDECIDED_IN_BATCH)) {
                measure = UlpMeasurement::UNDECIDED;
            } else if !is_sure || !measure.is_right {
                let lenient = self.with_exceptions(UlpMeasurement { is_right: false, ..measure }, &operands, actual);
                if lenient.is_right {
                    measure = lenient;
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

    /// If the result must be correctly rounded, its bits decide the verdict, and not the size of its error.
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
            // A user's bound also covers the edge cases, such as exp(0), except where the result must be zero.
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
            // A NaN says that the operands are outside the domain, which the exact reference must confirm too.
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
        self.requiring_nearest(self.against_bound(bound, ulps, two_to(last_place)), bound, operands, actual)
    }

    /// Allows a wrong result after all, if flushing to zero, a signalling NaN or a limit explains it.
    fn with_exceptions(&self, measure: UlpMeasurement, operands: &Operands, actual: u64) -> UlpMeasurement {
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
    /// that gives 1 there is right too. The result must be right for every neighbouring operand that has a value.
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
            // The search goes outward in doubling steps, since flushing may allow a distant result that is not in this
            // range.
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

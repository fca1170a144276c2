//! Measures the error of a result against its bound.

use super::oracle::Reference;
use super::stats::Unjudged;
use super::{Bound, Distance, ErrorStats, Tolerance, UlpChecker, UlpMeasurement};
use crate::float::{self, Estimate, Operands, Prescribed, Real, TrueValue, two_to, value_of};
use crate::{Batch, Column};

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
pub(super) struct QuickVerdict {
    pub measure: UlpMeasurement,
    /// In ulps.
    uncertainty: f64,
    /// Whether the verdict holds throughout the uncertainty.
    pub is_sure: bool,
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
        let actual = actual.map_words(|word| word);
        let Some(converted) = self.converted(inputs) else {
            return self.measure_rows(inputs, actual, errors, is_cancelled);
        };
        // A conversion is often tried on every float, and nearly all of its results need only be compared.
        let (mut recorder, mut differing) = (errors.recorder(inputs, Tolerance::default()), Vec::new());
        let exact = if self.oracle.result.is_float() { UlpMeasurement::EXACT } else { UlpMeasurement::ALLOWED };
        for (row, (converted, actual)) in converted.iter().zip(&actual).enumerate() {
            if converted == actual { recorder.add(row, &exact) } else { differing.push(row) }
        }
        drop(recorder);
        let actual = differing.iter().map(|&row| actual[row]).collect();
        self.measure_rows(&inputs.select(&differing), actual, errors, is_cancelled)
            .into_iter()
            .map(|at| differing[at])
            .collect()
    }

    fn measure_rows(
        &self,
        inputs: &Batch,
        actual: Vec<u64>,
        errors: &mut ErrorStats,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Vec<usize> {
        let (mut wrong, mut worst, mut undecided) = (Vec::new(), 0.0_f64, 0);
        // The exact reference confirms the first failures. It confirms the rest only if it has overturned one of those.
        let mut trusts_quick = true;
        let mut refined = 0;
        let mut recorder = errors.recorder(inputs, self.oracle.tolerance.unwrap_or_default());
        for (row, (operands, actual)) in self.rows(inputs).zip(actual).enumerate() {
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
            } else if let Some(ulps) = measure
                .ulps
                .filter(|_| uncertainty > MAX_REPORTED_UNCERTAINTY * measure.scale() && refined < REFINED_IN_BATCH)
                && (row < ALWAYS_REFINED || (ulps > 0.0 && ulps + uncertainty > worst))
            {
                refined += 1;
                measure = Some(self.measure_exactly(&operands, actual))
                    .filter(|it| *it != UlpMeasurement::UNDECIDED)
                    .unwrap_or(measure);
            }
            worst = worst.max(measure.ulps.unwrap_or(0.0));
            wrong.extend((!measure.is_right).then_some(row));
            recorder.add(row, &measure);
        }
        wrong
    }

    /// The absolute error that [`Bound::Close`] allows beside its ulps.
    ///
    /// An infinity is close only to itself. But a function that is a few ulps off may overflow that much early or late.
    fn closeness(&self, [absolute, relative]: [f64; 2], magnitude: f64, got: f64) -> f64 {
        let (greatest, allowed) = (self.format().greatest(), absolute + relative * magnitude);
        let last_ulp = self.format().ulp(greatest);
        match got.is_infinite() || magnitude - greatest > last_ulp / 2.0 {
            true => allowed.min(4.0 * last_ulp).min(greatest / 256.0),
            false => allowed,
        }
    }

    /// An overflow is only an ulp from the greatest number. But a true value that is exactly that number was clamped to
    /// it, and an 8-bit float is too coarse for its last ulps to be a rounding error.
    #[inline]
    fn fails_to_saturate(&self, got: f64, magnitude: f64) -> bool {
        let greatest = || self.format().greatest();
        !got.is_finite()
            && self.oracle.tolerance.is_some()
            && (magnitude == greatest() || (self.oracle.result.bits() == 8 && magnitude < greatest()))
    }

    /// The result `got` is `ulps` away from a true value of this `magnitude`, and that is `error` as a plain number.
    #[inline]
    fn against_bound(&self, bound: Bound, got: f64, magnitude: f64, [error, ulps, ulp]: [f64; 3]) -> UlpMeasurement {
        let [error, ulps] =
            if error > 0.0 && self.fails_to_saturate(got, magnitude) { [f64::INFINITY; 2] } else { [error, ulps] };
        let mut distance = Distance {
            error,
            magnitude,
            allowed: None,
            is_overflow: !got.is_finite() || magnitude > self.format().greatest(),
        };
        let allowed = match bound {
            Bound::Nearest | Bound::NearestOr(_) => Some(0.5),
            Bound::Ulps(allowed) => Some(allowed),
            Bound::FromNearest(steps) => Some(steps as f64 + 0.5),
            Bound::Absolute(allowed) => Some(allowed / ulp),
            Bound::Close { absolute, relative, ulps } => {
                let closeness = self.closeness([absolute, relative], magnitude, got);
                distance.allowed = Some(closeness.max(ulps * ulp));
                Some(ulps.max(closeness / ulp))
            }
            Bound::OnlyEdges | Bound::None => None,
        };
        let is_right = match (bound, distance.allowed) {
            // Near zero, a count of the ulps of a `double` overflows.
            (Bound::Close { ulps: least, .. }, Some(allowed)) => {
                ulps <= least || (error.is_finite() && error <= allowed)
            }
            _ => allowed.is_none_or(|allowed| ulps <= allowed),
        };
        let ulps = Some(ulps).filter(|ulps| ulps.is_finite() || !is_right);
        UlpMeasurement { is_right, unjudged: allowed.is_none().then_some(Unjudged::NoBound), ulps, allowed, distance }
    }

    /// The number that a result stands for. In a format without infinities a NaN also stands for an overflow, and after
    /// a saturating conversion nothing does.
    #[inline]
    fn number(&self, actual: u64, is_truly_negative: bool) -> f64 {
        let (format, got) = (self.format(), self.format().value(actual));
        match got.is_finite() {
            true => got,
            false if self.oracle.saturation.is_some() => f64::NAN,
            false if format.has_infinity() => got,
            false => {
                if is_truly_negative {
                    f64::NEG_INFINITY
                } else {
                    f64::INFINITY
                }
            }
        }
    }

    /// An integer that is computed from floats, under a tolerance. Its ulp is 1.
    fn measure_integer(&self, operands: &Operands, actual: u64) -> Option<UlpMeasurement> {
        let tolerance = self.oracle.tolerance.filter(|_| !self.oracle.result.is_float())?;
        let Some(wanted) = self.true_integer(operands) else { return Some(UlpMeasurement::UNDECIDED) };
        let error = (value_of(self.oracle.result, actual) - wanted).abs();
        let allowed = tolerance.absolute.unwrap_or(0.0) + tolerance.relative.unwrap_or(0.0) * wanted.abs();
        let distance = Distance { error, magnitude: wanted.abs(), allowed: Some(allowed), is_overflow: false };
        Some(UlpMeasurement {
            is_right: error <= allowed,
            unjudged: None,
            ulps: Some(error),
            allowed: Some(allowed),
            distance,
        })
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
            Bound::FromNearest(steps) => {
                let is_near = || float::ulps_apart(self.oracle.result, self.nearest(operands), actual) <= steps;
                let is_right = !self.format().value(actual).is_nan() && is_near();
                let within = |ulps: f64| ulps.is_finite().then(|| ulps.min(steps as f64 + 0.5));
                UlpMeasurement {
                    is_right,
                    ulps: if is_right { measure.ulps.and_then(within) } else { measure.ulps },
                    ..measure
                }
            }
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
            Prescribed::NanCode(format) => format.value(actual).is_nan(),
            Prescribed::Anything => true,
            Prescribed::Float(_) | Prescribed::Integer(_) => self.is_same(prescribed.word(ty), actual),
        };
        let unjudged = (bound == Bound::None).then_some(Unjudged::NoBound);
        if !ty.is_float() {
            return UlpMeasurement { is_right: is_met || unjudged.is_some(), unjudged, ..UlpMeasurement::ALLOWED };
        }
        let [wanted, got] = [prescribed.word(ty), actual].map(|word| self.format().value(word));
        let ulp = self.format().ulp(wanted);
        let error =
            if is_met { 0.0 } else { Some((got - wanted).abs()).filter(|it| !it.is_nan()).unwrap_or(f64::INFINITY) };
        let ulps = error / ulp;
        let measure = self.against_bound(bound, got, wanted.abs(), [error, ulps, ulp]);
        let is_approximation = self.is_smooth();
        let is_right = match bound {
            Bound::None => true,
            Bound::NearestOr(other) if !is_met && self.is_same(self.format().nearest(other), actual) => {
                return UlpMeasurement::ALLOWED;
            }
            Bound::Absolute(_) | Bound::Close { .. } => measure.is_right,
            _ if is_approximation && self.context.fast_math.relaxes() && bound != Bound::Nearest => measure.is_right,
            // A user's bound also covers the edge cases, such as exp(0), except where the result must be zero.
            Bound::Ulps(_) if self.oracle.tolerance.is_some() && wanted != 0.0 => measure.is_right,
            _ => is_met,
        };
        let allowed = if is_approximation || self.oracle.tolerance.is_some() || unjudged.is_some() {
            measure.allowed
        } else {
            Some(0.0)
        };
        let ulps = if is_right { measure.ulps } else { Some(ulps) };
        UlpMeasurement { is_right, unjudged, allowed, ulps, ..measure }
    }

    #[inline]
    pub(super) fn measure_quickly(&self, operands: &Operands, actual: u64) -> QuickVerdict {
        let sure = |measure| QuickVerdict { measure, uncertainty: 0.0, is_sure: true };
        if let Some(measure) = self.measure_integer(operands, actual) {
            return sure(measure);
        }
        let (value, uncertainty) = match self.estimate(operands) {
            Estimate::Prescribed(prescribed) => {
                return sure(self.compare_with_prescribed(prescribed, operands, actual));
            }
            Estimate::Near { value, uncertainty } => (value, uncertainty),
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let (got, [least_ulp, ulp]) =
            (self.number(actual, value < 0.0), [-uncertainty, uncertainty].map(|it| format.ulp(value.abs() + it)));
        // An infinity stands for every number from the first one past the range.
        let is_past = |size: f64| size >= format.greatest() + format.ulp(format.greatest());
        let is_overflow = got.is_infinite() && uncertainty.is_finite() && is_past(value * got.signum() - uncertainty);
        let gap = if is_overflow || got == value { 0.0 } else { (got - value).abs() };
        let (least, most) =
            ((gap - uncertainty) / ulp, if is_overflow { 0.0 } else { (gap + uncertainty) / least_ulp });

        let error = if gap.is_nan() { f64::INFINITY } else { gap };
        let mut measure =
            self.against_bound(bound, got, if is_overflow { 0.0 } else { value.abs() }, [error, error / ulp, ulp]);
        // A tolerance that is suggested from this error must be enough.
        measure.distance.error += if measure.is_right { 0.0 } else { uncertainty };
        // Zero and all below it are NaN in a format that has only powers of two.
        let has_code = format.has_zero() || value > uncertainty;
        let is_known = uncertainty.is_finite() && has_code && !value.is_nan() && (got.is_finite() || is_overflow);
        let is_wrongly_infinite = uncertainty.is_finite()
            && has_code
            && value.abs() + uncertainty < format.greatest() / 2.0
            && !got.is_finite();
        let is_sure = match (bound, measure.allowed) {
            (Bound::Nearest | Bound::NearestOr(_) | Bound::FromNearest(_), _) => {
                self.oracle.function().is_some() || (is_known && most < 0.5 && got != 0.0)
            }
            (Bound::Close { relative, ulps, .. }, _) => {
                let (allowed, margin) = (measure.distance.allowed.unwrap_or(0.0), uncertainty * (1.0 + relative));
                let is_steady = least_ulp == ulp || allowed > ulps * ulp;
                let is_inside = gap + margin <= allowed && is_steady && value.abs() + uncertainty <= format.greatest();
                is_wrongly_infinite
                    || (is_known
                        && (is_overflow
                            || most <= ulps
                            || is_inside
                            || (gap - margin > allowed && !measure.distance.is_overflow)))
            }
            (_, Some(allowed)) => is_wrongly_infinite || (is_known && (most <= allowed || least > allowed)),
            (_, None) => true,
        };
        let measure = if is_sure { self.requiring_nearest(measure, bound, operands, actual) } else { measure };
        QuickVerdict { measure, uncertainty: most - least.max(0.0), is_sure }
    }

    pub(super) fn measure_exactly(&self, operands: &Operands, actual: u64) -> UlpMeasurement {
        if let Some(measure) = self.measure_integer(operands, actual) {
            return measure;
        }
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
            Some(TrueValue::Real(real)) if !self.format().has_zero() && real <= 0 => {
                return self.compare_with_prescribed(Prescribed::Float(f64::NAN), operands, actual);
            }
            Some(TrueValue::Real(true_value)) => true_value,
        };
        let (format, bound) = (self.format(), self.bound(operands));
        let last_place = format.last_place(true_value.clamped_ilog2() - i64::from(true_value.is_power_of_two()));
        let got = self.number(actual, true_value.is_negative());
        let error = match got {
            _ if got.is_nan() => None,
            _ if got.is_finite() => Some(Real::from_f64(got, 64) - &true_value),
            // An infinity stands for every number from the first one past the range.
            _ => {
                let [greatest, last_ulp] = [format.greatest(), format.greatest() * format.epsilon()]
                    .map(|it| Real::from_f64(it.copysign(got), 64));
                let past = greatest + Real::from_f64(got.signum(), 64).scaled(last_ulp.ilog2());
                match &true_value / &past {
                    share if share >= 1 => Some(Real::from_integer(0, 64)),
                    share => (share.to_f64() > 0.5).then(|| past - &true_value),
                }
            }
        };
        let [error, ulps] =
            [0, -last_place].map(|scale| error.as_ref().map_or(f64::INFINITY, |it| it.abs().scaled(scale).to_f64()));
        let measure = self.against_bound(bound, got, true_value.abs().to_f64(), [error, ulps, two_to(last_place)]);
        self.requiring_nearest(measure, bound, operands, actual)
    }

    /// The bits of the least and the greatest right result around the nearest one.
    pub fn allowed_range(&self, operands: &Operands) -> [u64; 2] {
        let (ty, format, nearest) = (self.oracle.result, self.format(), self.nearest(operands));
        let (centre, ends) = match ty.is_float() {
            true if format.value(nearest).is_nan() => return [nearest; 2],
            true => (
                format.rank(nearest).into(),
                [if format.has_zero() { !format.infinity() } else { 0 }, format.infinity()]
                    .map(|it| i128::from(it as i64)),
            ),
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

//! Measuring a float function's error along a range of its first operand, for the lab's chart.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use clarith_arith::float::Format;
use clarith_arith::operands::{Random, special_values};
use clarith_arith::ulp::Distance;
use clarith_arith::{Batch, Input, Name, Tuple, Value};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calc::CalcError;
use crate::harness::{GROUP_SIZE, Harness, HarnessLaunch, Subject, TestCall, Variant};

/// A range whose ends differ by a larger factor than this is shown on a logarithmic axis.
const LINEAR_RATIO: f64 = 1000.0;
/// The share of a failing range that is shown on each side of it, and the fewest floats.
const LINEAR_MARGIN: f64 = 0.15;
const LOGARITHMIC_MARGIN: f64 = 0.02;
const LEAST_MARGIN: i64 = 32;

/// Floats by their places in order, as [`Format::rank`] gives them.
pub type Ranks = RangeInclusive<i64>;

/// How samples, and the columns of a chart, are spread over a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Linear,
    /// Evenly among the floats in order, so that each binade gets the same share.
    Logarithmic,
}

/// A range of the first operand, and how it is divided.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub format: Format,
    pub ranks: Ranks,
    pub spacing: Spacing,
}

impl Window {
    pub fn whole(format: Format) -> Self {
        let last = format.rank(format.infinity());
        Self { format, ranks: !last..=last, spacing: Spacing::Logarithmic }
    }

    /// From one number to another, with the spacing that suits them.
    pub fn between(format: Format, [low, high]: [f64; 2]) -> Self {
        let least = if low * high > 0.0 { low.abs().min(high.abs()) } else { 1.0 };
        let is_linear = low.abs().max(high.abs()) <= LINEAR_RATIO * least && (high - low).is_finite();
        let [first, last] = [low, high].map(|it| format.rank(format.nearest(it)));
        Self { format, ranks: first..=last, spacing: if is_linear { Spacing::Linear } else { Spacing::Logarithmic } }
    }

    /// A range of wrong results, with some right ones on each side. Near zero, faults go by the exponent.
    pub fn around(format: Format, ends: [f64; 2]) -> Self {
        let (mut window, whole) = (Self::between(format, ends), Self::whole(format).ranks);
        window.spacing = if ends[0] * ends[1] > 0.0 { window.spacing } else { Spacing::Logarithmic };
        let margin = if window.spacing == Spacing::Linear { LINEAR_MARGIN } else { LOGARITHMIC_MARGIN };
        let first = window.rank_at(-margin).min(window.ranks.start().saturating_sub(LEAST_MARGIN));
        let last = window.rank_at(1.0 + margin).max(window.ranks.end().saturating_add(LEAST_MARGIN));
        Self { ranks: first.max(*whole.start())..=last.min(*whole.end()), ..window }
    }

    /// How many floats it has.
    pub fn count(&self) -> i128 {
        i128::from(*self.ranks.end()) - i128::from(*self.ranks.start()) + 1
    }

    pub fn value(&self, rank: i64) -> f64 {
        self.format.value(self.format.at_rank(rank))
    }

    /// An infinity is taken for the greatest number.
    pub fn ends(&self) -> [f64; 2] {
        [self.ranks.start(), self.ranks.end()]
            .map(|&rank| self.value(rank).clamp(-self.format.greatest(), self.format.greatest()))
    }

    /// The float that is this `share` of the way from its start to its end.
    pub fn rank_at(&self, share: f64) -> i64 {
        let [low, high] = self.ends();
        match self.spacing {
            Spacing::Linear => self.format.rank(self.format.nearest(low * (1.0 - share) + high * share)),
            Spacing::Logarithmic => {
                let rank = i128::from(*self.ranks.start()) + (share * self.count() as f64) as i128;
                rank.clamp(i64::MIN.into(), i64::MAX.into()) as i64
            }
        }
    }
}

/// Which operands to measure.
#[derive(Clone, Debug)]
pub struct Sampling {
    pub window: Window,
    /// A window of no more floats than this is measured whole.
    pub count: usize,
    /// These are measured too, if they are in the range.
    pub known: Vec<i64>,
    /// The values of the operands after the first.
    pub around: Tuple,
}

/// JSON has no infinity, so the greatest `double` stands for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorSample {
    pub rank: i64,
    pub ulps: f64,
    pub allowed: Option<f64>,
    pub is_right: bool,
    /// The error as a plain number, what is allowed of that, and the size of the true value.
    pub error: f64,
    pub allowed_error: Option<f64>,
    pub magnitude: f64,
    /// The nearest result to the truth, and the device's.
    pub results: Option<[Value; 2]>,
}

impl ErrorSample {
    /// Orders samples as a check does when it names its worst: by the error as a multiple of its bound.
    pub fn compare(&self, other: &Self) -> Ordering {
        let share = |it: &Self| it.ulps / it.allowed.filter(|allowed| *allowed > 0.0).unwrap_or(1.0);
        other.is_right.cmp(&self.is_right).then(share(self).total_cmp(&share(other)))
    }
}

impl Subject {
    /// The operand that its error can be charted along.
    pub fn charted_input(&self) -> Option<&Input> {
        let signature = &self.spec.signature;
        signature.inputs.first().filter(|first| {
            first.ty.is_float()
                && signature.result.is_float()
                && self.spec.is_judged_in_ulps()
                && !self.formula().is_call()
        })
    }
}

/// The floats to measure: one in each of many equal steps, the range's ends, and the special values at which faults gather.
fn spread(Sampling { window, count, known, .. }: &Sampling) -> BTreeSet<i64> {
    let (Window { format, ranks, .. }, mut random) = (window, Random::new(0, "profile"));
    if window.count() <= *count as i128 {
        return ranks.clone().collect();
    }
    let in_step =
        |step: usize| window.rank_at((step as f64 + (random.word() >> 11) as f64 / 2_f64.powi(53)) / *count as f64);
    let special = special_values(*format).into_iter().map(|bits| format.rank(bits));
    let others = special.chain([*ranks.start(), *ranks.end()]).chain(known.iter().copied());
    (0..*count).map(in_step).chain(others).filter(|rank| ranks.contains(rank)).collect()
}

/// The samples, in order.
pub fn measure(
    session: &mut Session,
    subject: &Arc<Subject>,
    settings: &BuildSettings,
    sampling: &Sampling,
) -> Result<Vec<ErrorSample>, CalcError> {
    let unsupported = CalcError::Unsupported;
    let input = subject.charted_input().ok_or_else(|| unsupported("it is no function of a float".into()))?;
    let (device, format) = (session.device(), Format::of(input.ty));
    let settings = settings.resolve(device).map_err(|it| unsupported(it.to_string()))?;
    subject.language_option(&settings.options, device).map_err(unsupported)?;
    let harness = Harness::new(
        vec![TestCall::new(subject.clone(), Variant::SCALAR, &settings.options, device)],
        &settings,
        device,
    );
    let test_call = &harness.test_calls[0];

    let tuple = |rank: i64| {
        Tuple::from_iter(
            sampling.around.clone().into_iter().chain([(input.name, Value::new(input.ty, format.at_rank(rank)))]),
        )
    };
    let all = Batch::of(&Vec::from_iter(spread(sampling).into_iter().map(tuple)));
    let mut rows = test_call.oracle.prepare(&all).admitted_rows();
    let Some(&last) = rows.last() else {
        return Ok(Vec::new());
    };
    let count = rows.len();
    rows.resize(count.next_multiple_of(test_call.tuples_per_item()), last);
    let inputs = all.select(&rows);

    harness.warm_up(session)?;
    let limit = session.pool().limits.launch;
    let ran = harness.run(session, HarnessLaunch { test_call: 0, batches: &[&inputs], group: GROUP_SIZE, limit })?;
    let checker = test_call.oracle.ulp_checker(Name::R).expect("a charted function is judged in ulps");
    let sample = |row: usize| {
        let (operands, actual) = (checker.row(&inputs.tuple(row)), ran.results[0].outputs[Name::R].value(row));
        let measure = checker.measure(&operands, actual.word());
        let Distance { error, magnitude, allowed, .. } = measure.distance;
        let finite = |it: f64| it.min(f64::MAX);
        ErrorSample {
            error: finite(error),
            magnitude: finite(magnitude),
            allowed_error: allowed
                .or(measure.allowed.map(|ulps| ulps * Format::of(actual.ty).ulp(magnitude)))
                .map(finite),
            rank: format.rank(inputs[input.name].value(row).word()),
            ulps: measure.ulps.map_or(0.0, finite),
            allowed: measure.allowed.map(finite),
            is_right: measure.is_right,
            results: Some([Value::new(actual.ty, checker.nearest(&operands)), actual]),
        }
    };
    Ok((0..count).into_par_iter().map(sample).collect())
}

//! Measuring a float function's error along a range of its first operand, for the lab's chart.

mod window;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use clarith_arith::float::Format;
use clarith_arith::operands::{Random, special_values};
use clarith_arith::ulp::Distance;
use clarith_arith::{Batch, Input, Name, Tuple, Value};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use window::{Ranks, Spacing, Window};

use crate::calc::CalcError;
use crate::harness::{GROUP_SIZE, Harness, HarnessLaunch, Subject, TestCall, Variant};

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
    let (Window { format, ranks, .. }, mut random) = (window, Random::new(0, "error chart"));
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

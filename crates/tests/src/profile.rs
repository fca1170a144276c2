//! Measuring a float function's error along a range of its first operand, for the lab's chart.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use clarith_arith::float::Format;
use clarith_arith::operands::{Random, special_values};
use clarith_arith::{Batch, Input, Name, Tuple, Value, number};
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use rayon::prelude::*;

use crate::calc::CalcError;
use crate::harness::{GROUP_SIZE, Harness, HarnessLaunch, Subject, TestCall, Variant};

/// A range of no more floats than this is measured whole.
pub const SAMPLES: i128 = 8192;

/// Floats by their places in order, as [`Format::rank`] gives them.
pub type Ranks = RangeInclusive<i64>;

#[derive(Clone, Debug)]
pub struct ErrorSample {
    pub rank: i64,
    pub ulps: f64,
    pub allowed: Option<f64>,
    pub is_right: bool,
    /// The nearest result to the truth, and the device's.
    pub results: Option<[Value; 2]>,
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
fn spread(ranks: &Ranks, format: Format, known: i64) -> BTreeSet<i64> {
    let (first, mut random) = (i128::from(*ranks.start()), Random::new(0, "profile"));
    let count = i128::from(*ranks.end()) - first + 1;
    let steps = count.min(SAMPLES);
    let in_step = |step: i128| {
        let (start, end) = (count * step / steps, count * (step + 1) / steps);
        (first + start + i128::from(number::low_word(&random.bits(64))) % (end - start)) as i64
    };
    let special = special_values(format).into_iter().map(|bits| format.rank(bits));
    let others = special.chain([*ranks.start(), *ranks.end(), known]).filter(|rank| ranks.contains(rank));
    (0..steps).map(in_step).chain(others).collect()
}

/// The samples, in order. The other operands keep their values in `around`, whose first is measured too if it is in range.
pub fn measure(
    session: &mut Session,
    subject: &Arc<Subject>,
    settings: &BuildSettings,
    ranks: &Ranks,
    around: &Tuple,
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
        Tuple::from_iter(around.clone().into_iter().chain([(input.name, Value::new(input.ty, format.at_rank(rank)))]))
    };
    let all = Batch::of(&Vec::from_iter(
        spread(ranks, format, format.rank(around[&input.name].word())).into_iter().map(tuple),
    ));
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
        ErrorSample {
            rank: format.rank(inputs[input.name].value(row).word()),
            ulps: measure.ulps.unwrap_or(0.0),
            allowed: measure.allowed,
            is_right: measure.is_right,
            results: Some([Value::new(actual.ty, checker.nearest(&operands)), actual]),
        }
    };
    Ok((0..count).into_par_iter().map(sample).collect())
}

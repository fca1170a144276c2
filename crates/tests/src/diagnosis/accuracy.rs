//! Sums up a case's errors on floats, and finds where a function of one float starts to go wrong.
//!
//! The sample splits the operands into ranges that were right and ranges that were wrong. Each boundary
//! between them is searched again on ever finer grids.

use std::collections::HashSet;

use clarith_arith::float::Format;
use clarith_arith::{Name, Tuple, Value};

use super::rerunner::Rerunner;
use crate::harness::{Author, TestCall};
use crate::report::{Accuracy, AccuracyRange, Samples, Suggestions};
use crate::sweep::{Budget, Findings};

const ROUNDS: usize = 4;
const TRIED_IN_ROUND: i64 = 256;

/// `None` if no float was measured. `test_call` is the case's first.
pub fn accuracy(
    rerunner: &mut dyn Rerunner,
    findings: &Findings,
    test_call: &TestCall,
    budget: Budget,
) -> Option<Accuracy> {
    let (mut accuracy, subject) = (Accuracy::of(&findings.errors, test_call.variant.shape)?, &test_call.subject);
    let Some(failing) = findings.failing.first() else { return Some(accuracy) };
    refine_ranges(rerunner, &failing.test_call, &mut accuracy.ranges);
    // Whoever checks an exact operation, such as a conversion, does not want a tolerance.
    let is_exact = subject.spec.contract.tolerance.is_none() && accuracy.allowed_ulps == Some(0.0);
    if subject.author == Author::User && !is_exact {
        let is_float = subject.spec.postcondition(Name::R).reference.ty.is_float();
        accuracy.passes_with = Suggestions::of(&findings.errors, subject.spec.contract.tolerance, is_float);
    }
    let right = Vec::from_iter(accuracy.ranges.iter().filter(|range| range.right));
    let rank = |value: &Value| Format::of(value.ty).rank(value.word());
    let is_in_right =
        |value: &Value| right.iter().any(|range| (rank(&range.from)..=rank(&range.to)).contains(&rank(value)));
    accuracy.right_samples = match &findings.log {
        _ if right.is_empty() => None,
        _ if budget.whole_domain(test_call).is_some() && !findings.is_abandoned => Some(Samples::All),
        log => log.as_ref().map(|log| {
            Samples::Some(HashSet::<Value>::from_iter(log.inputs.columns[0].values().filter(is_in_right)).len() as u64)
        }),
    };
    Some(accuracy)
}

/// Moves each end of a right range inward, past any wrong results within a binade of it.
fn refine_ranges(rerunner: &mut dyn Rerunner, test_call: &TestCall, ranges: &mut [AccuracyRange]) {
    let [input] = &test_call.subject.spec.signature.inputs[..] else {
        return;
    };
    let format = Format::of(input.ty);
    let (rank, value) = (|value: &Value| format.rank(value.word()), |rank| Value::new(input.ty, format.at_rank(rank)));
    for at in 1..ranges.len() {
        let (below, above) = (&ranges[at - 1], &ranges[at]);
        if rank(&below.to) + 1 != rank(&above.from) {
            continue;
        }
        let (mut wrong, inward) = if below.right { (rank(&above.from), -1) } else { (rank(&below.to), 1) };
        let room = wrong.abs_diff(rank(if below.right { &below.from } else { &above.to }));
        let mut reach = room.min(1 << format.fraction_bits) as i64 - 1;
        for _ in 0..ROUNDS {
            let step = (reach / TRIED_IN_ROUND).max(1);
            let tuples = Vec::from_iter(
                (1..=reach / step).map(|count| Tuple::from([(input.name, value(wrong + inward * count * step))])),
            );
            let mismatches = rerunner.mismatches_among(test_call, &tuples).unwrap_or_default();
            wrong = mismatches
                .iter()
                .map(|mismatch| rank(&mismatch.operands[&input.name]))
                .max_by_key(|it| it * inward)
                .unwrap_or(wrong);
            reach = step - 1;
        }
        let last_below = wrong.min(wrong + inward);
        (ranges[at - 1].to, ranges[at].from) = (value(last_below), value(last_below + 1));
    }
}

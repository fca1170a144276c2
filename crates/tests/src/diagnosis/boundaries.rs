//! Finds where a function of one float starts to go wrong, more closely than the sweep's sample shows.
//!
//! The sample splits the operands into ranges that were right and ranges that were wrong. Each boundary
//! between them is searched again on ever finer grids.

use clarith_arith::float::Format;
use clarith_arith::{Tuple, Value};

use super::rerunner::Rerunner;
use crate::harness::TestCall;
use crate::report::AccuracyRange;

const ROUNDS: usize = 4;
const TRIED_IN_ROUND: i64 = 256;

/// Moves each end of a right range inward, past any wrong results within a binade of it.
pub fn refine_ranges(rerunner: &mut dyn Rerunner, test_call: &TestCall, ranges: &mut [AccuracyRange]) {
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

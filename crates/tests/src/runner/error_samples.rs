//! Measures a failing function along the range where it fails, so that a saved report can be charted.

use super::executor::Executor;
use crate::error_chart::{self, Sampling};
use crate::launch::DeviceSet;
use crate::report::CaseResult;
use crate::sweep::Sweep;

/// The report keeps the worst sample of each few.
const MEASURED: usize = 512;
const KEPT: usize = 128;

pub fn add(executor: &mut Executor, sweep: &Sweep, result: &mut CaseResult) -> Option<()> {
    let (input, accuracy) = (sweep.subject.charted_input()?, result.accuracy.as_mut()?);
    let window = accuracy.failing_windows(result.evidence.example()).into_iter().next()?;
    let around = accuracy.worst_tuple();
    let known = vec![window.format.rank(around.get(&input.name)?.word())];
    let DeviceSet { session, build, .. } = &mut executor.device_set;
    let samples =
        error_chart::measure(session, &sweep.subject, build, &Sampling { window, count: MEASURED, known, around })
            .ok()?;
    let groups = samples.chunks(samples.len().div_ceil(KEPT).max(1));
    accuracy.error_samples =
        groups.filter_map(|group| group.iter().max_by(|left, right| left.compare(right))).cloned().collect();
    Some(())
}

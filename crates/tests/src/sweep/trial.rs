//! Sending one probe its operands, in batches sized by measured time, and surviving what happens.

use std::time::Duration;

use clarith_core::harness::{Harness, Probe, Reading};
use clarith_core::ops::Operands;
use clarith_core::worker::Fault;

use super::supply::{Origin, Sample, Supply};
use crate::diagnosis::{Findings, Miss, Stoppage};
use crate::runner::Station;

/// Below the size at which PoCL compiles a kernel anew for large grids.
const MAX_BATCH: usize = 1 << 15;
const BATCH_SECONDS: f64 = 0.1;
const GROWTH: usize = 64;

/// Each hang costs a wait, so a case stops once it has shown this many.
const MAX_STOPPAGES: usize = 2;

/// A worker that dies on batches, and never on one tuple, is not chased for ever.
const MAX_FAULTS: usize = 10;

pub struct Trial<'a, 'run> {
    pub station: &'a mut Station<'run>,
    pub harness: &'a Harness,
    pub index: usize,
    pub findings: &'a mut Findings,
    /// Operands that hung or crashed this subject. Others that share one are left out.
    pub fatal: &'a mut Vec<Operands>,
}

/// How fast the probe has been.
struct Pace {
    items: usize,
    seconds_per_item: Option<f64>,
    /// The time of one ordinary work-item alone.
    typical_seconds: f64,
}

impl Pace {
    /// Far above what was measured, yet far below the limit for a case: bisecting waits often.
    fn limit(&self, items: usize, for_a_case: Duration) -> Duration {
        let predicted = self.seconds_per_item.map(|seconds| (seconds * items as f64).max(self.typical_seconds));
        let generous = predicted.map(|seconds| {
            (for_a_case / if items == 1 { 6 } else { 30 }).max(Duration::from_secs(1))
                + Duration::from_secs_f64(20.0 * seconds.min(1e6))
        });
        generous.map_or(for_a_case, |limit| limit.min(for_a_case))
    }

    fn measure(&mut self, items: usize, seconds: f64) {
        if self.seconds_per_item.replace(seconds / items as f64).is_none() {
            self.typical_seconds = seconds;
        }
        self.items = ((items as f64 * BATCH_SECONDS / seconds) as usize).clamp(1, self.items.saturating_mul(GROWTH));
    }
}

impl Trial<'_, '_> {
    fn probe(&self) -> &Probe {
        &self.harness.probes[self.index]
    }

    /// `progress` is told the fraction that is done. An error ends the whole case.
    pub fn run(&mut self, mut supply: Supply, mut progress: impl FnMut(&mut Station, f64)) -> Result<(), Fault> {
        let mut pace = Pace { items: 1, seconds_per_item: None, typical_seconds: 0.0 };
        let per_item = self.probe().tuples_per_item();
        let mut portion = supply.typical().map(|sample| vec![sample; per_item]).or_else(|| supply.next());
        let mut faults = 0;
        while let Some(mut samples) = portion {
            // After a fault, the samples that are under suspicion go in small batches.
            let (mut start, mut suspects) = (0, None::<(usize, usize, Fault)>);
            self.leave_out_fatal(&mut samples, 0);
            while start < samples.len() {
                let items = suspects.as_ref().map_or(pace.items, |(_, items, _)| *items).min(MAX_BATCH / per_item);
                let batch = &samples[start..samples.len().min(start + items * per_item)];
                let items = batch.len().div_ceil(per_item);
                let tuples: Vec<_> = batch.iter().map(|sample| sample.operands).collect();
                let limit = pace.limit(items, self.station.session.pool().limits.launch);
                match self.harness.run(&mut self.station.session, self.index, &tuples, limit) {
                    Ok(done) => {
                        pace.measure(items, done.seconds);
                        self.judge(batch, &done.readings);
                        start += batch.len();
                        // A batch that was only slow is forgotten. A crash is not.
                        if let Some((.., fault @ (Fault::Crash { .. } | Fault::Lost(_)))) =
                            suspects.take_if(|(end, ..)| start >= *end)
                        {
                            self.findings.unexplained.get_or_insert(fault);
                        }
                    }
                    Err(fault) if !fault.killed_worker() || faults == MAX_FAULTS => return Err(fault),
                    Err(fault) if items > 1 => {
                        faults += 1;
                        suspects = Some((start + batch.len(), items.div_ceil(GROWTH * 4), fault));
                        self.harness.warm_up(&mut self.station.session)?;
                    }
                    Err(fault) => {
                        let output = self.station.session.take_printed();
                        self.findings.stoppages.push(Stoppage {
                            probe: self.probe().clone(),
                            sample: (tuples[0], batch[0].expected),
                            fault,
                            output,
                        });
                        self.fatal.extend(tuples);
                        self.harness.warm_up(&mut self.station.session)?;
                        // Hanging on an ordinary operand, it would hang on all.
                        if self.findings.stoppages.len() >= MAX_STOPPAGES || pace.seconds_per_item.is_none() {
                            self.findings.abandoned = true;
                            return Ok(());
                        }
                        (start, suspects) = (start + batch.len(), None);
                        self.leave_out_fatal(&mut samples, start);
                    }
                }
            }
            progress(self.station, supply.fraction_done());
            portion = supply.next();
        }
        Ok(())
    }

    /// Whole work-items go, so that the rest keep their places in their vectors.
    fn leave_out_fatal(&mut self, samples: &mut Vec<Sample>, start: usize) {
        if self.fatal.is_empty() {
            return;
        }
        let generator = self.probe().generator();
        let is_like_fatal = |sample: &Sample| {
            let shares =
                |fatal: &Operands| generator.free_slots().iter().any(|&(slot, _)| fatal[slot] == sample.operands[slot]);
            self.fatal.iter().any(shares)
        };
        let rest = samples.split_off(start);
        samples.extend(
            rest.chunks(self.probe().tuples_per_item()).filter(|item| !item.iter().any(is_like_fatal)).flatten(),
        );
        self.findings.left_out += (start + rest.len() - samples.len()) as u64;
    }

    fn judge(&mut self, batch: &[Sample], readings: &[Reading]) {
        let probe = &self.harness.probes[self.index];
        let (per_item, mut original_is_right) = (probe.tuples_per_item(), false);
        for (at, (sample, actual)) in batch.iter().zip(readings).enumerate() {
            let Sample { operands, expected, origin } = *sample;
            let is_right = probe.accepts(&operands, &expected, actual);
            // A repeat counts only if it alone went wrong, since its lane may be the cause.
            if origin == Origin::Padding && (is_right || !original_is_right) {
                continue;
            }
            original_is_right = is_right;
            self.findings.count(origin == Origin::Uniform);
            if !is_right {
                let item = || batch[at - at % per_item..].iter().take(per_item).map(|it| it.operands).collect();
                self.findings.record(
                    probe,
                    Miss { operands, expected, actual: *actual, is_uniform: origin == Origin::Uniform },
                    item,
                );
            }
        }
    }
}

//! What one case of a sweep has shown so far: its counts, its wrong results and its crashes.
//!
//! A broken function may be wrong billions of times. So past a limit only a sample of the mismatches is kept, which is
//! chosen by their fingerprints so that it does not favour the early ones.

use clarith_arith::ulp::ErrorStats;
use clarith_arith::{Batch, BatchVerdict, Tuple};
use clarith_core::worker::{Cancel, WorkerError};
use rayon::prelude::*;

use super::distinct::{DistinctCounter, HashSampler};
use super::operand_stream::TestVectors;
use crate::harness::{Author, BatchResults, CallResult, TestCall};

/// Enough for every pair of an 8-bit type.
const MISMATCHES_KEPT: usize = 1 << 16;

/// Diagnosing a wrong float may need the slow, exact reference or the simulator many times.
const FLOAT_MISMATCHES_KEPT: usize = 1 << 10;

/// Diagnosis uses right tuples to refute an explanation that would predict them to be wrong.
const RIGHT_TUPLES_KEPT: usize = 512;
const RIGHT_TUPLES_FROM_EACH_PART: usize = 32;

const MAX_LOGGED_BYTES: usize = 64 << 20;

/// A wrong result.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub operands: Tuple,
    pub expected: CallResult,
    pub actual: CallResult,
    pub is_uniform: bool,
    fingerprint: u64,
}

impl Mismatch {
    pub fn new(operands: Tuple, expected: CallResult, actual: CallResult) -> Self {
        Self { operands, expected, actual, is_uniform: false, fingerprint: 0 }
    }

    pub fn in_row(test_call: &TestCall, inputs: &Batch, expected: &Batch, results: &BatchResults, row: usize) -> Self {
        let [expected, actual] = test_call.expected_and_actual(inputs, expected, results, row);
        Self::new(inputs.tuple(row), expected, actual)
    }
}

/// Operands on which the kernel hung or crashed, or made a mistake that Oclgrind or the simulator saw.
pub struct Crash {
    pub test_call: TestCall,
    /// The operands of one work-item: a tuple for each lane.
    pub operands: Vec<Tuple>,
    /// The right result in the first lane.
    pub expected: CallResult,
    pub error: WorkerError,
    pub output: String,
}

/// A variant that gave wrong results.
pub struct FailingVariant {
    pub test_call: TestCall,
    /// Only the tuples that no earlier variant got wrong.
    pub mismatches: Vec<Mismatch>,
    /// Some tuples on which it was right, and how many rows were right for each that was wrong.
    pub right: Vec<Tuple>,
    pub right_per_mismatch: f64,
    /// The whole work-group of its first mismatch, in case the neighbours matter.
    pub first_group: Vec<Tuple>,
}

/// The counts of the variant that is being tried.
#[derive(Default)]
struct RowCounts {
    judged: u64,
    wrong: u64,
}

/// Every tuple that was tried, and whether its result was wrong.
pub struct RunLog {
    pub inputs: Batch,
    pub are_wrong: Vec<bool>,
}

impl RunLog {
    /// A log serves a search, and the count of the floats that were tried in a range. It is kept only where each run is
    /// one call on one tuple, so that the simulator can repeat it.
    pub fn for_case(test_calls: &[&TestCall], is_searched: bool) -> Option<Self> {
        let [test_call] = test_calls else { return None };
        let signature = test_call.signature();
        let is_wanted = is_searched || matches!(&signature.inputs[..], [only] if only.ty.is_float());
        let is_plain = test_call.variant.rounds == 1 && test_call.tuples_per_item() == 1;
        (is_wanted && is_plain).then(|| Self { inputs: signature.empty_batch(), are_wrong: Vec::new() })
    }
}

#[derive(Default)]
pub struct Findings {
    /// The number of distinct tuples that were tried.
    pub tested: u64,
    pub uniform_rows: u64,
    /// How many of those were wrong.
    uniform_wrong: u64,
    pub left_out: u64,
    pub failing: Vec<FailingVariant>,
    pub crashes: Vec<Crash>,
    /// A crash that no single tuple repeated.
    pub unexplained: Option<WorkerError>,
    /// A loop over neighbouring floats gave a result that is far from right, and no single operand did.
    pub is_wrong_in_loop: bool,
    /// The case was ended early, because it crashed too often, or had failed already and was too slow.
    pub is_abandoned: bool,
    pub errors: ErrorStats,
    /// Kept only if it is set before the first launch, and only while it is small.
    pub log: Option<RunLog>,
    wrong: DistinctCounter,
    /// Which of the mismatches are kept.
    sampler: HashSampler,
    rows: RowCounts,
}

impl Findings {
    /// The number of distinct tuples that gave a wrong result.
    pub fn failed(&self) -> u64 {
        self.wrong.count().min(self.tested)
    }

    /// How many mismatches there are in all, of a kind of which this many were kept.
    pub fn scaled(&self, kept: usize) -> u64 {
        (u128::from(self.failed()) * kept as u128).div_ceil(self.kept().max(1) as u128) as u64
    }

    /// How many uniform rows were wrong as these `mismatches` are. `None` if too few of those rows were kept to tell.
    pub fn uniform_hits(&self, mismatches: &[&Mismatch]) -> Option<u64> {
        const LEAST_SAMPLE: u64 = 64;
        let kept =
            self.failing.iter().flat_map(|failing| &failing.mismatches).filter(|it| it.is_uniform).count() as u64;
        let own = mismatches.iter().filter(|it| it.is_uniform).count() as u64;
        match mismatches.len() == self.kept() {
            true => Some(self.uniform_wrong),
            false => (kept >= LEAST_SAMPLE.min(self.uniform_wrong))
                .then(|| (u128::from(own) * u128::from(self.uniform_wrong) / u128::from(kept.max(1))) as u64),
        }
    }

    pub fn kept(&self) -> usize {
        self.failing.iter().map(|failing| failing.mismatches.len()).sum()
    }

    pub fn is_clean(&self) -> bool {
        self.failing.is_empty() && self.crashes.is_empty() && self.unexplained.is_none()
    }

    /// Takes in the findings of a variant in which nothing went wrong.
    pub fn add_counts(&mut self, clean: Self) {
        self.errors.merge(clean.errors);
        self.tested = self.tested.max(clean.tested);
        self.uniform_rows += clean.uniform_rows;
    }

    /// Takes in what went wrong in a kernel of many operations, and not in the operation's own.
    pub fn add_failures(&mut self, shared: Self) {
        for mut failing in shared.failing {
            failing.mismatches.retain(|mismatch| self.wrong.insert(mismatch.fingerprint));
            self.failing.push(failing);
        }
    }

    /// The distinct tuples that had a bound to meet.
    pub fn judged(&self) -> u64 {
        let ErrorStats { judged, unbounded, .. } = self.errors;
        if unbounded == 0 { self.tested } else { self.tested.min(judged).max(self.failed()) }
    }

    pub(super) fn start_variant(&mut self) {
        self.rows = RowCounts::default();
    }

    /// Takes in one launch, whose work-groups had `group` work-items.
    pub fn judge(
        &mut self,
        test_call: &TestCall,
        batch: &[TestVectors],
        results: &[BatchResults],
        group: usize,
        cancel: &Cancel,
    ) {
        let sampler = self.wrong.sampler();
        let judge_part = |(samples, results): (&TestVectors, &BatchResults)| {
            let BatchVerdict { wrong_rows: rows, errors } =
                test_call.judge(&samples.inputs, &samples.expected, results, &|| cancel.is_cancelled());
            let fingerprints = rows.iter().copied().zip(samples.inputs.select(&rows).fingerprints());
            (Vec::from_iter(fingerprints.filter(|(_, fingerprint)| sampler.selects(*fingerprint))), rows, errors)
        };
        let judged: Vec<_> = batch.par_iter().zip(results).map(judge_part).collect();

        let mut rows_before = 0;
        for ((samples, results), (fingerprints, wrong_rows, errors)) in batch.iter().zip(results).zip(judged) {
            self.errors.merge(errors);
            self.tested = self.tested.max(samples.tested.saturating_sub(self.left_out));
            if samples.is_uniform {
                self.uniform_rows += samples.rows() as u64;
                self.uniform_wrong += wrong_rows.len() as u64;
            }
            self.rows.judged += samples.rows() as u64;
            self.add_to_log(&samples.inputs, &wrong_rows);
            if let Some(&first) = wrong_rows.first() {
                if self.rows.wrong == 0 {
                    let first_group = group_around(batch, rows_before + first, group * test_call.tuples_per_item());
                    let (mismatches, right) = (Vec::new(), Vec::new());
                    self.failing.push(FailingVariant {
                        test_call: test_call.clone(),
                        mismatches,
                        right,
                        right_per_mismatch: 0.0,
                        first_group,
                    });
                }
                self.rows.wrong += wrong_rows.len() as u64;
                self.keep_right_tuples(samples, &wrong_rows);
                fingerprints.into_iter().for_each(|(row, fingerprint)| self.record(samples, results, row, fingerprint));
            } else if self.rows.wrong > 0
                && self.failing.last().is_some_and(|it| it.right.len() < RIGHT_TUPLES_FROM_EACH_PART)
            {
                // A lone wrong tuple of the user's has no right ones beside it.
                self.keep_right_tuples(samples, &[]);
            }
            rows_before += samples.rows();
        }
        if let Some(failing) = self.failing.last_mut().filter(|_| self.rows.wrong > 0) {
            failing.right_per_mismatch = (self.rows.judged - self.rows.wrong) as f64 / self.rows.wrong as f64;
        }
    }

    fn add_to_log(&mut self, inputs: &Batch, wrong_rows: &[usize]) {
        self.log.take_if(|log| log.inputs.columns.iter().map(|it| it.bytes.len()).sum::<usize>() > MAX_LOGGED_BYTES);
        if let Some(log) = &mut self.log {
            log.inputs.append(inputs.clone());
            log.are_wrong.extend((0..inputs.rows()).map(|row| wrong_rows.binary_search(&row).is_ok()));
        }
    }

    fn keep_right_tuples(&mut self, samples: &TestVectors, wrong_rows: &[usize]) {
        if let Some(failing) = self.failing.last_mut().filter(|failing| failing.right.len() < RIGHT_TUPLES_KEPT) {
            // An odd step, so that it does not keep to one value of the first operand.
            let spread = (0..samples.rows()).step_by((samples.rows() / RIGHT_TUPLES_FROM_EACH_PART) | 1);
            let right = spread.filter(|row| wrong_rows.binary_search(row).is_err());
            failing.right.extend(right.map(|row| samples.inputs.tuple(row)));
        }
    }

    fn record(&mut self, samples: &TestVectors, results: &BatchResults, row: usize, fingerprint: u64) {
        let is_wanted = self.wrong.insert(fingerprint) && self.sampler.selects(fingerprint);
        let Some(failing) = self.failing.last_mut().filter(|_| is_wanted) else {
            return;
        };
        let mismatch = Mismatch::in_row(&failing.test_call, &samples.inputs, &samples.expected, results, row);
        failing.mismatches.push(Mismatch { is_uniform: samples.is_uniform, fingerprint, ..mismatch });
        let subject = &failing.test_call.subject;
        let is_slow = subject.spec.is_judged_in_ulps()
            || subject.formula().is_call()
            || (subject.author == Author::User && subject.spec.has_floats());
        let most = if is_slow { FLOAT_MISMATCHES_KEPT } else { MISMATCHES_KEPT };
        if self.kept() > most {
            self.sampler = self.sampler.halved();
            for failing in &mut self.failing {
                failing.mismatches.retain(|mismatch| self.sampler.selects(mismatch.fingerprint));
            }
        }
    }
}

/// The tuples of the work-group that a row of a launch is in.
fn group_around(batch: &[TestVectors], row: usize, rows_in_group: usize) -> Vec<Tuple> {
    let rows = batch.iter().flat_map(|samples| (0..samples.rows()).map(move |row| (samples, row)));
    rows.skip(row - row % rows_in_group).take(rows_in_group).map(|(samples, row)| samples.inputs.tuple(row)).collect()
}

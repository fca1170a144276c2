//! Sends one test call its operands in batches, and has the results judged.
//!
//! Each batch is sized from the time that the last one took. If a batch crashes or hangs its worker, it is sent again in
//! smaller and smaller parts, until the one work-item that does it is found.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use clarith_arith::{Name, Tuple, Type};
use clarith_core::worker::{Session, WorkerError};

use super::batch_queue::BatchQueue;
use super::budget::Budget;
use super::findings::{Crash, Findings};
use super::operand_stream::{OperandStream, TestVectors};
use crate::harness::{Author, BatchResults, CallResult, GROUP_SIZE, Harness, HarnessLaunch, TestCall, Variant};

/// Below the size at which PoCL compiles a kernel anew for large grids.
const MAX_ITEMS: usize = 1 << 15;

/// A long case can afford that second compilation, so only memory limits its batches.
const MAX_BYTES_WHEN_LONG: usize = 16 << 20;

/// How long a batch should take, and how many times larger than the last it may be.
const BATCH_SECONDS: f64 = 0.1;
const GROWTH: usize = 64;

/// A long case tries only its first tuples in a second size of group, since a GPU is slow in groups of one.
const MAX_ITEMS_REGROUPED: usize = 1 << 20;

/// A batch that killed its worker is tried again in this many parts.
const PARTS_AFTER_CRASH: usize = 256;

/// Each hang costs a wait, so a case stops once it has shown this many.
const MAX_CRASHES: usize = 2;

/// A worker that dies on batches, and never on one tuple, is not restarted for ever.
const MAX_FAILED_BATCHES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    Continue,
    /// Whatever goes wrong will be tried again in another kernel.
    Stop,
}

pub struct BatchRunner<'a> {
    session: &'a mut Session,
    harness: &'a Harness,
    index: usize,
    findings: &'a mut Findings,
    sizer: BatchSizer,
    search: Option<CrashSearch>,
    failed_batches: usize,
    items_sent: usize,
    /// When to give up, if wrong results have been found by then. A long case has no deadline.
    deadline: Option<Instant>,
}

/// Chooses the size and the time limit of each batch, from how fast the test call has been.
struct BatchSizer {
    items: usize,
    max_items: usize,
    measured: Option<Timing>,
}

#[derive(Clone, Copy)]
struct Timing {
    seconds_per_item: f64,
    /// The time of the first launch, which no later one is expected to beat.
    least_seconds: f64,
}

/// The search for the tuple that killed a worker, among the rows of its batch.
struct CrashSearch {
    rows_left: usize,
    items_at_once: usize,
    error: WorkerError,
}

impl BatchSizer {
    fn new(test_call: &TestCall, budget: Budget) -> Self {
        let signature = &test_call.subject.spec.signature;
        let tuple_bytes: usize = signature
            .inputs
            .iter()
            .map(|it| it.ty)
            .chain(signature.results().into_iter().map(|it| it.1))
            .map(Type::bytes)
            .sum();
        let when_long = MAX_BYTES_WHEN_LONG / (tuple_bytes * test_call.tuples_per_item());
        let max_items = if budget.is_long() { when_long } else { when_long.min(MAX_ITEMS) };
        // A built-in is quick, and any other function is first timed on one work-item.
        let items = if test_call.subject.author == Author::Driver { max_items.min(MAX_ITEMS) } else { 1 };
        Self { items, max_items, measured: None }
    }

    /// Whole groups where there is time, so that a tuple has the same neighbours at any speed.
    fn items(&self) -> usize {
        if self.items < GROUP_SIZE { self.items } else { self.items - self.items % GROUP_SIZE }
    }

    /// The time limit for a batch. It is far above the measured time, yet far below the limit for a case, because the
    /// search for a hang waits it out many times.
    fn limit(&self, items: usize, for_a_case: Duration) -> Duration {
        let Some(Timing { seconds_per_item, least_seconds }) = self.measured else {
            return for_a_case;
        };
        let predicted = (seconds_per_item * items as f64).clamp(least_seconds.min(1e6), 1e6);
        let grace = (for_a_case / if items == 1 { 6 } else { 30 }).max(Duration::from_secs(1));
        (grace + Duration::from_secs_f64(20.0 * predicted)).min(for_a_case)
    }

    fn measure(&mut self, items: usize, seconds: f64) {
        let least_seconds = self.measured.map_or(seconds, |earlier| earlier.least_seconds);
        self.measured = Some(Timing { seconds_per_item: seconds / items as f64, least_seconds });
        let fitting = (items as f64 * BATCH_SECONDS / seconds) as usize;
        self.items = fitting.clamp(1, self.max_items.min(self.items.saturating_mul(GROWTH)));
    }
}

impl<'a> BatchRunner<'a> {
    /// `index` is the position of the test call in the harness.
    pub fn new(
        session: &'a mut Session,
        harness: &'a Harness,
        index: usize,
        budget: Budget,
        findings: &'a mut Findings,
    ) -> Self {
        findings.start_variant();
        let deadline = Instant::now().checked_add(session.pool().limits.launch).filter(|_| !budget.is_long());
        Self {
            session,
            harness,
            index,
            findings,
            sizer: BatchSizer::new(&harness.test_calls[index], budget),
            search: None,
            failed_batches: 0,
            items_sent: 0,
            deadline,
        }
    }

    fn test_call(&self) -> &'a TestCall {
        &self.harness.test_calls[self.index]
    }

    /// `progress` is told the fraction that is done. An error ends the whole case.
    pub fn run(
        mut self,
        mut operand_stream: OperandStream,
        on_failure: OnFailure,
        mut progress: impl FnMut(f64),
    ) -> Result<(), WorkerError> {
        let cancel = self.session.pool().cancel.clone();
        thread::scope(|scope| {
            // The next round is made while this one is on the device.
            let (sender, rounds) = mpsc::sync_channel(1);
            scope.spawn(move || operand_stream.try_for_each(|round| sender.send(round)));
            let mut queue = BatchQueue::new(rounds.into_iter().take_while(|_| !cancel.is_cancelled()));
            loop {
                let batch = queue
                    .take(self.items_wanted() * self.test_call().tuples_per_item(), |it| self.without_crashing(it));
                let Some(last) = batch.last() else {
                    return if cancel.is_cancelled() { Err(WorkerError::Cancelled) } else { Ok(()) };
                };
                if !self.findings.failing.is_empty() && self.deadline.is_some_and(|it| it < Instant::now()) {
                    self.findings.is_abandoned = true;
                    return Ok(());
                }
                progress(last.fraction_done);
                match self.send(&batch) {
                    Ok(()) => {}
                    Err(error) if on_failure == OnFailure::Stop => return Err(error),
                    Err(error) => queue.put_back(self.recover(error, batch)?),
                }
                if cancel.is_cancelled() {
                    return Err(WorkerError::Cancelled);
                }
                // A result that cannot be judged denies the case a pass, and more of them would be slow.
                let is_over = self.findings.is_abandoned || self.findings.errors.undecided.is_some();
                if is_over || (on_failure == OnFailure::Stop && !self.findings.is_clean()) {
                    return Ok(());
                }
            }
        })
    }

    fn items_wanted(&self) -> usize {
        self.search.as_ref().map_or(self.sizer.items(), |search| search.items_at_once)
    }

    fn items_in(&self, batch: &[TestVectors]) -> usize {
        batch.iter().map(TestVectors::rows).sum::<usize>() / self.test_call().tuples_per_item()
    }

    fn send(&mut self, batch: &[TestVectors]) -> Result<(), WorkerError> {
        let (items, inputs) = (self.items_in(batch), Vec::from_iter(batch.iter().map(|samples| &samples.inputs)));
        let limits = self.session.pool().limits;
        // So large a grid may be compiled for anew.
        let compiling = if items > MAX_ITEMS { limits.build } else { Duration::ZERO };
        let limit = self.sizer.limit(items, limits.launch).max(compiling.min(limits.launch));
        let launch = HarnessLaunch { test_call: self.index, batches: &inputs, group: GROUP_SIZE, limit };
        let output = self.harness.run(self.session, launch)?;
        let (mut seconds, cancel) = (output.seconds, self.session.pool().cancel.clone());
        self.findings.judge(self.test_call(), batch, &output.results, output.group, &cancel);

        let other_groups = self.test_call().group_sizes().iter().filter(|&&group| group != GROUP_SIZE);
        for &group in other_groups.filter(|_| self.items_sent < MAX_ITEMS_REGROUPED) {
            let again = self.harness.run(self.session, HarnessLaunch { group, ..launch })?;
            seconds += again.seconds;
            let all = batch.iter().zip(&output.results).zip(&again.results);
            let (samples, results): (Vec<_>, Vec<_>) =
                all.filter_map(|((samples, first), second)| self.changed_items(samples, first, second)).unzip();
            let test_call = self.test_call().with_variant(Variant { group, ..self.test_call().variant.clone() });
            self.findings.judge(&test_call, &samples, &results, again.group, &cancel);
        }
        self.items_sent += items;
        self.sizer.measure(items, seconds);
        self.advance_search(items * self.test_call().tuples_per_item());
        Ok(())
    }

    /// The work-items whose `second` results are not those that have been judged already.
    fn changed_items(
        &self,
        samples: &TestVectors,
        first: &BatchResults,
        second: &BatchResults,
    ) -> Option<(TestVectors, BatchResults)> {
        (first.outputs != second.outputs).then(|| {
            let all = Vec::from_iter(0..samples.rows());
            let is_changed =
                |item: &&[usize]| item.iter().any(|&row| first.first_unlike(&second.outputs, row).is_some());
            let rows =
                Vec::from_iter(all.chunks(self.test_call().tuples_per_item()).filter(is_changed).flatten().copied());
            (samples.select(&rows), second.select(&rows))
        })
    }

    fn advance_search(&mut self, rows: usize) {
        let Some(search) = &mut self.search else {
            return;
        };
        search.rows_left = search.rows_left.saturating_sub(rows);
        // No part of the batch failed again. After a timeout that means it was only slow, but a crash must be reported.
        if let Some(CrashSearch { error, .. }) = self.search.take_if(|search| search.rows_left == 0)
            && !matches!(error, WorkerError::Timeout { .. })
        {
            self.findings.unexplained.get_or_insert(error);
        }
    }

    /// Returns the samples that are to be sent again.
    fn recover(&mut self, error: WorkerError, batch: Vec<TestVectors>) -> Result<Vec<TestVectors>, WorkerError> {
        if !error.killed_worker() || self.failed_batches == MAX_FAILED_BATCHES {
            return Err(error);
        }
        let items = self.items_in(&batch);
        let again = if items > 1 {
            self.failed_batches += 1;
            let rows_left = items * self.test_call().tuples_per_item();
            self.search = Some(CrashSearch { rows_left, items_at_once: items.div_ceil(PARTS_AFTER_CRASH), error });
            batch
        } else {
            self.record_crash(error, &batch[0]);
            Vec::new()
        };
        self.harness.warm_up_for_sweep(self.session)?;
        Ok(again)
    }

    fn record_crash(&mut self, error: WorkerError, item: &TestVectors) {
        // The first batch is one ordinary tuple, and a kernel that crashes on that would crash on all.
        let is_general = self.sizer.measured.is_none() || matches!(error, WorkerError::Mistake(_));
        self.findings.crashes.push(Crash {
            test_call: self.test_call().clone(),
            operands: (0..item.rows()).map(|row| item.inputs.tuple(row)).collect(),
            expected: CallResult::of(&self.test_call().oracle.expect(&item.inputs).outputs, Name::R, 0),
            error,
            output: self.session.take_printed(),
        });
        self.findings.is_abandoned = is_general || self.findings.crashes.len() >= MAX_CRASHES;
        self.search = None;
    }

    /// Leaves out the tuples that share an operand with one that crashed the kernel. Whole
    /// work-items are left out, so that the rest keep their places in their vectors.
    fn without_crashing(&mut self, samples: TestVectors) -> TestVectors {
        if self.findings.crashes.is_empty() {
            return samples;
        }
        let free: Vec<Name> = self.test_call().signature().free_inputs().map(|input| input.name).collect();
        let is_like_a_crash = |&row: &usize| {
            let shares = |crashing: &Tuple| free.iter().any(|&name| crashing[&name] == samples.inputs[name].value(row));
            self.findings.crashes.iter().flat_map(|crash| &crash.operands).any(shares)
        };
        let rows = Vec::from_iter(0..samples.rows());
        let items = rows.chunks(self.test_call().tuples_per_item()).filter(|item| !item.iter().any(is_like_a_crash));
        let kept = Vec::from_iter(items.flatten().copied());
        self.findings.left_out += (rows.len() - kept.len()) as u64;
        samples.select(&kept)
    }
}

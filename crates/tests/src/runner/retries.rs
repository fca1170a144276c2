//! Trying suites' unexpected failures again, to learn whether each fails alone, only after the earlier
//! cases of its file, or only at times. A fresh worker is dear, so failures wait for one together.
//!
//! A retry explains a failure and does not excuse it, since a kernel with a race is right on most runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::suites::Built;
use super::{Executor, Position};
use crate::diagnosis::{self, SuiteFailure};
use crate::launch::Stopped;
use crate::report::{CaseResult, Finding, Outcome, Status};

/// How long a failure waits for others, at the least.
const LEAST_WAIT: Duration = Duration::from_secs(1);

/// It also waits this many times as long as the last fresh worker took to get going.
const WAIT_PER_START: u32 = 8;

const ONLY_IN_ORDER: &str = "it fails in this way only after the earlier cases of its file";
const ONLY_AT_TIMES: &str = "it did not fail in this way when it was tried again, as with a race or an unsteady device";

struct Suspect<'a> {
    file: Arc<Built<'a>>,
    place: Position,
    /// The first case of its file that the same worker ran.
    first_in_worker: usize,
    result: CaseResult,
    /// What it gave alone, if that was not the same failure.
    status_alone: Option<Status>,
}

#[derive(Default)]
pub struct Backlog<'a> {
    suspects: Vec<Suspect<'a>>,
    oldest: Option<Instant>,
    last_start: Duration,
}

impl<'a> Backlog<'a> {
    pub fn add(&mut self, file: &Arc<Built<'a>>, place: Position, first_in_worker: usize, result: CaseResult) {
        self.oldest.get_or_insert_with(Instant::now);
        self.suspects.push(Suspect { file: file.clone(), place, first_in_worker, result, status_alone: None });
    }
}

/// For between the cases of a file, which otherwise keep their worker. A run with `max_fails` must learn
/// of its failures before it goes on, and after a crash or a timeout the worker is gone anyway.
pub fn settle_if_urgent(executor: &mut Executor) -> Result<(), Stopped> {
    let is_urgent = |last: &Suspect| executor.settings().max_fails.is_some() || last.result.status != Status::Fail;
    if executor.backlog.suspects.last().is_some_and(is_urgent) { settle(executor) } else { Ok(()) }
}

/// For between files.
pub fn settle_if_due(executor: &mut Executor) -> Result<(), Stopped> {
    let wait = LEAST_WAIT.max(WAIT_PER_START * executor.backlog.last_start);
    if executor.backlog.oldest.is_some_and(|oldest| oldest.elapsed() > wait) { settle(executor) } else { Ok(()) }
}

/// Sends on every waiting failure. If the run has been stopped, they stand as they are.
pub fn settle(executor: &mut Executor) -> Result<(), Stopped> {
    let mut suspects = std::mem::take(&mut executor.backlog.suspects);
    if executor.backlog.oldest.take().is_none() {
        return Ok(());
    }
    _ = retry_alone(executor, &mut suspects).and_then(|()| {
        let mut by_worker = suspects
            .chunk_by_mut(|one, next| (one.place.job, one.first_in_worker) == (next.place.job, next.first_in_worker));
        by_worker.try_for_each(|suspects| retry_in_order(executor, suspects))
    });
    // What the retries leave behind must not reach the cases that are still to come.
    executor.device_set.session.restart();
    suspects.into_iter().for_each(|suspect| executor.send_result(suspect.place, suspect.result));
    executor.check_device()
}

fn is_same_failure(first: &CaseResult, again: &CaseResult) -> bool {
    first.status == again.status && first.evidence.example() == again.evidence.example()
}

fn retry_alone(executor: &mut Executor, suspects: &mut [Suspect]) -> Result<(), Stopped> {
    executor.device_set.session.restart();
    let mut started = Some(Instant::now());
    // Backwards, so that no case comes after one that spoilt it the first time.
    for suspect in suspects.iter_mut().rev() {
        executor.check_cancel()?;
        let (mut again, memory) = suspect.file.attempt(executor, suspect.place)?;
        if let Some(started) = started.take() {
            executor.backlog.last_start = started.elapsed().min(LEAST_WAIT * 4);
        }
        if is_same_failure(&suspect.result, &again) {
            diagnose(executor, &suspect.file, suspect.place, &mut again, &memory);
            suspect.result = again;
        } else if again.status != Status::Error {
            suspect.status_alone = Some(again.status);
        }
    }
    Ok(())
}

/// Runs again what one worker ran of one file, as far as the last of its `suspects` that is still unexplained.
fn retry_in_order(executor: &mut Executor, suspects: &mut [Suspect]) -> Result<(), Stopped> {
    let mut unexplained = suspects.iter_mut().filter(|suspect| suspect.status_alone.is_some()).peekable();
    let Some((file, job, first)) = unexplained.peek().map(|it| (it.file.clone(), it.place.job, it.first_in_worker))
    else {
        return Ok(());
    };
    executor.device_set.session.restart();
    for index in executor.run.jobs[job].cases.iter().copied().filter(|&index| index >= first) {
        let place = Position { job, case: Some(index) };
        if unexplained.peek().is_none() || executor.listed_skip(place).is_some() {
            continue;
        }
        executor.check_cancel()?;
        let (again, _) = file.attempt(executor, place)?;
        if let Some(suspect) = unexplained.next_if(|suspect| suspect.place == place) {
            suspect.explain(&again);
        }
    }
    Ok(())
}

impl Suspect<'_> {
    fn explain(&mut self, in_order: &CaseResult) {
        // The driver would not launch the kernel, as when another program holds the device's memory.
        let never_ran = self.result.status == Status::Fail && self.result.evidence.finding == Finding::Nothing;
        if is_same_failure(&self.result, in_order) {
            self.result.notes.push(ONLY_IN_ORDER.into());
        } else if never_ran && self.status_alone == Some(Status::Pass) && in_order.status == Status::Pass {
            self.result.outcome = Some(Outcome::Flake);
        } else {
            self.result.notes.push(ONLY_AT_TIMES.into());
        }
    }
}

fn diagnose(executor: &mut Executor, file: &Built, place: Position, result: &mut CaseResult, memory: &[Vec<u8>]) {
    let is_wrong = result.status == Status::Fail && !memory.is_empty() && executor.is_surprising(place, result.status);
    let (true, Finding::Memory(wrong)) = (is_wrong, &mut result.evidence.finding) else {
        return;
    };
    let case_buffers = file.case_buffers(executor, place);
    let failure = SuiteFailure { suite: file.suite, compiled: &file.compiled, case_buffers: &case_buffers, memory };
    let (started, may_experiment) = (Instant::now(), executor.budget.allows_experiments());
    diagnosis::of_suite_case(may_experiment.then_some(&mut executor.device_set), &failure, wrong);
    if may_experiment {
        executor.budget.charge(started);
    }
}

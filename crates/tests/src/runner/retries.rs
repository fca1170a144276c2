//! Trying suites' unexpected failures again, to learn whether each fails alone, only after the earlier
//! cases of its file, or only at times. A retry needs a fresh worker, which is slow to start, so failures
//! are queued and retried together.
//!
//! A retry explains a failure and does not excuse it, since a kernel with a race is right on most runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::built_suite::{Attempt, BuiltSuite};
use super::dispatcher::Position;
use super::executor::Executor;
use super::run::Stage;
use crate::diagnosis::{self, SuiteFailure};
use crate::launch::Stopped;
use crate::report::{CaseResult, Finding, Outcome, Status};

/// How long a failure waits for others, at the least.
const LEAST_WAIT: Duration = Duration::from_secs(1);

/// A failure also waits this many times as long as the last fresh worker took to get going.
const WAIT_PER_START: u32 = 8;

const ONLY_IN_ORDER: &str = "it fails in this way only after the earlier cases of its file";
const ONLY_AT_TIMES: &str = "it did not fail in this way when it was tried again, as with a race or an unsteady device";

struct PendingFailure<'a> {
    file: Arc<BuiltSuite<'a>>,
    position: Position,
    /// The first case of its file that the same worker ran.
    first_in_worker: usize,
    result: CaseResult,
    /// Its status when it was retried alone, if that was not the same failure.
    status_alone: Option<Status>,
}

#[derive(Default)]
pub struct RetryQueue<'a> {
    failures: Vec<PendingFailure<'a>>,
    oldest: Option<Instant>,
    last_start: Duration,
}

impl<'a> RetryQueue<'a> {
    pub fn add(&mut self, file: &Arc<BuiltSuite<'a>>, position: Position, first_in_worker: usize, result: CaseResult) {
        self.oldest.get_or_insert_with(Instant::now);
        self.failures.push(PendingFailure {
            file: file.clone(),
            position,
            first_in_worker,
            result,
            status_alone: None,
        });
    }

    /// Call this between the cases of a file. They should share a worker, so a retry waits, with two exceptions: a run
    /// with `max_fails` must learn of its failures at once, and after a crash or a timeout the worker is gone anyway.
    pub fn flush_if_urgent(&mut self, executor: &mut Executor) -> Result<(), Stopped> {
        let is_urgent =
            |last: &PendingFailure| executor.settings().max_fails.is_some() || last.result.status != Status::Fail;
        if self.failures.last().is_some_and(is_urgent) { self.flush(executor) } else { Ok(()) }
    }

    /// Call this between tasks.
    pub fn flush_if_due(&mut self, executor: &mut Executor) -> Result<(), Stopped> {
        let wait = LEAST_WAIT.max(WAIT_PER_START * self.last_start);
        if self.oldest.is_some_and(|oldest| oldest.elapsed() > wait) { self.flush(executor) } else { Ok(()) }
    }

    /// Retries and reports every waiting failure. If the run has been stopped, they are reported as they are.
    pub fn flush(&mut self, executor: &mut Executor) -> Result<(), Stopped> {
        let mut failures = std::mem::take(&mut self.failures);
        if self.oldest.take().is_none() {
            return Ok(());
        }
        _ = self.retry_alone(executor, &mut failures).and_then(|()| {
            let mut by_worker = failures.chunk_by_mut(|one, next| {
                (one.position.job, one.first_in_worker) == (next.position.job, next.first_in_worker)
            });
            by_worker.try_for_each(|failures| retry_in_order(executor, failures))
        });
        // What the retries leave behind must not reach the cases that are still to come.
        executor.device_set.session.restart();
        failures.into_iter().for_each(|pending| executor.send_result(pending.position, pending.result));
        executor.check_device()
    }

    fn retry_alone(&mut self, executor: &mut Executor, failures: &mut [PendingFailure]) -> Result<(), Stopped> {
        executor.device_set.session.restart();
        let mut started = Some(Instant::now());
        // Backwards, so that no case comes after one that spoilt it the first time.
        for pending in failures.iter_mut().rev() {
            executor.check_cancel()?;
            executor.announce(pending.position, Stage::Diagnosing);
            let mut again = pending.file.attempt(executor, pending.position)?;
            if let Some(started) = started.take() {
                self.last_start = started.elapsed().min(LEAST_WAIT * 4);
            }
            if is_same_failure(&pending.result, &again.result) {
                diagnose(executor, &pending.file, pending.position, &mut again);
                pending.result = again.result;
            } else if again.result.status != Status::Error {
                pending.status_alone = Some(again.result.status);
            }
        }
        Ok(())
    }
}

fn is_same_failure(first: &CaseResult, again: &CaseResult) -> bool {
    first.status == again.status && first.evidence.example() == again.evidence.example()
}

/// Runs again what one worker ran of one file, as far as the last of its `failures` that is still unexplained.
fn retry_in_order(executor: &mut Executor, failures: &mut [PendingFailure]) -> Result<(), Stopped> {
    let mut unexplained = failures.iter_mut().filter(|pending| pending.status_alone.is_some()).peekable();
    let Some((file, job, first)) = unexplained.peek().map(|it| (it.file.clone(), it.position.job, it.first_in_worker))
    else {
        return Ok(());
    };
    executor.device_set.session.restart();
    for index in executor.run.jobs[job].cases.iter().copied().filter(|&index| index >= first) {
        let position = Position { job, case: Some(index) };
        if unexplained.peek().is_none() || executor.listed_skip(position).is_some() {
            continue;
        }
        executor.check_cancel()?;
        let again = file.attempt(executor, position)?.result;
        if let Some(pending) = unexplained.next_if(|pending| pending.position == position) {
            pending.explain(&again);
        }
    }
    Ok(())
}

impl PendingFailure<'_> {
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

fn diagnose(
    executor: &mut Executor,
    file: &BuiltSuite,
    position: Position,
    Attempt { result, memory, simulated }: &mut Attempt,
) {
    let is_wrong =
        result.status == Status::Fail && !memory.is_empty() && executor.is_surprising(position, result.status);
    let (true, Finding::Memory(wrong)) = (is_wrong, &mut result.evidence.finding) else {
        return;
    };
    let case_buffers = file.case_buffers(executor, position);
    let failure = SuiteFailure {
        suite: file.suite,
        compiled: &file.compiled,
        case_buffers: &case_buffers,
        memory,
        simulated: simulated.as_ref(),
    };
    let (started, may_experiment) = (Instant::now(), executor.budget.allows_experiments());
    diagnosis::of_suite_case(may_experiment.then_some(&mut executor.device_set), &failure, wrong);
    if may_experiment {
        executor.budget.charge(started);
    }
}

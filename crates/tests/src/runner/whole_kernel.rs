//! One attempt at a case that is also simulated: the device runs it, the simulator looks for mistakes, and the result
//! says what both showed.

use std::sync::{Mutex, PoisonError};

use clarith_core::worker::WorkerError;
use clarith_text::counted;

use super::built_suite::{Attempt, BuiltSuite};
use super::executor::Executor;
use crate::diagnosis::SuiteFailure;
use crate::harness::NotSimulated;
use crate::launch::{CaseBuffers, DeviceSet, Launched, SimulatedCase, SimulationRequest, Stopped, result_of_error};
use crate::report::{Blame, CaseResult, Diagnosis, Finding, KernelMistake, Status, WrongMemory};

/// A mistake fails the case whatever the device gave, since a kernel with a race is right on most runs.
fn add_mistakes(result: &mut CaseResult, simulated: &SimulatedCase) {
    let Some(first) = simulated.sanitized.mistakes.first() else { return };
    let was_right = result.status == Status::Pass && !simulated.is_the_device;
    if !result.status.is_bad() {
        (result.status, result.message) = (Status::Fail, Some(first.message.clone()));
    }
    let wrong = match std::mem::take(&mut result.evidence.finding) {
        Finding::Memory(wrong) => wrong,
        _ => WrongMemory::default(),
    };
    let verdict = format!(
        "The kernel, or its launch: the simulator saw {}.",
        if simulated.sanitized.mistakes.len() > 1 { "these mistakes" } else { "this mistake" }
    );
    let observations = Vec::from_iter(was_right.then(|| "The device showed nothing wrong this time.".into()));
    result.evidence.finding = Finding::Memory(WrongMemory {
        mistakes: simulated.sanitized.mistakes.iter().map(|it| KernelMistake::new(it, &simulated.launch)).collect(),
        diagnosis: Some(Diagnosis { verdict, observations, blame: Some(Blame::Kernel), ..Diagnosis::default() }),
        ..wrong
    });
}

fn add_limits(result: &mut CaseResult, simulated: &SimulatedCase) {
    let launch = &simulated.launch;
    result.not_simulated = launch.only_blocks.as_ref().map(|blocks| match simulated.is_a_sample {
        true => "the launch is past the simulator's limit, so only its first and last blocks were checked".into(),
        false => format!("`simulate_blocks` leaves out {}", counted(launch.block_count() - blocks.len(), "block")),
    });
    let constants = simulated.before.module().constants_without_values(&launch.kernel);
    result.notes.extend(constants.first().filter(|_| result.status.is_bad()).map(|name| {
        format!("{name} is `__constant__` and all zeros. If the host is meant to fill it, give it an initialiser")
    }));
}

impl BuiltSuite<'_> {
    fn simulate(
        &self,
        executor: &mut Executor,
        buffers: &CaseBuffers,
        has_restarted: bool,
    ) -> Result<SimulatedCase, WorkerError> {
        let Executor { device_set: DeviceSet { session, build, .. }, progress, .. } = executor;
        let progress = Mutex::new(progress);
        let request = SimulationRequest {
            suite: self.suite,
            settings: build,
            buffers,
            kernel: &self.compiled.kernel_for(buffers.case),
            takes_a_sample: !session.device().is_simulator() && !buffers.case.has_simulated_output(),
            on_progress: &|done| progress.lock().unwrap_or_else(PoisonError::into_inner).advance(done),
        };
        let mut simulator = self.simulator.lock().unwrap_or_else(PoisonError::into_inner);
        if has_restarted {
            simulator.restart();
        }
        let mut simulated = simulator.run(&request, session)?;
        let mut mistakes = simulated.unwritten_outputs(buffers.case);
        mistakes.extend(buffers.order_dependence(&simulated));
        simulated.sanitized.mistakes.extend(mistakes);
        Ok(simulated)
    }

    /// Where PTX leaves a result open, a difference from the simulator alone blames nobody.
    fn excuse_open_results(&self, executor: &mut Executor, buffers: &CaseBuffers, attempt: &mut Attempt) -> Option<()> {
        let Attempt { result, memory, simulated } = attempt;
        let (simulated, wrong) = (simulated.as_ref()?, result.evidence.buffers());
        let is_listed = |index: u32| {
            buffers
                .case
                .arguments
                .iter()
                .any(|(own, it)| *own == index && it.output().is_some_and(|it| !it.is_simulated()))
        };
        let is_only_difference = !wrong.is_empty()
            && result.evidence.overruns().is_empty()
            && !wrong.iter().any(|it| is_listed(it.argument));
        let (place, what) =
            (is_only_difference && simulated.clean().is_some()).then(|| simulated.first_unspecified())??;
        let failure = SuiteFailure {
            suite: self.suite,
            compiled: &self.compiled,
            case_buffers: buffers,
            memory,
            simulated: Some(simulated),
        };
        if !failure.depends_on_optimisation(&mut executor.device_set) {
            let message = format!(
                "{}, and cannot be judged, since {place} has {what}. Give it expected values",
                result.message.take()?
            );
            *result = CaseResult::with(Status::Skip, message);
        }
        Some(())
    }

    pub(super) fn attempt_with_simulator(
        &self,
        executor: &mut Executor,
        buffers: &CaseBuffers,
    ) -> Result<Attempt, Stopped> {
        let session = &mut executor.device_set.session;
        let (has_restarted, cancel) = (!session.holds(&self.compiled.program), session.pool().cancel.clone());
        let on_device = match session.device().is_simulator() {
            true => match session.build(&self.compiled.program) {
                Ok(_) => None,
                Err(error) => return result_of_error(error, session).map(Attempt::from),
            },
            false => match buffers.launch(session, &self.compiled)? {
                // The simulator may know why a kernel crashed or hung, but not why a launch was refused.
                Err(result) if !matches!(result.status, Status::Crash | Status::Timeout) => return Ok(result.into()),
                outcome => Some(outcome),
            },
        };
        let (on_device, simulated, not_simulated) = match (on_device, self.simulate(executor, buffers, has_restarted)) {
            (Some(outcome), Ok(simulated)) => (outcome, Some(simulated), None),
            (None, Ok(simulated)) => {
                let memory = simulated.sanitized.finished.as_ref().map(|it| it.memory.clone());
                (
                    memory.map(|memory| Launched { memory, ..Launched::default() }).ok_or_else(CaseResult::default),
                    Some(simulated),
                    None,
                )
            }
            (None, Err(error)) | (_, Err(error @ WorkerError::Cancelled)) => {
                return result_of_error(error, &mut executor.device_set.session).map(Attempt::from);
            }
            (Some(Ok(_)), Err(error)) if buffers.case.has_simulated_output() => {
                return Ok(CaseResult::with(
                    Status::Error,
                    format!("an output is `simulated`, but {}", NotSimulated::from(error)),
                )
                .into());
            }
            (Some(outcome), Err(error)) => (outcome, None, Some(NotSimulated::from(error).to_string())),
        };
        let (result, memory) = match on_device {
            Ok(launched) => (buffers.judge(&launched, simulated.as_ref(), &cancel)?, launched.memory),
            Err(result) => (result, Vec::new()),
        };
        let mut attempt = Attempt { result: CaseResult { not_simulated, ..result }, memory, simulated };
        self.excuse_open_results(executor, buffers, &mut attempt);
        if let Some(simulated) =
            attempt.simulated.as_mut().filter(|it| !it.is_the_device && attempt.result.status == Status::Pass)
        {
            let mistake = buffers.dependence_on_devices_order(simulated);
            simulated.sanitized.mistakes.extend(mistake);
        }
        executor.check_cancel()?;
        if let Some(simulated) = &attempt.simulated {
            add_mistakes(&mut attempt.result, simulated);
            add_limits(&mut attempt.result, simulated);
            if attempt.result.status.is_bad()
                && simulated.before.has_initial_variables()
                && executor.budget.allows_experiments()
            {
                attempt.result.recordings = self.record_culprits(executor, buffers, &attempt.result);
            }
        }
        Ok(attempt)
    }
}

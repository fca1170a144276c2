//! The state of one thread of a run: its worker, its progress, and its view of the baseline, skips and flakes.

use std::collections::HashMap;
use std::time::Instant;

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::doctor;
use clarith_text::CaseId;

use super::dispatcher::{Position, Reporter};
use super::experiment_budget::ExperimentBudget;
use super::run::{Activity, Run, Settings, Stage};
use super::sources;
use crate::compare::Compare;
use crate::expectations::{CaseLookup, Expectations};
use crate::launch::{DeviceSet, Stopped};
use crate::plan::Origin;
use crate::report::{CaseResult, Outcome, Status};

pub struct Executor<'a> {
    pub run: &'a Run,
    pub device_set: DeviceSet,
    pub progress: Progress,
    pub budget: ExperimentBudget,
    /// By job, the first case that crashed or timed out. Piglit's runner would have ended there.
    endings: HashMap<usize, (Position, Status)>,
    run_backend: Backend,
    pub reporter: Reporter,
    case_started: Instant,
}

/// How far the current task has come.
pub struct Progress {
    reporter: Reporter,
    cases: usize,
    finished: usize,
    /// How many cases the dispatcher has been told of.
    reported: f64,
}

impl Progress {
    /// Says that this `fraction` of the current case is done.
    pub fn advance(&mut self, fraction: f64) {
        // A case that is tried again has been counted already.
        let done = (self.finished as f64 + fraction.min(1.0)).min(self.cases as f64);
        if done > self.reported {
            self.reporter.advance(done - self.reported);
            self.reported = done;
        }
    }

    pub fn count_case(&mut self) {
        self.finished += 1;
        self.advance(0.0);
    }

    pub fn finish(&mut self) {
        self.finished = self.cases;
        self.advance(0.0);
    }
}

impl<'a> Executor<'a> {
    pub fn new(run: &'a Run, device_set: DeviceSet, reporter: Reporter) -> Self {
        let progress = Progress { reporter: reporter.clone(), cases: 0, finished: 0, reported: 0.0 };
        Self {
            run,
            run_backend: device_set.build.backend,
            device_set,
            progress,
            budget: ExperimentBudget::new(),
            endings: HashMap::new(),
            reporter,
            case_started: Instant::now(),
        }
    }

    pub fn settings(&self) -> &'a Settings {
        &self.run.settings
    }

    pub fn device(&self) -> &'a Device {
        &self.run.devices[self.reporter.device]
    }

    pub fn origin(&self, position: Position) -> &'a Origin {
        &self.run.jobs[position.job].origin
    }

    fn id(&self, position: Position) -> CaseId {
        let origin = self.origin(position);
        position.case.map_or_else(|| origin.id().into(), |case| origin.case_id(case))
    }

    /// Tells the front end what this thread is about to do.
    pub fn announce(&self, position: Position, stage: Stage) {
        self.reporter.announce(Some(Activity { id: self.id(position), stage }));
    }

    pub fn start_task(&mut self, cases: usize) -> Result<(), Stopped> {
        self.check_cancel()?;
        (self.progress.cases, self.progress.finished, self.progress.reported) = (cases, 0, 0.0);
        self.case_started = Instant::now();
        // A check may have had a back end of its own.
        self.device_set.build.backend = self.run_backend;
        Ok(())
    }

    pub fn check_cancel(&self) -> Result<(), Stopped> {
        if self.device_set.session.pool().cancel.is_cancelled() { Err(Stopped) } else { Ok(()) }
    }

    /// Looks a case up in the lists. The rules of `--compare piglit` are only for suites, so they are not used for sweeps.
    fn consult<T>(&self, position: Position, ask: impl FnOnce(&Expectations, CaseLookup) -> T) -> T {
        let origin = self.origin(position);
        let compare = if matches!(origin, Origin::Sweep(_)) { Compare::Strict } else { self.settings().compare };
        let ended_by =
            self.endings.get(&position.job).filter(|(ending, _)| *ending < position).map(|(_, status)| *status);
        ask(&self.settings().expectations, CaseLookup { file: origin.id(), id: &self.id(position), ended_by, compare })
    }

    /// The result for a case that a list of skips names.
    pub fn listed_skip(&self, position: Position) -> Option<CaseResult> {
        let pattern = self.consult(position, |lists, lookup| lists.skip_pattern(lookup).map(String::from))?;
        Some(CaseResult { listed_by: Some(pattern), ..CaseResult::with(Status::Skip, "in the list of skips") })
    }

    pub fn outcome(&self, position: Position, status: Status) -> Option<Outcome> {
        self.consult(position, |lists, lookup| lists.outcome(lookup, status))
    }

    pub fn note_status(&mut self, position: Position, status: Status) {
        if matches!(status, Status::Crash | Status::Timeout) {
            self.endings.entry(position.job).or_insert((position, status));
        }
    }

    pub fn has_ended_abruptly(&self, job: usize) -> bool {
        self.endings.contains_key(&job)
    }

    /// Whether a result deserves a second try and a diagnosis.
    pub fn is_surprising(&self, position: Position, status: Status) -> bool {
        self.settings().investigates
            && status.is_bad()
            && status != Status::Error
            && self.outcome(position, status).is_none()
    }

    /// Sends on the result of the case that has just run.
    pub fn finish(&mut self, position: Position, result: CaseResult) -> Result<(), Stopped> {
        let started = std::mem::replace(&mut self.case_started, Instant::now());
        self.send_result(position, if result.seconds > 0.0 { result } else { result.timed_from(started) });
        if position.case.is_some() {
            self.progress.count_case();
        }
        self.check_device()
    }

    /// Sends a result with its id and device filled in, and with what the lists say of it.
    pub fn send_result(&self, position: Position, mut result: CaseResult) {
        if result.outcome.is_none() && result.listed_by.is_none() {
            self.consult(position, |lists, lookup| lists.annotate(lookup, &mut result));
        }
        let origin = self.origin(position);
        sources::attach(origin, position.case, &mut result);
        let result = CaseResult {
            device: self.device().label.clone(),
            id: self.id(position),
            suite: origin.name().into(),
            name: position.case.map_or_else(|| origin.title().into(), |case| origin.case_name(case)),
            whole_file: position.case.is_none(),
            ..result
        };
        self.reporter.finish(position, result);
    }

    /// Gives the device up if nothing works on it any more.
    pub fn check_device(&mut self) -> Result<(), Stopped> {
        let Some(error) = doctor::reason_to_give_up(&mut self.device_set.session) else {
            return Ok(());
        };
        self.reporter.give_up(&self.device_set.session, &error);
        Err(Stopped)
    }
}

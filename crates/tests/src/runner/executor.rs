//! One thread's share of a run: its worker, its retries, and its line to the dispatcher.

use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::time::Instant;

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::doctor;
use clarith_text::CaseId;

use super::budget::ExperimentBudget;
use super::retries::{self, Backlog};
use super::{Message, Run, Settings, Task, suites, sweeps};
use crate::compare::Compare;
use crate::expectations::{Entry, Expectations};
use crate::launch::{DeviceSet, Stopped};
use crate::plan::Origin;
use crate::report::{CaseResult, GivenUp, Outcome, Status};

/// A case of a run, or with no case the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub job: usize,
    pub case: Option<usize>,
}

pub struct Executor<'a> {
    pub run: &'a Run,
    pub device_set: DeviceSet,
    pub progress: Progress,
    pub backlog: Backlog<'a>,
    pub budget: ExperimentBudget,
    /// By job, the first case that crashed or timed out. Piglit's runner would have ended there.
    endings: HashMap<usize, (Position, Status)>,
    usual_backend: Backend,
    device_position: usize,
    sender: Sender<Message>,
    case_started: Instant,
}

/// How far the current task has come.
pub struct Progress {
    sender: Sender<Message>,
    finished: usize,
    /// How many cases the dispatcher has been told of.
    told: f64,
}

impl Progress {
    /// Says that this `fraction` of the current case is done.
    pub fn advance(&mut self, fraction: f64) {
        let done = self.finished as f64 + fraction.min(1.0);
        if done > self.told {
            // The dispatcher outlives every executor.
            let _ = self.sender.send(Message::Advanced(done - self.told));
            self.told = done;
        }
    }

    pub fn count_case(&mut self) {
        self.finish(self.finished + 1);
    }

    fn finish(&mut self, cases: usize) {
        self.finished = cases;
        self.advance(0.0);
    }
}

impl<'a> Executor<'a> {
    pub(super) fn new(run: &'a Run, device_set: DeviceSet, device_position: usize, sender: Sender<Message>) -> Self {
        let progress = Progress { sender: sender.clone(), finished: 0, told: 0.0 };
        Self {
            run,
            usual_backend: device_set.build.backend,
            device_set,
            progress,
            backlog: Backlog::default(),
            budget: ExperimentBudget::new(),
            endings: HashMap::new(),
            device_position,
            sender,
            case_started: Instant::now(),
        }
    }

    pub fn settings(&self) -> &'a Settings {
        &self.run.settings
    }

    pub fn device(&self) -> &'a Device {
        &self.run.devices[self.device_position]
    }

    pub fn origin(&self, place: Position) -> &'a Origin {
        &self.run.jobs[place.job].origin
    }

    fn id(&self, place: Position) -> CaseId {
        let origin = self.origin(place);
        place.case.map_or_else(|| origin.id().into(), |case| origin.case_id(case))
    }

    fn send(&self, message: Message) {
        // The dispatcher outlives every executor.
        let _ = self.sender.send(message);
    }

    pub(super) fn work(&mut self, task: &Task) -> Result<(), Stopped> {
        self.check_cancel()?;
        (self.progress.finished, self.progress.told) = (0, 0.0);
        self.case_started = Instant::now();
        // A check may have had a back end of its own.
        self.device_set.build.backend = self.usual_backend;
        let cases = match task {
            Task::File(job) => suites::run(self, *job).map(|()| self.run.jobs[*job].cases.len())?,
            Task::Sweeps(places) => sweeps::run(self, places).map(|()| places.len())?,
        };
        self.progress.finish(cases);
        retries::settle_if_due(self)
    }

    pub fn check_cancel(&self) -> Result<(), Stopped> {
        if self.device_set.session.pool().cancel.is_cancelled() { Err(Stopped) } else { Ok(()) }
    }

    pub fn warn(&self, warning: String) {
        self.send(Message::Warning(warning));
    }

    /// Looks a case up in the lists. Piglit's rules are for files, so sweeps keep ours.
    fn consult<T>(&self, place: Position, ask: impl FnOnce(&Expectations, Entry) -> T) -> T {
        let origin = self.origin(place);
        let compare = if matches!(origin, Origin::Sweep(_)) { Compare::Strict } else { self.settings().compare };
        let ended_by = self.endings.get(&place.job).filter(|(ending, _)| *ending < place).map(|(_, status)| *status);
        ask(&self.settings().expectations, Entry { file: origin.id(), id: &self.id(place), ended_by, compare })
    }

    /// The result for a case that a list of skips names.
    pub fn listed_skip(&self, place: Position) -> Option<CaseResult> {
        let pattern = self.consult(place, |lists, entry| lists.skip_pattern(entry).map(String::from))?;
        Some(CaseResult { listed_by: Some(pattern), ..CaseResult::with(Status::Skip, "in the list of skips") })
    }

    pub fn outcome(&self, place: Position, status: Status) -> Option<Outcome> {
        self.consult(place, |lists, entry| lists.outcome(entry, status))
    }

    pub fn note_status(&mut self, place: Position, status: Status) {
        if matches!(status, Status::Crash | Status::Timeout) {
            self.endings.entry(place.job).or_insert((place, status));
        }
    }

    pub fn has_ended_abruptly(&self, job: usize) -> bool {
        self.endings.contains_key(&job)
    }

    /// Whether a result deserves a second try and a diagnosis.
    pub fn is_surprising(&self, place: Position, status: Status) -> bool {
        self.settings().investigates
            && status.is_bad()
            && status != Status::Error
            && self.outcome(place, status).is_none()
    }

    /// Sends on the result of the case that has just run.
    pub fn finish(&mut self, place: Position, result: CaseResult) -> Result<(), Stopped> {
        let started = std::mem::replace(&mut self.case_started, Instant::now());
        self.send_result(place, if result.seconds > 0.0 { result } else { result.timed_from(started) });
        if place.case.is_some() {
            self.progress.count_case();
        }
        self.check_device()
    }

    /// Names a result, and says what the lists make of it.
    pub fn send_result(&self, place: Position, mut result: CaseResult) {
        if result.outcome.is_none() && result.listed_by.is_none() {
            result.outcome = self.outcome(place, result.status);
            if result.outcome == Some(Outcome::Flake) {
                result.listed_by =
                    self.consult(place, |lists, entry| lists.flake_pattern(entry, result.status).map(String::from));
            }
        }
        let origin = self.origin(place);
        let result = CaseResult {
            device: self.device().label.clone(),
            id: self.id(place),
            suite: origin.name().into(),
            name: place.case.map_or_else(|| origin.title().into(), |case| origin.case_name(case)),
            whole_file: place.case.is_none(),
            ..result
        };
        self.send(Message::Finished { order: (self.device_position, place), result: Box::new(result) });
    }

    /// Gives the device up if nothing works on it any more.
    pub fn check_device(&mut self) -> Result<(), Stopped> {
        let Some(fault) = doctor::reason_to_give_up(&mut self.device_set.session) else {
            return Ok(());
        };
        self.send(Message::GivenUp(GivenUp::on(self.device(), &fault)));
        self.device_set.session.pool().cancel.cancel();
        Err(Stopped)
    }
}

//! One thread's share of a run: its worker, its retries, and its line to the dispatcher.

use std::sync::mpsc::Sender;
use std::time::Instant;

use clarith_core::device::Device;
use clarith_text::CaseId;

use super::{Message, Run, Settings, Task, suites, sweeps};
use crate::launch::{Rig, Stopped};
use crate::plan::Origin;
use crate::report::{CaseResult, GivenUp, Outcome, Status};

/// A case of a run, or with no case the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub job: usize,
    pub case: Option<usize>,
}

pub struct Station<'a> {
    pub run: &'a Run,
    pub rig: Rig,
    pub progress: Progress,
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
            // The dispatcher outlives every station.
            let _ = self.sender.send(Message::Advanced(done - self.told));
            self.told = done;
        }
    }

    fn finish(&mut self, cases: usize) {
        self.finished = cases;
        self.advance(0.0);
    }
}

impl<'a> Station<'a> {
    pub(super) fn new(run: &'a Run, rig: Rig, device_position: usize, sender: Sender<Message>) -> Self {
        let progress = Progress { sender: sender.clone(), finished: 0, told: 0.0 };
        Self { run, rig, progress, device_position, sender, case_started: Instant::now() }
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
        // The dispatcher outlives every station.
        let _ = self.sender.send(message);
    }

    pub(super) fn work(&mut self, task: &Task) -> Result<(), Stopped> {
        self.check_cancel()?;
        (self.progress.finished, self.progress.told) = (0, 0.0);
        self.case_started = Instant::now();
        let cases = match task {
            Task::File(job) => suites::run(self, *job).map(|()| self.run.jobs[*job].cases.len())?,
            Task::Sweeps(places) => sweeps::run(self, places).map(|()| places.len())?,
        };
        self.progress.finish(cases);
        Ok(())
    }

    pub fn check_cancel(&self) -> Result<(), Stopped> {
        if self.rig.session.pool().cancel.is_cancelled() { Err(Stopped) } else { Ok(()) }
    }

    pub fn warn(&self, warning: String) {
        self.send(Message::Warning(warning));
    }

    /// The result for a case that a list of skips names.
    pub fn listed_skip(&self, place: Position) -> Option<CaseResult> {
        let is_listed = self.settings().expectations.skips(self.origin(place).id(), &self.id(place));
        is_listed.then(|| CaseResult::with(Status::Skip, "in the list of skips"))
    }

    pub fn outcome(&self, place: Position, status: Status) -> Option<Outcome> {
        self.settings().expectations.outcome(self.origin(place).id(), &self.id(place), status)
    }

    /// Whether a result deserves a second try and a diagnosis.
    pub fn is_surprising(&self, place: Position, status: Status) -> bool {
        self.settings().investigates
            && status.is_bad()
            && status != Status::Error
            && self.outcome(place, status).is_none()
    }

    /// Makes an attempt, and if that fails another in a fresh worker: an earlier case may have
    /// spoilt this one.
    pub fn with_retry(
        &mut self,
        place: Position,
        mut attempt: impl FnMut(&mut Self) -> Result<CaseResult, Stopped>,
    ) -> Result<CaseResult, Stopped> {
        let first = attempt(self)?;
        if !self.is_surprising(place, first.status) {
            return Ok(first);
        }
        self.rig.session.restart();
        Ok(match attempt(self) {
            Ok(second) if second.status.is_bad() => second,
            Ok(_) => CaseResult { outcome: Some(Outcome::Flake), ..first },
            // The failure stands, and the next case will notice the stop.
            Err(Stopped) => first,
        })
    }

    /// Names a result and sends it on.
    pub fn finish(&mut self, place: Position, result: CaseResult) -> Result<(), Stopped> {
        let origin = self.origin(place);
        let seconds = std::mem::replace(&mut self.case_started, Instant::now()).elapsed().as_micros() as f64 / 1e6;
        let result = CaseResult {
            device: self.device().label.clone(),
            id: self.id(place),
            suite: origin.name().into(),
            name: place.case.map_or_else(|| origin.title().into(), |case| origin.case_name(case)),
            outcome: result
                .outcome
                .or(self.outcome(place, result.status).filter(|_| self.listed_skip(place).is_none())),
            whole_file: place.case.is_none(),
            seconds,
            ..result
        };
        self.send(Message::Finished { order: (self.device_position, place), result });
        self.progress.finish(self.progress.finished + usize::from(place.case.is_some()));
        let Some(fault) = self.rig.session.hopeless() else {
            return Ok(());
        };
        let reason = format!("its workers keep dying, even on a trivial kernel: {fault}");
        self.send(Message::GivenUp(GivenUp { device: self.device().label.clone(), reason }));
        self.rig.session.pool().cancel.cancel();
        Err(Stopped)
    }
}

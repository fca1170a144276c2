//! One thread's share of a run: its worker, its retries, and its line to the dispatcher.

use std::sync::mpsc::Sender;
use std::time::Instant;

use clarith_core::backend::BuildSettings;
use clarith_core::device::Device;
use clarith_core::worker::{Fault, Pool, Session};

use super::{Message, Run, Settings, Task, suites};
use crate::plan::Source;
use crate::report::{CaseResult, Evidence, GivenUp, Outcome, Status};
use crate::sweep;

/// Enough for a second opinion, without starting a worker on every card of a large machine.
const MAX_WITNESSES: usize = 3;

/// A case of a run, or with no case the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub job: usize,
    pub case: Option<usize>,
}

/// The run was cancelled, or the device given up.
#[derive(Debug)]
pub struct Stopped;

pub struct Station<'a> {
    pub run: &'a Run,
    pub session: Session,
    /// With the back end resolved for this device.
    pub build: BuildSettings,
    /// Sessions on other devices, which start when first asked.
    pub witnesses: Vec<Session>,
    device_position: usize,
    sender: Sender<Message>,
    /// How many of the current task's cases have been counted as progress.
    counted: f64,
    finished: usize,
    case_started: Instant,
}

/// The result for a request that went wrong.
pub fn from_fault(fault: Fault, session: &mut Session) -> Result<CaseResult, Stopped> {
    let (status, build_log) = match &fault {
        Fault::Cancelled => return Err(Stopped),
        Fault::Build { log, .. } => (Status::Fail, Some(log.clone())),
        Fault::Refused(_) => (Status::Fail, None),
        Fault::Timeout { .. } => (Status::Timeout, None),
        Fault::Lost(_) | Fault::Crash { .. } | Fault::Unavailable(_) => (Status::Crash, None),
    };
    // A compiler prints no more than its log holds.
    let output = Some(session.take_printed())
        .filter(|printed| !printed.is_empty() && build_log.as_ref().is_none_or(String::is_empty));
    let evidence = Evidence { build_log, output, ..Evidence::default() }.into();
    Ok(CaseResult { evidence, ..CaseResult::with(status, fault.to_string()) })
}

impl CaseResult {
    pub(crate) fn with(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: Some(message.into()), ..Self::default() }
    }
}

impl<'a> Station<'a> {
    pub(super) fn new(
        run: &'a Run,
        pool: &Pool,
        device_position: usize,
        build: BuildSettings,
        sender: Sender<Message>,
    ) -> Self {
        let device = &run.devices[device_position];
        // A twin under the same driver would only repeat it.
        let others =
            run.present.iter().filter(|other| (&other.name, &other.platform) != (&device.name, &device.platform));
        Self {
            run,
            session: pool.session(device),
            build,
            witnesses: others.take(MAX_WITNESSES).map(|other| pool.session(other)).collect(),
            device_position,
            sender,
            counted: 0.0,
            finished: 0,
            case_started: Instant::now(),
        }
    }

    pub fn settings(&self) -> &'a Settings {
        &self.run.settings
    }

    pub fn device(&self) -> &'a Device {
        &self.run.devices[self.device_position]
    }

    pub fn source(&self, place: Place) -> &'a Source {
        &self.run.jobs[place.job].source
    }

    fn id(&self, place: Place) -> String {
        let source = self.source(place);
        place.case.map_or_else(|| source.id().into(), |case| source.case_id(case))
    }

    fn send(&self, message: Message) {
        // The dispatcher outlives every station.
        let _ = self.sender.send(message);
    }

    pub(super) fn work(&mut self, task: &Task) -> Result<(), Stopped> {
        self.check_cancel()?;
        (self.counted, self.finished, self.case_started) = (0.0, 0, Instant::now());
        let cases = match task {
            Task::File(job) => suites::run(self, *job).map(|()| self.run.jobs[*job].cases.len())?,
            Task::Sweeps(places) => sweep::run(self, places).map(|()| places.len())?,
        };
        self.finished = cases;
        self.advance(0.0);
        Ok(())
    }

    pub fn check_cancel(&self) -> Result<(), Stopped> {
        if self.session.pool().cancel.is_cancelled() { Err(Stopped) } else { Ok(()) }
    }

    /// Says that this `fraction` of the current case is done.
    pub fn advance(&mut self, fraction: f64) {
        let done = self.finished as f64 + fraction.min(1.0);
        if done > self.counted {
            self.send(Message::Advanced(done - self.counted));
            self.counted = done;
        }
    }

    pub fn warn(&self, warning: String) {
        self.send(Message::Warning(warning));
    }

    /// The result for a case that a list of skips names.
    pub fn listed_skip(&self, place: Place) -> Option<CaseResult> {
        let is_listed = self.settings().expectations.skips(self.source(place).id(), &self.id(place));
        is_listed.then(|| CaseResult::with(Status::Skip, "in the list of skips"))
    }

    pub fn outcome(&self, place: Place, status: Status) -> Option<Outcome> {
        self.settings().expectations.outcome(self.source(place).id(), &self.id(place), status)
    }

    /// Whether a result deserves a second try and a diagnosis.
    pub fn is_surprising(&self, place: Place, status: Status) -> bool {
        self.settings().investigates
            && status.is_bad()
            && status != Status::Error
            && self.outcome(place, status).is_none()
    }

    /// Makes an attempt, and if that fails another in a fresh worker: an earlier case may have
    /// spoilt this one.
    pub fn with_retry(
        &mut self,
        place: Place,
        mut attempt: impl FnMut(&mut Self) -> Result<CaseResult, Stopped>,
    ) -> Result<CaseResult, Stopped> {
        let first = attempt(self)?;
        if !self.is_surprising(place, first.status) {
            return Ok(first);
        }
        self.session.restart();
        Ok(match attempt(self) {
            Ok(second) if second.status.is_bad() => second,
            Ok(_) => CaseResult { outcome: Some(Outcome::Flake), ..first },
            // The failure stands, and the next case will notice the stop.
            Err(Stopped) => first,
        })
    }

    /// Names a result and sends it on.
    pub fn finish(&mut self, place: Place, result: CaseResult) -> Result<(), Stopped> {
        let source = self.source(place);
        let seconds = std::mem::replace(&mut self.case_started, Instant::now()).elapsed().as_micros() as f64 / 1e6;
        let result = CaseResult {
            device: self.device().label.clone(),
            id: self.id(place),
            suite: source.name().into(),
            name: place.case.map_or_else(|| source.title().into(), |case| source.case_name(case)),
            outcome: result
                .outcome
                .or(self.outcome(place, result.status).filter(|_| self.listed_skip(place).is_none())),
            whole_file: place.case.is_none(),
            seconds,
            ..result
        };
        self.send(Message::Finished { order: (self.device_position, place), result });
        self.finished += usize::from(place.case.is_some());
        self.advance(0.0);
        let Some(fault) = self.session.hopeless() else {
            return Ok(());
        };
        let reason = format!("its workers keep dying, even on a trivial kernel: {fault}");
        self.send(Message::GivenUp(GivenUp { device: self.device().label.clone(), reason }));
        self.session.pool().cancel.cancel();
        Err(Stopped)
    }
}

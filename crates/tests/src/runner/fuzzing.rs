//! Running a campaign of fuzzing: each of a device's workers plays one round after another.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use clarith_arith::programs::{FuzzCase, SupportedFeatures};
use clarith_core::backend::{Backend, CannotRunPtx};
use clarith_core::device::Device;
use clarith_core::doctor;
use clarith_core::worker::{Pool, WorkerError};
use clarith_text::counted;

use super::executor::Position;
use super::round_scheduler::RoundScheduler;
use super::{Event, Message, Run};
use crate::compare::Compare;
use crate::diagnosis::{Conditions, DeviceRerunner, Rerunner};
use crate::expectations::Entry;
use crate::fuzz::{Campaign, RoundResult};
use crate::harness::{GROUP_SIZE, Subject};
use crate::launch::{DeviceSet, Stopped, from_printed_fault};
use crate::report::{CaseResult, GivenUp, Outcome, Report, Status, Summary};
use crate::suite::case_id;

/// How long after the end of a timed run its last failures may still be shrunk.
const GRACE: Duration = Duration::from_secs(15);

/// What the workers of one device share.
struct Shared {
    round_scheduler: RoundScheduler,
    programs: AtomicU64,
    passed_over: AtomicU64,
    was_killed: AtomicBool,
}

impl Run {
    /// In place of the jobs. Returns when every worker has gone.
    pub fn fuzz(&self, campaign: &Campaign, mut on_event: impl FnMut(Event)) -> Result<Report, CannotRunPtx> {
        let round_scheduler = || RoundScheduler::new(campaign.count.is_some());
        let shared = self.devices.iter().map(|_| Shared {
            round_scheduler: round_scheduler(),
            programs: 0.into(),
            passed_over: 0.into(),
            was_killed: false.into(),
        });
        let shared = Vec::from_iter(shared);
        let total =
            |counter: fn(&Shared) -> &AtomicU64| shared.iter().map(|it| counter(it).load(Ordering::Relaxed)).sum();
        let started = Instant::now();
        // No program comes twice, so a cache would only fill the disk.
        let pool = Pool { cache: None, driver_caches: false, ..self.pool.clone() };
        let work = |device_position: usize, device_set: DeviceSet, sender: Sender<Message>| {
            let shared = &shared[device_position];
            Fuzzer { run: self, campaign, shared, device_position, sender, started }.work(device_set)
        };
        let mut report = self.dispatch(&pool, self.settings.workers, work, |event| {
            on_event(match event {
                Event::Progress { .. } => {
                    let programs: u64 = total(|it| &it.programs);
                    let fraction = campaign.fraction(programs / shared.len() as u64, started.elapsed());
                    Event::Fuzzed { programs, fraction }
                }
                other => other,
            })
        })?;
        if let passed_over @ 1_u64.. = total(|it| &it.passed_over) {
            let warning = format!("so many failed that {} went unshrunk", counted(passed_over, "wrong program"));
            report.warnings.push(warning.clone());
            on_event(Event::Warning(warning));
        }
        for (device, shared) in self.devices.iter().zip(&shared) {
            // One of them may be a fault that the lists do not know.
            let is_excused = !report.cases.iter().any(|case| case.device == device.label && case.is_unexpected());
            if let (passed_over @ 1.., true) = (shared.passed_over.load(Ordering::Relaxed), is_excused) {
                report.cases.push(self.as_listed(unshrunk(passed_over), device));
                on_event(Event::Finished(report.cases[report.cases.len() - 1].clone().into()));
            }
        }
        Ok(Report { programs: Some(total(|it| &it.programs)), summary: Summary::of(&report.cases), ..report })
    }

    /// With its device, and what the lists make of it.
    fn as_listed(&self, mut result: CaseResult, device: &Device) -> CaseResult {
        let lists = &self.settings.expectations;
        let entry = Entry { file: CaseResult::FUZZ_SUITE, id: &result.id, ended_by: None, compare: Compare::Strict };
        if let Some(pattern) = lists.skip_pattern(entry) {
            (result.listed_by, result.status) = (Some(pattern.into()), Status::Skip);
        } else {
            result.outcome = lists.outcome(entry, result.status);
            let excuse = lists.flake_pattern(entry, result.status).filter(|_| result.outcome == Some(Outcome::Flake));
            result.listed_by = excuse.map(String::from);
        }
        CaseResult { device: device.label.clone(), ..result }
    }
}

fn unshrunk(programs: u64) -> CaseResult {
    let (suite, name) = (CaseResult::FUZZ_SUITE, "unshrunk");
    let message = format!("{} went unshrunk, and may show a new fault", counted(programs, "wrong program"));
    CaseResult {
        id: case_id(suite, name),
        suite: suite.into(),
        name: name.into(),
        ..CaseResult::with(Status::Fail, message)
    }
}

/// A result that stands for all of a device's fuzzing.
fn whole_run(result: CaseResult) -> Box<CaseResult> {
    let suite = CaseResult::FUZZ_SUITE;
    Box::new(CaseResult { id: suite.into(), suite: suite.into(), name: suite.into(), whole_file: true, ..result })
}

struct Fuzzer<'a> {
    run: &'a Run,
    campaign: &'a Campaign,
    shared: &'a Shared,
    device_position: usize,
    sender: Sender<Message>,
    started: Instant,
}

impl Fuzzer<'_> {
    fn device(&self) -> &Device {
        &self.run.devices[self.device_position]
    }

    fn send(&self, message: Message) {
        // The dispatcher outlives every worker.
        let _ = self.sender.send(message);
    }

    fn work(&self, mut device_set: DeviceSet) -> Result<(), Stopped> {
        let end = self.campaign.time_limit().map(|time| self.started + time);
        let cancel = device_set.session.pool().cancel.clone();
        let mut rerunner = DeviceRerunner::new(&mut device_set, end.map(|end| end + GRACE));
        let supported_features = self.prepare(&mut rerunner);
        loop {
            let (position, known) = self.shared.round_scheduler.start();
            // However short the time, something is tested.
            let is_in_time = position == 0 || end.is_none_or(|end| Instant::now() < end);
            let round = self.campaign.round(position).filter(|_| is_in_time && !cancel.is_cancelled());
            let result = match (&supported_features, round) {
                (Ok(supported_features), Some(round)) => {
                    round.run(&mut rerunner, supported_features, self.run.settings.seed, known)
                }
                _ => RoundResult::default(),
            };
            self.enter(position, result);
            match (&supported_features, round) {
                (Err(obstacle), _) if position == 0 => obstacle.iter().for_each(|it| self.tell(0, it.as_ref().clone())),
                (Ok(_), Some(_)) => {
                    self.check_device(&mut rerunner);
                    continue;
                }
                _ => {}
            }
            return if cancel.is_cancelled() { Err(Stopped) } else { Ok(()) };
        }
    }

    /// What the device can be asked, once it has run a program that cannot be at fault. Otherwise,
    /// any result that takes the place of the run.
    fn prepare(&self, rerunner: &mut DeviceRerunner) -> Result<SupportedFeatures, Option<Box<CaseResult>>> {
        let (device, options) = (self.device(), &self.run.settings.build.options);
        let is_supported = |operation| Subject::of(operation, Backend::Auto).language_option(options, device).is_ok();
        let supported_features = SupportedFeatures::new(
            self.campaign.types(),
            device.largest_group(GROUP_SIZE as u64) as usize,
            is_supported,
        )
        .ok_or_else(|| {
            whole_run(CaseResult::with(Status::Skip, "the device cannot be sent operands of these types"))
        })?;
        let Err(failed) = rerunner.run_programs(&[FuzzCase::trivial()], Conditions::FreshWorker) else {
            return Ok(supported_features.without(&self.campaign.without));
        };
        if let WorkerError::Build { .. } = failed.error {
            let refused = from_printed_fault(failed.error, failed.printed).unwrap_or_default();
            let message = Some("not even a trivial program builds with these options".into());
            return Err(Some(whole_run(CaseResult { status: Status::Error, message, ..refused })));
        }
        if failed.error.is_from_outside() {
            self.note_killed(&failed.error);
        } else if failed.error != WorkerError::Cancelled {
            self.give_up(rerunner, &failed.error);
        }
        Err(None)
    }

    /// Some programs went untested, which is told once for each device.
    fn note_killed(&self, fault: &WorkerError) {
        if !self.shared.was_killed.swap(true, Ordering::Relaxed) {
            self.tell(0, *whole_run(CaseResult::with(Status::Error, fault.to_string())));
        }
    }

    fn check_device(&self, rerunner: &mut DeviceRerunner) {
        if let Some(fault) = doctor::reason_to_give_up(&mut rerunner.device_set.session) {
            self.give_up(rerunner, &fault);
        }
    }

    fn give_up(&self, rerunner: &DeviceRerunner, fault: &WorkerError) {
        self.send(Message::GivenUp(GivenUp::on(self.device(), fault)));
        rerunner.device_set.session.pool().cancel.cancel();
    }

    fn enter(&self, position: u64, RoundResult { programs, faults, passed_over, warnings, killed }: RoundResult) {
        killed.iter().for_each(|fault| self.note_killed(fault));
        self.shared.programs.fetch_add(programs as u64, Ordering::Relaxed);
        self.shared.passed_over.fetch_add(passed_over as u64, Ordering::Relaxed);
        warnings.into_iter().for_each(|warning| self.send(Message::Warning(warning)));
        self.shared.round_scheduler.finish(position, faults, |order, result| self.tell(order, result));
        self.send(Message::Advanced(0.0));
    }

    fn tell(&self, order: usize, result: CaseResult) {
        let order = (self.device_position, Position { job: order, case: None });
        self.send(Message::Finished { order, result: self.run.as_listed(result, self.device()).into() });
    }
}

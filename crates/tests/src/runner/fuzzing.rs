//! Running a campaign of fuzzing: each of a device's workers tries one round of random programs after another.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use clarith_arith::ops::{self, Operation};
use clarith_arith::programs::{FuzzCase, SupportedFeatures};
use clarith_core::backend::{Backend, UnsuitableBackend};
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::doctor;
use clarith_core::worker::{Pool, WorkerError};
use clarith_lang::Language;
use clarith_lang::cuda::operations::first_architecture;
use clarith_lang::programs::floats_in_opencl;
use clarith_text::counted;

use super::dispatcher::{Position, Reporter};
use super::round_scheduler::RoundScheduler;
use super::run::{Event, Run};
use crate::compare::Compare;
use crate::diagnosis::{Conditions, DeviceRerunner, Rerunner};
use crate::expectations::CaseLookup;
use crate::fuzz::{Campaign, RoundResult};
use crate::harness::{GROUP_SIZE, Subject};
use crate::launch::{DeviceSet, Stopped, result_of_error_and_output};
use crate::report::{CaseResult, Report, Status, Summary};
use crate::suite::case_id;

/// How long after the end of a timed run its last failures may still be shrunk.
const GRACE: Duration = Duration::from_secs(15);

/// What the workers of one device share.
struct DeviceState {
    round_scheduler: RoundScheduler,
    programs: AtomicU64,
    passed_over: AtomicU64,
    was_killed: AtomicBool,
}

impl Run {
    /// Runs the campaign in place of the jobs, and returns when every worker has gone.
    pub fn fuzz(&self, campaign: &Campaign, mut on_event: impl FnMut(Event)) -> Result<Report, UnsuitableBackend> {
        let round_scheduler = || RoundScheduler::new(campaign.count.is_some());
        let state = self.devices.iter().map(|_| DeviceState {
            round_scheduler: round_scheduler(),
            programs: 0.into(),
            passed_over: 0.into(),
            was_killed: false.into(),
        });
        let state = Vec::from_iter(state);
        let total =
            |counter: fn(&DeviceState) -> &AtomicU64| state.iter().map(|it| counter(it).load(Ordering::Relaxed)).sum();
        let started = Instant::now();
        // No program comes twice, so a cache would only fill the disk.
        let pool = Pool { cache: None, driver_caches: false, ..self.pool.clone() };
        let work = |device_set: DeviceSet, reporter: Reporter| {
            let state = &state[reporter.device];
            Fuzzer { run: self, campaign, state, reporter, started }.work(device_set)
        };
        let mut report = self.dispatch(&pool, self.settings.workers, work, |event| {
            on_event(match event {
                Event::Progress { .. } => {
                    let programs: u64 = total(|it| &it.programs);
                    let fraction = campaign.fraction(programs / state.len() as u64, started.elapsed());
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
        for (device, state) in self.devices.iter().zip(&state) {
            // If the lists excuse every finding, the run would pass, though an unshrunk program may show a new bug.
            let is_excused = !report.cases.iter().any(|case| case.device == device.label && case.is_unexpected());
            if let (passed_over @ 1.., true) = (state.passed_over.load(Ordering::Relaxed), is_excused) {
                report.cases.push(self.annotated(unshrunk(passed_over), device));
                on_event(Event::Finished(report.cases[report.cases.len() - 1].clone().into()));
            }
        }
        Ok(Report { programs: Some(total(|it| &it.programs)), summary: Summary::of(&report.cases), ..report })
    }

    /// The result with its device filled in, and with what the baseline, skips and flakes say of it.
    fn annotated(&self, mut result: CaseResult, device: &Device) -> CaseResult {
        let lists = &self.settings.expectations;
        let id = result.id.clone();
        let lookup = CaseLookup { file: CaseResult::FUZZ_SUITE, id: &id, ended_by: None, compare: Compare::Strict };
        if let Some(pattern) = lists.skip_pattern(lookup) {
            (result.listed_by, result.status) = (Some(pattern.into()), Status::Skip);
        } else {
            lists.annotate(lookup, &mut result);
        }
        CaseResult { device: device.label.clone(), ..result }
    }
}

/// Whether OpenCL C on this device has one of CUDA's operations, as inline PTX or as arithmetic on floats.
fn has_in_opencl(operation: Operation, options: &BuildOptions, device: &Device) -> bool {
    let math = options.fast_math(device);
    let is_inexact = math.flushes
        || math.ignores_zero_sign
        || math.assumes_finite
        || math.is_embedded
        || options.to_string().contains("-cl-mad-enable");
    if operation.is_on_bits_of_floats() && is_inexact {
        return false;
    }
    let architecture =
        device.compute_capability.filter(|_| device.runs_ptx()).map(|major| 10 * major).or(device.architecture);
    match floats_in_opencl(operation) {
        Some(statement) => device.float.double || !statement.contains("double"),
        None => operation.name.starts_with("ptx_") && architecture >= Some(first_architecture(operation)),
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
    state: &'a DeviceState,
    reporter: Reporter,
    started: Instant,
}

impl Fuzzer<'_> {
    fn device(&self) -> &Device {
        &self.run.devices[self.reporter.device]
    }

    fn work(&self, mut device_set: DeviceSet) -> Result<(), Stopped> {
        let end = self.campaign.time_limit().map(|time| self.started + time);
        let cancel = device_set.session.pool().cancel.clone();
        let mut rerunner = DeviceRerunner::new(&mut device_set, end.map(|end| end + GRACE));
        let supported_features = self.prepare(&mut rerunner);
        // Only a timed run may learn from the other workers at any moment, since it need not repeat exactly.
        let exchange = |faults| self.state.round_scheduler.exchange(faults, |order, result| self.report(order, result));
        loop {
            let (position, known) = self.state.round_scheduler.start();
            // However short the time, something is tested.
            let is_in_time = position == 0 || end.is_none_or(|end| Instant::now() < end);
            let round = self.campaign.round(position).filter(|_| is_in_time && !cancel.is_cancelled());
            let result = match (&supported_features, round) {
                (Ok(supported_features), Some(round)) => round.run(
                    &mut rerunner,
                    supported_features,
                    self.run.settings.seed,
                    known,
                    end.and(Some(&exchange)),
                ),
                _ => RoundResult::default(),
            };
            self.finish_round(position, result);
            match (&supported_features, round) {
                (Err(refusal), _) if position == 0 => refusal.iter().for_each(|it| self.report(0, it.as_ref().clone())),
                (Ok(_), Some(_)) => {
                    self.check_device(&mut rerunner);
                    continue;
                }
                _ => {}
            }
            return if cancel.is_cancelled() { Err(Stopped) } else { Ok(()) };
        }
    }

    /// Runs a trivial program, and returns what random programs may use on this device. If the device cannot be
    /// fuzzed, the error holds the result to report instead, unless that has been reported already.
    fn prepare(&self, rerunner: &mut DeviceRerunner) -> Result<SupportedFeatures, Option<Box<CaseResult>>> {
        let (device, options) = (self.device(), &self.run.settings.build.options);
        let language = device.language();
        let is_built = |operation| {
            Subject::in_language(operation, language, Backend::Auto)
                .is_some_and(|it| it.language_option(options, device).is_ok())
        };
        let is_supported = |operation: &Operation| {
            if language == Language::OpenCl && operation.is_only_in_cuda() {
                let plain = [operation.ty, operation.result_type()].map(|ty| ops::find("add", ty));
                return has_in_opencl(*operation, options, device) && plain.into_iter().flatten().all(is_built);
            }
            is_built(*operation)
        };
        let operations = ops::all().chain(ops::only_in_cuda()).filter(|it| it.ty.is_native()).filter(is_supported);
        let operations = operations.map(|it| if language == Language::Cuda { ops::in_cpp(it) } else { it });

        let supported_features =
            SupportedFeatures::new(self.campaign.types(), device.largest_group(GROUP_SIZE as u64) as usize, operations)
                .ok_or_else(|| {
                    whole_run(CaseResult::with(Status::Skip, "the device cannot be sent operands of these types"))
                })?;
        let Err(failed) = rerunner.run_programs(&[FuzzCase::trivial()], Conditions::FreshWorker) else {
            let supported_features =
                if language == Language::Cuda { supported_features.in_cuda() } else { supported_features };
            return Ok(supported_features.without(&self.campaign.without));
        };
        if let WorkerError::Build { .. } = failed.error {
            let refused = result_of_error_and_output(failed.error, failed.printed).unwrap_or_default();
            let message = Some("not even a trivial program builds with these options".into());
            return Err(Some(whole_run(CaseResult { status: Status::Error, message, ..refused })));
        }
        if failed.error.is_from_outside() {
            self.note_killed(&failed.error);
        } else if failed.error != WorkerError::Cancelled {
            self.reporter.give_up(&rerunner.device_set.session, &failed.error);
        }
        Err(None)
    }

    /// Some programs went untested, which is reported once for each device.
    fn note_killed(&self, error: &WorkerError) {
        if !self.state.was_killed.swap(true, Ordering::Relaxed) {
            self.report(0, *whole_run(CaseResult::with(Status::Error, error.to_string())));
        }
    }

    fn check_device(&self, rerunner: &mut DeviceRerunner) {
        if let Some(error) = doctor::reason_to_give_up(&mut rerunner.device_set.session) {
            self.reporter.give_up(&rerunner.device_set.session, &error);
        }
    }

    fn finish_round(
        &self,
        position: u64,
        RoundResult { programs, faults, passed_over, warnings, killed }: RoundResult,
    ) {
        killed.iter().for_each(|error| self.note_killed(error));
        self.state.programs.fetch_add(programs as u64, Ordering::Relaxed);
        self.state.passed_over.fetch_add(passed_over as u64, Ordering::Relaxed);
        warnings.into_iter().for_each(|warning| self.reporter.warn(warning));
        self.state.round_scheduler.finish(position, faults, |order, result| self.report(order, result));
        self.reporter.advance(0.0);
    }

    /// `order` is the result's place among the device's results.
    fn report(&self, order: usize, result: CaseResult) {
        self.reporter.finish(Position { job: order, case: None }, self.run.annotated(result, self.device()));
    }
}

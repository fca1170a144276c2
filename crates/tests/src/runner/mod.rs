//! Running jobs on devices, and the one stream of events that every front end shows.
//!
//! Each device has a queue of tasks, and a few [`Executor`]s that take from it: a thread with a
//! worker process. The calling thread puts what they send in order.

mod budget;
mod building;
mod executor;
mod fuzzing;
mod options;
mod repro_verifier;
mod retries;
mod round_scheduler;
mod suites;
mod sweeps;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use clarith_core::backend::{BuildSettings, CannotRunPtx};
use clarith_core::device::Device;
use clarith_core::worker::Pool;

use executor::{Executor, Position};
pub use options::RunOptions;
pub use repro_verifier::ReproVerifier;
pub use suites::excerpt;

use crate::compare::Compare;
use crate::expectations::Expectations;
use crate::launch::{DeviceSet, Stopped};
use crate::plan::{self, Job, Origin};
use crate::report::{CaseResult, FORMAT_VERSION, GivenUp, RecordedOptions, Report, Summary};

/// Piglit asks for no OpenCL beyond 3.0.
pub const NEWEST_API: u32 = 30;

#[derive(Clone, Debug)]
pub struct Settings {
    pub build: BuildSettings,
    pub compare: Compare,
    pub seed: u64,
    /// Workers for each device.
    pub workers: usize,
    pub expectations: Arc<Expectations>,
    /// Stops the run at this many unexpected failures.
    pub max_fails: Option<usize>,
    /// Whether a failure is tried again and diagnosed.
    pub investigates: bool,
    /// The newest OpenCL that suites are built for, times ten.
    pub newest_api: u32,
}

impl Settings {
    pub fn new(build: BuildSettings, compare: Compare, seed: u64, workers: usize) -> Self {
        let expectations = Arc::default();
        Self {
            build,
            compare,
            seed,
            workers,
            expectations,
            max_fails: None,
            investigates: true,
            newest_api: NEWEST_API,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    Finished(Box<CaseResult>),
    /// In cases, over all devices. A long sweep counts in fractions.
    Progress {
        done: f64,
        total: usize,
    },
    /// In place of that, while fuzzing: the programs tried over all devices, and the share of the run that is done.
    Fuzzed {
        programs: u64,
        fraction: f64,
    },
    /// Something that bears on the whole run.
    Warning(String),
    GivenUp(GivenUp),
}

pub struct Run {
    /// Cancelling it ends the run with the results so far.
    pub pool: Pool,
    pub devices: Vec<Device>,
    /// The devices that may be asked for a second opinion on a failure.
    pub present: Vec<Device>,
    pub jobs: Vec<Job>,
    pub settings: Settings,
}

/// What one worker does without a break, since it is one program.
enum Task {
    File(usize),
    Sweeps(Vec<Position>),
}

enum Message {
    Finished { order: (usize, Position), result: Box<CaseResult> },
    Advanced(f64),
    Warning(String),
    GivenUp(GivenUp),
}

impl Run {
    /// Returns when every worker has gone.
    pub fn execute(&self, on_event: impl FnMut(Event)) -> Result<Report, CannotRunPtx> {
        let files = (0..self.jobs.len()).filter(|&job| !matches!(self.jobs[job].origin, Origin::Sweep(_)));
        let tasks: Vec<_> =
            files.map(Task::File).chain(sweeps::programs(&self.jobs).into_iter().map(Task::Sweeps)).collect();
        let next_tasks = Vec::from_iter(self.devices.iter().map(|_| AtomicUsize::new(0)));
        let work = |position: usize, device_set, sender| {
            let mut executor = Executor::new(self, device_set, position, sender);
            let mut taken = std::iter::from_fn(|| tasks.get(next_tasks[position].fetch_add(1, Ordering::Relaxed)));
            let outcome = taken.try_for_each(|task| executor.work(task));
            // A stop has been noticed above, or does not matter any more.
            _ = retries::settle(&mut executor);
            outcome
        };
        self.dispatch(&self.pool, self.settings.workers.min(tasks.len()), work, on_event)
    }

    /// Gives each device so many threads that `work`, and makes a report of what they send.
    fn dispatch(
        &self,
        pool: &Pool,
        workers: usize,
        work: impl Fn(usize, DeviceSet, mpsc::Sender<Message>) -> Result<(), Stopped> + Sync,
        mut on_event: impl FnMut(Event),
    ) -> Result<Report, CannotRunPtx> {
        let builds =
            self.devices.iter().map(|device| self.settings.build.resolve(device)).collect::<Result<Vec<_>, _>>()?;
        let (started, cache_hits) = (Instant::now(), || pool.cache.as_ref().map_or(0, |cache| cache.hits()));
        let earlier_hits = cache_hits();

        let (pool, oclgrind) = (pool.scoped(), Arc::default());
        let (sender, messages) = mpsc::channel();
        let mut record = Record { total: plan::case_count(&self.jobs) * self.devices.len(), ..Record::default() };
        let was_stopped = AtomicBool::new(false);
        thread::scope(|scope| {
            for (position, (device, build)) in self.devices.iter().zip(&builds).enumerate() {
                let pool = pool.scoped();
                for _ in 0..workers {
                    let (sender, work, was_stopped) = (sender.clone(), &work, &was_stopped);
                    let device_set = DeviceSet::new(&pool, device, build.clone(), &self.present, Arc::clone(&oclgrind));
                    scope.spawn(move || {
                        was_stopped.fetch_or(work(position, device_set, sender).is_err(), Ordering::Relaxed)
                    });
                }
            }
            drop(sender);
            for message in messages {
                record.take(message).into_iter().for_each(&mut on_event);
                if self.settings.max_fails.is_some_and(|limit| record.failures >= limit) {
                    pool.cancel.cancel();
                }
            }
        });

        record.cases.sort_by_key(|(order, _)| *order);
        let cases: Vec<_> = record.cases.into_iter().map(|(_, result)| result).collect();
        let Settings { build, compare, seed, .. } = self.settings.clone();
        Ok(Report {
            format_version: FORMAT_VERSION,
            clarith_version: env!("CARGO_PKG_VERSION").into(),
            options: RecordedOptions { backend: build.backend, build_options: build.options, compare, seed },
            partial: was_stopped.into_inner(),
            cached_programs: cache_hits() - earlier_hits,
            seconds: started.elapsed().as_secs_f64(),
            devices: self.devices.clone(),
            given_up: record.given_up,
            warnings: record.warnings,
            summary: Summary::of(&cases),
            cases,
            ..Report::default()
        })
    }
}

#[derive(Default)]
struct Record {
    cases: Vec<((usize, Position), CaseResult)>,
    given_up: Vec<GivenUp>,
    warnings: Vec<String>,
    failures: usize,
    done: f64,
    total: usize,
}

impl Record {
    /// Several executors may notice the same thing, and it is told once.
    fn take(&mut self, message: Message) -> Option<Event> {
        Some(match message {
            Message::Finished { order, result } => {
                self.failures += usize::from(result.status.is_bad() && result.outcome.is_none());
                self.cases.push((order, (*result).clone()));
                Event::Finished(result)
            }
            Message::Advanced(cases) => {
                self.done += cases;
                Event::Progress { done: self.done, total: self.total }
            }
            Message::Warning(warning) if !self.warnings.contains(&warning) => {
                self.warnings.push(warning.clone());
                Event::Warning(warning)
            }
            Message::GivenUp(given_up) if self.given_up.iter().all(|known| known.device != given_up.device) => {
                self.given_up.push(given_up.clone());
                Event::GivenUp(given_up)
            }
            _ => return None,
        })
    }
}

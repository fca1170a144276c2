//! Starts a run's threads, and turns what they send into one stream of events and a report.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use clarith_core::backend::UnsuitableBackend;
use clarith_core::worker::{Pool, Session, WorkerError};

use super::run::{Activity, Event, Run, Settings};
use crate::launch::{DeviceSet, Stopped};
use crate::plan::Job;
use crate::report::{AbandonedDevice, CaseResult, FORMAT_VERSION, RecordedOptions, Report, Summary};

/// A case of a run, or with no case the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub job: usize,
    pub case: Option<usize>,
}

enum Message {
    Finished { order: (usize, Position), result: Box<CaseResult> },
    Advanced(f64),
    Working { thread: usize, activity: Option<Activity> },
    Warning(String),
    AbandonedDevice(AbandonedDevice),
}

/// A thread's channel to the dispatcher.
#[derive(Clone)]
pub struct Reporter {
    sender: mpsc::Sender<Message>,
    /// The position of the thread's device among those of the run.
    pub device: usize,
    /// The thread's number among all those of the run.
    thread: usize,
}

impl Reporter {
    fn send(&self, message: Message) {
        // The dispatcher outlives every thread, so this cannot fail.
        let _ = self.sender.send(message);
    }

    /// The report has its results in the order of their positions.
    pub fn finish(&self, position: Position, result: CaseResult) {
        self.send(Message::Finished { order: (self.device, position), result: result.into() });
    }

    pub fn advance(&self, cases: f64) {
        self.send(Message::Advanced(cases));
    }

    pub fn announce(&self, activity: Option<Activity>) {
        self.send(Message::Working { thread: self.thread, activity });
    }

    pub fn warn(&self, warning: String) {
        self.send(Message::Warning(warning));
    }

    /// Stops all work on the session's device.
    pub fn give_up(&self, session: &Session, error: &WorkerError) {
        self.send(Message::AbandonedDevice(AbandonedDevice::on(session.device(), error)));
        session.pool().cancel.cancel();
    }
}

impl Run {
    /// Gives each device `workers` threads that call `work`, and makes a report of what they send.
    pub(super) fn dispatch(
        &self,
        pool: &Pool,
        workers: usize,
        work: impl Fn(DeviceSet, Reporter) -> Result<(), Stopped> + Sync,
        mut on_event: impl FnMut(Event),
    ) -> Result<Report, UnsuitableBackend> {
        let builds =
            self.devices.iter().map(|device| self.settings.build.resolve(device)).collect::<Result<Vec<_>, _>>()?;
        let (started, cache_hits) = (Instant::now(), || pool.cache.as_ref().map_or(0, |cache| cache.hits()));
        let earlier_hits = cache_hits();

        let (pool, oclgrind) = (pool.scoped(), Arc::default());
        let (sender, messages) = mpsc::channel();
        let cases_of = |job: &Job| job.cases.len() * self.devices.iter().filter(|device| job.runs_on(device)).count();
        let mut collector = Collector { total: self.jobs.iter().map(cases_of).sum(), ..Collector::default() };
        let was_stopped = AtomicBool::new(false);
        thread::scope(|scope| {
            for (position, (device, build)) in self.devices.iter().zip(&builds).enumerate() {
                let pool = pool.scoped();
                for thread in position * workers..(position + 1) * workers {
                    let (reporter, work, was_stopped) =
                        (Reporter { sender: sender.clone(), device: position, thread }, &work, &was_stopped);
                    let device_set = DeviceSet::new(&pool, device, build.clone(), &self.present, Arc::clone(&oclgrind));
                    scope.spawn(move || was_stopped.fetch_or(work(device_set, reporter).is_err(), Ordering::Relaxed));
                }
            }
            drop(sender);
            for message in messages {
                collector.take(message).into_iter().for_each(&mut on_event);
                if self.settings.max_fails.is_some_and(|limit| collector.failures >= limit) {
                    pool.cancel.cancel();
                }
            }
        });

        collector.cases.sort_by_key(|(order, _)| *order);
        let cases: Vec<_> = collector.cases.into_iter().map(|(_, result)| result).collect();
        let Settings { build, compare, seed, .. } = self.settings.clone();
        Ok(Report {
            format_version: FORMAT_VERSION,
            clarith_version: env!("CARGO_PKG_VERSION").into(),
            options: RecordedOptions { backend: build.backend, build_options: build.options, compare, seed },
            partial: was_stopped.into_inner(),
            cached_programs: cache_hits() - earlier_hits,
            seconds: started.elapsed().as_secs_f64(),
            devices: self.devices.clone(),
            given_up: collector.given_up,
            warnings: collector.warnings,
            summary: Summary::of(&cases),
            cases,
            ..Report::default()
        })
    }
}

#[derive(Default)]
struct Collector {
    cases: Vec<((usize, Position), CaseResult)>,
    given_up: Vec<AbandonedDevice>,
    warnings: Vec<String>,
    failures: usize,
    done: f64,
    total: usize,
}

impl Collector {
    /// Several executors may notice the same thing, which becomes only one event.
    fn take(&mut self, message: Message) -> Option<Event> {
        Some(match message {
            Message::Finished { order, result } => {
                self.failures += usize::from(result.status.is_bad() && result.outcome.is_none());
                self.cases.push((order, (*result).clone()));
                Event::Finished(result)
            }
            Message::Working { thread, activity } => Event::Working { thread, activity },
            Message::Advanced(cases) => {
                self.done += cases;
                Event::Progress { done: self.done, total: self.total }
            }
            Message::Warning(warning) if !self.warnings.contains(&warning) => {
                self.warnings.push(warning.clone());
                Event::Warning(warning)
            }
            Message::AbandonedDevice(given_up) if self.given_up.iter().all(|known| known.device != given_up.device) => {
                self.given_up.push(given_up.clone());
                Event::AbandonedDevice(given_up)
            }
            _ => return None,
        })
    }
}

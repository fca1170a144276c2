//! Splits a run's jobs into tasks, and has each device's executors take them one after another.

use std::sync::atomic::{AtomicUsize, Ordering};

use clarith_core::backend::UnsuitableBackend;

use super::dispatcher::{Position, Reporter};
use super::executor::Executor;
use super::retries::RetryQueue;
use super::run::{Event, Run};
use super::{suites, sweeps};
use crate::launch::Stopped;
use crate::plan::Origin;
use crate::report::Report;

/// The cases of one program. One executor runs them all, so that the program is built once.
enum Task {
    File(usize),
    Sweeps(Vec<Position>),
}

impl Task {
    /// The jobs that share a program are in one language, and so have the same devices.
    fn first_job(&self) -> usize {
        match self {
            Self::File(job) => *job,
            Self::Sweeps(positions) => positions[0].job,
        }
    }

    fn run<'a>(&self, executor: &mut Executor<'a>, retries: &mut RetryQueue<'a>) -> Result<(), Stopped> {
        match self {
            Self::File(job) => {
                executor.start_task(executor.run.jobs[*job].cases.len())?;
                suites::run(executor, retries, *job)?;
            }
            Self::Sweeps(positions) => {
                executor.start_task(positions.len())?;
                sweeps::run(executor, positions)?;
            }
        }
        executor.progress.finish();
        retries.flush_if_due(executor)
    }
}

impl Run {
    /// Runs the jobs on every device, and returns when every worker has gone.
    pub fn execute(&self, on_event: impl FnMut(Event)) -> Result<Report, UnsuitableBackend> {
        let files = (0..self.jobs.len()).filter(|&job| !matches!(self.jobs[job].origin, Origin::Sweep(_)));
        let tasks: Vec<_> =
            files.map(Task::File).chain(sweeps::programs(&self.jobs).into_iter().map(Task::Sweeps)).collect();
        let next_tasks = Vec::from_iter(self.devices.iter().map(|_| AtomicUsize::new(0)));
        let work = |device_set, reporter: Reporter| {
            let next_task = &next_tasks[reporter.device];
            let (mut executor, mut retries) = (Executor::new(self, device_set, reporter), RetryQueue::default());
            let mut taken = std::iter::from_fn(|| tasks.get(next_task.fetch_add(1, Ordering::Relaxed)));
            let device = executor.device();
            let outcome = taken
                .by_ref()
                .filter(|task| self.jobs[task.first_job()].runs_on(device))
                .try_for_each(|task| task.run(&mut executor, &mut retries));
            // If the run was stopped, `outcome` says so. A stop that comes only now loses no result.
            _ = retries.flush(&mut executor);
            executor.reporter.announce(None);
            outcome
        };
        self.dispatch(&self.pool, self.settings.workers.min(tasks.len()), work, on_event)
    }
}

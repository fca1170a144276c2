//! What `run`, `sweep`, `check` and `fuzz` share: some flags, and the steps from a list of jobs to an exit code.

use std::path::PathBuf;

use clap::Args;
use clarith_core::backend::UnsuitableBackend;
use clarith_core::device::Device;
use clarith_core::files::Topic;
use clarith_core::inventory::Inventory;
use clarith_tests::expectations::Expectations;
use clarith_tests::options::values;
use clarith_tests::plan::{self, Job, Origin};
use clarith_tests::report::{Report, Shard, WholeRun};
use clarith_tests::runner::{Event, Run, Settings};

use super::report_options::ReportOptions;
use super::selection::SelectionOptions;
use crate::console::CasePrinter;
use crate::environment::Environment;
use crate::exit::Exit;
use crate::invocation::Invocation;
use crate::output;
use crate::progress::Progress;

#[derive(Args)]
pub struct TestOptions {
    #[command(flatten)]
    selection: SelectionOptions,

    #[command(flatten)]
    results: ResultOptions,
}

/// The options that `fuzz` takes too, though it has no cases to choose from.
#[derive(Args)]
pub struct ResultOptions {
    /// The seed of all random operands [default: a new one]
    #[arg(long, value_name = "S", value_parser = values::whole_number)]
    seed: Option<u64>,

    #[command(flatten)]
    reports: ReportOptions,

    /// Known failures, as deqp-runner's rows of id,status; repeatable
    #[arg(long = "baseline", value_name = "FILE", help_heading = "CI")]
    baselines: Vec<PathBuf>,

    /// Regular expressions for cases not to run; repeatable
    #[arg(long, value_name = "FILE", help_heading = "CI")]
    skips: Vec<PathBuf>,

    /// Regular expressions for cases whose failures do not count; repeatable
    #[arg(long, value_name = "FILE", help_heading = "CI")]
    flakes: Vec<PathBuf>,

    /// Stop after this many unexpected failures
    #[arg(long, value_name = "N", help_heading = "CI")]
    max_fails: Option<usize>,
}

impl TestOptions {
    /// Takes `seed` unless one was given.
    pub fn default_seed(&mut self, seed: Option<u64>) {
        self.results.seed = self.results.seed.or(seed);
    }

    pub fn run(&self, environment: &Environment, jobs: Vec<Job>) -> anyhow::Result<Exit> {
        let mut lists = self.results.read_lists()?;
        lists.reserve_rows_for(plan::case_ids(&jobs));
        let all = self.selection.filter(jobs)?;
        let mut jobs = self.selection.of_this_shard(all.clone());
        let unreadable = Vec::from_iter(jobs.iter().filter_map(|job| match &job.origin {
            Origin::Unreadable(unreadable) => Some(unreadable.message.clone()),
            _ => None,
        }));
        // A mistyped name must not cost the last report, unless a baseline expects the error.
        if all.iter().all(|job| matches!(job.origin, Origin::Unreadable(_)) && !lists.expects_error(job.origin.id())) {
            self.results.reports.refuse_to_replace(&unreadable.join("\n"))?;
        }
        // The devices are those of the whole run, so that every shard has the same.
        let inventory = environment.inventory(all.iter().map(|job| job.origin.language()).max().unwrap_or_default());
        let place = |jobs: &mut [Job]| {
            plan::place(jobs, &inventory, |language| inventory.select(&environment.config.run.devices, language))
        };
        let devices = place(&mut jobs).and_then(|_| place(&mut all.clone()));
        // Whoever reads only the console must learn of a bad file too.
        if devices.is_err() || !self.results.reports.is_live() {
            unreadable.iter().for_each(output::error);
        }
        let devices = match devices {
            Err(error) if !unreadable.is_empty() => return Ok(Exit::reporting(error.into()).max(Exit::BadInput)),
            devices => devices?,
        };
        let run = Run { jobs, ..self.results.run_on(devices, &inventory, lists, environment) };
        self.results.follow(&run, self.selection.shard, &all, environment, |on_event| run.execute(on_event))
    }
}

impl ResultOptions {
    /// Reads the baselines, skips and flakes. These are the last inputs, so this also checks that no output replaces one.
    pub fn read_lists(&self) -> anyhow::Result<Expectations> {
        let lists = Expectations::read(&self.baselines, &self.skips, &self.flakes)?;
        self.reports.check(Topic::Run)?;
        Ok(lists)
    }

    /// A run that has no jobs yet.
    pub fn run_on(
        &self,
        devices: Vec<Device>,
        inventory: &Inventory,
        lists: Expectations,
        environment: &Environment,
    ) -> Run {
        let usual = environment.settings();
        let settings = Settings {
            seed: self.seed.unwrap_or(usual.seed),
            expectations: lists.into(),
            max_fails: self.max_fails.filter(|&it| it > 0),
            ..usual
        };
        let present = inventory.all_usable();
        Run { pool: environment.pool.clone(), devices, present, jobs: Vec::new(), settings }
    }

    /// Shows the events of `execute` as they come, and writes its report. `all` are the jobs of every shard.
    pub fn follow(
        &self,
        run: &Run,
        shard: Option<Shard>,
        all: &[Job],
        environment: &Environment,
        execute: impl FnOnce(&mut dyn FnMut(Event)) -> Result<Report, UnsuitableBackend>,
    ) -> anyhow::Result<Exit> {
        environment.catch_signals()?;
        let (progress, mut printer, mut failures) =
            (Progress::new(), CasePrinter::new(self.reports.painter(), run.devices.len()), 0);
        let report = execute(&mut |event| match event {
            Event::Progress { done, total } => progress.show(done, total, failures),
            Event::Fuzzed { programs, fraction } => progress.show_fuzzing(programs, fraction, failures),
            Event::Working { .. } => {}
            Event::Finished(case) => {
                failures += usize::from(case.is_unexpected());
                if let Some(text) = self.reports.is_live().then(|| printer.case(&case)).filter(|text| !text.is_empty())
                {
                    // If standard output is broken, the summary will say so.
                    let _ = progress.suspend(|| output::print(&text));
                }
            }
            Event::Warning(warning) => progress.suspend(|| output::note(format!("warning: {warning}"))),
            Event::AbandonedDevice(it) => {
                progress.suspend(|| output::error(format!("giving up on {}: {}", it.device, it.reason)))
            }
        })?;
        drop(progress);
        let whole_run = shard.map(|_| {
            let Invocation { command, mut flags } = environment.invocation.clone();
            // A file of checks may have named the seed.
            flags.extend(self.seed.map(|seed| ("seed".into(), vec![seed.to_string()])));
            let (cases, lists) = (plan::digest(all, &run.settings.build.options), run.settings.expectations.digest());
            WholeRun { command, flags, cases, lists, devices: run.devices.len() }
        });
        let report = Report { shard, whole_run, ..report };
        Ok(environment.unless_signalled(self.reports.write(&report, self.reports.is_live(), environment)))
    }
}

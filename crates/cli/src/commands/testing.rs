//! What `run`, `sweep`, `check` and `fuzz` share: choosing cases, running them, and writing reports.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Args, ValueEnum};
use clarith_core::backend::CannotRunPtx;
use clarith_core::device::{Device, Inventory};
use clarith_core::files;
use clarith_tests::expectations::Expectations;
use clarith_tests::plan::{self, Job, Origin};
use clarith_tests::report::{Report, Shard};
use clarith_tests::repro;
use clarith_tests::runner::{Event, Rehearsal, Run, Settings};
use clarith_text::{counted, quoted};

use crate::console::{Console, Progress};
use crate::environment::Environment;
use crate::exit::{self, Exit};
use crate::output::{self, Painter};
use clarith_flags::values;

#[derive(Args)]
#[command(next_help_heading = "Choosing cases")]
pub struct Selection {
    /// Only cases whose id holds this text, in any letter case; repeatable
    #[arg(long = "filter", short = 'f', value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,

    /// Only this part of the cases, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Selection {
    pub fn apply(&self, mut jobs: Vec<Job>) -> anyhow::Result<Vec<Job>> {
        ensure!(!jobs.is_empty(), "there is no such case");
        plan::filter(&mut jobs, &self.filters);
        ensure!(
            !jobs.is_empty(),
            "no case's id holds {}",
            Vec::from_iter(self.filters.iter().map(|it| quoted(it))).join(" or ")
        );
        self.shard.into_iter().for_each(|shard| shard.take(&mut jobs));
        Ok(jobs)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Piglit,
}

/// The files that a report becomes.
#[derive(Args)]
#[command(next_help_heading = "Results")]
pub struct Reports {
    /// How to write the results
    #[arg(long, value_name = "F", default_value = "human", ignore_case = true)]
    format: ReportFormat,

    /// Write the results to a file, not to standard output
    #[arg(long, short = 'o', value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write a self-contained reproducer and a bug report for each distinct failure
    #[arg(long, value_name = "DIR")]
    repro: Option<PathBuf>,
}

impl Reports {
    fn console(&self, devices: usize) -> Console {
        Console::new(Painter::for_results(self.output.as_deref()), devices)
    }

    /// To be called once the inputs are read.
    pub fn spare_inputs(&self) -> anyhow::Result<()> {
        Ok(files::check_outputs(self.output.iter().chain(&self.junit).map(PathBuf::as_path))?)
    }

    /// Whether failures can be printed as they come.
    fn is_live(&self) -> bool {
        self.format == ReportFormat::Human && self.output.is_none()
    }

    /// One file that cannot be written does not stop the others.
    pub fn write(&self, report: &Report, failures_are_shown: bool, environment: &Environment) -> Exit {
        let mut console = self.console(report.devices.len());
        let text = match self.format {
            ReportFormat::Human if failures_are_shown => console.summary(report),
            ReportFormat::Human => {
                report.cases.iter().map(|case| console.case(case)).collect::<String>() + &console.summary(report)
            }
            ReportFormat::Json => report.to_json(),
            ReportFormat::Piglit => report.to_piglit(),
        };
        let mut problems =
            Vec::from_iter(self.junit.iter().filter_map(|file| output::write(file, report.to_junit()).err()));
        problems.extend(output::deliver(&text, self.output.as_deref()).err());
        if self.output.is_some() {
            output::note(Console::new(Painter::PLAIN, report.devices.len()).summary(report).trim_end());
        }
        if let Some(folder) = &self.repro {
            problems.extend(write_reproducers(report, folder, environment));
        }
        problems.extend(exit::objection_to(report).map(anyhow::Error::msg));
        problems.into_iter().map(Exit::reporting).fold(Exit::of(report), Exit::max)
    }
}

/// Returns the files that could not be written.
fn write_reproducers(report: &Report, folder: &Path, environment: &Environment) -> Vec<anyhow::Error> {
    let has_failures = report.cases.iter().any(|case| case.is_unexpected());
    let present = if has_failures { environment.inventory().devices().cloned().collect() } else { Vec::new() };
    let stage = Rehearsal { pool: &environment.pool, present: &present, workers: environment.settings().workers };
    let (mut written, mut problems) = (Vec::new(), Vec::new());
    for outcome in repro::write_all(report, folder, &stage) {
        match outcome {
            Ok(reproducer) => written.push(reproducer),
            Err(repro::ReproError::File(error)) => problems.push(error.into()),
            Err(impossible) => output::note(format!("note: {impossible}")),
        }
    }
    output::note(format!("{} written to {}", counted(written.len(), "reproducer"), folder.display()));
    if let unconfirmed @ 1.. = written.iter().filter(|reproducer| !reproducer.is_confirmed).count() {
        output::note(format!(
            "note: {unconfirmed} of them could not be run first, since the run was stopped or the device is not at hand"
        ));
    }
    problems
}

#[derive(Args)]
pub struct Testing {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    judging: Judging,
}

/// What does not depend on there being cases to choose from.
#[derive(Args)]
pub struct Judging {
    /// The seed of all random operands [default: a new one]
    #[arg(long, value_name = "S", value_parser = values::whole_number)]
    seed: Option<u64>,

    #[command(flatten)]
    reports: Reports,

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

    #[arg(skip)]
    left_out: Option<String>,
}

impl Testing {
    /// Takes `seed` unless one was given.
    pub fn default_seed(&mut self, seed: Option<u64>) {
        self.judging.seed = self.judging.seed.or(seed);
    }

    /// For the summary.
    pub fn leave_out(&mut self, words: &str) {
        self.judging.left_out = Some(words.into());
    }

    pub fn run(&self, environment: &Environment, jobs: Vec<Job>) -> anyhow::Result<Exit> {
        let lists = self.judging.read_lists()?;
        let jobs = self.selection.apply(jobs)?;
        let unreadable = Vec::from_iter(jobs.iter().filter_map(|job| match &job.origin {
            Origin::Unreadable(unreadable) => Some(unreadable.message.clone()),
            _ => None,
        }));
        let inventory = environment.inventory();
        let devices = inventory.select(&environment.config.devices);
        // Whoever reads only the console must learn of a bad file too.
        if devices.is_err() || !self.judging.reports.is_live() {
            unreadable.iter().for_each(output::error);
        }
        let devices = match devices {
            Err(error) if !unreadable.is_empty() => return Ok(Exit::reporting(error.into()).max(Exit::BadInput)),
            devices => devices?,
        };
        let run = Run { jobs, ..self.judging.run_on(devices, &inventory, lists, environment) };
        self.judging.follow(&run, self.selection.shard, environment, |on_event| run.execute(on_event))
    }
}

impl Judging {
    /// They are the last inputs, so the outputs are checked here.
    pub fn read_lists(&self) -> anyhow::Result<Expectations> {
        let lists = Expectations::read(&self.baselines, &self.skips, &self.flakes)?;
        self.reports.spare_inputs()?;
        Ok(lists)
    }

    /// Without jobs.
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
        let present = inventory.devices().cloned().collect();
        Run { pool: environment.pool.clone(), devices, present, jobs: Vec::new(), settings }
    }

    /// Shows the events of `execute` as they come, and writes its report.
    pub fn follow(
        &self,
        run: &Run,
        shard: Option<Shard>,
        environment: &Environment,
        execute: impl FnOnce(&mut dyn FnMut(Event)) -> Result<Report, CannotRunPtx>,
    ) -> anyhow::Result<Exit> {
        environment.catch_signals()?;
        let (progress, mut console, mut failures) = (Progress::new(), self.reports.console(run.devices.len()), 0);
        let report = execute(&mut |event| match event {
            Event::Progress { done, total } => progress.show(done, total, failures),
            Event::Fuzzed { programs, fraction } => progress.show_fuzzing(programs, fraction, failures),
            Event::Finished(case) => {
                failures += usize::from(case.is_unexpected());
                if let Some(text) = self.reports.is_live().then(|| console.case(&case)).filter(|text| !text.is_empty())
                {
                    // If standard output is broken, the summary will say so.
                    let _ = progress.suspend(|| output::print(&text));
                }
            }
            Event::Warning(warning) => progress.suspend(|| output::note(format!("warning: {warning}"))),
            Event::GivenUp(it) => {
                progress.suspend(|| output::error(format!("giving up on {}: {}", it.device, it.reason)))
            }
        })?;
        drop(progress);
        let report = Report { shard, left_out: self.left_out.clone(), ..report };
        Ok(environment.unless_signalled(self.reports.write(&report, self.reports.is_live(), environment)))
    }
}

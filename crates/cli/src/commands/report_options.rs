//! The files that a run's report becomes, for the commands that run cases and for `report merge`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use clarith_core::device::Device;
use clarith_core::files::{self, OutputKind, Topic};
use clarith_tests::report::Report;
use clarith_tests::repro;
use clarith_tests::runner::ReproVerifier;
use clarith_text::counted;

use crate::console::{CasePrinter, summary};
use crate::environment::Environment;
use crate::exit::{self, Exit};
use crate::output::{self, Painter};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Piglit,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub struct ReportOptions {
    /// How to write the results
    #[arg(long, value_name = "F", default_value = "human", ignore_case = true)]
    format: ReportFormat,

    /// Write the results to a file, not to standard output
    #[arg(long, short = 'o', value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write what the search reached inside each checked function, in lcov's format
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,

    /// Write a self-contained reproducer and a bug report for each distinct failure
    #[arg(long, value_name = "DIR")]
    repro: Option<PathBuf>,
}

impl ReportOptions {
    pub fn painter(&self) -> Painter {
        Painter::for_results(self.output.as_deref())
    }

    fn kind(&self, topic: Topic) -> OutputKind {
        match self.format {
            ReportFormat::Human => OutputKind::Text(topic),
            ReportFormat::Json => OutputKind::Json(topic),
            ReportFormat::Piglit => OutputKind::Piglit,
        }
    }

    /// Refuses files that the reports may not replace. Call it once the inputs are read.
    pub fn check(&self, topic: Topic) -> anyhow::Result<()> {
        let output = self.output.as_deref().map(|file| (file, self.kind(topic)));
        let junit = self.junit.as_deref().map(|file| (file, OutputKind::Junit));
        let lcov = self.lcov.as_deref().map(|file| (file, OutputKind::Lcov));
        Ok(files::check_outputs([output, junit, lcov].into_iter().flatten())?)
    }

    /// See [`output::refuse_to_replace`].
    pub fn refuse_to_replace(&self, why: &str) -> anyhow::Result<()> {
        output::refuse_to_replace(self.output.iter().chain(&self.junit).chain(&self.lcov).map(PathBuf::as_path), why)
    }

    /// Whether failures can be printed as they come.
    pub fn is_live(&self) -> bool {
        self.format == ReportFormat::Human && self.output.is_none()
    }

    /// Writes every file that was asked for, and returns the exit code. One that cannot be written does not stop the others.
    pub fn write(&self, report: &Report, failures_are_shown: bool, environment: &Environment) -> Exit {
        let mut printer = CasePrinter::new(self.painter(), report.devices.len());
        let text = match self.format {
            ReportFormat::Human if failures_are_shown => summary(report, self.painter()),
            ReportFormat::Human => {
                report.cases.iter().map(|case| printer.case(case)).collect::<String>()
                    + &summary(report, self.painter())
            }
            ReportFormat::Json => report.to_json(),
            ReportFormat::Piglit => report.to_piglit(),
        };
        let mut problems = Vec::from_iter(
            self.junit.iter().filter_map(|file| output::write(file, OutputKind::Junit, report.to_junit()).err()),
        );
        problems
            .extend(self.lcov.iter().filter_map(|file| output::write(file, OutputKind::Lcov, report.to_lcov()).err()));
        problems.extend(output::deliver(&text, self.output.as_deref(), self.kind(Topic::Run)).err());
        if self.output.is_some() {
            output::note(summary(report, Painter::PLAIN).trim_end());
        }
        if let Some(folder) = &self.repro {
            problems.extend(write_reproducers(report, folder, environment));
        }
        problems.extend(exit::reason_for_no_success(report).map(anyhow::Error::msg));
        problems.into_iter().map(Exit::reporting).fold(Exit::of(report), Exit::max)
    }
}

/// Returns the files that could not be written.
fn write_reproducers(report: &Report, folder: &Path, environment: &Environment) -> Vec<anyhow::Error> {
    let has_failures = report.cases.iter().any(|case| case.is_unexpected());
    let language = report.devices.iter().map(Device::language).max().unwrap_or_default();
    let present = if has_failures { environment.inventory(language).all_usable() } else { Vec::new() };
    let verifier =
        ReproVerifier { pool: &environment.pool, present: &present, workers: environment.settings().workers };
    let (mut written, mut problems) = (Vec::new(), Vec::new());
    for outcome in repro::write_all(report, folder, &verifier) {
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

//! `clarith report`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Subcommand;
use clarith_core::files::Topic;
use clarith_tests::baseline;
use clarith_tests::report::{self, Change, ChangeKind};
use serde_json::json;

use super::report_options::ReportOptions;
use crate::config::Config;
use crate::environment::Environment;
use crate::exit::{self, Exit};
use crate::output;
use crate::output_options::OutputOptions;

/// Work with the JSON reports of run, sweep, check and fuzz
#[derive(Subcommand)]
#[command(
    after_help = "Examples:\n  clarith report merge shard-*.json -o all.json\n  clarith report diff old.json new.json"
)]
pub enum ReportCommand {
    /// Join the reports of shards, and exit as the whole run would have
    #[command(mut_arg("format", |format| format.default_value("json")), after_help = "\
Examples:
  clarith report merge shard-*.json --output all.json --junit all.xml
  clarith report merge all.json --format human")]
    Merge {
        /// Reports written with --format json
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        #[command(flatten)]
        reports: ReportOptions,
    },

    /// Compare two runs; exit with 1 if the second is worse
    #[command(after_help = "Examples:\n  clarith report diff yesterday.json today.json")]
    Diff {
        /// The earlier report
        before: PathBuf,

        /// The later report
        after: PathBuf,

        #[command(flatten)]
        destination: OutputOptions,
    },

    /// Write a baseline that expects a run's failures
    #[command(after_help = "Examples:\n  clarith report baseline all.json --output fails.txt")]
    Baseline {
        /// Reports written with --format json
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        /// Write the baseline to a file, not to standard output
        #[arg(long, short = 'o', value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

fn read(file: impl AsRef<Path>) -> anyhow::Result<(String, report::Report)> {
    let file = file.as_ref();
    Ok((file.display().to_string(), report::Report::read(file)?))
}

impl ReportCommand {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Merge { files, reports } => {
                let merged = report::merge(files.iter().map(read).collect::<Result<_, _>>()?)?;
                if let Some(why) = exit::reason_for_no_success(&merged).filter(|_| !merged.missing_shards.is_empty()) {
                    reports.refuse_to_replace(&why)?;
                }
                reports.check(Topic::WholeRun)?;
                // Devices are looked for only to run reproducers on, and that needs no config file.
                Ok(reports.write(&merged, false, &Environment::new(Config { cache: false, ..Config::default() })?))
            }
            Self::Diff { before, after, destination } => {
                let ((_, before), (name, after)) = (read(before)?, read(after)?);
                let changes = report::diff(&before, &after);
                let count = |kind| changes.iter().filter(|change| change.kind == kind).count();
                let (regressions, fixes) = (count(ChangeKind::Regression), count(ChangeKind::Fix));
                ensure!(
                    regressions > 0 || !after.partial,
                    "{name} is of an incomplete run, which may hide regressions"
                );
                destination.check(Topic::Diff)?;
                let (rows, totals) = (changes.iter().map(|change| change.words().into()), Change::totals(&changes));
                let json = json!({"regressions": regressions, "fixes": fixes, "changes": changes});
                destination.write(Topic::Diff, &json, || output::table(&Vec::from_iter(rows), 0) + &totals + "\n")?;
                Ok(if regressions > 0 { Exit::Failed } else { Exit::Success })
            }
            Self::Baseline { files, output } => {
                let mut cases = Vec::new();
                for file in &files {
                    let (name, report) = read(file)?;
                    ensure!(!report.partial, "{name} is of an incomplete run, so its baseline would lack failures");
                    cases.extend(report.cases);
                }
                match output {
                    Some(file) => baseline::write(&file, &cases)?,
                    None => output::print(&baseline::updated("", &cases))?,
                }
                Ok(Exit::Success)
            }
        }
    }
}

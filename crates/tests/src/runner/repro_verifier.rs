//! Running reproducers before they are written, as `clarith run` would.

use std::path::PathBuf;
use std::time::Duration;

use clarith_core::backend::BuildSettings;
use clarith_core::device::{Device, Toolkit};
use clarith_core::worker::{Pool, TimeLimits};

use super::run::{Run, Settings};
use crate::compare::Compare;
use crate::plan::Job;
use crate::report::Status;
use crate::repro::{ReproOutcome, ReproRunner};
use crate::suite;

/// A reproducer is small, and one of a hang has to be waited for.
const LAUNCH_LIMIT: Duration = Duration::from_secs(10);

pub struct ReproVerifier<'a> {
    pub pool: &'a Pool,
    pub present: &'a [Device],
    pub workers: usize,
}

impl ReproRunner for ReproVerifier<'_> {
    fn toolkit_like(&self, recorded: &Toolkit) -> Option<Toolkit> {
        self.present
            .iter()
            .filter_map(|device| device.toolkit.clone())
            .find(|toolkit| toolkit.version == recorded.version)
    }

    fn verify(&self, files: &[PathBuf], recorded: &Device) -> Vec<ReproOutcome> {
        let identity = |it: &Device| (it.name.clone(), it.platform.clone(), it.compilers());
        let mut same = self.present.iter().filter(|device| identity(device) == identity(recorded));
        let Some(device) = same.clone().find(|device| device.label == recorded.label).or(same.next()) else {
            return vec![ReproOutcome::NotRun; files.len()];
        };
        let limits = TimeLimits { launch: self.pool.limits.launch.min(LAUNCH_LIMIT), ..self.pool.limits };
        let settings = Settings::new(BuildSettings::default(), Compare::Strict, 0, self.workers);
        let run = Run {
            pool: Pool { limits, cache: None, ..self.pool.clone() },
            devices: vec![device.clone()],
            present: Vec::new(),
            jobs: suite::find(files).into_iter().map(Job::whole).collect(),
            settings: Settings { investigates: false, ..settings },
        };
        let cases = run.execute(|_| {}).map(|report| report.cases).unwrap_or_default();
        let outcome = |file: &PathBuf| match cases.iter().find(|case| *case.suite == *file.to_string_lossy()) {
            None => ReproOutcome::NotRun,
            Some(case) if matches!(case.status, Status::Pass | Status::Skip) => ReproOutcome::Passed,
            Some(case) if case.status == Status::Error || case.evidence.build_log.is_some() => {
                ReproOutcome::DidNotBuild
            }
            Some(_) => ReproOutcome::Failed,
        };
        files.iter().map(outcome).collect()
    }
}

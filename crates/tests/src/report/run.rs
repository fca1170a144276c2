//! The report of a whole run, and how it is read from and written to JSON.

use std::path::Path;

use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::files::{self, FileError, MAX_REPORT_BYTES};
use clarith_core::worker::WorkerError;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

use super::case::{CaseResult, Status};
use super::shard::{Shard, WholeRun};
use crate::compare::Compare;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    #[serde(default)]
    pub clarith_version: String,
    #[serde(flatten)]
    pub options: RecordedOptions,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The shards that a merged report does not have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<Shard>,
    /// Present in a shard's report, and in a merged one that lacks shards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_run: Option<WholeRun>,
    /// Only in a merged report that lacks shards. One of its shards was cut short, so it will stay partial.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_partial_shard: bool,
    /// The run was cut short, or lacks shards.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How many programs came from clarith's cache instead of the compiler.
    #[serde(default)]
    pub cached_programs: usize,
    /// In fuzzing, how many random programs were tried, over all devices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub programs: Option<u64>,
    #[serde(default)]
    pub seconds: f64,
    #[serde(default)]
    pub devices: Vec<Device>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given_up: Vec<AbandonedDevice>,
    /// What bears on the whole run: doubts about inline PTX, a condition that leaves few operands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The operations that a default sweep left out. Only reports stored before 0.3.0 have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    pub cases: Vec<CaseResult>,
    #[serde(default)]
    pub summary: Summary,
}

/// What it takes to repeat a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedOptions {
    pub backend: Backend,
    pub build_options: BuildOptions,
    pub compare: Compare,
    pub seed: u64,
}

/// A device whose workers kept dying.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AbandonedDevice {
    pub device: DeviceLabel,
    pub reason: String,
}

impl AbandonedDevice {
    pub(crate) fn on(device: &Device, fault: &WorkerError) -> Self {
        let reason = format!("its workers keep dying, even on a trivial kernel: {fault}");
        Self { device: device.label.clone(), reason }
    }
}

/// How many cases have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub pass: usize,
    pub fail: usize,
    pub skip: usize,
    pub crash: usize,
    pub timeout: usize,
    pub error: usize,
}

impl Summary {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Self {
        let mut summary = Self::default();
        cases.into_iter().for_each(|case| *summary.counter(case.status) += 1);
        summary
    }

    pub fn count(mut self, status: Status) -> usize {
        *self.counter(status)
    }

    fn counter(&mut self, status: Status) -> &mut usize {
        match status {
            Status::Pass => &mut self.pass,
            Status::Fail => &mut self.fail,
            Status::Skip => &mut self.skip,
            Status::Crash => &mut self.crash,
            Status::Timeout => &mut self.timeout,
            Status::Error => &mut self.error,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{path} is not a clarith report: {cause}")]
    Malformed { path: String, cause: serde_json::Error },
    #[error("{path} has format version {version}, and this clarith reads up to {FORMAT_VERSION}; update clarith")]
    TooNew { path: String, version: u32 },
}

impl Report {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let text = files::read_text_within(path, MAX_REPORT_BYTES)?;
        let malformed = |cause| ReadError::Malformed { path: path.display().to_string(), cause };
        let Versioned { format_version: version } = serde_json::from_str(&text).map_err(malformed)?;
        if version > FORMAT_VERSION {
            return Err(ReadError::TooNew { path: path.display().to_string(), version });
        }
        let report: Self = serde_json::from_str(&text).map_err(malformed)?;
        Ok(Self { summary: Summary::of(&report.cases), ..report })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only text keys") + "\n"
    }

    /// Fuzzing that finds nothing has no cases, and yet has tested something.
    pub fn has_fuzzed(&self) -> bool {
        self.programs.is_some_and(|programs| programs > 0)
    }

    pub fn device(&self, label: &DeviceLabel) -> Option<&Device> {
        self.devices.iter().find(|device| device.label == *label)
    }
}

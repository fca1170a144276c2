//! The record of a run, and the forms in which it is written.

mod case;
mod diff;
mod evidence;
mod junit;
mod merge;
mod piglit;
mod words;

use std::path::Path;

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::files::{self, FileError};
use serde::{Deserialize, Serialize};

pub use case::{CaseResult, Outcome, Status};
pub use diff::{Change, ChangeKind, diff};
pub use evidence::{Carry, Element, Evidence, Excerpt, Operand, Overrun, Place, WrongBuffer};
pub use merge::{MergeError, merge};

use crate::compare::Compare;
use crate::plan::Shard;

pub const FORMAT_VERSION: u32 = 1;

pub const MAX_REPORT_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    #[serde(default)]
    pub clarith_version: String,
    #[serde(flatten)]
    pub options: RecordedOptions,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// In a merged report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_shards: Vec<Shard>,
    /// The run was cut short.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How many programs came from clarith's cache instead of the compiler.
    #[serde(default)]
    pub cached_programs: usize,
    #[serde(default)]
    pub seconds: f64,
    #[serde(default)]
    pub devices: Vec<Device>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given_up: Vec<GivenUp>,
    /// Doubts about the user's inline PTX.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    pub cases: Vec<CaseResult>,
    #[serde(default)]
    pub summary: Summary,
}

/// What it takes to repeat a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedOptions {
    pub backend: Backend,
    pub build_options: String,
    pub compare: Compare,
    pub seed: u64,
}

/// A device whose workers kept dying.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GivenUp {
    pub device: String,
    pub reason: String,
}

/// Cases by status.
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
        let mut counts = [0; 6];
        cases.into_iter().for_each(|case| counts[case.status as usize] += 1);
        let [pass, fail, skip, crash, timeout, error] = counts;
        Self { pass, fail, skip, crash, timeout, error }
    }

    pub fn count(&self, status: Status) -> usize {
        [self.pass, self.fail, self.skip, self.crash, self.timeout, self.error][status as usize]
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

    pub fn device(&self, label: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.label == label)
    }
}

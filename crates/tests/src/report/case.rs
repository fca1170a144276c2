//! What became of one case on one device.

use std::fmt;

use clarith_core::backend::Backend;
use serde::{Deserialize, Serialize};

use super::Evidence;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pass,
    Fail,
    Skip,
    Crash,
    Timeout,
    /// Input that could not be read or compiled.
    Error,
}

impl Status {
    pub const ALL: [Self; 6] = [Self::Pass, Self::Fail, Self::Skip, Self::Crash, Self::Timeout, Self::Error];

    pub fn name(self) -> &'static str {
        ["pass", "fail", "skip", "crash", "timeout", "error"][self as usize]
    }

    /// Anything but a pass or a skip.
    pub fn is_bad(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// How a baseline or a retry changes the meaning of a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    ExpectedFail,
    UnexpectedPass,
    Flake,
}

impl Outcome {
    pub const ALL: [Self; 3] = [Self::ExpectedFail, Self::UnexpectedPass, Self::Flake];

    pub fn name(self) -> &'static str {
        ["expected-fail", "unexpected-pass", "flake"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// The device's label.
    pub device: String,
    pub id: String,
    /// The embedded suite's name, the file's path, `sweep` or `check`.
    pub suite: String,
    pub name: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// It stands for a whole file: one without cases, or one that was skipped or did not build.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_file: bool,
    /// Only where the library or emulated PTX ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<Backend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub emulated_statements: Option<usize>,
    /// In a sweep, how many tuples of operands were judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tested: Option<u64>,
    #[serde(default)]
    pub seconds: f64,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(flatten)]
    pub evidence: Box<Evidence>,
}

impl CaseResult {
    /// Whether it makes the run fail.
    pub fn is_unexpected(&self) -> bool {
        self.outcome.map_or(self.status.is_bad(), |outcome| outcome == Outcome::UnexpectedPass)
    }

    /// What went wrong, in words that failures of the same kind share.
    pub fn cause(&self) -> String {
        let pattern = self.evidence.diagnosis.as_ref().and_then(|diagnosis| diagnosis.patterns.first());
        match (self.status, pattern) {
            (Status::Fail, Some(pattern)) => pattern.name.clone(),
            (Status::Fail, _) if !self.evidence.overruns.is_empty() => "wrote where it must not".into(),
            (Status::Fail, _) if self.evidence.strict_only => "wrong by the strict rules".into(),
            (Status::Fail, _) if self.evidence.expected.is_some() => "wrong value".into(),
            (Status::Fail, _) if self.evidence.build_log.is_some() => "did not build".into(),
            (Status::Pass | Status::Skip, _) if self.is_unexpected() => "better than the baseline".into(),
            (status, _) => status.name().into(),
        }
    }
}

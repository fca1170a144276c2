//! The result of one case on one device.

use clarith_core::backend::Backend;
use clarith_text::{CaseId, DeviceLabel, SuiteName};
use serde::{Deserialize, Serialize};

use super::accuracy::Accuracy;
use super::coverage::{Coverage, FaultLine};
use super::diagnosis::SourceLine;
use super::evidence::{Evidence, Excerpt};
use super::recording::Recording;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }

    /// Anything but a pass or a skip.
    pub fn is_bad(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

/// How a baseline or a retry changes the meaning of a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    ExpectedFail,
    UnexpectedPass,
    Flake,
}

impl Outcome {
    pub const ALL: [Self; 3] = [Self::ExpectedFail, Self::UnexpectedPass, Self::Flake];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub device: DeviceLabel,
    pub id: CaseId,
    pub suite: SuiteName,
    pub name: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// The pattern of a list of skips or flakes that skipped or excused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed_by: Option<String>,
    /// It stands for a whole file: one without cases, or one that was skipped or did not build.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_file: bool,
    /// Present only if the library or inline PTX may have run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<Backend>,
    /// How many `asm` statements were rewritten as OpenCL C. Only reports stored before 0.3.0 have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub emulated_statements: Option<usize>,
    /// In a sweep, how many distinct tuples of operands were judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tested: Option<u64>,
    /// The kinds of operands that have no right answer, and so are no part of the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Whether a user's function is also right where `r` is one of its operands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safe_in_place: Option<bool>,
    /// Why the simulator could not look for mistakes in a user's function, or in all of a suite's launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_simulated: Option<String>,
    /// What the search reached inside a user's function. One case of each check has this, or the reason for its absence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Box<Coverage>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_searched: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault_line: Option<Box<FaultLine>>,
    #[serde(default)]
    pub seconds: f64,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Limits on what the status proves, for a pass as well as for a failure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Present if the results are floats.
    #[serde(flatten)]
    pub accuracy: Option<Box<Accuracy>>,
    #[serde(flatten)]
    pub evidence: Box<Evidence>,
    /// The user's source, around the lines that the fields above name. The lab shows it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Excerpt>,
    /// The failing run on the simulator. A whole kernel has one for each thread that is named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recordings: Vec<Recording>,
}

impl CaseResult {
    pub const SWEEP_SUITE: &str = "sweep";
    pub const CHECK_SUITE: &str = "check";
    pub const FUZZ_SUITE: &str = "fuzz";

    pub(crate) fn with(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: Some(message.into()), ..Self::default() }
    }

    pub(crate) fn timed_from(self, started: std::time::Instant) -> Self {
        Self { seconds: started.elapsed().as_micros() as f64 / 1e6, ..self }
    }

    /// What the ids of its suite's cases start with. Unlike `suite`, it does not depend on where the file is.
    pub fn suite_id(&self) -> &str {
        let start = self.id.strip_suffix(&self.name.replace(',', "-")).and_then(|it| it.strip_suffix('@'));
        start.filter(|_| !self.whole_file).unwrap_or(&self.id)
    }

    /// Whether the case comes from a sweep, a check or fuzzing, and so is in no file.
    pub fn is_generated(&self) -> bool {
        [Self::SWEEP_SUITE, Self::CHECK_SUITE, Self::FUZZ_SUITE].contains(&&*self.suite) || self.tested.is_some()
    }

    /// Whether it makes the run fail.
    pub fn is_unexpected(&self) -> bool {
        self.outcome.map_or(self.status.is_bad(), |outcome| outcome == Outcome::UnexpectedPass)
    }

    /// The lines that the failure is laid to, the likeliest first. Each has a sentence that says why.
    pub fn blamed_lines(&self) -> Vec<(SourceLine, String)> {
        let fault =
            self.fault_line.iter().map(|it| (SourceLine { file: it.file.clone(), line: it.line }, it.to_string()));
        let patterns = self.evidence.diagnosis().into_iter().flat_map(|it| &it.patterns);
        // A repair mends the commonest pattern that has no line, and so takes that pattern's place.
        let mut repair =
            self.evidence.diagnosis().and_then(|it| it.repair.as_ref()).filter(|_| self.fault_line.is_none());
        let patterns = patterns.flat_map(|it| match &it.line {
            Some(line) => vec![(line.clone(), format!("{}: {}", it.kind.as_ref().unwrap_or(&it.name), it.explanation))],
            None => repair.take().map_or_else(Vec::new, |it| {
                it.lines.iter().map(|line| (line.clone(), it.explanation.clone())).collect()
            }),
        });
        let mistakes = self
            .evidence
            .mistakes()
            .iter()
            .flat_map(|it| it.culprits.iter().map(|culprit| (culprit.line.clone(), it.to_string())));
        let writers =
            self.evidence.buffers().iter().flat_map(|it| &it.origin).map(|it| (it.writer.line.clone(), it.to_string()));
        let mut lines = Vec::from_iter(mistakes.chain(patterns).chain(fault));
        if lines.is_empty() {
            lines.extend(writers);
        }
        lines.dedup();
        lines
    }

    /// What went wrong, in words that failures of the same kind share.
    pub fn cause(&self) -> String {
        let pattern = self.evidence.diagnosis().and_then(|diagnosis| diagnosis.patterns.first());
        if let Some(mistake) = self.evidence.mistakes().first() {
            return mistake.name.clone();
        }
        match (self.status, pattern) {
            (Status::Fail, Some(pattern)) => pattern.name.clone(),
            (Status::Fail, _) if !self.evidence.overruns().is_empty() => "wrote where it must not".into(),
            (Status::Fail, _) if self.evidence.is_strict_only() => "wrong by the strict rules".into(),
            (Status::Fail, _) if self.evidence.example().is_some() => "wrong value".into(),
            (Status::Fail, _) if self.evidence.build_log.is_some() => "did not build".into(),
            (Status::Pass | Status::Skip, _) if self.is_unexpected() => "better than the baseline".into(),
            (status, _) => status.name().into(),
        }
    }
}

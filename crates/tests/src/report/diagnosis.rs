//! The diagnosis of a failure as a report keeps it: its patterns, its reruns, and the verdict.

use std::fmt;
use std::path::PathBuf;

use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

use super::counterexample::Counterexample;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The commonest first.
    pub patterns: Vec<Pattern>,
    #[serde(default)]
    pub reruns: Vec<Rerun>,
    /// What other experiments showed, a sentence for each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<String>,
    /// One of those sentences, with its lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<Box<Repair>>,
    /// What the experiments suggest about who is at fault.
    pub verdict: String,
    /// The verdict in one word. Reports stored before 0.3.0 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blame: Option<Blame>,
}

/// A small change that makes the failure go away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub explanation: String,
    /// A change on any one of these lines of the user's source is enough.
    pub lines: Vec<SourceLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blame {
    Kernel,
    /// What compiles the source to PTX.
    FrontEnd,
    /// What compiles PTX to machine code.
    Assembler,
    /// An OpenCL driver, whose stages cannot be told apart.
    Driver,
    Unknown,
}

/// Failures that went wrong in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// For example `floored division`.
    pub name: String,
    /// The name without its places, where it has some: `carry lost`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Where a trace on the simulator shows it to happen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<SourceLine>,
    pub explanation: String,
    pub count: u64,
    /// How often uniformly random operands showed it, if any were tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uniform: Option<UniformHits>,
    pub example: Example,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<Reproducer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl From<&clarith_ptx::Place> for SourceLine {
    fn from(place: &clarith_ptx::Place) -> Self {
        Self { file: place.file.to_string(), line: place.line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UniformHits {
    pub hits: u64,
    pub tried: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The call as the calculator takes it, followed by any flags that change its meaning.
    pub expression: String,
    /// The user's own call with the operands in it, where that reads better.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// The actual and the expected result in words, where those are clearer than the numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    #[serde(flatten)]
    pub values: Counterexample,
}

/// `mod(-1, 2) gave 1, not -1`.
impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { expected, actual, carry, shape, .. } = &self.values;
        write!(formatter, "{}", self.call.as_ref().unwrap_or(&self.expression))?;
        match (actual, carry) {
            _ if self.outcome.is_some() => self.outcome.iter().try_for_each(|it| write!(formatter, " {it}")),
            (None, _) => write!(formatter, " gave no result"),
            (Some(actual), _) if actual != expected => {
                write!(formatter, " gave {}, not {}", actual.literal(), expected.literal())
            }
            (_, Some(carry)) if carry.actual != carry.expected => {
                write!(formatter, " gave carry {}, not {}", u8::from(carry.actual), u8::from(carry.expected))
            }
            _ => write!(formatter, " gave the right value, {}", expected.literal()),
        }?;
        match shape.as_deref() {
            None | Some("scalar") => Ok(()),
            Some(shape) => write!(formatter, " ({shape})"),
        }
    }
}

/// All that is needed to write a reproducer later, even from a saved report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproducer {
    /// The user's files, which come before the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<PathBuf>,
    pub(crate) source: String,
    /// The source is PTX.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_ptx: bool,
    /// The description's `[test]` section, and any keys of `[config]` before it.
    pub(crate) description: String,
    #[serde(default)]
    pub(crate) options: BuildOptions,
}

/// What was changed for a rerun.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "setting", rename_all = "kebab-case")]
pub enum RerunSetting {
    OptimisationOff,
    OptimisationOn,
    SamePtxSimulated,
    AssemblerOptimisationOff,
    /// The label names the toolkit.
    OtherToolkit {
        device: DeviceLabel,
    },
    OtherDevice {
        device: DeviceLabel,
        /// Present if the rerun used another back end than the one that failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        backend: Option<Backend>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RerunResult {
    Right,
    Wrong,
    DidNotRun,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rerun {
    #[serde(flatten)]
    pub setting: RerunSetting,
    pub result: RerunResult,
}

/// `With optimisation off: wrong too`.
impl fmt::Display for Rerun {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.setting {
            RerunSetting::SamePtxSimulated => write!(formatter, "The same PTX on the simulator"),
            RerunSetting::AssemblerOptimisationOff => write!(formatter, "With -Xptxas -O0"),
            RerunSetting::OptimisationOff => write!(formatter, "With optimisation off"),
            RerunSetting::OptimisationOn => write!(formatter, "With optimisation on"),
            RerunSetting::OtherToolkit { device } | RerunSetting::OtherDevice { device, backend: None } => {
                write!(formatter, "On {device}")
            }
            RerunSetting::OtherDevice { device, backend: Some(backend) } => {
                write!(formatter, "On {device} ({backend})")
            }
        }?;
        formatter.write_str(match self.result {
            RerunResult::Right => ": right",
            RerunResult::Wrong => ": wrong too",
            RerunResult::DidNotRun => ": could not run",
        })
    }
}

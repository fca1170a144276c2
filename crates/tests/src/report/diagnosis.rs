//! What diagnosis made of a failure, as a report keeps it.

use std::fmt;
use std::path::PathBuf;

use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

use super::Counterexample;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The commonest first.
    pub patterns: Vec<Pattern>,
    #[serde(default)]
    pub reruns: Vec<Rerun>,
    /// What other experiments showed, a sentence for each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<String>,
    /// What the experiments suggest about who is at fault.
    pub verdict: String,
}

/// Failures that went wrong in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// `floored division`.
    pub name: String,
    /// The name without its places, where it has some: `carry lost`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    pub explanation: String,
    pub count: u64,
    /// How often uniform operands showed it, where some were tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uniform: Option<Uniform>,
    pub example: Example,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<Reproducer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    pub hits: u64,
    pub tried: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// As the calculator takes it, and then any flags that change its meaning.
    pub expression: String,
    /// What came and what was expected, where words say it better than their numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    #[serde(flatten)]
    pub values: Counterexample,
}

/// `mod(-1, 2) gave 1, not -1`.
impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { expected, actual, carry, shape, .. } = &self.values;
        write!(formatter, "{}", self.expression)?;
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

/// What it takes to write a reproducer later, from a saved report too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproducer {
    /// The user's files, which come before the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<PathBuf>,
    pub(crate) source: String,
    /// The description's `[test]` section, and any keys of `[config]` before it.
    pub(crate) description: String,
    #[serde(default)]
    pub(crate) options: BuildOptions,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "setting", rename_all = "kebab-case")]
pub enum Setting {
    OptimisationOff,
    OptimisationOn,
    OtherDevice {
        device: DeviceLabel,
        /// Where it is not the back end that failed.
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
    pub setting: Setting,
    pub result: RerunResult,
}

/// `With optimisation off: wrong too`.
impl fmt::Display for Rerun {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.setting {
            Setting::OptimisationOff => write!(formatter, "With optimisation off"),
            Setting::OptimisationOn => write!(formatter, "With optimisation on"),
            Setting::OtherDevice { device, backend: None } => write!(formatter, "On {device}"),
            Setting::OtherDevice { device, backend: Some(backend) } => write!(formatter, "On {device} ({backend})"),
        }?;
        formatter.write_str(match self.result {
            RerunResult::Right => ": right",
            RerunResult::Wrong => ": wrong too",
            RerunResult::DidNotRun => ": could not run",
        })
    }
}

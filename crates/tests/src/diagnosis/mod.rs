//! From wrong numbers to an explanation: patterns, the simplest example of each, and who is at fault.

mod causes;
mod classify;
mod findings;
mod map;
mod opinions;
mod shrink;
mod suites;
mod sweeps;

use std::fmt;

use clarith_core::expr::Formula;
use clarith_core::harness::Reading;
use clarith_core::ops::Operands;
use clarith_core::value::Value;
use serde::{Deserialize, Serialize};

pub(crate) use findings::{Findings, Miss, Stoppage};
pub use map::{Cell, FaultMap};
pub use opinions::{Rerun, RerunResult, Setting};
pub(crate) use suites::of_suite_case;
pub(crate) use sweeps::of_sweep_case;

use crate::report::{Carry, Evidence, Operand};
use crate::repro::Reproducer;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The commonest first.
    pub patterns: Vec<Pattern>,
    #[serde(default)]
    pub reruns: Vec<Rerun>,
    /// What the reruns suggest about who is at fault.
    pub verdict: String,
}

/// Failures that went wrong in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// `floored division`.
    pub name: String,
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
    /// As the calculator takes it.
    pub expression: String,
    pub operands: Vec<Operand>,
    pub expected: Value,
    /// `None` if the kernel never returned.
    pub actual: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carry: Option<Carry>,
    /// The kernel around the call, in a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
}

impl Example {
    fn new(formula: &Formula, operands: &Operands, expected: &Reading, actual: Option<&Reading>) -> Self {
        Self {
            expression: formula.with_values(operands),
            operands: Operand::all_of(&formula.operands(), operands),
            expected: expected.value,
            actual: actual.map(|actual| actual.value),
            carry: actual.and_then(|actual| Carry::of(expected, actual)),
            shape: None,
        }
    }

    /// Makes it the failure's main example.
    pub fn show_in(&self, evidence: &mut Evidence) {
        (evidence.expected, evidence.actual, evidence.carry) = (Some(self.expected), self.actual, self.carry);
        (evidence.operands, evidence.shape) = (self.operands.clone(), self.shape.clone());
    }
}

/// `mod(-1, 2) gave 1, not -1`.
impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.expression)?;
        match (self.actual, self.carry) {
            (None, _) => write!(formatter, " gave no result"),
            (Some(actual), Some(carry)) if actual == self.expected => {
                write!(formatter, " gave carry {}, not {}", u8::from(carry.actual), u8::from(carry.expected))
            }
            (Some(actual), _) => write!(formatter, " gave {}, not {}", actual.literal(), self.expected.literal()),
        }?;
        match self.shape.as_deref() {
            None | Some("scalar") => Ok(()),
            Some(shape) => write!(formatter, " ({shape})"),
        }
    }
}

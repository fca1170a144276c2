//! What the simulator shows of a suite's kernel: its mistakes, and where a wrong element came from.

use std::fmt;

use clarith_ptx::sanitizer::{KernelLaunch, Mistake};
use clarith_ptx::{Place, Thread};
use serde::{Deserialize, Serialize};

use super::diagnosis::SourceLine;

/// One thread, at one line of the source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreadAt {
    #[serde(flatten)]
    pub line: SourceLine,
    /// These count through all the dimensions, with `x` fastest.
    pub block: usize,
    pub thread: usize,
    /// As in `thread (3, 1) of block 2`.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelMistake {
    /// For example `race`.
    pub name: String,
    pub message: String,
    /// A race has two.
    pub culprits: Vec<ThreadAt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElementOrigin {
    pub index: usize,
    /// The last thread to write it.
    pub writer: ThreadAt,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_atomic: bool,
    /// What its value was computed from, such as `elements 0 to 63 of argument 1`, if that could be traced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<String>>,
}

impl ThreadAt {
    pub(crate) fn new(place: &Place, thread: Thread, launch: &KernelLaunch) -> Self {
        Self { line: place.into(), block: thread.block, thread: thread.in_block, name: launch.thread_name(thread) }
    }
}

impl KernelMistake {
    pub(crate) fn new(mistake: &Mistake, launch: &KernelLaunch) -> Self {
        let culprits = mistake.culprits.iter().map(|(place, thread)| ThreadAt::new(place, *thread, launch)).collect();
        Self { name: mistake.kind.name().into(), message: mistake.message.clone(), culprits }
    }
}

impl fmt::Display for KernelMistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.name, self.message)
    }
}

impl fmt::Display for ElementOrigin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ThreadAt { line: SourceLine { file, line }, name, .. } = &self.writer;
        let how = if self.is_atomic { "last changed by an atomic of" } else { "written by" };
        write!(formatter, "[{}] was {how} {name} at {file}:{line}", self.index)?;
        match self.inputs.as_deref() {
            None => formatter.write_str("."),
            Some([]) => formatter.write_str(", from no input."),
            Some(inputs) => write!(formatter, ", from {}.", inputs.join("; ")),
        }
    }
}

//! The record of a run, and the formats in which it is written.
//!
//! A [`Report`] holds a [`CaseResult`] for each case on each device, and a failed case holds its [`Evidence`].
//! The JSON form of these types is a public format, so their keys must not change. A saved report has all
//! that is needed to show a failure again, or to write its reproducer.

mod accuracy;
mod case;
mod counterexample;
mod coverage;
mod diagnosis;
mod diff;
mod element_map;
mod evidence;
mod explanation;
mod fault_map;
mod junit;
mod merge;
mod piglit;
mod recording;
mod run;
mod shard;
mod stored;
mod whole_kernel;

pub use accuracy::{Accuracy, AccuracyRange, Closeness, Samples, Suggestions};
pub use case::{CaseResult, Outcome, Status};
pub use counterexample::{Carry, Counterexample, Operand, OtherResult, PointName};
pub use coverage::{Coverage, FaultLine, GoalsAt};
pub use diagnosis::{
    Blame, Diagnosis, Example, Pattern, Repair, Reproducer, Rerun, RerunResult, RerunSetting, SourceLine, UniformHits,
};
pub use diff::{Change, ChangeKind, diff};
pub use element_map::ElementMap;
pub use evidence::{
    Analysis, BufferElement, Evidence, Excerpt, Finding, Overrun, OverrunPlace, ProgramNode, WrongBuffer, WrongMemory,
    WrongProgram, WrongResults,
};
pub use fault_map::{Cell, FaultMap};
pub use merge::{MergeError, merge};
pub use recording::{RecordedStep, RecordedValue, Recording, RoundingError, ValueMark};
pub use run::{AbandonedDevice, FORMAT_VERSION, ReadError, RecordedOptions, Report, Summary};
pub use shard::{Shard, WholeRun, shard_ranges};
pub use whole_kernel::{ElementOrigin, KernelMistake, ThreadAt};

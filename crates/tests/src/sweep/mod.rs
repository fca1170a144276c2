//! Generated tests: of the device's own operations, of the library, or of a user's function.
//!
//! A [`Sweep`] is one function in several shapes. For each variant of a shape, an `OperandStream` makes operands, a
//! `BatchRunner` sends them to the device, and `Findings` gathers what the results show.

mod batch_queue;
mod batch_runner;
mod budget;
mod cases;
mod closer_look;
mod demonstration;
mod distinct;
mod findings;
mod inconclusive;
mod operand_stream;
mod operation_names;
mod options;
mod remaining_operands;
mod shared_kernel;

pub(crate) use batch_runner::{BatchRunner, OnFailure};
pub(crate) use budget::Budget;
pub use cases::Sweep;
pub(crate) use closer_look::CloserLook;
pub use demonstration::demonstration;
pub(crate) use findings::{Crash, FailingVariant, Findings, Mismatch, RunLog};
pub(crate) use inconclusive::Inconclusive;
pub(crate) use operand_stream::{OperandStream, TupleCounter};
pub use options::SweepOptions;
pub(crate) use remaining_operands::RemainingOperands;
pub(crate) use shared_kernel::SharedKernel;

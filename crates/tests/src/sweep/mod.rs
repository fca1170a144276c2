//! Generated tests: of the device's own operations, of the library, or of a user's function.

mod cases;
mod demonstration;
mod distinct;
mod findings;
mod naming;
mod operand_stream;
mod options;
mod pack;
mod queue;
mod shortfall;
mod shortlist;
mod trial;

pub use cases::Sweep;
pub use demonstration::demonstration;
pub(crate) use findings::{Crash, Failing, Findings, Mismatch};
pub(crate) use operand_stream::{Budget, OperandStream, Tally};
pub use options::SweepOptions;
pub(crate) use pack::SharedKernel;
pub(crate) use shortfall::Shortfall;
pub(crate) use shortlist::Shortlist;
pub(crate) use trial::{Patience, Trial};

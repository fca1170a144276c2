//! A check tests a user's own function against a formula.
//!
//! `options` declares what a user can say about the function. `types` and `spec` turn that into what the function must compute,
//! and `subject` reads the user's files and prepares the call for the harness. `operands_file` reads the tuples
//! that the user gives. The result then runs as a sweep.

mod operands_file;
mod options;
mod result_width;
mod spec;
mod subject;
mod suggested_call;
mod types;

pub(crate) use operands_file::read as read_operands;
pub use options::{Check, CheckKeys};
pub use suggested_call::SuggestedCall;

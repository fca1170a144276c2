//! What users type, on the command line, in the lab's forms and in files of checks.
//!
//! Each value has one parser, which is its flag's. A form or a file keeps what was typed as
//! [`Written`], and reads it as the command line would.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

pub mod check;
mod fuzz;
mod structure;
mod sweep;
pub mod values;
mod written;

pub use fuzz::FuzzFlags;
pub use structure::{ScopeFlags, StructureFlags};
pub use sweep::{ExtentFlags, SweepFlags};
pub use written::{Setting, Written, flags_of, key_of};

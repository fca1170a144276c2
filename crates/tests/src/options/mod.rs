//! What the options of all commands are made from.
//!
//! A command's options are one struct, which derives [`clap::Args`] and lives beside the code that it configures.
//! That struct is their only declaration. The lab's forms and files of checks collect text as [`RawFlags`], and clap
//! parses that text as it would a command line. So a new field is at once a flag, a key and a field of a form.

mod cases;
mod error;
mod given;
mod raw;
mod structure;
pub mod toml_file;
pub mod values;

pub use cases::CaseOptions;
pub use error::SetupError;
pub(crate) use error::invalid;
pub use given::GivenFlags;
pub(crate) use raw::reason_for;
pub use raw::{FormError, RawFlags, RawValue, flags_of, key_of};
pub use structure::{ScopeOptions, StructureOptions};

//! A file of checks: TOML with a `[[check]]` table for each check, and defaults above the first table.
//!
//! Its keys are the long names of flags, and each value is parsed by its flag's parser.

mod read;
mod save;
mod sweeps;

pub use read::{ChecksFile, RunKeys, is_checks_file};
pub use save::NewCheck;

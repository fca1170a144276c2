//! Suites in piglit's program-test format, with the type `u256` added.
//!
//! `find` turns names into files, and `load` reads each in steps: `description` finds the description in a `.cl` file,
//! `lines` splits that into sections and entries, and `keys` and `argument` give the entries their meaning.
//! `draft` goes the other way, and writes a first description for a kernel.

mod argument;
mod array_file;
mod data;
mod description;
mod draft;
mod embedded;
mod find;
mod keys;
mod lines;
mod load;
mod model;
mod requirements;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use argument::{ADDRESSING_MODES, CHANNEL_ORDERS, CHANNEL_TYPES, FILTER_MODES};
pub use data::{Data, Fill};
pub(crate) use description::without_description;
pub(crate) use draft::{DraftSizes, draft};
pub use embedded::{DEMONSTRATION, embedded, embedded_names, is_embedded, runs_by_default};
pub use find::{Loaded, Unreadable, find, find_in, is_suite_file};
pub use load::{Detail, LoadError, load, load_with_description};
pub(crate) use load::{from_description, load_program};
pub(crate) use model::work_items;
pub use model::{Argument, Case, Code, Output, Source, Suite, case_id};

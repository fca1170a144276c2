//! The files that a user's program includes.
//!
//! clarith leaves the meaning of `#include` to compilers, so a user's source reaches the driver as it is.
//! This module tells whether a program may read other files at all, and arranges for a compiler to find
//! the same files wherever clarith is run.

mod checked_files;
mod compiler_input;
mod directives;
mod headers;
mod links;
mod utf8_copies;

pub use checked_files::checked_source;
pub(crate) use checked_files::folder_of;
pub(crate) use compiler_input::{CompilerInput, working_folder};
pub(crate) use directives::PRAGMA_ONCE;
pub use directives::{line_marker, may_read_files};
pub use headers::possible_headers;
pub(crate) use links::{PathLinks, temporary_folder};

//! Reading and writing files so that a user never loses one.
//!
//! A file is replaced in one step or not at all. A command's output replaces only an earlier output of
//! the same kind, and never a file that the command has read.

mod error;
mod kinds;
mod outputs;
mod reading;
mod user_folders;
mod writing;

pub use error::FileError;
pub use kinds::{OutputKind, Topic};
pub use outputs::{check_outputs, is_stream, read_output, would_replace, write_output};
pub use reading::{
    MAX_FILE_BYTES, MAX_REPORT_BYTES, encoded_like, listing_inputs, note_input, read_bytes, read_text, read_text_again,
    read_text_within,
};
pub use user_folders::UserFolders;
pub use writing::{FileLock, check_writable, lock, write_atomically, write_new};

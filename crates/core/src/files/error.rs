//! The error for a file that cannot be read or written, which names the file.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    pub path: PathBuf,
    pub cause: io::Error,
}

impl FileError {
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        let (action, path) = ("read", path.into());
        Self { action, path, cause }
    }

    pub fn writing(path: &Path, cause: io::Error) -> Self {
        let (action, path) = ("write", path.into());
        Self { action, path, cause }
    }
}

//! The one routine that writes what users ask to have written. It spares the run's inputs and its
//! other outputs, and writes to devices, pipes and open descriptors as they are.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{FileError, write_atomically};
use crate::os;

/// Files that a run may not have read itself, and a compiler may have.
const SOURCE_EXTENSIONS: [&str; 9] = ["cl", "program_test", "h", "inc", "c", "hpp", "cu", "cuh", "clh"];

/// Every file that this process has read. All reading goes through one function, so no command can
/// forget to declare an input.
fn inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn note_input(path: &Path) {
    inputs().extend(fs::canonicalize(path));
}

/// The same for every way of naming a file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        // A link to a file that is yet to be written.
        let path = fs::read_link(&path).map_or(path.clone(), |target| path.with_file_name("").join(target));
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => identity(folder).join(name),
            (Some(folder), None) => identity(folder).parent().unwrap_or(folder).into(),
            _ => path,
        }
    })
}

/// Whether writing adds to what is there.
pub fn is_stream(path: &Path) -> bool {
    os::standard_stream(path).is_some()
        || os::names_descriptor(path)
        || fs::metadata(path).is_ok_and(|it| !it.is_file())
}

/// Refuses reports that would replace an input, source code, or each other. Call it once the inputs
/// are read, and before the work is done.
pub fn check_outputs<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<(), FileError> {
    let mut taken = BTreeSet::new();
    for path in paths.into_iter().filter(|path| !is_stream(path)) {
        let real = identity(path);
        let is_source =
            real.extension().is_some_and(|it| SOURCE_EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        let objection = if is_source && real.exists() {
            "it is source code, and a report would replace it"
        } else if inputs().contains(&real) {
            "it is an input of this run, and a report would replace it"
        } else if !taken.insert(real) {
            "two outputs name the same file"
        } else {
            continue;
        };
        return Err(FileError::writing(path, io::Error::other(objection)));
    }
    Ok(())
}

/// Writes a report. It waits for as long as a pipe has no reader.
pub fn write_output(path: &Path, text: &str) -> Result<(), FileError> {
    check_outputs([path])?;
    if !is_stream(path) {
        return write_atomically(path, text);
    }
    let stream = os::standard_stream(path).map_or_else(|| File::options().append(true).open(path), Ok);
    stream.and_then(|mut stream| stream.write_all(text.as_bytes())).map_err(|cause| FileError::writing(path, cause))
}

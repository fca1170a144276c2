//! The one routine that writes what users ask to have written. It replaces only an earlier output of
//! the same kind, and writes to devices, pipes and open descriptors as they are.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::error::FileError;
use super::kinds::OutputKind;
use super::reading::{MAX_REPORT_BYTES, inputs, read_within};
use super::writing::{check_writable, real_path, write_atomically};
use crate::os;

/// Whether `path` is a pipe, a device or an open descriptor, where writing adds to what is there.
pub fn is_stream(path: &Path) -> bool {
    os::standard_stream(path).is_some()
        || os::names_descriptor(path)
        || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Whether writing would replace a file, and not create one or add to a stream.
pub fn would_replace(path: &Path) -> bool {
    path.exists() && !is_stream(path)
}

fn refused(path: &Path, why: impl Into<String>) -> FileError {
    FileError::writing(path, io::Error::other(why.into()))
}

/// The earlier output that one of this `kind` would replace, which is empty if there is none.
/// Any other file is refused.
pub fn read_output(path: &Path, kind: OutputKind) -> Result<String, FileError> {
    if is_stream(path) {
        return Ok(String::new());
    }
    if inputs().contains(&real_path(path)) {
        return Err(refused(path, "it is an input of this command, and the output would replace it"));
    }
    check_writable(path)?;
    let bytes = if path.exists() { read_within(path, MAX_REPORT_BYTES)? } else { Vec::new() };
    String::from_utf8(bytes).ok().filter(|text| text.is_empty() || kind.recognises(text)).ok_or_else(|| {
        let advice = "name another file, or remove this one";
        refused(path, format!("it is not a {kind} as clarith writes one, and the output would replace it; {advice}"))
    })
}

/// Refuses outputs that would replace an input, a file of another kind, or each other. Call this once
/// the inputs are read, and before the work is done.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = (&'a Path, OutputKind)>) -> Result<(), FileError> {
    let mut taken = BTreeSet::new();
    for (path, kind) in outputs.into_iter().filter(|(path, _)| !is_stream(path)) {
        if !taken.insert(real_path(path)) {
            return Err(refused(path, "two outputs name the same file"));
        }
        read_output(path, kind)?;
    }
    Ok(())
}

/// Writes a command's output. This waits for as long as a pipe has no reader.
pub fn write_output(path: &Path, kind: OutputKind, text: &str) -> Result<(), FileError> {
    read_output(path, kind)?;
    if !is_stream(path) {
        return write_atomically(path, text);
    }
    let stream = os::standard_stream(path).map_or_else(|| File::options().append(true).open(path), Ok);
    stream.and_then(|mut stream| stream.write_all(text.as_bytes())).map_err(|cause| FileError::writing(path, cause))
}

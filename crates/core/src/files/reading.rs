//! Reading users' files, within a limit on size and in any usual encoding.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::error::FileError;
use super::writing::real_path;

/// The largest suite, source, list or config that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub const MAX_REPORT_BYTES: u64 = 2 << 30;

/// Every file that this process has read. All reading goes through one function, so no command can
/// forget to declare an input.
pub(super) fn inputs() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Records `path` as an input, whether or not it exists yet, so that no output replaces it.
pub fn note_input(path: &Path) {
    inputs().insert(real_path(path));
    LISTED.with_borrow_mut(|lists| lists.iter_mut().for_each(|list| list.push(path.into())));
}

thread_local! {
    /// A list for each call of [`listing_inputs`] that is under way.
    static LISTED: RefCell<Vec<Vec<PathBuf>>> = RefCell::default();
}

/// Also returns the files that the `work` read on this thread, or tried to.
pub fn listing_inputs<T>(work: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
    LISTED.with_borrow_mut(|lists| lists.push(Vec::new()));
    (work(), LISTED.with_borrow_mut(Vec::pop).unwrap_or_default())
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    note_input(path);
    read_within(path, limit)
}

pub(super) fn read_within(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let read = || {
        let file = File::open(path)?;
        if file.metadata()?.len() > limit {
            return Err(too_large());
        }
        // A pipe or device has no length to check.
        let mut bytes = Vec::new();
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(too_large());
        }
        Ok(bytes)
    };
    read().map_err(|cause| FileError::reading(path, cause))
}

/// A UTF-8 file, or a UTF-16 one with a byte-order mark, with `\n` for every line ending.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    read_text_within(path, MAX_FILE_BYTES)
}

/// The text of a file that a compiler has read. `None` for a pipe, which cannot be read twice.
pub fn read_text_again(path: &Path) -> Option<String> {
    path.is_file().then(|| read_text(path).ok())?
}

pub fn read_text_within(path: &Path, limit: u64) -> Result<String, FileError> {
    let bytes = read_bytes(path, limit)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        let cause = "it holds NUL bytes, so it is binary, or UTF-16 without a byte-order mark; \
                     save it as UTF-8";
        return Err(FileError::reading(path, io::Error::other(cause)));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` in the encoding and with the line endings of a `file`, so that it can be added to that file.
pub fn encoded_like(file: &[u8], text: &str) -> Vec<u8> {
    let (decoded, encoding, _) = encoding_rs::UTF_8.decode(file);
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| decoded.contains(ending)).unwrap_or("\n");
    let text = text.replace('\n', ending);
    match encoding {
        _ if encoding == encoding_rs::UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == encoding_rs::UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_way_of_saving_text_reads_alike() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let utf16 = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes);
        for bytes in ["é\nb".into(), "\u{feff}é\r\nb".into(), Vec::from_iter(utf16)] {
            fs::write(&path, bytes).unwrap();
            assert_eq!(read_text(&path).unwrap(), "é\nb");
        }
    }

    #[test]
    fn an_endless_file_is_refused() {
        let error = read_bytes(Path::new("/dev/zero"), 1 << 20).unwrap_err();
        assert!(error.to_string().contains("limit of 1 MiB"), "{error}");
    }
}

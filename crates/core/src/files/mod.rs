//! Reading users' files, and writing files so that a failure loses nothing.

mod outputs;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

pub use outputs::{check_outputs, is_stream, write_output};

use crate::os;

/// The largest suite, source, list or config that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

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

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let read = || {
        let file = File::open(path)?;
        outputs::note_input(path);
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

/// For clarith's own files, and those that a user asks to have changed. Reports go through [`write_output`].
///
/// Replaces `path` in one step, creating its folder. On failure the old file stays whole.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    let write = || {
        // Renaming over a link, or over a device, would replace the link or device itself.
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, contents.as_ref());
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .permissions(old.map_or_else(os::new_file_permissions, |old| old.permissions()))
            .tempfile_in(folder)?;
        draft.as_file_mut().write_all(contents.as_ref())?;
        draft.as_file().sync_data()?;
        draft.persist(&target)?;
        Ok(())
    };
    write().map_err(|cause| FileError::writing(path, cause))
}

/// Where clarith keeps one user's files, by the custom of the system.
pub struct UserFolders {
    pub config: PathBuf,
    pub cache: PathBuf,
    pub state: PathBuf,
}

impl UserFolders {
    /// `None` for a user without a home.
    pub fn find() -> Option<Self> {
        let base = etcetera::choose_base_strategy().ok()?;
        Some(Self {
            config: base.config_dir().join("clarith"),
            cache: base.cache_dir().join("clarith"),
            state: base.state_dir().unwrap_or(base.data_dir()).join("clarith"),
        })
    }
}

#[cfg(test)]
mod tests {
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

    #[test]
    fn writing_through_a_link_keeps_the_link() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        os::link(&real, &link).unwrap();
        write_atomically(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(real).unwrap(), "new");
    }
}

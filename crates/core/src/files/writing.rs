//! Writing a file in one step, so that neither a failure nor another process loses any of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::error::FileError;
use crate::os;

/// A path that is the same for every way of naming a file, whether or not the file exists yet.
pub(super) fn real_path(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    fs::canonicalize(path).unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        // A link may lead to a file that is yet to be written.
        let followed = |link: &PathBuf| {
            let is_dangling = fs::metadata(link).is_err_and(|error| error.kind() == ErrorKind::NotFound);
            Some(link.with_file_name("").join(fs::read_link(link).ok().filter(|_| is_dangling)?))
        };
        let path = std::iter::successors(Some(path), followed).take(MAX_LINKS).last().unwrap_or_default();
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => real_path(folder).join(name),
            (Some(folder), None) => real_path(folder).parent().unwrap_or(folder).into(),
            _ => path,
        }
    })
}

/// Refuses anything but a free name or a plain file that may be written. A rename would replace even
/// a read-only file, since it needs only permission to write to the folder.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    let outcome = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(file) if file.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(file) if !file.is_file() => Err(io::Error::other("it is not a plain file")),
        Ok(file) if file.permissions().readonly() => Err(io::Error::other("it is read-only")),
        Ok(_) => File::options().write(true).open(path).map(drop),
    };
    outcome.map_err(|cause| FileError::writing(path, cause))
}

fn folder_of(target: &Path) -> io::Result<&Path> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder).map(|()| folder)
}

/// The new file, complete and beside its `target`, but under another name.
fn draft(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let permissions = fs::metadata(target).map_or_else(|_| os::new_file_permissions(), |old| old.permissions());
    let mut draft = tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(target)?)?;
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// Replaces `path` in one step, creating its folder. On failure the old file stays whole.
///
/// This does not ask what the old file holds. A command's results go through [`super::write_output`], which does.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    check_writable(path)?;
    // Renaming over a link would replace the link itself.
    let target = real_path(path);
    let written = draft(&target, contents.as_ref()).and_then(|draft| Ok(draft.persist(&target)?));
    written.map(drop).map_err(|cause| FileError::writing(path, cause))
}

/// Writes a file in one step, unless there is one at `path` already.
pub fn write_new(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    let written = draft(&real_path(path), contents.as_ref()).and_then(|draft| Ok(draft.persist_noclobber(path)?));
    written.map(drop).map_err(|cause| FileError::writing(path, cause))
}

/// Makes other processes wait to change a file, until it is dropped.
pub struct FileLock {
    _folder: File,
}

/// Hold the lock from reading a file until its changed contents are written. The lock is on the file's
/// folder, since the file may not exist yet, and every write puts a new file in its place.
pub fn lock(path: &Path) -> Result<FileLock, FileError> {
    let locked = folder_of(&real_path(path)).and_then(File::open).and_then(|folder| folder.lock().map(|()| folder));
    locked.map(|_folder| FileLock { _folder }).map_err(|cause| FileError::writing(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_through_a_link_keeps_the_link() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        os::link(&real, &link).unwrap();
        for text in ["created", "replaced"] {
            write_atomically(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(&real).unwrap(), text);
        }
    }
}

//! The include path of a user's program: their own folders, and then the library's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::files::{self, FileError, UserFolders};
use crate::kernels::Generated;
use crate::{kernels, os};

/// `-I` options for some folders. Drivers split options at every space, quoted or not, so an
/// awkward folder is reached through a temporary link, which lasts as long as this value.
#[derive(Debug, Default)]
pub struct IncludePath {
    /// They come before the user's options.
    pub options: String,
    /// It comes after them, so that a copy of the library in a folder of theirs is found first.
    pub library_option: String,
    library: Option<PathBuf>,
    temporary: Vec<tempfile::TempDir>,
}

impl IncludePath {
    /// The folders that the `files` are in, and the library.
    pub fn for_files<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<Self, FileError> {
        let mut path = Self::default();
        for file in files {
            let option = std::path::absolute(file).and_then(|file| path.option_for(file.parent().unwrap_or(&file)));
            path.options += &option.map_err(|cause| FileError::reading(file, cause))?;
        }
        let library = path.lay_out_library()?;
        path.library_option = path.option_for(&library).map_err(|cause| FileError::writing(&library, cause))?;
        path.library = Some(library);
        Ok(path)
    }

    /// The user's `options` among ours.
    pub fn around(&self, options: &str) -> String {
        format!("{} {options}{}", self.options, self.library_option).trim().into()
    }

    /// The library's own name for a file, if it is in our copy.
    pub(super) fn name_in_library(&self, file: &Path) -> Option<String> {
        let (file, library) = (fs::canonicalize(file).ok()?, fs::canonicalize(self.library.as_ref()?).ok()?);
        Some(file.strip_prefix(library).ok()?.to_str()?.into())
    }

    fn temporary_folder(&mut self) -> io::Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("clarith-").tempdir()?;
        let path = folder.path().to_owned();
        self.temporary.push(folder);
        Ok(path)
    }

    fn option_for(&mut self, folder: &Path) -> io::Result<String> {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+@".contains(byte);
        if folder.as_os_str().as_encoded_bytes().iter().all(is_plain) {
            return Ok(format!(" -I {}", folder.display()));
        }
        let link = self.temporary_folder()?.join("include");
        os::link(folder, &link)?;
        Ok(format!(" -I {}", link.display()))
    }

    /// In the user's cache folder if that can be written, since the same path keeps drivers' caches warm.
    fn lay_out_library(&mut self) -> Result<PathBuf, FileError> {
        let lasting = UserFolders::find().map(|folders| folders.cache.join(format!("include-{}", kernels::version())));
        if let Some(folder) = lasting.filter(|folder| write_library(folder).is_ok()) {
            return Ok(folder);
        }
        let folder = self.temporary_folder().map_err(|cause| FileError::writing(&std::env::temp_dir(), cause))?;
        write_library(&folder).map(|()| folder)
    }
}

/// Writes whichever files are missing or changed.
fn write_library(folder: &Path) -> Result<(), FileError> {
    let mut stale =
        kernels::files().filter(|(path, text)| fs::read(folder.join(path)).ok().as_deref() != Some(text.as_bytes()));
    stale.try_for_each(|(path, text)| files::write_atomically(&folder.join(path), text))?;
    // These are dear to compare, and the folder is named for what writes them.
    let mut missing = Generated::all().filter(|file| !folder.join(file.path()).exists());
    missing.try_for_each(|file| files::write_atomically(&folder.join(file.path()), file.text()))
}

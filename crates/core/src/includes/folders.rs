//! The include path of a user's program: their own folders, and then the library's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::links::{Links, temporary_folder};
use crate::files::{self, FileError, UserFolders};
use crate::kernels::Generated;
use crate::{kernels, os};

/// `-I` options for some folders. They hold as long as this value lasts.
#[derive(Debug, Default)]
pub struct IncludePath {
    /// They come before the user's options.
    options: String,
    /// It comes after them, so that a copy of the library in a folder of theirs is found first.
    library_option: String,
    library: Option<PathBuf>,
    links: Links,
    temporary_library: Option<tempfile::TempDir>,
}

/// False for a pipe, or a name such as `/dev/stdin`.
pub(super) fn is_ordinary_file(path: &Path) -> bool {
    path.is_file() && !os::names_descriptor(path)
}

/// Where a file's neighbours are. Text that is piped in has those of the working folder.
pub(super) fn folder_of(file: &Path) -> io::Result<PathBuf> {
    match is_ordinary_file(file) {
        true => std::path::absolute(file).map(|file| file.parent().unwrap_or(&file).into()),
        false => std::env::current_dir(),
    }
}

impl IncludePath {
    /// The folders that the `files` are in, and the library.
    pub fn for_files<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<Self, FileError> {
        let mut path = Self::default();
        for file in files {
            let option = folder_of(file).and_then(|folder| path.option_for(&folder));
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

    /// Ours after all that piglit's runner would search: the working folder, and those of the `options`.
    pub fn after_piglits(&self, options: &str) -> String {
        format!("-I . {options}{}{}", self.options, self.library_option)
    }

    /// The library's own name for a file, if it is in our copy.
    pub(super) fn name_in_library(&self, file: &Path) -> Option<String> {
        let (file, library) = (fs::canonicalize(file).ok()?, fs::canonicalize(self.library.as_ref()?).ok()?);
        Some(file.strip_prefix(library).ok()?.to_str()?.into())
    }

    fn option_for(&mut self, folder: &Path) -> io::Result<String> {
        Ok(format!(" -I {}", self.links.plain_name(folder)?))
    }

    /// In the user's cache folder if that can be written, since the same path keeps drivers' caches warm.
    fn lay_out_library(&mut self) -> Result<PathBuf, FileError> {
        let lasting = UserFolders::find().map(|folders| folders.cache.join(format!("include-{}", kernels::version())));
        if let Some(folder) = lasting.filter(|folder| write_library(folder).is_ok()) {
            return Ok(folder);
        }
        let folder = temporary_folder().map_err(|cause| FileError::writing(&std::env::temp_dir(), cause))?;
        let folder = self.temporary_library.insert(folder).path();
        write_library(folder).map(|()| folder.into())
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

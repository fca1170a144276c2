//! The include path of a user's program: the folders of their own files, and then the kernel library.
//!
//! The library is embedded in the binary, so it is first written to a folder where a compiler can read it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::build_options::BuildOptions;
use crate::files::{self, FileError, UserFolders};
use crate::includes::{PathLinks, folder_of, temporary_folder};
use crate::kernels;
use crate::kernels::GeneratedFile;

/// `-I` options for some folders. Some of those may be temporary, so this value must outlive the build.
#[derive(Debug, Default)]
pub struct IncludePath {
    /// These come before the user's options.
    file_options: BuildOptions,
    /// This comes after the user's options, so that their own copy of the library is found first.
    library_option: BuildOptions,
    library: Option<PathBuf>,
    links: PathLinks,
    temporary_library: Option<tempfile::TempDir>,
}

impl IncludePath {
    /// The folders that the `files` are in, and the library.
    pub fn for_files<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<Self, FileError> {
        let mut path = Self::default();
        for file in files {
            let option = folder_of(file).and_then(|folder| path.option_for(&folder));
            path.file_options = path.file_options.then(&option.map_err(|cause| FileError::reading(file, cause))?);
        }
        let library = path.lay_out_library()?;
        path.library_option = path.option_for(&library).map_err(|cause| FileError::writing(&library, cause))?;
        path.library = Some(library);
        Ok(path)
    }

    /// The user's `options`, between the folders of the files and that of the library.
    pub fn around(&self, options: &BuildOptions) -> BuildOptions {
        self.file_options.then(options).then(&self.library_option)
    }

    /// Our folders after all that piglit's runner would search: the working folder, and those of the `options`.
    pub fn after_piglits(&self, options: &BuildOptions) -> BuildOptions {
        BuildOptions::default().with_include_folder(".").then(options).then(&self.around(&BuildOptions::default()))
    }

    /// The library's own name for a file, if it is in our copy.
    pub(crate) fn name_in_library(&self, file: &Path) -> Option<String> {
        let (file, library) = (fs::canonicalize(file).ok()?, fs::canonicalize(self.library.as_ref()?).ok()?);
        Some(file.strip_prefix(library).ok()?.to_str()?.into())
    }

    fn option_for(&mut self, folder: &Path) -> io::Result<BuildOptions> {
        Ok(BuildOptions::default().with_include_folder(&self.links.plain_name(folder)?))
    }

    /// Writes the library to the user's cache folder, since drivers' caches hit only if its path stays the
    /// same. If that fails, a temporary folder serves.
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
    // Generating a file only to compare it is slow, and the folder's name changes with the generator.
    let mut missing = GeneratedFile::all().filter(|file| !folder.join(file.path()).exists());
    missing.try_for_each(|file| files::write_atomically(&folder.join(file.path()), file.text()))
}

//! A program as a compiler must be given it, so that it reads the same headers wherever clarith is run.
//!
//! Drivers and the preprocessor look for a header in their working folder first, and no option stops
//! them. So they work in the first folder of the include path, where they would look next anyway.
//! The paths in the options are made absolute, and so stay relative to the user's working folder.

use std::io;
use std::path::PathBuf;

use super::directives::may_read_files;
use super::headers;
use super::links::PathLinks;
use super::utf8_copies::Utf8Copies;
use crate::build_options::BuildOptions;

pub(crate) struct CompilerInput {
    pub source: String,
    pub options: BuildOptions,
    /// Where the compiler is to work, if that matters.
    pub working_folder: Option<String>,
    links: PathLinks,
    copies: Option<Utf8Copies>,
}

/// The folder that the relative names in a compiler's output start from.
pub(crate) fn working_folder(options: &BuildOptions) -> Option<PathBuf> {
    options.paths().into_iter().find(|path| path.is_dir())
}

impl CompilerInput {
    /// The result owns temporary files, so it must outlive the compilation.
    pub fn new(source: &str, options: &BuildOptions) -> io::Result<Self> {
        let mut links = PathLinks::default();
        if !may_read_files(source) && !options.may_read_files() {
            let (source, options) = (source.into(), options.clone());
            return Ok(Self { source, options, working_folder: None, links, copies: None });
        }
        let paths = options.paths();
        let copies = Utf8Copies::if_needed(&headers::reachable(source, &options.to_string(), &paths))?;
        let mut spell = |path: PathBuf| {
            let copy = copies.as_ref().map(|tree| tree.copy_of(&path)).filter(|copy| copy.exists());
            links.plain_name(&copy.unwrap_or(path))
        };
        let working_folder = working_folder(options).map(&mut spell).transpose()?;
        let mut options = options.clone().replace_paths(spell)?;
        let mut source = source.to_owned();
        if let Some(tree) = &copies {
            source = tree.redirected(&source);
            // The copies lack any header whose name macros put together, so the real folders are searched too.
            for folder in paths.iter().filter(|path| path.is_dir()) {
                options = options.with_include_folder(&links.plain_name(folder)?);
            }
        }
        Ok(Self { source, options, working_folder, links, copies })
    }

    /// What the compiler wrote, naming the user's files and not our temporary ones.
    pub fn with_real_paths(&self, output: &str) -> String {
        let output = self.links.resolve_in(output);
        self.copies.as_ref().map(|tree| tree.resolve_in(&output)).unwrap_or(output)
    }
}

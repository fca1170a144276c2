//! A program as a compiler must be given it, so that it reads the same headers wherever clarith is run.
//!
//! Drivers and the preprocessor look for a header in their working folder first, and no option stops
//! them. So they work in the first folder of the include path, where they would look next anyway.
//! The paths in the options are made absolute, and so stay relative to the user's working folder.

use std::io;
use std::path::PathBuf;

use super::links::Links;
use super::transcoded::Transcoded;
use super::{headers, may_read_files, options, options_may_read_files};

pub(crate) struct CompilerInput {
    pub source: String,
    pub options: String,
    /// Where the compiler is to work, if that matters.
    pub working_folder: Option<String>,
    links: Links,
    transcoded: Option<Transcoded>,
}

/// The folder that the relative names in a compiler's output start from.
pub(super) fn working_folder(options: &str) -> Option<PathBuf> {
    options::paths(options).into_iter().find(|path| path.is_dir())
}

impl CompilerInput {
    /// It must outlive the compilation.
    pub fn new(source: &str, options: &str) -> io::Result<Self> {
        let mut links = Links::default();
        if !may_read_files(source) && !options_may_read_files(options) {
            let (source, options) = (source.into(), options.into());
            return Ok(Self { source, options, working_folder: None, links, transcoded: None });
        }
        let paths = options::paths(options);
        let transcoded = Transcoded::if_needed(&headers::reachable(source, options, &paths))?;
        let mut spell = |path: PathBuf| {
            let copy = transcoded.as_ref().map(|tree| tree.copy_of(&path)).filter(|copy| copy.exists());
            links.plain_name(&copy.unwrap_or(path))
        };
        let working_folder = working_folder(options).map(&mut spell).transpose()?;
        let mut options = options::with_paths(options, spell)?;
        let mut source = source.to_owned();
        if let Some(tree) = &transcoded {
            source = tree.redirected(&source);
            // The tree lacks any header whose name macros put together.
            for folder in paths.iter().filter(|path| path.is_dir()) {
                options += &format!(" -I {}", links.plain_name(folder)?);
            }
        }
        Ok(Self { source, options, working_folder, links, transcoded })
    }

    /// What the compiler wrote, naming the user's files and not our temporary ones.
    pub fn with_real_paths(&self, output: &str) -> String {
        let output = self.links.resolve_in(output);
        self.transcoded.as_ref().map(|tree| tree.resolve_in(&output)).unwrap_or(output)
    }
}

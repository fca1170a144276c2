//! Reproducers: self-contained files that show a failure under `clarith run` and under piglit's own runner.
//!
//! A report keeps a [`Reproducer`], which is a kernel and the description of one launch. This module
//! inlines the kernel's headers and adds the build options, to make one `.cl` file. A `.cu` file gets a `main` too,
//! and builds with nvcc alone. `writing` runs each
//! file to see that it fails, and then saves it with a bug report.

mod arguments;
mod bug_report;
mod cuda_host;
mod explicit;
mod of_fuzz_kernel;
mod of_ptx;
mod of_test_call;
mod test_section;
mod writing;

use std::error::Error;
use std::path::{Path, PathBuf};

use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::flatten::flatten;
use clarith_core::include_path::IncludePath;
use clarith_core::includes;
use clarith_core::kernels;
use clarith_lang::Language;

pub use writing::{ReproError, ReproOutcome, ReproRunner, Written, write, write_all};

use crate::compare::Compare;
use crate::launch::with_include_path;
use crate::report::{CaseResult, RecordedOptions, Reproducer};
use crate::suite::{self, Code, Suite};

/// OpenCL C 3.0.
const NEWEST_LANGUAGE: u32 = 30;
/// A reproducer lists its data, which past this size nobody would read or attach.
const MAX_DATA_BYTES: usize = 1 << 20;

/// `#line` markers would reveal the names of the user's folders.
fn without_line_markers(source: &str) -> String {
    source.split_inclusive('\n').filter(|line| !line.starts_with("#line ")).collect()
}

impl Reproducer {
    /// Reads the case's suite again. Also returns the path of the file that holds its program, unless that is embedded.
    fn of_suite(result: &CaseResult, seed: u64) -> Result<(Self, Option<PathBuf>), String> {
        let suite = suite::embedded(&result.suite).unwrap_or_else(|| suite::load(Path::new(&*result.suite), ""));
        let suite: Suite = suite.map_err(|error| error.to_string())?;
        let Code::Source(source) = &suite.code else {
            return Err("its program is a binary".into());
        };
        let description = match suite.cases.iter().find(|case| case.name == result.name) {
            _ if result.whole_file => if suite.expect_build_fail { "expect_build_fail: true\n" } else { "" }.into(),
            Some(case) if case.arguments.iter().map(|(_, it)| it.listed_bytes()).sum::<usize>() > MAX_DATA_BYTES => {
                return Err("its data is over 1 MiB, so send the suite and its files".into());
            }
            Some(case) => test_section::write(&explicit::explicit(case, result, seed)),
            None => return Err("its suite no longer has that case".into()),
        };
        let origin = suite.path.map(|_| PathBuf::from(&source.origin));
        let is_ptx = source.is_ptx();
        let source = suite::without_description(&source.text);
        Ok((Self { files: Vec::new(), source, is_ptx, description, options: suite.build_options }, origin))
    }

    /// The source with its includes inlined. `origin` is the user's file that the source comes from, if any.
    fn flattened_source(
        &self,
        origin: Option<PathBuf>,
        options: &BuildOptions,
        device: &Device,
        compare: Compare,
    ) -> Result<String, Box<dyn Error>> {
        let files = Vec::from_iter(self.files.iter().chain(&origin).map(PathBuf::as_path));
        let source = without_line_markers(&includes::checked_source(&self.files, device.language())?) + &self.source;
        if self.is_ptx {
            return Ok(self.source.clone());
        }
        if files.is_empty() {
            return Ok(kernels::inlined(&source));
        }
        if !includes::may_read_files(&source) {
            return Ok(source);
        }
        let path = IncludePath::for_files(files)?;
        let options = if origin.is_some() { with_include_path(options, &path, compare) } else { path.around(options) };
        flatten(&source, &options, &path, device)
    }

    /// The whole file, and its build options.
    fn text(
        &self,
        case: &CaseResult,
        device: &Device,
        recorded: &RecordedOptions,
        origin: Option<PathBuf>,
    ) -> Result<(String, BuildOptions), Box<dyn Error>> {
        // A stored reproducer may name a newer language than its device has.
        let language = device.newer_language().filter(|_| case.is_generated()).unwrap_or(NEWEST_LANGUAGE);
        let options = self.options.clone().replace_language(NEWEST_LANGUAGE, language).then(&recorded.build_options);
        // The back end's macros decide which headers are included.
        let backend = case.backend.unwrap_or_default();
        let source = self.flattened_source(origin, &backend.options(&options, device), device, recorded.compare)?;
        let options = options.without_include_folders();
        let options = if source.contains("CLARITH_") || case.backend.is_some() {
            backend.options(&options, device)
        } else {
            options
        };
        // The description ends at the last `!*/`, so the code must not hold one.
        let mut code = without_line_markers(&source).replace("!*/", "! */").trim().to_owned() + "\n";
        let options_line = if options.is_empty() { String::new() } else { format!("build_options: {options}\n") };
        let description =
            format!("[config]\nname: {}\n{options_line}\n{}", test_section::plain_name(&case.id), self.description);
        if device.language() == Language::Cuda && !self.is_ptx {
            code = cuda_host::with_main(&code, &description)?;
        }
        Ok((format!("/*!\n{description}!*/\n\n{code}"), options))
    }
}

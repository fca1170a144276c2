//! Self-contained files that show a failure under `clarith run` and under piglit's own runner.

mod describe;
mod explicit;
mod markdown;
mod of_probe;
mod writing;

use std::path::{Path, PathBuf};

use clarith_arith::{Type, Value};
use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::includes;

pub use writing::{Rehearsed, ReproError, Stage, Written, write, write_all};

use crate::report::{CaseResult, RecordedOptions, Reproducer};
use crate::suite::{self, Code, Data, Fill, Suite};
use crate::sweep::joined_files;

const NEWEST_LANGUAGE: &str = "-cl-std=CL3.0";

fn listed(ty: Type, values: impl Iterator<Item = Value>) -> Data {
    let mut bytes = Vec::new();
    values.for_each(|value| value.append_bytes(&mut bytes));
    Data { ty, width: 1, elements: bytes.len() / ty.bytes(), fill: Fill::Listed(bytes) }
}

impl Reproducer {
    /// A case of a suite, which is read again.
    fn of_suite(result: &CaseResult, seed: u64) -> Result<(Self, Vec<PathBuf>), String> {
        let suite = suite::embedded(&result.suite).unwrap_or_else(|| suite::load(Path::new(&*result.suite), ""));
        let suite: Suite = suite.map_err(|error| error.to_string())?;
        let Code::Source(source) = &suite.code else {
            return Err("its program is a binary".into());
        };
        let description = match suite.cases.iter().find(|case| case.name == result.name) {
            _ if result.whole_file => if suite.expect_build_fail { "expect_build_fail: true\n" } else { "" }.into(),
            Some(case) => describe::test_section(&explicit::explicit(case, result, seed)),
            None => return Err("its suite no longer has that case".into()),
        };
        let folders = Vec::from_iter(suite.path.and(Path::new(&source.origin).parent()).map(Path::to_owned));
        let source = suite::without_description(&source.text);
        Ok((Self { files: Vec::new(), source, description, options: suite.build_options }, folders))
    }

    /// The whole `.cl` file, and its build options.
    fn text(
        &self,
        case: &CaseResult,
        device: &Device,
        recorded: &RecordedOptions,
        mut folders: Vec<PathBuf>,
    ) -> Result<(String, String), String> {
        // A stored reproducer may name a newer language than its device has.
        let language = device.newer_language_option().filter(|_| case.is_generated()).unwrap_or(NEWEST_LANGUAGE);
        let options = format!("{} {}", self.options.replace(NEWEST_LANGUAGE, language), recorded.build_options);
        folders.extend(
            self.files
                .iter()
                .filter_map(|file| file.parent())
                .map(Path::to_owned)
                .chain(includes::folders_in(&options)),
        );
        let source = joined_files(&self.files).map_err(|error| error.to_string())? + &self.source;
        let (source, options) =
            (includes::inline_all(&source, "source", &folders), includes::without_folders(&options));
        let (source, options) = match source.contains("CLARITH_") || case.backend.is_some() {
            true => {
                let prepared = case
                    .backend
                    .unwrap_or(Backend::Auto)
                    .prepare(source, &options, device)
                    .map_err(|error| error.to_string())?;
                (prepared.source, prepared.program.options().to_owned())
            }
            false => (source, options),
        };
        // Line markers would name the user's own folders, and the description ends at the last `!*/`.
        let lines: String = source.split_inclusive('\n').filter(|line| !line.starts_with("#line ")).collect();
        let code = lines.replace("!*/", "! */");
        let options_line = if options.is_empty() { String::new() } else { format!("build_options: {options}\n") };
        let name = describe::plain_name(&case.id);
        Ok((
            format!("/*!\n[config]\nname: {name}\n{options_line}\n{}!*/\n\n{}\n", self.description, code.trim()),
            options,
        ))
    }
}

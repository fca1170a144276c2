//! Self-contained files that show a failure under `clarith run` and under piglit's own runner.

mod describe;
mod explicit;
mod markdown;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_core::files::{self, FileError};
use clarith_core::harness::{Probe, Shape};
use clarith_core::includes;
use clarith_core::ops::Operands;
use clarith_core::value::{Bits, Type, Value};
use clarith_core::worker::protocol::Grid;
use serde::{Deserialize, Serialize};

use crate::compare::Tolerance;
use crate::diagnosis::Diagnosis;
use crate::report::{CaseResult, RecordedOptions, Report, Status};
use crate::suite::{self, Argument, Case, Code, Data, Fill, Output, Suite};
use crate::sweep::joined_files;

const KERNEL: &str = "clarith_repro";

/// What it takes to write a reproducer later, from a saved report too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproducer {
    /// The user's files, which come before the source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<PathBuf>,
    source: String,
    /// The description's `[test]` section, and any keys of `[config]` before it.
    description: String,
    #[serde(default)]
    options: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ReproError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("no reproducer for {id}: {why}")]
    Impossible { id: String, why: String },
}

fn listed(ty: Type, values: impl Iterator<Item = Value>) -> Data {
    let mut bytes = Vec::new();
    values.for_each(|value| value.append_bytes(&mut bytes));
    Data { ty, width: 1, elements: bytes.len() / ty.bytes(), fill: Fill::Listed(bytes) }
}

impl Reproducer {
    /// One work-item of a probe.
    pub(crate) fn new(probe: &Probe, item: &[Operands]) -> Option<Self> {
        let subject = &probe.subject;
        let expected = item.iter().map(|operands| probe.expected(operands)).collect::<Option<Vec<_>>>()?;
        let uint = |number: u32| Value::of(Type::Uint, Bits::from(number));
        let output = |data| Argument::Memory {
            input: None,
            output: Some(Output { data, tolerance: Tolerance::Steps(0) }),
            image: None,
        };
        let input = |(slot, ty)| Argument::Memory {
            input: Some(listed(ty, item.iter().map(|it| Value::of(ty, it[slot])))),
            output: None,
            image: None,
        };

        let mut arguments: Vec<_> = probe.inputs().into_iter().map(input).collect();
        arguments.push(output(listed(
            subject.result_type(),
            item.iter().zip(&expected).map(|(operands, it)| probe.canonical(operands, it.value)),
        )));
        arguments.extend(expected[0].carry.map(|carry| output(listed(Type::Uint, [uint(carry.into())].into_iter()))));
        arguments.extend(
            (probe.variant.rounds > 1)
                .then(|| Argument::Value(listed(Type::Uint, [uint(probe.variant.rounds)].into_iter()))),
        );
        let case = Case {
            name: format!("{} {} {}", subject.name(), subject.ty, probe.variant.shape),
            kernel: KERNEL.into(),
            expect_fail: false,
            grid: Grid { dimensions: 1, global: [1, 0, 0], local: Some([1, 0, 0]), offset: None },
            arguments: (0..).zip(arguments).collect(),
        };
        let options = [
            (subject.needs_opencl_c_2(), "-cl-std=CL3.0"),
            (probe.variant.shape == Shape::Unoptimised, "-cl-opt-disable"),
        ];
        Some(Self {
            files: subject.files.clone(),
            source: format!(
                "{}\n{}",
                if subject.files.is_empty() { &subject.prelude } else { "" },
                probe.standalone_kernel(KERNEL)
            ),
            description: describe::test_section(&case),
            options: Vec::from_iter(options.into_iter().filter_map(|(applies, option)| applies.then_some(option)))
                .join(" "),
        })
    }

    /// A case of a suite, which is read again.
    fn of_suite(result: &CaseResult, seed: u64) -> Result<(Self, Vec<PathBuf>), String> {
        let suite = suite::embedded(&result.suite).unwrap_or_else(|| suite::load(Path::new(&result.suite), ""));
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
        let options = format!("{} {}", self.options, recorded.build_options);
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

/// Writes a `.cl` and a `.md` file for each pattern of a failure. Returns the `.cl` files.
pub fn write(
    case: &CaseResult,
    device: &Device,
    recorded: &RecordedOptions,
    folder: &Path,
) -> Result<Vec<PathBuf>, ReproError> {
    write_new(case, device, recorded, folder, &mut HashSet::new())
}

/// The same for every unexpected failure of a run, leaving out those that repeat another.
pub fn write_all(report: &Report, folder: &Path) -> Vec<Result<PathBuf, ReproError>> {
    let (mut written, mut seen) = (Vec::new(), HashSet::new());
    for case in
        report.cases.iter().filter(|case| case.is_unexpected() && case.status.is_bad() && case.status != Status::Error)
    {
        match report.device(&case.device).map(|device| write_new(case, device, &report.options, folder, &mut seen)) {
            Some(Err(error)) => written.push(Err(error)),
            paths => written.extend(paths.into_iter().flatten().flatten().map(Ok)),
        }
    }
    written
}

fn write_new(
    case: &CaseResult,
    device: &Device,
    recorded: &RecordedOptions,
    folder: &Path,
    seen: &mut HashSet<String>,
) -> Result<Vec<PathBuf>, ReproError> {
    let impossible = |why: String| ReproError::Impossible { id: case.id.clone(), why };
    let mut wanted = Vec::new();
    if let Some(diagnosis) = case.evidence.diagnosis.as_ref().filter(|_| case.tested.is_some()) {
        for pattern in &diagnosis.patterns {
            let mut alone = case.clone();
            pattern.example.show_in(&mut alone.evidence);
            alone.evidence.diagnosis = Some(Diagnosis { patterns: vec![pattern.clone()], ..diagnosis.clone() });
            let subject = case.name.rsplit_once(' ').map_or(&*case.name, |(subject, _)| subject);
            let shape = pattern.example.shape.as_deref().and_then(|shape| shape.split(',').next()).unwrap_or_default();
            wanted.extend(
                pattern
                    .reproducer
                    .clone()
                    .map(|it| (format!("{subject} {shape} {}", pattern.name), alone, (it, Vec::new()))),
            );
        }
    } else if case.tested.is_some() || case.status == Status::Error {
        return Err(impossible("there are no operands to repeat".into()));
    } else {
        wanted.push((case.id.clone(), case.clone(), Reproducer::of_suite(case, recorded.seed).map_err(impossible)?));
    }

    let mut written = Vec::new();
    for (name, case, (reproducer, folders)) in
        wanted.into_iter().filter(|(name, ..)| seen.insert(format!("{} {name}", device.label)))
    {
        let (text, options) = reproducer.text(&case, device, recorded, folders).map_err(impossible)?;
        // Names that differ only in signs, such as `a + b` and `a - b`, must not share a file.
        let tag = &blake3::hash(format!("{} {name}", device.label).as_bytes()).to_hex()[..4];
        let file = format!("{}-{tag}.cl", describe::plain_name(&name));
        let path = folder.join(&file);
        files::write_atomically(&path, text)?;
        files::write_atomically(&path.with_extension("md"), markdown::bug_report(&case, device, &options, &file))?;
        written.push(path);
    }
    Ok(written)
}

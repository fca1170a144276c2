//! Writes reproducers into a folder. Each is first run from a temporary file, and is refused if it does not fail.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clarith_core::build_options::BuildOptions;
use clarith_core::device::{Device, Toolkit};
use clarith_core::files::{self, FileError};

use super::bug_report::bug_report;
use super::test_section;
use crate::report::{CaseResult, Finding, Pattern, RecordedOptions, Report, Reproducer, Status, WrongMemory};

#[derive(Debug, thiserror::Error)]
pub enum ReproError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("no reproducer for {id}: {why}")]
    Impossible { id: String, why: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReproOutcome {
    Failed,
    Passed,
    DidNotBuild,
    /// Its device is not here, or the run was cancelled.
    NotRun,
}

/// Runs reproducers before they are written.
pub trait ReproRunner {
    /// A toolkit on this machine of the same version as the `recorded` one.
    fn toolkit_like(&self, recorded: &Toolkit) -> Option<Toolkit>;

    /// Runs each file on the device that the report `recorded`.
    fn verify(&self, files: &[PathBuf], recorded: &Device) -> Vec<ReproOutcome>;
}

pub struct Written {
    /// The `.cl`, `.cu` or `.ptx` file, which has a `.md` file beside it.
    pub path: PathBuf,
    /// It was seen to fail.
    pub is_confirmed: bool,
}

/// A reproducer that has not been run yet.
struct Draft {
    /// The failed case, with only the pattern that this file reproduces.
    case: CaseResult,
    file: String,
    text: String,
    options: BuildOptions,
}

fn impossible(case: &CaseResult, why: impl Into<String>) -> ReproError {
    ReproError::Impossible { id: case.id.to_string(), why: why.into() }
}

/// Writes a reproducer for each pattern of a failure.
pub fn write(
    case: &CaseResult,
    device: &Device,
    recorded: &RecordedOptions,
    folder: &Path,
    runner: &dyn ReproRunner,
) -> Vec<Result<Written, ReproError>> {
    write_for_device([case].into_iter(), device, recorded, folder, runner)
}

/// Does the same for every unexpected failure of a run, leaving out those that repeat another.
pub fn write_all(report: &Report, folder: &Path, runner: &dyn ReproRunner) -> Vec<Result<Written, ReproError>> {
    let is_failure = |case: &&CaseResult| case.is_unexpected() && case.status.is_bad() && case.status != Status::Error;
    let of_device = |device: &Device| {
        let cases = report.cases.iter().filter(is_failure).filter(|case| case.device == device.label);
        write_for_device(cases, device, &report.options, folder, runner)
    };
    report.devices.iter().flat_map(of_device).collect()
}

fn write_for_device<'a>(
    cases: impl Iterator<Item = &'a CaseResult>,
    device: &Device,
    recorded: &RecordedOptions,
    folder: &Path,
    runner: &dyn ReproRunner,
) -> Vec<Result<Written, ReproError>> {
    // A report may come from anywhere, so the nvcc that it names is never run unless this machine has it too.
    let here = device.toolkit.as_ref().and_then(|recorded| runner.toolkit_like(recorded));
    if device.toolkit.is_some() && here.is_none() {
        return cases
            .map(|case| Err(impossible(case, format!("no toolkit here is like that of {}", device.label))))
            .collect();
    }
    let device = &Device { toolkit: here, ..device.clone() };
    let (mut outcomes, mut drafts, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for draft in cases.flat_map(|case| drafts_of(case, device, recorded)) {
        match draft {
            Ok(draft) if seen.insert(draft.file.clone()) => drafts.push(draft),
            Ok(_) => {}
            Err(error) => outcomes.push(Err(error)),
        }
    }
    match verify(&drafts, device, runner) {
        Ok(verified) => outcomes.extend(drafts.iter().zip(verified).map(|(draft, it)| draft.save(it, device, folder))),
        Err(error) => outcomes.push(Err(error.into())),
    }
    outcomes
}

fn verify(drafts: &[Draft], device: &Device, runner: &dyn ReproRunner) -> Result<Vec<ReproOutcome>, FileError> {
    if drafts.is_empty() {
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir().map_err(|cause| FileError::writing(&std::env::temp_dir(), cause))?;
    let paths = Vec::from_iter(drafts.iter().map(|draft| folder.path().join(&draft.file)));
    drafts.iter().zip(&paths).try_for_each(|(draft, path)| files::write_atomically(path, &draft.text))?;
    Ok(runner.verify(&paths, device))
}

fn drafts_of(case: &CaseResult, device: &Device, recorded: &RecordedOptions) -> Vec<Result<Draft, ReproError>> {
    let draft = |name: &str, case: CaseResult, reproducer: &Reproducer, origin| {
        let (text, options) =
            reproducer.text(&case, device, recorded, origin).map_err(|why| impossible(&case, why.to_string()))?;
        // Names that differ only in signs, such as `a + b` and `a - b`, must not share a file.
        let tag = &blake3::hash(format!("{} {name}", device.label).as_bytes()).to_hex()[..4];
        Ok(Draft {
            file: format!(
                "{}-{tag}.{}",
                test_section::plain_name(name),
                if reproducer.is_ptx { "ptx" } else { device.language().extension() }
            ),
            case,
            text,
            options,
        })
    };
    let of_pattern = |pattern: &Pattern| {
        let reproducer =
            pattern.reproducer.as_ref().ok_or_else(|| impossible(case, "it did not fail again on its own"))?;
        let subject = case.name.rsplit_once(' ').map_or(&*case.name, |(subject, _)| subject);
        let shape =
            pattern.example.values.shape.as_deref().and_then(|shape| shape.split(',').next()).unwrap_or_default();
        draft(&format!("{subject} {shape} {}", pattern.name), with_only(case, pattern), reproducer, None)
    };
    match &case.evidence.finding {
        Finding::Results(results) => results.analysis.diagnosis.patterns.iter().map(of_pattern).collect(),
        Finding::Program(program) => {
            let reproducer = program.reproducer.as_ref().ok_or_else(|| impossible(case, "it did not fail again"));
            vec![reproducer.and_then(|reproducer| draft(&case.id, case.clone(), reproducer, None))]
        }
        Finding::Memory(WrongMemory { reproducer: Some(reproducer), .. }) => {
            vec![draft(&case.id, case.clone(), reproducer, None)]
        }
        _ if case.is_generated() || case.status == Status::Error => {
            vec![Err(impossible(case, "there are no operands to repeat"))]
        }
        _ => {
            let found = Reproducer::of_suite(case, recorded.seed).map_err(|why| impossible(case, why));
            vec![found.and_then(|(reproducer, origin)| draft(&case.id, case.clone(), &reproducer, origin))]
        }
    }
}

fn with_only(case: &CaseResult, pattern: &Pattern) -> CaseResult {
    let mut case = case.clone();
    if let Finding::Results(results) = &mut case.evidence.finding {
        results.example = pattern.example.values.clone();
        results.analysis.diagnosis.patterns = vec![pattern.clone()];
    }
    case
}

impl Draft {
    fn save(&self, outcome: ReproOutcome, device: &Device, folder: &Path) -> Result<Written, ReproError> {
        let failed_to_build = self.case.evidence.build_log.is_some();
        match outcome {
            ReproOutcome::Passed => return Err(impossible(&self.case, "the one that was made for it does not fail")),
            ReproOutcome::DidNotBuild if !failed_to_build => {
                return Err(impossible(&self.case, "the one that was made for it does not build"));
            }
            _ => {}
        }
        let _lock = files::lock(&folder.join(&self.file))?;
        // No file is overwritten, since it may be about another function, or hold a user's notes.
        let (stem, extension) = self.file.rsplit_once('.').unwrap_or_default();
        let names = [self.file.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
        let is_ours = |path: &PathBuf| match path.exists() {
            true => path.is_file() && files::read_text(path).is_ok_and(|text| text == self.text),
            false => !path.with_extension("md").exists(),
        };
        let path = names.map(|name| folder.join(name)).find(is_ours).unwrap_or_default();
        if !path.exists() {
            files::write_atomically(&path, &self.text)?;
        }
        if !path.with_extension("md").exists() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            files::write_atomically(&path.with_extension("md"), bug_report(&self.case, device, &self.options, &name))?;
        }
        Ok(Written { path, is_confirmed: outcome != ReproOutcome::NotRun })
    }
}

//! Preparing a suite's program for one device: its language version, build options, include path and back end.

use std::collections::BTreeSet;
use std::sync::Arc;

use clarith_core::backend::{self, Backend, BuildSettings};
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::include_path::IncludePath;
use clarith_core::includes;
use clarith_core::kernels;
use clarith_core::program::Program;

use clarith_core::worker::{Session, WorkerError};
use clarith_lang::Language;

use crate::compare::Compare;
use crate::report::{CaseResult, Status};
use crate::suite::{Case, Code, Suite};

pub struct CompiledSuite {
    pub program: Program,
    /// `None` unless the choice of back end makes a difference to this program.
    pub backend: Option<Backend>,
    /// The newest version of OpenCL that the program may be built for, times ten.
    pub newest_api: u32,
    _include_path: IncludePath,
}

impl CompiledSuite {
    /// The lanes back end has kernels of its own, which take eight numbers at a time.
    pub fn kernel_for(&self, case: &Case) -> String {
        format!("{}{}", case.kernel, if self.backend == Some(Backend::Lanes) { "_lanes" } else { "" })
    }
}

/// A suite's `options`, with the folders in which its headers are looked for.
pub fn with_include_path(options: &BuildOptions, path: &IncludePath, compare: Compare) -> BuildOptions {
    match compare {
        Compare::Strict => path.around(options),
        Compare::Piglit => path.after_piglits(options),
    }
}

/// The suite's program as `device` is to be given it, or the skip or error that takes its place.
pub fn compile(
    suite: &Suite,
    build: &BuildSettings,
    device: &Device,
    newest_api: u32,
    compare: Compare,
) -> Result<CompiledSuite, Box<CaseResult>> {
    let error = |error: &dyn std::error::Error| Box::new(CaseResult::with(Status::Error, error.to_string()));
    let language =
        suite.requirements.language_option(device, newest_api).map_err(|why| CaseResult::with(Status::Skip, why))?;
    let mut options = suite.build_options.then(&build.options);
    if !options.sets_language() {
        options = options.then(&language);
    }
    let as_it_is = |program, _include_path| CompiledSuite { program, backend: None, newest_api, _include_path };
    let mut include_path = IncludePath::default();
    let source = match &suite.code {
        Code::Source(source) => source,
        Code::Binary(binary) => {
            let program = Program::from_binary(binary.clone(), options);
            return Ok(as_it_is(program, include_path));
        }
    };
    let mut text = "\n".repeat(source.first_line - 1) + &source.text;
    if source.is_ptx() {
        return Ok(as_it_is(Program::from_ptx(text, options), include_path));
    }
    if suite.path.is_none() {
        text = kernels::inlined_with_lines(&text, &source.origin);
    }
    let has_includes = includes::may_read_files(&text) || options.may_read_files();
    if has_includes {
        include_path = IncludePath::for_files([source.origin.as_ref()]).map_err(|it| error(&it))?;
        options = with_include_path(&options, &include_path, compare);
    }

    if device.language() == Language::Cuda {
        let kernels = BTreeSet::from_iter(suite.cases.iter().map(|case| &case.kernel).chain(&suite.kernel));
        text.extend(
            kernels.into_iter().filter_map(|kernel| clarith_ptx::instantiation(kernel)).map(|line| format!("\n{line}")),
        );
        return Ok(as_it_is(
            Program::from_source(includes::line_marker(1, &source.origin) + &text, options),
            include_path,
        ));
    }
    // Other programs get exactly the options that piglit would give them. A reproducer has its own.
    let is_simulated = device.is_simulator();
    let follows_backend =
        (is_simulated || has_includes || text.contains("clarith")) && !Backend::is_chosen_by(&options);
    if !follows_backend {
        return Ok(as_it_is(Program::from_source(text, options), include_path));
    }
    let uses_library = backend::uses_big_integers(&text, &options, device);
    let program =
        Program::from_source(includes::line_marker(1, &source.origin) + &text, build.backend.options(&options, device));
    Ok(CompiledSuite {
        backend: (uses_library || is_simulated).then_some(build.backend),
        ..as_it_is(program, include_path)
    })
}

/// Compiles the suite so that it takes the same path through its source as on the session's device.
pub fn ptx_for_simulator(suite: &Suite, build: &BuildSettings, session: &mut Session) -> Result<Arc<str>, WorkerError> {
    let (simulator, build) = build.imitating(session.device());
    // What the suite requires is for the device under test to meet.
    let suite = &Suite { requirements: Default::default(), ..suite.clone() };
    let takes_newer_language = suite.language() == Language::OpenCl && session.device().api_version() >= 20;
    let mut ptx_under = |build: &BuildSettings| {
        let compiled = compile(suite, build, &simulator, u32::MAX, Compare::Strict);
        let compiled = compiled.map_err(|result| WorkerError::Unsupported(result.message.unwrap_or_default()))?;
        Ok(session.ptx_for(&compiled.program, &simulator)?.ptx.unwrap_or_default())
    };
    // A driver may have the atomics of OpenCL C 2.0 by default, or as options of 3.0, where clang does not.
    ptx_under(&build).or_else(|error| match takes_newer_language {
        true => ptx_under(&BuildSettings { options: build.options.with_language(20), ..build }).map_err(|_| error),
        false => Err(error),
    })
}

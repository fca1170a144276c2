//! Compiles a user's file, and drafts a description that launches its kernels.

use std::collections::HashMap;
use std::path::Path;

use clarith_arith::operands::Random;
use clarith_core::backend::BuildSettings;
use clarith_core::files::FileError;
use clarith_core::worker::{Session, WorkerError};
use clarith_ptx::sanitizer::{MistakeKind, Sanitized};
use clarith_ptx::{KernelSignature, demangled, signatures, symbol_of};
use clarith_text::quoted;
use regex::Regex;

use crate::compare::Compare;
use crate::launch::{CaseBuffers, SimulationRequest, SuiteSimulator, ptx_for_simulator};
use crate::suite::{self, Argument, Case, Code, DraftSizes, Suite};

#[derive(Debug, thiserror::Error)]
pub enum DescribeError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{}", .0.in_full())]
    Build(#[from] WorkerError),
    #[error("the simulator cannot read {0}")]
    Ptx(#[from] clarith_ptx::ParseError),
    #[error("{0} has no kernel. A template has none until its arguments are named, as in 'reduce<float, 256>'")]
    NoKernels(String),
    #[error("no one kernel is named {}. The kernels are {}", quoted(name), known.join(", "))]
    UnknownKernel { name: String, known: Vec<String> },
}

/// What the simulator makes of a drafted section.
struct Trial {
    /// It ran to its end, with no mistake that other sizes might cure.
    fits: bool,
    /// A reduction writes one element of its output, or one for each block or thread, and would fail for leaving the rest of
    /// a longer one unwritten. These are the lengths of such outputs. Any other gap may be a mistake, and stays.
    lengths: HashMap<usize, usize>,
}

/// `None` if the simulator cannot tell.
fn trial(
    section: &str,
    suite: &Suite,
    simulator: &mut SuiteSimulator,
    session: &mut Session,
    settings: &BuildSettings,
) -> Option<Trial> {
    let drafted =
        suite::from_description(&format!("[config]\n{section}"), "", Path::new(""), Some(suite.code.clone())).ok()?;
    let case = drafted.cases.first()?;
    let buffers = &CaseBuffers::new(case, Compare::Strict, &mut Random::new(0, "draft"));
    let request = SimulationRequest {
        suite,
        settings,
        buffers,
        kernel: &case.kernel,
        takes_a_sample: false,
        on_progress: &|_| (),
    };
    let (launch, Sanitized { mistakes, finished, .. }) = simulator.run_briefly(&request, session)?;
    let fits = mistakes.iter().all(|it| it.kind == MistakeKind::Race);
    let Some(finished) = finished else { return Some(Trial { fits: false, lengths: HashMap::new() }) };
    let reduced_lengths = [1, launch.block_count(), launch.block_count() * launch.block_threads()];
    let of_argument = |(position, (index, argument)): (usize, &(u32, Argument))| {
        let data = &argument.output()?.data;
        let is_written = |element: &usize| finished.writer(position, data.offset(element * data.width)).is_some();
        let written = Vec::from_iter((0..data.elements).filter(is_written));
        let is_reduced = reduced_lengths.iter().any(|&length| written.iter().copied().eq(0..length));
        is_reduced.then_some((*index as usize, written.len()))
    };
    Some(Trial { fits, lengths: case.arguments.iter().enumerate().filter_map(of_argument).collect() })
}

/// How many axes a source in OpenCL C asks about. Its PTX may read more, since the built-ins of a whole group read all three.
fn axes_in_opencl(source: &str) -> Option<usize> {
    let call = Regex::new(r"\bget_(?:global|local|group)_id\s*\(\s*(\w)").expect("a valid pattern");
    call.captures_iter(source).map(|found| found[1].parse().map_or(3, |axis: usize| axis + 1)).max()
}

/// Without any `kernels`, it describes all that the file has.
/// The description calls the `file` by this `name`.
pub fn describe(
    file: &Path,
    name: &Path,
    kernels: &[String],
    session: &mut Session,
    build: &BuildSettings,
) -> Result<String, DescribeError> {
    let cases = kernels.iter().map(|kernel| Case::of_kernel(kernel)).collect();
    let suite = Suite { cases, ..suite::load_program(file)? };
    let ptx = ptx_for_simulator(&suite, build, session)?;
    let signatures = signatures(&ptx)?;
    // Overloaded kernels can be told apart only by their symbols.
    let name_of = |it: &KernelSignature| {
        let name = demangled(&it.symbol);
        if signatures.iter().filter(|other| demangled(&other.symbol) == name).count() == 1 && !name.contains('(') {
            name
        } else {
            it.symbol.clone()
        }
    };
    let known = Vec::from_iter(signatures.iter().map(name_of));
    if known.is_empty() {
        return Err(DescribeError::NoKernels(suite.name));
    }
    let mut text = format!(
        "# The sizes and the values here are guesses. To use your own arrays, put `file NAME.npy` in place of\n\
         # `random` or `simulated`, and give an output a tolerance, such as `atol 1e-6 rtol 1e-4`.\n\
         [config]\nprogram_source_file: {}\n",
        name.display()
    );
    text.extend((!build.options.is_empty()).then(|| format!("build_options: {}\n", build.options)));
    let source = if let Code::Source(source) = &suite.code { &source.text } else { "" };
    let named = |name: &String| {
        let signature = signatures.iter().find(|it| it.symbol == symbol_of(&ptx, name));
        signature
            .map(|it| (name.clone(), it))
            .ok_or_else(|| DescribeError::UnknownKernel { name: name.clone(), known: known.clone() })
    };
    let mut simulator = SuiteSimulator::default();
    for found in if kernels.is_empty() { &known } else { kernels }.iter().map(named) {
        let (name, signature) = found?;
        let dimensions = axes_in_opencl(source).unwrap_or(3).min(signature.dimensions);
        let signature = &KernelSignature { dimensions, ..signature.clone() };
        let draft = |sizes: &DraftSizes| suite::draft(&name, signature, source, suite.language(), sizes);
        let guesses = DraftSizes::guesses(signature);
        let mut sizes = guesses[0].clone();
        for (position, guess) in guesses.into_iter().enumerate() {
            let Some(Trial { fits, lengths }) = trial(&draft(&guess), &suite, &mut simulator, session, build) else {
                break;
            };
            if fits || position == 0 {
                sizes = DraftSizes { lengths, ..guess };
            }
            if fits {
                break;
            }
        }
        text += &format!("\n{}", draft(&sizes));
    }
    Ok(text)
}

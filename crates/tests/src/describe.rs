//! Compiles a user's file, and drafts a description that launches its kernels.

use std::path::Path;

use clarith_core::backend::BuildSettings;
use clarith_core::files::FileError;
use clarith_core::worker::{Session, WorkerError};
use clarith_ptx::{KernelSignature, demangled, signatures, symbol_of};
use clarith_text::quoted;

use crate::launch::ptx_for_simulator;
use crate::suite::{self, Case, Code, Suite};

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
    for found in if kernels.is_empty() { &known } else { kernels }.iter().map(named) {
        let (name, signature) = found?;
        text += &format!("\n{}", suite::draft(&name, signature, source, suite.language()));
    }
    Ok(text)
}

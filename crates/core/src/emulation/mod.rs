//! Inline PTX on any device: the source is preprocessed as NVIDIA's compiler would do it, and
//! then [`clarith_ptx`] reads it.

pub mod cuda;
mod predefined;
mod preprocess;
#[cfg(test)]
mod tests;

pub use clarith_ptx::{EmulationError, Warning};

use crate::build_options::BuildOptions;
use crate::device::Device;

/// Whose predefined macros a preprocessor is to have.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// NVIDIA's compiler, on a device with these features.
    Nvidia(&'a Device),
    Itself(&'a Device),
}

/// The preprocessor's whole output, with its line markers and a line for each `#include` that it acts on.
pub fn trace_includes(source: &str, options: &BuildOptions, target: Target) -> Result<String, EmulationError> {
    preprocess::run_with(source, options, target, &["-dI"])
        .map_err(|cause| EmulationError(format!("cannot follow its includes: {cause}")))
}

/// `source` with its `asm` statements rewritten, and how many there were. Of the build `options`,
/// those that bear on preprocessing are read.
pub fn emulate(source: &str, options: &BuildOptions, device: &Device) -> Result<(String, usize), EmulationError> {
    clarith_ptx::emulate(&preprocess::run(source, options, device)?)
}

/// What is doubtful in the `asm` statements that the function `entry` may come to run.
pub fn warnings(
    source: &str,
    entry: &str,
    options: &BuildOptions,
    device: &Device,
) -> Result<Vec<Warning>, EmulationError> {
    Ok(clarith_ptx::warnings(&preprocess::run(source, options, device)?, entry))
}

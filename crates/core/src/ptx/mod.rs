//! Inline PTX on any device: `asm` statements are rewritten as OpenCL C.
//!
//! ```text
//! source ─ preprocess ─ tokens ─ functions ─ statement ─ template ─ translate ┬ carry, rewrite
//!                                                                             └ lints
//! ```

mod arguments;
mod carry;
mod functions;
mod lints;
mod predefined;
mod preprocess;
mod registers;
mod rewrite;
mod semantics;
mod statement;
mod template;
#[cfg(test)]
mod tests;
mod tokens;
mod translate;
mod types;

use std::collections::HashSet;

use crate::device::Device;
use tokens::Tokens;

/// Why a program cannot be emulated, starting with `file:line: ` where there is such a place.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EmulationError(String);

/// Something in an `asm` statement that works only by luck. It prints as `file:line: text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{0}")]
pub struct Warning(String);

/// An error or a warning, whose place is still the index of a C token.
#[derive(Debug)]
struct Remark {
    token: usize,
    message: String,
}

impl Remark {
    fn new(token: usize, message: impl Into<String>) -> Self {
        Self { token, message: message.into() }
    }
}

/// `source` as NVIDIA's preprocessor would leave it, with its `asm` statements rewritten, and how
/// many there were. Of the build `options`, those that bear on preprocessing are read.
pub fn emulate(source: &str, options: &str, device: &Device) -> Result<(String, usize), EmulationError> {
    emulate_preprocessed(&preprocess::run(source, options, device)?)
}

/// What is doubtful in the `asm` statements of `source`. Those outside the subset are passed over.
pub fn warnings(source: &str, options: &str, device: &Device) -> Result<Vec<Warning>, EmulationError> {
    Ok(warnings_in_preprocessed(&preprocess::run(source, options, device)?))
}

fn emulate_preprocessed(text: &str) -> Result<(String, usize), EmulationError> {
    let tokens = Tokens::new(text);
    let rewritten = || {
        let outline = functions::outline(&tokens)?;
        let mut bodies = translate::bodies(&tokens, &outline.functions);
        let refusals = bodies.iter_mut().flat_map(|body| body.refusals.drain(..));
        if let Some(first) = refusals.chain(outline.stray_asm()).min_by_key(|refusal| refusal.token) {
            return Err(first);
        }
        let count = bodies.iter().map(|body| body.statements.len()).sum();
        Ok((rewrite::program(&tokens, &outline, &bodies)?, count))
    };
    rewritten().map_err(|refusal| EmulationError(tokens.located(&refusal)))
}

fn warnings_in_preprocessed(text: &str) -> Vec<Warning> {
    let tokens = Tokens::new(text);
    // Unbalanced brackets are for the compiler to report.
    let functions = functions::outline(&tokens).map(|outline| outline.functions).unwrap_or_default();
    let bodies = translate::bodies(&tokens, &functions);
    let remarks = bodies.iter().flat_map(lints::of_body);
    // A macro repeats its statements on one line.
    let mut seen = HashSet::new();
    remarks.map(|remark| Warning(tokens.located(&remark))).filter(|warning| seen.insert(warning.clone())).collect()
}

//! Inline PTX on any device: `asm` statements are rewritten as OpenCL C. So is the rest of C-like [`cuda`].
//!
//! ```text
//! preprocessed source ─ tokens ─ functions ─ statement ─ template ─ translate ┬ carry, rewrite
//!                                                                             └ lints
//! ```
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod arguments;
mod carry;
pub mod cuda;
mod functions;
mod lints;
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

use tokens::Tokens;

/// The most source that is read, or written.
pub const MAX_SOURCE_MIB: usize = 64;

/// Why a program cannot be emulated, starting with `file:line: ` where there is such a place.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EmulationError(pub String);

/// Something in `asm` statements that works only by luck. It prints as `file:line, line: text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{0}")]
pub struct Warning(String);

/// An error, whose place is still the index of a C token.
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

/// Preprocessed `text` with its `asm` statements rewritten, and how many there were.
pub fn emulate(text: &str) -> Result<(String, usize), EmulationError> {
    let tokens = Tokens::new(text);
    let rewritten = || {
        let outline = functions::outline(&tokens)?;
        let mut bodies = translate::bodies(&tokens, &outline.functions);
        let is_used = outline.reached_from(&tokens, |function| function.is_kernel && !function.is_internal);
        let used = bodies.iter_mut().zip(is_used).filter_map(|(body, is_used)| is_used.then_some(body));
        let refusals = used.flat_map(|body| body.refusals.drain(..));
        if let Some(first) = refusals.chain(outline.stray_asm()).min_by_key(|refusal| refusal.token) {
            return Err(first);
        }
        let count = bodies.iter().map(|body| body.statements.len()).sum();
        Ok((rewrite::program(&tokens, &outline, &bodies)?, count))
    };
    rewritten().map_err(|refusal| EmulationError(tokens.located(&refusal)))
}

/// What is doubtful in the `asm` statements that the function `entry` may come to run. Those
/// outside the subset are passed over.
pub fn warnings(text: &str, entry: &str) -> Vec<Warning> {
    let tokens = Tokens::new(text);
    // Unbalanced brackets are for the compiler to report.
    let outline = functions::outline(&tokens).unwrap_or_default();
    let bodies = translate::bodies(&tokens, &outline.functions);
    let is_used = outline.reached_from(&tokens, |function| function.name == entry);
    let used = bodies.iter().zip(is_used).filter_map(|(body, is_used)| is_used.then_some(body));
    lints::warnings(&tokens, used).into_iter().map(Warning).collect()
}

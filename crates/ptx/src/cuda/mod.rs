//! C-like CUDA as OpenCL C. Only what one call needs is rewritten, so a file may hold kernels, host
//! code and templates besides.
//!
//! ```text
//! preprocessed source ─ tokens ─ declarations ─ needs ─ spelling
//! ```

mod declarations;
mod needs;
mod spelling;
#[cfg(test)]
mod tests;

use crate::tokens::Tokens;
use crate::{EmulationError, Remark};

/// The function whose body is the call.
pub const CALL: &str = "clarith_call";

/// The file that CUDA's built-ins are defined in. A user's own definitions take their place.
pub const OWN_FILE: &str = "<cuda>";

#[derive(Debug)]
pub struct Translation {
    /// The declarations that the call needs.
    pub source: String,
    pub call: String,
    pub has_asm: bool,
}

/// `text` is preprocessed, and defines [`CALL`], which is given the `variables`.
pub fn translate(text: &str, variables: &[String]) -> Result<Translation, EmulationError> {
    let tokens = Tokens::new(text);
    let translation = || -> Result<Translation, Remark> {
        tokens.check_brackets()?;
        let all = declarations::read(&tokens, variables);
        spelling::write(&tokens, &all.namespaces, &needs::of_call(&tokens, &all.declarations)?)
    };
    translation().map_err(|refusal| EmulationError(tokens.located(&refusal)))
}

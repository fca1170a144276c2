//! C-like CUDA as OpenCL C. Only what one call needs is rewritten, so a file may hold kernels, host
//! code and templates besides.
//!
//! ```text
//! preprocessed source ─ tokens ─ declarations ─ scopes ─ needs ─ spelling
//! ```

mod declarations;
mod needs;
mod scopes;
mod spelling;
#[cfg(test)]
mod tests;

use crate::EmulationError;
use crate::tokens::Tokens;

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
    /// It shifts by something other than a number.
    pub has_variable_shift: bool,
}

/// `text` is preprocessed, and defines [`CALL`], which is given the `variables`.
pub fn translate(text: &str, variables: &[String]) -> Result<Translation, EmulationError> {
    let original = Tokens::new(text);
    original.check_brackets().map_err(|refusal| EmulationError(original.located(&refusal)))?;
    let text = scopes::with_distinct_names(&original, &declarations::read(&original, variables));

    let tokens = Tokens::new(&text);
    let all = declarations::read(&tokens, variables);
    let needed = needs::of_call(&tokens, &all.declarations);
    let translation = needed.and_then(|needed| spelling::write(&tokens, &all.namespaces, &needed));
    translation.map_err(|refusal| EmulationError(tokens.located(&refusal)))
}

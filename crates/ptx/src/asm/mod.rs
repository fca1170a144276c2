//! Lints of inline PTX in OpenCL C and CUDA, and the lines that its instructions are on.
//!
//! A wrong constraint leaves no trace in the compiled PTX: the code works for as long as the compiler happens to choose
//! the right registers. So these lints read the preprocessed source.
//!
//! ```text
//! source ── tokens ── functions ── statement ── template ── lints
//! ```

mod functions;
mod lines;
mod lints;
mod statement;
mod template;
#[cfg(test)]
mod tests;
mod tokens;

pub use lines::with_own_lines;
use statement::{Statement, is_asm};
use tokens::Tokens;

/// The `asm` statements of each function that the function `entry` may come to run. Any that cannot be read is left
/// for the compiler to report.
fn statements_under<'a>(tokens: &Tokens<'a>, entry: &str) -> Vec<Vec<Statement<'a>>> {
    let statements = |body: std::ops::Range<usize>| {
        body.filter(|&index| is_asm(tokens.get(index)))
            .filter_map(|keyword| Statement::parse(tokens, keyword))
            .collect()
    };
    functions::bodies_under(tokens, entry).into_iter().map(statements).collect()
}

/// What works only by luck in the `asm` that `entry` may come to run, each as `file:line, line: text`.
pub fn warnings(preprocessed: &str, entry: &str) -> Vec<String> {
    let tokens = Tokens::new(preprocessed);
    lints::warnings(&tokens, &statements_under(&tokens, entry))
}

/// Whether `entry` may come to run any `asm`.
pub fn is_reached(preprocessed: &str, entry: &str) -> bool {
    statements_under(&Tokens::new(preprocessed), entry).iter().any(|statements| !statements.is_empty())
}

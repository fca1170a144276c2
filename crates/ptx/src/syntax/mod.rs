//! The syntax of PTX: from text to a tree of declarations and statements, in which names are not yet resolved.

mod lexer;
mod operands;
mod parser;
mod tree;

pub(crate) use parser::parse;
pub(crate) use tree::*;

pub(crate) const MAX_TEXT_BYTES: usize = 256 << 20;

/// The limit for scopes, and for the brackets in an operand.
pub(crate) const MAX_NESTING: usize = 64;

/// Why some text is not PTX that the simulator can read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the PTX: {message}")]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

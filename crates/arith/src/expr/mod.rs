//! The expression language of the calculator, `--as`, `--where` and `--modulus`.
//!
//! Text becomes tokens, then an untyped syntax tree, then a [`Formula`]: a tree of operations from
//! the table, with every cast as a node.

mod condition;
mod constants;
mod formula;
mod logic;
mod narrow_products;
pub(crate) mod parser;
mod promotion;
pub(crate) mod structures;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod typing;

pub use condition::{Comparison, Condition};
pub use constants::{
    CONSTANTS, constant, constant_name, constant_names, constants_fitting, modulus, unbounded_constant,
};
pub use formula::Formula;
pub use parser::{MAX_DEPTH, MAX_LENGTH};
pub use structures::Structure;
pub use tree::{Node, Step, Term};
pub use typing::Scope;

//! The expression language of the calculator, `--as`, `--where` and `--modulus`.
//!
//! Text becomes tokens, then an untyped syntax tree, then a [`Formula`]: a tree of operations from [`ops`](crate::ops),
//! with every cast as a node. The last step is in `typing`, which hands over to `promotion` for C's rules on scalars,
//! to `logic` for comparisons of big integers, and to `structures` in a field or on a curve.

mod condition;
mod constant_values;
mod formula;
mod literals;
mod logic;
mod narrow_products;
pub(crate) mod parser;
mod promotion;
mod scope;
mod structures;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod typing;

pub use condition::{Comparison, Condition};
pub(crate) use constant_values::unbounded_part;
pub use constant_values::{constant, modulus, unbounded_constant};
pub use formula::Formula;
pub use parser::{MAX_DEPTH, MAX_LENGTH};
pub use scope::{Scope, Structure};
pub use tree::{Callable, Node, Step, Term};

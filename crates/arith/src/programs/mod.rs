//! Random programs of OpenCL C, with operands on which they are defined and the right results.
//!
//! ```text
//! Supported features ─ Mix ─ generate, idioms ─ Program ─ operands, evaluate ─ Fuzz case ─ smaller
//!                        └────────────────── Suppression ─────┘
//! ```
//!
//! A program is one typed tree. Loops, arrays and the like are nodes that have a value, so that a
//! single kind of rewriting shrinks them all. All arithmetic is that of the table of operations.

mod evaluate;
mod feature_set;
mod generate;
mod idioms;
mod numbers;
mod operands;
mod parts;
mod retype;
mod smaller;
mod suppressions;
#[cfg(test)]
mod tests;
mod tree;
mod trigger;

pub use evaluate::Lanes;
pub use feature_set::{OptionalFeature, SupportedFeatures};
pub use operands::{FuzzCase, WorkSize};
pub use parts::Part;
pub use smaller::{Candidate, Rank};
pub use suppressions::Suppression;
pub use tree::{Expr, ExprKind, Program, Query, StructPassing, ValueType};
pub use trigger::Trigger;

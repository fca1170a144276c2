//! Random integer programs for fuzzing, with operands on which they are defined and their right results.
//!
//! A program is one typed tree (`tree`). Loops, arrays and the like are nodes that have a value, so
//! that one kind of rewriting shrinks them all. All arithmetic comes from the table of operations.
//!
//! To make a [`FuzzCase`], some of the supported features are drawn (`feature_set`), a program is grown
//! from them (`generate`, `idioms`), and operands are found on which it is defined (`operand_search`).
//! When one fails, `shrink_candidates` lists the smaller programs to try. The smallest becomes a
//! [`Suppression`], which keeps later programs away from the same fault.

mod evaluate;
mod feature_set;
mod fuzz_case;
mod generate;
mod idioms;
mod node_values;
mod numbers;
mod operand_search;
mod retype;
mod shrink_candidates;
mod supported_features;
mod suppressions;
#[cfg(test)]
mod tests;
mod tree;
mod trigger;

pub use evaluate::{Lanes, WorkSize};
pub use fuzz_case::FuzzCase;
pub use node_values::NodeValue;
pub use shrink_candidates::{ProgramComplexity, ShrinkCandidate};
pub use supported_features::{OptionalFeature, SupportedFeatures};
pub use suppressions::Suppression;
pub use tree::{Expr, ExprKind, Program, StructPassing, ValueType, WarpFunction, WorkItemFunction};
pub use trigger::Trigger;

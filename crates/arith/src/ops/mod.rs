//! The one table of operations, which the calculator, sweeps, `check` and benchmarks all read.
//!
//! An [`Entry`] says what an operation computes, by a reference that shares no code with any kernel, and on which
//! operands it is undefined. An [`Operation`] is an entry at one type. The `lang` crate says how a kernel spells it.

mod big;
mod cuda;
mod entry;
mod extensions;
mod fields;
mod floats;
mod integer_rules;
mod lookup;
mod native;
mod numbers;
mod operation;
mod points;
#[cfg(test)]
mod tests;
mod unbounded;

pub use entry::{Entry, Family, Notation, Strategy};
pub use lookup::*;
pub use numbers::{Answer, EvalStatus, EvaluatedColumn, Numbers, Undefined};
pub use operation::Operation;

//! Random programs of OpenCL C, with operands on which they are defined and the right results.
//!
//! ```text
//! Repertoire ─ Mix ─ generate, idioms ─ Program ─ operands, evaluate ─ Specimen ─ smaller
//!                        └────────────────── Lesson ─────┘
//! ```
//!
//! A program is one typed tree. Loops, arrays and the like are nodes that have a value, so that a
//! single kind of rewriting shrinks them all. All arithmetic is that of the table of operations.

mod evaluate;
mod generate;
mod idioms;
mod lessons;
mod mix;
mod numbers;
mod operands;
mod parts;
mod retype;
mod smaller;
#[cfg(test)]
mod tests;
mod tree;
mod trigger;

pub use evaluate::Lanes;
pub use lessons::Lesson;
pub use mix::{Extra, Repertoire};
pub use operands::{Specimen, WorkSize};
pub use parts::Part;
pub use smaller::{Candidate, Rank};
pub use tree::{Expr, Form, Handing, Program, Query, Sort};

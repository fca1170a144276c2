//! Fuzzing a compiler: rounds of random programs, whose failures are isolated, shrunk and explained.
//!
//! ```text
//! Round ─ fuzz cases ─ isolate ─ Failure ─ shrink ─ experiments ─ describe ─ Discovery
//!   └ suppressions from earlier rounds      └──── Compiler ────┘
//! ```

mod campaign;
mod compiler;
mod describe;
mod experiments;
mod failure;
mod isolate;
mod knowledge;
mod round;
mod shrink;
#[cfg(test)]
mod tests;

pub use campaign::Campaign;
pub(crate) use compiler::{Compiler, Conditions, Driver};
pub(crate) use knowledge::{Discovery, Knowledge};
pub(crate) use round::Harvest;

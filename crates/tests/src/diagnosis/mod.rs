//! From wrong numbers to an explanation: patterns, the simplest example of each, and who is at fault.
//!
//! ```text
//! misses ─ classify, grouping ─ witness, shrink ─ opinions, readings ─ verdict
//!                                   └──── Rerunner ────┘
//! ```

mod boundaries;
mod causes;
mod classify;
mod floats;
mod grouping;
mod opinions;
mod readings;
mod reduced_failure;
mod rerunner;
mod shrink;
mod suites;
mod sweeps;
#[cfg(test)]
mod tests;

pub use boundaries::sharpen;
pub use rerunner::{NoReruns, Rerunner};
pub use suites::{Failure, of_suite_case};
pub use sweeps::of_sweep_case;

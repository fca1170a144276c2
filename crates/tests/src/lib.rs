//! Suites, sweeps, diagnosis and reports for the `clarith` program.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

pub mod compare;
pub mod diagnosis;
pub mod expectations;
pub mod plan;
pub mod report;
pub mod repro;
pub mod runner;
pub mod suite;
pub mod sweep;

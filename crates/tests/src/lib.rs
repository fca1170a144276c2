//! Suites, sweeps, diagnosis and reports for the `clarith` program.
//!
//! Everything here is internal, and changes without notice. Each module uses only those above it
//! in this list, and a test holds them to that.

#![doc(hidden)]

pub mod harness;

pub mod compare;

pub mod options;

pub mod calc;

pub mod error_chart;

pub mod bench;

pub mod report;

pub mod suite;

mod patterns;

mod definitions;

pub mod expectations;

pub mod baseline;

mod launch;

pub mod describe;

mod trace;

pub mod check;

pub mod sweep;

mod mistakes;

mod reference;

mod search;

pub mod repro;

mod diagnosis;

pub mod fuzz;

pub mod plan;

pub mod runner;

pub mod checks_file;

//! Tests that run the real program, most of them on a real device.
//!
//! They are modules of one binary, so that they are linked once and keep every core busy until the
//! last test. To run one module, filter by its name: `scripts/test --test cli fuzz::`.

mod common;
mod terminal;

mod bench;
mod calc;
mod check;
mod checks_file;
mod ci;
mod claims;
mod docs;
mod doctor;
mod drivers;
mod expressions;
mod field_in_doubles;
mod fields;
mod floats;
mod fuzz;
mod harness;
mod headers;
mod lab;
mod library;
mod outputs;
mod peers;
mod ptx;
mod released;
mod replacing;
mod retries;
mod shards;
mod signals;
mod suites;
mod sweep;
mod verdicts;

//! Tests that run the real program, most of them on a real device.
//!
//! They are modules of one binary, so that they are linked once and keep every core busy until the
//! last test. To run one module, filter by its name: `scripts/test --test cli fuzz::`. The tests in
//! `library` and `peers` are ignored there, and each have a script that runs them.

mod common;
mod terminal;

mod against;
mod bench;
mod calc;
mod check;
mod check_fields;
mod check_flags;
mod checks_file;
mod ci;
mod cuda;
mod cuda_compilers;
mod docs;
mod doctor;
mod drivers;
mod expressions;
mod float_causes;
mod floats;
mod fuzz;
mod harness;
mod headers;
mod lab;
mod lab_inside;
mod library;
mod outputs;
mod overwriting;
mod peers;
mod ptx;
mod retries;
mod search;
mod shards;
mod signals;
mod small_floats;
mod stored_formats;
mod suites;
mod sweep;
mod tolerances;
mod verdicts;
mod whole_kernels;

//! OpenCL C: its operations and benchmarks, its bounds on the errors of floats, and the built-in
//! functions that it needs on the simulator.

pub mod bench;
mod bounds;
pub mod built_ins;
pub mod library;
pub mod operations;

pub use bounds::error_bound;

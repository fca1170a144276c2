//! OpenCL C: its operations, its bounds on the errors of floats, and the built-in
//! functions that it needs on the simulator.

mod bounds;
pub mod built_ins;

pub mod operations;

pub use bounds::error_bound;

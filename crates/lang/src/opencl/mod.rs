//! OpenCL C: its operations, random programs and benchmarks, its bounds on the errors of floats, and the built-in
//! functions that it needs on the simulator.

pub mod bench;
mod bounds;
pub mod built_ins;
mod calculation;
mod expression;
mod function;
pub mod fuzz;
pub mod library;
pub mod operations;

pub use bounds::error_bound;
pub use calculation::CalculationKernel;
pub use function::function_in_one_line;

//! OpenCL C: its spelling of types, operations and kernels, and its bounds on the errors of floats.
//!
//! Every kernel is written line by line through one writer, in `code.rs`.

pub mod bench;
mod bounds;
mod calculation;
mod code;
mod expression;
mod function;
pub mod fuzz;
pub mod harness;
pub mod library;
pub mod operations;
mod variable;

pub use bounds::error_bound;
pub use calculation::CalculationKernel;
pub use function::function_in_one_line;

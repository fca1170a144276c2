//! Expression trees as source, in either language: the fuzzer's random programs, and the calculator's saved cases.

mod calculation;
mod expression;
mod function;
mod helpers;
pub mod kernel;

pub use calculation::CalculationKernel;
pub use function::function_in_one_line;
pub use helpers::floats_in_opencl;

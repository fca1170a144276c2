//! The one emitter of OpenCL C, behind the harness, the benchmarks, random programs and saved calculations.

mod c_expr;
mod code;
mod function;
mod lowering;
mod variable;

pub use code::Code;
pub use function::{function, function_in_one_line};
pub use lowering::Lowered;
pub use variable::{Limbs, Passing, Variable, literal};

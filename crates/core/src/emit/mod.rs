//! The one emitter of OpenCL C, behind the harness, the benchmarks and saved calculations.

mod code;
mod lowering;
mod variable;

pub use code::Code;
pub use lowering::Lowered;
pub use variable::{Limbs, Passing, Variable, literal};

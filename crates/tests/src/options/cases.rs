//! The options that `sweep` and `check` share: which shapes become cases, and how many operands each case gets.

use clap::Args;

use super::values::count;
use crate::harness::Shape;

#[derive(Args, Clone, Debug, Default)]
pub struct CaseOptions {
    /// Distinct tuples of operands for each operation, type and shape, such as 10^6 [default: fewer for slower operations]
    #[arg(long, short = 'n', value_name = "N", value_parser = count)]
    pub count: Option<u64>,

    /// Try every tuple of operands; a case with more than 2^32 cannot pass
    #[arg(long)]
    pub exhaustive: bool,

    /// The kernels to put around the operation: scalar, vector, overloads, literal, narrowed, in-place, loop, unoptimised, aliased
    #[arg(long = "shape", value_name = "S,…", value_delimiter = ',')]
    pub shapes: Vec<Shape>,
}

//! `clarith sweep`.

use clap::Args;
use clarith_arith::{Type, expr};
use clarith_core::harness::Shape;
use clarith_tests::plan::Job;
use clarith_tests::sweep::{self, Extent};

use super::testing::Testing;
use crate::args::{count, one_of};
use crate::environment::Environment;
use crate::exit::Exit;

/// Test the device's own operators and built-ins, or clarith's kernel library
#[derive(Args)]
#[command(after_help = "\
Examples:
  clarith sweep --type char
  clarith sweep mad_sat --type long,ulong --repro bugs/
  clarith sweep div --type short --shape scalar --exhaustive
  clarith sweep math conversions --type float
  clarith sweep exp --type float --shape scalar,vector --exhaustive
  clarith sweep --type u256 --count 10^6
  clarith sweep mulmod --modulus secp256k1.p")]
pub struct Sweep {
    /// Operations, as `clarith list --operations` names them, or the groups integers, math, conversions and all [default: integers and fma]
    #[arg(value_name = "OP", value_delimiter = ',')]
    operations: Vec<String>,

    /// The types to test; u256 means the library [default: all of OpenCL C's own]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', ignore_case = true, value_parser = one_of::<Type>(Type::OPERANDS.map(String::from)))]
    types: Vec<Type>,

    /// Test the library's modular operations in a field with this modulus, fixed at build time
    #[arg(long, value_name = "EXPR")]
    modulus: Option<String>,

    #[command(flatten)]
    extent: ExtentFlags,

    #[command(flatten)]
    testing: Testing,
}

#[derive(Args)]
pub struct ExtentFlags {
    /// Distinct tuples of operands for each operation, type and shape, such as 10^6 [default: fewer for slower operations]
    #[arg(long, short = 'n', value_name = "N", value_parser = count)]
    count: Option<u64>,

    /// Try every tuple of operands, where there are at most 2^32
    #[arg(long)]
    exhaustive: bool,

    /// The kernels to put around the operation: scalar, vector, overloads, literal, narrowed, in-place, loop, unoptimised, aliased, dirty
    #[arg(long = "shape", value_name = "S,…", value_delimiter = ',')]
    shapes: Vec<Shape>,
}

impl From<ExtentFlags> for Extent {
    fn from(ExtentFlags { count, exhaustive, shapes }: ExtentFlags) -> Self {
        Self { shapes, count, exhaustive }
    }
}

impl Sweep {
    pub fn run(mut self, environment: &Environment) -> anyhow::Result<Exit> {
        let modulus = self
            .modulus
            .as_ref()
            .map(|text| expr::constant(text, Type::U256).map_err(|it| it.located("--modulus", text)));
        let modulus = modulus.transpose()?.map(|modulus| modulus.number());
        anyhow::ensure!(modulus.as_ref().is_none_or(|it| !it.is_zero()), "no operand is below a --modulus of 0");
        if modulus.is_some() && self.types.is_empty() {
            self.types.push(Type::U256);
        }
        let sweeps = sweep::Sweep::of_operations(
            &self.operations,
            &self.types,
            environment.config.backend,
            modulus.as_ref(),
            &self.extent.into(),
        )?;
        anyhow::ensure!(!sweeps.is_empty(), "none of those shapes and options applies to those operations");
        let has_floats = self.types.is_empty() || self.types.contains(&Type::Float);
        if self.operations.is_empty() && has_floats {
            self.testing.leave_out("Of floats, only fma was swept; `clarith sweep math conversions` takes the rest.");
        }
        self.testing.run(environment, sweeps.into_iter().map(Job::whole).collect())
    }
}

//! The flags that say what to sweep, and how much.

use clap::Args;
use clarith_arith::Type;
use clarith_arith::expr::Structure;
use clarith_arith::number::BitTest;
use clarith_core::backend::Backend;
use clarith_tests::harness::Shape;
use clarith_tests::sweep::{Extent, Sweep};

use crate::StructureFlags;
use crate::values::{count, operand_type};

#[derive(Args)]
pub struct SweepFlags {
    /// Operations, as `clarith list --operations` names them, or the groups integers, math, conversions, field and all [default: all]
    #[arg(value_name = "OP", value_delimiter = ',')]
    operations: Vec<String>,

    /// The types to test; u256, or any multiple of 64 from u128 to u1024, means the library [default: all of OpenCL C's own]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', ignore_case = true, value_parser = operand_type())]
    types: Vec<Type>,

    #[command(flatten)]
    structure: StructureFlags,

    #[command(flatten)]
    extent: ExtentFlags,
}

#[derive(Args)]
pub struct ExtentFlags {
    /// Distinct tuples of operands for each operation, type and shape, such as 10^6 [default: fewer for slower operations]
    #[arg(long, short = 'n', value_name = "N", value_parser = count)]
    count: Option<u64>,

    /// Try every tuple of operands; a case with more than 2^32 cannot pass
    #[arg(long)]
    exhaustive: bool,

    /// The kernels to put around the operation: scalar, vector, overloads, literal, narrowed, in-place, loop, unoptimised, aliased
    #[arg(long = "shape", value_name = "S,…", value_delimiter = ',')]
    shapes: Vec<Shape>,
}

impl From<ExtentFlags> for Extent {
    fn from(ExtentFlags { count, exhaustive, shapes }: ExtentFlags) -> Self {
        Self { shapes, count, exhaustive }
    }
}

impl SweepFlags {
    pub fn sweeps(mut self, backend: Backend) -> anyhow::Result<Vec<Sweep>> {
        let structure = self.structure.read()?;
        match &structure {
            Structure::None => {}
            Structure::Field(modulus) => {
                anyhow::ensure!(!modulus.is_zero(), "no operand is below a --modulus of 0");
                if let Some(ty) = self.types.iter().find(|ty| !ty.is_native() && modulus.bit_len() > ty.bits()) {
                    anyhow::bail!("--modulus does not fit in {ty}");
                }
                if self.types.is_empty() {
                    self.types.push(Type::holding(modulus));
                }
            }
            Structure::Curve(curve) => {
                let own = curve.coordinate_type();
                anyhow::ensure!(
                    self.types.iter().all(|ty| *ty == own),
                    "the coordinates of {} are {own}; leave out --type",
                    curve.name
                );
                self.types = vec![own];
            }
        }
        let sweeps = Sweep::of_operations(&self.operations, &self.types, backend, &structure, &self.extent.into())?;
        anyhow::ensure!(!sweeps.is_empty(), "none of those shapes and options applies to those operations");
        Ok(sweeps)
    }
}

//! The options of `clarith sweep`, and the sweeps that they ask for.

use clap::Args;
use clarith_arith::Type;
use clarith_arith::expr::Structure;
use clarith_arith::number::BitTest;
use clarith_arith::ops::Operation;
use clarith_core::backend::Backend;
use clarith_lang::passing::Passing;
use clarith_text::quoted;

use super::cases::Sweep;
use super::operation_names;
use crate::harness::Subject;
use crate::options::values::swept_type;
use crate::options::{CaseOptions, SetupError, StructureOptions, invalid};

#[derive(Args, Default)]
pub struct SweepOptions {
    /// Operations, as `clarith list --operations` names them, or the groups integers, math, conversions, field and all [default: all]
    #[arg(value_name = "OP", value_delimiter = ',')]
    pub operations: Vec<String>,

    /// The types to test; u256, or any multiple of 64 from u128 to u1024, means the library [default: all of OpenCL C's own]
    #[arg(long = "type", short = 't', value_name = "T,…", value_delimiter = ',', ignore_case = true, value_parser = swept_type())]
    pub types: Vec<Type>,

    #[command(flatten)]
    pub structure: StructureOptions,

    #[command(flatten)]
    pub cases: CaseOptions,

    /// Test CUDA's operators, intrinsics and math library, and PTX's instructions
    #[arg(long, conflicts_with_all = ["modulus", "curve"])]
    pub cuda: bool,
}

impl SweepOptions {
    pub fn sweeps(mut self, backend: Backend) -> Result<Vec<Sweep>, SetupError> {
        let structure = self.structure.read()?;
        self.fit_types_to(&structure)?;
        let sweeps = self.subjects(backend, &structure)?.into_iter().map(|subject| Sweep::new(subject, &self.cases));
        let sweeps = Vec::from_iter(sweeps.filter(|sweep| !sweep.shapes.is_empty()));
        if sweeps.is_empty() {
            return invalid("none of those shapes and options applies to those operations");
        }
        Ok(sweeps)
    }

    /// Refuses types that cannot hold the field or the curve, and picks one that can if none was given.
    fn fit_types_to(&mut self, structure: &Structure) -> Result<(), SetupError> {
        match structure {
            Structure::None => {}
            Structure::Field(modulus) if modulus.is_zero() => return invalid("no operand is below a --modulus of 0"),
            Structure::Field(modulus) => {
                if let Some(ty) = self.types.iter().find(|ty| !ty.is_native() && modulus.bit_len() > ty.bits()) {
                    return invalid(format!("--modulus does not fit in {ty}"));
                }
                if self.types.is_empty() {
                    self.types.push(Type::holding(modulus));
                }
            }
            Structure::Curve(curve) => {
                let own = curve.coordinate_type();
                if self.types.iter().any(|ty| *ty != own) {
                    return invalid(format!("the coordinates of {} are {own}; leave out --type", curve.name));
                }
                self.types = vec![own];
            }
        }
        Ok(())
    }

    /// A subject for each operation and type. A field or a curve is fixed at build time.
    fn subjects(&self, backend: Backend, structure: &Structure) -> Result<Vec<Subject>, SetupError> {
        if self.cuda {
            let operations = operation_names::in_cuda(&self.operations, &self.types)?;
            return Ok(operations.into_iter().filter_map(Subject::in_cuda).collect());
        }
        if self.types.contains(&Type::Bf16) {
            return invalid("OpenCL C has no bf16; add --cuda");
        }
        let subject = |operation: Operation| match structure {
            _ if operation.curve.is_some() => Ok(Subject::on_curve(operation, false)),
            Structure::Field(modulus) if operation.is_modular() => Subject::modulo(operation, backend, modulus),
            _ => Ok(Subject::of(operation, backend)),
        };
        let runs_as_asked =
            |it: &Subject| backend != Backend::Lanes || it.ty().is_native() || it.passing == Passing::Lanes;

        let (mut subjects, mut taken) = (Vec::new(), Vec::new());
        for name in &self.operations {
            let is_group = operation_names::is_group(name);
            for operation in operation_names::named(name, &self.types, structure)? {
                // A group leaves out what the modulus or the back end rules out.
                let subject = match subject(operation) {
                    Ok(subject) if runs_as_asked(&subject) => subject,
                    _ if is_group => continue,
                    Ok(_) => return invalid(format!("the lanes back end has no {}", quoted(name))),
                    Err(error) => return Err(error.into()),
                };
                if !taken.contains(&operation) {
                    taken.push(operation);
                    subjects.push(subject);
                }
            }
        }
        if self.operations.is_empty() {
            let operations = operation_names::unnamed(&self.types, structure);
            // An even modulus leaves out Montgomery's operations.
            subjects.extend(operations.flat_map(subject).filter(runs_as_asked));
        }
        Ok(subjects)
    }
}

//! The options of `clarith sweep`, and the sweeps that they ask for.

use clap::Args;
use clarith_arith::Type;
use clarith_arith::expr::Structure;
use clarith_arith::extensions::Extension;
use clarith_arith::number::BitTest;
use clarith_arith::ops::Operation;
use clarith_core::backend::Backend;
use clarith_lang::Language;
use clarith_lang::passing::Passing;
use clarith_text::quoted;

use super::cases::Sweep;
use super::operation_names::{self, Catalogue};
use crate::harness::{Author, Subject};
use crate::options::values::{effort, swept_type};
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

    /// Work in an extension field, such as babybear4, qm31 or 'extension(babybear.p, x^4 + 11)'
    #[arg(long, value_name = "NAME", value_parser = Extension::parse, conflicts_with_all = ["modulus", "curve", "types"])]
    pub extension: Option<&'static Extension>,

    /// How hard to search inside the library's functions for their carries and branches [default: 0]
    #[arg(long, value_name = "N", value_parser = effort)]
    pub effort: Option<u32>,

    #[command(flatten)]
    pub cases: CaseOptions,

    /// Work in CUDA: test its operators, intrinsics and math library and PTX's instructions, or the library compiled by nvcc
    #[arg(long)]
    pub cuda: bool,
}

impl SweepOptions {
    pub fn sweeps(mut self, backend: Backend) -> Result<Vec<Sweep>, SetupError> {
        let structure = self.structure.read()?;
        self.fit_types_to(&structure)?;
        let sweep = |subject: Subject| Sweep {
            effort: self.effort.filter(|effort| *effort > 0 && subject.author == Author::Library),
            ..Sweep::new(subject, &self.cases)
        };
        let sweeps = self.subjects(backend, &structure)?.into_iter().map(sweep);
        let sweeps = Vec::from_iter(sweeps.filter(|sweep| !sweep.shapes.is_empty()));
        if sweeps.is_empty() {
            return invalid("none of those shapes and options applies to those operations");
        }
        if self.effort > Some(0) && sweeps.iter().all(|sweep| sweep.effort.is_none()) {
            return invalid("--effort searches the library's functions, and none of those is asked for");
        }
        Ok(sweeps)
    }

    /// Refuses types that cannot hold the field or the curve, and picks one that can if none was given.
    fn fit_types_to(&mut self, structure: &Structure) -> Result<(), SetupError> {
        match structure {
            Structure::None => self.types.extend(self.extension.map(Extension::packed_type)),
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
        if self.types.contains(&Type::Bf16) && !self.cuda {
            return invalid("OpenCL C has no bf16; add --cuda");
        }
        let language = Language::cuda_if(self.cuda);
        let catalogue = Catalogue { language, types: &self.types, structure, extension: self.extension };
        let subject = |operation: Operation| Subject::in_structure(operation, structure, (language, backend), false);
        let runs_as_asked =
            |it: &Subject| backend != Backend::Lanes || it.ty().is_native() || it.passing == Passing::Lanes;

        let (mut subjects, mut taken) = (Vec::new(), Vec::new());
        for name in &self.operations {
            let is_group = operation_names::is_group(name);
            for operation in catalogue.named(name)? {
                // A group leaves out what the modulus or the back end rules out.
                let subject = match subject(operation) {
                    Ok(Some(subject)) if runs_as_asked(&subject) => subject,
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
            // An even modulus leaves out Montgomery's operations.
            subjects.extend(catalogue.unnamed().flat_map(subject).flatten().filter(runs_as_asked));
        }
        Ok(subjects)
    }
}

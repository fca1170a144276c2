//! Generated tests: of the device's own operations, of the library, or of a user's function.

mod check;
mod claiming;
mod demonstration;
mod distinct;
mod findings;
mod naming;
mod operand_stream;
mod pack;
mod queue;
mod shortfall;
mod shortlist;
mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::expr::Structure;
use clarith_arith::ops::Operation;
use clarith_arith::{ContractError, Type};
use clarith_core::backend::{Backend, CannotRunPtx};
use clarith_core::device::Device;
use clarith_lang::emit::Passing;
use clarith_text::quoted;
use strum::VariantArray;

use crate::harness::{Author, ModulusError, Shape, Subject};

pub use check::Check;
pub use demonstration::demonstration;
pub(crate) use findings::{Crash, Failing, Findings, Mismatch};
pub(crate) use operand_stream::{Budget, OperandStream, Tally};
pub(crate) use pack::SharedKernel;
pub(crate) use shortfall::Shortfall;
pub(crate) use shortlist::Shortlist;
pub(crate) use trial::{Patience, Trial};

use crate::report::CaseResult;

/// The operands in each case of an operation that costs as much as a sum.
const SWEEP_COUNT: u64 = 1 << 14;
const CHECK_COUNT: u64 = 1 << 16;

/// Why a sweep or a check cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    File(#[from] clarith_core::files::FileError),
    #[error(transparent)]
    Malformed(#[from] clarith_text::Diagnostic),
    #[error(transparent)]
    Contract(#[from] ContractError),
    #[error(transparent)]
    Modulus(#[from] ModulusError),
    #[error(transparent)]
    Cuda(#[from] clarith_core::emulation::EmulationError),
    #[error("{0}")]
    Unfit(String),
}

/// How much to try.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    /// Empty for the default ones.
    pub shapes: Vec<Shape>,
    /// Tuples of operands in each case.
    pub count: Option<u64>,
    pub exhaustive: bool,
}

/// One subject in some shapes. Each shape is a case.
#[derive(Debug)]
pub struct Sweep {
    pub subject: Arc<Subject>,
    pub shapes: Vec<Shape>,
    /// What the user asked for, if this is their function.
    pub(crate) check: Option<Check>,
    pub(crate) budget: Budget,
    /// What limits the verdict of each case.
    pub(crate) notes: Vec<String>,
    /// It is CUDA with inline PTX, which has no other path.
    pub(crate) needs_ptx: bool,
}

impl Sweep {
    fn new(subject: Subject, extent: &Extent) -> Self {
        let in_field_only = subject.formula().operations().any(|(operation, _)| operation.needs_field());
        let is_large =
            subject.spec.contract.points.is_some() || in_field_only || !Type::OPERANDS.contains(&subject.ty());
        let (usual_shapes, usual_count) = match subject.author {
            // Each further shape would compile a large function again.
            Author::Library if is_large => (&[Shape::Scalar, Shape::Loop][..], SWEEP_COUNT),
            Author::User => (&Shape::FOR_USERS[..], CHECK_COUNT),
            _ => (Shape::VARIANTS, SWEEP_COUNT),
        };
        let wanted = if extent.shapes.is_empty() { usual_shapes } else { &extent.shapes };
        let count = extent.count.unwrap_or(Budget::scaled(usual_count, &subject.spec).count);
        Self {
            shapes: Shape::VARIANTS
                .iter()
                .copied()
                .filter(|it| wanted.contains(it) && it.applies_to(&subject))
                .collect(),
            subject: subject.into(),
            check: None,
            notes: Vec::new(),
            needs_ptx: false,
            budget: Budget { count, is_exhaustive: extent.exhaustive },
        }
    }

    /// Sweeps of the named operations at the named types. A name may be a group's. Without names, all the device's
    /// operations are meant, and for big integers the library's. A field or a curve is fixed at build time.
    pub fn of_operations(
        names: &[String],
        types: &[Type],
        backend: Backend,
        structure: &Structure,
        extent: &Extent,
    ) -> Result<Vec<Self>, SetupError> {
        let subject = |operation: Operation| match structure {
            _ if operation.curve.is_some() => Ok(Subject::on_curve(operation, false)),
            Structure::Field(modulus) if operation.is_modular() => Subject::modulo(operation, backend, modulus),
            _ => Ok(Subject::of(operation, backend)),
        };
        let runs_as_asked =
            |it: &Subject| backend != Backend::Lanes || it.ty().is_native() || it.passing == Passing::Lanes;

        let (mut subjects, mut taken) = (Vec::new(), Vec::new());
        for name in names {
            let is_group = naming::is_group(name);
            for operation in naming::named(name, types, structure)? {
                // A group leaves out what the modulus or the back end rules out.
                let subject = match subject(operation) {
                    Ok(subject) if runs_as_asked(&subject) => subject,
                    _ if is_group => continue,
                    Ok(_) => return Err(SetupError::Unfit(format!("the lanes back end has no {}", quoted(name)))),
                    Err(unfit) => return Err(unfit.into()),
                };
                if !taken.contains(&operation) {
                    taken.push(operation);
                    subjects.push(subject);
                }
            }
        }
        if names.is_empty() {
            let operations = naming::unnamed(types, structure);
            // An even modulus leaves out Montgomery's operations.
            subjects.extend(operations.flat_map(subject).filter(runs_as_asked));
        }
        let sweeps = subjects.into_iter().map(|subject| Self::new(subject, extent));
        Ok(sweeps.filter(|sweep| !sweep.shapes.is_empty()).collect())
    }

    /// The program that a case shares with others. A long case repays one of its own.
    pub(crate) fn pack(&self, index: usize) -> Option<SharedKernel> {
        SharedKernel::of(&self.subject, self.shapes[index]).filter(|_| !self.budget.is_long())
    }

    /// The user's files, if it is a check.
    pub fn files(&self) -> &[PathBuf] {
        self.check.as_ref().map_or(&[], |check| &check.files)
    }

    /// `mod char`, which its cases' names start with.
    pub fn name(&self) -> String {
        let name = self.check.as_ref().and_then(|check| check.name.as_deref()).unwrap_or(self.subject.formula().name());
        match self.subject.spec.contract.points.as_ref().filter(|_| self.check.is_none()) {
            Some(points) => format!("{name} {}", points.curve.name),
            None => format!("{name} {}", self.subject.ty()),
        }
    }

    pub fn suite(&self) -> &'static str {
        match &self.check {
            Some(Check { embedded: Some(_), .. }) => crate::suite::DEMONSTRATION,
            Some(_) => CaseResult::CHECK_SUITE,
            None => CaseResult::SWEEP_SUITE,
        }
    }

    /// `mod char scalar`.
    pub fn case_name(&self, index: usize) -> String {
        format!("{} {}", self.name(), self.shapes[index])
    }

    /// The back end that it runs by on a device, where the run asks for `usual`.
    pub(crate) fn backend(&self, usual: Backend, device: &Device) -> Result<Backend, CannotRunPtx> {
        match self.check.as_ref().and_then(|check| check.backend).unwrap_or(usual) {
            Backend::Auto if self.needs_ptx && !device.runs_ptx() => Ok(Backend::PtxEmulated),
            backend => backend.resolve(device),
        }
    }
}

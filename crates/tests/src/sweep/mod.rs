//! Generated tests: of the device's own operations, of the library, or of a user's function.

mod caveats;
mod check;
mod claiming;
mod distinct;
mod findings;
mod pack;
mod queue;
mod supply;
mod trial;

use std::sync::Arc;

use clarith_arith::ops::{self, Operation};
use clarith_arith::{IBig, Name, Type, UnfitContract};
use clarith_core::backend::{Backend, CannotRunPtx};
use clarith_core::device::Device;
use clarith_core::emit::Passing;
use clarith_core::harness::{Author, Shape, Subject};
use clarith_text::quoted;
use strum::VariantArray;

pub use check::{Check, joined_files};
pub(crate) use findings::{Failing, Findings, Miss, Stoppage};
pub(crate) use pack::Pack;
pub(crate) use supply::{Quota, Supply, Tally};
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
    Contract(#[from] UnfitContract),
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
    pub(crate) quota: Quota,
    /// Warnings about how the check was asked for.
    pub(crate) caveats: Vec<String>,
    /// What limits the verdict of each case.
    pub(crate) notes: Vec<String>,
    /// It is CUDA with inline PTX, which has no other path.
    pub(crate) needs_ptx: bool,
}

impl Sweep {
    fn new(subject: Subject, extent: &Extent) -> Self {
        let (usual_shapes, usual_count) = match subject.author {
            Author::User => (&Shape::FOR_USERS[..], CHECK_COUNT),
            _ => (Shape::VARIANTS, SWEEP_COUNT),
        };
        let wanted = if extent.shapes.is_empty() { usual_shapes } else { &extent.shapes };
        let count = extent.count.unwrap_or(Quota::scaled(usual_count, &subject.claim).count);
        Self {
            shapes: Shape::VARIANTS
                .iter()
                .copied()
                .filter(|it| wanted.contains(it) && it.applies_to(&subject))
                .collect(),
            subject: subject.into(),
            check: None,
            caveats: Vec::new(),
            notes: Vec::new(),
            needs_ptx: false,
            quota: Quota { count, is_exhaustive: extent.exhaustive },
        }
    }

    /// Sweeps of the named operations at the named types. Without names, the device's own
    /// operations are meant, and for `u256` the library's. A `modulus` is fixed at build time.
    pub fn of_operations(
        names: &[String],
        types: &[Type],
        backend: Backend,
        modulus: Option<&IBig>,
        extent: &Extent,
    ) -> Result<Vec<Self>, SetupError> {
        let is_modular = |operation: &Operation| operation.operands.contains(&Name::M);
        let subject = |operation: Operation| match modulus.filter(|_| is_modular(&operation)) {
            Some(modulus) => Subject::modulo(operation, backend, modulus),
            None => Ok(Subject::of(operation, backend)),
        };
        let runs_as_asked =
            |it: &Subject| backend != Backend::Lanes || it.ty().is_native() || it.passing == Passing::Lanes;

        let mut subjects = Vec::new();
        for name in names {
            for operation in named_operations(name, types)? {
                let subject = subject(operation)?;
                if !runs_as_asked(&subject) {
                    return Err(SetupError::Unfit(format!("the lanes back end has no {}", quoted(name))));
                }
                if subjects.iter().all(|known: &Subject| known.formula().plain_operation() != Some(operation)) {
                    subjects.push(subject);
                }
            }
        }
        if names.is_empty() {
            let is_meant = |ty: &Type| if types.is_empty() { ty.is_native() } else { types.contains(ty) };
            let operations = Type::OPERANDS.into_iter().filter(is_meant).flat_map(ops::of_type);
            let operations = operations.filter(|it| !it.ty.is_native() || it.header.is_none());
            let operations = operations.filter(|it| modulus.is_none() || is_modular(it));
            // An even modulus leaves out Montgomery's operations.
            subjects.extend(operations.flat_map(subject).filter(runs_as_asked));
        }
        let sweeps = subjects.into_iter().map(|subject| Self::new(subject, extent));
        Ok(sweeps.filter(|sweep| !sweep.shapes.is_empty()).collect())
    }

    /// The program that a case shares with others. A long case repays one of its own.
    pub(crate) fn pack(&self, index: usize) -> Option<Pack> {
        Pack::of(&self.subject, self.shapes[index]).filter(|_| !self.quota.is_long())
    }

    pub fn suite(&self) -> &'static str {
        if self.subject.author == Author::User { CaseResult::CHECK_SUITE } else { CaseResult::SWEEP_SUITE }
    }

    /// `mod char scalar`.
    pub fn case_name(&self, index: usize) -> String {
        let name = self.check.as_ref().and_then(|check| check.name.as_deref()).unwrap_or(self.subject.formula().name());
        format!("{name} {} {}", self.subject.ty(), self.shapes[index])
    }

    /// The back end that it runs by on a device, where the run asks for `usual`.
    pub(crate) fn backend(&self, usual: Backend, device: &Device) -> Result<Backend, CannotRunPtx> {
        match self.check.as_ref().and_then(|check| check.backend).unwrap_or(usual) {
            Backend::Auto if self.needs_ptx && !device.runs_ptx() => Ok(Backend::PtxEmulated),
            backend => backend.resolve(device),
        }
    }
}

/// With no types given, `add` means the device's, and `mulmod` the library's.
fn named_operations(name: &str, types: &[Type]) -> Result<Vec<Operation>, SetupError> {
    let at = |types: &[Type]| Vec::from_iter(types.iter().filter_map(|&ty| ops::find(name, ty)));
    let mut found = at(if types.is_empty() { &Type::OPERANDS } else { types });
    if types.is_empty() && found.len() > 1 {
        found.retain(|operation| operation.ty.is_native());
    }
    if found.is_empty() {
        let help =
            ops::help_for_unknown(name, &Type::OPERANDS).unwrap_or("`clarith list --operations` names them".into());
        return Err(SetupError::Unfit(format!("no operation {} here; {help}", quoted(name))));
    }
    Ok(found)
}

//! Generated tests: of the device's own operations, of the library, or of a user's function.

mod check;
mod exhaustive;
mod program;
mod supply;
mod trial;

use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_core::harness::{Author, Form, Shape, Subject};
use clarith_core::includes::IncludePath;
use clarith_core::ops::{self, Operation};
use clarith_core::value::{Bits, Type};
use clarith_text::quoted;

pub use check::{Check, joined_files};
pub(crate) use program::{programs, run};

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
    count: u64,
    exhaustive: bool,
    _include_path: IncludePath,
}

impl Sweep {
    fn new(subject: Subject, extent: &Extent, include_path: IncludePath) -> Self {
        let (usual_shapes, usual_count) = match subject.author {
            Author::User => (&Shape::FOR_USERS[..], CHECK_COUNT),
            _ => (&Shape::ALL[..], SWEEP_COUNT),
        };
        let wanted = if extent.shapes.is_empty() { usual_shapes } else { &extent.shapes };
        let cost = subject.formula.operations().map(|(operation, _)| operation.cost).max().unwrap_or(1);
        Self {
            shapes: Shape::ALL
                .into_iter()
                .filter(|shape| wanted.contains(shape) && !shape.variants(&subject).is_empty())
                .collect(),
            subject: subject.into(),
            count: extent.count.unwrap_or(usual_count / cost),
            exhaustive: extent.exhaustive,
            _include_path: include_path,
        }
    }

    /// Sweeps of the named operations at the named types. Without names, the device's own
    /// operations are meant, and for `u256` the library's. A `modulus` is fixed at build time.
    pub fn of_operations(
        names: &[String],
        types: &[Type],
        backend: Backend,
        modulus: Option<Bits>,
        extent: &Extent,
    ) -> Result<Vec<Self>, SetupError> {
        let subject = |operation| Subject::of(operation, backend, modulus);
        let runs_as_asked =
            |it: &Operation| backend != Backend::Lanes || !it.ty.is_big() || subject(*it).form == Form::Lanes;
        let mut operations: Vec<Operation> = Vec::new();
        for name in names {
            let named = named_operations(name, types)?;
            if !named.iter().all(runs_as_asked) {
                return Err(SetupError::Unfit(format!("the lanes back end has no {}", quoted(name))));
            }
            operations.extend(named.into_iter().filter(|it| !operations.contains(it)).collect::<Vec<_>>());
        }
        if names.is_empty() {
            let is_meant = |ty: &Type| if types.is_empty() { !ty.is_big() } else { types.contains(ty) };
            let all = Type::OPERANDS.into_iter().filter(is_meant).flat_map(ops::of_type).filter(runs_as_asked);
            operations
                .extend(all.filter(|it| (it.ty.is_big() || it.header.is_none()) && subject(*it).modulus == modulus));
        }
        let sweeps =
            operations.into_iter().map(|operation| Self::new(subject(operation), extent, IncludePath::default()));
        Ok(sweeps.filter(|sweep| !sweep.shapes.is_empty()).collect())
    }

    pub fn suite(&self) -> &'static str {
        if self.subject.author == Author::User { "check" } else { "sweep" }
    }

    /// `mod char scalar`.
    pub fn case_name(&self, index: usize) -> String {
        format!("{} {} {}", self.subject.name(), self.subject.ty, self.shapes[index])
    }
}

/// With no types given, `add` means the device's, and `mulmod` the library's.
fn named_operations(name: &str, types: &[Type]) -> Result<Vec<Operation>, SetupError> {
    let at = |types: &[Type]| Vec::from_iter(types.iter().filter_map(|&ty| ops::find(name, ty)));
    let mut found = at(if types.is_empty() { &Type::OPERANDS } else { types });
    if types.is_empty() && found.len() > 1 {
        found.retain(|operation| !operation.ty.is_big());
    }
    if found.is_empty() {
        let help =
            ops::help_for_unknown(name, &Type::OPERANDS).unwrap_or("`clarith list --operations` names them".into());
        return Err(SetupError::Unfit(format!("no operation {} here; {help}", quoted(name))));
    }
    Ok(found)
}

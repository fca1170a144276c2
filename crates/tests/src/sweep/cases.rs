//! A sweep: one function to test, in several shapes, each of which is a case.

use std::path::PathBuf;
use std::sync::Arc;

use clarith_arith::{Batch, Oracle, Type};
use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_ptx::WARP_SIZE;
use clarith_text::grouped;
use strum::VariantArray;

use super::budget::Budget;
use super::shared_kernel::SharedKernel;
use crate::check::{Check, read_operands};
use crate::harness::{Author, Shape, Subject, Variant};
use crate::options::{CaseOptions, RawFlags, SetupError, invalid};
use crate::report::{CaseResult, SourceLine};

/// The operands in each case of an operation that costs as much as a sum.
const SWEEP_COUNT: u64 = 1 << 14;
const CHECK_COUNT: u64 = 1 << 16;

/// One subject in some shapes. Each shape is a case.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub subject: Arc<Subject>,
    pub shapes: Vec<Shape>,
    /// What the user asked for, if this is their function.
    pub(crate) check: Option<Check>,
    pub(crate) budget: Budget,
    /// How hard to search inside the function. `None` if a search is no part of it.
    pub(crate) effort: Option<u32>,
    /// The user's own tuples, which every case tries first.
    pub(crate) given: Option<Batch>,
    /// What limits the verdict of each case.
    pub(crate) notes: Vec<String>,
}

impl Sweep {
    pub(super) fn new(subject: Subject, options: &CaseOptions) -> Self {
        let in_field_only = subject
            .formula()
            .operations()
            .any(|(operation, _)| operation.needs_field() || operation.extension.is_some());
        let is_large =
            subject.spec.contract.points.is_some() || in_field_only || !Type::OPERANDS.contains(&subject.ty());
        let (usual_shapes, usual_count) = match subject.author {
            // Each further shape would compile a large function again.
            Author::Library if is_large => (&[Shape::Scalar, Shape::Loop][..], SWEEP_COUNT),
            Author::User => (&Shape::FOR_USERS[..], CHECK_COUNT),
            _ => (Shape::VARIANTS, SWEEP_COUNT),
        };
        let wanted = if options.shapes.is_empty() { usual_shapes } else { &options.shapes };
        let count = options.count.unwrap_or(Budget::scaled(usual_count, &subject.spec).count);
        Self {
            shapes: Shape::VARIANTS
                .iter()
                .copied()
                .filter(|it| wanted.contains(it) && it.applies_to(&subject))
                .collect(),
            subject: subject.into(),
            check: None,
            effort: None,
            given: None,
            notes: Vec::new(),
            budget: Budget { count, is_exhaustive: options.exhaustive },
        }
    }

    /// A sweep for each type of the check that `flags` describe.
    pub fn of_check_flags(flags: &RawFlags, files: Vec<PathBuf>) -> Result<Vec<Self>, SetupError> {
        let check = Check::parse(flags, files)?;
        check.types().into_iter().map(|ty| Self::of_check(Check { ty, ..check.clone() })).collect()
    }

    pub(super) fn of_check(check: Check) -> Result<Self, SetupError> {
        let mut sweep = Self::new(check.subject()?, &check.cases);
        if sweep.shapes.is_empty() {
            return invalid("none of those shapes applies to this function");
        }
        // A shape that was asked for and does not apply is still a case, which is skipped.
        sweep.shapes.extend(&check.cases.shapes);
        sweep.shapes.sort_unstable();
        sweep.shapes.dedup();
        if sweep.shapes.iter().any(|it| matches!(it, Shape::Vector | Shape::Overloads) && it.applies_to(&sweep.subject))
        {
            check.spec_of(true)?;
        }
        if check.cases.count.is_none() && (sweep.subject.ty().bits() > 320 || check.curve.is_some()) {
            let count = grouped(&sweep.budget.count.to_string(), 3);
            sweep.notes.push(format!("the count is scaled to the cost, at {count} for each case; --count sets it"));
        }
        let oracle = Oracle::new(sweep.subject.spec.clone());
        let given = check.operands.as_deref().map(|path| read_operands(path, &oracle)).transpose()?;
        Ok(Self { effort: check.effort.or(Some(1)), check: Some(check), given, ..sweep })
    }

    /// The same check, with a search that goes on to work at one line alone, and the case that does the search.
    pub fn searching_harder(&self, line: SourceLine) -> Option<(Self, usize)> {
        let mut check = self.check.clone()?;
        check.aims.push(line);
        Some((Self { check: Some(check), ..self.clone() }, self.shapes.iter().position(|&it| it == self.main_shape())?))
    }

    /// Adds a `remark` to a check's name, to tell it from another of that name.
    pub fn qualify_name(&mut self, remark: &str) {
        let own = self.subject.formula().name();
        self.check
            .iter_mut()
            .for_each(|check| check.name = Some(format!("{} ({remark})", check.name.as_deref().unwrap_or(own))));
    }

    /// The case of a check that the search and the other aids of the simulator serve: the first that can take any operands.
    pub(crate) fn main_shape(&self) -> Shape {
        let is_whole = |shape: &&Shape| shape.variants(&self.subject, 0).first().is_some_and(Variant::has_whole_domain);
        *self.shapes.iter().find(is_whole).unwrap_or(&self.shapes[0])
    }

    /// The budget of a case on a device. The simulator takes some fifty times as long on a build without optimisation.
    pub(crate) fn budget_on(&self, device: &Device, shape: Shape) -> Budget {
        const SLOWDOWN: u64 = 32;
        let is_default = self.check.as_ref().is_some_and(|check| check.cases.count.is_none());
        match is_default && device.is_simulator() && shape == Shape::Unoptimised && !self.subject.ty().is_native() {
            true => Budget { count: (self.budget.count / SLOWDOWN).max(WARP_SIZE as u64), ..self.budget },
            false => self.budget,
        }
    }

    /// The program that a case shares with others. A long case is worth a program of its own.
    pub(crate) fn shared_kernel(&self, index: usize) -> Option<SharedKernel> {
        SharedKernel::of(&self.subject, self.shapes[index]).filter(|_| !self.budget.is_long())
    }

    /// The user's files, if it is a check.
    pub fn files(&self) -> &[PathBuf] {
        self.check.as_ref().map_or(&[], |check| &check.files)
    }

    pub fn operands_file(&self) -> Option<&PathBuf> {
        self.check.as_ref()?.operands.as_ref()
    }

    /// The start of its cases' names, such as `mod char`.
    pub fn name(&self) -> String {
        let name = self.check.as_ref().and_then(|check| check.name.as_deref()).unwrap_or(self.subject.formula().name());
        let curve = self.subject.spec.contract.points.as_ref().map(|points| points.curve.name);
        let extension = self.subject.formula().plain_operation().and_then(|it| it.extension).map(|it| it.name);
        match curve.or(extension).filter(|_| self.check.is_none()) {
            Some(structure) => format!("{name} {structure}"),
            None => format!(
                "{name} {}",
                self.check.as_ref().map(|it| it.ty).filter(|it| it.is_small_float()).unwrap_or(self.subject.ty())
            ),
        }
    }

    pub fn suite(&self) -> &'static str {
        match &self.check {
            Some(Check { embedded: Some(_), .. }) => crate::suite::DEMONSTRATION,
            Some(_) => CaseResult::CHECK_SUITE,
            None => CaseResult::SWEEP_SUITE,
        }
    }

    /// Such as `mod char scalar`.
    pub fn case_name(&self, index: usize) -> String {
        format!("{} {}", self.name(), self.shapes[index])
    }

    /// The back end that a check asks for in place of the run's.
    pub(crate) fn own_backend(&self) -> Option<Backend> {
        self.check.as_ref()?.build.backend
    }
}

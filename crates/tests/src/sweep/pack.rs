//! The programs that a driver's own operations share, since compiling has a large fixed cost.
//!
//! What a pack holds does not depend on which of its cases are to run. So a case meets the same
//! kernel alone, among others and in a shard.

use clarith_arith::Type;
use clarith_arith::ops::{self, Operation};
use clarith_core::backend::Backend;
use strum::VariantArray;

use crate::harness::{Author, Shape, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Plain,
    /// These change with the seed, and would keep the others out of every cache.
    Literal,
    Unoptimised,
}

impl Kind {
    fn of(shape: Shape) -> Self {
        match shape {
            Shape::Literal => Self::Literal,
            Shape::Unoptimised => Self::Unoptimised,
            _ => Self::Plain,
        }
    }

    /// About two hundred test calls. Without optimisation each work-item sets up the variables of them
    /// all, which a simulator feels.
    fn operations_in_pack(self) -> usize {
        match self {
            Self::Plain => 10,
            Self::Literal => 20,
            Self::Unoptimised => 15,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedKernel {
    kind: Kind,
    ty: Type,
    has_floats: bool,
    number: usize,
}

/// Those of OpenCL C 2.0 need an option of their own.
fn packed_operations(ty: Type, has_floats: bool) -> impl Iterator<Item = Operation> {
    ops::of_type(ty).filter(move |operation| {
        operation.function().is_some() == has_floats
            && !operation.is_in_library
            && clarith_lang::opencl::operations::first_version(*operation) < 20
    })
}

impl SharedKernel {
    pub fn of(subject: &Subject, shape: Shape) -> Option<Self> {
        let operation = subject.formula().plain_operation().filter(|_| subject.author == Author::Driver)?;
        let (kind, ty, has_floats) = (Kind::of(shape), operation.ty, operation.function().is_some());
        let position = packed_operations(ty, has_floats).position(|it| it == operation)?;
        Some(Self { kind, ty, has_floats, number: position / kind.operations_in_pack() })
    }

    /// Whether it holds literals of a type that C does not promote.
    pub fn has_wide_literals(self) -> bool {
        self.kind == Kind::Literal && !self.has_floats && self.ty.bits() >= 32
    }

    /// Each of its operations, with its shapes.
    pub fn members(self) -> impl Iterator<Item = (Subject, Vec<Shape>)> {
        let shapes = Vec::from_iter(Shape::VARIANTS.iter().copied().filter(|&shape| Kind::of(shape) == self.kind));
        let size = self.kind.operations_in_pack();
        let operations = packed_operations(self.ty, self.has_floats).skip(self.number * size).take(size);
        operations.map(move |operation| (Subject::of(operation, Backend::Auto), shapes.clone()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::harness::MAX_INVOCATIONS;

    use super::*;
    use crate::sweep::SweepOptions;

    #[test]
    fn every_pack_fits_a_kernel() {
        let sweeps =
            SweepOptions { operations: vec!["all".into()], ..Default::default() }.sweeps(Backend::Auto).unwrap();
        let packs = sweeps.iter().flat_map(|sweep| (0..sweep.shapes.len()).filter_map(|case| sweep.pack(case)));
        for pack in BTreeSet::from_iter(packs) {
            let variants = |(subject, shapes): (Subject, Vec<Shape>)| {
                shapes.iter().map(|shape| shape.variants(&subject, 1).len()).sum::<usize>()
            };
            assert!((1..MAX_INVOCATIONS).contains(&pack.members().map(variants).sum()), "{pack:?}");
        }
    }
}

//! The kernels that a driver's own operations share, since each compilation has a large fixed cost, and PoCL
//! compiles each kernel apart.
//!
//! What a shared kernel holds does not depend on which of its cases are to run. So a case meets the same kernel alone,
//! among others and in a shard.

use clarith_arith::Type;
use clarith_arith::ops::Operation;
use clarith_core::backend::Backend;
use clarith_lang::Language;
use strum::VariantArray;

use crate::harness::{Author, Shape, Subject};

/// The shapes that can share a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ShapeGroup {
    Plain,
    /// Literals change with the seed, so a kernel that has them is never found in a cache.
    Literal,
    Unoptimised,
}

impl ShapeGroup {
    fn of(shape: Shape) -> Self {
        match shape {
            Shape::Literal => Self::Literal,
            Shape::Unoptimised => Self::Unoptimised,
            _ => Self::Plain,
        }
    }

    /// About two hundred test calls. Without optimisation each work-item sets up the variables of them
    /// all, which slows Oclgrind down.
    fn operations_per_kernel(self) -> usize {
        match self {
            Self::Plain => 10,
            Self::Literal => 20,
            Self::Unoptimised => 15,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedKernel {
    language: Language,
    kind: ShapeGroup,
    ty: Type,
    has_floats: bool,
    number: usize,
}

/// The operations of OpenCL C 2.0 are left out, since they need a build option of their own.
fn shareable_operations(language: Language, ty: Type, has_floats: bool) -> impl Iterator<Item = Operation> {
    language.operations(ty).into_iter().filter(move |operation| {
        operation.function().is_some() == has_floats
            && !operation.is_in_library
            && clarith_lang::opencl::operations::first_version(*operation) < 20
    })
}

impl SharedKernel {
    pub fn of(subject: &Subject, shape: Shape) -> Option<Self> {
        let operation = subject.formula().plain_operation().filter(|_| subject.author == Author::Driver)?;
        let (kind, ty, has_floats) = (ShapeGroup::of(shape), operation.ty, operation.function().is_some());
        let language = subject.language();
        let position = shareable_operations(language, ty, has_floats).position(|it| it == operation)?;
        Some(Self { language, kind, ty, has_floats, number: position / kind.operations_per_kernel() })
    }

    /// Whether it holds literals of a type that C does not promote.
    pub fn has_wide_literals(self) -> bool {
        self.kind == ShapeGroup::Literal && !self.has_floats && self.ty.bits() >= 32
    }

    /// Each of its operations, with its shapes.
    pub fn members(self) -> impl Iterator<Item = (Subject, Vec<Shape>)> {
        let shapes =
            Vec::from_iter(Shape::VARIANTS.iter().copied().filter(|&shape| ShapeGroup::of(shape) == self.kind));
        let size = self.kind.operations_per_kernel();
        let operations =
            shareable_operations(self.language, self.ty, self.has_floats).skip(self.number * size).take(size);
        operations.filter_map(move |it| Some((Subject::in_language(it, self.language, Backend::Auto)?, shapes.clone())))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::harness::MAX_INVOCATIONS;

    use super::*;
    use crate::sweep::SweepOptions;

    #[test]
    fn no_shared_kernel_has_too_many_test_calls() {
        let sweeps =
            SweepOptions { operations: vec!["all".into()], ..Default::default() }.sweeps(Backend::Auto).unwrap();
        let shared_kernels =
            sweeps.iter().flat_map(|sweep| (0..sweep.shapes.len()).filter_map(|case| sweep.shared_kernel(case)));
        for shared_kernel in BTreeSet::from_iter(shared_kernels) {
            let variants = |(subject, shapes): (Subject, Vec<Shape>)| {
                shapes.iter().map(|shape| shape.variants(&subject, 1).len()).sum::<usize>()
            };
            assert!((1..MAX_INVOCATIONS).contains(&shared_kernel.members().map(variants).sum()), "{shared_kernel:?}");
        }
    }
}

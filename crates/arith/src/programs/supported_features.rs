//! What random programs may be made of: all that the device supports and the user has not left out.

use super::evaluate::WorkSize;
use crate::Type;
use crate::operands::Random;
use crate::ops::{Family, Notation, Operation};

/// Work-items in a launch.
const ITEMS: usize = 128;

const GROUPS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 64];

/// What a user may leave out of programs, since a driver is too slow or too wrong on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum OptionalFeature {
    Vectors,
    /// Branches, loops, arrays, structures and functions.
    Statements,
    WorkItems,
    /// Shuffles and votes.
    Warps,
    /// CUDA's intrinsics.
    Intrinsics,
    /// PTX's instructions, as inline `asm`.
    Asm,
}

impl OptionalFeature {
    pub(super) fn of(operation: Operation) -> Option<Self> {
        operation
            .is_only_in_cuda()
            .then(|| if operation.name.starts_with("ptx_") { Self::Asm } else { Self::Intrinsics })
    }
}

#[derive(Clone, Debug)]
pub struct SupportedFeatures {
    /// Promotions and indices bring `int` and `uint` into programs whatever these are.
    pub(super) types: Vec<Type>,
    pub(super) operations: Vec<Operation>,
    largest_group: usize,
    left_out: Vec<OptionalFeature>,
}

impl SupportedFeatures {
    /// `operations` are all that the device has. `None` if none is of the `types`.
    pub fn new(types: &[Type], largest_group: usize, operations: impl Iterator<Item = Operation>) -> Option<Self> {
        let is_usable = |operation: &Operation| {
            let is_expression = operation.notation != Notation::Increment;
            let is_cast = matches!(operation.family, Family::Conversion);
            let is_integer = [operation.ty, operation.result_type()].iter().all(|ty| Type::INTEGERS.contains(ty));
            is_integer && operation.function().is_none() && is_expression && !is_cast && !operation.is_in_library
        };
        let operations = Vec::from_iter(operations.filter(is_usable));
        let is_wanted = |ty: &Type| types.contains(ty) && operations.iter().any(|operation| operation.ty == *ty);
        let types = Vec::from_iter(Type::INTEGERS.into_iter().filter(is_wanted));
        // CUDA's vectors have no operators, and OpenCL C has no warps.
        let lacking = if operations.iter().any(Operation::is_only_in_cuda) {
            OptionalFeature::Vectors
        } else {
            OptionalFeature::Warps
        };
        (!types.is_empty()).then_some(Self { types, operations, largest_group, left_out: vec![lacking] })
    }

    pub fn without(mut self, features: &[OptionalFeature]) -> Self {
        self.operations.retain(|it| OptionalFeature::of(*it).is_none_or(|feature| !features.contains(&feature)));
        self.left_out.extend(features);
        self
    }

    /// Draws whether a batch has the feature: one in `odds` does, unless the user left it out.
    pub(super) fn draws(&self, feature: OptionalFeature, odds: usize, random: &mut Random) -> bool {
        random.one_in(odds) && !self.left_out.contains(&feature)
    }

    pub(super) fn draw_size(&self, random: &mut Random) -> WorkSize {
        WorkSize { items: ITEMS, group: random.pick(&GROUPS).min(self.largest_group) }
    }

    pub(super) fn operation(&self, name: &str, ty: Type) -> Option<Operation> {
        self.operations.iter().find(|operation| operation.ty == ty && operation.name == name).copied()
    }
}

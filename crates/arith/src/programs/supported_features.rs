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
    /// Kernels that hold every program's result until their end.
    Spills,
    /// Shuffles and votes.
    Warps,
    /// The operations on floats that have one exact answer.
    Floats,
    /// CUDA's intrinsics on integers.
    Intrinsics,
    /// PTX's instructions, as inline `asm`.
    Asm,
}

impl OptionalFeature {
    pub(super) fn of(operation: Operation) -> Option<Self> {
        match operation {
            _ if operation.name.starts_with("ptx_") => Some(Self::Asm),
            _ if operation.is_on_bits_of_floats() => Some(Self::Floats),
            _ => operation.is_only_in_cuda().then_some(Self::Intrinsics),
        }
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
        (!types.is_empty()).then_some(Self { types, operations, largest_group, left_out: vec![OptionalFeature::Warps] })
    }

    /// CUDA has warps, and its vectors have no operators.
    pub fn in_cuda(self) -> Self {
        Self { left_out: vec![OptionalFeature::Vectors], ..self }
    }

    pub fn without(mut self, features: &[OptionalFeature]) -> Self {
        let is_left_out = |it: &Operation| {
            OptionalFeature::of(*it).is_some_and(|feature| features.contains(&feature))
                || (it.is_on_bits_of_floats() && features.contains(&OptionalFeature::Floats))
        };
        self.operations.retain(|it| !is_left_out(it));
        self.left_out.extend(features);
        self
    }

    /// Draws whether a batch has the feature: one in `odds` does, unless the user left it out.
    pub(super) fn draws(&self, feature: OptionalFeature, odds: usize, random: &mut Random) -> bool {
        random.one_in(odds) && !self.left_out.contains(&feature)
    }

    pub(super) fn draw_size(&self, random: &mut Random) -> WorkSize {
        WorkSize {
            items: ITEMS,
            group: random.pick(&GROUPS).min(self.largest_group),
            holds_results: self.draws(OptionalFeature::Spills, 32, random),
        }
    }

    pub(super) fn operation(&self, name: &str, ty: Type) -> Option<Operation> {
        self.operations.iter().find(|operation| operation.ty == ty && operation.name == name).copied()
    }
}

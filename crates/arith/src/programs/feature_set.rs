//! What programs may be made of, and the part of that which one batch draws on.
//!
//! Each batch leaves most features out, so that those left meet each other often: see Groce and
//! others, "Swarm Testing", ISSTA 2012.

use strum::VariantArray;

use super::WorkSize;
use super::idioms::{IDIOMS, Idiom};
use crate::Type;
use crate::operands::Random;
use crate::ops::{self, Family, Notation, Operation};

/// Work-items in a launch.
const ITEMS: usize = 128;

const GROUPS: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 64];
const VECTOR_WIDTHS: [usize; 8] = [2, 2, 2, 3, 4, 4, 8, 16];

/// What a user may leave out of programs, since a driver is too slow or too wrong on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum OptionalFeature {
    Vectors,
    /// Branches, loops, arrays, structures and functions.
    Statements,
    WorkItems,
}

/// What a device has and its user asked for.
#[derive(Clone, Debug)]
pub struct SupportedFeatures {
    /// Promotions and indices bring `int` and `uint` into programs whatever these are.
    pub types: Vec<Type>,
    pub(super) operations: Vec<Operation>,
    largest_group: usize,
    left_out: Vec<OptionalFeature>,
}

impl SupportedFeatures {
    /// `None` if nothing is left.
    pub fn new(types: &[Type], largest_group: usize, is_supported: impl Fn(Operation) -> bool) -> Option<Self> {
        let is_usable = |operation: &Operation| {
            let is_expression = operation.notation != Notation::Increment;
            let is_cast = matches!(operation.family, Family::Conversion);
            let is_integer = [operation.ty, operation.result_type()].iter().all(|ty| Type::INTEGERS.contains(ty));
            is_integer
                && operation.function().is_none()
                && is_expression
                && !is_cast
                && !operation.is_in_library
                && is_supported(*operation)
        };
        let operations = Vec::from_iter(ops::all().filter(is_usable));
        let is_wanted = |ty: &Type| types.contains(ty) && operations.iter().any(|operation| operation.ty == *ty);
        let types = Vec::from_iter(Type::INTEGERS.into_iter().filter(is_wanted));
        (!types.is_empty()).then_some(Self { types, operations, largest_group, left_out: Vec::new() })
    }

    pub fn without(self, extras: &[OptionalFeature]) -> Self {
        Self { left_out: extras.into(), ..self }
    }

    /// Whether a mix has it: one in so many do, unless it is left out.
    fn draws(&self, extra: OptionalFeature, odds: usize, random: &mut Random) -> bool {
        random.one_in(odds) && !self.left_out.contains(&extra)
    }

    pub(super) fn draw_size(&self, random: &mut Random) -> WorkSize {
        WorkSize { items: ITEMS, group: random.pick(&GROUPS).min(self.largest_group) }
    }

    pub(super) fn operation(&self, name: &str, ty: Type) -> Option<Operation> {
        self.operations.iter().find(|operation| operation.ty == ty && operation.name == name).copied()
    }
}

/// A kind of inner node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Feature {
    Operation,
    Cast,
    Idiom,
    Choice,
    Lanes,
    Branch,
    Loop,
    Array,
    Struct,
    Function,
}

#[derive(Debug)]
pub(super) struct FeatureSet<'a> {
    pub(super) supported_features: &'a SupportedFeatures,
    pub(super) types: Vec<Type>,
    pub(super) widths: Vec<usize>,
    pub(super) operations: Vec<Operation>,
    pub(super) idioms: Vec<&'static Idiom>,
    /// The commoner ones are here several times.
    pub(super) features: Vec<Feature>,
    /// One leaf in so many is a literal.
    pub(super) literal_odds: usize,
    /// One node in so many repeats an earlier one.
    pub(super) sharing_odds: usize,
    pub(super) asks_work_item: bool,
}

/// Each with a chance of one in `odds`, and never none.
fn some_of<T: Clone>(all: &[T], odds: usize, random: &mut Random) -> Vec<T> {
    let some = Vec::from_iter(all.iter().filter(|_| random.one_in(odds)).cloned());
    if some.is_empty() { vec![random.pick(all)] } else { some }
}

impl<'a> FeatureSet<'a> {
    pub(super) fn draw(supported_features: &'a SupportedFeatures, random: &mut Random) -> Self {
        let widths = match supported_features.draws(OptionalFeature::Vectors, 5, random) {
            true => vec![1, random.pick(&VECTOR_WIDTHS), random.pick(&VECTOR_WIDTHS)],
            false => vec![1],
        };
        let types = some_of(&supported_features.types, random.pick(&[1, 2, 2, 4]), random);
        Self {
            operations: draw_operations(supported_features, &types, random),
            idioms: some_of(&Vec::from_iter(IDIOMS.iter()), random.pick(&[1, 4, 12]), random),
            features: draw_features(
                widths.len() > 1,
                supported_features.draws(OptionalFeature::Statements, 3, random),
                random,
            ),
            literal_odds: random.pick(&[2, 3, 5, 10]),
            sharing_odds: random.pick(&[4, 8, 32]),
            asks_work_item: supported_features.draws(OptionalFeature::WorkItems, 6, random),
            supported_features,
            types,
            widths,
        }
    }
}

fn draw_operations(supported_features: &SupportedFeatures, types: &[Type], random: &mut Random) -> Vec<Operation> {
    let takes_part = |operation: &&Operation| {
        let result = operation.result_type();
        let is_widened = result.bits() != operation.ty.bits();
        types.contains(&operation.ty) && (!is_widened || supported_features.types.contains(&result))
    };
    let usable = Vec::from_iter(supported_features.operations.iter().filter(takes_part).copied());
    let entries = Vec::from_iter(usable.chunk_by(|left, right| left.is_like(*right)));
    let (operators, functions): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry[0].is_operator());
    let operators = some_of(&operators, random.pick(&[1, 2, 3]), random);
    let functions = some_of(&functions, random.pick(&[1, 3, 3, 8, 30]), random);
    [operators, functions].concat().concat()
}

fn draw_features(has_vectors: bool, has_statements: bool, random: &mut Random) -> Vec<Feature> {
    let mut features = Vec::new();
    for &feature in Feature::VARIANTS {
        let weight = match feature {
            Feature::Operation => 12,
            Feature::Cast => random.pick(&[0, 2, 4]),
            Feature::Idiom => random.pick(&[0, 1, 3, 8]),
            Feature::Choice => random.pick(&[0, 1, 2]),
            Feature::Lanes if has_vectors => random.pick(&[1, 2, 4]),
            Feature::Lanes => 0,
            _ if has_statements => random.pick(&[0, 0, 1, 3]),
            _ => 0,
        };
        features.extend(std::iter::repeat_n(feature, weight));
    }
    features
}

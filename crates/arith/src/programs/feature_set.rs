//! The features that one batch of programs is made of: its types, operations, idioms and kinds of node.
//!
//! Each batch leaves most features out, so that those which remain meet each other often. See Groce and
//! others, "Swarm Testing", ISSTA 2012.

use strum::VariantArray;

use super::idioms::{IDIOMS, Idiom};
use super::supported_features::{OptionalFeature, SupportedFeatures};
use crate::Type;
use crate::operands::Random;
use crate::ops::Operation;

const VECTOR_WIDTHS: [usize; 8] = [2, 2, 2, 3, 4, 4, 8, 16];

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
    Warp,
}

#[derive(Debug)]
pub(super) struct FeatureSet<'a> {
    pub(super) supported: &'a SupportedFeatures,
    pub(super) types: Vec<Type>,
    pub(super) widths: Vec<usize>,
    pub(super) operations: Vec<Operation>,
    pub(super) idioms: Vec<&'static Idiom>,
    /// A feature is listed several times to make it likelier.
    pub(super) features: Vec<Feature>,
    /// One leaf in this many is a literal.
    pub(super) literal_odds: usize,
    /// One node in this many repeats an earlier one.
    pub(super) sharing_odds: usize,
    pub(super) uses_work_item_functions: bool,
}

/// Takes each item with a chance of one in `odds`, and always at least one.
fn some_of<T: Clone>(all: &[T], odds: usize, random: &mut Random) -> Vec<T> {
    let some = Vec::from_iter(all.iter().filter(|_| random.one_in(odds)).cloned());
    if some.is_empty() { vec![random.pick(all)] } else { some }
}

impl<'a> FeatureSet<'a> {
    pub(super) fn draw(supported: &'a SupportedFeatures, random: &mut Random) -> Self {
        let widths = match supported.draws(OptionalFeature::Vectors, 5, random) {
            true => vec![1, random.pick(&VECTOR_WIDTHS), random.pick(&VECTOR_WIDTHS)],
            false => vec![1],
        };
        let types = some_of(&supported.types, random.pick(&[1, 2, 2, 4]), random);
        let mut feature_set = Self {
            operations: draw_operations(supported, &types, random),
            idioms: some_of(&Vec::from_iter(IDIOMS.iter()), random.pick(&[1, 4, 12]), random),
            features: draw_features(widths.len() > 1, supported.draws(OptionalFeature::Statements, 3, random), random),
            literal_odds: random.pick(&[2, 3, 5, 10]),
            sharing_odds: random.pick(&[4, 8, 32]),
            uses_work_item_functions: supported.draws(OptionalFeature::WorkItems, 6, random),
            supported,
            types,
            widths,
        };
        if supported.draws(OptionalFeature::Warps, 8, random) {
            feature_set.features.extend([Feature::Warp; 3]);
        }
        feature_set
    }
}

fn draw_operations(supported: &SupportedFeatures, types: &[Type], random: &mut Random) -> Vec<Operation> {
    let is_usable = |operation: &&Operation| {
        let result = operation.result_type();
        let is_widened = result.bits() != operation.ty.bits();
        types.contains(&operation.ty) && (!is_widened || supported.types.contains(&result))
    };
    let usable = Vec::from_iter(supported.operations.iter().filter(is_usable).copied());
    let entries = Vec::from_iter(usable.chunk_by(|left, right| left.is_like(*right)));
    let (operators, functions): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry[0].is_operator());
    let operators = some_of(&operators, random.pick(&[1, 2, 3]), random);
    let mut chosen = operators;
    // CUDA has hundreds of operations of its own, which would crowd out the rest if all were drawn alike.
    for feature in [None, Some(OptionalFeature::Floats), Some(OptionalFeature::Intrinsics), Some(OptionalFeature::Asm)]
    {
        let of_kind = Vec::from_iter(functions.iter().copied().filter(|it| OptionalFeature::of(it[0]) == feature));
        if !of_kind.is_empty()
            && (feature.is_none() || random.one_in(if feature == Some(OptionalFeature::Floats) { 4 } else { 2 }))
        {
            let odds = if feature.is_none() { [1, 3, 3, 8, 30] } else { [4, 8, 16, 16, 32] };
            chosen.extend(some_of(&of_kind, random.pick(&odds), random));
        }
    }
    chosen.concat()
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
            Feature::Lanes | Feature::Warp => 0,
            _ if has_statements => random.pick(&[0, 0, 1, 3]),
            _ => 0,
        };
        features.extend(std::iter::repeat_n(feature, weight));
    }
    features
}

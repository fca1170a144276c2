//! Operands for a conversion to a narrow float: each of its numbers, each tie between two, and their neighbours.

use super::Random;
use crate::float::{Format, two_to};
use crate::{Column, Input, Spec, Type};

/// So many ties, spread over a format, are also missed by each single bit. Each comes with its neighbour, which rounds the other way.
const TIES_WITH_LONE_BITS: u64 = 16;

/// The formats of at most 16 bits that a spec converts to.
#[derive(Clone)]
pub struct NarrowFormats(Vec<Format>);

impl NarrowFormats {
    pub fn of(spec: &Spec) -> Option<Self> {
        let encoded = spec.formula.operations().filter_map(|(operation, _)| Some(operation.function()?.encoding()?.ty));
        // A call has no formula, so its integer result may be the code of any float as wide.
        let is_as_wide = |ty: &Type| {
            spec.formula.is_call()
                && (ty.bits() == spec.signature.result.bits() || spec.signature.result == Type::Float)
        };
        let mut types =
            Vec::from_iter(encoded.chain(Type::SMALL_FLOATS.into_iter().chain([Type::Half]).filter(is_as_wide)));
        types.retain(|ty| ty.bits() <= 16);
        types.sort_unstable();
        types.dedup();
        (!types.is_empty()).then(|| Self(types.into_iter().map(Format::of).collect()))
    }

    /// Every number and tie with both signs, and the floats of the `input` on either side of it. Some ties are also
    /// missed by one bit in every place, since a sticky bit may leave out any of them.
    pub fn all(&self, input: &Input) -> Column {
        let own = Format::of(input.ty);
        let sizes = self
            .0
            .iter()
            .flat_map(|&format| (0..=format.last_finite()).flat_map(move |code| number_and_tie(format, code)));
        let around = |value: f64| [-1, 0, 1].map(|step| own.at_rank(own.rank(own.nearest(value)) + step));
        let some_ties = self.0.iter().flat_map(|&format| {
            let last = format.last_finite();
            let codes = (0..TIES_WITH_LONE_BITS)
                .map(move |at| at * last / TIES_WITH_LONE_BITS)
                .flat_map(|code| [code, code + 1]);
            codes.map(move |code| number_and_tie(format, code)[1])
        });
        let with_lone_bits = |tie: f64| {
            let steps = (1..own.fraction_bits).flat_map(|bit| [1 << bit, -1 << bit]);
            steps.map(move |step| own.at_rank(own.rank(own.nearest(tie)) + step))
        };
        let both_signs = |size: f64| [size, -size];
        let words =
            sizes.flat_map(both_signs).flat_map(around).chain(some_ties.flat_map(both_signs).flat_map(with_lone_bits));
        Column::of_words(input.name, input.ty, Vec::from_iter(words).into_iter())
    }

    /// One of the numbers or ties, often the first or the last.
    pub fn any(&self, random: &mut Random) -> f64 {
        let format = random.pick(&self.0);
        let last = format.last_finite();
        let code = if random.one_in(4) { random.pick(&[0, 1, last]) } else { random.word() % (last + 1) };
        number_and_tie(format, code)[usize::from(!random.one_in(4))] * if random.one_in(2) { -1.0 } else { 1.0 }
    }
}

/// A code's number, and the tie above it. After the last code, that is where overflow starts.
fn number_and_tie(format: Format, code: u64) -> [f64; 2] {
    let number = format.value(code);
    [number, number + format.ulp(number.next_up()) * two_to(-1)]
}

//! The instructions through which the lanes of a warp exchange values: shuffles, votes, and products of matrices.
//!
//! A warp holds a matrix in quads of four lanes. Lane `t` of quad `g` has word `t` of row `g`.

use super::{Results, atomic};
use crate::instruction::{Collective, Format, MatrixProduct, Modes, Rounding, Shuffle, Type, Vote};
use crate::lanes::{Lanes, Mask, WARP_SIZE, fill, lanes_of, mask_of, ones};

/// `present` are the lanes that have given their `sources`. A lane that reads from any other gets its `rubbish`.
pub fn compute(
    collective: Collective,
    sources: &[Lanes],
    present: Mask,
    rubbish: impl Fn(usize) -> u64,
    results: &mut Results,
) {
    let (values, masks) = (&sources[0], &sources[sources.len() - 1]);
    let members = |lane: usize| masks[lane] as Mask & present;
    let [first, second, ..] = results;
    match collective {
        Collective::Shuffle(mode) => {
            for lane in 0..WARP_SIZE {
                let from = shuffle_source(mode, sources, present, lane);
                first[lane] = from.map_or_else(|| rubbish(lane) & ones(32), |from| values[from]);
                second[lane] = shuffled_lane(mode, lane, sources[1][lane], sources[2][lane]).is_some().into();
            }
        }
        Collective::Vote(vote) => {
            let votes = mask_of(values);
            fill(first, |lane| match (vote, votes & members(lane)) {
                (Vote::Ballot, ayes) => ayes.into(),
                (Vote::Any, ayes) => (ayes != 0).into(),
                (Vote::All, ayes) => (ayes == members(lane)).into(),
                (Vote::Uniform, ayes) => (ayes == 0 || ayes == members(lane)).into(),
            });
        }
        Collective::Match { needs_all } => {
            for lane in 0..WARP_SIZE {
                let alike = lanes_of(members(lane)).filter(|&other| values[other] == values[lane]);
                let alike: Mask = alike.map(|other| 1 << other).sum();
                second[lane] = (alike == members(lane)).into();
                first[lane] = if needs_all && alike != members(lane) { 0 } else { alike.into() };
            }
        }
        Collective::Reduce(op, ty) => fill(first, |lane| {
            let terms = lanes_of(members(lane)).map(|other| values[other]);
            terms
                .reduce(|so_far, value| atomic(op, ty, Modes::default(), so_far, [value, 0]))
                .unwrap_or_else(|| rubbish(lane) & ones(32))
        }),
        Collective::TransposeMatrix => *first = transposed(values),
        Collective::Sync
        | Collective::MultiplyMatrices(_)
        | Collective::LoadMatrices { .. }
        | Collective::StoreMatrices { .. } => {}
    }
}

/// The lane whose value `lane` gets from a shuffle. `None` if either of the two takes no part in it.
pub fn shuffle_source(mode: Shuffle, sources: &[Lanes], present: Mask, lane: usize) -> Option<usize> {
    let from = shuffled_lane(mode, lane, sources[1][lane], sources[2][lane]).unwrap_or(lane);
    let members = sources[3][lane] as Mask & present;
    (members >> from & members >> lane & 1 == 1).then_some(from)
}

/// The lane to read, or `None` if that is outside the lane's own segment. `control` holds the segment's mask above its bound.
fn shuffled_lane(mode: Shuffle, lane: usize, operand: u64, control: u64) -> Option<usize> {
    let (operand, bound, segment) = (operand as usize & 31, control as usize & 31, control as usize >> 8 & 31);
    let last = lane & segment | bound & !segment;
    let from = match mode {
        Shuffle::Up => return lane.checked_sub(operand).filter(|&from| from >= last),
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => lane & segment | operand & !segment,
    };
    (from <= last).then_some(from)
}

/// Transposes a matrix of 8 × 8 halves.
pub fn transposed(matrix: &Lanes) -> Lanes {
    let half = |row: usize, column: usize| matrix[4 * row + column / 2] >> (16 * (column % 2)) & 0xffff;
    std::array::from_fn(|lane| half(2 * (lane % 4), lane / 4) | half(2 * (lane % 4) + 1, lane / 4) << 16)
}

impl MatrixProduct {
    /// The row of A and the column of B for one of a lane's four sums. It has two columns of two rows.
    pub(crate) fn row_and_column(lane: usize, sum: usize) -> (usize, usize) {
        (lane / 4 + 8 * (sum / 2), 2 * (lane % 4) + sum % 2)
    }

    /// The source and the lane that hold a word of A's row.
    pub(crate) fn word_of_a(row: usize, word: usize) -> (usize, usize) {
        (2 * (word / 4) + row / 8, 4 * (row % 8) + word % 4)
    }

    pub(crate) fn word_of_b(self, column: usize, word: usize) -> (usize, usize) {
        (self.words / 2 + word / 4, 4 * column + word % 4)
    }

    pub(crate) fn first_addend(self) -> usize {
        self.words / 2 + self.words / 4
    }

    /// PTX leaves open how a sum of floats is rounded. Here it is made in doubles, and rounded once. With another
    /// `rounding` than to nearest, it first moves that way by as much as cards lose, which drop the terms' low bits.
    pub(crate) fn compute(self, sources: &[Lanes], rounding: Rounding, results: &mut Results) {
        let per_word = (32 / self.factors[0].bits) as usize;
        let elements = |ty: Type, word_at: &dyn Fn(usize) -> (usize, usize)| {
            let element = |at: usize| {
                let (source, lane) = word_at(at / per_word);
                let bits = sources[source][lane] >> ((at % per_word) as u32 * ty.bits) & ones(ty.bits);
                ty.format().map_or_else(
                    || ty.number(bits) as f64,
                    |format| format.to_double(bits >> (ty.bits - format.bits())),
                )
            };
            Vec::from_iter((0..self.words * per_word).map(element))
        };
        let rows: [_; 16] = std::array::from_fn(|row| elements(self.factors[0], &|word| Self::word_of_a(row, word)));
        let columns: [_; 8] =
            std::array::from_fn(|column| elements(self.factors[1], &|word| self.word_of_b(column, word)));
        let sums_in_word = (32 / self.sum.bits) as usize;
        for (lane, sum) in (0..WARP_SIZE).flat_map(|lane| (0..4).map(move |sum| (lane, sum))) {
            let ((row, column), register) = (Self::row_and_column(lane, sum), sum / sums_in_word);
            let shift = (sum % sums_in_word) as u32 * self.sum.bits;
            let addend = sources[self.first_addend() + register][lane] >> shift & ones(self.sum.bits);
            let products = rows[row].iter().zip(&columns[column]).map(|(a, b)| a * b);
            results[register][lane] |= self.sum_of(products, addend, rounding) << shift;
        }
    }

    fn sum_of(self, products: impl Iterator<Item = f64> + Clone, addend: u64, rounding: Rounding) -> u64 {
        let Some(format) = self.sum.format() else {
            let sum = products.sum::<f64>() as i128 + self.sum.number(addend);
            return if self.saturates { self.sum.saturated(sum) } else { sum as u64 & ones(32) };
        };
        let terms = products.chain([format.to_double(addend)]);
        // Sums of 8-bit floats keep only about 13 bits.
        let loss = || terms.clone().map(f64::abs).sum::<f64>() * if self.factors[0].bits == 8 { 1e-4 } else { 1e-7 };
        let sum = match rounding {
            Rounding::Up => terms.clone().sum::<f64>() + loss(),
            Rounding::Down => terms.clone().sum::<f64>() - loss(),
            _ => terms.sum(),
        };
        format.encode(Format::F64.decode(sum.to_bits()), rounding)
    }
}

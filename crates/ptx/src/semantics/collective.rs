//! The instructions through which the lanes of a warp exchange values: shuffles, votes, and products of matrices.
//!
//! A warp holds a matrix in quads of four lanes. Lane `t` of quad `g` has word `t` of row `g`.

use super::bits::element;
use super::{Results, atomic};
use crate::instruction::{Collective, Kind, Shuffle, Type, Vote};
use crate::lanes::{Lanes, Mask, WARP_SIZE, fill, lanes_of, mask_of, ones};

/// `present` are the lanes that have given their `sources`. A value from any other lane is `rubbish`.
pub fn compute(collective: Collective, sources: &[Lanes], present: Mask, rubbish: u64, results: &mut Results) {
    let (values, masks) = (&sources[0], &sources[sources.len() - 1]);
    let members = |lane: usize| masks[lane] as Mask & present;
    let [first, second, ..] = results;
    match collective {
        Collective::Shuffle(mode) => {
            for lane in 0..WARP_SIZE {
                let from = shuffled_lane(mode, lane, sources[1][lane], sources[2][lane]);
                let is_defined = members(lane) >> from.unwrap_or(lane) & members(lane) >> lane & 1 == 1;
                first[lane] = if is_defined { values[from.unwrap_or(lane)] } else { rubbish & ones(32) };
                second[lane] = from.is_some().into();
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
            terms.reduce(|so_far, value| atomic(op, ty, false, so_far, [value, 0])).unwrap_or(rubbish & ones(32))
        }),
        Collective::TransposeMatrix => *first = transposed(values),
        Collective::MultiplyMatrices { depth, are_signed, saturates } => {
            multiply(depth, are_signed, saturates, sources, results);
        }
        Collective::Sync | Collective::LoadMatrices { .. } | Collective::StoreMatrices { .. } => {}
    }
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

/// A × B + C, where A has 16 rows of `depth` bytes, and B has 8 columns. A lane gets two columns of two rows.
fn multiply(depth: usize, are_signed: [bool; 2], saturates: bool, sources: &[Lanes], results: &mut Results) {
    let (a, rest) = sources.split_at(depth / 8);
    let (b, c) = rest.split_at(depth / 16);
    let sum_type = Type::scalar(Kind::Signed, 32);
    let dot = |x: u64, y: u64| {
        (0..4).map(|at| element(x, at, 8, are_signed[0]) as i64 * element(y, at, 8, are_signed[1]) as i64).sum()
    };
    for (index, result) in results.iter_mut().enumerate() {
        fill(result, |lane| {
            let (quad, column) = (lane / 4, 2 * (lane % 4) + index % 2);
            let of_word = |word: usize| {
                dot(a[2 * (word / 4) + index / 2][4 * quad + word % 4], b[word / 4][4 * column + word % 4])
            };
            let sum = i128::from((0..depth / 4).map::<i64, _>(of_word).sum::<i64>()) + sum_type.number(c[index][lane]);
            if saturates { sum_type.saturated(sum) } else { sum as u64 & ones(32) }
        });
    }
}

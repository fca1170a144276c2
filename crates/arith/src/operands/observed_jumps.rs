//! Finds the jumps of a function that has no formula, and can only be called.
//!
//! A quotient or a rounded float is constant between its jumps, and a remainder rises by 1. So near any operand the results
//! lie on a straight line, and a bisection finds where they leave it. If two functions jump at different operands, they
//! disagree on one side of that jump.

use std::collections::HashSet;

use super::Random;
use super::conditions::rows_where;
use super::congruences::least_solution;
use super::jumps::{bisect, ranks, set_ranks};
use crate::number::{BitTest, UnsignedAbs, power_of_two, wrapped};
use crate::{Batch, IBig, Input};

/// How often operands are drawn between the known ones, to find results that none of them has.
const SPREADING_ROUNDS: usize = 6;

/// Bisections run side by side in groups of this size, so that a slow function still finishes some.
const GROUP_SIZE: usize = 64;

/// A shorter result would be matched by any constant.
const LEAST_RESULT_BITS: usize = 8;

/// `function` gives the results of a batch, or `None` if it cannot or its budget is spent.
pub struct JumpObserver<'a, F> {
    pub input: &'a Input,
    pub function: F,
}

impl<F: FnMut(&Batch) -> Option<Batch>> JumpObserver<'_, F> {
    /// Tuples beside as many as `wanted` jumps, between values that the input has in the `seeds`. Some may not be legal.
    pub fn beside_jumps(&mut self, seeds: Batch, wanted: usize, random: &mut Random) -> Vec<Batch> {
        let starts = self.spread(seeds, wanted, random).unwrap_or_default();
        let mut rows = Vec::from_iter(0..starts.rows());
        rows.sort_by_cached_key(|_| random.word());
        rows.chunks(GROUP_SIZE).filter_map(|group| self.follow_lines(starts.select(group), random)).collect()
    }

    /// For a function that multiplies by one of its `constants` and shifts, the greatest operands at which that product is ever
    /// nearer to a jump. A ratio in fixed point has countless jumps, and if it has too few bits, only those come early or late.
    pub fn nearest_to_jumps(&mut self, seeds: &Batch, constants: impl Iterator<Item = u64>) -> Option<Batch> {
        let (row, greatest) = ranks(seeds, self.input).into_iter().enumerate().max_by_key(|(_, it)| it.clone())?;
        let results = (self.function)(&seeds.select(&[row]))?;
        let result =
            results.columns.first().filter(|it| !it.ty.is_float() && !self.input.ty.is_float())?.value(0).number();
        let mut operands = Vec::new();
        for factor in constants.map(IBig::from).filter(|_| result.bit_len() > LEAST_RESULT_BITS) {
            let product = &factor * &greatest;
            let gives_result = |&shift: &usize| ((&product >> shift) - &result).unsigned_abs() < 2_u8.into();
            let longer_by = product.bit_len().saturating_sub(result.bit_len());
            let Some(shift) = (longer_by.max(2) - 1..=longer_by + 1).find(gives_result) else { continue };
            let radix = power_of_two(shift);
            for (addend, side) in [IBig::ZERO, &radix >> 1].iter().flat_map(|addend| [(addend, 1), (addend, -1)]) {
                let (step, start) = (wrapped(&factor * -side, shift), (&product + addend) * side - u8::from(side < 0));
                let distances =
                    (0..shift).rev().map_while(|bits| least_solution(&step, &start, &radix, &power_of_two(bits)));
                operands.extend(distances.map(|distance| &greatest - distance).take_while(|it| *it > IBig::ZERO));
            }
        }
        let mut tuples = seeds.select(&vec![row; operands.len()]);
        set_ranks(&mut tuples, self.input, operands);
        Some(tuples)
    }

    /// Most floats are tiny, and round to the same integer. So after the first quarter, a start needs results of its own.
    fn spread(&mut self, mut candidates: Batch, wanted: usize, random: &mut Random) -> Option<Batch> {
        let mut starts = candidates.select(&Vec::from_iter(0..candidates.rows().min(wanted / 4)));
        let (mut distinct, mut seen) = (candidates.select(&[]), HashSet::new());
        for _ in 0..=SPREADING_ROUNDS {
            let are_new = (self.function)(&candidates)?.fingerprints().into_iter().map(|it| seen.insert(it));
            let mut new_rows = rows_where(are_new, true);
            new_rows.truncate(wanted - starts.rows() - distinct.rows());
            distinct.append(candidates.select(&new_rows));
            if starts.rows() + distinct.rows() == wanted {
                break;
            }
            candidates = distinct.select(&Vec::from_iter((0..wanted).map(|_| random.below(distinct.rows()))));
            let known = ranks(&candidates, self.input);
            let between = |own: &IBig| own + (((random.pick(&known) - own) * random.bits(64)) >> 64_usize);
            set_ranks(&mut candidates, self.input, known.iter().map(between));
        }
        starts.append(distinct);
        Some(starts)
    }

    /// Follows the line of each start towards the operand of another.
    fn follow_lines(&mut self, starts: Batch, random: &mut Random) -> Option<Batch> {
        let (input, near) = (self.input, ranks(&starts, self.input));
        let far = Vec::from_iter(near.iter().map(|_| random.pick(&near)));
        let moved = |to: Vec<IBig>| {
            let mut batch = starts.clone();
            set_ranks(&mut batch, input, to);
            batch
        };
        let after =
            |steps: u8| moved(near.iter().zip(&far).map(|(it, far)| it + (far - it).signum() * steps).collect());
        let [first, second] = [(self.function)(&starts)?, (self.function)(&after(1))?];
        let mut are_on_line = |batch: &Batch, rows: &[usize]| {
            let (results, at) = ((self.function)(batch)?, ranks(batch, input));
            let is_on_line = |(position, &row): (usize, &usize)| {
                let distance = (&at[position] - &near[row]) * (&far[row] - &near[row]).signum();
                results.columns.iter().all(|column| {
                    let [start, next] = [&first, &second].map(|it| it[column.name].value(row).number());
                    let off_line = column.value(position).number() - &start - (next - start) * &distance;
                    wrapped(off_line, column.ty.bits()).is_zero()
                })
            };
            Some(Vec::from_iter(rows.iter().enumerate().map(is_on_line)))
        };

        let all = Vec::from_iter(0..starts.rows());
        let (begin_on_line, end_on_line) = (are_on_line(&after(2), &all)?, are_on_line(&moved(far.clone()), &all)?);
        let rows = Vec::from_iter(all.into_iter().filter(|&row| begin_on_line[row] && !end_on_line[row]));
        let ends = rows.iter().map(|&row| far[row].clone()).collect();
        bisect(input, starts.select(&rows), ends, |batch| are_on_line(batch, &rows))
    }
}

//! Changes drawn operands so that they meet a `--where` condition that chance seldom meets.
//!
//! Drawn operands meet `a % 1000003 == 0` only at zero, and a function that is tried there alone has not been tested.
//! So for each comparison that fails, the solver picks a value that one side should have, and works back from that
//! value to one operand.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::uniform::uniform_column;
use super::{Random, inverse_values, unreduced};
use crate::expr::{Comparison, Condition};
use crate::float::{self, Format};
use crate::number::{BitTest, UnsignedAbs, low_word};
use crate::{Batch, Column, IBig, Input, Signature, Spec, Type, Value};

/// The solver is used if uniform operands meet the condition less often than once in so many.
const NARROW: usize = 8;
pub const SAMPLE: usize = 256;

/// Meeting one comparison may break another, so the solver makes several passes.
const ROUNDS: usize = 4;

/// So many rows share one choice of comparison and operand, so that they can be evaluated as a batch.
const ROWS_PER_CHOICE: usize = 64;

#[derive(Clone)]
pub struct ConditionSolver {
    condition: Condition,
    constants: Vec<Value>,
    /// Whether it mostly chooses the first value past a limit.
    stays_near: bool,
}

/// Comparisons that together make the condition true, or false if `is_negated`. Given the number of alternatives of an
/// `||`, `choose` picks one. If it returns `None`, the comparisons of all alternatives are listed.
pub fn goals(
    condition: &Condition,
    is_negated: bool,
    choose: &mut dyn FnMut(usize) -> Option<usize>,
) -> Vec<Comparison> {
    match condition {
        Condition::Not(part) => goals(part, !is_negated, choose),
        Condition::Compare(comparison) => {
            let ways = [Less, Equal, Greater].into_iter().filter(|way| comparison.ways.contains(way) != is_negated);
            vec![Comparison { ways: ways.collect(), sides: comparison.sides.clone() }]
        }
        Condition::All(parts) | Condition::Any(parts) => {
            let is_choice = matches!(condition, Condition::Any(_)) != is_negated;
            let chosen = is_choice.then(|| choose(parts.len())).flatten().map_or(&parts[..], |at| &parts[at..=at]);
            chosen.iter().flat_map(|part| goals(part, is_negated, choose)).collect()
        }
    }
}

pub fn rows_where(truths: impl Iterator<Item = bool>, wanted: bool) -> Vec<usize> {
    truths.enumerate().filter(|(_, holds)| *holds == wanted).map(|(row, _)| row).collect()
}

/// A number's place in the order of its type. Neighbouring floats are one apart.
pub fn rank(ty: Type, number: IBig) -> IBig {
    if ty.is_float() { Format::of(ty).rank(low_word(&number)).into() } else { number }
}

pub fn at_rank(ty: Type, rank: IBig) -> IBig {
    match ty.is_float() {
        true => Format::of(ty).at_rank(low_word(&rank.clamp(i64::MIN.into(), i64::MAX.into())) as i64).into(),
        false => rank,
    }
}

/// The same number, or a near one, in another type.
fn convert(number: IBig, from: Type, to: Type) -> IBig {
    let real = || if from.is_float() { float::widen(from, low_word(&number)) } else { number.to_f64().value() };
    match (from.is_float(), to.is_float()) {
        (_, true) => Format::of(to).nearest(real()).into(),
        (true, false) => (real() as i128).into(),
        (false, false) => number,
    }
}

/// A random number whose length in bits, up to `width`, is uniform.
fn of_any_length(width: usize, random: &mut Random) -> IBig {
    let length = random.below(width + 1);
    random.bits(length)
}

/// Uniform values of only those inputs that the condition reads.
pub fn sample(condition: &Condition, signature: &Signature, rows: usize, random: &mut Random) -> Batch {
    let read = signature.inputs.iter().filter(|input| condition.reads(input.name));
    Batch::new(read.map(|input| uniform_column(input, rows, random)).collect())
}

pub fn count_true(truths: impl Iterator<Item = bool>) -> usize {
    truths.filter(|holds| *holds).count()
}

fn loose_column(input: &Input, numbers: Vec<IBig>, random: &mut Random) -> Column {
    Column::of_bits(input.name, input.ty, numbers.into_iter().map(|it| unreduced::loose_bits(input, it, random)))
}

impl ConditionSolver {
    /// A solver that mostly meets each comparison as narrowly as it can.
    pub fn narrow(condition: Condition) -> Self {
        Self { constants: condition.constants(), condition, stays_near: true }
    }

    /// `None` if chance meets the condition often enough, or if solving meets it no more often.
    pub fn of(spec: &Spec, signature: &Signature) -> Option<Self> {
        let solver = Self { stays_near: false, ..Self::narrow(spec.contract.condition.clone()?) };
        let random = &mut Random::new(0, "repair");
        let mut sample = sample(&solver.condition, signature, SAMPLE, random);
        let met_by_chance = count_true(solver.condition.holds(&sample));
        (NARROW * met_by_chance < SAMPLE).then(|| solver.adjust(&mut sample, signature, random))?;
        (count_true(solver.condition.holds(&sample)) > met_by_chance).then_some(solver)
    }

    /// Changes the rows that do not meet the condition. Some of them still will not.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        for _ in 0..ROUNDS {
            for rows in rows_where(self.condition.holds(batch), false).chunks(ROWS_PER_CHOICE) {
                let mut part = batch.select(rows);
                for goal in goals(&self.condition, false, &mut |count| Some(random.below(count))) {
                    self.meet(&goal, &mut part, signature, random);
                }
                batch.overwrite(rows, &part);
            }
        }
    }

    fn meet(&self, goal: &Comparison, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let sides = signature.free_inputs().flat_map(|input| [(input, 0), (input, 1)]);
        let choices =
            Vec::from_iter(sides.filter(|&(input, side)| inverse_values::leads_to(&goal.sides[side], input.name)));
        let rows = rows_where(goal.holds(batch), false);
        if choices.is_empty() || rows.is_empty() {
            return;
        }
        let ((input, side), mut part) = (random.pick(&choices), batch.select(&rows));
        let (own, other) = (&goal.sides[side], &goal.sides[1 - side]);
        let limits = other.evaluate(&part, false).numbers;
        let wanted = Vec::from_iter((0..rows.len()).map(|row| {
            let way = random.pick(&goal.ways);
            let limit = convert(limits.get(row), other.ty, own.ty);
            self.on_side_of(limit, if side == 0 { way } else { way.reverse() }, own.ty, input.width(), random)
        }));
        let solutions = inverse_values::solve(own, input.name, wanted, &part, random);
        part.replace(loose_column(input, solutions, random));

        // No `a` makes `a + b` small while `b` is large. A small `a` lets the next round solve for `b`.
        let unsolved = rows_where(goal.holds(&part), false);
        let small = Vec::from_iter(unsolved.iter().map(|_| of_any_length(input.width(), random)));
        let mut rest = part.select(&unsolved);
        rest.replace(loose_column(input, small, random));
        part.overwrite(&unsolved, &rest);
        batch.overwrite(&rows, &part);
    }

    /// A number that compares with `limit` in this `way`. It is near the limit, far from it, or no further than another
    /// of the condition's constants.
    fn on_side_of(&self, limit: IBig, way: Ordering, ty: Type, width: usize, random: &mut Random) -> IBig {
        if way == Equal {
            return limit;
        }
        let limit = rank(ty, limit);
        let other_constant = self.constants.get(random.below(self.constants.len() + 1));
        let other_constant = other_constant.map_or(IBig::ZERO, |it| rank(ty, convert(it.number(), it.ty, ty)));
        let gap = IBig::from((other_constant - &limit).unsigned_abs());
        let distance = match random.below(4) {
            0..3 if self.stays_near => IBig::ZERO,
            0 | 1 if !gap.is_zero() => random.bits(gap.bit_len() + 32) % gap,
            0 => random.bits(width),
            _ => of_any_length(width, random),
        };
        at_rank(ty, if way == Less { limit - 1 - distance } else { limit + 1 + distance })
    }
}

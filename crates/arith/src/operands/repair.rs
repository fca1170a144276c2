//! Changing drawn operands so that they meet a narrow `--where`.
//!
//! Chance meets `a % 1000003 == 0` only at zero, and a function that is tried there alone has not been tested.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::HashSet;

use super::{Generator, Random, inverses};
use crate::expr::{Comparison, Condition, Node, Term};
use crate::float::{self, Format};
use crate::number::{BitTest, UnsignedAbs, low_word};
use crate::{Batch, IBig, Input, Name, Oracle, Spec, Type, Value};

/// A condition is narrow if uniform operands meet it less often than once in so many.
const NARROW: usize = 8;
const SAMPLE: usize = 256;

/// Meeting one comparison may break another.
const ROUNDS: usize = 4;

/// Rows that make the same choices of a comparison and an operand.
const ROWS_ALIKE: usize = 64;

/// Where the condition cannot be solved, an operand must have so many values among so many hard tuples.
const LEAST_VARIETY: usize = 64;
const SURVEY: usize = 1 << 13;

#[derive(Clone)]
pub(super) struct Repair {
    condition: Condition,
    constants: Vec<Value>,
}

/// Comparisons that together make the condition true, or with `is_negated` false. `choose` picks
/// among alternatives, and all are taken where it declines.
fn goals(condition: &Condition, is_negated: bool, choose: &mut dyn FnMut(usize) -> Option<usize>) -> Vec<Comparison> {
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

fn rows_where(truths: impl Iterator<Item = bool>, wanted: bool) -> Vec<usize> {
    truths.enumerate().filter(|(_, holds)| *holds == wanted).map(|(row, _)| row).collect()
}

/// A number's place in the order of its type. Neighbouring floats are one apart.
fn rank(ty: Type, number: IBig) -> IBig {
    if ty.is_float() { Format::of(ty).rank(low_word(&number)).into() } else { number }
}

fn at_rank(ty: Type, rank: IBig) -> IBig {
    match ty.is_float() {
        true => Format::of(ty).at_rank(low_word(&rank.clamp(i64::MIN.into(), i64::MAX.into())) as i64).into(),
        false => rank,
    }
}

/// The same number, or a near one, in another type.
fn converted(number: IBig, from: Type, to: Type) -> IBig {
    let real = || if from.is_float() { float::widen(from, low_word(&number)) } else { number.to_f64().value() };
    match (from.is_float(), to.is_float()) {
        (_, true) => Format::of(to).nearest(real()).into(),
        (true, false) => (real() as i128).into(),
        (false, false) => number,
    }
}

/// Each number of bits up to `width` is as likely as any other.
fn of_any_length(width: usize, random: &mut Random) -> IBig {
    let length = random.below(width + 1);
    random.bits(length)
}

fn set(batch: &mut Batch, input: &Input, numbers: Vec<IBig>, generator: &Generator, random: &mut Random) {
    let column = batch.columns.iter_mut().find(|it| it.name == input.name).expect("the condition reads it");
    column.bytes.clear();
    numbers.into_iter().for_each(|number| column.push(generator.bits_holding(input, number, random)));
}

impl Repair {
    /// `None` where drawing alone serves, and where repairing adds nothing to it.
    pub fn of(spec: &Spec, generator: &Generator) -> Option<Self> {
        let condition = spec.contract.condition.clone()?;
        let repair = Self { constants: condition.constants(), condition };
        let random = &mut Random::new(0, "repair");
        let mut sample = repair.sample(generator, SAMPLE, random);
        let met_by_chance = repair.met_in(&sample);
        (NARROW * met_by_chance < SAMPLE).then(|| repair.apply(&mut sample, generator, random))?;
        (repair.met_in(&sample) > met_by_chance).then_some(repair)
    }

    /// Uniform values of only those operands that the condition reads.
    fn sample(&self, generator: &Generator, rows: usize, random: &mut Random) -> Batch {
        let read = generator.signature.inputs.iter().filter(|input| self.condition.reads(input.name));
        Batch::new(read.map(|input| generator.uniform_column(input, rows, random)).collect())
    }

    fn met_in(&self, batch: &Batch) -> usize {
        self.condition.holds(batch).filter(|holds| *holds).count()
    }

    /// Changes the rows that do not meet the condition. Some of them still will not.
    pub fn apply(&self, batch: &mut Batch, generator: &Generator, random: &mut Random) {
        for _ in 0..ROUNDS {
            for rows in rows_where(self.condition.holds(batch), false).chunks(ROWS_ALIKE) {
                let mut part = batch.select(rows);
                for goal in goals(&self.condition, false, &mut |count| Some(random.below(count))) {
                    self.meet(&goal, &mut part, generator, random);
                }
                batch.overwrite(rows, &part);
            }
        }
    }

    fn meet(&self, goal: &Comparison, batch: &mut Batch, generator: &Generator, random: &mut Random) {
        let sides = generator.signature.free_inputs().flat_map(|input| [(input, 0), (input, 1)]);
        let choices = Vec::from_iter(sides.filter(|&(input, side)| inverses::leads_to(&goal.sides[side], input.name)));
        let rows = rows_where(goal.holds(batch), false);
        if choices.is_empty() || rows.is_empty() {
            return;
        }
        let ((input, side), mut part) = (random.pick(&choices), batch.select(&rows));
        let (own, other) = (&goal.sides[side], &goal.sides[1 - side]);
        let limits = other.evaluate(&part, false).numbers;
        let wanted = Vec::from_iter((0..rows.len()).map(|row| {
            let way = random.pick(&goal.ways);
            let limit = converted(limits.get(row), other.ty, own.ty);
            self.beside(limit, if side == 0 { way } else { way.reverse() }, own.ty, input.width(), random)
        }));
        let solutions = inverses::solve(own, input.name, wanted, &part, random);
        set(&mut part, input, solutions, generator, random);

        // No `a` makes `a + b` small while `b` is large. A small `a` lets the next round solve for `b`.
        let unsolved = rows_where(goal.holds(&part), false);
        let small = Vec::from_iter(unsolved.iter().map(|_| of_any_length(input.width(), random)));
        let mut rest = part.select(&unsolved);
        set(&mut rest, input, small, generator, random);
        part.overwrite(&unsolved, &rest);
        batch.overwrite(&rows, &part);
    }

    /// A number on that side of `limit`: near it, far from it, or on the way to another of the condition's constants.
    fn beside(&self, limit: IBig, way: Ordering, ty: Type, width: usize, random: &mut Random) -> IBig {
        if way == Equal {
            return limit;
        }
        let limit = rank(ty, limit);
        let landmark = self.constants.get(random.below(self.constants.len() + 1));
        let landmark = landmark.map_or(IBig::ZERO, |it| rank(ty, converted(it.number(), it.ty, ty)));
        let gap = IBig::from((landmark - &limit).unsigned_abs());
        let distance = match random.below(4) {
            0 | 1 if !gap.is_zero() => random.bits(gap.bit_len() + 32) % gap,
            0 => random.bits(width),
            _ => of_any_length(width, random),
        };
        at_rank(ty, if way == Less { limit - 1 - distance } else { limit + 1 + distance })
    }
}

/// Whether solving for one of its operands can reach all that meet it. That needs one which occurs only once.
fn is_solvable(goal: &Comparison, inputs: &[&Input]) -> bool {
    let nodes = || goal.sides.iter().flat_map(Node::descendants);
    let occurs_once = |name| nodes().filter(|node| matches!(node.term, Term::Operand(it) if it == name)).count() == 1;
    inputs.iter().any(|it| occurs_once(it.name) && goal.sides.iter().any(|side| inverses::leads_to(side, it.name)))
}

/// An operand of which next to no values can be found that meet the spec's condition, though there may be many.
pub fn operand_with_too_few_values(spec: &Spec) -> Option<Name> {
    let condition = spec.contract.condition.clone()?;
    let (generator, random) = (Generator::new(spec, spec.signature.clone()), &mut Random::new(0, "survey"));
    let repair = Repair { constants: Vec::new(), condition };
    let mut sample = repair.sample(&generator, SURVEY, random);
    let is_rare = |met: usize| SAMPLE * met < SURVEY;
    if !is_rare(repair.met_in(&sample)) {
        return None;
    }

    let inputs = Vec::from_iter(spec.signature.free_inputs());
    let mut hard_goals = goals(&repair.condition, false, &mut |_| None);
    hard_goals.retain(|goal| is_rare(goal.holds(&sample).filter(|holds| *holds).count()));
    let mut unsolved = Vec::from_iter(hard_goals.iter().filter(|goal| !is_solvable(goal, &inputs)));
    generator.repair(&mut sample, random);
    if unsolved.is_empty() && is_rare(repair.met_in(&sample)) {
        // Each can be met, and not all at once.
        unsolved = hard_goals.iter().collect();
    }
    if unsolved.is_empty() {
        return None;
    }

    let drawn = generator.hard(SURVEY / spec.cost() as usize + LEAST_VARIETY, random);
    let admitted = drawn.select(&Oracle::new(spec.clone()).meant_rows(&drawn));
    // Operands that meet one alternative say nothing of another.
    let starved_in = |goal: &Comparison| {
        let met = admitted.select(&rows_where(goal.holds(&admitted), true));
        let variety = |name| HashSet::<_>::from_iter((0..met.rows()).map(|row| met[name].element(row))).len();
        let mut read = inputs.iter().map(|it| it.name).filter(|&name| goal.sides.iter().any(|side| side.reads(name)));
        read.find(|&name| variety(name) < LEAST_VARIETY)
    };
    unsolved.into_iter().find_map(starved_in)
}

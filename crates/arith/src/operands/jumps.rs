//! Finds the operands at which a formula jumps: where a comparison inside it turns, where an integer square root
//! steps, or where a float that it rounds to an integer, as `fmod` does its quotient, passes a whole number or a half.
//!
//! A function with `<` for `<=` is wrong only where `a * a + b * b` is exactly the limit, which chance never meets.
//! So the solver takes two values of one input that lie on different sides of a jump, and bisects between them.

use std::cmp::Ordering;

use super::Random;
use super::conditions::{at_rank, rank, rows_where};
use super::decisions::true_orders;
use super::substitution::set_input;
use crate::expr::{Comparison, Condition, Node, Term};
use crate::float::{self, RoundedTo};
use crate::ops::Operation;
use crate::{Batch, IBig, Input, Name, Signature, Spec};

/// A bisection takes a step for each bit of the input. One batch gets about so many steps in all its rows.
const STEPS: usize = 1024;

/// The tuples that come of one bisection: two on each side of the jump.
const OFFSETS: [i8; 4] = [-1, 0, 1, 2];

#[derive(Clone)]
enum Jump {
    Comparison([Node; 2]),
    /// The float that is rounded.
    Rounding(Node),
    /// The dividend and the divisor of a remainder of floats.
    Remainder([Node; 2]),
    /// The integer square root itself.
    Root(Node),
}

/// Between two rows with different regions lies a jump.
#[derive(PartialEq)]
enum Region {
    Order(Option<Ordering>),
    /// The bits of twice the float, rounded down.
    Halves(u64),
    Root(IBig),
}

impl Jump {
    fn reads(&self, name: Name) -> bool {
        match self {
            Self::Comparison(sides) | Self::Remainder(sides) => sides.iter().any(|side| side.reads(name)),
            Self::Rounding(node) | Self::Root(node) => node.reads(name),
        }
    }

    fn regions(&self, batch: &Batch) -> Vec<Region> {
        match self {
            Self::Comparison(sides) => Comparison::orders(sides, batch).into_iter().map(Region::Order).collect(),
            Self::Root(node) => {
                let roots = node.evaluate(batch, false).numbers;
                (0..batch.rows()).map(|row| Region::Root(roots.get(row))).collect()
            }
            Self::Rounding(node) => {
                let halves = |&bits: &i128| (2.0 * float::widen(node.ty, bits as u64)).floor().to_bits();
                node.evaluate(batch, false).numbers.small().iter().map(halves).map(Region::Halves).collect()
            }
            Self::Remainder(nodes) => {
                let [dividends, divisors] = nodes.each_ref().map(|node| {
                    let values = node.evaluate(batch, false).numbers;
                    Vec::from_iter(values.small().iter().map(|&bits| float::widen(node.ty, bits as u64)))
                });
                // The remainder is exact, where a rounded quotient would jump a little early.
                let halves = |(a, b): (f64, f64)| ((2.0 * a - 2.0 * a % b) / b).round().to_bits();
                dividends.into_iter().zip(divisors).map(halves).map(Region::Halves).collect()
            }
        }
    }
}

#[derive(Clone)]
pub struct JumpSolver {
    jumps: Vec<Jump>,
    condition: Option<Condition>,
}

fn rounds_to_integer(operation: Operation) -> bool {
    let only_rounds = operation.function().and_then(|function| function.only_rounds);
    matches!(only_rounds, Some(RoundedTo::Integer)) || matches!(operation.name, "fract" | "modf")
}

impl JumpSolver {
    /// Where the formula is one step on plain operands, its jump is left to the strategy of that operation.
    pub fn of(spec: &Spec) -> Option<Self> {
        let has_steps = spec.formula.operations().count() > 1;
        let jump = |node: &Node| match &node.term {
            Term::Apply(operation, nodes)
                if operation.ty.is_float() && matches!(operation.name, "fmod" | "remainder" | "remquo") =>
            {
                let is_plain = !has_steps && nodes.iter().all(|it| it.constant_value().is_none());
                <[Node; 2]>::try_from(nodes.to_vec()).ok().filter(|_| !is_plain).map(Jump::Remainder)
            }
            Term::Apply(operation, nodes) if has_steps && node.constant_value().is_none() => match &nodes[..] {
                [left, right] if true_orders(*operation).is_some() => {
                    Some(Jump::Comparison([left.clone(), right.clone()]))
                }
                [_] if operation.name == "isqrt" => Some(Jump::Root(node.clone())),
                [argument] if rounds_to_integer(*operation) => Some(Jump::Rounding(argument.clone())),
                _ => None,
            },
            _ => None,
        };
        let nodes = spec.postconditions().iter().flat_map(|it| it.reference.descendants());
        let jumps = Vec::from_iter(nodes.filter_map(jump));
        (!jumps.is_empty()).then(|| Self { jumps, condition: spec.contract.condition.clone() })
    }

    /// Replaces the last few rows, and at most a quarter of them, with tuples beside a jump.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let jump = &self.jumps[random.below(self.jumps.len())];
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| it.narrowing.is_none() && jump.reads(it.name)));
        let Some(&input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let starts = match &self.condition {
            Some(condition) => batch.select(&rows_where(condition.holds(batch), true)),
            None => batch.clone(),
        };
        let wanted = STEPS.div_ceil(input.width()).min(batch.rows() / (4 * OFFSETS.len()));
        let solved = beside_jump(jump, input, starts, wanted, random);
        batch.split_off(batch.rows() - solved.rows());
        batch.append(solved);
    }
}

pub(super) fn ranks(batch: &Batch, input: &Input) -> Vec<IBig> {
    batch[input.name].values().map(|value| rank(input.ty, value.number())).collect()
}

pub(super) fn set_ranks(batch: &mut Batch, input: &Input, ranks: impl IntoIterator<Item = IBig>) {
    set_input(batch, input, ranks.into_iter().map(|it| at_rank(input.ty, it)));
}

/// Tuples beside the jump, for at most `wanted` of the `starts`. The far end of each search is another row's input.
fn beside_jump(jump: &Jump, input: &Input, starts: Batch, wanted: usize, random: &mut Random) -> Batch {
    let (own, mut ends) = (ranks(&starts, input), starts.clone());
    set_ranks(&mut ends, input, own.iter().map(|_| random.pick(&own)));
    let differs = jump.regions(&starts).into_iter().zip(jump.regions(&ends)).map(|(start, end)| start != end);
    let rows = Vec::from_iter(rows_where(differs, true).into_iter().take(wanted));

    let (batch, far) = (starts.select(&rows), ranks(&ends.select(&rows), input));
    let regions = jump.regions(&batch);
    let are_near = |batch: &Batch| Some(jump.regions(batch).iter().zip(&regions).map(|(it, own)| it == own).collect());
    bisect(input, batch, far, are_near).unwrap_or_default()
}

/// Moves the input of each row towards its `far` rank, and gives the tuples beside a place where the row stops being near.
pub(super) fn bisect(
    input: &Input,
    mut batch: Batch,
    mut far: Vec<IBig>,
    mut are_near: impl FnMut(&Batch) -> Option<Vec<bool>>,
) -> Option<Batch> {
    let mut near = ranks(&batch, input);
    let is_apart = |(near, far): (&IBig, &IBig)| !(IBig::NEG_ONE..=IBig::ONE).contains(&(near - far));
    while near.iter().zip(&far).any(is_apart) {
        let middles = Vec::from_iter(near.iter().zip(&far).map(|(near, far)| (near + far) >> 1_usize));
        set_ranks(&mut batch, input, middles.iter().cloned());
        for (row, (middle, is_near)) in middles.into_iter().zip(are_near(&batch)?).enumerate() {
            *(if is_near { &mut near[row] } else { &mut far[row] }) = middle;
        }
    }
    let mut beside = batch.select(&Vec::from_iter((0..near.len() * OFFSETS.len()).map(|row| row / OFFSETS.len())));
    set_ranks(&mut beside, input, near.iter().zip(&far).flat_map(|(near, far)| OFFSETS.map(|it| near.min(far) + it)));
    Some(beside)
}

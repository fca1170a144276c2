//! Notices what the generator can hardly meet: a `--where` condition, or an equation that the formula tests.
//!
//! Many operands meet `a * a % 1000003 == 0`, but neither chance nor the condition solver finds more than a few. A
//! pass on those few would mean little, so the caller reports it.

use std::collections::HashSet;

use super::conditions::{SAMPLE, count_true, goals, rows_where, sample};
use super::equations::{Equation, equations};
use super::inverse_values::leads_to;
use super::{Generator, Random};
use crate::expr::{Comparison, Node, Term};
use crate::number::residue;
use crate::{Batch, IBig, Input, Name, Oracle, Spec, Type};

const TUPLES_DRAWN: usize = 1 << 13;

/// An operand with fewer distinct values than this, among the tuples that meet the condition, has too few.
const MIN_DISTINCT_VALUES: usize = 64;

/// Whether the solver can reach every solution of the comparison. That needs an operand which occurs only once.
fn is_solvable(goal: &Comparison, inputs: &[&Input]) -> bool {
    let nodes = || goal.sides.iter().flat_map(Node::descendants);
    let occurs_once = |name| nodes().filter(|node| matches!(node.term, Term::Operand(it) if it == name)).count() == 1;
    inputs.iter().any(|it| occurs_once(it.name) && goal.sides.iter().any(|side| leads_to(side, it.name)))
}

/// An operand for which the generator finds very few values that meet the spec's condition, though many may exist.
pub fn operand_with_too_few_values(spec: &Spec) -> Option<Name> {
    let condition = spec.contract.condition.as_ref()?;
    let (generator, random) = (Generator::new(spec, spec.signature.clone()), &mut Random::new(0, "survey"));
    let mut sample = sample(condition, &spec.signature, TUPLES_DRAWN, random);
    let is_rare = |met: usize| SAMPLE * met < TUPLES_DRAWN;
    if !is_rare(count_true(condition.holds(&sample))) {
        return None;
    }

    let inputs = Vec::from_iter(spec.signature.free_inputs());
    let mut rare_goals = goals(condition, false, &mut |_| None);
    rare_goals.retain(|goal| is_rare(count_true(goal.holds(&sample))));
    let mut unsolved = Vec::from_iter(rare_goals.iter().filter(|goal| !is_solvable(goal, &inputs)));
    generator.meet_condition(&mut sample, random);
    if unsolved.is_empty() && is_rare(count_true(condition.holds(&sample))) {
        // Each comparison can be met, but not all of them at once.
        unsolved = rare_goals.iter().collect();
    }
    if unsolved.is_empty() {
        return None;
    }

    let drawn = generator.hard(TUPLES_DRAWN / spec.cost() as usize + MIN_DISTINCT_VALUES, random);
    let admitted = drawn.select(&Oracle::new(spec.clone()).rows_in_domain(&drawn));
    // Each comparison is looked at alone, since many operands for one side of an `||` do not test the other.
    let lacks_variety = |goal: &Comparison| {
        let met = admitted.select(&rows_where(goal.holds(&admitted), true));
        let variety = |name| HashSet::<_>::from_iter((0..met.rows()).map(|row| met[name].element(row))).len();
        let mut read = inputs.iter().map(|it| it.name).filter(|&name| goal.sides.iter().any(|side| side.reads(name)));
        read.find(|&name| variety(name) < MIN_DISTINCT_VALUES)
    };
    unsolved.into_iter().find_map(lacks_variety)
}

/// Whether the formula is a test, under `--modulus`, that gives one answer on all operands that the generator finds,
/// because they never satisfy its equations. A function that always gives that answer would pass.
pub fn has_unsolved_equation(spec: &Spec) -> bool {
    const BATCHES: usize = 64;
    let equations = equations(spec);
    let is_test = spec.formula.boolean_results.contains(&Name::R);
    if !is_test || equations.is_empty() || spec.contract.modulus.is_none() || spec.contract.condition.is_some() {
        return false;
    }
    let (generator, random) = (Generator::new(spec, spec.signature.clone()), &mut Random::new(0, "equations"));
    let numbers = |node: &Node, batch: &Batch| node.evaluate(batch, false).numbers.cast(Type::Unbounded);
    let mut answers = HashSet::new();
    let is_settled = |batch: Batch| {
        answers.extend(numbers(&spec.postcondition(Name::R).reference, &batch).large().iter().map(IBig::is_zero));
        let differences = Vec::from_iter(equations.iter().map(|it| numbers(&it.difference, &batch)));
        let holds = |row: usize| {
            let is_zero = |(Equation { modulus, .. }, at): (&Equation, usize)| {
                residue(&differences[at].get(row), modulus).is_zero()
            };
            equations.iter().zip(0..).all(is_zero)
        };
        answers.len() > 1 || (0..batch.rows()).any(holds)
    };
    !(0..BATCHES).map(|_| generator.hard(MIN_DISTINCT_VALUES, random)).any(is_settled)
}

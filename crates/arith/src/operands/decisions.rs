//! Operands for the decisions in a formula that join several comparisons, such as `a >= 100 && a <= 200 && b < 7`.
//!
//! Chance seldom makes all parts true at once, and a wrong part shows only while the others are true. So, as in
//! modified condition/decision coverage, the solver meets all the comparisons, or all but one, which it puts on its
//! limit or makes false.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Random;
use super::conditions::{ConditionSolver, goals};
use crate::expr::{Comparison, Condition, Node, Term};
use crate::ops::Operation;
use crate::{Batch, Signature, Spec, Value};

/// So many rows share one set of goals.
const ROWS_PER_CHOICE: usize = 16;

/// The orders of its two arguments for which the operation is true, if it is a comparison.
pub fn true_orders(operation: Operation) -> Option<&'static [Ordering]> {
    Some(match operation.name {
        "eq" | "isequal" => &[Equal],
        "ne" | "isnotequal" | "islessgreater" => &[Less, Greater],
        "lt" | "isless" => &[Less],
        "le" | "islessequal" => &[Less, Equal],
        "gt" | "isgreater" => &[Greater],
        "ge" | "isgreaterequal" => &[Greater, Equal],
        _ => return None,
    })
}

/// The condition under which the node is true, if it is made of comparisons.
fn condition(node: &Node) -> Option<Condition> {
    let not = |it: Condition| Condition::Not(it.into());
    let is_zero = |node: &Node| node.constant_value().map(|it| it.bits().is_zero());
    match &node.uncast().term {
        // `&&`, `||` and `!` are typed as choices with a constant on one side or both.
        Term::Choice(parts) => {
            let [test, then, otherwise] = &**parts;
            match (is_zero(then), is_zero(otherwise)) {
                (Some(false), Some(true)) => Some(is_nonzero(test)),
                (Some(true), Some(false)) => Some(not(is_nonzero(test))),
                (None, Some(true)) => Some(Condition::All(vec![is_nonzero(test), condition(then)?])),
                (Some(false), None) => Some(Condition::Any(vec![is_nonzero(test), condition(otherwise)?])),
                _ => None,
            }
        }
        Term::Apply(operation, nodes) => match (operation.name, &nodes[..]) {
            ("land" | "and", [left, right]) => Some(Condition::All(vec![condition(left)?, condition(right)?])),
            ("lor" | "or", [left, right]) => Some(Condition::Any(vec![condition(left)?, condition(right)?])),
            ("lnot", [operand]) => Some(not(is_nonzero(operand))),
            ("ne", [left, right]) if is_zero(right) == Some(true) => Some(is_nonzero(left)),
            (_, [left, right]) => Some(comparing(true_orders(*operation)?, left, right.clone())),
            _ => None,
        },
        _ => None,
    }
}

fn comparing(ways: &[Ordering], left: &Node, right: Node) -> Condition {
    Condition::Compare(Comparison { ways: ways.into(), sides: [left.clone(), right] }.into())
}

fn is_nonzero(node: &Node) -> Condition {
    let zero = Node::constant(Value::new(node.ty, 0), 0..0);
    condition(node).unwrap_or_else(|| comparing(&[Less, Greater], node, zero))
}

/// The outermost decisions at or below the node that have more than one comparison.
fn decisions(node: &Node) -> Vec<Condition> {
    match (condition(node).filter(|it| it.comparisons().len() > 1), &node.term) {
        (Some(decision), _) => vec![decision],
        (None, Term::Cast(inner)) => decisions(inner),
        (None, Term::Apply(_, nodes)) => nodes.iter().flat_map(decisions).collect(),
        (None, Term::Choice(parts)) => parts.iter().flat_map(decisions).collect(),
        (None, Term::Constant(_) | Term::Operand(_) | Term::Call(..)) => Vec::new(),
    }
}

#[derive(Clone)]
pub struct DecisionSolver {
    decisions: Vec<Condition>,
    /// The spec's `--where`, which must hold too.
    condition: Option<Condition>,
}

impl DecisionSolver {
    pub fn of(spec: &Spec) -> Option<Self> {
        let decisions = Vec::from_iter(spec.postconditions().iter().flat_map(|it| decisions(&it.reference)));
        (!decisions.is_empty()).then(|| Self { decisions, condition: spec.contract.condition.clone() })
    }

    /// Changes the first quarter of the rows.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        for rows in Vec::from_iter(0..batch.rows() / 4).chunks(ROWS_PER_CHOICE) {
            // All parts of an `||` are seldom false, as all those of an `&&` are seldom true.
            let (decision, is_negated) = (&self.decisions[random.below(self.decisions.len())], random.one_in(3));
            let mut goals = goals(decision, is_negated, &mut |count| Some(random.below(count)));
            let changed = random.below(goals.len());
            match random.below(4) {
                0 => {}
                1 => goals[changed].ways = vec![Equal],
                _ => {
                    goals[changed].ways =
                        [Less, Equal, Greater].into_iter().filter(|it| !goals[changed].ways.contains(it)).collect()
                }
            }
            let goals = goals.into_iter().map(|goal| Condition::Compare(goal.into())).chain(self.condition.clone());
            let mut part = batch.select(rows);
            ConditionSolver::narrow(Condition::All(goals.collect())).adjust(&mut part, signature, random);
            batch.overwrite(rows, &part);
        }
    }
}

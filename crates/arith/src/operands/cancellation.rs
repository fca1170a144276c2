//! Operands at which a step inside a formula of floats comes out nearly zero, as `sqrt(a) - b` or `sin(a * b)` can.
//!
//! There the errors of the earlier steps are all that is left of the result, so even a function that works in
//! `double` may be thousands of ulps out. The solver works back from the step's zero to one operand.

use std::f64::consts::FRAC_PI_2;

use super::substitution::set_input;
use super::{Random, inverse_values};
use crate::expr::{Node, Term};
use crate::float::{self, Format};
use crate::ops::{Family, Strategy};
use crate::{Batch, Signature, Spec};

/// The value that a node must have for a step to be zero.
#[derive(Clone, Copy)]
enum Target {
    Exactly(f64),
    /// The multiple of this that is nearest to the node's present value, or a small one if that is zero or huge.
    MultipleOf(f64),
}

#[derive(Clone)]
pub struct CancellationSolver {
    goals: Vec<(Node, Target)>,
}

impl CancellationSolver {
    /// A step on plain operands is left to the strategy of its operation.
    pub fn of(spec: &Spec) -> Option<Self> {
        let goal = |node: &Node| {
            let Term::Apply(operation, arguments) = &node.term else {
                return None;
            };
            let goal = match (operation.family, operation.strategy, operation.name) {
                (Family::Sum { .. } | Family::Difference { .. } | Family::Fused, ..) => (node, Target::Exactly(0.0)),
                (_, Strategy::Angle, _) => (&arguments[0], Target::MultipleOf(FRAC_PI_2)),
                (_, Strategy::HalfTurns, _) => (&arguments[0], Target::MultipleOf(0.5)),
                (.., "log1p") => (&arguments[0], Target::Exactly(0.0)),
                (.., "log" | "log2" | "log10" | "acos" | "acosh") => (&arguments[0], Target::Exactly(1.0)),
                _ => return None,
            };
            let is_inner = operation.ty.is_float() && arguments.iter().any(|it| it.operation().is_some());
            is_inner.then(|| (goal.0.clone(), goal.1))
        };
        let goals = Vec::from_iter(spec.formula.nodes().filter_map(goal));
        (!goals.is_empty() && spec.signature.inputs.len() > 1).then_some(Self { goals })
    }

    /// Changes one input in every row.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let (node, target) = &self.goals[random.below(self.goals.len())];
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| inverse_values::leads_to(node, it.name)));
        let Some(input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let wanted = |&bits: &i128| {
            let value = match *target {
                Target::Exactly(value) => value,
                Target::MultipleOf(unit) => match (float::widen(node.ty, bits as u64) / unit).round() {
                    nearest if (1.0..1e6).contains(&nearest.abs()) => nearest * unit,
                    _ => f64::from(random.between(1, 8)) * unit,
                },
            };
            Format::of(node.ty).nearest(value).into()
        };
        let wanted = node.evaluate(batch, false).numbers.small().iter().map(wanted).collect();
        let solutions = inverse_values::solve(node, input.name, wanted, batch, random);
        set_input(batch, input, solutions);
    }
}

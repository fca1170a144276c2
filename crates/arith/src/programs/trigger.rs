//! A value that a fault needs at one operation, whatever the rest of the program is: `abs` of the least
//! `int`, for example. Avoiding only that value leaves the operation itself in use.

use std::fmt;

use strum::VariantArray;

use super::evaluate::Evaluation;
use super::fuzz_case::FuzzCase;
use super::numbers::Edge;
use super::tree::{Expr, ExprKind};
use crate::Type;
use crate::ops::{Notation, Operation};

/// At most one right work-item in this many may meet a trigger.
const RARITY: usize = 4;

/// Every wrong work-item has this value at this place, and few right ones do.
#[derive(Clone, Copy, Debug)]
pub struct Trigger {
    operation: Operation,
    place: Place,
    edge: Edge,
}

/// An operator's arguments are never a place: they are at an edge so often that avoiding it would cost too much.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    /// An argument of a built-in function, at any type of the same signedness.
    Argument(usize),
    /// The result, after a cast that does not widen it, to a type of this size.
    Narrowed(Type),
}

/// The operation whose result `node` casts, without widening it. A comparison is always at an edge, so it does not count.
fn narrowed(node: &Expr) -> Option<Operation> {
    match (&node.kind, &node.children[..]) {
        (ExprKind::Cast, [Expr { kind: ExprKind::Apply(operation), value_type, .. }])
            if node.value_type.ty.bits() <= value_type.ty.bits() && !operation.yields_truth() =>
        {
            Some(*operation)
        }
        _ => None,
    }
}

impl Trigger {
    /// The innermost trigger that tells the `wrong` work-items from the others.
    pub(super) fn find(fuzz_case: &FuzzCase, wrong: &[usize]) -> Option<Self> {
        let evaluation = Evaluation::of(&fuzz_case.program.root, &fuzz_case.operands, fuzz_case.size);
        let mut places = Vec::new();
        for step in &evaluation.steps {
            places.extend(narrowed(step.node).map(|operation| (operation, Place::Narrowed(step.node.value_type.ty))));
            if let ExprKind::Apply(operation) = step.node.kind
                && operation.notation == Notation::Function
            {
                places.extend((0..operation.operands.len()).map(|argument| (operation, Place::Argument(argument))));
            }
        }
        let explains = |trigger: &Self| {
            let items = trigger.items(&evaluation);
            let is_needed = wrong.len() > 1 && wrong.iter().all(|item| items.contains(item));
            is_needed && (items.len() - wrong.len()) * RARITY <= fuzz_case.size.items - wrong.len()
        };
        let at_edges = |(operation, place)| Edge::VARIANTS.iter().map(move |&edge| Self { operation, place, edge });
        places.into_iter().flat_map(at_edges).find(explains)
    }

    /// If the trigger applies at `node`, the node that must have the edge value.
    fn watched<'a>(&self, node: &'a Expr) -> Option<&'a Expr> {
        match (self.place, &node.kind) {
            (Place::Argument(at), ExprKind::Apply(operation)) if self.covers(*operation) => Some(&node.children[at]),
            (Place::Narrowed(ty), _) if ty.bits() == node.value_type.ty.bits() => {
                narrowed(node).filter(|operation| self.operation.is_like(*operation)).map(|_| node)
            }
            _ => None,
        }
    }

    fn covers(&self, operation: Operation) -> bool {
        self.operation.is_like(operation) && self.operation.ty.is_signed() == operation.ty.is_signed()
    }

    /// The work-items that meet the trigger.
    pub(super) fn items(&self, evaluation: &Evaluation) -> Vec<usize> {
        let mut items = Vec::new();
        for node in evaluation.steps.iter().filter_map(|step| self.watched(step.node)) {
            let edge = self.edge.number(node.value_type.ty);
            for lanes in evaluation.values_of(node) {
                items
                    .extend(lanes.iter().enumerate().filter(|it| *it.1 == edge).map(|it| it.0 / node.value_type.width));
            }
        }
        items.sort_unstable();
        items.dedup();
        items
    }

    /// Optimisers turn one operator into another, so a lost narrowing is one fault whatever was narrowed.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let is_same_place = match (self.place, other.place) {
            (Place::Narrowed(_), Place::Narrowed(_)) => true,
            (ours, theirs) => ours == theirs && self.covers(other.operation),
        };
        is_same_place && self.edge == other.edge
    }
}

/// `abs` of the least value.
impl fmt::Display for Trigger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, edge) = (self.operation.name, self.edge.words(self.operation.ty));
        match self.place {
            Place::Argument(_) if self.operation.operands.len() == 1 => write!(formatter, "`{name}` of {edge}"),
            Place::Argument(at) => write!(formatter, "`{name}` with {edge} as argument {}", at + 1),
            Place::Narrowed(ty) => write!(formatter, "`{name}` to give {}, once cast to {ty}", self.edge.words(ty)),
        }
    }
}

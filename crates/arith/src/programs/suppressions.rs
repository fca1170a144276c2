//! What a shrunk program teaches: how to know its fault again, and how to stay clear of it.

use super::evaluate::Evaluation;
use super::trigger::Trigger;
use super::{Expr, ExprKind, FuzzCase, numbers};

#[derive(Clone, Debug)]
pub struct Suppression {
    /// Its inputs stand for any expression, and its literals for any that are not tiny.
    pattern: Expr,
    trigger: Option<Trigger>,
}

impl Suppression {
    /// `wrong` are the work-items whose results were wrong, if there were results.
    pub fn new(fuzz_case: &FuzzCase, wrong: &[usize]) -> Self {
        Self { pattern: fuzz_case.program.root.clone(), trigger: Trigger::find(fuzz_case, wrong) }
    }

    pub fn trigger(&self) -> Option<Trigger> {
        self.trigger
    }

    /// Whether another program holds this one, or all its wrong work-items meet this one's trigger.
    pub fn explains(&self, fuzz_case: &FuzzCase, wrong: &[usize]) -> bool {
        let is_triggered = |trigger: Trigger| {
            let items = trigger.items(&Evaluation::of(&fuzz_case.program.root, &fuzz_case.operands, fuzz_case.size));
            !wrong.is_empty() && wrong.iter().all(|item| items.contains(item))
        };
        self.is_among(&fuzz_case.program.root.nodes()) || self.trigger.is_some_and(is_triggered)
    }

    /// Whether one of the nodes is the same computation, at the same types.
    pub(super) fn is_among(&self, nodes: &[&Expr]) -> bool {
        nodes.iter().any(|node| fits(&self.pattern, node, Likeness::AtTheSameTypes, &mut Vec::new()))
    }

    /// Clears the work-items that would meet the fault.
    pub(super) fn strike_out(&self, evaluation: &Evaluation, is_fit: &mut [bool]) {
        self.trigger.iter().flat_map(|trigger| trigger.items(evaluation)).for_each(|item| is_fit[item] = false);
    }

    /// Whether two faults seem to be one: they have one trigger, or one program is in the other, types aside.
    pub fn shares_cause_with(&self, other: &Self) -> bool {
        let holds = |outer: &Self, inner: &Self| {
            let fits = |node| fits(&inner.pattern, node, Likeness::AtAnyTypes, &mut Vec::new());
            !inner.pattern.uncast().parts.is_empty() && outer.pattern.nodes().into_iter().any(fits)
        };
        let has_one_trigger = self.trigger.zip(other.trigger).is_some_and(|(ours, theirs)| ours.is_like(&theirs));
        has_one_trigger || holds(self, other) || holds(other, self)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    AtTheSameTypes,
    AtAnyTypes,
}

/// `bound` has what each input of the pattern has stood for so far.
fn fits<'a>(pattern: &Expr, node: &'a Expr, likeness: Likeness, bound: &mut Vec<(usize, &'a Expr)>) -> bool {
    if likeness == Likeness::AtTheSameTypes && pattern.value_type.ty != node.value_type.ty {
        return false;
    }
    let change_of_width = |cast: &Expr| cast.value_type.ty.bits().cmp(&cast.parts[0].value_type.ty.bits());
    let is_alike = match (&pattern.kind, &node.kind) {
        (&ExprKind::Input(number), _) => {
            bound.push((number, node));
            return bound.iter().all(|&(other, earlier)| other != number || earlier == node);
        }
        (&ExprKind::Struct { handing, .. }, &ExprKind::Struct { handing: theirs, .. }) => return handing == theirs,
        (&ExprKind::Literal(ours), &ExprKind::Literal(theirs)) => {
            numbers::canonical(ours) == numbers::canonical(theirs)
        }
        (ExprKind::Cast, ExprKind::Cast) => change_of_width(pattern) == change_of_width(node),
        (ExprKind::Swizzle(_), ExprKind::Swizzle(_)) => true,
        (ExprKind::Apply(ours), ExprKind::Apply(theirs)) => ours.is_like(*theirs),
        (ours, theirs) => ours == theirs,
    };
    is_alike && pattern.parts.iter().zip(&node.parts).all(|(pattern, node)| fits(pattern, node, likeness, bound))
}

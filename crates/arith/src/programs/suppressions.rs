//! Recognises a known fault in other programs, so that fuzzing can avoid it and not report it twice.
//!
//! The shrunk program serves as a pattern, and new programs that contain it are not generated. If the
//! fault also needs a certain value, operands that produce that value are not sent.

use std::mem::discriminant;

use super::evaluate::Evaluation;
use super::fuzz_case::FuzzCase;
use super::numbers;
use super::tree::{Expr, ExprKind};
use super::trigger::Trigger;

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

    /// Whether another failing program contains the pattern, or all its wrong work-items meet the trigger.
    pub fn explains(&self, fuzz_case: &FuzzCase, wrong: &[usize]) -> bool {
        let is_triggered = |trigger: Trigger| {
            let items = trigger.items(&Evaluation::of(&fuzz_case.program.root, &fuzz_case.operands, fuzz_case.size));
            !wrong.is_empty() && wrong.iter().all(|item| items.contains(item))
        };
        self.occurs_in(&fuzz_case.program.root.nodes()) || self.trigger.is_some_and(is_triggered)
    }

    /// Whether one of the nodes matches the pattern, types included.
    pub(super) fn occurs_in(&self, nodes: &[&Expr]) -> bool {
        nodes.iter().any(|node| matches_pattern(&self.pattern, node, TypeMatching::Exact, &mut Vec::new()))
    }

    /// Marks the work-items that meet the trigger as unusable.
    pub(super) fn exclude_triggered(&self, evaluation: &Evaluation, is_usable: &mut [bool]) {
        self.trigger.iter().flat_map(|trigger| trigger.items(evaluation)).for_each(|item| is_usable[item] = false);
    }

    /// Whether two faults seem to be one: they have one trigger, or one program is in the other, types aside.
    pub fn shares_cause_with(&self, other: &Self) -> bool {
        let contains = |outer: &Self, inner: &Self| {
            let matches = |node| matches_pattern(&inner.pattern, node, TypeMatching::Ignored, &mut Vec::new());
            !inner.pattern.without_casts().children.is_empty() && outer.pattern.nodes().into_iter().any(matches)
        };
        let has_one_trigger = self.trigger.zip(other.trigger).is_some_and(|(ours, theirs)| ours.is_like(&theirs));
        has_one_trigger || contains(self, other) || contains(other, self)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TypeMatching {
    Exact,
    Ignored,
}

/// `bound` has what each input of the pattern has stood for so far.
fn matches_pattern<'a>(
    pattern: &Expr,
    node: &'a Expr,
    types: TypeMatching,
    bound: &mut Vec<(usize, &'a Expr)>,
) -> bool {
    if types == TypeMatching::Exact && pattern.value_type.ty != node.value_type.ty {
        return false;
    }
    let change_of_width = |cast: &Expr| cast.value_type.ty.bits().cmp(&cast.children[0].value_type.ty.bits());
    let is_alike = match (&pattern.kind, &node.kind) {
        (&ExprKind::Input(number), _) => {
            bound.push((number, node));
            return bound.iter().all(|&(other, earlier)| other != number || earlier == node);
        }
        (&ExprKind::Struct { passing, .. }, &ExprKind::Struct { passing: theirs, .. }) => return passing == theirs,
        (&ExprKind::Literal(ours), &ExprKind::Literal(theirs)) => {
            numbers::canonical(ours) == numbers::canonical(theirs)
        }
        (ExprKind::Cast, ExprKind::Cast) => change_of_width(pattern) == change_of_width(node),
        (ExprKind::Swizzle(_), ExprKind::Swizzle(_)) => true,
        (ExprKind::Warp(ours), ExprKind::Warp(theirs)) => discriminant(ours) == discriminant(theirs),
        (ExprKind::Apply(ours), ExprKind::Apply(theirs)) => ours.is_like(*theirs),
        (ours, theirs) => ours == theirs,
    };
    is_alike
        && pattern
            .children
            .iter()
            .zip(&node.children)
            .all(|(pattern, node)| matches_pattern(pattern, node, types, bound))
}

//! A program's nodes one by one, as one work-item sees them.

use super::evaluate::Evaluation;
use super::{Expr, ExprKind, FuzzCase, Lanes, Program};
use crate::expr::{Formula, Scope};
use crate::ops::Family;
use crate::{Type, Value};

/// One node, with what the host makes of it.
pub struct Part<'a> {
    pub node: &'a Expr,
    pub depth: usize,
    /// In a loop, those of its last turn.
    pub lanes: Lanes,
}

impl Part<'_> {
    /// What it does, without its operands.
    pub fn label(&self) -> String {
        match &self.node.kind {
            ExprKind::Input(number) => Program::input_name(*number),
            ExprKind::WorkItem(query) => format!("{query}(0)"),
            ExprKind::Apply(operation) => operation.name.into(),
            ExprKind::Swizzle(lanes) => {
                format!(".s{}", String::from_iter(lanes.iter().map(|lane| format!("{lane:x}"))))
            }
            kind => kind.to_string(),
        }
    }
}

impl FuzzCase {
    /// The type that [`Self::expression`] is read at.
    pub const CALCULATED_AT: Type = Type::Long;

    /// Each before its own parts.
    pub fn parts(&self, item: usize) -> Vec<Part<'_>> {
        let evaluation = Evaluation::of(&self.program.root, &self.operands, self.size);
        let (mut parts, mut pending) = (Vec::new(), vec![(&self.program.root, 0)]);
        while let Some((node, depth)) = pending.pop() {
            let last = evaluation.values_of(node).last().expect("every node is worked out");
            parts.push(Part {
                node,
                depth,
                lanes: last[item * node.value_type.width..][..node.value_type.width].into(),
            });
            pending.extend(node.parts.iter().rev().map(|part| (part, depth + 1)));
        }
        parts
    }

    /// Whether a value is converted to a signed type that cannot hold it, with a result that C leaves to the implementation.
    pub fn cuts_to_signed(&self, item: usize) -> bool {
        let parts = self.parts(item);
        let is_cut = |pair: &[Part]| {
            let is_conversion = match pair[0].node.kind {
                ExprKind::Apply(operation) => matches!(operation.family, Family::Conversion),
                ref kind => *kind == ExprKind::Cast,
            };
            is_conversion && pair[0].node.value_type.ty.is_signed() && pair[0].lanes != pair[1].lanes
        };
        // A conversion's one part comes right after it.
        parts.windows(2).any(is_cut)
    }

    /// A node as a program of its own, on the same operands. `None` for a leaf, or one that needs its loop.
    pub fn alone(&self, node: &Expr) -> Option<Self> {
        let (program, former) = (node.is_closed() && !node.parts.is_empty()).then(|| Program::new(node))?;
        Self::new(program, self.size, former.into_iter().map(|input| self.operands[input].clone()).collect())
    }

    /// One lane of the result, for the calculator. What that cannot express is there as its value.
    pub fn expression(&self, item: usize, lane: usize) -> String {
        written(&self.program.root, lane, &self.parts(item))
    }
}

fn written(node: &Expr, lane: usize, parts: &[Part]) -> String {
    let lanes_of =
        |node: &Expr| &parts.iter().find(|part| std::ptr::eq(part.node, node)).expect("one of the parts").lanes;
    let (ty, part) = (node.value_type.ty, |at: usize, lane: usize| {
        written(&node.parts[at], lane % node.parts[at].value_type.width, parts)
    });
    let value = Value::new(ty, lanes_of(node)[lane]);
    let text = match &node.kind {
        ExprKind::Apply(operation) => Some(format!(
            "{}({})",
            operation.name,
            Vec::from_iter((0..node.parts.len()).map(|at| part(at, lane))).join(", ")
        )),
        ExprKind::Cast => Some(format!("{ty}({})", part(0, lane))),
        ExprKind::Function { .. } => Some(part(0, lane)),
        ExprKind::Choice | ExprKind::Branch => Some(part(if lanes_of(&node.parts[0])[0] != 0 { 1 } else { 2 }, lane)),
        ExprKind::Vector => Some(part(lane % node.parts.len(), 0)),
        ExprKind::Swizzle(lanes) => Some(part(0, lanes[lane])),
        _ => None,
    };
    // A vector's lane is not promoted, and is true as -1, so the same text may mean something else.
    let means_it = |text: &String| {
        let formula = Formula::parse(text, &Scope::new(FuzzCase::CALCULATED_AT)).ok();
        formula.and_then(|formula| formula.value().ok()).is_some_and(|answer| answer.value == value)
    };
    text.filter(means_it).unwrap_or_else(|| format!("{ty}({})", value.decimal()))
}

//! The value of each node of a program in one work-item. A report shows these, and gives the calculator
//! an expression made from them.

use super::evaluate::{Evaluation, Lanes};
use super::fuzz_case::FuzzCase;
use super::tree::{Expr, ExprKind, Program};
use crate::expr::{Formula, Scope};
use crate::ops::Family;
use crate::{Type, Value};

/// One node and its right value.
pub struct NodeValue<'a> {
    pub node: &'a Expr,
    pub depth: usize,
    /// In a loop, the value in the last iteration.
    pub lanes: Lanes,
}

impl NodeValue<'_> {
    /// What the node does, without its operands.
    pub fn label(&self) -> String {
        match &self.node.kind {
            ExprKind::Input(number) => Program::input_name(*number),
            ExprKind::WorkItem(function) => format!("{function}(0)"),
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

    /// Each node comes before its children.
    pub fn node_values(&self, item: usize) -> Vec<NodeValue<'_>> {
        let evaluation = Evaluation::of(&self.program.root, &self.operands, self.size);
        let (mut values, mut pending) = (Vec::new(), vec![(&self.program.root, 0)]);
        while let Some((node, depth)) = pending.pop() {
            let last = evaluation.values_of(node).last().expect("every node is evaluated");
            values.push(NodeValue {
                node,
                depth,
                lanes: last[item * node.value_type.width..][..node.value_type.width].into(),
            });
            pending.extend(node.children.iter().rev().map(|child| (child, depth + 1)));
        }
        values
    }

    /// Whether a value is converted to a signed type that cannot hold it. C leaves that result to the implementation.
    pub fn narrows_to_signed(&self, item: usize) -> bool {
        let values = self.node_values(item);
        let narrows = |pair: &[NodeValue]| {
            let is_conversion = match pair[0].node.kind {
                ExprKind::Apply(operation) => matches!(operation.family, Family::Conversion),
                ref kind => *kind == ExprKind::Cast,
            };
            is_conversion && pair[0].node.value_type.ty.is_signed() && pair[0].lanes != pair[1].lanes
        };
        // A conversion's only child comes right after it.
        values.windows(2).any(narrows)
    }

    /// A node as a program of its own, on the same operands. `None` for a leaf, or one that needs its loop.
    pub fn subprogram(&self, node: &Expr) -> Option<Self> {
        let (program, former) = (node.is_closed() && !node.children.is_empty()).then(|| Program::new(node))?;
        Self::new(program, self.size, former.into_iter().map(|input| self.operands[input].clone()).collect())
    }

    /// One lane of the result as an expression for the calculator. A node that it cannot express is given by its value.
    pub fn expression(&self, item: usize, lane: usize) -> String {
        expression_of(&self.program.root, lane, &self.node_values(item))
    }
}

fn expression_of(node: &Expr, lane: usize, values: &[NodeValue]) -> String {
    let lanes_of =
        |node: &Expr| &values.iter().find(|it| std::ptr::eq(it.node, node)).expect("a node of the program").lanes;
    let (ty, child) = (node.value_type.ty, |at: usize, lane: usize| {
        expression_of(&node.children[at], lane % node.children[at].value_type.width, values)
    });
    let value = Value::new(ty, lanes_of(node)[lane]);
    let text = match &node.kind {
        ExprKind::Apply(operation) => Some(format!(
            "{}({})",
            operation.name,
            Vec::from_iter((0..node.children.len()).map(|at| child(at, lane))).join(", ")
        )),
        ExprKind::Cast => Some(format!("{ty}({})", child(0, lane))),
        ExprKind::Function { .. } => Some(child(0, lane)),
        ExprKind::Choice | ExprKind::Branch => {
            Some(child(if lanes_of(&node.children[0])[0] != 0 { 1 } else { 2 }, lane))
        }
        ExprKind::Vector => Some(child(lane % node.children.len(), 0)),
        ExprKind::Swizzle(lanes) => Some(child(0, lanes[lane])),
        _ => None,
    };
    // A vector's lane is not promoted, and its comparisons give -1 for true, so the same text may mean something else.
    let has_same_value = |text: &String| {
        let formula = Formula::parse(text, &Scope::new(FuzzCase::CALCULATED_AT)).ok();
        formula.and_then(|formula| formula.value().ok()).is_some_and(|answer| answer.value == value)
    };
    text.filter(has_same_value).unwrap_or_else(|| format!("{ty}({})", value.decimal()))
}

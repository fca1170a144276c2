//! Working a program out for every work-item at once.

use super::{Expr, ExprKind, Query, StructPassing, WorkSize};
use crate::ops::{Evaluated, Numbers, Operation};

/// The numbers of one scalar or vector: a work-item's lanes, then the next one's.
pub type Lanes = Vec<i128>;

/// A row that would turn a loop more often counts as undefined.
pub const MAX_TURNS: i128 = 8;

/// A node, just worked out. Those in a loop come once for each turn.
pub struct Step<'a> {
    pub node: &'a Expr,
    pub value: Lanes,
}

/// Both sides of every condition are worked out and must be defined, so that the text may compute
/// any part early.
pub struct Evaluation<'a> {
    /// Each after its parts, so the root is last.
    pub steps: Vec<Step<'a>>,
    /// For each work-item, whether OpenCL C defines every step.
    pub is_defined: Vec<bool>,
    operands: &'a [Lanes],
    size: WorkSize,
    carried: Lanes,
    turn: i128,
}

impl<'a> Evaluation<'a> {
    pub fn of(root: &'a Expr, operands: &'a [Lanes], size: WorkSize) -> Self {
        let is_defined = vec![true; size.items];
        let mut evaluation = Self { steps: Vec::new(), is_defined, operands, size, carried: Vec::new(), turn: 0 };
        evaluation.value(root);
        evaluation
    }

    pub fn result(&self) -> &Lanes {
        &self.steps[self.steps.len() - 1].value
    }

    /// Every value that this very node had.
    pub fn values_of(&self, node: &Expr) -> impl Iterator<Item = &Lanes> {
        self.steps.iter().filter(move |step| std::ptr::eq(step.node, node)).map(|step| &step.value)
    }

    fn value(&mut self, node: &'a Expr) -> Lanes {
        let value = self.work_out(node);
        self.steps.push(Step { node, value: value.clone() });
        value
    }

    fn work_out(&mut self, node: &'a Expr) -> Lanes {
        let (items, width) = (self.size.items, node.value_type.width);
        let by_lane = |number: &dyn Fn(usize, usize) -> i128| {
            Lanes::from_iter((0..items).flat_map(|item| (0..width).map(move |lane| number(item, lane))))
        };
        let outside_loop = if node.kind == ExprKind::Loop { &node.parts[..2] } else { &node.parts[..] };
        let mut parts = Vec::from_iter(outside_loop.iter().map(|part| self.value(part)));
        match &node.kind {
            ExprKind::Input(number) => self.operands[*number].clone(),
            ExprKind::Literal(number) => vec![*number; items * width],
            ExprKind::WorkItem(query) => by_lane(&|item, _| self.size.answer(*query, item) as i128),
            ExprKind::Carried => self.carried.clone(),
            ExprKind::Turn => vec![self.turn; items],
            ExprKind::Cast => parts[0].iter().map(|&number| node.value_type.ty.number(number as u64)).collect(),
            ExprKind::Apply(operation) => self.apply(*operation, parts, width),
            ExprKind::Choice | ExprKind::Branch => {
                by_lane(&|item, lane| parts[if parts[0][item] != 0 { 1 } else { 2 }][item * width + lane])
            }
            ExprKind::Vector => by_lane(&|item, lane| parts[lane % parts.len()][item]),
            ExprKind::Swizzle(lanes) => {
                by_lane(&|item, lane| parts[0][item * node.parts[0].value_type.width + lanes[lane]])
            }
            ExprKind::Loop => self.repeat(&node.parts[2], &parts[0], &parts[1]),
            ExprKind::Array => {
                let (written, value, read, elements) = (&parts[0], &parts[1], &parts[2], &parts[3..]);
                self.require(|item| written[item].max(read[item]) < elements.len() as i128);
                by_lane(&|item, lane| match elements.get(read[item] as usize) {
                    Some(element) if read[item] != written[item] => element[item * width + lane],
                    _ => value[item * width + lane],
                })
            }
            ExprKind::Struct { handing, written, read } => {
                let sees_change = written == read && *handing != StructPassing::ByValue;
                parts.swap_remove(if sees_change { 0 } else { 1 + read })
            }
            ExprKind::Function { .. } => parts.swap_remove(0),
        }
    }

    fn require(&mut self, holds: impl Fn(usize) -> bool) {
        self.is_defined.iter_mut().enumerate().for_each(|(item, is_defined)| *is_defined &= holds(item));
    }

    fn apply(&mut self, operation: Operation, arguments: Vec<Lanes>, width: usize) -> Lanes {
        let arguments = Vec::from_iter(arguments.into_iter().map(|lanes| Evaluated::exact(Numbers::Small(lanes))));
        let Evaluated { numbers, statuses } = operation.apply(&arguments, width > 1);
        self.require(|item| statuses[item * width..][..width].iter().all(|status| status.is_defined()));
        numbers.small().into()
    }

    fn repeat(&mut self, step: &'a Expr, turns: &[i128], start: &[i128]) -> Lanes {
        let width = step.value_type.width;
        self.require(|item| turns[item] <= MAX_TURNS);
        self.carried = start.into();
        // At least once, so that every node has a value.
        for turn in 0..turns.iter().fold(1, |most, &turns| turns.max(most)).min(MAX_TURNS) {
            self.turn = turn;
            let was_defined = self.is_defined.clone();
            let next = self.value(step);
            for (item, lanes) in next.chunks(width).enumerate() {
                if turn < turns[item] {
                    self.carried[item * width..][..width].copy_from_slice(lanes);
                } else {
                    self.is_defined[item] = was_defined[item];
                }
            }
        }
        std::mem::take(&mut self.carried)
    }
}

impl WorkSize {
    fn answer(self, query: Query, item: usize) -> usize {
        match query {
            Query::GlobalId => item,
            Query::LocalId => item % self.group,
            Query::GroupId => item / self.group,
            Query::LocalSize => self.group,
        }
    }
}

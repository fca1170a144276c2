//! Computes a program's right results on the host, for all work-items at once.
//!
//! It also keeps the value of every inner node, and notes the work-items on which some step is undefined.

use super::tree::{Expr, ExprKind, StructPassing, WarpFunction, WorkItemFunction};
use crate::ops::{EvaluatedColumn, Numbers, Operation};

/// The numbers of one scalar or vector: a work-item's lanes, then the next one's.
pub type Lanes = Vec<i128>;

/// A work-item whose loop would run longer counts as undefined.
pub const MAX_ITERATIONS: i128 = 8;

pub(super) const WARP_SIZE: usize = 32;

/// A one-dimensional launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkSize {
    pub items: usize,
    pub group: usize,
    /// The kernel stores no result until it has them all, so that its compiler runs out of registers and spills.
    pub holds_results: bool,
}

impl WorkSize {
    pub const SINGLE: Self = Self { items: 1, group: 1, holds_results: false };

    fn value_of(self, function: WorkItemFunction, item: usize) -> usize {
        match function {
            WorkItemFunction::GlobalId => item,
            WorkItemFunction::LocalId => item % self.group,
            WorkItemFunction::GroupId => item / self.group,
            WorkItemFunction::LocalSize => self.group,
        }
    }
}

fn in_warp(function: WarpFunction, warp: &[i128], lane: usize) -> i128 {
    let of = |other: usize| *warp.get(other).unwrap_or(&warp[lane]);
    match function {
        WarpFunction::ShuffleXor(bits) => of(lane ^ bits),
        WarpFunction::ShuffleDown(distance) => of(lane + distance),
        WarpFunction::Broadcast(other) => of(other),
        WarpFunction::Ballot => warp.iter().enumerate().map(|(at, &it)| i128::from(it != 0) << at).sum(),
        WarpFunction::Any => warp.iter().any(|&it| it != 0).into(),
        WarpFunction::All => warp.iter().all(|&it| it != 0).into(),
    }
}

/// Whether a shuffle or a vote might be reached by only a part of a warp. `is_whole` says whether all of it reaches `node`.
fn has_divided_warp(node: &Expr, is_whole: bool) -> bool {
    let in_child = |(at, child)| has_divided_warp(child, is_whole && node.always_computes(at));
    (!is_whole && matches!(node.kind, ExprKind::Warp(_))) || node.children.iter().enumerate().any(in_child)
}

/// A node and its value. A node inside a loop has one step for each iteration.
pub struct Step<'a> {
    pub node: &'a Expr,
    pub value: Lanes,
}

/// Both sides of every condition are computed and must be defined, so that the kernel is free to
/// compute any node early.
pub struct Evaluation<'a> {
    /// Each node comes after its children, so the root is last.
    pub steps: Vec<Step<'a>>,
    /// For each work-item, whether the language defines every step.
    pub is_defined: Vec<bool>,
    operands: &'a [Lanes],
    size: WorkSize,
    accumulator: Lanes,
    iteration: i128,
}

impl<'a> Evaluation<'a> {
    pub fn of(root: &'a Expr, operands: &'a [Lanes], size: WorkSize) -> Self {
        let is_defined = vec![true; size.items];
        let mut evaluation =
            Self { steps: Vec::new(), is_defined, operands, size, accumulator: Vec::new(), iteration: 0 };
        evaluation.value(root);
        if has_divided_warp(root, size.group.is_multiple_of(WARP_SIZE)) {
            evaluation.is_defined.fill(false);
        }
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
        let value = self.compute(node);
        self.steps.push(Step { node, value: value.clone() });
        value
    }

    fn compute(&mut self, node: &'a Expr) -> Lanes {
        let (items, width) = (self.size.items, node.value_type.width);
        let by_lane = |number: &dyn Fn(usize, usize) -> i128| {
            Lanes::from_iter((0..items).flat_map(|item| (0..width).map(move |lane| number(item, lane))))
        };
        let outside_loop = if node.kind == ExprKind::Loop { &node.children[..2] } else { &node.children[..] };
        let mut children = Vec::from_iter(outside_loop.iter().map(|child| self.value(child)));
        match &node.kind {
            ExprKind::Input(number) => self.operands[*number].clone(),
            ExprKind::Literal(number) => vec![*number; items * width],
            ExprKind::WorkItem(function) => by_lane(&|item, _| self.size.value_of(*function, item) as i128),
            ExprKind::Accumulator => self.accumulator.clone(),
            ExprKind::LoopCounter => vec![self.iteration; items],
            ExprKind::Cast => children[0].iter().map(|&number| node.value_type.ty.number(number as u64)).collect(),
            ExprKind::Apply(operation) => self.apply(*operation, children, width),
            ExprKind::Choice | ExprKind::Branch => {
                by_lane(&|item, lane| children[if children[0][item] != 0 { 1 } else { 2 }][item * width + lane])
            }
            ExprKind::Vector => by_lane(&|item, lane| children[lane % children.len()][item]),
            ExprKind::Swizzle(lanes) => {
                by_lane(&|item, lane| children[0][item * node.children[0].value_type.width + lanes[lane]])
            }
            ExprKind::Loop => self.repeat(&node.children[2], &children[0], &children[1]),
            ExprKind::Array => {
                let (written, value, read, elements) = (&children[0], &children[1], &children[2], &children[3..]);
                self.require(|item| written[item].max(read[item]) < elements.len() as i128);
                by_lane(&|item, lane| match elements.get(read[item] as usize) {
                    Some(element) if read[item] != written[item] => element[item * width + lane],
                    _ => value[item * width + lane],
                })
            }
            ExprKind::Struct { passing, written, read } => {
                let sees_change = written == read && *passing != StructPassing::ByValue;
                children.swap_remove(if sees_change { 0 } else { 1 + read })
            }
            ExprKind::Function { .. } => children.swap_remove(0),
            ExprKind::Warp(function) => children[0]
                .chunks(WARP_SIZE)
                .flat_map(|warp| (0..warp.len()).map(|lane| in_warp(*function, warp, lane)))
                .collect(),
        }
    }

    fn require(&mut self, condition: impl Fn(usize) -> bool) {
        self.is_defined.iter_mut().enumerate().for_each(|(item, is_defined)| *is_defined &= condition(item));
    }

    fn apply(&mut self, operation: Operation, arguments: Vec<Lanes>, width: usize) -> Lanes {
        let arguments =
            Vec::from_iter(arguments.into_iter().map(|lanes| EvaluatedColumn::exact(Numbers::Small(lanes))));
        let EvaluatedColumn { numbers, statuses } = operation.apply(&arguments, width > 1);
        self.require(|item| statuses[item * width..][..width].iter().all(|status| status.is_defined()));
        numbers.small().into()
    }

    fn repeat(&mut self, step: &'a Expr, iterations: &[i128], start: &[i128]) -> Lanes {
        let width = step.value_type.width;
        self.require(|item| iterations[item] <= MAX_ITERATIONS);
        self.accumulator = start.into();
        // The body is evaluated at least once, so that every node has a value.
        for iteration in 0..iterations.iter().fold(1, |most, &iterations| iterations.max(most)).min(MAX_ITERATIONS) {
            self.iteration = iteration;
            let was_defined = self.is_defined.clone();
            let next = self.value(step);
            for (item, lanes) in next.chunks(width).enumerate() {
                if iteration < iterations[item] {
                    self.accumulator[item * width..][..width].copy_from_slice(lanes);
                } else {
                    self.is_defined[item] = was_defined[item];
                }
            }
        }
        std::mem::take(&mut self.accumulator)
    }
}

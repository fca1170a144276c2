//! Finds operands on which a program is defined, and which bring its inner nodes to their edge values.
//!
//! Uniform operands would often overflow, and would seldom make an inner sum exactly the least `int`. So
//! the search draws operands for all work-items several times. A work-item keeps the first draw on which
//! the program is defined, unless a later one brings some node to an edge that no work-item has reached.

use std::collections::HashMap;

use strum::VariantArray;

use super::evaluate::{Evaluation, Lanes, Step, WorkSize};
use super::fuzz_case::{FuzzCase, copy_item};
use super::numbers::{self, Edge};
use super::suppressions::Suppression;
use super::tree::{Expr, ExprKind, Program, ValueType};
use crate::operands::Random;
use crate::ops::Family;

/// How many draws there are at least, and at most while some work-items still have no operands.
const DRAWS: std::ops::RangeInclusive<usize> = 4..=12;

/// A program is given up if fewer than one work-item in this many find operands.
const MIN_DEFINED_ONE_IN: usize = 16;

/// Operands to start from.
pub(super) struct SeedOperands {
    pub operands: Vec<Lanes>,
    /// The work-items that keep theirs, if the program is defined on them.
    pub kept: Vec<usize>,
}

impl FuzzCase {
    /// `None` if too few operands were found on which the program is defined, and which trigger no known fault.
    pub(super) fn choose(
        program: Program,
        size: WorkSize,
        seed_operands: Option<SeedOperands>,
        suppressions: &[Suppression],
        random: &mut Random,
    ) -> Option<Self> {
        let mut search = Search::new(&program, size, random);
        let SeedOperands { operands: mut draw, kept } =
            seed_operands.unwrap_or_else(|| SeedOperands { operands: search.fresh_draw(), kept: Vec::new() });
        for round in 1..=*DRAWS.end() {
            let evaluation = Evaluation::of(&program.root, &draw, size);
            let mut is_usable = evaluation.is_defined.clone();
            suppressions.iter().for_each(|suppression| suppression.exclude_triggered(&evaluation, &mut is_usable));
            search.consider(&draw, &evaluation.steps, &is_usable, if round == 1 { &kept } else { &[] });
            if round >= *DRAWS.start() && !search.states.contains(&ItemState::Empty) {
                break;
            }
            draw = search.next_draw(&draw, &evaluation);
        }
        let operands = search.finish()?;
        Self::new(program, size, operands)
    }
}

/// What operands a work-item has so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ItemState {
    Empty,
    Ordinary,
    /// They were the first to bring some node to some edge, so they are never replaced.
    Kept,
}

struct Search<'a> {
    program: &'a Program,
    size: WorkSize,
    random: &'a mut Random,
    literals: Vec<i128>,
    chosen: Vec<Lanes>,
    states: Vec<ItemState>,
    /// For each node, a bit for each edge that it has been brought to.
    reached: HashMap<*const Expr, u8>,
}

impl<'a> Search<'a> {
    fn new(program: &'a Program, size: WorkSize, random: &'a mut Random) -> Self {
        let literal = |node: &Expr| match node.kind {
            ExprKind::Literal(number) => Some(number),
            _ => None,
        };
        Self {
            literals: program.root.nodes().into_iter().filter_map(literal).collect(),
            chosen: program.inputs.iter().map(|value_type| vec![0; size.items * value_type.width]).collect(),
            states: vec![ItemState::Empty; size.items],
            reached: HashMap::new(),
            program,
            size,
            random,
        }
    }

    /// Hard numbers, and neighbours of the program's literals and of the work-item's other operands.
    fn fresh_draw(&mut self) -> Vec<Lanes> {
        let mut draw: Vec<Lanes> = Vec::new();
        for value_type in &self.program.inputs {
            let number = |at: usize| {
                let like = match self.random.below(8) {
                    0 if !self.literals.is_empty() => self.random.pick(&self.literals),
                    1 if !draw.is_empty() => {
                        let other = self.random.below(draw.len());
                        let width = self.program.inputs[other].width;
                        draw[other][at / value_type.width * width + at % width]
                    }
                    _ => return numbers::hard(value_type.ty, self.random),
                };
                value_type.ty.number(self.random.pick(&[like, like, like + 1, like - 1, -like, !like]) as u64)
            };
            let lanes = (0..self.size.items * value_type.width).map(number).collect();
            draw.push(lanes);
        }
        draw
    }

    /// Half of the work-items get new operands. The rest change one of their last so as to bring some node to an edge.
    fn next_draw(&mut self, last: &[Lanes], evaluation: &Evaluation) -> Vec<Lanes> {
        let mut draw = self.fresh_draw();
        for item in 0..self.size.items {
            let node = evaluation.steps[self.random.below(evaluation.steps.len())].node;
            let (lane, edge) = (self.random.below(node.value_type.width), self.random.pick(Edge::VARIANTS));
            if self.random.one_in(2)
                && let Some((input, number)) =
                    self.solve(evaluation, node, (item, lane), edge.number(node.value_type.ty))
            {
                let ValueType { ty, width } = self.program.inputs[input];
                copy_item(self.program, last, item, &mut draw, item);
                draw[input][item * width + lane % width] = ty.number(number as u64);
            }
        }
        draw
    }

    /// An input, and a number for it, that may give `node` the value `target` in one lane of one work-item.
    /// The guess is right if only sums, differences, bit operations and casts lie between the two.
    fn solve(
        &mut self,
        evaluation: &Evaluation,
        node: &Expr,
        at: (usize, usize),
        target: i128,
    ) -> Option<(usize, i128)> {
        if let ExprKind::Input(input) = node.kind {
            return Some((input, target));
        }
        let value = |node: &Expr| {
            Some(evaluation.values_of(node).next()?[at.0 * node.value_type.width + at.1 % node.value_type.width])
        };
        let varying = Vec::from_iter(
            (0..node.children.len()).filter(|&it| !matches!(node.children[it].kind, ExprKind::Literal(_))),
        );
        let position = *varying.get(self.random.below(varying.len()))?;
        let (child, reached) = (&node.children[position], value(node)?);
        let target = match node.kind {
            ExprKind::Apply(operation) => match operation.family {
                Family::Difference { .. } if position == 1 => value(child)? - (target - reached),
                Family::Sum { .. } | Family::Difference { .. } => value(child)? + (target - reached),
                _ => value(child)? ^ target ^ reached,
            },
            _ => value(child)? ^ target ^ reached,
        };
        self.solve(evaluation, child, at, target)
    }

    /// Takes from `draw` the operands that fill an empty work-item or reach a new edge.
    fn consider(&mut self, draw: &[Lanes], steps: &[Step], is_usable: &[bool], kept: &[usize]) {
        let mut is_first = Vec::from_iter((0..self.size.items).map(|item| kept.contains(&item)));
        let is_free = |states: &[ItemState], item: usize| is_usable[item] && states[item] != ItemState::Kept;
        for Step { node, value } in steps {
            let reached = self.reached.entry(*node).or_default();
            for (bit, edge) in Edge::VARIANTS.iter().enumerate() {
                let number = edge.number(node.value_type.ty);
                let items =
                    value.iter().enumerate().filter(|it| *it.1 == number).map(|it| it.0 / node.value_type.width);
                if *reached >> bit & 1 == 0
                    && let Some(item) = items.into_iter().find(|&item| is_free(&self.states, item))
                {
                    *reached |= 1 << bit;
                    is_first[item] = true;
                }
            }
        }
        for (item, is_first) in is_first.into_iter().enumerate() {
            if is_free(&self.states, item) && (is_first || self.states[item] == ItemState::Empty) {
                copy_item(self.program, draw, item, &mut self.chosen, item);
                self.states[item] = if is_first { ItemState::Kept } else { ItemState::Ordinary };
            }
        }
    }

    /// Work-items that were given nothing repeat others.
    fn finish(mut self) -> Option<Vec<Lanes>> {
        let (empty, taken): (Vec<_>, Vec<_>) =
            (0..self.size.items).partition(|&item| self.states[item] == ItemState::Empty);
        if taken.len() * MIN_DEFINED_ONE_IN < self.size.items {
            return None;
        }
        let originals = self.chosen.clone();
        for (&item, &original) in empty.iter().zip(taken.iter().cycle()) {
            copy_item(self.program, &originals, original, &mut self.chosen, item);
        }
        Some(self.chosen)
    }
}

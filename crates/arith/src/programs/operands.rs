//! Choosing operands on which a program is defined, and which bring its inner nodes to their edges.

use std::collections::HashMap;

use strum::VariantArray;

use super::evaluate::{Evaluation, Step};
use super::numbers::{self, Edge};
use super::{Expr, ExprKind, Lanes, Program, Suppression, ValueType};
use crate::operands::Random;
use crate::ops::Family;

/// How often every work-item is offered new operands: at least, and at most while some have none.
const OFFERS: std::ops::RangeInclusive<usize> = 4..=12;

/// A program that is defined for fewer than one work-item in so many is given up.
const SPARSEST: usize = 16;

/// One work-item in so many is given a variation of a wrong one's operands.
const VARIED_STEP: usize = 5;

/// A one-dimensional launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkSize {
    pub items: usize,
    pub group: usize,
}

impl WorkSize {
    pub const SINGLE: Self = Self { items: 1, group: 1 };
}

/// A program, with operands for each work-item on which it is defined.
#[derive(Clone, Debug)]
pub struct FuzzCase {
    pub program: Program,
    pub size: WorkSize,
    /// For each input.
    pub operands: Vec<Lanes>,
    pub expected: Lanes,
}

/// Operands to start from.
pub(super) struct SeedOperands {
    pub operands: Vec<Lanes>,
    /// The work-items that keep theirs, if the program is defined on them.
    pub kept: Vec<usize>,
}

impl FuzzCase {
    /// `None` if the program is not defined on all of these operands.
    pub fn new(program: Program, size: WorkSize, operands: Vec<Lanes>) -> Option<Self> {
        let evaluation = Evaluation::of(&program.root, &operands, size);
        let expected = evaluation.is_defined.iter().all(|&it| it).then(|| evaluation.result().clone())?;
        Some(Self { program, size, operands, expected })
    }

    /// One that any driver should manage.
    pub fn trivial() -> Self {
        let (program, _) = Program::new(&Expr::leaf(ValueType::UINT, ExprKind::Input(0)));
        Self { program, size: WorkSize::SINGLE, operands: vec![vec![1]], expected: vec![1] }
    }

    /// `None` if too few operands were found on which it is defined, and which no suppression warns of.
    pub(super) fn choose(
        program: Program,
        size: WorkSize,
        heritage: Option<SeedOperands>,
        suppressions: &[Suppression],
        random: &mut Random,
    ) -> Option<Self> {
        let mut search = Search::new(&program, size, random);
        let SeedOperands { operands: mut offer, kept } =
            heritage.unwrap_or_else(|| SeedOperands { operands: search.fresh_offer(), kept: Vec::new() });
        for round in 1..=*OFFERS.end() {
            let evaluation = Evaluation::of(&program.root, &offer, size);
            let mut is_fit = evaluation.is_defined.clone();
            suppressions.iter().for_each(|suppression| suppression.strike_out(&evaluation, &mut is_fit));
            search.consider(&offer, &evaluation.steps, &is_fit, if round == 1 { &kept } else { &[] });
            if round >= *OFFERS.start() && !search.seats.contains(&Seat::Empty) {
                break;
            }
            offer = search.next_offer(&offer, &evaluation);
        }
        let operands = search.finish()?;
        Self::new(program, size, operands)
    }

    /// The work-items whose results differ from the right ones.
    pub fn wrong_items(&self, results: &[i128]) -> Vec<usize> {
        let width = self.program.root.value_type.width;
        let pairs = self.expected.chunks(width).zip(results.chunks(width)).enumerate();
        pairs.filter(|(_, (expected, actual))| expected != actual).map(|(item, _)| item).collect()
    }

    /// One work-item's lanes of each input.
    pub fn operands_of(&self, item: usize) -> impl Iterator<Item = (ValueType, &[i128])> {
        let inputs = self.program.inputs.iter().zip(&self.operands);
        inputs.map(move |(&value_type, lanes)| (value_type, &lanes[item * value_type.width..][..value_type.width]))
    }

    /// A launch in which every work-item has this one's operands.
    pub fn uniform(&self, item: usize, size: WorkSize) -> Option<Self> {
        let operands = self.operands_of(item).map(|(_, lanes)| lanes.repeat(size.items)).collect();
        Self::new(self.program.clone(), size, operands)
    }

    /// A copy in which some work-items have this one's operands, but for at most one lane. Their
    /// results tell which of its values matter.
    pub fn varied_around(&self, item: usize, random: &mut Random) -> Self {
        let (program, mut operands) = (&self.program, self.operands.clone());
        for other in (0..self.size.items).step_by(VARIED_STEP).filter(|&other| other != item) {
            copy_item(program, &self.operands, item, &mut operands, other);
            let input = random.below(program.inputs.len() + 1);
            if let Some(&ValueType { ty, width }) = program.inputs.get(input) {
                operands[input][other * width + random.below(width)] = numbers::hard(ty, random);
            }
        }
        let is_defined = Evaluation::of(&program.root, &operands, self.size).is_defined;
        for other in (0..self.size.items).filter(|&other| !is_defined[other]) {
            copy_item(program, &self.operands, other, &mut operands, other);
        }
        Self::new(program.clone(), self.size, operands).expect("operands that are each defined")
    }

    /// Less is simpler.
    pub fn complexity_of(&self, item: usize) -> impl Ord + use<> {
        let mut lanes = Vec::from_iter(self.operands_of(item).flat_map(|it| it.1).map(|&it| numbers::complexity(it)));
        lanes.sort_by(|left, right| right.cmp(left));
        lanes
    }

    /// Copies in which one lane of one input of a work-item is simpler, simplest first.
    pub fn with_simpler_lane(&self, item: usize, input: usize, lane: usize) -> impl Iterator<Item = Self> {
        let value_type = self.program.inputs[input];
        let at = item * value_type.width + lane;
        numbers::simpler(value_type.ty, self.operands[input][at]).into_iter().filter_map(move |number| {
            let mut operands = self.operands.clone();
            operands[input][at] = number;
            Self::new(self.program.clone(), self.size, operands)
        })
    }
}

/// What a work-item has been given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Seat {
    Empty,
    Ordinary,
    /// Its operands were the first to bring some node to some edge.
    Kept,
}

struct Search<'a> {
    program: &'a Program,
    size: WorkSize,
    random: &'a mut Random,
    literals: Vec<i128>,
    chosen: Vec<Lanes>,
    seats: Vec<Seat>,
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
            seats: vec![Seat::Empty; size.items],
            reached: HashMap::new(),
            program,
            size,
            random,
        }
    }

    /// Hard numbers, and neighbours of the program's literals and of the work-item's other operands.
    fn fresh_offer(&mut self) -> Vec<Lanes> {
        let mut offer: Vec<Lanes> = Vec::new();
        for value_type in &self.program.inputs {
            let number = |at: usize| {
                let like = match self.random.below(8) {
                    0 if !self.literals.is_empty() => self.random.pick(&self.literals),
                    1 if !offer.is_empty() => {
                        let other = self.random.below(offer.len());
                        let width = self.program.inputs[other].width;
                        offer[other][at / value_type.width * width + at % width]
                    }
                    _ => return numbers::hard(value_type.ty, self.random),
                };
                value_type.ty.number(self.random.pick(&[like, like, like + 1, like - 1, -like, !like]) as u64)
            };
            let lanes = (0..self.size.items * value_type.width).map(number).collect();
            offer.push(lanes);
        }
        offer
    }

    /// Half of the work-items change one operand so as to bring some node to an edge.
    fn next_offer(&mut self, last: &[Lanes], evaluation: &Evaluation) -> Vec<Lanes> {
        let mut offer = self.fresh_offer();
        for item in 0..self.size.items {
            let node = evaluation.steps[self.random.below(evaluation.steps.len())].node;
            let (lane, edge) = (self.random.below(node.value_type.width), self.random.pick(Edge::VARIANTS));
            if self.random.one_in(2)
                && let Some((input, number)) =
                    self.solve(evaluation, node, (item, lane), edge.number(node.value_type.ty))
            {
                let ValueType { ty, width } = self.program.inputs[input];
                copy_item(self.program, last, item, &mut offer, item);
                offer[input][item * width + lane % width] = ty.number(number as u64);
            }
        }
        offer
    }

    /// An input, and a number for it, that may give `node` the value `strategy` in one lane of one work-item.
    /// It does wherever the way there is through sums, differences, bit operations and casts.
    fn solve(
        &mut self,
        evaluation: &Evaluation,
        node: &Expr,
        at: (usize, usize),
        strategy: i128,
    ) -> Option<(usize, i128)> {
        if let ExprKind::Input(input) = node.kind {
            return Some((input, strategy));
        }
        let value = |node: &Expr| {
            Some(evaluation.values_of(node).next()?[at.0 * node.value_type.width + at.1 % node.value_type.width])
        };
        let varying =
            Vec::from_iter((0..node.parts.len()).filter(|&it| !matches!(node.parts[it].kind, ExprKind::Literal(_))));
        let position = *varying.get(self.random.below(varying.len()))?;
        let (part, reached) = (&node.parts[position], value(node)?);
        let strategy = match node.kind {
            ExprKind::Apply(operation) => match operation.family {
                Family::Difference { .. } if position == 1 => value(part)? - (strategy - reached),
                Family::Sum { .. } | Family::Difference { .. } => value(part)? + (strategy - reached),
                _ => value(part)? ^ strategy ^ reached,
            },
            _ => value(part)? ^ strategy ^ reached,
        };
        self.solve(evaluation, part, at, strategy)
    }

    fn consider(&mut self, offer: &[Lanes], steps: &[Step], is_fit: &[bool], kept: &[usize]) {
        let mut is_first = Vec::from_iter((0..self.size.items).map(|item| kept.contains(&item)));
        let is_free = |seats: &[Seat], item: usize| is_fit[item] && seats[item] != Seat::Kept;
        for Step { node, value } in steps {
            let reached = self.reached.entry(*node).or_default();
            for (bit, edge) in Edge::VARIANTS.iter().enumerate() {
                let number = edge.number(node.value_type.ty);
                let items =
                    value.iter().enumerate().filter(|it| *it.1 == number).map(|it| it.0 / node.value_type.width);
                if *reached >> bit & 1 == 0
                    && let Some(item) = items.into_iter().find(|&item| is_free(&self.seats, item))
                {
                    *reached |= 1 << bit;
                    is_first[item] = true;
                }
            }
        }
        for (item, is_first) in is_first.into_iter().enumerate() {
            if is_free(&self.seats, item) && (is_first || self.seats[item] == Seat::Empty) {
                copy_item(self.program, offer, item, &mut self.chosen, item);
                self.seats[item] = if is_first { Seat::Kept } else { Seat::Ordinary };
            }
        }
    }

    /// Work-items that were given nothing repeat others.
    fn finish(mut self) -> Option<Vec<Lanes>> {
        let (empty, taken): (Vec<_>, Vec<_>) = (0..self.size.items).partition(|&item| self.seats[item] == Seat::Empty);
        if taken.len() * SPARSEST < self.size.items {
            return None;
        }
        let originals = self.chosen.clone();
        for (&item, &original) in empty.iter().zip(taken.iter().cycle()) {
            copy_item(self.program, &originals, original, &mut self.chosen, item);
        }
        Some(self.chosen)
    }
}

fn copy_item(program: &Program, from: &[Lanes], source: usize, to: &mut [Lanes], target: usize) {
    for ((ValueType { width, .. }, from), to) in program.inputs.iter().zip(from).zip(to) {
        to[target * width..][..*width].copy_from_slice(&from[source * width..][..*width]);
    }
}

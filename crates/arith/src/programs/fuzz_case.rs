//! One test for a compiler: a random program, its operands for each work-item, and the right results.

use super::evaluate::{Evaluation, Lanes, WorkSize};
use super::numbers;
use super::tree::{Expr, ExprKind, Program, ValueType};
use crate::operands::Random;

/// One work-item in this many gets a variation of a wrong one's operands.
const VARIED_STEP: usize = 5;

/// The program is defined on the operands of every work-item.
#[derive(Clone, Debug)]
pub struct FuzzCase {
    pub program: Program,
    pub size: WorkSize,
    /// The values of each input.
    pub operands: Vec<Lanes>,
    pub expected: Lanes,
}

impl FuzzCase {
    /// `None` if the program is not defined on all of these operands.
    pub fn new(program: Program, size: WorkSize, operands: Vec<Lanes>) -> Option<Self> {
        let evaluation = Evaluation::of(&program.root, &operands, size);
        let expected = evaluation.is_defined.iter().all(|&it| it).then(|| evaluation.result().clone())?;
        Some(Self { program, size, operands, expected })
    }

    /// A program that any working driver gets right.
    pub fn trivial() -> Self {
        let (program, _) = Program::new(&Expr::leaf(ValueType::UINT, ExprKind::Input(0)));
        Self { program, size: WorkSize::SINGLE, operands: vec![vec![1]], expected: vec![1] }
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

    /// A launch in which every work-item has the operands of `item`.
    pub fn with_uniform_operands(&self, item: usize, size: WorkSize) -> Option<Self> {
        let operands = self.operands_of(item).map(|(_, lanes)| lanes.repeat(size.items)).collect();
        Self::new(self.program.clone(), size, operands)
    }

    /// A copy in which some work-items have the operands of `item`, with at most one lane changed.
    /// Their results tell which of those operands matter.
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
        // Where work-items share values, one's new operands may leave another undefined.
        Self::new(program.clone(), self.size, operands).unwrap_or_else(|| self.clone())
    }

    /// Orders work-items by how simple their operands are. Lower is simpler.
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

/// Copies the operands of one work-item to another.
pub(super) fn copy_item(program: &Program, from: &[Lanes], source: usize, to: &mut [Lanes], target: usize) {
    for ((ValueType { width, .. }, from), to) in program.inputs.iter().zip(from).zip(to) {
        to[target * width..][..*width].copy_from_slice(&from[source * width..][..*width]);
    }
}

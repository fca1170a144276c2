//! Lists the smaller programs that a failing one might shrink to.
//!
//! A candidate is a subtree alone, or the program with one subtree replaced by something plainer, or the
//! program at other types. A subtree that is cut off becomes a new input with the values that it had, so
//! the rest of the program still sees the operands on which it failed.

use std::collections::BTreeMap;

use super::evaluate::{Evaluation, Lanes};
use super::fuzz_case::FuzzCase;
use super::numbers;
use super::operand_search::SeedOperands;
use super::supported_features::SupportedFeatures;
use super::suppressions::Suppression;
use super::tree::{Expr, ExprKind, Program, StructPassing, ValueType};
use crate::Type::{self, Char, Int, Long, Short, Uchar, Uint, Ulong, Ushort};
use crate::operands::Random;

const MAX_INPUTS: usize = 8;

/// Those that need the fewest casts come first.
const PLAINEST_TYPES: [Type; 8] = [Int, Uint, Long, Ulong, Short, Ushort, Char, Uchar];

/// What any operation may be replaced with, so that faults with one cause shrink to one program.
const PLAINEST_BINARY: [&str; 7] = ["add", "sub", "and", "xor", "shr", "eq", "lt"];
const PLAINEST_UNARY: [&str; 2] = ["neg", "lnot"];

/// Orders all programs, simplest first. An input is simpler than a literal, and two inputs are simpler than
/// one used twice. So if a shrunk program still has a literal or a repeated input, the fault needs it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProgramComplexity {
    weight: usize,
    lanes: usize,
    literals: usize,
    repeated_inputs: usize,
    types: usize,
    kinds: Vec<(usize, usize, usize)>,
    numbers: Vec<(u32, u128, bool)>,
}

impl ProgramComplexity {
    pub(super) fn of(program: &Program, supported: &SupportedFeatures) -> Self {
        let nodes = program.root.nodes();
        let type_rank = |node: &Expr| PLAINEST_TYPES.iter().position(|&ty| ty == node.value_type.ty).unwrap_or(0);
        let kind = |node: &Expr| match &node.kind {
            // Operations come first, so that `a + b < c` stands for `c > a + b` too.
            ExprKind::Apply(operation) => (0, supported.operations.iter().position(|it| it == operation).unwrap_or(0)),
            ExprKind::Cast => (1, 0),
            ExprKind::Input(number) => (2, *number),
            ExprKind::Literal(_) => (3, 0),
            ExprKind::WorkItem(function) => (4, *function as usize),
            ExprKind::Swizzle(lanes) => (5, lanes.iter().sum()),
            ExprKind::Struct { passing, written, read } => (6, 16 * *passing as usize + 4 * written + read),
            ExprKind::Function { may_inline } => (7, usize::from(!may_inline)),
            _ => (8, node.children.len()),
        };
        let numbers = Vec::from_iter(nodes.iter().filter_map(|node| match node.kind {
            ExprKind::Literal(number) => Some(numbers::complexity(number)),
            _ => None,
        }));
        Self {
            weight: nodes.iter().map(|node| weight(&node.kind)).sum(),
            lanes: nodes.iter().map(|node| node.value_type.width).sum(),
            literals: numbers.len(),
            repeated_inputs: nodes.iter().filter(|it| matches!(it.kind, ExprKind::Input(_))).count()
                - program.inputs.len(),
            types: nodes.iter().map(|node| type_rank(node)).sum(),
            kinds: nodes.iter().map(|node| (kind(node).0, kind(node).1, type_rank(node))).collect(),
            numbers,
        }
    }
}

/// Roughly, how much there is to read.
fn weight(kind: &ExprKind) -> usize {
    match kind {
        ExprKind::Input(_) | ExprKind::Literal(_) | ExprKind::Cast | ExprKind::Accumulator => 1,
        ExprKind::WorkItem(_)
        | ExprKind::LoopCounter
        | ExprKind::Vector
        | ExprKind::Swizzle(_)
        | ExprKind::Apply(_) => 2,
        ExprKind::Choice | ExprKind::Warp(_) => 3,
        ExprKind::Branch | ExprKind::Function { .. } => 5,
        ExprKind::Loop | ExprKind::Array | ExprKind::Struct { .. } => 8,
    }
}

/// A smaller program, with the operands that it inherits.
pub struct ShrinkCandidate {
    pub complexity: ProgramComplexity,
    program: Program,
    seed_operands: SeedOperands,
}

impl ShrinkCandidate {
    /// `None` if the program is defined on too few operands.
    pub fn fuzz_case(self, like: &FuzzCase, suppressions: &[Suppression], random: &mut Random) -> Option<FuzzCase> {
        FuzzCase::choose(self.program, like.size, Some(self.seed_operands), suppressions, random)
    }
}

impl FuzzCase {
    /// Smallest first. `wrong` are the work-items whose operands are worth keeping.
    pub fn shrink_candidates(&self, wrong: &[usize], supported: &SupportedFeatures) -> Vec<ShrinkCandidate> {
        let evaluation = Evaluation::of(&self.program.root, &self.operands, self.size);
        let mut subtrees: Vec<(&Expr, &Lanes)> = Vec::new();
        for step in &evaluation.steps {
            if subtrees.iter().all(|(known, _)| *known != step.node) {
                subtrees.push((step.node, &step.value));
            }
        }
        let rewriter = Rewriter { fuzz_case: self, supported, subtrees, item: wrong.first().copied().unwrap_or(0) };

        let own = ProgramComplexity::of(&self.program, supported);
        let mut smaller = BTreeMap::new();
        for root in rewriter.roots().iter().filter(|root| root.is_closed()) {
            let (program, sources) = Program::new(root);
            let complexity = ProgramComplexity::of(&program, supported);
            if complexity < own && program.inputs.len() <= MAX_INPUTS {
                smaller.entry(complexity).or_insert((program, sources));
            }
        }
        let candidate = |(complexity, (program, sources)): (ProgramComplexity, (Program, Vec<usize>))| {
            let operands = sources
                .iter()
                .zip(&program.inputs)
                .map(|(&it, &value_type)| rewriter.operands(it, value_type))
                .collect();
            let kept = wrong.iter().copied().take(self.size.items / 2).collect();
            ShrinkCandidate { complexity, seed_operands: SeedOperands { operands, kept }, program }
        };
        smaller.into_iter().map(candidate).collect()
    }
}

struct Rewriter<'a> {
    fuzz_case: &'a FuzzCase,
    supported: &'a SupportedFeatures,
    /// Each distinct node, with its values.
    subtrees: Vec<(&'a Expr, &'a Lanes)>,
    /// A work-item that goes wrong.
    item: usize,
}

impl Rewriter<'_> {
    /// The roots of all candidates, including some that are no simpler.
    fn roots(&self) -> Vec<Expr> {
        let root = &self.fuzz_case.program.root;
        let mut roots = Vec::new();
        for &(subtree, values) in &self.subtrees {
            roots.extend(self.supported.types.iter().map(|&ty| subtree.clone().cast(ty)).chain([subtree.clone()]));
            roots.extend((1..=3).map(|depth| self.cut(subtree, depth)));
            for replacement in self.replacements(subtree, values) {
                roots.push(root.rewritten(&mut |node| (node == subtree).then(|| replacement.clone())));
            }
        }
        // Replacing a subtree above changes all its copies, so each copy is also cut off by itself.
        for one in root.nodes() {
            roots.push(root.rewritten(&mut |node| std::ptr::eq(node, one).then(|| self.input_for(node))));
        }
        roots.extend(self.retyped(root));
        roots
    }

    fn input_for(&self, node: &Expr) -> Expr {
        let subtree = self.subtrees.iter().position(|(subtree, _)| *subtree == node).expect("a node of the program");
        Expr::leaf(node.value_type, ExprKind::Input(self.fuzz_case.operands.len() + subtree))
    }

    /// The top `depth` operations of `top`, with inputs in place of all that lies below them.
    fn cut(&self, top: &Expr, depth: usize) -> Expr {
        let depth = if top.kind == ExprKind::Cast { depth } else { depth - 1 };
        top.rewritten(&mut |node| match node.without_casts() {
            _ if std::ptr::eq(node, top) => None,
            inner if inner.children.is_empty() => Some(node.clone()),
            inner if depth == 0 => Some(self.input_for(inner).cast(node.value_type.ty)),
            _ => Some(self.cut(node, depth)),
        })
    }

    fn replacements(&self, node: &Expr, values: &[i128]) -> Vec<Expr> {
        let number = values[self.item * node.value_type.width];
        let mut replacements = vec![self.input_for(node), Expr::literal(node.value_type, number)];
        for below in node.children.iter().flat_map(|child| child.children.iter().chain([child])) {
            let unary = PLAINEST_UNARY.iter().filter_map(|name| self.supported.operation(name, below.value_type.ty));
            replacements.extend(unary.map(|operation| Expr::apply(operation, vec![below.clone()])));
            replacements.push(below.clone());
        }
        let with =
            |kind: ExprKind, children: &[Expr]| Expr { value_type: node.value_type, kind, children: children.into() };
        match (&node.kind, &node.children[..]) {
            (ExprKind::Literal(_), _) => {
                let simpler = numbers::simpler(node.value_type.ty, number).into_iter();
                replacements.extend(simpler.take(12).map(|number| Expr::literal(node.value_type, number)));
            }
            (ExprKind::Apply(operation), children) => {
                let plain = PLAINEST_BINARY.iter().filter_map(|name| self.supported.operation(name, operation.ty));
                for other in plain.chain([*operation]).filter(|other| other.operands.len() == children.len()) {
                    replacements.push(Expr::apply(other, children.into()));
                    replacements.push(Expr::apply(other, children.iter().rev().cloned().collect()));
                }
            }
            (ExprKind::Cast, [inner]) => {
                replacements.extend(self.supported.types.iter().map(|&ty| inner.without_casts().clone().cast(ty)));
            }
            (ExprKind::Branch, children) => replacements.push(with(ExprKind::Choice, children)),
            (ExprKind::Vector, [first, ..]) => replacements.push(first.clone()),
            (ExprKind::Loop, [_, start, step]) => replacements.push(step.rewritten(&mut |node| match node.kind {
                ExprKind::Accumulator => Some(start.clone()),
                ExprKind::LoopCounter => Some(Expr::literal(node.value_type, 0)),
                _ => None,
            })),
            (ExprKind::Array, [kept @ .., _]) if kept.len() > 3 => replacements.push(with(ExprKind::Array, kept)),
            (&ExprKind::Struct { passing, written, read }, children) => {
                replacements.push(with(ExprKind::Struct { passing: StructPassing::InPlace, written, read }, children));
                let alone = [children[0].clone().converted_to(node.value_type), children[1 + read].clone()];
                replacements.push(with(ExprKind::Struct { passing, written: 0, read: 0 }, &alone));
            }
            (ExprKind::Function { .. }, children) => {
                replacements.push(with(ExprKind::Function { may_inline: true }, children))
            }
            _ => {}
        }
        replacements
    }

    /// The program with shorter vectors, with its narrow types widened, with one type changed to another,
    /// and with both types of one size changed to another size.
    fn retyped(&self, root: &Expr) -> Vec<Expr> {
        let narrowed = |width: usize| {
            root.retyped(&|value_type: ValueType| ValueType { width: value_type.width.min(width), ..value_type })
        };
        let mut roots = Vec::from_iter([1, 2, 4].into_iter().filter_map(narrowed));
        let widened = |ty: Type| ty.doubled().filter(|wider| ty.bits() < 32 && self.supported.types.contains(wider));
        roots.extend(
            root.retyped(&|value_type: ValueType| widened(value_type.ty).map_or(value_type, |ty| value_type.of(ty))),
        );
        let present = Type::INTEGERS.into_iter().filter(|&ty| self.subtrees.iter().any(|it| it.0.value_type.ty == ty));
        for from in present {
            for &to in &self.supported.types {
                let resized = |ty: Type| Type::integer(to.bits(), ty.is_signed()).filter(|_| ty.bits() == from.bits());
                roots.extend(root.retyped(&|value_type: ValueType| {
                    if value_type.ty == from { value_type.of(to) } else { value_type }
                }));
                roots.extend(root.retyped(&|value_type: ValueType| {
                    resized(value_type.ty).map_or(value_type, |ty| value_type.of(ty))
                }));
            }
        }
        roots
    }

    /// The values of an input or of a subtree, as operands of `value_type`.
    fn operands(&self, source: usize, value_type: ValueType) -> Lanes {
        let FuzzCase { program, operands, size, .. } = self.fuzz_case;
        let (former, lanes) = match source.checked_sub(operands.len()) {
            None => (program.inputs[source], &operands[source]),
            Some(subtree) => (self.subtrees[subtree].0.value_type, self.subtrees[subtree].1),
        };
        // A narrower vector takes other lanes in each work-item, since any may be the one that matters.
        let shift = |item: usize| if value_type.width < former.width { item } else { 0 };
        let number = |at: usize| {
            let (item, lane) = (at / value_type.width, at % value_type.width);
            let number = lanes[item * former.width + (lane + shift(item)) % former.width];
            numbers::corresponding(number, former.ty, value_type.ty)
        };
        (0..size.items * value_type.width).map(number).collect()
    }
}

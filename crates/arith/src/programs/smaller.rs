//! The programs that a failing one might be shrunk to.

use std::collections::BTreeMap;

use super::evaluate::Evaluation;
use super::operands::SeedOperands;
use super::{
    Expr, ExprKind, FuzzCase, Lanes, Program, StructPassing, SupportedFeatures, Suppression, ValueType, numbers,
};
use crate::Type::{self, Char, Int, Long, Short, Uchar, Uint, Ulong, Ushort};
use crate::operands::Random;

const MAX_INPUTS: usize = 8;

/// Those that need the fewest casts come first.
const PLAINEST_TYPES: [Type; 8] = [Int, Uint, Long, Ulong, Short, Ushort, Char, Uchar];

/// What any operation may be replaced with, so that faults with one cause shrink to one program.
const PLAINEST_BINARY: [&str; 7] = ["add", "sub", "and", "xor", "shr", "eq", "lt"];
const PLAINEST_UNARY: [&str; 2] = ["neg", "lnot"];

/// Orders all programs. Inputs come before literals and distinct inputs before shared ones, so that
/// whatever is particular in a shrunk program is needed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    weight: usize,
    lanes: usize,
    literals: usize,
    repeated_inputs: usize,
    types: usize,
    forms: Vec<(usize, usize, usize)>,
    numbers: Vec<(u32, u128, bool)>,
}

impl Rank {
    pub(super) fn of(program: &Program, supported_features: &SupportedFeatures) -> Self {
        let nodes = program.root.nodes();
        let plainness = |node: &Expr| PLAINEST_TYPES.iter().position(|&ty| ty == node.value_type.ty).unwrap_or(0);
        let kind = |node: &Expr| match &node.kind {
            // Operations come first, so that `a + b < c` stands for `c > a + b` too.
            ExprKind::Apply(operation) => {
                (0, supported_features.operations.iter().position(|it| it == operation).unwrap_or(0))
            }
            ExprKind::Cast => (1, 0),
            ExprKind::Input(number) => (2, *number),
            ExprKind::Literal(_) => (3, 0),
            ExprKind::WorkItem(query) => (4, *query as usize),
            ExprKind::Swizzle(lanes) => (5, lanes.iter().sum()),
            ExprKind::Struct { handing, written, read } => (6, 16 * *handing as usize + 4 * written + read),
            ExprKind::Function { may_inline } => (7, usize::from(!may_inline)),
            _ => (8, node.parts.len()),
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
            types: nodes.iter().map(|node| plainness(node)).sum(),
            forms: nodes.iter().map(|node| (kind(node).0, kind(node).1, plainness(node))).collect(),
            numbers,
        }
    }
}

/// Roughly, how much there is to read.
fn weight(kind: &ExprKind) -> usize {
    match kind {
        ExprKind::Input(_) | ExprKind::Literal(_) | ExprKind::Cast | ExprKind::Carried => 1,
        ExprKind::WorkItem(_) | ExprKind::Turn | ExprKind::Vector | ExprKind::Swizzle(_) | ExprKind::Apply(_) => 2,
        ExprKind::Choice => 3,
        ExprKind::Branch | ExprKind::Function { .. } => 5,
        ExprKind::Loop | ExprKind::Array | ExprKind::Struct { .. } => 8,
    }
}

/// A smaller program, with the operands that it inherits.
pub struct Candidate {
    pub rank: Rank,
    program: Program,
    heritage: SeedOperands,
}

impl Candidate {
    /// `None` if it is hardly ever defined.
    pub fn fuzz_case(self, like: &FuzzCase, suppressions: &[Suppression], random: &mut Random) -> Option<FuzzCase> {
        FuzzCase::choose(self.program, like.size, Some(self.heritage), suppressions, random)
    }
}

impl FuzzCase {
    /// Smallest first. `wrong` are the work-items whose operands are worth keeping.
    pub fn candidates(&self, wrong: &[usize], supported_features: &SupportedFeatures) -> Vec<Candidate> {
        let evaluation = Evaluation::of(&self.program.root, &self.operands, self.size);
        let mut pieces: Vec<(&Expr, &Lanes)> = Vec::new();
        for step in &evaluation.steps {
            if pieces.iter().all(|(known, _)| *known != step.node) {
                pieces.push((step.node, &step.value));
            }
        }
        let shrinker =
            Shrinker { fuzz_case: self, supported_features, pieces, item: wrong.first().copied().unwrap_or(0) };

        let own = Rank::of(&self.program, supported_features);
        let mut smaller = BTreeMap::new();
        for root in shrinker.roots().iter().filter(|root| root.is_closed()) {
            let (program, sources) = Program::new(root);
            let rank = Rank::of(&program, supported_features);
            if rank < own && program.inputs.len() <= MAX_INPUTS {
                smaller.entry(rank).or_insert((program, sources));
            }
        }
        let candidate = |(rank, (program, sources)): (Rank, (Program, Vec<usize>))| {
            let operands = sources
                .iter()
                .zip(&program.inputs)
                .map(|(&it, &value_type)| shrinker.operands(it, value_type))
                .collect();
            let kept = wrong.iter().copied().take(self.size.items / 2).collect();
            Candidate { rank, heritage: SeedOperands { operands, kept }, program }
        };
        smaller.into_iter().map(candidate).collect()
    }
}

struct Shrinker<'a> {
    fuzz_case: &'a FuzzCase,
    supported_features: &'a SupportedFeatures,
    /// Each distinct node with its values. Any can be cut off, and become an input that has them.
    pieces: Vec<(&'a Expr, &'a Lanes)>,
    /// A work-item that goes wrong.
    item: usize,
}

impl Shrinker<'_> {
    fn roots(&self) -> Vec<Expr> {
        let root = &self.fuzz_case.program.root;
        let mut roots = Vec::new();
        for &(piece, values) in &self.pieces {
            roots.extend(self.supported_features.types.iter().map(|&ty| piece.clone().cast(ty)).chain([piece.clone()]));
            roots.extend((1..=3).map(|depth| self.cut(piece, depth)));
            for replacement in self.replacements(piece, values) {
                roots.push(root.rewritten(&mut |node| (node == piece).then(|| replacement.clone())));
            }
        }
        // One use alone of what is shared.
        for one in root.nodes() {
            roots.push(root.rewritten(&mut |node| std::ptr::eq(node, one).then(|| self.input_for(node))));
        }
        roots.extend(self.retyped(root));
        roots
    }

    fn input_for(&self, node: &Expr) -> Expr {
        let piece = self.pieces.iter().position(|(piece, _)| *piece == node).expect("a node of the program");
        Expr::leaf(node.value_type, ExprKind::Input(self.fuzz_case.operands.len() + piece))
    }

    /// With inputs in place of all that lies under `depth` operations.
    fn cut(&self, top: &Expr, depth: usize) -> Expr {
        let depth = if top.kind == ExprKind::Cast { depth } else { depth - 1 };
        top.rewritten(&mut |node| match node.uncast() {
            _ if std::ptr::eq(node, top) => None,
            inner if inner.parts.is_empty() => Some(node.clone()),
            inner if depth == 0 => Some(self.input_for(inner).cast(node.value_type.ty)),
            _ => Some(self.cut(node, depth)),
        })
    }

    fn replacements(&self, node: &Expr, values: &[i128]) -> Vec<Expr> {
        let number = values[self.item * node.value_type.width];
        let mut replacements = vec![self.input_for(node), Expr::literal(node.value_type, number)];
        for below in node.parts.iter().flat_map(|part| part.parts.iter().chain([part])) {
            let unary =
                PLAINEST_UNARY.iter().filter_map(|name| self.supported_features.operation(name, below.value_type.ty));
            replacements.extend(unary.map(|operation| Expr::apply(operation, vec![below.clone()])));
            replacements.push(below.clone());
        }
        let with = |kind: ExprKind, parts: &[Expr]| Expr { value_type: node.value_type, kind, parts: parts.into() };
        match (&node.kind, &node.parts[..]) {
            (ExprKind::Literal(_), _) => {
                let simpler = numbers::simpler(node.value_type.ty, number).into_iter();
                replacements.extend(simpler.take(12).map(|number| Expr::literal(node.value_type, number)));
            }
            (ExprKind::Apply(operation), parts) => {
                let plain =
                    PLAINEST_BINARY.iter().filter_map(|name| self.supported_features.operation(name, operation.ty));
                for other in plain.chain([*operation]).filter(|other| other.operands.len() == parts.len()) {
                    replacements.push(Expr::apply(other, parts.into()));
                    replacements.push(Expr::apply(other, parts.iter().rev().cloned().collect()));
                }
            }
            (ExprKind::Cast, [inner]) => {
                replacements.extend(self.supported_features.types.iter().map(|&ty| inner.uncast().clone().cast(ty)));
            }
            (ExprKind::Branch, parts) => replacements.push(with(ExprKind::Choice, parts)),
            (ExprKind::Vector, [first, ..]) => replacements.push(first.clone()),
            (ExprKind::Loop, [_, start, step]) => replacements.push(step.rewritten(&mut |node| match node.kind {
                ExprKind::Carried => Some(start.clone()),
                ExprKind::Turn => Some(Expr::literal(node.value_type, 0)),
                _ => None,
            })),
            (ExprKind::Array, [kept @ .., _]) if kept.len() > 3 => replacements.push(with(ExprKind::Array, kept)),
            (&ExprKind::Struct { handing, written, read }, parts) => {
                replacements.push(with(ExprKind::Struct { handing: StructPassing::InPlace, written, read }, parts));
                let alone = [parts[0].clone().fitted(node.value_type), parts[1 + read].clone()];
                replacements.push(with(ExprKind::Struct { handing, written: 0, read: 0 }, &alone));
            }
            (ExprKind::Function { .. }, parts) => {
                replacements.push(with(ExprKind::Function { may_inline: true }, parts))
            }
            _ => {}
        }
        replacements
    }

    /// Narrower vectors; wider types; one type for another; and one pair of a width for another.
    fn retyped(&self, root: &Expr) -> Vec<Expr> {
        let narrowed = |width: usize| {
            root.retyped(&|value_type: ValueType| ValueType { width: value_type.width.min(width), ..value_type })
        };
        let mut roots = Vec::from_iter([1, 2, 4].into_iter().filter_map(narrowed));
        let widened =
            |ty: Type| ty.doubled().filter(|wider| ty.bits() < 32 && self.supported_features.types.contains(wider));
        roots.extend(
            root.retyped(&|value_type: ValueType| widened(value_type.ty).map_or(value_type, |ty| value_type.of(ty))),
        );
        let present = Type::INTEGERS.into_iter().filter(|&ty| self.pieces.iter().any(|it| it.0.value_type.ty == ty));
        for from in present {
            for &to in &self.supported_features.types {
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

    /// The values of an input or of a piece, as operands of `value_type`.
    fn operands(&self, source: usize, value_type: ValueType) -> Lanes {
        let FuzzCase { program, operands, size, .. } = self.fuzz_case;
        let (former, lanes) = match source.checked_sub(operands.len()) {
            None => (program.inputs[source], &operands[source]),
            Some(piece) => (self.pieces[piece].0.value_type, self.pieces[piece].1),
        };
        // A narrower vector takes other lanes in each work-item, since any may be the one that matters.
        let shift = |item: usize| if value_type.width < former.width { item } else { 0 };
        let number = |at: usize| {
            let (item, lane) = (at / value_type.width, at % value_type.width);
            let number = lanes[item * former.width + (lane + shift(item)) % former.width];
            numbers::carried_over(number, former.ty, value_type.ty)
        };
        (0..size.items * value_type.width).map(number).collect()
    }
}

//! The programs that a failing one might be shrunk to.

use std::collections::BTreeMap;

use super::evaluate::Evaluation;
use super::operands::Heritage;
use super::{Expr, Form, Handing, Lanes, Lesson, Program, Repertoire, Sort, Specimen, numbers};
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
    pub(super) fn of(program: &Program, repertoire: &Repertoire) -> Self {
        let nodes = program.root.nodes();
        let plainness = |node: &Expr| PLAINEST_TYPES.iter().position(|&ty| ty == node.sort.ty).unwrap_or(0);
        let form = |node: &Expr| match &node.form {
            // Operations come first, so that `a + b < c` stands for `c > a + b` too.
            Form::Apply(operation) => (0, repertoire.operations.iter().position(|it| it == operation).unwrap_or(0)),
            Form::Cast => (1, 0),
            Form::Input(number) => (2, *number),
            Form::Literal(_) => (3, 0),
            Form::WorkItem(query) => (4, *query as usize),
            Form::Swizzle(lanes) => (5, lanes.iter().sum()),
            Form::Struct { handing, written, read } => (6, 16 * *handing as usize + 4 * written + read),
            Form::Function { may_inline } => (7, usize::from(!may_inline)),
            _ => (8, node.parts.len()),
        };
        let numbers = Vec::from_iter(nodes.iter().filter_map(|node| match node.form {
            Form::Literal(number) => Some(numbers::complexity(number)),
            _ => None,
        }));
        Self {
            weight: nodes.iter().map(|node| weight(&node.form)).sum(),
            lanes: nodes.iter().map(|node| node.sort.width).sum(),
            literals: numbers.len(),
            repeated_inputs: nodes.iter().filter(|it| matches!(it.form, Form::Input(_))).count() - program.inputs.len(),
            types: nodes.iter().map(|node| plainness(node)).sum(),
            forms: nodes.iter().map(|node| (form(node).0, form(node).1, plainness(node))).collect(),
            numbers,
        }
    }
}

/// Roughly, how much there is to read.
fn weight(form: &Form) -> usize {
    match form {
        Form::Input(_) | Form::Literal(_) | Form::Cast | Form::Carried => 1,
        Form::WorkItem(_) | Form::Turn | Form::Vector | Form::Swizzle(_) | Form::Apply(_) => 2,
        Form::Choice => 3,
        Form::Branch | Form::Function { .. } => 5,
        Form::Loop | Form::Array | Form::Struct { .. } => 8,
    }
}

/// A smaller program, with the operands that it inherits.
pub struct Candidate {
    pub rank: Rank,
    program: Program,
    heritage: Heritage,
}

impl Candidate {
    /// `None` if it is hardly ever defined.
    pub fn specimen(self, like: &Specimen, lessons: &[Lesson], random: &mut Random) -> Option<Specimen> {
        Specimen::choose(self.program, like.size, Some(self.heritage), lessons, random)
    }
}

impl Specimen {
    /// Smallest first. `wrong` are the work-items whose operands are worth keeping.
    pub fn candidates(&self, wrong: &[usize], repertoire: &Repertoire) -> Vec<Candidate> {
        let evaluation = Evaluation::of(&self.program.root, &self.operands, self.size);
        let mut pieces: Vec<(&Expr, &Lanes)> = Vec::new();
        for step in &evaluation.steps {
            if pieces.iter().all(|(known, _)| *known != step.node) {
                pieces.push((step.node, &step.value));
            }
        }
        let shrinker = Shrinker { specimen: self, repertoire, pieces, item: wrong.first().copied().unwrap_or(0) };

        let own = Rank::of(&self.program, repertoire);
        let mut smaller = BTreeMap::new();
        for root in shrinker.roots().iter().filter(|root| root.is_closed()) {
            let (program, sources) = Program::new(root);
            let rank = Rank::of(&program, repertoire);
            if rank < own && program.inputs.len() <= MAX_INPUTS {
                smaller.entry(rank).or_insert((program, sources));
            }
        }
        let candidate = |(rank, (program, sources)): (Rank, (Program, Vec<usize>))| {
            let operands =
                sources.iter().zip(&program.inputs).map(|(&it, &sort)| shrinker.operands(it, sort)).collect();
            let kept = wrong.iter().copied().take(self.size.items / 2).collect();
            Candidate { rank, heritage: Heritage { operands, kept }, program }
        };
        smaller.into_iter().map(candidate).collect()
    }
}

struct Shrinker<'a> {
    specimen: &'a Specimen,
    repertoire: &'a Repertoire,
    /// Each distinct node with its values. Any can be cut off, and become an input that has them.
    pieces: Vec<(&'a Expr, &'a Lanes)>,
    /// A work-item that goes wrong.
    item: usize,
}

impl Shrinker<'_> {
    fn roots(&self) -> Vec<Expr> {
        let root = &self.specimen.program.root;
        let mut roots = Vec::new();
        for &(piece, values) in &self.pieces {
            roots.extend(self.repertoire.types.iter().map(|&ty| piece.clone().cast(ty)).chain([piece.clone()]));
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
        Expr::leaf(node.sort, Form::Input(self.specimen.operands.len() + piece))
    }

    /// With inputs in place of all that lies under `depth` operations.
    fn cut(&self, top: &Expr, depth: usize) -> Expr {
        let depth = if top.form == Form::Cast { depth } else { depth - 1 };
        top.rewritten(&mut |node| match node.uncast() {
            _ if std::ptr::eq(node, top) => None,
            inner if inner.parts.is_empty() => Some(node.clone()),
            inner if depth == 0 => Some(self.input_for(inner).cast(node.sort.ty)),
            _ => Some(self.cut(node, depth)),
        })
    }

    fn replacements(&self, node: &Expr, values: &[i128]) -> Vec<Expr> {
        let number = values[self.item * node.sort.width];
        let mut replacements = vec![self.input_for(node), Expr::literal(node.sort, number)];
        for below in node.parts.iter().flat_map(|part| part.parts.iter().chain([part])) {
            let unary = PLAINEST_UNARY.iter().filter_map(|name| self.repertoire.operation(name, below.sort.ty));
            replacements.extend(unary.map(|operation| Expr::apply(operation, vec![below.clone()])));
            replacements.push(below.clone());
        }
        let with = |form: Form, parts: &[Expr]| Expr { sort: node.sort, form, parts: parts.into() };
        match (&node.form, &node.parts[..]) {
            (Form::Literal(_), _) => {
                let simpler = numbers::simpler(node.sort.ty, number).into_iter();
                replacements.extend(simpler.take(12).map(|number| Expr::literal(node.sort, number)));
            }
            (Form::Apply(operation), parts) => {
                let plain = PLAINEST_BINARY.iter().filter_map(|name| self.repertoire.operation(name, operation.ty));
                for other in plain.chain([*operation]).filter(|other| other.operands.len() == parts.len()) {
                    replacements.push(Expr::apply(other, parts.into()));
                    replacements.push(Expr::apply(other, parts.iter().rev().cloned().collect()));
                }
            }
            (Form::Cast, [inner]) => {
                replacements.extend(self.repertoire.types.iter().map(|&ty| inner.uncast().clone().cast(ty)));
            }
            (Form::Branch, parts) => replacements.push(with(Form::Choice, parts)),
            (Form::Vector, [first, ..]) => replacements.push(first.clone()),
            (Form::Loop, [_, start, step]) => replacements.push(step.rewritten(&mut |node| match node.form {
                Form::Carried => Some(start.clone()),
                Form::Turn => Some(Expr::literal(node.sort, 0)),
                _ => None,
            })),
            (Form::Array, [kept @ .., _]) if kept.len() > 3 => replacements.push(with(Form::Array, kept)),
            (&Form::Struct { handing, written, read }, parts) => {
                replacements.push(with(Form::Struct { handing: Handing::InPlace, written, read }, parts));
                let alone = [parts[0].clone().fitted(node.sort), parts[1 + read].clone()];
                replacements.push(with(Form::Struct { handing, written: 0, read: 0 }, &alone));
            }
            (Form::Function { .. }, parts) => replacements.push(with(Form::Function { may_inline: true }, parts)),
            _ => {}
        }
        replacements
    }

    /// Narrower vectors; wider types; one type for another; and one pair of a width for another.
    fn retyped(&self, root: &Expr) -> Vec<Expr> {
        let narrowed = |width: usize| root.retyped(&|sort: Sort| Sort { width: sort.width.min(width), ..sort });
        let mut roots = Vec::from_iter([1, 2, 4].into_iter().filter_map(narrowed));
        let widened = |ty: Type| ty.doubled().filter(|wider| ty.bits() < 32 && self.repertoire.types.contains(wider));
        roots.extend(root.retyped(&|sort: Sort| widened(sort.ty).map_or(sort, |ty| sort.of(ty))));
        let present = Type::INTEGERS.into_iter().filter(|&ty| self.pieces.iter().any(|it| it.0.sort.ty == ty));
        for from in present {
            for &to in &self.repertoire.types {
                let resized = |ty: Type| Type::integer(to.bits(), ty.is_signed()).filter(|_| ty.bits() == from.bits());
                roots.extend(root.retyped(&|sort: Sort| if sort.ty == from { sort.of(to) } else { sort }));
                roots.extend(root.retyped(&|sort: Sort| resized(sort.ty).map_or(sort, |ty| sort.of(ty))));
            }
        }
        roots
    }

    /// The values of an input or of a piece, as operands of `sort`.
    fn operands(&self, source: usize, sort: Sort) -> Lanes {
        let Specimen { program, operands, size, .. } = self.specimen;
        let (former, lanes) = match source.checked_sub(operands.len()) {
            None => (program.inputs[source], &operands[source]),
            Some(piece) => (self.pieces[piece].0.sort, self.pieces[piece].1),
        };
        // A narrower vector takes other lanes in each work-item, since any may be the one that matters.
        let shift = |item: usize| if sort.width < former.width { item } else { 0 };
        let number = |at: usize| {
            let (item, lane) = (at / sort.width, at % sort.width);
            let number = lanes[item * former.width + (lane + shift(item)) % former.width];
            numbers::carried_over(number, former.ty, sort.ty)
        };
        (0..size.items * sort.width).map(number).collect()
    }
}

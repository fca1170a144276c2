//! Operands for a claim: edge values, ones aimed at known kinds of fault, and uniform ones.

mod aims;
mod edges;
mod fma;
mod patterns;
mod random;
mod reductions;
#[cfg(test)]
mod tests;

pub use fma::hard_fma;
pub use random::Random;

use crate::expr::{Condition, Node, Term};
use crate::number::{self, low_word};
use crate::ops::{Aim, Family, Operation};
use crate::{Batch, Claim, Column, IBig, Input, Name, Signature, Type};

/// The most tuples of edge values.
const MAX_EDGES: u64 = 1 << 16;

/// Where an operation inside the formula gets an argument.
#[derive(Clone, PartialEq)]
enum Argument {
    /// The input at this position, which is ours to choose.
    Free(usize),
    Given(IBig),
    Computed,
}

/// An operation inside the formula, as something to aim at.
#[derive(Clone)]
struct Mark {
    aim: Aim,
    ty: Type,
    arguments: Vec<Argument>,
    modulus: Option<IBig>,
    is_square: bool,
}

#[derive(Clone)]
pub struct Generator {
    pub signature: Signature,
    marks: Vec<Mark>,
    /// The numbers at which the claim's condition changes.
    bounds: Vec<IBig>,
}

impl Mark {
    /// An operation is aimed at as it stands and, under a modulus, as a step of modular arithmetic.
    fn all_of(operation: Operation, nodes: &[Node], claim: &Claim, signature: &Signature) -> Vec<Self> {
        let argument = |node: &Node| match &node.uncast().term {
            Term::Constant(value) => Argument::Given(number::wrapped(value.number(), claim.formula.ty.bits())),
            Term::Operand(name) => match signature.inputs.iter().position(|input| input.name == *name) {
                Some(at) => signature.inputs[at].fixed().cloned().map_or(Argument::Free(at), Argument::Given),
                None => Argument::Computed,
            },
            _ => Argument::Computed,
        };
        let arguments = Vec::from_iter(nodes.iter().map(argument));
        let modulus = match (operation.operands.last(), arguments.last()) {
            (Some(Name::M), Some(Argument::Given(modulus))) => Some(modulus.clone()),
            _ => claim.contract.modulus.clone(),
        };
        let product = if claim.contract.montgomery { Aim::MontgomeryProduct } else { Aim::ModularProduct };
        let (own, modular) = match (operation.aim, operation.family) {
            (Aim::ModularProduct, _) => (product, None),
            (aim @ Aim::Product, _) | (aim, Family::Square) => (aim, Some(product)),
            (aim @ Aim::Sum, _) => (aim, Some(Aim::ModularSum)),
            (aim, _) => (aim, None),
        };
        let factors = &arguments[..arguments.len() - usize::from(operation.operands.contains(&Name::M))];
        let is_square = factors.windows(2).all(|pair| pair[0] == pair[1]);
        let ty = if operation.ty == Type::Unbounded { claim.formula.ty } else { operation.ty };
        let aims = [own].into_iter().chain(modular.filter(|_| modulus.is_some()));
        aims.map(|aim| Self { aim, ty, arguments: arguments.clone(), modulus: modulus.clone(), is_square }).collect()
    }

    fn arguments(&self, signature: &Signature, random: &mut Random) -> [IBig; 3] {
        if self.aim == Aim::Rounding {
            return hard_fma(random).map(IBig::from);
        }
        let given = [0, 1, 2].map(|at| match self.arguments.get(at) {
            Some(Argument::Given(value)) => Some(value),
            _ => None,
        });
        let (width, signed) = match signature.inputs.iter().find_map(|input| input.narrowing) {
            Some(narrowing) => (narrowing.width.min(self.ty.bits()), narrowing.signed),
            None => (self.ty.bits(), self.ty.is_signed()),
        };
        let (aim, modulus, is_square) = (self.aim, self.modulus.as_ref(), self.is_square);
        aims::Target { aim, width, signed, given, modulus, is_square }.operands(random)
    }
}

impl Generator {
    /// `signature` is the claim's own, perhaps with inputs fixed, narrowed or in another order.
    pub fn new(claim: &Claim, signature: Signature) -> Self {
        let marks = claim.formula.operations().flat_map(|(it, nodes)| Mark::all_of(it, nodes, claim, &signature));
        let bounds = claim.contract.condition.iter().flat_map(Condition::bounds).collect();
        Self { marks: marks.collect(), signature, bounds }
    }

    /// The tuples with these numbers in the whole domain. The first input changes fastest.
    pub fn numbered(&self, mut numbers: Vec<u64>) -> Batch {
        let column = |input: &Input| {
            let mut column = Column::empty(input.name, input.ty);
            if let Some(bits) = input.fixed() {
                column.push(bits.clone());
                return Column { bytes: column.bytes.repeat(numbers.len()), ..column };
            }
            let size = low_word(&input.size());
            let digits = numbers.iter_mut().map(|number| {
                let (rest, digit) = match size.is_power_of_two() {
                    true => (*number >> size.trailing_zeros(), *number & (size - 1)),
                    false => (*number / size, *number % size),
                };
                *number = rest;
                digit
            });
            if input.ty.is_native() && input.narrowing.is_none() {
                return Column::of_words(input.name, input.ty, digits);
            }
            digits.for_each(|digit| column.push(input.narrowed(digit.into())));
            column
        };
        Batch::new(self.signature.inputs.iter().map(column).collect())
    }

    /// Edge values crossed with each other: as many of the simplest as make at most `limit` tuples.
    pub fn edges(&self, limit: u64) -> Batch {
        let free = self.signature.free_inputs().count().max(1) as u32;
        let side = (1_u64..).take_while(|side| side.pow(free) <= limit.min(MAX_EDGES)).last().unwrap_or(0);
        let lists =
            Vec::from_iter(self.signature.inputs.iter().map(|input| edge_values(input, &self.bounds, side as usize)));
        let mut batch = self.signature.empty_batch();
        for mut number in 0..lists.iter().map(Vec::len).product() {
            for (column, list) in batch.columns.iter_mut().zip(&lists) {
                column.push(list[number % list.len()].clone());
                number /= list.len();
            }
        }
        batch
    }

    pub fn uniform(&self, rows: usize, random: &mut Random) -> Batch {
        let column = |input: &Input| {
            let mut column = Column::empty(input.name, input.ty);
            for _ in 0..rows {
                column.push(match (input.fixed(), input.bound()) {
                    (Some(bits), _) => bits.clone(),
                    // The spare bits even out the residues.
                    (_, Some(bound)) => input.narrowed(random.bits(input.width() + 32) % bound),
                    _ => input.narrowed(random.bits(input.width())),
                });
            }
            column
        };
        Batch::new(self.signature.inputs.iter().map(column).collect())
    }

    /// Patterned operands, mostly aimed at one of the formula's operations.
    pub fn hard(&self, rows: usize, random: &mut Random) -> Batch {
        let mut batch = self.signature.empty_batch();
        let mut aimed = vec![None; self.signature.inputs.len()];
        for _ in 0..rows {
            if let Some(mark) = self.marks.get(random.below(self.marks.len()))
                && (mark.ty.is_float() || !random.one_in(3))
            {
                for (argument, value) in mark.arguments.iter().zip(mark.arguments(&self.signature, random)) {
                    if let Argument::Free(at) = *argument {
                        aimed[at].get_or_insert(value);
                    }
                }
            }
            for ((input, column), aimed) in self.signature.inputs.iter().zip(&mut batch.columns).zip(&mut aimed) {
                if let Some(bits) = input.fixed() {
                    column.push(bits.clone());
                    continue;
                }
                let mut value = aimed.take().unwrap_or_else(|| random.hard(input.width()));
                if !self.bounds.is_empty() && !input.ty.is_float() && random.one_in(8) {
                    value = random.pick(&self.bounds) + random.nudge();
                }
                column.push(input.narrowed(match input.bound() {
                    Some(bound) => random.fit_below(value, bound),
                    None => value,
                }));
            }
        }
        batch
    }
}

/// At most `limit` of the simplest.
fn edge_values(input: &Input, bounds: &[IBig], limit: usize) -> Vec<IBig> {
    if let Some(bits) = input.fixed() {
        return vec![bits.clone()];
    }
    let mut values = if input.ty.is_float() { edges::float() } else { edges::integer(input.width()) };
    if let Some(bound) = input.bound() {
        values.splice(2..2, edges::modular(bound));
    }
    if !input.ty.is_float() {
        values.splice(2..2, bounds.iter().flat_map(|bound| [0, -1, 1].map(|step| bound + step)));
    }
    let mut kept = Vec::new();
    for value in values.into_iter().map(|value| input.narrowed(value)) {
        if kept.len() < limit && !kept.contains(&value) && input.bound().is_none_or(|bound| value < *bound) {
            kept.push(value);
        }
    }
    kept
}

//! Integers at which a formula that compares squares, such as `a * a + b * b <= c * c`, is exactly on its limit.
//!
//! A function that works such a test out in floating point is wrong only where the two sides agree in all their leading
//! bits. Changing one operand moves a square by far more than that, so only Pythagorean triples get there.

use super::Random;
use super::substitution::set_input;
use crate::expr::{Node, Term};

use crate::{Batch, IBig, Name, Signature, Spec};

/// One hard row in so many gets a triple.
const ROWS_PER_TRIPLE: usize = 16;

/// The integer operand that the node is, apart from conversions.
pub fn plain_operand(node: &Node) -> Option<Name> {
    match &node.uncast().term {
        Term::Operand(name) => Some(*name).filter(|_| !node.uncast().ty.is_float()),
        Term::Apply(operation, nodes) if operation.is_conversion() => plain_operand(&nodes[0]),
        _ => None,
    }
}

/// The integer operands that the formula squares, if there are two or three. A function may square any.
pub fn squared_operands(spec: &Spec) -> Vec<Name> {
    let squared = |node: &Node| match (&node.term, node.squared()) {
        (_, Some(base)) => plain_operand(base),
        (Term::Apply(operation, nodes), _) if operation.name == "mul" => {
            plain_operand(&nodes[0]).filter(|&name| plain_operand(&nodes[1]) == Some(name))
        }
        _ => None,
    };
    let mut names = std::collections::BTreeSet::from_iter(spec.formula.nodes().filter_map(squared));
    let integers = spec.signature.inputs.iter().filter(|input| input.ty.is_native() && !input.ty.is_float());
    names.extend(integers.filter(|_| spec.formula.is_call()).map(|input| input.name));
    if (2..=3).contains(&names.len()) && spec.contract.modulus.is_none() {
        names.into_iter().collect()
    } else {
        Vec::new()
    }
}

/// Gives those operands the sides of right triangles, by Euclid's formula, in a few rows in the middle of the batch.
pub fn set_triples(names: &[Name], batch: &mut Batch, signature: &Signature, random: &mut Random) {
    let mut inputs = Vec::from_iter(signature.free_inputs().filter(|input| names.contains(&input.name)));
    let Some(width) = inputs.iter().map(|input| input.width()).min() else {
        return;
    };
    // Any of three operands may be the hypotenuse.
    let turn = random.below(inputs.len());
    inputs.rotate_left(turn);
    let triple = |_| {
        let length = (width / 2).saturating_sub(1 + random.below(3) * random.below(width / 4));
        let [m, n] = [(); 2].map(|()| random.bits(length));
        let (m, n) = if m < n { (n, m) } else { (m, n) };
        [m.pow(2) - n.pow(2), &m * &n * 2, m.pow(2) + n.pow(2)]
    };
    let rows = Vec::from_iter((batch.rows() / 2..).take(batch.rows() / ROWS_PER_TRIPLE));
    let (triples, mut part): (Vec<[IBig; 3]>, _) = (rows.iter().map(triple).collect(), batch.select(&rows));
    for (side, input) in inputs.into_iter().enumerate() {
        set_input(&mut part, input, triples.iter().map(|triple| triple[side].clone()));
    }
    batch.overwrite(&rows, &part);
}

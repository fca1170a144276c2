//! Integers at which two large products in a formula differ by 1 at most, as in `a * b < c * d` or a cross product.
//!
//! A function that compares fractions, or tests an orientation, in floating point is wrong only there. The four
//! factors are taken from a matrix whose determinant is 1, and each is worked back to an operand.

use super::decisions::true_orders;
use super::substitution::set_input;
use super::{Random, inverse_values};
use crate::expr::{Node, Term};
use crate::number::inverse;
use crate::{Batch, IBig, Input, Signature, Spec};

/// One hard row in so many gets such factors.
const ROWS_PER_MATRIX: usize = 16;

/// The four factors of each pair of integer products that the formula compares or subtracts.
pub fn compared_products(spec: &Spec) -> Vec<[Node; 4]> {
    let factors = |node: &Node| match &node.uncast().term {
        Term::Apply(operation, nodes) if operation.name == "mul" && !operation.ty.is_float() => Some(nodes.clone()),
        _ => None,
    };
    let pairs = spec.formula.operations().filter(|(it, _)| true_orders(*it).is_some() || it.name == "sub");
    let pairs = pairs.filter(|_| spec.contract.modulus.is_none());
    pairs.filter_map(|(_, sides)| [factors(&sides[0])?, factors(&sides[1])?].concat().try_into().ok()).collect()
}

/// Factors of up to `length` bits, for which u v - w z is 1 or -1 unless u and w happen to share a divisor.
fn factors(length: usize, random: &mut Random) -> [IBig; 4] {
    let [u, w] = [(); 2].map(|()| random.bits(length) | IBig::ONE);
    let v = inverse(&u, &w);
    let z = &u * &v / &w;
    if random.one_in(2) { [u, v, w, z] } else { [w, z, u, v] }
}

/// Sets the four factors in a few rows, which end in the middle of the batch.
pub fn set_factors(nodes: &[Node; 4], batch: &mut Batch, signature: &Signature, random: &mut Random) {
    let width = signature.free_inputs().map(Input::width).min().unwrap_or(0);
    let rows = Vec::from_iter((0..batch.rows() / 2).rev().take(batch.rows() / ROWS_PER_MATRIX));
    let matrix = |_| factors(width.saturating_sub(1 + random.below(2) * random.below(width / 2)), random);
    let (matrices, mut part) = (Vec::from_iter(rows.iter().map(matrix)), batch.select(&rows));
    for (position, node) in nodes.iter().enumerate() {
        // An operand that other factors read too would spoil them.
        let is_own = |input: &&Input| {
            inverse_values::leads_to(node, input.name) && nodes.iter().filter(|it| it.reads(input.name)).count() == 1
        };
        if let Some(input) = signature.free_inputs().find(is_own) {
            let wanted = matrices.iter().map(|matrix| matrix[position].clone()).collect();
            let solutions = inverse_values::solve(node, input.name, wanted, &part, random);
            set_input(&mut part, input, solutions);
        }
    }
    batch.overwrite(&rows, &part);
}

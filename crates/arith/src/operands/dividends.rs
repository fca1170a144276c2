//! Operands for a formula such as `a * b / 1000`, whose dividend is computed from bounded operands.
//!
//! Code often divides by a constant by multiplying with its reciprocal. If the reciprocal has too few bits, it first
//! goes wrong where the dividend is large and one less than a multiple of the divisor.

use super::Random;
use super::substitution::{Univariate, set_input};
use crate::expr::{Node, Term};
use crate::number::{BitTest, residue};
use crate::ops::{Operation, Strategy};
use crate::{Batch, IBig, Signature, Spec, Type};

#[derive(Clone)]
pub struct DividendSolver {
    /// Each dividend, with its constant divisor.
    divisions: Vec<(Node, IBig)>,
    /// Any of these may be an operand's greatest value.
    limits: Vec<IBig>,
}

impl DividendSolver {
    /// `bounds` are the numbers that the spec's condition compares with.
    pub fn of(spec: &Spec, bounds: &[IBig]) -> Option<Self> {
        let division = |(operation, nodes): (Operation, &[Node])| match (operation.strategy, nodes) {
            (Strategy::Quotient, [dividend, divisor]) => match (&dividend.uncast().term, &divisor.uncast().term) {
                (Term::Apply(..), Term::Constant(it)) if it.number() > IBig::ONE => {
                    Some((dividend.clone(), it.number()))
                }
                _ => None,
            },
            _ => None,
        };
        let divisions = Vec::from_iter(spec.formula.operations().filter_map(division));
        let of_inputs = spec.signature.inputs.iter().filter_map(|input| Some(input.bound()? - IBig::ONE));
        let limits = Vec::from_iter(bounds.iter().cloned().chain(of_inputs).filter(|limit| *limit > IBig::ZERO));
        let is_plain = spec.contract.modulus.is_none()
            && spec.formula.nodes().all(|node| !node.ty.is_float())
            && spec.signature.inputs.iter().all(|input| !matches!(input.ty, Type::Limbs(_)));
        (is_plain && !divisions.is_empty() && !limits.is_empty()).then_some(Self { divisions, limits })
    }

    /// Puts every operand near a limit, and then lowers one until the remainder is the largest possible. That succeeds
    /// if the dividend is linear in that operand.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let inputs = Vec::from_iter(signature.free_inputs().filter(|input| input.narrowing.is_none()));
        let Some(&chosen) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let ((dividend, divisor), rows) = (&self.divisions[random.below(self.divisions.len())], batch.rows());
        let mut near_limits = || {
            let near_limit = |_| {
                let limit = &self.limits[random.below(self.limits.len())];
                let length = random.below(limit.bit_len());
                if length == 0 { limit.clone() } else { limit - random.bits(length) }
            };
            Vec::from_iter((0..rows).map(near_limit))
        };
        inputs.iter().for_each(|input| set_input(batch, input, near_limits()));
        let dividend = Univariate { expression: dividend, input: chosen };
        let solutions = dividend.solve_linear(batch, divisor, || IBig::NEG_ONE);
        let lowered = |(least, large): (IBig, IBig)| (&large - residue(&(&large - &least), divisor)).max(least);
        set_input(batch, chosen, solutions.into_iter().zip(near_limits()).map(lowered));
    }
}

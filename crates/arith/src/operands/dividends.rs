//! Dividends that are worked out from bounded operands. A division by a reciprocal that is too short
//! goes wrong first where the dividend is great, and one less than a multiple of the divisor.

use super::{Random, set_operand};
use crate::expr::{Node, Term};
use crate::number::{BitTest, inverse, residue};
use crate::ops::{Operation, Strategy};
use crate::{Batch, IBig, Signature, Spec, Type};

#[derive(Clone)]
pub struct Dividends {
    /// Each with its divisor.
    divisions: Vec<(Node, IBig)>,
    /// Any of these may be an operand's greatest value.
    limits: Vec<IBig>,
}

impl Dividends {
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

    /// Puts every operand near a limit, and then lowers one until the remainder is the greatest.
    /// That works if the dividend is linear in it, and otherwise does no harm.
    pub fn aim(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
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
        inputs.iter().for_each(|input| set_operand(batch, input, &near_limits()));
        let [at_zero, at_one] = [0, 1].map(|number| {
            set_operand(batch, chosen, &vec![IBig::from(number); rows]);
            dividend.evaluate(batch, false).numbers.cast(Type::Unbounded)
        });
        let lowered = |((start, next), great): ((&IBig, &IBig), IBig)| {
            let least =
                residue(&((-start - IBig::ONE) * inverse(&residue(&(next - start), divisor), divisor)), divisor);
            (&great - residue(&(&great - &least), divisor)).max(least)
        };
        let solved = Vec::from_iter(at_zero.large().iter().zip(at_one.large()).zip(near_limits()).map(lowered));
        set_operand(batch, chosen, &solved);
    }
}

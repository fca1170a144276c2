//! Aiming at the result of a modular formula, whose last sum is not of two operands that are ours to choose.

use super::Random;
use crate::expr::Node;
use crate::number::{inverse, residue};
use crate::{Batch, Claim, Column, IBig, Input, Name, Signature, Type};

#[derive(Clone)]
pub struct Solver {
    references: Vec<Node>,
    modulus: IBig,
}

impl Solver {
    pub fn of(claim: &Claim) -> Option<Self> {
        let has_steps = claim.formula.operations().nth(1).is_some();
        let operands = Vec::from_iter(claim.signature.inputs.iter().filter(|input| input.name != Name::M));
        let references = claim.promises().iter().map(|promise| promise.reference.clone()).collect();
        let modulus = claim.contract.modulus.clone().filter(|it| claim.contract.points.is_none() && *it > IBig::ONE)?;
        // A lone operation on two operands has aims of its own, and so have squares and inverses.
        Some(Self { references, modulus })
            .filter(|solver| has_steps || matches!(operands[..], [only] if solver.is_linear(only, &claim.signature)))
    }

    /// As far as the first few values of its only operand tell.
    fn is_linear(&self, operand: &Input, signature: &Signature) -> bool {
        let mut batch = signature.empty_batch();
        for (input, column) in signature.inputs.iter().zip(&mut batch.columns) {
            let number = |at: usize| if input == operand { at.into() } else { self.modulus.clone() };
            (0..4).for_each(|at| column.push(input.bits_for(number(at))));
        }
        self.references.iter().all(|reference| {
            let results = reference.evaluate(&batch, false).numbers.cast(Type::Unbounded);
            let is_straight = |it: &[IBig]| residue(&(&it[0] + &it[2] - &it[1] * 2), &self.modulus).is_zero();
            results.large().windows(3).all(is_straight) && results.get(0) != results.get(1)
        })
    }

    /// Sets one operand so that a result is a hard residue. That works if the formula is linear in it,
    /// and otherwise does no harm.
    pub fn aim(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| it.name != Name::M && it.narrowing.is_none()));
        let Some(input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let (reference, modulus) = (&self.references[random.below(self.references.len())], &self.modulus);
        let rows = batch.rows();
        let mut set = |numbers: Vec<IBig>| {
            let mut column = Column::empty(input.name, input.ty);
            numbers.into_iter().for_each(|number| column.push(input.bits_for(number)));
            batch.columns.iter_mut().filter(|it| it.name == input.name).for_each(|it| *it = column.clone());
            reference.evaluate(batch, false).numbers.cast(Type::Unbounded)
        };
        let [at_zero, at_one] = [0, 1].map(|number| set(vec![number.into(); rows]));
        let solved = |(start, next): (&IBig, &IBig)| {
            let slope = residue(&(next - start), modulus);
            residue(&((random.residue(modulus) - start) * inverse(&slope, modulus)), modulus)
        };
        set(at_zero.large().iter().zip(at_one.large()).map(solved).collect());
    }
}

//! Aiming at the result of a modular formula, whose last step is not on two operands that are ours to choose.

use super::polynomials::Polynomial;
use super::{Random, set_operand};
use crate::expr::Node;
use crate::number::{BitTest, inverse, residue};
use crate::{Batch, IBig, Input, Name, Signature, Spec, Type};

/// It takes in the powers that hashes such as Poseidon raise to.
const MAX_DEGREE: usize = 7;

/// A root costs as much as thousands of products, so only one row in so many gets one, and none past this size.
const ROWS_PER_ROOT: usize = 256;
const MAX_BITS_FOR_ROOTS: usize = 768;

#[derive(Clone)]
pub struct Solver {
    references: Vec<Node>,
    modulus: IBig,
}

/// One result, as a function of one operand.
struct Function<'a> {
    reference: &'a Node,
    input: &'a Input,
    modulus: &'a IBig,
}

impl Solver {
    pub fn of(spec: &Spec) -> Option<Self> {
        let steps = spec.formula.operations().count();
        let operands = spec.signature.inputs.iter().filter(|input| input.name != Name::M).count();
        // A lone operation on two operands has aims of its own.
        let is_wanted = (steps > 1 || (steps == 1 && operands == 1)) && spec.contract.points.is_none();
        let references = spec.postconditions().iter().map(|postcondition| postcondition.reference.clone()).collect();
        let modulus = spec.contract.modulus.clone().filter(|modulus| is_wanted && *modulus > IBig::ONE)?;
        Some(Self { references, modulus })
    }

    /// Sets one operand so that a result is a hard residue: in every row if the formula is linear in it or an inverse,
    /// and otherwise in a few. Where that misses, it does no harm.
    pub fn aim(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| it.name != Name::M && it.narrowing.is_none()));
        let Some(input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let reference = &self.references[random.below(self.references.len())];
        let function = Function { reference, input, modulus: &self.modulus };
        let mut few = batch.split_off(batch.rows() - batch.rows().div_ceil(ROWS_PER_ROOT));
        let polynomials = function.interpolate(&mut few);
        if polynomials.iter().all(|polynomial| polynomial.degree() < 2) {
            function.aim_linear(batch, random);
        } else if polynomials.iter().all(|polynomial| polynomial.degree() > MAX_DEGREE) {
            function.aim_as_inverse(batch, random);
        }
        function.aim_by_roots(&mut few, &polynomials, random);
        batch.append(few);
    }
}

impl<'a> Function<'a> {
    /// It leaves the operand set to the numbers.
    fn at(&self, batch: &mut Batch, numbers: Vec<IBig>) -> Vec<IBig> {
        set_operand(batch, self.input, &numbers);
        self.reference.evaluate(batch, false).numbers.cast(Type::Unbounded).large().to_vec()
    }

    fn at_each_below(&self, batch: &mut Batch, bound: usize) -> Vec<Vec<IBig>> {
        let rows = batch.rows();
        (0..bound).map(|number| self.at(batch, vec![number.into(); rows])).collect()
    }

    /// For each row. One value more than is needed gives any other function too high a degree.
    fn interpolate(&self, batch: &mut Batch) -> Vec<Polynomial<'a>> {
        let values = self.at_each_below(batch, MAX_DEGREE + 2);
        let of_row = |row: usize| Polynomial::through(values.iter().map(|it| it[row].clone()).collect(), self.modulus);
        (0..batch.rows()).map(of_row).collect()
    }

    fn aim_linear(&self, batch: &mut Batch, random: &mut Random) {
        let (values, modulus) = (self.at_each_below(batch, 2), self.modulus);
        let solved = |(start, next): (&IBig, &IBig)| {
            let slope = residue(&(next - start), modulus);
            residue(&((random.residue(modulus) - start) * inverse(&slope, modulus)), modulus)
        };
        set_operand(batch, self.input, &Vec::from_iter(values[0].iter().zip(&values[1]).map(solved)));
    }

    /// Of the functions that are no such polynomial, the usual one is an inverse, which undoes itself.
    fn aim_as_inverse(&self, batch: &mut Batch, random: &mut Random) {
        let wanted = (0..batch.rows()).map(|_| random.residue(self.modulus)).collect();
        let undone = self.at(batch, wanted);
        set_operand(batch, self.input, &Vec::from_iter(undone.iter().map(|it| residue(it, self.modulus))));
    }

    fn aim_by_roots(&self, batch: &mut Batch, polynomials: &[Polynomial], random: &mut Random) {
        let solved = |polynomial: &Polynomial| {
            // With so few rows, many go to zero, where a last subtraction is most often missed.
            let wanted = if random.one_in(3) { IBig::ZERO } else { random.residue(self.modulus) };
            let is_in_reach = polynomial.degree() <= MAX_DEGREE && self.modulus.bit_len() <= MAX_BITS_FOR_ROOTS;
            is_in_reach.then(|| polynomial.solve(&wanted, random)).flatten().unwrap_or(wanted)
        };
        set_operand(batch, self.input, &Vec::from_iter(polynomials.iter().map(solved)));
    }
}

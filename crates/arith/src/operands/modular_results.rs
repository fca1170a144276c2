//! Solves for an operand that gives a whole modular formula a hard result, such as 0 or the modulus less 1.
//!
//! The strategies of single operations cannot do this for `a * d + b * c`, because the arguments of its last step are
//! not inputs. So the formula is treated as a polynomial in one input, found by interpolation, and solved.

use super::Random;
use super::polynomials::Polynomial;
use super::substitution::{Univariate, set_input};
use crate::expr::Node;
use crate::number::{BitTest, residue};
use crate::{Batch, IBig, Name, Signature, Spec};

/// High enough for the powers that hashes such as Poseidon use.
const MAX_DEGREE: usize = 7;

/// Finding a root costs thousands of products, so only one row in so many gets one, and only for moduli up to
/// `MAX_BITS_FOR_ROOTS`.
const ROWS_PER_ROOT: usize = 256;
const MAX_BITS_FOR_ROOTS: usize = 768;

#[derive(Clone)]
pub struct ResultSolver {
    references: Vec<Node>,
    modulus: IBig,
}

impl ResultSolver {
    pub fn of(spec: &Spec) -> Option<Self> {
        let steps = spec.formula.operations().count();
        let operands = spec.signature.inputs.iter().filter(|input| input.name != Name::M).count();
        // A single operation on two operands is served by its own strategy.
        let is_wanted = (steps > 1 || (steps == 1 && operands == 1)) && spec.contract.points.is_none();
        let references = spec.postconditions().iter().map(|postcondition| postcondition.reference.clone()).collect();
        let modulus = spec.contract.modulus.clone().filter(|modulus| is_wanted && *modulus > IBig::ONE)?;
        Some(Self { references, modulus })
    }

    /// Changes one input so that a result is a hard residue. This is done in every row if the formula is linear in that
    /// input or is its inverse, and otherwise in a few rows.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let inputs = Vec::from_iter(signature.free_inputs().filter(|it| it.name != Name::M && it.narrowing.is_none()));
        let Some(input) = inputs.get(random.below(inputs.len())) else {
            return;
        };
        let function = Univariate { expression: &self.references[random.below(self.references.len())], input };
        let modulus = &self.modulus;
        let mut few = batch.split_off(batch.rows() - batch.rows().div_ceil(ROWS_PER_ROOT));
        let polynomials = self.interpolate(&function, &mut few);
        if polynomials.iter().all(|polynomial| polynomial.degree() < 2) {
            let solutions = function.solve_linear(batch, modulus, || random.residue(modulus));
            set_input(batch, input, solutions);
        } else if polynomials.iter().all(|polynomial| polynomial.degree() > MAX_DEGREE) {
            // The usual function that is not a small polynomial is the modular inverse, for which f(f(x)) = x.
            let wanted = (0..batch.rows()).map(|_| random.residue(modulus)).collect();
            let solutions = function.at(batch, wanted);
            set_input(batch, input, solutions.iter().map(|it| residue(it, modulus)));
        }
        set_input(&mut few, input, polynomials.iter().map(|polynomial| self.solve(polynomial, random)));
        batch.append(few);
    }

    /// The function as a polynomial, for each row. It is sampled at one point more than `MAX_DEGREE` needs, so a
    /// function that is no such polynomial shows itself by a higher degree.
    fn interpolate(&self, function: &Univariate, batch: &mut Batch) -> Vec<Polynomial<'_>> {
        let values = Vec::from_iter((0..MAX_DEGREE + 2).map(|number| function.at_constant(batch, number)));
        let of_row = |row: usize| Polynomial::through(values.iter().map(|it| it[row].clone()).collect(), &self.modulus);
        (0..batch.rows()).map(of_row).collect()
    }

    /// An operand at which the polynomial is a hard residue, or else that residue itself.
    fn solve(&self, polynomial: &Polynomial, random: &mut Random) -> IBig {
        // Few rows come here, so many get the result 0, at which a final subtraction is most often missed.
        let wanted = if random.one_in(3) { IBig::ZERO } else { random.residue(&self.modulus) };
        let is_affordable = polynomial.degree() <= MAX_DEGREE && self.modulus.bit_len() <= MAX_BITS_FOR_ROOTS;
        is_affordable.then(|| polynomial.solve(&wanted, random)).flatten().unwrap_or(wanted)
    }
}

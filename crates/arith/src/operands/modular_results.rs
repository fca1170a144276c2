//! Solves for an operand that gives a whole modular formula a hard result, such as 0 or the modulus less 1.
//!
//! The strategies of single operations cannot do this for `a * d + b * c`, because the arguments of its last step are
//! not inputs. So the formula is treated as a polynomial in one input, found by interpolation, and solved.

use super::Random;
use super::polynomials::{MAX_DEGREE, Polynomial};
use super::reduction_rows::LateRow;
use super::substitution::{Univariate, set_input};
use crate::expr::Node;
use crate::number::residue;
use crate::{Batch, IBig, Name, Signature, Spec};

/// Finding a root costs thousands of products, so only one row in so many gets one.
const ROWS_PER_ROOT: usize = 256;

#[derive(Clone)]
pub struct ResultSolver {
    references: Vec<Node>,
    modulus: IBig,
    width: usize,
}

impl ResultSolver {
    pub fn of(spec: &Spec) -> Option<Self> {
        let steps = spec.formula.operations().count();
        let operands = spec.signature.inputs.iter().filter(|input| input.name != Name::M).count();
        // A single operation on two operands is served by its own strategy.
        let is_wanted = (steps > 1 || (steps == 1 && operands == 1)) && spec.contract.points.is_none();
        let references = spec.postconditions().iter().map(|postcondition| postcondition.reference.clone()).collect();
        let modulus = spec.contract.modulus.clone().filter(|modulus| is_wanted && *modulus > IBig::ONE)?;
        Some(Self { references, modulus, width: spec.formula.ty.bits() })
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
        let polynomials = function.interpolate(&mut few, modulus);
        if polynomials.iter().all(|polynomial| polynomial.degree() < 2) {
            let solutions = function.solve_linear(batch, modulus, |_| random.residue(modulus));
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

    /// An operand at which the polynomial is a hard residue, or else that residue itself. A line is a product by a constant,
    /// which Montgomery's code keeps times the radix, and there the reduction is made hard instead.
    fn solve(&self, polynomial: &Polynomial, random: &mut Random) -> IBig {
        if let Some(slope) = polynomial.slope()
            && let Some(row) = LateRow::any(&self.modulus, self.width, random)
            && let Some(factor) = row.factor_for(&residue(&(slope << self.width), &self.modulus), random)
        {
            return factor;
        }
        // Few rows come here, so many get the result 0, at which a final subtraction is most often missed.
        let wanted = if random.one_in(3) { IBig::ZERO } else { random.residue(&self.modulus) };
        polynomial.solve(&wanted, random).unwrap_or(wanted)
    }
}

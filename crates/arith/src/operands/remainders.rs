//! Operands for a formula such as `(a * 2^64 + b) / c`, whose dividend is computed, or `2^96 / a`, or for a plain division
//! whose condition turns away most of the operands that are built for it.
//!
//! A division corrects its estimate of the quotient by comparing the remainder with the divisor. That comparison finds
//! equality only where the division is exact.

use super::Random;
use super::substitution::{Line, Univariate, set_input};
use crate::expr::{Node, Term};
use crate::number::{BitTest, power_of_two, residue};
use crate::ops::{Operation, Strategy};
use crate::{Batch, IBig, Input, Signature, Spec, Type};

/// Uniform operands often give a multiple of a constant of up to so many bits, and patterned ones of a power of two.
const SMALL_DIVISOR_BITS: usize = 12;

#[derive(Clone)]
pub struct RemainderSolver {
    /// Each dividend, with its divisor.
    divisions: Vec<[Node; 2]>,
}

/// The least number that is too large for the input.
fn limit_of(input: &Input) -> IBig {
    input.bound().cloned().unwrap_or_else(|| power_of_two(input.width() - usize::from(input.ty.is_signed())))
}

impl RemainderSolver {
    pub fn of(spec: &Spec) -> Option<Self> {
        let division = |(operation, nodes): (Operation, &[Node])| match (operation.strategy, nodes) {
            (Strategy::Quotient, [dividend, divisor]) => {
                let has_own_operands =
                    matches!(dividend.uncast().term, Term::Operand(_)) && spec.contract.condition.is_none();
                let is_seldom_exact = match &divisor.uncast().term {
                    Term::Constant(it) => {
                        it.number().bit_len() > SMALL_DIVISOR_BITS
                            && it.number().trailing_zeros() < Some(it.number().bit_len() - 1)
                    }
                    _ => true,
                };
                (!has_own_operands && is_seldom_exact).then(|| [dividend.clone(), divisor.clone()])
            }
            _ => None,
        };
        let divisions = Vec::from_iter(spec.formula.operations().filter_map(division));
        let is_plain = spec.contract.modulus.is_none()
            && spec.formula.nodes().all(|node| !node.ty.is_float())
            && spec.signature.inputs.iter().all(|input| !matches!(input.ty, Type::Limbs(_)));
        (is_plain && !divisions.is_empty()).then_some(Self { divisions })
    }

    /// Makes the remainder 0, 1 or the largest possible. That succeeds if the dividend is linear in some operand.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let [dividend, divisor] = &self.divisions[random.below(self.divisions.len())];

        let inputs = signature
            .free_inputs()
            .filter(|it| it.narrowing.is_none() && dividend.reads(it.name) && !divisor.reads(it.name));
        let mut inputs = Vec::from_iter(inputs);
        if inputs.is_empty() {
            let own = signature.free_inputs().filter(|it| it.narrowing.is_none() && !dividend.reads(it.name));
            // An operand with a long stride may only come near the jump, and a later one then finishes the move.
            for input in own.filter(|it| divisor.reads(it.name)) {
                Self::move_to_jump(Univariate { expression: divisor, input }, dividend, batch, random);
            }
            return;
        }
        let last = random.below(inputs.len());
        inputs.rotate_left(last);
        // Each operand is solved for in turn, since one whose slope shares a factor with the divisor seldom has a solution.
        inputs.into_iter().for_each(|input| Self::solve_for(input, [dividend, divisor], batch, random));
    }

    /// Gives the `divisor` a value on either side of the next one at which the quotient changes.
    fn move_to_jump(divisor: Univariate, dividend: &Node, batch: &mut Batch, random: &mut Random) {
        let dividends = dividend.evaluate(batch, false).numbers.cast(Type::Unbounded).large().to_vec();
        let given = Vec::from_iter(batch[divisor.input.name].values().map(|value| value.number()));
        let (lines, allowed) = (divisor.lines(batch), IBig::ZERO..limit_of(divisor.input));
        let moved = |((given, line), dividend): ((IBig, Line), IBig)| {
            let present = line.at(&given);
            let has_jump = present > IBig::ZERO && dividend >= present;
            let jump = has_jump.then(|| &dividend / (&dividend / present) + random.below(2));
            jump.and_then(|jump| line.reaching(&jump)).filter(|it| allowed.contains(it)).unwrap_or(given)
        };
        set_input(batch, divisor.input, given.into_iter().zip(lines).zip(dividends).map(moved));
    }

    fn solve_for(input: &Input, [dividend, divisor]: [&Node; 2], batch: &mut Batch, random: &mut Random) {
        let divisors = divisor.evaluate(batch, false).numbers.cast(Type::Unbounded).large().to_vec();
        let given = Vec::from_iter((0..batch.rows()).map(|row| batch[input.name].value(row).number()));
        let lines = Univariate { expression: dividend, input }.lines(batch);
        let limit = limit_of(input);
        let solve = |(row, given): (usize, IBig)| {
            let divisor = Some(&divisors[row]).filter(|it| **it > IBig::ONE)?;
            let wanted = random.pick(&[0, 0, 1, -1]).into();
            let least = Some(lines[row].solve(&wanted, divisor))
                .filter(|it| residue(&(lines[row].at(it) - &wanted), divisor).is_zero())?;
            // A solution beside the operand as it was keeps its size. Those below it alone would seldom be near the limit.
            let below = (&given - residue(&(&given - &least), divisor)).max(least);
            Some(Some(&below + divisor).filter(|above| *above < limit && random.one_in(2)).unwrap_or(below))
        };
        let solutions = Vec::from_iter(given.iter().cloned().enumerate().map(solve));
        let fits = |number: &IBig| input.bound().is_none_or(|bound| number < bound);
        set_input(
            batch,
            input,
            solutions.into_iter().zip(given).map(|(solved, given)| solved.filter(fits).unwrap_or(given)),
        );
    }
}

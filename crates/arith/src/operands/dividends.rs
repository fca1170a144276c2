//! Operands for a formula such as `a * b / 1000`, or `a / b`, whose operands are bounded.
//!
//! Code often divides by a constant by multiplying with its reciprocal. If the reciprocal has too few bits, it first
//! goes wrong where the dividend is large and one less than a multiple of the divisor.

use super::Random;
use super::substitution::{Univariate, set_input};
use crate::expr::{Node, Term};
use crate::number::{BitTest, ones, residue};
use crate::ops::Strategy;
use crate::{Batch, IBig, Input, Name, Signature, Spec, Type};

/// A number up to this in a condition is more likely a least value, as in `b > 1`.
const LEAST_DIVISOR_LIMIT: u32 = 8;

#[derive(Clone)]
pub struct DividendSolver {
    /// Each dividend, with its constant divisor.
    divisions: Vec<(Node, IBig)>,
    /// The dividend and the divisor, if the formula divides one operand by another.
    operands: Option<[Name; 2]>,
    /// Any of these may be an operand's greatest value.
    limits: Vec<IBig>,
}

impl DividendSolver {
    /// `bounds` are the numbers that the spec's condition compares with.
    pub fn of(spec: &Spec, bounds: &[IBig]) -> Option<Self> {
        let quotients = || {
            spec.formula.operations().filter_map(|(operation, nodes)| match (operation.strategy, nodes) {
                (Strategy::Quotient, [dividend, divisor]) => {
                    Some((dividend, &dividend.uncast().term, &divisor.uncast().term))
                }
                _ => None,
            })
        };
        let divisions = Vec::from_iter(quotients().filter_map(|quotient| match quotient {
            (dividend, Term::Apply(..), Term::Constant(it)) if it.number() > IBig::ONE => {
                Some((dividend.clone(), it.number()))
            }
            _ => None,
        }));
        let operands = quotients().find_map(|quotient| match quotient {
            (_, Term::Operand(dividend), Term::Operand(divisor)) => Some([*dividend, *divisor]),
            _ => None,
        });
        let of_inputs = spec.signature.inputs.iter().filter_map(|input| Some(input.bound()? - IBig::ONE));
        let limits = Vec::from_iter(bounds.iter().cloned().chain(of_inputs).filter(|limit| *limit > IBig::ZERO));
        let is_plain = spec.contract.modulus.is_none()
            && spec.formula.nodes().all(|node| !node.ty.is_float())
            && spec.signature.inputs.iter().all(|input| !matches!(input.ty, Type::Limbs(_)));
        let divides = !divisions.is_empty() || operands.is_some();
        (is_plain && divides && !limits.is_empty()).then_some(Self { divisions, operands, limits })
    }

    fn near_limit(&self, random: &mut Random) -> IBig {
        let limit = &self.limits[random.below(self.limits.len())];
        let length = random.below(limit.bit_len());
        if length == 0 { limit.clone() } else { limit - random.bits(length) }
    }

    /// A divisor near one limit, under the greatest dividend within another that leaves the largest remainder. If a
    /// reciprocal is barely too short for those limits, only a few such divisors show it.
    fn at_both_limits(&self, dividend: &Input, random: &mut Random) -> (IBig, IBig) {
        let mut limits = self.limits.clone();
        limits.retain(|it| *it > IBig::from(LEAST_DIVISOR_LIMIT));
        limits.extend((limits.len() < 2).then(|| ones(dividend.ty.bits() - usize::from(dividend.ty.is_signed()))));
        let (large, small) = (limits.iter().max().expect("there is one"), random.pick(&limits));
        let reach: IBig = (&small >> (3 + random.below(4))) + 1;
        let divisor = &small - random.bits(small.bit_len()) % reach;
        ((large + random.below(2)) / &divisor * &divisor - 1, divisor)
    }

    /// Divisors of any length, and dividends near a limit that leave the largest remainder or none.
    fn set_operands(&self, batch: &mut Batch, [dividend, divisor]: [&Input; 2], random: &mut Random) {
        let pair = |_| {
            if random.one_in(2) {
                return self.at_both_limits(dividend, random);
            }
            let large = self.near_limit(random);
            let length = 1 + random.below(large.bit_len());
            let divisor = random.patterned(length).max(IBig::ONE);
            ((&large / &divisor * &divisor - random.below(2)).max(IBig::ZERO), divisor)
        };
        let (dividends, divisors): (Vec<_>, Vec<_>) = (0..batch.rows()).map(pair).unzip();
        set_input(batch, dividend, dividends);
        set_input(batch, divisor, divisors);
    }

    /// Puts every operand near a limit, and then lowers one until the remainder is the largest possible. That succeeds
    /// if the dividend is linear in that operand.
    pub fn adjust(&self, batch: &mut Batch, signature: &Signature, random: &mut Random) {
        let inputs = Vec::from_iter(signature.free_inputs().filter(|input| input.narrowing.is_none()));
        let named = |name: Name| inputs.iter().copied().find(|input| input.name == name);
        if let Some([Some(dividend), Some(divisor)]) = self.operands.map(|names| names.map(named))
            && (self.divisions.is_empty() || random.one_in(2))
        {
            return self.set_operands(batch, [dividend, divisor], random);
        }
        let Some(&chosen) = inputs.get(random.below(inputs.len())).filter(|_| !self.divisions.is_empty()) else {
            return;
        };
        let ((dividend, divisor), rows) = (&self.divisions[random.below(self.divisions.len())], batch.rows());
        let mut near_limits = || Vec::from_iter((0..rows).map(|_| self.near_limit(random)));
        inputs.iter().for_each(|input| set_input(batch, input, near_limits()));
        let dividend = Univariate { expression: dividend, input: chosen };
        let solutions = dividend.solve_linear(batch, divisor, |_| IBig::NEG_ONE);
        let lowered = |(least, large): (IBig, IBig)| (&large - residue(&(&large - &least), divisor)).max(least);
        set_input(batch, chosen, solutions.into_iter().zip(near_limits()).map(lowered));
    }
}

//! Operands built backwards from the result that brings out a rare branch.

use super::reductions::Reduction;
use super::{Random, divsteps};
use crate::IBig;
use crate::number::{self, BitTest, SquareRoot, inverse, ones, power_of_two, residue, wrapped};
use crate::ops::Strategy;

/// What one operation's operands are drawn for.
pub struct Target<'a> {
    pub strategy: Strategy,
    pub width: usize,
    pub signed: bool,
    /// The arguments that are not ours to choose, such as a literal divisor.
    pub given: [Option<&'a IBig>; 3],
    /// Where it is fixed.
    pub modulus: Option<&'a IBig>,
    /// It adds its first argument to itself, or multiplies it by itself.
    pub has_equal_arguments: bool,
}

impl Target<'_> {
    /// Bits beyond the width are the caller's to drop.
    pub fn operands(&self, random: &mut Random) -> [IBig; 3] {
        let mut loose = |at: usize| self.given[at].cloned().unwrap_or_else(|| random.patterned(self.width));
        let (a, b) = (loose(0), loose(1));
        let c = if matches!(self.strategy, Strategy::Quotient | Strategy::Shift | Strategy::Root) {
            IBig::ZERO
        } else {
            loose(2)
        };
        match self.strategy {
            Strategy::Bits
            | Strategy::Rounding
            | Strategy::Angle
            | Strategy::HalfTurns
            | Strategy::Length
            | Strategy::Blend => [a, b, c],
            Strategy::Sum if self.given[1].is_some() => [self.addend(&b, random), b, c],
            Strategy::Sum => [a.clone(), self.addend(&a, random), c],
            Strategy::Product if self.given[1].is_some() => [self.factor(&b, random), b, c],
            Strategy::Product if self.given[0].is_none() && random.one_in(4) => {
                let [a, b] = random.factors_with_like_limbs(self.width);
                [a, b, c]
            }
            Strategy::Product => [a.clone(), self.factor(&a, random), c],
            Strategy::ProductSum => self.product_sum(a, random),
            Strategy::Quotient => self.quotient(b, random),
            Strategy::WideQuotient => self.wide_quotient(c, random),
            Strategy::Shift => [a, self.shift_count(random), c],
            Strategy::Root => [random.patterned(self.width / 2).pow(2) + random.nudge(), b, c],
            Strategy::Narrow24 => [self.extended(a, 24), self.extended(b, 24), c],
            Strategy::CommonFactor => self.common_factor(random),
            Strategy::Power => self.power(a, b, random),
            Strategy::ModularSum => self.modular_sum(random),
            Strategy::ModularProduct | Strategy::MontgomeryProduct => self.modular_product(random),
        }
    }

    fn extended(&self, value: IBig, width: usize) -> IBig {
        if self.signed { number::signed(value, width) } else { wrapped(value, width) }
    }

    fn maybe_negated(&self, value: IBig, random: &mut Random) -> IBig {
        if random.one_in(if self.signed { 2 } else { 8 }) { -value } else { value }
    }

    /// Makes the sum or the difference the pattern, so that a carry runs through many limbs.
    fn addend(&self, a: &IBig, random: &mut Random) -> IBig {
        let two_bits =
            |random: &mut Random| power_of_two(random.below(self.width)) ^ power_of_two(random.below(self.width));
        match random.below(4) {
            0 => random.patterned(self.width) - a,
            1 => a - random.patterned(self.width),
            2 => a ^ two_bits(random),
            _ => !a ^ two_bits(random),
        }
    }

    /// Makes the product fit, or its low half, its high half or one of its rows the pattern.
    fn factor(&self, a: &IBig, random: &mut Random) -> IBig {
        let result = random.patterned(self.width);
        let factor = match random.below(if self.width > 64 { 4 } else { 3 }) {
            _ if a.is_zero() => result,
            0 => result / a,
            1 if a.bit(0) => result * inverse(a, &power_of_two(self.width)),
            1 => result,
            2 => (result << self.width) / a,
            _ => return random.digits_with_hard_row(a, self.width),
        };
        self.maybe_negated(factor + random.below(2), random)
    }

    /// The product fits or nearly does, and the sum lands beside an end of the type.
    fn product_sum(&self, a: IBig, random: &mut Random) -> [IBig; 3] {
        let a = self.extended(a, random.length(self.width));
        let b = self.extended(random.patterned(self.width), random.length(self.width));
        let c = (IBig::from(self.signed) << (self.width - 1)) - &a * &b + random.nudge();
        [a, b, c]
    }

    /// A remainder of `b - 1` makes a trial digit too large, and so forces the add-back.
    fn quotient(&self, b: IBig, random: &mut Random) -> [IBig; 3] {
        let width = self.width - usize::from(self.signed);
        let b = match self.given[1] {
            Some(_) if self.signed && b.bit(width) => wrapped(-b, self.width),
            Some(_) => b,
            None => wrapped(b, random.length(width)),
        };
        let length = (width + random.below(2)).saturating_sub(b.bit_len()).min(width);
        // A division by a reciprocal is furthest out at the largest quotients.
        let q = if random.one_in(8) && !b.is_zero() {
            ones(width) / &b - random.below(2)
        } else {
            random.patterned(length)
        };
        let remainder = if random.one_in(3) { &b - 1 } else { random.residue(&b) };
        [self.maybe_negated(q * &b + remainder, random), self.maybe_negated(b, random), IBig::ZERO]
    }

    fn wide_quotient(&self, divisor: IBig, random: &mut Random) -> [IBig; 3] {
        let high = random.patterned(self.width.saturating_sub(divisor.bit_len()));
        let dividend = ((high << self.width) + random.patterned(self.width)) * &divisor + random.residue(&divisor);
        [&dividend >> self.width, dividend, divisor]
    }

    fn shift_count(&self, random: &mut Random) -> IBig {
        let count = IBig::from(random.below(self.width + 2));
        match random.below(8) {
            0 => count | power_of_two(random.below(self.width)),
            1 => (8 * random.below(self.width / 4 + 1)).into(),
            _ => count,
        }
    }

    fn modulus(&self, random: &mut Random) -> IBig {
        self.modulus.cloned().unwrap_or_else(|| random.modulus(self.width - usize::from(self.signed)))
    }

    /// A shared factor, a simple inverse, or a number on which a usual algorithm is slow.
    fn common_factor(&self, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let (a, b) = match random.below(7) {
            0 => {
                let length = random.length(self.width);
                let (factor, rest) = (random.patterned(length), self.width - length);
                (&factor * random.patterned(rest), factor * random.patterned(rest))
            }
            1 => {
                let quotient = 1 + random.below(3);
                let next = |(a, b): &(IBig, IBig)| Some((b.clone(), b * quotient + a));
                let pairs = std::iter::successors(Some((IBig::ZERO, IBig::from(1 + random.below(4)))), next);
                pairs.take_while(|(_, b)| b.bit_len() <= self.width).last().unwrap_or_default()
            }
            2 => (inverse(&random.residue(&modulus), &modulus), modulus),
            // Euclid's algorithm is slowest where the modulus and the number are in the golden ratio.
            3 => ((IBig::from((modulus.pow(2) * 5_u8).sqrt()) - &modulus) / 2 + random.nudge(), modulus),
            4 | 5 => (divsteps::slow_operand(&modulus, random), modulus),
            _ => (random.residue(&modulus), modulus),
        };
        [a, b, IBig::ZERO]
    }

    fn power(&self, a: IBig, exponent: IBig, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let base = if random.one_in(2) { random.residue(&modulus) } else { a };
        let exponent = match random.below(5) {
            0 => random.below(300).into(),
            1 => random.residue(&modulus),
            // About where a plain power stops fitting.
            2 => (self.width / base.bit_len().max(1) + random.below(3)).into(),
            _ => exponent,
        };
        [base, exponent, modulus]
    }

    fn modular_sum(&self, random: &mut Random) -> [IBig; 3] {
        let modulus = self.modulus(random);
        let (a, result) = (random.residue(&modulus), random.residue(&modulus));
        if self.has_equal_arguments {
            let half: IBig = (result + &modulus * random.below(2)) >> 1;
            return [half.clone(), half, modulus];
        }
        let b = match random.below(4) {
            0 => residue(&(result - &a), &modulus),
            1 => residue(&(result + &a), &modulus),
            2 => &modulus - &a + random.nudge(),
            _ => self.addend(&a, random),
        };
        [a, b, modulus]
    }

    fn modular_product(&self, random: &mut Random) -> [IBig; 3] {
        let is_montgomery = self.strategy == Strategy::MontgomeryProduct;
        let modulus = match self.modulus(random) {
            modulus if is_montgomery || modulus.is_zero() => modulus | IBig::ONE,
            modulus => modulus,
        };
        let reduction = Reduction { modulus: &modulus, width: self.width, is_montgomery };
        if self.has_equal_arguments {
            return [reduction.root(random), modulus, IBig::ZERO];
        }
        let [a, b] = reduction.factors(random);
        if random.one_in(2) { [a, b, modulus] } else { [b, a, modulus] }
    }
}

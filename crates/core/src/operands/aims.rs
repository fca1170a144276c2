//! Operands built backwards from the result that brings out a rare branch.

use super::{Random, ones};
use crate::ops::Aim;
use crate::value::{Bits, WideBits};

/// What one operation's operands are drawn for.
pub struct Target {
    pub aim: Aim,
    pub width: usize,
    pub signed: bool,
    pub arity: usize,
    /// The operands that are not ours to choose, such as a literal divisor or a fixed modulus.
    pub given: [Option<Bits>; 3],
}

impl Target {
    /// Bits beyond the width are the caller's to drop.
    pub fn operands(&self, random: &mut Random) -> [Bits; 3] {
        let loose = self.given.map(|given| given.unwrap_or_else(|| random.hard(self.width)));
        let [a, b, c] = loose;
        match self.aim {
            Aim::Bits | Aim::Rounding => loose,
            Aim::Sum => [a, self.addend(a, random), c],
            Aim::Product => [a, self.factor(a, random), c],
            Aim::ProductSum => self.product_sum(a, random),
            Aim::Quotient => self.quotient(b, random),
            Aim::WideQuotient => wide_quotient(c, random),
            Aim::Shift => [a, self.shift_count(random), c],
            Aim::Root => [near_square(self.width, random), b, c],
            Aim::Narrow24 => [self.extended(a, 24), self.extended(b, 24), c],
            Aim::CommonFactor => self.common_factor(random),
            Aim::Power => self.power(a, b, random),
            Aim::ModularSum => self.modular_sum(random),
            Aim::ModularProduct => self.modular_product(self.modulus(random), Bits::ONE, random),
            Aim::MontgomeryProduct => {
                let modulus = self.modulus(random) | Bits::ONE;
                self.modular_product(modulus, modulus.wrapping_neg().reduce_mod(modulus), random)
            }
        }
    }

    fn extended(&self, value: Bits, width: usize) -> Bits {
        super::extend(value, width, self.signed)
    }

    fn maybe_negated(&self, value: Bits, random: &mut Random) -> Bits {
        if random.one_in(if self.signed { 2 } else { 8 }) { value.wrapping_neg() } else { value }
    }

    /// Makes the sum or the difference the pattern, so that a carry runs through many limbs.
    fn addend(&self, a: Bits, random: &mut Random) -> Bits {
        let result = random.hard(self.width);
        match random.below(4) {
            0 => result.wrapping_sub(a),
            1 => a.wrapping_sub(result),
            2 => a ^ Bits::ONE << random.below(self.width) ^ Bits::ONE << random.below(self.width),
            _ => !a ^ Bits::ONE << random.below(self.width) ^ Bits::ONE << random.below(self.width),
        }
    }

    /// Makes the product fit, or its low or high half the pattern.
    fn factor(&self, a: Bits, random: &mut Random) -> Bits {
        let result = random.hard(self.width);
        let factor = match random.below(3) {
            0 => result.checked_div(a),
            1 => a.inv_ring().map(|inverse| result.wrapping_mul(inverse)),
            _ => (WideBits::from(result) << self.width).checked_div(WideBits::from(a)).map(low_half),
        };
        self.maybe_negated(factor.unwrap_or(result).wrapping_add(Bits::from(random.below(2))), random)
    }

    /// The product fits or nearly does, and the sum lands beside an end of the type.
    fn product_sum(&self, a: Bits, random: &mut Random) -> [Bits; 3] {
        let a = self.extended(a, random.length(self.width));
        let b = self.extended(random.hard(self.width), random.length(self.width));
        let end = Bits::from(self.signed) << (self.width - 1);
        [a, b, end.wrapping_sub(a.wrapping_mul(b)).wrapping_add(random.nudge())]
    }

    /// A remainder of `b - 1` makes a trial digit too large, and so forces the add-back.
    fn quotient(&self, b: Bits, random: &mut Random) -> [Bits; 3] {
        let width = self.width - usize::from(self.signed);
        let b = self.given[1].unwrap_or(b & ones(random.length(width)));
        let length = (width + random.below(2)).saturating_sub(b.bit_len()).min(width);
        let q = random.hard(length);
        let remainder = if random.one_in(3) { b.wrapping_sub(Bits::ONE) } else { random.residue(b) };
        let a = q.wrapping_mul(b).wrapping_add(remainder);
        [self.maybe_negated(a, random), self.maybe_negated(b, random), Bits::ZERO]
    }

    fn shift_count(&self, random: &mut Random) -> Bits {
        let count = Bits::from(random.below(self.width + 2));
        match random.below(8) {
            0 => count | Bits::ONE << random.below(self.width),
            1 => Bits::from(8 * random.below(self.width / 4 + 1)),
            _ => count,
        }
    }

    fn modulus(&self, random: &mut Random) -> Bits {
        self.given[self.arity - 1].unwrap_or_else(|| random.modulus(self.width))
    }

    /// A shared factor, a simple inverse, or a long run of equal quotients.
    fn common_factor(&self, random: &mut Random) -> [Bits; 3] {
        let modulus = self.modulus(random);
        let (a, b) = match random.below(4) {
            0 => {
                let length = random.length(self.width);
                let (factor, rest) = (random.hard(length), self.width - length);
                (factor.wrapping_mul(random.hard(rest)), factor.wrapping_mul(random.hard(rest)))
            }
            1 => {
                let quotient = Bits::from(1 + random.below(3));
                let next = |&(a, b): &(Bits, Bits)| Some((b, b.checked_mul(quotient)?.checked_add(a)?));
                let pairs = std::iter::successors(Some((Bits::ZERO, Bits::from(1 + random.below(4)))), next);
                pairs.take_while(|(_, b)| b.bit_len() <= self.width).last().unwrap_or_default()
            }
            2 => (random.residue(modulus).inv_mod(modulus).unwrap_or(modulus), modulus),
            _ => (random.residue(modulus), modulus),
        };
        [a, b, Bits::ZERO]
    }

    fn power(&self, a: Bits, exponent: Bits, random: &mut Random) -> [Bits; 3] {
        let modulus = self.modulus(random);
        let base = if random.one_in(2) { random.residue(modulus) } else { a };
        let exponent = match random.below(4) {
            0 => Bits::from(random.below(300)),
            1 => random.residue(modulus),
            _ => exponent,
        };
        [base, exponent, modulus]
    }

    fn modular_sum(&self, random: &mut Random) -> [Bits; 3] {
        let modulus = self.modulus(random);
        let (a, result) = (random.residue(modulus), random.residue(modulus));
        let b = match random.below(4) {
            0 => result.add_mod(modulus.saturating_sub(a), modulus),
            1 => result.add_mod(a, modulus),
            2 => modulus.wrapping_sub(a).wrapping_add(random.nudge()),
            _ => self.addend(a, random),
        };
        [a, b, modulus]
    }

    /// `a * b / radix` is near 0 or the modulus, where a reduction's last step has work to do.
    fn modular_product(&self, modulus: Bits, radix: Bits, random: &mut Random) -> [Bits; 3] {
        let a = if random.one_in(4) { random.bits(self.width).reduce_mod(modulus) } else { random.residue(modulus) };
        let product = random.residue(modulus).mul_mod(radix, modulus);
        if self.arity == 2 {
            // A root of the product or of its negative, for a prime that is 3 modulo 4. It is slow.
            let root = random.one_in(32).then(|| product.pow_mod((modulus >> 2_usize) + Bits::ONE, modulus));
            return [root.unwrap_or(a), modulus, Bits::ZERO];
        }
        let inverse = random.one_in(2).then(|| a.inv_mod(modulus)).flatten();
        [a, inverse.map_or_else(|| random.residue(modulus), |it| product.mul_mod(it, modulus)), modulus]
    }
}

fn low_half(wide: WideBits) -> Bits {
    Bits::from_limbs_slice(&wide.as_limbs()[..4])
}

fn wide_quotient(divisor: Bits, random: &mut Random) -> [Bits; 3] {
    let high = WideBits::from(random.hard(256 - divisor.bit_len()));
    let quotient = high << 256_usize | WideBits::from(random.hard(256));
    let dividend = quotient.wrapping_mul(WideBits::from(divisor)).wrapping_add(WideBits::from(random.residue(divisor)));
    [low_half(dividend >> 256_usize), low_half(dividend), divisor]
}

fn near_square(width: usize, random: &mut Random) -> Bits {
    let root = random.hard(width / 2);
    root.wrapping_mul(root).wrapping_add(random.nudge())
}

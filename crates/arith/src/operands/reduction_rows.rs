//! Factors for which a late row of Montgomery's reduction takes the last row's carry into a top limb of all ones.
//!
//! After so many rows, the running sum is the product plus the modulus times that many digits of the quotient. The search
//! inside a function steers the top limb of an early row with one limb of a factor. A late row has too few free limbs for that.

use super::Random;
use super::congruences::least_solution;
use crate::IBig;
use crate::number::{BitTest, SquareRoot, inverse, power_of_two, residue, wrapped};

/// The last row has a carry in about one attempt of ten.
const ATTEMPTS: usize = 32;

pub struct LateRow<'a> {
    modulus: &'a IBig,
    /// These are in bits: a limb, the digits of the quotient up to this row, and the place of the row's top limb.
    limb: usize,
    digits: usize,
    top_limb: usize,
    /// That of the modulus, modulo 2^`digits`.
    reciprocal: IBig,
}

impl<'a> LateRow<'a> {
    /// `None` unless a reduction by 2^`width` has such a row.
    pub fn any(modulus: &'a IBig, width: usize, random: &mut Random) -> Option<Self> {
        let (limb, later_rows) = (random.pick(&[32, 64]), random.pick(&[1, 1, 1, 2]));
        let rows = (width / limb).checked_sub(later_rows).filter(|&rows| rows > 2)?;
        let digits = limb * rows;
        (modulus.bit(0) && modulus.bit_len() <= width).then(|| {
            let reciprocal = inverse(modulus, &power_of_two(digits));
            Self { modulus, limb, digits, top_limb: width + digits - limb, reciprocal }
        })
    }

    fn quotient(&self, product: &IBig) -> IBig {
        wrapped(-product * &self.reciprocal, self.digits)
    }

    pub fn takes_carry_through(&self, product: &IBig) -> bool {
        let upper_part = |quotient: IBig| (product + quotient * self.modulus) >> self.top_limb;
        let quotient = self.quotient(product);
        upper_part(wrapped(quotient.clone(), self.digits - self.limb)) > upper_part(IBig::ZERO)
            && wrapped(upper_part(quotient), self.limb).is_zero()
    }

    /// A running sum near the `product`, whose top limb has just wrapped.
    fn sum_near(&self, product: IBig) -> IBig {
        let above = self.top_limb + self.limb;
        (product >> above).max(IBig::ONE) << above
    }

    /// The first factor's low limbs fix the quotient, and its high ones are solved for. That is exact enough only if the
    /// other ends in a limb of zeros, since one more limb of the first is then free of the quotient.
    pub fn factors(&self, is_square: bool, random: &mut Random) -> Option<[IBig; 2]> {
        let fixed_bits = self.digits - self.limb;
        let attempt = |_| {
            let zeros = self.limb - 1 + random.below(4);
            let other = (random.bits(self.top_limb) % self.modulus) >> zeros << zeros;
            let low = if is_square { wrapped(other.clone(), fixed_bits) } else { random.bits(fixed_bits) };
            let quotient = self.quotient(&(&low * if is_square { &low } else { &other }));
            let product = (self.sum_near(other.pow(2)) - quotient * self.modulus).max(IBig::ZERO);
            let near = if is_square { product.sqrt().into() } else { product / (&other).max(&IBig::ONE) };
            let first = ((((near - &low) >> fixed_bits) + IBig::ONE) << fixed_bits) + low;
            let second = if is_square { first.clone() } else { other };
            (first < *self.modulus && self.takes_carry_through(&(&first * &second))).then_some([first, second])
        };
        (0..ATTEMPTS).find_map(attempt)
    }

    /// The factor for a `constant` one, which is slower to find. A running sum fixes that factor's residue. So the sum's
    /// low limbs are chosen to bring the residue into the range where the quotient has no more than its digits.
    pub fn factor_for(&self, constant: &IBig, random: &mut Random) -> Option<IBig> {
        let (modulus, reciprocal) = (self.modulus, inverse(constant, self.modulus));
        let step = residue(&(&reciprocal << self.digits), modulus);
        let attempt = |_| {
            let sum = self.sum_near(random.bits(self.top_limb) % modulus * constant);
            let window = (modulus << self.digits) / constant;
            let least = &sum / constant - &window;
            let added = least_solution(&step, &(&sum * &reciprocal - &least), modulus, &window)?;
            let factor = residue(&(sum * &reciprocal + added * &step), modulus);
            self.takes_carry_through(&(&factor * constant)).then_some(factor)
        };
        (0..ATTEMPTS).filter(|_| constant.bit_len() > self.digits).find_map(attempt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Type, expr};

    /// Whether the last row but one of a reduction in limbs of 64 bits has a carry that only the carry before it makes.
    fn has_second_carry(product: &IBig, modulus: &IBig, limbs: usize) -> bool {
        let (mut sum, mut carry) = (product.clone(), false);
        for row in 0..limbs - 1 {
            let digit = wrapped(-(&sum >> (64 * row)) * inverse(modulus, &power_of_two(64)), 64);
            let (place, before) = (64 * (row + limbs), sum.clone());
            sum += (digit * modulus) << (64 * row);
            carry = (&before >> place) > (product >> place) && wrapped(&sum >> place, 64).is_zero();
        }
        carry
    }

    #[test]
    fn products_squares_and_multiples_of_a_constant_all_get_the_carry() {
        for (name, width) in [("bn254.p", 256), ("bls12_381.p", 384)] {
            let (modulus, mut random) = (&expr::constant(name, Type::WIDEST).unwrap().number(), Random::new(1, name));
            let (constant, mut hits) = (power_of_two(2 * width) % modulus, [0; 3]);
            for _ in 0..100 {
                let Some(row) = LateRow::any(modulus, width, &mut random) else { continue };
                let [product, square] = [false, true].map(|it| row.factors(it, &mut random).map(|[a, b]| a * b));
                let multiple = row.factor_for(&constant, &mut random).map(|factor| factor * &constant);
                for (hits, found) in hits.iter_mut().zip([product, square, multiple]) {
                    *hits += usize::from(found.is_some_and(|it| has_second_carry(&it, modulus, width / 64)));
                }
            }
            assert!(hits.iter().all(|&it| it >= 5), "{name}: {hits:?}");
        }
    }
}

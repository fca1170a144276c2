//! Tests a modulus for primality, and finds square roots and roots of unity modulo a prime.

use crate::IBig;
use crate::constants::modulus_name;
use crate::number::{UnsignedAbs, modular_power, residue};

/// Miller and Rabin's test is exact with these bases below 3 × 10^24: Sorenson and Webster, 2017.
const BASES: [u8; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];

/// The generators that arkworks, EIP-4844 and Plonky3 take their roots of unity from, where
/// that is not the least number without a square root.
const USUAL_GENERATORS: [(&str, u8); 3] = [("bls12_381.r", 7), ("bls12_377.r", 22), ("babybear.p", 31)];

/// An odd prime.
pub struct Prime<'a> {
    modulus: &'a IBig,
    /// The largest n for which 2^n divides the prime less 1.
    pub two_adicity: usize,
}

impl<'a> Prime<'a> {
    pub fn new(modulus: &'a IBig) -> Option<Self> {
        let prime = Self::assumed(modulus);
        // Larger composites have been built to pass for all small bases, so some bases depend on the modulus.
        let mut bases = BASES.into_iter().flat_map(|small| [IBig::from(small), modulus / 43 * small + modulus / 1009]);
        (prime.two_adicity > 0 && bases.all(|base| prime.passes_for(&base))).then_some(prime)
    }

    /// Skips the test, for a modulus that is known to be prime.
    pub(crate) fn assumed(modulus: &'a IBig) -> Self {
        Self { modulus, two_adicity: (modulus - 1_u8).trailing_zeros().unwrap_or(0) }
    }

    /// `base` to the power (m - 1) / 2^halvings.
    fn power(&self, base: &IBig, halvings: usize) -> IBig {
        modular_power(base, &(self.modulus >> halvings).unsigned_abs(), self.modulus)
    }

    fn passes_for(&self, base: &IBig) -> bool {
        let (first, minus_one) = (self.power(base, self.two_adicity), self.modulus - 1_u8);
        let squares = std::iter::successors(Some(first.clone()), |last| Some(last * last % self.modulus));
        (base % self.modulus).is_zero()
            || first == IBig::ONE
            || squares.take(self.two_adicity).any(|it| it == minus_one)
    }

    fn has_root(&self, number: &IBig) -> bool {
        self.power(number, 1) <= IBig::ONE
    }

    /// A primitive root of unity of order 2^`log_order`, or 0 if there is none.
    pub fn root_of_unity(&self, log_order: usize) -> IBig {
        let usual =
            USUAL_GENERATORS.into_iter().find(|(name, _)| modulus_name(self.modulus) == Some(name)).map(|(_, it)| it);
        let generator = usual.map(IBig::from).or_else(|| (2..).map(IBig::from).find(|it| !self.has_root(it)));
        match log_order {
            0 => IBig::ONE,
            _ if log_order > self.two_adicity => IBig::ZERO,
            _ => self.power(&generator.unwrap_or_default(), log_order),
        }
    }

    /// The even one of the two roots, by Cipolla's method. The root is (t + w)^((m + 1) / 2) in the extension field
    /// with w^2 = t^2 - `square`, for a t that makes this a non-residue.
    pub fn square_root(&self, square: &IBig) -> Option<IBig> {
        use crate::number::BitTest;
        let m = self.modulus;
        if (square % m).is_zero() || !self.has_root(square) {
            return self.has_root(square).then_some(IBig::ZERO);
        }
        // Half of all trials succeed under a prime. The limit is for a modulus that was wrongly assumed to be one.
        let mut trials = (0..1024).map(IBig::from).map(|t| (residue(&(&t * &t - square), m), t));
        let (ww, t) = trials.find(|(ww, _)| !self.has_root(ww))?;
        let times = |[a, b]: &[IBig; 2], [c, d]: &[IBig; 2]| [(a * c + b * d % m * &ww) % m, (a * d + b * c) % m];
        let (base, exponent) = ([t, IBig::ONE], (m + IBig::ONE) >> 1_usize);
        let [root, _] = (0..exponent.bit_len()).rev().fold([IBig::ONE, IBig::ZERO], |power, bit| {
            let squared = times(&power, &power);
            if exponent.bit(bit) { times(&squared, &base) } else { squared }
        });
        Some(if root.bit(0) { m - root } else { root })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strong_pseudoprimes_to_all_small_bases_are_composite() {
        for number in
            [3_825_123_056_546_413_051_u128, 318_665_857_834_031_151_167_461, 3_317_044_064_679_887_385_961_981]
        {
            assert!(Prime::new(&number.into()).is_none(), "{number}");
        }
    }

    #[test]
    fn small_numbers_agree_with_trying_everything() {
        for m in 2..600_u32 {
            let modulus = IBig::from(m);
            let prime = Prime::new(&modulus);
            assert_eq!(prime.is_some(), m > 2 && (2..m).all(|factor| m % factor != 0), "{m}");
            for (prime, square) in prime.iter().flat_map(|prime| (0..m.min(40)).map(move |it| (prime, it))) {
                let root = (0..m).step_by(2).find(|root| root * root % m == square);
                assert_eq!(prime.square_root(&square.into()), root.map(IBig::from), "{square} modulo {m}");
            }
        }
    }
}

//! Polynomials of low degree modulo a prime, and their roots. If the modulus is not prime, the roots may be wrong,
//! which only wastes an operand.

use super::Random;
use crate::IBig;
use crate::number::{BitTest, inverse, residue};

/// Each try at splitting off roots succeeds about half the time, and costs a modular power.
const TRIES: usize = 4;

/// Roots are found up to this degree, which is enough for the powers that hashes such as Poseidon use.
pub const MAX_DEGREE: usize = 7;

/// Past a prime of this size a root costs too much.
const MAX_BITS: usize = 768;

#[derive(Clone)]
pub struct Polynomial<'a> {
    /// The constant term comes first, and the last is not zero.
    coefficients: Vec<IBig>,
    prime: &'a IBig,
}

impl<'a> Polynomial<'a> {
    fn new(coefficients: &[IBig], prime: &'a IBig) -> Self {
        let mut coefficients = Vec::from_iter(coefficients.iter().map(|it| residue(it, prime)));
        while coefficients.pop_if(|last| last.is_zero()).is_some() {}
        Self { coefficients, prime }
    }

    /// The polynomial of least degree that has these values at 0, 1, 2 and so on, by Newton's forward differences.
    pub fn through(mut values: Vec<IBig>, prime: &'a IBig) -> Self {
        let mut sum = vec![IBig::ZERO; values.len()];
        let mut binomial = Self::new(&[IBig::ONE], prime);
        for order in 0..sum.len() {
            sum.iter_mut().zip(&binomial.coefficients).for_each(|(sum, it)| *sum += it * &values[0]);
            values = values.windows(2).map(|pair| &pair[1] - &pair[0]).collect();
            let share = inverse(&(order + 1).into(), prime);
            binomial = binomial.times(&Self::new(&[-(&share * order), share], prime));
        }
        Self::new(&sum, prime)
    }

    pub fn degree(&self) -> usize {
        self.coefficients.len().saturating_sub(1)
    }

    /// `None` unless it is a line.
    pub fn slope(&self) -> Option<&IBig> {
        self.coefficients.get(1).filter(|_| self.degree() == 1)
    }

    fn minus(&self, number: &IBig) -> Self {
        let constant = self.coefficients.first().cloned().unwrap_or_default() - number;
        Self::new(&Vec::from_iter([constant].into_iter().chain(self.coefficients.iter().skip(1).cloned())), self.prime)
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = vec![IBig::ZERO; self.degree() + other.degree() + 1];
        for (at, left) in self.coefficients.iter().enumerate() {
            product[at..].iter_mut().zip(&other.coefficients).for_each(|(sum, right)| *sum += left * right);
        }
        Self::new(&product, self.prime)
    }

    /// The polynomial with the same roots and a leading coefficient of 1.
    fn monic(&self) -> Self {
        let scale = self.coefficients.last().map(|leading| inverse(leading, self.prime));
        self.times(&Self::new(scale.as_slice(), self.prime))
    }

    fn remainder(mut self, monic: &Self) -> Self {
        while self.coefficients.len() > monic.degree() {
            let leading = self.coefficients.pop().unwrap_or_default() % self.prime;
            let lower = self.coefficients.iter_mut().rev().zip(monic.coefficients.iter().rev().skip(1));
            lower.for_each(|(own, divisor)| *own -= &leading * divisor);
        }
        Self::new(&self.coefficients, self.prime)
    }

    fn gcd(monic: Self, other: &Self) -> Self {
        match other.monic() {
            other if other.coefficients.is_empty() => monic,
            other => {
                let remainder = monic.remainder(&other);
                Self::gcd(other, &remainder)
            }
        }
    }

    /// An x at which the polynomial has this value, by Rabin's method. For a random s, the roots of (x + s)^((p - 1) /
    /// 2) - 1 are a random half of the field. So a gcd with that keeps about half of a polynomial's roots, and
    /// repeating it leaves one.
    pub fn solve(&self, value: &IBig, random: &mut Random) -> Option<IBig> {
        if self.degree() > MAX_DEGREE || self.prime.bit_len() > MAX_BITS {
            return None;
        }
        let (mut factor, exponent): (_, IBig) = (self.minus(value).monic(), self.prime >> 1);
        for _ in 0..TRIES {
            if factor.degree() < 2 {
                break;
            }
            let base = Self::new(&[random.bits(self.prime.bit_len()), IBig::ONE], self.prime);
            let step = |power: Self, bit| {
                let square = power.times(&power);
                if exponent.bit(bit) { square.times(&base) } else { square }.remainder(&factor)
            };
            let power = (0..exponent.bit_len()).rev().fold(Self::new(&[IBig::ONE], self.prime), step);
            factor = Some(Self::gcd(factor.clone(), &power.minus(&IBig::ONE)))
                .filter(|it| it.degree() > 0)
                .unwrap_or(factor);
        }
        (factor.degree() == 1).then(|| residue(&-&factor.coefficients[0], self.prime))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_solved_has_the_wanted_value() {
        let (prime, mut random) = (IBig::from(0xffff_ffff_0000_0001_u64), Random::new(1, "roots"));
        for degree in 1..=7 {
            let function = |x: &IBig| (x.pow(degree) * 3 + x + 7) % &prime;
            let polynomial = Polynomial::through((0..10).map(|x| function(&x.into())).collect(), &prime);
            assert_eq!(polynomial.degree(), degree);
            let solved =
                Vec::from_iter((0..20).filter_map(|it| Some((polynomial.solve(&it.into(), &mut random)?, it))));
            assert!(solved.len() > 4 && solved.iter().all(|(root, it)| function(root) == IBig::from(*it)), "{degree}");
        }
    }
}

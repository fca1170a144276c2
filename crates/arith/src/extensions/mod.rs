//! Extensions of a one-word prime field, such as the quartic one of BabyBear that provers draw their challenges from.
//!
//! An extension is held as a multiplication table of its basis. A tower of extensions has one like any other, so the
//! arithmetic here does not depend on how it was built. It is the reference, and is written to be plain, not fast.

mod definition;
#[cfg(test)]
mod tests;

use crate::number::{BitTest, low_word, power_of_two, residue};
use crate::{IBig, Prime, Type};

pub use definition::NAMED;

/// The coefficients of an element, each below the prime.
pub type Element = Vec<u64>;

#[derive(Clone, Debug)]
pub struct Extension {
    pub name: &'static str,
    pub prime: u64,
    /// `products[i][j]` is the product of the elements `i` and `j` of the basis.
    products: Vec<Vec<Element>>,
    /// Where in the basis each variable is, the innermost first. The basis starts with 1.
    pub variables: Vec<usize>,
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        (self.prime, &self.products) == (other.prime, &other.products)
    }
}

impl Extension {
    pub fn degree(&self) -> usize {
        self.products.len()
    }

    /// The bits of the word that holds a coefficient.
    pub fn word_bits(&self) -> usize {
        if self.prime >> 32 == 0 { 32 } else { 64 }
    }

    /// The type that holds an element as a number, with a word for each coefficient from the lowest up.
    pub fn packed_type(&self) -> Type {
        if self.degree() * self.word_bits() <= 256 { Type::U256 } else { Type::U512 }
    }

    /// Each word is reduced, and any bits above the last are ignored.
    pub fn unpacked(&self, number: &IBig) -> Element {
        let mask = u64::MAX >> (64 - self.word_bits());
        (0..self.degree()).map(|at| (low_word(&(number >> (at * self.word_bits()))) & mask) % self.prime).collect()
    }

    pub fn packed(&self, element: &[u64]) -> IBig {
        element.iter().rev().fold(IBig::ZERO, |number, &word| (number << self.word_bits()) + word)
    }

    pub fn basis(&self, index: usize) -> Element {
        self.products[0][index].clone()
    }

    pub fn constant(&self, number: &IBig) -> Element {
        self.scale(&self.basis(0), low_word(&residue(number, &self.prime.into())))
    }

    /// x + y z in the base field.
    fn mad(&self, x: u64, y: u64, z: u64) -> u64 {
        ((u128::from(x) + u128::from(y) * u128::from(z)) % u128::from(self.prime)) as u64
    }

    /// a + b `times`.
    fn add_multiple(&self, a: &[u64], b: &[u64], times: u64) -> Element {
        a.iter().zip(b).map(|(&x, &y)| self.mad(x, y, times)).collect()
    }

    pub fn add(&self, a: &[u64], b: &[u64]) -> Element {
        self.add_multiple(a, b, 1)
    }

    pub fn sub(&self, a: &[u64], b: &[u64]) -> Element {
        self.add_multiple(a, b, self.prime - 1)
    }

    pub fn scale(&self, a: &[u64], times: u64) -> Element {
        a.iter().map(|&x| self.mad(0, x, times)).collect()
    }

    pub fn mul(&self, a: &[u64], b: &[u64]) -> Element {
        let mut sum = vec![0; self.degree()];
        for (&x, row) in a.iter().zip(&self.products) {
            for (&y, product) in b.iter().zip(row) {
                let times = self.mad(0, x, y);
                let terms = sum.iter_mut().zip(product).filter(|(_, term)| **term != 0);
                terms.for_each(|(total, &term)| *total = self.mad(*total, term, times));
            }
        }
        sum
    }

    /// The exponent must not be negative.
    pub fn pow(&self, a: &[u64], exponent: &IBig) -> Element {
        (0..exponent.bit_len()).rev().fold(self.basis(0), |power, bit| {
            let squared = self.mul(&power, &power);
            if exponent.bit(bit) { self.mul(&squared, a) } else { squared }
        })
    }

    /// The number of elements other than 0.
    fn units(&self) -> IBig {
        IBig::from(self.prime).pow(self.degree()) - 1
    }

    /// The inverse by Fermat's little theorem, or 0 for 0.
    pub fn inverse(&self, a: &[u64]) -> Element {
        self.pow(a, &(self.units() - 1))
    }

    pub fn frobenius(&self, a: &[u64]) -> Element {
        self.pow(a, &self.prime.into())
    }

    /// The largest n for which there is a root of unity of order 2^n.
    pub fn two_adicity(&self) -> usize {
        self.units().trailing_zeros().unwrap_or(0)
    }

    /// A root of unity of order 2^`log_order`, or 0 if there is none. Each is the square of the next, and those that the
    /// base field has are its own.
    pub fn root_of_unity(&self, log_order: usize) -> Element {
        let (adicity, prime, one) = (self.two_adicity(), IBig::from(self.prime), self.basis(0));
        if log_order > adicity {
            return vec![0; self.degree()];
        }
        // Half of all elements have no square root. Counting down from the last basis element soon leaves any subfield.
        let digits = |count: u64| (0..self.degree()).map(move |at| count >> (2 * at) & 3);
        let candidates =
            (1..).map(|count| Vec::from_iter(digits(count).rev().map(|digit| (digit + (count >> 16)) % self.prime)));
        let is_primitive = |root: &Element| self.pow(root, &power_of_two(adicity - 1)) == self.constant(&IBig::NEG_ONE);
        let any =
            candidates.map(|it| self.pow(&it, &(self.units() >> adicity))).find(is_primitive).unwrap_or(one.clone());

        // The odd power of it that agrees with the base field is found a bit at a time, as by Pohlig and Hellman.
        let base = Prime::assumed(&prime);
        let exponent = (2..=base.two_adicity).fold(IBig::ONE, |exponent, order| {
            let agrees = self.pow(&any, &(&exponent << (adicity - order))) == self.constant(&base.root_of_unity(order));
            if agrees { exponent } else { exponent + power_of_two(order - 1) }
        });
        self.pow(&any, &(exponent << (adicity - log_order)))
    }

    /// Whether it is a field, which it is if its polynomials are irreducible. This is Berlekamp's criterion: taking the
    /// p-th power must lose nothing, and leave only the base field as it was.
    fn is_field(&self) -> bool {
        let images = Vec::from_iter((0..self.degree()).map(|at| self.frobenius(&self.basis(at))));
        let changes = images.iter().enumerate().map(|(at, image)| self.sub(image, &self.basis(at))).collect();
        self.rank(changes) == self.degree() - 1 && self.rank(images) == self.degree()
    }

    /// By Gaussian elimination, without divisions.
    fn rank(&self, mut rows: Vec<Element>) -> usize {
        let has_pivot = |&column: &usize| {
            let Some(pivot) = rows.iter().position(|row| row[column] != 0).map(|at| rows.swap_remove(at)) else {
                return false;
            };
            for row in &mut rows {
                *row = self.sub(&self.scale(row, pivot[column]), &self.scale(&pivot, row[column]));
            }
            true
        };
        (0..self.degree()).filter(has_pivot).count()
    }
}

//! Factors at which a sum of products, before any reduction, is exactly a chosen number.
//!
//! Code that reduces such a sum once keeps its high word below the modulus. Whether it does so with `>` or `>=` shows only
//! if that word equals the modulus and the low word is nearly 0. One more or one less times the modulus makes every digit of
//! the sum all ones under a Mersenne prime, so that the digits add up to twice the modulus.
//!
//! Under a modulus that fills its words, the sum also overflows into a word of its own. Folding that back can borrow or
//! carry only if the words below it are nearly all zeros or ones.

use super::Random;
use super::pythagorean::plain_operand;
use super::substitution::set_input;
use crate::number::{BitTest, inverse, power_of_two, residue};
use crate::{Batch, IBig, Input, Spec};

/// One hard row in so many gets such factors.
const ROWS_PER_SUM: usize = 16;

#[derive(Clone)]
pub struct ExactSum {
    /// At least two, with no operand in common.
    products: Vec<[Input; 2]>,
    modulus: IBig,
}

impl ExactSum {
    /// `inputs` are those that may be chosen.
    pub fn of<'a>(spec: &Spec, inputs: impl Iterator<Item = &'a Input>) -> Option<Self> {
        let modulus = spec.contract.modulus.clone().filter(|it| it.bit_len() > 8 && spec.contract.points.is_none())?;
        let mut unused = Vec::from_iter(inputs.filter(|it| it.narrowing.is_none()));
        let mut products = Vec::new();
        for (_, nodes) in spec.formula.operations().filter(|(operation, _)| operation.name == "mul") {
            let take = |at: usize| {
                let name = plain_operand(nodes.get(at)?)?;
                Some(unused.remove(unused.iter().position(|input| input.name == name)?).clone())
            };
            if let [Some(left), Some(right)] = [0, 1].map(take) {
                products.push([left, right]);
            }
        }
        (products.len() > 1).then_some(Self { products, modulus })
    }

    pub fn adjust(&self, batch: &mut Batch, random: &mut Random) {
        let mut few = batch.split_off(batch.rows() - batch.rows() / ROWS_PER_SUM);
        let rows = Vec::from_iter((0..few.rows()).map(|_| self.factors(random)));
        for (at, input) in self.products.as_flattened().iter().enumerate() {
            set_input(&mut few, input, rows.iter().map(|row| row[at].clone()));
        }
        batch.append(few);
    }

    fn any_sum(&self, random: &mut Random) -> IBig {
        let (modulus, length) = (&self.modulus, self.modulus.bit_len());
        let word = length.next_multiple_of(random.pick(&[1, 32, 32, 64]));
        let most_overflows = usize::try_from((modulus.pow(2) * self.products.len()) >> (2 * word)).unwrap_or(0);
        if most_overflows == 0 || random.one_in(4) {
            return (modulus << word) + modulus * random.pick(&[0, 0, -1, 1]) + random.pick(&[0, 0, 0, -1, 1]);
        }
        let (overflow, bits) = (IBig::from(1 + random.below(most_overflows)) << (2 * word), random.length(2 * word));
        let (cut, zeros_or_ones) = (random.below(bits + 1), random.pick(&[1, -1]));
        let rest = match random.one_in(2) {
            true => random.patterned(bits),
            false => power_of_two(bits.next_multiple_of(32)) + random.bits(cut / 2) * zeros_or_ones,
        };
        let sum = overflow + rest * random.pick(&[1, 1, 1, -1]);
        if random.one_in(2) { &sum + residue(&(random.residue(modulus) - &sum), modulus) } else { sum }
    }

    /// The first few products make the sum, and the others are 0.
    fn factors(&self, random: &mut Random) -> Vec<IBig> {
        let (modulus, length, mut rest) = (&self.modulus, self.modulus.bit_len(), self.any_sum(random));
        let large = |random: &mut Random| modulus - 1 - random.bits(length - 4);
        let mut factors = Vec::new();
        // These leave about the modulus squared, which two products can nearly always make exactly.
        for left in (1..=random.below(self.products.len() - 1)).rev() {
            let first: IBig = large(random);
            let second = ((&rest - modulus * modulus) / left / &first).clamp(IBig::ZERO, modulus - 1);
            rest -= &first * &second;
            factors.extend([first, second]);
        }
        let [first, third]: [IBig; 2] = [large(random), large(random)];
        let second = residue(&(&rest * inverse(&first, &third)), &third);
        let fourth = residue(&((rest - &first * &second) / &third), modulus);
        factors.extend([first, second, third, fourth]);
        factors.resize(2 * self.products.len(), IBig::ZERO);
        factors
    }
}

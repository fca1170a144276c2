//! Operands that are not reduced, or whose limbs are too large.

use super::Random;
use crate::number::{ones, wrapped};
use crate::{IBig, Input, Layout, Type};

/// One input, and the modulus that its numbers are taken by.
#[derive(Clone, Copy)]
pub struct Loosener<'a> {
    pub input: &'a Input,
    pub modulus: Option<&'a IBig>,
}

impl Loosener<'_> {
    /// Multiples of the modulus that it can hold: the first and the last few.
    pub fn multiples(self) -> Vec<IBig> {
        let Some((modulus, last)) = self.modulus.map(|modulus| (modulus, self.greatest() / modulus)) else {
            return Vec::new();
        };
        let times = [IBig::ONE, last.clone(), 2.into(), &last - 1].into_iter();
        times.filter(|times| IBig::ZERO < *times && *times <= last).map(|times| times * modulus).collect()
    }

    fn greatest(self) -> IBig {
        match (self.input.ty, &self.input.slack, self.input.bound()) {
            (Type::Limbs(layout), Some(limits), _) => {
                let top = limits.len() - 1;
                (IBig::from(limits[top].1 + 1) << layout.radix.start(top)) - 1
            }
            (_, _, Some(bound)) => bound - 1,
            _ => ones(self.input.width()),
        }
    }

    /// The same residue, often with as many times the modulus as there is room for.
    pub fn lifted(self, number: IBig, random: &mut Random) -> IBig {
        let Some(modulus) = self.modulus.filter(|_| number <= self.greatest()) else {
            return number;
        };
        let room = (self.greatest() - &number) / modulus;
        let times = match random.below(4) {
            0 => IBig::ZERO,
            1 => room,
            2 => room.min(IBig::ONE),
            _ => random.bits(self.input.width()) % (room + 1),
        };
        number + times * modulus
    }

    /// Limbs for the same number, with some of each moved into the one below where there is slack.
    pub fn limbs(self, layout: Layout, number: &IBig, random: &mut Random) -> Vec<i128> {
        let mut limbs = layout.tight(number);
        let Some(limits) = self.input.slack.as_ref().filter(|_| !random.one_in(4)) else {
            return limbs;
        };
        for at in (0..limbs.len() - 1).rev() {
            let (width, (least, most), (least_above, most_above)) = (layout.width_of(at), limits[at], limits[at + 1]);
            let fewest = (-((limbs[at] - least) >> width)).max(limbs[at + 1] - most_above);
            let greatest = ((most - limbs[at]) >> width).min(limbs[at + 1] - least_above);
            let any = between(fewest, greatest, random);
            let moved = random.pick(&[greatest, greatest, fewest, any]);
            limbs[at] += moved << width;
            limbs[at + 1] -= moved;
        }
        limbs
    }

    /// Whatever number comes of limbs that are each at an edge, or with `is_uniform` anywhere in their range.
    pub fn any_limbs(self, layout: Layout, is_uniform: bool, random: &mut Random) -> Vec<i128> {
        let random_share = if is_uniform { 8 } else { random.pick(&[0, 1, 4]) };
        let limb = |at: usize| {
            let full = (1_i128 << layout.width_of(at)) - 1;
            let (least, most) = self.input.slack.as_ref().map_or((0, full), |limits| limits[at]);
            let edges = [most, most, most, most - 1, least, least, 0, 1, full, full + 1, full / 2 + 1];
            if random.below(8) < random_share {
                between(least, most, random)
            } else {
                random.pick(&edges).clamp(least, most)
            }
        };
        let limbs = Vec::from_iter((0..layout.limbs.into()).map(limb));
        match self.input.bound().filter(|_| self.input.slack.is_none()) {
            Some(bound) => layout.tight(&random.fit_below(wrapped(layout.weigh(&limbs), self.input.width()), bound)),
            None => limbs,
        }
    }

    /// The bits of limbs that are all at their largest or their least, and of ones that alternate.
    pub fn loosest(self) -> Vec<IBig> {
        let (Type::Limbs(layout), Some(limits)) = (self.input.ty, &self.input.slack) else {
            return Vec::new();
        };
        let with = |is_large: fn(usize) -> bool| {
            let limb = |(at, &(least, most)): (usize, &(i128, i128))| if is_large(at) { most } else { least };
            layout.stored(&Vec::from_iter(limits.iter().enumerate().map(limb)))
        };
        [|_| true, |_| false, |at| at % 2 == 0, |at| at % 2 == 1].map(with).into()
    }
}

fn between(least: i128, most: i128, random: &mut Random) -> i128 {
    least + i128::from(random.word()) % (most - least + 1).max(1)
}

//! Random integers with patterned bits. Carries go wrong at limbs of all ones or all zeros, and a uniform number has
//! such a limb only once in 2^32 tries.

use super::Random;
use crate::constants::CONSTANTS;
use crate::number::{BitTest, ones, power_of_two, wrapped};
use crate::{IBig, UBig};

/// The limb sizes that big-integer code uses. The common ones are repeated to make them likelier.
const LIMB_WIDTHS: [usize; 12] = [32, 32, 32, 32, 32, 64, 64, 16, 26, 29, 51, 52];

impl Random {
    /// A number of up to `width` bits, made of special limbs, long runs of one bit, or a power of two and a small
    /// offset. One in ten is uniform.
    pub fn patterned(&mut self, width: usize) -> IBig {
        if width == 0 {
            return IBig::ZERO;
        }
        let length = if self.one_in(3) { self.length(width) } else { width };
        let value = match self.below(10) {
            0..=4 => self.limbs(length),
            5 | 6 => self.bit_runs(length),
            7 => power_of_two(self.below(length + 1)) + self.small_offset(),
            8 => self.small_offset(),
            _ => self.bits(length),
        };
        wrapped(value, width)
    }

    /// A length in bits, often a whole number of limbs.
    pub fn length(&mut self, width: usize) -> usize {
        match width > 64 && self.one_in(2) {
            true => 32 * (1 + self.below(width / 32)),
            false => 1 + self.below(width),
        }
    }

    /// A small number of either sign, mostly -2 to 2.
    pub(super) fn small_offset(&mut self) -> IBig {
        let size = if self.one_in(4) { (self.word() >> (28 + self.below(36))) as i64 } else { self.below(3) as i64 };
        if self.one_in(2) { size } else { -size }.into()
    }

    /// The size of the limbs that a number of `length` bits might be split into.
    pub(super) fn limb_width(&mut self, length: usize) -> usize {
        match length {
            ..=64 => self.pick(&[4, 8, 16, 32]).min(length.div_ceil(2)).max(2),
            _ => self.pick(&LIMB_WIDTHS),
        }
    }

    /// Two factors whose patterned limbs line up, so that the sums of their columns are patterned too.
    pub(super) fn factors_with_like_limbs(&mut self, length: usize) -> [IBig; 2] {
        let width = if length > 64 && self.one_in(2) { 64 } else { self.limb_width(length) };
        [(); 2].map(|()| self.limbs_of(width, length))
    }

    fn limbs(&mut self, length: usize) -> IBig {
        let width = self.limb_width(length);
        self.limbs_of(width, length)
    }

    /// Limbs of 0, 1, all ones or the top bit, and sometimes random ones between them.
    fn limbs_of(&mut self, width: usize, length: usize) -> IBig {
        let (all, top) = (u64::MAX >> (64 - width), 1 << (width - 1));
        let special = [0, 0, 1, 2, all, all, all, all - 1, top, top - 1, top + 1];
        let random_share = self.pick(&[0, 1, 4]);
        let mut limb = |_| if self.below(8) < random_share { self.word() & all } else { self.pick(&special) };
        let limbs = (0..length.div_ceil(width)).map(&mut limb);
        let value = match length {
            ..=64 => limbs.fold(0, |value, limb| value << width | limb).into(),
            _ => {
                // The first limb is the highest. Packing words spares a big integer's allocation for each limb.
                let mut words = vec![0; length / 64 + 2];
                for (place, limb) in (0..length).step_by(width).rev().zip(limbs) {
                    let shifted = u128::from(limb) << (place % 64);
                    words[place / 64] |= shifted as u64;
                    words[place / 64 + 1] |= (shifted >> 64) as u64;
                }
                UBig::from_words(&words).into()
            }
        };
        wrapped(value, length)
    }

    /// Long runs of ones and zeros, which suit limbs of any size. The idea is GMP's `rrandomb`.
    fn bit_runs(&mut self, length: usize) -> IBig {
        (0..self.below(6)).fold(ones(length), |value, _| value ^ ones(self.below(length)))
    }

    /// A modulus of up to `width` bits: a well-known prime, or a tiny, even or full-width number.
    pub(super) fn modulus(&mut self, width: usize) -> IBig {
        let fits = |modulus: &&IBig| (width / 2 + 1..=width).contains(&modulus.bit_len());
        let fitting = Vec::from_iter(CONSTANTS.iter().map(|(_, modulus)| modulus).filter(fits));
        match self.below(8) {
            0..=2 if !fitting.is_empty() => self.pick(&fitting).clone(),
            3 => self.patterned(width) | power_of_two(width - 1),
            4 => self.bits(width) | IBig::ONE,
            5 => self.patterned(width) | IBig::ONE,
            _ => self.patterned(width),
        }
    }

    /// Brings `value` below `limit`, keeping as much of its pattern as it can.
    pub(super) fn fit_below(&mut self, value: IBig, limit: &IBig) -> IBig {
        match wrapped(value, limit.bit_len()) {
            value if value < *limit || limit.is_zero() => value,
            value if self.one_in(2) => value - limit,
            value => wrapped(value, limit.bit_len() - 1),
        }
    }

    /// A *hard residue*: a number below `modulus` that is near 0, near the modulus, or patterned.
    pub(super) fn residue(&mut self, modulus: &IBig) -> IBig {
        let whole = modulus.bit_len().next_multiple_of(8);
        let length = self.pick(&[2, 33, 66, whole / 2, whole, whole]).min(whole);
        let value = self.patterned(length);
        let value = self.fit_below(value, modulus);
        if self.one_in(3) && !modulus.is_zero() { modulus - value - 1 } else { value }
    }
}

//! Single integers with structure. In uniform ones a limb is all ones once in 2^32 tries.

use super::{Random, ones};
use crate::expr::CONSTANTS;
use crate::value::Bits;

/// The limb sizes that big-integer code uses, weighted by how often.
const LIMB_WIDTHS: [usize; 12] = [32, 32, 32, 32, 32, 64, 64, 16, 26, 29, 51, 52];

impl Random {
    /// Up to `width` bits: every length, and every pattern that carries like.
    pub(super) fn hard(&mut self, width: usize) -> Bits {
        if width == 0 {
            return Bits::ZERO;
        }
        let length = if self.one_in(3) { self.length(width) } else { width };
        let value = match self.below(10) {
            0..=4 => self.limbs(length),
            5 | 6 => self.runs(length),
            7 => (Bits::ONE << self.below(length + 1)).wrapping_add(self.nudge()),
            8 => self.nudge(),
            _ => self.bits(length),
        };
        value & ones(width)
    }

    /// A length in bits, often a whole number of limbs.
    pub(super) fn length(&mut self, width: usize) -> usize {
        match width > 64 && self.one_in(2) {
            true => 32 * (1 + self.below(width / 32)),
            false => 1 + self.below(width),
        }
    }

    /// A small number of either sign, mostly -2 to 2.
    pub(super) fn nudge(&mut self) -> Bits {
        let size = match self.one_in(4) {
            true => Bits::from(self.word() >> (28 + self.below(36))),
            false => Bits::from(self.below(3)),
        };
        if self.one_in(2) { size } else { size.wrapping_neg() }
    }

    /// Limbs of 0, 1, all ones or the top bit, and sometimes random ones between them.
    fn limbs(&mut self, length: usize) -> Bits {
        let width = match length {
            ..=64 => self.pick(&[4, 8, 16, 32]).min(length.div_ceil(2)).max(2),
            _ => self.pick(&LIMB_WIDTHS),
        };
        let (all, top) = (u64::MAX >> (64 - width), 1 << (width - 1));
        let special = [0, 0, 1, 2, all, all, all, all - 1, top, top - 1, top + 1];
        let random_share = self.pick(&[0, 1, 4]);
        let mut value = Bits::ZERO;
        for _ in 0..length.div_ceil(width) {
            let limb = if self.below(8) < random_share { self.word() & all } else { self.pick(&special) };
            value = value << width | Bits::from(limb);
        }
        value & ones(length)
    }

    /// Long runs of ones and zeros, which suit limbs of any size. The idea is GMP's `rrandomb`.
    fn runs(&mut self, length: usize) -> Bits {
        (0..self.below(6)).fold(ones(length), |value, _| value ^ ones(self.below(length)))
    }

    /// Real, tiny, even and full-width moduli.
    pub(super) fn modulus(&mut self, width: usize) -> Bits {
        let modulus = match self.below(8) {
            0..=2 if width == 256 => self.pick(&CONSTANTS).1,
            3 => self.hard(width) | Bits::ONE << (width - 1),
            4 => self.bits(width) | Bits::ONE,
            5 => self.hard(width) | Bits::ONE,
            _ => self.hard(width),
        };
        modulus & ones(width)
    }

    /// Brings `value` below `limit`, keeping as much of its pattern as it can.
    pub(super) fn fit_below(&mut self, value: Bits, limit: Bits) -> Bits {
        match value & ones(limit.bit_len()) {
            value if value < limit || limit.is_zero() => value,
            value if self.one_in(2) => value - limit,
            value => value & ones(limit.bit_len() - 1),
        }
    }

    /// Below `modulus`: near 0, near the modulus, or patterned.
    pub(super) fn residue(&mut self, modulus: Bits) -> Bits {
        let length = self.pick(&[2, 33, 66, 128, 256, 256]);
        let value = self.hard(length);
        let value = self.fit_below(value, modulus);
        if self.one_in(3) { modulus.saturating_sub(value).saturating_sub(Bits::ONE) } else { value }
    }
}

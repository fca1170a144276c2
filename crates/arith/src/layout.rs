//! How a user's function lays out a big number in limbs that need not be full, such as ten `uint`s of 26 bits each.
//!
//! A number is the weighted sum of its limbs, even if a limb is larger than the radix. Limbs that all keep to the radix
//! are called *tight*. The memory of all limbs is handled as one integer, called *stored*.

use std::fmt;
use std::str::FromStr;

use crate::number::{low_word, wrapped};
use crate::{IBig, UBig};

/// The distance from one limb to the next, in thousandths of a bit. With 25.5 bits, limbs have 26 and 25 in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Radix(u16);

impl Radix {
    const SCALE: usize = 1000;
    const BITS: std::ops::RangeInclusive<f64> = 8.0..=64.0;

    pub const fn whole(bits: usize) -> Self {
        Self((bits * Self::SCALE) as u16)
    }

    /// The bit at which a limb starts.
    pub const fn start(self, limb: usize) -> usize {
        (limb * self.0 as usize).div_ceil(Self::SCALE)
    }

    /// How many limbs it takes to hold so many bits.
    pub fn limbs_for(self, bits: usize) -> usize {
        (1..).find(|&limbs| self.start(limbs) >= bits).unwrap_or_default()
    }

    /// The distance in bits as a numerator and a denominator, for the text of a kernel.
    pub fn fraction(self) -> (usize, usize) {
        (self.0.into(), Self::SCALE)
    }
}

impl fmt::Display for Radix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f64::from(self.0) / Self::SCALE as f64).fmt(formatter)
    }
}

impl FromStr for Radix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bits = text.trim().parse().ok().filter(|bits| Self::BITS.contains(bits));
        let bits: f64 = bits.ok_or("expected the bits in a limb, from 8 to 64, such as 26 or 25.5")?;
        Ok(Self((bits * Self::SCALE as f64).round() as u16))
    }
}

/// The layout of one number, or of the coordinates of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Layout {
    pub radix: Radix,
    /// The width of the integer type that holds a limb.
    pub word_bits: u8,
    pub is_signed: bool,
    /// How many limbs each number has.
    pub limbs: u16,
    /// How many numbers there are. A point has one for each coordinate.
    pub numbers: u8,
}

impl Layout {
    /// The size in memory.
    pub const fn stored_bits(self) -> usize {
        self.word_bits as usize * self.limbs as usize * self.numbers as usize
    }

    /// How many bits one number has in tight limbs.
    pub fn span(self) -> usize {
        self.radix.start(self.limbs.into())
    }

    /// The bits from a limb's start to the next one's.
    pub fn width_of(self, limb: usize) -> usize {
        self.radix.start(limb + 1) - self.radix.start(limb)
    }

    /// Every limb of every number, from their memory.
    pub fn limbs_in(self, stored: &IBig) -> Vec<i128> {
        let (word, words) = (self.word(), stored.as_sign_words().1);
        let limb = |at: usize| words.get(at * word.bits() / 64).map_or(0, |it| it >> (at * word.bits() % 64));
        (0..self.stored_bits() / word.bits()).map(|at| word.number(limb(at))).collect()
    }

    /// `limits` are the least and the greatest of each of one number's limbs.
    pub(crate) fn has_limbs_within(self, stored: &IBig, limits: &[(i128, i128)]) -> bool {
        let limbs = self.limbs_in(stored);
        limbs.iter().zip(limits.iter().cycle()).all(|(limb, (least, most))| (least..=most).contains(&limb))
    }

    /// The memory that holds these limbs.
    pub fn stored(self, limbs: &[i128]) -> IBig {
        let size = usize::from(self.word_bits) / 8;
        let bytes = Vec::from_iter(limbs.iter().flat_map(|limb| limb.to_le_bytes().into_iter().take(size)));
        UBig::from_le_bytes(&bytes).into()
    }

    /// The number that one number's limbs stand for.
    pub(crate) fn weighted_sum(self, limbs: &[i128]) -> IBig {
        limbs.iter().enumerate().rfold(IBig::ZERO, |above, (at, &limb)| (above << self.width_of(at)) + limb)
    }

    /// The tight limbs of one number. The top limb takes all that is left, so it may exceed the radix.
    pub fn tight(self, number: &IBig) -> Vec<i128> {
        let top = usize::from(self.limbs) - 1;
        let limb = |at: usize| match number >> self.radix.start(at) {
            rest if at == top => self.word().number(low_word(&rest)),
            rest => low_word(&wrapped(rest, self.width_of(at))).into(),
        };
        (0..=top).map(limb).collect()
    }

    pub(crate) fn numbers_in(self, stored: &IBig) -> Vec<IBig> {
        self.limbs_in(stored).chunks(self.limbs.into()).map(|limbs| self.weighted_sum(limbs)).collect()
    }

    /// The memory that holds these numbers in tight limbs.
    pub fn holding(self, numbers: &[IBig]) -> IBig {
        self.stored(&Vec::from_iter(numbers.iter().flat_map(|number| self.tight(number))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;
    use crate::number::power_of_two;

    #[test]
    fn limbs_of_25_and_a_half_bits_alternate() {
        let layout = Layout::new(Type::Int, "25.5".parse().unwrap(), 255);
        assert_eq!(Vec::from_iter((0..4).map(|limb| layout.radix.start(limb))), [0, 26, 51, 77]);
        assert_eq!((layout.limbs, layout.span()), (10, 255));
        assert_eq!(layout.tight(&(power_of_two(255) - 19))[..2], [(1 << 26) - 19, (1 << 25) - 1]);
        assert_eq!(layout.to_string().parse(), Ok(layout));
    }

    #[test]
    fn a_number_is_the_weighted_sum_of_whatever_its_limbs_hold() {
        let layout = Layout { numbers: 2, ..Layout::new(Type::Long, Radix::whole(51), 102) };
        let stored = layout.stored(&[-1, 1, 1 << 60, -3]);
        assert_eq!(layout.numbers_in(&stored), [power_of_two(51) - 1, power_of_two(60) - 3 * power_of_two(51)]);
        assert_eq!(layout.to_string(), "long[2][2]/51");
    }
}

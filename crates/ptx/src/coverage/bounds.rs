//! What is known of a word: a range and some of its bits. Every operation here gives bounds that hold for all the words
//! within its arguments' bounds.

use crate::lanes::ones;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub least: u64,
    pub greatest: u64,
    /// The bits that are set in every word, and those that are set in any.
    must: u64,
    may: u64,
}

/// All the bits from the highest set one down.
fn smeared(word: u64) -> u64 {
    ones(u64::BITS - word.leading_zeros())
}

impl Bounds {
    /// Lets the range and the bits narrow each other.
    fn new(least: u64, greatest: u64, must: u64, may: u64) -> Self {
        let (least, greatest) = (least.max(must), greatest.min(may));
        let varying = smeared(least ^ greatest);
        Self { least, greatest, must: must | least & !varying, may: may & (least | varying) }
    }

    pub fn between(least: u64, greatest: u64) -> Self {
        Self::new(least, greatest, 0, u64::MAX)
    }

    pub fn exactly(word: u64) -> Self {
        Self::between(word, word)
    }

    pub fn any(bits: u32) -> Self {
        Self::between(0, ones(bits))
    }

    /// The low bits of a number that lies between two others.
    pub fn wrapped(least: u128, greatest: u128, bits: u32) -> Self {
        match least >> bits == greatest >> bits {
            true => Self::between(least as u64 & ones(bits), greatest as u64 & ones(bits)),
            false => Self::any(bits),
        }
    }

    pub fn constant(self) -> Option<u64> {
        (self.least == self.greatest).then_some(self.least)
    }

    pub fn join(self, other: Self) -> Self {
        let (least, greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
        Self::new(least, greatest, self.must & other.must, self.may | other.may)
    }

    /// A join that can grow only a few times, so that the analysis of a loop ends.
    pub fn widen(self, next: Self) -> Self {
        let joined = self.join(next);
        let fits = |bits: &u32| joined.greatest <= ones(*bits);
        if joined == self { self } else { Self::any([1, 32].into_iter().find(fits).unwrap_or(64)) }
    }

    pub fn may_equal(self, other: Self) -> bool {
        let overlap = self.least <= other.greatest && other.least <= self.greatest;
        overlap && self.must & !other.may == 0 && other.must & !self.may == 0
    }

    pub fn low(self, bits: u32) -> Self {
        let range = Self::wrapped(self.least.into(), self.greatest.into(), bits);
        Self::new(range.least, range.greatest, self.must & ones(bits), self.may & ones(bits))
    }

    /// The least and the greatest number, if the low bits are read as a signed one.
    pub fn signed_range(self, bits: u32) -> (i128, i128) {
        let sign = 1 << (bits - 1);
        let flipped = self.low(bits).xor(Self::exactly(sign));
        (i128::from(flipped.least) - i128::from(sign), i128::from(flipped.greatest) - i128::from(sign))
    }

    pub fn and(self, other: Self) -> Self {
        match other.constant().filter(|&mask| mask == smeared(mask)) {
            Some(mask) => self.low(mask.count_ones()),
            None => Self::new(0, self.greatest.min(other.greatest), self.must & other.must, self.may & other.may),
        }
    }

    pub fn or(self, other: Self) -> Self {
        let (least, greatest) = (self.least.max(other.least), self.greatest.saturating_add(other.greatest));
        Self::new(least, greatest, self.must | other.must, self.may | other.may)
    }

    pub fn xor(self, other: Self) -> Self {
        // A flip of bits that never vary moves the whole range.
        if let Some(mask) = other.constant().filter(|mask| mask & smeared(self.least ^ self.greatest) == 0) {
            return Self::between(self.least ^ mask, self.greatest ^ mask);
        }
        let must = self.must & !other.may | other.must & !self.may;
        Self::new(0, u64::MAX, must, (self.may | other.may) & !(self.must & other.must))
    }

    pub fn not(self, bits: u32) -> Self {
        let (own, mask) = (self.low(bits), ones(bits));
        Self::new(own.greatest ^ mask, own.least ^ mask, own.may ^ mask, own.must ^ mask)
    }

    pub fn shifted_left(self, count: u32, bits: u32) -> Self {
        let kept = self.low(bits.saturating_sub(count));
        let [least, greatest, must, may] =
            [kept.least, kept.greatest, kept.must, kept.may].map(|it| it.unbounded_shl(count));
        Self::new(least, greatest, must, may)
    }

    pub fn shifted_right(self, count: u32) -> Self {
        let [least, greatest, must, may] =
            [self.least, self.greatest, self.must, self.may].map(|it| it.unbounded_shr(count));
        Self::new(least, greatest, must, may)
    }
}

/// The least and the greatest sum, before it wraps.
pub(super) fn sum_of(terms: &[Bounds]) -> (u128, u128) {
    terms
        .iter()
        .fold((0, 0), |(least, greatest), term| (least + u128::from(term.least), greatest + u128::from(term.greatest)))
}

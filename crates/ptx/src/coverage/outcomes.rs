//! What a probe can show, and what it showed in one run.
//!
//! Every probe is read as one number, its *distance*, whose sign is what the code may get wrong. For `a + b` on words of
//! 32 bits the distance is `a + b - 2^32`, so the sum wraps when that is not negative. For a subtraction and for a
//! comparison it is `a - b`. Faults lie where the distance is -1, 0 or 1, so a search steers it there.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::lanes::{Lanes, Mask, WARP_SIZE, ones};

/// A set of facts about a probe's distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcomes(u8);

impl Outcomes {
    pub const NONE: Self = Self(0);
    pub const NEGATIVE: Self = Self(1);
    pub const ZERO: Self = Self(2);
    pub const POSITIVE: Self = Self(4);
    pub const MINUS_ONE: Self = Self(8);
    pub const ONE: Self = Self(16);
    /// The incoming carry or borrow alone decides the outgoing one.
    pub const CARRIES_THROUGH: Self = Self(32);

    /// The outcomes that need one exact distance, and that distance for a sum.
    pub(super) const EXACT: [(Self, i8); 4] =
        [(Self::ZERO, 0), (Self::MINUS_ONE, -1), (Self::ONE, 1), (Self::CARRIES_THROUGH, 0)];

    pub(super) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }

    pub(super) fn of_range(least: i128, greatest: i128) -> Self {
        let has = |distance: i128| (least..=greatest).contains(&distance);
        Self::NEGATIVE.when(least < 0)
            | Self::POSITIVE.when(greatest > 0)
            | Self::ZERO.when(has(0))
            | Self::MINUS_ONE.when(has(-1))
            | Self::ONE.when(has(1))
    }
}

impl BitOr for Outcomes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl BitOrAssign for Outcomes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Outcomes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Something that a report counts, or names as the place of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Goal {
    /// As in "the *addition* at f.cl:3 *wraps*".
    pub subject: &'static str,
    pub predicate: &'static str,
    /// Any of these meets it.
    pub outcomes: Outcomes,
}

/// What one probe showed in the lanes of a warp.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Modulo 2 to the power of the probe's [`bits`](super::ProbeKind::bits).
    pub distances: Lanes,
    outcomes: [u8; WARP_SIZE],
}

impl Reading {
    /// Empty for a lane that did not come to the probe, or that compared a NaN.
    pub fn outcomes(&self, lane: usize) -> Outcomes {
        Outcomes(self.outcomes[lane])
    }

    pub fn in_any_lane(&self) -> Outcomes {
        Outcomes(self.outcomes.iter().fold(0, |all, own| all | own))
    }

    pub fn lanes_with(&self, wanted: Outcomes) -> Mask {
        (0..WARP_SIZE).fold(0, |lanes, lane| lanes | Mask::from(self.outcomes(lane).meets(wanted)) << lane)
    }

    /// Adds a later reading of the same probe. A lane keeps the first distance that it had.
    pub fn merge(&mut self, later: &Self) {
        for lane in 0..WARP_SIZE {
            self.distances[lane] = if self.outcomes[lane] == 0 { later } else { &*self }.distances[lane];
            self.outcomes[lane] |= later.outcomes[lane];
        }
    }

    pub(super) fn keep_outcomes(&mut self, kept: Outcomes) {
        self.outcomes.iter_mut().for_each(|outcomes| *outcomes &= kept.0);
    }

    pub(super) fn keep_lanes(&mut self, lanes: Mask) {
        if lanes != Mask::MAX {
            self.outcomes.iter_mut().enumerate().for_each(|(lane, it)| *it *= (lanes >> lane & 1) as u8);
        }
    }

    /// `is_negative` is 0 or 1 in each lane. The arithmetic has no comparison of 64-bit lanes, which older vector units lack.
    #[inline(always)]
    pub(super) fn classify(&mut self, bits: u32, is_negative: &Lanes) {
        let is_zero = |word: u64| ((word | word.wrapping_neg()) >> 63) ^ 1;
        for ((outcomes, &distance), &negative) in self.outcomes.iter_mut().zip(&self.distances).zip(is_negative) {
            let (zero, natural) = (is_zero(distance), negative ^ 1);
            let (minus_one, one) = (is_zero(distance ^ ones(bits)) & negative, is_zero(distance ^ 1) & natural);
            *outcomes = (negative | (natural & zero) << 1 | (natural & !zero) << 2 | minus_one << 3 | one << 4) as u8;
        }
    }

    /// Adds an outcome where `holds` is true of a lane, its outcomes and its distance.
    #[inline(always)]
    pub(super) fn add(&mut self, outcome: Outcomes, holds: impl Fn(usize, Outcomes, u64) -> bool) {
        for lane in 0..WARP_SIZE {
            self.outcomes[lane] |= outcome.when(holds(lane, self.outcomes(lane), self.distances[lane])).0;
        }
    }
}

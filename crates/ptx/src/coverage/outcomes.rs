//! What a probe can show, and what it showed in one run.
//!
//! Every probe is read as one number, its *distance*, whose sign is what the code may get wrong. For `a + b` on words of
//! 32 bits the distance is `a + b - 2^32`, so the sum wraps when that is not negative. For a subtraction and for a
//! comparison it is `a - b`. Faults lie where the distance is -1, 0 or 1, so a search steers it there.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::lanes::{Lanes, Mask, lanes_of, lanes_where, ones};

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

    pub const ALL: Self = Self(63);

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
    /// The lanes that have each outcome.
    lanes: [Mask; 6],
}

impl Reading {
    /// Empty for a lane that did not come to the probe, or that compared a NaN.
    pub fn outcomes(&self, lane: usize) -> Outcomes {
        self.outcomes_among(1 << lane)
    }

    pub fn in_any_lane(&self) -> Outcomes {
        self.outcomes_among(Mask::MAX)
    }

    fn outcomes_among(&self, lanes: Mask) -> Outcomes {
        Outcomes((0..).zip(self.lanes).fold(0, |all, (bit, own)| all | u8::from(own & lanes != 0) << bit))
    }

    pub fn lanes_with(&self, wanted: Outcomes) -> Mask {
        (0..).zip(self.lanes).fold(0, |all, (bit, own)| if wanted.0 >> bit & 1 == 1 { all | own } else { all })
    }

    /// Adds a later reading of the same probe. A lane keeps the first distance that it had.
    pub fn merge(&mut self, later: &Self) {
        let [own, others] = [&*self, later].map(|it| it.lanes.iter().fold(0, |all, own| all | own));
        match own {
            0 => self.distances = later.distances,
            _ => lanes_of(others & !own).for_each(|lane| self.distances[lane] = later.distances[lane]),
        }
        self.lanes.iter_mut().zip(later.lanes).for_each(|(own, later)| *own |= later);
    }

    pub(super) fn keep(&mut self, outcomes: Outcomes, lanes: Mask) {
        (0..).zip(&mut self.lanes).for_each(|(bit, own)| *own &= if outcomes.0 >> bit & 1 == 1 { lanes } else { 0 });
    }

    #[inline(always)]
    pub(super) fn lanes_at(&self, distance: u64) -> Mask {
        lanes_where(|lane| self.distances[lane] == distance)
    }

    /// Sets the outcomes from the distances, and from the lanes in which those are negative.
    #[inline(always)]
    pub(super) fn classify(&mut self, bits: u32, negative: Mask) {
        let zero = self.lanes_at(0) & !negative;
        self.lanes =
            [negative, zero, !(negative | zero), self.lanes_at(ones(bits)) & negative, self.lanes_at(1) & !negative, 0];
    }

    /// For a probe that has no distance, and is only true or false.
    pub(super) fn set_condition(&mut self, holds: Mask) {
        self.lanes = [!holds, 0, holds, 0, 0, 0];
    }

    pub(super) fn set(&mut self, outcome: Outcomes, lanes: Mask) {
        self.lanes[outcome.0.ilog2() as usize] = lanes;
    }
}

//! The range of a float that a chart shows, and how its axis is divided.

use std::ops::RangeInclusive;

use clarith_arith::float::Format;

/// A range whose ends differ by a larger factor than this is shown on a logarithmic axis.
const LINEAR_RATIO: f64 = 1000.0;
/// The share of a failing range that is shown on each side of it, and the fewest floats.
const LINEAR_MARGIN: f64 = 0.15;
const LOGARITHMIC_MARGIN: f64 = 0.02;
const LEAST_MARGIN: i64 = 32;

/// Floats by their places in order, as [`Format::rank`] gives them.
pub type Ranks = RangeInclusive<i64>;

/// How samples, and the columns of a chart, are spread over a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Linear,
    /// Evenly among the floats in order, so that each binade gets the same share.
    Logarithmic,
}

/// A range of the first operand, and how it is divided.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub format: Format,
    pub ranks: Ranks,
    pub spacing: Spacing,
}

impl Window {
    pub fn whole(format: Format) -> Self {
        let last = format.rank(format.infinity());
        Self { format, ranks: !last..=last, spacing: Spacing::Logarithmic }
    }

    /// From one number to another, with the spacing that suits them.
    pub fn between(format: Format, [low, high]: [f64; 2]) -> Self {
        let least = if low * high > 0.0 { low.abs().min(high.abs()) } else { 1.0 };
        let is_linear = low.abs().max(high.abs()) <= LINEAR_RATIO * least && (high - low).is_finite();
        let [first, last] = [low, high].map(|it| format.rank(format.nearest(it)));
        Self { format, ranks: first..=last, spacing: if is_linear { Spacing::Linear } else { Spacing::Logarithmic } }
    }

    /// A range of wrong results, with some right ones on each side. Near zero, faults go by the exponent.
    pub fn around(format: Format, ends: [f64; 2]) -> Self {
        let (mut window, whole) = (Self::between(format, ends), Self::whole(format).ranks);
        window.spacing = if ends[0] * ends[1] > 0.0 { window.spacing } else { Spacing::Logarithmic };
        let margin = if window.spacing == Spacing::Linear { LINEAR_MARGIN } else { LOGARITHMIC_MARGIN };
        let first = window.rank_at(-margin).min(window.ranks.start().saturating_sub(LEAST_MARGIN));
        let last = window.rank_at(1.0 + margin).max(window.ranks.end().saturating_add(LEAST_MARGIN));
        Self { ranks: first.max(*whole.start())..=last.min(*whole.end()), ..window }
    }

    /// How many floats it has.
    pub fn count(&self) -> i128 {
        i128::from(*self.ranks.end()) - i128::from(*self.ranks.start()) + 1
    }

    pub fn value(&self, rank: i64) -> f64 {
        self.format.value(self.format.at_rank(rank))
    }

    /// An infinity is taken for the greatest number.
    pub fn ends(&self) -> [f64; 2] {
        [self.ranks.start(), self.ranks.end()]
            .map(|&rank| self.value(rank).clamp(-self.format.greatest(), self.format.greatest()))
    }

    /// The float that is this `share` of the way from its start to its end.
    pub fn rank_at(&self, share: f64) -> i64 {
        let [low, high] = self.ends();
        match self.spacing {
            Spacing::Linear => self.format.rank(self.format.nearest(low * (1.0 - share) + high * share)),
            Spacing::Logarithmic => {
                let rank = i128::from(*self.ranks.start()) + (share * self.count() as f64) as i128;
                rank.clamp(i64::MIN.into(), i64::MAX.into()) as i64
            }
        }
    }
}

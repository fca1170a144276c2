//! The error that a user allows a result, in place of the language's bound.

use std::fmt;

use super::{Bound, Distance, UlpMeasurement};

/// A result is right if it is within `ulps`, or within `absolute + relative` x the true value's magnitude.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// Zero asks for correct rounding.
    pub ulps: Option<f64>,
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

impl Tolerance {
    pub fn of_ulps(ulps: f64) -> Self {
        Self { ulps: Some(ulps), ..Self::default() }
    }

    /// `None` if no part of it is given.
    pub fn if_given(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }

    pub fn is_only_ulps(self) -> bool {
        self.absolute.is_none() && self.relative.is_none()
    }

    /// For each part, what it would have to be for a wrong result to pass, were the other parts kept.
    pub(super) fn needed_for(self, wrong: &UlpMeasurement) -> Self {
        let Distance { error, magnitude, is_overflow, .. } = wrong.distance;
        let unless_overflow = |needed: f64| if is_overflow || needed.is_nan() { f64::INFINITY } else { needed };
        // Ulps do not cover a zero that is prescribed, or its sign.
        let ulps = wrong.ulps.filter(|&ulps| ulps > 0.0 && (magnitude > 0.0 || wrong.distance.allowed.is_some()));
        Self {
            ulps: Some(ulps.unwrap_or(f64::INFINITY)),
            absolute: Some(unless_overflow(
                wrong.ulps.map_or(f64::NAN, |_| error - self.relative.unwrap_or(0.0) * magnitude),
            )),
            relative: Some(unless_overflow((error - self.absolute.unwrap_or(0.0)) / magnitude)),
        }
    }

    /// The greater of each part.
    pub(super) fn covering(self, other: Self) -> Self {
        let greater = |own: Option<f64>, other: Option<f64>| own.into_iter().chain(other).reduce(f64::max);
        Self {
            ulps: greater(self.ulps, other.ulps),
            absolute: greater(self.absolute, other.absolute),
            relative: greater(self.relative, other.relative),
        }
    }

    pub(super) fn bound(self) -> Bound {
        match self.ulps.unwrap_or(0.0) {
            0.0 if self.is_only_ulps() => Bound::Nearest,
            ulps if self.is_only_ulps() => Bound::Ulps(ulps),
            // No result can be better than the correctly rounded one, so that is right under any tolerance.
            ulps => Bound::Close {
                absolute: self.absolute.unwrap_or(0.0),
                relative: self.relative.unwrap_or(0.0),
                ulps: ulps.max(0.5),
            },
        }
    }
}

/// As its flags.
impl fmt::Display for Tolerance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short =
            |number: f64| if number != 0.0 && number < 1e-3 { format!("{number:e}") } else { number.to_string() };
        let flags = [("--ulps", self.ulps), ("--atol", self.absolute), ("--rtol", self.relative)];
        let given = flags.into_iter().filter_map(|(flag, number)| Some(format!("{flag} {}", short(number?))));
        formatter.write_str(&Vec::from_iter(given).join(" "))
    }
}

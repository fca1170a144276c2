//! A conversion to a float format: the format, its rounding, and what becomes of a number that is too large.

use super::{Format, Real, Rounding};
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub ty: Type,
    pub rounding: Rounding,
    /// A number outside the format's range becomes the nearest end of it, and so does an infinity.
    pub saturates: bool,
}

impl Encoding {
    pub fn format(self) -> Format {
        Format::of(self.ty)
    }

    /// `value` within the range, if the conversion saturates. A NaN stays as it is.
    #[inline]
    pub fn clamped(self, value: f64) -> f64 {
        let format = self.format();
        match self.saturates {
            true if value == 0.0 && !format.has_zero() => format.least_normal(),
            true => value.clamp(-format.greatest(), format.greatest()),
            false => value,
        }
    }

    pub(crate) fn clamped_real(self, real: Real) -> Real {
        let (value, clamped) = (real.to_f64(), self.clamped(real.to_f64()));
        if clamped == value { real } else { Real::from_f64(clamped, real.precision()) }
    }

    #[inline]
    pub fn bits(self, value: f64) -> u64 {
        self.format().narrowed(self.clamped(value), self.rounding)
    }

    pub(crate) fn bits_of_real(self, real: &Real) -> u64 {
        self.clamped_real(real.clone()).to_bits(self.format(), self.rounding)
    }
}

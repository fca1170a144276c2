//! Single floats that are likely to show a fault: special values, the ends of binades, ties and angles near a
//! multiple of π/2. Floats are passed as their bits.

use super::Random;
use crate::IBig;
use crate::float::{self, Format, Real, Rounding, two_to};
use crate::number::{low_word, power_of_two};

/// So many of the [`special_values`] are the most important: up to and including the infinities and NaNs.
pub const BASIC_SPECIAL_VALUES: usize = 24;

/// The special values of a format with both signs, simplest first.
pub fn special_values(format: Format) -> Vec<u64> {
    let (epsilon, least_normal) = (format.epsilon(), format.least_normal());
    let mut sizes = vec![0.0, 1.0, 0.5, 2.0, 1.0 + epsilon, 1.0 - epsilon / 2.0, format.value(1)];
    sizes.extend([least_normal * (1.0 - epsilon), least_normal, format.greatest(), f64::INFINITY, f64::NAN]);
    sizes.extend([3.0, 1.5, 2.5, 0.25, 4.0, 0.5 - epsilon / 4.0, 10.0, 0.1]);
    // The greatest tie, and the greatest odd integer.
    sizes.extend([1.0 / epsilon - 0.5, 1.0 / epsilon + 1.0, 2.0 / epsilon - 1.0, 2.0 / epsilon]);
    sizes.extend([std::f64::consts::FRAC_PI_2, std::f64::consts::PI, least_normal.sqrt(), format.greatest().sqrt()]);
    sizes.into_iter().map(|size| format.nearest(size)).flat_map(|bits| [bits, bits | format.sign()]).collect()
}

/// NaNs that code may turn into numbers: rounding a full payload carries into the exponent, and truncating a small
/// payload leaves an infinity.
pub fn nans_with_payloads(format: Format) -> impl Iterator<Item = u64> {
    let payloads = [format.sign() - 1, format.infinity() + 1, format.nan() - 1, format.nan() + 1];
    payloads.into_iter().flat_map(move |bits| [bits, bits | format.sign()])
}

/// The first number of each binade and the number before it, with both signs, from 1 outward.
pub fn binade_ends(format: Format) -> impl Iterator<Item = u64> {
    let exponents = (0..=-format.finest_exponent()).flat_map(|distance| [distance, -distance - 1]);
    let exponents = exponents.filter(move |it| (format.finest_exponent()..=format.greatest_exponent()).contains(it));
    let firsts = exponents.map(move |exponent| format.nearest(two_to(exponent)));
    firsts.flat_map(|first| [first, first - 1]).flat_map(move |bits| [bits, bits | format.sign()])
}

/// A number of this binade that is very near a multiple of π/2, where argument reduction cancels most. It is found by
/// the continued fraction of the ratio between the binade's ulp and π/2.
pub fn hard_angle(format: Format, exponent: i32) -> u64 {
    const POINT: usize = 160;
    let last = exponent - format.fraction_bits as i32;
    let ratio = float::pi(1400).recip().scaled(last + 1);
    let (mut high, mut low) = (power_of_two(POINT), (&ratio - ratio.floor()).scaled(POINT).to_integer());
    let (mut earlier, mut denominator) = (IBig::ZERO, IBig::ONE);
    while !low.is_zero() {
        let next = &high / &low * &denominator + earlier;
        if next >= power_of_two(format.fraction_bits as usize + 1) {
            break;
        }
        (earlier, denominator) = (denominator, next);
        (high, low) = (low.clone(), high % low);
    }
    Real::from_integer(denominator, 64).scaled(last).to_bits(format, Rounding::NearestEven)
}

impl Random {
    pub(super) fn fraction(&mut self, format: Format) -> u64 {
        let width = format.fraction_bits as usize;
        low_word(&if self.one_in(2) { self.patterned(width) } else { self.bits(width) })
    }

    pub(super) fn nan(&mut self, format: Format) -> u64 {
        format.sign_if(self.one_in(2)) | format.infinity() | self.fraction(format).max(1)
    }

    pub(super) fn unit_interval(&mut self) -> f64 {
        (self.word() >> 11) as f64 * two_to(-53)
    }

    /// A number of either sign, whose exponent is in `least..=greatest`.
    pub(super) fn in_binades(&mut self, least: i32, greatest: i32) -> f64 {
        let size = (1.0 + self.unit_interval()) * two_to(self.between(least, greatest).clamp(-1074, 1023));
        if self.one_in(2) { -size } else { size }
    }

    /// Mostly `bits` or a neighbour, and sometimes a number many ulps away.
    pub(super) fn near(&mut self, format: Format, bits: u64) -> u64 {
        let log_distance = if self.one_in(3) { self.below(format.fraction_bits as usize + 1) } else { self.below(3) };
        let step = (self.word() % (1 << log_distance)) as i64;
        format.at_rank(format.rank(bits).saturating_add(if self.one_in(2) { -step } else { step }))
    }

    /// A number of `length` bits that misses a tie between two floats of this `precision` by one bit, anywhere below it. Code
    /// that leaves that bit out of its sticky bit rounds the wrong way.
    pub(super) fn tie_and_lone_bit(&mut self, length: usize, precision: usize) -> u64 {
        let cut = length - precision - 1;
        let tie = ((self.word() | 1 << 63) >> (63 - precision) | 1) << cut;
        let lone = 1 << self.below(cut);
        if self.one_in(4) { tie - lone } else { tie + lone }
    }

    /// Bits whose last few are a half, or next to one, so that cutting them off is a tie.
    pub(super) fn tie(&mut self, width: usize) -> u64 {
        let (cut, bits) = (self.below(width), self.word() >> (64 - width));
        ((bits >> cut | 1) << cut).wrapping_add_signed(self.between(-1, 1).into()) & (u64::MAX >> (64 - width))
    }
}

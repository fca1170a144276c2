//! Real numbers to any precision, with exponents of any size, since `log1p(exp(a))` must work at 1e38.
//!
//! Each operation *rounds to odd*: if it drops any nonzero bits, it sets the last bit that it keeps. A result thus
//! never equals a shorter number by accident, and rounding it again to a float gives what rounding the true result
//! would.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_int::ops::{DivRem, SquareRootRem};

use super::format::parts;
use super::{Format, Rounding};
use crate::IBig;
use crate::number::{BitTest, UnsignedAbs};

/// Exponents that must fit an `i64` are clamped to this, which is far past every format and every precision.
const MAX_ILOG2: i64 = 1 << 24;

/// `digits` x 2^`exponent`.
#[derive(Clone, Debug)]
pub struct Real {
    digits: IBig,
    exponent: IBig,
    /// The most bits that `digits` may have. A result has the greater precision of its operands.
    precision: usize,
    /// Whether every step that led to this number was exact.
    is_exact: bool,
}

fn clamped(number: &IBig) -> i64 {
    i64::try_from(number)
        .unwrap_or(if *number < IBig::ZERO { -MAX_ILOG2 } else { MAX_ILOG2 })
        .clamp(-MAX_ILOG2, MAX_ILOG2)
}

impl Real {
    pub fn from_integer(number: impl Into<IBig>, precision: usize) -> Self {
        Self { digits: number.into(), exponent: IBig::ZERO, precision, is_exact: true }.with_precision(precision)
    }

    /// `value` must be finite.
    pub fn from_f64(value: f64, precision: usize) -> Self {
        let (magnitude, exponent) = parts(value);
        let size = Self::from_integer(magnitude, precision).scaled(exponent);
        if value < 0.0 { -size } else { size }
    }

    pub fn precision(&self) -> usize {
        self.precision
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The same number, marked as an approximation.
    pub fn inexact(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// Rounds to odd, if the new precision is lower.
    pub fn with_precision(mut self, precision: usize) -> Self {
        if let excess @ 1.. = self.digits.bit_len().saturating_sub(precision) {
            let loses_bits = self.digits.trailing_zeros() < Some(excess);
            self.digits = self.digits >> excess | u8::from(loses_bits);
            self.exponent += excess;
            self.is_exact &= !loses_bits;
        }
        Self { precision, ..self }
    }

    /// The same number with a precision that is higher by `bits`.
    pub fn with_extra_bits(&self, bits: i64) -> Self {
        self.clone().with_precision(self.precision + bits.max(0) as usize)
    }

    /// Times 2^`exponent`.
    pub fn scaled(self, exponent: impl Into<IBig>) -> Self {
        Self { exponent: self.exponent + exponent.into(), ..self }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.digits < IBig::ZERO
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Negated if `other` is negative.
    pub fn signed_as(self, other: &Self) -> Self {
        if other.is_negative() { -self } else { self }
    }

    /// The exponent of the leading bit. It has no meaning for zero.
    pub fn ilog2(&self) -> IBig {
        &self.exponent + self.digits.bit_len() - 1
    }

    /// [`Self::ilog2`] within ±2^24. Zero gives the least value.
    pub fn clamped_ilog2(&self) -> i64 {
        if self.is_zero() { -MAX_ILOG2 } else { clamped(&self.ilog2()) }
    }

    pub fn is_power_of_two(&self) -> bool {
        self.digits.trailing_zeros().is_some_and(|zeros| zeros + 1 == self.digits.bit_len())
    }

    pub fn is_integer(&self) -> bool {
        self.digits.trailing_zeros().is_none_or(|zeros| clamped(&self.exponent) + zeros as i64 >= 0)
    }

    pub fn is_odd(&self) -> bool {
        self.digits.trailing_zeros().is_some_and(|zeros| clamped(&self.exponent) + zeros as i64 == 0)
    }

    pub fn floor(&self) -> Self {
        match usize::try_from(-clamped(&self.exponent)) {
            Ok(fraction) => Self::from_integer(&self.digits >> fraction, self.precision),
            Err(_) => self.clone(),
        }
    }

    pub fn round(&self, rounding: Rounding) -> Self {
        if self.is_integer() {
            return self.clone();
        }
        let below = self.floor();
        let goes_up = match (rounding, (self - &below).scaled(1).partial_cmp(&1)) {
            (Rounding::Down, _) => false,
            (Rounding::Up, _) => true,
            (Rounding::TowardZero, _) => self.is_negative(),
            (Rounding::NearestEven, Some(Ordering::Equal)) => below.is_odd(),
            (Rounding::NearestAway, Some(Ordering::Equal)) => !self.is_negative(),
            (_, order) => order == Some(Ordering::Greater),
        };
        below + i32::from(goes_up)
    }

    /// The nearest integer, which must be small enough to fit in memory.
    pub fn to_integer(&self) -> IBig {
        let from_integer = self.round(Rounding::NearestEven);
        match clamped(&from_integer.exponent) {
            shift @ 0.. => from_integer.digits << shift as usize,
            shift => from_integer.digits >> -shift as usize,
        }
    }

    pub fn to_bits(&self, format: Format, rounding: Rounding) -> u64 {
        let Self { digits, exponent, .. } = self.clone().with_precision(120);
        let magnitude = u128::try_from(digits.unsigned_abs()).expect("120 bits fit");
        format.rounded(self.is_negative(), magnitude, clamped(&exponent), rounding)
    }

    pub fn to_f64(&self) -> f64 {
        f64::from_bits(self.to_bits(Format::DOUBLE, Rounding::NearestEven))
    }

    pub fn recip(&self) -> Self {
        Self::from_integer(1, self.precision) / self
    }

    pub fn square(&self) -> Self {
        self * self
    }

    /// The number must not be negative.
    pub fn sqrt(&self) -> Self {
        let shift = 2 * self.precision + 2 + usize::from(self.exponent.bit(0));
        let (root, rest) = (&self.digits << shift).unsigned_abs().sqrt_rem();
        let digits = IBig::from(root << 1) + u8::from(!rest.is_zero());
        Self { digits, exponent: ((&self.exponent - shift) >> 1) - 1, ..*self }.with_precision(self.precision)
    }

    fn result_with(&self, other: &Self, digits: IBig, exponent: IBig) -> Self {
        let precision = self.precision.max(other.precision);
        Self { digits, exponent, precision, is_exact: self.is_exact && other.is_exact }.with_precision(precision)
    }

    fn sum(&self, other: &Self) -> Self {
        let is_smaller = self.is_zero() || (!other.is_zero() && self.ilog2() < other.ilog2());
        let (large, small) = if is_smaller { (other, self) } else { (self, other) };
        if small.is_zero() {
            return self.result_with(other, large.digits.clone(), large.exponent.clone());
        }
        // If the smaller term is far below the last place of the sum, only its sign matters.
        let negligible = large.ilog2() - (self.precision.max(other.precision) + 2);
        let sign = small.digits.signum();
        let (digits, exponent) =
            if small.ilog2() < negligible { (&sign, &negligible) } else { (&small.digits, &small.exponent) };
        match clamped(&(&large.exponent - exponent)) {
            gap @ 0.. => self.result_with(other, (&large.digits << gap as usize) + digits, exponent.clone()),
            gap => self.result_with(other, &large.digits + (digits << -gap as usize), large.exponent.clone()),
        }
    }

    fn difference(&self, other: &Self) -> Self {
        self.sum(&-other)
    }

    fn product(&self, other: &Self) -> Self {
        self.result_with(other, &self.digits * &other.digits, &self.exponent + &other.exponent)
    }

    /// `other` must not be zero.
    fn quotient(&self, other: &Self) -> Self {
        let shift = self.precision.max(other.precision) + 2 + other.digits.bit_len() - self.digits.bit_len();
        let (quotient, rest) = (&self.digits << shift).div_rem(&other.digits);
        let digits = (quotient << 1) + rest.signum() * other.digits.signum();
        self.result_with(other, digits, &self.exponent - &other.exponent - (shift + 1))
    }
}

/// Each operator takes a real on its left, and a real or a small integer on its right.
macro_rules! operators {
    ($($Trait:ident $method:ident $work:ident),*) => {$(
        operators!(@for Real, $Trait $method $work);
        operators!(@for &Real, $Trait $method $work);
    )*};
    (@for $Left:ty, $Trait:ident $method:ident $work:ident) => {
        impl $Trait<&Real> for $Left {
            type Output = Real;
            fn $method(self, other: &Real) -> Real {
                self.$work(other)
            }
        }
        impl $Trait<Real> for $Left {
            type Output = Real;
            fn $method(self, other: Real) -> Real {
                self.$work(&other)
            }
        }
        impl $Trait<i32> for $Left {
            type Output = Real;
            fn $method(self, other: i32) -> Real {
                self.$work(&Real::from_integer(other, self.precision))
            }
        }
    };
}

operators!(Add add sum, Sub sub difference, Mul mul product, Div div quotient);

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self { digits: -self.digits, ..self }
    }
}

impl Neg for &Real {
    type Output = Real;

    fn neg(self) -> Real {
        -self.clone()
    }
}

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.difference(other).is_zero()
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.difference(other).digits.cmp(&IBig::ZERO))
    }
}

impl PartialEq<i32> for Real {
    fn eq(&self, other: &i32) -> bool {
        *self == Self::from_integer(*other, self.precision)
    }
}

impl PartialOrd<i32> for Real {
    fn partial_cmp(&self, other: &i32) -> Option<Ordering> {
        self.partial_cmp(&Self::from_integer(*other, self.precision))
    }
}

//! IEEE 754 arithmetic in software, for any of PTX's formats and rounding modes.
//!
//! An operation first finds its result exactly, or with enough bits and a last one that is set if any were lost. That
//! [`Number`] is then rounded once, by [`Format::encode`].

use crate::lanes::ones;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    NearestEven,
    NearestAway,
    TowardZero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Nan,
    Infinite { negative: bool },
    Finite(Finite),
}

/// `significand` × 2^`exponent`, with a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finite {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Format {
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10 };
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// This format has no infinity. Its top exponent holds numbers, and only the last code of each sign is a NaN.
    pub const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    pub const fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub const fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    pub fn greatest(self) -> u64 {
        if self == Self::E4M3 { 0x7e } else { (ones(self.exponent_bits) << self.fraction_bits) - 1 }
    }

    /// The NaN that NVIDIA's cards give for an invalid operation.
    pub fn nan(self) -> u64 {
        if self == Self::F64 { 0xfff8 << 48 } else { self.sign() - 1 }
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.greatest() + u64::from(self != Self::E4M3)
    }

    /// A subnormal becomes the zero of its sign.
    pub fn flushed(self, bits: u64) -> u64 {
        if (bits & (self.sign() - 1)) >> self.fraction_bits == 0 { bits & self.sign() } else { bits }
    }

    pub fn decode(self, bits: u64) -> Number {
        let (negative, magnitude) = (bits & self.sign() != 0, bits & (self.sign() - 1));
        if magnitude > self.greatest() {
            return if self.is_nan(bits) { Number::Nan } else { Number::Infinite { negative } };
        }
        let (field, fraction) = ((magnitude >> self.fraction_bits) as i32, magnitude & ones(self.fraction_bits));
        let significand = u128::from(fraction | u64::from(field != 0) << self.fraction_bits);
        let exponent = field.max(1) - self.bias() - self.fraction_bits as i32;
        Number::Finite(Finite { negative, significand, exponent })
    }

    /// An overflow gives the code after [`Self::greatest`], unless the rounding is toward zero.
    pub fn encode(self, number: Number, rounding: Rounding) -> u64 {
        let signed = |negative: bool, magnitude: u64| if negative { self.sign() | magnitude } else { magnitude };
        let finite = match number {
            Number::Nan => return self.nan(),
            Number::Infinite { negative } => return signed(negative, self.greatest() + 1),
            Number::Finite(Finite { negative, significand: 0, .. }) => return signed(negative, 0),
            Number::Finite(finite) => finite,
        };
        let field = (finite.top_exponent() + self.bias()).max(1);
        let significand = finite.in_units_of(field - self.bias() - self.fraction_bits as i32, rounding);
        // The significand's leading one adds to the exponent's field, and so does a carry out of it.
        let magnitude = (((field - 1) as u128) << self.fraction_bits) + significand;
        let stays_finite = matches!(
            (rounding, finite.negative),
            (Rounding::TowardZero, _) | (Rounding::Down, false) | (Rounding::Up, true)
        );
        signed(finite.negative, magnitude.min(u128::from(self.greatest() + u64::from(!stays_finite))) as u64)
    }

    /// Every value of every format is a double.
    pub fn to_double(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(Self::F64.encode(self.decode(bits), Rounding::NearestEven)),
        }
    }

    pub fn nearest(self, value: f64) -> u64 {
        self.encode(Self::F64.decode(value.to_bits()), Rounding::NearestEven)
    }
}

impl Finite {
    /// The exponent of the leading one.
    pub fn top_exponent(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// The magnitude as a whole number of 2^`unit`, which must fit. Rounding up or down takes the sign into account.
    pub fn in_units_of(self, unit: i32, rounding: Rounding) -> u128 {
        if unit <= self.exponent {
            return self.significand << (self.exponent - unit);
        }
        let dropped = (unit - self.exponent) as u32;
        let kept = self.significand.unbounded_shr(dropped);
        let rest = self.significand - kept.unbounded_shl(dropped);
        let half = 1_u128.checked_shl(dropped - 1).unwrap_or(u128::MAX);
        let goes_up = match rounding {
            Rounding::NearestEven => rest > half || (rest == half && kept & 1 == 1),
            Rounding::NearestAway => rest >= half,
            Rounding::TowardZero => false,
            Rounding::Down => rest != 0 && self.negative,
            Rounding::Up => rest != 0 && !self.negative,
        };
        kept + u128::from(goes_up)
    }

    /// The same number, with its leading one at bit `top`. It must not be zero, nor longer than that.
    fn with_top_bit(self, top: u32) -> Self {
        let shift = self.significand.leading_zeros() - (127 - top);
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self, rounding: Rounding) -> Self {
        let zero = |negative| Self { negative, significand: 0, exponent: 0 };
        let cancelled = zero(rounding == Rounding::Down);
        match (self.significand, other.significand) {
            (0, 0) if self.negative != other.negative => return cancelled,
            (_, 0) => return self,
            (0, _) => return other,
            _ => {}
        }
        let mut terms = [self, other].map(|term| term.with_top_bit(126));
        terms.sort_unstable_by_key(|term| (term.exponent, term.significand));
        let [small, large] = terms;
        let shift = (large.exponent - small.exponent) as u32;
        let kept = small.significand.unbounded_shr(shift);
        let aligned = kept | u128::from(kept.unbounded_shl(shift) != small.significand);
        match if small.negative == large.negative { large.significand + aligned } else { large.significand - aligned } {
            0 => cancelled,
            significand => Self { significand, ..large },
        }
    }
}

impl Number {
    pub fn of_integer(value: i128) -> Self {
        Self::Finite(Finite { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 })
    }

    fn is_negative(self) -> bool {
        matches!(self, Self::Infinite { negative: true } | Self::Finite(Finite { negative: true, .. }))
    }

    fn is_zero(self) -> bool {
        matches!(self, Self::Finite(Finite { significand: 0, .. }))
    }

    /// The rounding decides only the sign of a zero.
    pub fn plus(self, other: Self, rounding: Rounding) -> Self {
        match (self, other) {
            (Self::Nan, _) | (_, Self::Nan) => Self::Nan,
            (Self::Infinite { .. }, Self::Infinite { .. }) if self != other => Self::Nan,
            (infinite @ Self::Infinite { .. }, _) | (_, infinite @ Self::Infinite { .. }) => infinite,
            (Self::Finite(left), Self::Finite(right)) => Self::Finite(left.plus(right, rounding)),
        }
    }

    pub fn times(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Nan, _) | (_, Self::Nan) => Self::Nan,
            (Self::Finite(left), Self::Finite(right)) => Self::Finite(Finite {
                negative,
                significand: left.significand * right.significand,
                exponent: left.exponent + right.exponent,
            }),
            _ if self.is_zero() || other.is_zero() => Self::Nan,
            _ => Self::Infinite { negative },
        }
    }

    pub fn over(self, divisor: Self) -> Self {
        let negative = self.is_negative() != divisor.is_negative();
        match (self, divisor) {
            (Self::Nan, _) | (_, Self::Nan) | (Self::Infinite { .. }, Self::Infinite { .. }) => Self::Nan,
            _ if self.is_zero() && divisor.is_zero() => Self::Nan,
            (Self::Finite(top), Self::Finite(bottom)) if !self.is_zero() && !divisor.is_zero() => {
                let top = top.with_top_bit(126);
                let (quotient, rest) = (top.significand / bottom.significand, top.significand % bottom.significand);
                let exponent = top.exponent - bottom.exponent;
                Self::Finite(Finite { negative, significand: quotient | u128::from(rest != 0), exponent })
            }
            _ if divisor.is_zero() || matches!(self, Self::Infinite { .. }) => Self::Infinite { negative },
            _ => Self::Finite(Finite { negative, significand: 0, exponent: 0 }),
        }
    }

    pub fn square_root(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => Self::Nan,
            Self::Finite(finite) => {
                // The exponent must come out even.
                let scaled = finite.with_top_bit(126 + (finite.top_exponent() & 1) as u32);
                let root = scaled.significand.isqrt();
                let significand = root | u128::from(root * root != scaled.significand);
                Self::Finite(Finite { negative: false, significand, exponent: scaled.exponent / 2 })
            }
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn rounding_to_nearest_agrees_with_the_processor(a: f64, b: f64, c: f64, near in -3_i64..3, cancels: bool) {
            let c = if cancels { f64::from_bits((-a * b).to_bits().wrapping_add_signed(near)) } else { c };
            let ([x, y, z], nearest) = ([a, b, c].map(|it| Format::F64.decode(it.to_bits())), Rounding::NearestEven);
            let table = [
                (x.plus(y, nearest), a + b),
                (x.times(y).plus(z, nearest), a.mul_add(b, c)),
                (x.over(y), a / b),
                (x.square_root(), a.sqrt()),
            ];
            for (exact, native) in table {
                let bits = if native.is_nan() { Format::F64.nan() } else { native.to_bits() };
                prop_assert_eq!(Format::F64.encode(exact, nearest), bits);
            }
            prop_assert_eq!(Format::F32.nearest(a), u64::from((a as f32).to_bits()));
        }
    }
}

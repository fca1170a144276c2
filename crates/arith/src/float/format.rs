//! IEEE 754's binary formats and rounding modes. A float of any format is passed as its bits in a `u64`, and a `double`
//! can hold the value of any of them.

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Rounding {
    #[strum(to_string = "to nearest, ties to even")]
    NearestEven,
    #[strum(to_string = "toward zero")]
    TowardZero,
    #[strum(to_string = "up")]
    Up,
    #[strum(to_string = "down")]
    Down,
    #[strum(to_string = "to nearest, ties away from zero")]
    NearestAway,
}

impl Rounding {
    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::TowardZero => value.trunc(),
            Self::Up => value.ceil(),
            Self::Down => value.floor(),
            Self::NearestAway => value.round(),
        }
    }

    fn truncates(self, is_negative: bool) -> bool {
        matches!((self, is_negative), (Self::TowardZero, _) | (Self::Up, true) | (Self::Down, false))
    }

    /// Rounds away the last `dropped` bits of a magnitude. `dropped` is from 1 to 127.
    fn shortened(self, is_negative: bool, magnitude: u128, dropped: u32) -> u128 {
        let (kept, rest, half) = (magnitude >> dropped, magnitude & ((1 << dropped) - 1), 1 << (dropped - 1));
        let grows = match self {
            Self::NearestEven => rest > half || (rest == half && kept % 2 == 1),
            Self::NearestAway => rest >= half,
            _ => rest > 0 && !self.truncates(is_negative),
        };
        kept + u128::from(grows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub fraction_bits: u32,
    exponent_bits: u32,
}

/// 2^`exponent`, which must be within the range of a `double`.
#[inline]
pub fn two_to(exponent: i32) -> f64 {
    f64::from_bits(if exponent >= -1022 { ((exponent + 1023) as u64) << 52 } else { 1 << (exponent + 1074) })
}

/// A finite number's magnitude, as a whole number and a power of two.
pub(super) fn parts(value: f64) -> (u64, i64) {
    let (field, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
    if field == 0 { (fraction, -1074) } else { (fraction | 1 << 52, field as i64 - 1075) }
}

impl Format {
    pub const HALF: Self = Self { fraction_bits: 10, exponent_bits: 5 };
    pub const FLOAT: Self = Self { fraction_bits: 23, exponent_bits: 8 };
    pub const DOUBLE: Self = Self { fraction_bits: 52, exponent_bits: 11 };

    #[inline]
    pub const fn of(ty: Type) -> Self {
        match ty {
            Type::Half => Self::HALF,
            Type::Float => Self::FLOAT,
            _ => Self::DOUBLE,
        }
    }

    pub const fn sign(self) -> u64 {
        1 << (self.fraction_bits + self.exponent_bits)
    }

    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The quiet NaN that stands for all NaNs in comparisons.
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits - 1)
    }

    pub const fn greatest_exponent(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The least exponent of a normal number.
    pub const fn least_exponent(self) -> i32 {
        1 - self.greatest_exponent()
    }

    /// The exponent of the least subnormal number.
    pub(crate) const fn finest_exponent(self) -> i32 {
        self.least_exponent() - self.fraction_bits as i32
    }

    pub fn greatest(self) -> f64 {
        self.value(self.infinity() - 1)
    }

    pub fn least_normal(self) -> f64 {
        two_to(self.least_exponent())
    }

    /// The gap above 1.
    pub fn epsilon(self) -> f64 {
        two_to(-(self.fraction_bits as i32))
    }

    pub fn is_subnormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.least_normal()
    }

    pub fn is_signalling(self, bits: u64) -> bool {
        (self.infinity() + 1..self.nan()).contains(&(bits & !self.sign()))
    }

    /// The exact value, except that any NaN becomes the quiet one of its sign.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        let (magnitude, field) = (bits & !self.sign(), (bits & !self.sign()) >> self.fraction_bits);
        let size = match self {
            _ if magnitude > self.infinity() => f64::NAN.abs(),
            Self::FLOAT => f32::from_bits(magnitude as u32).into(),
            Self::DOUBLE => f64::from_bits(magnitude),
            _ if magnitude == self.infinity() => f64::INFINITY,
            _ => {
                let binade = field.saturating_sub(1);
                (magnitude - (binade << self.fraction_bits)) as f64 * two_to(binade as i32 + self.finest_exponent())
            }
        };
        if bits & self.sign() == 0 { size } else { -size }
    }

    #[inline]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Self::FLOAT if !value.is_nan() => (value as f32).to_bits().into(),
            _ => self.narrowed(value, Rounding::NearestEven),
        }
    }

    pub fn narrowed(self, value: f64, rounding: Rounding) -> u64 {
        let is_negative = value.is_sign_negative();
        match parts(value) {
            _ if value.is_nan() => self.nan(),
            _ if value.is_infinite() => self.infinity() | self.sign_if(is_negative),
            (magnitude, exponent) => self.rounded(is_negative, magnitude.into(), exponent, rounding),
        }
    }

    pub(crate) fn sign_if(self, is_negative: bool) -> u64 {
        if is_negative { self.sign() } else { 0 }
    }

    /// The bits for `magnitude` x 2^`exponent`. The magnitude is below 2^126.
    pub fn rounded(self, is_negative: bool, magnitude: u128, exponent: i64, rounding: Rounding) -> u64 {
        let (sign, finest) = (self.sign_if(is_negative), i64::from(self.finest_exponent()));
        let Some(leading) = magnitude.checked_ilog2() else {
            return sign;
        };
        let last = (exponent + i64::from(leading) - i64::from(self.fraction_bits)).max(finest);
        let kept = match last - exponent {
            dropped @ 1.. => rounding.shortened(is_negative, magnitude, dropped.min(127) as u32),
            added => magnitude << -added,
        };
        // The leading one of a normal number is added into the exponent's field, and so is a carry out of the rounding.
        let fields = (((last - finest) as u128) << self.fraction_bits) + kept;
        let ceiling = self.infinity() - u64::from(rounding.truncates(is_negative));
        sign | fields.min(ceiling.into()) as u64
    }

    /// A float's position among all floats in order, so that neighbours are 1 apart. Zero has rank 0, and minus zero
    /// -1.
    #[inline]
    pub fn rank(self, bits: u64) -> i64 {
        let magnitude = (bits & !self.sign()) as i64;
        if bits & self.sign() == 0 { magnitude } else { !magnitude }
    }

    /// The inverse of [`Self::rank`]. A rank past an infinity gives that infinity.
    pub fn at_rank(self, rank: i64) -> u64 {
        (if rank < 0 { !rank } else { rank } as u64).min(self.infinity()) | self.sign_if(rank < 0)
    }

    /// The exponent of an ulp, for numbers whose exponent is `leading`. It stays constant beyond the format's range.
    #[inline]
    pub(crate) fn last_place(self, leading: i64) -> i32 {
        leading.clamp(self.least_exponent().into(), self.greatest_exponent().into()) as i32 - self.fraction_bits as i32
    }

    /// The unit in the last place as OpenCL C defines it: at a power of two, it is the gap below.
    #[inline]
    pub fn ulp(self, value: f64) -> f64 {
        two_to(self.last_place((value.abs().to_bits().saturating_sub(1) >> 52) as i64 - 1023))
    }
}

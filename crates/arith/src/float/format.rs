//! Binary formats and rounding modes: those of IEEE 754, bfloat16, and those of the Open Compute Project's
//! specifications for 8-bit floats (OFP8 1.0) and for microscaling (MX 1.0). A float of any format is passed as its bits
//! in a `u64`, and a `double` can hold the value of any of them.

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
    specials: Specials,
}

/// Which codes are not finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// There is no infinity, and the magnitude of all ones is NaN.
    OneNan,
    None,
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
    pub const HALF: Self = Self::new(5, 10, Specials::Ieee);
    pub const FLOAT: Self = Self::new(8, 23, Specials::Ieee);
    pub const DOUBLE: Self = Self::new(11, 52, Specials::Ieee);
    /// It holds only powers of two, so it has no sign, no zero and no subnormals.
    const E8M0: Self = Self::new(8, 0, Specials::OneNan);

    const fn new(exponent_bits: u32, fraction_bits: u32, specials: Specials) -> Self {
        Self { fraction_bits, exponent_bits, specials }
    }

    #[inline]
    pub const fn of(ty: Type) -> Self {
        match ty {
            Type::Half => Self::HALF,
            Type::Float => Self::FLOAT,
            Type::Bf16 => Self::new(8, 7, Specials::Ieee),
            Type::E4m3 => Self::new(4, 3, Specials::OneNan),
            Type::E5m2 => Self::new(5, 2, Specials::Ieee),
            Type::E2m1 => Self::new(2, 1, Specials::None),
            Type::E8m0 => Self::E8M0,
            _ => Self::DOUBLE,
        }
    }

    pub const fn has_infinity(self) -> bool {
        matches!(self.specials, Specials::Ieee)
    }

    pub const fn has_nan(self) -> bool {
        !matches!(self.specials, Specials::None)
    }

    pub const fn has_zero(self) -> bool {
        self.fraction_bits > 0
    }

    /// Whether every value of the `other` format is one of this.
    pub fn holds(self, other: Self) -> bool {
        self.fraction_bits >= other.fraction_bits && self.exponent_bits >= other.exponent_bits
    }

    pub const fn sign(self) -> u64 {
        1 << (self.fraction_bits + self.exponent_bits)
    }

    /// The bits of the greatest finite number.
    pub const fn last_finite(self) -> u64 {
        self.sign()
            - match self.specials {
                Specials::Ieee => (1 << self.fraction_bits) + 1,
                Specials::OneNan => 2,
                Specials::None => 1,
            }
    }

    /// What an overflow gives. In a format without an infinity that is NaN, or else the greatest number.
    pub const fn infinity(self) -> u64 {
        self.last_finite() + self.has_nan() as u64
    }

    /// The quiet NaN that stands for all NaNs in comparisons. In a format without one, it is a byte that is no code.
    pub const fn nan(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.infinity() | 1 << (self.fraction_bits - 1),
            Specials::OneNan => self.infinity(),
            Specials::None => 0xff,
        }
    }

    pub const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub const fn greatest_exponent(self) -> i32 {
        (self.last_finite() >> self.fraction_bits) as i32 - self.bias()
    }

    /// The least exponent of a normal number.
    pub const fn least_exponent(self) -> i32 {
        self.has_zero() as i32 - self.bias()
    }

    /// The exponent of the least subnormal number.
    pub(crate) const fn finest_exponent(self) -> i32 {
        self.least_exponent() - self.fraction_bits as i32
    }

    pub fn greatest(self) -> f64 {
        self.value(self.last_finite())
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
        self.has_infinity() && (self.infinity() + 1..self.nan()).contains(&(bits & !self.sign()))
    }

    /// The exact value, except that any NaN becomes the quiet one of its sign.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        let (magnitude, field) = (bits & !self.sign(), (bits & !self.sign()) >> self.fraction_bits);
        let size = match self {
            _ if magnitude > self.infinity() => f64::NAN.abs(),
            Self::FLOAT => f32::from_bits(magnitude as u32).into(),
            Self::DOUBLE => f64::from_bits(magnitude),
            _ if magnitude > self.last_finite() => {
                if self.has_infinity() {
                    f64::INFINITY
                } else {
                    f64::NAN.abs()
                }
            }
            Self::E8M0 => two_to(field as i32 - self.bias()),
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

    #[inline]
    pub fn narrowed(self, value: f64, rounding: Rounding) -> u64 {
        // A normal number keeps its fields, so it needs only to lose its last bits, and to have its bias changed.
        let (dropped, size) = (52 - self.fraction_bits, value.abs());
        if rounding == Rounding::NearestEven
            && (1..52).contains(&dropped)
            && size >= self.least_normal()
            && size < two_to(self.greatest_exponent())
        {
            let kept = (size.to_bits() + (1 << (dropped - 1)) - 1 + (size.to_bits() >> dropped & 1)) >> dropped;
            return self.sign_if(value < 0.0) | (kept - (((1023 - self.bias()) as u64) << self.fraction_bits));
        }
        let is_negative = value.is_sign_negative();
        match parts(value) {
            _ if value.is_nan() => self.nan(),
            _ if value.is_infinite() => self.infinity() | self.sign_if(is_negative),
            (magnitude, exponent) => self.rounded(is_negative, magnitude.into(), exponent, rounding),
        }
    }

    pub(crate) fn sign_if(self, is_negative: bool) -> u64 {
        if is_negative && self.has_zero() { self.sign() } else { 0 }
    }

    /// The bits for `magnitude` x 2^`exponent`. The magnitude is below 2^126.
    pub fn rounded(self, is_negative: bool, magnitude: u128, exponent: i64, rounding: Rounding) -> u64 {
        let (sign, finest) = (self.sign_if(is_negative), i64::from(self.finest_exponent()));
        if !self.has_zero() && (is_negative || magnitude == 0) {
            return self.nan();
        }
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
        let ceiling = if rounding.truncates(is_negative) { self.last_finite() } else { self.infinity() };
        sign | fields.saturating_sub(u128::from(!self.has_zero())).min(ceiling.into()) as u64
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

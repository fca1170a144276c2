//! Types, and values as bit patterns.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, Sign};
use serde::{Deserialize, Serialize};

use crate::float;

/// An operand's bits, zero above its type's width.
pub type Bits = ruint::aliases::U256;

/// A result's bits, with room for a full product.
pub type WideBits = ruint::aliases::U512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
    U256,
    U512,
}

use Type::{Char, Double, Float, Half, Int, Long, Short, U256, U512, Uchar, Uint, Ulong, Ushort};

impl Type {
    /// OpenCL C's own integers.
    pub const INTEGERS: [Self; 8] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong];

    /// The types that have operations.
    pub const OPERANDS: [Self; 10] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Float, U256];

    pub const fn name(self) -> &'static str {
        match self {
            Char => "char",
            Uchar => "uchar",
            Short => "short",
            Ushort => "ushort",
            Int => "int",
            Uint => "uint",
            Long => "long",
            Ulong => "ulong",
            Half => "half",
            Float => "float",
            Double => "double",
            U256 => "u256",
            U512 => "u512",
        }
    }

    pub const fn bits(self) -> usize {
        match self {
            Char | Uchar => 8,
            Short | Ushort | Half => 16,
            Int | Uint | Float => 32,
            Long | Ulong | Double => 64,
            U256 => 256,
            U512 => 512,
        }
    }

    pub const fn bytes(self) -> usize {
        self.bits() / 8
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Half | Float | Double)
    }

    /// Whether it is made of limbs.
    pub const fn is_big(self) -> bool {
        matches!(self, U256 | U512)
    }

    /// OpenCL C's integer of this width, if it has one.
    pub fn integer(bits: usize, signed: bool) -> Option<Self> {
        Self::INTEGERS.into_iter().find(|ty| ty.bits() == bits && ty.is_signed() == signed)
    }

    /// The least value of one of OpenCL C's integers.
    pub const fn least(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    /// The greatest value of one of OpenCL C's integers.
    pub const fn greatest(self) -> i128 {
        self.least() + (1 << self.bits()) - 1
    }

    /// The number that the low bits stand for in one of OpenCL C's integers.
    pub const fn number(self, bits: u64) -> i128 {
        let spare = 64 - self.bits();
        match self.is_signed() {
            true => ((bits << spare) as i64 >> spare) as i128,
            false => (bits << spare >> spare) as i128,
        }
    }

    /// All ones, across an operand of this type.
    pub fn mask(self) -> Bits {
        Bits::MAX >> 256_usize.saturating_sub(self.bits())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Type {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::OPERANDS.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("the types are {}", Self::OPERANDS.map(Self::name).join(", ")))
    }
}

pub fn to_big<const BITS: usize, const LIMBS: usize>(bits: ruint::Uint<BITS, LIMBS>) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &bits.as_le_bytes())
}

/// A typed value. In JSON it is `{"type", "value", "bits"}`, and read back from the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredValue", try_from = "StoredValue")]
pub struct Value {
    pub ty: Type,
    pub bits: WideBits,
}

impl Value {
    /// Keeps only as many bits as the type has.
    pub fn new(ty: Type, bits: WideBits) -> Self {
        let bits = bits & (WideBits::MAX >> (512 - ty.bits()));
        Self { ty, bits }
    }

    pub fn of(ty: Type, bits: Bits) -> Self {
        Self::new(ty, WideBits::from(bits))
    }

    /// From the little-endian bytes at the start of `bytes`.
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        let mut padded = [0; 64];
        padded[..ty.bytes()].copy_from_slice(&bytes[..ty.bytes()]);
        Self { ty, bits: WideBits::from_le_bytes(padded) }
    }

    /// `number` in two's complement, wrapped to the type.
    pub fn wrapping(ty: Type, number: &BigInt) -> Self {
        let mut limbs = [0; 8];
        limbs.iter_mut().zip(number.iter_u64_digits()).for_each(|(limb, digit)| *limb = digit);
        let magnitude = WideBits::from_limbs(limbs);
        Self::new(ty, if number.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude })
    }

    pub fn append_bytes(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.bits.as_le_bytes()[..self.ty.bytes()]);
    }

    /// The low 256 bits, to serve as an operand.
    pub fn low(&self) -> Bits {
        Bits::from_limbs_slice(&self.bits.as_limbs()[..4])
    }

    /// The low 64 bits.
    pub fn word(&self) -> u64 {
        self.bits.as_limbs()[0]
    }

    /// The number that an integer's bits stand for.
    pub fn number(&self) -> BigInt {
        match self.ty.is_signed() {
            true => self.ty.number(self.word()).into(),
            false => to_big(self.bits),
        }
    }

    /// As a cast from one integer type to another would leave it.
    pub fn cast(&self, ty: Type) -> Self {
        if ty == self.ty { *self } else { Self::wrapping(ty, &self.number()) }
    }

    /// 32-bit limbs, least significant first.
    pub fn limbs(&self) -> Vec<u32> {
        let halves = self.bits.as_limbs().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        halves.take(self.ty.bits().div_ceil(32)).collect()
    }

    pub fn decimal(&self) -> String {
        match self.ty.is_float() {
            true => float::decimal(self.ty, self.word()),
            false => self.number().to_string(),
        }
    }

    /// `0x` and every digit of the type.
    pub fn hex(&self) -> String {
        format!("0x{:0digits$x}", to_big(self.bits), digits = self.ty.bits() / 4)
    }

    /// Every bit of the type, most significant first.
    pub fn binary(&self) -> String {
        format!("{:0digits$b}", to_big(self.bits), digits = self.ty.bits())
    }

    /// The shortest exact way to write it in an expression.
    pub fn literal(&self) -> String {
        match self.ty {
            Float => format!("as_float({})", self.hex()),
            U256 | U512 if self.bits.bit_len() > 16 => format!("{:#x}", to_big(self.bits)),
            _ => self.decimal(),
        }
    }
}

/// `-2 (0xfe)`; a big number in hex alone, by limbs.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.is_big() {
            true => write!(formatter, "0x{}", clarith_text::grouped(&self.hex()[2..], 8)),
            false => write!(formatter, "{} ({})", self.decimal(), self.hex()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredValue {
    #[serde(rename = "type")]
    ty: Type,
    #[serde(default)]
    value: String,
    bits: String,
}

impl From<Value> for StoredValue {
    fn from(value: Value) -> Self {
        Self { ty: value.ty, value: value.decimal(), bits: value.hex() }
    }
}

impl TryFrom<StoredValue> for Value {
    type Error = String;

    fn try_from(stored: StoredValue) -> Result<Self, String> {
        let bits = stored.bits.parse().map_err(|_| format!("{:?} is not a bit pattern", stored.bits))?;
        Ok(Self::new(stored.ty, bits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_char_shows_its_number_and_bits() {
        let value = Value::wrapping(Char, &(-2).into());
        assert_eq!(value.to_string(), "-2 (0xfe)");
        assert_eq!(value.binary(), "11111110");
        assert_eq!(value.cast(Ushort).decimal(), "65534");
    }

    #[test]
    fn ranges_match_opencl() {
        assert_eq!((Long.least(), Long.greatest()), (i64::MIN.into(), i64::MAX.into()));
        assert_eq!((Uchar.least(), Ulong.greatest()), (0, u64::MAX.into()));
    }
}

//! One value with its type, and the ways of showing it. Operands and results in bulk are kept in a
//! [`Batch`](crate::Batch) instead.

use std::fmt;

use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

use crate::literal::{self, LeadingZero};
use crate::number::{self, BitTest, UnsignedAbs};
use crate::{Layout, Type, float};

/// In JSON a value is `{"type", "value", "bits"}`. It is read back from the bits, so `value` is only for people.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "StoredValue", try_from = "StoredValue")]
pub struct Value {
    pub ty: Type,
    bits: UBig,
}

impl Value {
    /// `number` in two's complement, wrapped to the type. For a float or limbs it is the bit pattern.
    pub fn new(ty: Type, number: impl Into<IBig>) -> Self {
        Self { ty, bits: number::low_bits(number.into(), ty.bits()) }
    }

    /// The value that stands for an integer. Unlike [`Self::new`], it splits the number into limbs if the type has
    /// them.
    pub fn of_number(ty: Type, number: IBig) -> Self {
        match ty {
            Type::Limbs(layout) => Self::new(ty, layout.holding(&[number])),
            _ => Self::new(ty, number),
        }
    }

    /// From the little-endian bytes at the start of `bytes`.
    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        Self { ty, bits: UBig::from_le_bytes(&bytes[..ty.bytes()]) }
    }

    /// With `byte` in each of its bytes.
    pub fn filled(ty: Type, byte: u8) -> Self {
        Self::from_bytes(ty, &vec![byte; ty.bytes()])
    }

    pub fn append_bytes(&self, bytes: &mut Vec<u8>) {
        let end = bytes.len() + self.ty.bytes();
        self.bits.as_words().iter().for_each(|word| bytes.extend_from_slice(&word.to_le_bytes()));
        bytes.resize(end, 0);
    }

    /// The bit pattern, which is never negative.
    pub fn bits(&self) -> &IBig {
        self.bits.as_ibig()
    }

    /// The low 64 bits.
    pub fn word(&self) -> u64 {
        number::low_word(self.bits())
    }

    /// The number that an integer's bits stand for. For a point, this is its first coordinate.
    pub fn number(&self) -> IBig {
        match self.ty {
            Type::Limbs(layout) => layout.numbers_in(self.bits()).swap_remove(0),
            ty if ty.is_signed() => number::signed(self.bits().clone(), ty.bits()),
            _ => self.bits().clone(),
        }
    }

    /// A point's coordinates, or else the one number.
    pub fn numbers(&self) -> Vec<IBig> {
        match self.ty {
            Type::Limbs(layout) => layout.numbers_in(self.bits()),
            _ => vec![self.number()],
        }
    }

    /// Converts to another integer type, wrapping as a C cast does.
    pub fn cast(&self, ty: Type) -> Self {
        if ty == self.ty { self.clone() } else { Self::of_number(ty, self.number()) }
    }

    /// A point's coordinates, each in its own limbs, or else the value itself.
    pub fn parts(&self) -> Vec<Self> {
        let Type::Limbs(layout) = self.ty else {
            return vec![self.clone()];
        };
        let ty = Type::Limbs(Layout { numbers: 1, ..layout });
        (0..usize::from(layout.numbers)).map(|at| Self::new(ty, &self.bits >> (at * ty.bits()))).collect()
    }

    /// 32-bit limbs, least significant first.
    pub fn limbs(&self) -> Vec<u32> {
        let halves = self.bits.as_words().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        halves.chain(std::iter::repeat(0)).take(self.ty.bits().div_ceil(32)).collect()
    }

    /// The low and the high half of a big integer.
    pub fn halves(&self) -> [Self; 2] {
        let half = Type::Big(self.ty.bits() as u16 / 2);
        [self.cast(half), Self::new(half, &self.bits >> half.bits())]
    }

    pub fn decimal(&self) -> String {
        match self.ty.is_float() {
            true => float::decimal(self.ty, self.word()),
            false => Vec::from_iter(self.numbers().iter().map(IBig::to_string)).join(", "),
        }
    }

    /// `0x` and every digit of the type.
    pub fn hex(&self) -> String {
        format!("0x{:0digits$x}", self.bits, digits = self.ty.bits() / 4)
    }

    /// Every bit of the type, most significant first.
    pub fn binary(&self) -> String {
        format!("{:0digits$b}", self.bits, digits = self.ty.bits())
    }

    /// The shortest exact way to write it in an expression.
    pub fn literal(&self) -> String {
        match self.ty {
            ty if ty.is_float() && float::widen(ty, self.word()).is_nan() => format!("as_{ty}({})", self.hex()),
            Type::Limbs(Layout { numbers: 2.., .. }) => {
                format!("({})", Vec::from_iter(self.parts().iter().map(Self::literal)).join(", "))
            }
            ty if !ty.is_native() && self.number().unsigned_abs().bit_len() > 16 => format!("{:#x}", self.number()),
            _ => self.decimal(),
        }
    }
}

/// A native value is shown as `-2 (0xfe)`, and a big integer in hex by limbs. Limbs that are not full are listed after
/// the number that they stand for.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::Limbs(layout @ Layout { numbers: 1, .. }) if layout.span() < layout.stored_bits() => {
                let limbs = layout.limbs_in(self.bits()).into_iter().map(|limb| format!("{:#x}", IBig::from(limb)));
                write!(formatter, "{} as limbs {{{}}}", self.literal(), Vec::from_iter(limbs).join(", "))
            }
            Type::Limbs(Layout { numbers: 2.., .. }) => formatter.write_str(&self.literal()),
            ty if ty.is_native() => write!(formatter, "{} ({})", self.decimal(), self.hex()),
            _ => write!(formatter, "0x{}", clarith_text::grouped(&self.hex()[2..], 8)),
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
        let pattern = literal::integer(&stored.bits, LeadingZero::Decimal);
        let bits = pattern.map_err(|_| format!("{} is not a bit pattern", clarith_text::quoted(&stored.bits)))?.number;
        Ok(Self::new(stored.ty, bits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_char_shows_its_number_and_bits() {
        let value = Value::new(Type::Char, -2);
        assert_eq!(value.to_string(), "-2 (0xfe)");
        assert_eq!(value.binary(), "11111110");
        assert_eq!(value.cast(Type::Ushort).decimal(), "65534");
    }
}

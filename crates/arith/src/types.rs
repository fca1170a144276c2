//! The types of operands and results. The *native* ones are the scalars that the kernel's language has itself.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::number::BitTest;
use crate::{IBig, Layout, Radix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(into = "String", try_from = "String")]
#[strum(serialize_all = "lowercase")]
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
    /// The small floats. OpenCL C holds one as its bits, and CUDA has a class for each.
    Bf16,
    E4m3,
    E5m2,
    E2m1,
    E8m0,
    /// An unsigned integer of this many bits, made of limbs.
    Big(u16),
    /// A user's limbs, where they are not full or hold several numbers.
    Limbs(Layout),
    /// An integer of any size, for the intermediate values of an exact formula. No device holds one.
    Unbounded,
}

use Type::*;

impl Type {
    pub const U256: Self = Big(256);
    pub const U512: Self = Big(512);

    /// The widest that a user's function may take.
    pub const WIDEST: Self = Big(4096);

    /// OpenCL C's own integers.
    pub const INTEGERS: [Self; 8] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong];

    pub const FLOATS: [Self; 3] = [Half, Float, Double];
    pub const SMALL_FLOATS: [Self; 5] = [Bf16, E4m3, E5m2, E2m1, E8m0];

    /// The types that have operations, apart from the big integers other than `u256`.
    pub const OPERANDS: [Self; 12] =
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double, Self::U256];

    pub const LIBRARY_WIDTHS: &str = "its widths are the multiples of 64 from 128 to 1024";

    /// The big integers of the kernel library.
    pub fn library_widths() -> impl DoubleEndedIterator<Item = Self> {
        (128..=1024).step_by(64).map(Big)
    }

    /// `u256`, or the least multiple of 64 bits that holds a larger number.
    pub fn holding(number: &IBig) -> Self {
        Big(number.bit_len().next_multiple_of(64).max(256) as u16)
    }

    /// Whether the calculator and sweeps take the type.
    pub fn has_operations(self) -> bool {
        Self::OPERANDS.contains(&self) || Self::library_widths().any(|ty| ty == self)
    }

    /// For an unbounded integer, the size past which its value counts as undefined.
    pub const fn bits(self) -> usize {
        match self {
            Char | Uchar | E4m3 | E5m2 | E2m1 | E8m0 => 8,
            Short | Ushort | Half | Bf16 => 16,
            Int | Uint | Float => 32,
            Long | Ulong | Double => 64,
            Big(bits) => bits as usize,
            Limbs(layout) => layout.stored_bits(),
            Unbounded => 1 << 14,
        }
    }

    pub const fn bytes(self) -> usize {
        self.bits() / 8
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long | Unbounded)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Half | Float | Double) || self.is_small_float()
    }

    pub const fn is_small_float(self) -> bool {
        matches!(self, Bf16 | E4m3 | E5m2 | E2m1 | E8m0)
    }

    /// The unsigned integer that holds a small float's bits. Any other type is itself.
    pub const fn in_opencl(self) -> Self {
        match self {
            Bf16 => Ushort,
            E4m3 | E5m2 | E2m1 | E8m0 => Uchar,
            _ => self,
        }
    }

    /// Whether it is a scalar of at most 64 bits, which a kernel holds in one variable.
    pub const fn is_native(self) -> bool {
        !matches!(self, Big(_) | Limbs(_) | Unbounded)
    }

    pub const fn is_point(self) -> bool {
        matches!(self, Limbs(Layout { numbers: 2.., .. }))
    }

    /// OpenCL C's integer of this width, if it has one.
    pub fn integer(bits: usize, signed: bool) -> Option<Self> {
        Self::INTEGERS.into_iter().find(|ty| ty.bits() == bits && ty.is_signed() == signed)
    }

    /// The integer that holds a full product of two of these.
    pub fn doubled(self) -> Option<Self> {
        match self {
            Big(bits) => Some(Big(2 * bits)),
            _ => Self::integer(2 * self.bits(), self.is_signed()),
        }
    }

    /// What a scalar of one of OpenCL C's integers becomes before an operator takes it.
    pub fn promoted(self) -> Self {
        if self.bits() < 32 { Int } else { self }
    }

    /// What C converts two promoted integers to: the wider, or else the unsigned.
    pub fn common(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |ty| (ty.bits(), !ty.is_signed()))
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
    #[inline]
    pub const fn number(self, bits: u64) -> i128 {
        let spare = 64 - self.bits();
        match self.is_signed() {
            true => ((bits << spare) as i64 >> spare) as i128,
            false => (bits << spare >> spare) as i128,
        }
    }

    /// Parses the name of a type that a user's function may take. That allows more widths than the library has.
    pub fn for_check(name: &str) -> Result<Self, String> {
        match Self::width_named(name) {
            Some(32) => Err("that is `uint`".into()),
            Some(64) => Err("that is `ulong`".into()),
            Some(bits) if (96..=Self::WIDEST.bits()).contains(&bits) && bits % 32 == 0 => Ok(Big(bits as u16)),
            Some(_) => Err("a width is a multiple of 32 from 96 to 4096; for limbs of other sizes, see --radix".into()),
            None => {
                // CUDA's own names, such as `__nv_fp8_e4m3`, end in ours.
                let plain = name.trim().rsplit('_').next().unwrap_or_default().replace("bfloat16", "bf16");
                let is_cudas = name.trim().starts_with("__") || !name.contains('_');
                let float = Self::named(&plain, Self::SMALL_FLOATS.into_iter().chain([Half])).filter(|_| is_cudas);
                let small = || Self::SMALL_FLOATS.map(String::from).join(", ");
                float.map_or_else(|| name.parse().map_err(|others| format!("{others}; and {}", small())), Ok)
            }
        }
    }

    fn width_named(name: &str) -> Option<usize> {
        name.trim().strip_prefix(['u', 'U'])?.parse().ok()
    }

    fn named(name: &str, among: impl IntoIterator<Item = Self>) -> Option<Self> {
        among.into_iter().find(|ty| ty.to_string().eq_ignore_ascii_case(name.trim()))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Big(bits) => formatter.pad(&format!("u{bits}")),
            Limbs(layout) => layout.fmt(formatter),
            _ => formatter.pad(self.into()),
        }
    }
}

/// One of the types that have operations.
impl FromStr for Type {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = || Self::OPERANDS.map(String::from).join(", ");
        let found = Self::named(name, Self::OPERANDS.into_iter().chain(Self::library_widths()));
        found.ok_or_else(|| format!("the types are {}, and other widths such as u384", names()))
    }
}

impl From<Type> for String {
    fn from(ty: Type) -> Self {
        ty.to_string()
    }
}

/// Any type that a stored value can have.
impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let big = Self::width_named(&name).filter(|bits| (1..Unbounded.bits()).contains(bits));
        let others = || Self::named(&name, Self::OPERANDS.into_iter().chain(Self::SMALL_FLOATS));
        let ty = big.map(|bits| Big(bits as u16)).or_else(others).or_else(|| name.parse().ok().map(Limbs));
        ty.ok_or_else(|| format!("{name:?} is not a type"))
    }
}

impl Layout {
    /// One number of at least so many `bits`, with limbs of the type `word`.
    pub fn new(word: Type, radix: Radix, bits: usize) -> Self {
        let (word_bits, limbs) = (word.bits() as u8, radix.limbs_for(bits) as u16);
        Self { radix, word_bits, is_signed: word.is_signed(), limbs, numbers: 1 }
    }

    pub fn word(self) -> Type {
        Type::integer(self.word_bits.into(), self.is_signed).expect("a limb is one of OpenCL C's integers")
    }
}

/// `uint[10]/26`, or for a point `uint[3][10]/26`.
impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = if self.numbers > 1 { format!("[{}]", self.numbers) } else { String::new() };
        formatter.pad(&format!("{}{numbers}[{}]/{}", self.word(), self.limbs, self.radix))
    }
}

impl FromStr for Layout {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        const MAX_LIMBS: u16 = 2048;
        let (word, numbers, limbs, radix) = match Vec::from_iter(text.split(['[', ']', '/']))[..] {
            [word, limbs, "", radix] => (word, "1", limbs, radix),
            [word, numbers, "", limbs, "", radix] => (word, numbers, limbs, radix),
            _ => return Err(()),
        };
        let word = word.parse().ok().filter(|word: &Type| Type::INTEGERS.contains(word)).ok_or(())?;
        let limbs = limbs.parse().ok().filter(|limbs| (1..=MAX_LIMBS).contains(limbs)).ok_or(())?;
        let numbers = numbers.parse().ok().filter(|numbers| (1..=4).contains(numbers)).ok_or(())?;
        Ok(Self { limbs, numbers, ..Self::new(word, radix.parse().map_err(drop)?, 1) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_match_opencl() {
        assert_eq!((Long.least(), Long.greatest()), (i64::MIN.into(), i64::MAX.into()));
        assert_eq!((Uchar.least(), Ulong.greatest()), (0, u64::MAX.into()));
    }
}

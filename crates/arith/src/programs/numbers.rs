//! Integers for random programs: the values at which arithmetic often goes wrong, and the simpler
//! values that a literal or an operand may shrink to.

use crate::Type;
use crate::operands::Random;

/// A bit pattern that every type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Edge {
    TopBit,
    BelowTopBit,
    AllOnes,
    Zero,
    One,
}

impl Edge {
    pub fn number(self, ty: Type) -> i128 {
        let top = 1_u64 << (ty.bits() - 1);
        ty.number(match self {
            Self::TopBit => top,
            Self::BelowTopBit => top - 1,
            Self::AllOnes => u64::MAX,
            Self::Zero => 0,
            Self::One => 1,
        })
    }

    pub fn words(self, ty: Type) -> &'static str {
        match (self, ty.is_signed()) {
            (Self::TopBit, true) => "the least value",
            (Self::TopBit, false) => "the top bit alone",
            (Self::BelowTopBit, true) | (Self::AllOnes, false) => "the greatest value",
            (Self::BelowTopBit, false) => "all bits but the top one",
            (Self::AllOnes, true) => "-1",
            (Self::Zero, _) => "0",
            (Self::One, _) => "1",
        }
    }
}

/// An edge of this type or of a narrower one, a run of ones, a pattern of bytes, or any number.
pub fn hard(ty: Type, random: &mut Random) -> i128 {
    let bits = ty.bits();
    let near = |number: u64, random: &mut Random| number.wrapping_add_signed(random.pick(&[0, 0, -1, -1, 1]));
    let word = match random.below(10) {
        0 => random.between(-3, 3) as u64,
        1 => random.below(2 * bits + 1) as u64,
        2 | 3 => near(random.pick(&[0, 1 << (bits - 1)]), random),
        4 => near(1 << (random.pick(&[7, 8, 15, 16, 23, 24, 31, 32]) % bits), random),
        5 => near(u64::MAX << (random.pick(&[7, 8, 15, 16, 31, 32]) % bits), random),
        6 => u64::MAX >> (63 - random.below(bits)) << random.below(bits),
        7 => u64::from_le_bytes(std::array::from_fn(|_| random.pick(&[0, 0, 0xff, 0xff, 0x80, 0x7f, 1]))),
        8 => (random.word() as i64 >> (63 - random.below(bits))) as u64,
        _ => random.word(),
    };
    ty.number(word)
}

/// From 1 up to the width, and often at a byte or at either end.
pub fn shift_count(ty: Type, random: &mut Random) -> i128 {
    let bits = ty.bits();
    let any = 1 + random.below(bits - 1);
    random.pick(&[any, any, any.next_multiple_of(8).min(bits - 1), 1, bits / 2, bits - 1]) as i128
}

/// Never zero.
pub fn divisor(ty: Type, random: &mut Random) -> i128 {
    let number = match random.below(4) {
        0 | 1 => random.pick(&[2, 3, 5, 6, 7, 10, 12, 24, 100, 127, 255, 1000, 65535, -3, -7]),
        2 => 1 << shift_count(ty, random),
        _ => hard(ty, random),
    };
    Some(ty.number(number as u64)).filter(|&number| number != 0).unwrap_or(3)
}

/// Lower is simpler: small magnitudes, then few changes between zeros and ones.
pub fn complexity(number: i128) -> (u32, u128, bool) {
    const SMALL: u128 = 16;
    let magnitude = number.unsigned_abs();
    let changes = if magnitude <= SMALL { 0 } else { (number ^ number >> 1).count_ones() };
    (changes, magnitude, number < 0)
}

/// Numbers of the type that are simpler than this one, simplest first.
pub fn simpler(ty: Type, number: i128) -> Vec<i128> {
    let bits = ty.bits() as i128;
    let mut numbers = vec![0, 1, -1, 2, -2, 3, 7, 8, bits - 1, bits, number / 2, number - number.signum()];
    for place in (0..bits).filter(|place| matches!(place % 8, 0 | 7)).chain([bits]) {
        let low = (1 << place) - 1;
        numbers.extend([low, low + 1, !low, number & low, number & !low, number | low]);
    }
    numbers.iter_mut().for_each(|number| *number = ty.number(*number as u64));
    numbers.retain(|&other| complexity(other) < complexity(number));
    numbers.sort_by_key(|&number| complexity(number));
    numbers.dedup();
    numbers
}

/// Which of many literals shows a fault is mostly chance, so all but the tiny ones count as one.
pub fn canonical(number: i128) -> i128 {
    if number.abs() <= 2 { number } else { 3 }
}

/// The number that plays the same part in another type: the least `char` becomes the least `int`, say.
pub fn corresponding(number: i128, from: Type, to: Type) -> i128 {
    let special_values = |ty: Type| {
        let (top, bits) = (1 << (ty.bits() - 1), ty.bits() as i128);
        [-1, -2, top, top - 1, top + 1, bits - 1, bits].map(|number: i128| ty.number(number as u64))
    };
    let special = special_values(from).iter().position(|&special| special == number);
    special.map_or(to.number(number as u64), |at| special_values(to)[at])
}

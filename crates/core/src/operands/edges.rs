//! The values at which a type's behaviour changes, simplest first.

use super::ones;
use crate::value::Bits;

/// Of an integer with `width` bits, signed or not.
pub fn integer(width: usize) -> Vec<Bits> {
    let (all, top) = (ones(width), Bits::ONE << (width - 1));
    let small = [0, 1, 2, 3].map(Bits::from);
    let ends = [all, all - Bits::ONE, all - Bits::from(2), top, top - Bits::ONE, top + Bits::ONE];
    let boundaries: &[usize] = match width {
        ..=64 => &[4, 7, 8, 15, 16, 23, 24, 31, 32],
        _ => &[32, 64, 96, 128, 160, 192, 224],
    };
    let around = boundaries.iter().filter(|&&bit| bit < width);
    let around = around.flat_map(|&bit| [Bits::ONE << bit, ones(bit), all ^ ones(bit)]);
    let alternating = all / Bits::from(3);
    let mut values = Vec::new();
    for value in small.into_iter().chain(ends).chain(around).chain([alternating, all ^ alternating]) {
        if !values.contains(&(value & all)) {
            values.push(value & all);
        }
    }
    values
}

/// Zero, one and its neighbours, the ends of the subnormal and normal ranges, infinity and NaN.
pub const FLOAT_MAGNITUDES: [u32; 12] = [
    0,
    0x3f80_0000,
    0x3f00_0000,
    0x4000_0000,
    0x3f80_0001,
    0x3f7f_ffff,
    0x0000_0001,
    0x007f_ffff,
    0x0080_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7fc0_0000,
];

pub fn float() -> Vec<Bits> {
    let signed = FLOAT_MAGNITUDES.into_iter().flat_map(|bits| [bits, bits | 1 << 31]);
    signed.map(Bits::from).collect()
}

/// Where arithmetic modulo `modulus` wraps.
pub fn modular(modulus: Bits) -> [Bits; 4] {
    let half = modulus >> 1_usize;
    [modulus.wrapping_sub(Bits::ONE), modulus.wrapping_sub(Bits::from(2)), half, half + Bits::ONE]
}

//! Helpers for unbounded integers that the dashu crate lacks: two's complement, and modular arithmetic that never
//! panics.

use dashu_int::fast_div::ConstDivisor;
pub use dashu_int::ops::{BitTest, DivEuclid, PowerOfTwo, RemEuclid, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

pub fn power_of_two(exponent: usize) -> IBig {
    IBig::ONE << exponent
}

/// A mask of the lowest `width` bits.
pub fn ones(width: usize) -> IBig {
    UBig::ones(width).into()
}

/// The lowest `width` bits of `number` in two's complement.
pub(crate) fn low_bits(number: IBig, width: usize) -> UBig {
    let mut bits = if number < IBig::ZERO { number & ones(width) } else { number }.unsigned_abs();
    bits.clear_high_bits(width);
    bits
}

/// `number` modulo 2^`width`.
pub fn wrapped(number: IBig, width: usize) -> IBig {
    let fits = number.as_ubig().is_some_and(|bits| bits.bit_len() <= width);
    if fits { number } else { low_bits(number, width).into() }
}

/// The number that the lowest `width` bits stand for in two's complement.
pub fn signed(number: IBig, width: usize) -> IBig {
    let bits = wrapped(number, width);
    if bits.bit(width - 1) { bits - power_of_two(width) } else { bits }
}

/// The lowest 64 bits in two's complement.
pub fn low_word(number: &IBig) -> u64 {
    let magnitude = number.as_sign_words().1.first().copied().unwrap_or(0);
    if *number < IBig::ZERO { magnitude.wrapping_neg() } else { magnitude }
}

/// The remainder in `0..modulus`. Here and below, a modulus of 0 gives 0.
pub fn residue(number: &IBig, modulus: &IBig) -> IBig {
    if modulus.is_zero() { IBig::ZERO } else { number.rem_euclid(modulus).into() }
}

fn ring(modulus: &IBig) -> Option<ConstDivisor> {
    Some(modulus.unsigned_abs()).filter(|modulus| *modulus > UBig::ONE).map(ConstDivisor::new)
}

/// The inverse modulo `modulus`, or 0 if there is none.
pub fn inverse(number: &IBig, modulus: &IBig) -> IBig {
    ring(modulus).and_then(|ring| Some(ring.reduce(number.clone()).inv()?.residue().into())).unwrap_or_default()
}

pub(crate) fn modular_power(base: &IBig, exponent: &UBig, modulus: &IBig) -> IBig {
    ring(modulus).map_or(IBig::ZERO, |ring| ring.reduce(base.clone()).pow(exponent).residue().into())
}

pub fn gcd(a: &IBig, b: &IBig) -> IBig {
    if a.is_zero() && b.is_zero() { IBig::ZERO } else { dashu_int::ops::Gcd::gcd(a, b).into() }
}

//! Operands whose product, square root, quotient or `hypot` is halfway between two floats, or very nearly. An approximation with
//! too few extra bits rounds the wrong way only there. The congruences are those of Kahan's and Parks's tests of
//! rounding.

use super::Random;
use crate::IBig;
use crate::float::{Format, two_to};
use crate::number::{inverse, low_word, power_of_two};

fn precision(format: Format) -> i32 {
    format.fraction_bits as i32 + 1
}

/// A random odd number with exactly so many bits.
fn odd(bits: i32, random: &mut Random) -> u128 {
    u128::from(random.word() >> (64 - bits) | 1 << (bits - 1) | 1)
}

/// A power of two that is often near 1, and whose square is in range.
fn scale(format: Format, random: &mut Random) -> f64 {
    let reach = random.pick(&[2, format.greatest_exponent() / 2 - 1]);
    two_to(random.between(-reach, reach))
}

/// A float whose square root is very nearly halfway.
///
/// A halfway number is an odd integer with one bit more than a float. Its square is nearly a float if the square's low
/// half is tiny. So a tiny low half is chosen, and its root modulo a power of two is found by Hensel lifting.
pub fn radicand(format: Format, random: &mut Random) -> u64 {
    let precision = precision(format);
    let (low_half, cut) = (1 + 8 * i128::from(random.between(-256, 256)), precision + random.between(1, 2));
    let lifted = |root: i128, bit: i32| root + (((root * root - low_half) >> bit & 1) << (bit - 1));
    let root = (3..cut).fold(1, lifted);
    let least = root.min((1 << (cut - 1)) - root);
    let halfway = if cut == precision + 1 { (1 << precision) + least } else { (2 << precision) - least };
    format.nearest((halfway * halfway) as f64 * two_to(-2 * precision) * scale(format, random).powi(2))
}

/// Half of these quotients are exactly halfway, which only a subnormal quotient can be. The others are very nearly.
pub fn dividend_and_divisor(format: Format, random: &mut Random) -> [u64; 2] {
    let precision = precision(format);
    if random.one_in(2) {
        let [halfway, divisor] = [(); 2].map(|()| odd(random.between(1, precision / 2), random) as f64);
        let shift = two_to(random.between(0, 3));
        return [halfway * divisor * shift * format.value(1), 2.0 * divisor * shift].map(|it| format.nearest(it));
    }
    let (divisor, radix) = (odd(precision, random), 2_u128 << precision);
    let reciprocal = low_word(&inverse(&IBig::from(divisor), &power_of_two(precision as usize + 1)));
    let halfway = u128::from(reciprocal) * odd(random.between(1, 3), random) % radix;
    let halfway = halfway.max(radix - halfway);
    let operands = [(halfway * divisor) as f64 * two_to(-2 * precision), divisor as f64 * two_to(-precision)];
    operands.map(|it| format.nearest(it * scale(format, random)))
}

/// Significands whose reciprocals are nearest to halfway. They were found by factoring 2^(2 * precision) ± k for small k,
/// which is too slow to do in a run.
#[rustfmt::skip]
const HARD_DOUBLE_DIVISORS: [u64; 24] = [
    0x1ffffff8000001, 0x1fffffffffffff, 0x1014ca35e947b6, 0x16fae7ba173812, 0x1024a3bd98da02, 0x17641c46f799ee,
    0x10aadc6f562fdc, 0x178d42e524dcdc, 0x113deff6b41e35, 0x1ef43974550f69, 0x10ad803397a510, 0x1999998cccccd0,
    0x122aea483b4410, 0x1860cbb1b40ef0, 0x1d4695902fbdc6, 0x10be86f87e1504, 0x163d016b373244, 0x1ffffffffffffb,
    0x10b3e7aab903dc, 0x14877a4a0a0d04, 0x18db0eea5f9861, 0x1334adfe7a8ddb, 0x14b2983e4aa305, 0x1455036bcb0d11,
];
#[rustfmt::skip]
const HARD_FLOAT_DIVISORS: [u64; 16] = [
    0xc100c1, 0x869913, 0xd25d25, 0x8c1284, 0xaaaaac, 0x92abab, 0x94f105, 0xe401c8,
    0xae4f88, 0xcfba38, 0xfffffd, 0xa013d1, 0xcf7d05, 0x8164b0, 0xc698d0, 0x90ce81,
];

/// A `float` or a `double` whose reciprocal is very nearly halfway.
pub fn divisor_of_one(format: Format, random: &mut Random) -> u64 {
    let significand = random.pick(if format == Format::DOUBLE { &HARD_DOUBLE_DIVISORS } else { &HARD_FLOAT_DIVISORS });
    format.nearest(significand as f64 * two_to(-precision(format)) * scale(format, random))
}

/// Factors whose product is often halfway, or misses that by one low bit, which a sticky bit must not lose.
pub fn factors(format: Format, random: &mut Random) -> [u64; 2] {
    let precision = precision(format);
    let (first, cut) = (odd(precision, random), precision - random.between(0, 1));
    let miss = i128::from(random.between(-1, 1)) << random.between(0, cut - 2);
    let reciprocal = low_word(&inverse(&IBig::from(first), &power_of_two(cut as usize)));
    let second = (((1 << (cut - 1)) + miss) as u128 * u128::from(reciprocal) % (1 << cut)) | 1 << (precision - 1);
    [first, second].map(|it| format.nearest(it as f64 * two_to(-precision) * scale(format, random)))
}

/// Two sides of a right triangle, whose hypotenuse exceeds the longer by an odd number of half ulps.
pub fn sides(format: Format, random: &mut Random) -> [u64; 2] {
    let (longer, halves) = (odd(precision(format), random) as f64, odd(random.between(1, 2), random) as f64);
    let unit = two_to(-precision(format)) * scale(format, random);
    [longer, (halves * longer + halves * halves / 4.0).sqrt()].map(|side| format.nearest(side * unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(mut is_hit: impl FnMut(&mut Random) -> bool) -> usize {
        let mut random = Random::new(1, "halfway");
        (0..1000).filter(|_| is_hit(&mut random)).count()
    }

    #[test]
    fn a_root_that_is_one_step_short_is_misrounded() {
        let misrounds = |random: &mut Random| {
            let x = f64::from_bits(radicand(Format::DOUBLE, random));
            let (guess, slope) = (x.sqrt() * (1.0 + two_to(-48)), 0.5 / x.sqrt() * (1.0 + two_to(-44)));
            guess.mul_add(-guess, x).mul_add(slope, guess) != x.sqrt()
        };
        assert!(count(misrounds) > 100);
    }

    #[test]
    fn a_reciprocal_that_is_one_step_short_is_misrounded() {
        let misrounds = |random: &mut Random| {
            let x = f64::from_bits(divisor_of_one(Format::DOUBLE, random));
            let guess = x.recip() * (1.0 + two_to(-49));
            (-x).mul_add(guess, 1.0).mul_add(guess, guess) != x.recip()
        };
        assert!(count(misrounds) > 100);
    }

    #[test]
    fn products_pass_a_tie_by_a_single_low_bit() {
        let is_just_past = |random: &mut Random| {
            let [a, b] = factors(Format::DOUBLE, random).map(f64::from_bits);
            let error = a.mul_add(b, -a * b).abs() / Format::DOUBLE.ulp(a * b);
            error < 0.5 && error > 0.5 - two_to(-24)
        };
        assert!(count(is_just_past) > 50);
    }

    #[test]
    fn shortcuts_through_double_are_misrounded() {
        let format = Format::of(crate::Type::Float);
        let by_reciprocal = |random: &mut Random| {
            let [a, b] = dividend_and_divisor(format, random).map(|bits| format.value(bits));
            (a * b.recip()) as f32 != a as f32 / b as f32
        };
        assert!(count(by_reciprocal) > 5);
        let is_rounded_to_halfway = |random: &mut Random| {
            let [a, b] = sides(format, random).map(|bits| format.value(bits));
            a.hypot(b).to_bits() % (1 << 29) == 1 << 28
        };
        assert!(count(is_rounded_to_halfway) > 5);
    }
}

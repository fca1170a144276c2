//! Operands on which a fused multiply-add is hard to round.

use super::Random;
use super::edges::FLOAT_MAGNITUDES;
use crate::float;
use crate::number::low_word;

const SIGN: u32 = 1 << 31;

/// `significand` with its leading one at 2^`exponent`, rounded if that is subnormal.
fn scaled(significand: u32, exponent: i32) -> u32 {
    let length = (u32::BITS - significand.leading_zeros()) as i32;
    float::round(&significand.into(), (exponent + 1 - length).into())
}

impl Random {
    fn significand(&mut self) -> u32 {
        let bits = if self.one_in(2) { self.hard(23) } else { self.bits(23) };
        low_word(&bits) as u32 | 1 << 23
    }

    fn sign(&mut self) -> u32 {
        if self.one_in(2) { SIGN } else { 0 }
    }

    /// Two factors whose product is near 2^`exponent`.
    fn factors(&mut self, [x, y]: [u32; 2], exponent: i32) -> [u32; 2] {
        let least = if self.one_in(8) { -149 } else { -126 };
        let first = self.between(least.max(exponent - 127).min(127), (exponent - least).clamp(least, 127));
        [scaled(x, first) | self.sign(), scaled(y, exponent - first) | self.sign()]
    }
}

pub fn hard_fma(random: &mut Random) -> [u32; 3] {
    let result = match random.below(4) {
        0 => random.between(-152, -120),
        1 if random.one_in(2) => random.between(124, 128),
        _ => random.between(-126, 127),
    };
    let any = [random.significand(), random.significand()];
    let addend = |random: &mut Random, exponent: i32| scaled(random.significand(), exponent) | random.sign();
    let ([a, b], c) = match random.below(6) {
        // The product is a hair from half of the addend's last place.
        0 => {
            let step = 1 + random.below(255) as u32;
            let just_under = [(1 << 23) + step, (1 << 24) - 2 * step];
            let just_over = [(1 << 12) + 1, (1 << 24) - (1 << 12) + 1];
            let pair = random.pick(&[just_under, just_over]);
            let exponent = result.max(-126) - 25 - random.between(0, 1);
            (random.factors(pair, exponent), addend(random, result))
        }
        // The product is a tie, which only a far smaller addend breaks.
        1 => {
            let pair = [(any[0] >> 11) | 1, (any[1] >> 12) | 1];
            let exponent = (result - random.between(24, 90)).max(-149);
            (random.factors(pair, result), addend(random, exponent))
        }
        // The addend cancels most of the product.
        2 => {
            let [a, b] = random.factors(any, result);
            ([a, b], (float::fma([a, b, 0]) ^ SIGN).wrapping_add_signed(random.between(-2, 2)))
        }
        _ => {
            let reach = random.pick(&[2, 26, 52]);
            let exponent = result + random.between(-reach, reach);
            (random.factors(any, exponent), addend(random, result))
        }
    };
    [a, b, c].map(|bits| if random.one_in(16) { random.pick(&FLOAT_MAGNITUDES) | random.sign() } else { bits })
}

//! Operands on which a fused multiply-add is hard to round. Code that rounds twice, or drops the low bits of the
//! product, is wrong only where `a * b + c` is very near a tie or cancels.

use super::Random;
use super::float_patterns::{BASIC_SPECIAL_VALUES, special_values};
use crate::float::{Format, Rounding};

struct FmaGenerator<'a> {
    format: Format,
    random: &'a mut Random,
}

impl FmaGenerator<'_> {
    /// `significand` with its leading one at 2^`exponent` and either sign, rounded if that is subnormal.
    fn scaled(&mut self, significand: u64, exponent: i32) -> u64 {
        let last = i64::from(exponent) - i64::from(significand.ilog2());
        self.format.rounded(self.random.one_in(2), significand.into(), last, Rounding::NearestEven)
    }

    fn significand(&mut self) -> u64 {
        self.random.fraction(self.format) | 1 << self.format.fraction_bits
    }

    fn addend(&mut self, exponent: i32) -> u64 {
        let significand = self.significand();
        self.scaled(significand, exponent)
    }

    /// Two factors whose product is near 2^`exponent`.
    fn factors(&mut self, [x, y]: [u64; 2], exponent: i32) -> [u64; 2] {
        let greatest = self.format.greatest_exponent();
        let least = if self.random.one_in(8) { self.format.finest_exponent() } else { self.format.least_exponent() };
        let first = self
            .random
            .between(least.max(exponent - greatest).min(greatest), (exponent - least).clamp(least, greatest));
        [self.scaled(x, first), self.scaled(y, exponent - first)]
    }

    fn operands(&mut self) -> ([u64; 2], u64) {
        let (format, bits) = (self.format, self.format.fraction_bits as i32 + 1);
        let [finest, least, greatest] = [format.finest_exponent(), format.least_exponent(), format.greatest_exponent()];
        let result = match self.random.below(4) {
            0 => self.random.between(finest - 3, least + 6),
            1 if self.random.one_in(2) => self.random.between(greatest - 3, greatest + 1),
            _ => self.random.between(least, greatest),
        };
        let any = [self.significand(), self.significand()];
        match self.random.below(6) {
            // The product is very nearly half an ulp of the addend.
            0 => {
                let (step, half) = (1 + self.random.below((1 << (bits / 3)) - 1) as u64, bits / 2);
                let just_under = [(1 << (bits - 1)) + step, (1 << bits) - 2 * step];
                let just_over = [(1 << half) + 1, (1 << (2 * half)) - (1 << half) + 1];
                let pair = self.random.pick(&[just_under, just_over]);
                let exponent = result.max(least) - bits - 1 - self.random.between(0, 1);
                (self.factors(pair, exponent), self.addend(result))
            }
            // The product is a tie, which only a far smaller addend breaks.
            1 => {
                let pair = [(any[0] >> ((bits - 1) / 2)) | 1, (any[1] >> (bits / 2)) | 1];
                let exponent = (result - self.random.between(bits, 4 * bits - 6)).max(finest);
                (self.factors(pair, result), self.addend(exponent))
            }
            // The addend cancels most of the product.
            2 => {
                let [a, b] = self.factors(any, result);
                let opposite = format.nearest(-format.value(a) * format.value(b));
                ([a, b], format.at_rank(format.rank(opposite) + i64::from(self.random.between(-2, 2))))
            }
            _ => {
                let spread = self.random.pick(&[2, bits + 2, 2 * bits + 4]);
                let exponent = result + self.random.between(-spread, spread);
                (self.factors(any, exponent), self.addend(result))
            }
        }
    }
}

pub fn hard_fma(format: Format, random: &mut Random) -> [u64; 3] {
    let ([a, b], c) = FmaGenerator { format, random }.operands();
    [a, b, c]
        .map(|bits| if random.one_in(16) { random.pick(&special_values(format)[..BASIC_SPECIAL_VALUES]) } else { bits })
}

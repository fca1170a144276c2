//! Divisors at which the reciprocal of the two leading words, in Möller and Granlund's division, is hard to correct.

use super::Random;
use crate::IBig;
use crate::number::{ones, power_of_two, wrapped};

/// A dividend and a divisor of up to `width` bits, which must be at least 128.
pub fn hard_division(width: usize, random: &mut Random) -> [IBig; 2] {
    let (is_tie, word) = (random.one_in(4), random.pick(&[32, 64, 64]));
    let leading = if is_tie { at_tie(word, random) } else { at_jump(word, random) };
    let further_bits = word * random.below(2) * random.below(width / word - 1);
    // A reciprocal that is one too large at a jump shows in the quotient of a power of two, and seldom in any other.
    let dividend = if is_tie { random.bits(width) } else { power_of_two((3 * word + further_bits).min(width) - 1) };
    [dividend, (leading << further_bits) + random.bits(further_bits)]
}

/// Two words whose reciprocal is nearly a whole number. Its last correction turns on the lower word only there, and is
/// needed most often by the least divisors.
fn at_jump(word: usize, random: &mut Random) -> IBig {
    let distance_bits = word - random.pick(&[0, 3, 5, 7]);
    ones(3 * word) / (ones(word + 1) - random.bits(distance_bits)) + random.below(2)
}

/// Two words at which the first correction compares the leading one with itself.
fn at_tie(word: usize, random: &mut Random) -> IBig {
    let high = power_of_two(word - 1) + random.bits(word - 2);
    let low = wrapped(&high + IBig::ONE + ones(2 * word) % &high, word);
    (high << word) + low
}

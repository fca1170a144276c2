//! How a probe's distance changes with one limb, and the value of that limb which gives a wanted distance.
//!
//! A word inside a product is ⌊α·x + β⌋ modulo 2^w, where x is one limb of a factor. The slope α is a word of the other
//! factor, and its fraction comes from the columns below. Steps of x that grow by 2^16 at a time each show more of that
//! fraction. Finding the x that hits a target is then a closest-vector problem in two dimensions, which Euclid's algorithm
//! solves. Carries between the terms of a sum can leave the answer a unit or two off, so it must be tried.

/// A step shows how far the estimate so far is off, which must be less than a word for the answer to mean anything.
const MAX_GROWTH_BITS: u32 = 16;

/// A measured distance may be this far from the line, through the rounding of the terms in it.
const NOISE: i128 = 4;

/// The steps by which a limb of this range is moved, as powers of two.
pub fn step_exponents(least: i128, greatest: i128) -> Vec<u32> {
    let top = (greatest - least + 1).ilog2() - 1;
    let intervals = top.div_ceil(MAX_GROWTH_BITS).max(2).min(top);
    (0..=intervals).map(|at| top * at / intervals.max(1)).collect()
}

/// A change of the distance for each unit of the limb. It is a fraction of 2^w, scaled to 2^128.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    scaled: i128,
    bits: u32,
}

impl Slope {
    /// `changes` are those of a distance of so many `bits`, each for a step of 2 to the power beside it.
    /// `None` if they are not linear, or are all zero.
    pub fn fit(bits: u32, changes: impl IntoIterator<Item = (u32, u64)>) -> Option<Self> {
        let (unit, mut scaled, mut last) = (128 - bits, 0_i128, None);
        for (exponent, change) in changes {
            let error = (i128::from(change) << unit).wrapping_sub(scaled << exponent);
            let allowed = last.map(|last: u32| NOISE << (exponent - last));
            if allowed.is_some_and(|allowed| (error >> unit).abs() > allowed) {
                return None;
            }
            (scaled, last) = (scaled.wrapping_add(error >> exponent), Some(exponent));
        }
        (scaled != 0).then_some(Self { scaled, bits })
    }

    /// A step of the limb, from `least` to `greatest`, that changes the distance by about `change`.
    pub fn step_for(self, change: u64, least: i128, greatest: i128) -> Option<i128> {
        [0, least.midpoint(greatest)].into_iter().find_map(|start| self.step_from(start, change, least, greatest))
    }

    /// Each pair is a step and the change that it makes. Euclid's algorithm gives ever longer steps for ever smaller changes,
    /// and each in turn takes as much of the error as it can.
    fn step_from(self, mut step: i128, change: u64, least: i128, greatest: i128) -> Option<i128> {
        let unit = 1_i128 << (128 - self.bits).min(126);
        let mut error = (i128::from(change) << (128 - self.bits)).wrapping_sub(self.scaled.wrapping_mul(step));
        let first_wrap = (u128::MAX / self.scaled.unsigned_abs()).min(i128::MAX as u128) as i128;
        let (mut pair, mut next) = ((1_i128, self.scaled), (first_wrap, self.scaled.wrapping_mul(first_wrap)));
        while error.unsigned_abs() >= unit as u128 / 2
            && pair.0 != 0
            && pair.1 != 0
            && (least - greatest..=greatest - least).contains(&pair.0)
        {
            let (size, effect) = if pair.0 < 0 { (-pair.0, pair.1.wrapping_neg()) } else { pair };
            let times = nearest_quotient(error, effect).clamp(-((step - least) / size), (greatest - step) / size);
            (step, error) = (step + times * size, error.wrapping_sub(times.wrapping_mul(effect)));

            let times = pair.1.checked_div(next.1).unwrap_or(0);
            (pair, next) = (
                next,
                (pair.0.saturating_sub(times.saturating_mul(next.0)), pair.1.wrapping_sub(times.wrapping_mul(next.1))),
            );
        }
        (error.unsigned_abs() <= unit as u128).then_some(step)
    }
}

fn nearest_quotient(dividend: i128, divisor: i128) -> i128 {
    let (quotient, rest) = (dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor));
    let is_past_half = rest.unsigned_abs() > divisor.unsigned_abs() / 2;
    quotient.saturating_add(if is_past_half { rest.signum() * divisor.signum() } else { 0 })
}

#[cfg(test)]
mod tests {
    use clarith_arith::operands::Random;

    use super::*;

    /// How many of 400 tries make the middle word of a product of `bits` by twice `bits` all ones.
    fn hits(bits: u32) -> usize {
        let (mut random, mask) = (Random::new(1, "slopes"), u64::MAX >> (64 - bits));
        let is_hit = |_: &u32| {
            let [low, high, rest, start] = [(); 4].map(|()| random.word() & mask);
            let word = |x: i128| {
                let carried = ((u128::from(low) * x as u128) >> bits) as u64;
                high.wrapping_mul(x as u64).wrapping_add(carried).wrapping_add(rest) & mask
            };
            let start = i128::from(start >> 1);
            let change = |exponent: u32| (exponent, word(start + (1 << exponent)).wrapping_sub(word(start)));
            let slope = Slope::fit(bits, step_exponents(0, mask.into()).into_iter().map(change)).unwrap();
            let step = slope.step_for(mask - word(start), -start, i128::from(mask) - start);
            step.is_some_and(|step| word(start + step) == mask)
        };
        (0..400).filter(is_hit).count()
    }

    #[test]
    fn a_word_of_a_product_is_steered_to_all_ones_in_a_fair_share_of_tries() {
        assert!(hits(32) > 120 && hits(64) > 120, "{} {}", hits(32), hits(64));
    }

    #[test]
    fn any_slope_gives_a_step_within_the_limb_or_none() {
        let mut random = Random::new(1, "extremes");
        for _ in 0..100_000 {
            let [high, low, change, start] = [(); 4].map(|()| random.word() >> random.pick(&[0, 0, 31, 60, 63]));
            let scaled = ((i128::from(high) << 64 | i128::from(low)) << random.pick(&[0, 0, 64, 127]))
                .wrapping_mul(random.pick(&[1, -1]));
            let (least, greatest) = (-i128::from(start), i128::from(u64::MAX - start));
            let slope = Slope { scaled: if scaled == 0 { 1 } else { scaled }, bits: random.pick(&[1, 8, 32, 64]) };
            assert!(slope.step_for(change, least, greatest).is_none_or(|step| (least..=greatest).contains(&step)));
        }
    }

    #[test]
    fn a_square_is_not_taken_for_a_line() {
        let square = |x: u64| ((x * x) >> 32) + ((x * x * 0x9e37) >> 7);
        let change = |exponent: u32| (exponent, square(1000 + (1 << exponent)).wrapping_sub(square(1000)));
        assert!(Slope::fit(32, [0, 10, 20].map(change)).is_none());
    }
}

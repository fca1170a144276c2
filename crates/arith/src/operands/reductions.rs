//! Factors that make the intermediate values of a modular multiplication hard.
//!
//! A carry is lost where a limb of a partial sum, or of a *row* (one digit times the other factor), is all ones.
//! Patterned factors leave those limbs as good as random. So the intermediate value is chosen first, and the factors
//! are solved for. Code may reduce by Montgomery's or Barrett's method, or by folding the high half into the low one,
//! and each method has values of its own.

use super::Random;
use super::congruences::{least_multiplier, least_solution};
use super::reduction_rows::LateRow;

use crate::number::{self, BitTest, SquareRoot, inverse, ones, power_of_two, residue, wrapped};
use crate::{IBig, Prime, Spec};

/// Few attempts give a product of the right length that is near a tie.
const TIE_ATTEMPTS: usize = 128;

pub struct Reduction<'a> {
    /// Above zero.
    pub modulus: &'a IBig,
    pub width: usize,
    /// The product is divided by 2^`width`.
    pub is_montgomery: bool,
}

/// The spec's own modulus. Without one, a prime that the formula takes a remainder by, or that bounds all the operands of a function.
pub fn likely_modulus(spec: &Spec) -> Option<IBig> {
    let remainders =
        spec.formula.operations().filter(|(operation, _)| operation.name == "mod" && !operation.ty.is_float());
    let divisors = remainders.filter_map(|(_, nodes)| Some(nodes[1].constant_value()?.number()));
    let inputs = &spec.signature.inputs;
    let bound = inputs.first().and_then(|first| first.bound());
    let bound = bound.filter(|_| spec.formula.is_call() && inputs.iter().all(|input| input.bound() == bound));
    let is_large_prime = |number: &IBig| *number > IBig::from(u8::MAX) && Prime::new(number).is_some();
    spec.contract.modulus.clone().or_else(|| divisors.chain(bound.cloned()).find(is_large_prime))
}

/// What the product of the two factors should be.
enum ProductGoal {
    /// Congruent to this, modulo the modulus.
    Residue(IBig),
    /// Congruent to this, modulo 2^`width`.
    LowHalf(IBig),
    /// As near to this as possible, which fixes the high half.
    Magnitude(IBig),
}

impl Reduction<'_> {
    fn product_goal(&self, random: &mut Random) -> ProductGoal {
        let (modulus, length) = (self.modulus, self.modulus.bit_len());
        let radix = power_of_two(if self.is_montgomery { self.width } else { 0 });
        // Code whose factors are not in Montgomery's form seldom uses his reduction.
        let digit_chances = if self.is_montgomery { 2 } else { 8 };
        if random.one_in(digit_chances) {
            // Montgomery's quotient q makes a * b + q * m a multiple of the radix, digit by digit.
            let quotient = match random.one_in(3) {
                true => random.patterned(self.width),
                false => random.digits_with_hard_row(modulus, self.width),
            };
            return ProductGoal::LowHalf(-quotient * modulus);
        }
        match random.below(8) {
            0 => ProductGoal::LowHalf(random.patterned(self.width)),
            1 => ProductGoal::Magnitude(random.patterned(2 * length)),
            // This makes Barrett's quotient hard, and so also its product with the modulus.
            2 => ProductGoal::Magnitude(random.residue(modulus) * modulus + random.residue(modulus)),
            3 if random.one_in(2) => ProductGoal::Magnitude(self.with_long_carry_in_fold(modulus, random)),
            // This makes the product of the high half and the folded constant patterned.
            3 => {
                let (split, fold) = self.any_fold(random);
                ProductGoal::Magnitude(
                    ((random.patterned(length + fold.bit_len()) / fold) << split) + random.patterned(split),
                )
            }
            // A result near 0 or the modulus tests the final conditional subtraction.
            _ => ProductGoal::Residue(random.residue(modulus) * radix % modulus),
        }
    }

    /// A bit at which code may split a product, and the constant by which it then multiplies the high half.
    fn any_fold(&self, random: &mut Random) -> (usize, IBig) {
        let split = random.pick(&[self.modulus.bit_len(), self.width]);
        (split, (power_of_two(split) % self.modulus).max(IBig::ONE))
    }

    /// A product by a factor of up to this size, whose high half times the folded constant ends in a long run of ones.
    /// Adding the low half then carries all the way through that run.
    fn with_long_carry_in_fold(&self, factor: &IBig, random: &mut Random) -> IBig {
        let (split, fold) = self.any_fold(random);
        let folded = ((random.bits(2 * self.width) % self.modulus * factor) >> split) * &fold;
        let run = random.below(folded.bit_len());
        (((folded >> run << run) / fold) << split) + random.bits(split)
    }

    /// The other factor for a `constant` one.
    pub fn factor_for(&self, constant: &IBig, random: &mut Random) -> IBig {
        let radix = power_of_two(if self.is_montgomery { self.width } else { 0 });
        let (modulus, stored) = (self.modulus, residue(&(constant * radix), self.modulus).max(IBig::ONE));
        let goal = match random.one_in(4) {
            true => ProductGoal::Magnitude(self.with_long_carry_in_fold(&stored, random)),
            false => self.product_goal(random),
        };
        match goal {
            ProductGoal::Residue(product) => product * inverse(&stored, modulus) % modulus,
            ProductGoal::LowHalf(product) => {
                self.truncated_below_modulus(product * inverse(&stored, &power_of_two(self.width)))
            }
            ProductGoal::Magnitude(product) => (product / stored + random.below(2)) % modulus,
        }
    }

    fn any_factor(&self, random: &mut Random) -> IBig {
        if random.one_in(3) { random.bits(self.width) % self.modulus } else { random.residue(self.modulus) }
    }

    pub fn factors(&self, random: &mut Random) -> [IBig; 2] {
        if self.is_montgomery
            && random.one_in(32)
            && let Some(factors) = self.with_carry_through_row(false, random)
        {
            return factors;
        }
        let (modulus, a) = (self.modulus, self.any_factor(random));
        match random.below(10) {
            0 if self.is_montgomery && random.one_in(32) => return self.with_greatest_sum(random),
            0 | 3 if !self.is_montgomery && modulus.bit_len() <= 64 && !random.one_in(4) => {
                let exact_tie = random.one_in(8).then(|| self.with_exact_tie(random)).flatten();
                return exact_tie.unwrap_or_else(|| self.with_small_residue_and_hard_bits(random));
            }
            4 if !self.is_montgomery && modulus.bit_len() <= 64 && random.one_in(2) => {
                return self.with_hard_shoup_quotient(random);
            }
            0 => return [a, random.residue(modulus)],
            1 => return [a.clone(), random.digits_with_hard_row(&a, self.width)],
            2 if self.is_montgomery => return self.with_hard_partial_sum(random),
            3 | 4 => return random.factors_with_like_limbs(self.width).map(|it| self.truncated_below_modulus(it)),
            5 if self.is_montgomery && random.one_in(2) => return self.with_greatest_partial_sum(random),
            5 if !self.is_montgomery && random.one_in(2) => return self.just_below_modulus(random),
            2 if !self.is_montgomery && random.one_in(2) => return self.with_most_dropped(random),
            2 if !self.is_montgomery => return self.with_worst_quotient_estimate(random),
            _ => {}
        }
        match self.product_goal(random) {
            ProductGoal::Residue(product) => [product * inverse(&a, modulus) % modulus, a],
            ProductGoal::LowHalf(product) => {
                let a = a | IBig::ONE;
                [self.truncated_below_modulus(product * inverse(&a, &power_of_two(self.width))), a]
            }
            ProductGoal::Magnitude(product) => {
                // The other factor must stay below the modulus too.
                let least: IBig = &product / modulus + 1;
                let a = &least + residue(&a, &(modulus - &least).max(IBig::ONE));
                [product / &a + random.below(2), a]
            }
        }
    }

    /// Factors m - x and m - y. Their product has the largest high half, and so needs the most folding. It reduces to x
    /// y, which is made patterned.
    fn just_below_modulus(&self, random: &mut Random) -> [IBig; 2] {
        let length = random.length(self.modulus.bit_len());
        let product = if random.one_in(2) { power_of_two(length) } else { random.patterned(length) };
        let distance = random.patterned(length.div_ceil(2)).max(IBig::ONE);
        [product / &distance + random.below(2), distance].map(|it| residue(&-it, self.modulus))
    }

    /// Large factors whose product is close to a multiple of the modulus, and has low bits as good as random. An estimate
    /// of the quotient, Barrett's or a float's, errs most on a large product, and is then off by one more than usual.
    fn with_worst_quotient_estimate(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, length) = (self.modulus, self.modulus.bit_len());
        let closeness = (length / 4).min(8 + random.below(16));
        let (distance, near) = (random.bits(length - closeness / 2), (modulus >> closeness).max(IBig::ONE));
        let (least, greatest) = if random.one_in(3) { (modulus - near, modulus - 1) } else { (IBig::ONE, near) };
        let other = least_multiplier(&distance, modulus, &least.max(IBig::ONE), &greatest).unwrap_or(IBig::ONE);
        [distance, other].map(|it| residue(&-it, modulus))
    }

    /// Factors just below the modulus, whose product is small modulo it and ends in nearly all ones. Barrett's estimate of
    /// the quotient drops those bits. Under some moduli it is off by two only if they are worth almost a whole unit.
    fn with_most_dropped(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, length) = (self.modulus, self.modulus.bit_len());
        let limb = random.limb_width(self.width);
        let dropped = random.pick(&[length - 1, length - 1, length, (length - 1) / limb * limb]);
        let (radix, near) = (power_of_two(dropped), power_of_two(dropped - random.below(dropped / 2 + 1)));
        let distance_bits = random.below(length / 4 + 1);
        let factor = residue(&(-random.bits(distance_bits) - 1), modulus);
        // factor * (m - other) is then just below a multiple of the radix.
        let start = &factor * modulus % &radix;
        let other = least_multiplier(&factor, &radix, &(&start + 1), &(start + near).min(&radix - 1));
        [residue(&-other.unwrap_or(IBig::ONE), modulus), factor]
    }

    /// Shoup's product keeps the quotient of one factor times 2^32 or 2^64. If that is nearly an integer, a rounding can put it
    /// off by one, which shows only where the product is near a multiple of the modulus too.
    fn with_hard_shoup_quotient(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, length) = (self.modulus, self.modulus.bit_len());
        let radix = power_of_two(if length <= 32 && !random.one_in(4) { 32 } else { 64 });
        let [distance, product] = [length / 2, length / 8].map(|most| {
            let bits = random.below(most + 1);
            (random.bits(bits) + 1) * random.pick(&[-1, -1, 1])
        });
        let kept = residue(&(distance * inverse(&radix, modulus)), modulus);
        let mut factors = [residue(&(product * inverse(&kept, modulus)), modulus), kept];
        factors.rotate_left(random.below(2));
        factors
    }

    /// That of the float in which code would estimate a quotient.
    fn float_precision(&self) -> usize {
        (if self.modulus.bit_len() > 26 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS }) as usize
    }

    /// Factors whose product is exactly halfway between two floats, and has a tiny residue. Under a modulus just below a
    /// power of two, only these make a float's quotient too small. One factor brings most of the trailing zeros.
    fn with_exact_tie(&self, random: &mut Random) -> Option<[IBig; 2]> {
        let (modulus, length, precision) = (self.modulus, self.modulus.bit_len(), self.float_precision());
        let attempt = |_| {
            let digits = (precision + 1).saturating_sub(length) + random.below(9);
            let a = (random.bits(digits) | IBig::ONE) << length.checked_sub(digits)?;
            let b: IBig = inverse(&a, modulus) * random.pick(&[1, 1, 2, 3]) % modulus;
            let product = &a * &b;
            (a < *modulus && product.bit_len() - product.trailing_zeros()? == precision + 1).then_some([a, b])
        };
        (0..TIE_ATTEMPTS).find_map(attempt)
    }

    /// Factors of one word, whose product is close to a multiple of the modulus while its low bits are hard too. They
    /// are nearly all ones or zeros, or else halfway between two floats. A lost carry or a rounding in the estimate of
    /// the quotient shows only if both hold. The two conditions share the bits of a factor between them.
    fn with_small_residue_and_hard_bits(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, length) = (self.modulus, self.modulus.bit_len());
        let precision = self.float_precision();
        let (residue_bits, sign, bits, is_tie, extra_bits) = if random.one_in(2) {
            // Barrett's reciprocal of two words falls short only on residues below this.
            let reach = (power_of_two(2 * self.width) % modulus * modulus.pow(2)) >> (2 * self.width);
            (reach.bit_len().saturating_sub(2 + random.below(2)).min(length), 1, length, false, 3 + random.below(4))
        } else {
            let ulp_bits = (2 * length).saturating_sub(precision + random.below(3));
            let (bits, is_tie) =
                random.pick(&[(ulp_bits, true), (ulp_bits, true), (length - 1, false), (self.width, false)]);
            // A float's estimate that barely errs needs the residue to be as small as the distance from the tie.
            let balanced = (bits / 2).saturating_sub(random.below(3)).min(length);
            let any = length / 4 + random.below(length / 2 + 1);
            (if is_tie && !random.one_in(4) { balanced } else { any }, random.pick(&[1, 1, 1, -1]), bits, is_tie, 2)
        };
        // Each extra bit of closeness halves the chance of an attempt.
        let (radix, window) = (power_of_two(bits), power_of_two(bits.saturating_sub(residue_bits + extra_bits)));
        let start = (&radix >> 1) * u8::from(is_tie) - &window * random.pick(&[1, 1, 1, 1, 1, 0]);
        let attempt = |_| {
            // The product of `a` and any multiple of `unit` reduces to that multiplier, or to its negative.
            let unit = random.bits(length - residue_bits) | IBig::ONE;
            let a = residue(&(inverse(&unit, modulus) * sign), modulus);
            let step = &a * &unit;
            let b: IBig = unit * (least_solution(&step, &(&step - &start), &radix, &window)? + 1);
            // A float's ties lie elsewhere in a product of another length.
            (b < *modulus && (!is_tie || (&a * &b).bit_len() == precision + bits)).then_some([a, b])
        };
        let attempts = if is_tie { TIE_ATTEMPTS } else { 1 << extra_bits };
        (0..attempts).find_map(attempt).unwrap_or_else(|| self.with_worst_quotient_estimate(random))
    }

    /// Factors m - x and m - y, for which Montgomery's quotient is nearly all ones. The sum before the last subtraction
    /// is then as large as it can be. It falls short of its bound by about (m + x y / m) modulo the radix, provided that
    /// this exceeds x + y.
    fn with_greatest_sum(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, radix) = (self.modulus, power_of_two(self.width));
        let (reciprocal, window) = (inverse(modulus, &radix), (self.width / 2 + 4).saturating_sub(random.below(16)));
        let product = least_solution(&reciprocal, modulus, &radix, &power_of_two(window)).unwrap_or_default();
        let shortfall = wrapped(modulus + &product * reciprocal, self.width);
        let x = IBig::from(balanced_divisor(&product, &shortfall).unwrap_or(1));
        [product / &x, x].map(|it| residue(&-it, modulus))
    }

    /// After the first digits of `b`, Montgomery's running sum is congruent to `a` times those digits, divided by their
    /// radix. This solves for the `a` that makes the sum a hard residue.
    fn with_hard_partial_sum(&self, random: &mut Random) -> [IBig; 2] {
        let (modulus, limb) = (self.modulus, random.limb_width(self.width));
        let processed_bits = limb * (1 + random.below(self.width / limb));
        let b = self.any_factor(random);
        let sum = random.residue(modulus);
        [(sum << processed_bits) * inverse(&wrapped(b.clone(), processed_bits), modulus) % modulus, b]
    }

    /// The running sum nears twice the modulus while the digits of `b` and of the quotient are all ones.
    fn with_greatest_partial_sum(&self, random: &mut Random) -> [IBig; 2] {
        let processed_bits = random.length(self.modulus.bit_len()).min(self.modulus.bit_len() - 1);
        let a = self.modulus - wrapped(self.modulus * 2, processed_bits);
        [a % self.modulus, self.truncated_below_modulus(random.patterned(self.width) | ones(processed_bits))]
    }

    /// The operand of a squaring, whose square meets a [`ProductGoal`].
    pub fn root(&self, random: &mut Random) -> IBig {
        if self.is_montgomery
            && random.one_in(32)
            && let Some([root, _]) = self.with_carry_through_row(true, random)
        {
            return root;
        }
        match self.product_goal(random) {
            // A root is slow to find, so it is seldom taken.
            ProductGoal::Residue(square) if random.one_in(16) => {
                // A fold's last carry is set only where the result is below a few times the folded constant.
                let small_bits = 1 + random.below(12);
                let square = if random.one_in(3) { square } else { random.bits(small_bits) };
                let mut roots = (0..4).filter_map(|step| Prime::assumed(self.modulus).square_root(&(&square + step)));
                let root = roots.next().unwrap_or(square);
                residue(&if random.one_in(2) { root } else { -root }, self.modulus)
            }
            ProductGoal::Residue(_) if !self.is_montgomery && random.one_in(32) => self.root_with_most_dropped(random),
            ProductGoal::Residue(_) => self.any_factor(random),
            ProductGoal::LowHalf(square) => self.truncated_below_modulus(self.root_modulo_radix(square)),
            ProductGoal::Magnitude(square) => IBig::from(square.sqrt()) + random.below(2),
        }
    }

    fn with_carry_through_row(&self, is_square: bool, random: &mut Random) -> Option<[IBig; 2]> {
        LateRow::any(self.modulus, self.width, random)?.factors(is_square, random)
    }

    /// As [`Self::with_most_dropped`], for a square. That of m - x is m² - 2 m x, but for an x² that is too small to matter.
    fn root_with_most_dropped(&self, random: &mut Random) -> IBig {
        let (modulus, dropped) = (self.modulus, self.modulus.bit_len() - random.below(2));
        let (radix, near) = (power_of_two(dropped), power_of_two(dropped - random.below(dropped / 3 + 1)));
        let (step, start) = (modulus * 2 % &radix, modulus * modulus % &radix);
        let distance = least_multiplier(&step, &radix, &(&start + 1), &(start + near).min(&radix - 1));
        residue(&-distance.unwrap_or(IBig::ONE), modulus)
    }

    /// A square root modulo 2^`width`, by Newton's method. An odd number has one only if it is 1 modulo 8, so a small
    /// multiple of the modulus is first subtracted from `square`.
    fn root_modulo_radix(&self, square: IBig) -> IBig {
        // That changes only the lowest digit of Montgomery's quotient.
        let mut candidates = (0..8).map(|step| wrapped(&square - self.modulus * step, self.width + 1));
        let square = candidates.find(|it| number::low_word(it) % 8 == 1).unwrap_or(IBig::ONE);
        let step = |root: IBig, _| wrapped((&root * (IBig::from(3) - &square * root.pow(2))) >> 1, self.width + 16);
        (0..self.width.ilog2() + 2).fold(IBig::ONE, step) * square
    }

    fn truncated_below_modulus(&self, number: IBig) -> IBig {
        match wrapped(number, self.width) {
            number if number < *self.modulus => number,
            number => wrapped(number, self.modulus.bit_len() - 1),
        }
    }
}

/// A divisor of a small `product` whose cofactor is below `limit`. Only the first few that could be are tried.
fn balanced_divisor(product: &IBig, limit: &IBig) -> Option<u64> {
    let (product, limit) = (u64::try_from(product).ok()?, u64::try_from(limit).ok()?);
    let least = product.checked_div(limit)? + 1;
    (least..=product.isqrt().min(least.saturating_mul(2))).find(|divisor| product % divisor == 0)
}

impl Random {
    /// A number with digits whose products with `factor` each have a limb of nearly all ones or zeros.
    pub(super) fn digits_with_hard_row(&mut self, factor: &IBig, width: usize) -> IBig {
        const HARD_DIGITS: usize = 3;
        let limb = if width > 64 { self.pick(&[32, 32, 64, 26, 29, 51, 52]) } else { self.limb_width(width) };
        let mut digits = self.bits(width);
        for _ in 0..HARD_DIGITS {
            let place = limb * self.below(factor.bit_len().div_ceil(limb));
            let wanted = self.pick(&[ones(limb), ones(limb), ones(limb) - 1, IBig::ZERO, IBig::ONE]);
            let (least, greatest) = ((&wanted << place).max(IBig::ONE), (wanted << place) + ones(place));
            let digit = least_multiplier(factor, &power_of_two(place + limb), &least, &greatest);
            let digit = digit.filter(|digit| digit.bit_len() <= limb).unwrap_or_else(|| ones(limb));
            let at = limb * self.below(width / limb);
            digits = digits & !(ones(limb) << at) | digit << at;
        }
        digits
    }
}

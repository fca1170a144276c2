//! Operands for functions of floats: where their formats, and the functions themselves, change behaviour.

use super::{Random, halfway, hard_fma};
use crate::expr::{Condition, Term};
use crate::float::{self, FastMath, Format, Real, Rounding, two_to};
use crate::number::{low_word, power_of_two};
use crate::ops::Strategy;
use crate::{IBig, Input, Signature, Spec};

/// How many changes in a function's behaviour are looked for. A sine has no end of them.
const MAX_LANDMARKS: usize = 48;

/// With both signs, simplest first.
pub fn special_values(format: Format) -> Vec<u64> {
    let (epsilon, least_normal) = (format.epsilon(), format.least_normal());
    let mut sizes = vec![0.0, 1.0, 0.5, 2.0, 1.0 + epsilon, 1.0 - epsilon / 2.0, format.value(1)];
    sizes.extend([least_normal * (1.0 - epsilon), least_normal, format.greatest(), f64::INFINITY, f64::NAN]);
    sizes.extend([3.0, 1.5, 2.5, 0.25, 4.0, 0.5 - epsilon / 4.0, 10.0, 0.1]);
    // The greatest tie, and the greatest odd integer.
    sizes.extend([1.0 / epsilon - 0.5, 1.0 / epsilon + 1.0, 2.0 / epsilon - 1.0, 2.0 / epsilon]);
    sizes.extend([std::f64::consts::FRAC_PI_2, std::f64::consts::PI, least_normal.sqrt(), format.greatest().sqrt()]);
    sizes.into_iter().map(|size| format.nearest(size)).flat_map(|bits| [bits, bits | format.sign()]).collect()
}

/// A carry out of a full payload changes the exponent, and cutting off a small one leaves an infinity.
fn nans_with_payloads(format: Format) -> impl Iterator<Item = u64> {
    let payloads = [format.sign() - 1, format.infinity() + 1, format.nan() - 1, format.nan() + 1];
    payloads.into_iter().flat_map(move |bits| [bits, bits | format.sign()])
}

/// The bits of each binade's first number and of the one before it, from 1 outward.
fn binade_ends(format: Format) -> impl Iterator<Item = u64> {
    let exponents = (0..=-format.finest_exponent()).flat_map(|distance| [distance, -distance - 1]);
    let exponents = exponents.filter(move |it| (format.finest_exponent()..=format.greatest_exponent()).contains(it));
    let firsts = exponents.map(move |exponent| format.nearest(two_to(exponent)));
    firsts.flat_map(|first| [first, first - 1]).flat_map(move |bits| [bits, bits | format.sign()])
}

/// A number of this binade that is next to a multiple of π/2, by the continued fraction of their ratio.
fn hard_angle(format: Format, exponent: i32) -> u64 {
    const POINT: usize = 160;
    let last = exponent - format.fraction_bits as i32;
    let ratio = float::pi(1400).recip().scaled(last + 1);
    let (mut high, mut low) = (power_of_two(POINT), (&ratio - ratio.floor()).scaled(POINT).to_integer());
    let (mut earlier, mut denominator) = (IBig::ZERO, IBig::ONE);
    while !low.is_zero() {
        let next = &high / &low * &denominator + earlier;
        if next >= power_of_two(format.fraction_bits as usize + 1) {
            break;
        }
        (earlier, denominator) = (denominator, next);
        (high, low) = (low.clone(), high % low);
    }
    Real::from_integer(denominator, 64).scaled(last).to_bits(format, Rounding::NearestEven)
}

impl Random {
    pub(super) fn fraction(&mut self, format: Format) -> u64 {
        let width = format.fraction_bits as usize;
        low_word(&if self.one_in(2) { self.patterned(width) } else { self.bits(width) })
    }

    fn nan(&mut self, format: Format) -> u64 {
        format.sign_if(self.one_in(2)) | format.infinity() | self.fraction(format).max(1)
    }

    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        (self.word() >> 11) as f64 * two_to(-53)
    }

    /// Of either sign, in one of these binades.
    fn sized(&mut self, least: i32, greatest: i32) -> f64 {
        let size = (1.0 + self.share()) * two_to(self.between(least, greatest).clamp(-1074, 1023));
        if self.one_in(2) { -size } else { size }
    }

    /// Mostly itself or a neighbour, and sometimes any number of ulps away.
    fn near(&mut self, format: Format, bits: u64) -> u64 {
        let reach = if self.one_in(3) { self.below(format.fraction_bits as usize + 1) } else { self.below(3) };
        let step = (self.word() % (1 << reach)) as i64;
        format.at_rank(format.rank(bits).saturating_add(if self.one_in(2) { -step } else { step }))
    }

    /// Bits whose last few are a half, or next to one, so that cutting them off is a tie.
    fn tie(&mut self, width: usize) -> u64 {
        let (cut, bits) = (self.below(width), self.word() >> (64 - width));
        ((bits >> cut | 1) << cut).wrapping_add_signed(self.between(-1, 1).into()) & (u64::MAX >> (64 - width))
    }
}

#[derive(Clone)]
pub struct FloatSource {
    strategies: Vec<Strategy>,
    /// Where the function or the condition changes: zeros, poles, overflow, the ends of a domain.
    landmarks: Vec<f64>,
    /// The numbers that the condition compares with, in order.
    bounds: Vec<f64>,
    /// Whether the integers are to be rounded, and are no exponents.
    converts_integers: bool,
}

impl FloatSource {
    pub fn of(spec: &Spec) -> Option<Self> {
        let mut bounds = Vec::from_iter(spec.contract.condition.iter().flat_map(Condition::float_bounds));
        bounds.extend(Vec::from_iter(bounds.iter().map(|bound| -bound)));
        bounds.sort_by(f64::total_cmp);
        let constants = spec.formula.nodes().filter_map(|node| match &node.term {
            Term::Constant(value) if value.ty.is_float() => Some(float::widen(value.ty, value.word())),
            _ => None,
        });
        let mut strategies = Vec::from_iter(spec.formula.operations().map(|(operation, _)| operation.strategy));
        // `a * b + c` has the hard cases of an `fma`, and the root of a sum those of a length.
        strategies.extend(
            (strategies.contains(&Strategy::Sum) && strategies.contains(&Strategy::Product))
                .then_some(Strategy::Rounding),
        );
        strategies.extend(
            (strategies.contains(&Strategy::Sum) && strategies.contains(&Strategy::Root)).then_some(Strategy::Length),
        );
        let landmarks = bounds.iter().copied().chain(constants).chain(changes(spec)).collect();
        let converts_integers = !spec.formula.ty.is_float();
        spec.formula.nodes().any(|node| node.ty.is_float()).then_some(Self {
            strategies,
            landmarks,
            bounds,
            converts_integers,
        })
    }

    /// The bits of at most `limit`, simplest first.
    pub fn edges(&self, format: Format, limit: usize) -> Vec<u64> {
        let around =
            |&landmark: &f64| [0, -1, 1].map(|step| format.at_rank(format.rank(format.nearest(landmark)) + step));
        let mut edges = special_values(format);
        let later = edges.split_off(24);
        edges.extend(self.bounds.iter().flat_map(around).chain(nans_with_payloads(format)).chain(later));
        edges.extend(self.landmarks.iter().flat_map(around));
        let mut seen = std::collections::HashSet::new();
        edges.into_iter().chain(binade_ends(format)).filter(|&bits| seen.insert(bits)).take(limit).collect()
    }

    /// Sets the bits of the inputs that it has a choice for.
    pub fn aim(&self, signature: &Signature, aimed: &mut [Option<IBig>], random: &mut Random) {
        let strategy = self.strategies.get(random.below(self.strategies.len())).copied().unwrap_or(Strategy::Bits);
        let mut inputs = Vec::from_iter(signature.inputs.iter().zip(aimed));
        inputs.sort_by_key(|(input, _)| input.name);
        let format = Format::of(inputs[0].0.ty);
        let hard_to_round = match strategy {
            _ if inputs.iter().any(|(it, _)| it.ty != inputs[0].0.ty) => Vec::new(),
            Strategy::Rounding => hard_fma(format, random).into(),
            Strategy::Root if random.one_in(4) => vec![halfway::radicand(format, random)],
            Strategy::Quotient if random.one_in(4) => halfway::dividend_and_divisor(format, random).into(),
            Strategy::Length if random.one_in(4) => halfway::sides(format, random).into(),
            _ => Vec::new(),
        };
        let mut earlier: Vec<f64> = Vec::new();
        for (position, (input, aimed)) in inputs.into_iter().enumerate() {
            let bits = match (input.fixed(), input.ty.is_float(), earlier.is_empty() || random.one_in(4)) {
                (Some(bits), ..) => Some(low_word(bits)),
                (_, false, _) => self.integer(input, strategy, earlier.first().copied(), format, random),
                _ if position < hard_to_round.len() => Some(hard_to_round[position]),
                (_, true, true) => Some(self.alone(Format::of(input.ty), strategy, random)),
                (_, true, false) => Some(related(Format::of(input.ty), strategy, &earlier, random)),
            };
            earlier.extend(bits.filter(|_| input.ty.is_float()).map(|bits| float::widen(input.ty, bits)));
            *aimed = bits.map(IBig::from);
        }
    }

    fn alone(&self, format: Format, strategy: Strategy, random: &mut Random) -> u64 {
        let (precision, greatest) = (format.fraction_bits as i32 + 1, format.greatest_exponent());
        let centre = match (random.below(16), strategy) {
            (0..6, _) if !self.bounds.is_empty() => return self.between_bounds(format, random),
            (0..3, _) => return format.nearest(random.sized(-2, 3)),
            (3..5, _) => return format.nearest(random.sized(-precision - 2, 10)),
            (5, _) => return format.nearest(random.sized(format.finest_exponent(), format.least_exponent() + 2)),
            (6 | 7, _) => {
                // A float's ties and limits as it is narrowed, or made whole.
                let (least, most) =
                    random.pick(&[(-26, 17), (-2, 65), (-151, -124), (125, 128), (-greatest, greatest)]);
                let fraction =
                    if random.one_in(3) { random.fraction(format) } else { random.tie(format.fraction_bits as usize) };
                let binade = random.sized(least, most);
                return format.nearest(
                    (1.0 + fraction as f64 * format.epsilon())
                        * Format::DOUBLE.ulp(binade)
                        * two_to(52)
                        * binade.signum(),
                );
            }
            (8 | 9, Strategy::Angle) => (random.sized(0, precision).round()) * std::f64::consts::FRAC_PI_2,
            (10, Strategy::Angle) => {
                format.value(hard_angle(format, random.between(1, greatest))) * random.sized(0, 0).signum()
            }
            (8..=10, _) => {
                let most = random.pick(&[3, 8, precision]);
                (2.0 * random.sized(-1, most)).round() / 2.0
            }
            (11, _) => {
                let limit = two_to(random.pick(&[7, 8, 15, 16, 31, 32, 63, 64])) + random.pick(&[0.0, -1.0, -0.5, 0.5]);
                limit * random.sized(0, 0).signum()
            }
            (12 | 13, _) if !self.landmarks.is_empty() => random.pick(&self.landmarks),
            (14, _) => return format.nearest(random.sized(-greatest, greatest)),
            _ => format.value(random.pick(&special_values(format))),
        };
        if centre.is_nan() { random.nan(format) } else { random.near(format, format.nearest(centre)) }
    }

    /// Evenly by value or by rank, between two neighbours among the bounds.
    fn between_bounds(&self, format: Format, random: &mut Random) -> u64 {
        let at = random.below(self.bounds.len() - 1);
        let (low, high, share) = (self.bounds[at], self.bounds[at + 1], random.share());
        let [first, last] = [low, high].map(|end| format.rank(format.nearest(end)) as f64);
        match random.one_in(2) {
            true => format.nearest(low * (1.0 - share) + high * share),
            false => format.at_rank(
                ((first * (1.0 - share) + last * share) as i64) ^ random.below(1 << (format.fraction_bits / 5)) as i64,
            ),
        }
    }

    fn integer(
        &self,
        input: &Input,
        strategy: Strategy,
        first: Option<f64>,
        format: Format,
        random: &mut Random,
    ) -> Option<u64> {
        let (Some(first), false) = (first, self.converts_integers) else {
            let length = 1 + random.below(input.ty.bits());
            return random
                .one_in(2)
                .then(|| random.tie(length))
                .map(|it| if random.one_in(2) { it } else { it.wrapping_neg() });
        };
        let number = match random.below(4) {
            0 => return None,
            1 => random.between(-12, 12).into(),
            _ if strategy == Strategy::Power => result_exponent(format, random) / first.abs().log2(),
            _ => result_exponent(format, random) - first.abs().log2(),
        };
        Some(i64::from(number as i32) as u64)
    }
}

/// Anywhere in the format's range, and often at one of its ends.
fn result_exponent(format: Format, random: &mut Random) -> f64 {
    let [finest, least, greatest] = [format.finest_exponent(), format.least_exponent(), format.greatest_exponent()];
    let (low, high) = random.pick(&[(finest - 2, least), (greatest - 1, greatest + 1), (least, greatest), (-8, 8)]);
    f64::from(random.between(low, high)) + random.share()
}

/// An operand that makes a hard pair with one of the `earlier` ones.
fn related(format: Format, strategy: Strategy, earlier: &[f64], random: &mut Random) -> u64 {
    let (other, precision) = (random.pick(earlier), format.fraction_bits as i32 + 1);
    let value = match (strategy, random.below(4)) {
        (Strategy::Blend, _) if earlier.len() == 2 => random.share(),
        (Strategy::Power, 0) => random.sized(-1, 5).round(),
        (Strategy::Power, _) => result_exponent(format, random) / other.abs().log2(),
        (Strategy::Product, 0 | 1) => result_exponent(format, random).exp2() / other,
        (Strategy::Quotient, 0) => other / result_exponent(format, random).exp2(),
        (Strategy::Quotient, 1) => other / ((2.0 * random.sized(-1, 9)).round() / 2.0),
        (_, 0) => other * random.sized(0, 0).signum(),
        // Half an ulp of it, for a sum that is a tie.
        (Strategy::Sum, 1) => format.ulp(other) * (f64::from(random.between(-4, 3)) + 0.5),
        (_, 1 | 2) => return format.nearest(other * random.sized(-2, 1)),
        _ => return format.nearest(other * random.sized(-precision - 2, precision + 2)),
    };
    if value.is_nan() { random.nan(format) } else { random.near(format, format.nearest(value)) }
}

/// For a function of one float, the operands at which its result changes its sign or its kind.
fn changes(spec: &Spec) -> Vec<f64> {
    let (signature, ulp_oracle) = (&spec.signature, spec.postconditions()[0].ulp_oracle.as_ref());
    let (Some(ulp_oracle), [input], true) = (ulp_oracle, &signature.inputs[..], signature.result.is_float()) else {
        return Vec::new();
    };
    let (judge, format, result) =
        (ulp_oracle.under(FastMath::default(), false), Format::of(input.ty), Format::of(signature.result));
    if !input.ty.is_float() {
        return Vec::new();
    }
    let kind = |bits: u64| {
        let value = result.value(result.nearest(judge.of_one_operand(bits)?.0));
        Some((value.classify(), value < 0.0, result.is_subnormal(value), value.abs() == 1.0))
    };
    let change = |(mut low, mut high): (u64, u64)| {
        let first = kind(low);
        (first != kind(high)).then(|| {
            while high - low > 1 {
                let middle = low.midpoint(high);
                *(if kind(middle) == first { &mut low } else { &mut high }) = middle;
            }
            format.value(high)
        })
    };
    let firsts = binade_ends(format).enumerate().filter(|(at, _)| at % 4 < 2).map(|(_, bits)| bits);
    firsts.filter_map(|first| change((first, format.nearest(2.0 * format.value(first))))).take(MAX_LANDMARKS).collect()
}

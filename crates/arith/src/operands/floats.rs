//! Operands for functions of floats. They gather where the format changes its behaviour (subnormals, overflow, ties)
//! and where the function does (zeros, poles, the ends of its domain). Later operands are often drawn in relation to
//! earlier ones, so that a sum cancels or a product underflows.

use super::float_patterns::{BASIC_SPECIAL_VALUES, binade_ends, hard_angle, nans_with_payloads, special_values};
use super::fma::hard_fma;
use super::ties::NarrowFormats;
use super::worst_cases::hardest_to_round;
use super::{Random, halfway};
use crate::expr::{Condition, Term};
use crate::float::{self, FastMath, Format, two_to};
use crate::number::low_word;
use crate::ops::Strategy;
use crate::{Column, IBig, Input, Signature, Spec, Type};

/// The search for changes in a function's behaviour stops at so many, since a sine has no end of them.
const MAX_CRITICAL_VALUES: usize = 48;

#[derive(Clone)]
pub struct FloatGenerator {
    strategies: Vec<Strategy>,
    /// Where the function or the condition changes: zeros, poles, overflow, the ends of a domain. Under a bound below
    /// one ulp, also the operands that are hardest to round.
    critical_values: Vec<f64>,
    /// The numbers that the condition compares with, in order.
    bounds: Vec<f64>,
    /// Whether integer inputs are converted to floats. Otherwise they are exponents, as in `ldexp` and `pown`.
    converts_integers: bool,
    /// Those of the floats in the formula.
    precisions: Vec<usize>,
    narrow_formats: Option<NarrowFormats>,
}

impl FloatGenerator {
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
        // A call may do anything.
        let usual = [
            Strategy::Sum,
            Strategy::Product,
            Strategy::Quotient,
            Strategy::Rounding,
            Strategy::Angle,
            Strategy::Power,
            Strategy::Root,
            Strategy::Length,
        ];
        strategies.extend(usual.into_iter().filter(|_| spec.formula.is_call()));
        let is_tight = spec.formula.ty == Type::Float
            && spec.contract.tolerance.is_some_and(|it| it.is_only_ulps() && it.ulps < Some(1.0));
        let worst_cases = spec.formula.operations().filter(|_| is_tight).flat_map(|(it, _)| hardest_to_round(it.name));
        let worst_cases = worst_cases.map(|&bits| f32::from_bits(bits).into());
        let critical_values =
            bounds.iter().copied().chain(constants).chain(changes_of_behaviour(spec)).chain(worst_cases).collect();
        let has_exponent = spec.formula.operations().any(|(it, _)| {
            it.ty.is_float() && !it.is_conversion() && it.operands.iter().any(|&name| it.has_own_type(name))
        });
        let (converts_integers, narrow_formats) =
            (!spec.formula.ty.is_float() || !has_exponent, NarrowFormats::of(spec));
        let floats = spec.formula.nodes().filter(|node| node.ty.is_float());
        let precisions = floats.map(|node| Format::of(node.ty).fraction_bits as usize + 1).collect();
        spec.has_floats().then_some(Self {
            strategies,
            critical_values,
            bounds,
            converts_integers,
            precisions,
            narrow_formats,
        })
    }

    /// For a function of one float that is converted to a narrower one, every number and tie of that.
    pub fn ties(&self, signature: &Signature) -> Option<Column> {
        let [input] = &signature.inputs[..] else { return None };
        let is_wide = input.ty.is_float() && input.ty.bits() > 16 && input.fixed().is_none();
        Some(self.narrow_formats.as_ref().filter(|_| is_wide)?.all(input))
    }

    /// The bits of at most `limit` edge values, simplest first.
    pub fn edges(&self, format: Format, limit: usize) -> Vec<u64> {
        if is_byte(format) {
            let codes = 0..(2 * format.sign()).min(256);
            let mut edges = Vec::from_iter(codes);
            // The ends of the range and the numbers around 1 come first.
            let centres = [0, format.nearest(1.0), format.last_finite()];
            edges.sort_by_key(|code| centres.map(|centre| (code & !format.sign()).abs_diff(centre)).into_iter().min());
            edges.truncate(limit);
            return edges;
        }
        let around = |&value: &f64| [0, -1, 1].map(|step| format.at_rank(format.rank(format.nearest(value)) + step));
        let mut edges = special_values(format);
        let later = edges.split_off(BASIC_SPECIAL_VALUES);
        edges.extend(self.bounds.iter().flat_map(around).chain(nans_with_payloads(format)).chain(later));
        edges.extend(self.critical_values.iter().flat_map(around));
        let mut seen = std::collections::HashSet::new();
        edges.into_iter().chain(binade_ends(format)).filter(|&bits| seen.insert(bits)).take(limit).collect()
    }

    /// Chooses the bits of one tuple, for one of the formula's operations. An integer input may be left as `None`.
    pub fn choose(&self, signature: &Signature, chosen: &mut [Option<IBig>], random: &mut Random) {
        let strategy = self.strategies.get(random.below(self.strategies.len())).copied().unwrap_or(Strategy::Bits);
        let mut inputs = Vec::from_iter(signature.inputs.iter().zip(chosen));
        inputs.sort_by_key(|(input, _)| input.name);
        let format = Format::of(inputs[0].0.ty);
        let mut hard_to_round = match strategy {
            _ if is_byte(format) || inputs.iter().any(|(it, _)| it.ty != inputs[0].0.ty) => Vec::new(),
            Strategy::Rounding if !self.bounds.is_empty() && random.one_in(2) => {
                self.hard_fma_between_bounds(format, random).into()
            }
            Strategy::Rounding => hard_fma(format, random).into(),
            Strategy::Root if random.one_in(4) => vec![halfway::radicand(format, random)],
            Strategy::Quotient if inputs.len() == 1 && random.one_in(32) => {
                vec![halfway::divisor_of_one(format, random)]
            }
            Strategy::Product if inputs.len() > 1 && random.one_in(4) => halfway::factors(format, random).into(),
            Strategy::Quotient if random.one_in(4) => halfway::dividend_and_divisor(format, random).into(),
            Strategy::Length if random.one_in(4) => halfway::sides(format, random).into(),
            _ => Vec::new(),
        };
        if let Some(narrow) = self.narrow_formats.as_ref().filter(|_| inputs[0].0.ty.is_float() && random.one_in(3)) {
            let formats = inputs.iter().take(2).take_while(|(it, _)| it.ty.is_float()).map(|(it, _)| Format::of(it.ty));
            hard_to_round = leading_to(narrow.any(random), &Vec::from_iter(formats), strategy, random);
        }
        let mut earlier: Vec<f64> = Vec::new();
        for (position, (input, chosen)) in inputs.into_iter().enumerate() {
            let bits = match (input.fixed(), input.ty.is_float(), earlier.is_empty() || random.one_in(4)) {
                (Some(bits), ..) => Some(low_word(bits)),
                (_, false, _) => self.integer(input, strategy, earlier.first().copied(), format, random),
                _ if is_byte(Format::of(input.ty)) => Some(random.word() % (2 * Format::of(input.ty).sign()).min(256)),
                _ if position < hard_to_round.len() => Some(hard_to_round[position]),
                (_, true, true) => Some(self.independent(Format::of(input.ty), strategy, random)),
                (_, true, false) => Some(related(Format::of(input.ty), strategy, &earlier, random)),
            };
            earlier.extend(bits.filter(|_| input.ty.is_float()).map(|bits| float::widen(input.ty, bits)));
            *chosen = bits.map(IBig::from);
        }
    }

    /// An operand that does not depend on the others.
    fn independent(&self, format: Format, strategy: Strategy, random: &mut Random) -> u64 {
        let (precision, greatest) = (format.fraction_bits as i32 + 1, format.greatest_exponent());
        let centre = match (random.below(16), strategy) {
            (0..6, _) if !self.bounds.is_empty() => return self.between_bounds(format, random),
            (0..3, _) => return format.nearest(random.in_binades(-2, 3)),
            (3..5, _) => return format.nearest(random.in_binades(-precision - 2, 10)),
            (5, _) => return format.nearest(random.in_binades(format.finest_exponent(), format.least_exponent() + 2)),
            (6 | 7, _) => {
                // These are the binades in which a conversion to a narrower float or to an integer has ties and limits.
                let (least, most) =
                    random.pick(&[(-26, 17), (-2, 65), (-151, -124), (125, 128), (-greatest, greatest)]);
                let fraction =
                    if random.one_in(3) { random.fraction(format) } else { random.tie(format.fraction_bits as usize) };
                let binade = random.in_binades(least, most);
                return format.nearest(
                    (1.0 + fraction as f64 * format.epsilon())
                        * Format::DOUBLE.ulp(binade)
                        * two_to(52)
                        * binade.signum(),
                );
            }
            (8 | 9, Strategy::Angle) => (random.in_binades(0, precision).round()) * std::f64::consts::FRAC_PI_2,
            (10, Strategy::Angle) => {
                format.value(hard_angle(format, random.between(1, greatest))) * random.in_binades(0, 0).signum()
            }
            (8..=10, _) => {
                let most = random.pick(&[3, 8, precision]);
                (2.0 * random.in_binades(-1, most)).round() / 2.0
            }
            (11, _) => {
                let limit = two_to(random.pick(&[7, 8, 15, 16, 31, 32, 63, 64])) + random.pick(&[0.0, -1.0, -0.5, 0.5]);
                limit * random.in_binades(0, 0).signum()
            }
            (12 | 13, _) if !self.critical_values.is_empty() => random.pick(&self.critical_values),
            (14, _) => return format.nearest(random.in_binades(-greatest, greatest)),
            _ => format.value(random.pick(&special_values(format))),
        };
        if centre.is_nan() { random.nan(format) } else { random.near(format, format.nearest(centre)) }
    }

    /// A hard tuple has exponents from all over the format, so a condition would admit few. Scaling keeps it hard.
    fn hard_fma_between_bounds(&self, format: Format, random: &mut Random) -> [u64; 3] {
        let tuple = hard_fma(format, random).map(|bits| format.value(bits));
        let exponent = |value: f64| if value.is_normal() { value.abs().log2().floor() as i32 } else { 0 };
        let mut shift = |value| exponent(format.value(self.between_bounds(format, random))) - exponent(value);
        let (of_factor, of_addend) = (shift(tuple[0]), shift(tuple[2]));
        let shifts = [of_factor, of_addend - of_factor, of_addend];
        [0, 1, 2].map(|at| format.nearest(libm::ldexp(tuple[at], shifts[at])))
    }

    /// A number between two neighbouring bounds of the condition, uniform either by value or by rank.
    fn between_bounds(&self, format: Format, random: &mut Random) -> u64 {
        let at = random.below(self.bounds.len() - 1);
        let (low, high, share) = (self.bounds[at], self.bounds[at + 1], random.unit_interval());
        let [first, last] = [low, high].map(|end| format.rank(format.nearest(end)) as f64);
        match random.one_in(2) {
            true => format.nearest(low * (1.0 - share) + high * share),
            false => format.at_rank(
                ((first * (1.0 - share) + last * share) as i64) ^ random.below(1 << (format.fraction_bits / 5)) as i64,
            ),
        }
    }

    /// An integer input: a tie for a conversion, or else an exponent that takes the `first` float to a chosen size.
    fn integer(
        &self,
        input: &Input,
        strategy: Strategy,
        first: Option<f64>,
        format: Format,
        random: &mut Random,
    ) -> Option<u64> {
        let (Some(first), false) = (first, self.converts_integers) else {
            let size_bits = input.ty.bits().min(64) - usize::from(input.ty.is_signed());
            if let Some(&precision) = self.precisions.get(random.below(self.precisions.len()))
                && size_bits > precision + 1
                && random.one_in(4)
            {
                let length = size_bits - random.below(size_bits - precision - 1);
                let size = random.tie_and_lone_bit(length, precision);
                return Some(if input.ty.is_signed() && random.one_in(2) { size.wrapping_neg() } else { size });
            }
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

fn is_byte(format: Format) -> bool {
    format.sign() <= 256
}

/// One operand that is `result` or near it, or two whose sum, product or quotient is.
fn leading_to(result: f64, formats: &[Format], strategy: Strategy, random: &mut Random) -> Vec<u64> {
    let second = formats.get(1).map_or(1.0, |format| {
        let any = random.in_binades(-8, 8);
        format.value(format.nearest(random.pick(&[1.0, any, any.abs().log2().floor().exp2()])))
    });
    let first = match strategy {
        Strategy::Sum if formats.len() > 1 => result - second,
        Strategy::Quotient => result * second,
        _ => result / second,
    };
    let first = formats[0].at_rank(formats[0].rank(formats[0].nearest(first)) + i64::from(random.between(-1, 1)));
    [first].into_iter().chain(formats.get(1).map(|format| format.nearest(second))).collect()
}

/// Anywhere in the format's range, and often at one of its ends.
fn result_exponent(format: Format, random: &mut Random) -> f64 {
    let [finest, least, greatest] = [format.finest_exponent(), format.least_exponent(), format.greatest_exponent()];
    let (low, high) = random.pick(&[(finest - 2, least), (greatest - 1, greatest + 1), (least, greatest), (-8, 8)]);
    f64::from(random.between(low, high)) + random.unit_interval()
}

/// An operand that makes a hard pair with one of the `earlier` ones.
fn related(format: Format, strategy: Strategy, earlier: &[f64], random: &mut Random) -> u64 {
    let (other, precision) = (random.pick(earlier), format.fraction_bits as i32 + 1);
    let value = match (strategy, random.below(4)) {
        (Strategy::Blend, _) if earlier.len() == 2 => random.unit_interval(),
        (Strategy::Power, 0) => random.in_binades(-1, 5).round(),
        (Strategy::Power, _) => result_exponent(format, random) / other.abs().log2(),
        (Strategy::Product, 0 | 1) => result_exponent(format, random).exp2() / other,
        (Strategy::Quotient, 0) => other / result_exponent(format, random).exp2(),
        (Strategy::Quotient, 1) => other / ((2.0 * random.in_binades(-1, 9)).round() / 2.0),
        (_, 0) => other * random.in_binades(0, 0).signum(),
        // An odd number of half ulps makes the sum a tie.
        (Strategy::Sum, 1) => format.ulp(other) * (f64::from(random.between(-4, 3)) + 0.5),
        (_, 1 | 2) => return format.nearest(other * random.in_binades(-2, 1)),
        _ => return format.nearest(other * random.in_binades(-precision - 2, precision + 2)),
    };
    if value.is_nan() { random.nan(format) } else { random.near(format, format.nearest(value)) }
}

/// For a function of one float, the operands at which the result changes its sign or its class (zero, subnormal,
/// infinite, NaN), or reaches ±1. Each binade whose ends differ is bisected.
fn changes_of_behaviour(spec: &Spec) -> Vec<f64> {
    let (signature, ulp_oracle) = (&spec.signature, spec.postconditions()[0].ulp_oracle.as_ref());
    let (Some(ulp_oracle), [input], true) = (ulp_oracle, &signature.inputs[..], signature.result.is_float()) else {
        return Vec::new();
    };
    let (checker, format, result) =
        (ulp_oracle.under(FastMath::default(), false), Format::of(input.ty), Format::of(signature.result));
    if !input.ty.is_float() || is_byte(format) {
        return Vec::new();
    }
    let class = |bits: u64| {
        let value = result.value(result.nearest(checker.of_one_operand(bits)?.0));
        Some((value.classify(), value < 0.0, result.is_subnormal(value), value.abs() == 1.0))
    };
    let change = |(mut low, mut high): (u64, u64)| {
        let first = class(low);
        (first != class(high)).then(|| {
            while high - low > 1 {
                let middle = low.midpoint(high);
                *(if class(middle) == first { &mut low } else { &mut high }) = middle;
            }
            format.value(high)
        })
    };
    let firsts = binade_ends(format).enumerate().filter(|(at, _)| at % 4 < 2).map(|(_, bits)| bits);
    firsts
        .filter_map(|first| change((first, format.nearest(2.0 * format.value(first)))))
        .take(MAX_CRITICAL_VALUES)
        .collect()
}

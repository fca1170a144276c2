//! Matching wrong results to causes. A cause is claimed only where it predicts the wrong result.

use clarith_core::expr::{Formula, Node, Term};
use clarith_core::float;
use clarith_core::harness::UNWRITTEN;
use clarith_core::ops::{self, Aim, Operands, Operation, Slot};
use clarith_core::value::{Bits, Type, Value, WideBits};
use num_bigint::BigInt;
use num_integer::Integer;

use super::Miss;
use super::causes::Cause::{self, *};

/// How many misses are tried against every cause, to find the causes that are worth trying on all.
const SURVEYED: usize = 96;
const SURVEYS: usize = 4;
const MAX_CAUSES: usize = 12;

/// What the results were meant to be.
pub struct Context<'a> {
    pub formula: &'a Formula,
    pub in_vector: bool,
}

impl Context<'_> {
    /// The outermost operation, with its operands' values.
    fn root(&self, operands: &Operands) -> Option<(Operation, [Bits; 3])> {
        let Term::Apply(operation, nodes) = &self.formula.root.term else {
            return None;
        };
        let value = |node: &Node| node.evaluate(operands, self.in_vector).map_or(Bits::ZERO, |it| it.value.low());
        Some((*operation, [0, 1, 2].map(|at| nodes.get(at).map_or(Bits::ZERO, value))))
    }

    /// From the most telling to the least.
    fn candidates(&self) -> Vec<Cause> {
        let mut causes = vec![
            Unwritten,
            CarryOutMissing,
            CarryOutWrong,
            NotReduced,
            TopCarryLost,
            ReducedTooFar,
            Floored,
            WrappedNotSaturated,
            TakenAsUnsigned,
            SaturatedEarly,
        ];
        causes.extend([
            SumOverflowed,
            RoundedTowardZero,
            ZeroSign,
            Flushed,
            DoubleRounding,
            NotFused,
            SubnormalWrong,
            OneUlp,
            AddBackMissing,
            QuotientOffByOne,
        ]);
        if self.formula.root.ty().is_big() {
            causes.extend((1..=16).flat_map(|limb| [CarryLost(limb), BorrowLost(limb)]));
        }
        for (slot, _) in self.formula.operands().into_iter().filter(|(_, ty)| ty.is_big()) {
            causes.extend((0..8).map(|limb| LimbIgnored(slot, limb)));
            let neighbours =
                (0..7).flat_map(|limb| [LimbMisread(slot, limb, limb + 1), LimbMisread(slot, limb + 1, limb)]);
            causes.extend(neighbours);
        }
        causes.push(CarriesLost);
        causes
    }

    pub fn explains(&self, cause: Cause, miss: &Miss) -> bool {
        let (expected, actual) = (miss.expected.value, miss.actual.value);
        let with_limb = |slot: Slot, limb: usize, source: Option<usize>| {
            let (mut operands, mask) = (miss.operands, Bits::from(u32::MAX));
            let word = source.map_or(Bits::ZERO, |source| operands[slot] >> (32 * source) & mask);
            operands[slot] = operands[slot] & !(mask << (32 * limb)) | word << (32 * limb);
            operands != miss.operands && self.formula.evaluate(&operands, false).is_ok_and(|it| it.value == actual)
        };
        match cause {
            Unknown => true,
            CarryOutMissing => expected == actual && miss.expected.carry == Some(true),
            CarryOutWrong => expected == actual && miss.expected.carry == Some(false),
            _ if expected == actual => false,
            Unwritten => actual == Value::from_bytes(actual.ty, &[UNWRITTEN; 64]) && actual.ty.bits() > 8,
            LimbIgnored(slot, limb) => with_limb(slot, limb, None),
            LimbMisread(slot, limb, other) => with_limb(slot, limb, Some(other)),
            CarriesLost => {
                let differences = expected
                    .limbs()
                    .into_iter()
                    .zip(actual.limbs())
                    .map(|(wanted, got)| wanted.wrapping_sub(got).wrapping_add(2));
                let limb_by_limb = differences.into_iter().all(|difference| difference <= 4);
                let as_a_whole = [(expected, actual), (actual, expected)].iter().any(|(more, less)| {
                    Value::new(more.ty, more.bits.wrapping_sub(less.bits)).limbs().iter().all(|limb| *limb <= 2)
                });
                expected.ty.is_big() && expected.limbs()[0] == actual.limbs()[0] && (limb_by_limb || as_a_whole)
            }
            OneBitOff(bit) => differing_bit(miss) == Some(bit),
            _ => self.root(&miss.operands).is_some_and(|(operation, arguments)| match operation.ty {
                Type::Float => {
                    explains_float(cause, arguments.map(|bits| bits.to()), expected.word() as u32, actual.word() as u32)
                }
                _ => self.explains_integer(cause, operation, arguments, expected, actual),
            }),
        }
    }

    fn explains_integer(
        &self,
        cause: Cause,
        operation: Operation,
        arguments: [Bits; 3],
        expected: Value,
        actual: Value,
    ) -> bool {
        let (name, ty) = (operation.name.trim_start_matches("clarith_"), operation.ty);
        let is = |number: BigInt| Value::wrapping(actual.ty, &number) == actual;
        let number = |at: usize| match Value::of(ty, arguments[at]).number() {
            number if matches!(name, "sdiv" | "smod") && number.bit(255) => number - (BigInt::from(1) << 256),
            number => number,
        };
        let modulus = (operation.slots.last() == Some(&Slot::M))
            .then(|| arguments[operation.slots.len() - 1])
            .filter(|it| !it.is_zero());
        let (is_quotient, is_remainder) = (matches!(name, "div" | "sdiv"), matches!(name, "mod" | "smod"));
        let divides = (is_quotient || is_remainder) && !arguments[1].is_zero();
        let rounding = || BigInt::from(u8::from(name == "rhadd"));
        let short_by = |more: Value, less: Value, limb: usize| {
            let weight = WideBits::ONE << (32 * limb);
            let is_plainly = !weight.is_zero() && Value::new(more.ty, more.bits.wrapping_sub(less.bits)).bits == weight;
            // A Montgomery product's limbs count from before its division by 2^256.
            let after_reduction = |m: Bits| {
                let power = |limb: usize| Bits::from(2).pow_mod(Bits::from(32 * limb), m);
                let difference = more.low().add_mod(m - less.low().reduce_mod(m), m);
                let scale = if operation.aim == Aim::MontgomeryProduct { power(8) } else { Bits::ONE };
                m.bit_len() > 64 && difference.mul_mod(scale, m) == power(limb)
            };
            match modulus {
                Some(m) if operation.aim == Aim::MontgomeryProduct => after_reduction(m),
                _ => is_plainly || modulus.is_some_and(after_reduction),
            }
        };
        match cause {
            NotReduced => modulus.is_some_and(|m| actual.low() % m == expected.low()),
            TopCarryLost => modulus.is_some_and(|m| actual.low() == expected.low().wrapping_add(m)),
            ReducedTooFar => modulus.is_some_and(|m| actual.low() == expected.low().wrapping_sub(m)),
            Floored if divides && is_quotient => is(number(0).div_floor(&number(1))),
            Floored if divides => is(number(0).mod_floor(&number(1))),
            TakenAsUnsigned if ty.is_signed() => {
                let unsigned = Type::integer(ty.bits(), false).and_then(|ty| ops::find(operation.name, ty));
                unsigned
                    .and_then(|it| it.evaluate(arguments, self.in_vector).ok())
                    .is_some_and(|it| it.value.bits == actual.bits)
            }
            WrappedNotSaturated => match name {
                "add_sat" => is(number(0) + number(1)),
                "sub_sat" => is(number(0) - number(1)),
                "mad_sat" => is(number(0) * number(1) + number(2)),
                _ => name.ends_with("_sat") && is(number(0)),
            },
            SaturatedEarly if name.ends_with("_sat") => is(actual.ty.least().into()) || is(actual.ty.greatest().into()),
            SumOverflowed if name.ends_with("hadd") => {
                is(Value::wrapping(ty, &(number(0) + number(1) + rounding())).number() >> 1)
            }
            RoundedTowardZero if name.ends_with("hadd") => is((number(0) + number(1) + rounding()) / 2),
            DoubleRounding if name == "convert_float" => {
                u64::from((ty.number(arguments[0].to()) as f64 as f32).to_bits()) == actual.word()
            }
            AddBackMissing if divides && ty.is_big() => {
                let step = if is_quotient { BigInt::from(1) } else { -number(1) };
                (0..8).any(|limb| is(expected.number() + (&step << (32 * limb))))
            }
            QuotientOffByOne if divides => {
                let step = if is_quotient { BigInt::from(1) } else { number(1) };
                is(expected.number() + &step) || is(expected.number() - step)
            }
            CarryLost(limb) => short_by(expected, actual, limb),
            BorrowLost(limb) => short_by(actual, expected, limb),
            _ => false,
        }
    }

    /// Shares the misses out among causes, taking first the cause that explains the most.
    pub fn group(&self, misses: &[Miss]) -> Vec<(Cause, Vec<Miss>)> {
        let (mut groups, mut rest) = (Vec::new(), misses.to_vec());
        for _ in 0..SURVEYS {
            let survey: Vec<_> = rest.iter().step_by(rest.len().div_ceil(SURVEYED).max(1)).copied().collect();
            let mut candidates = self.candidates();
            candidates.extend(survey.iter().filter_map(differing_bit).map(OneBitOff));
            let mut explained: Vec<(Cause, Vec<bool>)> = candidates
                .into_iter()
                .map(|cause| (cause, survey.iter().map(|miss| self.explains(cause, miss)).collect()))
                .collect();
            let before = groups.len();
            while groups.len() < MAX_CAUSES {
                // A vague cause is taken only when no precise one is left, and an earlier one on a tie.
                let merit = |(cause, hits): &&(Cause, Vec<bool>)| {
                    (!matches!(cause, CarriesLost | OneUlp), hits.iter().filter(|hit| **hit).count())
                };
                let Some((cause, hits)) =
                    explained.iter().filter(|it| it.1.contains(&true)).rev().max_by_key(merit).cloned()
                else {
                    break;
                };
                explained
                    .iter_mut()
                    .for_each(|(_, others)| others.iter_mut().zip(&hits).for_each(|(other, hit)| *other &= !hit));
                let group;
                (group, rest) = rest.into_iter().partition::<Vec<_>, _>(|miss| self.explains(cause, miss));
                groups.push((cause, group));
            }
            if groups.len() == before {
                break;
            }
        }
        // Among many misses of no known pattern, a few match some cause by chance.
        let by_chance = rest.len() / 8;
        groups.retain(|(_, group)| {
            group.len() > by_chance || {
                rest.extend(group);
                false
            }
        });
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
        groups.extend((!rest.is_empty()).then_some((Unknown, rest)));
        groups
    }
}

/// The power of two by which a big result is out, if that is all.
fn differing_bit(miss: &Miss) -> Option<usize> {
    let difference = miss.expected.value.bits.abs_diff(miss.actual.value.bits);
    (miss.expected.value.ty.is_big() && difference.is_power_of_two()).then(|| difference.trailing_zeros())
}

fn explains_float(cause: Cause, operands: [u32; 3], expected: u32, actual: u32) -> bool {
    let [a, b, c] = operands.map(f32::from_bits);
    match cause {
        _ if (expected | actual) << 1 == 0 => cause == ZeroSign,
        _ if f32::from_bits(expected).is_nan() => false,
        SubnormalWrong => float::flushing_matters(operands) && !explains_float(Flushed, operands, expected, actual),
        // Some flush a product or a result that would have rounded up to a normal number.
        Flushed => {
            float::flushing_allows(operands, actual)
                || (float::flushing_matters(operands) && (actual << 1 == 0 || actual == operands[2]))
        }
        DoubleRounding => float::same(((f64::from(a) * f64::from(b) + f64::from(c)) as f32).to_bits(), actual),
        NotFused => float::same((a * b + c).to_bits(), actual),
        OneUlp => float::ulps_apart(Type::Float, expected.into(), actual.into()) == 1,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use clarith_core::expr;
    use clarith_core::harness::Reading;

    use super::*;

    #[test]
    fn each_known_fault_is_named() {
        let table = [
            (Type::Char, "mod", ["-128", "3", "0"], "1", Floored),
            (Type::Char, "shr", ["-128", "1", "0"], "64", TakenAsUnsigned),
            (Type::Long, "mad_sat", ["1", "1", "0x7fffffffffffffff"], "-2^63", WrappedNotSaturated),
            (Type::Long, "mad_sat", ["3", "-5", "0"], "-2^63", SaturatedEarly),
            (Type::Uint, "hadd", ["0xffffffff", "3", "0"], "1", SumOverflowed),
            (Type::Uint, "div", ["0xbf2758", "0xbf2759", "0"], "1", QuotientOffByOne),
            (Type::U256, "add", ["2^96 - 7", "2^95 + 9", "0"], "2^95 + 2", CarryLost(3)),
            (Type::U256, "mul", ["3", "5 * 2^192 + 1", "0"], "3", LimbIgnored(Slot::B, 6)),
            (Type::U256, "div", ["2^200", "2^100 + 1", "0"], "2^100", AddBackMissing),
            (Type::U256, "addmod", ["5", "6", "7"], "11", NotReduced),
            (Type::U256, "addmod", ["2^255", "2^255 + 1", "2^256 - 189"], "1", TopCarryLost),
            (Type::Float, "fma", ["0x1p-126", "0.5", "0"], "0", Flushed),
            (Type::Float, "fma", ["as_float(0x3f801001)", "as_float(0xb37fe002)", "1.5"], "1.5", DoubleRounding),
            (Type::Int, "add", ["1", "2", "0"], "77", Unknown),
        ];
        for (ty, name, arguments, actual, cause) in table {
            let operation = ops::find(name, ty).unwrap();
            let (formula, mut operands) = (Formula::of(operation), Operands::default());
            operation
                .slots
                .iter()
                .zip(arguments)
                .for_each(|(&slot, text)| operands[slot] = expr::constant(text, ty).unwrap());
            let expected = Reading { value: formula.evaluate(&operands, false).unwrap().value, carry: None };
            let actual = Reading { value: Value::of(ty, expr::constant(actual, ty).unwrap()), carry: None };
            let groups = Context { formula: &formula, in_vector: false }.group(&[Miss {
                operands,
                expected,
                actual,
                is_uniform: false,
            }]);
            assert_eq!(groups[0].0, cause, "{name} of {arguments:?}");
        }
    }
}

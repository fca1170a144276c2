//! Whether a cause predicts a wrong result.

use clarith_arith::expr::Term;
use clarith_arith::number::{self, BitTest, PowerOfTwo, UnsignedAbs, power_of_two, residue, wrapped};
use clarith_arith::ops::{self, Aim, Family, Operation};
use clarith_arith::{IBig, Name, Oracle, Tuple, Type, Value, float};
use clarith_core::harness::UNWRITTEN;

use super::causes::Cause::{self, *};
use crate::sweep::Miss;

/// Knows what the results were meant to be.
#[derive(Clone, Copy)]
pub struct Classifier<'a>(pub &'a Oracle);

/// The outermost operation, with its operands' values.
struct Outermost {
    operation: Operation,
    arguments: Vec<Value>,
}

/// A tuple of operands, with what every cause needs to know of it.
pub struct Scene<'a> {
    oracle: &'a Oracle,
    operands: &'a Tuple,
    outermost: Option<Outermost>,
}

impl<'a> Classifier<'a> {
    pub fn scene(self, operands: &'a Tuple) -> Scene<'a> {
        let Oracle { claim, in_vector, .. } = self.0;
        let outermost = match &claim.reference.term {
            Term::Apply(operation, nodes) => {
                let arguments = nodes.iter().map(|node| node.answer(operands, *in_vector).map(|it| it.value));
                arguments.collect::<Result<_, _>>().ok().map(|arguments| Outermost { operation: *operation, arguments })
            }
            _ => None,
        };
        Scene { oracle: self.0, operands, outermost }
    }

    /// From the most telling to the least. Some are suggested by the misses themselves.
    pub fn candidates(self, misses: &[&Miss]) -> Vec<Cause> {
        let signature = &self.0.claim.signature;
        let mut causes = Vec::from_iter(misses.iter().filter_map(|miss| miss.actual.trespass.map(Trespassed)));
        causes.extend([Unwritten, CarryOutMissing, CarryOutWrong, TopCarryLost, ReducedTooFar, Floored]);
        causes.extend([WrappedNotSaturated, TakenAsUnsigned, SaturatedEarly, SumOverflowed, RoundedTowardZero]);
        causes.extend([ZeroSign, Flushed, DoubleRounding, NotFused, SubnormalWrong, OneUlp]);
        causes.extend([AddBackMissing, QuotientOffByOne]);
        causes.extend(constant_result(misses).map(Constant));
        if !signature.result.is_native() {
            let limbs = 2 * signature.inputs[0].ty.bits() / 32;
            causes.extend((1..=limbs).flat_map(|limb| [CarryLost(limb), BorrowLost(limb)]));
        }
        for input in signature.inputs.iter().filter(|input| !input.ty.is_native()) {
            let (name, limbs) = (input.name, input.ty.bits() / 32);
            causes.extend((0..limbs).map(|limb| LimbIgnored(name, limb)));
            causes.extend(
                (1..limbs).flat_map(|limb| [LimbMisread(name, limb - 1, limb), LimbMisread(name, limb, limb - 1)]),
            );
        }
        causes.push(CarriesLost);
        causes.extend(misses.iter().filter_map(|miss| differing_bit(miss)).map(OneBitOff));
        let mut distinct = Vec::new();
        causes.into_iter().for_each(|cause| distinct.extend((!distinct.contains(&cause)).then_some(cause)));
        distinct
    }
}

/// The one result that most of the misses gave, though many different ones were right.
fn constant_result(misses: &[&Miss]) -> Option<Value> {
    const LEAST_VARIETY: usize = 8;
    let giving = |value: &Value| Vec::from_iter(misses.iter().filter(|miss| miss.actual.value == *value));
    let commonest = misses.iter().map(|miss| &miss.actual.value).max_by_key(|value| giving(value).len())?;
    let expected =
        std::collections::HashSet::<&Value>::from_iter(giving(commonest).iter().map(|miss| &miss.expected.value));
    (2 * giving(commonest).len() > misses.len() && expected.len() >= LEAST_VARIETY).then(|| commonest.clone())
}

/// The power of two by which a big result is out, if that is all.
fn differing_bit(miss: &Miss) -> Option<usize> {
    let difference = (miss.expected.value.bits() - miss.actual.value.bits()).unsigned_abs();
    difference.trailing_zeros().filter(|_| !miss.expected.value.ty.is_native() && difference.is_power_of_two())
}

impl Scene<'_> {
    /// What a function with this habit gives here, whether or not that is wrong. `None` for a cause
    /// that is no habit, or has no bearing on this operation.
    pub fn prediction(&self, cause: &Cause) -> Option<Value> {
        let with_limb = |name: Name, limb: usize, source: Option<usize>| {
            let (mut operands, value) = (self.operands.clone(), &self.operands[&name]);
            let word = source.map_or(0, |source| value.limbs()[source]);
            let changed = value.bits() ^ IBig::from(value.limbs()[limb] ^ word) << (32 * limb);
            operands.insert(name, Value::new(value.ty, changed));
            Some(self.oracle.claim.reference.answer(&operands, false).ok()?.value)
        };
        match *cause {
            LimbIgnored(name, limb) => with_limb(name, limb, None),
            LimbMisread(name, limb, other) => with_limb(name, limb, Some(other)),
            _ => self.outermost.as_ref()?.prediction(cause, self.oracle.in_vector),
        }
    }

    pub fn explains(&self, cause: &Cause, miss: &Miss) -> bool {
        let (expected, actual) = (&miss.expected.value, &miss.actual.value);
        let is_value_right =
            self.oracle.canonical(self.operands, expected) == self.oracle.canonical(self.operands, actual);
        let modulus = self.modulus();
        match cause {
            Unknown => true,
            Trespassed(trespass) => miss.actual.trespass == Some(*trespass),
            _ if miss.actual.trespass.is_some() => false,
            CarryOutMissing => is_value_right && miss.expected.carry == Some(true),
            CarryOutWrong => is_value_right && miss.expected.carry == Some(false),
            _ if is_value_right => false,
            Unwritten => *actual == Value::filled(actual.ty, UNWRITTEN) && actual.ty.bits() > 8,
            Constant(value) => actual == value,
            NotReduced => modulus.is_some_and(|m| residue(&(actual.number() - expected.number()), &m).is_zero()),
            TopCarryLost => modulus.is_some_and(|m| *actual == Value::new(actual.ty, expected.number() + m)),
            ReducedTooFar => modulus.is_some_and(|m| *actual == Value::new(actual.ty, expected.number() - m)),
            CarryLost(limb) => self.is_short_by(expected, actual, 32 * limb),
            BorrowLost(limb) => self.is_short_by(actual, expected, 32 * limb),
            CarriesLost => has_lost_carries(expected, actual),
            OneBitOff(bit) => differing_bit(miss) == Some(*bit),
            _ if cause.is_habit() => self.prediction(cause).as_ref() == Some(actual),
            _ => self.outermost.as_ref().is_some_and(|outermost| outermost.explains(cause, expected, actual)),
        }
    }

    /// What results are reduced by, if anything.
    fn modulus(&self) -> Option<IBig> {
        let claim = &self.oracle.claim;
        let own = self.outermost.as_ref().filter(|it| it.operation.operands.last() == Some(&Name::M));
        let is_reduced = !claim.flags().is_empty() || claim.contract.unreduced;
        let modulus = own.and_then(|it| it.arguments.last()).map(Value::number);
        modulus.or(claim.contract.modulus.clone().filter(|_| is_reduced)).filter(|modulus| *modulus > IBig::ZERO)
    }

    fn is_short_by(&self, more: &Value, less: &Value, bit: usize) -> bool {
        let (difference, weight) = (more.bits() - less.bits(), power_of_two(bit));
        let is_plainly = wrapped(difference.clone(), more.ty.bits()) == weight;
        // Modulo a small number, some power of two fits any difference.
        let Some(modulus) = self.modulus().filter(|modulus| modulus.bit_len() > 64) else {
            return is_plainly;
        };
        // A Montgomery product's limbs count from before its division by the radix.
        match self.outermost.as_ref().is_some_and(|it| it.operation.aim == Aim::MontgomeryProduct) {
            true => residue(&((difference << more.ty.bits()) - weight), &modulus).is_zero(),
            false => is_plainly || residue(&(difference - weight), &modulus).is_zero(),
        }
    }
}

fn has_lost_carries(expected: &Value, actual: &Value) -> bool {
    let pairs = || expected.limbs().into_iter().zip(actual.limbs());
    let limb_by_limb = pairs().all(|(wanted, got)| wanted.wrapping_sub(got).wrapping_add(2) <= 4);
    let is_a_few_short = |more: &Value, less: &Value| {
        Value::new(more.ty, more.bits() - less.bits()).limbs().iter().all(|limb| *limb <= 2)
    };
    let as_a_whole = is_a_few_short(expected, actual) || is_a_few_short(actual, expected);
    !expected.ty.is_native() && expected.limbs()[0] == actual.limbs()[0] && (limb_by_limb || as_a_whole)
}

impl Outermost {
    fn number(&self, at: usize) -> IBig {
        match self.operation.family {
            Family::Quotient { twos_complement: true } | Family::Remainder { twos_complement: true } => {
                number::signed(self.arguments[at].number(), self.operation.ty.bits())
            }
            _ => self.arguments[at].number(),
        }
    }

    /// `None` unless it divides by something.
    fn divisor(&self) -> Option<IBig> {
        let divides = matches!(self.operation.family, Family::Quotient { .. } | Family::Remainder { .. });
        divides.then(|| self.number(1)).filter(|divisor| !divisor.is_zero())
    }

    fn prediction(&self, cause: &Cause, in_vector: bool) -> Option<Value> {
        let ty = self.operation.ty;
        let number = match (cause, self.operation.family) {
            (Floored, family) => {
                let (dividend, divisor) = (self.number(0), self.divisor()?);
                let remainder = (&dividend % &divisor + &divisor) % &divisor;
                if matches!(family, Family::Quotient { .. }) { (dividend - remainder) / divisor } else { remainder }
            }
            (TakenAsUnsigned, _) if ty.is_signed() => {
                let unsigned = ops::find(self.operation.name, Type::integer(ty.bits(), false)?)?;
                unsigned.answer(&self.arguments, in_vector).ok()?.value.number()
            }
            (SumOverflowed, Family::Average { rounds_up }) => {
                Value::new(ty, self.number(0) + self.number(1) + u8::from(rounds_up)).number() >> 1
            }
            (RoundedTowardZero, Family::Average { rounds_up }) => {
                (self.number(0) + self.number(1) + u8::from(rounds_up)) / 2
            }
            _ => return None,
        };
        Some(Value::new(self.operation.result_type(), number))
    }

    fn explains(&self, cause: &Cause, expected: &Value, actual: &Value) -> bool {
        let is = |number: IBig| Value::new(actual.ty, number) == *actual;
        let small = |at: usize| self.arguments.get(at).map_or(0, |value| value.ty.number(value.word()));
        // What one more in the quotient does to the result.
        let step = self
            .divisor()
            .map(|it| if matches!(self.operation.family, Family::Quotient { .. }) { IBig::ONE } else { -it });
        match (cause, self.operation.family, step) {
            (_, Family::Fused, _) => {
                explains_fma(cause, [0, 1, 2].map(|at| small(at) as u32), expected.word() as u32, actual.word() as u32)
            }
            (DoubleRounding, Family::Conversion, _) => {
                actual.ty.is_float() && is((small(0) as f64 as f32).to_bits().into())
            }
            (WrappedNotSaturated, Family::Saturating(unclamped), _) => is(unclamped([0, 1, 2].map(small)).into()),
            (SaturatedEarly, Family::Saturating(_), _) => {
                is(actual.ty.least().into()) || is(actual.ty.greatest().into())
            }
            (AddBackMissing, _, Some(step)) if !actual.ty.is_native() => {
                (0..actual.ty.bits()).step_by(32).any(|bit| is(expected.number() + (&step << bit)))
            }
            (QuotientOffByOne, _, Some(step)) => is(expected.number() + &step) || is(expected.number() - step),
            _ => false,
        }
    }
}

fn explains_fma(cause: &Cause, operands: [u32; 3], expected: u32, actual: u32) -> bool {
    let [a, b, c] = operands.map(f32::from_bits);
    match cause {
        _ if float::is_zero(expected) && float::is_zero(actual) => *cause == ZeroSign,
        _ if f32::from_bits(expected).is_nan() => false,
        SubnormalWrong => float::flushing_matters(operands) && !explains_fma(&Flushed, operands, expected, actual),
        // Some flush a product or a result that would have rounded up to a normal number.
        Flushed => {
            float::flushing_allows(operands, actual)
                || (float::flushing_matters(operands) && (float::is_zero(actual) || actual == operands[2]))
        }
        DoubleRounding => float::same(((f64::from(a) * f64::from(b) + f64::from(c)) as f32).to_bits(), actual),
        NotFused => float::same((a * b + c).to_bits(), actual),
        OneUlp => float::ulps_apart(Type::Float, expected.into(), actual.into()) == 1,
        _ => false,
    }
}

//! Whether a cause predicts a wrong result.

use clarith_arith::curves::{PointDefect, SpecialCase};
use clarith_arith::expr::Term;
use clarith_arith::number::{self, BitTest, PowerOfTwo, UnsignedAbs, power_of_two, residue, wrapped};
use clarith_arith::ops::{self, Family, Operation, Strategy};
use clarith_arith::{Equivalence, IBig, Name, Oracle, Tuple, Type, Value};

use super::causes::Cause::{self, *};
use super::floats::{self, FloatCause};
use crate::harness::UNWRITTEN;
use crate::sweep::Mismatch;

/// Each way to misread a limb takes the reference another run on every miss, so a dear one gets none.
const MAX_COST_OF_MISREADINGS: u64 = 512;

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
    /// The result that is in question.
    name: Name,
    outermost: Option<Outermost>,
    situation: SpecialCase,
}

impl<'a> Classifier<'a> {
    pub fn scene(self, operands: &'a Tuple, name: Name) -> Scene<'a> {
        let Oracle { spec, in_vector, .. } = self.0;
        let outermost = match &spec.postcondition(name).reference.term {
            Term::Apply(operation, nodes) if spec.contract.points.is_none() && !floats::concern(spec) => {
                let arguments = nodes.iter().map(|node| node.answer(operands, *in_vector).map(|it| it.value));
                arguments.collect::<Result<_, _>>().ok().map(|arguments| Outermost { operation: *operation, arguments })
            }
            _ => None,
        };
        let situation = spec.contract.points.as_ref().map_or(SpecialCase::Ordinary, |it| it.special_case(operands));
        Scene { oracle: self.0, operands, name, outermost, situation }
    }

    /// What a result that is right but for its size is put down to.
    pub fn unreduced(self) -> Cause {
        if self.0.spec.contract.result_below.is_some() { OutOfRange } else { NotReduced }
    }

    /// From the most telling to the least. Some are suggested by the misses themselves.
    pub fn candidates(self, mismatches: &[(&Mismatch, &Scene)]) -> Vec<Cause> {
        let (mismatches, scenes): (Vec<&Mismatch>, Vec<&Scene>) = mismatches.iter().copied().unzip();
        let mut causes =
            Vec::from_iter(mismatches.iter().filter_map(|mismatch| mismatch.actual.guard_violation.map(GuardViolated)));
        causes.extend([DependsOnStart, Unwritten, LimbTooLarge]);
        match self.0.spec.contract.points {
            Some(_) => causes.extend(causes_on_points(&scenes)),
            None if floats::concern(&self.0.spec) => {
                let ordinary = Vec::from_iter(
                    mismatches.iter().copied().filter(|mismatch| floats::is_ordinary(&mismatch.expected.value)),
                );
                causes.extend(FloatCause::all().map(Float).chain(constant_result(&ordinary).map(Constant)));
            }
            None => causes.extend(self.causes_on_numbers(&mismatches)),
        }
        let mut distinct = Vec::new();
        causes.into_iter().for_each(|cause| distinct.extend((!distinct.contains(&cause)).then_some(cause)));
        distinct
    }

    fn causes_on_numbers(self, mismatches: &[&Mismatch]) -> Vec<Cause> {
        let spec = &self.0.spec;
        let mut causes = vec![CarryOutMissing, CarryOutWrong, TopCarryLost, ReducedTooFar, Floored];
        causes.extend([WrappedNotSaturated, TakenAsUnsigned, SaturatedEarly, SumOverflowed, RoundedTowardZero]);
        causes.extend([AddBackMissing, QuotientOffByOne]);
        causes.extend(constant_result(mismatches).map(Constant));

        let limbs = spec.contract.storage.spacing().limbs_for(spec.formula.ty.bits());
        if spec.signature.results().iter().any(|(_, ty)| !ty.is_native()) {
            causes.extend((1..=2 * limbs).flat_map(|limb| [CarryLost(limb), BorrowLost(limb)]));
        }
        let can_afford = limbs as u64 * spec.cost() <= MAX_COST_OF_MISREADINGS;
        for name in spec.signature.inputs.iter().filter(|it| can_afford && !it.ty.is_native()).map(|it| it.name) {
            causes.extend((0..limbs).map(|limb| LimbIgnored(name, limb)));
            causes.extend(
                (1..limbs).flat_map(|limb| [LimbMisread(name, limb - 1, limb), LimbMisread(name, limb, limb - 1)]),
            );
        }
        causes.push(CarriesLost);
        causes.extend(mismatches.iter().filter_map(|mismatch| differing_bit(mismatch)).map(OneBitOff));
        causes
    }
}

/// A function that is mostly wrong on ordinary points is not wrong on special ones for being special.
fn causes_on_points(scenes: &[&Scene]) -> Vec<Cause> {
    use SpecialCase::{Equal, EqualInDisguise, InfiniteOperand, InfiniteResult, Ordinary, ScalarPastOrder};
    let ordinary = scenes.iter().filter(|scene| scene.situation == Ordinary).count();
    let special = [EqualInDisguise, Equal, InfiniteOperand, InfiniteResult, ScalarPastOrder].map(Mishandled);
    let special = special.into_iter().filter(|_| 4 * ordinary < scenes.len());
    special.chain([PointDefect::WrongSign, PointDefect::Inconsistent, PointDefect::OffCurve].map(Flawed)).collect()
}

/// The number that a user's limbs stand for, with room for any top limb.
fn plain(value: &Value) -> Value {
    match value.ty {
        Type::Limbs(layout) => value.cast(Type::Big((layout.span() + 64).next_multiple_of(32) as u16)),
        _ => value.clone(),
    }
}

/// The one result that most of the misses gave, though many different ones were right.
fn constant_result(mismatches: &[&Mismatch]) -> Option<Value> {
    const LEAST_VARIETY: usize = 8;
    let giving = |value: &Value| Vec::from_iter(mismatches.iter().filter(|mismatch| mismatch.actual.value == *value));
    let commonest = mismatches.iter().map(|mismatch| &mismatch.actual.value).max_by_key(|value| giving(value).len())?;
    let expected = std::collections::HashSet::<&Value>::from_iter(
        giving(commonest).iter().map(|mismatch| &mismatch.expected.value),
    );
    (2 * giving(commonest).len() > mismatches.len() && expected.len() >= LEAST_VARIETY).then(|| commonest.clone())
}

/// The power of two by which a big result is out, if that is all.
fn differing_bit(mismatch: &Mismatch) -> Option<usize> {
    let difference = (mismatch.expected.value.number() - mismatch.actual.value.number()).unsigned_abs();
    difference.trailing_zeros().filter(|_| !mismatch.expected.value.ty.is_native() && difference.is_power_of_two())
}

impl Scene<'_> {
    /// What a function with this habit gives here, whether or not that is wrong. `None` for a cause
    /// that is no habit, or has no bearing on this operation.
    pub fn prediction(&self, cause: &Cause) -> Option<Value> {
        let spec = &self.oracle.spec;
        let with_limb = |name: Name, limb: usize, source: Option<usize>| {
            let (mut operands, value, size) =
                (self.operands.clone(), &self.operands[&name], spec.contract.storage.word.bits());
            let word = |limb: usize| wrapped(value.bits() >> (size * limb), size);
            let changed = value.bits() ^ (word(limb) ^ source.map_or(IBig::ZERO, word)) << (size * limb);
            operands.insert(name, Value::new(value.ty, changed));
            let answer = spec.postcondition(self.name).reference.answer(&operands, false).ok()?.value;
            Some(answer.cast(spec.contract.storage.type_for(answer.ty)))
        };
        match *cause {
            Float(FloatCause::Rounded(rounding)) => floats::rounded(self.oracle, self.name, self.operands, rounding),
            LimbIgnored(name, limb) => with_limb(name, limb, None),
            LimbMisread(name, limb, other) => with_limb(name, limb, Some(other)),
            _ => self.outermost.as_ref()?.prediction(cause, self.oracle.in_vector),
        }
    }

    /// Whether `actual` would pass where `expected` is the right result.
    pub fn is_same(&self, expected: &Value, actual: &Value) -> bool {
        let Self { oracle, name, operands, .. } = *self;
        oracle.canonical_expected(name, operands, expected) == oracle.canonical(name, operands, actual)
    }

    pub fn explains(&self, cause: &Cause, mismatch: &Mismatch) -> bool {
        let (spec, modulus) = (&self.oracle.spec, self.modulus());
        let (expected, actual) = (&plain(&mismatch.expected.value), &plain(&mismatch.actual.value));
        let is_value_right = || self.is_same(&mismatch.expected.value, &mismatch.actual.value);
        let postcondition = spec.postcondition(self.name);
        let is_in_range = || postcondition.equivalence.is_in_range(&mismatch.actual.value);
        let meaning = |value| postcondition.equivalence.representative(self.operands, value);
        let means_the_same = || meaning(&mismatch.actual.value) == meaning(&mismatch.expected.value);
        match cause {
            Unknown => true,
            GuardViolated(guard_violation) => mismatch.actual.guard_violation == Some(*guard_violation),
            _ if mismatch.actual.guard_violation.is_some() => false,
            DependsOnStart => mismatch.actual.start.is_some(),
            _ if mismatch.actual.start.is_some() => false,
            CarryOutMissing => is_value_right() && mismatch.expected.carry == Some(true),
            CarryOutWrong => is_value_right() && mismatch.expected.carry == Some(false),
            _ if mismatch.expected.carry.is_some() && is_value_right() => false,
            Unwritten => {
                mismatch.actual.value == Value::filled(mismatch.actual.value.ty, UNWRITTEN) && actual.ty.bits() > 8
            }
            Constant(value) => mismatch.actual.value == *value,
            LimbTooLarge => !postcondition.admits_limbs(&mismatch.actual.value) && is_in_range() && means_the_same(),
            NotReduced | OutOfRange => match postcondition.equivalence {
                Equivalence::Boolean => false,
                Equivalence::None => {
                    modulus.is_some_and(|m| residue(&(actual.number() - expected.number()), &m).is_zero())
                }
                _ => !is_in_range() && means_the_same(),
            },
            Mishandled(SpecialCase::Equal) => {
                matches!(self.situation, SpecialCase::Equal | SpecialCase::EqualInDisguise)
            }
            Mishandled(situation) => self.situation == *situation,
            Flawed(flaw) => {
                spec.contract.points.as_ref().and_then(|it| it.defect(&mismatch.expected.value, &mismatch.actual.value))
                    == Some(*flaw)
            }
            TopCarryLost => modulus.is_some_and(|m| *actual == Value::new(actual.ty, expected.number() + m)),
            ReducedTooFar => modulus.is_some_and(|m| *actual == Value::new(actual.ty, expected.number() - m)),
            CarryLost(limb) => self.is_short_by(&mismatch.expected.value, &mismatch.actual.value, *limb),
            BorrowLost(limb) => self.is_short_by(&mismatch.actual.value, &mismatch.expected.value, *limb),
            CarriesLost => spec.contract.storage.radix.is_none() && has_lost_carries(expected, actual),
            OneBitOff(bit) => differing_bit(mismatch) == Some(*bit),
            _ if cause.is_habit() => self.prediction(cause).is_some_and(|it| self.is_same(&it, &mismatch.actual.value)),
            Float(cause) => cause.explains(self.oracle, mismatch),
            _ => self.outermost.as_ref().is_some_and(|outermost| outermost.explains(cause, expected, actual)),
        }
    }

    /// What results are reduced by, if anything.
    fn modulus(&self) -> Option<IBig> {
        let spec = &self.oracle.spec;
        let own = self.outermost.as_ref().filter(|it| it.operation.operands.last() == Some(&Name::M));
        let is_reduced = !spec.flags().is_empty() || spec.contract.unreduced;
        let modulus = own.and_then(|it| it.arguments.last()).map(Value::number);
        modulus.or(spec.contract.modulus.clone().filter(|_| is_reduced)).filter(|modulus| *modulus > IBig::ZERO)
    }

    fn is_short_by(&self, more: &Value, less: &Value, limb: usize) -> bool {
        let spec = &self.oracle.spec;
        let (difference, weight) =
            (more.number() - less.number(), power_of_two(spec.contract.storage.spacing().start(limb)));
        let width = spec.postcondition(self.name).reference.ty.bits();
        let is_plainly = wrapped(difference.clone(), width) == weight;
        // Modulo a small number, some power of two fits any difference.
        let Some(modulus) = self.modulus().filter(|modulus| modulus.bit_len() > 64) else {
            return is_plainly;
        };
        // A Montgomery product's limbs count from before its division by the radix.
        match self.outermost.as_ref().is_some_and(|it| it.operation.strategy == Strategy::MontgomeryProduct) {
            true => residue(&((difference << width) - weight), &modulus).is_zero(),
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

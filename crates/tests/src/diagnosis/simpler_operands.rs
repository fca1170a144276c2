//! The shrinker's pass for a test call's operands, and the measure of how simple operands are.
//!
//! Each step proposes many changes to the operands: plain values, parts of a number set or cleared,
//! shorter floats, simpler points. One launch tries them all, and the simplest that still fails is kept.

use std::time::{Duration, Instant};

use clarith_arith::float::{self, Format};
use clarith_arith::number::{BitTest, UnsignedAbs, ones, power_of_two};
use clarith_arith::{IBig, Input, Name, Spec, Tuple, Type, Value};

use super::rerunner::Rerunner;
use super::shrink::Pass;
use crate::harness::TestCall;
use crate::sweep::Mismatch;

/// A slow function gets a less simple example, not a longer wait.
const TIME_LIMIT: Duration = Duration::from_millis(700);

/// The first launches get four times as long, so that a quick function gets this far even on a slow machine.
const MIN_LAUNCHES: usize = 8;

/// A number is cut into at most this many parts, each of which is set and cleared.
const MAX_PARTS: usize = 128;

/// How much work the reference may do for one launch, counted in additions of 256 bits.
const LAUNCH_COST: u64 = 1 << 15;

pub struct SimplerOperands<'a> {
    test_call: &'a TestCall,
    /// Keeps an example of one pattern of failure from turning into an example of another.
    has_same_cause: &'a dyn Fn(&TestCall, &Mismatch) -> bool,
    started: Instant,
}

impl<'a> SimplerOperands<'a> {
    pub fn new(test_call: &'a TestCall, has_same_cause: &'a dyn Fn(&TestCall, &Mismatch) -> bool) -> Self {
        Self { test_call, has_same_cause, started: Instant::now() }
    }

    pub fn simplest_failing(&self, rerunner: &mut dyn Rerunner, tuples: &[Tuple]) -> Option<Mismatch> {
        let mismatches = rerunner.mismatches_among(self.test_call, tuples)?.into_iter();
        let alike = mismatches.filter(|mismatch| (self.has_same_cause)(self.test_call, mismatch));
        alike.min_by_key(|mismatch| Complexity::of(&mismatch.operands, &self.test_call.subject.spec))
    }
}

impl Pass for SimplerOperands<'_> {
    type Failure = Mismatch;
    type Candidate = Tuple;

    fn candidates(&mut self, failure: &Mismatch) -> Vec<Tuple> {
        let (spec, current) = (&self.test_call.subject.spec, &failure.operands);
        let limit = Complexity::of(current, spec);
        let mut candidates = with_simpler_points(spec, current);
        candidates.extend(with_simpler_numbers(self.test_call, current));
        candidates.retain(|candidate| Complexity::of(candidate, spec) < limit);
        // Where the reference is expensive, only the simplest are tried.
        candidates.sort_by_cached_key(|candidate| Complexity::of(candidate, spec));
        candidates.truncate((LAUNCH_COST / spec.cost()).max(1) as usize);
        candidates
    }

    fn batch_size(&self, _: &Mismatch, _: bool) -> usize {
        usize::MAX
    }

    fn try_batch(&mut self, rerunner: &mut dyn Rerunner, _: &Mismatch, batch: Vec<Tuple>) -> Option<Mismatch> {
        self.simplest_failing(rerunner, &batch)
    }

    fn must_stop(&self, _: &dyn Rerunner, launches: usize) -> bool {
        self.started.elapsed() >= TIME_LIMIT * if launches < MIN_LAUNCHES { 4 } else { 1 }
    }
}

/// Roughly, how hard operands are to read. Lower is simpler.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Complexity {
    digits: usize,
    /// Breaks ties.
    size: IBig,
}

impl Complexity {
    /// An integer is simple near zero or near an end of its type, a big integer if it has few runs of
    /// ones, and a float if it has few digits and is near 1.
    fn of_value(value: &Value) -> Self {
        let (ty, bits) = (value.ty, value.bits());
        let set_in = |bits: &IBig| bits.unsigned_abs().count_ones();
        match ty {
            _ if ty.is_float() => {
                let (format, number) = (Format::of(ty), float::widen(ty, value.word()));
                let length = format.fraction_bits.saturating_sub(value.word().trailing_zeros()) as usize;
                let exponent = if number == 0.0 { 0.0 } else { number.abs().log2().floor().abs().min(4096.0) };
                let digits = 2 * usize::from(number != 0.0) + length + (exponent as u32 + 1).ilog2() as usize;
                Self { digits, size: (2 * exponent as u32 + u32::from(number.is_sign_negative())).into() }
            }
            Type::Big(_) | Type::Limbs(_) => {
                let runs = set_in(&(bits & !(bits << 1)));
                Self { digits: 32 * runs + set_in(bits).min(8) + bits.bit_len().div_ceil(8), size: bits >> 2 }
            }
            _ => {
                let number = ty.number(value.word());
                let digits = |distance: i128| (128 - distance.unsigned_abs().leading_zeros()) as usize;
                let from_an_end = 2 + digits((number - ty.least()).min(ty.greatest() - number));
                let size = 2 * number.unsigned_abs() + u128::from(number < 0);
                Self { digits: digits(number).min(from_an_end), size: size.into() }
            }
        }
    }

    pub fn of(operands: &Tuple, spec: &Spec) -> Self {
        let of_operand = |(&name, value): (&Name, &Value)| match &spec.contract.points {
            // A simpler point outweighs any scalar.
            Some(points) if points.coordinates(name).is_some() => {
                Self { digits: points.complexity(name, value) << 16, size: IBig::ZERO }
            }
            _ => Self::of_value(value),
        };
        let add = |sum: Self, next: Self| Self { digits: sum.digits + next.digits, size: sum.size + next.size };
        operands.iter().map(of_operand).fold(Self::default(), add)
    }
}

/// The list starts with the same changes in the same order for every value of a type, so that
/// several operands can take one change together.
fn simpler_values(value: &Value) -> Vec<IBig> {
    let (width, bits) = (value.ty.bits(), value.bits());
    if value.ty.is_float() {
        return simpler_floats(Format::of(value.ty), value.word());
    }
    let mut values = vec![0.into(), 1.into(), 2.into(), ones(width), -bits, bits - 1, bits + 1];
    values.extend([1, 8, 32].map(|count| value.number() >> count));

    let is_worth_trying = |&size: &usize| size < width && (size >= 16 || width <= 64) && width / size <= MAX_PARTS;
    let sizes = [1024, 512, 256, 128, 64, 32, 16, 8, 4, 1].into_iter().filter(is_worth_trying);
    for (size, start) in sizes.flat_map(|size| (0..width).step_by(size).map(move |start| (size, start))) {
        let part = ones(size) << start;
        let cleared = bits & !&part;
        values.extend([
            bits | part,
            &cleared | power_of_two(start),
            &cleared | power_of_two(start + size - 1),
            cleared,
        ]);
    }

    // Single bits of a big number, at the ends of its runs.
    let edges: IBig = bits ^ bits << 1;
    let ends = (1..width).filter(|&bit| width > 64 && edges.bit(bit)).take(48);
    values.extend(ends.flat_map(|bit| [bits ^ power_of_two(bit), bits ^ power_of_two(bit - 1)]));
    values
}

/// Plain values such as 0 and 1, then the same digits with an exponent nearer to 0, then fewer digits.
fn simpler_floats(format: Format, bits: u64) -> Vec<IBig> {
    let number = format.value(bits);
    let exponent = number.abs().log2().floor().clamp(-1074.0, 1023.0);
    let nearer =
        [1.0, 0.5, 0.25, 0.125, 1.0 / exponent.abs().max(1.0)].map(|share| number / (exponent * share).trunc().exp2());
    let plain = [0.0, 1.0, 2.0, 0.5, 3.0, -0.0, -1.0, -2.0, -0.5, number.abs()].into_iter().chain(nearer);
    let shorter = (1..=format.fraction_bits).flat_map(|cut| [bits >> cut << cut, ((bits >> cut) + 1) << cut]);
    plain.map(|value| format.nearest(value)).chain(shorter).map(IBig::from).collect()
}

/// For a number in a user's own limbs: the same number with no limb too large, or with one limb at an edge.
fn simpler_limbs(input: &Input, value: &Value) -> Vec<IBig> {
    let Type::Limbs(layout) = value.ty else {
        return Vec::new();
    };
    let (limbs, mut values) = (layout.limbs_in(value.bits()), vec![layout.holding(&[value.number()])]);
    for at in 0..limbs.len().min(MAX_PARTS) {
        let (full, most) = (1 << layout.width_of(at), input.slack.as_ref().map_or(0, |limits| limits[at].1));
        for limb in [full - 1, full, most, limbs[at] / 2] {
            values.push(layout.stored(&[&limbs[..at], &[limb], &limbs[at + 1..]].concat()));
        }
    }
    values
}

/// Every combination of simpler points, since equal or opposite ones must change together.
fn with_simpler_points(spec: &Spec, current: &Tuple) -> Vec<Tuple> {
    let (Some(points), mut tuples) = (&spec.contract.points, vec![current.clone()]) else {
        return Vec::new();
    };
    for (&name, value) in current.iter().filter(|(name, _)| points.coordinates(**name).is_some()) {
        let values = points.simpler(name, value);
        let with_each = |tuple: &Tuple| {
            Vec::from_iter(values.iter().map(|it| tuple.clone().into_iter().chain([(name, it.clone())]).collect()))
        };
        tuples = tuples.iter().flat_map(with_each).collect();
    }
    tuples
}

/// Each change is made to one operand alone, and also to all together. Some faults need operands that
/// stay in step, such as two that are equal in one limb.
fn with_simpler_numbers(test_call: &TestCall, current: &Tuple) -> Vec<Tuple> {
    let spec = &test_call.subject.spec;
    let is_number =
        |input: &&Input| spec.contract.points.as_ref().is_none_or(|it| it.coordinates(input.name).is_none());
    let (mut alone, mut together) = (Vec::new(), Vec::<Tuple>::new());
    for input in test_call.signature().free_inputs().filter(is_number) {
        let values = [simpler_limbs(input, &current[&input.name]), simpler_values(&current[&input.name])].concat();
        together.resize(together.len().max(values.len()), current.clone());
        for (number, all) in values.into_iter().zip(&mut together) {
            let (value, mut candidate) = (Value::new(input.ty, input.narrowed(number)), current.clone());
            all.insert(input.name, value.clone());
            candidate.insert(input.name, value);
            alone.push(candidate);
        }
    }
    alone.into_iter().chain(together).collect()
}

//! Making a failing example as simple as it can be.

use std::time::{Duration, Instant};

use clarith_arith::number::{BitTest, UnsignedAbs, ones, power_of_two};
use clarith_arith::{IBig, Tuple, Type, Value};
use clarith_core::harness::Probe;

use super::Rerunner;
use crate::sweep::Miss;

/// A slow function gets a less simple example, not a longer wait.
const PATIENCE: Duration = Duration::from_millis(700);

/// However slow the machine, a quick function gets this far.
const LEAST_ROUNDS: usize = 8;

/// Lower is simpler.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Complexity {
    digits: usize,
    /// Breaks ties.
    size: IBig,
}

impl Complexity {
    /// Simple are numbers near zero or an end of their type, and big ones with few runs of ones.
    fn of_value(value: &Value) -> Self {
        let (ty, bits) = (value.ty, value.bits());
        let set_in = |bits: &IBig| bits.unsigned_abs().count_ones();
        match ty {
            Type::Float => Self { digits: set_in(bits), size: bits.clone() },
            Type::Big(_) => {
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

    pub fn of(operands: &Tuple) -> Self {
        let add = |sum: Self, next: Self| Self { digits: sum.digits + next.digits, size: sum.size + next.size };
        operands.values().map(Self::of_value).fold(Self::default(), add)
    }
}

pub fn simplest(misses: impl IntoIterator<Item = Miss>) -> Option<Miss> {
    misses.into_iter().min_by_key(|miss| Complexity::of(&miss.operands))
}

/// The same changes in the same order for any value of a type, and then some of its own.
fn simpler_values(value: &Value) -> Vec<IBig> {
    let (width, bits) = (value.ty.bits(), value.bits());
    let mut values = vec![0.into(), 1.into(), 2.into(), ones(width), -bits, bits - 1, bits + 1];
    values.extend([1, 8, 32].map(|count| value.number() >> count));

    let sizes = [128, 64, 32, 16, 8, 4, 1].into_iter().filter(|&size| size < width && (size >= 16 || width <= 64));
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

fn simpler_tuples(probe: &Probe, current: &Tuple) -> Vec<Tuple> {
    let mut alone = Vec::new();
    // Operands that must stay in step, as when they are equal in a limb, also change together.
    let mut together: Vec<Tuple> = Vec::new();
    for input in probe.signature().free_inputs() {
        let values = simpler_values(&current[&input.name]);
        together.resize(together.len().max(values.len()), current.clone());
        for (number, all) in values.into_iter().zip(&mut together) {
            let (value, mut candidate) = (Value::new(input.ty, input.narrowed(number)), current.clone());
            all.insert(input.name, value.clone());
            candidate.insert(input.name, value);
            alone.push(candidate);
        }
    }
    let limit = Complexity::of(current);
    alone.into_iter().chain(together).filter(|candidate| Complexity::of(candidate) < limit).collect()
}

/// Each round tries many simpler tuples in one launch, and keeps the simplest that is still `alike`.
pub fn shrink(rerunner: &mut dyn Rerunner, probe: &Probe, mut best: Miss, alike: impl Fn(&Miss) -> bool) -> Miss {
    let started = Instant::now();
    for _ in (0..).take_while(|&round| started.elapsed() < PATIENCE * if round < LEAST_ROUNDS { 4 } else { 1 }) {
        let misses = rerunner.misses_among(probe, &simpler_tuples(probe, &best.operands)).unwrap_or_default();
        match simplest(misses.into_iter().filter(&alike)) {
            Some(simpler) => best = simpler,
            None => break,
        }
    }
    best
}

//! What each instruction computes from its sources, as the PTX ISA defines it. Nothing here knows of memory or of
//! control flow.

mod bits;
pub(crate) mod collective;
mod compare;
mod convert;
pub(crate) mod externs;
mod float;
mod integer;

pub(crate) use integer::{add_with_carry, multiply};

use crate::instruction::{AtomicOp, FloatOp, Modes, Op, Type};
use crate::lanes::{Lanes, fill, ones};

/// The sources of an instruction. Those that it lacks hold zeros.
pub(crate) type Sources<'a> = [&'a Lanes; 4];
pub(crate) type Results = [Lanes; 4];

/// Computes an instruction that works on registers alone. Returns false for any other.
#[inline(always)]
pub(crate) fn compute(op: &Op, sources: Sources, results: &mut Results) -> bool {
    match *op {
        Op::Integer(op, ty) => integer::compute(op, ty, sources, results),
        Op::Float(op, ty, modes) => float::compute(op, ty, modes, sources, &mut results[0]),
        Op::Compare(comparison) => compare::compute(comparison, sources, results),
        Op::Convert { to, from, modes, register_bits } => {
            convert::compute(to, from, modes, register_bits, sources, &mut results[0]);
        }
        Op::Unpack(bits) => {
            for (part, result) in (0..64 / bits).zip(results) {
                fill(result, |lane| sources[0][lane] >> (part * bits) & ones(bits));
            }
        }
        _ => return false,
    }
    true
}

/// Applies `compute` to each element of a value whose type may be packed. It is given the element's shift.
#[inline(always)]
fn by_element(ty: Type, compute: impl Fn(u32) -> u64) -> u64 {
    if ty.is_packed { compute(0) | compute(ty.bits) << ty.bits } else { compute(0) }
}

/// What an atomic instruction leaves in memory that held `old`.
pub(crate) fn atomic(op: AtomicOp, ty: Type, modes: Modes, old: u64, [value, other]: [u64; 2]) -> u64 {
    let is_less = ty.number(old) < ty.number(value);
    let new = match (op, ty.format()) {
        (AtomicOp::Add, Some(format)) => by_element(ty, |shift| {
            float::scalar(FloatOp::Add, format, modes, [old, value, 0].map(|it| it >> shift & ones(ty.bits)))
        }),
        (AtomicOp::Add, None) => old.wrapping_add(value),
        (AtomicOp::Logic(logic), _) => logic.apply(old, value),
        (AtomicOp::Increment, _) if is_less => old.wrapping_add(1),
        (AtomicOp::Increment, _) => 0,
        (AtomicOp::Decrement, _) if old != 0 && old <= value => old - 1,
        (AtomicOp::Min, _) if is_less => old,
        (AtomicOp::Max, _) if !is_less => old,
        (AtomicOp::CompareAndSwap, _) if old == value => other,
        (AtomicOp::CompareAndSwap, _) => old,
        (AtomicOp::Decrement | AtomicOp::Min | AtomicOp::Max | AtomicOp::Exchange, _) => value,
    };
    new & ones(ty.register_bits())
}

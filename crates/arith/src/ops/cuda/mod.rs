//! The operations that only CUDA has: its intrinsics, and PTX's arithmetic instructions.
//!
//! The meanings are those of the CUDA Math API and the PTX ISA. The simulator has its own code for them, so each is a
//! check on the other. All take and give integers, so that a random program can join any of them to any other.

mod floats;
mod integers;
mod packed;

use super::entry::Reference;
use super::integer_rules::{Exact, IntegerRules};
use super::{Entry, Notation, Strategy, Undefined};
use crate::Name::{self, A, B};
use crate::Type;

pub(super) static TABLES: [&[Entry]; 3] = [integers::ENTRIES, packed::ENTRIES, floats::ENTRIES];

/// C++'s shifts, which have no result where OpenCL C masks the count.
pub(super) static SHIFTS: &[Entry] = &[
    shift("shl", "<<", &|t, [a, b, _]| Ok(a << count(t, b)?)),
    shift("shr", ">>", &|t, [a, b, _]| Ok(a >> count(t, b)?)),
];

fn count(types: IntegerRules, count: i128) -> Exact {
    if types.shift_count(count) == count { Ok(count) } else { Err(Undefined::WideShift) }
}

const fn shift<F>(name: &'static str, symbol: &'static str, reference: &'static F) -> Entry
where
    F: Fn(IntegerRules, [i128; 3]) -> Exact + Sync,
{
    Entry { notation: Notation::Infix(symbol), ..entry(name, &Type::INTEGERS, &[A, B], reference) }
        .of(super::Family::Shift, Strategy::Shift)
}

const fn entry<F>(name: &'static str, types: &'static [Type], operands: &'static [Name], reference: &'static F) -> Entry
where
    F: Fn(IntegerRules, [i128; 3]) -> Exact + Sync,
{
    Entry { is_lanewise: false, ..Entry::new(name, types, operands, Reference::Native(reference)) }
}

/// The low `bits` of a number, as an unsigned one.
fn low(number: i128, bits: i128) -> i128 {
    number & ((1 << bits) - 1)
}

/// The low `bits` of a number, as a signed one.
fn signed(number: i128, bits: i128) -> i128 {
    if bits == 0 { 0 } else { number << (128 - bits) >> (128 - bits) }
}

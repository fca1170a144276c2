//! What the references for integers of 8 to 64 bits share: C's rules for promotion, overflow and shifts,
//! and the loop that applies a reference to whole columns.

use super::Undefined::{Beyond24Bits, DivisionByZero, QuotientOverflow, SignedOverflow};
use super::{EvalStatus, EvaluatedColumn, Numbers, Undefined};
use crate::Type::{self, Ulong};

/// The exact result, before it is stored in its type.
pub(super) type Exact = Result<i128, Undefined>;

/// Each reference is compiled into a loop of its own, which an exhaustive sweep runs 2^32 times.
pub trait NativeReference: Sync {
    fn on_columns(&self, types: IntegerRules, arguments: [&[i128]; 3]) -> EvaluatedColumn;
}

impl<F: Fn(IntegerRules, [i128; 3]) -> Exact + Sync> NativeReference for F {
    fn on_columns(&self, types: IntegerRules, [a, b, c]: [&[i128]; 3]) -> EvaluatedColumn {
        let mut statuses = vec![EvalStatus::Exact; a.len()];
        let stored = |(((&a, &b), &c), status): (((_, _), _), &mut EvalStatus)| match self(types, [a, b, c]) {
            Ok(exact) => {
                let stored = types.result.number(exact as u64);
                *status = if stored == exact { EvalStatus::Exact } else { EvalStatus::Wrapped };
                stored
            }
            Err(why) => {
                *status = EvalStatus::Undefined(why);
                0
            }
        };
        let numbers = a.iter().zip(b).zip(c).zip(&mut statuses).map(stored).collect();
        EvaluatedColumn { numbers: Numbers::Small(numbers), statuses }
    }
}

/// The types in one evaluation, and the rules of C that depend on them.
#[derive(Clone, Copy, Debug)]
pub struct IntegerRules {
    pub(super) ty: Type,
    result: Type,
    pub(super) in_vector: bool,
    /// The type that operators compute in: scalars narrower than `int` are promoted.
    arithmetic: Type,
}

impl IntegerRules {
    pub(super) fn new(ty: Type, result: Type, in_vector: bool) -> Self {
        let arithmetic = if in_vector { ty } else { ty.promoted() };
        Self { ty, result, in_vector, arithmetic }
    }

    pub(super) fn without_overflow(self, exact: i128) -> Exact {
        match self.arithmetic.is_signed() && self.arithmetic.number(exact as u64) != exact {
            true => Err(SignedOverflow),
            false => Ok(exact),
        }
    }

    /// Both truncate. The 64-bit instructions are much the quicker.
    #[inline(always)]
    pub(super) fn quotient_and_remainder(self, a: i128, b: i128) -> Result<(i128, i128), Undefined> {
        match b {
            0 => Err(DivisionByZero),
            -1 if a == self.arithmetic.least() => Err(QuotientOverflow),
            _ if self.ty == Ulong => Ok((a / b, a % b)),
            _ => Ok(((a as i64 / b as i64).into(), (a as i64 % b as i64).into())),
        }
    }

    pub(super) fn shift_count(self, count: i128) -> i128 {
        count & (self.arithmetic.bits() as i128 - 1)
    }

    pub(super) fn truth(self, holds: bool) -> Exact {
        Ok(i128::from(holds) * if self.in_vector { -1 } else { 1 })
    }

    pub(super) fn saturated(self, exact: i128) -> Exact {
        Ok(exact.clamp(self.result.least(), self.result.greatest()))
    }

    pub(super) fn unsigned(self, number: i128) -> u64 {
        number as u64 & (u64::MAX >> (64 - self.ty.bits()))
    }

    pub(super) fn high_half(self, a: i128, b: i128) -> i128 {
        match self.ty {
            Ulong => ((a as u128 * b as u128) >> 64) as i128,
            _ => (a * b) >> self.ty.bits(),
        }
    }

    pub(super) fn product_24(self, a: i128, b: i128) -> Exact {
        let range = if self.ty.is_signed() { -(1 << 23)..1 << 23 } else { 0..1 << 24 };
        match range.contains(&a) && range.contains(&b) {
            true => self.without_overflow(a * b),
            false => Err(Beyond24Bits),
        }
    }

    pub(super) fn rotated(self, a: i128, count: i128) -> Exact {
        let (bits, width) = (u128::from(self.unsigned(a)), self.ty.bits() as i128);
        let count = count & (width - 1);
        Ok(self.ty.number((bits << count | bits >> (width - count)) as u64))
    }
}

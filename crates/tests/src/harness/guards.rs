//! Guards on both sides of a user's operands, which show a write outside them.
//!
//! The variable becomes the middle of a struct, and the call names that member, so that `sizeof` and `&`
//! mean what they would without the guards.

use std::fmt;

use clarith_arith::Name;
use clarith_lang::emit::{Code, Variable};

use super::start;

/// In elements. With limbs it keeps the variable aligned, and holds a product of twice its size.
const GUARD_LENGTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Side {
    Before,
    After,
}

/// A write into a guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardViolation {
    name: Name,
    side: Side,
}

impl GuardViolation {
    fn beside(name: Name) -> [Self; 2] {
        [Side::After, Side::Before].map(|side| Self { name, side })
    }

    /// Its place in what a work-item reports.
    fn bit(self) -> u32 {
        1 << (2 * self.name as u32 + self.side as u32)
    }

    pub(super) fn first_in(broken_guards: u32) -> Option<Self> {
        let guardable = Name::OPERANDS.into_iter().chain(Name::RESULTS).chain([Name::Carry]);
        guardable.flat_map(Self::beside).find(|guard_violation| broken_guards & guard_violation.bit() != 0)
    }

    /// The guard's element number `clarith_k`, and what it holds. Guards differ from each other, or
    /// a loop that ran one limb too far could copy one to the next unseen. They change with the
    /// start, so that no store can leave them as they were under both.
    fn element(self, variable: &Variable) -> (String, String) {
        let mark = 0x3c5a_1e70 + 0x11 * self.bit().trailing_zeros();
        let place = format!("clarith_guarded_{}.clarith_{}.clarith_marks[clarith_k]", self.name, self.side);
        (place, start::filled(variable, &format!("({} ^ (clarith_k - {mark:#x}u))", start::WORD)))
    }
}

impl fmt::Display for GuardViolation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.side {
            Side::Before => write!(formatter, "wrote before the start of {}", self.name),
            Side::After => write!(formatter, "wrote past the end of {}", self.name),
        }
    }
}

/// What the variable is called once it is guarded.
pub(super) fn member(name: Name) -> String {
    format!("clarith_guarded_{name}.clarith_value")
}

pub(super) fn declare(code: &mut Code, name: Name, variable: &Variable) {
    let (ty, length) = (variable.type_name(), variable.limb_count().map(|it| format!("[{it}]")).unwrap_or_default());
    // Only in a union must the compiler expect a store through a pointer to another type.
    let guard = format!("union {{ {ty} clarith_marks[{GUARD_LENGTH}]; }}");
    let members = format!("{guard} clarith_before; {ty} clarith_value{length}; {guard} clarith_after;");
    code.line(format!("struct {{ {members} }} clarith_guarded_{name} __attribute__((__aligned__(64)));"));
    for (place, mark) in GuardViolation::beside(name).map(|guard| guard.element(variable)) {
        code.for_each(GUARD_LENGTH, format!("{place} = {mark}"));
    }
}

/// Adds to the `uint` named `clarith_broken`.
pub(super) fn inspect(code: &mut Code, name: Name, variable: &Variable) {
    for guard in GuardViolation::beside(name) {
        let (place, mark) = guard.element(variable);
        let differs = if variable.width > 1 { format!("any({place} != {mark})") } else { format!("{place} != {mark}") };
        code.for_each(GUARD_LENGTH, format!("if ({differs}) clarith_broken |= {:#x}", guard.bit()));
    }
}

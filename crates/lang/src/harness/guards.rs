//! Guards on both sides of a user's operands, which show a write outside them.
//!
//! The variable becomes the middle of a struct, and the call names that member, so that `sizeof` and `&`
//! mean what they would without the guards.

use clarith_arith::Name;

use super::fill;
use crate::code::SourceWriter;
use crate::harness::GuardViolation;
use crate::variable::Variable;

/// In elements. So many limbs keep the variable aligned, and hold the overflow of a product of twice its size.
const GUARD_LENGTH: usize = 16;

impl GuardViolation {
    /// The guard's element number `clarith_k`, and what it holds. Guards differ from each other, or
    /// a loop that ran one limb too far could copy one to the next unseen. They change with the
    /// initial value, so that no store can leave them as they were under both.
    fn element(self, variable: &Variable) -> (String, String) {
        let mark = 0x3c5a_1e70 + 0x11 * self.bit().trailing_zeros();
        let place = format!("clarith_guarded_{}.clarith_{}.clarith_marks[clarith_k]", self.name, self.side);
        (place, fill::filled_lane(variable, &format!("({} ^ (clarith_k - {mark:#x}u))", fill::WORD)))
    }
}

/// What the variable is called once it is guarded.
pub(super) fn member(name: Name) -> String {
    format!("clarith_guarded_{name}.clarith_value")
}

pub(super) fn declare(code: &mut SourceWriter, name: Name, variable: &Variable) {
    let (ty, length) = (variable.type_name(), variable.limb_count().map(|it| format!("[{it}]")).unwrap_or_default());
    // Only in a union must the compiler expect a store through a pointer to another type.
    let guard = format!("union {{ {ty} clarith_marks[{GUARD_LENGTH}]; }}");
    let members = format!("{guard} clarith_before; {ty} clarith_value{length}; {guard} clarith_after;");
    code.line(format!("struct {{ {members} }} clarith_guarded_{name} __attribute__((__aligned__(64)));"));
    for (place, mark) in GuardViolation::beside(name).map(|guard| guard.element(variable)) {
        code.for_each(GUARD_LENGTH, format!("{place} = {}", variable.splat(mark)));
    }
}

/// Adds to the `uint` named `clarith_broken`.
pub(super) fn inspect(code: &mut SourceWriter, name: Name, variable: &Variable) {
    for guard in GuardViolation::beside(name) {
        let (place, mark) = guard.element(variable);
        let differs = variable.spelling.differs(variable.word(), variable.width, &place, &mark);
        code.for_each(GUARD_LENGTH, format!("if ({differs}) clarith_broken |= {:#x}", guard.bit()));
    }
}

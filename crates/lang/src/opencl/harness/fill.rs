//! Filling a variable with rubbish before a call.

use clarith_arith::Type;

use crate::harness::InitialValue;
use crate::opencl::variable::Variable;
use crate::passing::Passing;

/// The kernel's parameter that has the initial value's word.
pub(super) const WORD: &str = "clarith_start";

/// For a result of which only its truth counts. It is true under one initial value, and false under the other.
pub(super) const TRUTH: &str = "(clarith_start & 1)";

pub(super) fn literal(initial: InitialValue) -> String {
    format!("{:#x}u", initial.word())
}

/// The variable, or one of its limbs, with every byte taken from the `uint` expression `word`.
pub(super) fn filled(variable: &Variable, word: &str) -> String {
    let ty = match variable.passing {
        Passing::Limbs(limbs) => limbs.ty,
        _ => variable.ty,
    };
    match ty {
        Type::Float => format!("as_float({word})"),
        Type::Half => format!("as_half((ushort){word})"),
        Type::Double => format!("as_double((uint2)({word}))"),
        Type::Long | Type::Ulong => format!("({ty})upsample({word}, {word})"),
        _ => format!("({ty}){word}"),
    }
}

//! What a call's results hold before it runs.
//!
//! Any one value could be the right answer by chance. So a call that may leave part of a result as it
//! was runs twice, from starts that differ in every bit, and must give the same both times.

use clarith_arith::Type;
use clarith_lang::emit::{Passing, Variable};

use super::UNWRITTEN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Rubbish,
    Complement,
}

/// The kernel's parameter that has the start's word.
pub(super) const WORD: &str = "clarith_start";

/// For a result of which only its truth counts. It is true under the one start, and false under the other.
pub(super) const TRUTH: &str = "(clarith_start & 1)";

impl Start {
    pub(super) fn word(self) -> u32 {
        u32::from_le_bytes([if self == Self::Rubbish { UNWRITTEN } else { !UNWRITTEN }; 4])
    }

    pub(super) fn literal(self) -> String {
        format!("{:#x}u", self.word())
    }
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

//! Filling a variable with rubbish before a call.

use clarith_arith::Type;

use crate::harness::InitialValue;
use crate::spelling::Spelling;
use crate::variable::Variable;

/// The kernel's parameter that has the initial value's word.
pub(super) const WORD: &str = "clarith_start";

/// For a result of which only its truth counts. It is true under one initial value, and false under the other.
pub(super) const TRUTH: &str = "(clarith_start & 1)";

pub(super) fn literal(initial: InitialValue) -> String {
    format!("{:#x}u", initial.word())
}

/// One lane of the variable or of one of its limbs, with every byte taken from the `uint` expression `word`.
pub(super) fn filled_lane(variable: &Variable, word: &str) -> String {
    let (ty, spelling) = (variable.word(), variable.spelling);
    let (name, doubled) = (spelling.type_name(ty, 1), format!("({word} * 0x100000001ul)"));
    match (ty, spelling) {
        (Type::Float, _) => spelling.float_with_bits(ty, word),
        (Type::Half | Type::Bf16, _) => spelling.float_with_bits(ty, &format!("(ushort){word}")),
        _ if ty.is_small_float() => spelling.float_with_bits(ty, &format!("(unsigned char){word}")),
        (Type::Double, Spelling::OpenCl) => format!("as_double((uint2)({word}))"),
        (Type::Double, _) => spelling.float_with_bits(ty, &doubled),
        (Type::Long | Type::Ulong, Spelling::OpenCl) => format!("({ty})upsample({word}, {word})"),
        (Type::Long | Type::Ulong, _) => format!("({name}){doubled}"),
        _ => format!("({name}){word}"),
    }
}

/// The same in every lane.
pub(super) fn filled(variable: &Variable, word: &str) -> String {
    variable.splat(filled_lane(variable, word))
}

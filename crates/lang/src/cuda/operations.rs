//! How CUDA spells each operation of `clarith_arith::ops` that it has.
//!
//! An operation is spelled as statements that read `a`, `b` and so on, and set `r`.

use clarith_arith::Type::{self, Bf16, Double, Float, Half, Int, Long, Short, Uint, Ulong, Ushort};
use clarith_arith::ops::{self, Family, Notation, Operation};

use super::{has_function, instructions};
use crate::code::list;
use crate::spelling::{IntegerNames, Spelling};

pub(crate) const SPELLING: Spelling = Spelling::Cuda(IntegerNames::Stdint);

/// The types that a sweep takes by default.
pub fn types() -> impl Iterator<Item = Type> {
    Type::OPERANDS.into_iter().filter(|ty| ty.is_native()).chain([Bf16])
}

/// Every operation that it has at the type.
pub fn of_type(ty: Type) -> impl Iterator<Item = Operation> {
    ops::of_type(ty).chain(ops::only_in_cuda().filter(move |it| it.ty == ty)).filter(|it| call(*it).is_some())
}

/// Whether CUDA has the operation from the kernel library. The conversions of small floats are for OpenCL C alone.
pub fn is_librarys(operation: Operation) -> bool {
    !operation.ty.is_native() || (operation.is_in_library && !operation.is_conversion())
}

/// `None` unless the operation is CUDA's own.
pub fn call(operation: Operation) -> Option<String> {
    let operands = list(operation.operands);
    match operation.notation {
        _ if operation.is_in_library || !operation.ty.is_native() => None,
        // The classes of 16-bit floats have no logical operators.
        Notation::Infix("&&" | "||") | Notation::Prefix("!") if matches!(operation.ty, Half | Bf16) => None,
        Notation::Infix(symbol) => Some(format!("r = a {symbol} b")),
        Notation::Prefix(symbol) => Some(format!("r = {symbol}a")),
        Notation::Increment => Some(format!("r = a; {}r", if operation.name == "inc" { "++" } else { "--" })),
        _ if matches!(operation.family, Family::Conversion) => conversion(operation).map(|it| format!("r = {it}")),
        _ if operation.name == "sincos" => matches!(operation.ty, Float | Double)
            .then(|| format!("sincos{}(a, &r, &s)", if operation.ty == Float { "f" } else { "" })),
        _ if operation.function().is_some() => on_floats(operation).map(|it| format!("r = {it}")),
        _ => instructions::statement(operation)
            .or_else(|| Some(format!("r = {}", on_bits_of_floats(operation)?)))
            .or_else(|| Some(format!("r = {}({operands})", integer_function(operation)?.0))),
    }
}

/// The function for an operation on integers, and the type that it returns.
pub(crate) fn integer_function(operation: Operation) -> Option<(String, Type)> {
    let (name, ty) = (operation.name, operation.ty);
    let (unsigned, long) = (if ty.is_signed() { "" } else { "u" }, if ty.bits() == 64 { "ll" } else { "" });
    Some(match (name, ty) {
        _ if ty.bits() < 32
            || instructions::statement(operation).is_some()
            || on_bits_of_floats(operation).is_some() =>
        {
            return None;
        }
        ("min" | "max", _) => (name.into(), ty),
        ("iabs", _) => (if ty == Long { "labs" } else { "abs" }.into(), ty),
        ("clz" | "ffs", _) => (format!("__{name}{long}"), Int),
        ("popcount", _) => (format!("__popc{long}"), Int),
        ("brev", _) => (format!("__brev{long}"), ty),
        ("mul_hi", _) => (format!("__{unsigned}mul{}hi", if ty.bits() == 64 { "64" } else { "" }), ty),
        ("mul24" | "hadd" | "rhadd", Int | Uint) => (format!("__{unsigned}{name}"), ty),
        _ if operation.is_only_in_cuda() => (format!("__{name}"), ty),
        _ => return None,
    })
}

/// An intrinsic that our table has on the bits of its floats, such as `fadd_rz`.
fn on_bits_of_floats(operation: Operation) -> Option<String> {
    let name = Some(operation.name).filter(|_| operation.is_only_in_cuda())?;
    let stem = ["_rn", "_rz", "_ru", "_rd"].iter().find_map(|mode| name.strip_suffix(mode));
    let stem = stem.or(Some(name).filter(|it| *it == "saturatef"))?;
    let float = |word| Type::OPERANDS.into_iter().find(|ty| ty.is_float() && ty.to_string() == word);
    let own = Some(if operation.ty == Ulong { Double } else { Float });
    let (from, to) = stem.split_once('2').map_or((own, own), |(from, to)| (float(from), float(to)));
    let operand = |name: &_| from.map_or(format!("{name}"), |ty| SPELLING.float_with_bits(ty, &format!("{name}")));
    let call = format!("__{name}({})", Vec::from_iter(operation.operands.iter().map(operand)).join(", "));
    Some(to.map_or(call.clone(), |ty| SPELLING.bits_of_float(ty, &call)))
}

/// A cast, or an intrinsic such as `__float2int_rn`. CUDA promises nothing of a conversion out of range, so none saturates.
fn conversion(operation: Operation) -> Option<String> {
    let (from, to) = (operation.ty, operation.result_type());
    let is_narrow = |ty| matches!(ty, Half | Bf16);
    let word = |ty| match ty {
        Long => Some("ll".into()),
        Ulong => Some("ull".into()),
        Bf16 => Some("bfloat16".into()),
        Short | Ushort if is_narrow(from) || is_narrow(to) => Some(ty.to_string()),
        Int | Uint | Half | Float | Double => Some(ty.to_string()),
        _ => None,
    };
    let mode = match operation.name.strip_prefix(&format!("convert_{to}"))? {
        "" if is_narrow(from) && (is_narrow(to) || to == Double) => return None,
        "" => return Some(format!("({})a", SPELLING.type_name(to, 1))),
        "_rte" => "rn",
        "_rtz" => "rz",
        "_rtp" => "ru",
        "_rtn" => "rd",
        _ => return None,
    };
    let exists = match (from, to) {
        (Double, Float) | (Float, Half) => true,
        (Int | Uint, Double) => false,
        _ => from.is_float() != to.is_float(),
    };
    Some(format!("__{}2{}_{mode}(a)", word(from)?, word(to)?)).filter(|_| exists)
}

fn on_floats(operation: Operation) -> Option<String> {
    let (name, operands) = (operation.name, list(operation.operands));
    let suffix = if operation.ty == Float { "f" } else { "" };
    Some(match (operation.ty, name) {
        (Float | Double, "isnan" | "isinf" | "isfinite" | "signbit") => format!("{name}(a) != 0"),

        (Float | Double, "frexp" | "modf") => format!("{name}{suffix}(a, &s)"),
        (Float | Double, _) if has_function(operation) => format!("{name}{suffix}({operands})"),
        (Half | Bf16, "ceil" | "floor" | "trunc" | "rint" | "sqrt" | "rsqrt" | "sin" | "cos") => format!("h{name}(a)"),
        (Half | Bf16, "exp" | "exp2" | "exp10" | "log" | "log2" | "log10") => format!("h{name}(a)"),
        (Half | Bf16, "fabs" | "fmax" | "fmin") => format!("__h{}({operands})", &name[1..]),
        (Half | Bf16, "fma") => format!("__hfma({operands})"),
        (Half | Bf16, "isnan") => "__hisnan(a)".into(),
        _ => return None,
    })
}

/// The first architecture that has the operation, as in `sm_80`. Every toolkit that clarith takes starts at 50 or later.
pub fn first_architecture(operation: Operation) -> u32 {
    match operation.name {
        _ if operation.ty == Bf16 => 80,
        name if name.starts_with("ptx_bmsk") || name.starts_with("ptx_szext") => 70,
        name if name.starts_with("dp") || name.ends_with("f16x2") || operation.ty == Half => 61,
        _ => 50,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operation_that_only_cuda_has_is_spelled() {
        ops::only_in_cuda().for_each(|it| assert!(call(it).is_some(), "{it:?}"));
    }
}

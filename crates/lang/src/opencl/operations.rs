//! How OpenCL C spells each operation of `clarith_arith::ops`.
//!
//! An operation is spelled as statements that read `a`, `b` and so on, and set `r`. Most follow from the operation's
//! name and operands, as `r = mad_hi(a, b, c)` does, so only the exceptions are listed.

use clarith_arith::Name::{self, A, B, C};
use clarith_arith::ops::{Notation, Operation};

use crate::code::list;
use crate::library;

/// Only bytes may be read as another type, and without `cl_khr_fp16` there are no variables of `half`.
const BYTES: &str = "uchar bytes[32] __attribute__((aligned(32))) = {0}";

/// The statements that carry out the operation. The harness puts a vector's number of lanes in place of `#`.
pub fn call(operation: Operation) -> String {
    if !operation.ty.is_native() {
        return library::call(operation);
    }
    if let Some(call) = library::small_float_call(operation) {
        return call;
    }
    let (name, ty, operands) = (operation.name, operation.ty, list(operation.operands));
    let conversion = format!("convert_{}", operation.result_type());
    match (operation.notation, name) {
        (Notation::Infix(symbol), _) => format!("r = a {symbol} b"),
        (Notation::Prefix(symbol), _) => format!("r = {symbol}a"),
        (Notation::Increment, "inc") => "r = a; ++r".into(),
        (Notation::Increment, _) => "r = a; --r".into(),
        (_, "any3" | "all3") => format!("r = {}(({ty}3)({operands}))", name.trim_end_matches('3')),
        (_, "vload_half") => format!(
            "{BYTES}; for (int k = 0; k < sizeof a; k++) bytes[k] = ((uchar *)&a)[k]; r = vload_half#(0, (half *)bytes)"
        ),
        _ if name.starts_with("vstore_half") => format!(
            "{BYTES}; {}(a, 0, (half *)bytes); for (int k = 0; k < sizeof r; k++) ((uchar *)&r)[k] = bytes[k]",
            name.replace("half", "half#")
        ),
        _ if name.starts_with(&conversion) => format!("r = {conversion}#{}(a)", &name[conversion.len()..]),
        _ => match (geometric_call(operation), operation.further().count()) {
            (Some(call), _) => call,
            (None, 0) => format!("r = {name}({operands})"),
            (None, _) => format!("r = {name}({operands}, &s)"),
        },
    }
}

/// `dot3` and its kin have an operand or a result for each lane, so the call packs and unpacks the vectors.
fn geometric_call(operation: Operation) -> Option<String> {
    let (built_in, ty) = (operation.built_in?, operation.ty);
    let lanes: usize = operation.name.strip_prefix(built_in)?.parse().ok()?;
    let vectors = operation.operands.chunks(lanes).map(|names| format!("({ty}{lanes})({})", list(names)));
    let call = format!("{built_in}({})", Vec::from_iter(vectors).join(", "));
    let results = Name::RESULTS[..lanes].iter().zip(0..).map(|(name, lane)| format!("{name} = whole.s{lane}"));
    Some(match operation.further().count() {
        0 => format!("r = {call}"),
        _ => format!("{ty}{lanes} whole = {call}; {}", Vec::from_iter(results).join("; ")),
    })
}

/// The sets of operands that may be scalars while the others are vectors.
pub fn scalar_overloads(operation: Operation) -> &'static [&'static [Name]] {
    match (operation.notation, operation.name) {
        _ if !operation.ty.is_native() => &[],
        (_, "shl" | "shr" | "min" | "max" | "fmin" | "fmax" | "ldexp") => &[&[B]],
        (Notation::Infix(_), _) => &[&[B], &[A]],
        (_, "clamp") => &[&[B, C]],
        (_, "step") => &[&[A]],
        (_, "smoothstep") => &[&[A, B]],
        (_, "mix") => &[&[C]],
        _ => &[],
    }
}

/// The first version of OpenCL C that has the operation, times ten.
pub fn first_version(operation: Operation) -> u32 {
    match operation.name {
        _ if !operation.ty.is_native() => 10,
        "clamp" if !operation.ty.is_float() => 11,
        "maxmag" | "minmag" => 11,
        "popcount" => 12,
        "ctz" => 20,
        _ => 10,
    }
}

#[cfg(test)]
mod tests {
    use clarith_arith::{Type, ops};

    use super::*;
    use crate::code::at_width;

    #[test]
    fn each_kind_of_operation_has_its_spelling() {
        let table = [
            ("mad_hi", Type::Int, "r = mad_hi(a, b, c)"),
            ("dec", Type::Char, "r = a; --r"),
            ("convert_int_sat_rte", Type::Float, "r = convert_int4_sat_rte(a)"),
            ("remquo", Type::Double, "r = remquo(a, b, &s)"),
            ("normalize2", Type::Half, "half2 whole = normalize((half2)(a, b)); r = whole.s0; s = whole.s1"),
            ("mulmod", Type::Big(384), "r = clarith_u384_mulmod(a, b, m)"),
        ];
        for (name, ty, spelled) in table {
            assert_eq!(at_width(&call(ops::find(name, ty).unwrap()), 4), spelled);
        }
    }

    #[test]
    fn a_call_sets_the_carry_exactly_where_its_operation_reports_one() {
        ops::all().for_each(|it| assert_eq!(it.reports_carry, call(it).contains("carry"), "{it:?}"));
    }
}

//! The OpenCL C of a measurement.

use super::timing::KERNEL;
use super::work::{Feed, STRIDE, Work};
use super::{Form, Measurement, Workload};
use crate::backend::Backend;
use crate::kernels::field_header;
use crate::ops::Slot;
use crate::value::Type;

/// The statements that set `r`, if the library has the operation in this form.
pub fn call(measurement: &Measurement) -> Option<&'static str> {
    let operation = measurement.operation;
    let in_lanes = measurement.backend == Backend::Lanes;
    match (measurement.form, operation.name) {
        // A stream would time the conversions.
        (Some(Form::Field), _) if measurement.workload == Workload::Streaming => None,
        (Some(Form::Field), "montmul" | "mulmod") if in_lanes => Some("r = field_lanes_mul(a, b)"),
        (Some(Form::Field), "montsqr" | "sqrmod") if in_lanes => Some("r = field_lanes_sqr(a)"),
        (Some(Form::Field), _) if in_lanes => None,
        (Some(Form::Field), "montmul" | "mulmod") => Some("r = field_mul(a, b)"),
        (Some(Form::Field), "montsqr" | "sqrmod") => Some("r = field_sqr(a)"),
        (Some(Form::Field), "addmod") => Some("r = field_add(a, b)"),
        (Some(Form::Field), "submod") => Some("r = field_sub(a, b)"),
        (Some(Form::Field), _) => None,
        (Some(Form::Fixed), "powmod") if in_lanes => operation.field_lanes_call,
        (Some(Form::Fixed), "montmul" | "montsqr" | "invmod" | "powmod") if !in_lanes => operation.field_call,
        (Some(Form::Fixed), _) => None,
        _ if in_lanes => operation.lanes_call,
        _ => Some(operation.call),
    }
}

fn type_name(ty: Type) -> String {
    if ty.is_big() { format!("clarith_{ty}") } else { ty.to_string() }
}

pub fn source(work: &Work) -> String {
    let it = &work.measurement;
    let header = if it.backend == Backend::Lanes { "lanes.h" } else { it.operation.header.unwrap_or_default() };
    let modulus = it.modulus.filter(|_| it.form != Some(Form::RunTime));
    let field = modulus.and_then(|modulus| field_header("field", modulus).ok()).unwrap_or_default();
    let input = |slot: &Slot| format!("global const {} *in_{}, ", type_name(it.operation.ty), slot.name());
    let inputs: String = it.operation.slots.iter().map(input).collect();
    let loads: String = it.operation.slots.iter().map(|&slot| load(it, slot)).collect();
    let (result, call) = (variable_type(it, it.operation.result_type()), call(it).unwrap_or_default());
    let step = format!("uint carry = 0; {result} r; {call};");
    let body = match it.workload {
        Workload::Streaming => format!("    {step}\n    {};", store(it, "r")),
        Workload::Chained => format!("{}\n    {};", chain(work, &step), store(it, "a")),
    };
    let stored = type_name(work.stored_type());
    format!(
        "#include \"clarith/{header}\"
{field}
kernel void {KERNEL}({inputs}global {stored} *out, uint rounds) {{
    size_t i = get_global_id(0);
{loads}{body}
}}
"
    )
}

/// How the field's functions start, if the operands are its elements.
fn element_prefix(measurement: &Measurement) -> Option<&'static str> {
    let prefix = if measurement.backend == Backend::Lanes { "field_lanes" } else { "field" };
    (measurement.form == Some(Form::Field)).then_some(prefix)
}

fn variable_type(measurement: &Measurement, ty: Type) -> String {
    match element_prefix(measurement) {
        Some(prefix) => format!("{prefix}_t"),
        None if measurement.backend == Backend::Lanes => "clarith_lanes".into(),
        None => type_name(ty),
    }
}

fn load(measurement: &Measurement, slot: Slot) -> String {
    let name = slot.name();
    let value = match (slot, measurement.backend == Backend::Lanes) {
        (Slot::M, _) if measurement.form != Some(Form::RunTime) => return String::new(),
        (Slot::M, true) => "clarith_lanes_splat(*in_m)".into(),
        (Slot::M, false) => "*in_m".into(),
        (_, true) => format!("clarith_lanes_load(in_{name} + 8 * i)"),
        (_, false) => format!("in_{name}[i]"),
    };
    let value = element_prefix(measurement).map(|prefix| format!("{prefix}_load({value})")).unwrap_or(value);
    format!("    {} {name} = {value};\n", variable_type(measurement, measurement.operation.ty))
}

fn store(measurement: &Measurement, name: &str) -> String {
    let value = element_prefix(measurement).map_or(name.into(), |prefix| format!("{prefix}_store({name})"));
    match measurement.backend {
        Backend::Lanes => format!("clarith_lanes_store(out + 8 * i, {value})"),
        _ => format!("out[i] = {value}"),
    }
}

/// The loop around `step`, which [`Work::expected`] repeats on the host.
fn chain(work: &Work, step: &str) -> String {
    let operation = work.measurement.operation;
    let result = match (operation.ty, operation.result_type()) {
        (Type::U256, Type::U512) => "clarith_u256_xor(r.lo, r.hi)",
        (Type::U256, Type::Int) => "clarith_u256_from_uint(r)",
        _ => "r",
    };
    let limbs = Vec::from_iter(STRIDE.as_limbs().iter().map(|word| format!("{}u, {}u", *word as u32, word >> 32)));
    let counter = format!("    clarith_u256 counter = a, stride = {{{{{}}}}};\n", limbs.join(", "));
    let fresh = format!("counter = clarith_u256_add(counter, stride); a = clarith_u256_xor({result}, counter);");
    let (setup, feed) = match work.feed {
        Feed::Result => (String::new(), format!("a = {result};")),
        Feed::Fresh => (counter, fresh),
        Feed::FreshDivisor(slot) => (counter, format!("{fresh} {}.limb[0] ^= a.limb[0];", slot.name())),
    };
    let unrolled = work.unrolled;
    format!(
        "{setup}    CLARITH_IMPL_ROLLED for (uint done = 0; done < rounds; done += {unrolled}) {{
        CLARITH_IMPL_UNROLLED for (int k = 0; k < {unrolled}; k++) {{
            {step}
            {feed}
        }}
    }}"
    )
}

//! Which of our operations an instruction of PTX carries out, and how to have a device carry it out alone.

use clarith_arith::float::{Encoding, Format as FloatFormat, Rounding};
use clarith_arith::ops::{self, Notation, Operation};
use clarith_arith::{Type, Value};
use clarith_ptx::float_trace::{FloatStep, StepKind};
use clarith_ptx::instruction::{self as ptx, Approximation, FloatOp, Format, Kind};

const FLOATS: [(Type, Format); 6] = [
    (Type::Half, Format::F16),
    (Type::Float, Format::F32),
    (Type::Double, Format::F64),
    (Type::Bf16, Format::BF16),
    (Type::E4m3, Format::E4M3),
    (Type::E5m2, Format::E5M2),
];

/// A `tf32` is a `float` in a register, and a predicate counts as a byte.
pub fn our_type(ty: ptx::Type) -> Type {
    match ty.format() {
        Some(format) => FLOATS.iter().find(|(_, it)| *it == format).map_or(Type::Float, |(ty, _)| *ty),
        None => Type::integer(ty.bits as usize, ty.is_signed()).unwrap_or(Type::Uchar),
    }
}

pub fn ptx_type(ty: Type) -> ptx::Type {
    let float = FLOATS.iter().find(|(it, _)| *it == ty).map(|&(_, format)| Kind::Float(format));
    ptx::Type::scalar(float.unwrap_or(if ty.is_signed() { Kind::Signed } else { Kind::Unsigned }), ty.bits() as u32)
}

/// `None` for one that clamps its result, or that the table lacks for another reason.
pub fn of_instruction(step: &FloatStep) -> Option<Operation> {
    let (from, to, modes) = (our_type(step.operands.first()?.ty), our_type(step.ty), step.modes);
    let (rounding, to_whole, suffix) = match modes.rounding.unwrap_or_default() {
        ptx::Rounding::NearestEven => (Rounding::NearestEven, "rint", "rte"),
        ptx::Rounding::TowardZero => (Rounding::TowardZero, "trunc", "rtz"),
        ptx::Rounding::Up => (Rounding::Up, "ceil", "rtp"),
        ptx::Rounding::Down => (Rounding::Down, "floor", "rtn"),
        ptx::Rounding::NearestAway => return None,
    };
    if modes.relu || (modes.saturates && to.is_float()) || step.ty.format() == Some(Format::TF32) {
        return None;
    }
    let name = match step.kind {
        StepKind::Conversion if !to.is_float() => return ops::find(&format!("convert_{to}_sat_{suffix}"), from),
        StepKind::Conversion if modes.to_integer => to_whole,
        StepKind::Conversion => {
            let exists = to.is_small_float() || !modes.stays_finite;
            return exists.then(|| ops::encoding(from, Encoding { ty: to, rounding, saturates: modes.stays_finite }));
        }
        StepKind::Arithmetic(op) => match op {
            FloatOp::Add => "add",
            FloatOp::Sub => "sub",
            FloatOp::Mul => "mul",
            FloatOp::Fma => "fma",
            FloatOp::Div | FloatOp::Rcp => "div",
            FloatOp::Sqrt => "sqrt",
            FloatOp::Abs => "fabs",
            FloatOp::Neg => "neg",
            FloatOp::MinMax { is_max, keeps_nan: false, xors_signs: false } => {
                if is_max {
                    "fmax"
                } else {
                    "fmin"
                }
            }
            FloatOp::Approximate(approximation) => of_approximation(approximation).0,
            _ => return None,
        },
        StepKind::Comparison(_) | StepKind::Call(_) => return None,
    };
    ops::find(name, from)
}

/// The operation's name, and the instruction's.
pub fn of_approximation(approximation: Approximation) -> (&'static str, &'static str) {
    match approximation {
        Approximation::Div => ("div", "div.approx"),
        Approximation::DivFull => ("div", "div.full"),
        Approximation::Rcp => ("div", "rcp.approx"),
        Approximation::Sqrt => ("sqrt", "sqrt.approx"),
        Approximation::Rsqrt => ("rsqrt", "rsqrt.approx"),
        Approximation::Sin => ("sin", "sin.approx"),
        Approximation::Cos => ("cos", "cos.approx"),
        Approximation::Lg2 => ("log2", "lg2.approx"),
        Approximation::Ex2 => ("exp2", "ex2.approx"),
        Approximation::Tanh => ("tanh", "tanh.approx"),
    }
}

/// The dividend that a reciprocal lacks.
pub fn one(ty: Type) -> Value {
    Value::new(ty, FloatFormat::of(ty).nearest(1.0))
}

/// How a message names an operation.
pub fn name_of(operation: Operation) -> String {
    match operation.notation {
        Notation::Infix(symbol) | Notation::Prefix(symbol) => symbol.into(),
        _ if operation.is_conversion() => format!("({})", operation.result_type()),
        _ => operation.name.into(),
    }
}

/// A call in CUDA that runs the instruction and nothing else, if there is a way to write one.
pub fn cuda_call(step: &FloatStep, operation: Operation) -> Option<String> {
    match (step.kind, operation.notation) {
        (StepKind::Arithmetic(FloatOp::Approximate(approximation)), _) if operation.ty == Type::Float => {
            let (name, flushes) = (of_approximation(approximation).1, if step.modes.flushes { ".ftz" } else { "" });
            let (places, inputs) = match (step.operands.len(), approximation) {
                (2, _) => ("%1, %2", r#""f"(a), "f"(b)"#),
                (_, Approximation::Rcp) => ("%1", r#""f"(b)"#),
                _ => ("%1", r#""f"(a)"#),
            };
            Some(format!(r#"asm("{name}{flushes}.f32 %0, {places};" : "=f"(r) : {inputs})"#))
        }
        _ => None,
    }
}

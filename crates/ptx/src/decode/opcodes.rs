//! The table of instructions that compute on registers: from an opcode to its operation and the types of its sources.

use super::modifiers::{Modifiers, relation_named};
use crate::instruction::{
    Approximation, BarrierReduction, Class, Collective, Comparison, FloatOp, Format, IntegerOp, Kind, MatrixProduct,
    Modes, Op, Part, Permutation, Shuffle, Simd, SimdOp, Type, Vote, ones,
};
use crate::instruction::{AtomicOp, Logic, Rounding};

/// An instruction whose first operand holds its results, and whose others are values.
pub(super) struct Form {
    pub op: Op,
    /// The types of the sources that are written out.
    pub sources: Vec<Type>,
    /// The sources that follow those, and that the opcode implies.
    pub implied: Vec<Implied>,
    pub sets_carry: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Implied {
    Constant(u64),
    Carry,
}

impl Form {
    fn new(op: Op, sources: &[Type]) -> Self {
        Self { op, sources: sources.into(), implied: Vec::new(), sets_carry: false }
    }

    fn implying(mut self, implied: Implied) -> Self {
        self.implied.push(implied);
        self
    }
}

const U32: Type = Type::U32;
const S32: Type = Type::scalar(Kind::Signed, 32);
const PARTS: [(&str, Part); 3] = [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

/// `None` if the simulator has no such instruction.
pub(super) fn form(name: &str, modifiers: &mut Modifiers) -> Option<Form> {
    match name {
        "setp" | "set" => comparison(name == "set", modifiers),
        "cvt" => conversion(modifiers),
        "shfl" | "vote" | "match" | "redux" | "movmatrix" | "mma" | "activemask" => collective(name, modifiers),
        _ if name.starts_with('v') => simd(name, modifiers),
        _ => match modifiers.ty()? {
            ty if ty.format().is_some() && name != "selp" => float(name, ty, modifiers),
            ty => arithmetic(name, ty, modifiers).or_else(|| bitwise(name, ty, modifiers)),
        },
    }
}

fn arithmetic(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Form> {
    use IntegerOp::*;
    let of = |op, sources: &[Type]| Form::new(Op::Integer(op, ty), sources);
    if !matches!(ty.kind, Kind::Signed | Kind::Unsigned) || ty.bits < 16 {
        return None;
    }
    if ty.is_packed && !matches!(name, "add" | "min" | "max") {
        return None;
    }
    let (takes_carry, sets_carry) = (matches!(name, "addc" | "subc" | "madc"), modifiers.has("cc"));
    if takes_carry || sets_carry {
        let (form, no_carry) = match name {
            "add" | "addc" => (of(AddWithCarry, &[ty; 2]), 0),
            "sub" | "subc" => (of(SubWithCarry, &[ty; 2]), 1),
            "mad" | "madc" => (of(MadWithCarry(modifiers.one_of(&PARTS[..2])?), &[ty; 3]), 0),
            _ => return None,
        };
        let carry = if takes_carry { Implied::Carry } else { Implied::Constant(no_carry) };
        return (ty.bits >= 32).then(|| Form { sets_carry, ..form.implying(carry) });
    }
    let mut saturates = || ty == S32 && modifiers.has("sat");
    Some(match name {
        "add" => of(if saturates() { AddSaturating } else { Add }, &[ty; 2]),
        "sub" => of(if saturates() { SubSaturating } else { Sub }, &[ty; 2]),
        "mul" | "mad" | "mul24" | "mad24" => {
            let (saturates, part) = (saturates(), modifiers.one_of(&PARTS)?);
            let op = match (name.ends_with("24"), part) {
                (_, Part::Wide) if ty.bits == 64 || name.ends_with("24") => return None,
                (_, Part::Low | Part::Wide) if saturates => return None,
                (true, _) => Mad24 { part, saturates },
                (false, _) if saturates => MadHighSaturating,
                (false, _) => Mad(part),
            };
            let addend = if part == Part::Wide { Type { bits: 2 * ty.bits, ..ty } } else { ty };
            if name.starts_with("mul") {
                of(op, &[ty; 2]).implying(Implied::Constant(0))
            } else {
                of(op, &[ty, ty, addend])
            }
        }
        "sad" => of(Sad, &[ty; 3]),
        "div" => of(Div, &[ty; 2]),
        "rem" => of(Rem, &[ty; 2]),
        "abs" => of(Abs, &[ty]),
        "neg" => of(Neg, &[ty]),
        "min" => of(Min { relu: modifiers.has("relu") }, &[ty; 2]),
        "max" => of(Max { relu: modifiers.has("relu") }, &[ty; 2]),
        "bfind" => of(Bfind { as_shift: modifiers.has("shiftamt") }, &[ty]),
        "bfe" => of(Bfe, &[ty, U32, U32]),
        "szext" => of(Szext { clamps: modifiers.clamps()? }, &[ty, U32]),
        "dp4a" | "dp2a" => {
            let half = if name == "dp2a" { Some(modifiers.one_of(&PARTS[..2])?) } else { None };
            of(Dot { is_b_signed: modifiers.ty()?.is_signed(), half }, &[U32; 3])
        }
        _ => return None,
    })
}

fn bitwise(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Form> {
    use IntegerOp::*;
    use Permutation::*;
    let of = |op, sources: &[Type]| Form::new(Op::Integer(op, ty), sources);
    Some(match name {
        _ if ty.is_packed => return None,
        "and" => of(Logic(self::Logic::And), &[ty; 2]),
        "or" => of(Logic(self::Logic::Or), &[ty; 2]),
        "xor" => of(Logic(self::Logic::Xor), &[ty; 2]),
        "not" => of(Not, &[ty]),
        "cnot" => of(Cnot, &[ty]),
        "shl" => of(Shl, &[ty, U32]),
        "shr" => of(Shr, &[ty, U32]),
        "popc" => of(Popc, &[ty]),
        "clz" => of(Clz, &[ty]),
        "brev" => of(Brev, &[ty]),
        "bfi" => of(Bfi, &[ty, ty, U32, U32]),
        "selp" => of(Select, &[ty, ty, Type::PREDICATE]),
        _ if ty.bits != 32 => return None,
        "lop3" => of(Lop3, &[ty; 4]),
        "fns" => of(Fns, &[ty; 3]),
        "bmsk" => of(Bmsk { clamps: modifiers.clamps()? }, &[ty; 2]),
        "shf" => {
            let is_left = modifiers.one_of(&[("l", true), ("r", false)])?;
            of(FunnelShift { is_left, clamps: modifiers.clamps()? }, &[ty; 3])
        }
        "prmt" => {
            let modes = [
                ("f4e", ForwardExtract),
                ("b4e", BackwardExtract),
                ("rc8", ReplicateByte),
                ("ecl", ClampLeft),
                ("ecr", ClampRight),
                ("rc16", ReplicateHalf),
            ];
            of(Prmt(modifiers.one_of(&modes).unwrap_or(Generic)), &[ty; 3])
        }
        _ => return None,
    })
}

fn simd(name: &str, modifiers: &mut Modifiers) -> Option<Form> {
    let (stem, bits) = name.strip_suffix('2').map(|it| (it, 16)).or(name.strip_suffix('4').map(|it| (it, 8)))?;
    let (result, op) = match stem {
        "vset" => (U32, SimdOp::Set(modifiers.find(relation_named)?)),
        "vadd" => (modifiers.ty()?, SimdOp::Add),
        "vsub" => (modifiers.ty()?, SimdOp::Sub),
        "vavrg" => (modifiers.ty()?, SimdOp::Average),
        "vabsdiff" => (modifiers.ty()?, SimdOp::AbsDiff),
        "vmin" => (modifiers.ty()?, SimdOp::Min),
        "vmax" => (modifiers.ty()?, SimdOp::Max),
        _ => return None,
    };
    let are_signed = [modifiers.ty()?.is_signed(), modifiers.ty()?.is_signed()];
    let simd = Simd { op, are_signed, saturates: modifiers.has("sat"), accumulates: modifiers.has("add") };
    Some(Form::new(Op::Integer(IntegerOp::Simd(simd), Type { bits, ..result }), &[U32; 3]))
}

fn float(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Form> {
    use FloatOp::*;
    let modes = modifiers.modes();
    if modes.to_integer || modes.stays_finite || ty.bits < 16 || ty.format() == Some(Format::TF32) {
        return None;
    }
    if ty.bits == 16 && modes.rounding.is_some_and(|it| it != Rounding::NearestEven) {
        return None;
    }
    let (op, sources) = match name {
        _ if modifiers.has("approx") => {
            let table = [
                ("div", Approximation::Div),
                ("rcp", Approximation::Rcp),
                ("sqrt", Approximation::Sqrt),
                ("rsqrt", Approximation::Rsqrt),
                ("sin", Approximation::Sin),
                ("cos", Approximation::Cos),
                ("lg2", Approximation::Lg2),
                ("ex2", Approximation::Ex2),
                ("tanh", Approximation::Tanh),
            ];
            (Approximate(table.iter().find(|(it, _)| *it == name)?.1), if name == "div" { 2 } else { 1 })
        }
        "div" if modifiers.has("full") => (Approximate(Approximation::DivFull), 2),
        "add" => (Add, 2),
        "sub" => (Sub, 2),
        "mul" => (Mul, 2),
        "abs" => (Abs, 1),
        "neg" => (Neg, 1),
        "copysign" => (CopySign, 2),
        "min" | "max" => {
            let xors_signs = modifiers.has("xorsign") && modifiers.has("abs");
            (MinMax { is_max: name == "max", keeps_nan: modifiers.has("NaN"), xors_signs }, 2)
        }
        "testp" => {
            let [zero, subnormal, normal, infinite, nan] =
                [Class::Zero, Class::Subnormal, Class::Normal, Class::Infinite, Class::Nan].map(|class| class as u8);
            let table = [
                ("finite", zero | subnormal | normal),
                ("infinite", infinite),
                ("number", !nan),
                ("notanumber", nan),
                ("normal", zero | normal),
                ("subnormal", subnormal),
            ];
            (Test(modifiers.one_of(&table)?), 1)
        }
        _ if modes.rounding.is_none() => return None,
        "fma" | "mad" => (Fma, 3),
        "div" => (Div, 2),
        "rcp" => (Rcp, 1),
        "sqrt" => (Sqrt, 1),
        _ => return None,
    };
    // On doubles, only the approximations heed `.ftz`.
    let modes = Modes { flushes: modes.flushes && (ty.bits < 64 || matches!(op, Approximate(_))), ..modes };
    Some(Form::new(Op::Float(op, ty, modes), &[ty; 3][..sources]))
}

fn comparison(is_set: bool, modifiers: &mut Modifiers) -> Option<Form> {
    let (relation, logic, flushes) = (modifiers.find(relation_named)?, modifiers.logic(), modifiers.has("ftz"));
    let result = if is_set { modifiers.ty()? } else { Type::PREDICATE };
    let ty = modifiers.ty().filter(|ty| !ty.is_packed || ty.format().is_some())?;
    let packs = is_set && ty.is_packed;
    let truth = result.format().map_or(ones(if packs { 16 } else { result.bits }), Format::one);
    let op = Op::Compare(Comparison { relation, ty, flushes, logic, truth, packs });
    Some(Form::new(op, &[ty, ty, Type::PREDICATE][..2 + usize::from(logic.is_some())]))
}

fn conversion(modifiers: &mut Modifiers) -> Option<Form> {
    let (modes, to, from): (Modes, _, _) = (modifiers.modes(), modifiers.ty()?, modifiers.ty()?);
    if modifiers.has("pack") {
        let form =
            Form::new(Op::Integer(IntegerOp::PackSaturating, to), &[from; 3][..if to.bits == 8 { 3 } else { 2 }]);
        modifiers.has("b32");
        return (to.bits <= 16).then_some(form);
    }
    let sources = if to.is_packed && !from.is_packed { 2 } else { 1 };
    Some(Form::new(Op::Convert { to, from, modes, register_bits: to.register_bits() }, &[from; 2][..sources]))
}

fn collective(name: &str, modifiers: &mut Modifiers) -> Option<Form> {
    let of = |collective, sources: &[Type]| Form::new(Op::Collective(collective), sources);
    let whole_warp = Implied::Constant(ones(32));
    if name == "activemask" {
        return modifiers.has("b32").then(|| Form::new(Op::ActiveMask, &[]));
    }
    modifiers.has("sync").then_some(())?;
    Some(match name {
        "shfl" => {
            let modes =
                [("up", Shuffle::Up), ("down", Shuffle::Down), ("bfly", Shuffle::Butterfly), ("idx", Shuffle::Index)];
            of(Collective::Shuffle(modifiers.one_of(&modes)?), &[modifiers.ty()?, U32, U32, U32])
        }
        "vote" => {
            let modes = [("all", Vote::All), ("any", Vote::Any), ("uni", Vote::Uniform), ("ballot", Vote::Ballot)];
            modifiers.ty()?;
            of(Collective::Vote(modifiers.one_of(&modes)?), &[Type::PREDICATE, U32])
        }
        "match" => {
            let needs_all = modifiers.one_of(&[("all", true), ("any", false)])?;
            of(Collective::Match { needs_all }, &[modifiers.ty()?, U32])
        }
        "redux" => {
            let (op, ty) = (atomic_op(modifiers)?, modifiers.ty().filter(|ty| ty.format().is_none())?);
            of(Collective::Reduce(op, ty), &[ty, U32])
        }
        "movmatrix" => {
            ["aligned", "m8n8", "trans", "b16"].iter().all(|word| modifiers.has(word)).then_some(())?;
            of(Collective::TransposeMatrix, &[U32]).implying(whole_warp)
        }
        _ => {
            let product = matrix_product(modifiers)?;
            let words = product.words / 2 + product.words / 4 + product.sum.bits as usize / 8;
            of(Collective::MultiplyMatrices(product), &vec![U32; words]).implying(whole_warp)
        }
    })
}

fn matrix_product(modifiers: &mut Modifiers) -> Option<MatrixProduct> {
    let depth = modifiers.one_of(&[("m16n8k4", 4), ("m16n8k8", 8), ("m16n8k16", 16), ("m16n8k32", 32)])?;
    ["aligned", "row", "col"].iter().all(|word| modifiers.has(word)).then_some(())?;
    let [sum, a, b, addend] = [modifiers.ty()?, modifiers.ty()?, modifiers.ty()?, modifiers.ty()?];
    let words = depth * a.bits as usize / 32;
    let has_known_types = match sum.format() {
        Some(format) => [Format::F32, Format::F16].contains(&format) && a.format().and(b.format()).is_some(),
        None => sum == S32 && a.bits == 8,
    };
    let product = MatrixProduct { words, factors: [a, b], sum, saturates: modifiers.has("satfinite") };
    (has_known_types && sum == addend && a.bits == b.bits && matches!(words, 4 | 8)).then_some(product)
}

pub(super) fn atomic_op(modifiers: &mut Modifiers) -> Option<AtomicOp> {
    use AtomicOp::*;
    let table = [
        ("add", Add),
        ("inc", Increment),
        ("dec", Decrement),
        ("min", Min),
        ("max", Max),
        ("exch", Exchange),
        ("cas", CompareAndSwap),
    ];
    modifiers.one_of(&table).or_else(|| modifiers.logic().map(Logic))
}

pub(super) fn barrier_reduction(modifiers: &mut Modifiers) -> Option<BarrierReduction> {
    modifiers.ty()?;
    modifiers.one_of(&[
        ("popc", BarrierReduction::Count),
        ("and", BarrierReduction::All),
        ("or", BarrierReduction::Any),
    ])
}

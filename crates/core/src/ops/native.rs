//! Operations on OpenCL C's own types: its operators, built-ins and conversions, and ours.
//!
//! The rules are those of the OpenCL C specification, sections "Operators", "Conversions and Type
//! Casting" and "Integer Functions". Where it is silent C99 holds, and where in doubt we do not judge.

use super::Slot::{A, B, C};
use super::{Aim, Entry, NativeReference, Reference, Slot, Undefined, Yields};
use crate::value::Type::{self, Char, Float, Int, Long, Short, Uchar, Uint, Ulong, Ushort};

type Exact = Result<i128, Undefined>;

/// The types around one evaluation. It fits a register, since an exhaustive sweep passes it 2^32 times.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    ty: Type,
    result: Type,
    in_vector: bool,
    /// The type that operators compute in: scalars narrower than `int` are promoted.
    arithmetic: Type,
}

impl Context {
    pub(super) fn new(ty: Type, result: Type, in_vector: bool) -> Self {
        let arithmetic = if ty.bits() < 32 && !in_vector { Int } else { ty };
        Self { ty, result, in_vector, arithmetic }
    }

    fn without_overflow(self, exact: i128) -> Exact {
        match self.arithmetic.is_signed() && self.arithmetic.number(exact as u64) != exact {
            true => Err("OpenCL C gives signed overflow no meaning"),
            false => Ok(exact),
        }
    }

    /// Both truncate. The 64-bit instructions are much the quicker.
    #[inline(always)]
    fn quotient_and_remainder(self, a: i128, b: i128) -> Result<(i128, i128), Undefined> {
        match b {
            0 => Err("OpenCL C leaves division by zero unspecified"),
            -1 if a == self.ty.least() => Err("OpenCL C leaves a quotient that does not fit its type unspecified"),
            _ if self.ty == Ulong => Ok((a / b, a % b)),
            _ => Ok(((a as i64 / b as i64).into(), (a as i64 % b as i64).into())),
        }
    }

    fn shift_count(self, count: i128) -> i128 {
        count & (self.arithmetic.bits() as i128 - 1)
    }

    fn truth(self, holds: bool) -> Exact {
        Ok(i128::from(holds) * if self.in_vector { -1 } else { 1 })
    }

    fn saturated(self, exact: i128) -> Exact {
        Ok(exact.clamp(self.result.least(), self.result.greatest()))
    }

    fn unsigned(self, number: i128) -> u64 {
        number as u64 & (u64::MAX >> (64 - self.ty.bits()))
    }

    fn high_half(self, a: i128, b: i128) -> i128 {
        match self.ty {
            Ulong => ((a as u128 * b as u128) >> 64) as i128,
            _ => (a * b) >> self.ty.bits(),
        }
    }

    fn product_24(self, a: i128, b: i128) -> Exact {
        let range = if self.ty.is_signed() { -(1 << 23)..1 << 23 } else { 0..1 << 24 };
        match range.contains(&a) && range.contains(&b) {
            true => self.without_overflow(a * b),
            false => Err("the result is implementation-defined for operands beyond 24 bits"),
        }
    }

    fn rotated(self, a: i128, count: i128) -> Exact {
        let (bits, width) = (u128::from(self.unsigned(a)), self.ty.bits() as i128);
        let count = count & (width - 1);
        Ok(self.ty.number((bits << count | bits >> (width - count)) as u64))
    }
}

const fn function(name: &'static str, slots: &'static [Slot], call: &'static str, reference: NativeReference) -> Entry {
    Entry::new(name, &Type::INTEGERS, slots, call, Reference::Native(reference))
}

const fn operator(name: &'static str, call: &'static str, reference: NativeReference) -> Entry {
    function(name, &[A, B], call, reference).with_scalars(&[&[B], &[A]])
}

/// True is 1 in a scalar and -1 in a vector.
const fn relation(name: &'static str, call: &'static str, reference: NativeReference) -> Entry {
    operator(name, call, reference).yielding(Yields::Signed).aimed(Aim::Sum)
}

const fn conversion(name: &'static str, call: &'static str, to: Type) -> Entry {
    function(name, &[A], call, |_, [a, ..]| Ok(a)).yielding(Yields::Fixed(to))
}

const fn saturating_conversion(name: &'static str, call: &'static str, to: Type) -> Entry {
    function(name, &[A], call, |t, [a, ..]| t.saturated(a)).yielding(Yields::Fixed(to))
}

const fn fused(name: &'static str, call: &'static str) -> Entry {
    Entry::new(name, &[Float], &[A, B, C], call, Reference::Fma).aimed(Aim::Rounding)
}

impl Entry {
    const fn with_scalars(self, scalar_overloads: &'static [&'static [Slot]]) -> Self {
        Self { scalar_overloads, ..self }
    }

    const fn only_for(self, types: &'static [Type]) -> Self {
        Self { types, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    operator("add", "r = a + b", |t, [a, b, _]| t.without_overflow(a + b)).aimed(Aim::Sum),
    operator("sub", "r = a - b", |t, [a, b, _]| t.without_overflow(a - b)).aimed(Aim::Sum),
    operator("mul", "r = a * b", |t, [a, b, _]| t.without_overflow(a.wrapping_mul(b))).aimed(Aim::Product),
    operator("div", "r = a / b", |t, [a, b, _]| Ok(t.quotient_and_remainder(a, b)?.0)).aimed(Aim::Quotient),
    operator("mod", "r = a % b", |t, [a, b, _]| Ok(t.quotient_and_remainder(a, b)?.1)).aimed(Aim::Quotient),
    operator("and", "r = a & b", |_, [a, b, _]| Ok(a & b)),
    operator("or", "r = a | b", |_, [a, b, _]| Ok(a | b)),
    operator("xor", "r = a ^ b", |_, [a, b, _]| Ok(a ^ b)),
    operator("shl", "r = a << b", |t, [a, b, _]| Ok(a << t.shift_count(b))).aimed(Aim::Shift).with_scalars(&[&[B]]),
    operator("shr", "r = a >> b", |t, [a, b, _]| Ok(a >> t.shift_count(b))).aimed(Aim::Shift).with_scalars(&[&[B]]),
    function("neg", &[A], "r = -a", |t, [a, ..]| t.without_overflow(-a)),
    function("not", &[A], "r = ~a", |t, [a, ..]| Ok(t.ty.number(!a as u64))),
    function("inc", &[A], "r = a; ++r", |t, [a, ..]| t.without_overflow(a + 1)),
    function("dec", &[A], "r = a; --r", |t, [a, ..]| t.without_overflow(a - 1)),

    relation("eq", "r = a == b", |t, [a, b, _]| t.truth(a == b)),
    relation("ne", "r = a != b", |t, [a, b, _]| t.truth(a != b)),
    relation("lt", "r = a < b", |t, [a, b, _]| t.truth(a < b)),
    relation("le", "r = a <= b", |t, [a, b, _]| t.truth(a <= b)),
    relation("gt", "r = a > b", |t, [a, b, _]| t.truth(a > b)),
    relation("ge", "r = a >= b", |t, [a, b, _]| t.truth(a >= b)),
    relation("land", "r = a && b", |t, [a, b, _]| t.truth(a != 0 && b != 0)),
    relation("lor", "r = a || b", |t, [a, b, _]| t.truth(a != 0 || b != 0)),
    function("lnot", &[A], "r = !a", |t, [a, ..]| t.truth(a == 0)).yielding(Yields::Signed),

    function("abs", &[A], "r = abs(a)", |_, [a, ..]| Ok(a.abs())).yielding(Yields::Unsigned),
    function("abs_diff", &[A, B], "r = abs_diff(a, b)", |_, [a, b, _]| Ok((a - b).abs())).yielding(Yields::Unsigned).aimed(Aim::Sum),
    function("add_sat", &[A, B], "r = add_sat(a, b)", |t, [a, b, _]| t.saturated(a + b)).aimed(Aim::Sum),
    function("sub_sat", &[A, B], "r = sub_sat(a, b)", |t, [a, b, _]| t.saturated(a - b)).aimed(Aim::Sum),
    function("hadd", &[A, B], "r = hadd(a, b)", |_, [a, b, _]| Ok((a + b) >> 1)).aimed(Aim::Sum),
    function("rhadd", &[A, B], "r = rhadd(a, b)", |_, [a, b, _]| Ok((a + b + 1) >> 1)).aimed(Aim::Sum),
    function("max", &[A, B], "r = max(a, b)", |_, [a, b, _]| Ok(a.max(b))).aimed(Aim::Sum).with_scalars(&[&[B]]),
    function("min", &[A, B], "r = min(a, b)", |_, [a, b, _]| Ok(a.min(b))).aimed(Aim::Sum).with_scalars(&[&[B]]),
    function("clamp", &[A, B, C], "r = clamp(a, b, c)", |_, [a, low, high]| {
        if low > high { Err("clamp is undefined when its minimum is above its maximum") } else { Ok(a.clamp(low, high)) }
    }).with_scalars(&[&[B, C]]),
    function("clz", &[A], "r = clz(a)", |t, [a, ..]| Ok(i128::from(t.unsigned(a).leading_zeros()) + t.ty.bits() as i128 - 64)),
    Entry { needs_opencl_c_2: true, ..function("ctz", &[A], "r = ctz(a)", |t, [a, ..]| Ok(i128::from(a.trailing_zeros()).min(t.ty.bits() as i128))) },
    function("popcount", &[A], "r = popcount(a)", |t, [a, ..]| Ok(t.unsigned(a).count_ones().into())),
    function("rotate", &[A, B], "r = rotate(a, b)", |t, [a, b, _]| t.rotated(a, b)).aimed(Aim::Shift),
    function("mul_hi", &[A, B], "r = mul_hi(a, b)", |t, [a, b, _]| Ok(t.high_half(a, b))).aimed(Aim::Product),
    function("mad_hi", &[A, B, C], "r = mad_hi(a, b, c)", |t, [a, b, c]| t.without_overflow(t.high_half(a, b) + c)).aimed(Aim::Product),
    function("mad_sat", &[A, B, C], "r = mad_sat(a, b, c)", |t, [a, b, c]| t.saturated(a.saturating_mul(b).saturating_add(c))).aimed(Aim::ProductSum),
    function("mul24", &[A, B], "r = mul24(a, b)", |t, [a, b, _]| t.product_24(a, b)).only_for(&[Int, Uint]).aimed(Aim::Narrow24),
    function("mad24", &[A, B, C], "r = mad24(a, b, c)", |t, [a, b, c]| t.without_overflow(t.product_24(a, b)? + c)).only_for(&[Int, Uint]).aimed(Aim::Narrow24),
    Entry { second_is_unsigned: true, ..function("upsample", &[A, B], "r = upsample(a, b)", |t, [high, low, _]| Ok(high << t.ty.bits() | low)) }
        .only_for(&[Char, Uchar, Short, Ushort, Int, Uint]).yielding(Yields::Wider),
    function("bitselect", &[A, B, C], "r = bitselect(a, b, c)", |_, [a, b, c]| Ok(a & !c | b & c)),
    function("select", &[A, B, C], "r = select(a, b, c)", |t, [a, b, c]| {
        let second = if t.in_vector { t.unsigned(c) >> (t.ty.bits() - 1) != 0 } else { c != 0 };
        Ok(if second { b } else { a })
    }),

    conversion("convert_char", "r = convert_char#(a)", Char),
    conversion("convert_uchar", "r = convert_uchar#(a)", Uchar),
    conversion("convert_short", "r = convert_short#(a)", Short),
    conversion("convert_ushort", "r = convert_ushort#(a)", Ushort),
    conversion("convert_int", "r = convert_int#(a)", Int),
    conversion("convert_uint", "r = convert_uint#(a)", Uint),
    conversion("convert_long", "r = convert_long#(a)", Long),
    conversion("convert_ulong", "r = convert_ulong#(a)", Ulong),
    saturating_conversion("convert_char_sat", "r = convert_char#_sat(a)", Char),
    saturating_conversion("convert_uchar_sat", "r = convert_uchar#_sat(a)", Uchar),
    saturating_conversion("convert_short_sat", "r = convert_short#_sat(a)", Short),
    saturating_conversion("convert_ushort_sat", "r = convert_ushort#_sat(a)", Ushort),
    saturating_conversion("convert_int_sat", "r = convert_int#_sat(a)", Int),
    saturating_conversion("convert_uint_sat", "r = convert_uint#_sat(a)", Uint),
    saturating_conversion("convert_long_sat", "r = convert_long#_sat(a)", Long),
    saturating_conversion("convert_ulong_sat", "r = convert_ulong#_sat(a)", Ulong),
    Entry::new("convert_float", &Type::INTEGERS, &[A], "r = convert_float#(a)", Reference::ToFloat).yielding(Yields::Fixed(Float)),

    fused("fma", "r = fma(a, b, c)"),

    function("clarith_hadd", &[A, B], "r = clarith_hadd(a, b)", |_, [a, b, _]| Ok((a + b) >> 1)).aimed(Aim::Sum).within("hadd.h"),
    function("clarith_rhadd", &[A, B], "r = clarith_rhadd(a, b)", |_, [a, b, _]| Ok((a + b + 1) >> 1)).aimed(Aim::Sum).within("hadd.h"),
    fused("clarith_fma", "r = clarith_fma(a, b, c)").within("fma.h"),
    fused("clarith_fma_soft", "r = clarith_fma_soft(a, b, c)").within("fma.h"),
];

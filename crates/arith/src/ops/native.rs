//! Operations on integers of 8 to 64 bits: the language's operators, built-ins and conversions, and the library's `hadd`.
//!
//! The rules are those of the OpenCL C specification, sections "Operators", "Conversions and Type
//! Casting" and "Integer Functions". Where it is silent C99 holds, and where in doubt we do not judge.

use super::Notation::{self, Increment, Infix, Prefix};
use super::Undefined::CrossedBounds;
use super::entry::{Reference, TypeRule};
use super::integer_rules::{Exact, IntegerRules};
use super::{Entry, Family, Strategy};
use crate::Name::{self, A, B, C};
use crate::Type::{self, Char, Int, Long, Short, Uchar, Uint, Ulong, Ushort};

const fn function<F>(name: &'static str, operands: &'static [Name], reference: &'static F) -> Entry
where
    F: Fn(IntegerRules, [i128; 3]) -> Exact + Sync,
{
    Entry::new(name, &Type::INTEGERS, operands, Reference::Native(reference))
}

const fn operator<F>(name: &'static str, notation: Notation, operands: &'static [Name], reference: &'static F) -> Entry
where
    F: Fn(IntegerRules, [i128; 3]) -> Exact + Sync,
{
    Entry { notation, ..function(name, operands, reference) }
}

const fn conversion(name: &'static str, to: Type) -> Entry {
    function(name, &[A], &|_, [a, ..]| Ok(a)).of(Family::Conversion, Strategy::Bits).yielding(TypeRule::Fixed(to))
}

const fn saturating_conversion(name: &'static str, to: Type) -> Entry {
    Entry { notation: Notation::SaturatingConversion, ..function(name, &[A], &|t, [a, ..]| t.saturated(a)) }
        .of(Family::Saturating(|[a, ..]| a), Strategy::Bits)
        .yielding(TypeRule::Fixed(to))
}

const fn average(name: &'static str) -> Entry {
    function(name, &[A, B], &|_, [a, b, _]| Ok((a + b) >> 1)).of(Family::Average { rounds_up: false }, Strategy::Sum)
}

const fn upper_average(name: &'static str) -> Entry {
    function(name, &[A, B], &|_, [a, b, _]| Ok((a + b + 1) >> 1)).of(Family::Average { rounds_up: true }, Strategy::Sum)
}

impl Entry {
    const fn only_for(self, types: &'static [Type]) -> Self {
        Self { types, ..self }
    }

    const fn comparing(self) -> Self {
        self.yielding(TypeRule::Truth).with_strategy(Strategy::Sum)
    }
}

/// C's own `*` overflows an `int` on large operands of `ushort`. A user's function need not.
pub static WHOLE_PRODUCT: &[Entry] = &[operator("mul", Infix("*"), &[A, B], &|_, [a, b, _]| Ok(a * b))
    .of(Family::Product, Strategy::Product)
    .only_for(&[Ushort])];

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    operator("add", Infix("+"), &[A, B], &|t, [a, b, _]| t.without_overflow(a + b))
        .of(Family::Sum { carry_in: false }, Strategy::Sum),
    operator("sub", Infix("-"), &[A, B], &|t, [a, b, _]| t.without_overflow(a - b))
        .of(Family::Difference { borrow_in: false }, Strategy::Sum),
    operator("mul", Infix("*"), &[A, B], &|t, [a, b, _]| t.without_overflow(a.wrapping_mul(b)))
        .of(Family::Product, Strategy::Product),
    operator("div", Infix("/"), &[A, B], &|t, [a, b, _]| Ok(t.quotient_and_remainder(a, b)?.0))
        .of(Family::Quotient { twos_complement: false }, Strategy::Quotient),
    operator("mod", Infix("%"), &[A, B], &|t, [a, b, _]| Ok(t.quotient_and_remainder(a, b)?.1))
        .of(Family::Remainder { twos_complement: false }, Strategy::Quotient),
    operator("and", Infix("&"), &[A, B], &|_, [a, b, _]| Ok(a & b)),
    operator("or", Infix("|"), &[A, B], &|_, [a, b, _]| Ok(a | b)),
    operator("xor", Infix("^"), &[A, B], &|_, [a, b, _]| Ok(a ^ b)),
    operator("shl", Infix("<<"), &[A, B], &|t, [a, b, _]| Ok(a << t.shift_count(b)))
        .of(Family::Shift, Strategy::Shift),
    operator("shr", Infix(">>"), &[A, B], &|t, [a, b, _]| Ok(a >> t.shift_count(b)))
        .of(Family::Shift, Strategy::Shift),
    operator("neg", Prefix("-"), &[A], &|t, [a, ..]| t.without_overflow(-a)),
    operator("not", Prefix("~"), &[A], &|t, [a, ..]| Ok(t.ty.number(!a as u64))),
    operator("inc", Increment, &[A], &|t, [a, ..]| t.without_overflow(a + 1)),
    operator("dec", Increment, &[A], &|t, [a, ..]| t.without_overflow(a - 1)),

    operator("eq", Infix("=="), &[A, B], &|t, [a, b, _]| t.truth(a == b)).comparing(),
    operator("ne", Infix("!="), &[A, B], &|t, [a, b, _]| t.truth(a != b)).comparing(),
    operator("lt", Infix("<"), &[A, B], &|t, [a, b, _]| t.truth(a < b)).comparing(),
    operator("le", Infix("<="), &[A, B], &|t, [a, b, _]| t.truth(a <= b)).comparing(),
    operator("gt", Infix(">"), &[A, B], &|t, [a, b, _]| t.truth(a > b)).comparing(),
    operator("ge", Infix(">="), &[A, B], &|t, [a, b, _]| t.truth(a >= b)).comparing(),
    operator("land", Infix("&&"), &[A, B], &|t, [a, b, _]| t.truth(a != 0 && b != 0)).comparing(),
    operator("lor", Infix("||"), &[A, B], &|t, [a, b, _]| t.truth(a != 0 || b != 0)).comparing(),
    operator("lnot", Prefix("!"), &[A], &|t, [a, ..]| t.truth(a == 0)).yielding(TypeRule::Truth),

    function("abs", &[A], &|_, [a, ..]| Ok(a.abs())).yielding(TypeRule::Unsigned),
    function("abs_diff", &[A, B], &|_, [a, b, _]| Ok((a - b).abs())).yielding(TypeRule::Unsigned).with_strategy(Strategy::Sum),
    function("add_sat", &[A, B], &|t, [a, b, _]| t.saturated(a + b))
        .of(Family::Saturating(|[a, b, _]| a + b), Strategy::Sum),
    function("sub_sat", &[A, B], &|t, [a, b, _]| t.saturated(a - b))
        .of(Family::Saturating(|[a, b, _]| a - b), Strategy::Sum),
    average("hadd"),
    upper_average("rhadd"),
    function("max", &[A, B], &|_, [a, b, _]| Ok(a.max(b))).with_strategy(Strategy::Sum),
    function("min", &[A, B], &|_, [a, b, _]| Ok(a.min(b))).with_strategy(Strategy::Sum),
    function("clamp", &[A, B, C], &|_, [a, low, high]| {
        if low > high { Err(CrossedBounds) } else { Ok(a.clamp(low, high)) }
    }),
    function("clz", &[A], &|t, [a, ..]| Ok(i128::from(t.unsigned(a).leading_zeros()) + t.ty.bits() as i128 - 64)),
    function("ctz", &[A], &|t, [a, ..]| Ok(i128::from(a.trailing_zeros()).min(t.ty.bits() as i128))),
    function("popcount", &[A], &|t, [a, ..]| Ok(t.unsigned(a).count_ones().into())),
    function("rotate", &[A, B], &|t, [a, b, _]| t.rotated(a, b)).with_strategy(Strategy::Shift),
    function("mul_hi", &[A, B], &|t, [a, b, _]| Ok(t.high_half(a, b))).with_strategy(Strategy::Product),
    function("mad_hi", &[A, B, C], &|t, [a, b, c]| t.without_overflow(t.high_half(a, b) + c)).with_strategy(Strategy::Product),
    function("mad_sat", &[A, B, C], &|t, [a, b, c]| t.saturated(a.saturating_mul(b).saturating_add(c)))
        .of(Family::Saturating(|[a, b, c]| a.wrapping_mul(b).wrapping_add(c)), Strategy::ProductSum),
    function("mul24", &[A, B], &|t, [a, b, _]| t.product_24(a, b)).only_for(&[Int, Uint]).with_strategy(Strategy::Narrow24),
    function("mad24", &[A, B, C], &|t, [a, b, c]| t.without_overflow(t.product_24(a, b)? + c)).only_for(&[Int, Uint]).with_strategy(Strategy::Narrow24),
    Entry { odd_operand: Some((B, TypeRule::Unsigned)), ..function("upsample", &[A, B], &|t, [high, low, _]| Ok(high << t.ty.bits() | low)) }
        .only_for(&[Char, Uchar, Short, Ushort, Int, Uint]).yielding(TypeRule::Doubled),
    function("bitselect", &[A, B, C], &|_, [a, b, c]| Ok(a & !c | b & c)),
    Entry { odd_operand: Some((C, TypeRule::Same)), ..function("select", &[A, B, C], &|t, [a, b, c]| {
        let second = if t.in_vector { t.unsigned(c) >> (t.ty.bits() - 1) != 0 } else { c != 0 };
        Ok(if second { b } else { a })
    }) },

    conversion("convert_char", Char),
    conversion("convert_uchar", Uchar),
    conversion("convert_short", Short),
    conversion("convert_ushort", Ushort),
    conversion("convert_int", Int),
    conversion("convert_uint", Uint),
    conversion("convert_long", Long),
    conversion("convert_ulong", Ulong),
    saturating_conversion("convert_char_sat", Char),
    saturating_conversion("convert_uchar_sat", Uchar),
    saturating_conversion("convert_short_sat", Short),
    saturating_conversion("convert_ushort_sat", Ushort),
    saturating_conversion("convert_int_sat", Int),
    saturating_conversion("convert_uint_sat", Uint),
    saturating_conversion("convert_long_sat", Long),
    saturating_conversion("convert_ulong_sat", Ulong),

    average("clarith_hadd").in_library(),
    upper_average("clarith_rhadd").in_library(),
];

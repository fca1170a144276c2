//! Conversions from and to floats, in each rounding mode.
//!
//! A *code* is a narrow float held as its bits in an unsigned integer. OpenCL C has `vstore_half` and `vload_half` for
//! the codes of `half`, and clarith adds `to_bf16`, `from_bf16` and their kin for the small floats.

use super::super::entry::TypeRule;
use super::super::{Entry, Family, Strategy};
use super::EntryBuilder;
use crate::Name;
use crate::Type::{self, Double, Float, Ushort};
use crate::float::{Encoding, Format, Operands, Prescribed, Real, RoundedTo, Rounding};

/// Each suffix, and `None` for the default.
const MODES: [(&str, Option<Rounding>); 5] = [
    ("", None),
    ("_rte", Some(Rounding::NearestEven)),
    ("_rtz", Some(Rounding::TowardZero)),
    ("_rtp", Some(Rounding::Up)),
    ("_rtn", Some(Rounding::Down)),
];

pub fn builders() -> Vec<EntryBuilder> {
    let mut builders = vec![load_half()];
    for (suffix, rounding) in MODES {
        for to in Type::INTEGERS {
            let rounding = rounding.unwrap_or(Rounding::TowardZero);
            builders.extend([to_integer(to, suffix, rounding), clamped(to, &format!("_sat{suffix}"), rounding)]);
        }
        let encoding = |ty| Encoding { ty, rounding: rounding.unwrap_or(Rounding::NearestEven), saturates: false };
        builders.extend(Type::FLOATS.into_iter().flat_map(|to| to_float(encoding(to), suffix)));
        builders.push(store_half(suffix, encoding(Type::Half)));
    }
    for (suffix, encoding) in small_encodings() {
        builders.push(to_code(&format!("to_{}{suffix}", encoding.ty), encoding).with(Entry::in_library));
    }
    for ty in Type::SMALL_FLOATS {
        builders.push(from_code(&format!("from_{ty}"), ty).only_for(&HOLDING_CODES).with(Entry::in_library));
    }
    builders.into_iter().map(as_conversion).collect()
}

/// Conversions that give a small float itself, and not its code. No device of OpenCL has them, so only a check uses them.
pub fn builders_of_small_floats() -> Vec<EntryBuilder> {
    small_encodings().flat_map(|(suffix, encoding)| to_float(encoding, &suffix)).map(as_conversion).collect()
}

/// A formula in any of these types may read a code. In one of floats, the operand takes the code's type.
const HOLDING_CODES: [Type; 9] = {
    use Type::*;
    [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Float]
};

/// Each with the suffix of its name.
fn small_encodings() -> impl Iterator<Item = (String, Encoding)> {
    let of_type = |ty| {
        MODES.into_iter().flat_map(move |(suffix, rounding)| {
            let rounding = rounding.unwrap_or(Rounding::NearestEven);
            let plain = Encoding { ty, rounding, saturates: !Format::of(ty).has_nan() };
            [(suffix.to_owned(), plain), (format!("_sat{suffix}"), Encoding { saturates: true, ..plain })]
        })
    };
    Type::SMALL_FLOATS.into_iter().flat_map(of_type)
}

fn as_conversion(builder: EntryBuilder) -> EntryBuilder {
    builder.basic().with(|entry| entry.of(Family::Conversion, Strategy::Bits))
}

fn conversion(
    to: Type,
    suffix: &str,
    result: impl Fn(&Operands) -> Prescribed + Send + Sync + 'static,
) -> EntryBuilder {
    EntryBuilder::prescribed(&format!("convert_{to}{suffix}"), 1, result).yielding(TypeRule::Fixed(to))
}

fn clamped(to: Type, suffix: &str, rounding: Rounding) -> EntryBuilder {
    let exact = move |x: &[Real]| {
        let [least, greatest] = [to.least(), to.greatest()].map(|end| Real::from_integer(end, x[0].precision()));
        Some(if x[0] < least {
            least
        } else if x[0] > greatest {
            greatest
        } else {
            x[0].round(rounding)
        })
    };
    let quick =
        move |x: &Operands| Prescribed::Integer((rounding.to_integer(x[0]) as i128).clamp(to.least(), to.greatest()));
    conversion(to, suffix, quick).exactly(exact).rounding(RoundedTo::Integer)
}

/// Out of range, the result is the implementation's to define.
fn to_integer(to: Type, suffix: &str, rounding: Rounding) -> EntryBuilder {
    let is_in_range = move |x: &Operands| x[0] >= to.least() as f64 && x[0].ceil() as i128 <= to.greatest();
    clamped(to, suffix, rounding).defined_where(is_in_range)
}

/// The specification of microscaling leaves it to the implementation what a NaN becomes in a format that has none.
fn without_nan(builder: EntryBuilder, encoding: Encoding) -> EntryBuilder {
    if encoding.format().has_nan() { builder } else { builder.defined_where(|x| !x[0].is_nan()) }
}

/// The conversion from integers, and that from floats.
fn to_float(encoding: Encoding, suffix: &str) -> [EntryBuilder; 2] {
    let format = encoding.format();
    let bits = move |x: &Operands| match x.ty.number(x.words[0]) {
        _ if x.ty.is_float() || encoding.saturates => encoding.bits(x[0]),
        number => format.rounded(number < 0, number.unsigned_abs(), 0, encoding.rounding),
    };
    let exact = move |x: &[Real]| {
        let value = format.value(encoding.bits_of_real(&x[0]));
        value.is_finite().then(|| Real::from_f64(value, x[0].precision()))
    };
    let builder = || {
        conversion(encoding.ty, suffix, move |x| Prescribed::Float(format.value(bits(x))))
            .rounding(RoundedTo::Float(encoding))
    };
    [builder().only_for(&Type::INTEGERS), without_nan(builder().exactly(exact), encoding)]
}

fn code_type(ty: Type) -> Type {
    Type::integer(ty.bits(), false).expect("a narrow float is as wide as some integer")
}

fn from_code(name: &str, ty: Type) -> EntryBuilder {
    let format = Format::of(ty);
    let exact = move |x: &[Real]| {
        let value = format.value(x[0].to_f64() as u64);
        value.is_finite().then(|| Real::from_f64(value, x[0].precision()))
    };
    EntryBuilder::prescribed(name, 1, move |x| Prescribed::Float(format.value(x[0] as u64)))
        .exactly(exact)
        .taking(Name::A, TypeRule::Fixed(code_type(ty)))
        .yielding(TypeRule::Fixed(Float))
        .defined_where(move |x| (x[0] as u64) < 2 * format.sign())
        .decoding(ty)
}

fn to_code(name: &str, encoding: Encoding) -> EntryBuilder {
    let bits = move |x: &Operands| match encoding.bits(x[0]) {
        bits if encoding.format().value(bits).is_nan() => Prescribed::NanCode(encoding.format()),
        bits => Prescribed::Integer(bits.into()),
    };
    without_nan(EntryBuilder::prescribed(name, 1, bits), encoding)
        .exactly(move |x| Some(Real::from_integer(encoding.bits_of_real(&x[0]), x[0].precision())))
        .seeing_zero_sign()
        .yielding(TypeRule::Fixed(code_type(encoding.ty)))
        .rounding(RoundedTo::Code(encoding))
}

/// The embedded profile may flush a subnormal `half` as it is loaded or stored.
fn may_be_flushed(x: &Operands, value: f64) -> bool {
    x.fast_math.is_embedded && Format::HALF.is_subnormal(value)
}

fn load_half() -> EntryBuilder {
    from_code("vload_half", Type::Half)
        .only_for(&[Ushort, Float])
        .defined_where(|x| !may_be_flushed(x, Format::HALF.value(x[0] as u64)))
}

fn store_half(suffix: &str, encoding: Encoding) -> EntryBuilder {
    to_code(&format!("vstore_half{suffix}"), encoding)
        .only_for(&[Float, Double])
        .defined_where(|x| !may_be_flushed(x, x[0]))
}

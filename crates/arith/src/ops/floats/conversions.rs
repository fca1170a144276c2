//! Conversions from and to floats, in each rounding mode, and halves that are only loaded and stored.

use super::super::entry::TypeRule;
use super::super::{Family, Strategy};
use super::EntryBuilder;
use crate::Name;
use crate::Type::{self, Double, Float, Ushort};
use crate::float::{Format, Operands, Prescribed, Real, RoundedTo, Rounding};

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
            builders.extend([to_integer(to, suffix, rounding), saturating(to, suffix, rounding)]);
        }
        let mode = rounding.unwrap_or(Rounding::NearestEven);
        for to in Type::FLOATS {
            let of_integers = to_float(to, suffix, mode).only_for(&Type::INTEGERS);
            let of_floats = to_float(to, suffix, mode);
            let rounded = move |x: &[Real]| {
                let value = Format::of(to).value(x[0].to_bits(Format::of(to), mode));
                value.is_finite().then(|| Real::from_f64(value, x[0].precision()))
            };
            builders.extend([of_integers, if rounding.is_none() { of_floats.exactly(rounded) } else { of_floats }]);
        }
        builders.push(store_half(suffix, mode));
    }
    builders
        .into_iter()
        .map(|builder| builder.basic().with(|entry| entry.of(Family::Conversion, Strategy::Bits)))
        .collect()
}

fn conversion(
    to: Type,
    suffix: &str,
    result: impl Fn(&Operands) -> Prescribed + Send + Sync + 'static,
) -> EntryBuilder {
    EntryBuilder::prescribed(&format!("convert_{to}{suffix}"), 1, result)
        .yielding(TypeRule::Fixed(to))
        .rounding(if to.is_float() { RoundedTo::Result } else { RoundedTo::Integer })
}

fn clamped(to: Type, rounding: Rounding) -> impl Fn(&Operands) -> Prescribed {
    move |x| Prescribed::Integer((rounding.to_integer(x[0]) as i128).clamp(to.least(), to.greatest()))
}

/// Out of range, the result is the implementation's to define.
fn to_integer(to: Type, suffix: &str, rounding: Rounding) -> EntryBuilder {
    let is_in_range = move |x: &Operands| x[0] >= to.least() as f64 && x[0].ceil() as i128 <= to.greatest();
    conversion(to, suffix, clamped(to, rounding)).defined_where(is_in_range)
}

fn saturating(to: Type, suffix: &str, rounding: Rounding) -> EntryBuilder {
    conversion(to, &format!("_sat{suffix}"), clamped(to, rounding))
}

fn to_float(to: Type, suffix: &str, rounding: Rounding) -> EntryBuilder {
    let format = Format::of(to);
    let bits = move |x: &Operands| match x.ty.number(x.words[0]) {
        _ if x.ty.is_float() => format.narrowed(x[0], rounding),
        number => format.rounded(number < 0, number.unsigned_abs(), 0, rounding),
    };
    conversion(to, suffix, move |x| Prescribed::Float(format.value(bits(x))))
}

fn load_half() -> EntryBuilder {
    EntryBuilder::prescribed("vload_half", 1, |x| Prescribed::Float(Format::HALF.value(x.words[0])))
        .only_for(&[Ushort, Float])
        .taking(Name::A, TypeRule::Fixed(Ushort))
        .yielding(TypeRule::Fixed(Float))
        .defined_where(|x| !(x.fast_math.is_embedded && Format::HALF.is_subnormal(Format::HALF.value(x.words[0]))))
}

fn store_half(suffix: &str, rounding: Rounding) -> EntryBuilder {
    let bits = move |x: &Operands| match x[0].is_nan() {
        true => Prescribed::HalfNan,
        false => Prescribed::Integer(Format::HALF.narrowed(x[0], rounding).into()),
    };
    EntryBuilder::prescribed(&format!("vstore_half{suffix}"), 1, bits)
        .only_for(&[Float, Double])
        .yielding(TypeRule::Fixed(Ushort))
        .rounding(RoundedTo::HalfBits)
        // The embedded profile may flush them.
        .defined_where(|x| !(x.fast_math.is_embedded && Format::HALF.is_subnormal(x[0])))
}

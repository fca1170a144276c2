//! The operators and built-ins on floats whose results are exact: signs, choices, parts and comparisons.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::super::entry::TypeRule;
use super::super::{Entry, Notation, Strategy};
use super::EntryBuilder;
use crate::Name::{A, B, C};
use crate::Type::{Char, Int, Long, Short};
use crate::float::Prescribed::{self, Either, Float, Integer};
use crate::float::{Operands, Real, RoundedTo, Rounding};

pub fn builders() -> Vec<EntryBuilder> {
    let basic = [signs(), choices(), comparisons(), tests()].into_iter().flatten().map(EntryBuilder::basic);
    basic.chain([whole_parts(), exponents(), remainders()].into_iter().flatten()).collect()
}

fn plain(name: &str, operands: usize, result: fn(&Operands) -> f64) -> EntryBuilder {
    EntryBuilder::prescribed(name, operands, move |x| Float(result(x)))
}

fn truth(holds: bool, like: &Real) -> Option<Real> {
    Some(Real::from_integer(holds, like.precision()))
}

fn signs() -> Vec<EntryBuilder> {
    let sign = |x: &Operands| match x[0] {
        x if x.is_nan() => Either(0.0, -0.0),
        x => Float(if x == 0.0 { x } else { x.signum() }),
    };
    vec![
        plain("neg", 1, |x| -x[0]).exactly(|x| Some(-&x[0])).written_as(Notation::Prefix("-")),
        plain("fabs", 1, |x| x[0].abs()).exactly(|x| Some(x[0].abs())),
        plain("copysign", 2, |x| x[0].copysign(x[1])).exactly(|x| Some(x[0].abs().signed_as(&x[1]))).seeing_zero_sign(),
        EntryBuilder::prescribed("sign", 1, sign).exactly(|x| Some(truth(!x[0].is_zero(), &x[0])?.signed_as(&x[0]))),
        plain("nan", 1, |_| f64::NAN).taking(A, TypeRule::Unsigned),
    ]
}

/// C99 lets `fmax` and `fmin` take either of two zeros.
fn chosen(x: &Operands, choice: f64) -> Prescribed {
    let has_both_zeros = [0.0_f64, -0.0].iter().all(|zero| x.iter().any(|it| it.to_bits() == zero.to_bits()));
    if choice == 0.0 && has_both_zeros { Either(0.0, -0.0) } else { Float(choice) }
}

fn extreme(name: &str, wanted: Ordering) -> EntryBuilder {
    let choose = move |x: &Operands| if x[0].is_nan() || x[1].partial_cmp(&x[0]) == Some(wanted) { x[1] } else { x[0] };
    EntryBuilder::prescribed(name, 2, move |x| chosen(x, choose(x)))
        .exactly(move |x| Some(x[usize::from(x[1].partial_cmp(&x[0]) == Some(wanted))].clone()))
        .with_strategy(Strategy::Sum)
}

fn extreme_magnitude(name: &str, wanted: Ordering) -> EntryBuilder {
    let choose = move |x: &Operands| match (x[1].abs(), x[1]).partial_cmp(&(x[0].abs(), x[0])) {
        order if x[0].is_nan() || order == Some(wanted) => x[1],
        _ => x[0],
    };
    EntryBuilder::prescribed(name, 2, move |x| chosen(x, choose(x))).with_strategy(Strategy::Sum)
}

fn choices() -> Vec<EntryBuilder> {
    let clamp_reals = |x: &[Real]| Some(x[if x[0] < x[1] { 1 } else { 2 * usize::from(x[0] > x[2]) }].clone());
    let bitselect = |x: &Operands| x.format().value(x.words[0] & !x.words[2] | x.words[1] & x.words[2]);
    vec![
        extreme("fmax", Greater),
        extreme("fmin", Less),
        extreme("max", Greater).defined_where(Operands::are_finite),
        extreme("min", Less).defined_where(Operands::are_finite),
        extreme_magnitude("maxmag", Greater),
        extreme_magnitude("minmag", Less),
        EntryBuilder::prescribed("clamp", 3, |x| chosen(x, x[0].max(x[1]).min(x[2])))
            .exactly(clamp_reals)
            .defined_where(|x| x[1] <= x[2])
            .with_strategy(Strategy::Sum),
        plain("step", 2, |x| if x[1] < x[0] { 0.0 } else { 1.0 })
            .exactly(|x| truth(x[1] >= x[0], &x[0]))
            .with_strategy(Strategy::Sum),
        plain("bitselect", 3, bitselect),
        plain("select", 3, |x| x[usize::from(if x.in_vector { x[2] < 0.0 } else { x[2] != 0.0 })])
            .taking(C, TypeRule::Signed),
    ]
}

fn whole(name: &str, rounding: Rounding) -> EntryBuilder {
    EntryBuilder::prescribed(name, 1, move |x| Float(rounding.to_integer(x[0])))
        .exactly(move |x| Some(x[0].round(rounding)))
        .rounding(RoundedTo::Integer)
}

fn whole_parts() -> Vec<EntryBuilder> {
    let fract = |x: &Operands| match x[0] {
        value if value == 0.0 || value.is_infinite() => 0.0_f64.copysign(value),
        value if value.is_nan() => value,
        value => (value - value.floor()).min(1.0 - x.format().epsilon() / 2.0),
    };
    vec![
        whole("floor", Rounding::Down),
        whole("ceil", Rounding::Up),
        whole("trunc", Rounding::TowardZero),
        whole("rint", Rounding::NearestEven),
        whole("round", Rounding::NearestAway),
        plain("fract", 1, fract).exactly(|x| Some(&x[0] - x[0].floor())).followed_by([whole("fract", Rounding::Down)]),
        plain("modf", 1, |x| if x[0].is_infinite() { 0.0 } else { x[0].fract() }.copysign(x[0]))
            .followed_by([whole("modf", Rounding::TowardZero)]),
    ]
}

fn next_after(x: &Operands) -> Prescribed {
    let format = x.format();
    let next = match x[0].partial_cmp(&x[1]) {
        None => return Float(f64::NAN),
        Some(Equal) => return Float(x[1]),
        Some(_) if x[0] == 0.0 => format.value(1).copysign(x[1]),
        Some(order) => format.value(format.at_rank(format.rank(x.words[0]) - order as i64)),
    };
    match x.fast_math.flushes_in(x.ty) && x[0] == 0.0 {
        true => Either(next, format.least_normal().copysign(next)),
        false => Float(next),
    }
}

fn exponents() -> Vec<EntryBuilder> {
    let [least, greatest] = [i32::MIN, i32::MAX].map(f64::from);
    let ilogb = move |x: &Operands| match x[0] {
        0.0 => Either(least, -greatest),
        x if x.is_nan() => Either(greatest, least),
        x => Integer(libm::ilogb(x).into()),
    };
    let logb = |x: &Operands| match x[0] {
        0.0 => f64::NEG_INFINITY,
        x if x.is_finite() => libm::ilogb(x).into(),
        x => x.abs(),
    };
    let exponent = |x: &Operands| Integer(if x.are_finite() { libm::frexp(x[0]).1.into() } else { 0 });
    vec![
        // Zero is a pole, which options for fast math let a driver assume away.
        EntryBuilder::prescribed("ilogb", 1, ilogb)
            .yielding(TypeRule::Fixed(Int))
            .defined_where(|x| x[0] != 0.0 || !x.fast_math.assumes_finite),
        plain("logb", 1, logb),
        plain("frexp", 1, |x| libm::frexp(x[0]).0)
            .followed_by([EntryBuilder::prescribed("frexp", 1, exponent).yielding(TypeRule::Fixed(Int))]),
        plain("ldexp", 2, |x| libm::scalbn(x[0], x[1] as i32))
            .exactly(|x| Some(x[0].clone().scaled(x[1].to_integer())))
            .taking(B, TypeRule::Fixed(Int))
            .settled_by(|x| x == 0.0 || !x.is_finite()),
        EntryBuilder::prescribed("nextafter", 2, next_after).with_strategy(Strategy::Sum),
    ]
}

fn remainders() -> Vec<EntryBuilder> {
    let left_by = |rounding| {
        move |x: &[Real]| {
            let dividend =
                x[0].with_extra_bits((x[0].clamped_ilog2() - x[1].clamped_ilog2()).min(4096) + x[1].precision() as i64);
            Some((&dividend - dividend.checked_div(&x[1])?.round(rounding) * &x[1]).with_precision(x[0].precision()))
        }
    };
    let remainder = |name| plain(name, 2, |x| libm::remainder(x[0], x[1])).exactly(left_by(Rounding::NearestEven));
    let quotient = |x: &Operands| match libm::remquo(x[0], x[1]) {
        (rest, _) if rest.is_nan() => Integer(0),
        (_, quotient) => Prescribed::Quotient(quotient % 128),
    };
    let builders = [
        plain("fmod", 2, |x| x[0] % x[1]).exactly(left_by(Rounding::TowardZero)),
        remainder("remainder"),
        remainder("remquo")
            .followed_by([EntryBuilder::prescribed("remquo", 2, quotient).yielding(TypeRule::Fixed(Int))]),
    ];
    builders.map(|builder| builder.with_strategy(Strategy::Quotient)).into()
}

/// It holds if the operands compare in one of these `ways`, where `None` is that one is NaN.
fn comparison(name: &str, ways: &'static [Option<Ordering>]) -> EntryBuilder {
    EntryBuilder::prescribed(name, 2, |x| x.boolean(ways.contains(&x[0].partial_cmp(&x[1]))))
        .exactly(|x| truth(ways.contains(&x[0].partial_cmp(&x[1])), &x[0]))
        .yielding(TypeRule::Truth)
        .with_strategy(Strategy::Sum)
}

fn comparisons() -> Vec<EntryBuilder> {
    let with_operators: [(_, _, _, &[_]); 6] = [
        ("eq", "==", "isequal", &[Some(Equal)]),
        ("ne", "!=", "isnotequal", &[Some(Less), Some(Greater), None]),
        ("lt", "<", "isless", &[Some(Less)]),
        ("le", "<=", "islessequal", &[Some(Less), Some(Equal)]),
        ("gt", ">", "isgreater", &[Some(Greater)]),
        ("ge", ">=", "isgreaterequal", &[Some(Greater), Some(Equal)]),
    ];
    let both = |(operator, symbol, function, ways)| {
        [comparison(operator, ways).written_as(Notation::Infix(symbol)), comparison(function, ways)]
    };
    let others = [
        comparison("islessgreater", &[Some(Less), Some(Greater)]),
        comparison("isordered", &[Some(Less), Some(Equal), Some(Greater)]),
        comparison("isunordered", &[None]),
    ];
    with_operators.into_iter().flat_map(both).chain(others).collect()
}

fn tests() -> Vec<EntryBuilder> {
    let test = |name, holds: fn(&Operands) -> bool| {
        EntryBuilder::prescribed(name, 1, move |x| x.boolean(holds(x))).yielding(TypeRule::Truth)
    };
    let of_lanes = |name: &str, holds: fn(usize) -> bool| {
        let negatives = |x: &Operands| x.iter().filter(|lane| **lane < 0.0).count();
        EntryBuilder::prescribed(&format!("{name}3"), 3, move |x| Integer(holds(negatives(x)).into()))
            .only_for(&[Char, Short, Int, Long])
            .yielding(TypeRule::Fixed(Int))
            .with(|entry| Entry { is_lanewise: false, ..entry })
    };
    vec![
        test("isfinite", Operands::are_finite),
        test("isinf", |x| x[0].is_infinite()),
        test("isnan", |x| x[0].is_nan()),
        test("isnormal", |x| x.are_finite() && x[0].abs() >= x.format().least_normal()),
        test("signbit", |x| x[0].is_sign_negative()),
        of_lanes("any", |negatives| negatives > 0),
        of_lanes("all", |negatives| negatives == 3),
    ]
}

//! The operators and built-ins whose true results have to be rounded.
//!
//! The edge cases are those of the specification's section "Edge Case Behavior".

use std::cmp::Ordering;

use pxfm::*;

use super::super::entry::TypeRule;
use super::super::{Entry, Family, Notation, Strategy};
use super::{EntryBuilder, is_usual_edge};
use crate::Name::B;
use crate::Type::{Float, Int};
use crate::float::{Operands, Prescribed, Real, ln_2, ln_10, two_to};

pub fn builders() -> Vec<EntryBuilder> {
    let families = [arithmetic(), exponentials(), powers(), angles(), arcs(), special(), blends(), reduced_precision()];
    families.into_iter().flatten().collect()
}

fn unary(name: &str, quick: fn(f64) -> f64, exact: fn(&Real) -> Option<Real>) -> EntryBuilder {
    EntryBuilder::approximation(name, 1, move |x| quick(x[0]), move |x| exact(&x[0]))
}

fn binary(name: &str, quick: fn(f64, f64) -> f64, exact: fn(&Real, &Real) -> Option<Real>) -> EntryBuilder {
    EntryBuilder::approximation(name, 2, move |x| quick(x[0], x[1]), move |x| exact(&x[0], &x[1]))
}

/// The usual edge cases, and also those where an operand is ±1 and the result is a zero or a pole.
fn or_at_one(x: &Operands, result: f64) -> bool {
    is_usual_edge(x, result) || (x[0].abs() == 1.0 && (result == 0.0 || result.is_infinite()))
}

/// The usual edge cases, for a function whose result at zero the specification does not prescribe.
fn but_not_at_zero(x: &Operands, result: f64) -> bool {
    is_usual_edge(x, result) && x[0] != 0.0
}

fn divide(name: &str) -> EntryBuilder {
    binary(name, |a, b| a / b, Real::checked_div)
        .with_uncertainty(0.0)
        .settled_by(f64::is_nan)
        .with_strategy(Strategy::Quotient)
}

fn square_root(name: &str) -> EntryBuilder {
    unary(name, f64::sqrt, Real::checked_sqrt).with_uncertainty(0.0).with_strategy(Strategy::Root)
}

fn reciprocal_root(name: &str) -> EntryBuilder {
    unary(name, f_rsqrt, |x| (*x > 0).then(|| x.sqrt().recip()))
        // Nothing says which infinity that gives.
        .defined_where(|x| x[0] != 0.0 || x[0].is_sign_positive())
}

fn fused(name: &str) -> EntryBuilder {
    let exact = |x: &[Real]| Some(x[0].with_extra_bits(x[1].precision() as i64) * &x[1] + &x[2]);
    EntryBuilder::approximation(name, 3, |x| x[0].mul_add(x[1], x[2]), exact)
        .with_edges(|x, result| {
            !x.are_finite() || (x.has_special() && result == 0.0 && x[0].abs().min(x[1].abs()) == 0.0)
        })
        .settled_by(f64::is_nan)
        .with(|entry| entry.of(Family::Fused, Strategy::Rounding))
}

fn arithmetic() -> Vec<EntryBuilder> {
    let of_family = |family, strategy| move |entry: Entry| entry.of(family, strategy);
    let ours = |name| fused(name).only_for(&[Float]).basic().with(|entry| entry.in_library());
    vec![
        binary("add", |a, b| a + b, |a, b| Some(a + b))
            .arithmetic()
            .written_as(Notation::Infix("+"))
            .with(of_family(Family::Sum { carry_in: false }, Strategy::Sum)),
        binary("sub", |a, b| a - b, |a, b| Some(a - b))
            .arithmetic()
            .written_as(Notation::Infix("-"))
            .with(of_family(Family::Difference { borrow_in: false }, Strategy::Sum)),
        binary("mul", |a, b| a * b, |a, b| Some(a * b))
            .arithmetic()
            .written_as(Notation::Infix("*"))
            .with(of_family(Family::Product, Strategy::Product)),
        divide("div").written_as(Notation::Infix("/")),
        binary("fdim", |a, b| if a <= b { 0.0 } else { a - b }, |a, b| Some((a - b) * i32::from(a > b)))
            .with_uncertainty(0.0)
            .with_strategy(Strategy::Sum),
        square_root("sqrt"),
        fused("fma"),
        ours("clarith_fma"),
        ours("clarith_fma_soft"),
        fused("mad").with(of_family(Family::Other, Strategy::Rounding)),
    ]
}

fn exp(name: &str) -> EntryBuilder {
    unary(name, f_exp, |x| Some(x.exp()))
}

fn exp2(name: &str) -> EntryBuilder {
    unary(name, f_exp2, |x| Some(x.exp2()))
}

fn exp10(name: &str) -> EntryBuilder {
    let exact = |x: &Real| match x.is_integer() && x.clamped_ilog2() < 5 {
        true => Real::from_integer(10, x.precision()).pow(x),
        false => Some(x.exp_of_product(ln_10)),
    };
    unary(name, f_exp10, exact).with_edges(but_not_at_zero)
}

fn log(name: &str) -> EntryBuilder {
    unary(name, f_log, Real::ln).with_edges(or_at_one)
}

fn log2(name: &str) -> EntryBuilder {
    let exact = |x: &Real| match x.is_power_of_two() && *x > 0 && x.is_exact() {
        true => Some(Real::from_integer(x.ilog2(), x.precision())),
        false => Some(x.ln()? / ln_2(x.precision())),
    };
    unary(name, f_log2, exact).with_edges(or_at_one)
}

fn log10(name: &str) -> EntryBuilder {
    unary(name, f_log10, Real::log10).with_edges(or_at_one)
}

fn exponentials() -> Vec<EntryBuilder> {
    vec![
        exp("exp"),
        exp2("exp2"),
        exp10("exp10"),
        unary("expm1", f_expm1, |x| Some(x.exp_m1())),
        log("log"),
        log2("log2"),
        log10("log10"),
        unary("log1p", f_log1p, Real::ln_1p).with_edges(or_at_one),
        unary("sinh", f_sinh, |x| Some(x.sinh())),
        unary("cosh", f_cosh, |x| Some(x.cosh())),
        unary("tanh", f_tanh, |x| Some(x.tanh())).staying_below_one(),
        unary("asinh", f_asinh, Real::asinh),
        unary("acosh", f_acosh, Real::acosh).with_edges(or_at_one),
        unary("atanh", f_atanh, Real::atanh).with_edges(or_at_one),
    ]
}

fn power_of_positive(name: &str) -> EntryBuilder {
    let quick = |x: f64, y: f64| {
        let is_indefinite = ((x == 0.0 || x.is_infinite()) && y == 0.0) || (x == 1.0 && y.is_infinite());
        if x < 0.0 || x.is_nan() || y.is_nan() || is_indefinite { f64::NAN } else { f_pow(x.abs(), y) }
    };
    binary(name, quick, |x, y| x.pow(y).filter(|_| *x > 0 || (x.is_zero() && *y > 0)))
        .with_edges(is_edge_of_power)
        .with_strategy(Strategy::Power)
}

fn is_edge_of_power(x: &Operands, result: f64) -> bool {
    is_usual_edge(x, result) || x[0] == 1.0
}

fn root(x: f64, degree: f64) -> f64 {
    match (degree % 2.0 != 0.0, f_pow(x.abs(), 1.0 / degree)) {
        (true, size) => size.copysign(x),
        (false, _) if degree == 0.0 || x < 0.0 => f64::NAN,
        (false, size) => size,
    }
}

fn powers() -> Vec<EntryBuilder> {
    let with_integer = |builder: EntryBuilder| {
        builder.taking(B, TypeRule::Fixed(Int)).with_strategy(Strategy::Power).with_edges(|x, _| x.contains(&0.0))
    };
    vec![
        binary("pow", f_pow, Real::pow).with_edges(is_edge_of_power).with_strategy(Strategy::Power),
        power_of_positive("powr"),
        with_integer(binary("pown", f_pow, Real::pow)),
        // The rounding of 1/n is multiplied by the result's logarithm.
        with_integer(binary("rootn", root, Real::root)).with_uncertainty(400.0),
        reciprocal_root("rsqrt"),
        unary("cbrt", f_cbrt, |x| x.root(&Real::from_integer(3, x.precision()))),
        binary("hypot", f_hypot, |a, b| Some((a.square() + b.square()).sqrt()))
            .with_edges(|x, _| x.has_special())
            .with_strategy(Strategy::Length),
    ]
}

fn sin(name: &str) -> EntryBuilder {
    unary(name, f_sin, |x| Some(x.sin())).with_strategy(Strategy::Angle)
}

fn cos(name: &str) -> EntryBuilder {
    unary(name, f_cos, |x| Some(x.cos())).with_strategy(Strategy::Angle)
}

fn tan(name: &str) -> EntryBuilder {
    unary(name, f_tan, |x| x.sin().checked_div(&x.cos())).with_strategy(Strategy::Angle)
}

fn sin_pi(x: f64) -> f64 {
    if x.fract() == 0.0 { 0.0_f64.copysign(x) } else { f_sinpi(x) }
}

fn cos_pi(x: f64) -> f64 {
    if x.fract().abs() == 0.5 { 0.0 } else { f_cospi(x) }
}

/// The quotient has the prescribed signs of its zeros and poles.
fn tan_pi(x: f64) -> f64 {
    if (2.0 * x.fract()).fract() == 0.0 { sin_pi(x) / cos_pi(x) } else { f_tanpi(x) }
}

fn angles() -> Vec<EntryBuilder> {
    let at_zeros_and_poles = |x: &Operands, result: f64| {
        is_usual_edge(x, result) || ((2.0 * x[0].fract()).fract() == 0.0 && (result == 0.0 || result.is_infinite()))
    };
    let in_half_turns =
        |builder: EntryBuilder| builder.with_edges(at_zeros_and_poles).with_strategy(Strategy::HalfTurns);
    vec![
        sin("sin"),
        cos("cos"),
        sin("sincos").followed_by([cos("sincos")]),
        tan("tan"),
        in_half_turns(unary("sinpi", sin_pi, |x| Some(x.sin_pi()))),
        in_half_turns(unary("cospi", cos_pi, |x| Some(x.cos_pi()))),
        in_half_turns(unary("tanpi", tan_pi, |x| x.sin_pi().checked_div(&x.cos_pi()))),
        unary("degrees", f64::to_degrees, |x| Some(x * 180 / x.pi())).with_uncertainty(1.5).with_edges(but_not_at_zero),
        unary("radians", f64::to_radians, |x| Some(x * x.pi() / 180)).with_uncertainty(1.5).with_edges(but_not_at_zero),
    ]
}

fn arcs() -> Vec<EntryBuilder> {
    vec![
        unary("asin", f_asin, Real::asin),
        unary("acos", f_acos, Real::acos).with_edges(or_at_one),
        unary("atan", f_atan, |x| Some(x.atan())),
        unary("asinpi", f_asinpi, |x| Some(x.asin()? / x.pi())),
        unary("acospi", f_acospi, |x| Some(x.acos()? / x.pi())).with_edges(|x, _| x[0] == 1.0),
        unary("atanpi", f_atanpi, |x| Some(x.atan() / x.pi())),
        binary("atan2", f_atan2, |y, x| Some(y.atan2(x))).seeing_zero_sign(),
        binary("atan2pi", f_atan2pi, |y, x| Some(y.atan2(x) / y.pi())).seeing_zero_sign(),
    ]
}

fn is_pole_of_gamma(x: f64) -> bool {
    x <= 0.0 && x.fract() == 0.0
}

/// pxfm's `lgamma` overflows inside, from about 1e300.
fn quick_ln_gamma(x: f64) -> f64 {
    if x > 1e290 { x * (f_log(x) - 1.0) } else { f_lgamma(x) }
}

fn special() -> Vec<EntryBuilder> {
    let ln_gamma = |name| {
        unary(name, quick_ln_gamma, Real::ln_gamma)
            .with_edges(|x, _| x.has_special() || is_pole_of_gamma(x[0]) || x[0] == 1.0 || x[0] == 2.0)
            .with_uncertainty(2.0)
    };
    let sign_of_gamma = |x: &Operands| match x[0] {
        _ if !x.are_finite() => Prescribed::Anything,
        x if is_pole_of_gamma(x) => Prescribed::Integer(0),
        x => Prescribed::Integer(if x < 0.0 && x.floor() % 2.0 != 0.0 { -1 } else { 1 }),
    };
    vec![
        unary("erf", f_erf, |x| Some(x.erf())).staying_below_one(),
        unary("erfc", f_erfc, |x| Some(x.erfc())).with_edges(but_not_at_zero),
        unary("tgamma", f_tgamma, Real::gamma).with_uncertainty(2.0),
        ln_gamma("lgamma"),
        ln_gamma("lgamma_r")
            .followed_by([EntryBuilder::prescribed("lgamma_r", 1, sign_of_gamma).yielding(TypeRule::Fixed(Int))]),
    ]
}

fn blends() -> Vec<EntryBuilder> {
    // Their formulas must neither overflow nor divide by next to nothing.
    let is_moderate = |x: &Operands| x.are_finite() && x.greatest() <= x.format().greatest().sqrt() / 4.0;
    let quick_step = |x: &Operands| {
        let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    };
    let exact_step = |x: &[Real]| {
        let t = (&x[2] - &x[0]).checked_div(&(&x[1] - &x[0]))?;
        Some(match (t.partial_cmp(&0), t.partial_cmp(&1)) {
            (Some(Ordering::Greater), Some(Ordering::Less)) => t.square() * (-t.scaled(1) + 3),
            _ => Real::from_integer(t > 0, t.precision()),
        })
    };
    let quick_mix = |x: &Operands| x[1].mul_add(x[2], x[0].mul_add(-x[2], x[0]));
    vec![
        EntryBuilder::approximation("mix", 3, quick_mix, |x| Some(&x[1] * &x[2] + (-&x[2] + 1) * &x[0]))
            .defined_where(move |x| is_moderate(x) && (0.0..=1.0).contains(&x[2]))
            .with_uncertainty(f64::INFINITY)
            .with_edges(|_, _| false)
            .with_strategy(Strategy::Blend),
        EntryBuilder::approximation("smoothstep", 3, quick_step, exact_step)
            .defined_where(move |x| is_moderate(x) && x[1] - x[0] >= x.format().least_normal().sqrt())
            .with_uncertainty(16.0)
            .with_edges(|_, _| false)
            .with_strategy(Strategy::Sum),
    ]
}

/// The `half_` and `native_` functions.
fn reduced_precision() -> Vec<EntryBuilder> {
    fn reciprocal(name: &str) -> EntryBuilder {
        unary(name, f64::recip, |x| (!x.is_zero()).then(|| x.recip())).with_uncertainty(0.0)
    }
    type Make = fn(&str) -> EntryBuilder;
    let functions: [(&str, Make); 14] = [
        ("cos", cos),
        ("sin", sin),
        ("tan", tan),
        ("divide", divide),
        ("recip", reciprocal),
        ("exp", exp),
        ("exp2", exp2),
        ("exp10", exp10),
        ("log", log),
        ("log2", log2),
        ("log10", log10),
        ("powr", power_of_positive),
        ("rsqrt", reciprocal_root),
        ("sqrt", square_root),
    ];
    let builder = |prefix: &str, (name, make): (&str, Make)| {
        let mut builder = make(&format!("{prefix}_{name}")).only_for(&[Float]);
        builder.function.always_flushes = true;
        match builder.entry.strategy {
            Strategy::Angle => builder.defined_where(|x| x[0].abs() <= two_to(16)),
            _ => builder,
        }
    };
    ["half", "native"].into_iter().flat_map(|prefix| functions.map(|it| builder(prefix, it))).collect()
}

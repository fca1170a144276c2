//! The operators and built-ins whose true results have to be rounded.
//!
//! The bounds are those of "Relative Error as ULPs", and the edges those of "Edge Case Behavior".

use std::cmp::Ordering;

use pxfm::*;

use super::super::entry::Derived;
use super::super::{Benchmark, Entry, Family, Feed, Strategy};
use super::{Bounds, Draft, ROUNDED, UNBOUNDED, is_usual_edge, relaxed};
use crate::Name::{A, B, C};
use crate::Type::{Float, Half, Int};
use crate::float::{Bound, Operands, Prescribed, Real, ln_2, ln_10, two_to};

const CORRECT: Bounds = [ROUNDED; 5];

pub fn drafts() -> Vec<Draft> {
    let families = [arithmetic(), exponentials(), powers(), angles(), arcs(), special(), blends(), hasty()];
    families.into_iter().flatten().collect()
}

fn unary(name: &str, bounds: Bounds, quick: fn(f64) -> f64, exact: fn(&Real) -> Option<Real>) -> Draft {
    Draft::approximation((name, 1), bounds, move |x| quick(x[0]), move |x| exact(&x[0]))
}

fn binary(name: &str, bounds: Bounds, quick: fn(f64, f64) -> f64, exact: fn(&Real, &Real) -> Option<Real>) -> Draft {
    Draft::approximation((name, 2), bounds, move |x| quick(x[0], x[1]), move |x| exact(&x[0], &x[1]))
}

/// Also where an operand is ±1 and the result is a zero or a pole.
fn or_at_one(x: &Operands, result: f64) -> bool {
    is_usual_edge(x, result) || (x[0].abs() == 1.0 && (result == 0.0 || result.is_infinite()))
}

/// The specification says nothing of its result at zero.
fn but_not_at_zero(x: &Operands, result: f64) -> bool {
    is_usual_edge(x, result) && x[0] != 0.0
}

fn divide(name: &str, bounds: Bounds) -> Draft {
    binary(name, bounds, |a, b| a / b, Real::checked_div)
        .with_uncertainty(0.0)
        .settled_by(f64::is_nan)
        .with_strategy(Strategy::Quotient)
}

fn square_root(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f64::sqrt, Real::checked_sqrt).with_uncertainty(0.0).with_strategy(Strategy::Root)
}

fn reciprocal_root(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_rsqrt, |x| (*x > 0).then(|| x.sqrt().recip()))
        // Nothing says which infinity that gives.
        .defined_where(|x| x[0] != 0.0 || x[0].is_sign_positive())
}

fn fused(name: &str) -> Draft {
    let exact = |x: &[Real]| Some(x[0].with_extra_bits(x[1].precision() as i64) * &x[1] + &x[2]);
    Draft::approximation((name, 3), CORRECT, |x| x[0].mul_add(x[1], x[2]), exact)
        .with_edges(|x, result| {
            !x.are_finite() || (x.has_special() && result == 0.0 && x[0].abs().min(x[1].abs()) == 0.0)
        })
        .settled_by(f64::is_nan)
        .with(|entry| entry.of(Family::Fused, Strategy::Rounding))
}

fn arithmetic() -> Vec<Draft> {
    let as_asked =
        |x: &Operands, usual| if x.ty == Float && x.fast_math.rounds_division { Bound::Nearest } else { usual };
    let of_family = |family, strategy| move |entry: Entry| entry.of(family, strategy);
    let ours = |name| fused(name).only_for(&[Float]).basic().with(|entry| entry.within("fma.h"));
    let or_in_float = |x: &Operands, usual| {
        let rounded_twice = f64::from((x[0] as f32).mul_add(x[1] as f32, x[2] as f32));
        let differs = || x.format().nearest(rounded_twice) != x.format().nearest(x[0].mul_add(x[1], x[2]));
        let may_widen = x.ty == Half && x.fast_math.computes_halves_in_float;
        if may_widen && differs() { Bound::NearestOr(rounded_twice) } else { usual }
    };
    let unfused = |x: &Operands, _| {
        let product = x.format().value(x.format().nearest(x[0] * x[1]));
        let may_flush = x.fast_math.flushes && (x[0] * x[1]).abs() < x.format().least_normal();
        if x.ty != Float || x.fast_math.is_embedded || may_flush {
            Bound::None
        } else {
            Bound::NearestOr(product + x[2])
        }
    };
    vec![
        binary("add", CORRECT, |a, b| a + b, |a, b| Some(a + b))
            .arithmetic()
            .infix("+")
            .with(of_family(Family::Sum { carry_in: false }, Strategy::Sum)),
        binary("sub", CORRECT, |a, b| a - b, |a, b| Some(a - b))
            .arithmetic()
            .infix("-")
            .with(of_family(Family::Difference { borrow_in: false }, Strategy::Sum)),
        binary("mul", CORRECT, |a, b| a * b, |a, b| Some(a * b))
            .arithmetic()
            .infix("*")
            .with(of_family(Family::Product, Strategy::Product)),
        divide("div", [2.5, ROUNDED, 1.0, 3.0, 1.0]).infix("/").bounded(as_asked).relaxed(relaxed::quotient),
        binary("fdim", CORRECT, |a, b| if a <= b { 0.0 } else { a - b }, |a, b| Some((a - b) * i32::from(a > b)))
            .with_uncertainty(0.0)
            .with_strategy(Strategy::Sum),
        square_root("sqrt", [3.0, ROUNDED, 1.5, 4.0, 1.5]).bounded(as_asked),
        fused("fma").bounded(or_in_float),
        ours("clarith_fma").with(|entry| entry.timed(Benchmark::feeding(Feed::Result))),
        ours("clarith_fma_soft"),
        fused("mad").bounded(unfused).with(of_family(Family::Other, Strategy::Rounding)),
    ]
}

const EXPONENTIAL: Bounds = [3.0, 3.0, 2.0, 4.0, 3.0];

fn exp(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_exp, |x| Some(x.exp()))
}

fn exp2(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_exp2, |x| Some(x.exp2()))
}

fn exp10(name: &str, bounds: Bounds) -> Draft {
    let exact = |x: &Real| match x.is_integer() && x.clamped_ilog2() < 5 {
        true => Real::from_integer(10, x.precision()).pow(x),
        false => Some(x.exp_of_product(ln_10)),
    };
    unary(name, bounds, f_exp10, exact).with_edges(but_not_at_zero)
}

fn log(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_log, Real::ln).with_edges(or_at_one)
}

fn log2(name: &str, bounds: Bounds) -> Draft {
    let exact = |x: &Real| match x.is_power_of_two() && *x > 0 && x.is_exact() {
        true => Some(Real::from_integer(x.ilog2(), x.precision())),
        false => Some(x.ln()? / ln_2(x.precision())),
    };
    unary(name, bounds, f_log2, exact).with_edges(or_at_one)
}

fn log10(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_log10, |x| Some(x.ln()? / ln_10(x.precision()))).with_edges(or_at_one)
}

fn exponentials() -> Vec<Draft> {
    vec![
        exp("exp", EXPONENTIAL).relaxed(relaxed::exponential),
        exp2("exp2", EXPONENTIAL).relaxed(relaxed::exponential),
        exp10("exp10", EXPONENTIAL).relaxed(relaxed::loose),
        unary("expm1", EXPONENTIAL, f_expm1, |x| Some(x.exp_m1())).relaxed(relaxed::beside_one),
        log("log", EXPONENTIAL).relaxed(relaxed::logarithm),
        log2("log2", EXPONENTIAL).relaxed(relaxed::logarithm),
        log10("log10", EXPONENTIAL).relaxed(relaxed::logarithm),
        unary("log1p", [2.0, 2.0, 2.0, 4.0, 3.0], f_log1p, Real::ln_1p)
            .with_edges(or_at_one)
            .relaxed(relaxed::beside_one),
        unary("sinh", [4.0, 4.0, 2.0, 4.0, 3.0], f_sinh, |x| Some(x.sinh())).relaxed(relaxed::hyperbolic),
        unary("cosh", [4.0, 4.0, 2.0, 4.0, 3.0], f_cosh, |x| Some(x.cosh())).relaxed(relaxed::hyperbolic),
        unary("tanh", [5.0, 5.0, 2.0, 5.0, 3.0], f_tanh, |x| Some(x.tanh()))
            .staying_below_one()
            .relaxed(relaxed::hyperbolic),
        unary("asinh", [4.0, 4.0, 2.0, 4.0, 3.0], f_asinh, Real::asinh).relaxed(relaxed::asinh),
        unary("acosh", [4.0, 4.0, 2.0, 4.0, 3.0], f_acosh, Real::acosh).with_edges(or_at_one).relaxed(relaxed::acosh),
        unary("atanh", [5.0, 5.0, 2.0, 5.0, 3.0], f_atanh, Real::atanh).with_edges(or_at_one).relaxed(relaxed::atanh),
    ]
}

fn power_of_positive(name: &str, bounds: Bounds) -> Draft {
    let quick = |x: f64, y: f64| {
        let is_indefinite = ((x == 0.0 || x.is_infinite()) && y == 0.0) || (x == 1.0 && y.is_infinite());
        if x < 0.0 || x.is_nan() || y.is_nan() || is_indefinite { f64::NAN } else { f_pow(x.abs(), y) }
    };
    binary(name, bounds, quick, |x, y| x.pow(y).filter(|_| *x > 0 || (x.is_zero() && *y > 0)))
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

fn powers() -> Vec<Draft> {
    const POWER: Bounds = [16.0, 16.0, 4.0, 16.0, 5.0];
    let with_integer = |draft: Draft| {
        draft.taking(B, Derived::Fixed(Int)).with_strategy(Strategy::Power).with_edges(|x, _| x.contains(&0.0))
    };
    vec![
        binary("pow", POWER, f_pow, Real::pow)
            .with_edges(is_edge_of_power)
            .with_strategy(Strategy::Power)
            .relaxed(relaxed::power),
        power_of_positive("powr", POWER).relaxed(relaxed::power),
        with_integer(binary("pown", POWER, f_pow, Real::pow)).relaxed(relaxed::power),
        // The rounding of 1/n is multiplied by the result's logarithm.
        with_integer(binary("rootn", POWER, root, Real::root)).with_uncertainty(400.0).relaxed(relaxed::root),
        reciprocal_root("rsqrt", [2.0, 2.0, 1.0, 4.0, 1.0]),
        unary("cbrt", [2.0, 2.0, 2.0, 4.0, 2.0], f_cbrt, |x| x.root(&Real::from_integer(3, x.precision())))
            .relaxed(relaxed::root),
        binary("hypot", [4.0, 4.0, 2.0, 4.0, 3.0], f_hypot, |a, b| Some((a.square() + b.square()).sqrt()))
            .with_edges(|x, _| x.has_special())
            .with_strategy(Strategy::Length),
    ]
}

fn sin(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_sin, |x| Some(x.sin())).with_strategy(Strategy::Angle)
}

fn cos(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_cos, |x| Some(x.cos())).with_strategy(Strategy::Angle)
}

fn tan(name: &str, bounds: Bounds) -> Draft {
    unary(name, bounds, f_tan, |x| x.sin().checked_div(&x.cos())).with_strategy(Strategy::Angle)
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

fn angles() -> Vec<Draft> {
    const SINE: Bounds = [4.0, 4.0, 2.0, 4.0, 2.0];
    let at_zeros_and_poles = |x: &Operands, result: f64| {
        is_usual_edge(x, result) || ((2.0 * x[0].fract()).fract() == 0.0 && (result == 0.0 || result.is_infinite()))
    };
    let in_half_turns = |draft: Draft| draft.with_edges(at_zeros_and_poles).with_strategy(Strategy::HalfTurns);
    vec![
        sin("sin", SINE).relaxed(relaxed::sine),
        cos("cos", SINE).relaxed(relaxed::sine),
        sin("sincos", SINE)
            .relaxed(relaxed::sine)
            .called("r = sincos(a, &s)")
            .followed_by([cos("sincos", SINE).relaxed(relaxed::sine)]),
        tan("tan", [5.0, 5.0, 2.5, 5.0, 3.0]).relaxed(relaxed::none),
        in_half_turns(unary("sinpi", SINE, sin_pi, |x| Some(x.sin_pi()))).relaxed(relaxed::sine_of_half_turns),
        in_half_turns(unary("cospi", SINE, cos_pi, |x| Some(x.cos_pi()))).relaxed(relaxed::sine_of_half_turns),
        in_half_turns(unary("tanpi", [6.0, 6.0, 2.0, 6.0, 3.0], tan_pi, |x| x.sin_pi().checked_div(&x.cos_pi())))
            .relaxed(relaxed::none),
        unary("degrees", [2.0; 5], f64::to_degrees, |x| Some(x * 180 / x.pi()))
            .with_uncertainty(1.5)
            .with_edges(but_not_at_zero),
        unary("radians", [2.0; 5], f64::to_radians, |x| Some(x * x.pi() / 180))
            .with_uncertainty(1.5)
            .with_edges(but_not_at_zero),
    ]
}

fn arcs() -> Vec<Draft> {
    let within = |ulps| [ulps, ulps, 2.0, ulps, 3.0];
    vec![
        unary("asin", within(4.0), f_asin, Real::asin).relaxed(relaxed::arc),
        unary("acos", within(4.0), f_acos, Real::acos).with_edges(or_at_one).relaxed(relaxed::arc),
        unary("atan", within(5.0), f_atan, |x| Some(x.atan())).relaxed(relaxed::arc),
        unary("asinpi", within(5.0), f_asinpi, |x| Some(x.asin()? / x.pi())).relaxed(relaxed::arc_in_half_turns),
        unary("acospi", within(5.0), f_acospi, |x| Some(x.acos()? / x.pi()))
            .with_edges(|x, _| x[0] == 1.0)
            .relaxed(relaxed::arc_in_half_turns),
        unary("atanpi", within(5.0), f_atanpi, |x| Some(x.atan() / x.pi())).relaxed(relaxed::arc_in_half_turns),
        binary("atan2", within(6.0), f_atan2, |y, x| Some(y.atan2(x))).seeing_zero_sign().relaxed(relaxed::bearing),
        binary("atan2pi", within(6.0), f_atan2pi, |y, x| Some(y.atan2(x) / y.pi()))
            .seeing_zero_sign()
            .relaxed(relaxed::bearing),
    ]
}

fn is_pole_of_gamma(x: f64) -> bool {
    x <= 0.0 && x.fract() == 0.0
}

/// pxfm's overflows inside, from about 1e300.
fn quick_ln_gamma(x: f64) -> f64 {
    if x > 1e290 { x * (f_log(x) - 1.0) } else { f_lgamma(x) }
}

fn special() -> Vec<Draft> {
    const SPECIAL: Bounds = [16.0, 16.0, 4.0, 16.0, 4.0];
    let ln_gamma = |name| {
        unary(name, [UNBOUNDED; 5], quick_ln_gamma, Real::ln_gamma)
            .with_edges(|x, _| x.has_special() || is_pole_of_gamma(x[0]) || x[0] == 1.0 || x[0] == 2.0)
            .bounded(|_, _| Bound::OnlyEdges)
            .with_uncertainty(2.0)
    };
    let sign_of_gamma = |x: &Operands| match x[0] {
        _ if !x.are_finite() => Prescribed::Anything,
        x if is_pole_of_gamma(x) => Prescribed::Integer(0),
        x => Prescribed::Integer(if x < 0.0 && x.floor() % 2.0 != 0.0 { -1 } else { 1 }),
    };
    vec![
        unary("erf", SPECIAL, f_erf, |x| Some(x.erf())).staying_below_one(),
        unary("erfc", SPECIAL, f_erfc, |x| Some(x.erfc())).with_edges(but_not_at_zero),
        unary("tgamma", SPECIAL, f_tgamma, Real::gamma).with_uncertainty(2.0),
        ln_gamma("lgamma"),
        ln_gamma("lgamma_r").called("r = lgamma_r(a, &s)").followed_by([Draft::prescribed(
            "lgamma_r",
            1,
            sign_of_gamma,
        )
        .yielding(Derived::Fixed(Int))]),
    ]
}

fn blends() -> Vec<Draft> {
    let only_of_floats = |x: &Operands, error: f64| match x.ty == Float && !x.fast_math.is_embedded {
        true => Bound::Absolute(error),
        false => Bound::None,
    };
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
        Draft::approximation(("mix", 3), [UNBOUNDED; 5], quick_mix, |x| Some(&x[1] * &x[2] + (-&x[2] + 1) * &x[0]))
            // No formula in floats could meet the specification's 1e-3 on large operands.
            .bounded(move |x, _| only_of_floats(x, 1e-3 * x.greatest().max(1.0)))
            .defined_where(move |x| is_moderate(x) && (0.0..=1.0).contains(&x[2]))
            .with_uncertainty(f64::INFINITY)
            .with_edges(|_, _| false)
            .with_scalars(&[&[C]])
            .with_strategy(Strategy::Blend),
        Draft::approximation(("smoothstep", 3), [UNBOUNDED; 5], quick_step, exact_step)
            .bounded(move |x, _| only_of_floats(x, 1e-5))
            .defined_where(move |x| is_moderate(x) && x[1] - x[0] >= x.format().least_normal().sqrt())
            .with_uncertainty(16.0)
            .with_edges(|_, _| false)
            .with_scalars(&[&[A, B]])
            .with_strategy(Strategy::Sum),
    ]
}

/// The `half_` functions, and the `native_` ones, which have no bound.
fn hasty() -> Vec<Draft> {
    fn reciprocal(name: &str, bounds: Bounds) -> Draft {
        unary(name, bounds, f64::recip, |x| (!x.is_zero()).then(|| x.recip())).with_uncertainty(0.0)
    }
    type Make = fn(&str, Bounds) -> Draft;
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
    let draft = |prefix: &str, bound: f64, (name, make): (&str, Make)| {
        let mut draft = make(&format!("{prefix}_{name}"), [bound; 5]).only_for(&[Float]);
        draft.function.always_flushes = true;
        match draft.entry.strategy {
            Strategy::Angle => draft.defined_where(|x| x[0].abs() <= two_to(16)),
            _ => draft,
        }
    };
    [("half", 8192.0), ("native", UNBOUNDED)]
        .into_iter()
        .flat_map(|(prefix, bound)| functions.map(|it| draft(prefix, bound, it)))
        .collect()
}

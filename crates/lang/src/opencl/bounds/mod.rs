//! The error that OpenCL C allows each operation on floats.
//!
//! The figures are those of "Relative Error as ULPs" in the specification of July 2026.

mod relaxed;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use clarith_arith::Type::{Double, Float, Half};
use clarith_arith::float::{Format, Operands};
use clarith_arith::ops::Operation;
use clarith_arith::ulp::{Bound, ErrorBound};

/// In ulps: for `float`, `double` and `half`, then for the embedded profile's `float` and `half`.
type Ulps = [f64; 5];

const ROUNDED: f64 = 0.0;
const UNBOUNDED: f64 = f64::INFINITY;

/// The bound under `-cl-unsafe-math-optimizations`, given the usual one.
type Relaxed = fn(&Operands, Bound) -> Bound;

#[derive(Clone, Copy, Debug)]
enum Rule {
    Ulps(Ulps),
    /// A build option can ask for these to be correctly rounded in `float`.
    DivisionOrRoot(Ulps),
    /// A sum of products, whose error is so many epsilons of the greatest operand's square.
    Epsilons(f64),
    Other(fn(&Operands) -> Bound),
}

#[derive(Debug)]
struct OperationBound {
    rule: Rule,
    relaxed: Option<Relaxed>,
    is_basic: bool,
}

/// OpenCL C's bound for one operation on floats.
pub fn error_bound(operation: Operation) -> Arc<dyn ErrorBound> {
    let function = operation.function();
    let is_approximation = function.is_some_and(|it| it.is_approximation());
    Arc::new(OperationBound {
        rule: if is_approximation { rule(operation) } else { Rule::Ulps([ROUNDED; 5]) },
        relaxed: relaxed::of(operation.name).filter(|_| is_approximation),
        is_basic: function.is_none_or(|it| it.is_basic),
    })
}

impl ErrorBound for OperationBound {
    fn at(&self, x: &Operands) -> Bound {
        let usual = match self.rule {
            _ if !self.is_basic && x.fast_math.lifts_bounds_of(x.ty) => return Bound::None,
            Rule::DivisionOrRoot(_) if x.ty == Float && x.fast_math.rounds_division => Bound::Nearest,
            Rule::Ulps(ulps) | Rule::DivisionOrRoot(ulps) => in_ulps(ulps, x),
            Rule::Epsilons(epsilons) => of_products(x, epsilons),
            Rule::Other(bound) => bound(x),
        };
        self.relaxed.filter(|_| x.fast_math.relaxes()).map_or(usual, |relaxed| relaxed(x, usual))
    }
}

/// An operation that is not listed must be correctly rounded.
fn rule(operation: Operation) -> Rule {
    // The geometric functions have bounds that grow with their lanes, which end their names, as in `length3`.
    let stem = operation.name.trim_end_matches(['2', '3', '4']);
    let is_geometric =
        matches!(stem.trim_start_matches("fast_"), "dot" | "cross" | "length" | "distance" | "normalize");
    let name = if is_geometric { stem } else { operation.name };
    let n: f64 = operation.name[name.len()..].parse().unwrap_or(1.0);
    let full_profile = |float, double, half| [float, double, half, UNBOUNDED, UNBOUNDED];
    let fast = |ulps| full_profile(ulps, ulps, ulps);
    Rule::Ulps(match name {
        "div" => return Rule::DivisionOrRoot([2.5, ROUNDED, 1.0, 3.0, 1.0]),
        "sqrt" => return Rule::DivisionOrRoot([3.0, ROUNDED, 1.5, 4.0, 1.5]),
        "fma" => return Rule::Other(fma),
        "mad" => return Rule::Other(mad),
        "lgamma" | "lgamma_r" => return Rule::Other(|_| Bound::OnlyEdges),
        // No formula in floats could meet the specification's 1e-3 on large operands.
        "mix" => return Rule::Other(|x| only_for_float(x, 1e-3 * x.greatest().max(1.0))),
        "smoothstep" => return Rule::Other(|x| only_for_float(x, 1e-5)),
        "dot" => return Rule::Epsilons(2.0 * n - 1.0),
        "cross" => return Rule::Epsilons(3.0),

        "exp" | "exp2" | "exp10" | "expm1" | "log" | "log2" | "log10" => [3.0, 3.0, 2.0, 4.0, 3.0],
        "log1p" => [2.0, 2.0, 2.0, 4.0, 3.0],
        "sinh" | "cosh" | "asinh" | "acosh" | "asin" | "acos" | "hypot" => [4.0, 4.0, 2.0, 4.0, 3.0],
        "tanh" | "atanh" | "atan" | "asinpi" | "acospi" | "atanpi" => [5.0, 5.0, 2.0, 5.0, 3.0],
        "tanpi" | "atan2" | "atan2pi" => [6.0, 6.0, 2.0, 6.0, 3.0],
        "sin" | "cos" | "sincos" | "sinpi" | "cospi" => [4.0, 4.0, 2.0, 4.0, 2.0],
        "tan" => [5.0, 5.0, 2.5, 5.0, 3.0],
        "pow" | "powr" | "pown" | "rootn" => [16.0, 16.0, 4.0, 16.0, 5.0],
        "rsqrt" => [2.0, 2.0, 1.0, 4.0, 1.0],
        "cbrt" => [2.0, 2.0, 2.0, 4.0, 2.0],
        "degrees" | "radians" => [2.0; 5],
        "erf" | "erfc" | "tgamma" => [16.0, 16.0, 4.0, 16.0, 4.0],
        "length" => full_profile(2.75 + 0.5 * n, 5.5 + n, 0.25 + 0.5 * n),
        "distance" => full_profile(2.5 + 2.0 * n, 5.5 + 2.0 * n, 2.0 * n),
        "normalize" => full_profile(2.0 + n, 4.5 + n, 1.0 + n),
        "fast_length" => fast(8191.5 + n),
        "fast_distance" => fast(8191.5 + 2.0 * n),
        "fast_normalize" => fast(8192.0 + n),
        _ if name.starts_with("half_") => [8192.0; 5],
        _ if name.starts_with("native_") => [UNBOUNDED; 5],
        _ => [ROUNDED; 5],
    })
}

fn in_ulps(ulps: Ulps, x: &Operands) -> Bound {
    let column = match (x.ty, x.fast_math.is_embedded) {
        (Double, _) => 1,
        (Half, false) => 2,
        (Half, true) => 4,
        (_, false) => 0,
        (_, true) => 3,
    };
    match ulps[column] {
        ROUNDED => Bound::Nearest,
        UNBOUNDED => Bound::None,
        ulps => Bound::Ulps(ulps),
    }
}

/// A driver may work out an `fma` of halves in `float`, which rounds twice.
fn fma(x: &Operands) -> Bound {
    let rounded_twice = f64::from((x[0] as f32).mul_add(x[1] as f32, x[2] as f32));
    let differs = || x.format().nearest(rounded_twice) != x.format().nearest(x[0].mul_add(x[1], x[2]));
    let may_widen = x.ty == Half && x.fast_math.computes_halves_in_float;
    if may_widen && differs() { Bound::NearestOr(rounded_twice) } else { Bound::Nearest }
}

/// `mad` on `float` is either an `fma`, or a rounded product and a rounded sum.
fn mad(x: &Operands) -> Bound {
    let product = x.format().value(x.format().nearest(x[0] * x[1]));
    let may_flush = x.fast_math.flushes && (x[0] * x[1]).abs() < x.format().least_normal();
    if x.ty != Float || x.fast_math.is_embedded || may_flush { Bound::None } else { Bound::NearestOr(product + x[2]) }
}

fn only_for_float(x: &Operands, error: f64) -> Bound {
    if x.ty == Float && !x.fast_math.is_embedded { Bound::Absolute(error) } else { Bound::None }
}

/// The specification names the epsilon of `float` for `double` too.
fn of_products(x: &Operands, epsilons: f64) -> Bound {
    let (format, square) = (x.format(), x.greatest().powi(2));
    let epsilon = format.epsilon().max(Format::FLOAT.epsilon());
    let underflow =
        if x.fast_math.flushes_in(x.ty) { format.least_normal() * x.greatest().max(1.0) } else { format.ulp(0.0) };
    match x.are_finite() && square < format.greatest() / 8.0 && !x.fast_math.is_embedded {
        true => Bound::Absolute(epsilons * (square * epsilon + underflow)),
        false => Bound::None,
    }
}

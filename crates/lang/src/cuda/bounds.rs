//! The error that CUDA documents for each operation on floats.
//!
//! The figures are those of "Mathematical Functions" in the CUDA C++ Programming Guide, for version 13.0. The guide counts
//! ulps from the correctly rounded result. An operation that CUDA lacks keeps the bound of OpenCL C.

use std::f64::consts::PI;
use std::sync::Arc;

use clarith_arith::Type;
use clarith_arith::float::Operands;
use clarith_arith::ops::Operation;
use clarith_arith::ulp::{Bound, ErrorBound};

use crate::opencl;

#[derive(Debug)]
struct OperationBound {
    name: &'static str,
    /// For `float` and for `double`.
    ulps: [u64; 2],
}

pub fn error_bound(operation: Operation) -> Arc<dyn ErrorBound> {
    match ulps(operation.name).filter(|_| operation.ty.is_float()) {
        Some(ulps) => Arc::new(OperationBound { name: operation.name, ulps }),
        None => opencl::error_bound(operation),
    }
}

/// Whether CUDA's math library has a function of the operation's name.
pub(crate) fn has_function(operation: Operation) -> bool {
    ulps(operation.name).is_some() && !operation.is_operator()
}

fn ulps(name: &str) -> Option<[u64; 2]> {
    Some(match name {
        "add" | "sub" | "mul" | "div" | "sqrt" | "fma" | "fmod" | "remainder" | "fdim" | "ldexp" | "logb" | "fabs"
        | "copysign" | "fmax" | "fmin" | "floor" | "ceil" | "trunc" | "rint" | "round" | "nextafter" => [0, 0],
        "cbrt" | "expm1" | "log" | "log2" | "log1p" => [1, 1],
        "sinpi" | "cospi" => [1, 2],
        "rsqrt" | "exp" | "exp2" | "exp10" | "log10" | "cosh" | "tanh" => [2, 1],
        "sin" | "cos" | "sincos" | "asin" | "acos" | "atan" | "erf" => [2, 2],
        "hypot" | "atan2" | "sinh" | "atanh" => [3, 2],
        "asinh" => [3, 3],
        "tan" | "pow" => [4, 2],
        "acosh" => [4, 3],
        "erfc" => [4, 5],
        "tgamma" => [5, 10],
        "lgamma" => [6, 4],
        _ => return None,
    })
}

impl ErrorBound for OperationBound {
    fn at(&self, x: &Operands) -> Bound {
        let usual = match (self.name, x.ty) {
            // The error is larger near the zeros in these ranges.
            ("lgamma", Type::Double) if (-23.0001..=-2.2637).contains(&x[0]) => return Bound::OnlyEdges,
            ("lgamma", _) if (-10.001..=-2.264).contains(&x[0]) => return Bound::OnlyEdges,
            (_, Type::Double) => self.ulps[1],
            ("div", Type::Float) if x.fast_math.approximates_division => 2,
            ("sqrt", Type::Float) if x.fast_math.approximates_roots => 1,
            (_, Type::Float) => self.ulps[0],
            // A function of a 16-bit float may go through `float`, and so round twice.
            ("div" | "sqrt", _) => 1,
            _ => self.ulps[0].min(1),
        };
        let usual = if usual == 0 { Bound::Nearest } else { Bound::FromNearest(usual) };
        if x.ty == Type::Float && x.fast_math.relaxes() { of_intrinsic(self.name, x).unwrap_or(usual) } else { usual }
    }
}

/// The bound of the intrinsic that `--use_fast_math` puts in a function's place, if there is one.
fn of_intrinsic(name: &str, x: &Operands) -> Option<Bound> {
    let logarithm = |power: f64, ulps| match x[0] {
        0.5..=2.0 => Bound::Absolute(power.exp2()),
        _ => Bound::FromNearest(ulps),
    };
    let of_angle = |power: f64| if x[0].abs() <= PI { Bound::Absolute(power.exp2()) } else { Bound::None };
    let growing = |rate: f64| Bound::FromNearest(2 + (rate * x[0]).abs().min(1e3) as u64);
    Some(match name {
        "div" if x[1].is_finite() && x[1].abs() > 126_f64.exp2() && x.fast_math.approximates_division => Bound::None,
        "exp" => growing(1.173),
        "exp10" => growing(2.97),
        "log" => logarithm(-21.41, 3),
        "log2" => logarithm(-22.0, 2),
        "log10" => logarithm(-24.0, 3),
        "sin" => of_angle(-21.41),
        "cos" | "sincos" => of_angle(-21.19),
        "tanh" => Bound::Close { absolute: 0.0, relative: (-11_f64).exp2(), ulps: 0.5 },
        "tan" | "pow" => Bound::None,
        _ => return None,
    })
}

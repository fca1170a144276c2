//! The bounds of `float` under `-cl-unsafe-math-optimizations`.
//!
//! The specification lets many functions be "derived", as `expm1` is from `exp(x) - 1`, and then gives no bound.
//! Those are held to the other functions' 8192 ulps only on operands where the derivation would meet that too.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use clarith_arith::float::{Operands, two_to};
use clarith_arith::ulp::Bound;

const LOOSE: Bound = Bound::Ulps(8192.0);

/// The relaxed bound as a function of the operands and the usual bound, or `None` if the usual one holds.
pub(super) fn of(name: &str) -> Option<fn(&Operands, Bound) -> Bound> {
    Some(match name {
        "div" => quotient,
        "asin" | "acos" | "atan" => |_, _| Bound::Ulps(4096.0),
        // The arc's error may count twice in its new binade, and 1/π and the product are rounded too.
        "asinpi" | "acospi" | "atanpi" => |_, _| Bound::Ulps(8194.0),
        "atan2" | "atan2pi" => |x, _| only_if(x[1] > 0.0 && quotient(x, LOOSE) == LOOSE, Bound::Ulps(8210.0)),
        "sin" | "cos" | "sincos" => |x, _| only_if(x[0].abs() <= PI, Bound::Absolute(two_to(-11))),
        "sinpi" | "cospi" => |x, _| only_if(x[0].abs() <= 1.0, Bound::Absolute(two_to(-11))),
        // A derivation from the sine has no relative bound anywhere.
        "tan" | "tanpi" => |_, _| Bound::None,
        "exp" | "exp2" => exponential,
        "exp10" => |_, _| LOOSE,
        "log" | "log2" | "log10" => logarithm,
        // From here on, adding or taking away 1 cancels few bits.
        "expm1" | "log1p" => |x, _| only_if(x[0].abs() >= two_to(-8), LOOSE),
        "sinh" | "cosh" | "tanh" => |x, _| only_if(x[0].abs() <= 87.0, LOOSE),
        "asinh" => |x, _| only_if(magnitudes(-7..=62).contains(&x[0]), LOOSE),
        "acosh" => |x, _| only_if((1.01..=two_to(62)).contains(&x[0]), LOOSE),
        "atanh" => |x, _| only_if((two_to(-7)..1.0).contains(&x[0].abs()), LOOSE),
        // The logarithm's error is multiplied by the exponent.
        "pow" | "powr" | "pown" => |x, _| only_if(x[0] != 0.0 && x[1].abs() <= 512.0, LOOSE),
        "rootn" | "cbrt" => |x, _| only_if(x[0] != 0.0, LOOSE),
        _ => return None,
    })
}

fn only_if(holds: bool, bound: Bound) -> Bound {
    if holds { bound } else { Bound::None }
}

fn magnitudes(exponents: RangeInclusive<i32>) -> RangeInclusive<f64> {
    two_to(*exponents.start())..=two_to(*exponents.end())
}

fn quotient(x: &Operands, usual: Bound) -> Bound {
    let bound = if usual == Bound::Nearest { Bound::Ulps(2.5) } else { usual };
    only_if(x.iter().all(|it| magnitudes(-62..=62).contains(&it.abs())), bound)
}

fn exponential(x: &Operands, usual: Bound) -> Bound {
    if let Bound::Ulps(ulps) = usual { Bound::Ulps(ulps + (2.0 * x[0]).abs().floor()) } else { usual }
}

fn logarithm(x: &Operands, usual: Bound) -> Bound {
    if (0.5..=2.0).contains(&x[0]) { Bound::Absolute(two_to(-21)) } else { usual }
}

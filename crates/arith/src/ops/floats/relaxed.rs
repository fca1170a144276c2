//! The bounds of `float` under `-cl-unsafe-math-optimizations`. Each is given the usual one.
//!
//! Many functions may be "derived", as `expm1` from `exp(x) - 1`, and have no bound then. They are
//! held to the others' 8192 ulps only where that derivation would meet it too.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use crate::float::{Bound, Operands, two_to};

const LOOSE: Bound = Bound::Ulps(8192.0);

fn only_if(holds: bool, bound: Bound) -> Bound {
    if holds { bound } else { Bound::None }
}

fn sizes(exponents: RangeInclusive<i32>) -> RangeInclusive<f64> {
    two_to(*exponents.start())..=two_to(*exponents.end())
}

pub fn quotient(x: &Operands, usual: Bound) -> Bound {
    let bound = if usual == Bound::Nearest { Bound::Ulps(2.5) } else { usual };
    only_if(x.iter().all(|it| sizes(-62..=62).contains(&it.abs())), bound)
}

pub fn arc(_: &Operands, _: Bound) -> Bound {
    Bound::Ulps(4096.0)
}

/// An arc, whose error may count twice in its new binade, and the rounding of 1/π and of the product.
pub fn arc_in_half_turns(_: &Operands, _: Bound) -> Bound {
    Bound::Ulps(8194.0)
}

pub fn bearing(x: &Operands, _: Bound) -> Bound {
    only_if(x[1] > 0.0 && quotient(x, LOOSE) == LOOSE, Bound::Ulps(8210.0))
}

pub fn sine(x: &Operands, _: Bound) -> Bound {
    only_if(x[0].abs() <= PI, Bound::Absolute(two_to(-11)))
}

pub fn sine_of_half_turns(x: &Operands, _: Bound) -> Bound {
    only_if(x[0].abs() <= 1.0, Bound::Absolute(two_to(-11)))
}

/// A derivation from the sine has no relative bound anywhere.
pub fn none(_: &Operands, _: Bound) -> Bound {
    Bound::None
}

pub fn loose(_: &Operands, _: Bound) -> Bound {
    LOOSE
}

pub fn exponential(x: &Operands, usual: Bound) -> Bound {
    if let Bound::Ulps(ulps) = usual { Bound::Ulps(ulps + (2.0 * x[0]).abs().floor()) } else { usual }
}

pub fn logarithm(x: &Operands, usual: Bound) -> Bound {
    if (0.5..=2.0).contains(&x[0]) { Bound::Absolute(two_to(-21)) } else { usual }
}

/// Where adding or taking away 1 cancels few bits.
pub fn beside_one(x: &Operands, _: Bound) -> Bound {
    only_if(x[0].abs() >= two_to(-8), LOOSE)
}

pub fn hyperbolic(x: &Operands, _: Bound) -> Bound {
    only_if(x[0].abs() <= 87.0, LOOSE)
}

pub fn asinh(x: &Operands, _: Bound) -> Bound {
    only_if(sizes(-7..=62).contains(&x[0]), LOOSE)
}

pub fn acosh(x: &Operands, _: Bound) -> Bound {
    only_if((1.01..=two_to(62)).contains(&x[0]), LOOSE)
}

pub fn atanh(x: &Operands, _: Bound) -> Bound {
    only_if((two_to(-7)..1.0).contains(&x[0].abs()), LOOSE)
}

/// The logarithm's error is multiplied by the exponent.
pub fn power(x: &Operands, _: Bound) -> Bound {
    only_if(x[0] != 0.0 && x[1].abs() <= 512.0, LOOSE)
}

pub fn root(x: &Operands, _: Bound) -> Bound {
    only_if(x[0] != 0.0, LOOSE)
}

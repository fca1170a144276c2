//! Whether one component of a suite's output is right: strictly, or by the looser rules of piglit's own runner.

use clarith_arith::number::{UnsignedAbs, power_of_two};
use clarith_arith::{Type, Value, float};
use serde::{Deserialize, Serialize};

use crate::harness::UNWRITTEN;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = String, parse_err_fn = unknown)]
pub enum Compare {
    #[default]
    Strict,
    /// As `cl-program-tester` does, flaws included.
    Piglit,
}

fn unknown(_: &str) -> String {
    "the comparisons are strict and piglit".into()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Whole numbers for an integer, units in the last place for a float.
    Steps(u64),
    /// For floats only.
    Absolute(f64),
    /// For floats only: as in NumPy, the distance may be `atol + rtol * |expected|`.
    Close { atol: f64, rtol: f64 },
}

impl Compare {
    pub fn matches(self, expected: &Value, actual: &Value, tolerance: Tolerance) -> bool {
        match (self, tolerance) {
            _ if expected == actual => true,
            (_, Tolerance::Steps(steps)) if !expected.ty.is_float() => {
                steps > 0 && (expected.number() - actual.number()).unsigned_abs() <= steps.into()
            }
            (Self::Strict, _) | (_, Tolerance::Close { .. }) => {
                strictly(expected.ty, expected.word(), actual.word(), tolerance)
            }
            (Self::Piglit, _) => as_piglit(expected.ty, expected.word(), actual.word(), tolerance),
        }
    }
}

/// A value that does not pass for `expected` by the strict rules. `None` if every value does.
pub(crate) fn wrong_value(expected: &Value, tolerance: Tolerance) -> Option<Value> {
    let ty = expected.ty;
    // All ones are a NaN or the greatest unsigned number, and the last two are the ends of a signed type.
    let filled = [UNWRITTEN, !UNWRITTEN, 0xff, 0].into_iter().map(|byte| Value::filled(ty, byte));
    let signed_ends = [0, 1].into_iter().map(|less: u8| Value::new(ty, power_of_two(ty.bits() - 1) - less));
    filled.chain(signed_ends).find(|value| !Compare::Strict.matches(expected, value, tolerance))
}

/// Piglit's suite marks an unspecified result with a tolerance as wide as the significand.
fn allows_anything(ty: Type, ulps: u64) -> bool {
    ulps >> (float::Format::of(ty).fraction_bits + 1) > 0
}

fn strictly(ty: Type, expected: u64, actual: u64, tolerance: Tolerance) -> bool {
    let (wanted, got) = (float::widen(ty, expected), float::widen(ty, actual));
    match tolerance {
        Tolerance::Steps(ulps) if allows_anything(ty, ulps) => true,
        _ if !wanted.is_finite() || !got.is_finite() => wanted.is_nan() && got.is_nan(),
        Tolerance::Absolute(bound) => (wanted - got).abs() <= bound,
        Tolerance::Close { atol, rtol } => (wanted - got).abs() <= atol + rtol * wanted.abs(),
        // Different bits that are no steps apart are the two zeros.
        Tolerance::Steps(ulps) => (1..=ulps).contains(&float::ulps_apart(ty, expected, actual)),
    }
}

fn as_piglit(ty: Type, expected: u64, actual: u64, tolerance: Tolerance) -> bool {
    let ulps = match tolerance {
        Tolerance::Steps(ulps) => ulps,
        // Piglit's runner takes the bound's bit pattern for a number of ulps.
        Tolerance::Absolute(bound) | Tolerance::Close { atol: bound, .. } => (bound as f32).to_bits().into(),
    };
    let (wanted, got) = (float::widen(ty, expected), float::widen(ty, actual));
    // Halves are compared as floats. A NaN on either side of `>` lets anything pass.
    let (ty, ulps, too_far) = match ty {
        Type::Double => {
            (ty, ulps, (got - wanted).abs() > ulps as f64 * (f64::from_bits(expected.wrapping_add(1)) - wanted).abs())
        }
        _ => {
            let (wanted, got) = (wanted as f32, got as f32);
            let ulps = (ulps as u32).wrapping_mul(if ty == Type::Half { 8192 } else { 1 });
            let gap = (f32::from_bits(wanted.to_bits().wrapping_add(1)) - wanted).abs();
            (Type::Float, ulps.into(), (got - wanted).abs() > ulps as f32 * gap)
        }
    };
    (wanted.is_nan() && got.is_nan()) || allows_anything(ty, ulps) || !(got.is_nan() || too_far)
}

#[cfg(test)]
mod tests {
    use super::Tolerance::{Absolute, Steps};
    use super::*;

    #[test]
    fn strict_mends_what_piglit_lets_pass() {
        let below_one = |steps: u32| f32::from_bits(1_f32.to_bits() - steps);
        // Expected, actual, tolerance, then the verdicts of strict and piglit.
        let table = [
            (f32::NAN, -f32::NAN, Steps(0), true, true),
            (f32::NAN, 5.0, Steps(0), false, true),
            (f32::INFINITY, f32::NEG_INFINITY, Steps(0), false, true),
            (f32::MAX, 0.0, Steps(0), false, true),
            (f32::MAX, f32::INFINITY, Steps(1), false, true),
            (0.0, -0.0, Steps(4), false, true),
            (1.0, below_one(1), Steps(1), true, true),
            (1.0, below_one(2), Steps(1), false, true),
            (1.0, below_one(3), Steps(1), false, false),
            (1.0, f32::NAN, Steps(1), false, false),
            (1.0, f32::NAN, Steps(1 << 24), true, true),
            (1.0, 1.05, Absolute(0.1), true, true),
            (1.0, 1e6, Absolute(1e-5), false, true),
        ];
        for (expected, actual, tolerance, strict, piglit) in table {
            let [wanted, got] = [expected, actual].map(|it| Value::new(Type::Float, it.to_bits()));
            let verdicts = [Compare::Strict, Compare::Piglit].map(|compare| compare.matches(&wanted, &got, tolerance));
            assert_eq!(verdicts, [strict, piglit], "{actual} for {expected}, {tolerance:?}");
        }
    }

    #[test]
    fn an_integer_tolerance_does_not_wrap() {
        let char = |number: i32| Value::new(Type::Char, number);
        assert!(Compare::Strict.matches(&char(0), &char(-1), Steps(1)));
        assert!(!Compare::Strict.matches(&char(127), &char(-128), Steps(1)));
    }
}

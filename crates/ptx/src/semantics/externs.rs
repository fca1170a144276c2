//! The functions that a module may call without defining them.

/// OpenCL C's math functions reach the simulator as calls on doubles, under this prefix.
const MATH_PREFIX: &str = "clarith_math_";

pub enum Extern {
    /// The simulator prints nothing.
    Printf,
    FailedAssertion,
    /// A function of one operand ignores the second.
    Math(fn(f64, f64) -> f64),
}

pub fn named(name: &str) -> Option<Extern> {
    macro_rules! from_libm {
        ($($unary:ident)*; $($binary:ident)*) => {
            match name.strip_prefix(MATH_PREFIX)? {
                $(stringify!($unary) => Extern::Math(|x, _| libm::$unary(x)),)*
                $(stringify!($binary) => Extern::Math(libm::$binary),)*
                "ldexp" => Extern::Math(|x, exponent| libm::ldexp(x, exponent as i32)),
                // libm's `acosh` takes the magnitude of its operand.
                "acosh" => Extern::Math(|x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
                "ilogb" => Extern::Math(|x, _| libm::ilogb(x).into()),
                _ => return None,
            }
        };
    }
    Some(match name {
        "vprintf" | "printf" => Extern::Printf,
        "__assertfail" => Extern::FailedAssertion,
        _ => from_libm!(
            acos asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 lgamma log log10 log1p log2
            round sin sinh tan tanh tgamma;
            atan2 fmod hypot pow remainder
        ),
    })
}

//! The conditions under which a function computes its formula, as the flags of `check` state them: a modulus, bounds on
//! operands and results, Montgomery's form, and a tolerance.

use crate::curves::PointSpec;
use crate::expr::Condition;
use crate::ulp::Tolerance;
use crate::{IBig, Storage, Type};

#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Fixes `m`, and keeps the other operands below it, except exponents.
    pub modulus: Option<IBig>,
    /// Bounds the magnitude of the operands, in place of the modulus.
    pub inputs_below: Option<IBig>,
    /// Any result that is right modulo `m` passes.
    pub unreduced: bool,
    /// An unreduced result must be below this in magnitude.
    pub result_below: Option<IBig>,
    /// Operands and results, except exponents, are stored multiplied by 2^width, modulo `m`.
    pub montgomery: bool,
    /// The operands that the function is meant for.
    pub condition: Option<Condition>,
    /// The function also says whether the result wrapped.
    pub has_carry: bool,
    /// The function reads the fixed modulus, whether or not the formula does.
    pub reads_modulus: bool,
    pub storage: Storage,
    /// Set if the formula is an operation on points. The modulus is then the curve's prime.
    pub points: Option<PointSpec>,
    /// How far a float result may be from the formula's real value.
    pub tolerance: Option<Tolerance>,
    /// A shift by the width or more has no result, as in C++. OpenCL C wraps the count.
    pub has_undefined_shifts: bool,
    /// The library gives a big integer's division by zero a result. A user's function need not.
    pub has_undefined_division: bool,
}

/// Why a contract does not suit its formula, or contradicts itself.
#[derive(Debug, thiserror::Error)]
pub enum ContractError {
    #[error("--as must use at least one of the operands a to h and m")]
    NoOperands,
    #[error("no operand is below {0} {1}")]
    EmptyRange(&'static str, IBig),
    #[error("Montgomery arithmetic needs an odd --modulus")]
    EvenModulus,
    #[error("{0} needs a --modulus")]
    NeedsModulus(&'static str),
    #[error("--result-below is below the modulus, so some results cannot be given at all")]
    NoRoomForResults,
    #[error("--inputs-below is below the curve's prime, so most points cannot be given at all")]
    NoRoomForPoints,
    #[error("--modulus, --inputs-below, --unreduced, --montgomery and --exact are for integers")]
    NotIntegers,
    #[error("{0} is not a whole number of 64-bit limbs; use --limbs u32, or the next width")]
    PartLimb(Type),
    #[error("{0} needs --radix")]
    NeedsRadix(&'static str),
    #[error("a limb of {bits} bits does not fit in {word}; see --limbs")]
    LimbTooWide { bits: f64, word: Type },
    #[error("`carry` has no meaning with --radix or --curve; name a second result instead, as in 'r = …; s = …'")]
    CarryOfLimbs,
    #[error(
        "a side of `==` or `!=` can be m or more here, so say what is meant: `(x - y) % m == 0` for equal residues, \
         or --inputs-below without --modulus for equal numbers"
    )]
    AmbiguousEquality,
    #[error(
        "a tolerance is for floats, and for integers of up to 32 bits that are computed from floats; if the result is a float, say so, as in --type uint,r=float"
    )]
    ToleranceOfIntegers,
    #[error(
        "--ulps is for floats, and the result is an integer; pass --atol 0 to have it exact, or --atol 1 to let it be off by one"
    )]
    UlpsOfIntegers,
    #[error("`carry` has no meaning for floats")]
    CarryOfFloats,
    #[error(
        "`{0}` need not be correctly rounded, so this formula has no one right result; say what error is allowed with --ulps, --atol or --rtol"
    )]
    InexactStep(&'static str),
    #[error("the language sets no bound on the error of `{0}`; say what is allowed with --ulps, --atol or --rtol")]
    Unbounded(&'static str),
    #[error("{}", .0.message)]
    NotReal(clarith_text::SourceError),
}

impl Contract {
    /// Whether operands may be at or above the modulus.
    pub fn has_unreduced_operands(&self) -> bool {
        self.inputs_below.is_some() || self.storage.slack.is_some()
    }
}

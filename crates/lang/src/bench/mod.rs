//! What the kernels that benchmarks time must do, in any language.

pub mod kernels;

use clarith_arith::curves::{Curve, PointOperation};
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{IBig, Name, Type};

/// The kernel takes its inputs, any table that all work-items share, its results and a `uint` number of rounds.
pub const KERNEL: &str = "clarith_bench";

/// The independent sums in the kernel that measures the multiply peak: enough to hide the multiplier's latency.
pub const PEAK_SUMS: u64 = 8;
pub const PEAK_UNROLLED: u64 = 8;
pub const PEAK_MULTIPLIER: u64 = 0x9e37_79b9;

/// How many points the sum in [`Application::PointAdd`] takes in before it starts over, as in `point_add.h`.
pub const POINT_TERMS: usize = 16;

/// The window of the generator's table in [`Application::PublicKey`].
pub const TABLE_BITS: usize = 8;

/// A loop in which each result becomes the next `a`, so that operands stay in registers.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    pub feedback: Feedback,
    /// Rounds in each turn of the loop.
    pub unrolled: u64,
}

/// How a chain makes its next `a` from a result. The halves of a wide result are first xored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feedback {
    Result,
    /// The result xor a counter, for operations whose results alone would shrink or repeat.
    WithCounter,
    /// The same, and its low limb is also xored into this divisor, so that no work on the divisor can be hoisted.
    WithCounterAndDivisor(Name),
}

/// What a chain's counter advances by: the fraction of the golden ratio, repeated to fill the type.
pub fn stride(ty: Type) -> IBig {
    let words = [0x9e3779b97f4a7c15_u64, 0xf39cc0605cedc834, 0x1082276bf3a27251, 0xf86c6a11d0c18e95];
    words.into_iter().cycle().take(ty.bits().div_ceil(64)).fold(IBig::ZERO, |stride, word| (stride << 64) + word)
}

/// The inner loop of a real application, which is timed as a whole.
#[derive(Clone, Copy)]
pub enum Application {
    Butterfly,
    PointAdd(&'static Curve),
    PointMul(&'static Curve),
    PublicKey(&'static Curve),
}

impl Application {
    /// `None` for an operation that is timed by itself.
    pub fn of(operation: Operation) -> Option<Self> {
        match (operation.curve, operation.family) {
            (Some(curve), Family::Point(PointOperation::Add)) => Some(Self::PointAdd(curve)),
            (Some(curve), Family::Point(PointOperation::Multiply)) => Some(Self::PointMul(curve)),
            (Some(curve), _) => Some(Self::PublicKey(curve)),
            (None, _) => operation.needs_field().then_some(Self::Butterfly),
        }
    }

    fn curve(self) -> Option<&'static Curve> {
        match self {
            Self::Butterfly => None,
            Self::PointAdd(curve) | Self::PointMul(curve) | Self::PublicKey(curve) => Some(curve),
        }
    }

    /// Enough rounds to hide the conversions before and after them.
    pub fn least_rounds(self) -> u64 {
        match self {
            Self::Butterfly => 1024,
            Self::PointAdd(_) => 256,
            Self::PointMul(_) | Self::PublicKey(_) => 1,
        }
    }

    /// How many numbers each work-item stores.
    pub fn results(self) -> usize {
        match self {
            Self::Butterfly | Self::PublicKey(_) => 2,
            Self::PointAdd(_) | Self::PointMul(_) => 4,
        }
    }
}

//! The ways in which a device, or the build options, let float results depart from IEEE 754.

use crate::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath {
    /// A subnormal `float` may become zero. The next two fields say the same of `half` and `double`.
    pub flushes: bool,
    pub flushes_halves: bool,
    pub flushes_doubles: bool,
    pub ignores_zero_sign: bool,
    /// NaN and infinity may be assumed never to occur.
    pub assumes_finite: bool,
    pub relaxation: Relaxation,
    /// A driver may convert halves to `float` for an operation, which rounds an `fma` twice.
    pub computes_halves_in_float: bool,
    /// The embedded profile's bounds hold.
    pub is_embedded: bool,
    /// A `float` quotient or square root must be correctly rounded. This is the one field that tightens the rules.
    pub rounds_division: bool,
    /// nvcc's `-prec-div=false` and `-prec-sqrt=false`.
    pub approximates_division: bool,
    pub approximates_roots: bool,
}

/// What `-cl-unsafe-math-optimizations` or `--use_fast_math` does to the bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relaxation {
    #[default]
    None,
    /// The specification has a table of looser bounds for `float`.
    Bounded,
    /// No bounds are left, as before OpenCL 2.0.
    Unbounded,
}

impl FastMath {
    pub fn relaxes(self) -> bool {
        self.relaxation != Relaxation::None
    }

    /// The specification gives relaxed bounds only for `float`, and only from OpenCL 2.0 on.
    pub fn lifts_bounds_of(self, ty: Type) -> bool {
        self.relaxation == Relaxation::Unbounded || (self.relaxation == Relaxation::Bounded && ty != Type::Float)
    }

    pub fn flushes_in(self, ty: Type) -> bool {
        match ty {
            Type::Half => self.flushes_halves,
            // A bfloat16 is mostly computed as a float, whose subnormals it shares.
            Type::Float | Type::Bf16 => self.flushes,
            Type::Double => self.flushes_doubles,
            _ => false,
        }
    }

    pub fn flushing(self) -> Self {
        Self { flushes: true, flushes_halves: true, flushes_doubles: true, ..self }
    }

    /// Whether an `fma` of floats is IEEE's in every case.
    pub fn keeps_fma_exact(self) -> bool {
        !(self.flushes || self.ignores_zero_sign || self.assumes_finite)
    }
}

//! How large an error a result may have. Each language states its own bounds, and passes them in as [`ErrorBounds`].

use std::fmt::Debug;
use std::sync::Arc;

use crate::float::Operands;
use crate::ops::Operation;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// Correctly rounded.
    Nearest,
    /// Correctly rounded, or else this value.
    NearestOr(f64),
    Ulps(f64),
    /// At most so many floats away from the correctly rounded result, which is how CUDA counts ulps.
    FromNearest(u64),
    Absolute(f64),
    /// Within `ulps`, or else close as NumPy's `isclose` has it.
    Close {
        absolute: f64,
        relative: f64,
        ulps: f64,
    },
    /// The error is measured, and only the edge cases are judged.
    OnlyEdges,
    /// Nothing is judged.
    None,
}

impl Bound {
    pub fn judges_errors(self) -> bool {
        !matches!(self, Self::OnlyEdges | Self::None)
    }
}

/// What a language's specification allows the result of one operation to be.
pub trait ErrorBound: Debug + Send + Sync {
    fn at(&self, operands: &Operands) -> Bound;
}

/// A language's bound for each operation on floats.
pub type ErrorBounds = fn(Operation) -> Arc<dyn ErrorBound>;

/// Bounds for this crate's own tests, which know no language.
#[cfg(test)]
pub(crate) fn correctly_rounded(_: Operation) -> Arc<dyn ErrorBound> {
    #[derive(Debug)]
    struct Nearest;
    impl ErrorBound for Nearest {
        fn at(&self, _: &Operands) -> Bound {
            Bound::Nearest
        }
    }
    Arc::new(Nearest)
}

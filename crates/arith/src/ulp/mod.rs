//! Judges a device's float results by their error in ulps (units in the last place).
//!
//! A result is compared with the true value of a built-in function, or of a user's formula. A quick reference in
//! doubles, with a known uncertainty, decides nearly every result. The exact reference is far slower. It decides the
//! results that are too near their bound, and confirms those that the quick one calls wrong.

mod bound;
pub mod cubic_fit;
mod exceptions;
mod formula;
mod measuring;
mod oracle;
mod stats;
#[cfg(test)]
mod tests;
mod tolerance;

#[cfg(test)]
pub(crate) use bound::correctly_rounded;
pub use bound::{Bound, ErrorBound, ErrorBounds};
pub use oracle::{UlpChecker, UlpOracle};
pub use stats::{Distance, ErrorStats, OperandRange, RUN_BITS, UlpMeasurement};
pub use tolerance::Tolerance;

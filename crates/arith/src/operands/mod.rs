//! Operands for testing a function against its spec. [`Generator`] gives three kinds:
//!
//! - *Edge* values, such as 0, -1 and the modulus less 1, in every combination.
//! - *Hard* operands, which are random but built to reach a case that chance would not: a carry through many limbs,
//!   a result just below the modulus, or a float that is hard to round. Most of this module makes these.
//! - *Uniform* operands, for the faults that nobody foresaw.
//!
//! Most hard operands are made backwards: a result or an intermediate value is chosen, and an operand is solved for.
//! A solution may be wrong without harm, since the oracle works out the right result of whatever was drawn.
//!
//! A seed must always give the same operands, so the order of the random draws is part of the behaviour.

mod cancellation;
mod conditions;
mod congruences;
mod curve_moves;
mod decisions;
mod determinants;
mod dividends;
mod divsteps;
mod edges;
mod equations;
mod exact_sums;
mod factors;
mod float_patterns;
mod floats;
mod fma;
mod generator;
mod halfway;
mod intermediates;
mod inverse_values;
mod jumps;
mod midpoints;
mod modular_results;
mod observed_jumps;
mod patterns;
mod points;
mod polynomials;
mod pythagorean;
mod random;
mod reciprocals;
mod reduction_rows;
mod reductions;
mod remainders;
mod small_coordinates;
mod strategies;
mod substitution;
#[cfg(test)]
mod tests;
mod ties;
mod uniform;
mod unreduced;
mod variety;
mod worst_cases;

pub use float_patterns::special_values;
#[cfg(test)]
pub(crate) use fma::hard_fma;
pub use generator::Generator;
pub use intermediates::Intermediates;
pub use midpoints::MidpointSearch;
pub use observed_jumps::JumpObserver;
pub use random::Random;
pub use variety::{has_unsolved_equation, operand_with_too_few_values};

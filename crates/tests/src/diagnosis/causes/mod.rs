//! The known patterns of failure, such as a lost carry or a flushed subnormal.
//!
//! Each is a [`Cause`]: a name, a sentence for the user, and a test of whether it explains one wrong
//! result. To add one, add an entry to the list in `integers.rs`, `floats.rs` or `points.rs`, or in
//! `general.rs` if it can happen to any type. Nothing else needs to change. Each list runs from the most
//! specific cause to the least, and the earlier one wins where two explain the same results.
//!
//! Those lists go by the results alone. What happens inside a function of floats is never guessed: `traced` has that.

mod call;
mod cause;
mod conversions;
mod floats;
mod general;
mod integers;
mod points;
mod traced;

use clarith_arith::Spec;

pub use call::{CallContext, FailedCall};
pub use cause::{Cause, Specificity};
pub use general::{guard_violated, unknown, unreduced};
pub use traced::TracedCauses;

/// The causes that could explain the `failed` calls, which themselves suggest some.
pub fn candidates(spec: &Spec, failed: &[&FailedCall]) -> Vec<Cause> {
    let of_type = match spec.contract.points {
        Some(_) => points::causes(failed),
        None if spec.has_floats() => [conversions::causes(spec), floats::causes(failed)].concat(),
        None => integers::causes(spec, failed),
    };
    let mut distinct = Vec::new();
    for cause in general::causes(failed).into_iter().chain(of_type) {
        if !distinct.contains(&cause) {
            distinct.push(cause);
        }
    }
    distinct
}

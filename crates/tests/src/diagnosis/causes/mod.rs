//! The known patterns of failure, such as a lost carry or a flushed subnormal.
//!
//! Each is a [`Cause`]: a name, a sentence for the user, and a test of whether it explains one wrong
//! result. To add one, add an entry to the list in `integers.rs`, `floats.rs`, `conversions.rs` or `points.rs`, or in
//! `general.rs` if it can happen to any type. Make it with `Cause::systematic` if the fault must show wherever it can, and
//! else with `Cause::new`. Where two explain the same results the earlier wins, and the general list comes first. So
//! give one that only describes a result `Specificity::Vague`.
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
    for cause in general::causes(spec, failed).into_iter().chain(of_type) {
        if !distinct.contains(&cause) {
            distinct.push(cause);
        }
    }
    distinct
}

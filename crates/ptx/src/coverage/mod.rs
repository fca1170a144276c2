//! What there is to reach inside a function, and what a run did reach.
//!
//! A dropped carry is an addition that wraps where nobody looks, so the code has no branch for it. Coverage of branches
//! would miss it. Here every addition, subtraction, comparison and condition that depends on an operand is a *probe*,
//! once for each call that leads to it and for each turn of a short loop. A probe has a few [`Outcomes`].
//!
//! `analysis` finds the probes by abstract interpretation, and shows which outcomes are impossible. An [`Observer`] then
//! watches runs of the simulator, and reports each probe's outcome in each lane.

mod analysis;
mod bounds;
mod gates;
mod kind;
mod observer;
mod outcomes;
mod probes;
mod reading;
mod state;
mod transfer;

pub use analysis::{NotAnalysed, Parameter};
pub use kind::ProbeKind;
pub use observer::{Observer, Recorder};
pub use outcomes::{Goal, Outcomes, Reading};
pub use probes::{Probe, Probes};

//! Fuzzes a compiler with random programs whose right results the host knows.
//!
//! A campaign is a series of rounds, and a round compiles many programs as one kernel (`round`). A
//! program that goes wrong is isolated from the others, shrunk, and put through the experiments of
//! [`crate::diagnosis`] (`investigate`, and in CUDA `stages`). It then becomes a case of the report (`describe`). Later rounds
//! avoid the faults that are known by then, so that their time goes to new ones (`known_faults`).

mod campaign;
mod describe;
mod failure;
mod investigate;
mod known_faults;
mod passes;
mod round;
mod stages;
#[cfg(test)]
mod tests;

pub use campaign::Campaign;
pub(crate) use known_faults::{FoundFault, KnownFaults};
pub(crate) use round::RoundResult;

//! Running a call on many operands: the one way in which the calculator, sweeps and `check` reach a device.
//!
//! A [`Subject`] is the call under test, with its spec. A [`Variant`] is one way to surround that call, such as with
//! vectors of four or with a literal operand. The two make a [`TestCall`], which also knows the right results.
//! A [`Harness`] is a program that holds one test call or many, and launches them. The `lang` crate writes its text.
//! A [`Simulation`] runs one on the simulator in this process, where each of its steps can be watched.

pub mod fuzz_kernel;
mod launch;
pub(crate) mod library;
mod literals;
mod program;
mod residuals;
mod shape;
mod simulation;
mod subject;
mod test_call;

pub use clarith_lang::call::CallText;
pub use clarith_lang::harness::{
    Author, GuardViolation, InitialValue, KERNEL, MAX_INVOCATIONS, Parameter, Substitution, UNWRITTEN,
};
pub use launch::{HarnessLaunch, HarnessOutput};
pub use library::ModulusError;
pub use program::Harness;
pub use residuals::ResidualKernel;
pub use shape::{GROUP_SIZE, Shape, Variant};
pub use simulation::{NotSimulated, SimulatedLaunch, Simulation, StepCounter};
pub use subject::Subject;
pub use test_call::{BatchResults, CallResult, TestCall};

//! Explains a failure: how the results are wrong, the simplest example, and who is at fault.
//!
//! A failure of a sweep or a check goes through four steps, which `sweeps` calls in order.
//!
//! 1. `grouping` sorts the wrong results by the known patterns of failure, which are in `causes`.
//! 2. `reduced_failure` finds the simplest kernel, operands and launch that still show each pattern.
//! 3. `experiments` runs the first of those examples again: without optimisation, on other devices,
//!    and in Oclgrind.
//! 4. `verdict` says who is at fault, as far as the experiments show it.
//!
//! `suites` does the same for a suite's case, where it can tell the operation. Otherwise `whole_kernel` asks
//! the simulator, and `miscompile` shrinks the PTX. Fuzzing uses the same
//! shrinker, experiments and verdicts. All reach devices through the trait [`Rerunner`], so that tests
//! can put a closure in a device's place.

mod accuracy;
mod causes;
mod example;
mod experiments;
mod grouping;
mod miscompile;
mod other_flags;
mod reduced_failure;
mod rerunner;
mod shrink;
mod simpler_operands;
mod suites;
mod sweeps;
#[cfg(test)]
mod tests;
mod verdict;
mod whole_kernel;

pub use accuracy::accuracy;
pub use experiments::{Experiments, Origin, Recurrence, RerunOutcome, smallest_failing_group};
pub use rerunner::{Conditions, DeviceRerunner, NoReruns, Rerunner, RunError};
pub use shrink::{Pass, shrink};
pub use suites::{SuiteFailure, of_suite_case};
pub use sweeps::of_sweep_case;

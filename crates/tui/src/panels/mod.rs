//! The screens. To add one, write its file and name it in [`all`].

mod benchmarks;
mod calculator;
mod devices;
mod failures;
mod fuzzing;
mod suites;

use crate::view::AnyView;

/// The index of the panel of suites.
pub const FIRST_SHOWN: usize = 1;

/// In the order of their number keys.
pub fn all() -> Vec<Box<dyn AnyView>> {
    vec![
        Box::new(devices::Devices::default()),
        Box::new(suites::Suites::default()),
        Box::new(failures::Failures::default()),
        Box::new(calculator::Calculator::default()),
        Box::new(benchmarks::Benchmarks::default()),
        Box::new(fuzzing::Fuzzing::default()),
    ]
}

//! Running a call on many operands: the one way in which the calculator, sweeps and `check`
//! reach a device.
//!
//! A [`Subject`] is a call and what it is claimed to compute. A [`Variant`] is one kernel around
//! it, the two make a [`TestCall`], and a [`Harness`] is a program that holds one test call or many.

mod body;
mod call;
mod canonical;
mod feeding;
pub mod fuzz_kernel;
mod guards;
mod kernel;
mod launch;
pub(crate) mod library;
mod literals;
mod screen;
mod shape;
mod start;
mod subject;
mod test_call;

pub use call::Call;
pub use guards::GuardViolation;
pub use kernel::{KERNEL, MAX_TEST_CALLS, Parameter};
pub use launch::{GROUP_SIZE, HarnessLaunch, HarnessOutput};
pub use library::ModulusError;
pub use screen::Screen;
pub use shape::{Shape, Variant};
pub use start::Start;
pub use subject::{Author, Subject, Substitution};
pub use test_call::{CallResult, Results, TestCall};

use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::device::Device;
use clarith_core::emulation::{self, EmulationError, Warning};
use clarith_core::program::Program;
use clarith_core::{includes, kernels};

/// What outputs hold before a kernel runs.
pub const UNWRITTEN: u8 = 0xa5;

#[derive(Clone)]
pub struct Harness {
    pub test_calls: Vec<TestCall>,
    pub program: Program,
    pub emulated_statements: usize,
    parameters: Vec<Parameter>,
    /// Before any emulation.
    source: String,
}

impl Harness {
    /// The test calls must share their prelude and build options.
    pub fn new(test_calls: Vec<TestCall>, settings: &BuildSettings, device: &Device) -> Result<Self, EmulationError> {
        let (kernel, parameters) = kernel::write(&test_calls);
        Self::around(&kernel, parameters, test_calls, settings, device)
    }

    fn around(
        kernel: &str,
        parameters: Vec<Parameter>,
        test_calls: Vec<TestCall>,
        settings: &BuildSettings,
        device: &Device,
    ) -> Result<Self, EmulationError> {
        let subject = &test_calls[0].subject;
        let prelude = match subject.author {
            Author::User => subject.prelude.to_string(),
            _ => kernels::inlined_with_lines(&subject.prelude, "harness"),
        };
        let source = prelude + &includes::line_marker(1, "harness") + kernel;

        let options = test_calls[0].own_options().then(&subject.include_path.around(&settings.options));
        // The device's own operators hold no PTX to emulate.
        let backend = if subject.author == Author::Driver { Backend::Auto } else { settings.backend };
        let prepared = backend.prepare(source.clone(), &options, device)?;
        Ok(Self {
            test_calls,
            program: prepared.program,
            emulated_statements: prepared.emulated_statements,
            parameters,
            source,
        })
    }

    pub fn uses_big_integers(&self, device: &Device) -> bool {
        clarith_core::backend::uses_big_integers(&self.source, self.program.options(), device)
    }

    /// Doubts about the inline PTX that the call may come to run. They are advice, and real PTX
    /// runs without them where there is no preprocessor.
    pub fn ptx_warnings(&self, device: &Device) -> Vec<Warning> {
        emulation::warnings(&self.source, KERNEL, self.program.options(), device).unwrap_or_default()
    }
}

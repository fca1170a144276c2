//! The program that holds some test calls: their source, then the kernel around them.

use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::device::Device;
use clarith_core::emulation::{self, EmulationError, Warning};
use clarith_core::kernels;
use clarith_core::program::Program;
use clarith_lang::opencl;

use super::{Author, KERNEL, Parameter, TestCall};

#[derive(Clone)]
pub struct Harness {
    pub test_calls: Vec<TestCall>,
    pub program: Program,
    pub emulated_statements: usize,
    pub(super) parameters: Vec<Parameter>,
    /// Before any emulation.
    source: String,
}

impl Harness {
    /// The test calls must share their prelude and build options.
    pub fn new(test_calls: Vec<TestCall>, settings: &BuildSettings, device: &Device) -> Result<Self, EmulationError> {
        let (kernel, parameters) =
            opencl::harness::kernel(&Vec::from_iter(test_calls.iter().map(TestCall::invocation)));
        Self::around(&kernel, parameters, test_calls, settings, device)
    }

    /// The same with a `kernel` of the caller's own.
    pub(super) fn around(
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
        let source = prelude + opencl::harness::LINE_MARKER + kernel;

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

//! Running a call on many operands: the one way in which the calculator, sweeps and `check`
//! reach a device.
//!
//! A [`Subject`] is a call and what it is claimed to compute. A [`Variant`] is one kernel around
//! it, the two make a [`Probe`], and a [`Harness`] is a program that holds one probe or many.

mod body;
mod call;
mod canonical;
mod feeding;
mod guards;
mod kernel;
mod launch;
pub(crate) mod library;
mod literals;
mod probe;
mod screen;
mod shape;
mod start;
mod subject;

pub use call::Call;
pub use guards::Trespass;
pub use kernel::{KERNEL, MAX_PROBES, Parameter};
pub use launch::{GROUP_SIZE, Ran, Sending};
pub use library::UnfitModulus;
pub use probe::{Probe, Reading, Results};
pub use screen::Screen;
pub use shape::{Shape, Variant};
pub use start::Start;
pub use subject::{Author, Subject, Substitution};

use crate::backend::{Backend, BuildSettings};
use crate::device::Device;
use crate::emulation::{self, EmulationError, Warning};
use crate::program::Program;
use crate::{includes, kernels};

/// What outputs hold before a kernel runs.
pub const UNWRITTEN: u8 = 0xa5;

#[derive(Clone)]
pub struct Harness {
    pub probes: Vec<Probe>,
    pub program: Program,
    pub emulated_statements: usize,
    parameters: Vec<Parameter>,
    /// Before any emulation.
    source: String,
}

impl Harness {
    /// The probes must share their prelude and build options.
    pub fn new(probes: Vec<Probe>, settings: &BuildSettings, device: &Device) -> Result<Self, EmulationError> {
        let (kernel, parameters) = kernel::write(&probes);
        Self::around(&kernel, parameters, probes, settings, device)
    }

    fn around(
        kernel: &str,
        parameters: Vec<Parameter>,
        probes: Vec<Probe>,
        settings: &BuildSettings,
        device: &Device,
    ) -> Result<Self, EmulationError> {
        let subject = &probes[0].subject;
        let prelude = match subject.author {
            Author::User => subject.prelude.to_string(),
            _ => kernels::inlined_with_lines(&subject.prelude, "harness"),
        };
        let source = prelude + &includes::line_marker(1, "harness") + kernel;

        let options = format!("{} {}", probes[0].own_options(), subject.include_path.around(&settings.options));
        // The device's own operators hold no PTX to emulate.
        let backend = if subject.author == Author::Driver { Backend::Auto } else { settings.backend };
        let prepared = backend.prepare(source.clone(), &options, device)?;
        Ok(Self {
            probes,
            program: prepared.program,
            emulated_statements: prepared.emulated_statements,
            parameters,
            source,
        })
    }

    pub fn uses_big_integers(&self, device: &Device) -> bool {
        includes::uses_big_integers(&self.source, self.program.options(), device)
    }

    /// Doubts about the inline PTX that the call may come to run. They are advice, and real PTX
    /// runs without them where there is no preprocessor.
    pub fn ptx_warnings(&self, device: &Device) -> Vec<Warning> {
        emulation::warnings(&self.source, KERNEL, self.program.options(), device).unwrap_or_default()
    }
}

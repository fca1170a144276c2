//! Running a call on many operands: the one way in which the calculator, sweeps and `check`
//! reach a device.
//!
//! A [`Subject`] is a call and the formula that it should compute. A [`Variant`] is one kernel
//! around it, the two make a [`Probe`], and a [`Harness`] is a program that holds many probes.

mod probe;
mod shape;
mod source;
mod subject;

use std::time::Duration;

pub use probe::{Probe, Reading};
pub use shape::{Shape, Variant};
pub use subject::{Author, Form, Subject};

use crate::backend::{Backend, BuildSettings};
use crate::device::Device;
use crate::emulation::EmulationError;
use crate::includes;
use crate::ops::{Operands, Slot};
use crate::program::Program;
use crate::value::Value;
use crate::worker::protocol::{Argument, Launch, Launched};
use crate::worker::{Fault, Session};

/// What outputs hold before a kernel runs.
pub const UNWRITTEN: u8 = 0xa5;

/// PoCL compiles a kernel again for each size of group, so there is one.
const GROUP_SIZE: u64 = 64;

const RESULTS: usize = 4;
const CARRIES: usize = 5;

pub struct Harness {
    pub probes: Vec<Probe>,
    pub program: Program,
    pub emulated_statements: usize,
}

pub struct Batch {
    /// One for each tuple of operands.
    pub readings: Vec<Reading>,
    /// The device's own time.
    pub seconds: f64,
}

/// Consecutive pairs of 16-bit operands for a counted probe, the first operand in the low half.
pub struct Pairs {
    pub first: u32,
    pub count: usize,
    /// A bit for each pair that must not be computed.
    pub skipped: Vec<u8>,
    /// The pair that is computed in place of those.
    pub spare: u32,
}

impl Probe {
    /// Everything that the compiler is told besides the back end.
    pub fn build_options(&self, settings: &BuildSettings, device: &Device) -> String {
        let language = self.subject.language_option(device).unwrap_or_default();
        let optimisation = if self.variant.shape == Shape::Unoptimised { "-cl-opt-disable" } else { "" };
        let options = [language, optimisation, &self.subject.options, &settings.options];
        Vec::from_iter(options.into_iter().map(str::trim).filter(|it| !it.is_empty())).join(" ")
    }
}

impl Harness {
    /// The probes must share their prelude and build options.
    pub fn new(probes: Vec<Probe>, settings: &BuildSettings, device: &Device) -> Result<Self, EmulationError> {
        let first = &probes[0];
        let mut source = match first.subject.author {
            Author::User => first.subject.prelude.clone(),
            _ => includes::inline_library(&first.subject.prelude, "harness"),
        };
        source += &includes::line_marker(1, "harness");
        source += &source::switching_kernel(&probes);
        // The device's own operators hold no PTX to emulate.
        let backend = if first.subject.author == Author::Driver { Backend::Auto } else { settings.backend };
        let prepared = backend.prepare(source, &first.build_options(settings, device), device)?;
        Ok(Self { probes, program: prepared.program, emulated_statements: prepared.emulated_statements })
    }

    /// Builds the program and launches it on nothing, since some drivers compile only then.
    pub fn warm_up(&self, session: &mut Session) -> Result<(), Fault> {
        let limit = session.pool().limits.build;
        self.run(session, 0, &[], limit).map(drop)
    }

    /// Runs one probe. Tuples that share a work-item must agree in their scalar operands.
    pub fn run(
        &self,
        session: &mut Session,
        index: usize,
        tuples: &[Operands],
        limit: Duration,
    ) -> Result<Batch, Fault> {
        let probe = &self.probes[index];
        let padded = tuples.len().next_multiple_of(probe.tuples_per_item());
        let inputs = probe.inputs();
        let buffers = Slot::ALL.map(|slot| {
            let size = inputs.iter().find(|(input, _)| *input == slot).map_or(0, |(_, ty)| ty.bytes());
            let mut bytes = Vec::with_capacity(padded * size);
            for tuple in tuples.iter().chain(tuples.last().into_iter().cycle()).take(padded) {
                bytes.extend_from_slice(&tuple[slot].as_le_bytes()[..size]);
            }
            bytes
        });
        let launched = self.launch(session, index, buffers, padded, [0, 0], limit)?;
        let (ty, checks_carry) = (probe.subject.result_type(), probe.subject.checks_carry());
        let reading = |at: usize| Reading {
            value: Value::from_bytes(ty, &launched.returned[RESULTS][at * ty.bytes()..]),
            carry: checks_carry.then(|| launched.returned[CARRIES][4 * at..][..4] != [0; 4]),
        };
        Ok(Batch { readings: (0..tuples.len()).map(reading).collect(), seconds: launched.seconds.iter().sum() })
    }

    /// Runs a counted probe, and returns its results as bytes.
    pub fn run_pairs(
        &self,
        session: &mut Session,
        index: usize,
        pairs: Pairs,
        limit: Duration,
    ) -> Result<Vec<u8>, Fault> {
        let buffers = [pairs.skipped, Vec::new(), Vec::new(), Vec::new()];
        let mut launched = self.launch(session, index, buffers, pairs.count, [pairs.first, pairs.spare], limit)?;
        Ok(launched.returned.swap_remove(RESULTS).into_vec())
    }

    fn launch(
        &self,
        session: &mut Session,
        index: usize,
        inputs: [Vec<u8>; 4],
        tuples: usize,
        counting: [u32; 2],
        limit: Duration,
    ) -> Result<Launched, Fault> {
        let probe = &self.probes[index];
        let items = tuples / probe.tuples_per_item();
        let sizes =
            [tuples * probe.subject.result_type().bytes(), if probe.subject.checks_carry() { 4 * tuples } else { 0 }];
        // OpenCL has no empty buffer.
        let inputs = inputs.map(|bytes| Argument::input(if bytes.is_empty() { vec![0] } else { bytes }));
        let outputs = sizes.map(|size| Argument::output(size.max(1), UNWRITTEN));
        let numbers = [index as u32, items as u32, probe.variant.rounds, counting[0], counting[1]].map(Argument::uint);
        let arguments = inputs.into_iter().chain(outputs).chain(numbers).collect();
        let group = GROUP_SIZE.min(session.device().max_work_group_size);
        let launch = Launch::linear(source::KERNEL, arguments, items.max(1) as u64, group);
        let launched = session.launch_within(&self.program, launch, limit)?;
        let is_whole = |(at, size): (usize, usize)| launched.returned.get(at).is_some_and(|bytes| bytes.len() >= size);
        match [RESULTS, CARRIES].into_iter().zip(sizes).all(is_whole) {
            true => Ok(launched),
            false => Err(Fault::garbled()),
        }
    }
}

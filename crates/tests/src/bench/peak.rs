//! What the device can do at best, which every rate is set against.

use clarith_arith::operands::Random;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::DeviceKind;
use clarith_core::kernels;
use clarith_core::program::Program;
use clarith_core::worker::Session;
use clarith_lang::Language;
use clarith_lang::bench::kernels::{copy_peak, multiply_peak};
use clarith_lang::bench::{PEAK_MULTIPLIER, PEAK_SUMS, PEAK_UNROLLED};
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

use super::timing::{TimedKernel, time};
use super::{BenchError, Workload, per_second};

const TUPLES: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    pub device: DeviceLabel,
    /// Of 32 by 32 bits, each added to a 64-bit sum.
    pub multiplies_per_second: f64,
    /// Bytes read and bytes written.
    pub copy_bytes_per_second: f64,
}

impl Peaks {
    pub fn measure(session: &mut Session) -> Result<Self, BenchError> {
        let (multiplies_per_second, copy_bytes_per_second) = (multiply(session)?, copy(session)?);
        Ok(Self { device: session.device().label.clone(), multiplies_per_second, copy_bytes_per_second })
    }

    /// `multiply peak 8240 G/s, copy peak 2950 GB/s`.
    pub fn summary(&self) -> String {
        let (multiply, copy) =
            (per_second(self.multiplies_per_second, ""), per_second(self.copy_bytes_per_second, "B"));
        format!("multiply peak {multiply}, copy peak {copy}")
    }
}

fn job(source: String, workload: Workload, element_bytes: usize) -> TimedKernel {
    let mut input = vec![0; TUPLES * element_bytes];
    Random::new(0, "peak").fill(&mut input);
    TimedKernel {
        program: Program::from_source(kernels::inlined(&source), BuildOptions::default()),
        workload,
        inputs: vec![input],
        shared: Vec::new(),
        tuples: TUPLES,
        result_bytes: element_bytes,
        tuples_per_item: 1,
        unrolled: 1,
        gpu_group: TimedKernel::USUAL_GPU_GROUP,
    }
}

fn multiply(session: &mut Session) -> Result<f64, BenchError> {
    let has_vectors = session.device().language() == Language::OpenCl;
    let lanes = if has_vectors && session.device().kind == DeviceKind::Cpu { 8 } else { 1 };
    let source = multiply_peak(lanes, session.device().runs_ptx());
    let job = TimedKernel { tuples_per_item: lanes, unrolled: PEAK_UNROLLED, ..job(source, Workload::Chained, 8) };
    let is_right = |at: usize, rounds: u64, result: &[u8]| {
        let seed = u64::from_le_bytes(job.inputs[0].as_chunks().0[at]);
        let mut sums = Vec::from_iter((0..PEAK_SUMS).map(|k| seed.wrapping_add(k)));
        for k in (0..sums.len()).cycle().take((rounds * PEAK_SUMS) as usize) {
            sums[k] = sums[k].wrapping_add((sums[(k + 1) % sums.len()] & 0xffff_ffff) * PEAK_MULTIPLIER);
        }
        sums.iter().fold(0, |total, sum| total ^ sum).to_le_bytes() == result
    };
    let timing = time(session, &job, is_right)?;
    timing.verified.then_some(timing.steps_per_second * PEAK_SUMS as f64).ok_or(BenchError::WrongPeak("multiply"))
}

fn copy(session: &mut Session) -> Result<f64, BenchError> {
    const BYTES: usize = 16;
    let job = job(copy_peak(), Workload::Streaming, BYTES);
    let timing = time(session, &job, |at, _, result| job.inputs[0][at * BYTES..].starts_with(result))?;
    timing.verified.then_some(timing.steps_per_second * 2.0 * BYTES as f64).ok_or(BenchError::WrongPeak("copy"))
}

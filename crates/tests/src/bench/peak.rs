//! What the device can do at best, which every rate is set against.

use clarith_arith::operands::Random;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::DeviceKind;
use clarith_core::program::Program;
use clarith_core::worker::Session;
use clarith_text::DeviceLabel;
use serde::{Deserialize, Serialize};

use super::timing::{Job, KERNEL, time};
use super::{BenchError, Workload, per_second};

const TUPLES: usize = 64;

/// Enough independent sums to hide the multiplier's latency.
const SUMS: u64 = 8;
const UNROLLED: u64 = 8;
const MULTIPLIER: u64 = 0x9e37_79b9;

const PLAIN: &str = "#define MULTIPLY_ADD(sum, x) sum += (x & 0xffffffffUL) * (ulong)MULTIPLIER";

/// NVIDIA's assembler splits the plain form into a product and two additions.
const FUSED: &str = r#"#define MULTIPLY_ADD(sum, x) \
    uint low = sum, high = sum >> 32; \
    __asm__("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 %1, %2, %3, %1;" \
            : "+&r"(low), "+r"(high) : "r"((uint)x), "r"(MULTIPLIER)); \
    sum = upsample(high, low)"#;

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

fn job(source: String, workload: Workload, element_bytes: usize) -> Job {
    let mut input = vec![0; TUPLES * element_bytes];
    Random::new(0, "peak").fill(&mut input);
    Job {
        program: Program::from_source(source, BuildOptions::default()),
        workload,
        inputs: vec![input],
        shared: Vec::new(),
        tuples: TUPLES,
        result_bytes: element_bytes,
        tuples_per_item: 1,
        unrolled: 1,
        gpu_group: Job::USUAL_GPU_GROUP,
    }
}

fn multiply(session: &mut Session) -> Result<f64, BenchError> {
    let (ty, lanes) = if session.device().kind == DeviceKind::Cpu { ("ulong8", 8) } else { ("ulong", 1) };
    let multiply_add = if session.device().runs_ptx() { FUSED } else { PLAIN };
    let source = format!(
        "#define MULTIPLIER {MULTIPLIER}u
{multiply_add}
kernel void {KERNEL}(global const {ty} *seeds, global {ty} *results, uint rounds) {{
    {ty} sums[{SUMS}], total = 0;
    _Pragma(\"unroll\") for (uint k = 0; k < {SUMS}; k++) sums[k] = seeds[get_global_id(0)] + k;
    for (uint round = 0; round < rounds; round += {UNROLLED}) {{
        _Pragma(\"unroll\") for (uint k = 0; k < {SUMS} * {UNROLLED}; k++) {{
            MULTIPLY_ADD(sums[k % {SUMS}], sums[(k + 1) % {SUMS}]);
        }}
    }}
    _Pragma(\"unroll\") for (uint k = 0; k < {SUMS}; k++) total ^= sums[k];
    results[get_global_id(0)] = total;
}}"
    );
    let job = Job { tuples_per_item: lanes, unrolled: UNROLLED, ..job(source, Workload::Chained, 8) };
    let is_right = |at: usize, rounds: u64, result: &[u8]| {
        let seed = u64::from_le_bytes(job.inputs[0].as_chunks().0[at]);
        let mut sums = Vec::from_iter((0..SUMS).map(|k| seed.wrapping_add(k)));
        for k in (0..sums.len()).cycle().take((rounds * SUMS) as usize) {
            sums[k] = sums[k].wrapping_add((sums[(k + 1) % sums.len()] & 0xffff_ffff) * MULTIPLIER);
        }
        sums.iter().fold(0, |total, sum| total ^ sum).to_le_bytes() == result
    };
    let timing = time(session, &job, is_right)?;
    timing.verified.then_some(timing.steps_per_second * SUMS as f64).ok_or(BenchError::WrongPeak("multiply"))
}

fn copy(session: &mut Session) -> Result<f64, BenchError> {
    const BYTES: usize = 16;
    let source = format!(
        "kernel void {KERNEL}(global const uint4 *from, global uint4 *to, uint rounds) {{
    to[get_global_id(0)] = from[get_global_id(0)];
}}"
    );
    let job = job(source, Workload::Streaming, BYTES);
    let timing = time(session, &job, |at, _, result| job.inputs[0][at * BYTES..].starts_with(result))?;
    timing.verified.then_some(timing.steps_per_second * 2.0 * BYTES as f64).ok_or(BenchError::WrongPeak("copy"))
}

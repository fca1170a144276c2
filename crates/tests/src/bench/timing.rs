//! Timing one kernel: the launch grows until it takes long enough to measure, and its results are then checked.

use clarith_core::device::{Device, DeviceKind};
use clarith_core::program::Program;
use clarith_core::worker::Session;
use clarith_core::worker::protocol::{Argument, Buffer, Launch, LaunchOutput};
pub use clarith_lang::bench::KERNEL;
use rayon::prelude::*;

use super::{BenchError, Workload};
use crate::harness::UNWRITTEN;

/// Long enough to hide the cost of starting a launch.
const LAUNCH_SECONDS: f64 = 0.025;
const WARM_UPS: usize = 2;
const TIMED_LAUNCHES: usize = 5;

/// The host has to repeat every round.
const MAX_ROUNDS: u64 = 1 << 14;
const CHECKED_BYTES: usize = 4 << 20;

pub struct TimedKernel {
    pub program: Program,
    pub workload: Workload,
    /// Each holds `tuples` elements, and is repeated to fill its buffer.
    pub inputs: Vec<Vec<u8>>,
    /// A table that all work-items read, unless it is empty.
    pub shared: Vec<u8>,
    pub tuples: usize,
    pub result_bytes: usize,
    pub tuples_per_item: u64,
    /// The number of rounds must be a multiple of this.
    pub unrolled: u64,
    pub gpu_group: u64,
}

pub struct Timing {
    /// A step is one round on one tuple.
    pub steps_per_second: f64,
    pub spread: f64,
    pub verified: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LaunchSize {
    groups: u64,
    rounds: u64,
}

impl LaunchSize {
    /// Up to `factor` times the work: first more work-items, and only then more rounds.
    fn grown(self, factor: u64, limit: Self) -> Self {
        let groups = (self.groups * factor).min(limit.groups);
        let rounds = self.rounds * (factor * self.groups / groups);
        Self { groups, rounds: rounds.min(limit.rounds) }
    }
}

impl TimedKernel {
    pub const USUAL_GPU_GROUP: u64 = 256;

    fn group_size(&self, device: &Device) -> u64 {
        device.largest_group(if device.kind == DeviceKind::Gpu { self.gpu_group } else { 16 })
    }

    fn tuples_per_group(&self, device: &Device) -> u64 {
        self.group_size(device) * self.tuples_per_item
    }

    /// A chain fills every compute unit many times over. A stream is far larger than any cache.
    fn largest(&self, device: &Device) -> LaunchSize {
        let is_gpu = device.kind == DeviceKind::Gpu;
        let widest = self.inputs.iter().map(|input| input.len() / self.tuples).fold(self.result_bytes, usize::max);
        let buffer_bytes =
            device.max_buffer_bytes.min(device.memory_bytes / 8).min(if is_gpu { 256 } else { 64 } << 20);
        let fitting = buffer_bytes / widest as u64;
        let (tuples, rounds) = match self.workload {
            Workload::Chained => (fitting.min(8192 * u64::from(device.compute_units)), MAX_ROUNDS),
            Workload::Streaming => (fitting, 1),
        };
        LaunchSize { groups: (tuples / self.tuples_per_group(device)).max(1), rounds }
    }

    fn launch(&self, session: &mut Session, size: LaunchSize, repeats: usize) -> Result<LaunchOutput, BenchError> {
        let tuples = size.groups * self.tuples_per_group(session.device());
        let buffer = |pattern: &[u8], size: usize, returned: usize| {
            Argument::Buffer(Buffer { size, pattern: pattern.into(), window: None, returned: returned.min(size) })
        };
        let inputs = self.inputs.iter().map(|input| buffer(input, tuples as usize * input.len() / self.tuples, 0));
        let shared = (!self.shared.is_empty()).then(|| buffer(&self.shared, self.shared.len(), 0));
        let checked = CHECKED_BYTES / self.result_bytes * self.result_bytes;
        let rest =
            [buffer(&[UNWRITTEN], tuples as usize * self.result_bytes, checked), Argument::uint(size.rounds as u32)];
        let (arguments, group) = (inputs.chain(shared).chain(rest).collect(), self.group_size(session.device()));
        let launch =
            Launch { repeats: repeats as u32, ..Launch::linear(KERNEL, arguments, size.groups * group, group) };
        // Some drivers compile again for each size of launch.
        let limit = session.pool().limits.build.max(session.pool().limits.launch);
        Ok(session.launch_within(&self.program, launch, limit)?)
    }

    fn calibrate(&self, session: &mut Session) -> Result<LaunchSize, BenchError> {
        let largest = self.largest(session.device());
        let mut size = LaunchSize {
            groups: largest.groups.min(session.device().compute_units.max(1).into()),
            rounds: self.unrolled,
        };
        loop {
            let seconds = self.launch(session, size, 2)?.seconds.into_iter().fold(f64::INFINITY, f64::min);
            let factor = (LAUNCH_SECONDS / seconds).clamp(1.0, 64.0).round();
            let grown = size.grown(factor as u64, largest);
            if grown == size || grown == largest {
                return Ok(grown);
            }
            size = grown;
        }
    }
}

/// `is_right` judges the bytes of one tuple's result after a number of rounds.
pub fn time(
    session: &mut Session,
    job: &TimedKernel,
    is_right: impl Fn(usize, u64, &[u8]) -> bool + Sync,
) -> Result<Timing, BenchError> {
    let size = job.calibrate(session)?;
    let launched = job.launch(session, size, WARM_UPS + TIMED_LAUNCHES)?;
    let mut seconds = Vec::from_iter(launched.seconds.into_iter().skip(WARM_UPS));
    seconds.sort_by(f64::total_cmp);
    let median = *seconds.get(TIMED_LAUNCHES / 2).filter(|median| **median > 0.0).ok_or(BenchError::NoClock)?;

    let tuples = size.groups * job.tuples_per_group(session.device());
    let results = launched.returned.iter().rfind(|bytes| !bytes.is_empty()).map_or(&[][..], |bytes| bytes);
    let distinct = &results[..results.len().min(job.tuples * job.result_bytes)];
    let verified = !distinct.is_empty()
        && results.chunks(distinct.len()).all(|repeat| distinct.starts_with(repeat))
        && distinct.par_chunks(job.result_bytes).enumerate().all(|(at, result)| is_right(at, size.rounds, result));
    Ok(Timing {
        steps_per_second: (tuples * size.rounds) as f64 / median,
        spread: (seconds[seconds.len() - 1] - seconds[0]) / median,
        verified,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_grows_wide_before_it_grows_long() {
        let (size, limit) = (LaunchSize { groups: 4, rounds: 8 }, LaunchSize { groups: 64, rounds: 128 });
        assert_eq!(size.grown(1, limit), size);
        assert_eq!(size.grown(8, limit), LaunchSize { groups: 32, rounds: 8 });
        assert_eq!(size.grown(40, limit), LaunchSize { groups: 64, rounds: 16 });
        assert_eq!(size.grown(4096, limit), limit);
    }
}

//! Trying every `float` without sending each result back to the host.
//!
//! The host fits a cubic to the true function over each run of neighbouring operands, and a kernel reports how far its own
//! results are from that cubic. A run whose results all stay close enough is right. What remains to be sent and judged as
//! usual is every other run, and the two furthest results of each right one.

use clarith_arith::Name;
use clarith_arith::ulp::cubic_fit::{BLOCK_COUNT, BLOCK_SIZE, Cubic};
use clarith_core::worker::WorkerError;
use rayon::prelude::*;

use crate::harness::{GROUP_SIZE, ResidualKernel, TestCall};
use crate::launch::DeviceSet;

const LAUNCH_SECONDS: f64 = 0.5;
const MAX_RUNS_IN_LAUNCH: u32 = 1 << 17;

#[derive(Default)]
pub struct RemainingOperands {
    /// The bits of single operands.
    singles: Vec<u32>,
    blocks: Vec<u32>,
    /// Whether the screen saw a result that is far from right.
    pub has_failure: bool,
}

impl RemainingOperands {
    /// `None` where every operand has to be sent. That includes a kernel that does not build or end,
    /// since the usual way finds out why.
    pub fn of(
        test_call: &TestCall,
        device_set: &mut DeviceSet,
        mut progress: impl FnMut(f64),
    ) -> Result<Option<Self>, WorkerError> {
        let checker =
            test_call.oracle.ulp_checker(Name::R).filter(|_| test_call.subject.spec.contract.condition.is_none());
        let Some(screen) =
            checker.and_then(|_| ResidualKernel::of(test_call, &device_set.build, device_set.session.device()))
        else {
            return Ok(None);
        };
        let Some(fit) = checker.and_then(Cubic::fitter) else {
            return Ok(None);
        };
        let (limits, mut remaining) = (device_set.session.pool().limits, Self::default());
        let (mut first, mut count) = (0, GROUP_SIZE as u32);
        while first < BLOCK_COUNT {
            let blocks = first..BLOCK_COUNT.min(first + count);
            let cubics: Vec<_> = blocks.clone().into_par_iter().map(&fit).collect();
            // A driver may compile anew for each size of grid.
            let (residuals, seconds) =
                match screen.run(&mut device_set.session, first, &cubics, limits.launch.max(limits.build)) {
                    Ok(ran) => ran,
                    Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
                    Err(_) => return Ok(None),
                };
            for ((block, cubic), residuals) in blocks.clone().zip(cubics).zip(residuals) {
                let [least, greatest] = residuals.places().map(|place| block * BLOCK_SIZE + place);
                match cubic.proves_right(residuals) {
                    true => {
                        remaining.singles.extend([least].into_iter().chain((greatest != least).then_some(greatest)))
                    }
                    false => remaining.blocks.push(block),
                }
                remaining.has_failure |= cubic.shows_failure(residuals) && !test_call.oracle.fast_math.flushes;
            }
            first = blocks.end;
            count = if seconds * 8.0 < LAUNCH_SECONDS { MAX_RUNS_IN_LAUNCH.min(8 * count) } else { count };
            progress(f64::from(first) / f64::from(BLOCK_COUNT));
        }
        Ok(Some(remaining))
    }

    pub fn len(&self) -> u64 {
        self.singles.len() as u64 + self.blocks.len() as u64 * u64::from(BLOCK_SIZE)
    }

    /// How many operands the device has shown to be right.
    pub fn cleared(&self) -> u64 {
        u64::from(BLOCK_COUNT) * u64::from(BLOCK_SIZE) - self.len()
    }

    /// The bits of the remaining operand at this position.
    pub fn get(&self, position: u64) -> u64 {
        match position.checked_sub(self.singles.len() as u64) {
            None => self.singles[position as usize].into(),
            Some(later) => {
                u64::from(self.blocks[(later / u64::from(BLOCK_SIZE)) as usize] * BLOCK_SIZE)
                    + later % u64::from(BLOCK_SIZE)
            }
        }
    }
}

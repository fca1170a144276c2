//! Going through every `float` without sending each back. The device clears the runs whose results
//! keep to the host's cubic. All other runs, and the two furthest results of each cleared one, are judged as usual.

use clarith_arith::Name;
use clarith_arith::float::runs::{Cubic, RUN, RUNS};
use clarith_core::worker::WorkerError;
use rayon::prelude::*;

use crate::harness::{GROUP_SIZE, Screen, TestCall};
use crate::launch::DeviceSet;

const LAUNCH_SECONDS: f64 = 0.5;
const MAX_RUNS_IN_LAUNCH: u32 = 1 << 17;

#[derive(Default)]
pub struct Shortlist {
    /// The bits of single operands.
    singles: Vec<u32>,
    runs: Vec<u32>,
    /// Whether the screen saw a result that is far from right.
    pub has_failure: bool,
}

impl Shortlist {
    /// `None` where every operand has to be sent. That includes a kernel that does not build or end,
    /// since the usual way finds out why.
    pub fn of(
        test_call: &TestCall,
        device_set: &mut DeviceSet,
        mut progress: impl FnMut(f64),
    ) -> Result<Option<Self>, WorkerError> {
        let judge = test_call.oracle.judge_of(Name::R).filter(|_| test_call.subject.spec.contract.condition.is_none());
        let Some(screen) = judge.and_then(|_| Screen::of(test_call, &device_set.build, device_set.session.device()))
        else {
            return Ok(None);
        };
        let Some(fit) = judge.and_then(Cubic::fitter) else {
            return Ok(None);
        };
        let (limits, mut shortlist) = (device_set.session.pool().limits, Self::default());
        let (mut first, mut count) = (0, GROUP_SIZE as u32);
        while first < RUNS {
            let runs = first..RUNS.min(first + count);
            let cubics: Vec<_> = runs.clone().into_par_iter().map(&fit).collect();
            // A driver may compile anew for each size of grid.
            let (strays, seconds) =
                match screen.run(&mut device_set.session, first, &cubics, limits.launch.max(limits.build)) {
                    Ok(ran) => ran,
                    Err(WorkerError::Cancelled) => return Err(WorkerError::Cancelled),
                    Err(_) => return Ok(None),
                };
            for ((run, cubic), strays) in runs.clone().zip(cubics).zip(strays) {
                let [least, greatest] = strays.places().map(|place| run * RUN + place);
                match cubic.clears(strays) {
                    true => {
                        shortlist.singles.extend([least].into_iter().chain((greatest != least).then_some(greatest)))
                    }
                    false => shortlist.runs.push(run),
                }
                shortlist.has_failure |= cubic.condemns(strays) && !test_call.oracle.fast_math.flushes;
            }
            first = runs.end;
            count = if seconds * 8.0 < LAUNCH_SECONDS { MAX_RUNS_IN_LAUNCH.min(8 * count) } else { count };
            progress(f64::from(first) / f64::from(RUNS));
        }
        Ok(Some(shortlist))
    }

    pub fn len(&self) -> u64 {
        self.singles.len() as u64 + self.runs.len() as u64 * u64::from(RUN)
    }

    /// How many operands are not on it.
    pub fn cleared(&self) -> u64 {
        u64::from(RUNS) * u64::from(RUN) - self.len()
    }

    /// The bits of its operand at this position.
    pub fn get(&self, position: u64) -> u64 {
        match position.checked_sub(self.singles.len() as u64) {
            None => self.singles[position as usize].into(),
            Some(later) => u64::from(self.runs[(later / u64::from(RUN)) as usize] * RUN) + later % u64::from(RUN),
        }
    }
}

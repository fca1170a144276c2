//! How much of a run may go into experiments on its failures. A broken driver fails thousands of
//! cases, and that is when the run is needed most.

use std::time::{Duration, Instant};

/// So many failures get every experiment, whatever that takes.
const ALWAYS_ALLOWED: usize = 12;

/// Later failures get them only while experiments have taken less than this share of the time.
const SHARE_OF_TIME: f64 = 0.25;

pub struct ExperimentBudget {
    started: Instant,
    spent: Duration,
    failures: usize,
}

impl ExperimentBudget {
    pub fn new() -> Self {
        Self { started: Instant::now(), spent: Duration::ZERO, failures: 0 }
    }

    pub fn allows_experiments(&self) -> bool {
        self.failures < ALWAYS_ALLOWED || self.spent < self.started.elapsed().mul_f64(SHARE_OF_TIME)
    }

    /// Counts the time of the experiments on one failure, which began at `since`.
    pub fn charge(&mut self, since: Instant) {
        self.failures += 1;
        self.spent += since.elapsed();
    }
}

//! What one case of a sweep has shown so far, in bounded memory.

use clarith_core::harness::{Probe, Reading};
use clarith_core::ops::Operands;
use clarith_core::worker::Fault;

/// Enough for every pair of an 8-bit type.
const MISSES_KEPT: usize = 1 << 16;

/// A wrong result.
#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub operands: Operands,
    pub expected: Reading,
    pub actual: Reading,
    pub is_uniform: bool,
}

/// Operands on which the kernel hung or crashed.
pub struct Stoppage {
    pub probe: Probe,
    pub sample: (Operands, Reading),
    pub fault: Fault,
    pub output: String,
}

/// A variant that gave wrong results.
pub struct Failing {
    pub probe: Probe,
    /// All the operands of the first work-item that went wrong, in case its neighbours matter.
    pub first_item: Vec<Operands>,
    pub misses: Vec<Miss>,
}

#[derive(Default)]
pub struct Findings {
    pub tested: u64,
    pub failed: u64,
    /// Counted for as long as misses are kept.
    pub uniform_tried: u64,
    /// Uniform misses that were counted and not kept.
    pub unrecorded: u64,
    pub left_out: u64,
    pub failing: Vec<Failing>,
    pub stoppages: Vec<Stoppage>,
    /// A crash that no single tuple repeated.
    pub unexplained: Option<Fault>,
    /// It hung too often to go on.
    pub abandoned: bool,
    pub(super) kept: usize,
}

impl Findings {
    pub fn count(&mut self, is_uniform: bool) {
        self.tested += 1;
        self.uniform_tried += u64::from(is_uniform && self.kept < MISSES_KEPT);
    }

    pub fn count_uniform(&mut self, tested: u64) {
        self.tested += tested;
        self.uniform_tried += tested;
    }

    pub fn count_unrecorded(&mut self, failed: u64) {
        self.failed += failed;
        self.unrecorded += failed;
    }

    pub fn record(&mut self, probe: &Probe, miss: Miss, item: impl FnOnce() -> Vec<Operands>) {
        self.failed += 1;
        if self.kept == MISSES_KEPT {
            return;
        }
        self.kept += 1;
        match self.failing.last_mut().filter(|failing| failing.probe.variant == probe.variant) {
            Some(failing) => failing.misses.push(miss),
            None => self.failing.push(Failing { probe: probe.clone(), first_item: item(), misses: vec![miss] }),
        }
    }
}

//! Measuring a wait without the time for which a process was stopped.

use std::time::{Duration, Instant};

/// How often a wait wakes to check whether it should end.
pub const TICK: Duration = Duration::from_millis(20);

/// No clock of the system pauses while a process is stopped, as by Ctrl-Z or a batch scheduler. But
/// a wait reads its stopwatch at every tick, so a gap longer than this was a stop.
const LONGEST_TICK: Duration = Duration::from_millis(250);

pub struct Stopwatch {
    last_tick: Instant,
    counted: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_tick: Instant::now(), counted: Duration::ZERO }
    }

    /// The time so far. Call this at every [`TICK`], and say whether the awaited process is stopped.
    pub fn tick(&mut self, is_stopped: bool) -> Duration {
        let gap = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed();
        if !is_stopped {
            self.counted += gap.min(LONGEST_TICK);
        }
        self.counted
    }
}

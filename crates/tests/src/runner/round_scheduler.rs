//! Hands out one device's rounds of fuzzing to its workers.
//!
//! A round avoids the bugs that earlier rounds have found. So for a run to repeat exactly, which earlier rounds it learns
//! from must not depend on timing, and a round may have to wait for them.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard};

use crate::fuzz::{FoundFault, KnownFaults};
use crate::report::{CaseResult, Finding};
use crate::suite::case_id;

/// So many rounds start with no knowledge.
const FIRST_ROUNDS: u64 = 16;

/// The most rounds that lie between a finding and the first one that steers away from it.
const MAX_LAG: u64 = 512;

/// In a run that must repeat exactly, how many of the rounds before the one at `position` it learns
/// from. That leaves more and more rounds open, so that a long shrink seldom stalls a worker.
fn rounds_known(position: u64) -> u64 {
    (position.saturating_sub(FIRST_ROUNDS - 2) / 2).max(position.saturating_sub(MAX_LAG))
}

pub struct RoundScheduler {
    /// Otherwise a round learns from whichever others have finished, and waits for none.
    repeats_exactly: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    started: u64,
    /// All rounds before this one have had their findings recorded.
    recorded: u64,
    /// Rounds that finished before an earlier one.
    waiting: BTreeMap<u64, Vec<FoundFault>>,
    known: KnownFaults,
    /// The round of each suppression in the knowledge.
    rounds: Vec<u64>,
}

impl RoundScheduler {
    pub fn new(repeats_exactly: bool) -> Self {
        Self { repeats_exactly, state: Mutex::default(), changed: Condvar::new() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics while it holds the lock")
    }

    /// The next round's position, once the rounds that it learns from are done. The caller must finish it.
    pub fn start(&self) -> (u64, KnownFaults) {
        let mut state = self.state();
        let position = state.started;
        state.started += 1;
        let needed = if self.repeats_exactly { rounds_known(position) } else { state.recorded };
        let state = self.changed.wait_while(state, |state| state.recorded < needed).expect("as above");
        (position, state.known.first(state.rounds.partition_point(|&round| round < needed)))
    }

    /// In a run that need not repeat exactly, records the findings of an unfinished round, and returns all that are known.
    pub fn exchange(&self, faults: Vec<FoundFault>, report: impl FnMut(usize, CaseResult)) -> KnownFaults {
        self.finish(0, faults, report);
        self.state().known.clone()
    }

    /// Gives `report` each new finding, with its place among them.
    pub fn finish(&self, position: u64, faults: Vec<FoundFault>, mut report: impl FnMut(usize, CaseResult)) {
        let mut guard = self.state();
        let state = &mut *guard;
        state.waiting.insert(if self.repeats_exactly { position } else { state.recorded }, faults);
        while let Some(faults) = state.waiting.remove(&state.recorded) {
            for fault in faults {
                let like = state.known.first_like(&fault).map(|it| case_id(CaseResult::FUZZ_SUITE, it));
                if !state.known.insert(&fault) {
                    continue;
                }
                state.rounds.push(state.recorded);
                if let Some(mut result) = fault.result {
                    if let Finding::Program(program) = &mut result.evidence.finding {
                        program.like = like;
                    }
                    report(state.rounds.len(), result);
                }
            }
            state.recorded += 1;
        }
        self.changed.notify_all();
    }
}

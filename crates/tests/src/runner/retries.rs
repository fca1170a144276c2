//! Trying suites' unexpected failures again in a fresh worker, since an earlier case may have spoilt
//! the last one. A fresh worker is dear, so failures wait for one together.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::suites::Built;
use super::{Position, Station};
use crate::compare::Compare;
use crate::diagnosis::{self, Failure};
use crate::launch::Stopped;
use crate::report::{CaseResult, Finding, Outcome, Status};

/// How long a failure waits for others, at the least.
const LEAST_WAIT: Duration = Duration::from_secs(1);

/// It also waits this many times as long as the last fresh worker took to get going.
const WAIT_PER_START: u32 = 8;

struct Suspect<'a> {
    file: Arc<Built<'a>>,
    place: Position,
    first: CaseResult,
}

#[derive(Default)]
pub struct Backlog<'a> {
    suspects: Vec<Suspect<'a>>,
    oldest: Option<Instant>,
    last_start: Duration,
}

impl<'a> Backlog<'a> {
    pub fn add(&mut self, file: &Arc<Built<'a>>, place: Position, first: CaseResult) {
        self.oldest.get_or_insert_with(Instant::now);
        self.suspects.push(Suspect { file: file.clone(), place, first });
    }

    /// A run with `max_fails` must learn of its failures before it goes on. After a crash or a
    /// timeout there is a fresh worker anyway.
    fn is_due(&self, max_fails: Option<usize>) -> bool {
        let has_waited =
            self.oldest.is_some_and(|oldest| oldest.elapsed() > LEAST_WAIT.max(WAIT_PER_START * self.last_start));
        has_waited || self.suspects.last().is_some_and(|last| max_fails.is_some() || last.first.status != Status::Fail)
    }
}

pub fn settle_if_due(station: &mut Station) -> Result<(), Stopped> {
    if station.backlog.is_due(station.settings().max_fails) { settle(station) } else { Ok(()) }
}

/// Sends on every waiting failure. If the run has been stopped, they stand as they are.
pub fn settle(station: &mut Station) -> Result<(), Stopped> {
    let suspects = std::mem::take(&mut station.backlog.suspects);
    if station.backlog.oldest.take().is_none() {
        return Ok(());
    }
    station.rig.session.restart();

    // Backwards, so that no case comes after one that spoilt it the first time.
    let (mut settled, started) = (Vec::new(), Instant::now());
    for Suspect { file, place, first } in suspects.into_iter().rev() {
        let second = station.check_cancel().and_then(|()| file.attempt(station, place));
        if settled.is_empty() {
            station.backlog.last_start = started.elapsed().min(LEAST_WAIT * 4);
        }
        let result = match second {
            Ok((mut second, memory)) if second.status.is_bad() => {
                diagnose(station, &file, place, &mut second, &memory);
                second
            }
            Ok(_) if station.settings().compare == Compare::Piglit && fails_in_order(station, &file, place) => {
                let notes = vec!["it passes alone, and fails again after the earlier cases of its file".into()];
                CaseResult { notes, ..first }
            }
            Ok(_) => CaseResult { outcome: Some(Outcome::Flake), ..first },
            Err(Stopped) => first,
        };
        settled.push((place, result));
    }
    settled.into_iter().rev().for_each(|(place, result)| station.send_result(place, result));
    station.check_device()
}

/// deqp-runner tries a whole file again, so what one case does to a later one is no flake there.
fn fails_in_order(station: &mut Station, file: &Built, place: Position) -> bool {
    station.rig.session.restart();
    let cases = station.run.jobs[place.job].cases.iter().map(|&case| Position { case: Some(case), ..place });
    let mut has_failed = true;
    for case in cases.take_while(|earlier| *earlier <= place) {
        has_failed = file.attempt(station, case).map_or(true, |(result, _)| result.status.is_bad());
    }
    station.rig.session.restart();
    has_failed
}

fn diagnose(station: &mut Station, file: &Built, place: Position, result: &mut CaseResult, memory: &[Vec<u8>]) {
    let is_wrong = result.status == Status::Fail && !memory.is_empty() && station.is_surprising(place, result.status);
    let (true, Finding::Memory(wrong)) = (is_wrong, &mut result.evidence.finding) else {
        return;
    };
    let loadout = file.loadout(station, place);
    let failure = Failure { suite: file.suite, compiled: &file.compiled, loadout: &loadout, memory };
    let (started, may_experiment) = (Instant::now(), station.budget.allows_experiments());
    diagnosis::of_suite_case(may_experiment.then_some(&mut station.rig), &failure, wrong);
    if may_experiment {
        station.budget.charge(started);
    }
}

//! Runs tuples on the simulator, reads the probes that a caller asks for, and keeps each legal tuple that reaches something new.

use std::collections::BTreeMap;

use clarith_ptx::coverage::{Observer, Outcomes, Reading, Recorder};
use clarith_ptx::{Cause, Mask, lanes_of};

use super::function::{Function, Judged};
use super::limbs::Row;
use super::probe_readings::ProbeReadings;
use super::progress::{Discovery, NewRows, Progress};
use crate::harness::NotSimulated;

/// What a launch costs beside its instructions, in steps.
pub const LAUNCH_STEPS: u64 = 200;

/// What the oracle costs for one tuple, in steps for each unit of the spec's cost.
const ORACLE_STEPS: u64 = 16;

/// Looks out for outcomes and turns that have not been reached.
struct NewCoverage {
    watched: ProbeReadings,
    unseen: Vec<Outcomes>,
    /// Only for the conditions in long loops.
    latest_turns: Vec<Option<[u32; 2]>>,
    /// What this run has shown, with the lanes that did.
    sightings: BTreeMap<usize, Reading>,
    late_turns: BTreeMap<(usize, bool), (u32, Mask)>,
}

impl AsMut<ProbeReadings> for NewCoverage {
    fn as_mut(&mut self) -> &mut ProbeReadings {
        &mut self.watched
    }
}

impl Recorder for NewCoverage {
    fn wants(&self, probe: usize) -> bool {
        !self.unseen[probe].is_empty() || self.watched.wants(probe) || self.latest_turns[probe].is_some()
    }

    fn measure(&mut self, probe: usize, reading: &Reading) {
        self.watched.measure(probe, reading);
    }

    fn reach(&mut self, probe: usize, turn: u32, reading: &Reading) {
        let outcomes = reading.in_any_lane();
        if outcomes.meets(self.unseen[probe]) {
            self.sightings.entry(probe).or_default().merge(reading);
        }
        for (holds, outcome) in [(false, Outcomes::NEGATIVE), (true, Outcomes::POSITIVE)] {
            if self.latest_turns[probe].is_some_and(|it| it[usize::from(holds)] < turn) && outcomes.meets(outcome) {
                let late = self.late_turns.entry((probe, holds)).or_default();
                *late = (turn, reading.lanes_with(outcome)).max(*late);
            }
        }
    }
}

pub struct Explorer<'a> {
    function: &'a Function,
    new_coverage: NewCoverage,
    new_rows: NewRows,
}

impl<'a> Explorer<'a> {
    pub fn new(function: &'a Function, progress: &Progress) -> Self {
        let both = || function.probes.list.iter().zip(&progress.reach);
        let new_coverage = NewCoverage {
            watched: ProbeReadings::new(&function.probes, false),
            unseen: both().map(|(_, reach)| reach.unseen).collect(),
            latest_turns: both()
                .map(|(probe, reach)| {
                    (probe.is_in_long_loop && probe.kind.is_condition()).then_some(reach.latest_turns)
                })
                .collect(),
            sightings: BTreeMap::new(),
            late_turns: BTreeMap::new(),
        };
        Self { function, new_coverage, new_rows: NewRows::default() }
    }

    pub fn steps(&self) -> u64 {
        self.new_rows.steps
    }

    /// Counts other work against the budget.
    pub fn charge(&mut self, steps: u64) {
        self.new_rows.steps += steps;
    }

    pub fn finish(self) -> NewRows {
        self.new_rows
    }

    /// Runs one warp, and returns a reading for each probe that is `watched`. They are empty if the simulator stopped.
    pub fn run(&mut self, rows: &[Row], watched: &[usize]) -> Result<Vec<Reading>, NotSimulated> {
        let function = self.function;
        let ((outcome, steps), mut readings) = ProbeReadings::take(&mut self.new_coverage, watched, |new_coverage| {
            let mut observer = Observer::new(&function.probes, new_coverage);
            (function.run(rows, &mut observer), observer.steps)
        });
        self.charge(steps + LAUNCH_STEPS);
        let sightings = std::mem::take(&mut self.new_coverage.sightings);
        let late_turns = std::mem::take(&mut self.new_coverage.late_turns);
        match outcome {
            Err(stop) if stop.cause == Cause::Cancelled => return Err(NotSimulated::Cancelled),
            Err(_) => {
                self.keep(rows.iter().map(|row| (row.clone(), Discovery::Stopped)).collect());
                readings.fill(Reading::default());
            }
            Ok(()) => self.keep_new(rows, &sightings, &late_turns),
        }
        Ok(readings)
    }

    /// Keeps those of the rows that are legal.
    pub fn keep(&mut self, rows: Vec<(Row, Discovery)>) {
        let judgements = self.judgements(&Vec::from_iter(rows.iter().map(|(row, _)| row.clone())));
        let counts = |((_, discovery), judged): &((Row, Discovery), Judged)| match *discovery {
            Discovery::Hit(probe, _) => judged.counts_for(self.function.probes.list[probe].kind),
            _ => judged.is_legal(),
        };
        let kept = rows.into_iter().zip(judgements).filter(counts);
        self.new_rows.rows.extend(kept.map(|((row, discovery), _)| (row, vec![discovery])));
    }

    pub fn judgements(&mut self, rows: &[Row]) -> Vec<Judged> {
        self.charge(rows.len() as u64 * ORACLE_STEPS * self.function.test_call().subject.spec.cost());
        if rows.is_empty() { Vec::new() } else { self.function.judgements(rows) }
    }

    fn keep_new(
        &mut self,
        rows: &[Row],
        sightings: &BTreeMap<usize, Reading>,
        late_turns: &BTreeMap<(usize, bool), (u32, Mask)>,
    ) {
        let sighted = sightings.iter().map(|(&probe, reading)| reading.lanes_with(self.new_coverage.unseen[probe]));
        let lanes = sighted.chain(late_turns.values().map(|it| it.1)).fold(0, |all, own| all | own);
        let lanes = Vec::from_iter(lanes_of(lanes).filter(|&lane| lane < rows.len()));
        let judgements = self.judgements(&Vec::from_iter(lanes.iter().map(|&lane| rows[lane].clone())));

        for (lane, judged) in lanes.into_iter().zip(judgements).filter(|(_, judged)| judged.is_legal()) {
            let mut discoveries = Vec::new();
            for (&probe, reading) in
                sightings.iter().filter(|it| judged.counts_for(self.function.probes.list[*it.0].kind))
            {
                let unseen = &mut self.new_coverage.unseen[probe];
                discoveries.extend(
                    reading.outcomes(lane).meets(*unseen).then(|| Discovery::First(probe, reading.outcomes(lane))),
                );
                *unseen = unseen.without(reading.outcomes(lane));
            }
            for (&(probe, holds), &(turn, _)) in late_turns.iter().filter(|(_, it)| it.1 >> lane & 1 == 1) {
                let latest = &mut self.new_coverage.latest_turns[probe].get_or_insert_default()[usize::from(holds)];
                discoveries.extend((*latest < turn).then_some(Discovery::Turn(probe, holds, turn)));
                *latest = turn;
            }
            self.new_rows.rows.extend((!discoveries.is_empty()).then(|| (rows[lane].clone(), discoveries)));
        }
    }
}

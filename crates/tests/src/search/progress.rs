//! What a search has reached so far, with the operands that did, and what is still worth steering for.

use std::collections::BTreeMap;

use clarith_ptx::coverage::{Outcomes, ProbeKind, Probes};

use super::limbs::Row;
use crate::report::{Coverage, GoalsAt, SourceLine};

/// One tuple that reaches a carry need not show that it was dropped, so each exact outcome is steered for until it has
/// been reached from this many bases.
const HITS_WANTED: u8 = 4;

/// The most probes that one round measures.
const MAX_FOCUS: usize = 2048;

/// Tuples on which the simulator stopped are kept for the device to judge, up to this many. Each may hang it.
const MAX_STOPPED: usize = 64;

/// Why a tuple is worth keeping.
#[derive(Clone, Copy)]
pub enum Discovery {
    /// Outcomes of a probe that had not been seen.
    First(usize, Outcomes),
    /// An exact outcome that it was steered to.
    Hit(usize, Outcomes),
    /// The latest turn of a long loop in which a condition went this way.
    Turn(usize, bool, u32),
    /// It lies beside a threshold of floats, or was built to be hard.
    Hard,
    Stopped,
}

/// What one round found. Every row is legal.
#[derive(Default)]
pub struct NewRows {
    pub rows: Vec<(Row, Vec<Discovery>)>,
    pub steps: u64,
}

#[derive(Clone, Default)]
pub struct Reach {
    pub unseen: Outcomes,
    /// For each of the probe's targets.
    hits: [u8; 4],
    /// The latest turn in which a condition was false, and in which it was true.
    pub latest_turns: [u32; 2],
    /// Some of the rows that gave it an exact outcome or a new one, by their positions among those that were found.
    pub witnesses: Vec<usize>,
    /// Those of them in which its distance was zero.
    pub at_zero: Vec<usize>,
}

pub struct Progress {
    pub found: Vec<Row>,
    /// For each probe.
    pub reach: Vec<Reach>,
    /// The rows that reached something new in the last group of rounds, and those that ever turned a condition or
    /// stopped the simulator.
    pub recent: Vec<usize>,
    pub branching: Vec<usize>,
    pub steps: u64,
    kinds: Vec<ProbeKind>,
    stopped: usize,
}

/// What a group of rounds works on.
pub struct Plan {
    /// The probes that have a target which is still wanted, and those that have a goal or a condition which is unmet.
    wanted: Vec<usize>,
    pub unmet: Vec<usize>,
    has_long_loop: bool,
}

impl Plan {
    pub fn is_done(&self) -> bool {
        self.wanted.is_empty() && self.unmet.is_empty() && !self.has_long_loop
    }

    /// How many rounds it takes to measure every wanted probe once.
    pub fn parts(&self) -> usize {
        self.wanted.len().div_ceil(MAX_FOCUS).max(1)
    }

    pub fn watched(&self, round: usize) -> &[usize] {
        self.wanted.chunks(MAX_FOCUS).nth(round % self.parts()).unwrap_or_default()
    }
}

impl Progress {
    pub fn new(probes: &Probes) -> Self {
        Self {
            found: Vec::new(),
            reach: probes.list.iter().map(|probe| Reach { unseen: probe.possible, ..Reach::default() }).collect(),
            recent: Vec::new(),
            branching: Vec::new(),
            steps: 0,
            kinds: probes.list.iter().map(|probe| probe.kind).collect(),
            stopped: 0,
        }
    }

    /// The exact outcomes of a probe that are still to be steered for, each with its distance.
    pub fn targets(&self, probes: &Probes, probe: usize) -> impl Iterator<Item = (Outcomes, i8)> {
        let (possible, hits) = (probes.list[probe].possible, self.reach[probe].hits);
        let targets = self.kinds[probe].targets().zip(hits);
        targets.filter(move |((outcome, _), hits)| outcome.meets(possible) && *hits < HITS_WANTED).map(|it| it.0)
    }

    /// With an `aim`, only the probes on that line count.
    pub fn plan(&self, probes: &Probes, aim: Option<&SourceLine>) -> Plan {
        let is_unmet = |&probe: &usize| {
            let (kind, unseen) = (self.kinds[probe], self.reach[probe].unseen);
            let seen = probes.list[probe].possible.without(unseen);
            (kind.is_condition() && !unseen.is_empty())
                || kind.goals().iter().any(|goal| goal.outcomes.meets(unseen) && !goal.outcomes.meets(seen))
        };
        let is_aimed_at = |&probe: &usize| {
            let place = &probes.list[probe].place;
            aim.is_none_or(|aim| aim.line == place.line && aim.file == *place.file)
        };
        let all = || (0..probes.list.len()).filter(is_aimed_at);
        Plan {
            wanted: all().filter(|&probe| self.targets(probes, probe).next().is_some()).collect(),
            unmet: all().filter(is_unmet).collect(),
            has_long_loop: all()
                .map(|probe| &probes.list[probe])
                .any(|probe| probe.is_in_long_loop && probe.kind.is_condition()),
        }
    }

    pub fn forget_recent(&mut self) {
        self.recent.clear();
    }

    /// Keeps the rows that still add something. Returns whether any of them reached a probe's outcome or turn.
    pub fn merge(&mut self, new_rows: NewRows) -> bool {
        self.steps += new_rows.steps;
        let mut is_fruitful = false;
        for (row, discoveries) in new_rows.rows {
            let counted = Vec::from_iter(discoveries.into_iter().filter(|&discovery| self.count(discovery)));
            if counted.iter().any(|discovery| matches!(discovery, Discovery::First(..) | Discovery::Turn(..))) {
                self.recent.push(self.found.len());
            }
            let turns_condition = |discovery: &Discovery| matches!(*discovery, Discovery::First(probe, _) if self.kinds[probe].is_condition());
            if counted.iter().any(|discovery| turns_condition(discovery) || matches!(discovery, Discovery::Stopped)) {
                self.branching.push(self.found.len());
            }
            is_fruitful |= counted.iter().any(|discovery| !matches!(discovery, Discovery::Hard | Discovery::Stopped));
            self.found.extend((!counted.is_empty()).then_some(row));
        }
        is_fruitful
    }

    /// Credits the next row with a discovery, unless an earlier row has done as much.
    fn count(&mut self, discovery: Discovery) -> bool {
        let (probe, is_new) = match discovery {
            Discovery::First(probe, outcomes) => {
                let unseen = &mut self.reach[probe].unseen;
                (probe, std::mem::replace(unseen, unseen.without(outcomes)).meets(outcomes))
            }
            Discovery::Hit(probe, outcome) => {
                let target = self.kinds[probe].targets().position(|it| it.0 == outcome).unwrap_or_default();
                let hits = &mut self.reach[probe].hits[target];
                *hits = hits.saturating_add(1);
                (probe, *hits <= HITS_WANTED)
            }
            Discovery::Turn(probe, holds, turn) => {
                let latest = &mut self.reach[probe].latest_turns[usize::from(holds)];
                (probe, std::mem::replace(latest, turn.max(*latest)) < turn)
            }
            Discovery::Hard => return true,
            Discovery::Stopped => {
                self.stopped += 1;
                return self.stopped <= MAX_STOPPED;
            }
        };
        let is_zero = matches!(discovery, Discovery::First(_, outcomes) | Discovery::Hit(_, outcomes) if outcomes.meets(Outcomes::ZERO));
        self.reach[probe].at_zero.extend((is_new && is_zero).then_some(self.found.len()));
        self.reach[probe].witnesses.extend(is_new.then_some(self.found.len()));
        is_new
    }

    pub fn coverage(&self, probes: &Probes) -> Coverage {
        let (mut coverage, mut lines) = (Coverage::default(), BTreeMap::<_, [u64; 3]>::new());
        for (probe, reach) in probes.list.iter().zip(&self.reach) {
            for goal in probe.kind.goals() {
                coverage.goals += 1;
                if goal.outcomes.meets(probe.possible) {
                    let is_reached = goal.outcomes.meets(probe.possible.without(reach.unseen));
                    lines.entry((&probe.place, goal)).or_default()[usize::from(is_reached)] += 1;
                } else {
                    lines.entry((&probe.place, goal)).or_default()[2] += 1;
                }
            }
        }
        for ((place, goal), [missed, reached, impossible]) in lines {
            let (file, what) = (place.file.to_string(), format!("{} {}", goal.subject, goal.predicate));
            let goals = GoalsAt { file, line: place.line, what, reached, missed, impossible };
            coverage.reached += reached;
            coverage.impossible += impossible;
            match (missed, reached) {
                (0, 0) => coverage.ruled_out.push(goals),
                (0, _) => coverage.covered.push(goals),
                _ => coverage.missed.push(goals),
            }
        }
        coverage
    }
}

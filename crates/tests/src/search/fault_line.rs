//! Finds the line at which the wrong runs of a function differ from the right ones.
//!
//! The device has said which runs were wrong. They are all repeated on the simulator, to see which goals each one meets.
//! A goal is named only if it is met in every wrong run and in no right one.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use clarith_arith::Batch;
use clarith_core::files;
use clarith_ptx::coverage::{Goal, Observer, Outcomes, Probe, ProbeKind, Reading};
use clarith_ptx::instruction::ones;
use clarith_ptx::{Mask, Place, WARP_SIZE};
use regex::Regex;

use super::limbs::Row;
use super::probe_readings::ProbeReadings;
use super::{STEP_BUDGET, Search};
use crate::report::FaultLine;

/// With fewer right runs than this, some goal would tell them from the wrong ones by chance.
const LEAST_RIGHT_RUNS: usize = 32;

/// If goals on more lines than this tell the runs apart, the first is no more likely the cause than the others.
const MAX_LINES: usize = 3;

const MAX_OPERATORS_IN_PLACE: usize = 3;

/// A goal at one operator of the source: in all its uses, in some that recur, or in one of them.
struct Suspect {
    goal: Goal,
    probes: Vec<usize>,
    uses: usize,
    /// If it is one use, how many come after it.
    later_uses: Option<usize>,
    /// The probe whose carry flag this one takes. The goal must then be met in just one of the two.
    carry_from: Option<usize>,
    /// An instruction that runs only in wrong runs is not what makes them wrong. The branch before it is.
    is_in_right_run: bool,
}

impl Suspect {
    /// Whether the goal is met in exactly the `wrong` ones of a warp's `lanes`. The readings of the suspect's probes come next.
    fn fits<'a>(&mut self, readings: &mut impl Iterator<Item = &'a Reading>, lanes: Mask, wrong: Mask) -> bool {
        let mut meeting = 0;
        for reading in readings.take(self.probes.len()) {
            meeting |= reading.lanes_with(self.goal.outcomes);
            self.is_in_right_run |= reading.lanes_with(Outcomes::ALL) & lanes & !wrong != 0;
        }
        if self.carry_from.is_some() {
            meeting ^= readings.next().map_or(0, |reading| reading.lanes_with(self.goal.outcomes));
        }
        meeting & lanes == wrong
    }
}

fn takes_flag(probe: &Probe) -> bool {
    matches!(
        probe.kind,
        ProbeKind::Addition { takes_carry: true, .. } | ProbeKind::Subtraction { takes_borrow: true, .. }
    )
}

/// A compiler that narrows a wide sum gives it the line that takes its low word, as `r[1] = (uint)t` does. If the place is
/// such a line, this is the one before it that computes the sum.
fn line_of_sum(place: &Place) -> Option<u32> {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[^=]*[^=+\-]=\s*(?:\([\w ]+\))?[\s(]*(\w+)\s*(?:&\s*\w+)?[\s)]*;\s*(?:/[/*].*)?$")
            .expect("a valid pattern")
    });
    let text = files::read_text_again(Path::new(&*place.file))?;
    let mut lines = Vec::from_iter((1..=place.line).zip(text.lines())).into_iter().rev();
    let variable = COPY.captures(lines.next()?.1)?.extract::<1>().1[0];
    let assignment = Regex::new(&format!(r"\b{variable}\s*[+-]?=[^=].*")).ok()?;
    let (line, statement) = lines.find_map(|(line, text)| Some((line, assignment.find(text)?)))?;
    statement.as_str().contains(['+', '-']).then_some(line)
}

impl Search {
    /// `runs` are all the tuples that the device was given, and `are_wrong` says which of them it got wrong.
    pub fn fault_line(&self, runs: &Batch, are_wrong: &[bool]) -> Option<FaultLine> {
        let (fingerprints, mut seen) = (runs.fingerprints(), HashSet::new());
        let distinct = (0..runs.rows()).filter(|&row| seen.insert((fingerprints[row], are_wrong[row])));
        let (wrong, right): (Vec<_>, Vec<_>) = distinct.partition(|&row| are_wrong[row]);
        (!wrong.is_empty() && right.len() >= LEAST_RIGHT_RUNS).then_some(())?;
        let (probes, mut suspects) = (&self.function.probes, self.suspects());
        let (mut recorder, mut steps) = (ProbeReadings::new(probes, true), 0);

        // Wrong and right warps take turns at first, since each kind rules out suspects that the other leaves.
        let warps =
            |rows, is_wrong| <[usize]>::chunks(rows, WARP_SIZE).enumerate().map(move |(at, it)| (at, is_wrong, it));
        let mut warps = Vec::from_iter(warps(&wrong, true).chain(warps(&right, false)));
        warps.sort_by_key(|&(at, ..)| at);
        for (_, is_wrong, warp) in warps {
            let rows = Vec::<Row>::from_iter(warp.iter().map(|&row| self.function.space.row(runs, row)));
            let watched = Vec::from_iter(suspects.iter().flat_map(|it| it.probes.iter().copied().chain(it.carry_from)));
            let (outcome, readings) = ProbeReadings::take(&mut recorder, &watched, |recorder| {
                let mut observer = Observer::new(probes, recorder);
                self.function.run(&rows, &mut observer).map(|()| steps += observer.steps)
            });
            let (all, mut readings) = (ones(rows.len() as u32) as Mask, readings.iter());
            suspects.retain_mut(|suspect| suspect.fits(&mut readings, all, if is_wrong { all } else { 0 }));
            (outcome.is_ok() && !suspects.is_empty() && steps < STEP_BUDGET).then_some(())?;
        }

        suspects.retain(|suspect| suspect.is_in_right_run);
        let first_probe = |suspect: &Suspect| &probes.list[suspect.probes[0]];
        let lines = BTreeSet::from_iter(suspects.iter().map(|it| &first_probe(it).place));
        // The comparisons and selects that depend on a carry come after it, and only repeat it.
        let is_carry =
            |it: &Suspect| matches!(first_probe(it).kind, ProbeKind::Addition { .. } | ProbeKind::Subtraction { .. });
        let best = suspects
            .iter()
            .min_by_key(|it| (!is_carry(it), it.carry_from.is_some(), it.probes.len() < it.uses, it.probes[0]))?;
        let place = &first_probe(best).place;
        (lines.len() <= MAX_LINES).then(|| FaultLine {
            file: place.file.to_string(),
            line: if is_carry(best) { line_of_sum(place).unwrap_or(place.line) } else { place.line },
            subject: best.goal.subject.into(),
            predicate: best
                .carry_from
                .map_or(best.goal.predicate, |_| "has a carry in or a carry out, but not both")
                .into(),
            called_from: self.deciding_call(best).map(Into::into),
            one_of_uses: best.later_uses.map(|_| best.uses),
            is_in_some_uses: best.later_uses.is_none() && best.probes.len() < best.uses,
            later_uses: best.later_uses,
            right: right.len() as u64,
        })
    }

    /// For a suspect that is one call of a helper, the innermost call that some other use does not share.
    fn deciding_call(&self, suspect: &Suspect) -> Option<&Place> {
        let list = &self.function.probes.list;
        let own = &list[suspect.probes[0]];
        let differs = |depth: usize, call: &Place, other: &Probe| other.callers.get(depth) != Some(call);
        let mut calls = own
            .callers
            .iter()
            .enumerate()
            .take_while(|&(depth, call)| suspect.probes.iter().all(|&probe| !differs(depth, call, &list[probe])));
        let uses = || list.iter().filter(|other| other.place == own.place);
        calls.find(|&(depth, call)| uses().any(|other| differs(depth, call, other))).map(|(_, call)| call)
    }

    fn suspects(&self) -> Vec<Suspect> {
        let mut operators = BTreeMap::<_, Vec<usize>>::new();
        let list = &self.function.probes.list;
        // A compiler may merge the selects of several lines into one, so one is trusted only straight after its comparison.
        let is_placed = |(number, probe): &(usize, &Probe)| {
            let follows = |last: &Probe| matches!(last.kind, ProbeKind::Comparison { .. }) && last.place == probe.place;
            !probe.kind.is_condition() || list[..*number].last().is_some_and(follows)
        };
        for (number, probe) in list.iter().enumerate().filter(is_placed) {
            for &goal in probe.kind.goals() {
                operators.entry((&probe.place, probe.column, goal)).or_default().push(number);
            }
        }
        let mut suspects = Vec::new();
        for ((.., goal), probes) in operators {
            let uses = probes.len();
            suspects.extend(probes.iter().enumerate().filter(|_| uses > 1).map(|(at, &probe)| Suspect {
                goal,
                probes: vec![probe],
                uses,
                later_uses: Some(uses - 1 - at),
                carry_from: None,
                is_in_right_run: false,
            }));
            // An `addc` without `.cc` leaves the flag as it was, which is right whenever its own carry is the same.
            let follows_like_sum = |&(_, &probe): &(usize, &usize)| {
                takes_flag(&list[probe])
                    && goal == list[probe].kind.goals()[0]
                    && list[..probe].last().is_some_and(|last| last.kind.goals().first() == Some(&goal))
            };
            suspects.extend(probes.iter().enumerate().filter(follows_like_sum).map(|(at, &probe)| Suspect {
                goal,
                probes: vec![probe],
                uses,
                later_uses: (uses > 1).then_some(uses - 1 - at),
                carry_from: Some(probe - 1),
                is_in_right_run: false,
            }));
            // nvcc may give the additions of neighbouring lines one place, so they alternate among that place's uses.
            let alternating = (2..=MAX_OPERATORS_IN_PLACE).filter(|period| uses > *period).flat_map(|period| {
                let probes = &probes;
                (0..period).map(move |start| Vec::from_iter(probes.iter().copied().skip(start).step_by(period)))
            });
            // Of a helper's many uses, a fault may be in those whose carry nothing goes on to take, by flag or comparison.
            let takes_carry = |next: &Probe| takes_flag(next) || matches!(next.kind, ProbeKind::Comparison { .. });
            let is_dropped = |probe: &usize| !list.get(probe + 1).is_some_and(takes_carry);
            let dropped = Vec::from_iter(probes.iter().copied().filter(is_dropped));
            let dropped = (2..uses).contains(&dropped.len()).then_some(dropped);
            for subset in [probes.clone()].into_iter().chain(alternating).chain(dropped) {
                // The carry out of a number's top limb is dropped rightly, though it comes of the same operator.
                let but_last = (subset.len() > 2).then(|| subset[..subset.len() - 1].to_vec());
                let suspect =
                    |probes| Suspect { goal, probes, uses, later_uses: None, carry_from: None, is_in_right_run: false };
                suspects.extend(but_last.into_iter().chain([subset]).map(suspect));
            }
        }
        suspects
    }
}

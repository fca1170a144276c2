//! Finds the line at which the wrong runs of a function differ from the right ones.
//!
//! The device has said which runs were wrong. They are all repeated on the simulator, to see which goals each one meets.
//! A goal is named only if it is met in every wrong run and in no right one.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use clarith_arith::Batch;
use clarith_core::backend::BuildSettings;
use clarith_core::files;
use clarith_core::worker::Session;
use clarith_ptx::coverage::{Observer, Probe};
use clarith_ptx::instruction::ones;
use clarith_ptx::{Mask, Place, WARP_SIZE};
use rayon::prelude::*;
use regex::Regex;

use super::function::Function;
use super::probe_readings::ProbeReadings;
use super::suspects::{Suspect, suspects};
use super::{STEP_BUDGET, Search};
use crate::report::FaultLine;

/// With fewer right runs than this, some goal would tell them from the wrong ones by chance.
const LEAST_RIGHT_RUNS: usize = 32;

/// If goals on more lines than this tell the runs apart, the first is no more likely the cause than the others.
const MAX_LINES: usize = 3;

const WARPS_AT_ONCE: usize = 64;

/// The line that computes a sum, if the place shows one. A compiler that narrows a wide sum gives it the line that takes its
/// low word, as `r[1] = (uint)t` does. For such a line, this is the one before it that assigns the variable.
fn line_of_sum(place: &Place) -> Option<u32> {
    static COPY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[^=]*[^=+\-]=\s*(?:\([\w ]+\))?[\s(]*(\w+)\s*(?:&\s*\w+)?[\s)]*;\s*(?:/[/*].*)?$")
            .expect("a valid pattern")
    });
    let text = files::read_text_again(Path::new(&*place.file))?;
    let mut lines = Vec::from_iter((1..=place.line).zip(text.lines())).into_iter().rev();
    let (own, adds) = (lines.next()?.1, |text: &str| text.replace("->", "").contains(['+', '-']));
    let Some(copy) = COPY.captures(own) else { return adds(own).then_some(place.line) };
    let variable = copy.extract::<1>().1[0];
    let assignment = Regex::new(&format!(r"\b{variable}\s*[+-]?=[^=].*")).ok()?;
    let (line, statement) = lines.find_map(|(line, text)| Some((line, assignment.find(text)?)))?;
    adds(statement.as_str()).then_some(line)
}

/// The distinct tuples that the device was given, by their rows.
struct Runs<'a> {
    tuples: &'a Batch,
    wrong: Vec<usize>,
    right: Vec<usize>,
}

impl Search {
    /// `tuples` are all that the device was given, and `are_wrong` says which of them it got wrong.
    pub fn fault_line(
        &self,
        tuples: &Batch,
        are_wrong: &[bool],
        session: &mut Session,
        settings: &BuildSettings,
    ) -> Option<FaultLine> {
        let (fingerprints, mut seen) = (tuples.fingerprints(), HashSet::new());
        let distinct = (0..tuples.rows()).filter(|&row| seen.insert((fingerprints[row], are_wrong[row])));
        let (wrong, right): (Vec<_>, Vec<_>) = distinct.partition(|&row| are_wrong[row]);
        (!wrong.is_empty() && right.len() >= LEAST_RIGHT_RUNS).then_some(())?;
        let (runs, list) = (Runs { tuples, wrong, right }, &self.function.probes.list);
        let found = runs.culprit(&self.function, suspects(list));
        let shows_carry = found.as_ref().is_some_and(|it| it.is_carry(list) && line_of_sum(it.place(list)).is_some());
        let lacks_call = |it: &Suspect| !it.is_in_all_uses() && it.deciding_call(list).is_none();

        // An optimiser may fold a carry into another sum or give it another line, and clang does not record the calls that
        // it inlines. An unoptimised build has both, but is much slower.
        let mut without_optimisation = || {
            let function = Function::new(self.function.test_call().plain(false), session, settings).ok()?;
            let own = &function.probes.list;
            let says_more = |suspect: &Suspect| {
                found.as_ref().is_none_or(|found| {
                    let adds_call = || suspect.place(own) == found.place(list) && suspect.deciding_call(own).is_some();
                    (suspect.is_carry(own) && !shows_carry) || (lacks_call(found) && adds_call())
                })
            };
            let culprit = runs.culprit(&function, suspects(own).into_iter().filter(says_more).collect())?;
            Some(runs.line_of(&culprit, own))
        };
        let is_enough = shows_carry && !found.as_ref().is_some_and(lacks_call);
        let better = if is_enough { None } else { without_optimisation() };
        better.or_else(|| Some(runs.line_of(found.as_ref()?, list)))
    }
}

impl Runs<'_> {
    /// The likeliest of the suspects that are met in exactly the wrong runs.
    fn culprit(&self, function: &Function, mut suspects: Vec<Suspect>) -> Option<Suspect> {
        // Wrong and right warps take turns at first, since each kind rules out suspects that the other leaves.
        let warps =
            |rows, is_wrong| <[usize]>::chunks(rows, WARP_SIZE).enumerate().map(move |(at, it)| (at, is_wrong, it));
        let mut warps = Vec::from_iter(warps(&self.wrong, true).chain(warps(&self.right, false)));
        warps.sort_by_key(|&(at, ..)| at);

        let (mut done, mut steps) = (0, 0);
        while done < warps.len() {
            (!suspects.is_empty() && steps < STEP_BUDGET).then_some(())?;
            // The first warps rule out nearly all suspects, so few of those run side by side.
            let group = &warps[done..warps.len().min(done + done.clamp(1, WARPS_AT_ONCE))];
            let seen: Option<Vec<_>> = group.par_iter().map(|it| self.watch(function, it.2, &suspects)).collect();
            let seen = seen?;
            let mut numbers = 0..;
            suspects.retain_mut(|suspect| {
                let number = numbers.next().unwrap_or_default();
                group.iter().zip(&seen).all(|(&(_, is_wrong, rows), (lanes, _))| {
                    let (all, (meeting, present)) = (ones(rows.len() as u32) as Mask, lanes[number]);
                    suspect.is_in_right_run |= !is_wrong && present & all != 0;
                    meeting & all == if is_wrong { all } else { 0 }
                })
            });
            steps += seen.iter().map(|(_, steps)| steps).sum::<u64>();
            done += group.len();
        }

        // A tuple from the search is often the only one to meet some goal in one use, whether or not that makes it wrong.
        suspects.retain(|suspect| suspect.is_in_right_run && (self.wrong.len() > 1 || suspect.is_in_all_uses()));
        let list = &function.probes.list;
        (BTreeSet::from_iter(suspects.iter().map(|it| it.place(list))).len() <= MAX_LINES).then_some(())?;
        // The comparisons and selects that depend on a carry come after it, and only repeat it.
        let rank = |it: &Suspect| (!it.is_carry(list), it.carry_from.is_some(), !it.is_in_all_uses(), it.probes[0]);
        suspects.into_iter().min_by_key(rank)
    }

    /// Runs one warp, and returns [`Suspect::lanes`] for each suspect, with the steps that it took.
    fn watch(&self, function: &Function, rows: &[usize], suspects: &[Suspect]) -> Option<(Vec<(Mask, Mask)>, u64)> {
        let rows = Vec::from_iter(rows.iter().map(|&row| function.space.row(self.tuples, row)));
        let watched = Vec::from_iter(suspects.iter().flat_map(Suspect::watched));
        let (steps, readings) =
            ProbeReadings::take(&mut ProbeReadings::new(&function.probes, true), &watched, |recorder| {
                let mut observer = Observer::new(&function.probes, recorder);
                function.run(&rows, &mut observer).map(|()| observer.steps)
            });
        let mut readings = readings.iter();
        Some((suspects.iter().map(|it| it.lanes(&mut readings)).collect(), steps.ok()?))
    }

    fn line_of(&self, culprit: &Suspect, list: &[Probe]) -> FaultLine {
        let (place, Suspect { goal, carry_from, uses, later_uses, .. }) = (culprit.place(list), culprit);
        FaultLine {
            file: place.file.to_string(),
            line: if culprit.is_carry(list) { line_of_sum(place).unwrap_or(place.line) } else { place.line },
            subject: goal.subject.into(),
            predicate: carry_from.map_or(goal.predicate, |_| "has a carry in or a carry out, but not both").into(),
            called_from: culprit.deciding_call(list).map(Into::into),
            one_of_uses: later_uses.map(|_| *uses),
            is_in_some_uses: later_uses.is_none() && !culprit.is_in_all_uses(),
            later_uses: *later_uses,
            right: self.right.len() as u64,
        }
    }
}

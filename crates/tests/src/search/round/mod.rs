//! One round of a search: choosing a base, and steering from it towards whatever is still wanted.

mod bases;

use std::collections::BTreeSet;
use std::ops::Range;

use clarith_arith::operands::Random;
use clarith_ptx::WARP_SIZE;
use clarith_ptx::coverage::Outcomes;

use super::explorer::Explorer;
use super::function::Function;
use super::limbs::{Limb, Row};
use super::points;
use super::progress::{Discovery, NewRows, Plan, Progress};
use super::seeds::Seeds;
use super::steering::{Measurement, Move, SOLVING_STEPS, bisect};
use crate::harness::NotSimulated;

/// A goal that needs two rare things at once is tried from the tuples that reached the probes this close before it,
/// or half as close after it.
const NEIGHBOURS: usize = 24;

/// The most limbs that one round measures.
const MAX_LIMBS: usize = 64;

/// How many limbs are solved for, before a target is left for a later round.
const LIMBS_TRIED: usize = 3;

/// A bisection takes a run for each bit of a limb, so only one round in so many has one.
const ROUNDS_PER_BISECTION: usize = 3;

/// A tuple that is meant to give a probe an exact outcome.
struct Attempt {
    row: Row,
    probe: usize,
    outcome: Outcomes,
}

pub struct Round<'a> {
    function: &'a Function,
    progress: &'a Progress,
    explorer: Explorer<'a>,
    random: Random,
    number: usize,
    /// No more warps are started after this many steps.
    allowance: u64,
    limbs: Vec<Limb>,
}

impl<'a> Round<'a> {
    pub fn new(function: &'a Function, progress: &'a Progress, (seed, number): (u64, usize), allowance: u64) -> Self {
        let mut random = Random::new(seed, &format!("round {number}"));
        let mut limbs = function.space.limbs[usize::from(random.one_in(6))].clone();
        while limbs.len() > MAX_LIMBS {
            limbs.remove(random.below(limbs.len()));
        }
        Self { function, progress, explorer: Explorer::new(function, progress), random, number, allowance, limbs }
    }

    pub fn run(mut self, seeds: &Seeds, plan: &Plan) -> Result<NewRows, NotSimulated> {
        if self.limbs.is_empty() {
            return Ok(self.explorer.finish());
        }
        let unmet = plan.unmet.get(self.random.below(plan.unmet.len()));
        let neighbours = unmet.map_or(0..0, |&probe| {
            probe.saturating_sub(NEIGHBOURS)..(probe + NEIGHBOURS / 2).min(self.function.probes.list.len())
        });
        let base = self.base(seeds, neighbours.clone());
        let mut rows = vec![base.clone()];
        rows.extend((0..WARP_SIZE).filter_map(|_| self.mutant(&base)));
        self.explorer.run(&rows[..rows.len().min(WARP_SIZE)], &[])?;
        // A measurement takes about a warp for every eight limbs.
        if self.explorer.steps() * self.limbs.len() as u64 / 8 > self.allowance {
            return Ok(self.explorer.finish());
        }

        let watched =
            Vec::from_iter(BTreeSet::from_iter(plan.watched(self.number).iter().copied().chain(neighbours.clone())));
        let limbs = self.limbs.clone();
        let measurement = Measurement::take(&mut self.explorer, &base, &limbs, &watched)?;
        let attempts = self.solve(&base, &measurement, &watched, neighbours);
        self.explorer.charge((watched.len() * limbs.len()) as u64 / 4);
        self.try_out(attempts)?;
        if self.number.is_multiple_of(ROUNDS_PER_BISECTION) {
            self.bisect_some(&base, &measurement, &watched)?;
        }
        Ok(self.explorer.finish())
    }

    /// Solves for each target that is still wanted, and for every target of the `neighbours`.
    fn solve(
        &mut self,
        base: &Row,
        measurement: &Measurement,
        watched: &[usize],
        neighbours: Range<usize>,
    ) -> Vec<Attempt> {
        let (mut attempts, mut combined) = (Vec::new(), base.clone());
        for (position, &probe) in watched.iter().enumerate() {
            let kind = self.function.probes.list[probe].kind;
            let targets = match neighbours.contains(&probe) {
                true => Vec::from_iter(kind.targets()),
                false => self.progress.targets(&self.function.probes, probe).collect(),
            };
            if targets.is_empty() {
                continue;
            }
            let slopes = measurement.slopes(position, kind.bits(), &mut self.random);
            for (outcome, distance) in targets {
                let tried =
                    slopes.iter().cycle().skip(self.random.below(slopes.len())).take(slopes.len().min(LIMBS_TRIED));
                let Some((step, row)) = tried.into_iter().find_map(|&slope| {
                    self.explorer.charge(SOLVING_STEPS);
                    let step = measurement.solve(position, slope, distance)?;
                    Some((step, self.moved(base, step)?))
                }) else {
                    continue;
                };
                attempts.push(Attempt { row, probe, outcome });
                // A test of many limbs for equality needs all their solutions at once.
                if neighbours.contains(&probe)
                    && outcome == Outcomes::ZERO
                    && self.limbs[step.limb].get(&combined) == self.limbs[step.limb].get(base)
                {
                    combined = self.moved(&combined, step).unwrap_or(combined);
                    attempts.push(Attempt { row: combined.clone(), probe, outcome: Outcomes::NONE });
                }
            }
        }
        attempts
    }

    /// `None` if the move takes a point off its curve, and nothing brings it back.
    fn moved(&mut self, base: &Row, Move { limb, value }: Move) -> Option<Row> {
        let limb = &self.limbs[limb];
        points::back_on_curve(self.function, &mut self.explorer, base, limb.with(base, value), limb, &mut self.random)
    }

    /// Keeps the attempts that succeed.
    fn try_out(&mut self, attempts: Vec<Attempt>) -> Result<(), NotSimulated> {
        for warp in attempts.chunks(WARP_SIZE) {
            if self.explorer.steps() > self.allowance {
                break;
            }
            let (rows, watched): (Vec<_>, Vec<_>) = warp.iter().map(|it| (it.row.clone(), it.probe)).unzip();
            let readings = self.explorer.run(&rows, &watched)?;
            let hits = warp.iter().zip(&readings).enumerate().filter(|(lane, (it, reading))| {
                let is_wanted =
                    self.progress.targets(&self.function.probes, it.probe).any(|target| target.0 == it.outcome);
                is_wanted && reading.outcomes(*lane).meets(it.outcome)
            });
            self.explorer
                .keep(hits.map(|(_, (it, _))| (it.row.clone(), Discovery::Hit(it.probe, it.outcome))).collect());
        }
        Ok(())
    }

    /// Bisects for a warp of the probes whose sign a step changed, and that have a target which was never reached.
    fn bisect_some(&mut self, base: &Row, measurement: &Measurement, watched: &[usize]) -> Result<(), NotSimulated> {
        let (probes, progress) = (&self.function.probes, self.progress);
        let is_open = |probe: usize| progress.targets(probes, probe).any(|it| it.0.meets(progress.reach[probe].unseen));
        let open = watched
            .iter()
            .enumerate()
            .filter(|(_, probe)| is_open(**probe) || probes.list[**probe].kind.is_on_floats());
        let mut brackets =
            Vec::from_iter(open.filter_map(|(at, &probe)| measurement.bracket(at, probe, &mut self.random)));
        brackets.sort_by_cached_key(|_| self.random.word());
        brackets.truncate(WARP_SIZE);
        bisect(&mut self.explorer, base, &self.limbs, &mut brackets, self.allowance)?;

        let (mut attempts, mut thresholds) = (Vec::new(), Vec::new());
        for bracket in brackets {
            for value in [bracket.negative, bracket.other, 2 * bracket.other - bracket.negative] {
                let Some(row) = self.moved(base, Move { limb: bracket.limb, value }) else { continue };
                // No float may give equality, and the neighbours of the threshold are then the nearest that there are.
                if probes.list[bracket.probe].kind.is_on_floats() {
                    thresholds.push((row.clone(), Discovery::Hard));
                }
                let targets = progress.targets(probes, bracket.probe);
                attempts.extend(targets.map(|(outcome, _)| Attempt {
                    row: row.clone(),
                    probe: bracket.probe,
                    outcome,
                }));
            }
        }
        self.explorer.keep(thresholds);
        self.try_out(attempts)
    }
}

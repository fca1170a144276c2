//! The two ways to steer a probe by one limb: solving a line, and bisection.

use clarith_arith::operands::Random;
use clarith_ptx::WARP_SIZE;
use clarith_ptx::coverage::{Outcomes, Reading};

use super::explorer::Explorer;
use super::limbs::{Limb, Row};
use super::slope::{Slope, step_exponents};
use crate::harness::NotSimulated;

/// What solving one line costs, in steps of the simulator.
pub const SOLVING_STEPS: u64 = 40;

/// The base with one limb changed.
#[derive(Clone, Copy)]
pub struct Move {
    pub limb: usize,
    pub value: i128,
}

/// Two values of a limb at which a probe's distance has opposite signs.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub probe: usize,
    pub limb: usize,
    pub negative: i128,
    pub other: i128,
}

/// What the watched probes showed at a base, and at a few steps of each limb from it.
pub struct Measurement<'a> {
    limbs: &'a [Limb],
    start: Vec<i128>,
    /// For each limb, its steps: the exponent, the limb's value, and the number of the run. Run 0 is the base.
    steps: Vec<Vec<(u32, i128, usize)>>,
    /// For each warp of runs, a reading for each watched probe.
    readings: Vec<Vec<Reading>>,
}

impl<'a> Measurement<'a> {
    /// The runs need not be legal, since they only show slopes.
    pub fn take(
        explorer: &mut Explorer,
        base: &Row,
        limbs: &'a [Limb],
        watched: &[usize],
    ) -> Result<Self, NotSimulated> {
        let mut rows = vec![base.clone()];
        let mut steps_of = |limb: &Limb| {
            let step = |exponent: u32| {
                let (start, size) = (limb.get(base), 1 << exponent);
                let value = if start + size <= limb.greatest { start + size } else { start - size };
                rows.push(limb.with(base, value));
                (exponent, value, rows.len() - 1)
            };
            // A NaN lies outside the range of a float.
            let is_movable = (limb.least..=limb.greatest).contains(&limb.get(base));
            step_exponents(limb.least, limb.greatest).into_iter().filter(|_| is_movable).map(step).collect()
        };
        let steps = limbs.iter().map(&mut steps_of).collect();
        let readings = rows.chunks(WARP_SIZE).map(|warp| explorer.run(warp, watched)).collect::<Result<_, _>>()?;
        Ok(Self { limbs, start: limbs.iter().map(|limb| limb.get(base)).collect(), steps, readings })
    }

    /// `None` if that run did not come to the probe at this position among those watched.
    fn at(&self, position: usize, run: usize) -> Option<(u64, Outcomes)> {
        let (reading, lane) = (&self.readings[run / WARP_SIZE][position], run % WARP_SIZE);
        Some((reading.distances[lane], reading.outcomes(lane))).filter(|(_, outcomes)| !outcomes.is_empty())
    }

    /// The limbs in which the probe's distance is linear, with their slopes, in a random order.
    pub fn slopes(&self, position: usize, bits: u32, random: &mut Random) -> Vec<(usize, Slope)> {
        let Some((start, _)) = self.at(position, 0) else { return Vec::new() };
        let slope = |limb: usize| {
            let change = |&(exponent, value, run): &(u32, i128, usize)| {
                let change = self.at(position, run)?.0.wrapping_sub(start);
                Some((exponent, if value < self.start[limb] { change.wrapping_neg() } else { change }))
            };
            // A long step may take another branch. The shorter ones still give a slope, if a rougher one.
            Some((limb, Slope::fit(bits, self.steps[limb].iter().map_while(change))?))
        };
        let mut slopes = Vec::from_iter((0..self.limbs.len()).filter_map(slope));
        (1..slopes.len()).for_each(|at| slopes.swap(at, random.below(at + 1)));
        slopes
    }

    /// The move along a slope that should give the probe this distance.
    pub fn solve(&self, position: usize, (limb, slope): (usize, Slope), distance: i8) -> Option<Move> {
        let (start, Limb { least, greatest, .. }) = (self.start[limb], &self.limbs[limb]);
        let change = (distance as u64).wrapping_sub(self.at(position, 0)?.0);
        Some(Move { limb, value: start + slope.step_for(change, least - start, greatest - start)? })
    }

    /// A random one of the steps that changed the sign of the probe's distance.
    pub fn bracket(&self, position: usize, probe: usize, random: &mut Random) -> Option<Bracket> {
        let is_negative = |run| self.at(position, run).map(|(_, outcomes)| outcomes.meets(Outcomes::NEGATIVE));
        let at_start = is_negative(0)?;
        let steps = (0..self.limbs.len()).flat_map(|limb| self.steps[limb].iter().map(move |step| (limb, step)));
        let crossing = Vec::from_iter(steps.filter(|(_, step)| is_negative(step.2) == Some(!at_start)));
        let &(limb, &(_, value, _)) = crossing.get(random.below(crossing.len()))?;
        let (negative, other) = if at_start { (self.start[limb], value) } else { (value, self.start[limb]) };
        Some(Bracket { probe, limb, negative, other })
    }
}

/// Narrows each bracket to two neighbours, with one bracket in each lane of a warp.
pub fn bisect(
    explorer: &mut Explorer,
    base: &Row,
    limbs: &[Limb],
    brackets: &mut [Bracket],
    last_step: u64,
) -> Result<(), NotSimulated> {
    let watched = Vec::from_iter(brackets.iter().map(|it| it.probe));
    while brackets.iter().any(|it| it.negative.abs_diff(it.other) > 1) && explorer.steps() < last_step {
        let rows = Vec::from_iter(brackets.iter().map(|it| limbs[it.limb].with(base, it.negative.midpoint(it.other))));
        for (lane, (bracket, reading)) in brackets.iter_mut().zip(explorer.run(&rows, &watched)?).enumerate() {
            let middle = bracket.negative.midpoint(bracket.other);
            *if reading.outcomes(lane).meets(Outcomes::NEGATIVE) {
                &mut bracket.negative
            } else {
                &mut bracket.other
            } = middle;
        }
    }
    Ok(())
}

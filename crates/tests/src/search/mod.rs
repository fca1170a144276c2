//! Searches inside a user's function for operands that reach each of its carries, comparisons and branches.
//!
//! The function runs on the simulator, where `clarith_ptx::coverage` reads its probes. The search starts from the usual
//! hard operands, and goes on in *rounds*. A round takes one tuple as its base, and measures how each probe's distance
//! changes with each limb of the operands. Where that change is linear, `slope` solves for the limb that brings the
//! distance to zero. Where it is not, a bisection may still find the place where the sign changes.
//!
//! The search only chooses operands. They are then run on the device under test, and the oracle judges them as it does
//! any others. Rounds are seeded, and are bounded by steps and not by time, so the same operands come on any machine.

mod bit_fields;
mod explorer;
mod fault_line;
mod function;
mod jumps;
mod limbs;
mod near_misses;
mod points;
mod probe_readings;
mod progress;
mod round;
mod seeds;
mod slope;
mod steering;
mod suspects;

use clarith_arith::Batch;
use clarith_arith::operands::Random;
use clarith_core::backend::BuildSettings;
use clarith_core::worker::Session;
use clarith_ptx::WARP_SIZE;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::explorer::Explorer;
use self::function::Function;
use self::limbs::Row;
use self::progress::Progress;
use self::round::Round;
use self::seeds::Seeds;
use crate::harness::{NotSimulated, TestCall};
use crate::report::{Coverage, SourceLine};
use crate::sweep::Budget;

/// The steps of all warps together, for each unit of effort. A core takes some twenty million a second.
const STEP_BUDGET: u64 = 1 << 28;

const SHORT_STEP_BUDGET: u64 = 1 << 22;

/// The search ends once every probe has been in so many rounds that found nothing, for each unit of effort.
const FRUITLESS_ROUNDS: usize = 48;

/// Rounds run side by side in groups of this size, and each starts from what earlier groups found.
const ROUNDS_AT_ONCE: usize = 8;

const SEEDS: u64 = 1 << 12;
/// A line that is searched harder gets this many times the fruitless rounds, and another budget of steps.
const AIMED_PATIENCE: usize = 64;

/// What a search leaves, which the cache can keep.
#[derive(Serialize, Deserialize)]
struct Found {
    rows: Vec<Row>,
    /// Those of the rows that first took a branch or a select one way, or that stopped the simulator.
    branching: Vec<usize>,
    coverage: Coverage,
}

pub struct Search {
    function: Function,
    found: Found,
}

impl Search {
    /// After the whole function, each of the `aims` is searched alone. `report` is told the fraction that is done.
    pub fn run(
        like: &TestCall,
        session: &mut Session,
        settings: &BuildSettings,
        (seed, effort): (u64, u32),
        aims: &[SourceLine],
        report: impl FnMut(f64),
    ) -> Result<Self, NotSimulated> {
        let mut function = Function::new(like.plain(true), session, settings)?;
        let request = (function.identity(), seed, effort, aims);
        let work = || search(&mut function, seed, (effort, STEP_BUDGET * u64::from(effort)), aims, report);
        let found = match &session.pool().cache {
            Some(cache) => cache.remembered(&request, work)?,
            None => work()?,
        };
        Ok(Self { function, found })
    }

    /// An optimiser deletes a branch that leads only to a mistake, such as an unset value. So this makes a short search
    /// without optimisation, and returns the tuples that turn its branches.
    pub fn branches_without_optimisation(
        like: &TestCall,
        session: &mut Session,
        settings: &BuildSettings,
        seed: u64,
    ) -> Result<Batch, NotSimulated> {
        let mut function = Function::new(like.plain(false), session, settings)?;
        let found = search(&mut function, seed, (1, SHORT_STEP_BUDGET), &[], |_| ())?;
        Ok(Self { function, found }.operands_of_branches())
    }

    /// Every tuple that reached something.
    pub fn operands(&self) -> Batch {
        self.function.space.batch(&self.found.rows)
    }

    pub fn operands_of_branches(&self) -> Batch {
        self.operands().select(&self.found.branching)
    }

    pub fn coverage(&self) -> Coverage {
        self.found.coverage.clone()
    }
}

fn search(
    function: &mut Function,
    seed: u64,
    (effort, budget): (u32, u64),
    aims: &[SourceLine],
    mut report: impl FnMut(f64),
) -> Result<Found, NotSimulated> {
    let mut random = Random::new(seed, "search");
    let seeds = Seeds::draw(function, Budget::scaled(SEEDS, &function.test_call().subject.spec).count, &mut random);
    function.limit_steps(&seeds.uniform)?;
    let mut progress = Progress::new(&function.probes);

    let mut explorer = Explorer::new(function, &progress);
    for warp in seeds.mixed(&mut random).chunks(WARP_SIZE) {
        explorer.run(warp, &[])?;
        if explorer.steps() > budget / 4 {
            break;
        }
    }
    progress.merge(explorer.finish());
    points::make_elements_hard(function, &seeds, &mut progress, (seed, effort))?;

    let mut number = 0;
    for (pass, aim) in [None].into_iter().chain(aims.iter().map(Some)).enumerate() {
        let (start, mut last_fruitful) = (if aim.is_some() { progress.steps } else { 0 }, number);
        let patience = FRUITLESS_ROUNDS * effort as usize * if aim.is_some() { AIMED_PATIENCE } else { 1 };
        while progress.steps < start + budget {
            let plan = progress.plan(&function.probes, aim);
            if plan.is_done() || number - last_fruitful >= patience * plan.parts() {
                break;
            }
            // Each round gets its share of what is left, so that a slow function cannot overrun the budget.
            let allowance = (start + budget - progress.steps).div_ceil(ROUNDS_AT_ONCE as u64);
            let round = |number| Round::new(function, &progress, (seed, number), allowance).run(&seeds, &plan);
            let found: Result<Vec<_>, _> = (number..number + ROUNDS_AT_ONCE).into_par_iter().map(round).collect();
            number += ROUNDS_AT_ONCE;
            progress.forget_recent();
            for new_rows in found? {
                last_fruitful = if progress.merge(new_rows) { number } else { last_fruitful };
            }
            report((pass as f64 + (progress.steps - start) as f64 / budget as f64) / (1 + aims.len()) as f64);
        }
    }
    bit_fields::steer(function, &seeds, &mut progress, (seed, effort))?;
    near_misses::add(function, &mut progress);
    jumps::add(function, &seeds, &mut progress, (seed, effort));
    Ok(Found { coverage: progress.coverage(&function.probes), rows: progress.found, branching: progress.branching })
}

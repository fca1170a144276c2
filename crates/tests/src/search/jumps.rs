//! Operands on both sides of a function's jumps, under `--against`.
//!
//! A division by a constant compiles to a product and a shift, and a rounding is one instruction, so neither has a goal.
//! The generator finds their jumps from the formula. Where there is none, they are found by running the function.

use clarith_arith::Batch;
use clarith_arith::operands::{JumpObserver, Random};
use clarith_ptx::WARP_SIZE;

use super::explorer::{Explorer, LAUNCH_STEPS};
use super::function::Function;
use super::progress::{Discovery, Progress};
use super::seeds::Seeds;
use crate::harness::StepCounter;
use crate::sweep::Budget;

/// These are for each unit of effort, and are shared among the operands.
const STEP_BUDGET: u64 = 1 << 24;
const MAX_JUMPS: u64 = 1 << 11;

pub fn add(function: &Function, seeds: &Seeds, progress: &mut Progress, (seed, effort): (u64, u32)) {
    let (subject, signature) = (&function.test_call().subject, function.test_call().signature());
    if !subject.formula().is_call() {
        return;
    }
    let (mut random, mut explorer) = (Random::new(seed, "jumps"), Explorer::new(function, progress));
    let share = |whole: u64| (whole * u64::from(effort)).div_ceil(signature.free_inputs().count() as u64);
    for input in signature.free_inputs() {
        let mut steps = StepCounter::default();
        let results = |batch: &Batch| {
            let of_warp = |rows: &[usize]| {
                steps.0 += LAUNCH_STEPS;
                (steps.0 < share(STEP_BUDGET)).then(|| function.results(batch.select(rows), &mut steps).ok())?
            };
            let warps: Option<Vec<_>> = Vec::from_iter(0..batch.rows()).chunks(WARP_SIZE).map(of_warp).collect();
            warps?.into_iter().reduce(|mut all, warp| {
                all.append(warp);
                all
            })
        };
        let wanted = share(Budget::scaled(MAX_JUMPS, &subject.spec).count) as usize;
        let starts = function.space.batch(&seeds.mixed(&mut random));
        let mut observer = JumpObserver { input, function: results };
        let nearest = observer.nearest_to_jumps(&starts, function.probes.constants.iter().copied());
        for batch in observer.beside_jumps(starts, wanted, &mut random).into_iter().chain(nearest) {
            explorer.keep((0..batch.rows()).map(|row| (function.space.row(&batch, row), Discovery::Hard)).collect());
        }
    }
    progress.merge(explorer.finish());
}

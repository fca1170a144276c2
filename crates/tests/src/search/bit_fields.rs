//! Steers comparisons of bit fields, such as `(a & 0xffff) == 0x1234 && a >> 24 == 0x77`.
//!
//! A field is not linear in its limb, and a move of the whole limb undoes the limb's other fields. But each bit of a field
//! adds a fixed amount to the comparison's distance. So this measures that amount for every bit of the operands, and
//! clears the distance from its lowest bit upwards. It takes the comparisons near a missed goal one after another, and
//! leaves alone the bits that an earlier one depends on.

use clarith_arith::operands::Random;
use clarith_ptx::WARP_SIZE;
use clarith_ptx::coverage::{ProbeKind, Reading};

use super::explorer::Explorer;
use super::function::Function;
use super::limbs::Row;
use super::progress::Progress;
use super::seeds::Seeds;
use crate::harness::NotSimulated;

/// For each unit of effort.
const STEP_BUDGET: u64 = 1 << 21;
const TRIES: u32 = 96;

/// The comparisons among this many probes on either side of a missed goal are taken to decide it.
const NEIGHBOURS: usize = 12;

/// A tuple with one bit flipped, and what that adds to a distance.
struct Flip {
    row: Row,
    change: u64,
}

pub fn steer(
    function: &Function,
    seeds: &Seeds,
    progress: &mut Progress,
    (seed, effort): (u64, u32),
) -> Result<(), NotSimulated> {
    let (probes, unmet) = (&function.probes.list, progress.plan(&function.probes, None).unmet);
    // A point with one bit flipped is off its curve.
    if unmet.is_empty() || function.test_call().subject.spec.contract.points.is_some() {
        return Ok(());
    }
    let (mut random, mut explorer) = (Random::new(seed, "bit fields"), Explorer::new(function, progress));
    let last_step = STEP_BUDGET * u64::from(effort);
    for _ in 0..TRIES.saturating_mul(effort) {
        let goal = random.pick(&unmet);
        let (mut row, mut settled) = (random.pick(&seeds.uniform), Vec::new());
        for (probe, kind) in
            probes.iter().map(|it| it.kind).enumerate().take(goal + NEIGHBOURS).skip(goal.saturating_sub(NEIGHBOURS))
        {
            let ProbeKind::Comparison { is_equality, .. } = kind else { continue };
            // Some of the comparisons may have to be false.
            if kind.is_on_floats() || (probe != goal && random.one_in(5)) {
                continue;
            }
            let distance = if is_equality { 0 } else { random.pick(&[u64::MAX, 0, 1]) };
            let Some((start, flips)) = measure(function, &mut explorer, &row, probe, &settled, last_step)? else {
                continue;
            };
            if let Some(solved) = solve(&row, &flips, distance.wrapping_sub(start), kind.bits()) {
                row = solved;
                settled.push(probe);
            }
        }
        if !settled.is_empty() {
            explorer.run(&[row], &[])?;
        }
    }
    progress.merge(explorer.finish());
    Ok(())
}

/// The probe's distance at the base, and the flips that leave each of the `settled` probes as it is.
/// `None` if the base does not come to the probe, or if the steps are spent.
fn measure(
    function: &Function,
    explorer: &mut Explorer,
    base: &Row,
    probe: usize,
    settled: &[usize],
    last_step: u64,
) -> Result<Option<(u64, Vec<Flip>)>, NotSimulated> {
    if explorer.steps() > last_step {
        return Ok(None);
    }
    let watched = [&[probe], settled].concat();
    let distance =
        |reading: &Reading, lane: usize| (!reading.outcomes(lane).is_empty()).then(|| reading.distances[lane]);
    let at_base = explorer.run(std::slice::from_ref(base), &watched)?;
    let Some(start) = distance(&at_base[0], 0) else { return Ok(None) };
    let (mut flipped, mut flips) = (function.space.with_each_bit_flipped(base).peekable(), Vec::new());
    while flipped.peek().is_some() && explorer.steps() <= last_step {
        let warp = Vec::from_iter(flipped.by_ref().take(WARP_SIZE));
        let readings = explorer.run(&warp, &watched)?;
        flips.extend(warp.into_iter().enumerate().filter_map(|(lane, row)| {
            let is_harmless =
                readings.iter().zip(&at_base).skip(1).all(|(now, was)| distance(now, lane) == distance(was, 0));
            let change = distance(&readings[0], lane)?.wrapping_sub(start);
            is_harmless.then_some(Flip { row, change })
        }));
    }
    Ok(Some((start, flips)))
}

/// The base with those of the flips whose changes add up to `wanted`, in its low `bits`.
fn solve(base: &Row, flips: &[Flip], mut wanted: u64, bits: u32) -> Option<Row> {
    let mut row = base.clone();
    while wanted.trailing_zeros() < bits {
        let flip = flips.iter().find(|it| it.change.trailing_zeros() == wanted.trailing_zeros())?;
        row.iter_mut().zip(base.iter().zip(&flip.row)).for_each(|(byte, (was, flipped))| *byte ^= was ^ flipped);
        wanted = wanted.wrapping_sub(flip.change);
    }
    Some(row)
}

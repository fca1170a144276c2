//! Operands that miss an equality by one bit.
//!
//! A test of many limbs may ignore some bits, through a wrong mask or a short loop. No instruction is left to show that.
//! So each bit of the operands is flipped in turn, in tuples on which the function's last tests found equality.

use super::explorer::Explorer;
use super::function::Function;
use super::limbs::Row;
use super::progress::{Discovery, Progress};
use crate::sweep::Budget;

const MAX_TUPLES: u64 = 1 << 13;

/// How many of a test's tuples are used. The latest ones were steered to, and so look the most random.
const BASES_PER_TEST: usize = 2;

pub fn add(function: &Function, progress: &mut Progress) {
    let spec = &function.test_call().subject.spec;
    // A point with one bit flipped is off its curve.
    if spec.contract.points.is_some() {
        return;
    }
    let probes = function.probes.list.iter().zip(&progress.reach).rev();
    let tests = probes.filter(|(probe, _)| probe.kind.tests_equality());
    let bases = tests.flat_map(|(_, reach)| reach.at_zero.iter().rev().take(BASES_PER_TEST));
    let flips = bases.flat_map(|&base| function.space.with_each_bit_flipped(&progress.found[base]));
    let rows =
        flips.take(Budget::scaled(MAX_TUPLES, spec).count as usize).map(|row: Row| (row, Discovery::Hard)).collect();

    let mut explorer = Explorer::new(function, progress);
    explorer.keep(rows);
    progress.merge(explorer.finish());
}

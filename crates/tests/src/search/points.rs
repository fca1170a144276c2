//! What a search does differently when its operands are points of a curve.

use std::collections::HashSet;

use clarith_arith::operands::{Intermediates, Random};
use clarith_arith::{Batch, Name, Tuple};
use clarith_ptx::{Step, WARP_SIZE, Watcher};
use rayon::prelude::*;

use super::STEP_BUDGET;
use super::explorer::Explorer;
use super::function::Function;
use super::limbs::{Limb, Row};
use super::progress::{Discovery, Progress};
use super::seeds::Seeds;
use crate::harness::{NotSimulated, StepCounter};

/// What a root in the field costs, in steps of the simulator.
const ROOT_STEPS: u64 = 1000;

/// How many hard values each of a formula's elements is given for each unit of effort, if the budget allows.
const VALUES_PER_ELEMENT: usize = 256;

/// Two extreme elements may show a fault only if one of them is the greater, and was left unreduced too.
const DRAWS_PER_PAIR: u32 = 8;

/// The first elements of a formula are all that can be found, so later words are not collected.
const MAX_WORDS: usize = 1 << 18;

/// `moved` is the `base` with another value in the `limb`. For a point, this changes other coordinates to suit it.
pub fn back_on_curve(
    function: &Function,
    explorer: &mut Explorer,
    base: &Row,
    moved: Row,
    limb: &Limb,
    random: &mut Random,
) -> Option<Row> {
    let points = function.test_call().subject.spec.contract.points.as_ref();
    let Some(points) = points.filter(|it| it.coordinates(limb.input).is_some() && moved != *base) else {
        return Some(moved);
    };
    explorer.charge(ROOT_STEPS);
    let (old, mut operands) = (function.space.tuple(base), function.space.tuple(&moved));
    let point = points.back_on_curve(limb.input, &old[&limb.input], &operands[&limb.input], limb.coordinate, random)?;
    operands.insert(limb.input, point);
    Some(function.space.row_of(&operands))
}

/// Collects the words that the first lane reads, and their halves.
#[derive(Default)]
struct Words(HashSet<u64>);

impl Watcher for Words {
    fn see(&mut self, step: &Step) {
        if self.0.len() < MAX_WORDS {
            self.0.extend(step.sources.iter().flat_map(|source| [source[0], source[0] >> 32, source[0] & 0xffff_ffff]));
        }
    }
}

fn formula_on(function: &Function, sample: Tuple) -> Option<Intermediates> {
    let (row, mut words) = ([function.space.row_of(&sample)], Words::default());
    function.judgements(&row)[0].is_legal().then_some(())?;
    function.run(&row, &mut words).ok()?;
    let result = |operands: &Tuple| {
        function.results(Batch::of([operands]), &mut StepCounter::default()).ok()?.tuple(0).remove(&Name::R)
    };
    Intermediates::find(function.test_call().subject.spec.contract.points.as_ref()?, sample, &words.0, result)
}

/// Gives each field element inside the formula hard values in turn. This may take a third of the steps.
pub fn make_elements_hard(
    function: &Function,
    seeds: &Seeds,
    progress: &mut Progress,
    (seed, effort): (u64, u32),
) -> Result<(), NotSimulated> {
    let Some(points) = &function.test_call().subject.spec.contract.points else { return Ok(()) };
    let ordinary = function.space.tuple(&seeds.uniform[0]);
    let special = points.special_cases(&ordinary, &mut Random::new(seed, "special cases"));
    let formulas = Vec::from_iter([ordinary].into_iter().chain(special).filter_map(|it| formula_on(function, it)));
    let elements =
        Vec::from_iter(formulas.iter().flat_map(|formula| (0..formula.count()).map(move |it| (formula, it))));

    let budget = STEP_BUDGET / 3 * u64::from(effort);
    let new_rows = |(number, &(formula, element)): (usize, &(&Intermediates, usize))| {
        let (mut explorer, mut random) =
            (Explorer::new(function, progress), Random::new(seed, &format!("element {number}")));
        let mut for_pairs = Random::new(seed, &format!("pairs of element {number}"));
        let pairs = (0..effort * DRAWS_PER_PAIR).flat_map(|_| formula.with_extreme_pairs(element, &mut for_pairs));
        let alone = (0..effort as usize * VALUES_PER_ELEMENT).map(|_| formula.with_hard_element(element, &mut random));
        let mut tuples = alone.chain(pairs.map(Some)).peekable();
        while tuples.peek().is_some() && explorer.steps() <= budget / elements.len() as u64 {
            let rows = Vec::from_iter(tuples.by_ref().take(WARP_SIZE).flatten().map(|it| function.space.row_of(&it)));
            explorer.charge(2 * WARP_SIZE as u64 * ROOT_STEPS);
            explorer.run(&rows, &[])?;
            explorer.keep(rows.into_iter().map(|row| (row, Discovery::Hard)).collect());
        }
        Ok(explorer.finish())
    };
    let found: Result<Vec<_>, NotSimulated> = elements.par_iter().enumerate().map(new_rows).collect();
    found?.into_iter().for_each(|new_rows| _ = progress.merge(new_rows));
    Ok(())
}

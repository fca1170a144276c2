//! Tells the racing reads whose values are used from those whose values are thrown away.
//!
//! A kernel often loads from a clamped index, as in `y[min(n - 1, i)]`, and then masks the lanes that were past the end.
//! Those lanes race with the element's owner, and no harm comes of it. So the kernel runs again, and each value that a
//! racing read gave is followed through the registers. It is used once it decides a branch or an address, or leaves its
//! thread's registers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Mistake;
use super::idioms::only_skips_a_mark;
use crate::instruction::{IntegerOp, Op, Slot, Space};
use crate::lanes::{Lanes, Mask, lanes_of, mask_of};
use crate::machine::{Effect, Event, Step, Watcher};
use crate::module::{Module, Site};

/// With more racing bytes than this, every race is reported.
const MAX_BYTES: usize = 1 << 20;

/// A load, its block if it reads shared memory, and a position there.
type Element = (Site, Option<usize>, usize);

#[derive(Default)]
pub struct RacyReads {
    /// The first race of each load.
    pub mistakes: BTreeMap<Site, Mistake>,
    /// The thread that writes each element, if only one does. Its own read does not race.
    writers: BTreeMap<Element, Option<u32>>,
}

impl RacyReads {
    pub fn add(&mut self, element: Element, writer: Option<u32>, mistake: impl FnOnce() -> Mistake) {
        self.mistakes.entry(element.0).or_insert_with(mistake);
        if !self.is_full() {
            let known = self.writers.entry(element).or_insert(writer);
            *known = known.filter(|&it| Some(it) == writer);
        }
    }

    pub fn is_full(&self) -> bool {
        self.writers.len() >= MAX_BYTES
    }
}

pub struct UsedReads<'a> {
    module: &'a Module,
    racy: &'a RacyReads,
    /// The loads that gave a value that was used.
    pub used: BTreeSet<Site>,
    block: usize,
    first_thread: usize,
    /// For each result of the current load, the lanes in which it races.
    loaded: Vec<Mask>,
    /// By its warp's first thread, the lanes of a register that hold what each load gave.
    tainted: HashMap<(usize, Slot), Vec<(Site, Mask)>>,
}

fn key(step: &Step, slot: Slot) -> (usize, Slot) {
    (
        step.first_thread,
        if let Slot::Register(index) = slot { Slot::Register(step.registers as u32 + index) } else { slot },
    )
}

impl<'a> UsedReads<'a> {
    pub fn new(module: &'a Module, racy: &'a RacyReads) -> Self {
        Self {
            module,
            racy,
            used: BTreeSet::new(),
            block: 0,
            first_thread: 0,
            loaded: Vec::new(),
            tainted: HashMap::new(),
        }
    }

    fn taints(&self, step: &Step, slot: Slot, lanes: Mask) -> impl Iterator<Item = (Site, Mask)> {
        let taints = self.tainted.get(&key(step, slot)).into_iter().flatten();
        taints.map(move |&(load, own)| (load, own & lanes)).filter(|(_, lanes)| *lanes != 0)
    }

    fn set(&mut self, step: &Step, result: Slot, taints: &[(Site, Mask)]) {
        let mut all = Vec::from_iter(
            self.taints(step, result, !step.active).chain(taints.iter().copied().filter(|(_, lanes)| *lanes != 0)),
        );
        all.sort();
        all.dedup();
        match all.is_empty() {
            true => self.tainted.remove(&key(step, result)),
            false => self.tainted.insert(key(step, result), all),
        };
    }
}

impl Watcher for UsedReads<'_> {
    fn see(&mut self, step: &Step) {
        self.first_thread = step.first_thread;
        self.loaded.clear();
        if self.tainted.is_empty() {
            return;
        }
        let instruction = step.instruction;
        let lanes_from = |source: usize| match (&instruction.op, source) {
            (Op::Integer(IntegerOp::Select, _), 0) => step.active & mask_of(step.sources[2]),
            (Op::Integer(IntegerOp::Select, _), 1) => step.active & !mask_of(step.sources[2]),
            _ => step.active,
        };
        let mut taints = Vec::from_iter(
            instruction.sources.iter().enumerate().flat_map(|(at, &slot)| self.taints(step, slot, lanes_from(at))),
        );
        let mut used =
            Vec::from_iter(instruction.guard.iter().flat_map(|it| self.taints(step, it.predicate, step.present)));
        used.retain(|&(load, _)| !only_skips_a_mark(self.module, step.site, load));
        if !matches!(
            instruction.op,
            Op::Integer(..) | Op::Float(..) | Op::Compare(_) | Op::Convert { .. } | Op::Unpack(_)
        ) {
            used.append(&mut taints);
        }
        self.used.extend(used.into_iter().map(|(load, _)| load));
        taints.retain(|(load, _)| !self.used.contains(load));
        instruction.results.iter().for_each(|&result| self.set(step, result, &taints));
    }

    fn amend(&mut self, step: &Step, _: &mut [Lanes; 4]) {
        for (&result, lanes) in step.instruction.results.iter().zip(std::mem::take(&mut self.loaded)) {
            self.set(step, result, &[(step.site, lanes)]);
        }
    }

    fn notice(&mut self, event: Event) {
        match event {
            Event::BlockEntered(block) => self.block = block,
            Event::Access { origin, lanes, spots, bytes, effect: Effect::Read }
                if self.racy.mistakes.contains_key(&origin.site) && !self.used.contains(&origin.site) =>
            {
                // A compiler loads a whole vector where the source reads only some of it.
                let results = self.module.instruction(origin.site).results.len();
                let races = |lane: usize, result: usize| {
                    let start = spots.positions[lane] + result * bytes / results;
                    let element =
                        |position| (origin.site, (spots.space(lane) == Space::Shared).then_some(self.block), position);
                    let mut writers = self.racy.writers.range(element(start)..element(start + bytes / results));
                    writers.any(|(_, writer)| *writer != Some((self.first_thread + lane) as u32))
                };
                self.loaded = (0..results)
                    .map(|result| {
                        lanes_of(lanes).filter(|&lane| races(lane, result)).fold(0, |lanes, lane| lanes | 1 << lane)
                    })
                    .collect();
            }
            _ => {}
        }
    }
}

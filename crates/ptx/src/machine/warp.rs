//! A warp, and the choice of which of its threads run next.
//!
//! Threads that are at the same place with the same calls behind them form a *path*, and run together. A branch may
//! split a path. The path that is earliest in the code always runs first, so it catches up with the others, and paths
//! that meet are merged. A path that needs other threads, as a shuffle does, waits while the rest run. So
//! does one that keeps reading the same value from memory, as at a lock.

use std::cmp::Ordering;

use super::execute::run_path;
use super::grid::Grid;
use super::memory::{LocalMemory, Memory};
use super::transfers::ROW_BYTES;
use super::{Cause, Effect, Event, Origin, Stop, Thread, Unset, Watcher};
use crate::instruction::{BarrierReduction, Collective, Instruction, Op, Slot};
use crate::lanes::{Aligned, Lanes, Mask, WARP_SIZE, assign, lanes_of, mask_of};
use crate::module::{Module, Site};
use crate::semantics::{Results, collective};

static ZEROS: Lanes = [0; _];

/// One call of a function. Paths have no lanes in common, so their frames may lie in the same places.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub function: u32,
    /// Its first register, its first byte of local memory, and the number of its first object there.
    pub registers: usize,
    pub local: usize,
    pub first_object: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Path {
    pub lanes: Mask,
    /// The next instruction.
    pub site: Site,
    pub frame: Frame,
    /// The calls that led here, and the frame that each was made from.
    pub calls: Vec<Site>,
    pub callers: Vec<Frame>,
    pub is_waiting: bool,
    /// It waits only until the other warps have had a turn.
    pub is_polling: bool,
}

/// Some threads at a barrier.
pub(super) struct Waiter {
    pub warp: usize,
    pub lanes: Mask,
    /// Those of them that bring a true predicate.
    pub ayes: Mask,
    pub barrier: u32,
    /// How many threads the barrier is for, or 0 for all.
    pub count: u32,
    pub site: Site,
    pub calls: Vec<Site>,
}

impl Path {
    /// A call comes before the code inside it, and that comes before the code after the call.
    fn order(&self, other: &Self) -> Ordering {
        self.calls.iter().chain([&self.site]).cmp(other.calls.iter().chain([&other.site]))
    }
}

#[derive(Default)]
pub(super) struct Registers {
    pub values: Vec<Aligned<Lanes>>,
    pub carry: Aligned<Lanes>,
}

impl Registers {
    #[inline(always)]
    pub fn read<'a>(&'a self, module: &'a Module, frame: &Frame, slot: Option<&Slot>) -> &'a Lanes {
        match slot {
            Some(&Slot::Register(index)) => &self.values[frame.registers + index as usize].0,
            Some(&Slot::Constant(index)) => &module.constants[index as usize],
            Some(Slot::Carry) => &self.carry.0,
            Some(Slot::Sink) | None => &ZEROS,
        }
    }

    #[inline(always)]
    pub fn write(&mut self, frame: &Frame, slots: &[Slot], values: &[Lanes], lanes: Mask) {
        for (slot, value) in slots.iter().zip(values) {
            match *slot {
                Slot::Register(index) => assign(&mut self.values[frame.registers + index as usize].0, value, lanes),
                Slot::Carry => assign(&mut self.carry.0, value, lanes),
                Slot::Sink | Slot::Constant(_) => {}
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Warp {
    pub state: WarpState,
    local: LocalMemory,
}

#[derive(Default)]
pub(super) struct WarpState {
    pub registers: Registers,
    /// All but the path that is running.
    pub paths: Vec<Path>,
    /// The lanes that have a thread which has not ended.
    pub living: Mask,
    pub steps: u64,
    pub block: usize,
    /// The number of its first thread in the block.
    pub first_thread: usize,
    /// The threads that have passed `bar.arrive` in this turn.
    pub arrived: Vec<Waiter>,
    /// Digests of the latest strong reads, and how many reads since the last pause have repeated one.
    pub polls: [u64; 4],
    pub repeated_polls: u32,
}

impl WarpState {
    pub fn origin<'a>(&self, path: &'a Path) -> Origin<'a> {
        Origin { warp: self.first_thread / WARP_SIZE, site: path.site, calls: &path.calls }
    }

    /// Without a `lane`, the path's first is named.
    pub fn stop(&self, module: &Module, path: &Path, lane: Option<usize>, cause: Cause) -> Stop {
        let lane = lane.unwrap_or(path.lanes.trailing_zeros() as usize % WARP_SIZE);
        let thread = Thread { block: self.block, in_block: self.first_thread + lane };
        Stop { cause, place: Some(module.place(path.site, &path.calls)), thread: Some(thread) }
    }

    /// For a warp that cannot go on. `None` unless some of its lanes wait at a collective.
    pub fn stop_at_collective(&self, module: &Module) -> Option<Stop> {
        let path = self.paths.iter().find(|path| matches!(module.instruction(path.site).op, Op::Collective(_)))?;
        let masks = self.registers.read(module, &path.frame, module.instruction(path.site).sources.last());
        Some(self.stop(module, path, None, Cause::WarpDeadlock(masks[lanes_of(path.lanes).next()?] as Mask)))
    }

    /// `None` unless the path is at a barrier.
    pub fn waiter(&self, module: &Module, path: &Path) -> Option<Waiter> {
        let Instruction { op: Op::Barrier(_), sources, .. } = module.instruction(path.site) else { return None };
        let [votes, barrier, count] = [0, 1, 2].map(|at| self.registers.read(module, &path.frame, sources.get(at)));
        let first = path.lanes.trailing_zeros() as usize % WARP_SIZE;
        Some(Waiter {
            warp: self.first_thread / WARP_SIZE,
            lanes: path.lanes,
            ayes: mask_of(votes) & path.lanes,
            barrier: barrier[first] as u32,
            count: count[first] as u32,
            site: path.site,
            calls: path.calls.clone(),
        })
    }

    pub fn waiters(&self, module: &Module) -> impl Iterator<Item = Waiter> {
        self.paths.iter().filter(|path| !path.is_polling).filter_map(move |path| self.waiter(module, path))
    }

    /// So many `threads` have waited at the barrier, and `ayes` of them with a true predicate.
    pub fn pass_barrier(&mut self, module: &Module, number: u32, threads: u32, ayes: u32) {
        let mut paths = std::mem::take(&mut self.paths);
        for path in paths.iter_mut().filter(|path| path.is_waiting && !path.is_polling) {
            let Instruction { op: Op::Barrier(barrier), results, .. } = module.instruction(path.site) else { continue };
            if self.waiter(module, path).is_some_and(|it| it.barrier == number) {
                let result = match barrier.reduction {
                    Some(BarrierReduction::All) => u64::from(ayes == threads),
                    Some(BarrierReduction::Any) => u64::from(ayes > 0),
                    _ => ayes.into(),
                };
                self.registers.write(&path.frame, results, &[[result; _]], path.lanes);
                (path.site, path.is_waiting) = (path.site + 1, false);
            }
        }
        self.paths = paths;
    }
}

/// A warp with all that it needs to run.
pub(super) struct Running<'a> {
    pub module: &'a Module,
    pub memory: Memory<'a>,
    pub warp: &'a mut WarpState,
}

impl<'a> Running<'a> {
    pub fn new(grid: &'a Grid, shared: &'a mut [u32], warp: &'a mut Warp) -> Self {
        Self { module: grid.module, memory: Memory::new(grid, shared, &mut warp.local), warp: &mut warp.state }
    }

    pub fn stop(&self, path: &Path, cause: Cause) -> Stop {
        self.warp.stop(self.module, path, self.memory.lane_at_fault, cause)
    }

    /// Runs until every thread has ended, or waits for other warps.
    pub fn run(&mut self, watcher: &mut impl Watcher) -> Result<(), Stop> {
        for path in self.warp.paths.iter_mut().filter(|path| path.is_polling) {
            (path.is_waiting, path.is_polling) = (false, false);
        }
        loop {
            while let Some(mut path) = self.take_earliest_path() {
                run_path(self, &mut path, watcher).map_err(|cause| self.stop(&path, cause))?;
                self.warp.paths.extend((path.lanes != 0).then_some(path));
            }
            if !self.join_waiting_collectives(watcher)? {
                return Ok(());
            }
        }
    }

    fn take_earliest_path(&mut self) -> Option<Path> {
        let paths = &mut self.warp.paths;
        let runnable = (0..paths.len()).filter(|&index| !paths[index].is_waiting);
        let mut earliest = paths.swap_remove(runnable.min_by(|&left, &right| paths[left].order(&paths[right]))?);
        paths.retain(|other| {
            let has_met = other.site == earliest.site && other.calls == earliest.calls;
            earliest.lanes |= if has_met { other.lanes } else { 0 };
            !has_met
        });
        Some(earliest)
    }

    /// The lanes of the path that the instruction's guard lets run.
    #[inline(always)]
    pub fn active_lanes(&self, path: &Path, instruction: &Instruction) -> Mask {
        let Some(guard) = instruction.guard else { return path.lanes };
        let holds = mask_of(self.warp.registers.read(self.module, &path.frame, Some(&guard.predicate)));
        path.lanes & if guard.is_negated { !holds } else { holds }
    }

    /// The living lanes that must take part in the collective instruction that the path is at.
    pub fn lanes_needed(&self, path: &Path, active: Mask) -> Mask {
        let masks =
            self.warp.registers.read(self.module, &path.frame, self.module.instruction(path.site).sources.last());
        lanes_of(active).fold(0, |needed, lane| needed | masks[lane] as Mask) & self.warp.living
    }

    pub fn sources_of(&self, path: &Path) -> Vec<Lanes> {
        let read = |slot| *self.warp.registers.read(self.module, &path.frame, Some(slot));
        self.module.instruction(path.site).sources.iter().map(read).collect()
    }

    /// Completes a collective instruction for the `active` lanes of a path, with the sources of all that are `present`.
    pub fn exchange(
        &mut self,
        path: &Path,
        active: Mask,
        sources: &[Lanes],
        present: Mask,
        watcher: &mut impl Watcher,
    ) -> Result<(), Cause> {
        let (instruction, origin) = (self.module.instruction(path.site), self.warp.origin(path));
        let (mut results, count): (Results, _) = (Default::default(), instruction.results.len());
        let rows = |offset: i64| sources[0].map(|address| address.wrapping_add_signed(offset));
        let moved_rows = match instruction.op {
            Op::Collective(Collective::LoadMatrices { transposes, space, offset }) => Some((
                self.memory.load_matrices(space, &rows(offset), transposes, &mut results[..count])?,
                Effect::Read,
            )),
            Op::Collective(Collective::StoreMatrices { transposes, space, offset }) => {
                let matrices = &sources[1..sources.len() - 1];
                Some((
                    self.memory.store_matrices(space, &rows(offset), transposes, matrices)?,
                    Effect::Write { unchanged: 0 },
                ))
            }
            Op::Collective(Collective::MultiplyMatrices(product)) => {
                product.compute(sources, watcher.rounding(), &mut results);
                None
            }
            Op::Collective(op) => {
                let (rubbish, first) = (self.memory.grid.launch.rubbish, self.warp.first_thread);
                collective::compute(
                    op,
                    sources,
                    present,
                    |lane| rubbish.part(Unset::AbsentLane(path.site), first + lane),
                    &mut results,
                );
                None
            }
            _ => None,
        };
        let met = || Event::Collective { origin, active, present, sources, results: &results[..count] };
        // The lanes have met before the rows are moved, and do not part until that is done.
        if let Some((lanes, effect)) = moved_rows {
            watcher.notice(met());
            watcher.notice(Event::Access { origin, lanes, spots: &self.memory.spots, bytes: ROW_BYTES, effect });
        }
        watcher.notice(met());
        self.warp.registers.write(&path.frame, &instruction.results, &results, active);
        Ok(())
    }

    /// Lanes may meet in a collective from different places in the code, if the instructions there are alike.
    /// Returns whether any path can now go on.
    fn join_waiting_collectives(&mut self, watcher: &mut impl Watcher) -> Result<bool, Stop> {
        let mut paths = std::mem::take(&mut self.warp.paths);
        let collective_at = |path: &Path| match self.module.instruction(path.site) {
            Instruction { op: Op::Collective(collective), sources, .. } if !path.is_polling => {
                Some((*collective, sources.len()))
            }
            _ => None,
        };
        let mut ready = Vec::new();
        for (index, path) in paths.iter().enumerate().filter(|(_, path)| collective_at(path).is_some()) {
            let (mut sources, mut present) = (self.sources_of(path), 0);
            for other in paths.iter().filter(|other| collective_at(other) == collective_at(path)) {
                sources.iter_mut().zip(self.sources_of(other)).for_each(|(all, own)| assign(all, &own, other.lanes));
                present |= other.lanes;
            }
            ready.extend((self.lanes_needed(path, path.lanes) & !present == 0).then_some((index, sources, present)));
        }
        for (index, sources, present) in &ready {
            let path = &mut paths[*index];
            self.exchange(path, path.lanes, sources, *present, watcher).map_err(|cause| self.stop(path, cause))?;
            (path.site, path.is_waiting) = (path.site + 1, false);
        }
        self.warp.paths = paths;
        Ok(!ready.is_empty())
    }
}

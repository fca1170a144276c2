//! A warp, and the choice of which of its threads run next.
//!
//! Threads that are at the same place with the same calls behind them form a *path*, and run together. A branch may
//! split a path. The path that is earliest in the code always runs first, so it catches up with the others, and paths
//! that meet are merged. A path that needs other threads, as a shuffle does, waits while the rest run.

use std::cmp::Ordering;

use super::execute::run_path;
use super::launch::Grid;
use super::memory::{LocalMemory, Memory};
use super::{Cause, Stop, Unset, Watcher};
use crate::instruction::{BarrierReduction, Collective, Instruction, Op, Slot};
use crate::lanes::{Aligned, Lanes, Mask, assign, lanes_of, mask_of};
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
    state: WarpState,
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
}

impl Warp {
    pub fn has_ended(&self) -> bool {
        self.state.paths.is_empty()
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
        Self { module: grid.module, memory: Memory { grid, shared, local: &mut warp.local }, warp: &mut warp.state }
    }

    pub fn stop(&self, path: &Path, cause: Cause) -> Stop {
        Stop { cause, place: Some(self.module.place(path.site, &path.calls)) }
    }

    /// Runs until every thread has ended, or waits for other warps.
    pub fn run(&mut self, watcher: &mut impl Watcher) -> Result<(), Stop> {
        loop {
            while let Some(mut path) = self.take_earliest_path() {
                run_path(self, &mut path, watcher).map_err(|cause| self.stop(&path, cause))?;
                self.warp.paths.extend((path.lanes != 0).then_some(path));
            }
            if !self.join_waiting_collectives()? {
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
    pub fn exchange(&mut self, path: &Path, active: Mask, sources: &[Lanes], present: Mask) -> Result<(), Cause> {
        let instruction = self.module.instruction(path.site);
        let mut results: Results = Default::default();
        let rows = |offset: i64| sources[0].map(|address| address.wrapping_add_signed(offset));
        match instruction.op {
            Op::Collective(Collective::LoadMatrices { transposes, space, offset }) => {
                self.memory.load_matrices(
                    space,
                    &rows(offset),
                    transposes,
                    &mut results[..instruction.results.len()],
                )?;
            }
            Op::Collective(Collective::StoreMatrices { transposes, space, offset }) => {
                self.memory.store_matrices(space, &rows(offset), transposes, &sources[1..sources.len() - 1])?;
            }
            Op::Collective(op) => {
                let rubbish = self.memory.grid.launch.rubbish.word(Unset::AbsentLane(path.site));
                collective::compute(op, sources, present, rubbish, &mut results);
            }
            _ => {}
        }
        self.warp.registers.write(&path.frame, &instruction.results, &results, active);
        Ok(())
    }

    /// Lanes may meet in a collective from different places in the code, if the instructions there are alike.
    /// Returns whether any path can now go on.
    fn join_waiting_collectives(&mut self) -> Result<bool, Stop> {
        let mut paths = std::mem::take(&mut self.warp.paths);
        let collective_at = |path: &Path| match self.module.instruction(path.site) {
            Instruction { op: Op::Collective(collective), sources, .. } => Some((*collective, sources.len())),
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
            self.exchange(path, path.lanes, sources, *present).map_err(|cause| self.stop(path, cause))?;
            (path.site, path.is_waiting) = (path.site + 1, false);
        }
        self.warp.paths = paths;
        Ok(!ready.is_empty())
    }

    /// How many threads wait at a barrier, and how many of them bring a true predicate to it.
    pub fn votes_at_barrier(&self) -> Result<(u32, u32), Stop> {
        self.warp.paths.iter().try_fold((0, 0), |(arrived, ayes), path| {
            let instruction = self.module.instruction(path.site);
            if !matches!(instruction.op, Op::Barrier(_)) {
                return Err(self.stop(path, Cause::Deadlock));
            }
            let votes = mask_of(self.warp.registers.read(self.module, &path.frame, instruction.sources.first()));
            Ok((arrived + path.lanes.count_ones(), ayes + (votes & path.lanes).count_ones()))
        })
    }

    /// The counts are those of the whole block.
    pub fn pass_barrier(&mut self, arrived: u32, ayes: u32) {
        for path in &mut self.warp.paths {
            let instruction = self.module.instruction(path.site);
            let result = match instruction.op {
                Op::Barrier(Some(BarrierReduction::All)) => u64::from(ayes == arrived),
                Op::Barrier(Some(BarrierReduction::Any)) => u64::from(ayes > 0),
                _ => ayes.into(),
            };
            self.warp.registers.write(&path.frame, &instruction.results, &[[result; _]], path.lanes);
            (path.site, path.is_waiting) = (path.site + 1, false);
        }
    }
}

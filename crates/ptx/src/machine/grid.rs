//! Runs the blocks of a launch, on all the host's cores or one after another.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::block::{Block, Turn};
use super::memory::GlobalMemory;
use super::{Cause, Launch, Stop, Watcher};
use crate::instruction::Extent;
use crate::module::{Module, Object};

/// Blocks that wait for later ones stay resident, up to about as many threads as an H100 holds.
const MAX_RESIDENT_THREADS: usize = 1 << 18;
/// The blocks run in waves, which grow up to this share of the grid. Limits and progress are looked at between them.
const WAVES: usize = 64;
const LEAST_FULL_WAVE: usize = 64;
/// After this many steps, the blocks so far are taken to show what the rest will need.
const STEPS_BEFORE_ESTIMATE: u64 = 1 << 22;

/// What all the blocks of a launch share.
pub(crate) struct Grid<'a> {
    pub module: &'a Module,
    pub launch: &'a Launch<'a>,
    pub kernel: u32,
    /// The value of each of the kernel's parameters.
    pub(super) parameters: Vec<Vec<u8>>,
    pub(super) global: GlobalMemory,
    /// For each argument, its place in global memory.
    pub buffers: Vec<Option<Extent>>,
    pub shared_objects: Vec<Object>,
    /// The words that a block's shared memory starts with.
    pub unset_shared: Vec<u32>,
}

impl Grid<'_> {
    fn block_count(&self) -> usize {
        self.launch.only_blocks.map_or(self.launch.grid_blocks(), <[usize]>::len)
    }

    /// The number of the block that has this turn.
    fn block_at(&self, turn: usize) -> usize {
        let position = if self.launch.is_reversed { self.block_count() - 1 - turn } else { turn };
        self.launch.only_blocks.map_or(position, |blocks| blocks[position])
    }

    /// `run` is given the turns of each wave, and returns how many steps they took.
    fn in_waves(&self, mut run: impl FnMut(std::ops::Range<usize>) -> Result<u64, Stop>) -> Result<(), Stop> {
        let (count, mut done, mut steps) = (self.block_count(), 0, 0);
        let (full, limit) = ((count / WAVES).max(LEAST_FULL_WAVE), self.launch.grid_step_limit);
        while done < count {
            let wave = if limit == u64::MAX { full } else { done.clamp(2, full) };
            let end = count.min(done + wave);
            steps += run(done..end)?;
            done = end;
            let estimate = (steps as f64 * count as f64 / done as f64) as u64;
            if done < count && steps > STEPS_BEFORE_ESTIMATE && estimate > limit {
                return Err(Cause::TooMuchWork { estimate, limit }.into());
            }
            if (self.launch.is_cancelled)() {
                return Err(Cause::Cancelled.into());
            }
            (self.launch.on_progress)(done as f64 / count as f64);
        }
        Ok(())
    }

    /// Each core has a watcher of its own. It ends with [`Cause::NeedsOrder`] as soon as `may_go_on` is false.
    pub fn run_in_parallel<W: Watcher>(
        &self,
        watcher: impl Fn() -> W + Sync,
        may_go_on: impl Fn() -> bool + Sync,
    ) -> Result<(), Stop> {
        let run_block =
            |(block, watcher): &mut (Block, W), turn: usize| match block.start(self, self.block_at(turn), watcher)? {
                Turn::Ended if may_go_on() => Ok(block.steps),
                _ => Err(Stop::from(Cause::NeedsOrder)),
            };
        self.in_waves(|turns| {
            // The first block's stop is the one that counts, whichever core came to its own first.
            let outcomes = turns.into_par_iter().map_init(|| (Block::default(), watcher()), run_block);
            let steps = std::sync::atomic::AtomicU64::new(0);
            let stops = outcomes
                .map(|outcome| outcome.map(|own| _ = steps.fetch_add(own, std::sync::atomic::Ordering::Relaxed)));
            stops.find_first(Result::is_err).unwrap_or(Ok(())).map(|()| steps.into_inner())
        })
    }

    pub fn run_in_order(&self, watcher: &mut impl Watcher) -> Result<(), Stop> {
        let (mut block, mut resident) = (Block::default(), VecDeque::new());
        self.in_waves(|turns| {
            let mut steps = 0;
            for turn in turns {
                let outcome = block.start(self, self.block_at(turn), watcher)?;
                steps += block.steps;
                if outcome == Turn::Polling {
                    resident.push_back(std::mem::take(&mut block));
                }
                // In reverse, a block that waits also goes on as soon as it can, which shows whether it waits for too few.
                for _ in 0..if self.launch.is_reversed { resident.len() } else { 0 } {
                    self.resume_first(&mut resident, watcher)?;
                }
                self.resume(&mut resident, MAX_RESIDENT_THREADS / self.launch.block_threads(), watcher)?;
            }
            Ok(steps)
        })?;
        self.resume(&mut resident, 0, watcher)
    }

    /// Gives the resident blocks turns, until only `left` of them have not ended.
    fn resume(&self, resident: &mut VecDeque<Block>, left: usize, watcher: &mut impl Watcher) -> Result<(), Stop> {
        while resident.len() > left {
            self.resume_first(resident, watcher)?;
        }
        Ok(())
    }

    fn resume_first(&self, resident: &mut VecDeque<Block>, watcher: &mut impl Watcher) -> Result<(), Stop> {
        if let Some(mut block) = resident.pop_front()
            && block.resume(self, watcher)? == Turn::Polling
        {
            resident.push_back(block);
        }
        if (self.launch.is_cancelled)() { Err(Cause::Cancelled.into()) } else { Ok(()) }
    }
}

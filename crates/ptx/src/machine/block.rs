//! Runs one block. Each warp runs until it ends or waits, and a barrier opens when its threads have come.

use super::grid::Grid;
use super::warp::{Running, Waiter, Warp};
use super::{Arrival, Cause, Event, Origin, Stop, Watcher};
use crate::lanes::{Mask, WARP_SIZE, ones};

/// After this many rounds in which its warps only poll memory, a block lets other blocks run.
const POLLING_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Ended,
    /// It seems to wait for another block.
    Polling,
}

/// The memory of a block, which is used again for the next one.
#[derive(Default)]
pub(super) struct Block {
    number: usize,
    shared: Vec<u32>,
    /// Those that have not ended.
    warps: Vec<Warp>,
    idle_warps: Vec<Warp>,
    /// The threads that have passed `bar.arrive`, for a barrier that has not opened yet.
    arrived: Vec<Waiter>,
    /// Those of the warps that have ended.
    pub steps: u64,
}

impl Block {
    pub fn start(&mut self, grid: &Grid, number: usize, watcher: &mut impl Watcher) -> Result<Turn, Stop> {
        (self.number, self.steps) = (number, 0);
        self.shared.clone_from(&grid.unset_shared);
        self.warps.clear();
        self.arrived.clear();
        watcher.notice(Event::BlockEntered(number));
        let threads = grid.launch.block_threads();
        let count = threads.div_ceil(WARP_SIZE);
        for turn in 0..count {
            let first = WARP_SIZE * if grid.launch.is_reversed { count - 1 - turn } else { turn };
            let mut warp = self.idle_warps.pop().unwrap_or_default();
            let mut running = Running::new(grid, &mut self.shared, &mut warp);
            running.start(number, first, ones((threads - first).min(WARP_SIZE) as u32) as Mask)?;
            running.run(watcher)?;
            self.keep(warp);
        }
        self.finish(grid, 1, watcher)
    }

    pub fn resume(&mut self, grid: &Grid, watcher: &mut impl Watcher) -> Result<Turn, Stop> {
        watcher.notice(Event::BlockEntered(self.number));
        self.finish(grid, 0, watcher)
    }

    /// Puts a warp away after its turn.
    fn keep(&mut self, mut warp: Warp) {
        self.arrived.append(&mut warp.state.arrived);
        if warp.state.paths.is_empty() {
            self.steps += warp.state.steps;
            self.idle_warps.push(warp);
        } else {
            self.warps.push(warp);
        }
    }

    /// `polling_rounds` is how many turns its warps have already had.
    fn finish(&mut self, grid: &Grid, mut polling_rounds: usize, watcher: &mut impl Watcher) -> Result<Turn, Stop> {
        while !self.warps.is_empty() {
            let is_polling = self.warps.iter().flat_map(|warp| &warp.state.paths).any(|path| path.is_polling);
            if !self.open_barrier(grid, watcher) {
                if !is_polling {
                    let (first, mut states) = (&self.warps[0].state, self.warps.iter().map(|warp| &warp.state));
                    let at_collective = states.find_map(|state| state.stop_at_collective(grid.module));
                    return Err(at_collective
                        .unwrap_or_else(|| first.stop(grid.module, &first.paths[0], None, Cause::Deadlock)));
                }
                polling_rounds += 1;
            }
            let gives_way = grid.launch.gives_way(self.number * grid.launch.block_threads());
            if polling_rounds > if gives_way { 1 } else { POLLING_ROUNDS } {
                return Ok(Turn::Polling);
            }
            for mut warp in std::mem::take(&mut self.warps) {
                Running::new(grid, &mut self.shared, &mut warp).run(watcher)?;
                self.keep(warp);
            }
        }
        watcher.notice(Event::BlockEnded);
        Ok(Turn::Ended)
    }

    /// Opens one barrier whose threads have all come, and says whether there was one.
    fn open_barrier(&mut self, grid: &Grid, watcher: &mut impl Watcher) -> bool {
        let waiting = Vec::from_iter(self.warps.iter().flat_map(|warp| warp.state.waiters(grid.module)));
        let living: u32 = self.warps.iter().map(|warp| warp.state.living.count_ones()).sum();
        for &Waiter { barrier, count, .. } in &waiting {
            let mut members = Vec::from_iter(waiting.iter().filter(|it| it.barrier == barrier));
            let waiters = members.len();
            let warps_of = |members: &[&Waiter]| members.iter().fold(0, |warps: Mask, it| warps | 1 << it.warp);
            // Threads that have ended no longer hold a barrier up.
            let is_of_block = members.iter().map(|it| it.lanes.count_ones()).sum::<u32>() == living;
            // A warp that has run ahead may have arrived twice, and only its first arrival counts now.
            let mut used = Vec::new();
            for (position, early) in self.arrived.iter().enumerate().filter(|(_, it)| it.barrier == barrier) {
                if members.iter().all(|it| it.warp != early.warp || it.lanes & early.lanes == 0) {
                    members.push(early);
                    used.push(position);
                }
            }
            let has_count = count > 0 && warps_of(&members).count_ones() * WARP_SIZE as u32 >= count;
            if !is_of_block && !has_count {
                continue;
            }

            let arrivals = Vec::from_iter(members.iter().map(|it| Arrival {
                origin: Origin { warp: it.warp, site: it.site, calls: &it.calls },
                lanes: it.lanes,
            }));
            watcher.notice(Event::Barrier {
                number: barrier,
                arrivals: &arrivals,
                is_of_block: is_of_block
                    && (count == 0 || count as usize >= grid.launch.block_threads())
                    && used.is_empty(),
            });
            let total = |lanes: fn(&Waiter) -> Mask| members[..waiters].iter().map(|it| lanes(it).count_ones()).sum();
            let (threads, ayes) = (total(|it| it.lanes), total(|it| it.ayes));
            self.warps.iter_mut().for_each(|warp| warp.state.pass_barrier(grid.module, barrier, threads, ayes));
            used.into_iter().rev().for_each(|position| _ = self.arrived.remove(position));
            return true;
        }
        false
    }
}

//! Runs one block. Each warp runs until it ends or waits, and a barrier opens when its threads have come.

use super::grid::Grid;
use super::stop::CountFlaw;
use super::warp::{Running, Waiter, Warp};
use super::{Arrival, Cause, Event, Origin, Stop, Thread, Watcher};
use crate::lanes::{Mask, WARP_SIZE, lanes_of, ones};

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
            // In reverse, a group of warps with a barrier of its own gets ahead of those that have not started.
            while grid.launch.is_reversed && turn + 1 < count && self.open_barrier(grid, false, watcher)? {
                self.run_warps(grid, watcher)?;
            }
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
            if !self.open_barrier(grid, true, watcher)? {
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
            self.run_warps(grid, watcher)?;
        }
        watcher.notice(Event::BlockEnded);
        Ok(Turn::Ended)
    }

    fn run_warps(&mut self, grid: &Grid, watcher: &mut impl Watcher) -> Result<(), Stop> {
        for mut warp in std::mem::take(&mut self.warps) {
            Running::new(grid, &mut self.shared, &mut warp).run(watcher)?;
            self.keep(warp);
        }
        Ok(())
    }

    /// Opens one barrier whose threads have all come, and says whether there was one.
    fn open_barrier(&mut self, grid: &Grid, have_all_started: bool, watcher: &mut impl Watcher) -> Result<bool, Stop> {
        let waiting = Vec::from_iter(self.warps.iter().flat_map(|warp| warp.state.waiters(grid.module)));
        let living: u32 = self.warps.iter().map(|warp| warp.state.living.count_ones()).sum();
        for &Waiter { barrier, count, warp, .. } in &waiting {
            // A barrier for one warp holds up no other, so any number may use it.
            let is_member = |it: &&Waiter| it.barrier == barrier && (count as usize != WARP_SIZE || it.warp == warp);
            let mut members = Vec::from_iter(waiting.iter().filter(is_member));
            let total = |lanes: fn(&Waiter) -> Mask| members.iter().map(|it| lanes(it).count_ones()).sum();
            let (threads, ayes): (u32, u32) = (total(|it| it.lanes), total(|it| it.ayes));
            // Threads that have ended no longer hold a barrier up, unless it has a count. A card then waits for ever.
            let has_all = have_all_started && threads == living;
            let waiters = members.len();
            members.extend(self.arrived.iter().filter(is_member));
            if !self.has_count(grid, &members)?.unwrap_or(has_all) {
                continue;
            }

            let arrivals = Vec::from_iter(members.iter().map(|it| Arrival {
                origin: Origin { warp: it.warp, site: it.site, calls: &it.calls },
                lanes: it.lanes,
            }));
            let is_of_block =
                has_all && (count == 0 || count as usize >= grid.launch.block_threads()) && members.len() == waiters;
            watcher.notice(Event::Barrier { number: barrier, arrivals: &arrivals, is_of_block });
            let warps = members[..waiters].iter().fold(0, |warps: Mask, it| warps | 1 << it.warp);
            for warp in self.warps.iter_mut().filter(|it| warps >> (it.state.first_thread / WARP_SIZE) & 1 == 1) {
                warp.state.pass_barrier(grid.module, barrier, threads, ayes);
            }
            self.arrived.retain(|it| !is_member(&it));
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether as many threads have come to a barrier as its count asks for. It counts whole warps, and counts a warp again
    /// each time that it arrives. `None` if it has no count.
    fn has_count(&self, grid: &Grid, members: &[&Waiter]) -> Result<Option<bool>, Stop> {
        let Some(counted) = members.iter().find(|it| it.count > 0) else { return Ok(None) };
        let mut visits = [[0; WARP_SIZE]; WARP_SIZE];
        members.iter().for_each(|it| lanes_of(it.lanes).for_each(|lane| visits[it.warp][lane] += 1));
        let come = WARP_SIZE as u32 * visits.iter().filter_map(|lanes| lanes.iter().max()).sum::<u32>();

        let (count, whole) = (counted.count, grid.launch.block_threads().next_multiple_of(WARP_SIZE) as u32);
        let mut counts = members.iter().map(|it| if it.count == 0 { whole } else { it.count });
        let flaw = match counts.find(|&other| other != count) {
            _ if !count.is_multiple_of(WARP_SIZE as u32) => CountFlaw::PartWarp,
            Some(other) => CountFlaw::Disagrees(other),
            None if come > count => CountFlaw::TooSmall(come),
            None => return Ok(Some(come == count)),
        };
        let in_block = counted.warp * WARP_SIZE + counted.lanes.trailing_zeros() as usize;
        Err(Stop {
            cause: Cause::BarrierCount { number: counted.barrier, count, flaw },
            place: Some(grid.module.place(counted.site, &counted.calls)),
            thread: Some(Thread { block: self.number, in_block }),
        })
    }
}

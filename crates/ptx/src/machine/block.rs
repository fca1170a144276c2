//! Runs one block. Each warp runs until it ends or waits at a barrier, and the barrier opens when every warp has.

use super::launch::Grid;
use super::warp::{Running, Warp};
use super::{Stop, Unset, Watcher};
use crate::lanes::{Mask, WARP_SIZE, ones};

/// The memory of a block, which is used again for the next one.
#[derive(Default)]
pub(super) struct Block {
    shared: Vec<u32>,
    idle_warps: Vec<Warp>,
}

impl Block {
    pub fn run(&mut self, grid: &Grid, number: usize, watcher: &mut impl Watcher) -> Result<(), Stop> {
        self.shared.clear();
        self.shared.resize(grid.shared_bytes().div_ceil(4), grid.launch.rubbish.word(Unset::Shared) as u32);
        let threads = grid.launch.threads.iter().product::<u32>() as usize;

        let mut waiting = Vec::new();
        for first in (0..threads).step_by(WARP_SIZE) {
            let mut warp = self.idle_warps.pop().unwrap_or_default();
            let mut running = Running::new(grid, &mut self.shared, &mut warp);
            running.start(number, first, ones((threads - first).min(WARP_SIZE) as u32) as Mask)?;
            running.run(watcher)?;
            if warp.has_ended() { self.idle_warps.push(warp) } else { waiting.push(warp) }
        }
        while !waiting.is_empty() {
            let (mut arrived, mut ayes) = (0, 0);
            for warp in &mut waiting {
                let (own_arrived, own_ayes) = Running::new(grid, &mut self.shared, warp).votes_at_barrier()?;
                (arrived, ayes) = (arrived + own_arrived, ayes + own_ayes);
            }
            for warp in &mut waiting {
                let mut running = Running::new(grid, &mut self.shared, warp);
                running.pass_barrier(arrived, ayes);
                running.run(watcher)?;
            }
            self.idle_warps.extend(waiting.extract_if(.., |warp| warp.has_ended()));
        }
        Ok(())
    }
}

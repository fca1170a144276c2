//! How other code sees each instruction that the simulator runs.

use crate::instruction::Instruction;
use crate::lanes::{Lanes, Mask};
use crate::module::Site;

/// One instruction, just before a warp runs it.
pub struct Step<'a> {
    pub site: Site,
    pub instruction: &'a Instruction,
    /// The calls that led here, outermost first.
    pub calls: &'a [Site],
    /// The lanes that have come here, and those of them whose guard lets them run it.
    pub present: Mask,
    pub active: Mask,
    /// The number of the warp's first thread in the whole grid.
    pub first_thread: usize,
    /// Where the function's frame starts in local memory.
    pub frame: usize,
    /// Its first four sources.
    pub sources: [&'a Lanes; 4],
    /// The last value of a store of four.
    pub fifth_source: &'a Lanes,
}

impl Step<'_> {
    pub fn source(&self, index: usize) -> Option<&Lanes> {
        self.sources.into_iter().chain([self.fifth_source]).nth(index)
    }
}

/// The simulator is compiled again for each watcher, so a launch without one pays nothing.
pub trait Watcher {
    fn see(&mut self, step: &Step);

    /// May change the `results` of an instruction that has just been seen, before they are written. It is not called for
    /// branches, calls and collectives.
    #[inline(always)]
    fn amend(&mut self, _step: &Step, _results: &mut [Lanes; 4]) {}
}

impl Watcher for () {
    #[inline(always)]
    fn see(&mut self, _: &Step) {}
}

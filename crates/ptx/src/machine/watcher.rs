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
    /// Its first four sources.
    pub sources: [&'a Lanes; 4],
}

/// The simulator is compiled again for each watcher, so a launch without one pays nothing.
pub trait Watcher {
    fn see(&mut self, step: &Step);
}

impl Watcher for () {
    #[inline(always)]
    fn see(&mut self, _: &Step) {}
}

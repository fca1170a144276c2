//! How other code sees each instruction that the simulator runs.

use super::Spots;
use crate::instruction::{Extent, Instruction, Rounding};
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
    /// Where its registers start among the warp's.
    pub registers: usize,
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

/// The warp and the instruction that an [`Event`] comes from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The warp's number in its block.
    pub warp: usize,
    pub site: Site,
    pub calls: &'a [Site],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// The `unchanged` lanes wrote what was there already.
    Write {
        unchanged: Mask,
    },
    Atomic,
    /// A write that is not finished until its thread waits for it.
    AsyncWrite,
}

/// Some threads that have come to a barrier.
pub struct Arrival<'a> {
    pub origin: Origin<'a>,
    pub lanes: Mask,
}

/// What has just happened to memory, or between threads.
pub enum Event<'a> {
    /// The block starts, or goes on after others had a turn. All other events are of the block that was entered last.
    BlockEntered(usize),
    BlockEnded,
    Access {
        origin: Origin<'a>,
        lanes: Mask,
        spots: &'a Spots,
        bytes: usize,
        effect: Effect,
    },
    /// The `present` lanes have met in a collective instruction, and those that are `active` in it get its results.
    Collective {
        origin: Origin<'a>,
        active: Mask,
        present: Mask,
        sources: &'a [Lanes],
        results: &'a [Lanes],
    },
    /// A barrier opens. `is_of_block` says that it waited for all the threads that have not ended.
    Barrier {
        number: u32,
        arrivals: &'a [Arrival<'a>],
        is_of_block: bool,
    },
    /// An argument or a result is copied from one frame to another.
    Passed {
        warp: usize,
        lanes: Mask,
        from: Extent,
        to: usize,
    },
}

/// The simulator is compiled again for each watcher, so a launch without one pays nothing.
pub trait Watcher {
    /// Whether [`Self::notice`] is told which writes changed nothing, which takes time to find out.
    const COMPARES_WRITES: bool = false;

    fn see(&mut self, step: &Step);

    /// May change the `results` of an instruction that has just been seen, before they are written. It is not called for
    /// branches, calls and collectives.
    #[inline(always)]
    fn amend(&mut self, _step: &Step, _results: &mut [Lanes; 4]) {}

    #[inline(always)]
    fn notice(&mut self, _event: Event) {}

    /// The rounding for the next sum of floats whose order PTX leaves open: an atomic one, or that of an `mma`.
    #[inline(always)]
    fn rounding(&mut self) -> Rounding {
        Rounding::NearestEven
    }
}

impl Watcher for () {
    #[inline(always)]
    fn see(&mut self, _: &Step) {}
}

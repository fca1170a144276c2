//! Says whether one access happens before another, by PTX's memory model.
//!
//! Time goes up at each barrier, collective and fence. An access carries the time at which it was made, and a warp knows
//! up to what time it has seen each other thread's accesses, as with vector clocks.
//!
//! A thread may also hand its writes on with a fence and then a strong write, which another thread reads. The clocks
//! keep only the times of such releases and acquires. Whether they used the same flag is for `signals` to say.

use std::collections::HashMap;

use super::shadow::Record;
use super::signals::Signals;
use crate::instruction::{Scope, Space};
use crate::lanes::{Mask, WARP_SIZE, lanes_of};
use crate::machine::Arrival;

/// A time for each scope, the block's first.
type ByScope = [u32; 2];

/// The scopes that lie within this one, as positions in a [`ByScope`].
fn within(scope: Scope) -> std::ops::RangeInclusive<usize> {
    0..=scope as usize
}

#[derive(Clone, Default)]
struct WarpClocks {
    /// When all its lanes last met, and when each pair did, if some have met without the rest.
    met: u32,
    pairs: Option<Box<[[u32; WARP_SIZE]; WARP_SIZE]>>,
    /// Up to when it has seen each warp, through barriers for a part of the block.
    seen: [u32; WARP_SIZE],
    /// When it last passed `bar.arrive`.
    arrived: u32,
    acquired: ByScope,
    /// For each lane, the time up to which a fence covers its accesses.
    fenced: [ByScope; WARP_SIZE],
    /// The last barrier before that fence, up to which the fence holds for the whole block.
    barrier_before_fence: ByScope,
}

/// What lasts from one block to the next.
pub struct History {
    pub now: u32,
    pub signals: Signals,
    /// By the number of a warp's first thread, the time up to which each lane's accesses have been released.
    released: HashMap<u32, [ByScope; WARP_SIZE]>,
}

impl History {
    pub fn new(signals: Signals) -> Self {
        Self { now: 0, signals, released: HashMap::new() }
    }

    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }
}

/// How far apart the threads of two accesses are, where nothing orders them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    SameThread,
    SameWarp,
    SameBlock,
    /// In one block, with a barrier of OpenCL's between them whose flags leave out their memory.
    PastBarrier,
    OtherBlock,
}

#[derive(Default)]
pub struct BlockClocks {
    pub first_thread: u32,
    threads: u32,
    /// When the whole block last met.
    met: u32,
    /// For shared and for global memory, since when the barriers have all left it out.
    unfenced_since: [u32; 2],
    /// When a thread of the block last saw a flag that another block may have set.
    flag_seen: u32,
    has_fenced: bool,
    warps: Vec<WarpClocks>,
}

impl WarpClocks {
    /// When any of the `lanes` last met the `other` one.
    fn last_met(&self, lanes: Mask, other: usize) -> u32 {
        let pairs = self.pairs.iter().flat_map(|pairs| lanes_of(lanes).map(move |own| pairs[own][other]));
        pairs.fold(self.met, u32::max)
    }
}

impl BlockClocks {
    pub fn start(&mut self, history: &mut History, block: usize, threads: usize) {
        (self.first_thread, self.threads) = ((block * threads) as u32, threads as u32);
        (self.met, self.has_fenced) = (history.tick(), false);
        (self.unfenced_since, self.flag_seen) = ([u32::MAX; 2], 0);
        self.warps.clear();
        self.warps.resize(threads.div_ceil(WARP_SIZE), WarpClocks::default());
    }

    /// `None` if there was no `earlier` access, or it happens before what the `thread` of this block does now.
    #[inline(always)]
    pub fn distance(&self, history: &History, earlier: Record, thread: u32, space: Space) -> Option<Distance> {
        let (theirs, ours) = (earlier.thread.wrapping_sub(self.first_thread), thread - self.first_thread);
        let (is_in_block, is_finished) = (theirs < self.threads, !earlier.has(Record::IN_FLIGHT));
        if !earlier.exists() || (is_finished && is_in_block && theirs == ours) {
            return None;
        }
        let is_past_barrier = is_finished && is_in_block && earlier.time < self.met;
        // A read has its value before its thread comes to a barrier, so only a write needs the barrier's fence.
        if is_past_barrier
            && (earlier.time < self.unfenced_since[usize::from(space == Space::Global)] || !earlier.has(Record::WRITES))
        {
            return None;
        }
        let (theirs, ours) = (theirs as usize, ours as usize);
        let warp = &self.warps[ours / WARP_SIZE];
        let (distance, seen) = match theirs / WARP_SIZE {
            _ if !is_in_block => (Distance::OtherBlock, 0),
            _ if is_past_barrier => (Distance::PastBarrier, 0),
            _ if theirs == ours => (Distance::SameThread, 0),
            other if other != ours / WARP_SIZE => (Distance::SameBlock, warp.seen[other]),
            _ => (
                Distance::SameWarp,
                warp.pairs.as_ref().map_or(0, |it| it[ours % WARP_SIZE][theirs % WARP_SIZE]).max(warp.met),
            ),
        };
        let scope = usize::from(!is_in_block);
        let is_ordered = earlier.time < seen
            || (earlier.time < warp.acquired[scope]
                && self.is_released(history, earlier, scope)
                && self.may_have_heard(history, earlier, thread));
        (!is_ordered || !is_finished).then_some(distance)
    }

    /// Whether a chain of strong accesses and barriers can lead from the `earlier` access to the `thread`.
    pub fn may_have_heard(&self, history: &History, earlier: Record, thread: u32) -> bool {
        let warp_of = |thread: u32| thread - thread % self.threads % WARP_SIZE as u32;
        // A strong write is itself the first link.
        let is_signal = earlier.is_strong(Scope::Block) && earlier.has(Record::WRITES);
        history.signals.may_have_heard(warp_of(thread), warp_of(earlier.thread), earlier.time - u32::from(is_signal))
    }

    #[inline(never)]
    fn is_released(&self, history: &History, access: Record, scope: usize) -> bool {
        let lane = access.thread % self.threads % WARP_SIZE as u32;
        history
            .released
            .get(&(access.thread - lane))
            .is_some_and(|released| access.time < released[lane as usize][scope])
    }

    pub fn lanes_meet(&mut self, history: &mut History, warp: usize, lanes: Mask, are_all: bool) {
        let (now, warp) = (history.tick(), &mut self.warps[warp]);
        if are_all {
            warp.met = now;
            return;
        }
        let pairs = warp.pairs.get_or_insert_default();
        let mut known = [0; WARP_SIZE];
        for lane in lanes_of(lanes) {
            known.iter_mut().zip(pairs[lane]).for_each(|(all, own)| *all = own.max(*all));
            known[lane] = now;
        }
        lanes_of(lanes).for_each(|lane| pairs[lane] = known);
    }

    pub fn arrive(&mut self, history: &mut History, warp: usize) {
        self.warps[warp].arrived = history.tick();
    }

    /// Comes before a barrier of OpenCL's opens, with whether its flags leave out shared memory, and global memory.
    pub fn note_missing_fences(&mut self, are_missing: [bool; 2]) {
        for (since, is_missing) in self.unfenced_since.iter_mut().zip(are_missing) {
            *since = if is_missing { self.met.min(*since) } else { u32::MAX };
        }
    }

    pub fn has_seen_flag_since(&self, thread: u32, time: u32) -> bool {
        let warp = &self.warps[(thread - self.first_thread) as usize / WARP_SIZE];
        time < self.flag_seen.min(warp.acquired[Scope::Grid as usize])
    }

    /// `waits` tells the threads that waited from those that only arrived, and went on.
    pub fn barrier_opens(
        &mut self,
        history: &mut History,
        arrivals: &[Arrival],
        is_of_block: bool,
        waits: impl Fn(&Arrival) -> bool,
    ) {
        let (now, mut seen, mut acquired) = (history.tick(), [0; WARP_SIZE], [0; 2]);
        for arrival in arrivals {
            let warp = &self.warps[arrival.origin.warp];
            let all = seen.iter_mut().chain(&mut acquired);
            all.zip(warp.seen.iter().chain(&warp.acquired)).for_each(|(all, own)| *all = (*own).max(*all));
            let own = &mut seen[arrival.origin.warp];
            *own = if waits(arrival) { now } else { warp.arrived.max(*own) };
        }
        for arrival in arrivals.iter().filter(|it| waits(it)) {
            let warp = &mut self.warps[arrival.origin.warp];
            (warp.met, warp.seen, warp.acquired) = (now, seen, acquired);
        }
        if is_of_block {
            self.met = now;
        }
    }

    /// It covers the `lanes`' own accesses, and those of other lanes up to when they last met.
    pub fn fence(&mut self, history: &mut History, warp: usize, lanes: Mask, scope: Scope) {
        let (now, warp) = (history.tick(), &mut self.warps[warp]);
        for scope in within(scope) {
            // Other blocks see only global memory, which a barrier of OpenCL's may have left out.
            let limit = if scope == Scope::Grid as usize { self.unfenced_since[1] } else { u32::MAX };
            for lane in 0..WARP_SIZE {
                let covered = if lanes >> lane & 1 == 1 { now } else { warp.last_met(lanes, lane).min(limit) };
                warp.fenced[lane][scope] = covered.max(warp.fenced[lane][scope]);
            }
            warp.barrier_before_fence[scope] = self.met.min(limit);
        }
        self.has_fenced = true;
    }

    /// A strong write releases what its own `lanes` have fenced, and what other threads fenced before they met those.
    pub fn release(&mut self, history: &mut History, warp: usize, lanes: Mask, scope: Scope) {
        let (is_by_fence, own) = (self.has_fenced, &self.warps[warp]);
        for (number, other) in self.warps.iter().enumerate().take_while(|_| is_by_fence) {
            let released = history.released.entry(self.first_thread + (number * WARP_SIZE) as u32).or_default();
            for (lane, (released, fenced)) in released.iter_mut().zip(other.fenced).enumerate() {
                let met = match number == warp {
                    true if lanes >> lane & 1 == 1 => u32::MAX,
                    true => own.last_met(lanes, lane),
                    false => self.met.max(own.seen[number]),
                };
                for scope in within(scope) {
                    // A lane of the same warp may have fenced again since it met these.
                    let fenced = if number == warp || fenced[scope] < met { fenced[scope].min(met) } else { 0 };
                    released[scope] = released[scope].max(fenced).max(own.barrier_before_fence[scope]);
                }
            }
        }
    }

    /// A strong read has seen another thread's strong write.
    pub fn acquire(&mut self, history: &mut History, warp: usize, scope: Scope, is_flag: bool) {
        let now = history.tick();
        if is_flag && scope == Scope::Grid {
            self.flag_seen = now;
        }
        within(scope).for_each(|scope| self.warps[warp].acquired[scope] = now);
    }
}

//! Says whether one warp can have heard from another, through flags, counters, locks and barriers.
//!
//! The clocks know when threads released and acquired, but not where. This keeps which warps wrote and read each word by
//! strong accesses, and looks for a chain of those from one warp to the other. It keeps only the first and the last time of
//! each, so it may find a chain that is not there, but it never misses one.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};

use crate::instruction::Space;

/// Past either limit, any warp is taken to have heard from any other.
const MAX_LINKS: usize = 1 << 20;
const MAX_STEPS: usize = 1 << 23;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Channel {
    Global { word: usize },
    Shared { block: usize, word: usize },
    Barrier { block: usize, number: u32 },
}

impl Channel {
    pub fn words(space: Space, block: usize, position: usize, bytes: usize) -> impl Iterator<Item = Self> {
        let of_word =
            move |word| if space == Space::Shared { Self::Shared { block, word } } else { Self::Global { word } };
        (position / 4..(position + bytes).div_ceil(4)).map(of_word)
    }
}

/// When a warp used a channel.
#[derive(Clone, Copy)]
struct Times {
    first: u32,
    last: u32,
}

/// A warp is known by the number of its first thread in the grid.
#[derive(Default)]
pub struct Signals {
    /// Without any way to hand data on, a kernel needs none of this.
    is_kept: bool,
    writers: HashMap<Channel, BTreeMap<u32, Times>>,
    reads: HashMap<u32, BTreeMap<Channel, Times>>,
    links: usize,
    steps: Cell<usize>,
    /// For a writer and a reader, the latest time for which a chain has been found.
    known: RefCell<HashMap<[u32; 2], u32>>,
}

/// Returns whether the key is new.
fn note<K: Ord>(uses: &mut BTreeMap<K, Times>, key: K, now: u32) -> bool {
    let before = uses.len();
    uses.entry(key).or_insert(Times { first: now, last: now }).last = now;
    uses.len() > before
}

impl Signals {
    pub fn new(is_kept: bool) -> Self {
        Self { is_kept, ..Self::default() }
    }

    pub fn is_complete(&self) -> bool {
        self.is_kept && self.links < MAX_LINKS && self.steps.get() < MAX_STEPS
    }

    pub fn write(&mut self, warp: u32, channel: Channel, now: u32) {
        self.links += usize::from(note(self.writers.entry(channel).or_default(), warp, now));
    }

    pub fn read(&mut self, warp: u32, channel: Channel, now: u32) {
        self.links += usize::from(note(self.reads.entry(warp).or_default(), channel, now));
    }

    /// Whether the `reader` may have heard of anything that the `writer` did after this `time`.
    #[inline(never)]
    pub fn may_have_heard(&self, reader: u32, writer: u32, time: u32) -> bool {
        if reader == writer || !self.is_complete() || self.known.borrow().get(&[writer, reader]) > Some(&time) {
            return true;
        }
        // Each warp and each channel on the way has the time up to which the reader can know of it.
        let (mut warps, mut channels) = (HashMap::new(), HashMap::new());
        let mut pending = VecDeque::from([(reader, u32::MAX)]);
        while let Some((warp, until)) = pending.pop_front() {
            for (channel, read) in self.reads.get(&warp).into_iter().flatten() {
                self.steps.set(self.steps.get() + 1);
                let until = read.last.min(until);
                if read.first > until || until <= *channels.get(channel).unwrap_or(&time) {
                    continue;
                }
                channels.insert(channel, until);
                let Some(writers) = self.writers.get(channel) else { continue };
                let heard_until =
                    |written: &Times| Some(written.last.min(until)).filter(|&it| it >= written.first && it > time);
                if let Some(until) = writers.get(&writer).and_then(heard_until) {
                    self.known.borrow_mut().insert([writer, reader], until);
                    return true;
                }
                self.steps.set(self.steps.get() + writers.len());
                for (other, until) in
                    writers.iter().filter_map(|(&other, written)| Some((other, heard_until(written)?)))
                {
                    if Some(&until) > warps.get(&other) {
                        warps.insert(other, until);
                        pending.push_back((other, until));
                    }
                }
                if !self.is_complete() {
                    return true;
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_travels_only_forwards_in_time_and_along_the_words_that_were_used() {
        let (mut signals, [first, second]) = (Signals::new(true), [0, 1].map(|word| Channel::Global { word }));
        signals.write(0, first, 10);
        signals.write(32, second, 11);
        signals.read(96, second, 12);
        signals.read(32, first, 13);
        signals.write(32, second, 14);
        signals.read(64, second, 15);
        let heard = [(32, 9), (32, 10), (64, 9), (96, 9)].map(|(reader, time)| signals.may_have_heard(reader, 0, time));
        assert_eq!(heard, [true, false, true, false]);
    }
}

//! Decides whether an access races with the earlier ones to its element.
//!
//! Two accesses race if one writes, nothing orders them, and they are not both strong in a scope that holds both
//! threads. Threads that write the same value do not race, since every order leaves that value.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::clocks::{BlockClocks, Distance, History};
use super::shadow::{Cell, Record};
use crate::instruction::{Scope, Space};
use crate::module::Site;

/// For each element that several threads of a block have given the same value, the write of each but the first.
#[derive(Default)]
pub struct EqualWrites(HashMap<(bool, usize), BTreeMap<u32, Record>>);

impl EqualWrites {
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[derive(Clone, Copy)]
pub struct Race {
    pub earlier: Record,
    pub later: Record,
    pub distance: Distance,
    pub position: usize,
}

/// One instruction's accesses to one state space.
pub struct RaceFinder<'a> {
    pub clocks: &'a BlockClocks,
    pub history: &'a History,
    pub equal_writes: &'a mut EqualWrites,
    pub space: Space,
    pub races: Vec<Race>,
    pub has_read_unwritten: bool,
    pub has_read_strong_write: bool,
    /// The instruction is an atomic whose result is used, so its thread knows what came before.
    pub observes: bool,
    pub is_non_coherent: bool,
    /// The volatile loads whose values are not tested, and whether the instruction is one.
    pub data_loads: &'a HashSet<Site>,
    pub takes_data: bool,
}

impl RaceFinder<'_> {
    #[inline(always)]
    fn distance(&self, earlier: Record, access: Record) -> Option<Distance> {
        self.clocks.distance(self.history, earlier, access.thread, self.space)
    }

    #[inline(always)]
    fn check(&mut self, earlier: Record, later: Record, position: usize) {
        if let Some(distance) = self.distance(earlier, later) {
            self.conflict(earlier, later, distance, position);
        }
    }

    #[inline(never)]
    fn conflict(&mut self, earlier: Record, later: Record, distance: Distance, position: usize) {
        let scope = if distance == Distance::OtherBlock { Scope::Grid } else { Scope::Block };
        if earlier.is_strong(scope) && later.is_strong(scope) && !self.spoils_data(earlier, later, distance) {
            return;
        }
        // The reader may follow another write of the same value. That one may have been wider than this element.
        let writes = (0..=4)
            .filter_map(|bits| self.equal_writes.0.get(&(self.space == Space::Shared, position >> bits << bits)));
        let mut writes = writes.flat_map(|it| it.get(&later.thread).into_iter().chain(it.values()));
        if later.has(Record::WRITES)
            || !writes.any(|write| write.time >= earlier.time && self.distance(*write, later).is_none())
        {
            self.races.push(Race { earlier, later, distance, position });
        }
    }

    /// Whether a store replaces volatile data, although its reader has not said that it is done. In another block, it counts
    /// only if the writer has seen a flag since.
    fn spoils_data(&self, read: Record, write: Record, distance: Distance) -> bool {
        write.has(Record::WRITES)
            && !write.is_atomic()
            && self.data_loads.contains(&read.site())
            && (distance != Distance::OtherBlock || self.clocks.has_seen_flag_since(write.thread, read.time))
            && !self.clocks.may_have_heard(self.history, read, write.thread)
    }

    /// Keeps `displaced` as the cell's other access, unless the one that is there is likelier to race.
    #[inline(always)]
    fn keep(&self, cell: &mut Cell, displaced: Record, access: Record) {
        let rank = |it: Record| {
            self.distance(it, access).map(|distance| (it.has(Record::WRITES), !it.is_strong(Scope::Block), distance))
        };
        if let Some(own) = rank(displaced)
            && Some(own) >= rank(cell.other)
        {
            cell.other = displaced;
        }
    }

    /// Whether the access follows a strong read that has seen the cell's last write, as when a flag is cleared by the thread
    /// that waited for it. If that write was an atomic, the read has seen the strong writes before it too.
    #[inline(always)]
    fn is_observed(&self, cell: &Cell, earlier: Record, access: Record) -> bool {
        let (Cell { write, read, .. }, is_strong) = (*cell, |it: Record| it.is_strong(Scope::Block));
        is_strong(earlier)
            && earlier.has(Record::WRITES)
            && is_strong(read)
            && read.time >= write.time
            && (earlier.time == write.time || write.is_atomic())
            && self.distance(read, access).is_none()
    }

    /// How far off a write is that nothing orders before a read of data. In another block, it counts only if the reader has
    /// seen a flag since.
    #[inline(never)]
    fn lacks_fence(&self, write: Record, read: Record) -> Option<Distance> {
        self.distance(write, read).filter(|distance| match distance {
            Distance::OtherBlock => self.clocks.has_seen_flag_since(read.thread, write.time),
            Distance::SameThread => false,
            _ => !write.is_atomic(),
        })
    }

    #[inline(always)]
    fn note_value_read(&mut self, cell: &Cell, access: Record) {
        self.has_read_unwritten |= !cell.write.exists();
        // A thread's own atomic passes on what it found there.
        self.has_read_strong_write |=
            cell.write.is_strong(Scope::Block) && (cell.write.thread != access.thread || cell.write.is_atomic());
    }

    #[inline(always)]
    pub fn read(&mut self, cell: &mut Cell, access: Record, position: usize) {
        self.note_value_read(cell, access);
        let stale = match (self.is_non_coherent, self.takes_data) {
            (true, _) => cell.write.exists().then_some(Distance::OtherBlock),
            (_, true) => self.lacks_fence(cell.write, access),
            _ => None,
        };
        if let Some(distance) = stale {
            self.races.push(Race { earlier: cell.write, later: access, distance, position });
        } else if !self.is_observed(cell, cell.write, access) {
            self.check(cell.write, access, position);
        }
        if cell.other.has(Record::WRITES) && !self.is_observed(cell, cell.other, access) {
            self.check(cell.other, access, position);
        }
        let displaced = std::mem::replace(&mut cell.read, access);
        self.keep(cell, displaced, access);
    }

    #[inline(always)]
    pub fn write(&mut self, cell: &mut Cell, access: Record, position: usize, is_unchanged: bool) {
        if access.is_atomic() {
            self.note_value_read(cell, access);
        }
        // The first store to shared memory initialises it. Even as a flag or a counter, it is of no use to others before a barrier.
        let initialises = self.space == Space::Shared && !cell.write.exists() && !access.is_atomic();
        let access = if initialises { access.as_weak() } else { access };
        let is_unordered = |earlier: Record| self.distance(earlier, access).is_some();
        // The thread that wrote the value first may write it again after the others, as in a loop.
        let follows_rewrite = || [cell.read, cell.other].into_iter().any(|it| it.is_rewrite() && is_unordered(it));
        if is_unchanged && !cell.write.is_atomic() && (is_unordered(cell.write) || follows_rewrite()) {
            return self.write_again(cell, access, position);
        }
        for earlier in [cell.write, cell.read, cell.other] {
            if earlier.overwritten().is_none() && !self.is_observed(cell, earlier, access) {
                self.check(earlier, access, position);
            }
        }
        let displaced = std::mem::replace(&mut cell.write, access);
        if access.is_strong(Scope::Block) && displaced.exists() && !displaced.is_strong(Scope::Block) {
            // A plain write may still race with other threads' atomics, even if its own thread has made one since.
            cell.other = displaced;
        } else if access.is_strong(Scope::Block) && !self.observes {
            self.keep(cell, displaced, access);
        } else if !access.is_strong(Scope::Block) && !is_unchanged && displaced.exists() {
            cell.other = displaced.as_overwritten();
        }
    }

    /// Like a read, such a write races only with one that changes the value.
    #[inline(never)]
    fn write_again(&mut self, cell: &mut Cell, access: Record, position: usize) {
        let writes = self.equal_writes.0.entry((self.space == Space::Shared, position)).or_default();
        let own = writes.entry(access.thread).or_insert(access);
        if own.time < cell.write.time {
            *own = access;
        }
        let displaced = std::mem::replace(&mut cell.read, access.as_rewrite());
        match cell.other.overwritten() {
            // As when a flag is cleared and then set, and this thread's write could come before both.
            Some(earlier) => self.check(earlier, access, position),
            None => self.keep(cell, displaced, access),
        }
    }
}

//! Global, shared and local memory, and the check that an address lies inside the object that it was made from.
//!
//! All three are kept as 32-bit words. A warp's local memory has a word of every lane side by side, so that a variable
//! which all lanes access is one short copy.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Cause;
use super::grid::Grid;
use super::launch::Rules;
use super::stop::Transfer;
use crate::instruction::{Extent, Space};
use crate::lanes::{Lanes, Mask, WARP_SIZE, lanes_of, lanes_where, ones};
use crate::module::{Module, Object, address};

/// CUDA aligns each allocation to this.
const BUFFER_ALIGNMENT: usize = 256;

/// The module's variables, and then the launch's buffers.
pub(super) struct GlobalMemory {
    words: Vec<AtomicU32>,
    objects: Vec<Object>,
    /// While blocks run in parallel, they may write only from this byte on, and may not use atomics.
    pub parallel_from: Option<usize>,
}

impl GlobalMemory {
    pub fn new(module: &Module, variables: &[u8], is_parallel: bool) -> Self {
        let parallel_from = is_parallel.then_some(variables.len());
        let mut memory = Self { words: Vec::new(), objects: module.variables.clone(), parallel_from };
        memory.append(variables);
        memory
    }

    /// Returns where the bytes start.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let start = (4 * self.words.len()).next_multiple_of(BUFFER_ALIGNMENT);
        self.words.resize_with(start / 4, AtomicU32::default);
        self.words.extend(words_of(bytes).map(AtomicU32::new));
        start
    }

    /// Returns the object's address.
    pub fn add_object(&mut self, object: Object) -> u64 {
        let address = address::of(address::FIRST_GLOBAL + self.objects.len() as u64, object.extent.start as i64);
        self.objects.push(object);
        address
    }

    pub fn copy_out(&self, start: usize, bytes: &mut [u8]) {
        let (whole, rest) = bytes.as_chunks_mut();
        let mut words = self.words[start / 4..].iter().map(|word| word.load(Relaxed).to_le_bytes());
        whole.iter_mut().zip(&mut words).for_each(|(four, word)| *four = word);
        rest.iter_mut().zip(words.flatten()).for_each(|(byte, stored)| *byte = stored);
    }
}

/// The last word is padded with zeros.
pub(super) fn words_of(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = bytes.as_chunks();
    let last = (!rest.is_empty()).then(|| rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    whole.iter().copied().map(u32::from_le_bytes).chain(last)
}

/// One warp's local memory.
#[derive(Default)]
pub(super) struct LocalMemory {
    pub words: Vec<[u32; WARP_SIZE]>,
    /// For each object that a pointer can lead to: its function, its number there, and where its frame starts.
    objects: Vec<(u32, u32, usize)>,
    first_objects: HashMap<(u32, usize), u32>,
}

impl LocalMemory {
    /// Makes room for a frame at `start`. Returns the number that addresses give to its first object.
    pub fn enter(&mut self, module: &Module, function: u32, start: usize) -> u32 {
        let own = &module.functions[function as usize];
        let words = (start + own.frame_bytes).div_ceil(4);
        self.words.resize(self.words.len().max(words), [0; _]);
        *self.first_objects.entry((function, start)).or_insert_with(|| {
            let first = self.objects.len() as u32;
            self.objects.extend((0..own.objects.len() as u32).map(|object| (function, object, start)));
            first
        })
    }

    #[inline(always)]
    pub fn set_word(&mut self, index: usize, lanes: Mask, value: impl Fn(usize) -> u32) {
        let word = &mut self.words[index];
        let mut new = *word;
        for (lane, slot) in new.iter_mut().enumerate() {
            *slot = if lanes & 1 << lane != 0 { value(lane) } else { *slot };
        }
        *word = new;
    }

    /// Every object starts at a whole word, and the rest of its last word is its own.
    pub fn fill(&mut self, extent: Extent, lanes: Mask, word: u32) {
        (extent.start / 4..extent.end().div_ceil(4)).for_each(|index| self.set_word(index, lanes, |_| word));
    }

    pub fn copy(&mut self, from: usize, to: usize, bytes: usize, lanes: Mask) {
        for index in 0..bytes.div_ceil(4) {
            let word = self.words[from / 4 + index];
            self.set_word(to / 4 + index, lanes, |lane| word[lane]);
        }
    }
}

/// All the memory that a warp can reach.
pub(super) struct Memory<'a> {
    pub grid: &'a Grid<'a>,
    pub shared: &'a mut [u32],
    pub local: &'a mut LocalMemory,
    /// Where the latest access went.
    pub spots: Spots,
    /// The lane whose access was refused.
    pub lane_at_fault: Option<usize>,
}

/// The first byte that each lane accesses. A lane that is in neither mask accesses its local memory.
#[derive(Clone, Default)]
pub struct Spots {
    pub positions: [usize; WARP_SIZE],
    pub global: Mask,
    pub shared: Mask,
}

impl Spots {
    #[inline(always)]
    pub(crate) fn space(&self, lane: usize) -> Space {
        match (self.global >> lane & 1, self.shared >> lane & 1) {
            (1, _) => Space::Global,
            (_, 1) => Space::Shared,
            _ => Space::Local,
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, lane: usize) -> Spot {
        Spot { space: self.space(lane), position: self.positions[lane] }
    }

    #[inline(always)]
    fn add(&mut self, space: Space, lanes: Mask) {
        match space {
            Space::Local => {}
            Space::Shared => self.shared |= lanes,
            _ => self.global |= lanes,
        }
    }
}

/// A byte in global, shared or local memory.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub space: Space,
    pub position: usize,
}

impl Spot {
    pub fn plus(self, bytes: usize) -> Self {
        Self { position: self.position + bytes, ..self }
    }
}

impl<'a> Memory<'a> {
    pub fn new(grid: &'a Grid<'a>, shared: &'a mut [u32], local: &'a mut LocalMemory) -> Self {
        Self { grid, shared, local, spots: Spots::default(), lane_at_fault: None }
    }

    /// The object that an address was made from, where that object's memory starts, and the address's position.
    #[inline(always)]
    fn object_of(&self, space: Space, address: u64) -> Option<(&Object, usize, i64)> {
        let (number, position) = address::split(address);
        if space == Space::Shared || number == address::SHARED {
            let (index, offset) = address::split_shared(address as u32);
            self.grid.shared_objects.get(index).map(|object| (object, 0, object.extent.start as i64 + offset))
        } else if number >= address::FIRST_LOCAL {
            let &(function, object, frame) = self.local.objects.get((number - address::FIRST_LOCAL) as usize)?;
            Some((&self.grid.module.functions[function as usize].objects[object as usize], frame, position))
        } else {
            Some((self.grid.global.objects.get(number.wrapping_sub(address::FIRST_GLOBAL) as usize)?, 0, position))
        }
    }

    /// Fills `spots` for the `active` lanes, of which there is at least one.
    #[inline(always)]
    pub fn locate_all(
        &mut self,
        space: Space,
        addresses: &Lanes,
        active: Mask,
        transfer: Transfer,
    ) -> Result<(), Cause> {
        let first = active.trailing_zeros() as usize % WARP_SIZE;
        let (spot, object) =
            self.locate(space, addresses[first], transfer).inspect_err(|_| self.lane_at_fault = Some(first))?;
        // Nearly always, the other lanes are in the same object and are aligned in the same way.
        let lowest = addresses[first].wrapping_sub((spot.position - object.start) as u64);
        let (last, low_bits) = ((object.size - transfer.bytes) as u64, transfer.bytes as u64 - 1);
        let offset = |lane: usize| addresses[lane].wrapping_sub(lowest);
        let others =
            active & lanes_where(|lane| (offset(lane) > last) | ((offset(lane) ^ offset(first)) & low_bits != 0));
        self.spots = Spots {
            positions: std::array::from_fn(|lane| object.start.wrapping_add(offset(lane) as usize)),
            global: 0,
            shared: 0,
        };
        self.spots.add(spot.space, active & !others);
        for lane in lanes_of(others) {
            let (spot, _) =
                self.locate(space, addresses[lane], transfer).inspect_err(|_| self.lane_at_fault = Some(lane))?;
            self.spots.positions[lane] = spot.position;
            self.spots.add(spot.space, 1 << lane);
        }
        Ok(())
    }

    /// Also returns where the whole object lies.
    #[inline(always)]
    pub fn locate(&self, space: Space, address: u64, transfer: Transfer) -> Result<(Spot, Extent), Cause> {
        let Some((object, base, position)) = self.object_of(space, address) else {
            return Err(if address >> 20 == 0 { Cause::NullPointer(transfer) } else { Cause::WildPointer(transfer) });
        };
        let (offset, size) = (position - (base + object.extent.start) as i64, object.extent.size);
        let (name, is_constant) = (|| object.name.clone(), object.space == Space::Constant);
        // OpenCL C's `constant` pointers may lead to buffers, which are in global memory.
        let is_in_space = space == Space::Generic
            || space == object.space
            || (space, object.space) == (Space::Constant, Space::Global);
        let position = position as usize;
        // An optimiser keeps a thread's variables in registers, and raises the alignment of an array that needs it.
        let must_be_aligned = || {
            self.grid.launch.rules == Rules::Strict
                || (object.space == Space::Shared && offset as usize & (transfer.bytes - 1) != 0)
        };
        if size == 0 && object.name.contains("%reserved") {
            Err(Cause::Unsupported("an access to the shared memory that a card reserves".into()))
        } else if offset < 0 || offset as usize + transfer.bytes > size {
            Err(Cause::OutOfBounds { transfer, offset, object: name(), size, space: object.space })
        } else if position & (transfer.bytes - 1) != 0 && must_be_aligned() {
            Err(Cause::Misaligned { transfer, offset, object: name() })
        } else if !is_in_space || (is_constant && transfer.is_write) {
            Err(Cause::WrongSpace { transfer, object: name() })
        } else if transfer.is_write && object.space == Space::Global && Some(position) < self.grid.global.parallel_from
        {
            Err(Cause::NeedsOrder)
        } else {
            Ok((Spot { space: object.space, position }, Extent { start: base + object.extent.start, size }))
        }
    }

    #[inline(always)]
    fn word(&self, spot: Spot, lane: usize) -> u32 {
        match spot.space {
            Space::Local => self.local.words[spot.position / 4][lane],
            Space::Shared => self.shared[spot.position / 4],
            _ => self.grid.global.words[spot.position / 4].load(Relaxed),
        }
    }

    /// Reads the word that is `skipped` words past each lane's spot. `None` unless all are in one space and aligned.
    #[inline(always)]
    pub fn gather(&self, active: Mask, skipped: usize) -> Option<Lanes> {
        let Spots { positions, global, shared } = &self.spots;
        let mut words = [0; WARP_SIZE];
        match self.grid.launch.rules {
            Rules::Strict if *shared == active => {
                lanes_of(active).for_each(|lane| words[lane] = self.shared[positions[lane] / 4 + skipped].into())
            }
            Rules::Strict if *global == active => lanes_of(active).for_each(|lane| {
                words[lane] = self.grid.global.words[positions[lane] / 4 + skipped].load(Relaxed).into()
            }),
            _ => return None,
        }
        Some(words)
    }

    /// Changes the bits of a word that are in `mask`.
    #[inline(always)]
    fn update(&mut self, spot: Spot, lane: usize, mask: u32, value: u32) {
        let word = match spot.space {
            Space::Local => &mut self.local.words[spot.position / 4][lane],
            Space::Shared => &mut self.shared[spot.position / 4],
            _ if mask == u32::MAX => return self.grid.global.words[spot.position / 4].store(value, Relaxed),
            _ => {
                // Another block may be writing the word's other bytes.
                let changed = |old| Some(old & !mask | value & mask);
                _ = self.grid.global.words[spot.position / 4].fetch_update(Relaxed, Relaxed, changed);
                return;
            }
        };
        *word = *word & !mask | value & mask;
    }

    /// Reads 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn read(&self, spot: Spot, lane: usize, bytes: usize) -> u64 {
        let byte = |spot: Spot| u64::from(self.word(spot, lane) >> (8 * (spot.position % 4)) & 0xff);
        match (bytes, spot.position % 4) {
            (4, 0) => self.word(spot, lane).into(),
            (8, 0) => u64::from(self.word(spot, lane)) | u64::from(self.word(spot.plus(4), lane)) << 32,
            _ => (0..bytes).fold(0, |value, at| value | byte(spot.plus(at)) << (8 * at)),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, spot: Spot, lane: usize, bytes: usize, value: u64) {
        let unit = if bytes >= 4 && spot.position.is_multiple_of(4) { 4 } else { 1 };
        for at in (0..bytes).step_by(unit) {
            let shift = 8 * ((spot.position + at) % 4);
            self.update(
                spot.plus(at),
                lane,
                (ones(8 * unit as u32) as u32) << shift,
                ((value >> (8 * at)) as u32) << shift,
            );
        }
    }
}

//! Loads, stores, atomics and copies, for all the active lanes of a warp.

use super::memory::{Memory, Spot, Spots};
use super::stop::Transfer;
use super::{Cause, Effect, Event, Origin, Watcher};
use crate::instruction::{Access, AtomicOp, Format, Modes, Rounding, Space, Strength};
use crate::lanes::{Lanes, Mask, WARP_SIZE, fill, lanes_of, lanes_where, ones};
use crate::semantics::{self, collective};

/// A row of a matrix has eight halves.
pub(super) const ROW_BYTES: usize = 16;

/// The addresses of one access.
#[derive(Clone, Copy)]
pub(super) struct Addresses<'a> {
    pub access: Access,
    pub bases: &'a Lanes,
    /// Where the function's frame starts.
    pub frame: usize,
    pub active: Mask,
}

impl Addresses<'_> {
    pub fn element_bytes(&self) -> usize {
        self.access.ty.register_bits() as usize / 8
    }
}

impl Memory<'_> {
    /// Fills `spots`. Returns the first word of the access if all lanes reach the same whole words of their own local
    /// memory, as in most accesses of an unoptimised build.
    #[inline(always)]
    fn find(&mut self, addresses: Addresses, transfer: Transfer) -> Result<Option<usize>, Cause> {
        let Addresses { access, bases, frame, active } = addresses;
        if access.is_in_frame {
            self.spots = Spots { positions: [frame + access.offset as usize; _], global: 0, shared: 0 };
        } else {
            self.locate_all(
                access.space,
                &bases.map(|base| base.wrapping_add_signed(access.offset)),
                active,
                transfer,
            )?;
        }
        let Spots { positions, global, shared } = &self.spots;
        // Blocks that signal to each other must take their turns in a known order.
        if transfer.is_write
            && *global != 0
            && access.order.strength != Strength::Weak
            && self.grid.global.parallel_from.is_some()
        {
            return Err(Cause::NeedsOrder);
        }
        let first = positions[active.trailing_zeros() as usize % WARP_SIZE];
        let is_whole = global | shared == 0 && addresses.element_bytes() >= 4 && first.is_multiple_of(4);
        let is_uniform = || access.is_in_frame || lanes_where(|lane| positions[lane] != first) & active == 0;
        Ok((is_whole && is_uniform()).then_some(first / 4))
    }

    /// Reads an element into each of the `results`.
    #[inline(always)]
    pub fn load(&mut self, addresses: Addresses, register_bits: u32, results: &mut [Lanes]) -> Result<(), Cause> {
        let (bytes, ty) = (addresses.element_bytes(), addresses.access.ty);
        if let Some(first) = self.find(addresses, Transfer { is_write: false, bytes: bytes * results.len() })? {
            for (result, words) in results.iter_mut().zip(self.local.words[first..].chunks(bytes / 4)) {
                match words {
                    [low, high] => fill(result, |lane| u64::from(low[lane]) | u64::from(high[lane]) << 32),
                    _ => fill(result, |lane| words[0][lane].into()),
                }
            }
        } else {
            for (index, result) in results.iter_mut().enumerate() {
                match (bytes == 4).then(|| self.gather(addresses.active, index)).flatten() {
                    Some(words) => *result = words,
                    None => lanes_of(addresses.active).for_each(|lane| {
                        result[lane] = self.read(self.spots.at(lane).plus(index * bytes), lane, bytes)
                    }),
                }
            }
        }
        if ty.is_signed() && register_bits > ty.bits {
            results.iter_mut().flatten().for_each(|value| *value = ty.number(*value) as u64 & ones(register_bits));
        }
        Ok(())
    }

    /// If it `compares`, it returns the lanes that wrote what was there already.
    #[inline(always)]
    pub fn store(&mut self, addresses: Addresses, values: &[&Lanes], compares: bool) -> Result<Mask, Cause> {
        let bytes = addresses.element_bytes();
        let transfer = Transfer { is_write: true, bytes: bytes * values.len() };
        if let Some(first) = self.find(addresses, transfer)? {
            for word in 0..transfer.bytes / 4 {
                let (value, shift) = (values[4 * word / bytes], 32 * (word % (bytes / 4)));
                self.local.set_word(first + word, addresses.active, |lane| (value[lane] >> shift) as u32);
            }
            return Ok(0);
        }
        let mut unchanged = if compares { addresses.active } else { 0 };
        for lane in lanes_of(addresses.active) {
            for (index, value) in values.iter().enumerate() {
                let spot = self.spots.at(lane).plus(index * bytes);
                if compares && self.read(spot, lane, bytes) != value[lane] & ones(8 * bytes as u32) {
                    unchanged &= !(1 << lane);
                }
                self.write(spot, lane, bytes, value[lane]);
            }
        }
        Ok(unchanged)
    }

    /// The lanes take their turns in order. Each gets the value that was there.
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        addresses: Addresses,
        values: [&Lanes; 2],
        rounding: Rounding,
        old: &mut Lanes,
    ) -> Result<(), Cause> {
        let (bytes, ty, is_reversed) = (addresses.element_bytes(), addresses.access.ty, self.grid.launch.is_reversed);
        self.find(addresses, Transfer { is_write: true, bytes })?;
        let turns = (0..WARP_SIZE).map(|turn| if is_reversed { WARP_SIZE - 1 - turn } else { turn });
        for lane in turns.filter(|lane| addresses.active >> lane & 1 == 1) {
            let spot = self.spots.at(lane);
            let flushes = spot.space == Space::Global && ty.format() == Some(Format::F32);
            let modes = Modes { rounding: Some(rounding), flushes, ..Modes::default() };
            old[lane] = self.read(spot, lane, bytes);
            self.write(spot, lane, bytes, semantics::atomic(op, ty, modes, old[lane], values.map(|it| it[lane])));
        }
        Ok(())
    }

    /// The copy is made at once. It is for a watcher to see whether anything looks at it too early.
    pub fn copy_async(
        &mut self,
        [to, from, sizes]: [&Lanes; 3],
        bytes: usize,
        active: Mask,
        origin: Origin,
        watcher: &mut impl Watcher,
    ) -> Result<(), Cause> {
        let mut values = [[0; 16]; WARP_SIZE];
        let whole = active & lanes_where(|lane| sizes[lane] as usize >= bytes);
        if whole != 0 {
            self.locate_all(Space::Global, from, whole, Transfer { is_write: false, bytes })?;
            watcher.notice(Event::Access { origin, lanes: whole, spots: &self.spots, bytes, effect: Effect::Read });
        }
        for lane in lanes_of(active) {
            for (at, byte) in values[lane].iter_mut().enumerate().take(bytes.min(sizes[lane] as usize)) {
                let spot = match whole >> lane & 1 {
                    1 => self.spots.at(lane).plus(at),
                    _ => {
                        let found = self.locate(
                            Space::Global,
                            from[lane].wrapping_add(at as u64),
                            Transfer { is_write: false, bytes: 1 },
                        );
                        found.inspect_err(|_| self.lane_at_fault = Some(lane))?.0
                    }
                };
                *byte = self.read(spot, lane, 1) as u8;
            }
        }
        self.locate_all(Space::Shared, to, active, Transfer { is_write: true, bytes })?;
        for lane in lanes_of(active) {
            for (index, word) in values[lane][..bytes].as_chunks().0.iter().enumerate() {
                self.write(self.spots.at(lane).plus(4 * index), lane, 4, u32::from_le_bytes(*word).into());
            }
        }
        watcher.notice(Event::Access { origin, lanes: active, spots: &self.spots, bytes, effect: Effect::AsyncWrite });
        Ok(())
    }

    /// Returns the lanes that hold the addresses of the matrices' rows, eight for each.
    fn locate_rows(&mut self, space: Space, rows: &Lanes, matrices: usize, is_write: bool) -> Result<Mask, Cause> {
        let lanes = ones(8 * matrices as u32) as Mask;
        self.locate_all(space, rows, lanes, Transfer { is_write, bytes: ROW_BYTES }).map(|()| lanes)
    }

    fn word_of_matrix(&self, matrix: usize, lane: usize) -> Spot {
        self.spots.at(8 * matrix + lane / 4).plus(4 * (lane % 4))
    }

    pub fn load_matrices(
        &mut self,
        space: Space,
        rows: &Lanes,
        transposes: bool,
        matrices: &mut [Lanes],
    ) -> Result<Mask, Cause> {
        let lanes = self.locate_rows(space, rows, matrices.len(), false)?;
        for (index, matrix) in matrices.iter_mut().enumerate() {
            fill(matrix, |lane| self.read(self.word_of_matrix(index, lane), lane, 4));
            if transposes {
                *matrix = collective::transposed(matrix);
            }
        }
        Ok(lanes)
    }

    pub fn store_matrices(
        &mut self,
        space: Space,
        rows: &Lanes,
        transposes: bool,
        matrices: &[Lanes],
    ) -> Result<Mask, Cause> {
        let lanes = self.locate_rows(space, rows, matrices.len(), true)?;
        for (index, matrix) in matrices.iter().enumerate() {
            for (lane, word) in
                if transposes { collective::transposed(matrix) } else { *matrix }.into_iter().enumerate()
            {
                self.write(self.word_of_matrix(index, lane), lane, 4, word);
            }
        }
        Ok(lanes)
    }
}

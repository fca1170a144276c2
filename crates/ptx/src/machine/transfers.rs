//! Loads, stores and atomics, for all the active lanes of a warp.

use super::Cause;
use super::memory::{Memory, Spot};
use super::stop::Transfer;
use crate::instruction::{Access, AtomicOp, Space};
use crate::lanes::{Lanes, Mask, WARP_SIZE, fill, lanes_of, lanes_where, ones};
use crate::semantics::{self, collective};

/// A row of a matrix has eight halves.
const ROW_BYTES: usize = 16;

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
    fn element_bytes(&self) -> usize {
        self.access.ty.register_bits() as usize / 8
    }
}

impl Memory<'_> {
    #[inline(always)]
    fn spot(&self, addresses: Addresses, lane: usize, transfer: Transfer) -> Result<Spot, Cause> {
        let Addresses { access, bases, frame, .. } = addresses;
        match access.is_in_frame {
            true => Ok(Spot { space: Space::Local, position: frame + access.offset as usize }),
            false => self.locate(access.space, bases[lane].wrapping_add_signed(access.offset), transfer),
        }
    }

    /// The first word of the access, if all lanes reach the same whole words of their own local memory. Most accesses
    /// in an unoptimised build do.
    #[inline(always)]
    fn common_local_word(&self, addresses: Addresses, transfer: Transfer) -> Result<Option<usize>, Cause> {
        let (first, bases) = (addresses.active.trailing_zeros() as usize % WARP_SIZE, addresses.bases);
        let spot = self.spot(addresses, first, transfer)?;
        let is_uniform = || match addresses.active {
            _ if addresses.access.is_in_frame => true,
            active => lanes_where(|lane| bases[lane] != bases[first]) & active == 0,
        };
        let is_whole = spot.space == Space::Local && addresses.element_bytes() >= 4 && spot.position.is_multiple_of(4);
        Ok((is_whole && is_uniform()).then_some(spot.position / 4))
    }

    /// Reads an element into each of the `results`.
    #[inline(always)]
    pub fn load(&self, addresses: Addresses, register_bits: u32, results: &mut [Lanes]) -> Result<(), Cause> {
        let (bytes, ty) = (addresses.element_bytes(), addresses.access.ty);
        let transfer = Transfer { is_write: false, bytes: bytes * results.len() };
        if let Some(first) = self.common_local_word(addresses, transfer)? {
            for (result, words) in results.iter_mut().zip(self.local.words[first..].chunks(bytes / 4)) {
                match words {
                    [low, high] => fill(result, |lane| u64::from(low[lane]) | u64::from(high[lane]) << 32),
                    _ => fill(result, |lane| words[0][lane].into()),
                }
            }
        } else {
            for lane in lanes_of(addresses.active) {
                let spot = self.spot(addresses, lane, transfer)?;
                for (index, result) in results.iter_mut().enumerate() {
                    result[lane] = self.read(spot.plus(index * bytes), lane, bytes);
                }
            }
        }
        if ty.is_signed() && register_bits > ty.bits {
            results.iter_mut().flatten().for_each(|value| *value = ty.number(*value) as u64 & ones(register_bits));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store(&mut self, addresses: Addresses, values: &[&Lanes]) -> Result<(), Cause> {
        let bytes = addresses.element_bytes();
        let transfer = Transfer { is_write: true, bytes: bytes * values.len() };
        if let Some(first) = self.common_local_word(addresses, transfer)? {
            for word in 0..transfer.bytes / 4 {
                let (value, shift) = (values[4 * word / bytes], 32 * (word % (bytes / 4)));
                self.local.set_word(first + word, addresses.active, |lane| (value[lane] >> shift) as u32);
            }
            return Ok(());
        }
        for lane in lanes_of(addresses.active) {
            let spot = self.spot(addresses, lane, transfer)?;
            for (index, value) in values.iter().enumerate() {
                self.write(spot.plus(index * bytes), lane, bytes, value[lane]);
            }
        }
        Ok(())
    }

    /// The lanes take their turns in order. Each gets the value that was there.
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        addresses: Addresses,
        values: [&Lanes; 2],
        old: &mut Lanes,
    ) -> Result<(), Cause> {
        let bytes = addresses.element_bytes();
        for lane in lanes_of(addresses.active) {
            let spot = self.spot(addresses, lane, Transfer { is_write: true, bytes })?;
            let is_global = spot.space == Space::Global;
            if is_global && self.grid.global.parallel_from.is_some() {
                return Err(Cause::NeedsOrder);
            }
            old[lane] = self.read(spot, lane, bytes);
            let new = semantics::atomic(op, addresses.access.ty, is_global, old[lane], values.map(|it| it[lane]));
            self.write(spot, lane, bytes, new);
        }
        Ok(())
    }

    /// Where a lane's word of a matrix is. Lanes `8 * matrix` and on hold the addresses of its rows.
    fn word_of_matrix(
        &self,
        space: Space,
        rows: &Lanes,
        matrix: usize,
        lane: usize,
        is_write: bool,
    ) -> Result<Spot, Cause> {
        let row = self.locate(space, rows[8 * matrix + lane / 4], Transfer { is_write, bytes: ROW_BYTES })?;
        Ok(row.plus(4 * (lane % 4)))
    }

    pub fn load_matrices(
        &self,
        space: Space,
        rows: &Lanes,
        transposes: bool,
        matrices: &mut [Lanes],
    ) -> Result<(), Cause> {
        for (index, matrix) in matrices.iter_mut().enumerate() {
            for (lane, word) in matrix.iter_mut().enumerate() {
                *word = self.read(self.word_of_matrix(space, rows, index, lane, false)?, lane, 4);
            }
            if transposes {
                *matrix = collective::transposed(matrix);
            }
        }
        Ok(())
    }

    pub fn store_matrices(
        &mut self,
        space: Space,
        rows: &Lanes,
        transposes: bool,
        matrices: &[Lanes],
    ) -> Result<(), Cause> {
        for (index, matrix) in matrices.iter().enumerate() {
            for (lane, word) in
                if transposes { collective::transposed(matrix) } else { *matrix }.into_iter().enumerate()
            {
                self.write(self.word_of_matrix(space, rows, index, lane, true)?, lane, 4, word);
            }
        }
        Ok(())
    }
}

//! The values that one register holds in the 32 threads of a warp, which are called its lanes.
//!
//! Every register is kept in 64 bits, extended with zeros. Each loop here runs over all 32 lanes whether or not they
//! are active, so that the compiler can use vector instructions.

pub const WARP_SIZE: usize = 32;

pub type Lanes = [u64; WARP_SIZE];

/// One bit for each lane.
pub type Mask = u32;

/// The lanes in a mask, lowest first.
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// The lanes in which a predicate holds.
pub(crate) fn mask_of(predicate: &Lanes) -> Mask {
    predicate.iter().enumerate().fold(0, |mask, (lane, value)| mask | (*value as u32 & 1) << lane)
}

#[inline(always)]
pub(crate) fn fill(target: &mut Lanes, value: impl Fn(usize) -> u64) {
    target.iter_mut().enumerate().for_each(|(lane, slot)| *slot = value(lane));
}

#[inline(always)]
pub(crate) fn assign(target: &mut Lanes, values: &Lanes, mask: Mask) {
    if mask == Mask::MAX {
        *target = *values;
    } else {
        let mut lane_bit = 1;
        for (slot, value) in target.iter_mut().zip(values) {
            let taken = u64::from(mask & lane_bit != 0).wrapping_neg();
            (*slot, lane_bit) = (*slot & !taken | value & taken, lane_bit << 1);
        }
    }
}

/// A word whose low `bits` are ones.
#[inline(always)]
pub const fn ones(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The low `bits` of a word as a signed number. `bits` is from 1 to 64.
#[inline(always)]
pub const fn sign_extended(word: u64, bits: u32) -> i64 {
    ((word << (64 - bits)) as i64) >> (64 - bits)
}

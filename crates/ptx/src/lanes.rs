//! The values that one register holds in the 32 threads of a warp, which are called its lanes.
//!
//! Every register is kept in 64 bits, extended with zeros. Each loop here runs over all 32 lanes whether or not they
//! are active, so that the compiler can use vector instructions.

pub const WARP_SIZE: usize = 32;

pub type Lanes = [u64; WARP_SIZE];

/// Starts at a line of the cache, so that no vector load straddles two.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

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

/// Compiles a function once for each width of vector unit, and picks the widest that the processor has when it is called.
/// What the function calls gains only if it is inlined.
macro_rules! for_each_vector_width {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi2", "x86_64+avx2+bmi2"))]
        $function
    };
}
pub(crate) use for_each_vector_width;

#[inline(always)]
pub(crate) fn lanes_where(holds: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for lane in 0..WARP_SIZE {
        mask |= Mask::from(holds(lane)) << lane;
    }
    mask
}

/// The lanes in which a predicate holds.
#[inline(always)]
pub(crate) fn mask_of(predicate: &Lanes) -> Mask {
    lanes_where(|lane| predicate[lane] & 1 == 1)
}

#[inline(always)]
pub(crate) fn fill(target: &mut Lanes, value: impl Fn(usize) -> u64) {
    // The values are made first, so that the compiler need not prove that the target overlaps no source.
    let mut values = [0; WARP_SIZE];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    *target = values;
}

#[inline(always)]
pub(crate) fn assign(target: &mut Lanes, values: &Lanes, mask: Mask) {
    if mask == Mask::MAX {
        *target = *values;
    } else {
        let old = *target;
        fill(target, |lane| if mask & 1 << lane != 0 { values[lane] } else { old[lane] });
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

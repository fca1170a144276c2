//! Works out a probe's distance and outcomes in each lane, from the sources of its instruction.

use super::kind::rank;
use super::{Outcomes, ProbeKind, Reading};
use crate::instruction::Logic;
use crate::lanes::{Lanes, Mask, fill, for_each_vector_width, lanes_where, mask_of, ones};
use crate::semantics::{self, Sources};

for_each_vector_width! {
    /// `present` are the lanes that have come to the instruction, and `active` those of them whose guard holds.
    pub(super) fn read(kind: ProbeKind, sources: Sources, present: Mask, active: Mask, reading: &mut Reading) {
        let [a, b, c, _] = sources;
        let mut lanes = present & active;
        match kind {
            ProbeKind::Branch => {
                reading.set_condition(active);
                lanes = present;
            }
            ProbeKind::Select => reading.set_condition(mask_of(c)),
            ProbeKind::Condition(logic) => reading.set_condition(logic.apply(mask_of(a).into(), mask_of(b).into()) as Mask),
            _ => lanes &= read_distances(kind, sources, reading),
        }
        reading.keep(kind.sought(), lanes);
    }
}

/// Returns the lanes in which the sum does not wrap.
#[inline(always)]
fn add(bits: u32, sums: &mut Lanes, terms: impl Fn(usize) -> [u64; 3]) -> Mask {
    let mut carries = Lanes::default();
    semantics::add_with_carry(bits, terms, sums, &mut carries);
    !mask_of(&carries)
}

/// Returns the lanes that have a distance. A comparison of a NaN has none.
#[inline(always)]
fn read_distances(kind: ProbeKind, [a, b, c, d]: Sources, reading: &mut Reading) -> Mask {
    let (bits, mask, distances, mut lanes) = (kind.bits(), ones(kind.bits()), &mut reading.distances, Mask::MAX);
    let negative = match kind {
        ProbeKind::Addition { product: None, .. } => add(bits, distances, |i| [a[i], b[i], c[i]]),
        ProbeKind::Addition { ty, product: Some(part), .. } => {
            let mut product = Lanes::default();
            semantics::multiply(part, ty, a, b, &mut product);
            add(bits, distances, |i| [product[i] & mask, c[i], d[i]])
        }
        ProbeKind::Subtraction { takes_borrow, .. } => {
            add(bits, distances, |i| [a[i], !b[i] & mask, c[i] | u64::from(!takes_borrow)])
        }
        ProbeKind::Comparison { ty, .. } if kind.is_on_floats() => {
            let infinity = ty.format().map_or(0, |format| format.greatest() + 1);
            lanes = lanes_where(|i| rank(ty, a[i]).unsigned_abs().max(rank(ty, b[i]).unsigned_abs()) <= infinity);
            fill(distances, |i| rank(ty, a[i]).wrapping_sub(rank(ty, b[i])) as u64);
            lanes_where(|i| rank(ty, a[i]) < rank(ty, b[i]))
        }
        ProbeKind::Comparison { ty, .. } => {
            // Flipping the sign bit puts signed numbers in the order of unsigned ones.
            let flip = u64::from(ty.is_signed()) << (bits - 1);
            add(bits, distances, |i| [a[i] ^ flip, !(b[i] ^ flip) & mask, 1])
        }
        ProbeKind::Limb { .. } => {
            fill(distances, |i| a[i] & mask);
            lanes_where(|i| a[i] <= mask)
        }
        ProbeKind::Logic { logic: Logic::Xor, .. } => {
            fill(distances, |i| a[i].wrapping_sub(b[i]) & mask);
            0
        }
        _ => {
            fill(distances, |i| a[i] | b[i]);
            0
        }
    };
    reading.classify(bits, negative);
    match kind {
        ProbeKind::Addition { product, takes_carry: true, .. } => {
            let carries = mask_of(if product.is_some() { d } else { c });
            reading.set(Outcomes::CARRIES_THROUGH, reading.lanes_with(Outcomes::ZERO) & carries);
        }
        ProbeKind::Subtraction { takes_borrow: true, .. } => {
            reading.set(Outcomes::CARRIES_THROUGH, reading.lanes_with(Outcomes::MINUS_ONE) & !mask_of(c));
        }
        ProbeKind::Limb { .. } => reading.set(Outcomes::MINUS_ONE, reading.lanes_at(mask)),
        _ => {}
    }
    lanes
}

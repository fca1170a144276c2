//! `setp` and `set`.

use std::cmp::Ordering;

use super::{Results, Sources};
use crate::instruction::{Comparison, Relation};
use crate::lanes::{Lanes, fill, ones};

impl Relation {
    /// `None` is the order of a NaN and anything.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }
}

#[inline(always)]
pub(super) fn compute(comparison: Comparison, [a, b, c, _]: Sources, [first, second, ..]: &mut Results) {
    let Comparison { relation, ty, flushes, logic, truth, packs } = comparison;
    let on_floats = |shift: u32, outcomes: &mut Lanes| {
        let Some(format) = ty.format() else { return };
        let value = |word: u64| {
            let bits = word >> shift & ones(ty.bits);
            format.to_double(if flushes { format.flushed(bits) } else { bits })
        };
        fill(outcomes, |i| relation.holds(value(a[i]).partial_cmp(&value(b[i]))).into());
    };
    if ty.format().is_some() {
        on_floats(0, first);
    } else {
        // Flipping the sign bit puts signed numbers in the order of unsigned ones. The borrow of a difference then
        // says which is less, with no comparison of 64-bit lanes, which older vector units lack.
        let flip = u64::from(ty.is_signed()) << (ty.bits - 1);
        let borrow = |x: u64, y: u64| (!x & y | !(x ^ y) & x.wrapping_sub(y)) >> 63;
        let [if_less, if_equal, if_greater] = [relation.less, relation.equal, relation.greater].map(u64::from);
        fill(first, |i| {
            let (less, greater) = (borrow(a[i] ^ flip, b[i] ^ flip), borrow(b[i] ^ flip, a[i] ^ flip));
            less & if_less | greater & if_greater | !(less | greater) & if_equal
        });
    }
    if ty.is_packed {
        on_floats(ty.bits, second)
    } else {
        fill(second, |i| first[i] ^ 1)
    }

    if logic.is_some() || truth != 1 {
        for outcomes in [&mut *first, &mut *second] {
            for (outcome, &other) in outcomes.iter_mut().zip(c) {
                *outcome = (logic.map_or(*outcome, |logic| logic.apply(*outcome, other)) & 1) * truth;
            }
        }
    }
    if packs {
        first.iter_mut().zip(second).for_each(|(low, high)| *low |= *high << 16);
    }
}

//! How a user's function stores a big integer: the type of its limbs, their radix, and how large they may be.

use crate::number::{BitTest, power_of_two};
use crate::{IBig, Layout, Radix, Type};

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    /// The type of a limb.
    pub word: Type,
    /// `None` if limbs are full.
    pub radix: Option<Radix>,
    /// By how many bits an operand's limbs may exceed the radix.
    pub slack: Option<f64>,
    /// The same for a result's limbs, if that differs.
    pub result_slack: Option<f64>,
}

impl Default for Storage {
    fn default() -> Self {
        Self { word: Type::Uint, radix: None, slack: None, result_slack: None }
    }
}

impl Storage {
    /// The radix, even if limbs are full.
    pub fn spacing(self) -> Radix {
        self.radix.unwrap_or(Radix::whole(self.word.bits()))
    }

    pub fn layout(self, ty: Type) -> Layout {
        Layout::new(self.word, self.spacing(), ty.bits())
    }

    /// The type that stores a number of type `ty`.
    pub fn type_for(self, ty: Type) -> Type {
        if self.radix.is_some() && !ty.is_native() { Type::Limbs(self.layout(ty)) } else { ty }
    }

    /// The bits of a limb that are not its sign.
    pub(crate) fn value_bits(self) -> usize {
        self.word.bits() - usize::from(self.word.is_signed())
    }

    /// The least number that a value of the type cannot hold, however large its top limb is.
    pub(crate) fn capacity(self, ty: Type) -> IBig {
        power_of_two(match ty {
            Type::Limbs(layout) => layout.radix.start(usize::from(layout.limbs) - 1) + self.value_bits(),
            _ => ty.bits() - usize::from(ty.is_signed()),
        })
    }

    /// The range of each limb of an operand that is below `bound` when tight, or `None` without slack.
    pub(crate) fn limits(self, layout: Layout, bound: &IBig) -> Option<Vec<(i128, i128)>> {
        let (slack, top) = (self.slack?, usize::from(layout.limbs) - 1);
        let limit = |limb: usize| {
            let width = if limb == top { top_limb_width(layout, bound) } else { layout.width_of(limb) };
            self.limit(width, slack)
        };
        Some((0..=top).map(limit).collect())
    }

    /// The range of each limb of a result. The top limb may be wider than the radix, if numbers below `bound` need
    /// that.
    pub(crate) fn result_limits(self, layout: Layout, bound: Option<&IBig>) -> Vec<(i128, i128)> {
        let (slack, top) = (self.result_slack.or(self.slack).unwrap_or(0.0), usize::from(layout.limbs) - 1);
        let top_width = bound.map_or(0, |bound| top_limb_width(layout, bound));
        let width = |limb| layout.width_of(limb).max(if limb == top { top_width } else { 0 });
        (0..=top).map(|limb| self.limit(width(limb), slack)).collect()
    }

    fn limit(self, width: usize, slack: f64) -> (i128, i128) {
        let most = ((width as f64 + slack).exp2() as i128 - 1).min(self.word.greatest());
        (if self.word.is_signed() { -most } else { 0 }, most)
    }
}

/// The bits that the top limb needs for numbers below `bound`.
fn top_limb_width(layout: Layout, bound: &IBig) -> usize {
    (bound - 1_u8).bit_len().saturating_sub(layout.radix.start(usize::from(layout.limbs) - 1))
}

//! Writes a [`Comparison`] in the form that suits its type: as limbs, as the fields of a float, or as plain integers.

use clarith_text::grouped;

use super::comparison::{Comparison, decimal};
use super::{division, floats, limbs};
use crate::ui::{Page, Table};

/// Writes the values, with the digits that differ marked.
pub fn write(comparison: &Comparison, page: &mut Page) {
    if comparison.has_big_numbers() {
        limbs::write(comparison, page);
    } else if comparison.expected.value.ty.is_float() {
        floats::write(comparison, page);
    } else {
        write_integers(comparison, page);
    }
}

/// Writes what helps to explain a wrong result: the identity of a division, or the first wrong limb.
pub fn write_analysis(comparison: &Comparison, page: &mut Page) {
    division::write(comparison, page);
    if comparison.has_big_numbers() {
        limbs::write_wrong_limb(comparison, page);
    }
}

/// A 64-bit value in binary does not fit beside its other forms, so it gets a table of its own.
fn write_integers(comparison: &Comparison, page: &mut Page) {
    let is_long = comparison.all().any(|it| it.value.ty.bits() > 32);
    let columns = 3 - usize::from(is_long);
    let mut table = Table::new(&["decimal", "hex", "binary"][..columns], 2..3);
    comparison.fill(&mut table, |value| [decimal(value), value.hex(), grouped(&value.binary(), 8)][..columns].into());
    table.write(page);
    if is_long {
        let mut table = Table::of_parts("bits", ["63 to 32", "31 to 0"]);
        comparison.fill(&mut table, |value| {
            let bits = value.binary();
            let (high, low) = bits.split_at(bits.len().saturating_sub(32));
            vec![grouped(high, 8), grouped(low, 8)]
        });
        page.gap();
        table.write(page);
    }
}

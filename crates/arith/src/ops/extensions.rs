//! The library's operations in an extension field. Their operands and results are elements packed into big integers.

use super::entry::{ExtensionReference, Reference};
use super::{Entry, Family, Strategy};
use crate::IBig;
use crate::Name::{self, A, B, C, D};
use crate::number::low_word;

const fn entry(name: &'static str, operands: &'static [Name], reference: ExtensionReference) -> Entry {
    Entry::new(name, &[], operands, Reference::InExtension(reference)).in_library()
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    entry("ext_add", &[A, B], |e, [a, b, ..], _| e.add(a, b)).with_strategy(Strategy::Sum),
    entry("ext_sub", &[A, B], |e, [a, b, ..], _| e.sub(a, b)).with_strategy(Strategy::Sum),
    entry("ext_neg", &[A], |e, [a, ..], _| e.scale(a, e.prime - 1)),
    entry("ext_double", &[A], |e, [a, ..], _| e.scale(a, 2)),
    entry("ext_eq", &[A, B], |e, [a, b, ..], _| e.constant(&(a == b).into())).with_strategy(Strategy::Sum),
    entry("ext_mul", &[A, B], |e, [a, b, ..], _| e.mul(a, b)),
    entry("ext_sqr", &[A], |e, [a, ..], _| e.mul(a, a)),
    entry("ext_scale", &[A, B], |e, [a, b, ..], _| e.scale(a, b[0])),
    entry("ext_mul_add_mul", &[A, B, C, D], |e, [a, b, c, d], _| e.add(&e.mul(a, b), &e.mul(c, d))),
    entry("ext_mul_sub_mul", &[A, B, C, D], |e, [a, b, c, d], _| e.sub(&e.mul(a, b), &e.mul(c, d))),
    entry("ext_frobenius", &[A], |e, [a, ..], _| e.frobenius(a)).costing(8),
    entry("ext_inv", &[A], |e, [a, ..], _| e.inverse(a)).costing(16),
    entry("ext_batch_inv", &[A, B, C], |e, [a, b, c, _], _| e.sub(&e.add(&e.scale(&e.inverse(a), 2), &e.inverse(b)), &e.inverse(c))).costing(32),
    entry("ext_pow", &[A, B], |e, [a, ..], last| e.pow(a, &(last % (IBig::ONE << 256)))).of(Family::Power, Strategy::Power).costing(32),
    entry("ext_root_of_unity", &[A], |e, _, last| e.root_of_unity(low_word(last) as usize & 63)).costing(256),
];

//! The operations that only a field has, whose modulus is fixed at build time.

use super::big::big;
use super::entry::BigReference;
use super::{Entry, Family, Strategy};
use crate::Name::{self, A, B, C, D, M};
use crate::number::{inverse, low_word, modular_power, residue};
use crate::{IBig, Prime};

const fn of_prime(name: &'static str, operands: &'static [Name], reference: BigReference) -> Entry {
    Entry { needs_prime: true, ..big(name, operands, reference) }
}

/// The second result of a butterfly.
static DIFFERENCE: [Entry; 1] = [big("butterfly", &[A, B, C, M], |_, [a, b, c, m, _]| Ok(residue(&(a - b * c), m)))];

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    big("negmod", &[A, M], |_, [a, m, ..]| Ok(residue(&-a, m))),
    big("doublemod", &[A, M], |_, [a, m, ..]| Ok(a * 2 % m)),
    big("eqmod", &[A, B, M], |_, [a, b, m, ..]| Ok(((a - b) % m).is_zero().into())).with_strategy(Strategy::ModularSum),
    big("is_zero_sum", &[A, B, M], |_, [a, b, m, ..]| Ok(((a + b) % m).is_zero().into())).with_strategy(Strategy::ModularSum),
    big("is_odd", &[A, M], |_, [a, m, ..]| Ok((a % m) & IBig::ONE)),
    big("from_ulong", &[A, M], |_, [a, m, ..]| Ok(IBig::from(low_word(a)) % m)),

    big("mul_add_mul", &[A, B, C, D, M], |_, [a, b, c, d, m]| Ok((a * b + c * d) % m)).with_strategy(Strategy::ModularProduct),
    big("mul_sub_mul", &[A, B, C, D, M], |_, [a, b, c, d, m]| Ok(residue(&(a * b - c * d), m))).with_strategy(Strategy::ModularProduct),
    Entry { further: &DIFFERENCE, ..big("butterfly", &[A, B, C, M], |_, [a, b, c, m, _]| Ok((a + b * c) % m)) },

    big("from_uint", &[A, M], |_, [a, m, ..]| Ok(IBig::from(low_word(a) as u32) % m)),
    big("pow_ulong", &[A, B, M], |_, [a, b, m, ..]| Ok(modular_power(a, &low_word(b).into(), m))).of(Family::Power, Strategy::Power).costing(8),
    Entry { needs_one_word: true, ..big("dot", &[A, B, C, D, M], |_, [a, b, c, d, m]| Ok((a * b + b * c + c * d + d * a + a * a) % m)).with_strategy(Strategy::ModularProduct) },
    big("warp_products", &[A, B, C, M], |_, [a, b, c, m, _]| Ok(residue(&(a * b * (c - a)), m))).with_strategy(Strategy::ModularProduct),

// A root is even, so 1 can stand for none.
    of_prime("sqrtmod", &[A, M], |_, [a, m, ..]| Ok(Prime::assumed(m).square_root(a).unwrap_or(IBig::ONE))).or_else(1).costing(64),
    of_prime("root_of_unity", &[A, M], |_, [a, m, ..]| Ok(Prime::assumed(m).root_of_unity(low_word(a) as usize & 1023))).or_else(0).with_strategy(Strategy::Shift).costing(64),
    of_prime("batch_inv", &[A, B, C, M], |_, [a, b, c, m, _]| Ok(residue(&(2 * inverse(a, m) + inverse(b, m) - inverse(c, m)), m))).costing(8),
];

//! The operations that only a field has, whose modulus is fixed at build time.

use super::big::big;
use super::entry::BigReference;
use super::{Benchmark, Entry, Feed, FieldCall, Strategy};
use crate::Name::{self, A, B, C, D, M};
use crate::number::{inverse, low_word, residue};
use crate::{IBig, Prime};

const fn in_field(name: &'static str, operands: &'static [Name], call: FieldCall, reference: BigReference) -> Entry {
    Entry { field_call: Some(call), benchmark: None, ..big(name, operands, "", reference) }
}

const fn anywhere(text: &'static str) -> FieldCall {
    FieldCall { text, has_lanes: true, needs_prime: false }
}

const fn scalar(text: &'static str) -> FieldCall {
    FieldCall { has_lanes: false, ..anywhere(text) }
}

const fn of_prime(text: &'static str) -> FieldCall {
    FieldCall { needs_prime: true, ..scalar(text) }
}

const fn butterfly(reference: BigReference) -> Entry {
    let call =
        anywhere("$t x = $load(a), u = $mul($load(b), $load(c)); r = $store($add(x, u)); s = $store($sub(x, u))");
    in_field("butterfly", &[A, B, C, M], call, reference)
}

static DIFFERENCE: [Entry; 1] = [butterfly(|_, [a, b, c, m, _]| Ok(residue(&(a - b * c), m)))];

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    in_field("negmod", &[A, M], anywhere("r = $store($neg($load(a)))"), |_, [a, m, ..]| Ok(residue(&-a, m))),
    in_field("doublemod", &[A, M], anywhere("r = $store($double($load(a)))"), |_, [a, m, ..]| Ok(a * 2 % m)),
    in_field("eqmod", &[A, B, M], anywhere("r = $store($select($eq($load(a), $load(b)), $one(), $zero()))"),
        |_, [a, b, m, ..]| Ok(((a - b) % m).is_zero().into())).with_strategy(Strategy::ModularSum),
    in_field("is_zero_sum", &[A, B, M], anywhere("r = $store($select($is_zero($add($load(a), $load(b))), $one(), $zero()))"),
        |_, [a, b, m, ..]| Ok(((a + b) % m).is_zero().into())).with_strategy(Strategy::ModularSum),
    in_field("is_odd", &[A, M], scalar("r = $store($from_uint($is_odd($load(a))))"), |_, [a, m, ..]| Ok((a % m) & IBig::ONE)),
    in_field("from_ulong", &[A, M], scalar("r = $store($from_ulong(upsample(((uint *)&a)[1], *(uint *)&a)))"),
        |_, [a, m, ..]| Ok(IBig::from(low_word(a)) % m)),

    in_field("mul_add_mul", &[A, B, C, D, M], anywhere("r = $store($mul_add_mul($load(a), $load(b), $load(c), $load(d)))"),
        |_, [a, b, c, d, m]| Ok((a * b + c * d) % m)).with_strategy(Strategy::ModularProduct),
    in_field("mul_sub_mul", &[A, B, C, D, M], anywhere("r = $store($mul_sub_mul($load(a), $load(b), $load(c), $load(d)))"),
        |_, [a, b, c, d, m]| Ok(residue(&(a * b - c * d), m))).with_strategy(Strategy::ModularProduct),
    Entry { further: &DIFFERENCE, ..butterfly(|_, [a, b, c, m, _]| Ok((a + b * c) % m)) }
        .timed(Benchmark::feeding(Feed::Result).multiplying(132)),

    // A root is even, so 1 can stand for none.
    in_field("sqrtmod", &[A, M], of_prime("$t root; r = $sqrt($load(a), &root) ? $store(root) : $store($add(root, $one()))"),
        |_, [a, m, ..]| Ok(Prime::assumed(m).square_root(a).unwrap_or(IBig::ONE))).or_else(1).costing(64),
    in_field("root_of_unity", &[A, M], of_prime("r = $store($root_of_unity(*(uint *)&a & 1023))"),
        |_, [a, m, ..]| Ok(Prime::assumed(m).root_of_unity(low_word(a) as usize & 1023))).or_else(0).with_strategy(Strategy::Shift).costing(64),
    in_field("batch_inv", &[A, B, C, M],
        of_prime("$t x[3] = {$load(a), $load(b), $load(c)}, y[3]; $batch_inv(y, x, 3); r = $store($sub($add($double(y[0]), y[1]), y[2]))"),
        |_, [a, b, c, m, _]| Ok(residue(&(2 * inverse(a, m) + inverse(b, m) - inverse(c, m)), m))).costing(8),
];

//! CUDA's intrinsics and PTX's instructions on whole integers.

use super::{entry, low, signed};
use crate::Name::{A, B, C};
use crate::Type::{self, Int, Long, Short, Uint, Ulong, Ushort};
use crate::ops::Undefined::{OutsideDomain, SignedOverflow};
use crate::ops::entry::TypeRule;
use crate::ops::integer_rules::IntegerRules;
use crate::ops::{Entry, Strategy};

const WORDS: &[Type] = &[Int, Uint];
const UNSIGNED: &[Type] = &[Uint, Ulong];
const WIDE: &[Type] = &[Int, Uint, Long, Ulong];
/// PTX has no arithmetic on 8 bits.
const REGISTERS: &[Type] = &[Short, Ushort, Int, Uint, Long, Ulong];

fn width(types: IntegerRules) -> i128 {
    types.ty.bits() as i128
}

/// As the operation's type would hold it.
fn stored(types: IntegerRules, number: i128) -> i128 {
    types.ty.number(number as u64)
}

/// The bytes of `b` and `a`, with those of `a` first, in the places that `source` names.
fn permuted(a: i128, b: i128, source: impl Fn(i128) -> i128) -> i128 {
    (0..4).map(|place| low((b << 32 | a) >> (8 * source(place)), 8) << (8 * place)).sum()
}

/// A selector's top bit fills the byte with its sign.
fn permuted_with_signs(a: i128, b: i128, c: i128) -> i128 {
    let bytes = permuted(a, b, |place| c >> (4 * place) & 7);
    let byte = |place: i128| match c >> (4 * place) & 8 {
        0 => low(bytes >> (8 * place), 8),
        _ => 0xff * (bytes >> (8 * place + 7) & 1),
    };
    (0..4).map(|place| byte(place) << (8 * place)).sum()
}

/// `table` has a bit for each combination of the three operands' bits.
fn logic(table: i128, [a, b, c]: [i128; 3]) -> i128 {
    let chosen = |number: i128, is_set: i128| if is_set == 0 { !number } else { number };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |all, row| all | chosen(a, row & 4) & chosen(b, row & 2) & chosen(c, row & 1))
}

/// Past the top of `a`, its sign goes on.
fn field(types: IntegerRules, a: i128, start: i128, length: i128) -> i128 {
    let (shifted, length) = (a >> start, length.min(width(types)));
    if types.ty.is_signed() { signed(shifted, length) } else { low(shifted, length) }
}

/// The place of the highest bit that is not a sign.
fn highest_bit(a: i128) -> Option<i128> {
    (if a < 0 { !a } else { a }).checked_ilog2().map(i128::from)
}

fn carry(types: IntegerRules, sum: i128) -> i128 {
    i128::from(stored(types, sum) != sum)
}

fn product_24(types: IntegerRules, a: i128, b: i128) -> i128 {
    let part = if types.ty.is_signed() { signed } else { low };
    part(a, 24) * part(b, 24)
}

/// The sum of `c` and of the products of the elements of `a`, which have so many `bits`, with the bytes of `b`.
fn dot(types: IntegerRules, bits: i128, [a, b, c]: [i128; 3]) -> i128 {
    let part = if types.ty.is_signed() { signed } else { low };
    c + (0..32 / bits).map(|at| part(a >> (bits * at), bits) * part(b >> (8 * at), 8)).sum::<i128>()
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    entry("iabs", &[Int, Long], &[A], &|t, [a, ..]| t.without_overflow(a.abs())),
    entry("brev", UNSIGNED, &[A], &|t, [a, ..]| Ok(((a as u64).reverse_bits() >> (64 - width(t))).into())),
    entry("ffs", &[Int, Long], &[A], &|_, [a, ..]| Ok(if a == 0 { 0 } else { i128::from(a.trailing_zeros()) + 1 })),
    entry("byte_perm", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| c >> (4 * place) & 7))),
    entry("funnelshift_l", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok((b << 32 | a) << (c & 31) >> 32)),
    entry("funnelshift_r", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok((b << 32 | a) >> (c & 31))),
    entry("funnelshift_lc", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok((b << 32 | a) << c.min(32) >> 32)),
    entry("funnelshift_rc", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok((b << 32 | a) >> c.min(32))),
    entry("dp4a", WORDS, &[A, B, C], &|t, x| Ok(dot(t, 8, x))),
    entry("dp2a_lo", WORDS, &[A, B, C], &|t, x| Ok(dot(t, 16, x))),
    entry("dp2a_hi", WORDS, &[A, B, C], &|t, [a, b, c]| Ok(dot(t, 16, [a, b >> 16, c]))),

    entry("ptx_add", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a + b)).with_strategy(Strategy::Sum),
    entry("ptx_sub", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a - b)).with_strategy(Strategy::Sum),
    entry("ptx_add_sat", &[Int], &[A, B], &|t, [a, b, _]| t.saturated(a + b)).with_strategy(Strategy::Sum),
    entry("ptx_sub_sat", &[Int], &[A, B], &|t, [a, b, _]| t.saturated(a - b)).with_strategy(Strategy::Sum),
    entry("ptx_neg", &[Short, Int, Long], &[A], &|_, [a, ..]| Ok(-a)),
    // The ISA does not say what the least number's magnitude is.
    entry("ptx_abs", &[Short, Int, Long], &[A], &|t, [a, ..]| if a == t.ty.least() { Err(SignedOverflow) } else { Ok(a.abs()) }),
    entry("ptx_min", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a.min(b))),
    entry("ptx_max", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a.max(b))),
    entry("ptx_mul_lo", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a.wrapping_mul(b))).with_strategy(Strategy::Product),
    entry("ptx_mul_hi", REGISTERS, &[A, B], &|t, [a, b, _]| Ok(t.high_half(a, b))).with_strategy(Strategy::Product),
    entry("ptx_mul_wide", &[Short, Ushort, Int, Uint], &[A, B], &|_, [a, b, _]| Ok(a * b))
        .yielding(TypeRule::Doubled).with_strategy(Strategy::Product),
    entry("ptx_mad_lo", REGISTERS, &[A, B, C], &|_, [a, b, c]| Ok(a.wrapping_mul(b).wrapping_add(c))).with_strategy(Strategy::ProductSum),
    entry("ptx_mad_hi", REGISTERS, &[A, B, C], &|t, [a, b, c]| Ok(t.high_half(a, b) + c)).with_strategy(Strategy::ProductSum),
    entry("ptx_mad_hi_sat", &[Int], &[A, B, C], &|t, [a, b, c]| t.saturated(t.high_half(a, b) + c)).with_strategy(Strategy::ProductSum),
    entry("ptx_mul24_lo", WORDS, &[A, B], &|t, [a, b, _]| Ok(product_24(t, a, b))),
    entry("ptx_mul24_hi", WORDS, &[A, B], &|t, [a, b, _]| Ok(product_24(t, a, b) >> 16)),
    entry("ptx_mad24_lo", WORDS, &[A, B, C], &|t, [a, b, c]| Ok(product_24(t, a, b) + c)),
    entry("ptx_mad24_hi", WORDS, &[A, B, C], &|t, [a, b, c]| Ok((product_24(t, a, b) >> 16) + c)),
    entry("ptx_sad", REGISTERS, &[A, B, C], &|_, [a, b, c]| Ok((a - b).abs() + c)),
    entry("ptx_shl", &[Ushort, Uint, Ulong], &[A, B], &|_, [a, b, _]| Ok(a << low(b, 32).min(64))).with_strategy(Strategy::Shift),
    entry("ptx_shr", REGISTERS, &[A, B], &|_, [a, b, _]| Ok(a >> low(b, 32).min(64))).with_strategy(Strategy::Shift),
    entry("ptx_cnot", &[Ushort, Uint, Ulong], &[A], &|_, [a, ..]| Ok((a == 0).into())),
    entry("ptx_slct", WORDS, &[A, B, C], &|_, [a, b, c]| Ok(if signed(c, 32) >= 0 { a } else { b })),
    entry("ptx_set_lt", WORDS, &[A, B], &|_, [a, b, _]| Ok(-i128::from(a < b))),
    entry("ptx_set_eq", WORDS, &[A, B], &|_, [a, b, _]| Ok(-i128::from(a == b))),
    entry("ptx_bfind", WIDE, &[A], &|_, [a, ..]| Ok(highest_bit(a).unwrap_or(-1))).yielding(TypeRule::Fixed(Uint)),
    entry("ptx_bfind_shiftamt", WIDE, &[A], &|t, [a, ..]| Ok(highest_bit(a).map_or(-1, |place| width(t) - 1 - place)))
        .yielding(TypeRule::Fixed(Uint)),
    // Places and lengths are taken modulo 64 first, so that most of them are within the number.
    entry("ptx_bfe", WIDE, &[A, B, C], &|t, [a, b, c]| Ok(field(t, a, b & 63, c & 63))),
    entry("ptx_bfi", UNSIGNED, &[A, B, C], &|_, [a, b, c]| {
        let (start, mask) = (c & 63, low(-1, c >> 6 & 63));
        Ok(b & !(mask << start) | (a & mask) << start)
    }),
    entry("ptx_bmsk_wrap", &[Uint], &[A, B], &|_, [a, b, _]| Ok(low(-1, b & 31) << (a & 31))),
    entry("ptx_bmsk_clamp", &[Uint], &[A, B], &|_, [a, b, _]| Ok(low(-1, b.min(32)) << a.min(32))),
    entry("ptx_szext_wrap", WORDS, &[A, B], &|t, [a, b, _]| Ok(field(t, a, 0, b & 31))),
    entry("ptx_szext_clamp", WORDS, &[A, B], &|t, [a, b, _]| Ok(field(t, a, 0, low(b, 32)))),
    entry("ptx_prmt", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted_with_signs(a, b, c))),
    entry("ptx_prmt_f4e", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| (c & 3) + place))),
    entry("ptx_prmt_b4e", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| ((c & 3) - place) & 7))),
    entry("ptx_prmt_rc8", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |_| c & 3))),
    entry("ptx_prmt_ecl", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| place.max(c & 3)))),
    entry("ptx_prmt_ecr", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| place.min(c & 3)))),
    entry("ptx_prmt_rc16", &[Uint], &[A, B, C], &|_, [a, b, c]| Ok(permuted(a, b, |place| 2 * (c & 1) + place % 2))),
    entry("ptx_lop3_96", &[Uint], &[A, B, C], &|_, x| Ok(logic(0x96, x))),
    entry("ptx_lop3_e8", &[Uint], &[A, B, C], &|_, x| Ok(logic(0xe8, x))),
    entry("ptx_lop3_ca", &[Uint], &[A, B, C], &|_, x| Ok(logic(0xca, x))),
    entry("ptx_lop3_1b", &[Uint], &[A, B, C], &|_, x| Ok(logic(0x1b, x))),
    entry("ptx_lop3_65", &[Uint], &[A, B, C], &|_, x| Ok(logic(0x65, x))),
    entry("ptx_cvt_sat_s16", WIDE, &[A], &|t, [a, ..]| t.saturated(a)).yielding(TypeRule::Fixed(Short)),
    entry("ptx_cvt_sat_u16", WIDE, &[A], &|t, [a, ..]| t.saturated(a)).yielding(TypeRule::Fixed(Ushort)),
    entry("ptx_cvt_sat_s32", &[Uint, Long, Ulong], &[A], &|t, [a, ..]| t.saturated(a)).yielding(TypeRule::Fixed(Int)),
    entry("ptx_cvt_sat_u32", &[Int, Long, Ulong], &[A], &|t, [a, ..]| t.saturated(a)).yielding(TypeRule::Fixed(Uint)),
    entry("ptx_div", REGISTERS, &[A, B], &|t, [a, b, _]| if b == 0 || (b == -1 && a == t.ty.least()) { Err(OutsideDomain) } else { Ok(a / b) })
        .with_strategy(Strategy::Quotient),

    // Chains of two or three instructions that pass a carry on.
    entry("ptx_add_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(c + carry(t, a + b))).with_strategy(Strategy::Sum),
    entry("ptx_sub_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(c - carry(t, a - b))).with_strategy(Strategy::Sum),
    entry("ptx_addc_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(a + b + carry(t, b + c + carry(t, a + b))))
        .with_strategy(Strategy::Sum),
    entry("ptx_subc_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(a - b - carry(t, b - c - carry(t, a - b))))
        .with_strategy(Strategy::Sum),
    entry("ptx_mad_lo_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(t.high_half(a, b) + carry(t, stored(t, a.wrapping_mul(b)) + c)))
        .with_strategy(Strategy::ProductSum),
    entry("ptx_mad_hi_cc", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(t.high_half(a, b) + c + carry(t, t.high_half(a, b) + c)))
        .with_strategy(Strategy::ProductSum),
    entry("ptx_madc_lo", UNSIGNED, &[A, B, C], &|t, [a, b, c]| Ok(a.wrapping_mul(b).wrapping_add(c + carry(t, a + c))))
        .with_strategy(Strategy::ProductSum),

    // An instruction under a predicate.
    entry("ptx_add_if_lt", REGISTERS, &[A, B, C], &|_, [a, b, c]| Ok(if a < b { c + a } else { c })),
    entry("ptx_sub_unless_eq", REGISTERS, &[A, B, C], &|_, [a, b, c]| Ok(if a == b { c } else { b - c })),
    entry("ptx_max_if_ge", REGISTERS, &[A, B, C], &|_, [a, b, c]| Ok(if a >= b { c.max(b) } else { c })),
];

//! Operations on 256-bit integers. Edge cases follow the EVM: a zero divisor or modulus gives 0.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::Slot::{A, B, C, M};
use super::{Aim, Entry, Reference, Slot, Yields};
use crate::value::{Bits, Type};

const WIDE: Yields = Yields::Fixed(Type::U512);
const SIGN: Yields = Yields::Fixed(Type::Int);

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

/// The number that the bits stand for in two's complement.
fn signed(bits: &BigInt) -> BigInt {
    if bits.bit(255) { bits - power_of_two(256) } else { bits.clone() }
}

fn twos_complement(number: BigInt) -> BigInt {
    number.mod_floor(&power_of_two(256))
}

fn low_word(number: &BigInt) -> BigInt {
    number % power_of_two(32)
}

fn quotient(a: &BigInt, b: &BigInt) -> BigInt {
    a.checked_div(b).unwrap_or_default()
}

fn remainder(a: &BigInt, b: &BigInt) -> BigInt {
    if b.is_zero() { BigInt::ZERO } else { a % b }
}

fn residue(a: BigInt, m: &BigInt) -> BigInt {
    if m.is_zero() { BigInt::ZERO } else { a.mod_floor(m) }
}

fn inverse(a: &BigInt, m: &BigInt) -> BigInt {
    if m.is_zero() { BigInt::ZERO } else { a.modinv(m).unwrap_or_default() }
}

fn modular_power(a: &BigInt, exponent: &BigInt, m: &BigInt) -> BigInt {
    if m.is_zero() { BigInt::ZERO } else { a.modpow(exponent, m) }
}

/// Every count from 256 up has the same effect.
fn shift_count(count: &BigInt) -> u32 {
    count.to_u32().map_or(256, |count| count.min(256))
}

/// Exact where it fits. Otherwise right modulo 2^256, and large enough to show that it wrapped.
fn power(a: &BigInt, exponent: &BigInt) -> BigInt {
    match shift_count(exponent) {
        256 if a.bits() > 1 => a.modpow(exponent, &power_of_two(256)) + power_of_two(256),
        small => a.pow(small),
    }
}

/// Divides by 2^256 modulo `m`.
fn out_of_montgomery(a: BigInt, m: &BigInt) -> BigInt {
    a * inverse(&power_of_two(256), m) % m
}

fn bulk_montmul(a: Bits, b: Bits, m: Bits) -> Bits {
    let radix = m.wrapping_neg().reduce_mod(m);
    a.mul_mod(b, m).mul_mod(radix.inv_mod(m).unwrap_or_default(), m)
}

const fn big(
    name: &'static str,
    slots: &'static [Slot],
    call: &'static str,
    reference: fn(&[BigInt; 3]) -> BigInt,
) -> Entry {
    Entry::new(name, &[Type::U256], slots, call, Reference::Big(reference)).within("u256.h")
}

impl Entry {
    const fn in_lanes(self, call: &'static str) -> Self {
        Self { lanes_call: Some(call), ..self }
    }

    const fn in_field(self, call: &'static str) -> Self {
        Self { field_call: Some(call), ..self }
    }

    const fn in_field_lanes(self, call: &'static str) -> Self {
        Self { field_lanes_call: Some(call), ..self }
    }

    const fn in_bulk(self, reference: fn([Bits; 3]) -> Bits) -> Self {
        Self { bulk_reference: Some(reference), ..self }
    }

    const fn costing(self, cost: u64) -> Self {
        Self { cost, ..self }
    }

    const fn montgomery(self, montgomery_operands: &'static [Slot]) -> Self {
        Self { montgomery_operands, aim: Aim::MontgomeryProduct, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    big("add", &[A, B], "clarith_u256_add_carry(a, b, &carry); r = clarith_u256_add(a, b)", |[a, b, _]| a + b)
        .aimed(Aim::Sum).in_lanes("r = clarith_lanes_add(a, b)"),
    big("sub", &[A, B], "clarith_u256_sub_borrow(a, b, &carry); r = clarith_u256_sub(a, b)", |[a, b, _]| a - b)
        .aimed(Aim::Sum).in_lanes("r = clarith_lanes_sub(a, b)"),
    big("addc", &[A, B, C], "carry = c.limb[0] & 1; r = clarith_u256_add_carry(a, b, &carry)", |[a, b, c]| a + b + c % 2)
        .aimed(Aim::Sum),
    big("subb", &[A, B, C], "carry = c.limb[0] & 1; r = clarith_u256_sub_borrow(a, b, &carry)", |[a, b, c]| a - b - c % 2)
        .aimed(Aim::Sum),
    big("neg", &[A], "r = clarith_u256_neg(a)", |[a, ..]| -a),

    big("mul", &[A, B], "r = clarith_u256_mul(a, b)", |[a, b, _]| a * b)
        .aimed(Aim::Product).in_lanes("r = clarith_lanes_mul(a, b)"),
    big("mulhi", &[A, B], "r = clarith_u256_mulhi(a, b)", |[a, b, _]| (a * b) >> 256).aimed(Aim::Product),
    big("mul_wide", &[A, B], "r = clarith_u256_mul_wide(a, b)", |[a, b, _]| a * b).aimed(Aim::Product).yielding(WIDE),
    big("mul_word", &[A, B],
        "uint high; r.lo = clarith_u256_mul_word(a, b.limb[0], &high); r.hi = clarith_u256_from_uint(high)",
        |[a, b, _]| a * low_word(b)).aimed(Aim::Product).yielding(WIDE),
    big("sqr", &[A], "r = clarith_u256_sqr(a)", |[a, ..]| a * a),
    big("sqr_wide", &[A], "r = clarith_u256_sqr_wide(a)", |[a, ..]| a * a).yielding(WIDE),
    big("pow", &[A, B], "r = clarith_u256_pow(a, b)", |[a, b, _]| power(a, b))
        .aimed(Aim::Power).costing(8).in_bulk(|[a, b, _]| a.wrapping_pow(b)),

    big("div", &[A, B], "r = clarith_u256_div(a, b)", |[a, b, _]| quotient(a, b)).aimed(Aim::Quotient),
    big("mod", &[A, B], "r = clarith_u256_mod(a, b)", |[a, b, _]| remainder(a, b)).aimed(Aim::Quotient),
    big("sdiv", &[A, B], "r = clarith_u256_sdiv(a, b)", |[a, b, _]| twos_complement(quotient(&signed(a), &signed(b))))
        .aimed(Aim::Quotient),
    big("smod", &[A, B], "r = clarith_u256_smod(a, b)", |[a, b, _]| twos_complement(remainder(&signed(a), &signed(b))))
        .aimed(Aim::Quotient),
    big("div_word", &[A, B], "uint rest; r = clarith_u256_div_word(a, b.limb[0], &rest)",
        |[a, b, _]| quotient(a, &low_word(b))).aimed(Aim::Quotient),
    big("mod_word", &[A, B], "uint rest; clarith_u256_div_word(a, b.limb[0], &rest); r = clarith_u256_from_uint(rest)",
        |[a, b, _]| remainder(a, &low_word(b))).aimed(Aim::Quotient),
    big("div_wide", &[A, B, C], "clarith_u512 both = {b, a}; clarith_u256 rest; r = clarith_u256_divrem_wide(both, c, &rest)",
        |[high, low, c]| quotient(&((high << 256) + low), c)).aimed(Aim::WideQuotient).yielding(WIDE),
    big("mod_wide", &[A, B, C], "clarith_u512 both = {b, a}; clarith_u256 rest; clarith_u256_divrem_wide(both, c, &rest); r = rest",
        |[high, low, c]| remainder(&((high << 256) + low), c)).aimed(Aim::WideQuotient),

    big("and", &[A, B], "r = clarith_u256_and(a, b)", |[a, b, _]| a & b),
    big("or", &[A, B], "r = clarith_u256_or(a, b)", |[a, b, _]| a | b),
    big("xor", &[A, B], "r = clarith_u256_xor(a, b)", |[a, b, _]| a ^ b),
    big("not", &[A], "r = clarith_u256_not(a)", |[a, ..]| twos_complement(!a)),
    big("shl", &[A, B], "r = clarith_u256_shl(a, b)", |[a, b, _]| a << shift_count(b)).aimed(Aim::Shift),
    big("shr", &[A, B], "r = clarith_u256_shr(a, b)", |[a, b, _]| a >> shift_count(b)).aimed(Aim::Shift),
    big("sar", &[A, B], "r = clarith_u256_sar(a, b)", |[a, b, _]| twos_complement(signed(a) >> shift_count(b))).aimed(Aim::Shift),
    big("clz", &[A], "r = clarith_u256_from_uint(clarith_u256_clz(a))", |[a, ..]| (256 - a.bits()).into()),
    big("popcount", &[A], "r = clarith_u256_from_uint(clarith_u256_popcount(a))", |[a, ..]| a.magnitude().count_ones().into()),
    big("cmp", &[A, B], "r = clarith_u256_cmp(a, b)", |[a, b, _]| (a.cmp(b) as i32).into()).aimed(Aim::Sum).yielding(SIGN),
    big("scmp", &[A, B], "r = clarith_u256_scmp(a, b)", |[a, b, _]| (signed(a).cmp(&signed(b)) as i32).into())
        .aimed(Aim::Sum).yielding(SIGN),

    big("addmod", &[A, B, M], "r = clarith_u256_addmod(a, b, m)", |[a, b, m]| residue(a + b, m))
        .aimed(Aim::ModularSum).in_field("r = field_store(field_add(field_load(a), field_load(b)))"),
    big("submod", &[A, B, M], "r = clarith_u256_submod(a, b, m)", |[a, b, m]| residue(a - b, m))
        .aimed(Aim::ModularSum).in_field("r = field_store(field_sub(field_load(a), field_load(b)))"),
    big("mulmod", &[A, B, M], "r = clarith_u256_mulmod(a, b, m)", |[a, b, m]| residue(a * b, m))
        .aimed(Aim::ModularProduct)
        .in_field("r = field_store(field_mul(field_load(a), field_load(b)))")
        .in_field_lanes("r = field_lanes_store(field_lanes_mul(field_lanes_load(a), field_lanes_load(b)))"),
    big("sqrmod", &[A, M], "r = clarith_u256_mulmod(a, a, m)", |[a, m, _]| residue(a * a, m))
        .aimed(Aim::ModularProduct)
        .in_field("r = field_store(field_sqr(field_load(a)))")
        .in_field_lanes("r = field_lanes_store(field_lanes_sqr(field_lanes_load(a)))"),
    big("powmod", &[A, B, M], "r = clarith_u256_powmod(a, b, m)", |[a, b, m]| modular_power(a, b, m))
        .aimed(Aim::Power).costing(16).in_lanes("r = clarith_lanes_powmod(a, b, m)")
        .in_field("r = field_store(field_pow(field_load(a), b))")
        .in_field_lanes("r = field_lanes_store(field_lanes_pow(field_lanes_load(a), b))"),
    big("invmod", &[A, M], "r = clarith_u256_invmod(a, m)", |[a, m, _]| inverse(a, m))
        .aimed(Aim::CommonFactor).costing(4).in_bulk(|[a, m, _]| a.inv_mod(m).unwrap_or_default())
        .in_field("r = field_store(field_inv(field_load(a)))"),
    big("gcd", &[A, B], "r = clarith_u256_gcd(a, b)", |[a, b, _]| a.gcd(b))
        .aimed(Aim::CommonFactor).costing(4).in_bulk(|[a, b, _]| a.gcd(b)),
    big("isqrt", &[A], "r = clarith_u256_isqrt(a)", |[a, ..]| a.sqrt()).aimed(Aim::Root),

    big("montmul", &[A, B, M], "r = clarith_u256_montmul(a, b, m)", |[a, b, m]| out_of_montgomery(a * b, m))
        .montgomery(&[A, B]).in_bulk(|[a, b, m]| bulk_montmul(a, b, m))
        .in_lanes("r = clarith_lanes_montmul(a, b, m)").in_field("r = field_montmul(a, b)"),
    big("montsqr", &[A, M], "r = clarith_u256_montsqr(a, m)", |[a, m, _]| out_of_montgomery(a * a, m))
        .montgomery(&[A]).in_bulk(|[a, m, _]| bulk_montmul(a, a, m))
        .in_lanes("r = clarith_lanes_montsqr(a, m)").in_field("r = field_montsqr(a)"),
    big("mont_enter", &[A, M], "clarith_mont mont = clarith_mont_init(m); r = clarith_mont_enter(a, &mont)", |[a, m, _]| (a << 256) % m)
        .montgomery(&[A]),
    big("mont_leave", &[A, M], "clarith_mont mont = clarith_mont_init(m); r = clarith_mont_leave(a, &mont)", |[a, m, _]| out_of_montgomery(a.clone(), m))
        .montgomery(&[A]).in_bulk(|[a, m, _]| bulk_montmul(a, Bits::ONE, m)),
];

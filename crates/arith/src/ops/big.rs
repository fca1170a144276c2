//! Operations on big integers. Edge cases follow the EVM: a zero divisor or modulus gives 0.

use super::entry::{BigReference, Derived, Reference};
use super::{Aim, Benchmark, ElementCalls, Entry, Family, Feed};
use crate::Name::{self, A, B, C, M};
use crate::number::{self, BitTest, SquareRoot, UnsignedAbs, inverse, power_of_two, residue, signed, wrapped};
use crate::{IBig, Type};

const SIGN: Derived = Derived::Fixed(Type::Int);

const CHAINED: Benchmark = Benchmark::feeding(Feed::Result);
const FRESH: Benchmark = Benchmark::feeding(Feed::Fresh);
const DIVIDING: Benchmark = Benchmark::feeding(Feed::FreshDivisor(B));
const DIVIDING_WIDE: Benchmark = Benchmark::feeding(Feed::FreshDivisor(C)).multiplying(68);
const MULTIPLYING: Benchmark =
    CHAINED.multiplying(132).on_elements("mulmod", "r = field_mul(a, b)", Some("r = field_lanes_mul(a, b)"));
const SQUARING: Benchmark =
    CHAINED.multiplying(104).on_elements("sqrmod", "r = field_sqr(a)", Some("r = field_lanes_sqr(a)"));

/// A power by windows, from the products in its squares and multiplications.
const fn raising(square: u32, product: u32) -> Benchmark {
    CHAINED.multiplying(252 * square + 78 * product)
}

fn low_limb(number: &IBig) -> IBig {
    (number::low_word(number) as u32).into()
}

fn quotient(a: &IBig, b: &IBig) -> IBig {
    if b.is_zero() { IBig::ZERO } else { a / b }
}

fn remainder(a: &IBig, b: &IBig) -> IBig {
    if b.is_zero() { IBig::ZERO } else { a % b }
}

/// `operation` on the numbers that the bits stand for in two's complement.
fn as_signed(width: usize, a: &IBig, b: &IBig, operation: fn(&IBig, &IBig) -> IBig) -> IBig {
    operation(&signed(a.clone(), width), &signed(b.clone(), width))
}

fn order(a: &IBig, b: &IBig) -> IBig {
    (a.cmp(b) as i32).into()
}

/// Every count from the width up has the same effect.
fn shift_count(width: usize, count: &IBig) -> usize {
    usize::try_from(count).map_or(width, |count| count.min(width))
}

/// Exact where it may fit. Otherwise right in the type's bits, and large enough to show that it wrapped.
fn power(width: usize, a: &IBig, exponent: &IBig) -> IBig {
    let (small, range) = (shift_count(width, exponent), power_of_two(width));
    match a.bit_len().saturating_sub(1) * small < width {
        true => a.pow(small),
        false => number::modular_power(a, &exponent.unsigned_abs(), &range) + range,
    }
}

/// Divides by Montgomery's radix, modulo `m`.
fn out_of_montgomery(width: usize, a: IBig, m: &IBig) -> IBig {
    a * inverse(&power_of_two(width), m) % m
}

const fn big(name: &'static str, operands: &'static [Name], call: &'static str, reference: BigReference) -> Entry {
    Entry::new(name, &[Type::U256], operands, call, Reference::Big(reference)).within("u256.h").timed(FRESH)
}

impl Benchmark {
    const fn on_elements(self, meaning: &'static str, call: &'static str, lanes_call: Option<&'static str>) -> Self {
        Self { on_elements: Some(ElementCalls { call, lanes_call, meaning }), ..self }
    }

    const fn and_in_field(self) -> Self {
        Self { times_field_call: true, ..self }
    }
}

impl Entry {
    const fn carrying(self, family: Family) -> Self {
        Self { reports_carry: true, ..self.of(family, Aim::Sum) }
    }

    const fn in_lanes(self, call: &'static str) -> Self {
        Self { lanes_call: Some(call), ..self }
    }

    const fn in_field(self, call: &'static str) -> Self {
        Self { field_call: Some(call), ..self }
    }

    const fn in_field_lanes(self, call: &'static str) -> Self {
        Self { field_lanes_call: Some(call), ..self }
    }

    const fn montgomery(self) -> Self {
        Self { montgomery_operands: self.operands.len() - 1, aim: Aim::MontgomeryProduct, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    big("add", &[A, B], "clarith_u256_add_carry(a, b, &carry); r = clarith_u256_add(a, b)", |_, [a, b, _]| Ok(a + b))
        .carrying(Family::Sum { carry_in: false }).in_lanes("r = clarith_lanes_add(a, b)").timed(CHAINED.unrolled(64)),
    big("sub", &[A, B], "clarith_u256_sub_borrow(a, b, &carry); r = clarith_u256_sub(a, b)", |_, [a, b, _]| Ok(a - b))
        .carrying(Family::Difference { borrow_in: false }).in_lanes("r = clarith_lanes_sub(a, b)").timed(CHAINED.unrolled(64)),
    big("addc", &[A, B, C], "carry = c.limb[0] & 1; r = clarith_u256_add_carry(a, b, &carry)", |_, [a, b, c]| Ok(a + b + c % 2))
        .carrying(Family::Sum { carry_in: true }).timed(CHAINED),
    big("subb", &[A, B, C], "carry = c.limb[0] & 1; r = clarith_u256_sub_borrow(a, b, &carry)", |_, [a, b, c]| Ok(a - b - c % 2))
        .carrying(Family::Difference { borrow_in: true }).timed(CHAINED),
    big("neg", &[A], "r = clarith_u256_neg(a)", |_, [a, ..]| Ok(-a)),

    big("mul", &[A, B], "r = clarith_u256_mul(a, b)", |_, [a, b, _]| Ok(a * b))
        .of(Family::Product, Aim::Product).in_lanes("r = clarith_lanes_mul(a, b)").timed(CHAINED.multiplying(32).unrolled(4)),
    big("mulhi", &[A, B], "r = clarith_u256_mulhi(a, b)", |width, [a, b, _]| Ok((a * b) >> width))
        .aimed(Aim::Product).timed(FRESH.multiplying(64)),
    big("mul_wide", &[A, B], "r = clarith_u256_mul_wide(a, b)", |_, [a, b, _]| Ok(a * b))
        .of(Family::Product, Aim::Product).yielding(Derived::Doubled).timed(CHAINED.multiplying(64).unrolled(4)),
    big("mul_word", &[A, B],
        "uint high; r.lo = clarith_u256_mul_word(a, b.limb[0], &high); r.hi = clarith_u256_from_uint(high)",
        |_, [a, b, _]| Ok(a * low_limb(b))).aimed(Aim::Product).yielding(Derived::Doubled).timed(CHAINED.multiplying(8)),
    big("sqr", &[A], "r = clarith_u256_sqr(a)", |_, [a, ..]| Ok(a * a))
        .of(Family::Square, Aim::Bits).timed(FRESH.multiplying(18)),
    big("sqr_wide", &[A], "r = clarith_u256_sqr_wide(a)", |_, [a, ..]| Ok(a * a))
        .of(Family::Square, Aim::Bits).yielding(Derived::Doubled).timed(FRESH.multiplying(36)),
    big("pow", &[A, B], "r = clarith_u256_pow(a, b)", |width, [a, b, _]| Ok(power(width, a, b)))
        .of(Family::Power, Aim::Power).costing(8).timed(raising(18, 32)),

    big("div", &[A, B], "r = clarith_u256_div(a, b)", |_, [a, b, _]| Ok(quotient(a, b)))
        .of(Family::Quotient { twos_complement: false }, Aim::Quotient).timed(DIVIDING.multiplying(20)),
    big("mod", &[A, B], "r = clarith_u256_mod(a, b)", |_, [a, b, _]| Ok(remainder(a, b)))
        .of(Family::Remainder { twos_complement: false }, Aim::Quotient).timed(DIVIDING.multiplying(20)),
    big("sdiv", &[A, B], "r = clarith_u256_sdiv(a, b)", |width, [a, b, _]| Ok(wrapped(as_signed(width, a, b, quotient), width)))
        .of(Family::Quotient { twos_complement: true }, Aim::Quotient).timed(DIVIDING.multiplying(20)),
    big("smod", &[A, B], "r = clarith_u256_smod(a, b)", |width, [a, b, _]| Ok(wrapped(as_signed(width, a, b, remainder), width)))
        .of(Family::Remainder { twos_complement: true }, Aim::Quotient).timed(DIVIDING.multiplying(20)),
    big("div_word", &[A, B], "uint rest; r = clarith_u256_div_word(a, b.limb[0], &rest)",
        |_, [a, b, _]| Ok(quotient(a, &low_limb(b)))).aimed(Aim::Quotient).timed(DIVIDING.multiplying(8)),
    big("mod_word", &[A, B], "uint rest; clarith_u256_div_word(a, b.limb[0], &rest); r = clarith_u256_from_uint(rest)",
        |_, [a, b, _]| Ok(remainder(a, &low_limb(b)))).aimed(Aim::Quotient).timed(DIVIDING.multiplying(8)),
    big("div_wide", &[A, B, C], "clarith_u512 both = {b, a}; clarith_u256 rest; r = clarith_u256_divrem_wide(both, c, &rest)",
        |width, [high, low, c]| Ok(quotient(&((high << width) + low), c)))
        .aimed(Aim::WideQuotient).yielding(Derived::Doubled).timed(DIVIDING_WIDE),
    big("mod_wide", &[A, B, C], "clarith_u512 both = {b, a}; clarith_u256 rest; clarith_u256_divrem_wide(both, c, &rest); r = rest",
        |width, [high, low, c]| Ok(remainder(&((high << width) + low), c))).aimed(Aim::WideQuotient).timed(DIVIDING_WIDE),

    big("and", &[A, B], "r = clarith_u256_and(a, b)", |_, [a, b, _]| Ok(a & b)),
    big("or", &[A, B], "r = clarith_u256_or(a, b)", |_, [a, b, _]| Ok(a | b)),
    big("xor", &[A, B], "r = clarith_u256_xor(a, b)", |_, [a, b, _]| Ok(a ^ b)),
    big("not", &[A], "r = clarith_u256_not(a)", |width, [a, ..]| Ok(wrapped(!a, width))),
    big("shl", &[A, B], "r = clarith_u256_shl(a, b)", |width, [a, b, _]| Ok(a << shift_count(width, b))).of(Family::Shift, Aim::Shift),
    big("shr", &[A, B], "r = clarith_u256_shr(a, b)", |width, [a, b, _]| Ok(a >> shift_count(width, b))).of(Family::Shift, Aim::Shift),
    big("sar", &[A, B], "r = clarith_u256_sar(a, b)",
        |width, [a, b, _]| Ok(wrapped(signed(a.clone(), width) >> shift_count(width, b), width))).of(Family::Shift, Aim::Shift),
    big("clz", &[A], "r = clarith_u256_from_uint(clarith_u256_clz(a))", |width, [a, ..]| Ok((width - a.bit_len()).into())),
    big("popcount", &[A], "r = clarith_u256_from_uint(clarith_u256_popcount(a))", |_, [a, ..]| Ok(a.unsigned_abs().count_ones().into())),
    big("cmp", &[A, B], "r = clarith_u256_cmp(a, b)", |_, [a, b, _]| Ok(order(a, b))).aimed(Aim::Sum).yielding(SIGN),
    big("scmp", &[A, B], "r = clarith_u256_scmp(a, b)", |width, [a, b, _]| Ok(as_signed(width, a, b, order)))
        .aimed(Aim::Sum).yielding(SIGN),

    big("addmod", &[A, B, M], "r = clarith_u256_addmod(a, b, m)", |_, [a, b, m]| Ok(residue(&(a + b), m)))
        .aimed(Aim::ModularSum).timed(CHAINED.on_elements("addmod", "r = field_add(a, b)", None))
        .in_field("r = field_store(field_add(field_load(a), field_load(b)))"),
    big("submod", &[A, B, M], "r = clarith_u256_submod(a, b, m)", |_, [a, b, m]| Ok(residue(&(a - b), m)))
        .aimed(Aim::ModularSum).timed(CHAINED.on_elements("submod", "r = field_sub(a, b)", None))
        .in_field("r = field_store(field_sub(field_load(a), field_load(b)))"),
    big("mulmod", &[A, B, M], "r = clarith_u256_mulmod(a, b, m)", |_, [a, b, m]| Ok(residue(&(a * b), m)))
        .aimed(Aim::ModularProduct).timed(MULTIPLYING)
        .in_field("r = field_store(field_mul(field_load(a), field_load(b)))")
        .in_field_lanes("r = field_lanes_store(field_lanes_mul(field_lanes_load(a), field_lanes_load(b)))"),
    big("sqrmod", &[A, M], "r = clarith_u256_mulmod(a, a, m)", |_, [a, m, _]| Ok(residue(&(a * a), m)))
        .aimed(Aim::ModularProduct).timed(SQUARING)
        .in_field("r = field_store(field_sqr(field_load(a)))")
        .in_field_lanes("r = field_lanes_store(field_lanes_sqr(field_lanes_load(a)))"),
    big("powmod", &[A, B, M], "r = clarith_u256_powmod(a, b, m)", |_, [a, b, m]| Ok(number::modular_power(a, &b.unsigned_abs(), m)))
        .of(Family::Power, Aim::Power).costing(16).timed(raising(104, 132).and_in_field())
        .in_lanes("r = clarith_lanes_powmod(a, b, m)")
        .in_field("r = field_store(field_pow(field_load(a), b))")
        .in_field_lanes("r = field_lanes_store(field_lanes_pow(field_lanes_load(a), b))"),
    big("invmod", &[A, M], "r = clarith_u256_invmod(a, m)", |_, [a, m, _]| Ok(inverse(a, m)))
        .aimed(Aim::CommonFactor).costing(4).timed(FRESH.multiplying(18 * 90).and_in_field())
        .in_field("r = field_store(field_inv(field_load(a)))"),
    big("gcd", &[A, B], "r = clarith_u256_gcd(a, b)", |_, [a, b, _]| Ok(number::gcd(a, b)))
        .aimed(Aim::CommonFactor).costing(4).timed(FRESH.multiplying(18 * 36)),
    big("isqrt", &[A], "r = clarith_u256_isqrt(a)", |_, [a, ..]| Ok(a.sqrt().into())).aimed(Aim::Root).timed(FRESH.multiplying(20)),

    big("montmul", &[A, B, M], "r = clarith_u256_montmul(a, b, m)", |width, [a, b, m]| Ok(out_of_montgomery(width, a * b, m)))
        .montgomery().timed(MULTIPLYING.and_in_field())
        .in_lanes("r = clarith_lanes_montmul(a, b, m)").in_field("r = field_montmul(a, b)"),
    big("montsqr", &[A, M], "r = clarith_u256_montsqr(a, m)", |width, [a, m, _]| Ok(out_of_montgomery(width, a * a, m)))
        .montgomery().timed(SQUARING.and_in_field())
        .in_lanes("r = clarith_lanes_montsqr(a, m)").in_field("r = field_montsqr(a)"),
    big("mont_enter", &[A, M], "clarith_mont mont = clarith_mont_init(m); r = clarith_mont_enter(a, &mont)",
        |width, [a, m, _]| Ok((a << width) % m)).montgomery().timed(CHAINED.multiplying(132)),
    big("mont_leave", &[A, M], "clarith_mont mont = clarith_mont_init(m); r = clarith_mont_leave(a, &mont)",
        |width, [a, m, _]| Ok(out_of_montgomery(width, a.clone(), m))).montgomery().timed(CHAINED.multiplying(68)),
];

//! Operations on big integers. Edge cases follow the EVM: a zero divisor or modulus gives 0.

use super::entry::{BigReference, Derived, Reference};
use super::{Benchmark, ElementCalls, Entry, Family, Feed, FieldCall, Strategy};
use crate::Name::{self, A, B, C, M};
use crate::number::{self, BitTest, SquareRoot, UnsignedAbs, inverse, power_of_two, residue, signed, wrapped};
use crate::{IBig, Type};

const SIGN: Derived = Derived::Fixed(Type::Int);

const CHAINED: Benchmark = Benchmark::feeding(Feed::Result);
const FRESH: Benchmark = Benchmark::feeding(Feed::Fresh);
const DIVIDING: Benchmark = Benchmark::feeding(Feed::FreshDivisor(B));
const DIVIDING_WIDE: Benchmark = Benchmark::feeding(Feed::FreshDivisor(C)).multiplying(68);
const MULTIPLYING: Benchmark = CHAINED.multiplying(132).on_elements("mulmod", "r = $mul(a, b)");
const SQUARING: Benchmark = CHAINED.multiplying(104).on_elements("sqrmod", "r = $sqr(a)");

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

pub(super) const fn big(
    name: &'static str,
    operands: &'static [Name],
    call: &'static str,
    reference: BigReference,
) -> Entry {
    Entry::new(name, &[Type::U256], operands, call, Reference::Big(reference)).within("@.h").timed(FRESH)
}

impl Benchmark {
    const fn on_elements(self, meaning: &'static str, call: &'static str) -> Self {
        Self { on_elements: Some(ElementCalls { call, meaning }), ..self }
    }

    const fn and_in_field(self) -> Self {
        Self { times_field_call: true, ..self }
    }
}

impl Entry {
    const fn carrying(self, family: Family) -> Self {
        Self { reports_carry: true, ..self.of(family, Strategy::Sum) }
    }

    const fn in_lanes(self, call: &'static str) -> Self {
        Self { lanes_call: Some(call), ..self }
    }

    const fn in_field(self, text: &'static str) -> Self {
        Self { field_call: Some(FieldCall { text, has_lanes: false, needs_prime: false }), ..self }
    }

    const fn in_field_and_lanes(self, text: &'static str) -> Self {
        Self { field_call: Some(FieldCall { text, has_lanes: true, needs_prime: false }), ..self }
    }

    const fn montgomery(self) -> Self {
        Self { montgomery_operands: self.operands.len() - 1, strategy: Strategy::MontgomeryProduct, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    big("add", &[A, B], "clarith_@_add_carry(a, b, &carry); r = clarith_@_add(a, b)", |_, [a, b, ..]| Ok(a + b))
        .carrying(Family::Sum { carry_in: false }).in_lanes("r = clarith_lanes_add(a, b)").timed(CHAINED.unrolled(64)),
    big("sub", &[A, B], "clarith_@_sub_borrow(a, b, &carry); r = clarith_@_sub(a, b)", |_, [a, b, ..]| Ok(a - b))
        .carrying(Family::Difference { borrow_in: false }).in_lanes("r = clarith_lanes_sub(a, b)").timed(CHAINED.unrolled(64)),
    big("addc", &[A, B, C], "carry = *(uint *)&c & 1; r = clarith_@_add_carry(a, b, &carry)", |_, [a, b, c, ..]| Ok(a + b + c % 2))
        .carrying(Family::Sum { carry_in: true }).timed(CHAINED),
    big("subb", &[A, B, C], "carry = *(uint *)&c & 1; r = clarith_@_sub_borrow(a, b, &carry)", |_, [a, b, c, ..]| Ok(a - b - c % 2))
        .carrying(Family::Difference { borrow_in: true }).timed(CHAINED),
    big("neg", &[A], "r = clarith_@_neg(a)", |_, [a, ..]| Ok(-a)),

    big("mul", &[A, B], "r = clarith_@_mul(a, b)", |_, [a, b, ..]| Ok(a * b))
        .of(Family::Product, Strategy::Product).in_lanes("r = clarith_lanes_mul(a, b)").timed(CHAINED.multiplying(32).unrolled(4)),
    big("mulhi", &[A, B], "r = clarith_@_mulhi(a, b)", |width, [a, b, ..]| Ok((a * b) >> width))
        .with_strategy(Strategy::Product).timed(FRESH.multiplying(64)),
    big("mul_wide", &[A, B], "r = clarith_@_mul_wide(a, b)", |_, [a, b, ..]| Ok(a * b))
        .of(Family::Product, Strategy::Product).yielding(Derived::Doubled).timed(CHAINED.multiplying(64).unrolled(4)),
    big("mul_word", &[A, B],
        "uint high; r.lo = clarith_@_mul_word(a, *(uint *)&b, &high); r.hi = clarith_@_from_uint(high)",
        |_, [a, b, ..]| Ok(a * low_limb(b))).with_strategy(Strategy::Product).yielding(Derived::Doubled).timed(CHAINED.multiplying(8)),
    big("sqr", &[A], "r = clarith_@_sqr(a)", |_, [a, ..]| Ok(a * a))
        .of(Family::Square, Strategy::Bits).timed(FRESH.multiplying(18)),
    big("sqr_wide", &[A], "r = clarith_@_sqr_wide(a)", |_, [a, ..]| Ok(a * a))
        .of(Family::Square, Strategy::Bits).yielding(Derived::Doubled).timed(FRESH.multiplying(36)),
    big("pow", &[A, B], "r = clarith_@_pow(a, b)", |width, [a, b, ..]| Ok(power(width, a, b)))
        .of(Family::Power, Strategy::Power).costing(8).timed(raising(18, 32)),

    big("div", &[A, B], "r = clarith_@_div(a, b)", |_, [a, b, ..]| Ok(quotient(a, b)))
        .of(Family::Quotient { twos_complement: false }, Strategy::Quotient).timed(DIVIDING.multiplying(20)),
    big("mod", &[A, B], "r = clarith_@_mod(a, b)", |_, [a, b, ..]| Ok(remainder(a, b)))
        .of(Family::Remainder { twos_complement: false }, Strategy::Quotient).timed(DIVIDING.multiplying(20)),
    big("sdiv", &[A, B], "r = clarith_@_sdiv(a, b)", |width, [a, b, ..]| Ok(wrapped(as_signed(width, a, b, quotient), width)))
        .of(Family::Quotient { twos_complement: true }, Strategy::Quotient).timed(DIVIDING.multiplying(20)),
    big("smod", &[A, B], "r = clarith_@_smod(a, b)", |width, [a, b, ..]| Ok(wrapped(as_signed(width, a, b, remainder), width)))
        .of(Family::Remainder { twos_complement: true }, Strategy::Quotient).timed(DIVIDING.multiplying(20)),
    big("div_word", &[A, B], "uint rest; r = clarith_@_div_word(a, *(uint *)&b, &rest)",
        |_, [a, b, ..]| Ok(quotient(a, &low_limb(b)))).with_strategy(Strategy::Quotient).timed(DIVIDING.multiplying(8)),
    big("mod_word", &[A, B], "uint rest; clarith_@_div_word(a, *(uint *)&b, &rest); r = clarith_@_from_uint(rest)",
        |_, [a, b, ..]| Ok(remainder(a, &low_limb(b)))).with_strategy(Strategy::Quotient).timed(DIVIDING.multiplying(8)),
    big("div_wide", &[A, B, C], "clarith_@_wide both = {b, a}; clarith_@ rest; r = clarith_@_divrem_wide(both, c, &rest)",
        |width, [high, low, c, ..]| Ok(quotient(&((high << width) + low), c)))
        .with_strategy(Strategy::WideQuotient).yielding(Derived::Doubled).timed(DIVIDING_WIDE),
    big("mod_wide", &[A, B, C], "clarith_@_wide both = {b, a}; clarith_@ rest; clarith_@_divrem_wide(both, c, &rest); r = rest",
        |width, [high, low, c, ..]| Ok(remainder(&((high << width) + low), c))).with_strategy(Strategy::WideQuotient).timed(DIVIDING_WIDE),

    big("and", &[A, B], "r = clarith_@_and(a, b)", |_, [a, b, ..]| Ok(a & b)),
    big("or", &[A, B], "r = clarith_@_or(a, b)", |_, [a, b, ..]| Ok(a | b)),
    big("xor", &[A, B], "r = clarith_@_xor(a, b)", |_, [a, b, ..]| Ok(a ^ b)),
    big("not", &[A], "r = clarith_@_not(a)", |width, [a, ..]| Ok(wrapped(!a, width))),
    big("shl", &[A, B], "r = clarith_@_shl(a, b)", |width, [a, b, ..]| Ok(a << shift_count(width, b))).of(Family::Shift, Strategy::Shift),
    big("shr", &[A, B], "r = clarith_@_shr(a, b)", |width, [a, b, ..]| Ok(a >> shift_count(width, b))).of(Family::Shift, Strategy::Shift),
    big("sar", &[A, B], "r = clarith_@_sar(a, b)",
        |width, [a, b, ..]| Ok(wrapped(signed(a.clone(), width) >> shift_count(width, b), width))).of(Family::Shift, Strategy::Shift),
    big("clz", &[A], "r = clarith_@_from_uint(clarith_@_clz(a))", |width, [a, ..]| Ok((width - a.bit_len()).into())),
    big("popcount", &[A], "r = clarith_@_from_uint(clarith_@_popcount(a))", |_, [a, ..]| Ok(a.unsigned_abs().count_ones().into())),
    big("cmp", &[A, B], "r = clarith_@_cmp(a, b)", |_, [a, b, ..]| Ok(order(a, b))).with_strategy(Strategy::Sum).yielding(SIGN),
    big("scmp", &[A, B], "r = clarith_@_scmp(a, b)", |width, [a, b, ..]| Ok(as_signed(width, a, b, order)))
        .with_strategy(Strategy::Sum).yielding(SIGN),

    big("addmod", &[A, B, M], "r = clarith_@_addmod(a, b, m)", |_, [a, b, m, ..]| Ok(residue(&(a + b), m)))
        .with_strategy(Strategy::ModularSum).timed(CHAINED.on_elements("addmod", "r = $add(a, b)"))
        .in_field_and_lanes("r = $store($add($load(a), $load(b)))"),
    big("submod", &[A, B, M], "r = clarith_@_submod(a, b, m)", |_, [a, b, m, ..]| Ok(residue(&(a - b), m)))
        .with_strategy(Strategy::ModularSum).timed(CHAINED.on_elements("submod", "r = $sub(a, b)"))
        .in_field_and_lanes("r = $store($sub($load(a), $load(b)))"),
    big("mulmod", &[A, B, M], "r = clarith_@_mulmod(a, b, m)", |_, [a, b, m, ..]| Ok(residue(&(a * b), m)))
        .with_strategy(Strategy::ModularProduct).timed(MULTIPLYING)
        .in_field_and_lanes("r = $store($mul($load(a), $load(b)))"),
    big("sqrmod", &[A, M], "r = clarith_@_mulmod(a, a, m)", |_, [a, m, ..]| Ok(residue(&(a * a), m)))
        .with_strategy(Strategy::ModularProduct).timed(SQUARING)
        .in_field_and_lanes("r = $store($sqr($load(a)))"),
    big("powmod", &[A, B, M], "r = clarith_@_powmod(a, b, m)", |_, [a, b, m, ..]| Ok(number::modular_power(a, &b.unsigned_abs(), m)))
        .of(Family::Power, Strategy::Power).costing(16).timed(raising(104, 132).and_in_field())
        .in_lanes("r = clarith_lanes_powmod(a, b, m)")
        .in_field_and_lanes("r = $store($pow($load(a), b))"),
    big("invmod", &[A, M], "r = clarith_@_invmod(a, m)", |_, [a, m, ..]| Ok(inverse(a, m))).or_else(0)
        .with_strategy(Strategy::CommonFactor).costing(4).timed(FRESH.multiplying(18 * 90).and_in_field())
        .in_field("r = $store($inv($load(a)))"),
    big("gcd", &[A, B], "r = clarith_@_gcd(a, b)", |_, [a, b, ..]| Ok(number::gcd(a, b)))
        .with_strategy(Strategy::CommonFactor).costing(4).timed(FRESH.multiplying(18 * 36)),
    big("isqrt", &[A], "r = clarith_@_isqrt(a)", |_, [a, ..]| Ok(a.sqrt().into())).with_strategy(Strategy::Root).timed(FRESH.multiplying(20)),

    big("montmul", &[A, B, M], "r = clarith_@_montmul(a, b, m)", |width, [a, b, m, ..]| Ok(out_of_montgomery(width, a * b, m)))
        .montgomery().timed(MULTIPLYING.and_in_field())
        .in_lanes("r = clarith_lanes_montmul(a, b, m)").in_field("r = $montmul(a, b)"),
    big("montsqr", &[A, M], "r = clarith_@_montsqr(a, m)", |width, [a, m, ..]| Ok(out_of_montgomery(width, a * a, m)))
        .montgomery().timed(SQUARING.and_in_field())
        .in_lanes("r = clarith_lanes_montsqr(a, m)").in_field("r = $montsqr(a)"),
    big("mont_enter", &[A, M], "clarith_@_mont mont = clarith_@_mont_init(m); r = clarith_@_mont_enter(a, &mont)",
        |width, [a, m, ..]| Ok((a << width) % m)).montgomery().timed(CHAINED.multiplying(132)),
    big("mont_leave", &[A, M], "clarith_@_mont mont = clarith_@_mont_init(m); r = clarith_@_mont_leave(a, &mont)",
        |width, [a, m, ..]| Ok(out_of_montgomery(width, a.clone(), m))).montgomery().timed(CHAINED.multiplying(68)),
];

//! Operations on big integers. Edge cases follow the EVM: a zero divisor or modulus gives 0.

use super::entry::{BigReference, Reference, TypeRule};
use super::{Entry, Family, Strategy};
use crate::Name::{self, A, B, C, M};
use crate::number::{self, BitTest, SquareRoot, UnsignedAbs, inverse, power_of_two, residue, signed, wrapped};
use crate::{IBig, Type};

const SIGN: TypeRule = TypeRule::Fixed(Type::Int);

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

/// The exact power if it may fit the type. Otherwise a number with the right low bits that is large enough to show that it wrapped.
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

pub(super) const fn big(name: &'static str, operands: &'static [Name], reference: BigReference) -> Entry {
    Entry::new(name, &[Type::U256], operands, Reference::Big(reference)).in_library()
}

impl Entry {
    const fn carrying(self, family: Family) -> Self {
        Self { reports_carry: true, ..self.of(family, Strategy::Sum) }
    }

    const fn montgomery(self) -> Self {
        Self { montgomery_operands: self.operands.len() - 1, strategy: Strategy::MontgomeryProduct, ..self }
    }
}

#[rustfmt::skip]
pub static ENTRIES: &[Entry] = &[
    big("add", &[A, B], |_, [a, b, ..]| Ok(a + b)).carrying(Family::Sum { carry_in: false }),
    big("sub", &[A, B], |_, [a, b, ..]| Ok(a - b)).carrying(Family::Difference { borrow_in: false }),
    big("addc", &[A, B, C], |_, [a, b, c, ..]| Ok(a + b + c % 2)).carrying(Family::Sum { carry_in: true }),
    big("subb", &[A, B, C], |_, [a, b, c, ..]| Ok(a - b - c % 2)).carrying(Family::Difference { borrow_in: true }),
    big("neg", &[A], |_, [a, ..]| Ok(-a)),

    big("mul", &[A, B], |_, [a, b, ..]| Ok(a * b)).of(Family::Product, Strategy::Product),
    big("mulhi", &[A, B], |width, [a, b, ..]| Ok((a * b) >> width)).with_strategy(Strategy::Product),
    big("mul_wide", &[A, B], |_, [a, b, ..]| Ok(a * b)).of(Family::Product, Strategy::Product).yielding(TypeRule::Doubled),
    big("mul_word", &[A, B], |_, [a, b, ..]| Ok(a * low_limb(b))).with_strategy(Strategy::Product).yielding(TypeRule::Doubled),
    big("sqr", &[A], |_, [a, ..]| Ok(a * a)).of(Family::Square, Strategy::Bits),
    big("sqr_wide", &[A], |_, [a, ..]| Ok(a * a)).of(Family::Square, Strategy::Bits).yielding(TypeRule::Doubled),
    big("pow", &[A, B], |width, [a, b, ..]| Ok(power(width, a, b))).of(Family::Power, Strategy::Power).costing(8),

    big("div", &[A, B], |_, [a, b, ..]| Ok(quotient(a, b)))
        .of(Family::Quotient { twos_complement: false }, Strategy::Quotient),
    big("mod", &[A, B], |_, [a, b, ..]| Ok(remainder(a, b)))
        .of(Family::Remainder { twos_complement: false }, Strategy::Quotient),
    big("sdiv", &[A, B], |width, [a, b, ..]| Ok(wrapped(as_signed(width, a, b, quotient), width)))
        .of(Family::Quotient { twos_complement: true }, Strategy::Quotient),
    big("smod", &[A, B], |width, [a, b, ..]| Ok(wrapped(as_signed(width, a, b, remainder), width)))
        .of(Family::Remainder { twos_complement: true }, Strategy::Quotient),
    big("div_word", &[A, B], |_, [a, b, ..]| Ok(quotient(a, &low_limb(b)))).with_strategy(Strategy::Quotient),
    big("mod_word", &[A, B], |_, [a, b, ..]| Ok(remainder(a, &low_limb(b)))).with_strategy(Strategy::Quotient),
    big("div_wide", &[A, B, C], |width, [high, low, c, ..]| Ok(quotient(&((high << width) + low), c)))
        .with_strategy(Strategy::WideQuotient).yielding(TypeRule::Doubled),
    big("mod_wide", &[A, B, C], |width, [high, low, c, ..]| Ok(remainder(&((high << width) + low), c))).with_strategy(Strategy::WideQuotient),

    big("and", &[A, B], |_, [a, b, ..]| Ok(a & b)),
    big("or", &[A, B], |_, [a, b, ..]| Ok(a | b)),
    big("xor", &[A, B], |_, [a, b, ..]| Ok(a ^ b)),
    big("not", &[A], |width, [a, ..]| Ok(wrapped(!a, width))),
    big("shl", &[A, B], |width, [a, b, ..]| Ok(a << shift_count(width, b))).of(Family::Shift, Strategy::Shift),
    big("shr", &[A, B], |width, [a, b, ..]| Ok(a >> shift_count(width, b))).of(Family::Shift, Strategy::Shift),
    big("sar", &[A, B], |width, [a, b, ..]| Ok(wrapped(signed(a.clone(), width) >> shift_count(width, b), width))).of(Family::Shift, Strategy::Shift),
    big("clz", &[A], |width, [a, ..]| Ok((width - a.bit_len()).into())),
    big("popcount", &[A], |_, [a, ..]| Ok(a.unsigned_abs().count_ones().into())),
    big("cmp", &[A, B], |_, [a, b, ..]| Ok(order(a, b))).with_strategy(Strategy::Sum).yielding(SIGN),
    big("scmp", &[A, B], |width, [a, b, ..]| Ok(as_signed(width, a, b, order))).with_strategy(Strategy::Sum).yielding(SIGN),

    big("addmod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a + b), m))).with_strategy(Strategy::ModularSum),
    big("submod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a - b), m))).with_strategy(Strategy::ModularSum),
    big("mulmod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a * b), m))).with_strategy(Strategy::ModularProduct),
    big("sqrmod", &[A, M], |_, [a, m, ..]| Ok(residue(&(a * a), m))).with_strategy(Strategy::ModularProduct),
    big("powmod", &[A, B, M], |_, [a, b, m, ..]| Ok(number::modular_power(a, &b.unsigned_abs(), m)))
        .of(Family::Power, Strategy::Power).costing(16),
    big("invmod", &[A, M], |_, [a, m, ..]| Ok(inverse(a, m))).or_else(0).with_strategy(Strategy::CommonFactor).costing(4),
    big("gcd", &[A, B], |_, [a, b, ..]| Ok(number::gcd(a, b))).with_strategy(Strategy::CommonFactor).costing(4),
    big("isqrt", &[A], |_, [a, ..]| Ok(a.sqrt().into())).with_strategy(Strategy::Root),

    big("montmul", &[A, B, M], |width, [a, b, m, ..]| Ok(out_of_montgomery(width, a * b, m))).montgomery(),
    big("montsqr", &[A, M], |width, [a, m, ..]| Ok(out_of_montgomery(width, a * a, m))).montgomery(),
    big("mont_enter", &[A, M], |width, [a, m, ..]| Ok((a << width) % m)).montgomery(),
    big("mont_leave", &[A, M], |width, [a, m, ..]| Ok(out_of_montgomery(width, a.clone(), m))).montgomery(),
];

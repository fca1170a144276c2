//! The operations that have a meaning without a width, for `--exact` and for constants.
//!
//! Division truncates as in C. A shift to the right rounds down.

use super::Undefined::{CrossedBounds, DivisionByZero, Negative, TooLarge};
use super::entry::{BigReference, Reference};
use super::{Entry, Family, Strategy, Undefined};
use crate::Name::{self, A, B, C, M};
use crate::number::{self, BitTest, SquareRoot, UnsignedAbs, residue};
use crate::{IBig, Type, UBig};

const LIMIT: usize = Type::Unbounded.bits();

const fn exact(name: &'static str, operands: &'static [Name], reference: BigReference) -> Entry {
    Entry::new(name, &[Type::Unbounded], operands, Reference::Big(reference))
}

fn natural(number: &IBig) -> Result<&UBig, Undefined> {
    number.as_ubig().ok_or(Negative)
}

fn divisor(number: &IBig) -> Result<&IBig, Undefined> {
    if number.is_zero() { Err(DivisionByZero) } else { Ok(number) }
}

/// Every count from the limit up has the same effect.
fn count(number: &IBig) -> Result<usize, Undefined> {
    Ok(usize::try_from(natural(number)?).map_or(LIMIT, |count| count.min(LIMIT)))
}

fn power(base: &IBig, exponent: &IBig) -> Result<IBig, Undefined> {
    let length = base.unsigned_abs().bit_len();
    match count(exponent)? {
        // Of 0, 1 and -1, only the exponent's parity matters.
        LIMIT if length <= 1 => Ok(base.pow(2 + usize::from(exponent.bit(0)))),
        exponent if length.saturating_sub(1) * exponent >= LIMIT => Err(TooLarge),
        exponent => Ok(base.pow(exponent)),
    }
}

pub const MODULAR_PRODUCT: Entry = exact("mulmod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a * b), divisor(m)?)))
    .with_strategy(Strategy::ModularProduct);

/// Those whose results can outgrow their operands.
#[rustfmt::skip]
pub static GROWING: &[Entry] = &[
    exact("add", &[A, B], |_, [a, b, ..]| Ok(a + b)).with_strategy(Strategy::Sum).of_ring(),
    exact("sub", &[A, B], |_, [a, b, ..]| Ok(a - b)).with_strategy(Strategy::Sum).of_ring(),
    exact("neg", &[A], |_, [a, ..]| Ok(-a)).of_ring(),
    exact("mul", &[A, B], |_, [a, b, ..]| Ok(a * b)).with_strategy(Strategy::Product).of_ring(),
    exact("sqr", &[A], |_, [a, ..]| Ok(a * a)).of(Family::Square, Strategy::Bits).of_ring(),
    exact("pow", &[A, B], |_, [a, b, ..]| power(a, b)).of(Family::Power, Strategy::Power),
    exact("shl", &[A, B], |_, [a, b, ..]| Ok(a << count(b)?)).with_strategy(Strategy::Shift),
];

#[rustfmt::skip]
pub static OTHERS: &[Entry] = &[
    exact("div", &[A, B], |_, [a, b, ..]| Ok(a / divisor(b)?)).with_strategy(Strategy::Quotient),
    exact("mod", &[A, B], |_, [a, b, ..]| Ok(a % divisor(b)?)).with_strategy(Strategy::Quotient),
    exact("shr", &[A, B], |_, [a, b, ..]| Ok(a >> count(b)?)).with_strategy(Strategy::Shift),
    exact("and", &[A, B], |_, [a, b, ..]| Ok(a & b)),
    exact("or", &[A, B], |_, [a, b, ..]| Ok(a | b)),
    exact("xor", &[A, B], |_, [a, b, ..]| Ok(a ^ b)),
    exact("not", &[A], |_, [a, ..]| Ok(!a)),
    exact("inc", &[A], |_, [a, ..]| Ok(a + 1)),
    exact("dec", &[A], |_, [a, ..]| Ok(a - 1)),

    exact("eq", &[A, B], |_, [a, b, ..]| Ok((a == b).into())).with_strategy(Strategy::Sum),
    exact("ne", &[A, B], |_, [a, b, ..]| Ok((a != b).into())).with_strategy(Strategy::Sum),
    exact("lt", &[A, B], |_, [a, b, ..]| Ok((a < b).into())).with_strategy(Strategy::Sum),
    exact("le", &[A, B], |_, [a, b, ..]| Ok((a <= b).into())).with_strategy(Strategy::Sum),
    exact("gt", &[A, B], |_, [a, b, ..]| Ok((a > b).into())).with_strategy(Strategy::Sum),
    exact("ge", &[A, B], |_, [a, b, ..]| Ok((a >= b).into())).with_strategy(Strategy::Sum),

    exact("abs", &[A], |_, [a, ..]| Ok(a.unsigned_abs().into())),
    exact("abs_diff", &[A, B], |_, [a, b, ..]| Ok((a - b).unsigned_abs().into())).with_strategy(Strategy::Sum),
    exact("min", &[A, B], |_, [a, b, ..]| Ok(a.min(b).clone())).with_strategy(Strategy::Sum),
    exact("max", &[A, B], |_, [a, b, ..]| Ok(a.max(b).clone())).with_strategy(Strategy::Sum),
    exact("clamp", &[A, B, C], |_, [a, low, high, ..]| if low > high { Err(CrossedBounds) } else { Ok(a.clamp(low, high).clone()) }),
    exact("hadd", &[A, B], |_, [a, b, ..]| Ok((a + b) >> 1)).with_strategy(Strategy::Sum),
    exact("rhadd", &[A, B], |_, [a, b, ..]| Ok((a + b + IBig::ONE) >> 1)).with_strategy(Strategy::Sum),
    exact("gcd", &[A, B], |_, [a, b, ..]| Ok(number::gcd(a, b))).with_strategy(Strategy::CommonFactor).costing(4),
    exact("isqrt", &[A], |_, [a, ..]| Ok(natural(a)?.sqrt().into())).with_strategy(Strategy::Root),

    exact("addmod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a + b), divisor(m)?))).with_strategy(Strategy::ModularSum),
    exact("submod", &[A, B, M], |_, [a, b, m, ..]| Ok(residue(&(a - b), divisor(m)?))).with_strategy(Strategy::ModularSum),
    MODULAR_PRODUCT,
    exact("sqrmod", &[A, M], |_, [a, m, ..]| Ok(residue(&(a * a), divisor(m)?))).with_strategy(Strategy::ModularProduct),
    exact("powmod", &[A, B, M], |_, [a, b, m, ..]| Ok(number::modular_power(a, natural(b)?, divisor(m)?)))
        .of(Family::Power, Strategy::Power).costing(16),
    exact("invmod", &[A, M], |_, [a, m, ..]| Ok(number::inverse(a, divisor(m)?))).with_strategy(Strategy::CommonFactor).costing(4),
];

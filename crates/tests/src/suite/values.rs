//! One value of an argument, and whether its type can hold it.

use clarith_arith::literal::{self, LeadingZero};
use clarith_arith::number::BitTest;
use clarith_arith::{IBig, Type, Value};
use clarith_text::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Fits,
    /// An integer is outside its type's range, and only its low bits are kept.
    Truncated,
    /// A finite float is rounded to infinity.
    Overflowed,
}

/// Appends the value that `word` has in the type.
pub fn append(word: &str, ty: Type, bytes: &mut Vec<u8>) -> Result<Fit, String> {
    if ty.is_float() {
        let real = literal::real(word, ty)?;
        bytes.extend_from_slice(&real.bits.to_le_bytes()[..ty.bytes()]);
        return Ok(if real.overflowed { Fit::Overflowed } else { Fit::Fits });
    }
    // Numbers pasted with their leading zeros are common at 256 bits, and octal is not.
    let leading_zero = if ty.is_native() { LeadingZero::Octal } else { LeadingZero::Decimal };
    let literal::Integer { number, is_pattern } = literal::integer(word, leading_zero)?;
    let is_negative = number < IBig::ZERO;
    if is_negative && !ty.is_signed() {
        return Err(format!("{ty} cannot be negative"));
    }
    // Piglit's runner saturates to 64 bits before it truncates.
    let saturated =
        if ty.is_native() { number.clone().clamp(i64::MIN.into(), u64::MAX.into()) } else { number.clone() };
    let value = Value::new(ty, saturated);
    value.append_bytes(bytes);
    let is_bit_pattern = is_pattern && !is_negative && number.bit_len() <= ty.bits();
    Ok(if is_bit_pattern || value.number() == number { Fit::Fits } else { Fit::Truncated })
}

/// Whether an input that is too large for the type is accepted. Piglit's own suites rely on that.
pub fn input_may_be_too_large(ty: Type) -> bool {
    Type::INTEGERS.contains(&ty) || ty == Type::Half
}

pub fn does_not_fit(word: &str, ty: Type) -> String {
    format!("{} does not fit in {ty}", quoted(word))
}

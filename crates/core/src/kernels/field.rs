//! The header that fixes a modulus at build time.

use clarith_text::quoted;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use crate::expr;
use crate::value::{Bits, Type, to_big};

/// Why a field cannot be made. Its `Display` form is the message for a user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FieldError(String);

/// The value of a modulus written as an expression.
pub fn field_modulus(text: &str) -> Result<Bits, FieldError> {
    let modulus =
        expr::constant(text, Type::U256).map_err(|mistake| FieldError(mistake.located("modulus", text).to_string()))?;
    if !modulus.bit(0) || modulus == Bits::ONE {
        let message = format!("a field's modulus must be odd and above 1, which {modulus} is not");
        return Err(FieldError(message));
    }
    Ok(modulus)
}

/// Constants for an odd `modulus`, then the `#include` that turns them into functions.
pub fn field_header(name: &str, modulus: Bits) -> Result<String, FieldError> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    if !is_identifier {
        return Err(FieldError(format!("a field's name must be a C identifier, which {} is not", quoted(name))));
    }
    let m = to_big(modulus).into_parts().1;
    let limbs = |value: BigUint| {
        let digits = value.iter_u32_digits().chain(std::iter::repeat(0)).take(8);
        Vec::from_iter(digits.map(|limb| format!("{limb:#010x}u"))).join(", ")
    };
    let negated_inverse = power(64) - m.modinv(&power(64)).unwrap_or_default();
    let fold = u64::try_from(power(m.bits()) - &m).unwrap_or(0);
    let (bits, guard) = (m.bits(), format!("CLARITH_FIELD_{name}_H"));
    let (modulus_limbs, r, r2) = (limbs(m.clone()), limbs(power(256) % &m), limbs(power(512) % &m));
    let digits = double_precision_digits(&m).unwrap_or_default();
    Ok(format!(
        "// Arithmetic modulo {m:#x}: the type {name}_t and its functions.
// Written by clarith. Limbs are least significant first.
#ifndef {guard}
#define {guard}

#define CLARITH_FIELD(name) {name}_##name
#define CLARITH_FIELD_MODULUS {modulus_limbs}
#define CLARITH_FIELD_R {r}
#define CLARITH_FIELD_R2 {r2}
#define CLARITH_FIELD_NEG_INV {negated_inverse:#x}ul
#define CLARITH_FIELD_BITS {bits}
#define CLARITH_FIELD_FOLD {fold:#x}ul
{digits}#include \"clarith/field.inc\"

#endif
"
    ))
}

fn power(exponent: u64) -> BigUint {
    BigUint::one() << exponent
}

/// The constants of `field/doubles.inc`, if the modulus leaves it enough room below 2^255.
fn double_precision_digits(m: &BigUint) -> Option<String> {
    if m * 100_u32 >= power(255) * 49_u32 {
        return None;
    }
    let digits = |value: &BigUint| {
        Vec::from_iter((0..5).map(|place| format!("{:#x}l", (value >> (51 * place)) % power(51)))).join(", ")
    };
    let (modulus, shift) = (digits(m), digits(&power(51).modinv(m)?));
    let negated_inverse = power(51) - m.modinv(&power(51))?;
    let zero = digits(&power(254).next_multiple_of(m));
    Some(format!(
        "#define CLARITH_FIELD_DIGITS \\
    {modulus}, \\
    {shift}, \\
    {negated_inverse:#x}l
#define CLARITH_FIELD_ZERO_DIGITS \\
    {zero}
"
    ))
}

//! The header that fixes a modulus at build time.

use clarith_arith::number::{BitTest, inverse, power_of_two as power};
use clarith_arith::{IBig, Type, Value, expr};
use clarith_text::quoted;

pub(super) const OPENING: &str = "// Arithmetic modulo 0x";

/// Why a field cannot be made. Its `Display` form is the message for a user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FieldError(String);

/// The value of a modulus written as an expression.
pub fn field_modulus(text: &str) -> Result<IBig, FieldError> {
    let modulus = expr::constant(text, Type::U256)
        .map_err(|mistake| FieldError(mistake.located("modulus", text).to_string()))?
        .number();
    if !modulus.bit(0) || modulus == IBig::ONE {
        let message = format!("a field's modulus must be odd and above 1, which {modulus} is not");
        return Err(FieldError(message));
    }
    Ok(modulus)
}

/// Constants for an odd modulus `m`, then the `#include` that turns them into functions.
pub fn field_header(name: &str, m: &IBig) -> Result<String, FieldError> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    if !is_identifier {
        return Err(FieldError(format!("a field's name must be a C identifier, which {} is not", quoted(name))));
    }
    let limbs = |value: IBig| {
        Vec::from_iter(Value::new(Type::U256, value).limbs().iter().map(|limb| format!("{limb:#010x}u"))).join(", ")
    };
    let negated_inverse = power(64) - inverse(m, &power(64));
    let fold = u64::try_from(power(m.bit_len()) - m).unwrap_or(0);
    let (bits, guard) = (m.bit_len(), format!("CLARITH_FIELD_{name}_H"));
    let (modulus_limbs, r, r2) = (limbs(m.clone()), limbs(power(256) % m), limbs(power(512) % m));
    let digits = double_precision_digits(m).unwrap_or_default();
    Ok(format!(
        "{OPENING}{m:x}: the type {name}_t and its functions.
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

/// The constants of `field/doubles.inc`, if the modulus leaves it enough room below 2^255.
fn double_precision_digits(m: &IBig) -> Option<String> {
    if m * 100_u32 >= power(255) * 49_u32 {
        return None;
    }
    let digits = |value: &IBig| {
        Vec::from_iter((0..5).map(|place: usize| format!("{:#x}l", (value >> (51 * place)) % power(51)))).join(", ")
    };
    let (modulus, shift) = (digits(m), digits(&inverse(&power(51), m)));
    let negated_inverse = power(51) - inverse(m, &power(51));
    let zero = digits(&((power(254) + m - IBig::ONE) / m * m));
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

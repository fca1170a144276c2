//! Parses integers and floats as people write them, in expressions, flags and suites.

use std::sync::LazyLock;

use clarith_text::quoted;
use dashu_int::IBig;
use regex::Regex;

use crate::Type;
use crate::float;

/// Longer than any real number, even 512 bits in binary or a double written out in full.
const MAX_LITERAL_CHARACTERS: usize = 2048;

pub struct Integer {
    pub number: IBig,
    /// Hex and binary literals are bit patterns.
    pub is_pattern: bool,
}

/// What a leading zero means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeadingZero {
    Decimal,
    Octal,
}

/// The sign, and the rest in lower case without its underscores.
fn normalized(text: &str) -> Result<(&str, String), String> {
    if text.len() > MAX_LITERAL_CHARACTERS {
        return Err(format!("a number may have at most {MAX_LITERAL_CHARACTERS} characters"));
    }
    let (sign, rest) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    Ok((sign, rest.replace('_', "").to_ascii_lowercase()))
}

/// Decimal, `0x` or `0b`, with an optional sign, underscores and C suffix.
pub fn integer(text: &str, leading_zero: LeadingZero) -> Result<Integer, String> {
    let (sign, digits) = normalized(text)?;
    let digits = digits.trim_end_matches(['u', 'l']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        Some(_) if digits.starts_with('0') && leading_zero == LeadingZero::Octal => (8, digits),
        _ => (10, digits),
    };
    let number = (digits.chars().all(|digit| digit.is_digit(radix)))
        .then(|| IBig::from_str_radix(&format!("{sign}{digits}"), radix).ok())
        .flatten();
    match number {
        Some(number) => Ok(Integer { number, is_pattern: matches!(radix, 2 | 16) }),
        None if radix == 8 => Err(format!("{} is not an integer: a leading 0 means octal", quoted(text))),
        None => Err(format!("{} is not an integer", quoted(text))),
    }
}

pub struct Real {
    /// The nearest value of the type.
    pub bits: u64,
    /// A finite number that became infinite.
    pub overflowed: bool,
}

/// Splits a normalized number in decimal or C hex notation.
fn digits_and_exponent(text: &str) -> Option<(&str, i32)> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let decimal = r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:e([+-]?[0-9]+))?";
        let hex = r"(0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+))(?:p([+-]?[0-9]+))?";
        Regex::new(&format!("^(?:{decimal}|{hex})f?$")).expect("a valid pattern")
    });
    let parts = FORM.captures(text)?;
    // The limit is far past every type's range, and small enough that exact arithmetic on the number stays cheap.
    let exponent = parts.get(2).or(parts.get(4)).map_or("0", |it| it.as_str());
    let exponent = exponent.parse::<f64>().unwrap_or(0.0).clamp(-12_000.0, 12_000.0);
    Some((parts.get(1).or(parts.get(3))?.as_str(), exponent as i32))
}

/// The exact magnitude of a number in decimal or C hex notation, as a numerator and a denominator.
pub(crate) fn ratio(text: &str) -> Option<(IBig, IBig)> {
    let (_, text) = normalized(text).ok()?;
    let (digits, exponent) = digits_and_exponent(&text)?;
    let (digits, radix, base, per_digit) = digits.strip_prefix("0x").map_or((digits, 10, 10, 1), |hex| (hex, 16, 2, 4));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = exponent - per_digit * fraction.len() as i32;
    let power = |exponent: i32| IBig::from(base).pow(exponent.max(0) as usize);
    Some((IBig::from_str_radix(&format!("{whole}{fraction}"), radix).ok()? * power(exponent), power(-exponent)))
}

/// The bits of a number whose suffix makes it a `float`, as in `0.1f`.
pub(crate) fn as_single(text: &str) -> Option<u64> {
    let (_, text) = normalized(text).ok()?;
    let (digits, _) = digits_and_exponent(&text)?;
    (text.ends_with('f') && digits != text).then(|| real(&text, Type::Float).ok().map(|it| it.bits))?
}

pub(crate) fn is_pi(name: &str) -> bool {
    ["pi", "m_pi", "m_pi_f"].contains(&name.to_lowercase().as_str())
}

/// Decimal or C hex notation, `inf` or `nan`, in any letter case.
pub fn real(text: &str, ty: Type) -> Result<Real, String> {
    let (sign, digits) = normalized(text)?;
    let malformed = || format!("{} is not a number", quoted(text));
    let (plain, is_finite) = match digits.as_str() {
        "inf" | "infinity" => ("inf".to_owned(), false),
        "nan" => ("nan".to_owned(), false),
        _ => {
            let (digits, exponent) = digits_and_exponent(&digits).ok_or_else(malformed)?;
            (format!("{digits}{}{exponent}", if digits.starts_with("0x") { 'p' } else { 'e' }), true)
        }
    };
    let bits = float::nearest(ty, &format!("{sign}{plain}")).ok_or_else(malformed)?;
    Ok(Real { bits, overflowed: is_finite && !float::widen(ty, bits).is_finite() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_every_usual_spelling() {
        let table = [("+12", 12), ("-0X1_F", -31), ("0b101", 5), ("010", 8), ("7UL", 7), ("0", 0)];
        for (text, expected) in table {
            assert_eq!(integer(text, LeadingZero::Octal).unwrap().number, expected.into(), "{text}");
        }
        for text in ["09", "1-5", "0x", "", "--1", "1.0", "é1"] {
            assert!(integer(text, LeadingZero::Octal).is_err(), "{text}");
        }
    }

    #[test]
    fn floats_take_every_usual_spelling() {
        let table = [
            (".5", 0.5),
            ("1.", 1.0),
            ("1E3", 1e3),
            ("0x10", 16.0),
            ("-0x1.8P1", -3.0),
            ("2.5f", 2.5),
            ("-0", -0.0),
            ("-Infinity", f32::NEG_INFINITY),
            ("1e-99999999999", 0.0),
        ];
        for (text, expected) in table {
            assert_eq!(real(text, Type::Float).unwrap().bits, expected.to_bits().into(), "{text}");
        }
        for text in ["1e+-", ".", "1,5", "0x", "e5"] {
            assert!(real(text, Type::Float).is_err(), "{text}");
        }
        assert!(real("1e40", Type::Float).unwrap().overflowed);
    }

    #[test]
    fn halves_round_to_nearest() {
        let table = [("1.0009", 0x3c01), ("inf", 0x7c00), ("100000", 0x7c00), ("0.000001", 0x0011)];
        for (text, expected) in table {
            assert_eq!(real(text, Type::Half).unwrap().bits, expected, "{text}");
        }
    }
}

//! Recognises the literals of an expression, with their signs, and checks that they fit their type.

use std::ops::Range;

use clarith_text::SourceError;

use super::parser::{Syntax, SyntaxKind};
use crate::float::Format;
use crate::literal::{self, Integer, LeadingZero};
use crate::number::BitTest;
use crate::{IBig, Type, Value};

pub fn is_literal(syntax: &Syntax, ty: Type) -> bool {
    match ty {
        _ if ty.is_float() => !matches!(float_literal(syntax, ty), Ok(None)),
        _ => !matches!(integer_literal(syntax, ty), Ok(None)),
    }
}

/// An integer with its sign. Native types have no power operation, so `2^15` is a literal for them too. For big
/// integers a minus sign is an operation, and wraps.
pub fn integer_literal(syntax: &Syntax, ty: Type) -> Result<Option<Integer>, SourceError> {
    let error = |message: String| SourceError::new(syntax.span.clone(), message);
    let (name, arguments, is_sign) = match &syntax.kind {
        SyntaxKind::Number(text) => return literal::integer(text, LeadingZero::Decimal).map(Some).map_err(error),
        // `neg(1)` is spelt as an operation, and stays one.
        SyntaxKind::Call { name, is_operator, arguments, .. } if ty.is_native() => {
            (name.as_str(), arguments.as_slice(), *is_operator)
        }
        _ => return Ok(None),
    };
    let unsigned = |operand| -> Result<Option<IBig>, SourceError> {
        let plain = integer_literal(operand, ty)?.filter(|it| !it.is_pattern || it.number <= (-ty.least()).into());
        Ok(plain.map(|it| it.number).filter(|number| *number >= IBig::ZERO))
    };
    let number = match (name, arguments) {
        ("neg", [operand]) if is_sign => unsigned(operand)?.map(|number| -number),
        ("pow", [base, exponent]) => match (unsigned(base)?, unsigned(exponent)?) {
            (Some(base), Some(exponent)) => {
                match usize::try_from(exponent).ok().filter(|&it| it <= 64 && base.bit_len() <= 64) {
                    Some(exponent) => Some(base.pow(exponent)),
                    None => return Err(error(format!("this power does not fit in {ty}"))),
                }
            }
            _ => None,
        },
        _ => None,
    };
    Ok(number.map(|number| Integer { number, is_pattern: false }))
}

pub fn fit(literal: &Integer, ty: Type, span: &Range<usize>) -> Result<Value, SourceError> {
    let value = Value::new(ty, literal.number.clone());
    if value.number() == literal.number || (literal.is_pattern && *value.bits() == literal.number) {
        return Ok(value);
    }
    let range = match ty {
        Type::Big(_) | Type::Unbounded => format!("0 to 2^{} - 1", ty.bits()),
        _ => format!("{} to {}", ty.least(), ty.greatest()),
    };
    Err(SourceError::new(span.clone(), format!("this does not fit in {ty}, which holds {range}")))
}

pub fn float_literal(syntax: &Syntax, ty: Type) -> Result<Option<Value>, SourceError> {
    let (error, format) = (|message: String| SourceError::new(syntax.span.clone(), message), Format::of(ty));
    let bits = match &syntax.kind {
        SyntaxKind::Name(name) if literal::is_pi(name) => Some(format.nearest(std::f64::consts::PI)),
        SyntaxKind::Name(name) => literal::real(name, ty).ok().map(|real| real.bits),
        SyntaxKind::Number(text) => match literal::real(text, ty).map_err(error)? {
            real if real.overflowed => return Err(error(format!("this does not fit in {ty}; infinity is `inf`"))),
            real => Some(real.bits),
        },
        SyntaxKind::Call { name, arguments, .. } => match (name.as_str(), arguments.as_slice()) {
            ("neg", [operand]) => float_literal(operand, ty)?.map(|value| value.word() ^ format.sign()),
            (name, [operand]) if name == format!("as_{ty}") => {
                let word = Type::integer(ty.bits(), false).unwrap_or(ty);
                let help = || error(format!("`{name}` takes a bit pattern, such as {:#x}", format.nearest(1.0)));
                Some(fit(&integer_literal(operand, word)?.ok_or_else(help)?, word, &operand.span)?.word())
            }
            _ => None,
        },
        SyntaxKind::Choice(_) => None,
    };
    Ok(bits.map(|bits| Value::new(ty, bits)))
}

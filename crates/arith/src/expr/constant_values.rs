//! The values of expressions without operands, worked out so that nothing wraps. A modulus of `2^256 - 189` must be
//! accepted for `u256`, and one of `2^521 - 1` must be refused, not cut down to another number.

use clarith_text::SourceError;

use super::parser::Syntax;
use super::{Formula, Node, Scope, Term};
use crate::number::{BitTest, UnsignedAbs};
use crate::ops::{Answer, Undefined};
use crate::{IBig, Tuple, Type, Value};

/// The exact value of an expression without variables, which must fit its type.
pub fn constant(text: &str, ty: Type) -> Result<Value, SourceError> {
    let at = |read_at| Formula::parse(text, &Scope::new(read_at))?.root.exact_value(ty);
    // The steps of `2^32 - 5` do not fit the `uint` that holds its value.
    at(ty).or_else(|error| at(Type::U256).ok().filter(|_| !ty.is_float()).ok_or(error))
}

/// A modulus for the library. It is read as `u256` if it fits that.
pub fn modulus(text: &str) -> Result<IBig, SourceError> {
    let widest = Type::library_widths().next_back().unwrap_or(Type::U256);
    constant(text, Type::U256).or_else(|_| constant(text, widest)).map(|modulus| modulus.number())
}

/// The exact value on unbounded integers. The text may name the `modulus`, if there is one, as `m`.
pub fn unbounded_constant(text: &str, modulus: Option<&IBig>) -> Result<IBig, SourceError> {
    let variables = modulus.iter().map(|&modulus| ("m".into(), Value::new(Type::Unbounded, modulus.clone()))).collect();
    let formula = Formula::parse(text, &Scope { is_exact: true, variables, ..Scope::new(Type::Unbounded) })?;
    formula.value().map(|answer| answer.value.number()).map_err(|why| SourceError::new(0..text.len(), why.to_string()))
}

/// The same for a part of an expression.
pub(crate) fn unbounded_part(syntax: &Syntax) -> Result<IBig, SourceError> {
    let scope = Scope { is_exact: true, ..Scope::new(Type::Unbounded) };
    let answer = scope.resolve(syntax, Type::Unbounded)?.answer(&Tuple::new(), false);
    answer.map(|answer| answer.value.number()).map_err(|why| SourceError::new(syntax.span.clone(), why.to_string()))
}

impl Node {
    /// The value of a node without operands, if it fits `ty`.
    pub(super) fn exact_value(&self, ty: Type) -> Result<Value, SourceError> {
        let number = self.without_wrapping(ty)?.number();
        Some(Value::new(ty, number.clone())).filter(|value| value.number() == number).ok_or_else(|| self.too_large(ty))
    }

    /// For a scalar or an exponent, which must not wrap: whether it is negative, and its magnitude.
    pub(super) fn sign_and_magnitude(self) -> Result<(bool, Self), SourceError> {
        if !matches!(self.term, Term::Apply(..)) || matches!(self.ty, Type::Limbs(_)) {
            return Ok((false, self));
        }
        let number = self.without_wrapping(self.ty)?.number();
        match number < IBig::ZERO {
            _ if (&number).unsigned_abs().bit_len() > self.ty.bits() => Err(self.too_large(self.ty)),
            true => Ok((true, Self::constant(Value::new(self.ty, -number), self.span))),
            false => Ok((false, self)),
        }
    }

    fn too_large(&self, ty: Type) -> SourceError {
        SourceError::new(self.span.clone(), format!("this does not fit in {} bits", ty.bits()))
    }

    fn without_wrapping(&self, ty: Type) -> Result<Value, SourceError> {
        let answer = match &self.uncast().term {
            Term::Apply(operation, nodes) if !operation.ty.is_native() => {
                let values = nodes.iter().map(|node| node.without_wrapping(ty)).collect::<Result<Vec<_>, _>>()?;
                let overflows = |value: &Value| value.number().unsigned_abs().bit_len() > operation.ty.bits();
                match (operation.without_wrapping(), values.iter().position(overflows)) {
                    (None, Some(at)) => return Err(nodes[at].too_large(ty)),
                    (unbounded, _) => unbounded.unwrap_or(*operation).answer(&values, false),
                }
            }
            _ => self.answer(&Tuple::new(), false),
        };
        match answer {
            Ok(Answer { value, .. }) => Ok(value),
            Err(Undefined::TooLarge | Undefined::Negative) => Err(self.too_large(ty)),
            Err(why) => Err(SourceError::new(self.span.clone(), why.to_string())),
        }
    }
}

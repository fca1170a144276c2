//! From a syntax tree to operations and values of definite types.

use std::collections::BTreeMap;
use std::ops::Range;

use clarith_text::{Mistake, counted, quoted, suggestion};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::CONSTANTS;
use super::formula::{Node, Term};
use super::parser::{Form, Syntax};
use crate::literal::{self, Integer, LeadingZero};
use crate::ops::{self, Slot};
use crate::value::{Bits, Type, Value, to_big};

/// What an expression's literals and names mean.
#[derive(Clone, Debug)]
pub struct Scope {
    pub ty: Type,
    /// Whether `a`, `b`, `c` and `m` are operands.
    pub has_operands: bool,
    pub variables: BTreeMap<String, Value>,
}

impl Scope {
    pub fn new(ty: Type) -> Self {
        Self { ty, has_operands: false, variables: BTreeMap::new() }
    }

    pub fn with_operands(ty: Type) -> Self {
        Self { has_operands: true, ..Self::new(ty) }
    }

    /// `wanted` is the type of a literal in this place.
    pub(super) fn resolve(&self, syntax: &Syntax, wanted: Type) -> Result<Node, Mistake> {
        let span = syntax.span.clone();
        let literal = match wanted {
            Type::Float => float_literal(syntax)?,
            _ => integer_literal(syntax, wanted)?.map(|it| fit(&it, wanted, &span)).transpose()?,
        };
        let term = match (literal, &syntax.form) {
            (Some(value), _) => Term::Constant(value),
            (None, Form::Name(name) | Form::Number(name)) => self.look_up(name, wanted, &span)?,
            (None, Form::Call { name, name_span, arguments }) => self.apply(name, name_span, arguments)?,
        };
        Ok(Node { term, span })
    }

    fn look_up(&self, name: &str, wanted: Type, span: &Range<usize>) -> Result<Term, Mistake> {
        if let Some(slot) = Slot::ALL.into_iter().find(|slot| self.has_operands && slot.name() == name) {
            return Ok(Term::Operand(slot, self.ty));
        }
        let constant = CONSTANTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let constant = constant.map(|(_, bits)| Value::of(Type::U256, *bits));
        match self.variables.get(name).copied().or(constant) {
            Some(value) if value.ty == wanted => Ok(Term::Constant(value)),
            Some(value) if !value.ty.is_float() && !wanted.is_float() => {
                let is_pattern = wanted == Type::U256 && value.ty.is_signed();
                let number = if is_pattern { to_big(value.cast(wanted).bits) } else { value.number() };
                fit(&Integer { number, is_pattern }, wanted, span).map(Term::Constant)
            }
            Some(value) => Err(Mistake::new(span.clone(), format!("`{name}` is of type {}, not {wanted}", value.ty))),
            None => Err(Mistake::new(span.clone(), format!("unknown name {}", quoted(name)))
                .with_help(self.help_for_name(name))),
        }
    }

    fn help_for_name(&self, name: &str) -> Option<String> {
        if let Some(operation) = ops::find(name, self.ty) {
            return Some(format!("call it, as in `{}`", operation.signature()));
        }
        if name.len() > 1 && name.chars().all(|digit| digit.is_ascii_hexdigit()) {
            return Some("a hex number starts with `0x`".into());
        }
        let constants = CONSTANTS.iter().map(|(name, _)| *name);
        let operands = self.has_operands.then(|| "the operands are a, b, c and m".into());
        suggestion(name, constants.chain(self.variables.keys().map(String::as_str))).or(operands)
    }

    fn apply(&self, name: &str, name_span: &Range<usize>, arguments: &[Syntax]) -> Result<Term, Mistake> {
        // Among the small integers, a result such as `abs(x)` passes its own type on.
        let mut resolved: Vec<Option<Node>> = Vec::new();
        for argument in arguments {
            let is_call = matches!(argument.form, Form::Call { .. }) && !is_literal(argument, self.ty);
            resolved.push(is_call.then(|| self.resolve(argument, self.ty)).transpose()?);
        }
        let passed_on = resolved.iter().flatten().next().map(Node::ty);
        let ty = passed_on.filter(|_| self.ty != Type::U256).unwrap_or(self.ty);

        let operation = ops::find(name, ty).ok_or_else(|| {
            let help = match name {
                "pow" if !ty.is_float() => {
                    Some("`^` means power, which only u256 has; exclusive or is `xor(a, b)`".into())
                }
                "eq" | "ne" | "lt" | "le" | "gt" | "ge" if ty == Type::U256 => {
                    Some("`cmp(a, b)` gives -1, 0 or 1; in --where, note that `==` binds tighter than `&`".into())
                }
                _ => ops::help_for_unknown(name, &[ty]),
            };
            Mistake::new(name_span.clone(), format!("{ty} has no operation {}", quoted(name))).with_help(help)
        })?;
        if arguments.len() != operation.slots.len() {
            let wanted = counted(operation.slots.len(), "operand");
            let message = format!("`{}` takes {wanted}, not {}", operation.signature(), arguments.len());
            return Err(Mistake::new(name_span.clone(), message));
        }
        let mut nodes = Vec::new();
        for ((node, argument), &slot) in resolved.into_iter().zip(arguments).zip(operation.slots) {
            let wanted = operation.operand_type(slot);
            let node = node.map_or_else(|| self.resolve(argument, wanted), Ok)?;
            if node.ty() == Type::U512 {
                return Err(Mistake::new(node.span, "this gives 512 bits, so it can only be outermost"));
            }
            if node.ty().is_float() != wanted.is_float() {
                return Err(Mistake::new(node.span.clone(), format!("this is of type {}, not {wanted}", node.ty())));
            }
            nodes.push(node);
        }
        Ok(Term::Apply(operation, nodes))
    }
}

fn is_literal(syntax: &Syntax, ty: Type) -> bool {
    match ty {
        Type::Float => !matches!(float_literal(syntax), Ok(None)),
        _ => !matches!(integer_literal(syntax, ty), Ok(None)),
    }
}

/// A number with its sign. The small types have no power, so `2^15` is a literal there too.
/// For `u256` a sign is an operation, and wraps.
fn integer_literal(syntax: &Syntax, ty: Type) -> Result<Option<Integer>, Mistake> {
    let mistake = |message: String| Mistake::new(syntax.span.clone(), message);
    let (name, arguments, is_sign) = match &syntax.form {
        Form::Number(text) => return literal::integer(text, LeadingZero::Decimal).map(Some).map_err(mistake),
        // `neg(1)` is spelt as an operation, and stays one.
        Form::Call { name, name_span, arguments } if ty != Type::U256 => {
            (name.as_str(), arguments.as_slice(), name_span.len() == 1)
        }
        _ => return Ok(None),
    };
    let unsigned = |operand| -> Result<Option<BigInt>, Mistake> {
        let plain = integer_literal(operand, ty)?.filter(|it| !it.is_pattern || it.number <= (-ty.least()).into());
        Ok(plain.map(|it| it.number).filter(|number| *number >= BigInt::ZERO))
    };
    let number = match (name, arguments) {
        ("neg", [operand]) if is_sign => unsigned(operand)?.map(|number| -number),
        ("pow", [base, exponent]) => match (unsigned(base)?, unsigned(exponent)?) {
            (Some(base), Some(exponent)) => match exponent.to_u32().filter(|&it| it <= 64 && base.bits() <= 64) {
                Some(exponent) => Some(base.pow(exponent)),
                None => return Err(mistake(format!("this power does not fit in {ty}"))),
            },
            _ => None,
        },
        _ => None,
    };
    Ok(number.map(|number| Integer { number, is_pattern: false }))
}

fn fit(literal: &Integer, ty: Type, span: &Range<usize>) -> Result<Value, Mistake> {
    let value = Value::wrapping(ty, &literal.number);
    if value.number() == literal.number || (literal.is_pattern && to_big(value.bits) == literal.number) {
        return Ok(value);
    }
    let range = match ty {
        Type::U256 => "0 to 2^256 - 1".into(),
        _ => format!("{} to {}", ty.least(), ty.greatest()),
    };
    Err(Mistake::new(span.clone(), format!("this does not fit in {ty}, which holds {range}")))
}

fn float_literal(syntax: &Syntax) -> Result<Option<Value>, Mistake> {
    let mistake = |message: String| Mistake::new(syntax.span.clone(), message);
    let float = |bits: u64| Value::of(Type::Float, Bits::from(bits));
    match &syntax.form {
        Form::Name(name) => Ok(literal::real(name, Type::Float).ok().map(|real| float(real.bits))),
        Form::Number(text) => match literal::real(text, Type::Float).map_err(mistake)? {
            real if real.overflowed => Err(mistake("this does not fit in float; infinity is `inf`".into())),
            real => Ok(Some(float(real.bits))),
        },
        Form::Call { name, arguments, .. } => match (name.as_str(), arguments.as_slice()) {
            ("neg", [operand]) => Ok(float_literal(operand)?.map(|value| float(value.word() ^ 1 << 31))),
            ("as_float", [operand]) => match integer_literal(operand, Type::Uint)? {
                Some(bits) => Ok(Some(float(fit(&bits, Type::Uint, &operand.span)?.word()))),
                None => Err(mistake("`as_float` takes a bit pattern, such as 0x3f800000".into())),
            },
            _ => Ok(None),
        },
    }
}

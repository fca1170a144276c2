//! Turns a syntax tree into a tree of typed operations, by looking up each name and giving each literal the type that
//! its place needs.

use std::ops::Range;

use clarith_text::{SourceError, counted, quoted, suggestion};

use super::literals::{fit, float_literal, integer_literal, is_literal};
use super::parser::{Syntax, SyntaxKind};
use super::{Node, Scope, Term};
use crate::constants::{CONSTANTS, constant_names};
use crate::literal::Integer;
use crate::ops::{self, Family, Operation};
use crate::{Type, Value};

/// A call that is being typed.
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub name_span: &'a Range<usize>,
    pub arguments: &'a [Syntax],
    pub span: Range<usize>,
}

impl Call<'_> {
    pub fn check_arity(&self, operation: Operation) -> Result<(), SourceError> {
        let (given, wanted) = (self.arguments.len(), operation.operands.len());
        let message = || format!("`{}` takes {}, not {given}", operation.usage(), counted(wanted, "operand"));
        if given == wanted { Ok(()) } else { Err(SourceError::new(self.name_span.clone(), message())) }
    }

    pub fn unknown(&self, ty: Type) -> SourceError {
        let help = match self.name {
            "pow" if !ty.is_float() => {
                Some("`^` means power, which only big integers have; exclusive or is `xor(a, b)`".into())
            }
            "abs" | "mod" if ty.is_float() => Some(format!("for floats it is `f{}`", self.name)),
            "eq" | "ne" | "lt" | "le" | "gt" | "ge" if !ty.is_native() => Some("`cmp(a, b)` gives -1, 0 or 1".into()),
            _ if ops::of_fields(ty).any(|it| it.name == self.name) => {
                Some("the calculator has it in a field: see --modulus".into())
            }
            _ => ops::help_for_unknown(self.name, &[ty]),
        };
        SourceError::new(self.name_span.clone(), format!("{ty} has no operation {}", quoted(self.name))).with_help(help)
    }
}

impl Scope {
    /// `wanted` is the type of a literal in this place.
    pub(super) fn resolve(&self, syntax: &Syntax, wanted: Type) -> Result<Node, SourceError> {
        if let Some(truth) = self.truth(syntax)? {
            return Ok(truth);
        }
        if let Some(node) = self.in_structure(syntax)? {
            return Ok(node);
        }
        let span = syntax.span.clone();
        let literal = match wanted {
            _ if wanted.is_float() => float_literal(syntax, wanted)?,
            _ => integer_literal(syntax, wanted)?.map(|it| fit(&it, wanted, &span)).transpose()?,
        };
        match (literal, &syntax.kind) {
            (Some(value), _) => Ok(Node::constant(value, span)),
            (None, SyntaxKind::Name(name) | SyntaxKind::Number(name)) => self.look_up(name, wanted, span),
            (None, SyntaxKind::Choice(parts)) => self.choice(parts, span),
            (None, SyntaxKind::Call { name, name_span, arguments, .. }) => {
                let call = Call { name, name_span, arguments, span };
                if let Some(operand) = self.decoded_operand(&call)? {
                    return Ok(operand);
                }
                if let Some(ty) = name.parse().ok().filter(|ty| Type::INTEGERS.contains(ty) && self.ty.is_native()) {
                    return self.typed(ty, call);
                }
                match ops::find(name, Type::Unbounded).filter(|_| self.is_exact && !self.ty.is_float()) {
                    Some(operation) => self.apply_exactly(operation, call),
                    None => self.apply(call),
                }
            }
        }
    }

    /// `from_bf16(a)` is simply `a`, if that is a `bf16` and not its code.
    pub(super) fn decoded_operand(&self, call: &Call) -> Result<Option<Node>, SourceError> {
        let [argument @ Syntax { kind: SyntaxKind::Name(name), .. }] = call.arguments else { return Ok(None) };
        let Some(own) = self
            .operand(name)
            .map(|it| self.types.get(&it).copied().unwrap_or(self.ty))
            .filter(|it| it.is_small_float())
        else {
            return Ok(None);
        };
        let decodes = ops::find(call.name, Type::Float).and_then(|it| it.function()?.decodes);
        (decodes == Some(own)).then(|| Ok(self.resolve(argument, own)?.cast(Type::Float))).transpose()
    }

    /// `short(-1)` is a literal of that type, and `short(a + b)` a conversion to it.
    fn typed(&self, ty: Type, call: Call) -> Result<Node, SourceError> {
        match call.arguments {
            [literal] if is_literal(literal, ty) => Ok(Node { span: call.span, ..self.resolve(literal, ty)? }),
            _ => self.apply(Call { name: &format!("convert_{ty}"), ..call }),
        }
    }

    fn look_up(&self, name: &str, wanted: Type, span: Range<usize>) -> Result<Node, SourceError> {
        if let Some(operand) = self.operand(name) {
            let ty = self.types.get(&operand).copied().unwrap_or(self.ty);
            return Ok(Node { term: Term::Operand(operand), ty, span }.cast(self.widened(ty)));
        }
        let constant = CONSTANTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let constant = constant.map(|(_, number)| Value::new(Type::WIDEST, number.clone()));
        let value = match self.variables.get(name).cloned().or(constant) {
            Some(value) if value.ty == wanted => value,
            Some(Value { ty: Type::Limbs(_), .. }) => {
                return Err(SourceError::new(span, format!("`{name}` is a point, and a number is needed here")));
            }
            Some(value) if value.ty.is_float() || wanted.is_float() => {
                return Err(SourceError::new(
                    span,
                    format!(
                        "`{name}` is of type {}, not {wanted}",
                        if value.ty.is_native() { value.ty } else { Type::U256 }
                    ),
                ));
            }
            // A comparison's -1 becomes all ones.
            Some(value) if value.ty.is_signed() && !wanted.is_native() => value.cast(wanted),
            Some(value) => fit(&Integer { number: value.number(), is_pattern: false }, wanted, &span)?,
            None => {
                let error = SourceError::new(span, format!("unknown name {}", quoted(name)));
                return Err(error.with_help(self.help_for_name(name)));
            }
        };
        Ok(Node::constant(value, span))
    }

    fn help_for_name(&self, name: &str) -> Option<String> {
        if let Some(operation) = ops::find(name, self.ty) {
            return Some(format!("call it, as in `{}`", operation.usage()));
        }
        if name.len() > 1 && name.chars().all(|digit| digit.is_ascii_hexdigit()) {
            return Some("a hex number starts with `0x`".into());
        }
        let mut known = Vec::from_iter(constant_names());
        known.extend(self.variables.keys().map(String::as_str));
        suggestion(name, known).or(self.has_operands.then(|| "the operands are a to h, and m".into()))
    }

    fn apply_exactly(&self, operation: Operation, call: Call) -> Result<Node, SourceError> {
        call.check_arity(operation)?;
        let nodes = call.arguments.iter().map(|it| self.resolve(it, Type::Unbounded)).collect::<Result<Vec<_>, _>>()?;
        if let Some(float) = nodes.iter().find(|node| node.ty.is_float()) {
            return Err(SourceError::new(float.span.clone(), "this is a float, and exact arithmetic is for integers"));
        }
        if let (Family::Power, [_, exponent]) = (operation.family, &nodes[..])
            && exponent.has_operands()
        {
            let error =
                SourceError::new(exponent.span.clone(), "an exact power with this exponent is mostly too large");
            return Err(error.with_help("use `powmod(a, b, m)`; exclusive or is `xor(a, b)`".to_owned()));
        }
        Ok(Node::applying(operation, nodes, call.span))
    }

    fn apply(&self, call: Call) -> Result<Node, SourceError> {
        // Literals wait until the operation's type is known.
        let mut computed: Vec<Option<Node>> = Vec::new();
        for argument in call.arguments {
            let is_computed = match &argument.kind {
                SyntaxKind::Call { .. } => !is_literal(argument, self.ty),
                SyntaxKind::Name(name) => self.operand(name).is_some(),
                SyntaxKind::Number(_) => false,
                SyntaxKind::Choice(_) => true,
            };
            computed.push(is_computed.then(|| self.resolve(argument, self.ty)).transpose()?);
        }
        let native = computed.iter().flatten().filter(|node| self.ty.is_native() && node.ty.is_native());
        let ty = dominant(native.map(|node| (node.ty, node))).unwrap_or(self.ty);
        let find = if self.has_operands { ops::find_for_check } else { ops::find };
        let on_own_floats = || find(call.name, self.ty).filter(|_| self.ty.is_float());
        let operation = find(call.name, ty).or_else(on_own_floats).ok_or_else(|| call.unknown(ty))?;
        call.check_arity(operation)?;

        let mut nodes = Vec::new();
        for ((node, argument), &name) in computed.into_iter().zip(call.arguments).zip(operation.operands) {
            let wanted = operation.operand_type(name);
            let mut node = node.map_or_else(|| self.resolve(argument, wanted), Ok)?;
            if self.has_open_type(&node) && node.ty.is_float() && !wanted.is_float() && operation.ty.is_float() {
                node.ty = wanted;
            }
            let message = match node.ty {
                Type::Unbounded if matches!(operation.family, Family::Conversion) && !operation.rounds() => {
                    return Ok(Node { span: call.span, ..node.cast(operation.result_type()) });
                }
                // A residue is below its modulus, so it has that operand's width.
                Type::Unbounded if node.is_residue_of_operand() => {
                    nodes.push(node);
                    continue;
                }
                Type::Unbounded => {
                    format!("`{}` depends on a width, and this is worked out exactly, so it has none", call.name)
                }
                Type::Big(bits) if node.ty != wanted => format!("this gives {bits} bits, so it can only be outermost"),
                ty if ty.is_float() != wanted.is_float() => format!("this is of type {ty}, not {wanted}"),
                _ => {
                    nodes.push(node);
                    continue;
                }
            };
            return Err(SourceError::new(node.span, message));
        }
        Ok(Node::applying(operation, nodes, call.span))
    }
}

/// The type that decides among several. Floats come before integers, then the wider type, and then the result of an
/// operation such as `abs(x)` before an operand.
pub(super) fn dominant<'a>(types: impl DoubleEndedIterator<Item = (Type, &'a Node)>) -> Option<Type> {
    let rank = |(ty, node): &(Type, &Node)| (ty.is_float(), ty.bits(), !matches!(node.term, Term::Operand(_)));
    types.rev().max_by_key(rank).map(|(ty, _)| ty)
}

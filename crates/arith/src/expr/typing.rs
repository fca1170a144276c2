//! From a syntax tree to operations and values of definite types.

use std::collections::BTreeMap;
use std::ops::Range;

use clarith_text::{SourceError, counted, quoted, suggestion};

use super::parser::{Syntax, SyntaxKind};
use super::{CONSTANTS, Node, Structure, Term, constant_names};
use crate::float::Format;
use crate::literal::{self, Integer, LeadingZero};
use crate::number::BitTest;
use crate::ops::{self, Family, Operation};
use crate::{IBig, Name, Type, Value};

/// What an expression's literals and names mean.
#[derive(Clone, Debug)]
pub struct Scope {
    pub ty: Type,
    /// Whether `a` to `h` and `m` are operands.
    pub has_operands: bool,
    /// Whether operations are on unbounded integers, where they have a meaning there.
    pub is_exact: bool,
    /// Whether the operands are lanes of vectors, which are not promoted.
    pub in_vector: bool,
    pub variables: BTreeMap<String, Value>,
    /// Those that are known already, and may be integers beside floats.
    pub operand_types: BTreeMap<Name, Type>,
    pub structure: Structure,
}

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
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            has_operands: false,
            is_exact: false,
            in_vector: false,
            variables: BTreeMap::new(),
            operand_types: BTreeMap::new(),
            structure: Structure::None,
        }
    }

    pub fn with_operands(ty: Type) -> Self {
        Self { has_operands: true, ..Self::new(ty) }
    }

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

    /// `short(-1)` is a literal of that type, and `short(a + b)` a conversion to it.
    fn typed(&self, ty: Type, call: Call) -> Result<Node, SourceError> {
        match call.arguments {
            [literal] if is_literal(literal, ty) => Ok(Node { span: call.span, ..self.resolve(literal, ty)? }),
            _ => self.apply(Call { name: &format!("convert_{ty}"), ..call }),
        }
    }

    pub(super) fn operand(&self, name: &str) -> Option<Name> {
        name.parse().ok().filter(|name| self.has_operands && Name::OPERANDS.contains(name))
    }

    fn look_up(&self, name: &str, wanted: Type, span: Range<usize>) -> Result<Node, SourceError> {
        if let Some(operand) = self.operand(name) {
            let ty = self.operand_types.get(&operand).copied().filter(|_| self.ty.is_float()).unwrap_or(self.ty);
            return Ok(Node { term: Term::Operand(operand), ty, span });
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
                let mistake = SourceError::new(span, format!("unknown name {}", quoted(name)));
                return Err(mistake.with_help(self.help_for_name(name)));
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
        let varies = |node: &Node| node.descendants().iter().any(|it| matches!(it.term, Term::Operand(_)));
        if let (Family::Power, [_, exponent]) = (operation.family, &nodes[..])
            && varies(exponent)
        {
            let mistake =
                SourceError::new(exponent.span.clone(), "an exact power with this exponent is mostly too large");
            return Err(mistake.with_help("use `powmod(a, b, m)`; exclusive or is `xor(a, b)`".to_owned()));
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
        let ty = self.type_of_operation(computed.iter().flatten());
        let find = if self.has_operands { ops::find_for_check } else { ops::find };
        let on_own_floats = || find(call.name, self.ty).filter(|_| self.ty.is_float());
        let operation = find(call.name, ty).or_else(on_own_floats).ok_or_else(|| call.unknown(ty))?;
        call.check_arity(operation)?;

        let mut nodes = Vec::new();
        for ((node, argument), &name) in computed.into_iter().zip(call.arguments).zip(operation.operands) {
            let wanted = operation.operand_type(name);
            let mut node = node.map_or_else(|| self.resolve(argument, wanted), Ok)?;
            if matches!(node.term, Term::Operand(_))
                && node.ty.is_float()
                && !wanted.is_float()
                && operation.ty.is_float()
            {
                node.ty = wanted;
            }
            let objection = match node.ty {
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
            return Err(SourceError::new(node.span, objection));
        }
        Ok(Node::applying(operation, nodes, call.span))
    }

    /// Among OpenCL C's types, the widest argument decides. Of those equally wide, the first result
    /// such as `abs(x)` passes its own type on.
    fn type_of_operation<'a>(&self, arguments: impl DoubleEndedIterator<Item = &'a Node>) -> Type {
        let native = arguments.rev().filter(|node| self.ty.is_native() && node.ty.is_native());
        let rank = |node: &&Node| (node.ty.is_float(), node.ty.bits(), !matches!(node.term, Term::Operand(_)));
        native.max_by_key(rank).map_or(self.ty, |node| node.ty)
    }
}

pub(super) fn is_literal(syntax: &Syntax, ty: Type) -> bool {
    match ty {
        _ if ty.is_float() => !matches!(float_literal(syntax, ty), Ok(None)),
        _ => !matches!(integer_literal(syntax, ty), Ok(None)),
    }
}

/// A number with its sign. The small types have no power, so `2^15` is a literal there too.
/// For the others a sign is an operation, and wraps.
fn integer_literal(syntax: &Syntax, ty: Type) -> Result<Option<Integer>, SourceError> {
    let mistake = |message: String| SourceError::new(syntax.span.clone(), message);
    let (name, arguments, is_sign) = match &syntax.kind {
        SyntaxKind::Number(text) => return literal::integer(text, LeadingZero::Decimal).map(Some).map_err(mistake),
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
                    None => return Err(mistake(format!("this power does not fit in {ty}"))),
                }
            }
            _ => None,
        },
        _ => None,
    };
    Ok(number.map(|number| Integer { number, is_pattern: false }))
}

fn fit(literal: &Integer, ty: Type, span: &Range<usize>) -> Result<Value, SourceError> {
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

fn float_literal(syntax: &Syntax, ty: Type) -> Result<Option<Value>, SourceError> {
    let (mistake, format) = (|message: String| SourceError::new(syntax.span.clone(), message), Format::of(ty));
    let bits = match &syntax.kind {
        SyntaxKind::Name(name) if literal::is_pi(name) => Some(format.nearest(std::f64::consts::PI)),
        SyntaxKind::Name(name) => literal::real(name, ty).ok().map(|real| real.bits),
        SyntaxKind::Number(text) => match literal::real(text, ty).map_err(mistake)? {
            real if real.overflowed => return Err(mistake(format!("this does not fit in {ty}; infinity is `inf`"))),
            real => Some(real.bits),
        },
        SyntaxKind::Call { name, arguments, .. } => match (name.as_str(), arguments.as_slice()) {
            ("neg", [operand]) => float_literal(operand, ty)?.map(|value| value.word() ^ format.sign()),
            (name, [operand]) if name == format!("as_{ty}") => {
                let word = Type::integer(ty.bits(), false).unwrap_or(ty);
                let help = || mistake(format!("`{name}` takes a bit pattern, such as {:#x}", format.nearest(1.0)));
                Some(fit(&integer_literal(operand, word)?.ok_or_else(help)?, word, &operand.span)?.word())
            }
            _ => None,
        },
        SyntaxKind::Choice(_) => None,
    };
    Ok(bits.map(|bits| Value::new(ty, bits)))
}

//! Typing a check's formula on scalars as OpenCL C types it, with its integer promotions and its
//! usual arithmetic conversions. An expression then means the same in `--as` and in the call.
//!
//! The result is converted to the type that the formula would have without any promotion, so
//! `(a + b) >> 1` on `uchar` is worked out in `int` and gives a `uchar`.

use clarith_text::SourceError;

use super::literals::is_literal;
use super::narrow_products;
use super::parser::{Syntax, SyntaxKind};
use super::typing::{Call, dominant};
use super::{Node, Scope, Term};
use crate::literal::{self, LeadingZero};
use crate::number::BitTest;
use crate::ops::{self, Family, Notation, Operation};
use crate::{IBig, Type, Value};

#[derive(Clone)]
struct TypedNode {
    node: Node,
    /// The type that the node would have without promotions. A constant has none, and adapts to what it is combined
    /// with.
    unpromoted: Option<Type>,
}

impl TypedNode {
    fn constant(node: Node) -> Self {
        Self { node, unpromoted: None }
    }

    fn as_itself(node: Node) -> Self {
        Self { unpromoted: Some(node.ty), node }
    }
}

fn dominant_unpromoted<'a>(parts: impl DoubleEndedIterator<Item = &'a TypedNode>) -> Option<Type> {
    dominant(parts.filter_map(|part| Some((part.unpromoted?, &part.node))))
}

/// C's usual arithmetic conversions.
fn common_type(parts: &[TypedNode]) -> Type {
    let types = parts.iter().map(|part| part.node.ty);
    let widest_float = types.clone().filter(|ty| ty.is_float()).max_by_key(|ty| ty.bits());
    widest_float.unwrap_or_else(|| types.map(Type::promoted).fold(Type::Int, Type::common))
}

fn is_c_operator(name: &str) -> bool {
    ops::find(name, Type::Int).is_some_and(|it| matches!(it.notation, Notation::Infix(_) | Notation::Prefix(_)))
}

/// A comparison of scalars is an `int`, whatever it compares.
fn applying(operation: Operation, arguments: Vec<Node>, syntax: &Syntax) -> Node {
    let node = Node::applying(operation, arguments, syntax.span.clone());
    if operation.yields_truth() { node.cast(Type::Int) } else { node }
}

/// An `int` that is 1 where the node is not zero.
fn is_nonzero(node: Node, syntax: &Syntax) -> Node {
    let ty = if node.ty.is_float() { node.ty } else { node.ty.promoted() };
    let zero = Node::constant(Value::new(ty, 0), 0..0);
    applying(ops::find("ne", ty).expect("every scalar can be compared"), vec![node, zero], syntax)
}

/// The first type that holds an integer literal, among those that C allows for its base and suffix.
fn type_of_literal(text: &str, literal: &literal::Integer) -> Option<Type> {
    let suffix = text[text.trim_end_matches(['u', 'U', 'l', 'L']).len()..].to_ascii_lowercase();
    let is_allowed = |ty: &Type| match (ty.is_signed(), suffix.contains('u')) {
        _ if suffix.contains('l') && ty.bits() < 64 => false,
        (true, is_unsigned) => !is_unsigned,
        (false, is_unsigned) => is_unsigned || literal.is_pattern || *ty == Type::Ulong,
    };
    let mut types = [Type::Int, Type::Uint, Type::Long, Type::Ulong].into_iter().filter(is_allowed);
    types.find(|ty| literal.number <= ty.greatest().into())
}

impl Scope {
    /// The lanes of a vector are not promoted, and exact formulas have no types to promote.
    pub(super) fn promotes(&self) -> bool {
        self.has_operands && self.ty.is_native() && !self.in_vector && !self.is_exact
    }

    /// One result of a formula, with the type that it was `given`, if any.
    pub(super) fn promoted_result(&self, syntax: &Syntax, given: Option<Type>) -> Result<Node, SourceError> {
        if self.types.is_empty() && self.is_one_operation(syntax) {
            return self.resolve(syntax, self.ty);
        }
        let TypedNode { node, unpromoted } = self.typed_beside(syntax, self.ty)?;
        // The caller sees to a code, since converting one as a number would be a mistake.
        if node.as_float().is_some() {
            return Ok(node);
        }
        let unpromoted = unpromoted.map(|ty| if is_packed_beyond(&node, ty) { node.ty } else { ty });
        let ty =
            given.or(unpromoted).unwrap_or(if node.ty.is_float() && !self.ty.is_float() { node.ty } else { self.ty });
        let node = narrow_products::without_overflow(node, ty);
        if node.ty == ty {
            return Ok(node);
        }
        // Unlike a cast, a conversion records that the result wrapped, which `carry` is held to.
        Ok(applying(ops::conversion(node.ty, ty), vec![node], syntax))
    }

    /// The value of an expression, as it is before it is stored.
    pub(super) fn promoted_value(&self, syntax: &Syntax) -> Result<Node, SourceError> {
        Ok(self.typed_beside(syntax, self.ty)?.node)
    }

    /// Whether the formula is one operation on operands and small literals. The operations promote their own operands,
    /// so such a formula needs no casts, and the case's id keeps the operation's name.
    fn is_one_operation(&self, syntax: &Syntax) -> bool {
        let SyntaxKind::Call { name, arguments, .. } = &syntax.kind else {
            return false;
        };
        let is_operand = |it: &Syntax| matches!(&it.kind, SyntaxKind::Name(name) if self.operand(name).is_some());
        let is_small = |it: &Syntax| match &it.kind {
            SyntaxKind::Number(text) if !self.ty.is_float() && !text.starts_with('0') => {
                text.parse::<i32>().is_ok_and(|number| i128::from(number) <= self.ty.greatest())
            }
            _ => false,
        };
        ops::find_for_check(name, self.ty).is_some()
            && is_operand(&arguments[0])
            && arguments.iter().all(|it| is_operand(it) || is_small(it))
    }

    /// Arithmetic on numbers that have no `f` suffix. Beside a float it is read in floats, so `1 / 3` is a third.
    fn is_untyped(&self, syntax: &Syntax) -> bool {
        match &syntax.kind {
            SyntaxKind::Number(text) => literal::as_single(text).is_none(),
            SyntaxKind::Name(name) => self.operand(name).is_none(),
            SyntaxKind::Call { name, arguments, is_operator, .. } => {
                *is_operator
                    && ["add", "sub", "mul", "div", "neg", "pow"].contains(&name.as_str())
                    && arguments.iter().all(|it| self.is_untyped(it))
            }
            SyntaxKind::Choice(_) => false,
        }
    }

    fn is_whole(syntax: &Syntax) -> bool {
        match &syntax.kind {
            SyntaxKind::Number(text) => literal::integer(text, LeadingZero::Decimal).is_ok(),
            SyntaxKind::Name(name) => !literal::is_pi(name) && literal::real(name, Type::Double).is_err(),
            SyntaxKind::Call { arguments, .. } => arguments.iter().all(Self::is_whole),
            SyntaxKind::Choice(_) => false,
        }
    }

    /// `beside` is the type of what it is combined with.
    fn typed_beside(&self, syntax: &Syntax, beside: Type) -> Result<TypedNode, SourceError> {
        let is_real = beside.is_float() || (self.ty.is_float() && !Self::is_whole(syntax));
        if self.is_untyped(syntax) && is_real {
            let ty = if beside.is_float() { beside } else { self.ty };
            return Self { ty, ..self.clone() }.resolve(syntax, ty).map(TypedNode::constant);
        }
        match &syntax.kind {
            SyntaxKind::Number(text) if !self.is_untyped(syntax) => {
                let single = literal::as_single(text).expect("it has the suffix");
                Ok(TypedNode::constant(Node::constant(Value::new(Type::Float, single), syntax.span.clone())))
            }
            SyntaxKind::Number(text) => self.integer_literal(text, syntax, beside),
            SyntaxKind::Name(name) if self.operand(name).is_some() => {
                self.resolve(syntax, self.ty).map(TypedNode::as_itself)
            }
            SyntaxKind::Name(_) => self.named_integer(syntax, beside),
            SyntaxKind::Choice(parts) => self.conditional(parts, syntax),
            SyntaxKind::Call { name, .. } if name == "pow" && self.is_untyped(syntax) => {
                self.named_integer(syntax, beside)
            }
            SyntaxKind::Call { name, name_span, arguments, .. } => {
                let call = Call { name, name_span, arguments, span: syntax.span.clone() };
                if is_c_operator(name) { self.operator(call, syntax) } else { self.function(call, syntax) }
            }
        }
    }

    fn integer_literal(&self, text: &str, syntax: &Syntax, beside: Type) -> Result<TypedNode, SourceError> {
        let error = |message: String| SourceError::new(syntax.span.clone(), message);
        let literal = literal::integer(text, LeadingZero::Decimal).map_err(error)?;
        if text.starts_with('0') && !literal.is_pattern && literal.number > 7.into() {
            return Err(error("C reads a number with a leading 0 as octal; write it without".into()));
        }
        let ty = type_of_literal(text, &literal).ok_or_else(|| error("this does not fit in ulong".into()))?;
        // Whoever multiplies a `uint` by 2^32 wants to see the upper half.
        let widens =
            ty.bits() > beside.bits() && (literal.number.bit_len() > beside.bits() || text.contains(['l', 'L']));
        let node = Node::constant(Value::new(ty, literal.number), syntax.span.clone());
        Ok(if widens { TypedNode::as_itself(node) } else { TypedNode::constant(node) })
    }

    /// C has neither `2^40` nor `m31.p`. They take the type beside them, if they fit that.
    fn named_integer(&self, syntax: &Syntax, beside: Type) -> Result<TypedNode, SourceError> {
        let at = |ty| Self { ty, ..self.clone() }.resolve(syntax, ty);
        at(beside.promoted())
            .map(TypedNode::constant)
            .or_else(|_| at(Type::Long).or_else(|_| at(Type::Ulong)).map(TypedNode::as_itself))
    }

    /// Types the arguments of one call. Untyped numbers come last, and adapt to the other arguments, or to `alone` if
    /// there are none.
    fn typed_together(&self, parts: &[Syntax], alone: Type) -> Result<Vec<TypedNode>, SourceError> {
        let known = |part| (!self.is_untyped(part)).then(|| self.typed_beside(part, self.ty)).transpose();
        let known = parts.iter().map(known).collect::<Result<Vec<_>, _>>()?;
        let types = known.iter().flatten().map(|it| match it.unpromoted {
            Some(ty) if !ty.is_float() && !it.node.ty.is_float() => (ty, &it.node),
            _ => (it.node.ty, &it.node),
        });
        let beside = dominant(types).unwrap_or(alone);
        known
            .into_iter()
            .zip(parts)
            .map(|(known, part)| known.map_or_else(|| self.typed_beside(part, beside), Ok))
            .collect()
    }

    fn integer_type(&self) -> Type {
        if self.ty.is_float() { Type::Int } else { self.ty }
    }

    fn operator(&self, call: Call, syntax: &Syntax) -> Result<TypedNode, SourceError> {
        let on_int = ops::find(call.name, Type::Int).expect("it is one of C's operators");
        call.check_arity(on_int)?;
        let parts = self.typed_together(call.arguments, self.integer_type())?;
        let mut nodes = Vec::from_iter(parts.iter().map(|part| part.node.clone()));
        let [no, yes] = [0, 1].map(|number| Node::constant(Value::new(Type::Int, number), 0..0));
        let mut tested = || is_nonzero(nodes.remove(0), syntax);
        let node = match on_int.notation {
            // The right side need not be defined where the left one decides.
            Notation::Infix("&&") => Node::choosing(tested(), tested(), no, call.span),
            Notation::Infix("||") => Node::choosing(tested(), yes, tested(), call.span),
            Notation::Prefix("!") => Node::choosing(tested(), no, yes, call.span),
            _ => {
                let ty = common_type(&parts);
                let is_shift = matches!(on_int.family, Family::Shift) && !ty.is_float();
                let ty = if is_shift { self.type_of_shift(&parts, syntax)? } else { ty };
                applying(ops::find(call.name, ty).ok_or_else(|| call.unknown(ty))?, nodes, syntax)
            }
        };
        let unpromoted = dominant_unpromoted(parts.iter()).map(|ty| match on_int.yields_truth() {
            true => Type::integer(ty.bits(), true).unwrap_or(Type::Int),
            false if node.ty.is_float() && !ty.is_float() => node.ty,
            false => ty,
        });
        Ok(TypedNode { node, unpromoted })
    }

    /// The promoted type of the left side. A shift such as `1 << 40` is refused, since nobody means what C makes of it.
    fn type_of_shift(&self, parts: &[TypedNode], syntax: &Syntax) -> Result<Type, SourceError> {
        let (shifted, count) = (&parts[0], parts[1].node.constant_value().map(|it| it.number()));
        let ty = shifted.node.ty.promoted();
        let is_lost = |count: IBig| (ty.bits().into()..self.ty.bits().into()).contains(&count);
        if shifted.unpromoted.is_none() && count.is_some_and(is_lost) {
            let why = format!("this shifts a number of type {ty}, so C takes the count modulo {}", ty.bits());
            return Err(
                SourceError::new(syntax.span.clone(), why).with_help("give it a suffix, as in `1ul << 40`".to_owned())
            );
        }
        Ok(ty)
    }

    fn conditional(&self, parts: &[Syntax; 3], syntax: &Syntax) -> Result<TypedNode, SourceError> {
        let condition = self.typed_beside(&parts[0], self.integer_type())?.node;
        let condition = if condition.ty.is_float() { is_nonzero(condition, syntax) } else { condition };
        let sides = self.typed_together(&parts[1..], self.integer_type())?;
        let ty = common_type(&sides);
        let are_constants = sides.iter().all(|side| side.unpromoted.is_none());
        let of_constant =
            if are_constants && !ty.is_float() || ty.is_float() == self.ty.is_float() { self.ty } else { ty };
        let types = sides.iter().rev().map(|side| side.unpromoted.unwrap_or(of_constant));
        let unpromoted = types.max_by_key(|ty| (ty.is_float(), ty.bits()));
        let [then, otherwise] = [0, 1].map(|at| sides[at].node.clone().cast(ty));
        Ok(TypedNode { node: Node::choosing(condition, then, otherwise, syntax.span.clone()), unpromoted })
    }

    /// A built-in is not promoted: it takes the type of its widest argument.
    fn function(&self, call: Call, syntax: &Syntax) -> Result<TypedNode, SourceError> {
        if let Some(ty) = call.name.parse().ok().filter(|ty| Type::INTEGERS.contains(ty)) {
            return match call.arguments {
                [literal] if is_literal(literal, ty) => self.resolve(syntax, ty).map(TypedNode::as_itself),
                _ => self.function(Call { name: &format!("convert_{ty}"), ..call }, syntax),
            };
        }
        if let Some(operand) = self.decoded_operand(&call)? {
            return Ok(TypedNode::as_itself(operand));
        }
        if let Some(ty) = Type::FLOATS.into_iter().find(|ty| call.name == format!("as_{ty}")) {
            return Self { ty, ..self.clone() }.resolve(syntax, ty).map(TypedNode::constant);
        }
        let is_of_floats = self.ty.is_float() && ops::find(call.name, self.ty).is_some_and(|it| !it.is_conversion());
        let parts = self.typed_together(call.arguments, if is_of_floats { self.ty } else { self.integer_type() })?;
        let Some((operation, unpromoted)) = self.overload(&call, &parts) else {
            return self.unbounded_function(call, parts);
        };
        call.check_arity(operation)?;

        let argument = |((part, written), &name): ((TypedNode, &Syntax), _)| {
            let wanted = operation.operand_type(name);
            match part.node {
                _ if is_literal(written, self.ty) && self.is_untyped(written) && !operation.is_conversion() => {
                    self.resolve(written, wanted)
                }
                node if self.has_open_type(&node) && node.ty.is_float() && !wanted.is_float() => {
                    Ok(Node { ty: wanted, ..node })
                }
                _ if self.is_untyped(written) && !wanted.is_float() => Ok(self.typed_beside(written, wanted)?.node),
                node if node.ty.is_float() && !wanted.is_float() => {
                    Err(SourceError::new(node.span, format!("this is of type {}, not {wanted}", node.ty)))
                }
                node => Ok(node),
            }
        };
        let arguments = parts.into_iter().zip(call.arguments).zip(operation.operands).map(argument);
        Ok(TypedNode { node: applying(operation, arguments.collect::<Result<_, _>>()?, syntax), unpromoted })
    }

    /// The built-in that is meant, and the type of its result had nothing been promoted.
    fn overload(&self, call: &Call, parts: &[TypedNode]) -> Option<(Operation, Option<Type>)> {
        let find = |ty| {
            let on_own_floats = || ops::find(call.name, self.ty).filter(|_| self.ty.is_float());
            let decoding =
                || ops::find(call.name, Type::Float).filter(|it| it.function().is_some_and(|it| it.decodes.is_some()));
            ops::find_for_check(call.name, ty).or_else(on_own_floats).or_else(decoding)
        };
        let are_untyped = call.arguments.iter().all(|it| self.is_untyped(it));
        let typed = parts.iter().zip(call.arguments).enumerate();
        let mut deciding = Vec::from_iter(
            typed
                .filter(|(_, (_, written))| are_untyped || !self.is_untyped(written))
                .map(|(at, (part, _))| (at, part)),
        );
        let widest = |parts: &[(usize, &TypedNode)]| dominant(parts.iter().map(|(_, part)| (part.node.ty, &part.node)));
        let first = find(widest(&deciding)?)?;
        // The last argument of `select` may have either sign.
        let has_own_type =
            |&(at, _): &(usize, &TypedNode)| first.operands.get(at).is_some_and(|&it| first.has_own_type(it));
        let others = Vec::from_iter(deciding.iter().copied().filter(|it| !has_own_type(it)));
        if widest(&others).is_some_and(|ty| ty.bits() == first.ty.bits()) {
            deciding = others;
        }
        let operation = find(widest(&deciding)?)?;
        let unpromoted = dominant_unpromoted(deciding.iter().map(|(_, part)| *part));
        let unpromoted = unpromoted.or(operation.is_conversion().then_some(operation.ty));
        Some((operation, unpromoted.map(|ty| find(ty).unwrap_or(operation).result_type())))
    }

    /// OpenCL C has no `gcd`, and a user's function may compute one all the same.
    fn unbounded_function(&self, call: Call, parts: Vec<TypedNode>) -> Result<TypedNode, SourceError> {
        let ty = common_type(&parts);
        let operation = ops::find_without_width(call.name).filter(|_| !ty.is_float());
        let operation = operation.ok_or_else(|| call.unknown(if ty.is_float() { ty } else { self.integer_type() }))?;
        call.check_arity(operation)?;
        let unpromoted = dominant_unpromoted(parts.iter());
        let arguments = parts.into_iter().map(|part| part.node).collect();
        Ok(TypedNode { node: Node::applying(operation, arguments, call.span).cast(ty), unpromoted })
    }
}

/// Whether it is like `a << 8 | b`, of which a narrow type would keep nothing of `a`.
fn is_packed_beyond(node: &Node, ty: Type) -> bool {
    let Term::Apply(operation, nodes) = &node.term else { return false };
    match operation.name {
        "shl" => nodes[1].constant_value().is_some_and(|count| count.word() >= ty.bits() as u64),
        "or" | "xor" | "and" | "add" => nodes.iter().any(|it| is_packed_beyond(it, ty)),
        _ => false,
    }
}

//! The real value of a user's formula under a tolerance, in which no step rounds and `0.1` means one tenth.
//!
//! [`Expression`] is the formula rewritten for that purpose. `quick` evaluates it in doubles with a bound on the error,
//! which settles nearly every result. `exact` evaluates it to any precision.

mod exact;
mod quick;

use clarith_text::SourceError;

use crate::expr::{Node, Term};
use crate::float::{self, Encoding, Format, Function, MAX_OPERANDS, Operands, Real, Rounding, TrueValue, value_of};
use crate::ops::{self, Operation};
use crate::{IBig, Type, Value, literal};

#[derive(Clone, Debug)]
pub(super) enum Expression {
    /// One of the operands, by its position.
    Leaf(usize),
    Literal(Literal),
    Apply(Operation, Vec<Expression>),
    /// An operation on integers that were computed from reals, as the `&&` in `a > 0.1 && a < 5`.
    OnIntegers(Operation, Vec<Expression>),
    Choice(Box<[Expression; 3]>),
}

/// A literal with the value that was written, and not that of the nearest float.
#[derive(Clone, Debug)]
pub(super) enum Literal {
    Plain(f64),
    Ratio { numerator: IBig, denominator: IBig, nearest: f64, is_double: bool },
    Pi { sign: i32 },
}

impl Literal {
    fn new(text: &str, value: f64) -> Self {
        let (text, sign) = (text.trim_matches(|it: char| !it.is_alphanumeric() && it != '.'), value.signum() as i32);
        if let Some(bits) = literal::as_single(text) {
            return Self::Plain(Format::FLOAT.value(bits).copysign(value));
        }
        match literal::ratio(text).filter(|(numerator, _)| !numerator.is_zero()) {
            Some((numerator, denominator)) => {
                let numerator = numerator * sign;
                let ratio = Real::from_integer(numerator.clone(), 256) / Real::from_integer(denominator.clone(), 256);
                let nearest = ratio.to_f64();
                let is_double = nearest.is_finite() && ratio == Real::from_f64(nearest, 64);
                Self::Ratio { numerator, denominator, nearest, is_double }
            }
            None if literal::is_pi(text) => Self::Pi { sign },
            None => Self::Plain(value),
        }
    }

    fn is_exactly(&self, value: f64) -> bool {
        matches!(*self, Self::Plain(own) | Self::Ratio { nearest: own, is_double: true, .. } if own == value || own.is_nan())
    }

    fn true_value(&self, precision: usize) -> TrueValue {
        match self {
            Self::Plain(value) => TrueValue::of(*value, precision),
            Self::Ratio { numerator, denominator, .. } => TrueValue::Real(
                Real::from_integer(numerator.clone(), precision) / Real::from_integer(denominator.clone(), precision),
            ),
            Self::Pi { sign } => TrueValue::Real(float::pi(precision) * *sign),
        }
    }
}

/// How the operation converts one float to another, if it does so to nearest.
fn plain_encoding(operation: Operation) -> Option<Encoding> {
    let encoding = operation.function()?.encoding()?;
    (operation.ty.is_float() && operation.rounds() && encoding.rounding == Rounding::NearestEven).then_some(encoding)
}

impl Expression {
    /// A cast around the whole formula only gives the result's type, and is dropped. If it saturates, it is returned
    /// beside the expression. A narrowing cast inside the formula rounds.
    pub fn of_result(root: &Node, text: &str, leaves: &mut Vec<Node>) -> Result<(Self, Option<Encoding>), SourceError> {
        match (&root.term, root.operation().and_then(plain_encoding)) {
            (Term::Apply(_, nodes), Some(encoding)) => {
                Ok((Self::new(&nodes[0], text, leaves)?, encoding.saturates.then_some(encoding)))
            }
            _ => Ok((Self::new(root, text, leaves)?, None)),
        }
    }

    /// Adds to `leaves` the parts that need no reals: operands, and what is worked out from them exactly.
    fn new(node: &Node, text: &str, leaves: &mut Vec<Node>) -> Result<Self, SourceError> {
        let mut part = |node| Self::new(node, text, leaves);
        match &node.term {
            Term::Constant(value) => {
                let value = value_of(value.ty, value.word());
                Ok(Self::Literal(if node.ty.is_float() {
                    Literal::new(&text[node.span.clone()], value)
                } else {
                    Literal::Plain(value)
                }))
            }
            Term::Choice(parts) => Ok(Self::Choice([part(&parts[0])?, part(&parts[1])?, part(&parts[2])?].into())),
            // A real number needs no wider type.
            Term::Apply(operation, nodes)
                if plain_encoding(*operation)
                    .is_some_and(|it| it.format().holds(Format::of(operation.ty)) && !it.saturates) =>
            {
                part(&nodes[0])
            }
            // Nor does an integer that meets a float without a cast of the user's.
            Term::Apply(operation, nodes)
                if operation.rounds()
                    && operation.is_conversion()
                    && operation.ty.bits() <= 32
                    && !operation.ty.is_float()
                    && nodes[0].span == node.span =>
            {
                part(&nodes[0])
            }
            // A float's bits that are worked out exactly need no reals, and may then be those of a NaN.
            Term::Apply(operation, _)
                if operation.is_conversion()
                    && !(operation.ty.is_float() && operation.rounds())
                    && !needs_reals(node, text) =>
            {
                Self::leaf(node, leaves)
            }
            Term::Apply(operation, nodes) if operation.function().is_some_and(|it| it.exact.is_some()) => {
                Ok(Self::Apply(*operation, nodes.iter().map(part).collect::<Result<_, _>>()?))
            }
            _ if !needs_reals(node, text) => Self::leaf(node, leaves),
            Term::Apply(operation, nodes) if operation.function().is_none() => {
                Ok(Self::OnIntegers(*operation, nodes.iter().map(part).collect::<Result<_, _>>()?))
            }
            Term::Cast(inner) if keeps_value(inner, node.ty) => part(inner),
            Term::Cast(inner) if inner.ty.bits() <= 32 => {
                Ok(Self::OnIntegers(ops::conversion(inner.ty, node.ty), vec![part(inner)?]))
            }
            Term::Apply(operation, nodes) if operation.rounds() && !operation.ty.is_float() => part(&nodes[0]),
            _ => {
                let why = "this works on a float's bits, and under a tolerance its operand is a real number";
                Err(SourceError::new(node.span.clone(), why).with_help("a literal such as 0.1f is a float".to_owned()))
            }
        }
    }

    fn leaf(node: &Node, leaves: &mut Vec<Node>) -> Result<Self, SourceError> {
        let is_same =
            |known: &Node| matches!((&known.term, &node.term), (Term::Operand(it), Term::Operand(name)) if it == name);
        let position = leaves.iter().position(is_same).unwrap_or(leaves.len());
        if position == MAX_OPERANDS {
            let why = "under a tolerance a formula has at most eight operands, and this counts as another";
            return Err(SourceError::new(node.span.clone(), why));
        }
        leaves.extend((position == leaves.len()).then(|| node.clone()));
        Ok(Self::Leaf(position))
    }
}

/// Whether a cast to the type leaves the node's integer as it is.
fn keeps_value(node: &Node, ty: Type) -> bool {
    let is_boolean = node.operation().is_some_and(|it| it.yields_truth());
    node.ty.is_signed() && ty.is_signed() && (node.ty.bits() <= ty.bits() || is_boolean)
}

/// Whether some step or literal of the node would be rounded, if it were worked out in floats.
fn needs_reals(node: &Node, text: &str) -> bool {
    node.descendants().into_iter().any(|node| match &node.term {
        Term::Constant(value) if node.ty.is_float() => {
            let value = value_of(value.ty, value.word());
            !Literal::new(&text[node.span.clone()], value).is_exactly(value)
        }
        Term::Apply(operation, _) => operation.function().is_some_and(Function::is_approximation),
        _ => false,
    })
}

/// `None` if the result is undefined.
fn on_integers(operation: Operation, arguments: &[f64]) -> Option<f64> {
    let arguments = Vec::from_iter(arguments.iter().map(|&it| Value::new(operation.ty, it as i128)));
    operation.answer(&arguments, false).ok().map(|it| value_of(it.value.ty, it.value.word()))
}

fn step_of(operation: Operation, context: &Operands) -> (&'static Function, Operands) {
    let function = operation.function().expect("only functions of floats are steps");
    (function, Operands::none(Type::Double, operation.result_type(), false, context.fast_math))
}

//! `--where`: which operands a function is meant for. Only the host evaluates this.

use std::cmp::Ordering;

use super::formula::Node;
use super::parser::{self, Form, Syntax};
use super::typing::Scope;
use crate::diagnostic::Mistake;
use crate::float;
use crate::ops::Operands;
use crate::value::{Type, Value};

#[derive(Clone, Debug)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// Holds if the two sides compare in one of these ways.
    Compare(&'static [Ordering], Box<[Node; 2]>),
    NonZero(Box<Node>),
}

impl Condition {
    pub fn parse(text: &str, ty: Type) -> Result<Self, Mistake> {
        Self::resolve(&parser::parse(text)?, &Scope::with_operands(ty))
    }

    fn resolve(syntax: &Syntax, scope: &Scope) -> Result<Self, Mistake> {
        use Ordering::{Equal, Greater, Less};
        let node = |syntax| scope.resolve(syntax, scope.ty);
        let Form::Call { name, arguments, .. } = &syntax.form else {
            return Ok(Self::NonZero(node(syntax)?.into()));
        };
        let each = || arguments.iter().map(|it| Self::resolve(it, scope)).collect::<Result<_, _>>();
        let compare = |ways, left, right| Ok(Self::Compare(ways, [node(left)?, node(right)?].into()));
        match (name.as_str(), arguments.as_slice()) {
            ("land", _) => each().map(Self::All),
            ("lor", _) => each().map(Self::Any),
            ("lnot", [operand]) => Ok(Self::Not(Self::resolve(operand, scope)?.into())),
            ("eq", [left, right]) => compare(&[Equal], left, right),
            ("ne", [left, right]) => Ok(Self::Not(compare(&[Equal], left, right)?.into())),
            ("lt", [left, right]) => compare(&[Less], left, right),
            ("le", [left, right]) => compare(&[Less, Equal], left, right),
            ("gt", [left, right]) => compare(&[Greater], left, right),
            ("ge", [left, right]) => compare(&[Greater, Equal], left, right),
            _ => Ok(Self::NonZero(node(syntax)?.into())),
        }
    }

    /// A comparison with an undefined side does not hold.
    pub fn holds(&self, operands: &Operands) -> bool {
        let value = |node: &Node| node.evaluate(operands, false).ok().map(|answer| answer.value);
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(operands)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(operands)),
            Self::Not(part) => !part.holds(operands),
            Self::NonZero(node) => value(node).is_some_and(|value| !value.bits.is_zero()),
            Self::Compare(ways, sides) => {
                let order = value(&sides[0]).zip(value(&sides[1])).and_then(|(left, right)| order(left, right));
                order.is_some_and(|order| ways.contains(&order))
            }
        }
    }
}

fn order(left: Value, right: Value) -> Option<Ordering> {
    match left.ty.is_float() {
        true => float::widen(left.ty, left.word()).partial_cmp(&float::widen(right.ty, right.word())),
        false => Some(left.number().cmp(&right.number())),
    }
}

//! `--where`: which operands a function is meant for. Only the host evaluates this.

use std::cmp::Ordering;

use clarith_text::Mistake;

use super::formula::{Node, Term};
use super::parser::{self, Form, Syntax};
use super::typing::Scope;
use crate::float;
use crate::ops::{Operands, Slot};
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
    /// It may name only the operands in `slots`.
    pub fn parse(text: &str, ty: Type, slots: &[Slot]) -> Result<Self, Mistake> {
        Self::resolve(&parser::parse(text)?, &Scope::with_operands(ty), slots)
    }

    fn side(syntax: &Syntax, scope: &Scope, slots: &[Slot]) -> Result<Node, Mistake> {
        let side = scope.resolve(syntax, scope.ty)?;
        let operands = Vec::from_iter(side.descendants().into_iter().filter(|it| matches!(it.term, Term::Operand(..))));
        if let Some(absent) =
            operands.iter().find(|it| matches!(it.term, Term::Operand(slot, _) if !slots.contains(&slot)))
        {
            return Err(Mistake::new(absent.span.clone(), "the function has no such operand"));
        }
        // `-1` is all ones, but `2^256` would be a baffling zero.
        if operands.is_empty() && !matches!(&side.term, Term::Apply(operation, _) if operation.name == "neg") {
            side.constant()
                .map_err(|it| it.with_help("arithmetic wraps here, so `a + b >= a` says that a sum fits".to_owned()))?;
        }
        Ok(side)
    }

    fn resolve(syntax: &Syntax, scope: &Scope, slots: &[Slot]) -> Result<Self, Mistake> {
        use Ordering::{Equal, Greater, Less};
        let node = |syntax| Self::side(syntax, scope, slots);
        let Form::Call { name, arguments, .. } = &syntax.form else {
            return Ok(Self::NonZero(node(syntax)?.into()));
        };
        let each = || arguments.iter().map(|it| Self::resolve(it, scope, slots)).collect::<Result<_, _>>();
        let compare = |ways, left, right| Ok(Self::Compare(ways, [node(left)?, node(right)?].into()));
        match (name.as_str(), arguments.as_slice()) {
            ("land", _) => each().map(Self::All),
            ("lor", _) => each().map(Self::Any),
            ("lnot", [operand]) => Ok(Self::Not(Self::resolve(operand, scope, slots)?.into())),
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

//! `--where`: which operands a function is meant for. Only the host evaluates this.

use std::cmp::Ordering;

use clarith_text::Mistake;

use super::parser::{self, Syntax, SyntaxKind};
use super::{Node, Scope, Term};
use crate::ops::Numbers;
use crate::{Batch, IBig, Name, Tuple, Type, Value, float};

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
    /// It may name only these `operands`.
    pub fn parse(text: &str, ty: Type, operands: &[(Name, Type)]) -> Result<Self, Mistake> {
        let scope = Scope { operand_types: operands.iter().copied().collect(), ..Scope::with_operands(ty) };
        Self::resolve(&parser::parse(text)?, &scope, &Vec::from_iter(operands.iter().map(|(name, _)| *name)))
    }

    fn side(syntax: &Syntax, scope: &Scope, names: &[Name]) -> Result<Node, Mistake> {
        let side = scope.resolve(syntax, scope.ty)?;
        let operands = Vec::from_iter(side.descendants().into_iter().filter(|it| matches!(it.term, Term::Operand(..))));
        if let Some(absent) =
            operands.iter().find(|it| matches!(it.term, Term::Operand(name) if !names.contains(&name)))
        {
            return Err(Mistake::new(absent.span.clone(), "the function has no such operand"));
        }
        // `-1` is all ones, but `2^256` would be a baffling zero.
        if operands.is_empty() && !matches!(&syntax.kind, SyntaxKind::Call { name, .. } if name == "neg") {
            side.exact_value(side.ty)
                .map_err(|it| it.with_help("arithmetic wraps here, so `a + b >= a` says that a sum fits".to_owned()))?;
        }
        Ok(side)
    }

    fn resolve(syntax: &Syntax, scope: &Scope, names: &[Name]) -> Result<Self, Mistake> {
        use Ordering::{Equal, Greater, Less};
        let node = |syntax| Self::side(syntax, scope, names);
        let SyntaxKind::Call { name, arguments, .. } = &syntax.kind else {
            return Ok(Self::NonZero(node(syntax)?.into()));
        };
        let each = || arguments.iter().map(|it| Self::resolve(it, scope, names)).collect::<Result<_, _>>();
        let compare = |ways, left, right| Ok(Self::Compare(ways, [node(left)?, node(right)?].into()));
        match (name.as_str(), arguments.as_slice()) {
            ("land", _) => each().map(Self::All),
            ("lor", _) => each().map(Self::Any),
            ("lnot", [operand]) => Ok(Self::Not(Self::resolve(operand, scope, names)?.into())),
            ("eq", [left, right]) => compare(&[Equal], left, right),
            ("ne", [left, right]) => Ok(Self::Not(compare(&[Equal], left, right)?.into())),
            ("lt", [left, right]) => compare(&[Less], left, right),
            ("le", [left, right]) => compare(&[Less, Equal], left, right),
            ("gt", [left, right]) => compare(&[Greater], left, right),
            ("ge", [left, right]) => compare(&[Greater, Equal], left, right),
            _ => Ok(Self::NonZero(node(syntax)?.into())),
        }
    }

    /// The constants that it compares something with. A function is most often wrong at its very bound.
    fn constants(&self) -> Vec<Value> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::constants).collect(),
            Self::Not(part) => part.constants(),
            Self::Compare(_, sides) => sides.iter().filter_map(constant).collect(),
            Self::NonZero(_) => Vec::new(),
        }
    }

    pub fn bounds(&self) -> Vec<IBig> {
        self.constants().iter().filter(|it| !it.ty.is_float()).map(Value::number).collect()
    }

    pub fn float_bounds(&self) -> Vec<f64> {
        let floats = self.constants().into_iter().filter(|it| it.ty.is_float());
        floats.map(|it| float::widen(it.ty, it.word())).filter(|it| it.is_finite()).collect()
    }

    /// A number that the operand is plainly kept below, as by `a < 1000 && b <= 99`.
    pub fn ceiling(&self, name: Name) -> Option<IBig> {
        match self {
            Self::All(parts) => parts.iter().filter_map(|part| part.ceiling(name)).min(),
            Self::Compare(ways, sides) if *ways != [Ordering::Equal] => {
                let below = |operand: &Node, limit, barred| {
                    let is_ours = matches!(operand.term, Term::Operand(it) if it == name);
                    let limit =
                        constant(limit).filter(|it| is_ours && !it.ty.is_float() && !ways.contains(&barred))?.number();
                    Some(limit + u8::from(ways.contains(&Ordering::Equal)))
                };
                below(&sides[0], &sides[1], Ordering::Greater).or_else(|| below(&sides[1], &sides[0], Ordering::Less))
            }
            _ => None,
        }
    }

    /// False for the rows on which it is false or undefined.
    pub fn holds(&self, operands: &Batch) -> impl Iterator<Item = bool> + use<> {
        self.truths(operands).into_iter().map(|truth| truth == Truth::True)
    }

    fn truths(&self, operands: &Batch) -> Vec<Truth> {
        let joined = |parts: &[Self], join: fn(Truth, Truth) -> Truth| {
            let each = parts.iter().map(|part| part.truths(operands));
            each.reduce(|left, right| left.into_iter().zip(right).map(|(left, right)| join(left, right)).collect())
        };
        let rows = 0..operands.rows();
        match self {
            Self::All(parts) => joined(parts, Truth::min).unwrap_or_default(),
            Self::Any(parts) => joined(parts, Truth::max).unwrap_or_default(),
            Self::Not(part) => part.truths(operands).into_iter().map(Truth::negated).collect(),
            Self::NonZero(node) => {
                let side = node.evaluate(operands, false);
                let is_zero = |row| match node.ty.is_float() {
                    true => float::widen(node.ty, side.numbers.small()[row] as u64) == 0.0,
                    false => side.numbers.get(row).is_zero(),
                };
                rows.map(|row| Truth::of(!is_zero(row), side.fates[row].is_defined())).collect()
            }
            Self::Compare(ways, sides) => {
                let [left, right] = [&sides[0], &sides[1]].map(|side| side.evaluate(operands, false));
                let truth = |row: usize| {
                    let order = order([(sides[0].ty, &left.numbers), (sides[1].ty, &right.numbers)], row);
                    let is_defined = left.fates[row].is_defined() && right.fates[row].is_defined();
                    Truth::of(order.is_some_and(|order| ways.contains(&order)), is_defined)
                };
                rows.map(truth).collect()
            }
        }
    }
}

fn constant(node: &Node) -> Option<Value> {
    let has_operands = node.descendants().iter().any(|it| matches!(it.term, Term::Operand(_)));
    Some((!has_operands).then(|| node.answer(&Tuple::new(), false))?.ok()?.value)
}

/// Kleene's logic, in which `b == 0 || a / b > 1` is true at zero, as in C.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Undefined,
    True,
}

impl Truth {
    fn of(holds: bool, is_defined: bool) -> Self {
        match (is_defined, holds) {
            (false, _) => Self::Undefined,
            (true, false) => Self::False,
            (true, true) => Self::True,
        }
    }

    fn negated(self) -> Self {
        Self::of(self == Self::False, self != Self::Undefined)
    }
}

fn order(sides: [(Type, &Numbers); 2], row: usize) -> Option<Ordering> {
    if sides.iter().any(|(ty, _)| ty.is_float()) {
        let real = |(ty, numbers): (Type, &Numbers)| match numbers.small()[row] {
            bits if ty.is_float() => float::widen(ty, bits as u64),
            integer => integer as f64,
        };
        return real(sides[0]).partial_cmp(&real(sides[1]));
    }
    Some(match (sides[0].1, sides[1].1) {
        (Numbers::Small(left), Numbers::Small(right)) => left[row].cmp(&right[row]),
        (left, right) => left.get(row).cmp(&right.get(row)),
    })
}

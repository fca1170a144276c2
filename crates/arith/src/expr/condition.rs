//! `--where`: which operands a function is meant for. Only the host evaluates this.
//!
//! Its integers are exact, so `a + b <= 0xffffffff` says that a sum fits in a `uint`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use clarith_text::SourceError;

use super::parser::{self, Syntax, SyntaxKind};
use super::{Node, Scope, Term};
use crate::number::{BitTest, UnsignedAbs};
use crate::ops::Numbers;
use crate::{Batch, IBig, Name, Type, Value, float};

#[derive(Clone, Debug)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Compare(Box<Comparison>),
}

/// Holds if the two sides compare in one of these ways.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub ways: Vec<Ordering>,
    pub sides: [Node; 2],
}

struct Reader<'a> {
    scope: Scope,
    modulus: Option<&'a IBig>,
}

impl Reader<'_> {
    /// `wanted` is the type of a literal here.
    fn side(&self, syntax: &Syntax, wanted: Type) -> Result<Node, SourceError> {
        let Self { scope, modulus } = self;
        let side = if scope.promotes() { scope.promoted_value(syntax)? } else { scope.resolve(syntax, wanted)? };
        let side = side.rewritten(&|node| match (&node.term, modulus) {
            (Term::Operand(Name::M), &Some(it)) => {
                Some(Node::constant(Value::new(node.ty, it.clone()), node.span.clone()))
            }
            _ => None,
        });
        let is_absent = |it: &&Node| matches!(it.term, Term::Operand(name) if !scope.operand_types.contains_key(&name));
        match side.descendants().into_iter().find(is_absent) {
            Some(absent) => Err(SourceError::new(absent.span.clone(), "the function has no such operand")),
            None => Ok(side),
        }
    }

    fn comparison(&self, ways: &[Ordering], left: &Syntax, right: &Syntax) -> Result<Condition, SourceError> {
        let left = self.side(left, self.scope.number_type())?;
        let right = self.side(right, if left.ty.is_float() { left.ty } else { self.scope.number_type() })?;
        if ways == [Equal] {
            check_in_range(&left, &right).and(check_in_range(&right, &left))?;
        }
        Ok(Condition::Compare(Comparison { ways: ways.into(), sides: [left, right] }.into()))
    }

    fn condition(&self, syntax: &Syntax) -> Result<Condition, SourceError> {
        let not = |condition: Condition| Condition::Not(condition.into());
        let is_nonzero = || {
            let side = self.side(syntax, self.scope.number_type())?;
            let zero = Node::constant(Value::new(side.ty, 0), 0..0);
            Ok(not(Condition::Compare(Comparison { ways: vec![Equal], sides: [side, zero] }.into())))
        };
        let SyntaxKind::Call { name, arguments, .. } = &syntax.kind else {
            return is_nonzero();
        };
        let each = || arguments.iter().map(|it| self.condition(it)).collect::<Result<_, _>>();
        match (name.as_str(), arguments.as_slice()) {
            ("land", _) => each().map(Condition::All),
            ("lor", _) => each().map(Condition::Any),
            ("lnot", [operand]) => self.condition(operand).map(not),
            ("eq", [left, right]) => self.comparison(&[Equal], left, right),
            ("ne", [left, right]) => self.comparison(&[Equal], left, right).map(not),
            ("lt", [left, right]) => self.comparison(&[Less], left, right),
            ("le", [left, right]) => self.comparison(&[Less, Equal], left, right),
            ("gt", [left, right]) => self.comparison(&[Greater], left, right),
            ("ge", [left, right]) => self.comparison(&[Greater, Equal], left, right),
            _ => is_nonzero(),
        }
    }
}

/// In C, `a != -1` leaves out all ones of an unsigned `a`. Here it would leave out nothing, unnoticed.
fn check_in_range(operand: &Node, other: &Node) -> Result<(), SourceError> {
    let is_integer = matches!(operand.term, Term::Operand(_)) && !operand.ty.is_float();
    let Some(number) = other.constant_value().filter(|it| is_integer && !it.ty.is_float()).map(|it| it.number()) else {
        return Ok(());
    };
    let cut = Value::new(operand.ty, number.clone());
    if cut.number() == number || (&number).unsigned_abs().bit_len() > operand.ty.bits() {
        return Ok(());
    }
    let why = format!("no {} is equal to this, since nothing wraps in a condition", operand.ty);
    Err(SourceError::new(other.span.clone(), why).with_help(format!("the same bits are {}", cut.literal())))
}

impl Condition {
    /// It may name only these `operands`, and `m` if there is a fixed `modulus`.
    pub fn parse(text: &str, ty: Type, operands: &[(Name, Type)], modulus: Option<&IBig>) -> Result<Self, SourceError> {
        let operand_types = operands.iter().copied().collect();
        let scope = Scope { operand_types, is_exact: !ty.is_float(), ..Scope::with_operands(ty) };
        Reader { scope, modulus }.condition(&parser::parse(text)?)
    }

    pub fn comparisons(&self) -> Vec<&Comparison> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::comparisons).collect(),
            Self::Not(part) => part.comparisons(),
            Self::Compare(comparison) => vec![comparison],
        }
    }

    pub fn reads(&self, name: Name) -> bool {
        self.comparisons().iter().flat_map(|it| &it.sides).any(|side| side.reads(name))
    }

    /// The constants that it compares something with. A function is most often wrong at its very bound.
    pub fn constants(&self) -> Vec<Value> {
        let written = self.comparisons().into_iter().flat_map(|it| &it.sides).filter(|side| !side.span.is_empty());
        written.filter_map(Node::constant_value).collect()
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
            Self::Compare(comparison) if comparison.ways != [Equal] => {
                let Comparison { ways, sides } = &**comparison;
                let below = |operand: &Node, limit: &Node, barred| {
                    let is_ours = matches!(operand.term, Term::Operand(it) if it == name);
                    let limit =
                        limit.constant_value().filter(|it| is_ours && !it.ty.is_float() && !ways.contains(&barred));
                    Some(limit?.number() + u8::from(ways.contains(&Equal)))
                };
                below(&sides[0], &sides[1], Greater).or_else(|| below(&sides[1], &sides[0], Less))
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
        match self {
            Self::All(parts) => joined(parts, Truth::min).unwrap_or_default(),
            Self::Any(parts) => joined(parts, Truth::max).unwrap_or_default(),
            Self::Not(part) => part.truths(operands).into_iter().map(Truth::negated).collect(),
            Self::Compare(comparison) => comparison.truths(operands),
        }
    }
}

impl Comparison {
    pub fn holds(&self, operands: &Batch) -> impl Iterator<Item = bool> + use<> {
        self.truths(operands).into_iter().map(|truth| truth == Truth::True)
    }

    fn truths(&self, operands: &Batch) -> Vec<Truth> {
        let Self { ways, sides } = self;
        let [left, right] = sides.each_ref().map(|side| side.evaluate(operands, false));
        let truth = |row: usize| {
            let order = order([(sides[0].ty, &left.numbers), (sides[1].ty, &right.numbers)], row);
            let is_defined = left.statuses[row].is_defined() && right.statuses[row].is_defined();
            Truth::of(order.is_some_and(|order| ways.contains(&order)), is_defined)
        };
        (0..operands.rows()).map(truth).collect()
    }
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
        let real = |(ty, numbers): (Type, &Numbers)| match ty.is_float() {
            true => float::widen(ty, numbers.small()[row] as u64),
            false => numbers.get(row).to_f64().value(),
        };
        return real(sides[0]).partial_cmp(&real(sides[1]));
    }
    Some(match (sides[0].1, sides[1].1) {
        (Numbers::Small(left), Numbers::Small(right)) => left[row].cmp(&right[row]),
        (left, right) => left.get(row).cmp(&right.get(row)),
    })
}

//! The condition of `--where`, which says what operands a function is meant for. Only the host evaluates it.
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

struct ConditionParser<'a> {
    scope: Scope,
    modulus: Option<&'a IBig>,
}

impl ConditionParser<'_> {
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
        let is_absent = |it: &&Node| matches!(it.term, Term::Operand(name) if !scope.types.contains_key(&name));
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
    /// The text may name only these `operands`, and `m` if there is a fixed `modulus`.
    pub fn parse(text: &str, ty: Type, operands: &[(Name, Type)], modulus: Option<&IBig>) -> Result<Self, SourceError> {
        let types = operands.iter().copied().collect();
        let scope = Scope { types, is_exact: !ty.is_float(), ..Scope::with_operands(ty) };
        ConditionParser { scope, modulus }.condition(&parser::parse(text)?)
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

    /// The constants that the condition compares with. A function is most often wrong exactly at such a bound.
    pub fn constants(&self) -> Vec<Value> {
        let written = self.comparisons().into_iter().flat_map(|it| &it.sides).filter(|side| !side.span.is_empty());
        written.filter_map(Node::constant_value).collect()
    }

    pub(crate) fn bounds(&self) -> Vec<IBig> {
        self.constants().iter().filter(|it| !it.ty.is_float()).map(Value::number).collect()
    }

    pub(crate) fn float_bounds(&self) -> Vec<f64> {
        let floats = self.constants().into_iter().filter(|it| it.ty.is_float());
        floats.map(|it| float::widen(it.ty, it.word())).filter(|it| it.is_finite()).collect()
    }

    /// An exclusive upper bound on the operand, if the condition states one directly, as `a < 1000 && b <= 99` does.
    pub(crate) fn ceiling(&self, name: Name) -> Option<IBig> {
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

    /// Whether the condition is true in each row. Where it is undefined, it does not hold.
    pub fn holds(&self, operands: &Batch) -> impl Iterator<Item = bool> + use<> {
        self.evaluate(operands).into_iter().map(|outcome| outcome == Ternary::True)
    }

    fn evaluate(&self, operands: &Batch) -> Vec<Ternary> {
        let joined = |parts: &[Self], join: fn(Ternary, Ternary) -> Ternary| {
            let each = parts.iter().map(|part| part.evaluate(operands));
            each.reduce(|left, right| left.into_iter().zip(right).map(|(left, right)| join(left, right)).collect())
        };
        match self {
            Self::All(parts) => joined(parts, Ternary::min).unwrap_or_default(),
            Self::Any(parts) => joined(parts, Ternary::max).unwrap_or_default(),
            Self::Not(part) => part.evaluate(operands).into_iter().map(Ternary::negated).collect(),
            Self::Compare(comparison) => comparison.evaluate(operands),
        }
    }
}

impl Comparison {
    pub fn holds(&self, operands: &Batch) -> impl Iterator<Item = bool> + use<> {
        self.evaluate(operands).into_iter().map(|outcome| outcome == Ternary::True)
    }

    /// How the first side compares with the second in each row. `None` is for a NaN.
    pub(crate) fn orders(sides: &[Node; 2], operands: &Batch) -> Vec<Option<Ordering>> {
        let [left, right] = sides.each_ref().map(|side| side.evaluate(operands, false).numbers);
        (0..operands.rows()).map(|row| order([(sides[0].ty, &left), (sides[1].ty, &right)], row)).collect()
    }

    fn evaluate(&self, operands: &Batch) -> Vec<Ternary> {
        let Self { ways, sides } = self;
        let [left, right] = sides.each_ref().map(|side| side.evaluate(operands, false));
        let outcome = |row: usize| {
            let order = order([(sides[0].ty, &left.numbers), (sides[1].ty, &right.numbers)], row);
            let is_defined = left.statuses[row].is_defined() && right.statuses[row].is_defined();
            Ternary::of(order.is_some_and(|order| ways.contains(&order)), is_defined)
        };
        (0..operands.rows()).map(outcome).collect()
    }
}

/// Kleene's logic, in which `b == 0 || a / b > 1` is true at zero, as in C.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ternary {
    False,
    Undefined,
    True,
}

impl Ternary {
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

//! The real value of a user's formula, in which no step rounds.
//!
//! A formula may cancel any number of bits. So it is worked out once plainly and once with each
//! inexact step nudged, and the precision is raised until the two agree (Vignes's CESTAC, in brief).

use clarith_text::Mistake;

use super::elementary::{self, LOST_BITS, MAX_ARGUMENT_SIZE, MAX_PRECISION};
use super::format::two_to;
use super::function::{Estimate, Kind, MAX_OPERANDS, Truth};
use super::{Format, Function, Operands, Real};
use crate::expr::{Node, Term};
use crate::number::BitTest;
use crate::ops::{Aim, Operation};
use crate::{IBig, Type, literal};

const FIRST_PRECISION: usize = 192;

/// The two workings must agree to so many bits below the result's last place.
const SPARE_BITS: i64 = 24;

#[derive(Clone, Debug)]
pub(super) enum Expression {
    /// One of the operands, by its position.
    Leaf(usize),
    Literal(Literal),
    Apply(Operation, Vec<Expression>),
    Choice(Box<[Expression; 3]>),
}

/// A number as it was written, and not as a float holds it.
#[derive(Clone, Debug)]
pub(super) enum Literal {
    Plain(f64),
    Ratio { numerator: IBig, denominator: IBig, nearest: f64 },
    Pi { sign: i32 },
}

impl Literal {
    fn new(text: &str, value: f64) -> Self {
        let (text, sign) = (text.trim_matches(|it: char| !it.is_alphanumeric() && it != '.'), value.signum() as i32);
        match literal::ratio(text).filter(|(numerator, _)| !numerator.is_zero()) {
            Some((numerator, denominator)) => {
                let numerator = numerator * sign;
                let nearest = (Real::whole(numerator.clone(), 64) / Real::whole(denominator.clone(), 64)).to_f64();
                Self::Ratio { numerator, denominator, nearest }
            }
            None if literal::is_pi(text) => Self::Pi { sign },
            None => Self::Plain(value),
        }
    }

    fn truth(&self, precision: usize) -> Truth {
        match self {
            Self::Plain(value) => Truth::of(*value, precision),
            Self::Ratio { numerator, denominator, .. } => {
                Truth::Real(Real::whole(numerator.clone(), precision) / Real::whole(denominator.clone(), precision))
            }
            Self::Pi { sign } => Truth::Real(elementary::pi(precision) * *sign),
        }
    }
}

impl Expression {
    /// Adds to `leaves` the parts that need no reals: operands, and what is worked out from them exactly.
    pub fn new(node: &Node, text: &str, leaves: &mut Vec<Node>) -> Result<Self, Mistake> {
        let mut part = |node| Self::new(node, text, leaves);
        match &node.term {
            Term::Constant(value) => {
                let value = super::function::value_of(value.ty, value.word());
                Ok(Self::Literal(if node.ty.is_float() {
                    Literal::new(&text[node.span.clone()], value)
                } else {
                    Literal::Plain(value)
                }))
            }
            Term::Choice(parts) => Ok(Self::Choice([part(&parts[0])?, part(&parts[1])?, part(&parts[2])?].into())),
            Term::Apply(operation, nodes) if operation.function().is_some_and(|it| it.exact.is_some()) => {
                Ok(Self::Apply(*operation, nodes.iter().map(part).collect::<Result<_, _>>()?))
            }
            _ => Self::leaf(node, leaves),
        }
    }

    fn leaf(node: &Node, leaves: &mut Vec<Node>) -> Result<Self, Mistake> {
        let mistake = |message: &str| Err(Mistake::new(node.span.clone(), message));
        let approximates = |node: &&Node| {
            let function = node.operation().and_then(|it| it.function());
            function.is_some_and(|it| matches!(it.kind, Kind::Approximation(_)))
        };
        if node.descendants().iter().any(approximates) {
            return mistake(
                "this works on a float's bits or on integers, and under --ulps its operand is a real number",
            );
        }
        let is_same =
            |known: &Node| matches!((&known.term, &node.term), (Term::Operand(it), Term::Operand(name)) if it == name);
        let position = leaves.iter().position(is_same).unwrap_or(leaves.len());
        if position == MAX_OPERANDS {
            return mistake("under --ulps a formula has at most eight operands, and this counts as another");
        }
        leaves.extend((position == leaves.len()).then(|| node.clone()));
        Ok(Self::Leaf(position))
    }

    pub fn estimate(&self, operands: &Operands) -> Estimate {
        let mut plain = Quick { operands, nudges: Nudges::new(0), has_left_range: false };
        let value = plain.value_of(self);
        let mut doubt = if plain.has_left_range { f64::INFINITY } else { Format::DOUBLE.ulp(2.0 * value) };
        for direction in [1, -1] {
            let nudged = Quick { nudges: Nudges::new(direction), ..plain }.value_of(self);
            doubt += match (nudged - value).abs() {
                _ if nudged == value || (nudged.is_nan() && value.is_nan()) => 0.0,
                gap if gap.is_nan() => f64::INFINITY,
                gap => 4.0 * gap,
            };
        }
        Estimate::Near { value, doubt }
    }

    /// `None` if it cannot be pinned down, as at a jump.
    pub fn truth(&self, operands: &Operands) -> Option<Truth> {
        let format = Format::of(operands.result);
        let precisions = std::iter::successors(Some(FIRST_PRECISION), |it| Some(2 * it));
        for precision in precisions.take_while(|&it| it <= MAX_PRECISION) {
            let at = |direction| Slow { operands, precision, nudges: Nudges::new(direction) }.value_of(self);
            let plain = at(0)?;
            let is_settled = match (&plain, at(1)?) {
                (Truth::Real(plain), Truth::Real(nudged)) => {
                    // Past the greatest number, an ulp stays as it is, and only the size matters.
                    let last_place = i64::from(format.last_place(plain.size())).max(plain.size() - 64);
                    (plain - nudged).size() < last_place - SPARE_BITS
                }
                (Truth::Special(plain), Truth::Special(nudged)) => format.nearest(*plain) == format.nearest(nudged),
                _ => false,
            };
            if is_settled {
                return Some(plain);
            }
        }
        None
    }
}

/// Small factors that differ from step to step, so that two nudges do not cancel.
#[derive(Clone, Copy)]
struct Nudges {
    direction: i32,
    steps: usize,
}

impl Nudges {
    fn new(direction: i32) -> Self {
        Self { direction, steps: 0 }
    }

    fn next(&mut self) -> i32 {
        const FACTORS: [i32; 7] = [2, -3, 5, -7, 11, -13, 17];
        self.steps += 1;
        self.direction * FACTORS[(self.steps - 1) % FACTORS.len()]
    }
}

fn step_of(operation: Operation, like: &Operands) -> (&'static Function, Operands) {
    let function = operation.function().expect("only functions of floats are steps");
    (function, Operands::none(Type::Double, operation.result_type(), false, like.liberties))
}

struct Quick<'a> {
    operands: &'a Operands,
    nudges: Nudges,
    /// Some step overflowed or underflowed a `double`.
    has_left_range: bool,
}

impl Quick<'_> {
    fn nudged(&mut self, value: f64, ulps: f64) -> f64 {
        value * (1.0 + f64::from(self.nudges.next()) * ulps.max(1.0) * two_to(-52))
    }

    fn value_of(&mut self, expression: &Expression) -> f64 {
        match expression {
            Expression::Leaf(position) => self.operands[*position],
            Expression::Literal(Literal::Plain(value)) => *value,
            Expression::Literal(Literal::Ratio { nearest, .. }) if nearest.to_bits().trailing_zeros() > 28 => *nearest,
            Expression::Literal(Literal::Ratio { nearest, .. }) => self.nudged(*nearest, 1.0),
            Expression::Literal(Literal::Pi { sign }) => self.nudged(f64::from(*sign) * std::f64::consts::PI, 1.0),
            Expression::Choice(parts) => {
                let side = if self.value_of(&parts[0]) == 0.0 { &parts[2] } else { &parts[1] };
                self.value_of(side)
            }
            Expression::Apply(operation, parts) => {
                let (function, step) = step_of(*operation, self.operands);
                let step = step.with_values(parts.iter().map(|part| self.value_of(part)));
                match (function.estimate(&step), &function.kind) {
                    (Estimate::Near { value, .. }, Kind::Approximation(approximation)) => {
                        let is_exact_zero = value == 0.0 && operation.aim == Aim::Sum;
                        self.has_left_range |= step.are_finite() && !value.is_normal() && !is_exact_zero;
                        self.nudged(value, approximation.doubt)
                    }
                    (estimate, _) => estimate.value(),
                }
            }
        }
    }
}

struct Slow<'a> {
    operands: &'a Operands,
    precision: usize,
    nudges: Nudges,
}

impl Slow<'_> {
    fn value_of(&mut self, expression: &Expression) -> Option<Truth> {
        let truth = match expression {
            Expression::Leaf(position) => return Some(Truth::of(self.operands[*position], self.precision)),
            Expression::Literal(literal) => literal.truth(self.precision),
            Expression::Choice(parts) => {
                let is_false = matches!(self.value_of(&parts[0])?, Truth::Real(it) if it.is_zero());
                return self.value_of(if is_false { &parts[2] } else { &parts[1] });
            }
            Expression::Apply(operation, parts) => self.apply(*operation, parts)?,
        };
        Some(match (truth, self.nudges.next()) {
            (Truth::Real(real), nudge) if !real.is_exact() => {
                Truth::Real((&real * nudge).scaled(LOST_BITS as i64 - self.precision as i64) + real)
            }
            (truth, _) => truth,
        })
    }

    fn apply(&mut self, operation: Operation, parts: &[Expression]) -> Option<Truth> {
        let (function, step) = step_of(operation, self.operands);
        let (mut reals, mut stand_ins) = (Vec::new(), Vec::new());
        for part in parts {
            match self.value_of(part)? {
                Truth::Real(real) if is_beyond_reach(&real, operation) => return None,
                Truth::Real(real) => {
                    stand_ins.push(self.stand_in(part, &real));
                    reals.push(real);
                }
                Truth::Special(value) => stand_ins.push(value),
            }
        }
        let step = step.with_values(stand_ins);
        let quick = || function.estimate(&step).value();
        if !function.takes_as_reals(&step) {
            return Some(Truth::of(quick(), self.precision));
        }
        let pole = || Truth::Special(Some(quick()).filter(|it| it.is_infinite()).unwrap_or(f64::NAN));
        Some(function.exact.as_ref()?(&reals).map_or_else(pole, Truth::Real))
    }

    /// A `double` of the same kind: zero only if it is, and then with the sign that IEEE gives it.
    fn stand_in(&self, part: &Expression, real: &Real) -> f64 {
        if real.is_zero() {
            let mut quick = Quick { operands: self.operands, nudges: Nudges::new(0), has_left_range: false };
            return 0.0_f64.copysign(quick.value_of(part));
        }
        real.to_f64().abs().clamp(two_to(-1074), f64::MAX).copysign(real.to_f64())
    }
}

/// An angle that cannot be reduced, or an exponential that was cut off.
fn is_beyond_reach(argument: &Real, operation: Operation) -> bool {
    let is_angle = matches!(operation.aim, Aim::Angle | Aim::HalfTurns);
    let is_cut_off = argument.leading().bit_len() as i64 > MAX_ARGUMENT_SIZE + 1;
    !argument.is_zero() && (is_cut_off || (is_angle && argument.size() > MAX_ARGUMENT_SIZE))
}

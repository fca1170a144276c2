//! Evaluates a formula in [`Real`]s, to as much precision as its result needs.
//!
//! A formula may cancel any number of bits, so no fixed precision is enough. It is therefore evaluated once plainly,
//! and again with a small perturbation added to each inexact step. The precision is doubled until the two results
//! agree. This is a short form of Vignes's CESTAC method.
//!
//! Agreement proves nothing next to a discontinuity, such as that of `floor` or a comparison. There the formula is
//! perturbed in both directions. If thousands of bits cannot tell the side, one attempt takes results that
//! look exact to be exact.

use super::{Expression, on_integers, step_of};
use crate::float::{
    Approximation, ExactFn, Format, LOST_BITS, MAX_ARGUMENT_SIZE, MAX_PRECISION, Operands, Real, ResultRule, Rounding,
    TrueValue, two_to,
};
use crate::number::BitTest;
use crate::ops::{Operation, Strategy};
use crate::ulp::Bound;

const FIRST_PRECISION: usize = 192;

/// The plain and the perturbed result must agree to so many bits below the last place of the result's format.
const SPARE_BITS: i64 = 24;

/// The relative sizes of the perturbations. They differ from step to step, so that they do not cancel each other.
const PERTURBATIONS: [i32; 7] = [257, -409, 619, -827, 1063, -1289, 1511];

impl Expression {
    /// `None` if no precision decides the value as well as the `bound` needs.
    pub fn true_value(&self, operands: &Operands, bound: Bound) -> Option<TrueValue> {
        let format = Format::of(operands.result);
        let precisions = std::iter::successors(Some(FIRST_PRECISION), |it| Some(2 * it));
        let attempts = precisions.take_while(|&it| it < MAX_PRECISION).map(|precision| (precision, false));
        // The highest precision is slow, and no help to the many results that are exact. It is needed where products of
        // doubles from both ends of their range cancel.
        for (precision, assumes_exact) in attempts.chain([(MAX_PRECISION / 2, true), (MAX_PRECISION, false)]) {
            let start = Evaluation {
                operands,
                precision,
                assumes_exact,
                direction: 0,
                steps: 0,
                has_cancelled: false,
                discontinuity: Discontinuity::None,
            };
            let mut evaluation = start;
            let plain = evaluation.value_of(self)?;
            let directions: &[i32] = match evaluation.discontinuity {
                Discontinuity::None => &[1],
                Discontinuity::Possible => &[1, -1],
                Discontinuity::Unresolved => continue,
            };
            let agrees = |&direction: &i32| {
                let mut evaluation = Evaluation { direction, ..start };
                let perturbed =
                    evaluation.value_of(self).filter(|_| evaluation.discontinuity != Discontinuity::Unresolved);
                perturbed.is_some_and(|perturbed| agree(&plain, &perturbed, format, bound))
            };
            if directions.iter().all(agrees) {
                return Some(plain);
            }
        }
        None
    }

    /// Whether a perturbed value is in the range of this step: `tanh(1e30)` is below 1, however little.
    fn can_be(&self, value: &Real) -> bool {
        let Self::Apply(operation, _) = self else {
            return true;
        };
        !operation.function().is_some_and(|it| it.stays_below_one) || value.abs() < 1
    }
}

fn agree(plain: &TrueValue, perturbed: &TrueValue, format: Format, bound: Bound) -> bool {
    match (plain, perturbed) {
        (TrueValue::Real(plain), TrueValue::Real(perturbed)) => {
            let gap = plain - perturbed;
            // Far past the format's range there is no last place, so a relative agreement is enough.
            if plain.clamped_ilog2() > i64::from(format.greatest_exponent()) + 2 {
                return gap.is_zero() || gap.ilog2() < plain.ilog2() - SPARE_BITS;
            }
            // An absolute tolerance makes the digits of a far smaller result needless.
            let coarse = match bound {
                Bound::Close { absolute, .. } if absolute > 0.0 => absolute.log2() as i64,
                _ => i64::MIN,
            };
            let last_place = coarse.max(format.last_place(plain.clamped_ilog2()).into());
            let rounded = |end: Real| format.value(end.to_bits(format, Rounding::NearestEven));
            gap.clamped_ilog2() < last_place - SPARE_BITS
                && (bound != Bound::Nearest || rounded(plain - &gap) == rounded(plain + &gap))
        }
        (TrueValue::Special(plain), TrueValue::Special(perturbed)) => {
            format.nearest(*plain) == format.nearest(*perturbed)
        }
        _ => false,
    }
}

/// How near an evaluation came to a point where the formula jumps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Discontinuity {
    None,
    /// Something like `floor` took an inexact operand.
    Possible,
    /// This precision cannot tell on which side of the jump the operand is.
    Unresolved,
}

#[derive(Clone, Copy)]
struct Evaluation<'a> {
    operands: &'a Operands,
    precision: usize,
    /// See [`as_exact`].
    assumes_exact: bool,
    /// The sign of the perturbations, or 0 for the plain evaluation.
    direction: i32,
    steps: usize,
    /// Some step has cancelled all the reliable bits of its operands.
    has_cancelled: bool,
    discontinuity: Discontinuity,
}

impl Evaluation<'_> {
    fn value_of(&mut self, expression: &Expression) -> Option<TrueValue> {
        let true_value = match expression {
            Expression::Leaf(position) => return Some(TrueValue::of(self.operands[*position], self.precision)),
            Expression::Literal(literal) => literal.true_value(self.precision),
            Expression::Choice(parts) => {
                let condition = self.value_of(&parts[0])?;
                if matches!(&condition, TrueValue::Real(it) if !it.is_exact()) {
                    self.note_possible_discontinuity();
                }
                let is_false = matches!(condition, TrueValue::Real(it) if it.is_zero());
                return self.value_of(if is_false { &parts[2] } else { &parts[1] });
            }
            Expression::OnIntegers(operation, parts) => {
                let number = |part| match self.value_of(part)? {
                    TrueValue::Real(real) => Some(real.to_f64()),
                    TrueValue::Special(_) => None,
                };
                TrueValue::of(
                    on_integers(*operation, &parts.iter().map(number).collect::<Option<Vec<_>>>()?)?,
                    self.precision,
                )
            }
            Expression::Apply(operation, parts) => self.apply(*operation, parts)?,
        };
        self.steps += 1;
        Some(match true_value {
            TrueValue::Real(real) if !real.is_exact() => {
                let perturbation = self.direction * PERTURBATIONS[self.steps % PERTURBATIONS.len()];
                let perturbation = (&real * perturbation).scaled(LOST_BITS as i64 - self.precision as i64);
                let perturbed = &real + &perturbation;
                TrueValue::Real(if expression.can_be(&perturbed) { perturbed } else { real - perturbation })
            }
            true_value => true_value,
        })
    }

    fn apply(&mut self, operation: Operation, parts: &[Expression]) -> Option<TrueValue> {
        let (function, step) = step_of(operation, self.operands);
        let (mut reals, mut doubles) = (Vec::new(), Vec::new());
        for part in parts {
            match self.value_of(part)? {
                TrueValue::Real(real) if is_too_large_an_angle(&real, operation) => return None,
                TrueValue::Real(real) => {
                    doubles.push(self.as_double(part, &real));
                    reals.push(real);
                }
                TrueValue::Special(value) => doubles.push(value),
            }
        }
        let step = step.with_values(doubles);
        let quick = || function.estimate(&step).value();
        if !function.takes_as_reals(&step) {
            return Some(TrueValue::of(quick(), self.precision));
        }
        let exact = function.exact.as_ref()?;
        if reals.iter().any(is_saturated) && !is_unaffected_by_saturation(exact, &reals) {
            return None;
        }
        let result = match exact(&reals) {
            // A series cannot tell that `log(1)` is exactly zero, and a pole may depend on that.
            Some(zero) if zero.is_zero() && reals.iter().all(Real::is_exact) => {
                Some(Real::from_integer(0, self.precision))
            }
            result if reals.iter().all(Real::is_exact) => result,
            Some(result) => Some(self.after_inexact_arguments(operation, &function.kind, &reals, result)),
            None => {
                // An inexact argument may be outside the domain only through its error.
                if reals.iter().any(is_near_short_number) {
                    self.discontinuity = Discontinuity::Unresolved;
                }
                None
            }
        };
        let pole = || TrueValue::Special(Some(quick()).filter(|it| it.is_infinite()).unwrap_or(f64::NAN));
        Some(result.map_or_else(pole, TrueValue::Real))
    }

    fn note_possible_discontinuity(&mut self) {
        self.discontinuity = self.discontinuity.max(if self.has_cancelled {
            Discontinuity::Unresolved
        } else {
            Discontinuity::Possible
        });
    }

    /// Records the cancellation or the discontinuity that a step on inexact `arguments` may have met, and returns the
    /// result to go on with.
    fn after_inexact_arguments(
        &mut self,
        operation: Operation,
        kind: &ResultRule,
        arguments: &[Real],
        result: Real,
    ) -> Real {
        let inexact = arguments.iter().filter(|it| !it.is_exact());
        let greatest = inexact.map(Real::clamped_ilog2).max().unwrap_or_default();
        let is_cancelled = !result.is_exact() && result.clamped_ilog2() < greatest - trusted_bits(self.precision);
        match (kind, operation.strategy, arguments) {
            (ResultRule::Prescribed(_), Strategy::Quotient, [dividend, divisor])
                if self.assumes_exact
                    && dividend
                        .checked_div(divisor)
                        .and_then(|it| as_exact(&it, arguments))
                        .is_some_and(|it| it.is_integer()) =>
            {
                return Real::from_integer(0, self.precision);
            }
            (ResultRule::Prescribed(_), _, [left, right])
                if !operation.result_type().is_float() && are_indistinguishable(left, right) =>
            {
                self.discontinuity = Discontinuity::Unresolved;
            }
            (ResultRule::Prescribed(_), ..) => {
                self.has_cancelled |= is_cancelled;
                self.note_possible_discontinuity();
            }
            (_, Strategy::Angle | Strategy::HalfTurns, _) if 2 * greatest > self.precision as i64 => {
                self.discontinuity = Discontinuity::Unresolved
            }
            (ResultRule::Approximation(Approximation { uncertainty: 0.0, .. }), strategy, _) if self.assumes_exact => {
                let near = if is_cancelled && strategy == Strategy::Sum {
                    Real::from_integer(0, self.precision)
                } else {
                    result.clone()
                };
                if let Some(exact) = as_exact(&near, arguments) {
                    return exact;
                }
                self.has_cancelled |= is_cancelled && strategy == Strategy::Sum;
            }
            (_, Strategy::Sum | Strategy::Angle | Strategy::HalfTurns, _) => self.has_cancelled |= is_cancelled,
            _ => {}
        }
        result
    }

    /// A `double` for deciding special cases. It is finite, and zero only if `real` is, with the sign that IEEE 754
    /// gives.
    fn as_double(&self, part: &Expression, real: &Real) -> f64 {
        if real.is_zero() {
            return 0.0_f64.copysign(part.estimate(self.operands).value());
        }
        real.to_f64().abs().clamp(two_to(-1074), f64::MAX).copysign(real.to_f64())
    }
}

fn trusted_bits(precision: usize) -> i64 {
    (precision * 3 / 4) as i64
}

fn are_indistinguishable(left: &Real, right: &Real) -> bool {
    let gap = left - right;
    gap.is_zero() || gap.ilog2() < left.ilog2() - trusted_bits(left.precision())
}

/// A number with half as many bits that cannot be told from this one, if there is any.
fn nearby_short_number(real: &Real) -> Option<Real> {
    let shift = real.ilog2() - real.precision() / 2;
    let short = Real::from_integer(real.clone().scaled(-&shift).to_integer(), real.precision()).scaled(shift);
    are_indistinguishable(real, &short).then_some(short)
}

fn is_near_short_number(real: &Real) -> bool {
    !real.is_exact() && nearby_short_number(real).is_some()
}

/// The short number that an inexact result is taken to equal.
///
/// `20 * 0.1` and `log(8) / log(2)` are integers, though their arguments have endless digits. But `1 + exp(-1e30)` and
/// `2 * tanh(1e30)` are only near to integers. These are told apart by an argument that is negligible beside the
/// result, or is itself near a short number.
fn as_exact(result: &Real, arguments: &[Real]) -> Option<Real> {
    let is_lost =
        |it: &Real| !it.is_zero() && it.clamped_ilog2() < result.clamped_ilog2() - (result.precision() / 2) as i64;
    nearby_short_number(result).filter(|_| !arguments.iter().any(|it| is_lost(it) || is_near_short_number(it)))
}

fn is_too_large_an_angle(argument: &Real, operation: Operation) -> bool {
    matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns) && argument.clamped_ilog2() > MAX_ARGUMENT_SIZE
}

/// Whether the number came from an exponential whose argument was clamped. It is then known only to be at least this
/// large, or at most this small.
fn is_saturated(real: &Real) -> bool {
    !real.is_zero() && real.ilog2().bit_len() as i64 > MAX_ARGUMENT_SIZE + 1
}

/// Whether the result would be the same if the one saturated argument were far more extreme. That holds for `exp(-x)`
/// and `1 + x`, but not for `log(x)`.
fn is_unaffected_by_saturation(function: &ExactFn, arguments: &[Real]) -> bool {
    let further = |it: &Real| if is_saturated(it) { it * it.abs() } else { it.clone() };
    let results = function(arguments).zip(function(&Vec::from_iter(arguments.iter().map(further))));
    let is_same = |(near, far): (Real, Real)| match is_saturated(&near) && is_saturated(&far) {
        true => near.is_negative() == far.is_negative() && near.clamped_ilog2() == far.clamped_ilog2(),
        false => are_indistinguishable(&near, &far),
    };
    arguments.iter().filter(|it| is_saturated(it)).count() == 1 && results.is_some_and(is_same)
}

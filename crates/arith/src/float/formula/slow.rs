//! A formula in reals.
//!
//! It may cancel any number of bits. So it is worked out once plainly and again with each inexact
//! step nudged, and the precision is raised until they agree (Vignes's CESTAC, in brief).

use super::{Expression, on_integers, step_of};
use crate::float::elementary::{LOST_BITS, MAX_ARGUMENT_SIZE, MAX_PRECISION};
use crate::float::function::{Approximation, ExactFn, FunctionKind, TrueValue};
use crate::float::{Format, Operands, Real, Rounding, two_to};
use crate::number::BitTest;
use crate::ops::{Operation, Strategy};

const FIRST_PRECISION: usize = 192;

/// The workings must agree to so many bits below the result's last place.
const SPARE_BITS: i64 = 24;

/// They differ from step to step, so that no few of them cancel.
const NUDGES: [i32; 7] = [257, -409, 619, -827, 1063, -1289, 1511];

impl Expression {
    /// `None` if it cannot be pinned down. With `must_round`, that includes its side of a tie.
    pub fn true_value(&self, operands: &Operands, must_round: bool) -> Option<TrueValue> {
        let format = Format::of(operands.result);
        let precisions = std::iter::successors(Some(FIRST_PRECISION), |it| Some(2 * it));
        let attempts = precisions.take_while(|&it| it <= MAX_PRECISION).map(|precision| (precision, false));
        for (precision, snaps) in attempts.chain([(MAX_PRECISION, true)]) {
            let start =
                Working { operands, precision, snaps, direction: 0, steps: 0, has_noise: false, jump: Jump::None };
            let mut working = start;
            let plain = working.value_of(self)?;
            let directions: &[i32] = match working.jump {
                Jump::None => &[1],
                Jump::Possible => &[1, -1],
                Jump::Reached => continue,
            };
            let agrees = |&direction: &i32| {
                let mut working = Working { direction, ..start };
                let nudged = working.value_of(self).filter(|_| working.jump != Jump::Reached);
                nudged.is_some_and(|nudged| agree(&plain, &nudged, format, must_round))
            };
            if directions.iter().all(agrees) {
                return Some(plain);
            }
        }
        None
    }

    /// `tanh(1e30)` is below 1, however little.
    fn can_be(&self, value: &Real) -> bool {
        let Self::Apply(operation, _) = self else {
            return true;
        };
        !operation.function().is_some_and(|it| it.stays_below_one) || value.abs() < 1
    }
}

fn agree(plain: &TrueValue, nudged: &TrueValue, format: Format, must_round: bool) -> bool {
    match (plain, nudged) {
        (TrueValue::Real(plain), TrueValue::Real(nudged)) => {
            let gap = plain - nudged;
            // Far past the greatest number, only the size matters.
            if plain.clamped_ilog2() > i64::from(format.greatest_exponent()) + 2 {
                return gap.is_zero() || gap.ilog2() < plain.ilog2() - SPARE_BITS;
            }
            let last_place = i64::from(format.last_place(plain.clamped_ilog2()));
            let rounded = |end: Real| format.value(end.to_bits(format, Rounding::NearestEven));
            gap.clamped_ilog2() < last_place - SPARE_BITS
                && (!must_round || rounded(plain - &gap) == rounded(plain + &gap))
        }
        (TrueValue::Special(plain), TrueValue::Special(nudged)) => format.nearest(*plain) == format.nearest(*nudged),
        _ => false,
    }
}

/// How near a working came to a place where the formula jumps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Jump {
    None,
    /// Something like `floor` took an inexact operand.
    Possible,
    /// This precision cannot tell on which side it is.
    Reached,
}

#[derive(Clone, Copy)]
struct Working<'a> {
    operands: &'a Operands,
    precision: usize,
    /// The last resort: see [`snapped`].
    snaps: bool,
    /// Of the nudges.
    direction: i32,
    steps: usize,
    /// Some step has cancelled all that was known of its operands.
    has_noise: bool,
    jump: Jump,
}

impl Working<'_> {
    fn value_of(&mut self, expression: &Expression) -> Option<TrueValue> {
        let true_value = match expression {
            Expression::Leaf(position) => return Some(TrueValue::of(self.operands[*position], self.precision)),
            Expression::Literal(literal) => literal.true_value(self.precision),
            Expression::Choice(parts) => {
                let condition = self.value_of(&parts[0])?;
                if matches!(&condition, TrueValue::Real(it) if !it.is_exact()) {
                    self.may_jump();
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
                let nudge = self.direction * NUDGES[self.steps % NUDGES.len()];
                let nudge = (&real * nudge).scaled(LOST_BITS as i64 - self.precision as i64);
                let nudged = &real + &nudge;
                TrueValue::Real(if expression.can_be(&nudged) { nudged } else { real - nudge })
            }
            true_value => true_value,
        })
    }

    fn apply(&mut self, operation: Operation, parts: &[Expression]) -> Option<TrueValue> {
        let (function, step) = step_of(operation, self.operands);
        let (mut reals, mut stand_ins) = (Vec::new(), Vec::new());
        for part in parts {
            match self.value_of(part)? {
                TrueValue::Real(real) if is_irreducible(&real, operation) => return None,
                TrueValue::Real(real) => {
                    stand_ins.push(self.stand_in(part, &real));
                    reals.push(real);
                }
                TrueValue::Special(value) => stand_ins.push(value),
            }
        }
        let step = step.with_values(stand_ins);
        let quick = || function.estimate(&step).value();
        if !function.takes_as_reals(&step) {
            return Some(TrueValue::of(quick(), self.precision));
        }
        let exact = function.exact.as_ref()?;
        if reals.iter().any(is_cut_off) && !has_reached_limit(exact, &reals) {
            return None;
        }
        let result = match exact(&reals) {
            // A series cannot tell that `log(1)` is exactly zero, and a pole may depend on that.
            Some(zero) if zero.is_zero() && reals.iter().all(Real::is_exact) => {
                Some(Real::from_integer(0, self.precision))
            }
            result if reals.iter().all(Real::is_exact) => result,
            Some(result) => Some(self.with_uncertainties(operation, &function.kind, &reals, result)),
            None => {
                // It may be only just outside the domain.
                if reals.iter().any(is_only_near) {
                    self.jump = Jump::Reached;
                }
                None
            }
        };
        let pole = || TrueValue::Special(Some(quick()).filter(|it| it.is_infinite()).unwrap_or(f64::NAN));
        Some(result.map_or_else(pole, TrueValue::Real))
    }

    fn may_jump(&mut self) {
        self.jump = self.jump.max(if self.has_noise { Jump::Reached } else { Jump::Possible });
    }

    /// Notes what inexact `arguments` leave open of a step's result.
    fn with_uncertainties(
        &mut self,
        operation: Operation,
        kind: &FunctionKind,
        arguments: &[Real],
        result: Real,
    ) -> Real {
        let inexact = arguments.iter().filter(|it| !it.is_exact());
        let greatest = inexact.map(Real::clamped_ilog2).max().unwrap_or_default();
        let is_noise = !result.is_exact() && result.clamped_ilog2() < greatest - trusted_bits(self.precision);
        match (kind, operation.strategy, arguments) {
            (FunctionKind::Prescribed(_), Strategy::Quotient, [dividend, divisor])
                if self.snaps
                    && dividend
                        .checked_div(divisor)
                        .and_then(|it| snapped(&it, arguments))
                        .is_some_and(|it| it.is_integer()) =>
            {
                return Real::from_integer(0, self.precision);
            }
            (FunctionKind::Prescribed(_), _, [left, right])
                if !operation.result_type().is_float() && are_alike(left, right) =>
            {
                self.jump = Jump::Reached;
            }
            (FunctionKind::Prescribed(_), ..) => {
                self.has_noise |= is_noise;
                self.may_jump();
            }
            (_, Strategy::Angle | Strategy::HalfTurns, _) if 2 * greatest > self.precision as i64 => {
                self.jump = Jump::Reached
            }
            (FunctionKind::Approximation(Approximation { uncertainty: 0.0, .. }), strategy, _) if self.snaps => {
                let near = if is_noise && strategy == Strategy::Sum {
                    Real::from_integer(0, self.precision)
                } else {
                    result.clone()
                };
                if let Some(even) = snapped(&near, arguments) {
                    return even;
                }
                self.has_noise |= is_noise && strategy == Strategy::Sum;
            }
            (_, Strategy::Sum | Strategy::Angle | Strategy::HalfTurns, _) => self.has_noise |= is_noise,
            _ => {}
        }
        result
    }

    /// A `double` of the same kind: zero only if it is, and then with the sign that IEEE gives it.
    fn stand_in(&self, part: &Expression, real: &Real) -> f64 {
        if real.is_zero() {
            return 0.0_f64.copysign(part.estimate(self.operands).value());
        }
        real.to_f64().abs().clamp(two_to(-1074), f64::MAX).copysign(real.to_f64())
    }
}

fn trusted_bits(precision: usize) -> i64 {
    (precision * 3 / 4) as i64
}

fn are_alike(left: &Real, right: &Real) -> bool {
    let gap = left - right;
    gap.is_zero() || gap.ilog2() < left.ilog2() - trusted_bits(left.precision())
}

/// The number of half as many bits that it is very near to, if there is one.
fn short_twin(real: &Real) -> Option<Real> {
    let shift = real.ilog2() - real.precision() / 2;
    let short = Real::from_integer(real.clone().scaled(-&shift).to_integer(), real.precision()).scaled(shift);
    are_alike(real, &short).then_some(short)
}

fn is_only_near(real: &Real) -> bool {
    !real.is_exact() && short_twin(real).is_some()
}

/// In `20 * 0.1` or `log(8) / log(2)`, arithmetic on endless numbers comes out even, and is taken to.
/// That does not hold of `1 + exp(-1e30)` or `2 * tanh(1e30)`, which are only near.
fn snapped(result: &Real, arguments: &[Real]) -> Option<Real> {
    let is_lost =
        |it: &Real| !it.is_zero() && it.clamped_ilog2() < result.clamped_ilog2() - (result.precision() / 2) as i64;
    short_twin(result).filter(|_| !arguments.iter().any(|it| is_lost(it) || is_only_near(it)))
}

fn is_irreducible(argument: &Real, operation: Operation) -> bool {
    matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns) && argument.clamped_ilog2() > MAX_ARGUMENT_SIZE
}

/// Of such an exponential it is known only that it is at least this large, or at most this small.
fn is_cut_off(real: &Real) -> bool {
    !real.is_zero() && real.ilog2().bit_len() as i64 > MAX_ARGUMENT_SIZE + 1
}

/// Whether the result would be the same, were the one argument that was cut off far more extreme.
/// That holds of `exp(-x)` and `1 + x`, and not of `log(x)`.
fn has_reached_limit(function: &ExactFn, arguments: &[Real]) -> bool {
    let further = |it: &Real| if is_cut_off(it) { it * it.abs() } else { it.clone() };
    let results = function(arguments).zip(function(&Vec::from_iter(arguments.iter().map(further))));
    let is_same = |(near, far): (Real, Real)| match is_cut_off(&near) && is_cut_off(&far) {
        true => near.is_negative() == far.is_negative() && near.clamped_ilog2() == far.clamped_ilog2(),
        false => are_alike(&near, &far),
    };
    arguments.iter().filter(|it| is_cut_off(it)).count() == 1 && results.is_some_and(is_same)
}

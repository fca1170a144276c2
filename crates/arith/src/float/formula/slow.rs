//! A formula in reals.
//!
//! It may cancel any number of bits. So it is worked out once plainly and again with each inexact
//! step nudged, and the precision is raised until they agree (Vignes's CESTAC, in brief).

use super::{Expression, on_integers, step_of};
use crate::float::elementary::{LOST_BITS, MAX_ARGUMENT_SIZE, MAX_PRECISION};
use crate::float::function::{Approximation, Exact, Kind, Truth};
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
    pub fn truth(&self, operands: &Operands, must_round: bool) -> Option<Truth> {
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

fn agree(plain: &Truth, nudged: &Truth, format: Format, must_round: bool) -> bool {
    match (plain, nudged) {
        (Truth::Real(plain), Truth::Real(nudged)) => {
            let gap = plain - nudged;
            // Far past the greatest number, only the size matters.
            if plain.size() > i64::from(format.greatest_exponent()) + 2 {
                return gap.is_zero() || gap.leading() < plain.leading() - SPARE_BITS;
            }
            let last_place = i64::from(format.last_place(plain.size()));
            let rounded = |end: Real| format.value(end.to_bits(format, Rounding::NearestEven));
            gap.size() < last_place - SPARE_BITS && (!must_round || rounded(plain - &gap) == rounded(plain + &gap))
        }
        (Truth::Special(plain), Truth::Special(nudged)) => format.nearest(*plain) == format.nearest(*nudged),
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
    fn value_of(&mut self, expression: &Expression) -> Option<Truth> {
        let truth = match expression {
            Expression::Leaf(position) => return Some(Truth::of(self.operands[*position], self.precision)),
            Expression::Literal(literal) => literal.truth(self.precision),
            Expression::Choice(parts) => {
                let condition = self.value_of(&parts[0])?;
                if matches!(&condition, Truth::Real(it) if !it.is_exact()) {
                    self.may_jump();
                }
                let is_false = matches!(condition, Truth::Real(it) if it.is_zero());
                return self.value_of(if is_false { &parts[2] } else { &parts[1] });
            }
            Expression::OnIntegers(operation, parts) => {
                let number = |part| match self.value_of(part)? {
                    Truth::Real(real) => Some(real.to_f64()),
                    Truth::Special(_) => None,
                };
                Truth::of(
                    on_integers(*operation, &parts.iter().map(number).collect::<Option<Vec<_>>>()?)?,
                    self.precision,
                )
            }
            Expression::Apply(operation, parts) => self.apply(*operation, parts)?,
        };
        self.steps += 1;
        Some(match truth {
            Truth::Real(real) if !real.is_exact() => {
                let nudge = self.direction * NUDGES[self.steps % NUDGES.len()];
                let nudge = (&real * nudge).scaled(LOST_BITS as i64 - self.precision as i64);
                let nudged = &real + &nudge;
                Truth::Real(if expression.can_be(&nudged) { nudged } else { real - nudge })
            }
            truth => truth,
        })
    }

    fn apply(&mut self, operation: Operation, parts: &[Expression]) -> Option<Truth> {
        let (function, step) = step_of(operation, self.operands);
        let (mut reals, mut stand_ins) = (Vec::new(), Vec::new());
        for part in parts {
            match self.value_of(part)? {
                Truth::Real(real) if is_irreducible(&real, operation) => return None,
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
        let exact = function.exact.as_ref()?;
        if reals.iter().any(is_cut_off) && !has_reached_limit(exact, &reals) {
            return None;
        }
        let result = match exact(&reals) {
            // A series cannot tell that `log(1)` is exactly zero, and a pole may depend on that.
            Some(zero) if zero.is_zero() && reals.iter().all(Real::is_exact) => Some(Real::whole(0, self.precision)),
            result if reals.iter().all(Real::is_exact) => result,
            Some(result) => Some(self.with_doubts(operation, &function.kind, &reals, result)),
            None => {
                // It may be only just outside the domain.
                if reals.iter().any(is_only_near) {
                    self.jump = Jump::Reached;
                }
                None
            }
        };
        let pole = || Truth::Special(Some(quick()).filter(|it| it.is_infinite()).unwrap_or(f64::NAN));
        Some(result.map_or_else(pole, Truth::Real))
    }

    fn may_jump(&mut self) {
        self.jump = self.jump.max(if self.has_noise { Jump::Reached } else { Jump::Possible });
    }

    /// Notes what inexact `arguments` leave open of a step's result.
    fn with_doubts(&mut self, operation: Operation, kind: &Kind, arguments: &[Real], result: Real) -> Real {
        let inexact = arguments.iter().filter(|it| !it.is_exact());
        let greatest = inexact.map(Real::size).max().unwrap_or_default();
        let is_noise = !result.is_exact() && result.size() < greatest - trusted_bits(self.precision);
        match (kind, operation.strategy, arguments) {
            (Kind::Definite(_), Strategy::Quotient, [dividend, divisor])
                if self.snaps
                    && dividend
                        .over(divisor)
                        .and_then(|it| snapped(&it, arguments))
                        .is_some_and(|it| it.is_whole()) =>
            {
                return Real::whole(0, self.precision);
            }
            (Kind::Definite(_), _, [left, right]) if !operation.result_type().is_float() && are_alike(left, right) => {
                self.jump = Jump::Reached;
            }
            (Kind::Definite(_), ..) => {
                self.has_noise |= is_noise;
                self.may_jump();
            }
            (_, Strategy::Angle | Strategy::HalfTurns, _) if 2 * greatest > self.precision as i64 => {
                self.jump = Jump::Reached
            }
            (Kind::Approximation(Approximation { doubt: 0.0, .. }), strategy, _) if self.snaps => {
                let near =
                    if is_noise && strategy == Strategy::Sum { Real::whole(0, self.precision) } else { result.clone() };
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
    gap.is_zero() || gap.leading() < left.leading() - trusted_bits(left.precision())
}

/// The number of half as many bits that it is very near to, if there is one.
fn short_twin(real: &Real) -> Option<Real> {
    let shift = real.leading() - real.precision() / 2;
    let short = Real::whole(real.clone().scaled(-&shift).to_integer(), real.precision()).scaled(shift);
    are_alike(real, &short).then_some(short)
}

fn is_only_near(real: &Real) -> bool {
    !real.is_exact() && short_twin(real).is_some()
}

/// In `20 * 0.1` or `log(8) / log(2)`, arithmetic on endless numbers comes out even, and is taken to.
/// That does not hold of `1 + exp(-1e30)` or `2 * tanh(1e30)`, which are only near.
fn snapped(result: &Real, arguments: &[Real]) -> Option<Real> {
    let is_lost = |it: &Real| !it.is_zero() && it.size() < result.size() - (result.precision() / 2) as i64;
    short_twin(result).filter(|_| !arguments.iter().any(|it| is_lost(it) || is_only_near(it)))
}

fn is_irreducible(argument: &Real, operation: Operation) -> bool {
    matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns) && argument.size() > MAX_ARGUMENT_SIZE
}

/// Of such an exponential it is known only that it is at least this large, or at most this small.
fn is_cut_off(real: &Real) -> bool {
    !real.is_zero() && real.leading().bit_len() as i64 > MAX_ARGUMENT_SIZE + 1
}

/// Whether the result would be the same, were the one argument that was cut off far more extreme.
/// That holds of `exp(-x)` and `1 + x`, and not of `log(x)`.
fn has_reached_limit(function: &Exact, arguments: &[Real]) -> bool {
    let further = |it: &Real| if is_cut_off(it) { it * it.abs() } else { it.clone() };
    let results = function(arguments).zip(function(&Vec::from_iter(arguments.iter().map(further))));
    let is_same = |(near, far): (Real, Real)| match is_cut_off(&near) && is_cut_off(&far) {
        true => near.is_negative() == far.is_negative() && near.size() == far.size(),
        false => are_alike(&near, &far),
    };
    arguments.iter().filter(|it| is_cut_off(it)).count() == 1 && results.is_some_and(is_same)
}

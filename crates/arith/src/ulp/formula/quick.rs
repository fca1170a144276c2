//! Evaluates a formula in doubles, with a running bound on the error.
//!
//! Each step has the error of its own rounding, and inherits that of its arguments. The inherited part is found by
//! evaluating the step at both ends of each argument's interval. That is valid only if the function is monotonic
//! between the ends, and where that is in doubt the uncertainty becomes infinite. Sums and products need no such care.

use super::{Expression, Literal, on_integers, step_of};
use crate::float::{Estimate, Format, Function, MAX_OPERANDS, Operands, Prescribed};
use crate::ops::{Notation, Operation, Strategy};

/// Over an interval that is this small beside its scale, a function is taken to be furthest out at the ends.
const MAX_RELATIVE_UNCERTAINTY: f64 = 1.0 / 1024.0;

/// The true value is within `uncertainty` of `value`. If that is infinite, only the exact reference can tell.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    value: f64,
    uncertainty: f64,
    /// The value is infinite because it overflowed, so the true one is a real number beyond [`HUGE`].
    is_huge: bool,
}

const HUGE: f64 = 1e300;

impl Enclosure {
    fn exact(value: f64) -> Self {
        Self::new(value, 0.0)
    }

    fn new(value: f64, uncertainty: f64) -> Self {
        Self { value, uncertainty, is_huge: false }
    }

    fn rounded(value: f64) -> Self {
        Self::new(value, Format::DOUBLE.ulp(2.0 * value))
    }

    fn may_equal(self, other: Self) -> bool {
        let uncertainty = self.uncertainty + other.uncertainty;
        uncertainty > 0.0 && (uncertainty.is_infinite() || (self.value - other.value).abs() <= uncertainty)
    }
}

impl Expression {
    pub fn estimate(&self, operands: &Operands) -> Estimate {
        match self.enclose(operands) {
            Enclosure { value, uncertainty, .. } if value.is_nan() && uncertainty.is_finite() => {
                Estimate::Prescribed(Prescribed::Float(value))
            }
            Enclosure { value, uncertainty, .. } => {
                Estimate::Near { value, uncertainty: uncertainty + Enclosure::rounded(value).uncertainty }
            }
        }
    }

    fn enclose(&self, operands: &Operands) -> Enclosure {
        match self {
            Self::Leaf(position) => Enclosure::exact(operands[*position]),
            Self::Literal(Literal::Plain(value)) => Enclosure::exact(*value),
            Self::Literal(Literal::Ratio { nearest, is_double: true, .. }) => Enclosure::exact(*nearest),
            Self::Literal(Literal::Ratio { nearest, .. }) => Enclosure::rounded(*nearest),
            Self::Literal(Literal::Pi { sign }) => Enclosure::rounded(f64::from(*sign) * std::f64::consts::PI),
            Self::Choice(parts) => {
                let condition = parts[0].enclose(operands);
                let side = parts[if condition.value == 0.0 { 2 } else { 1 }].enclose(operands);
                if condition.may_equal(Enclosure::exact(0.0)) {
                    Enclosure::new(side.value, f64::INFINITY)
                } else {
                    side
                }
            }
            Self::OnIntegers(operation, parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| part.enclose(operands)));
                let value = on_integers(*operation, &Vec::from_iter(parts.iter().map(|it| it.value)));
                let is_known = value.is_some() && parts.iter().all(|it| it.uncertainty == 0.0);
                Enclosure::new(value.unwrap_or_default(), if is_known { 0.0 } else { f64::INFINITY })
            }
            Self::Apply(operation, parts) => {
                let mut arguments = [Enclosure::default(); MAX_OPERANDS];
                arguments.iter_mut().zip(parts).for_each(|(argument, part)| *argument = part.enclose(operands));
                apply(*operation, &arguments[..parts.len()], operands)
            }
        }
    }
}

fn apply(operation: Operation, arguments: &[Enclosure], context: &Operands) -> Enclosure {
    if let Some(enclosure) = of_arithmetic(operation, arguments) {
        return enclosure;
    }
    let (function, step) = step_of(operation, context);
    let centre = step.with_values(arguments.iter().map(|it| it.value));
    let own = match function.estimate(&centre) {
        Estimate::Near { value, uncertainty } if centre.are_finite() && value.abs() < f64::MIN_POSITIVE => {
            Enclosure::new(value, uncertainty + f64::MIN_POSITIVE)
        }
        Estimate::Near { value, .. } if centre.are_finite() && !value.is_finite() => {
            Enclosure::new(value, f64::INFINITY)
        }
        Estimate::Near { value, uncertainty } => Enclosure::new(value, uncertainty),
        prescribed => Enclosure::exact(prescribed.value()),
    };
    if !is_monotonic_between_ends(operation, function, arguments) {
        return Enclosure::new(own.value, f64::INFINITY);
    }
    // Both `tanh` and `erf` are then within 2 e^(-2x) of 1, which matters when that 1 is cancelled.
    if function.stays_below_one && own.value.abs() == 1.0 && centre.are_finite() {
        return Enclosure::new(own.value, 2.0 * (-1.99 * centre[0].abs()).exp() + f64::MIN_POSITIVE);
    }
    let moved_by = |position: usize, change: f64| {
        let changed = centre.iter().enumerate().map(|(at, &value)| if at == position { value + change } else { value });
        match function.estimate(&step.with_values(changed)).value() {
            end if end == own.value || (end.is_nan() && own.value.is_nan()) => 0.0,
            end => Some((end - own.value).abs()).filter(|gap| !gap.is_nan()).unwrap_or(f64::INFINITY),
        }
    };
    let inherited = |(position, argument): (usize, &Enclosure)| {
        let change = argument.uncertainty + Enclosure::rounded(argument.value).uncertainty;
        // The values at the ends have rounding errors too.
        moved_by(position, change).max(moved_by(position, -change)) + 2.0 * own.uncertainty
    };
    let inherited: f64 = arguments.iter().enumerate().filter(|(_, it)| it.uncertainty > 0.0).map(inherited).sum();
    let is_exponential = matches!(operation.name, "exp" | "exp2" | "exp10") && centre.are_finite();
    Enclosure {
        is_huge: is_exponential && own.value.is_infinite(),
        ..Enclosure::new(own.value, own.uncertainty + inherited)
    }
}

/// A sum or a product of finite numbers, however uncertain they are, or a step that has an easy result with a huge one.
fn of_arithmetic(operation: Operation, arguments: &[Enclosure]) -> Option<Enclosure> {
    let (Notation::Infix(symbol), &[left, right]) = (operation.notation, arguments) else { return None };
    let size = |it: Enclosure| it.value.abs() + it.uncertainty;
    let (value, inherited) = match (symbol, left.is_huge, right.is_huge) {
        ("+", false, true) if size(left) < HUGE => return Some(right),
        ("+", true, false) if size(right) < HUGE => return Some(left),
        ("/", false, true) if size(left) < HUGE => (left.value / right.value, size(left) / HUGE + f64::MIN_POSITIVE),
        _ if left.uncertainty + right.uncertainty == 0.0 => return None,
        ("+", ..) => (left.value + right.value, left.uncertainty + right.uncertainty),
        ("-", ..) => (left.value - right.value, left.uncertainty + right.uncertainty),
        ("*", ..) => (left.value * right.value, left.uncertainty * size(right) + right.uncertainty * left.value.abs()),
        _ => return None,
    };
    // The bound is itself rounded.
    let uncertainty = inherited * (1.0 + 4.0 * f64::EPSILON) + Enclosure::rounded(value).uncertainty;
    value.is_finite().then(|| Enclosure::new(value, if uncertainty.is_nan() { f64::INFINITY } else { uncertainty }))
}

/// Whether the arguments' intervals are too narrow to hide a pole, a period, or the point where a comparison changes.
fn is_monotonic_between_ends(operation: Operation, function: &Function, arguments: &[Enclosure]) -> bool {
    let may_repeat =
        !function.is_approximation() || matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns);
    let period = arguments.iter().map(|it| it.value.abs()).filter(|&size| size > 0.0).fold(1.0, f64::min);
    let is_narrow = |argument: &Enclosure| {
        let scale = match operation.strategy {
            Strategy::Sum => f64::MAX,
            _ if may_repeat => period.min(argument.value.abs()),
            _ => argument.value.abs().min(f64::MAX),
        };
        argument.uncertainty == 0.0 || argument.uncertainty <= MAX_RELATIVE_UNCERTAINTY * scale
    };
    let may_compare_either_way =
        !operation.result_type().is_float() && matches!(arguments, [left, right] if left.may_equal(*right));
    arguments.iter().all(is_narrow) && !may_compare_either_way
}

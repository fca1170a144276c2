//! A formula in doubles, with a running bound on the error of each step.

use super::{Expression, Literal, on_integers, step_of};
use crate::float::function::{Definite, Estimate, Kind, MAX_OPERANDS};
use crate::float::{Format, Function, Operands};
use crate::ops::{Operation, Strategy};

/// Over so small a share of its scale, a function strays no further than it does at the two ends.
const NARROW: f64 = 1.0 / 1024.0;

/// The truth is within `doubt` of `value`. Where that is infinite, only the exact reference knows.
#[derive(Clone, Copy, Default)]
struct Rough {
    value: f64,
    doubt: f64,
}

impl Rough {
    fn exact(value: f64) -> Self {
        Self { value, doubt: 0.0 }
    }

    fn rounded(value: f64) -> Self {
        Self { value, doubt: Format::DOUBLE.ulp(2.0 * value) }
    }

    fn may_equal(self, other: Self) -> bool {
        let doubt = self.doubt + other.doubt;
        doubt > 0.0 && (doubt.is_infinite() || (self.value - other.value).abs() <= doubt)
    }
}

impl Expression {
    pub fn estimate(&self, operands: &Operands) -> Estimate {
        match self.rough(operands) {
            Rough { value, doubt } if value.is_nan() && doubt.is_finite() => Estimate::Definite(Definite::Float(value)),
            Rough { value, doubt } => Estimate::Near { value, doubt: doubt + Rough::rounded(value).doubt },
        }
    }

    fn rough(&self, operands: &Operands) -> Rough {
        match self {
            Self::Leaf(position) => Rough::exact(operands[*position]),
            Self::Literal(Literal::Plain(value)) => Rough::exact(*value),
            Self::Literal(Literal::Ratio { nearest, is_double: true, .. }) => Rough::exact(*nearest),
            Self::Literal(Literal::Ratio { nearest, .. }) => Rough::rounded(*nearest),
            Self::Literal(Literal::Pi { sign }) => Rough::rounded(f64::from(*sign) * std::f64::consts::PI),
            Self::Choice(parts) => {
                let condition = parts[0].rough(operands);
                let side = parts[if condition.value == 0.0 { 2 } else { 1 }].rough(operands);
                if condition.may_equal(Rough::exact(0.0)) { Rough { doubt: f64::INFINITY, ..side } } else { side }
            }
            Self::OnIntegers(operation, parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| part.rough(operands)));
                let value = on_integers(*operation, &Vec::from_iter(parts.iter().map(|it| it.value)));
                let is_known = value.is_some() && parts.iter().all(|it| it.doubt == 0.0);
                Rough { value: value.unwrap_or_default(), doubt: if is_known { 0.0 } else { f64::INFINITY } }
            }
            Self::Apply(operation, parts) => {
                let mut arguments = [Rough::default(); MAX_OPERANDS];
                arguments.iter_mut().zip(parts).for_each(|(argument, part)| *argument = part.rough(operands));
                apply(*operation, &arguments[..parts.len()], operands)
            }
        }
    }
}

fn apply(operation: Operation, arguments: &[Rough], like: &Operands) -> Rough {
    let (function, step) = step_of(operation, like);
    let centre = step.with_values(arguments.iter().map(|it| it.value));
    let own = match function.estimate(&centre) {
        Estimate::Near { value, .. } if has_left_range(operation, &centre, value) => {
            Rough { value, doubt: f64::INFINITY }
        }
        Estimate::Near { value, doubt } => Rough { value, doubt },
        definite => Rough::exact(definite.value()),
    };
    if !ends_tell(operation, function, arguments) {
        return Rough { doubt: f64::INFINITY, ..own };
    }
    let moved_by = |position: usize, change: f64| {
        let changed = centre.iter().enumerate().map(|(at, &value)| if at == position { value + change } else { value });
        match function.estimate(&step.with_values(changed)).value() {
            end if end == own.value || (end.is_nan() && own.value.is_nan()) => 0.0,
            end => Some((end - own.value).abs()).filter(|gap| !gap.is_nan()).unwrap_or(f64::INFINITY),
        }
    };
    let inherited = |(position, argument): (usize, &Rough)| {
        let change = argument.doubt + Rough::rounded(argument.value).doubt;
        // The ends are rounded too.
        moved_by(position, change).max(moved_by(position, -change)) + 2.0 * own.doubt
    };
    let inherited: f64 = arguments.iter().enumerate().filter(|(_, it)| it.doubt > 0.0).map(inherited).sum();
    Rough { doubt: own.doubt + inherited, ..own }
}

fn has_left_range(operation: Operation, step: &Operands, value: f64) -> bool {
    let is_exact_zero = value == 0.0 && operation.strategy == Strategy::Sum;
    step.are_finite() && !value.is_normal() && !is_exact_zero
}

/// Whether no pole, period or point of equality can hide between the ends of the arguments.
fn ends_tell(operation: Operation, function: &Function, arguments: &[Rough]) -> bool {
    let may_repeat = matches!(function.kind, Kind::Definite(_))
        || matches!(operation.strategy, Strategy::Angle | Strategy::HalfTurns);
    let period = arguments.iter().map(|it| it.value.abs()).filter(|&size| size > 0.0).fold(1.0, f64::min);
    let is_narrow = |argument: &Rough| {
        let scale = match operation.strategy {
            Strategy::Sum => f64::MAX,
            _ if may_repeat => period.min(argument.value.abs()),
            _ => argument.value.abs().min(f64::MAX),
        };
        argument.doubt == 0.0 || argument.doubt <= NARROW * scale
    };
    let is_close_call =
        !operation.result_type().is_float() && matches!(arguments, [left, right] if left.may_equal(*right));
    arguments.iter().all(is_narrow) && !is_close_call
}

//! Says who is at fault for a wrong float.
//!
//! Two devices may rightly differ on floats, so their differing blames nobody. The kernel is at fault if it is wrong while
//! each of its steps is within its bound. The driver is at fault only if one of its operations, run alone on the operands
//! that it had, is outside its bound, and a replay with that result gives the very result that failed.

use clarith_arith::float::ulps_in_words;
use clarith_text::counted;

use super::replay::{StepResults, TracedStep};
use super::{Failure, Trace, Tracer};

/// Each holds its evidence, as a clause.
pub enum FloatBlame {
    Kernel(String),
    Driver(String),
    /// No replay gave the wrong result.
    Unknown,
    /// The function is right on the simulator and has no step on floats, so devices must agree on it.
    NoFloatSteps,
}

fn error_of(step: &TracedStep) -> Option<String> {
    let measure = step.answer.as_ref()?.measure;
    let bound = measure.allowed.map_or("it has no bound".into(), |it| format!("its bound is {}", ulps_in_words(it)));
    Some(format!("{} off, and {bound}", counted(ulps_in_words(measure.ulps.unwrap_or(f64::INFINITY)), "ulp")))
}

fn within_bounds(trace: &Trace) -> FloatBlame {
    let ulps = |step: &&TracedStep| step.answer.as_ref().map_or(0.0, |it| it.measure.ulps.unwrap_or(f64::INFINITY));
    let worst = trace
        .steps
        .iter()
        .filter(|it| it.is_inexact && ulps(it) > 0.5)
        .max_by(|left, right| ulps(left).total_cmp(&ulps(right)));
    let worst = worst.and_then(|step| Some(format!(". `{}` at {} is {}", step.name, step.place, error_of(step)?)));
    let fast = || {
        trace
            .steps
            .iter()
            .find(|it| it.is_fast)
            .map(|step| format!(". `{}` at {} trades accuracy for speed", step.name, step.place))
    };
    let worst = worst.or_else(fast);
    FloatBlame::Kernel(format!(
        "each step is within its bound on this device, and the result is wrong all the same{}",
        worst.unwrap_or_default()
    ))
}

impl Tracer {
    /// `None` if the function cannot be traced.
    pub fn blame(&self, failure: Failure) -> Option<FloatBlame> {
        // A run that is wrong in another way counts only if no choice of the compiler's could make it right.
        let telling = |runs: &[Trace]| {
            runs.iter().position(|it| self.repeats(it, failure)).or(runs.iter().all(|it| !it.is_right).then_some(0))
        };
        let nearest = self.runs(failure.operands, StepResults::Nearest)?;
        let has_steps = !nearest[0].steps.is_empty() || nearest[0].unknown_function.is_some();
        match (telling(&nearest), has_steps) {
            (None, false) => return Some(FloatBlame::NoFloatSteps),
            (Some(_), false) => {
                return Some(FloatBlame::Kernel(
                    "it is wrong on the simulator too, and has no step that rounds".into(),
                ));
            }
            (Some(1..), _) if nearest[0].is_right => {
                return Some(FloatBlame::Kernel(
                    "it is wrong if a product is fused with a sum, which a compiler may do".into(),
                ));
            }
            (Some(_), _) => {
                return Some(FloatBlame::Kernel("it is wrong even when every step is correctly rounded".into()));
            }
            (None, true) => {}
        }
        let allowed = self.runs(failure.operands, StepResults::WithinBounds)?;
        if let Some(at) = telling(&allowed) {
            return Some(within_bounds(&allowed[at]));
        }
        let Some(trace) =
            self.runs(failure.operands, StepResults::Device)?.into_iter().find(|it| self.repeats(it, failure))
        else {
            return Some(FloatBlame::Unknown);
        };
        let Some(step) = trace.steps.iter().find(|step| step.answer.as_ref().is_some_and(|it| !it.measure.is_right))
        else {
            return Some(within_bounds(&trace));
        };
        let right = step.operation?.answer(&step.arguments(), false).ok()?.value.decimal();
        Some(FloatBlame::Driver(format!(
            "its own `{}`, run alone on the operands that it had at {}, is wrong: {} gave {}, not {right}. That is {}",
            step.name,
            step.place,
            step.expression(),
            step.result.decimal(),
            error_of(step)?
        )))
    }
}

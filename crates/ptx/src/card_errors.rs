//! Gives the coarse approximate instructions the errors that they have on a card.
//!
//! The simulator rounds them correctly, which is within a few ulps of a card for `ex2`, `rcp` and `rsqrt`. But a card's
//! `tanh` has only 16 good bits, and its `sin`, `cos` and `lg2` have absolute errors, which are huge beside a result near
//! zero. The figures here are the greatest that an H200 gave, over whole binades of operands.

use crate::instruction::{Approximation, FloatOp, Format, Op};
use crate::lanes::{Lanes, lanes_of};
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place};

/// As a watcher, it moves the result of each such instruction by its greatest error.
pub struct CardErrors<'a> {
    module: &'a Module,
    /// 1 or -1.
    direction: f64,
    /// The first such instruction that ran, and its line.
    pub first: Option<(&'static str, Place)>,
}

/// The error for an operand.
type ErrorAt = fn(f64) -> f64;

/// The instruction's name, and its error.
fn coarse(op: &Op) -> Option<(&'static str, ErrorAt)> {
    let Op::Float(FloatOp::Approximate(approximation), ty, _) = *op else { return None };
    let error: (_, ErrorAt) =
        match approximation {
            Approximation::Tanh => ("tanh.approx", |x| {
                if x.abs() < 16.0 { x.tanh().abs() * (x * x / 3.0).min((-16.5_f64).exp2()) } else { 0.0 }
            }),
            Approximation::Sin => ("sin.approx", |x| x.abs().min((-21.5_f64).exp2())),
            Approximation::Cos => ("cos.approx", |x| x.abs().min((-21.5_f64).exp2())),
            Approximation::Lg2 => {
                ("lg2.approx", |x| if (0.5..2.0).contains(&x) && x != 1.0 { (-22.1_f64).exp2() } else { 0.0 })
            }
            _ => return None,
        };
    (ty.format() == Some(Format::F32)).then_some(error)
}

impl<'a> CardErrors<'a> {
    /// One for each direction, or none if the kernel has no such instruction.
    pub fn of(module: &'a Module, kernel: &str) -> impl Iterator<Item = Self> {
        let has_any = module.sites_under(kernel).any(|site| coarse(&module.instruction(site).op).is_some());
        [1.0, -1.0].into_iter().filter(move |_| has_any).map(move |direction| Self { module, direction, first: None })
    }
}

impl Watcher for CardErrors<'_> {
    fn see(&mut self, _: &Step) {}

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        let Some((name, error)) = coarse(&step.instruction.op) else { return };
        self.first.get_or_insert_with(|| (name, self.module.place(step.site, step.calls)));
        for lane in lanes_of(step.active) {
            let [operand, result] = [step.sources[0][lane], results[0][lane]].map(|bits| Format::F32.to_double(bits));
            // No result of these is past 1 in size, if the true one is not.
            let limit = result.abs().max(1.0);
            if result.is_finite() {
                results[0][lane] = Format::F32.nearest((result + self.direction * error(operand)).clamp(-limit, limit));
            }
        }
    }
}

//! Watches for instructions to which PTX gives no one answer. Where a run has none, a card must agree with the
//! simulator bit for bit, and a difference is the assembler's fault.

use crate::instruction::{AtomicOp, Collective, FloatOp, Format, IntegerOp, Op, Space, Special, Strength};
use crate::lanes::lanes_of;
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place, Site};

#[derive(Default)]
pub struct UnspecifiedResults {
    first: Option<(Site, Vec<Site>, &'static str)>,
    /// The formats in which a product without a rounding mode has been seen.
    fusable_products: Vec<Format>,
    has_no_races: bool,
    is_every_float_open: bool,
}

impl UnspecifiedResults {
    /// For a launch in which the sanitizer has found no race.
    pub(crate) fn without_races(is_every_float_open: bool) -> Self {
        Self { has_no_races: true, is_every_float_open, ..Self::default() }
    }

    /// The first such instruction that ran, and what it is.
    pub fn first(&self, module: &Module) -> Option<(Place, &'static str)> {
        self.first.as_ref().map(|(site, calls, what)| (module.place(*site, calls), *what))
    }

    fn what_is_open(&mut self, step: &Step) -> Option<&'static str> {
        let [a, b, ..] = step.sources;
        let has_nan =
            |format: Format| step.sources.iter().any(|it| lanes_of(step.active).any(|lane| format.is_nan(it[lane])));
        Some(match step.instruction.op {
            Op::Float(..) if self.is_every_float_open => {
                "arithmetic on floats, which each driver may round in its own way"
            }
            Op::Convert { from, to, .. }
                if self.is_every_float_open && from.format() == Some(Format::F64) && to.format().is_some() =>
            {
                "a math function, which each driver may round in its own way"
            }
            Op::Convert { from, to, .. }
                if self.is_every_float_open && from.format().is_some() && to.format().is_none() =>
            {
                "a conversion of a float, which is the driver's choice where it is out of range"
            }
            Op::Collective(Collective::MultiplyMatrices(it)) if it.sum.format().is_some() => {
                "a product of matrices, whose rounding is open"
            }
            Op::Atomic(_, access) if access.ty.format().is_some() => "an atomic sum of floats, whose order is open",
            // These give the same result in any order.
            Op::Atomic(AtomicOp::Add | AtomicOp::Min | AtomicOp::Max | AtomicOp::Logic(_), _)
                if self.has_no_races && step.instruction.results.is_empty() =>
            {
                return None;
            }
            Op::Load { access, .. }
                if self.has_no_races && access.order.strength != Strength::Weak && access.space != Space::Local =>
            {
                "a volatile read, whose value may depend on how threads are scheduled"
            }
            Op::Float(FloatOp::Approximate(_), ..) => "an approximate instruction",
            Op::Float(FloatOp::Mul, ty, modes)
                if modes.rounding.is_none() && !self.fusable_products.contains(&ty.format()?) =>
            {
                self.fusable_products.extend(ty.format());
                return self.what_is_open(step);
            }
            Op::Float(FloatOp::Add | FloatOp::Sub, ty, modes)
                if modes.rounding.is_none() && self.fusable_products.contains(&ty.format()?) =>
            {
                "a sum that the assembler may fuse with a product"
            }
            Op::Float(_, ty, _) | Op::Convert { from: ty, .. } if has_nan(ty.format()?) => "an operation on a NaN",
            Op::Integer(IntegerOp::Div | IntegerOp::Rem, ty) => {
                let overflows = |lane: usize| ty.number(b[lane]) == -1 && a[lane] == 1 << (ty.bits - 1);
                lanes_of(step.active)
                    .any(|lane| b[lane] == 0 || overflows(lane))
                    .then_some("a division that has no result")?
            }
            Op::Store(access) if access.space == Space::Shared && !self.has_no_races => {
                "a write to shared memory, where threads may race"
            }
            Op::Atomic(..) | Op::ActiveMask | Op::Special(Special::Clock | Special::Warp) => {
                "an instruction whose result depends on how threads are scheduled"
            }
            _ => return None,
        })
    }
}

impl Watcher for UnspecifiedResults {
    fn see(&mut self, step: &Step) {
        if self.first.is_none() && step.active != 0 {
            self.first = self.what_is_open(step).map(|what| (step.site, step.calls.into(), what));
        }
    }
}

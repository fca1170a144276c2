//! Watches for operations that the source language leaves undefined, although the simulator gives them a result.

use crate::instruction::{IntegerOp, Op};
use crate::lanes::lanes_of;
use crate::machine::{Step, Watcher};
use crate::module::{Module, Place};

/// What is undefined besides a division. An optimiser makes such operations on purpose, so only a build without one
/// shows them.
#[derive(Clone, Copy, Default)]
pub struct SourceRules {
    /// A shift by more than the width, as in C++.
    pub wide_shifts: bool,
    /// A cast of a float to an integer that cannot hold it, as in OpenCL C.
    pub wide_casts: bool,
}

pub struct UndefinedOperations<'a> {
    module: &'a Module,
    rules: SourceRules,
    /// The thread that did the first of them, its place, and what it was.
    pub first: Option<(usize, Place, &'static str)>,
}

impl<'a> UndefinedOperations<'a> {
    pub fn new(module: &'a Module, rules: SourceRules) -> Self {
        Self { module, rules, first: None }
    }

    fn in_lane(&self, step: &Step, lane: usize) -> Option<&'static str> {
        let [a, b] = [0, 1].map(|source| step.sources[source][lane]);
        match step.instruction.op {
            Op::Integer(IntegerOp::Div | IntegerOp::Rem, ty) if ty.number(b) == 0 => Some("a division by zero"),
            Op::Integer(IntegerOp::Div | IntegerOp::Rem, ty) if ty.number(b) == -1 && a == 1 << (ty.bits - 1) => {
                Some("a quotient that overflows")
            }
            // A compiler builds the shifts of `__int128` from shifts of 64 bits by up to 64 either way.
            Op::Integer(IntegerOp::Shl | IntegerOp::Shr, ty) if self.rules.wide_shifts => {
                let is_wide = if ty.bits == 64 { (b as i32).unsigned_abs() >= 128 } else { b as u32 >= 32 };
                (is_wide && self.module.is_users(step.site)).then_some("a shift by the width or more")
            }
            Op::Convert { to, from, .. } if self.rules.wide_casts && to.format().is_none() => {
                let number = from.format()?.to_double(a).trunc();
                let fits = !number.is_nan() && to.number(to.saturated(number as i128)) == number as i128;
                (!fits && self.module.is_users(step.site)).then_some("a cast of a float that the integer cannot hold")
            }
            _ => None,
        }
    }
}

impl Watcher for UndefinedOperations<'_> {
    #[inline(always)]
    fn see(&mut self, step: &Step) {
        let is_watched = match step.instruction.op {
            Op::Integer(IntegerOp::Div | IntegerOp::Rem, _) => true,
            Op::Integer(IntegerOp::Shl | IntegerOp::Shr, _) => self.rules.wide_shifts,
            Op::Convert { .. } => self.rules.wide_casts,
            _ => false,
        };
        if is_watched && self.first.is_none() {
            let found = lanes_of(step.active).find_map(|lane| Some((lane, self.in_lane(step, lane)?)));
            self.first =
                found.map(|(lane, what)| (step.first_thread + lane, self.module.place(step.site, step.calls), what));
        }
    }
}

//! One subject in one variant: which operands it takes, and which results are right.

use std::sync::Arc;

use super::{Author, Form, Subject, Variant};
use crate::expr::Term;
use crate::float;
use crate::operands::Generator;
use crate::ops::{Operands, Slot};
use crate::value::{Type, Value, WideBits};

const LANES: usize = 8;

/// What a call gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub value: Value,
    /// Only where the call mentions `carry`.
    pub carry: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub subject: Arc<Subject>,
    pub variant: Variant,
    /// OpenCL lets this call flush subnormals on this device.
    may_flush: bool,
    checks_carry: bool,
    /// The operand that a loop feeds.
    first_slot: Slot,
}

impl Probe {
    pub fn new(subject: Arc<Subject>, variant: Variant, device_may_flush: bool) -> Self {
        let may_flush = device_may_flush && subject.ty.is_float() && subject.author != Author::Library;
        let first_slot = subject.formula.operands().first().map_or(Slot::A, |(slot, _)| *slot);
        Self { checks_carry: subject.checks_carry(), subject, variant, may_flush, first_slot }
    }

    pub fn with_variant(&self, variant: Variant) -> Self {
        Self { variant, ..self.clone() }
    }

    /// How many tuples of operands one work-item takes.
    pub fn tuples_per_item(&self) -> usize {
        if self.subject.form == Form::Lanes { LANES } else { self.variant.width }
    }

    pub fn first_slot(&self) -> Slot {
        self.first_slot
    }

    pub fn generator(&self) -> Generator {
        let generator = Generator::new(&self.subject.formula, self.subject.modulus).narrowed(self.variant.narrowing);
        match self.variant.literal {
            Some((slot, value)) => generator.fixing(slot, value.low()),
            None => generator,
        }
    }

    /// The right result, or `None` for operands that must not be sent: in some round the result
    /// is undefined, or the function is not meant for them.
    pub fn expected(&self, operands: &Operands) -> Option<Reading> {
        let mut operands = *operands;
        let mut reading = None;
        for _ in 0..self.variant.rounds {
            if !self.subject.admits(&operands) || (self.may_flush && self.flushing_spreads(&operands)) {
                return None;
            }
            let answer = self.subject.formula.evaluate(&operands, self.variant.width > 1).ok()?;
            operands[self.first_slot] = answer.value.low();
            reading = Some(Reading { value: answer.value, carry: self.checks_carry.then_some(answer.wrapped) });
        }
        reading
    }

    pub fn accepts(&self, operands: &Operands, expected: &Reading, actual: &Reading) -> bool {
        if expected.carry != actual.carry {
            return false;
        }
        let (expected, actual) = (expected.value, actual.value);
        if expected == actual {
            return true;
        }
        if expected.ty == Type::Float {
            let flushed = || self.fma_operands(operands).any(|it| float::flushing_allows(it, actual.word() as u32));
            return float::same(expected.word() as u32, actual.word() as u32)
                || (self.may_flush && self.is_one_step() && flushed());
        }
        let modulus = WideBits::from(operands[Slot::M]);
        self.subject.unreduced && !modulus.is_zero() && expected.bits % modulus == actual.bits % modulus
    }

    fn is_one_step(&self) -> bool {
        self.variant.rounds == 1 && self.subject.formula.operations().count() == 1
    }

    /// A flush in the middle of a computation has too many right outcomes to judge.
    fn flushing_spreads(&self, operands: &Operands) -> bool {
        !self.is_one_step() && self.fma_operands(operands).any(float::flushing_matters)
    }

    fn fma_operands(&self, operands: &Operands) -> impl Iterator<Item = [u32; 3]> {
        self.subject.formula.root.descendants().into_iter().filter_map(|node| match &node.term {
            Term::Apply(_, nodes) if nodes.len() == 3 => {
                Some([0, 1, 2].map(|at| nodes[at].evaluate(operands, false).map_or(0, |it| it.value.word() as u32)))
            }
            _ => None,
        })
    }
}

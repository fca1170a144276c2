//! Operands, the right answer and those of devices, in the form that suits their type.

use clarith_core::ops::Operation;
use clarith_core::text::grouped;
use clarith_core::value::Value;

use super::{division, floats, limbs, number};
use crate::ui::{Page, Table};

#[derive(Clone)]
pub struct Labelled {
    pub label: String,
    pub value: Value,
}

impl Labelled {
    pub fn new(label: impl Into<String>, value: Value) -> Self {
        Self { label: label.into(), value }
    }
}

pub struct Comparison {
    /// Where the operands are those of one known operation.
    pub operation: Option<Operation>,
    pub operands: Vec<Labelled>,
    pub expected: Labelled,
    pub answers: Vec<Labelled>,
}

impl Comparison {
    pub fn all(&self) -> impl Iterator<Item = &Labelled> {
        self.operands.iter().chain([&self.expected]).chain(&self.answers)
    }

    pub fn wrong_answers(&self) -> impl Iterator<Item = &Labelled> {
        self.answers.iter().filter(|answer| answer.value != self.expected.value)
    }

    /// Adds a row for each value. Answers are compared with the expected value.
    pub fn fill(&self, table: &mut Table, cells: impl Fn(Value) -> Vec<String>) {
        for it in self.operands.iter().chain([&self.expected]) {
            table.add(&it.label, cells(it.value));
        }
        for it in &self.answers {
            table.add_compared(&it.label, cells(it.value), cells(self.expected.value));
        }
    }

    /// The digits, with those that differ marked.
    pub fn write_values(&self, page: &mut Page) {
        if self.all().any(|it| it.value.ty.is_big()) {
            limbs::write(self, page);
        } else if self.expected.value.ty.is_float() {
            floats::write(self, page);
        } else {
            self.write_integers(page);
        }
    }

    /// What can be worked out from them.
    pub fn write_working(&self, page: &mut Page) {
        division::write(self, page);
        if self.all().any(|it| it.value.ty.is_big()) {
            limbs::write_wrong_limb(self, page);
        }
    }

    fn write_integers(&self, page: &mut Page) {
        let is_long = self.all().any(|it| it.value.ty.bits() > 32);
        let headers =
            if is_long { &["decimal", "hex", "bits 63 to 32", "31 to 0"][..] } else { &["decimal", "hex", "binary"] };
        let cells = |value: Value| {
            let bits = value.binary();
            let (high, low) = bits.split_at(bits.len().saturating_sub(32));
            let binary = [high, low].map(|bits| grouped(bits, 8)).into_iter().skip(usize::from(!is_long));
            Vec::from_iter([decimal(value), value.hex()].into_iter().chain(binary))
        };
        // The two halves of 64 bits stay together.
        let split = if is_long { 2 } else { headers.len() };
        for columns in [0..split, split..headers.len()].into_iter().filter(|columns| !columns.is_empty()) {
            let mut table = Table::new(&headers[columns.clone()], 2 - columns.start.min(2)..4);
            self.fill(&mut table, |value| cells(value)[columns.clone()].into());
            if columns.start > 0 {
                page.gap();
            }
            table.write(page);
        }
    }
}

pub fn decimal(value: Value) -> String {
    if value.ty.is_float() { value.decimal() } else { number(value.decimal()) }
}

/// As short as it can be read: a big number in hex without its leading zeros, and others in decimal.
pub fn brief(value: Value) -> String {
    match value.literal().strip_prefix("0x") {
        Some(digits) => format!("0x{}", grouped(digits, 8)),
        None => decimal(value),
    }
}

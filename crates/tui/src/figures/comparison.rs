//! Operands, the right answer and those of devices, in the form that suits their type.

use clarith_arith::Value;
use clarith_arith::ops::Operation;
use clarith_tests::report::PointName;
use clarith_text::grouped;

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
    /// The size of a big number's limbs: 32 or 64.
    pub limb_bits: usize,
    /// Of those values that are points, where that is known.
    pub points: Vec<PointName>,
}

impl Comparison {
    pub fn all(&self) -> impl Iterator<Item = &Labelled> {
        self.operands.iter().chain([&self.expected]).chain(&self.answers)
    }

    pub fn wrong_answers(&self) -> impl Iterator<Item = &Labelled> {
        self.answers.iter().filter(|answer| answer.value != self.expected.value)
    }

    /// Adds a row for each value. Answers are compared with the expected value.
    pub fn fill(&self, table: &mut Table, cells: impl Fn(&Value) -> Vec<String>) {
        for it in self.operands.iter().chain([&self.expected]) {
            table.add(&it.label, cells(&it.value));
        }
        for it in &self.answers {
            table.add_compared(&it.label, cells(&it.value), cells(&self.expected.value));
        }
    }

    /// The digits, with those that differ marked.
    pub fn write_values(&self, page: &mut Page) {
        if self.all().any(|it| !it.value.ty.is_native()) {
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
        if self.all().any(|it| !it.value.ty.is_native()) {
            limbs::write_wrong_limb(self, page);
        }
    }

    /// 64 bits are too many to stand beside the other forms, and get a table of their own.
    fn write_integers(&self, page: &mut Page) {
        let is_long = self.all().any(|it| it.value.ty.bits() > 32);
        let columns = 3 - usize::from(is_long);
        let mut table = Table::new(&["decimal", "hex", "binary"][..columns], 2..3);
        self.fill(&mut table, |value| [decimal(value), value.hex(), grouped(&value.binary(), 8)][..columns].into());
        table.write(page);
        if is_long {
            let mut table = Table::of_parts("bits", ["63 to 32", "31 to 0"]);
            self.fill(&mut table, |value| {
                let bits = value.binary();
                let (high, low) = bits.split_at(bits.len().saturating_sub(32));
                vec![grouped(high, 8), grouped(low, 8)]
            });
            page.gap();
            table.write(page);
        }
    }
}

pub fn decimal(value: &Value) -> String {
    if value.ty.is_float() { value.decimal() } else { Vec::from_iter(value.numbers().iter().map(number)).join(", ") }
}

/// As short as it can be read: a big number in hex without its leading zeros, and others in decimal.
pub fn brief(value: &Value) -> String {
    match value.literal().strip_prefix("0x") {
        Some(digits) => format!("0x{}", grouped(digits, 8)),
        None => decimal(value),
    }
}

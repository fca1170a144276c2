//! Operands, the expected result and the devices' results, gathered to be shown one above the other. The calculator
//! and the inspector of failures both build a [`Comparison`], which `values.rs` writes.

use clarith_arith::Value;
use clarith_arith::ops::Operation;
use clarith_tests::report::PointName;
use clarith_text::grouped;

use super::number;
use crate::ui::Table;

#[derive(Clone)]
pub struct LabelledValue {
    pub label: String,
    pub value: Value,
}

impl LabelledValue {
    pub fn new(label: impl Into<String>, value: Value) -> Self {
        Self { label: label.into(), value }
    }
}

pub struct Comparison {
    /// The operation, if the operands are those of a single known one.
    pub operation: Option<Operation>,
    pub operands: Vec<LabelledValue>,
    pub expected: LabelledValue,
    pub answers: Vec<LabelledValue>,
    /// The size of a big number's limbs: 32 or 64.
    pub limb_bits: usize,
    /// The decoded form of each value that is a point of a curve, where that is known.
    pub points: Vec<PointName>,
}

impl Comparison {
    pub fn all(&self) -> impl Iterator<Item = &LabelledValue> {
        self.operands.iter().chain([&self.expected]).chain(&self.answers)
    }

    pub fn has_big_numbers(&self) -> bool {
        self.all().any(|it| !it.value.ty.is_native())
    }

    pub fn wrong_answers(&self) -> impl Iterator<Item = &LabelledValue> {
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
}

pub fn decimal(value: &Value) -> String {
    if value.ty.is_float() { value.decimal() } else { Vec::from_iter(value.numbers().iter().map(number)).join(", ") }
}

/// A value's shortest readable form: hex without leading zeros for a big number, and otherwise decimal.
pub fn brief(value: &Value) -> String {
    match value.literal().strip_prefix("0x") {
        Some(digits) => format!("0x{}", grouped(digits, 8)),
        None => decimal(value),
    }
}

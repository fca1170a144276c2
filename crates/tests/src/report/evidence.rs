//! What a failure shows: values, buffers, logs and source.

use clarith_core::expr::{Formula, Scope};
use clarith_core::harness::Reading;
use clarith_core::ops::{Operands, Slot};
use clarith_core::value::{Type, Value};
use serde::{Deserialize, Serialize};

use crate::diagnosis::{Diagnosis, FaultMap};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// What was to be computed, where that is known, as in `mod(a, b)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The type that the operation is read at.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Type>,
    /// The simplest kernel that still fails, in a sweep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Operand>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carry: Option<Carry>,
    /// How many results were wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub buffers: Vec<WrongBuffer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overruns: Vec<Overrun>,
    /// Piglit's comparison would have passed it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strict_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<FaultMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_log: Option<String>,
    /// What the driver and the kernel printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// `a`, or where the operation is unknown `argument 1`.
    pub name: String,
    #[serde(flatten)]
    pub value: Value,
}

impl Operand {
    pub fn all_of(slots: &[(Slot, Type)], operands: &Operands) -> Vec<Self> {
        slots
            .iter()
            .map(|&(slot, ty)| Self { name: slot.name().into(), value: Value::of(ty, operands[slot]) })
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carry {
    pub expected: bool,
    pub actual: bool,
}

impl Carry {
    pub fn of(expected: &Reading, actual: &Reading) -> Option<Self> {
        Some(Self { expected: expected.carry?, actual: actual.carry? })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongBuffer {
    pub argument: u32,
    /// Counts of components.
    pub wrong: usize,
    pub total: usize,
    /// The first wrong components, among their neighbours.
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    /// Counts components, so that the first of `int4[1]` is 4.
    pub index: usize,
    pub expected: Value,
    pub actual: Value,
    pub wrong: bool,
    /// It still holds what the buffer was filled with.
    pub unwritten: bool,
}

/// A write that no case allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    pub argument: u32,
    pub place: Place,
    /// The furthest byte's distance from the buffer, or in an input its offset.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    BeforeStart,
    PastEnd,
    Input,
}

impl std::fmt::Display for Overrun {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (argument, bytes) = (self.argument, clarith_text::counted(self.bytes, "byte"));
        match self.place {
            Place::BeforeStart => write!(formatter, "wrote up to {bytes} before the start of argument {argument}"),
            Place::PastEnd => write!(formatter, "wrote up to {bytes} past the end of argument {argument}"),
            Place::Input => {
                write!(formatter, "changed byte {} of argument {argument}, which is only an input", self.bytes)
            }
        }
    }
}

/// Some lines of OpenCL C.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// A file's path, or the name of something built in.
    pub origin: String,
    pub first_line: usize,
    pub text: String,
}

impl Evidence {
    /// The formula and its operands, where the operation is known.
    pub fn formula(&self) -> Option<(Formula, Operands)> {
        let formula = Formula::parse(self.operation.as_ref()?, &Scope::with_operands(self.ty?)).ok()?;
        let operand = |slot: Slot| self.operands.iter().find(|it| it.name == slot.name()).map(|it| it.value.low());
        Some((formula, Operands(Slot::ALL.map(|slot| operand(slot).unwrap_or_default()))))
    }

    /// The failing computation as the calculator takes it, with its type.
    pub fn expression(&self) -> Option<(String, Type)> {
        let (formula, operands) = self.formula().filter(|_| !self.operands.is_empty())?;
        Some((formula.with_values(&operands), self.ty?))
    }
}

//! One call that went wrong: its operands, and its expected and actual results.

use clarith_arith::{Name, Tuple, Type, Value};
use serde::{Deserialize, Serialize};

use crate::harness::CallResult;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub operands: Vec<Operand>,
    pub expected: Value,
    /// `None` if the kernel never returned.
    pub actual: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carry: Option<Carry>,
    /// The simplest kernel that still fails, in a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// Which result the values are of, unless that is `r`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The size of the user's limbs, where they are full and that is not 32.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limb_bits: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_results: Vec<OtherResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<PointName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// `a`, or where the operation is unknown `argument 1`.
    pub name: String,
    #[serde(flatten)]
    pub value: Value,
}

impl Operand {
    pub(super) fn all_of(tuple: &Tuple) -> Vec<Self> {
        tuple.iter().map(|(name, value)| Self { name: name.to_string(), value: value.clone() }).collect()
    }
}

/// Limbs that are not tight are listed, since the number that they stand for would not give them back.
fn exact_text(value: &Value) -> String {
    match (value.ty, &value.parts()[..]) {
        (Type::Limbs(_), parts @ [_, _, ..]) => format!("({})", Vec::from_iter(parts.iter().map(exact_text)).join(",")),
        (Type::Limbs(layout), _) if Value::of_number(value.ty, value.number()) != *value => {
            format!("[{}]", Vec::from_iter(layout.limbs_in(value.bits()).iter().map(i128::to_string)).join(","))
        }
        _ => value.literal(),
    }
}

impl Counterexample {
    pub fn new(operands: &Tuple, expected: &CallResult, actual: Option<&CallResult>) -> Self {
        let carries = expected.carry.zip(actual.and_then(|actual| actual.carry));
        Self {
            carry: carries.map(|(expected, actual)| Carry { expected, actual }),
            result: (expected.name != Name::R).then(|| expected.name.to_string()),
            ..Self::plain(Operand::all_of(operands), expected.value.clone(), actual.map(|actual| actual.value.clone()))
        }
    }

    /// The operands as a line of a file for `--operands`.
    pub fn operands_line(&self) -> String {
        Vec::from_iter(self.operands.iter().map(|it| format!("{}={}", it.name, exact_text(&it.value)))).join(" ")
    }

    pub fn plain(operands: Vec<Operand>, expected: Value, actual: Option<Value>) -> Self {
        Self {
            operands,
            expected,
            actual,
            carry: None,
            shape: None,
            result: None,
            limb_bits: None,
            other_results: Vec::new(),
            points: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carry {
    pub expected: bool,
    pub actual: bool,
}

/// Another result of the same call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherResult {
    pub name: String,
    pub expected: Value,
    pub actual: Value,
    pub right: bool,
}

/// The point of a curve that an operand or a result stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointName {
    /// An operand's name, or `expected` or `actual`.
    pub name: String,
    /// As in `X`, `Y`, `Z`.
    pub coordinates: Vec<String>,
    /// As in `-2G`.
    pub point: String,
}

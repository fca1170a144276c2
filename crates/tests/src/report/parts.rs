//! What a failure shows beside its one wrong value: a program's nodes, other results, and points.

use clarith_arith::Value;
use serde::{Deserialize, Serialize};

/// One node of a random program. Those of a program come each before its own operands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramNode {
    pub depth: usize,
    pub label: String,
    #[serde(rename = "type")]
    pub sort: String,
    pub expected: String,
    /// For any but the first, from a program of its own. A leaf has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
}

impl ProgramNode {
    pub fn is_wrong(&self) -> bool {
        self.actual.as_ref().is_some_and(|actual| *actual != self.expected)
    }
}

/// A result of the same call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherResult {
    pub name: String,
    pub expected: Value,
    pub actual: Value,
    pub right: bool,
}

/// Which point some coordinates are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointName {
    /// An operand's, or `expected` or `actual`.
    pub name: String,
    /// As in `X`, `Y`, `Z`.
    pub coordinates: Vec<String>,
    /// As in `-2G`.
    pub point: String,
}

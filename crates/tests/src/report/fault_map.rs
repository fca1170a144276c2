//! The results for all 65,536 pairs of operands of an 8-bit operation, which the lab draws as a picture.
//!
//! Only the actual results are stored. The expected ones are computed again when the map is read.

use clarith_arith::expr::Formula;
use clarith_arith::operands::Generator;
use clarith_arith::{Batch, Name, Oracle, Spec, Value};
use clarith_lang::opencl;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultMap {
    in_vector: bool,
    /// Each pair's result in hex digits, in the order of [`Self::cells`]. A pair that was not sent has dashes.
    results: String,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub a: Value,
    pub b: Value,
    /// The expected and the actual result, or `None` where OpenCL defines none.
    pub results: Option<(Value, Value)>,
}

impl Cell {
    pub fn is_wrong(&self) -> bool {
        self.results.as_ref().is_some_and(|(expected, actual)| expected != actual)
    }
}

impl FaultMap {
    pub const PAIRS: usize = 1 << 16;

    /// Every pair, with the first operand changing fastest, if the spec is just a formula of two bytes.
    pub(crate) fn pairs(spec: &Spec) -> Option<Batch> {
        let signature = &spec.signature;
        let is_plain = spec.flags().is_empty() && matches!(spec.postconditions(), [only] if only.equivalence.is_none());
        let is_mappable = is_plain && signature.inputs.len() == 2 && signature.size() == Some(Self::PAIRS as u64);
        let has_bytes = signature.inputs.iter().all(|input| input.ty.bits() == 8);
        (is_mappable && has_bytes).then(|| Generator::new(spec, signature.clone()).numbered((0..1 << 16).collect()))
    }

    pub(crate) fn new(oracle: &Oracle, results: impl Iterator<Item = Option<Value>>) -> Self {
        let digits = oracle.spec.signature.result.bits() / 4;
        let written = |result: Option<Value>| result.map_or_else(|| "-".repeat(digits), |it| it.hex()[2..].into());
        Self { in_vector: oracle.in_vector, results: results.map(written).collect() }
    }

    /// The pair with bit patterns `a` and `b` is at `256 * b + a`.
    pub(super) fn cells(&self, formula: Formula) -> Option<Vec<Cell>> {
        let oracle = Oracle { in_vector: self.in_vector, ..Oracle::new(Spec::plain(formula, opencl::error_bound)) };
        let (pairs, ty) = (FaultMap::pairs(&oracle.spec)?, oracle.spec.signature.result);
        let expected = oracle.expect(&pairs);
        let cell = |(row, digits): (usize, &[u8])| {
            let actual = str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
            let right = expected.admitted[row].then(|| expected.outputs[Name::R].value(row));
            let [a, b] = [0, 1].map(|at| pairs.columns[at].value(row));
            Cell { a, b, results: right.zip(actual.map(|word| Value::new(ty, word))) }
        };
        let cells = Vec::from_iter((0..FaultMap::PAIRS).zip(self.results.as_bytes().chunks(ty.bits() / 4)).map(cell));
        (cells.len() == FaultMap::PAIRS).then_some(cells)
    }
}

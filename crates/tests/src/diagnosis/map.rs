//! The results for all 65,536 pairs of an 8-bit operation, to be drawn.

use clarith_core::expr::Formula;
use clarith_core::operands::Generator;
use clarith_core::ops::Operands;
use clarith_core::value::{Bits, Value};
use serde::{Deserialize, Serialize};

use crate::report::Evidence;

pub const PAIRS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultMap {
    in_vector: bool,
    /// Each pair's result in hex digits, in the order of [`Evidence::cells`]. Dashes were not sent.
    results: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub a: Value,
    pub b: Value,
    /// The expected and the actual result, or `None` where OpenCL defines none.
    pub results: Option<(Value, Value)>,
}

impl Cell {
    pub fn is_wrong(&self) -> bool {
        self.results.is_some_and(|(expected, actual)| expected != actual)
    }
}

/// Every pair, with the first operand changing fastest, if the formula takes two of 8 bits.
pub fn pairs(formula: &Formula) -> Option<impl Iterator<Item = Operands> + use<>> {
    let generator = Generator::new(formula, None);
    let is_mappable = generator.free_slots().len() == 2 && generator.domain_bits() == 16;
    is_mappable.then(|| (0..PAIRS as u64).map(move |index| generator.numbered(index)))
}

impl FaultMap {
    pub(super) fn new(formula: &Formula, in_vector: bool, results: impl Iterator<Item = Option<Value>>) -> Self {
        let digits = formula.root.ty().bits() / 4;
        let results =
            results.map(|result| result.map_or_else(|| "-".repeat(digits), |it| format!("{:0digits$x}", it.word())));
        Self { in_vector, results: results.collect() }
    }
}

impl Evidence {
    /// The map's cells. The pair with bit patterns `a` and `b` is at `256 * b + a`.
    pub fn cells(&self) -> Option<Vec<Cell>> {
        let (map, (formula, _)) = self.map.as_ref().zip(self.formula())?;
        let (slots, ty) = (formula.operands(), formula.root.ty());
        let digits = map.results.as_bytes().chunks(ty.bits() / 4);
        let cell = |(operands, digits): (Operands, &[u8])| {
            let actual = str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
            let expected = formula.evaluate(&operands, map.in_vector).ok().map(|answer| answer.value);
            let [a, b] = [slots[0], slots[1]].map(|(slot, ty)| Value::of(ty, operands[slot]));
            Cell { a, b, results: expected.zip(actual.map(|word| Value::of(ty, Bits::from(word)))) }
        };
        Some(Vec::from_iter(pairs(&formula)?.zip(digits).map(cell))).filter(|cells| cells.len() == PAIRS)
    }
}

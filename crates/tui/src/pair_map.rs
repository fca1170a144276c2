//! The expected and actual results of an 8-bit operation on all 65,536 pairs of operands.

use std::ops::Range;

use clarith_arith::{Type, Value};
use clarith_tests::report::{Cell, Evidence};

/// How many values each operand has.
pub const SIDE: usize = 256;

/// The positions of `a` and `b` among their types' values, where the least value is at 0.
pub type Pair = (usize, usize);

pub struct PairMap {
    types: [Type; 2],
    result_type: Type,
    /// The expected and actual bits of each pair, with `a` changing fastest.
    results: Vec<Option<(u64, u64)>>,
    pub wrong: usize,
    pub defined: usize,
}

fn rank(value: &Value) -> usize {
    (value.ty.number(value.word()) - value.ty.least()) as usize
}

impl PairMap {
    /// `None` unless the failure's evidence has a map.
    pub fn decode(evidence: &Evidence) -> Option<Self> {
        let cells = evidence.cells()?;
        let (types, result_type) = cells.iter().find_map(|it| Some(([it.a.ty, it.b.ty], it.results.as_ref()?.0.ty)))?;
        let mut results = vec![None; SIDE * SIDE];
        for cell in &cells {
            *results.get_mut(rank(&cell.b) * SIDE + rank(&cell.a))? =
                cell.results.as_ref().map(|(right, got)| (right.word(), got.word()));
        }
        let wrong = cells.iter().filter(|cell| cell.is_wrong()).count();
        Some(Self { types, result_type, defined: results.iter().flatten().count(), results, wrong })
    }

    /// `None` if the operands are not of this map's types.
    pub fn pair_of(&self, a: &Value, b: &Value) -> Option<Pair> {
        ([a.ty, b.ty] == self.types).then(|| (rank(a), rank(b)))
    }

    pub fn cell(&self, (a, b): Pair) -> Cell {
        let operand = |ty: Type, rank: usize| Value::new(ty, ty.least() + rank as i128);
        let result = |bits: u64| Value::new(self.result_type, bits);
        let results = self.results[b * SIDE + a].map(|(expected, actual)| (result(expected), result(actual)));
        Cell { a: operand(self.types[0], a), b: operand(self.types[1], b), results }
    }

    /// The first wrong pair after this one, wrapping around at the end.
    pub fn next_wrong(&self, (a, b): Pair) -> Option<Pair> {
        let mut order = (1..=self.results.len()).map(|step| (b * SIDE + a + step) % self.results.len());
        order.find(|&at| self.results[at].is_some_and(|(right, got)| right != got)).map(|at| (at % SIDE, at / SIDE))
    }

    /// How many of the pairs in a rectangle are wrong, and how many are defined.
    pub fn count(&self, (across, upwards): (Range<usize>, Range<usize>)) -> (usize, usize) {
        let results = upwards.flat_map(|b| self.results[b * SIDE..][across.clone()].iter().flatten());
        results.fold((0, 0), |(wrong, all), (right, got)| (wrong + usize::from(right != got), all + 1))
    }
}

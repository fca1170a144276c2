//! All 65,536 pairs of an 8-bit operation as a picture, with `a` across and `b` upwards.

use std::ops::Range;

use clarith_arith::{Type, Value};
use clarith_tests::report::Cell;

use crate::ui::Role::{Bad, Cursor, Faint, Good, Plain};
use crate::ui::{Page, Piece, Row};

/// The values of each operand.
pub const SIDE: usize = 256;

/// The room left of the picture, for `b`'s values and the axis.
pub const MARGIN: usize = 5;

/// Ranks among an operand's values, the least being 0.
pub type Pair = (usize, usize);

pub struct Picture {
    types: [Type; 2],
    result_type: Type,
    /// The expected and actual bits of each pair, with `a` changing fastest.
    results: Vec<Option<(u64, u64)>>,
    pub wrong: usize,
    pub defined: usize,
}

/// The part of a picture that is drawn, and how large.
#[derive(Clone, Copy, Default)]
pub struct Window {
    /// The least pair in it.
    pub corner: Pair,
    /// Values along each side.
    pub span: usize,
    pub rows: usize,
}

impl Window {
    /// A character is about twice as tall as it is wide.
    pub fn columns(&self) -> usize {
        2 * self.rows
    }

    /// The ranks of `a` and of `b` under one character. Rows count from the top.
    pub fn under(&self, column: usize, row: usize) -> (Range<usize>, Range<usize>) {
        let part = |start: usize, index: usize, parts: usize| {
            let first = start + index * self.span / parts;
            first..(start + (index + 1) * self.span / parts).max(first + 1)
        };
        (part(self.corner.0, column, self.columns()), part(self.corner.1, self.rows - 1 - row, self.rows))
    }
}

fn rank(value: &Value) -> usize {
    (value.ty.number(value.word()) - value.ty.least()) as usize
}

impl Picture {
    pub fn new(cells: &[Cell]) -> Option<Self> {
        let (types, result_type) = cells.iter().find_map(|it| Some(([it.a.ty, it.b.ty], it.results.as_ref()?.0.ty)))?;
        let mut results = vec![None; SIDE * SIDE];
        for cell in cells {
            *results.get_mut(rank(&cell.b) * SIDE + rank(&cell.a))? =
                cell.results.as_ref().map(|(right, got)| (right.word(), got.word()));
        }
        let wrong = cells.iter().filter(|cell| cell.is_wrong()).count();
        Some(Self { types, result_type, defined: results.iter().flatten().count(), results, wrong })
    }

    /// The pair that these operands are, if they are one.
    pub fn pair_of(&self, a: &Value, b: &Value) -> Option<Pair> {
        ([a.ty, b.ty] == self.types).then(|| (rank(a), rank(b)))
    }

    pub fn cell(&self, (a, b): Pair) -> Cell {
        let operand = |ty: Type, rank: usize| Value::new(ty, ty.least() + rank as i128);
        let result = |bits: u64| Value::new(self.result_type, bits);
        let results = self.results[b * SIDE + a].map(|(expected, actual)| (result(expected), result(actual)));
        Cell { a: operand(self.types[0], a), b: operand(self.types[1], b), results }
    }

    /// The first wrong pair after this one, going round.
    pub fn next_wrong(&self, (a, b): Pair) -> Option<Pair> {
        let mut order = (1..=self.results.len()).map(|step| (b * SIDE + a + step) % self.results.len());
        order.find(|&at| self.results[at].is_some_and(|(right, got)| right != got)).map(|at| (at % SIDE, at / SIDE))
    }

    /// Denser as more of the pairs are wrong. One wrong pair is enough to show.
    fn shade(&self, (across, upwards): (Range<usize>, Range<usize>)) -> Piece {
        let results = upwards.flat_map(|b| self.results[b * SIDE..][across.clone()].iter().flatten());
        match results.fold((0, 0), |(wrong, all), (right, got)| (wrong + usize::from(right != got), all + 1)) {
            (_, 0) => Plain.of(" "),
            (0, _) => Good.of("·"),
            (wrong, all) => Bad.of(['░', '▒', '▓', '█'][(4 * wrong / all).min(3)]),
        }
    }

    /// The window with its axes, which take two more rows.
    pub fn drawn(&self, window: Window, cursor: Option<Pair>) -> Page {
        let mut page = Page::new(MARGIN + window.columns());
        let last = (window.corner.0 + window.span - 1, window.corner.1 + window.span - 1);
        let (least, greatest) = (self.cell(window.corner), self.cell(last));
        for row in 0..window.rows {
            let label = match row {
                0 => greatest.b.decimal(),
                _ if row == window.rows - 1 => least.b.decimal(),
                _ if row == window.rows / 2 - 1 => "b ".into(),
                _ => String::new(),
            };
            let characters = (0..window.columns()).map(|column| match (window.under(column, row), cursor) {
                ((across, upwards), Some((a, b))) if across.contains(&a) && upwards.contains(&b) => Cursor.of("+"),
                (pairs, _) => self.shade(pairs),
            });
            page.line([Faint.of(format!("{label:>4}│"))].into_iter().chain(characters).collect());
        }
        let (half, rest) = (window.rows, window.rows - 1);
        page.line(vec![Faint.of(format!("    ╰{}", "─".repeat(window.columns())))]);
        page.line(vec![Faint.of(format!("     {:half$}a{:>rest$}", least.a.decimal(), greatest.a.decimal()))]);
        page
    }
}

pub fn legend() -> Row {
    vec![Good.of("·"), Plain.of(" right  "), Bad.of("░▒▓█"), Plain.of(" few to all wrong")]
}

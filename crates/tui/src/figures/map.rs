//! Draws the map of an 8-bit operation's wrong results, with `a` across and `b` upwards.

use std::ops::Range;

use crate::pair_map::{Pair, PairMap};
use crate::ui::Role::{Bad, Cursor, Faint, Good, Plain};
use crate::ui::{Page, Row, Span};

/// The width to the left of the map, for `b`'s values and the axis.
pub const MARGIN: usize = 5;

/// The part of a map that is drawn, and how large.
#[derive(Clone, Copy, Default)]
pub struct Viewport {
    /// The pair at the bottom left.
    pub corner: Pair,
    /// How many values each side covers.
    pub span: usize,
    pub rows: usize,
}

impl Viewport {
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

/// A character that is denser as more of its pairs are wrong. One wrong pair is enough to show.
fn shade(counts: (usize, usize)) -> Span {
    match counts {
        (_, 0) => Plain.of(" "),
        (0, _) => Good.of("·"),
        (wrong, all) => Bad.of(['░', '▒', '▓', '█'][(4 * wrong / all).min(3)]),
    }
}

/// The viewport with its axes, which take two more rows.
pub fn draw(map: &PairMap, viewport: Viewport, cursor: Option<Pair>) -> Page {
    let mut page = Page::new(MARGIN + viewport.columns());
    let last = (viewport.corner.0 + viewport.span - 1, viewport.corner.1 + viewport.span - 1);
    let (least, greatest) = (map.cell(viewport.corner), map.cell(last));
    for row in 0..viewport.rows {
        let label = match row {
            0 => greatest.b.decimal(),
            _ if row == viewport.rows - 1 => least.b.decimal(),
            _ if row == viewport.rows / 2 - 1 => "b ".into(),
            _ => String::new(),
        };
        let characters = (0..viewport.columns()).map(|column| match (viewport.under(column, row), cursor) {
            ((across, upwards), Some((a, b))) if across.contains(&a) && upwards.contains(&b) => Cursor.of("+"),
            (pairs, _) => shade(map.count(pairs)),
        });
        page.line([Faint.of(format!("{label:>4}│"))].into_iter().chain(characters).collect());
    }
    let (half, rest) = (viewport.rows, viewport.rows - 1);
    page.line(vec![Faint.of(format!("    ╰{}", "─".repeat(viewport.columns())))]);
    page.line(vec![Faint.of(format!("     {:half$}a{:>rest$}", least.a.decimal(), greatest.a.decimal()))]);
    page
}

pub fn legend() -> Row {
    vec![Good.of("·"), Plain.of(" right  "), Bad.of("░▒▓█"), Plain.of(" few to all wrong")]
}

//! The map of a buffer's wrong elements.

use clarith_tests::report::ElementMap;

use super::{map, number};
use crate::ui::Page;
use crate::ui::Role::{Bad, Faint, Good};

pub fn write(ElementMap { columns, cell: [height, width], rows }: &ElementMap, page: &mut Page) {
    let start = |row: usize| format!("[{}]", row.saturating_mul(*height).saturating_mul(*columns));
    let margin = start(rows.len().saturating_sub(1)).len();
    // On a narrow page, a character stands for the worst of several cells.
    let room = page.width.saturating_sub(margin + 1).max(1);
    let joined = rows.iter().map(String::len).max().unwrap_or(0).div_ceil(room).max(1);
    for (index, row) in rows.iter().enumerate() {
        let cells = row.as_bytes().chunks(joined).map(|cells| match (cells.iter().min(), cells.iter().max()) {
            (_, Some(b'0')) => Good.of('·'),
            (Some(b'4'), _) => Bad.of('█'),
            (_, Some(b'1')) => Bad.of('░'),
            (_, Some(b'2')) => Bad.of('▒'),
            _ => Bad.of('▓'),
        });
        page.line([Faint.of(format!("{:>margin$} ", start(index)))].into_iter().chain(cells).collect());
    }
    let scale = format!(" · rows of {}, {height} × {} in a character", number(columns), width.saturating_mul(joined));
    page.line(map::legend().into_iter().chain([Faint.of(scale)]).collect());
}

//! Draws rows of text, frames and scroll bars into the terminal's buffer. Whatever does not fit is clipped.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Position, Rect};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::Role::{Accent, Faint, Heading, Plain, Strong};
use super::{Role, Row, Span, Theme, shortened, width_of};

pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    /// Where the terminal's own cursor is to be shown.
    pub caret: Option<Position>,
}

/// The room for text within a frame.
pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(2, 1))
}

/// What is left of `area` under its first `lines`.
pub fn below(area: Rect, lines: u16) -> Rect {
    let lines = lines.min(area.height);
    Rect { y: area.y + lines, height: area.height - lines, ..area }
}

pub fn centred(area: Rect, width: u16, height: usize) -> Rect {
    area.centered(Constraint::Length(width), Constraint::Length(height.min(area.height.into()) as u16))
}

impl<'a> Canvas<'a> {
    pub fn new(buffer: &'a mut Buffer, theme: Theme) -> Self {
        Self { buffer, theme, caret: None }
    }

    /// Draws on the first line of `area`.
    pub fn row(&mut self, area: Rect, row: &[Span]) {
        let area = area.intersection(self.buffer.area);
        let mut x = area.x;
        for span in shortened(row, area.width.into()).iter().filter(|_| !area.is_empty()) {
            let style = ratatui::style::Style::reset().patch(self.theme.style(span.role));
            x = self.buffer.set_stringn(x, area.y, span.text(), (area.right() - x).into(), style).0;
        }
    }

    pub fn row_at_right(&mut self, area: Rect, row: &[Span]) {
        let width = width_of(row).min(area.width.into()) as u16;
        self.row(Rect { x: area.right() - width, width, ..area }, row);
    }

    pub fn rows(&mut self, area: Rect, rows: &[Row]) {
        area.rows().zip(rows).for_each(|(line, row)| self.row(line, row));
    }

    /// Clears `area` and draws a border around it. Returns the room within.
    pub fn frame(&mut self, area: Rect, role: Role) -> Rect {
        Clear.render(area, self.buffer);
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.style(role))
            .render(area, self.buffer);
        inside(area)
    }

    pub fn pane(&mut self, area: Rect, title: &str, has_focus: bool) -> Rect {
        let inside = self.frame(area, if has_focus { Accent } else { Faint });
        let title = shortened(&[if has_focus { Heading } else { Strong }.of(title)], inside.width.into());
        self.row(area.inner(Margin::new(1, 0)), &[vec![Plain.of(" ")], title, vec![Plain.of(" ")]].concat());
        inside
    }

    /// A remark in the bottom border of a pane.
    pub fn footnote(&mut self, pane: Rect, row: &[Span]) {
        if let Some(bottom) = pane.inner(Margin::new(1, 0)).rows().next_back() {
            self.row_at_right(bottom, row);
        }
    }

    /// Draws a scroll bar in the border to the right of `rows`, if they show only some of the `total` lines.
    pub fn scrollbar(&mut self, rows: Rect, first: usize, total: usize) {
        let height = usize::from(rows.height);
        if total > height {
            let length = (height * height / total).max(1);
            let start = (first * height.saturating_sub(length)).div_ceil(total - height);
            for line in rows.rows().skip(start).take(length) {
                self.row(Rect { x: rows.right() + 1, width: 1, ..line }, &[Accent.of("┃")]);
            }
        }
    }
}

//! A scrolling list, whose cursor stays on its item as others come and go.

use ratatui::layout::Rect;

use super::Role::{Accent, Cursor};
use super::{Canvas, Navigation, Row, fitted};

pub struct List<T> {
    items: Vec<T>,
    cursor: usize,
    first: usize,
    area: Rect,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), cursor: 0, first: 0, area: Rect::ZERO }
    }
}

impl<T: Copy + PartialEq> List<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn current(&self) -> Option<T> {
        self.items.get(self.cursor).copied()
    }

    /// Replaces the items. The cursor stays on the same item, and that item stays on the same line of the screen.
    pub fn replace(&mut self, items: Vec<T>) {
        let (current, line) = (self.current(), self.cursor.saturating_sub(self.first));
        self.items = items;
        if let Some(item) = current {
            self.go_to(item);
        }
        self.go_to_index(self.cursor);
        self.first = self.cursor.saturating_sub(line);
    }

    pub fn go_to(&mut self, item: T) {
        self.cursor = self.items.iter().position(|other| *other == item).unwrap_or(self.cursor);
    }

    pub fn go_to_index(&mut self, index: usize) {
        self.cursor = index.min(self.items.len().saturating_sub(1));
    }

    pub fn navigate(&mut self, navigation: Navigation) {
        self.go_to_index(match navigation {
            Navigation::Click(at) if self.area.contains(at) => self.first + usize::from(at.y - self.area.y),
            _ => navigation.line_after(self.cursor, self.area.height),
        });
    }

    /// Scrolls so that `area` shows the cursor, and its neighbours if there is room.
    pub fn prepare(&mut self, area: Rect) {
        let height = usize::from(area.height).max(1);
        let margin = usize::from(height > 2);
        self.area = area;
        self.first = self.first.min(self.cursor.saturating_sub(margin));
        self.first = self.first.max((self.cursor + margin + 1).saturating_sub(height));
        self.first = self.first.min(self.items.len().saturating_sub(height));
    }

    /// Only the visible rows are built.
    pub fn draw(&self, has_focus: bool, canvas: &mut Canvas, row: impl Fn(T, usize) -> Row) {
        let width = usize::from(self.area.width);
        for (line, (index, &item)) in self.area.rows().zip(self.items.iter().enumerate().skip(self.first)) {
            let mut row = fitted(&row(item, width), width);
            if index == self.cursor {
                row.iter_mut().filter(|_| has_focus).for_each(|span| span.role = Cursor);
                canvas.row(Rect { x: line.x.saturating_sub(1), width: 1, ..line }, &[Accent.of("▐")]);
            }
            canvas.row(line, &row);
        }
        canvas.scrollbar(self.area, self.first, self.items.len());
    }
}

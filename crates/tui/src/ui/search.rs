//! The line in which the user types a filter, after pressing `/`.

use ratatui::layout::Rect;

use super::Role::Key;
use super::{Canvas, TextField};

#[derive(Default)]
pub struct SearchBox {
    pub field: TextField,
    pub is_typing: bool,
}

impl SearchBox {
    pub fn is_shown(&self) -> bool {
        self.is_typing || !self.field.text().is_empty()
    }

    pub fn draw(&self, area: Rect, canvas: &mut Canvas) {
        if self.is_shown() && area.width > 2 {
            canvas.row(area, &[Key.of("/")]);
            self.field.draw(Rect { x: area.x + 2, width: area.width - 2, ..area }, self.is_typing, canvas);
        }
    }
}

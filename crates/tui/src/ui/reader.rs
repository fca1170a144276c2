//! A page in a pane, scrolled.

use ratatui::layout::Rect;

use super::Gesture;
use super::{Canvas, Page, inside};

pub struct Reader {
    pub area: Rect,
    title: String,
    page: Page,
    first: usize,
}

impl Default for Reader {
    fn default() -> Self {
        Self { area: Rect::ZERO, title: String::new(), page: Page::new(0_usize), first: 0 }
    }
}

impl Reader {
    /// An empty page of the right width for a pane in `area`.
    pub fn page_for(area: Rect) -> Page {
        Page::new(inside(area).width)
    }

    /// A new title means new matter, which is read from the top.
    pub fn show(&mut self, area: Rect, title: String, page: Page) {
        let first = if title == self.title { self.first } else { 0 };
        *self = Self { area, title, page, first };
        self.first = first.min(self.last_first());
    }

    fn last_first(&self) -> usize {
        self.page.rows().len().saturating_sub(inside(self.area).height.into())
    }

    pub fn navigate(&mut self, gesture: Gesture) {
        let page = (inside(self.area).height as isize - 1).max(1);
        self.first = self.last_first().min(match gesture {
            Gesture::Lines(count) | Gesture::Wheel(_, count) => self.first.saturating_add_signed(count),
            Gesture::Pages(count) => self.first.saturating_add_signed(count * page),
            Gesture::Home => 0,
            Gesture::End => usize::MAX,
            Gesture::Click(_) | Gesture::OtherPane => self.first,
        });
    }

    /// `way_in` is the key that gives it the focus.
    pub fn draw(&self, has_focus: bool, way_in: &str, canvas: &mut Canvas) {
        let inside = canvas.pane(self.area, &self.title, has_focus);
        canvas.rows(inside, &self.page.rows()[self.first..]);
        canvas.scrollbar(inside, self.first, self.page.rows().len());
        if self.first < self.last_first() {
            canvas.footnote(self.area, &format!("{} for more", if has_focus { "↓" } else { way_in }));
        }
    }
}

//! A pane that shows a [`Page`] and scrolls through it.

use ratatui::layout::Rect;

use super::{Canvas, Navigation, Page, Role, inside};

pub struct Pager {
    pub area: Rect,
    title: String,
    page: Page,
    first: usize,
}

impl Default for Pager {
    fn default() -> Self {
        Self { area: Rect::ZERO, title: String::new(), page: Page::new(0_usize), first: 0 }
    }
}

impl Pager {
    /// An empty page of the right width for a pane in `area`.
    pub fn page_for(area: Rect) -> Page {
        Page::new(inside(area).width)
    }

    /// Replaces the page. A new title means new content, so the pager goes back to the top.
    pub fn show(&mut self, area: Rect, title: String, page: Page) {
        let first = if title == self.title { self.first } else { 0 };
        *self = Self { area, title, page, first };
        self.first = first.min(self.max_scroll());
    }

    fn max_scroll(&self) -> usize {
        self.page.rows().len().saturating_sub(inside(self.area).height.into())
    }

    pub fn navigate(&mut self, navigation: Navigation) {
        self.first = navigation.line_after(self.first, inside(self.area).height).min(self.max_scroll());
    }

    /// `focus_key` names the key that gives this pane the focus.
    pub fn draw(&self, has_focus: bool, focus_key: &str, canvas: &mut Canvas) {
        let inside = canvas.pane(self.area, &self.title, has_focus);
        canvas.rows(inside, &self.page.rows()[self.first..]);
        canvas.scrollbar(inside, self.first, self.page.rows().len());
        if self.first < self.max_scroll() {
            canvas.footnote(
                self.area,
                &[Role::Faint.of(format!(" {} for more ", if has_focus { "↓" } else { focus_key }))],
            );
        }
    }
}

//! A list, and a pager with the details of its current item. On a wide screen they are side by side. On a narrow one
//! the list is above the pager, and the pager takes the whole screen while it has the focus.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{List, Navigation, Pager};

pub const WIDE_SCREEN: u16 = 118;

/// On a narrow screen lower than this, only the pane with the focus is shown.
const TALL_SCREEN: u16 = 14;

/// The list's share of the screen, when it is beside the pager and when it is above.
pub struct ListShare {
    pub beside: Constraint,
    pub above: Constraint,
}

pub struct Panes<T> {
    pub list: List<T>,
    pub pager: Pager,
    pub is_in_pager: bool,
    /// The list's area, including its frame. It is empty while the list is hidden.
    pub list_area: Rect,
}

impl<T> Default for Panes<T> {
    fn default() -> Self {
        Self { list: List::default(), pager: Pager::default(), is_in_pager: false, list_area: Rect::ZERO }
    }
}

impl<T: Copy + PartialEq> Panes<T> {
    /// Divides `area` between the panes, and returns the pager's part.
    pub fn lay_out(&mut self, area: Rect, split: ListShare) -> Rect {
        let pager_area;
        [self.list_area, pager_area] = match self.is_in_pager {
            _ if area.width >= WIDE_SCREEN => area.layout(&Layout::horizontal([split.beside, Constraint::Fill(1)])),
            true => [Rect::ZERO, area],
            false if area.height < TALL_SCREEN => [area, Rect::ZERO],
            false => area.layout(&Layout::vertical([split.above, Constraint::Fill(1)])),
        };
        pager_area
    }

    pub fn navigate(&mut self, navigation: Navigation) {
        match navigation {
            Navigation::OtherPane => self.is_in_pager ^= true,
            Navigation::Click(at) if self.pager.area.contains(at) => self.is_in_pager = true,
            Navigation::Click(at) if self.list_area.contains(at) => self.is_in_pager = false,
            _ => {}
        }
        let is_for_pager = match navigation {
            Navigation::Wheel(at, _) => self.pager.area.contains(at),
            _ => self.is_in_pager,
        };
        if is_for_pager { self.pager.navigate(navigation) } else { self.list.navigate(navigation) }
    }
}

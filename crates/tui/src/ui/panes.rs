//! A list, and a reader for its current item: side by side on a wide screen, or else one above
//! the other. There the reader takes the whole screen while it has the focus.

use ratatui::layout::{Constraint, Layout, Rect};

use super::Gesture;
use super::{List, Reader};

pub const WIDE: u16 = 118;

/// On a narrow screen lower than this, only the pane with the focus is shown.
const TALL: u16 = 14;

/// The list's share of the screen.
pub struct Split {
    pub beside: Constraint,
    pub above: Constraint,
}

pub struct Panes<T> {
    pub list: List<T>,
    pub reader: Reader,
    pub is_reading: bool,
    /// With its frame. Empty while it is hidden.
    pub list_area: Rect,
}

impl<T> Default for Panes<T> {
    fn default() -> Self {
        Self { list: List::default(), reader: Reader::default(), is_reading: false, list_area: Rect::ZERO }
    }
}

impl<T: Copy + PartialEq> Panes<T> {
    /// Returns the reader's area.
    pub fn lay_out(&mut self, area: Rect, split: Split) -> Rect {
        let reader_area;
        [self.list_area, reader_area] = match self.is_reading {
            _ if area.width >= WIDE => area.layout(&Layout::horizontal([split.beside, Constraint::Fill(1)])),
            true => [Rect::ZERO, area],
            false if area.height < TALL => [area, Rect::ZERO],
            false => area.layout(&Layout::vertical([split.above, Constraint::Fill(1)])),
        };
        reader_area
    }

    pub fn navigate(&mut self, gesture: Gesture) {
        match gesture {
            Gesture::OtherPane => self.is_reading ^= true,
            Gesture::Click(at) if self.reader.area.contains(at) => self.is_reading = true,
            Gesture::Click(at) if self.list_area.contains(at) => self.is_reading = false,
            _ => {}
        }
        let is_for_reader = match gesture {
            Gesture::Wheel(at, _) => self.reader.area.contains(at),
            _ => self.is_reading,
        };
        if is_for_reader { self.reader.navigate(gesture) } else { self.list.navigate(gesture) }
    }
}

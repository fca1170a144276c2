//! The keys and mouse actions that move a cursor or scroll. They are the same in every view.

use ratatui::layout::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Navigation {
    Lines(isize),
    Pages(isize),
    Home,
    End,
    OtherPane,
    Click(Position),
    Wheel(Position, isize),
}

impl Navigation {
    /// The line that this moves to from `line`, in a pane of `height` lines. It may be past the end.
    pub fn line_after(self, line: usize, height: u16) -> usize {
        match self {
            Self::Lines(count) | Self::Wheel(_, count) => line.saturating_add_signed(count),
            Self::Pages(count) => line.saturating_add_signed(count * (height as isize - 1).max(1)),
            Self::Home => 0,
            Self::End => usize::MAX,
            Self::Click(_) | Self::OtherPane => line,
        }
    }
}

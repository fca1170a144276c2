//! Ways of moving about, which every view takes alike.

use ratatui::layout::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Lines(isize),
    Pages(isize),
    Home,
    End,
    OtherPane,
    Click(Position),
    Wheel(Position, isize),
}

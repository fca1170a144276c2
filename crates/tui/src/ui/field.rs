//! A field in which the user edits one line of text. It is drawn either scrolled sideways or wrapped.

use std::ops::Range;

use clarith_arith::expr::MAX_LENGTH;
use clarith_text::printable_line;
use crossterm::event::Event;
use ratatui::layout::{Position, Rect};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;
use unicode_width::UnicodeWidthChar;

use super::Role::{Bad, Plain, WrongDigit};
use super::{Canvas, Row};

/// Well past the longest expression, so that one that is too long gets an error and is not silently cut.
const MAX_CHARS: usize = 2 * MAX_LENGTH;

#[derive(Clone, Debug, Default)]
pub struct TextField(Input);

/// A field's text, broken into rows.
pub struct WrappedText {
    pub rows: Vec<Row>,
    /// The cursor's column and row.
    caret: (usize, usize),
}

impl TextField {
    pub fn new(text: &str) -> Self {
        let mut field = Self::default();
        field.replace_before_cursor(0, text);
        field
    }

    pub fn text(&self) -> &str {
        self.0.value()
    }

    pub fn before_cursor(&self) -> &str {
        let text = self.text();
        text.char_indices().nth(self.0.cursor()).map_or(text, |(end, _)| &text[..end])
    }

    /// Puts `text` in place of the `bytes` before the cursor.
    pub fn replace_before_cursor(&mut self, bytes: usize, text: &str) {
        let (before, after) = self.text().split_at(self.before_cursor().len());
        let text = printable_line(&text.replace(['\r', '\n', '\t'], " "));
        let before = String::from_iter(before[..before.len() - bytes].chars().chain(text.chars()).take(MAX_CHARS));
        let cursor = before.chars().count();
        self.0 = Input::new(before + after).with_cursor(cursor);
    }

    /// Applies a key or a paste. Returns whether the text changed.
    pub fn edit(&mut self, event: &Event) -> bool {
        if let Event::Paste(text) = event {
            self.replace_before_cursor(0, text.trim());
            return true;
        }
        self.0.handle_event(event).is_some_and(|changed| changed.value)
    }

    /// Wraps the text, with a row of `^` under the `marked` bytes.
    pub fn wrapped(&self, width: u16, marked: Option<Range<usize>>) -> WrappedText {
        let (mut wrapped, mut column) = (WrappedText { rows: vec![Row::new()], caret: (0, 0) }, 0);
        let (cursor, mut carets) = (self.before_cursor().len(), None);
        for (at, ch) in self.text().char_indices().chain([(self.text().len(), ' ')]) {
            let char_width =
                printable_line(ch.encode_utf8(&mut [0; 4])).chars().filter_map(|it| it.width()).sum::<usize>();
            if column + char_width > width.into() {
                wrapped.rows.push(Row::new());
                column = 0;
            }
            let row = wrapped.rows.len() - 1;
            let is_marked = marked.as_ref().is_some_and(|marked| marked.contains(&at) || marked.start == at);
            wrapped.rows[row].push(if is_marked && ch != ' ' { WrongDigit } else { Plain }.of(ch));
            if at == cursor {
                wrapped.caret = (column, row);
            }
            if is_marked {
                let (marked_row, _, count) = carets.get_or_insert((row, column, 0));
                *count += if *marked_row == row { char_width } else { 0 };
            }
            column += char_width;
        }
        if let Some((row, column, count)) = carets {
            wrapped.rows.insert(row + 1, vec![Plain.repeated(" ", column), Bad.repeated("^", count)]);
            wrapped.caret.1 += usize::from(wrapped.caret.1 > row);
        }
        wrapped
    }

    /// Draws the text on one line, which scrolls to keep the cursor in view.
    pub fn draw(&self, area: Rect, has_focus: bool, canvas: &mut Canvas) {
        let hidden = if has_focus { self.0.visual_scroll(usize::from(area.width).saturating_sub(2)) } else { 0 };
        let mut skipped = 0;
        let shown = self.text().chars().skip_while(|ch| {
            skipped += ch.width().unwrap_or(0);
            skipped <= hidden
        });
        canvas.row(area, &[Plain.of(String::from_iter(shown))]);
        if has_focus {
            canvas.caret = Some(Position::new(area.x + self.0.visual_cursor().saturating_sub(hidden) as u16, area.y));
        }
    }
}

impl WrappedText {
    /// Draws as many rows as fit, including the one with the cursor.
    pub fn draw(&self, area: Rect, has_focus: bool, canvas: &mut Canvas) {
        let (column, row) = self.caret;
        let first = (row + 1).saturating_sub(area.height.max(1).into());
        canvas.rows(area, &self.rows[first..]);
        canvas.scrollbar(area, first, self.rows.len());
        if has_focus {
            canvas.caret = Some(Position::new(area.x + column as u16, area.y + (row - first) as u16));
        }
    }
}

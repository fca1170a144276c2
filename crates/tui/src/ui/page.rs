//! Rows of text that are wrapped to a width as they are added, so that nothing is cut off.

use super::Role::{Faint, Heading, Plain, Warning};
use super::text::wrapped;
use super::{Role, Row, Span, fitted, shortened, width_of};

/// A log or a source is cut at these limits, since it is laid out again for each frame.
const MAX_LINES: usize = 1000;
const MAX_CHARS: usize = 2000;

const LABEL_WIDTH: usize = 14;
const MIN_NAME_WIDTH: usize = 16;

pub struct Page {
    pub width: usize,
    rows: Vec<Row>,
}

impl Page {
    pub fn new(width: impl Into<usize>) -> Self {
        Self { width: width.into(), rows: Vec::new() }
    }

    pub fn rows(&self) -> &[Row] {
        let blank = self.rows.iter().rev().take_while(|row| row.is_empty()).count();
        &self.rows[..self.rows.len() - blank]
    }

    pub fn line(&mut self, row: Row) {
        if width_of(&row) <= self.width { self.rows.push(row) } else { self.rows.extend(wrapped(&row, self.width)) }
    }

    /// Adds a line that ends in a `name`, such as a device's. The name is shortened to fit, since its start
    /// identifies it.
    pub fn line_ending_in(&mut self, mut row: Row, name: Span) {
        let room = self.width.saturating_sub(wrapped(&row, self.width).last().map_or(0, |last| width_of(last)));
        row.extend(shortened(&[name], room.max(MIN_NAME_WIDTH)));
        self.line(row);
    }

    pub fn text(&mut self, role: Role, text: &str) {
        self.listing(text, |_| Vec::new(), |line| vec![role.of(line)]);
    }

    /// Adds each line of `text`, as `styled` makes it, after the `margin` for that line's index.
    pub fn listing(&mut self, text: &str, margin: impl Fn(usize) -> Row, styled: impl Fn(&str) -> Row) {
        let mut lines = text.trim_end().lines();
        for (index, line) in lines.by_ref().take(MAX_LINES).enumerate() {
            let end = line.char_indices().nth(MAX_CHARS).map(|(end, _)| end);
            let mut row = styled(&line[..end.unwrap_or(line.len())]);
            row.extend(end.map(|_| Faint.of("…")));
            self.hanging(margin(index), row);
        }
        if let more @ 1.. = lines.count() {
            self.line(vec![Faint.of(format!("… and {more} more lines"))]);
        }
    }

    /// Adds `margin` and then `row`, whose further lines are indented by the margin's width.
    pub fn hanging(&mut self, mut margin: Row, row: Row) {
        let indent = width_of(&margin);
        if 2 * indent > self.width {
            self.line(margin);
            return self.line(row);
        }
        for line in wrapped(&row, self.width - indent) {
            margin.extend(line);
            self.rows.push(std::mem::replace(&mut margin, vec![Plain.repeated(" ", indent)]));
        }
    }

    pub fn field(&mut self, label: &str, value: Span) {
        self.hanging(vec![Faint.of(format!("{label:LABEL_WIDTH$} "))], vec![value]);
    }

    pub fn warning(&mut self, text: &str) {
        self.hanging(vec![Warning.of("! ")], vec![Plain.of(text)]);
    }

    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| !row.is_empty()) {
            self.rows.push(Vec::new());
        }
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.line(vec![Heading.of(title)]);
    }

    pub fn append(&mut self, page: &Self) {
        self.rows.extend_from_slice(page.rows());
    }

    /// Two pages side by side, each as wide as it was made.
    pub fn beside(&mut self, left: &Self, right: &Self) {
        for index in 0..left.rows().len().max(right.rows().len()) {
            let mut row = fitted(left.rows.get(index).map_or(&[], Vec::as_slice), self.width - right.width);
            row.extend(right.rows.get(index).into_iter().flatten().cloned());
            self.rows.push(row);
        }
    }
}

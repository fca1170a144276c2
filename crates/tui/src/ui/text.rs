//! Styled text. All that is drawn is made of [`Span`]s. No span holds a control character, so text from a driver or
//! a file cannot send escape sequences to the terminal.

use std::fmt::Display;

use clarith_text::printable_line;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Role;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    text: String,
    pub role: Role,
}

/// One line of the screen.
pub type Row = Vec<Span>;

impl Role {
    pub fn of(self, text: impl Display) -> Span {
        Span { text: printable_line(&text.to_string()), role: self }
    }

    pub fn repeated(self, text: &str, count: usize) -> Span {
        self.of(text.repeat(count))
    }
}

impl Span {
    pub fn text(&self) -> &str {
        &self.text
    }
}

pub fn width_of(row: &[Span]) -> usize {
    row.iter().map(|span| span.text.width()).sum()
}

type StyledChar = (char, Role);

fn styled_chars(row: &[Span]) -> impl Iterator<Item = StyledChar> {
    row.iter().flat_map(|span| span.text.chars().map(|ch| (ch, span.role)))
}

fn joined(styled_chars: &[StyledChar]) -> Row {
    let span = |run: &[StyledChar]| Span { text: run.iter().map(|(ch, _)| ch).collect(), role: run[0].1 };
    styled_chars.chunk_by(|left, right| left.1 == right.1).map(span).collect()
}

fn fitting(styled_chars: impl IntoIterator<Item = StyledChar>, mut room: usize) -> impl Iterator<Item = StyledChar> {
    styled_chars.into_iter().map_while(move |ch| {
        room = room.checked_sub(ch.0.width().unwrap_or(0))?;
        Some(ch)
    })
}

/// At most `width` wide, and ending in `…` if anything is left out.
pub fn shortened(row: &[Span], width: usize) -> Row {
    if width_of(row) <= width {
        return row.into();
    }
    let mut kept: Vec<_> = fitting(styled_chars(row), width.saturating_sub(1)).collect();
    kept.extend((width > 0).then(|| ('…', kept.last().map_or(Role::Plain, |ch| ch.1))));
    joined(&kept)
}

/// Exactly `width` wide.
pub fn fitted(row: &[Span], width: usize) -> Row {
    let mut row = shortened(row, width);
    row.push(Role::Plain.repeated(" ", width.saturating_sub(width_of(&row))));
    row
}

/// Breaks lines between words. A number that is too long for any line is broken after a `_`.
pub fn wrapped(row: &[Span], width: usize) -> Vec<Row> {
    let styled_chars: Vec<_> = styled_chars(row).collect();
    let (mut rest, mut rows) = (&styled_chars[..], Vec::new());
    loop {
        let room = fitting(rest.iter().copied(), width).count().max(1);
        if room >= rest.len() {
            rows.push(joined(rest));
            return rows;
        }
        let last = |wanted: char, within: usize| rest[..within].iter().rposition(|ch| ch.0 == wanted);
        let word_fits =
            |at: &usize| rest[at + 1..].iter().take(width + 1).take_while(|it| it.0 != ' ').count() <= width;
        let (end, next) = match (last(' ', room + 1).filter(|&at| at > 0).filter(word_fits), last('_', room)) {
            (Some(space), _) => (space, space + 1),
            (None, Some(separator)) if 2 * separator > room => (separator + 1, separator + 1),
            _ => (room, room),
        };
        rows.push(joined(&rest[..end]));
        rest = &rest[next..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(row: &Row) -> String {
        row.iter().map(Span::text).collect()
    }

    #[test]
    fn words_break_at_spaces_and_numbers_at_groups() {
        let lines = |text, width| Vec::from_iter(wrapped(&[Role::Plain.of(text)], width).iter().map(plain));
        assert_eq!(lines("one two three", 7), ["one two", "three"]);
        assert_eq!(lines("0xaaaa_bbbb_cccc_dddd", 14), ["0xaaaa_bbbb_", "cccc_dddd"]);
        assert_eq!(lines("漢字漢", 4), ["漢字", "漢"]);
        assert_eq!(lines("ab", 0), ["a", "b"]);
    }

    #[test]
    fn what_is_cut_says_so() {
        assert_eq!(plain(&fitted(&[Role::Plain.of("12345")], 4)), "123…");
        assert_eq!(plain(&fitted(&[Role::Plain.of("漢字漢")], 4)), "漢… ");
    }
}

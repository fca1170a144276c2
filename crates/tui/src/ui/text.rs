//! Styled text. All that is drawn is made of [`Piece`]s, and no piece holds a control character.

use std::fmt::Display;

use clarith_text::printable_line;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Role;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    text: String,
    pub role: Role,
}

/// One line of the screen.
pub type Row = Vec<Piece>;

impl Role {
    pub fn of(self, text: impl Display) -> Piece {
        Piece { text: printable_line(&text.to_string()), role: self }
    }

    pub fn repeated(self, text: &str, count: usize) -> Piece {
        self.of(text.repeat(count))
    }
}

impl Piece {
    pub fn text(&self) -> &str {
        &self.text
    }
}

pub fn width_of(row: &[Piece]) -> usize {
    row.iter().map(|piece| piece.text.width()).sum()
}

type Letter = (char, Role);

fn letters(row: &[Piece]) -> impl Iterator<Item = Letter> {
    row.iter().flat_map(|piece| piece.text.chars().map(|letter| (letter, piece.role)))
}

fn joined(letters: &[Letter]) -> Row {
    let piece = |run: &[Letter]| Piece { text: run.iter().map(|(letter, _)| letter).collect(), role: run[0].1 };
    letters.chunk_by(|left, right| left.1 == right.1).map(piece).collect()
}

fn fitting(letters: impl IntoIterator<Item = Letter>, mut room: usize) -> impl Iterator<Item = Letter> {
    letters.into_iter().map_while(move |letter| {
        room = room.checked_sub(letter.0.width().unwrap_or(0))?;
        Some(letter)
    })
}

/// At most `width` wide, and ending in `…` if anything is left out.
pub fn shortened(row: &[Piece], width: usize) -> Row {
    if width_of(row) <= width {
        return row.into();
    }
    let mut kept: Vec<_> = fitting(letters(row), width.saturating_sub(1)).collect();
    kept.extend((width > 0).then(|| ('…', kept.last().map_or(Role::Plain, |letter| letter.1))));
    joined(&kept)
}

/// Exactly `width` wide.
pub fn fitted(row: &[Piece], width: usize) -> Row {
    let mut row = shortened(row, width);
    row.push(Role::Plain.repeated(" ", width.saturating_sub(width_of(&row))));
    row
}

/// Breaks between words, and inside a number that is too long for any line after a `_`.
pub fn wrapped(row: &[Piece], width: usize) -> Vec<Row> {
    let letters: Vec<_> = letters(row).collect();
    let (mut rest, mut rows) = (&letters[..], Vec::new());
    loop {
        let room = fitting(rest.iter().copied(), width).count().max(1);
        if room >= rest.len() {
            rows.push(joined(rest));
            return rows;
        }
        let last = |wanted: char, within: usize| rest[..within].iter().rposition(|letter| letter.0 == wanted);
        let word_fits =
            |at: &usize| rest[at + 1..].iter().take(width + 1).take_while(|it| it.0 != ' ').count() <= width;
        let (end, next) = match (last(' ', room + 1).filter(|&at| at > 0).filter(word_fits), last('_', room)) {
            (Some(space), _) => (space, space + 1),
            (None, Some(joint)) if 2 * joint > room => (joint + 1, joint + 1),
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
        row.iter().map(Piece::text).collect()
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

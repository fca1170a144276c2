//! Helpers for the text that clarith shows: escaping what users and drivers wrote so that it cannot drive
//! a terminal, errors that point into a file, and small pieces of wording.
//!
//! Everything here is internal, and changes without notice.

#![doc(hidden)]

mod diagnostic;
mod names;

pub use diagnostic::{Diagnostic, DiagnosticDetails, SourceError};
pub use names::{CaseId, DeviceLabel, SuiteName};

/// `text` with every character that could drive a terminal spelt out. Line breaks stay.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\n' => safe.push('\n'),
            '\t' => safe.push_str("    "),
            _ if character.is_control() || reorders_text => safe.extend(character.escape_default()),
            _ => safe.push(character),
        }
    }
    safe
}

/// Like [`printable`], for a name that must stay on one line.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// `text` in backticks, shortened so that a message stays readable.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 90;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// A "did you mean" for the known word that `word` is most likely a misspelling of.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    known
        .into_iter()
        .map(|name| {
            let likeness = strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase());
            (likeness, name)
        })
        .filter(|(likeness, _)| *likeness >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| format!("did you mean `{name}`?"))
}

/// `digits` with a `_` before every `size` of them, counted from the right.
pub fn grouped(digits: &str, size: usize) -> String {
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        let follows_a_digit = index > 0 && text != "-";
        if follows_a_digit && (digits.len() - index).is_multiple_of(size) {
            text.push('_');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun, as in `1 case` and `2 cases`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let ending = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\u{202e}é\n"), "a\\u{1b}[2J\\u{9b}\\r\\u{202e}é\n");
        assert_eq!(printable_line("a\nb"), "a\\nb");
    }

    #[test]
    fn only_a_near_miss_is_suggested() {
        let keys = ["kernel_name", "name", "global_size"];
        assert_eq!(suggestion("Kernal_name", keys).as_deref(), Some("did you mean `kernel_name`?"));
        assert_eq!(suggestion("colour", keys), None);
    }

    #[test]
    fn digits_group_from_the_right() {
        assert_eq!(grouped("1234567", 3), "1_234_567");
        assert_eq!(grouped("-128", 3), "-128");
    }
}

//! Sets apart the keywords, types, numbers and comments of OpenCL C and CUDA, one line at a time.

use crate::ui::Role::{Accent, Faint, Good, Plain, Warning};
use crate::ui::{Role, Row};

const KEYWORDS: &str = "kernel global local constant device host shared forceinline restrict const constexpr volatile static inline \
    extern typedef struct class template typename namespace using asm if else for while do switch case break continue return";
const TYPES: &str =
    "void bool auto unsigned signed size_t char uchar short ushort int uint long ulong half float double";

fn role_of(word: &str) -> Role {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let scalar = word.trim_start_matches("__").trim_end_matches("_t").trim_end_matches(|it: char| it.is_ascii_digit());
    match word {
        _ if word.starts_with(|it: char| it.is_ascii_digit()) => Warning,
        _ if word.starts_with('#') || is_in(KEYWORDS, word.trim_matches('_')) => Accent,
        _ if is_in(TYPES, word) || is_in(TYPES, scalar) => Good,
        _ => Plain,
    }
}

/// Whether the text that follows `before` starts inside a comment.
pub fn ends_in_comment(before: &str) -> bool {
    let opening =
        before.rfind("/*").filter(|&at| !before[..at].rsplit('\n').next().is_some_and(|line| line.contains("//")));
    opening.is_some_and(|at| !before[at + 2..].contains("*/"))
}

/// `is_in_comment` says whether the line starts inside a comment, and afterwards whether the next one does.
pub fn highlighted(mut line: &str, is_in_comment: &mut bool) -> Row {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_' || it == '#';
    let mut row = Row::new();
    while let Some(first) = line.chars().next() {
        let (length, role) = match first {
            _ if *is_in_comment || line.starts_with("/*") => {
                let start = if *is_in_comment { 0 } else { 2 };
                let end = line[start..].find("*/").map(|at| start + at + 2);
                *is_in_comment = end.is_none();
                (end, Faint)
            }
            _ if line.starts_with("//") => (None, Faint),
            '"' => (line[1..].find('"').map(|at| at + 2), Warning),
            _ if is_in_word(first) => {
                let end = line.find(|it| !(is_in_word(it) || (it == '.' && first.is_ascii_digit())));
                (end, role_of(&line[..end.unwrap_or(line.len())]))
            }
            _ => (Some(first.len_utf8()), Plain),
        };
        let (token, rest) = line.split_at(length.unwrap_or(line.len()));
        row.push(role.of(token));
        line = rest;
    }
    row
}

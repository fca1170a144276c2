//! OpenCL C with line numbers, and its keywords and comments set apart.

use clarith_arith::Type;
use clarith_tests::report::Excerpt;

use crate::ui::Role::{Accent, Faint, Plain};
use crate::ui::{Page, Row};

const KEYWORDS: [&str; 14] = [
    "kernel", "global", "local", "constant", "const", "volatile", "void", "bool", "size_t", "if", "else", "for",
    "while", "return",
];

pub fn write(excerpt: &Excerpt, page: &mut Page) {
    let digits = (excerpt.first_line.saturating_add(excerpt.text.lines().count())).to_string().len();
    page.heading(&format!("Kernel, from {}", excerpt.origin));
    let margin = |index| vec![Faint.of(format!("{:digits$} │ ", excerpt.first_line.saturating_add(index)))];
    page.listing(&excerpt.text, margin, highlighted);
}

fn highlighted(line: &str) -> Row {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let ends_word = |ch: char| !ch.is_alphanumeric() && ch != '_';
    let spans = code.split_inclusive(ends_word).flat_map(|part| {
        let (word, rest) = part.split_at(part.trim_end_matches(ends_word).len());
        let scalar = word.trim_start_matches("__").trim_end_matches(|ch: char| ch.is_ascii_digit());
        let is_keyword = KEYWORDS.contains(&scalar) || Type::OPERANDS.iter().any(|ty| ty.to_string() == scalar);
        [if is_keyword { Accent } else { Plain }.of(word), Plain.of(rest)]
    });
    spans.chain([Faint.of(comment)]).collect()
}

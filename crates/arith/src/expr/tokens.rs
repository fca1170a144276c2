//! Splitting an expression into numbers, names and symbols.

use std::ops::Range;
use std::sync::LazyLock;

use clarith_text::{SourceError, quoted};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Number,
    Name,
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: String,
    pub span: Range<usize>,
}

/// A number continues over white space while digits follow, as in a constant that is pasted from a standard.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi) ^ (?:
        (?<number> 0x (?: p[+-] | [0-9a-z_.] )* (?: \s+ [0-9a-f_]+ (?-u:\b) )*
                 | \.?[0-9] (?: e[+-] | [0-9a-z_.] )* (?: \s+ [0-9_]+ (?-u:\b) )* )
      | (?<name> [a-z_] [a-z0-9_.]* )
      | \*\* | << | >> | <= | >= | == | != | && | \|\| | [-+*/%&|~^!<>(),?:=;\x{2212}\x{d7}] )";
    Regex::new(pattern).expect("a valid pattern")
});

/// The last token is always [`TokenKind::End`].
pub fn split(text: &str) -> Result<Vec<Token>, SourceError> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == '\u{feff}');
        let start = text.len() - rest.len();
        let Some(next) = rest.chars().next() else {
            let end = text.trim_end().len();
            tokens.push(Token { kind: TokenKind::End, text: String::new(), span: end..end });
            return Ok(tokens);
        };
        let found = TOKEN.captures(rest).ok_or_else(|| {
            let message = format!("{} has no meaning in an expression", quoted(&next.to_string()));
            SourceError::new(start..start + next.len_utf8(), message)
        })?;
        let (kind, word) = match &found[0] {
            word if found.name("number").is_some() => (TokenKind::Number, word.split_whitespace().collect()),
            word if found.name("name").is_some() => (TokenKind::Name, word.into()),
            "\u{2212}" => (TokenKind::Symbol, "-".into()),
            "\u{d7}" => (TokenKind::Symbol, "*".into()),
            word => (TokenKind::Symbol, word.into()),
        };
        tokens.push(Token { kind, text: word, span: start..start + found[0].len() });
        rest = &rest[found[0].len()..];
    }
}

//! Cuts PTX into words, numbers, strings and marks.

use clarith_text::quoted;

use super::ParseError;

/// A stream of tokens with one of lookahead. At the end of the text every token is empty.
#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
    next: &'a str,
    /// Where the last token that was taken ends.
    taken: usize,
    /// The line of the next token, and that of the last one taken.
    pub line: u32,
    last_line: u32,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

pub(super) fn is_name(token: &str) -> bool {
    token.len() > usize::from(token.starts_with('%'))
        && token.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$' | '%'))
}

/// An opcode keeps its modifiers, but a directive ends at the next dot, since `.reg.b32` is two words.
fn word_length(text: &[u8]) -> usize {
    let is_decimal = text[0].is_ascii_digit() && !text.get(1).is_some_and(|it| b"xXfFdDbB".contains(it));
    let mut length = 1;
    loop {
        length += match text[length..] {
            [byte, ..] if is_in_word(byte) => 1,
            [b'.', ..] if text[0] != b'.' => 1,
            [b':', b':', ..] => 2,
            [b'+' | b'-', ..] if is_decimal && matches!(text[length - 1], b'e' | b'E') => 1,
            _ => return length,
        };
    }
}

fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [] => 0,
        [b'"', rest @ ..] => {
            let mut is_escaped = false;
            let closes = |&byte: &u8| {
                let closes = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                closes
            };
            rest.iter().position(closes).map_or(1, |inside| inside + 2)
        }
        [b'<', b'<', ..] | [b'>', b'>', ..] => 2,
        bytes @ ([b'.' | b'%', second, ..] | [second, ..]) if is_in_word(*second) => word_length(bytes),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, rest: text, next: "", taken: 0, line: 1, last_line: 1 };
        lexer.take();
        lexer
    }

    pub fn peek(&self) -> &'a str {
        self.next
    }

    /// Where the next token starts.
    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len() - self.next.len()
    }

    /// The text that has been taken since that offset.
    pub fn text_since(&self, offset: usize) -> &'a str {
        &self.text[offset..self.taken.max(offset)]
    }

    pub fn peek_second(&self) -> &'a str {
        let mut ahead = self.clone();
        ahead.take();
        ahead.next
    }

    pub fn take(&mut self) -> &'a str {
        (self.last_line, self.taken) = (self.line, self.text.len() - self.rest.len());
        loop {
            let skipped = match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n' | b'\x0b' | b'\x0c', ..] => 1,
                [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map_or(self.rest.len(), |inside| inside + 4),
                _ => break,
            };
            let (gap, rest) = self.rest.split_at(skipped);
            (self.line, self.rest) = (self.line + gap.bytes().filter(|&byte| byte == b'\n').count() as u32, rest);
        }
        let (token, rest) = self.rest.split_at(token_length(self.rest));
        self.rest = rest;
        std::mem::replace(&mut self.next, token)
    }

    /// Takes the next token if it is `wanted`.
    pub fn accept(&mut self, wanted: &str) -> bool {
        let is_there = self.next == wanted;
        if is_there {
            self.take();
        }
        is_there
    }

    pub fn expect(&mut self, wanted: &str) -> Result<(), ParseError> {
        if self.accept(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str, ParseError> {
        if is_name(self.next) { Ok(self.take()) } else { Err(self.unexpected("a name")) }
    }

    /// Whether the next token is on the line of the last one. Some directives end with their line.
    pub fn is_on_same_line(&self) -> bool {
        self.line == self.last_line && !self.next.is_empty()
    }

    /// Skips to the end of a statement whose contents do not matter.
    pub fn skip_past(&mut self, end: &str) -> Result<(), ParseError> {
        while !self.next.is_empty() && self.next != end {
            self.take();
        }
        self.expect(end)
    }

    pub fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError { line: self.line, message: message.into() }
    }

    pub fn unexpected(&self, wanted: &str) -> ParseError {
        let found = if self.next.is_empty() { "the end of the text".into() } else { quoted(self.next) };
        self.error(format!("expected {wanted}, not {found}"))
    }
}

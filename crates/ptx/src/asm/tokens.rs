//! Preprocessed C or C++, cut finely enough to find functions and `asm` statements in it.

use std::ops::Range;

use crate::module::is_system_header;

/// Clang's own limit.
const MAX_NESTING: usize = 256;

/// Words, literals and single marks. Directives are left out, and so is all that comes from a system header.
pub struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The first token of each stretch that a line marker gives to a file, and that file's quoted name.
    files: Vec<(usize, &'a str)>,
}

struct Token {
    start: u32,
    end: u32,
    line: u32,
    /// For a bracket, the one that matches it. Otherwise the token itself.
    partner: u32,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut all = Self { text, tokens: Vec::new(), files: Vec::new() };
        let (mut number, mut end_of_line) = (1u32, 0);
        let mut is_in_system_header = false;
        for line in text.split_inclusive('\n') {
            end_of_line += line.len();
            if let Some((next_number, file, is_system)) = line_marker(line) {
                all.files.push((all.tokens.len(), file));
                (number, is_in_system_header) = (next_number, is_system);
                continue;
            }
            let mut rest =
                if is_in_system_header || line.trim_start().starts_with('#') { "" } else { line.trim_start() };
            while !rest.is_empty() {
                let (start, length) = (end_of_line - rest.len(), token_length(rest));
                let partner = all.tokens.len() as u32;
                all.tokens.push(Token { start: start as u32, end: (start + length) as u32, line: number, partner });
                rest = rest[length..].trim_start();
            }
            number = number.saturating_add(1);
        }
        all.match_brackets();
        all
    }

    /// Stops at a bracket that has no partner or is too deep, which is for the compiler to report.
    fn match_brackets(&mut self) -> Option<()> {
        let mut open = Vec::new();
        for index in 0..self.len() {
            match self.get(index) {
                "(" | "[" | "{" => open.push((open.len() < MAX_NESTING).then_some(index)?),
                ")" | "]" | "}" => {
                    let partner = open.pop()?;
                    (self.tokens[index].partner, self.tokens[partner].partner) = (partner as u32, index as u32);
                }
                _ => {}
            }
        }
        Some(())
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Empty past the end.
    pub fn get(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.text[token.start as usize..token.end as usize])
    }

    /// The bracket that matches this one; any other token is its own partner.
    pub fn partner(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(index, |token| token.partner as usize)
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.get(index).starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
    }

    /// The tokens of `range` that are outside its brackets, each opening bracket standing for its group.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.partner(index).max(index) + 1))
            .take_while(move |&index| index < range.end)
    }

    /// The token's line, and the quoted name of its file.
    fn place(&self, index: usize) -> (u32, &'a str) {
        let stretches = self.files.partition_point(|&(first, _)| first <= index);
        let line = self.tokens.get(index).or(self.tokens.last()).map_or(1, |token| token.line);
        (line, self.files[..stretches].last().map_or("\"<source>\"", |(_, quoted)| quoted))
    }

    pub fn file_and_line(&self, index: usize) -> (String, u32) {
        let (line, file) = self.place(index);
        (string_value(file).unwrap_or("<source>".into()), line)
    }
}

/// The line and the quoted file in `# 12 "a.h" 1 3`, and whether that is a header of the system or of CUDA's toolkit.
fn line_marker(line: &str) -> Option<(u32, &str, bool)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(' ')?;
    let (file, flags) = rest.split_at(rest.rfind('"')? + 1);
    Some((number.parse().ok()?, file, flags.contains('3') || is_system_header(file.trim_matches('"'))))
}

fn token_length(text: &str) -> usize {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let mut escaped = false;
            let closing = text[1..].find(|next| {
                let closes = next == quote && !escaped;
                escaped = next == '\\' && !escaped;
                closes
            });
            closing.map_or(text.trim_end().len(), |offset| offset + 2)
        }
        Some(first) if is_in_word(first) => text.find(|next| !is_in_word(next)).unwrap_or(text.len()),
        first => first.map_or(0, char::len_utf8),
    }
}

/// What a string literal stands for, or `None` for any other token.
pub fn string_value(literal: &str) -> Option<String> {
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let number = |digits: &str, radix, most| {
            let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            Some((u8::from_str_radix(&digits[..length], radix).ok()?, length))
        };
        let (byte, length) = match escape.bytes().next()? {
            b'n' => (b'\n', 1),
            b't' | b'r' | b'f' | b'v' => (b' ', 1),
            b'0'..=b'7' => number(escape, 8, 3)?,
            b'x' => number(&escape[1..], 16, 2).map(|(byte, length)| (byte, length + 1))?,
            mark @ (b'\\' | b'"' | b'\'' | b'?') => (mark, 1),
            _ => return None,
        };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Some(String::from_utf8_lossy(&bytes).into())
}

//! Preprocessed OpenCL C, cut finely enough to find functions and `asm` statements in it.

use std::ops::Range;

use clarith_text::printable_line;

use super::Remark;

/// Clang's own limit.
const MAX_NESTING: usize = 256;

/// Words, literals and single marks. White space and directives lie in the gaps between them.
pub struct Tokens<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The first token of each stretch that a `#line` gives to a file, and that file's quoted name.
    files: Vec<(usize, &'a str)>,
    /// The first bracket that has no partner, or is too deep.
    bad_bracket: Option<(usize, &'static str)>,
}

struct Token {
    start: u32,
    end: u32,
    line: u32,
    /// For a bracket, the one that matches it. Otherwise the token itself.
    partner: u32,
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut all = Self { text, tokens: Vec::new(), files: Vec::new(), bad_bracket: None };
        let (mut number, mut end_of_line) = (1u32, 0);
        for line in text.split_inclusive('\n') {
            end_of_line += line.len();
            if let Some((next_number, file)) = line_marker(line) {
                all.files.push((all.tokens.len(), file));
                number = next_number;
                continue;
            }
            let mut rest = if line.trim_start().starts_with('#') { "" } else { line.trim_start() };
            while !rest.is_empty() {
                let (start, length) = (end_of_line - rest.len(), token_length(rest));
                let partner = all.tokens.len() as u32;
                all.tokens.push(Token { start: start as u32, end: (start + length) as u32, line: number, partner });
                rest = rest[length..].trim_start();
            }
            number = number.saturating_add(1);
        }
        all.bad_bracket = all.match_brackets().err();
        all
    }

    fn match_brackets(&mut self) -> Result<(), (usize, &'static str)> {
        let mut open = Vec::new();
        for index in 0..self.len() {
            let opener = match self.get(index) {
                "(" | "[" | "{" if open.len() == MAX_NESTING => return Err((index, "is nested more than 256 deep")),
                "(" | "[" | "{" => {
                    open.push(index);
                    continue;
                }
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            let partner = open.pop().filter(|&partner| self.get(partner) == opener);
            let partner = partner.ok_or((index, "has no partner"))?;
            self.tokens[index].partner = partner as u32;
            self.tokens[partner].partner = index as u32;
        }
        open.pop().map_or(Ok(()), |index| Err((index, "is never closed")))
    }

    pub fn check_brackets(&self) -> Result<(), Remark> {
        self.bad_bracket.map_or(Ok(()), |(at, fault)| Err(Remark::new(at, format!("this `{}` {fault}", self.get(at)))))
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

    /// The white space and directives before a token, or after the last one.
    pub fn gap_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |previous| self.tokens[previous].end as usize);
        &self.text[start..self.tokens.get(index).map_or(self.text.len(), |token| token.start as usize)]
    }

    /// The tokens of `range` that are outside its brackets, each opening bracket standing for its group.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.partner(index).max(index) + 1))
            .take_while(move |&index| index < range.end)
    }

    /// The token's line, and the quoted name of its file.
    pub fn place(&self, index: usize) -> (u32, &'a str) {
        let stretches = self.files.partition_point(|&(first, _)| first <= index);
        let line = self.tokens.get(index).or(self.tokens.last()).map_or(1, |token| token.line);
        (line, self.files[..stretches].last().map_or("\"<source>\"", |(_, quoted)| quoted))
    }

    pub fn file_and_line(&self, index: usize) -> (String, u32) {
        let (line, file) = self.place(index);
        (string_value(file).unwrap_or("<source>".into()), line)
    }

    /// `file:line: message`, on one line.
    pub fn located(&self, remark: &Remark) -> String {
        let (file, line) = self.file_and_line(remark.token);
        printable_line(&format!("{file}:{line}: {}", remark.message))
    }
}

fn line_marker(line: &str) -> Option<(u32, &str)> {
    let (number, file) = line.strip_prefix("#line ")?.split_once(' ')?;
    Some((number.parse().ok()?, file.trim_end()))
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

//! The syntax of the PTX inside an `asm` statement.

use std::sync::LazyLock;

use clarith_text::quoted;
use regex::Regex;

/// A comment, an operand, a register with `%`, a word or number, or any other mark.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)//[^\n]*|/\*.*?(?:\*/|$)|%[0-9]+|%\[\w+\]|%[{}]|%{0,2}[A-Za-z0-9_$.]+|<<|>>|\S")
        .expect("a valid pattern")
});

/// The words between two commas.
pub type Argument<'a> = Vec<&'a str>;

#[derive(Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    /// What follows `@`.
    pub guard: Option<Argument<'a>>,
    /// With its modifiers, such as `madc.hi.cc.u32`.
    pub opcode: &'a str,
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Item<'a> {
    OpenScope,
    CloseScope,
    /// `.reg .u32 t, u<4>;`
    Registers {
        type_name: &'a str,
        names: Vec<Argument<'a>>,
    },
    Instruction(Instruction<'a>),
}

/// Each item, or why it is malformed, with the offset at which it starts.
pub fn items(template: &str) -> impl Iterator<Item = (usize, Result<Item<'_>, String>)> {
    let is_comment = |word: &str| word.starts_with("//") || word.starts_with("/*");
    let words = WORD.find_iter(template).filter(move |word| !is_comment(word.as_str()));
    let mut words = words.map(|word| (word.start(), unescaped(word.as_str())));
    std::iter::from_fn(move || {
        let (offset, first) = words.find(|&(_, word)| word != ";")?;
        let item = match first {
            "{" => Ok(Item::OpenScope),
            "}" => Ok(Item::CloseScope),
            _ => {
                let mut line = vec![first];
                let ended = words.by_ref().inspect(|&(_, word)| line.push(word)).any(|(_, word)| word == ";");
                match line.as_slice() {
                    [_, ":", ..] => Err(format!("the label {} is not emulated, nor are branches", quoted(first))),
                    [line @ .., _] if ended => item(line),
                    _ => Err(format!("{} lacks its closing `;`", quoted(first))),
                }
            }
        };
        Some((offset, item))
    })
}

fn unescaped(word: &str) -> &str {
    match word.strip_prefix('%') {
        Some(rest) if rest.starts_with(['%', '{', '}']) => rest,
        _ => word,
    }
}

fn item<'a>(line: &[&'a str]) -> Result<Item<'a>, String> {
    let instruction = |guard: Option<&[&'a str]>, opcode, rest| {
        Ok(Item::Instruction(Instruction { guard: guard.map(Vec::from), opcode, arguments: arguments(rest) }))
    };
    match *line {
        [".reg", type_name, ref rest @ ..] => Ok(Item::Registers { type_name, names: arguments(rest) }),
        [joined, ref rest @ ..] if joined.starts_with(".reg.") => {
            Ok(Item::Registers { type_name: &joined[".reg".len()..], names: arguments(rest) })
        }
        ["@", "!", _, opcode, ref rest @ ..] => instruction(Some(&line[1..3]), opcode, rest),
        ["@", _, opcode, ref rest @ ..] => instruction(Some(&line[1..2]), opcode, rest),
        ["@", ..] | [] => Err("expected a predicate and an instruction after `@`".into()),
        [opcode, ref rest @ ..] => instruction(None, opcode, rest),
    }
}

/// Splits at the commas that are not inside a vector's braces.
pub fn arguments<'a>(words: &[&'a str]) -> Vec<Argument<'a>> {
    let mut in_vector = false;
    let parts = words.split(|&word| {
        in_vector = word == "{" || in_vector && word != "}";
        word == "," && !in_vector
    });
    if words.is_empty() { Vec::new() } else { parts.map(Vec::from).collect() }
}

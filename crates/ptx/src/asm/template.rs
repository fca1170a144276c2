//! Which operands each instruction inside an `asm` statement reads and writes.

use std::sync::LazyLock;

use regex::Regex;

/// A comment, an operand, a register with `%`, a word or number, or any other mark.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)//[^\n]*|/\*.*?(?:\*/|$)|%[0-9]+|%\[\w+\]|%{0,2}(?:[A-Za-z0-9_$.]|::)+|\S")
        .expect("a valid pattern")
});

/// The instructions whose first operand is a value that they read. Any other writes it, unless it is an address.
const WITHOUT_RESULT: [&str; 7] = ["bar", "barrier", "bra", "brx", "nanosleep", "pmevent", "call"];

/// Operands are given by their numbers.
#[derive(Debug, Default)]
pub struct Effects {
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    pub reads_carry: bool,
    pub sets_carry: bool,
}

/// `names` has an entry for each operand. `None` if the template names an operand that is not there.
pub fn effects(template: &str, names: &[Option<&str>]) -> Option<Vec<Effects>> {
    let is_comment = |word: &&str| word.starts_with("//") || word.starts_with("/*");
    let words = Vec::from_iter(WORD.find_iter(template).map(|word| word.as_str()).filter(|word| !is_comment(word)));
    let numbers = |words: &[&str]| -> Option<Vec<usize>> {
        let operands = words.iter().filter_map(|word| word.strip_prefix('%'));
        let number = |operand: &str| match operand.strip_prefix('[') {
            Some(name) => Some(names.iter().position(|it| *it == name.strip_suffix(']'))),
            None => operand.parse().ok().map(|number: usize| (number < names.len()).then_some(number)),
        };
        operands.filter_map(number).collect()
    };
    let of_instruction = |(opcode, arguments): (&str, &[&str])| {
        let (name, modifiers) = opcode.split_once('.').unwrap_or((opcode, ""));
        let has_result =
            (!WITHOUT_RESULT.contains(&name) || modifiers.contains("red")) && arguments.first() != Some(&"[");
        let end = if arguments.first() == Some(&"{") { "}" } else { "," };
        let result_words = arguments.iter().position(|word| *word == end).unwrap_or(arguments.len());
        let (written, read) = arguments.split_at(if has_result { result_words } else { 0 });
        Some(Effects {
            reads: numbers(read)?,
            writes: numbers(written)?,
            reads_carry: matches!(name, "addc" | "subc" | "madc"),
            sets_carry: modifiers.split('.').any(|modifier| modifier == "cc"),
        })
    };
    words.split(|word| *word == ";").filter_map(opcode_and_arguments).map(of_instruction).collect()
}

/// Skips the braces, labels and guard before an instruction. `None` for a declaration.
fn opcode_and_arguments<'a, 'b>(mut line: &'b [&'a str]) -> Option<(&'a str, &'b [&'a str])> {
    loop {
        line = match line {
            ["{" | "}" | "%", rest @ ..] | [_, ":", rest @ ..] | ["@", "!", _, rest @ ..] | ["@", _, rest @ ..] => rest,
            [opcode, arguments @ ..] if !opcode.starts_with('.') => return Some((opcode, arguments)),
            _ => return None,
        };
    }
}

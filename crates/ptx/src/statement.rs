//! The C side of an `asm` statement: `asm volatile("template" : outputs : inputs : clobbers)`.

use std::ops::Range;

use clarith_text::quoted;

use super::Remark;
use super::tokens::{Tokens, string_value};

const MAX_OPERANDS: usize = 1024;

pub fn is_asm(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `=`
    Output,
    /// `+`
    Updated,
    Input,
    /// `n`
    Constant,
    /// A digit: the first value of the output with that number.
    Tied(usize),
}

pub struct Operand<'a> {
    /// From `[name]`.
    pub name: Option<&'a str>,
    pub role: Role,
    pub bits: u32,
    /// `&`
    pub early_clobber: bool,
    pub expression: Range<usize>,
}

impl Operand<'_> {
    pub fn is_output(&self) -> bool {
        matches!(self.role, Role::Output | Role::Updated)
    }
}

pub struct Statement<'a> {
    /// From the keyword to the closing parenthesis.
    pub tokens: Range<usize>,
    pub template: String,
    /// Where each string starts in the template, and its token.
    strings: Vec<(usize, usize)>,
    pub operands: Vec<Operand<'a>>,
}

impl<'a> Statement<'a> {
    pub fn parse(tokens: &Tokens<'a>, keyword: usize) -> Result<Self, Remark> {
        let mut open = keyword + 1;
        while matches!(tokens.get(open).trim_matches('_'), "volatile" | "inline") {
            open += 1;
        }
        match tokens.get(open) {
            "(" => {}
            "goto" => return Err(Remark::new(open, "`asm goto` is not emulated")),
            _ => return Err(Remark::new(keyword, "expected `(` after `asm`")),
        }
        let close = tokens.partner(open);
        let mut statement =
            Self { tokens: keyword..close + 1, template: String::new(), strings: Vec::new(), operands: Vec::new() };
        let sections = split(tokens, open + 1..close, ":");
        if sections[0].is_empty() || sections.len() > 4 {
            return Err(Remark::new(keyword, "expected `asm(\"template\" : outputs : inputs : clobbers)`"));
        }
        for index in sections[0].clone() {
            statement.strings.push((statement.template.len(), index));
            statement.template += &string(tokens, index)?;
        }
        for (section, are_outputs) in sections[1..].iter().zip([true, false]).filter(|(section, _)| !section.is_empty())
        {
            for range in split(tokens, section.clone(), ",") {
                if statement.operands.len() == MAX_OPERANDS {
                    return Err(Remark::new(range.start, format!("`asm` has more than {MAX_OPERANDS} operands")));
                }
                let operand = statement.operand(tokens, range, are_outputs)?;
                statement.operands.push(operand);
            }
        }
        Ok(statement)
    }

    /// `[name] "constraint" (expression)`
    fn operand(&self, tokens: &Tokens<'a>, range: Range<usize>, is_output: bool) -> Result<Operand<'a>, Remark> {
        let name = (tokens.get(range.start) == "[").then(|| tokens.get(range.start + 1));
        let first = if name.is_some() { tokens.partner(range.start) + 1 } else { range.start };
        let (open, close) = (tokens.partner(range.end - 1), range.end - 1);
        if tokens.get(close) != ")" || open <= first || open + 1 == close {
            return Err(Remark::new(range.start, "expected an operand such as `\"r\"(x)`"));
        }
        let constraint = (first..open).map(|index| string(tokens, index)).collect::<Result<String, _>>()?;
        let refusal = |reason: &str| Remark::new(first, format!("the constraint {} {reason}", quoted(&constraint)));

        let role = match (is_output, constraint.contains('='), constraint.contains('+')) {
            (true, true, false) => Role::Output,
            (true, false, true) => Role::Updated,
            (false, false, false) => Role::Input,
            (true, ..) => return Err(refusal("is an output's, so it needs either `=` or `+`")),
            (false, ..) => return Err(refusal("is an input's, so it cannot have `=` or `+`")),
        };
        let letters = constraint.replace(['=', '+', '&', '%', ' '], "");
        let tied = letters.parse().ok().and_then(|number: usize| Some((number, self.operands.get(number)?)));
        let (role, bits) = match (letters.as_str(), tied) {
            ("h", _) => (role, 16),
            ("r", _) => (role, 32),
            ("l", _) => (role, 64),
            ("n" | "i", _) if !is_output => (Role::Constant, 64),
            (_, Some((number, output))) if !is_output && output.role == Role::Output => {
                (Role::Tied(number), output.bits)
            }
            _ => {
                return Err(refusal("is not emulated: use `h`, `r` or `l`, or for an input `n` or an output's number"));
            }
        };
        Ok(Operand { name, role, bits, early_clobber: constraint.contains('&'), expression: open + 1..close })
    }

    /// The string that holds this byte of the template.
    pub fn token_at(&self, offset: usize) -> usize {
        let started = self.strings.partition_point(|&(start, _)| start <= offset);
        self.strings[..started].last().map_or(self.tokens.start, |&(_, token)| token)
    }
}

fn string(tokens: &Tokens, index: usize) -> Result<String, Remark> {
    let token = tokens.get(index);
    string_value(token).ok_or_else(|| Remark::new(index, format!("expected a plain string, not {}", quoted(token))))
}

fn split(tokens: &Tokens, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let ends = tokens.outermost(range.clone()).filter(|&index| tokens.get(index) == separator);
    let mut start = range.start;
    ends.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

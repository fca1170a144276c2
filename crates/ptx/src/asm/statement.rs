//! The C side of an `asm` statement: `asm volatile("template" : outputs : inputs : clobbers)`.

use std::ops::Range;

use super::template::{self, Effects};
use super::tokens::{Tokens, string_value};

pub fn is_asm(word: &str) -> bool {
    matches!(word, "asm" | "__asm" | "__asm__")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `=` or `+`, and whether it is also marked `&`.
    Output {
        is_early_clobber: bool,
    },
    Input,
    /// `n`
    Constant,
    /// A digit: the first value of the output with that number.
    Tied,
}

pub struct Operand<'a> {
    /// From `[name]`.
    pub name: Option<&'a str>,
    pub role: Role,
}

pub struct Statement<'a> {
    pub keyword: usize,
    pub operands: Vec<Operand<'a>>,
    /// Those of each instruction, in order.
    pub effects: Vec<Effects>,
}

impl<'a> Statement<'a> {
    /// `None` unless it is inline PTX with operands in the usual form.
    pub fn parse(tokens: &Tokens<'a>, keyword: usize) -> Option<Self> {
        let open = (keyword + 1..).find(|&at| !matches!(tokens.get(at).trim_matches('_'), "volatile" | "inline"))?;
        let sections = split(tokens, open + 1..tokens.partner(open), ":");
        let template = joined_strings(tokens, sections[0].clone()).filter(|_| tokens.get(open) == "(")?;
        let ranges =
            sections[1..].iter().take(2).filter(|it| !it.is_empty()).flat_map(|it| split(tokens, it.clone(), ","));
        let operands = ranges.map(|range| operand(tokens, range)).collect::<Option<Vec<_>>>()?;
        let effects = template::effects(&template, &Vec::from_iter(operands.iter().map(|operand| operand.name)))?;
        Some(Self { keyword, operands, effects })
    }

    /// Whether it reads a carry that it cannot have set itself.
    pub fn takes_carry(&self) -> bool {
        self.effects.iter().find(|it| it.reads_carry || it.sets_carry).is_some_and(|first| first.reads_carry)
    }
}

/// `[name] "constraint" (expression)`
fn operand<'a>(tokens: &Tokens<'a>, range: Range<usize>) -> Option<Operand<'a>> {
    let name = (tokens.get(range.start) == "[").then(|| tokens.get(range.start + 1));
    let first = if name.is_some() { tokens.partner(range.start) + 1 } else { range.start };
    let constraint = joined_strings(tokens, first..tokens.partner(range.end - 1))?;
    let role = match constraint.trim_matches(['=', '+', '&', '%', ' ']) {
        "h" | "r" | "l" | "q" | "f" | "d" if constraint.contains(['=', '+']) => {
            Role::Output { is_early_clobber: constraint.contains('&') }
        }
        "h" | "r" | "l" | "q" | "f" | "d" => Role::Input,
        "n" | "i" | "C" => Role::Constant,
        digits => digits.parse::<usize>().ok().map(|_| Role::Tied)?,
    };
    Some(Operand { name, role })
}

fn joined_strings(tokens: &Tokens, range: Range<usize>) -> Option<String> {
    range.map(|index| string_value(tokens.get(index))).collect()
}

fn split(tokens: &Tokens, range: Range<usize>, separator: &str) -> Vec<Range<usize>> {
    let ends = tokens.outermost(range.clone()).filter(|&index| tokens.get(index) == separator);
    let mut start = range.start;
    ends.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

//! An instruction's arguments as OpenCL C, with a record of the operands that it reads and writes.

use clarith_text::{counted, quoted};

use super::registers::{self, Registers};
use super::statement::{Operand, Role};
use super::types::{self, Type};

/// What one instruction does to its statement's operands, by their numbers, and to the carry flag.
#[derive(Debug, Default)]
pub struct Effects {
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    pub reads_carry: bool,
    pub sets_carry: bool,
    /// Whether a predicate decides if it runs.
    pub is_guarded: bool,
}

/// How wide a register may be. Only `cvt` takes one that is wider than its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    OrWider,
}

pub struct Arguments<'a> {
    pub operands: &'a [Operand<'a>],
    pub registers: &'a mut Registers,
    pub effects: Effects,
}

impl Arguments<'_> {
    /// An expression for the argument's value as a `ty`, extended to a `ulong`.
    pub fn read(&mut self, words: &[&str], ty: Type, fit: Fit) -> Result<String, String> {
        let value = match *words {
            ["!", word] if ty == Type::PREDICATE => format!("!{}", self.register(word, ty, fit)?.0),
            [word] if self.is_register(word)? => {
                self.effects.reads.extend(self.operand(word)?);
                self.register(word, ty, fit)?.0
            }
            _ => self.constant(words)?,
        };
        Ok(ty.extended(&value))
    }

    /// A statement that puts `value` in the argument.
    pub fn write(&mut self, words: &[&str], ty: Type, fit: Fit, value: &str) -> Result<String, String> {
        match *words {
            ["_"] => Ok(String::new()),
            [word] if self.is_register(word)? => {
                self.effects.writes.extend(self.operand(word)?);
                let (variable, bits) = self.register(word, ty, fit)?;
                Ok(format!("{variable} = ({})({value}); ", types::storage(bits)))
            }
            _ => Err(format!("its result needs a register, not {}", quoted(&words.join(" ")))),
        }
    }

    fn is_register(&self, word: &str) -> Result<bool, String> {
        Ok(self.operand(word)?.map_or(registers::is_name(word), |number| self.operands[number].role != Role::Constant))
    }

    /// The operand that `%3` or `%[name]` stands for.
    fn operand(&self, word: &str) -> Result<Option<usize>, String> {
        let number = match word.strip_prefix('%') {
            Some(name) if name.starts_with('[') => {
                self.operands.iter().position(|operand| operand.name == Some(name.trim_matches(['[', ']'])))
            }
            Some(digits) if digits.starts_with(|first: char| first.is_ascii_digit()) => digits.parse().ok(),
            _ => return Ok(None),
        };
        match number.and_then(|number| self.operands.get(number)).map(|operand| operand.role) {
            Some(Role::Tied(output)) => Ok(Some(output)),
            Some(_) => Ok(number),
            None => Err(format!(
                "{} is not among the statement's {}",
                quoted(word),
                counted(self.operands.len(), "operand")
            )),
        }
    }

    fn register(&mut self, word: &str, ty: Type, fit: Fit) -> Result<(String, u32), String> {
        let (variable, bits) = match self.operand(word)? {
            Some(number) => (format!("$operand{number}"), self.operands[number].bits),
            None => self.registers.find(word)?,
        };
        if bits == ty.bits || fit == Fit::OrWider && bits > ty.bits {
            return Ok((variable, bits));
        }
        Err(format!("{} is {}, but must be {}", quoted(word), types::describe(bits), types::describe(ty.bits)))
    }

    /// A constant expression. PTX's operators bind as C's do, so it is checked and passed on.
    /// Those whose result depends on signedness, such as `>>`, are left out.
    fn constant(&mut self, words: &[&str]) -> Result<String, String> {
        let refusal = || format!("{} is not a register or an emulated integer constant", quoted(&words.join(" ")));
        let (mut text, mut depth, mut wants_value) = (String::new(), 0usize, true);
        for &word in words {
            let mut piece = word.to_owned();
            match (word, wants_value) {
                ("-" | "+" | "~", true) => {}
                ("(", true) => depth += 1,
                (")", false) if depth > 0 => depth -= 1,
                ("+" | "-" | "*" | "<<" | "&" | "|" | "^", false) => wants_value = true,
                (_, true) if !self.is_register(word)? => {
                    piece = match self.operand(word)? {
                        Some(number) => format!("$operand{number}"),
                        None => format!("{}UL", integer(word).ok_or_else(refusal)?),
                    };
                    self.effects.reads.extend(self.operand(word)?);
                    wants_value = false;
                }
                _ => return Err(refusal()),
            }
            text = text + &piece + " ";
        }
        if wants_value || depth > 0 { Err(refusal()) } else { Ok(text) }
    }
}

fn integer(word: &str) -> Option<u64> {
    let digits = word.strip_suffix('U').unwrap_or(word);
    match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => u64::from_str_radix(rest, 16),
        Some(("0b" | "0B", rest)) => u64::from_str_radix(rest, 2),
        _ => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    }
    .ok()
}

//! The registers that `.reg` declares in one function. A scope may span several statements.

use std::collections::{BTreeMap, HashMap};

use clarith_text::quoted;

use super::types::Type;

const MAX_SCOPES: usize = 256;

#[derive(Clone, Copy)]
struct Declaration {
    id: usize,
    bits: u32,
    /// `t<4>` declares `t0` to `t3`.
    count: Option<u32>,
}

#[derive(Default)]
struct Scope {
    /// The token of its `{`.
    opened_at: usize,
    /// By name, and by whether that name is followed by a number.
    declarations: HashMap<(String, bool), Declaration>,
}

#[derive(Default)]
pub struct Registers {
    outermost: Scope,
    inner: Vec<Scope>,
    declared: usize,
    /// The variable and the width of each register that an instruction names.
    pub used: BTreeMap<String, u32>,
}

impl Registers {
    pub fn open_scope(&mut self, token: usize) -> Result<(), String> {
        if self.inner.len() == MAX_SCOPES {
            return Err(format!("PTX scopes are nested more than {MAX_SCOPES} deep"));
        }
        self.inner.push(Scope { opened_at: token, ..Scope::default() });
        Ok(())
    }

    pub fn close_scope(&mut self) -> Result<(), String> {
        self.inner.pop().map(drop).ok_or_else(|| "this `}` closes no PTX scope of the same function".into())
    }

    /// The token of a `{` that is still open.
    pub fn unclosed(&self) -> Option<usize> {
        self.inner.last().map(|scope| scope.opened_at)
    }

    pub fn declare(&mut self, type_name: &str, words: &[&str]) -> Result<(), String> {
        let ty = type_name.strip_prefix('.').and_then(Type::named);
        let ty = ty.ok_or_else(|| format!("registers of type {} are not emulated", quoted(type_name)))?;
        let malformed = || format!("expected a register's name, not {}", quoted(&words.join(" ")));
        let (name, count) = match *words {
            [name] if is_name(name) => (name, None),
            [name, "<", count, ">"] if is_name(name) => (name, Some(count.parse().map_err(|_| malformed())?)),
            _ => return Err(malformed()),
        };
        self.declared += 1;
        let scope = self.inner.last_mut().unwrap_or(&mut self.outermost);
        scope
            .declarations
            .insert((name.into(), count.is_some()), Declaration { id: self.declared, bits: ty.bits, count });
        Ok(())
    }

    /// The variable that holds a register, and its width.
    pub fn find(&mut self, name: &str) -> Result<(String, u32), String> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let number = name[stem.len()..].parse::<u32>().ok();
        let keys = [(name.to_owned(), false), (stem.to_owned(), true)];
        let scopes = self.inner.iter().rev().chain([&self.outermost]);
        let mut candidates = scopes.flat_map(|scope| keys.iter().filter_map(|key| scope.declarations.get(key)));
        let found =
            candidates.find(|found| found.count.is_none_or(|count| number.is_some_and(|number| number < count)));
        let Some(found) = found else {
            let special = if name.starts_with('%') { ", and special registers are not emulated" } else { "" };
            return Err(format!("no `.reg` in this function declares {}{special}", quoted(name)));
        };
        let variable = format!("$register{}_{}", found.id, number.unwrap_or(0));
        self.used.insert(variable.clone(), found.bits);
        Ok((variable, found.bits))
    }
}

pub fn is_name(word: &str) -> bool {
    word.trim_start_matches('%').starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$'))
}

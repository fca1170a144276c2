//! The ways in which a [`Listing`] can be made simpler.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{Line, Listing, OBSERVED, Statement, ThreadValues};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Takes out what no thread ran.
    DropUnreached,
    /// Makes every sum and product round on its own, so that the assembler is not free to fuse them.
    ForbidFusion,
    /// Replaces the reads of these special registers, such as `%ctaid`, by the values that they had.
    Fix(&'static [&'static str]),
    /// Makes the result of the statement on this line the kernel's only output, in a new last argument.
    Observe(usize),
    /// Replaces the statements on these lines by the values that they gave.
    Replace(Range<usize>),
    /// Runs the statement on this line in every thread that comes to it.
    Unguard(usize),
}

/// The positions from 0 to `count`, in the order in which a bisection would try them.
fn coarse_to_fine(count: usize) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by_key(|position| std::cmp::Reverse((position + 1).trailing_zeros()));
    positions
}

impl Listing {
    /// Any statement after the wrong one may show the fault, so the first few of these mostly halve the listing.
    pub fn observations(&self) -> Vec<Change> {
        let is_observable = |it: &Statement| it.guard.is_empty() && it.results.first().is_some_and(|it| it.bits > 0);
        let lines = Vec::from_iter(self.statements().filter(|(_, it)| is_observable(it)).map(|(line, _)| line));
        coarse_to_fine(lines.len()).into_iter().map(|at| Change::Observe(lines[at])).collect()
    }

    /// Each is of `length` statements, or of the rest.
    pub fn replacements(&self, length: usize) -> Vec<Change> {
        let lines = Vec::from_iter(self.statements().map(|(line, _)| line));
        lines.chunks(length).rev().map(|chunk| Change::Replace(chunk[0]..chunk[chunk.len() - 1] + 1)).collect()
    }

    pub fn unguardings(&self) -> Vec<Change> {
        self.statements().filter(|(_, it)| !it.guard.is_empty()).map(|(line, _)| Change::Unguard(line)).collect()
    }

    pub fn is_observed(&self) -> bool {
        self.parameters.iter().any(|(name, _)| name == OBSERVED)
    }

    /// The `values` are of a run of the listing's text, in which its first line had the number `first_line`.
    pub fn changed(&self, change: &Change, values: &ThreadValues, first_line: usize) -> Self {
        let mut changed = Self { lines: Vec::new(), ..self.clone() };
        for (at, line) in self.lines.iter().enumerate() {
            let (lines, number) = (&mut changed.lines, (first_line + at) as u32);
            let statement = match line {
                Line::Statement(statement) => statement,
                Line::Observation(_) if matches!(change, Change::Observe(_)) => continue,
                _ => {
                    lines.push(line.clone());
                    continue;
                }
            };
            let is_replaced = match change {
                Change::Fix(specials) => {
                    statement.names.iter().any(|name| specials.iter().any(|it| name.starts_with(it)))
                }
                Change::Replace(range) => range.contains(&at),
                _ => false,
            };
            let is_unrounded = || {
                let words = Vec::from_iter(statement.opcode.split('.'));
                matches!(words[..], ["add" | "sub" | "mul", ref modifiers @ .., ty] if ty.contains('f') && !modifiers.iter().any(|it| it.starts_with('r')))
            };
            match change {
                _ if is_replaced => {
                    let known = values.values.get(&number).into_iter().flatten().copied().chain(std::iter::repeat(0));
                    let results = statement.results.iter().zip(known).filter(|(register, _)| register.bits > 0);
                    lines.extend(results.map(|(register, value)| Line::Value {
                        guard: statement.guard.clone(),
                        register: register.clone(),
                        value,
                    }));
                }
                Change::DropUnreached if !values.ran.contains(&number) => {}
                Change::Observe(_) if statement.opcode.starts_with("st.global") => {}
                Change::Observe(observed) if *observed == at => {
                    lines.extend([line.clone(), Line::Observation(statement.results[0].clone())])
                }
                Change::ForbidFusion if is_unrounded() => {
                    let opcode = statement.opcode.replacen('.', ".rn.", 1);
                    lines.push(Line::Statement(Statement {
                        text: statement.text.replacen(&statement.opcode, &opcode, 1),
                        opcode,
                        ..statement.clone()
                    }));
                }
                Change::Unguard(unguarded) if *unguarded == at => {
                    let text = statement.text.split_once(' ').map_or("", |(_, rest)| rest).into();
                    let names = statement
                        .names
                        .iter()
                        .filter(|it| **it != statement.guard.trim_matches(['@', '!', ' ']))
                        .cloned()
                        .collect();
                    lines.push(Line::Statement(Statement { guard: String::new(), text, names, ..statement.clone() }));
                }
                _ => lines.push(line.clone()),
            }
        }
        if matches!(change, Change::Observe(_)) && !self.is_observed() {
            changed.parameters.push((OBSERVED.into(), format!(".param .u64 {OBSERVED}")));
        }
        changed.remove_dead_code();
        changed
    }

    /// A register stands for every value that it ever has, so some dead code stays.
    fn remove_dead_code(&mut self) {
        let mut setters = HashMap::<&str, Vec<usize>>::new();
        for (at, line) in self.lines.iter().enumerate() {
            line.results().iter().for_each(|register| setters.entry(&register.name).or_default().push(at));
        }
        let is_root =
            |line: &Line| !matches!(line, Line::Statement(Statement { has_effect: false, .. }) | Line::Value { .. });
        let mut pending = Vec::from_iter((0..self.lines.len()).filter(|&at| is_root(&self.lines[at])));
        let mut is_live = vec![false; self.lines.len()];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_live[at], true) {
                pending.extend(self.lines[at].names().into_iter().filter_map(|name| setters.remove(name)).flatten());
            }
        }
        let is_brace = |line: &Line, brace: &str| matches!(line, Line::Other(text) if text == brace);
        let mut kept = Vec::new();
        for (line, _) in std::mem::take(&mut self.lines).into_iter().zip(is_live).filter(|(_, is_live)| *is_live) {
            // A scope that holds only declarations goes too.
            match kept.iter().rposition(|it| !matches!(it, Line::Declaration { .. })) {
                Some(start) if is_brace(&line, "}") && is_brace(&kept[start], "{") => kept.truncate(start),
                _ => kept.push(line),
            }
        }
        self.lines = kept;
    }

    /// Returns the indices of the parameters that stay.
    pub fn remove_unused_parameters(&mut self) -> Vec<u32> {
        let named = BTreeSet::from_iter(self.lines.iter().flat_map(Line::names));
        let kept = Vec::from_iter(
            (0..).zip(&self.parameters).filter(|(_, (name, _))| named.contains(&**name)).map(|(index, _)| index),
        );
        self.parameters.retain(|(name, _)| named.contains(&**name));
        kept
    }
}

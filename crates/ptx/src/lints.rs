//! Warnings about `asm` that is right in emulation, and on a GPU only while the compiler is kind.

use std::collections::{BTreeMap, BTreeSet};

use clarith_text::printable_line;

use super::statement::Role;
use super::tokens::Tokens;
use super::translate::{Body, Translated};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Lint {
    EarlyClobber,
    UnusedOperand,
    OverwrittenInput,
    CrossingCarry,
}

impl Lint {
    /// About the operands of one statement, or without them about several statements.
    fn message(self, operands: Option<&BTreeSet<usize>>) -> String {
        let subject = |noun: &str| {
            let names = Vec::from_iter(operands.into_iter().flatten().map(|number| format!("%{number}")));
            match names.as_slice() {
                [] => format!("an {noun} is"),
                [one] => format!("{noun} {one} is"),
                many => format!("{noun}s {} are", many.join(", ")),
            }
        };
        match self {
            Self::EarlyClobber => format!(
                "{} written before the last input is read, and may share its register; add `&`, as in \"=&r\" or \"+&r\"",
                subject("output")
            ),
            Self::UnusedOperand => format!("{} never used", subject("operand")),
            Self::OverwrittenInput => {
                format!("{} overwritten, which the compiler does not expect; use \"+r\" or a `.reg`", subject("input"))
            }
            Self::CrossingCarry => {
                "the carry crosses `asm` statements, where nothing promises to keep it; put the whole chain in one"
                    .into()
            }
        }
    }
}

/// One warning for each lint that fires in the `bodies`, with all its places.
pub fn warnings<'a>(tokens: &Tokens, bodies: impl Iterator<Item = &'a Body<'a>>) -> Vec<String> {
    // A macro repeats its statements on one line, and that line is one place.
    let mut found: BTreeMap<Lint, BTreeMap<(String, u32), BTreeSet<usize>>> = BTreeMap::new();
    for body in bodies {
        // Code in this style has a statement for each limb, so once for a function is enough.
        let first_taker = body.statements.iter().position(Translated::takes_carry);
        for (index, translated) in body.statements.iter().enumerate() {
            let of_operands = [
                (Lint::EarlyClobber, early_clobbers(translated)),
                (Lint::UnusedOperand, unused(translated)),
                (Lint::OverwrittenInput, overwritten_inputs(translated)),
            ];
            let crossing = (first_taker == Some(index)).then(|| (Lint::CrossingCarry, BTreeSet::new()));
            for (lint, operands) in of_operands.into_iter().filter(|(_, operands)| !operands.is_empty()).chain(crossing)
            {
                let place = tokens.file_and_line(translated.statement.tokens.start);
                found.entry(lint).or_default().entry(place).or_default().extend(operands);
            }
        }
    }
    let warning = |(lint, places): (&Lint, &BTreeMap<_, _>)| {
        let operands = places.values().next().filter(|_| places.len() == 1);
        printable_line(&format!("{}: {}", listed(&Vec::from_iter(places.keys())), lint.message(operands)))
    };
    found.iter().map(warning).collect()
}

/// `a.cl:3, 9 and b.h:2`.
fn listed(places: &[&(String, u32)]) -> String {
    let of_file = |places: &[&(String, u32)]| {
        format!("{}:{}", places[0].0, Vec::from_iter(places.iter().map(|(_, line)| line.to_string())).join(", "))
    };
    Vec::from_iter(places.chunk_by(|one, next| one.0 == next.0).map(of_file)).join(" and ")
}

/// The compiler may give an output the register of an input, unless the output is marked `&`.
fn early_clobbers(translated: &Translated) -> BTreeSet<usize> {
    let operands = &translated.statement.operands;
    let is_input = |&number: &usize| operands[number].role == Role::Input;
    let last_read = translated.effects.iter().rposition(|effects| effects.reads.iter().any(is_input)).unwrap_or(0);
    let written = translated.effects[..last_read].iter().flat_map(|effects| effects.writes.iter().copied());
    written.filter(|&number| operands[number].is_output() && !operands[number].early_clobber).collect()
}

fn unused(translated: &Translated) -> BTreeSet<usize> {
    // An empty statement is a barrier to the optimiser, and its operands are the point.
    if translated.effects.is_empty() {
        return BTreeSet::new();
    }
    let used = translated.effects.iter().flat_map(|effects| effects.reads.iter().chain(&effects.writes));
    let used = BTreeSet::from_iter(used);
    let operands = translated.statement.operands.iter().enumerate();
    let unused = operands.filter(|(number, operand)| !used.contains(number) && !matches!(operand.role, Role::Tied(_)));
    unused.map(|(number, _)| number).collect()
}

fn overwritten_inputs(translated: &Translated) -> BTreeSet<usize> {
    let written = translated.effects.iter().flat_map(|effects| effects.writes.iter().copied());
    written.filter(|&number| !translated.statement.operands[number].is_output()).collect()
}

//! Warnings about `asm` that is right only while the compiler is kind.

use std::collections::{BTreeMap, BTreeSet};

use clarith_text::printable_line;

use super::statement::{Role, Statement};
use super::tokens::Tokens;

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

/// One warning for each lint that fires in the statements of some functions, with all its places.
pub fn warnings(tokens: &Tokens, functions: &[Vec<Statement>]) -> Vec<String> {
    // A macro repeats its statements on one line, and that line is one place.
    let mut found: BTreeMap<Lint, BTreeMap<(String, u32), BTreeSet<usize>>> = BTreeMap::new();
    for statements in functions {
        // Code in this style has a statement for each limb, so once for a function is enough.
        let first_taker = statements.iter().position(Statement::takes_carry);
        for (index, statement) in statements.iter().enumerate() {
            let of_operands = [
                (Lint::EarlyClobber, early_clobbers(statement)),
                (Lint::UnusedOperand, unused(statement)),
                (Lint::OverwrittenInput, overwritten_inputs(statement)),
            ];
            let crossing = (first_taker == Some(index)).then(|| (Lint::CrossingCarry, BTreeSet::new()));
            for (lint, operands) in of_operands.into_iter().filter(|(_, operands)| !operands.is_empty()).chain(crossing)
            {
                let place = tokens.file_and_line(statement.keyword);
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
fn early_clobbers(statement: &Statement) -> BTreeSet<usize> {
    let operands = &statement.operands;
    let is_input = |&number: &usize| operands[number].role == Role::Input;
    let last_read = statement.effects.iter().rposition(|effects| effects.reads.iter().any(is_input)).unwrap_or(0);
    let written = statement.effects[..last_read].iter().flat_map(|effects| effects.writes.iter().copied());
    written.filter(|&number| operands[number].role == Role::Output { is_early_clobber: false }).collect()
}

fn unused(statement: &Statement) -> BTreeSet<usize> {
    // An empty statement is a barrier to the optimiser, and its operands are the point.
    if statement.effects.is_empty() {
        return BTreeSet::new();
    }
    let used = statement.effects.iter().flat_map(|effects| effects.reads.iter().chain(&effects.writes));
    let used = BTreeSet::from_iter(used);
    let operands = statement.operands.iter().enumerate();
    let unused = operands.filter(|(number, operand)| !used.contains(number) && operand.role != Role::Tied);
    unused.map(|(number, _)| number).collect()
}

fn overwritten_inputs(statement: &Statement) -> BTreeSet<usize> {
    let written = statement.effects.iter().flat_map(|effects| effects.writes.iter().copied());
    written.filter(|&number| !matches!(statement.operands[number].role, Role::Output { .. })).collect()
}

//! Warnings about `asm` that is right in emulation, and on a GPU only while the compiler is kind.

use std::collections::BTreeSet;

use super::Remark;
use super::statement::Role;
use super::translate::{Body, Translated};

pub fn of_body(body: &Body) -> Vec<Remark> {
    let mut remarks = Vec::new();
    // Code in this style has a statement for each limb, so once for a function is enough.
    let first_taker = body.statements.iter().position(Translated::takes_carry);
    for (index, translated) in body.statements.iter().enumerate() {
        let crossing = (first_taker == Some(index)).then(|| {
            "the carry crosses `asm` statements, where nothing promises to keep it; put the whole chain in one".into()
        });
        let messages = [early_clobbers(translated), unused(translated), overwritten_inputs(translated), crossing];
        let at_keyword = |message| Remark { token: translated.statement.tokens.start, message };
        remarks.extend(messages.into_iter().flatten().map(at_keyword));
    }
    remarks
}

/// The compiler may give an output the register of an input, unless the output is marked `&`.
fn early_clobbers(translated: &Translated) -> Option<String> {
    let operands = &translated.statement.operands;
    let is_input = |&number: &usize| operands[number].role == Role::Input;
    let last_read = translated.effects.iter().rposition(|effects| effects.reads.iter().any(is_input))?;
    let written = translated.effects[..last_read].iter().flat_map(|effects| effects.writes.iter().copied());
    let exposed = written.filter(|&number| operands[number].is_output() && !operands[number].early_clobber);
    Some(format!(
        "{} written before the last input is read, and may share its register; add `&`, as in \"=&r\" or \"+&r\"",
        subject("output", exposed)?
    ))
}

fn unused(translated: &Translated) -> Option<String> {
    // An empty statement is a barrier to the optimiser, and its operands are the point.
    translated.effects.first()?;
    let used = translated.effects.iter().flat_map(|effects| effects.reads.iter().chain(&effects.writes));
    let used = BTreeSet::from_iter(used);
    let operands = translated.statement.operands.iter().enumerate();
    let unused = operands.filter(|(number, operand)| !used.contains(number) && !matches!(operand.role, Role::Tied(_)));
    Some(format!("{} never used", subject("operand", unused.map(|(number, _)| number))?))
}

fn overwritten_inputs(translated: &Translated) -> Option<String> {
    let written = translated.effects.iter().flat_map(|effects| effects.writes.iter().copied());
    let inputs = written.filter(|&number| !translated.statement.operands[number].is_output());
    Some(format!(
        "{} overwritten, which the compiler does not expect; use \"+r\" or a `.reg`",
        subject("input", inputs)?
    ))
}

/// `output %0 is`, or `outputs %0, %1 are`; `None` if there are none.
fn subject(noun: &str, numbers: impl Iterator<Item = usize>) -> Option<String> {
    let names = Vec::from_iter(BTreeSet::from_iter(numbers).iter().map(|number| format!("%{number}")));
    match names.as_slice() {
        [] => None,
        [one] => Some(format!("{noun} {one} is")),
        many => Some(format!("{noun}s {} are", many.join(", "))),
    }
}

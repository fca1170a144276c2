//! A carry flag that outlives its statement.
//!
//! OpenCL C has no variable that is both global and private to a work-item. So each kernel declares
//! the flag, and every function on the way to an `asm` that uses it gains a pointer as its first
//! parameter. A program whose chains each stay within one statement needs none of this.

use std::collections::{HashMap, HashSet};

use super::Remark;
use super::functions::Outline;
use super::rewrite::Edits;
use super::tokens::Tokens;
use super::translate::{Body, Translated};

/// Declares and passes `$carry` if the program needs it, and says whether it does.
pub fn share(tokens: &Tokens, outline: &Outline, bodies: &[Body], edits: &mut Edits) -> Result<bool, Remark> {
    let statements = || bodies.iter().flat_map(|body| &body.statements);
    if !statements().any(may_take_carry) {
        return Ok(false);
    }
    if let Some(reader) = statements().find(|it| it.takes_carry()).filter(|_| !statements().any(Translated::sets_carry))
    {
        return Err(Remark::new(
            reader.statement.tokens.start,
            "this reads a carry, but no `.cc` instruction sets one",
        ));
    }

    let mut users = users(tokens, outline, bodies);
    let needing = Vec::from_iter(outline.functions.iter().filter(|function| users.contains(function.name)));
    for kernel in needing.iter().filter(|function| function.is_kernel) {
        edits.append(kernel.body.start, " uint $carry[1] = {0};");
        users.remove(kernel.name);
    }
    let mut add_first = |name: usize, first: &str| {
        let is_void = tokens.get(name + 2) == "void" && tokens.get(name + 3) == ")";
        if is_void {
            edits.replace(name + 2..name + 3, String::new());
        }
        let separator = if is_void || tokens.get(name + 2) == ")" { "" } else { ", " };
        edits.append(name + 1, &format!("{first}{separator}"));
    };
    for &name in outline.declared.iter().filter(|&&name| users.contains(tokens.get(name))) {
        add_first(name, "__private uint *$carry");
    }
    for name in needing.iter().flat_map(|function| function.body.clone()) {
        if tokens.get(name + 1) == "(" && users.contains(tokens.get(name)) {
            add_first(name, "$carry");
        }
    }
    Ok(true)
}

/// Whether the flag that a statement starts with can matter, to it or to a later one.
pub fn touches_carry(statement: &Translated) -> bool {
    statement.sets_carry() || statement.takes_carry()
}

fn may_take_carry(statement: &Translated) -> bool {
    statement.reads_carry_before(|effects| effects.sets_carry && !effects.is_guarded)
}

/// The functions that use the flag, and those that call them. Overloads go together.
fn users<'a>(tokens: &Tokens<'a>, outline: &Outline<'a>, bodies: &[Body]) -> HashSet<&'a str> {
    let mut callers = HashMap::<_, Vec<_>>::new();
    let mut pending = Vec::new();
    for (function, body) in outline.functions.iter().zip(bodies) {
        for name in function.body.clone().filter(|&name| tokens.get(name + 1) == "(") {
            callers.entry(tokens.get(name)).or_default().push(function.name);
        }
        if body.statements.iter().any(touches_carry) {
            pending.push(function.name);
        }
    }
    let mut users = HashSet::new();
    while let Some(name) = pending.pop() {
        users.insert(name);
        pending.extend(callers.remove(name).unwrap_or_default());
    }
    users
}

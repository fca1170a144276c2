//! Puts translated statements back into the program, leaving every line where it was.

use std::collections::BTreeMap;
use std::ops::Range;

use super::functions::Outline;
use super::statement::Role;
use super::tokens::Tokens;
use super::translate::{Body, Translated};
use super::types::{storage, unwritten};
use super::{MAX_SOURCE_MIB, Remark, carry};

fn prefixed(code: &str) -> String {
    code.replace('$', "clarith_ptx_")
}

/// New text for some tokens. The gaps between them, and so the line breaks, stay.
pub struct Edits<'a> {
    tokens: &'a Tokens<'a>,
    replaced: BTreeMap<usize, String>,
}

impl Edits<'_> {
    /// Adds `code` of ours after a token.
    pub fn append(&mut self, token: usize, code: &str) {
        self.replaced.entry(token).or_insert_with(|| self.tokens.get(token).into()).push_str(&prefixed(code));
    }

    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.replaced.extend(range.clone().map(|token| (token, String::new())));
        self.replaced.insert(range.start, text);
    }

    fn get(&self, token: usize) -> &str {
        self.replaced.get(&token).map_or(self.tokens.get(token), String::as_str)
    }

    /// Some tokens as they now stand, on one line.
    fn text(&self, range: Range<usize>) -> String {
        let spaced = |token| [if self.tokens.gap_before(token).is_empty() { "" } else { " " }, self.get(token)];
        range.flat_map(spaced).collect()
    }

    fn finish(&self) -> String {
        (0..=self.tokens.len()).flat_map(|token| [self.tokens.gap_before(token), self.get(token)]).collect()
    }
}

pub fn program(tokens: &Tokens, outline: &Outline, bodies: &[Body]) -> Result<String, Remark> {
    let mut edits = Edits { tokens, replaced: BTreeMap::new() };
    let shares_carry = carry::share(tokens, outline, bodies, &mut edits)?;
    let mut written = 0;
    for (function, body) in outline.functions.iter().zip(bodies) {
        // Only a function that no kernel reaches gets this far with PTX that is not emulated.
        if !body.refusals.is_empty() {
            edits.replace(function.body.clone(), "{".into());
            continue;
        }
        for (variable, &bits) in &body.registers.used {
            edits.append(function.body.start, &format!(" {} {variable} = {};", storage(bits), unwritten(bits)));
        }
        // Backwards, so that a statement inside another's operand is rewritten before it is moved.
        for translated in body.statements.iter().rev() {
            let (range, text) = (translated.statement.tokens.clone(), statement(translated, shares_carry, &edits));
            written += text.len();
            if written >> 20 >= MAX_SOURCE_MIB {
                return Err(Remark::new(range.start, format!("the emulated PTX takes more than {MAX_SOURCE_MIB} MiB")));
            }
            edits.replace(range, text);
        }
    }
    Ok(edits.finish())
}

/// Evaluates each operand once, in order; runs the instructions on copies; then stores the outputs.
fn statement(translated: &Translated, shares_carry: bool, edits: &Edits) -> String {
    let (mut before, mut after) = (String::new(), String::new());
    for (number, operand) in translated.statement.operands.iter().enumerate() {
        let (variable, ty) = (prefixed(&format!("$operand{number}")), storage(operand.bits));
        let expression = match operand.is_output() {
            true => pinned(operand.expression.clone(), &prefixed(&format!("$place{number}")), edits, &mut before),
            false => edits.text(operand.expression.clone()),
        };
        // `| 0` makes a float a compile error. A cast would convert it, where PTX takes its bits.
        let value = format!("({ty})(({expression}) | 0)");
        before += &match operand.role {
            Role::Output => format!("{ty} {variable} = {}; (void)sizeof({value}); ", unwritten(operand.bits)),
            Role::Tied(output) => format!("{} = {value}; ", prefixed(&format!("$operand{output}"))),
            Role::Updated | Role::Input | Role::Constant => format!("{ty} {variable} = {value}; "),
        };
        if operand.is_output() {
            after += &format!("{expression} = {variable}; ");
        }
    }
    let (first_flag, keep_flag) = match shares_carry && carry::touches_carry(translated) {
        true => ("*$carry", "*$carry = $flag; "),
        false => ("0", ""),
    };
    let code = format!("ulong $a, $b, $c, $d, $t, $u; uint $flag = {first_flag}; {}{keep_flag}", translated.code);
    format!("do {{ {before}{}{after}}} while (0)", prefixed(&code))
}

/// An output as an expression that can be repeated, and that names the same place each time.
/// Where that takes a `pointer`, its declaration is added to `declarations`.
fn pinned(mut range: Range<usize>, pointer: &str, edits: &Edits, declarations: &mut String) -> String {
    let tokens = edits.tokens;
    // A vector's component has no address, so members are set aside.
    let mut members = Vec::new();
    loop {
        if tokens.get(range.start) == "(" && tokens.partner(range.start) == range.end - 1 {
            range = range.start + 1..range.end - 1;
        } else if range.len() > 2 && tokens.get(range.end - 2) == "." && tokens.get(range.start) != "*" {
            members.extend([tokens.get(range.end - 1), "."]);
            range.end -= 2;
        } else {
            break;
        }
    }
    let ends_in_arrow = range.len() > 3 && [3, 2].map(|back| tokens.get(range.end - back)) == ["-", ">"];
    let whole = if ends_in_arrow && tokens.get(range.start) != "*" {
        members.extend([tokens.get(range.end - 1), "."]);
        format!("*({})", edits.text(range.start..range.end - 3))
    } else {
        edits.text(range.clone())
    };
    let members = String::from_iter(members.into_iter().rev());
    let is_fixed = |token| match tokens.get(token) {
        "." | "[" | "]" => true,
        _ if tokens.is_name(token) => token == range.start || tokens.get(token - 1) == ".",
        other => other.starts_with(|first: char| first.is_ascii_digit()),
    };
    if range.clone().all(is_fixed) {
        return whole + &members;
    }
    *declarations += &format!("__typeof__(&({whole})) {pointer} = &({whole}); ");
    format!("(*{pointer}){members}")
}

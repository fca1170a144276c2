//! Finds the functions of a program by the shape of its tokens, and follows calls between them by name.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::Tokens;

/// Words that take brackets in a declaration, and are not its name.
const SPECIFIERS: [&str; 9] =
    ["__attribute__", "__attribute", "__typeof__", "__typeof", "typeof", "decltype", "alignas", "noexcept", "asm"];

/// A use of an operator names no function, so all operators are kept under this name.
const OPERATOR: &str = "operator";

/// Collects the bodies in `range`, by name. Braces that hold no function's body may be a namespace or a class.
fn collect<'a>(tokens: &Tokens<'a>, range: Range<usize>, bodies: &mut HashMap<&'a str, Vec<Range<usize>>>) {
    let mut name = None;
    for index in tokens.outermost(range) {
        let inside = index + 1..tokens.partner(index);
        match tokens.get(index) {
            ";" => name = None,
            "{" => match name.take() {
                Some(name) => bodies.entry(name).or_default().push(inside),
                None => collect(tokens, inside, bodies),
            },
            word if word == OPERATOR => name = Some(OPERATOR),
            // The first such word is the name. Later ones initialise a constructor's members.
            word if tokens.is_name(index) && tokens.get(index + 1) == "(" && !SPECIFIERS.contains(&word) => {
                name = name.or(Some(word));
            }
            _ => {}
        }
    }
}

/// The bodies of `entry`, of every operator, and of each function that those name, in order.
pub fn bodies_under(tokens: &Tokens, entry: &str) -> Vec<Range<usize>> {
    let (mut unreached, mut reached, mut pending) = (HashMap::new(), Vec::new(), vec![entry, OPERATOR]);
    collect(tokens, 0..tokens.len(), &mut unreached);
    while let Some(name) = pending.pop() {
        for body in unreached.remove(name).unwrap_or_default() {
            pending.extend(body.clone().map(|index| tokens.get(index)));
            reached.push(body);
        }
    }
    reached.sort_by_key(|body| body.start);
    reached
}

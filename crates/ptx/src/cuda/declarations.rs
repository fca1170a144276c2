//! The outermost declarations of a CUDA source, by the shape of their tokens.

use std::collections::HashSet;
use std::ops::Range;

use super::{CALL, OWN_FILE};
use crate::tokens::Tokens;

pub const TAGS: [&str; 4] = ["struct", "union", "enum", "class"];

/// Words that may stand just before a name without being its type.
const NO_TYPES: [&str; 8] = ["return", "else", "do", "case", "goto", "sizeof", "struct", "enum"];

pub enum Kind {
    Function {
        /// From bracket to bracket.
        parameters: Range<usize>,
        /// The `{` of its body, unless it is a prototype.
        body: Option<usize>,
    },
    Type,
    Variable(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Missing,
    Scalar,
    /// In braces.
    Aggregate,
}

pub struct Declaration<'a> {
    pub tokens: Range<usize>,
    pub kind: Kind,
    pub names: Vec<&'a str>,
    /// The names in it that are declared elsewhere.
    pub uses: HashSet<&'a str>,
    pub is_built_in: bool,
    /// The namespaces that it is in, outermost first.
    pub scope: Vec<&'a str>,
}

#[derive(Default)]
pub struct Source<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Their contents count as outermost.
    pub namespaces: Vec<&'a str>,
}

impl Declaration<'_> {
    /// The first of its tokens outside any brackets that is this word.
    pub fn find(&self, tokens: &Tokens, word: &str) -> Option<usize> {
        tokens.outermost(self.tokens.clone()).find(|&index| tokens.get(index) == word)
    }

    pub fn is_definition(&self) -> bool {
        matches!(self.kind, Kind::Function { body: Some(_), .. })
    }
}

/// The tokens of each item of the list in these brackets.
pub fn items(tokens: &Tokens, brackets: Range<usize>) -> Vec<Range<usize>> {
    let commas = tokens.outermost(brackets.start + 1..brackets.end).filter(|&index| tokens.get(index) == ",");
    let ends = Vec::from_iter([brackets.start].into_iter().chain(commas).chain([brackets.end]));
    ends.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|item| !item.is_empty()).collect()
}

pub fn is_member(tokens: &Tokens, index: usize) -> bool {
    let before = |back: usize| index.checked_sub(back).map_or("", |at| tokens.get(at));
    before(1) == "." || (before(2), before(1)) == ("-", ">")
}

pub fn read<'a>(tokens: &Tokens<'a>, variables: &[String]) -> Source<'a> {
    // A name for each open brace, which is empty unless it is a namespace's.
    let (mut source, mut next, mut open) = (Source::default(), 0, Vec::new());
    while next < tokens.len() {
        next += match [0, 1, 2].map(|ahead| tokens.get(next + ahead)) {
            [";", ..] => 1,
            ["}", ..] => {
                open.pop();
                1
            }
            ["namespace", "{", _] | ["extern", _, "{"] => {
                open.push("");
                if tokens.get(next + 1) == "{" { 2 } else { 3 }
            }
            ["namespace", name, "{"] => {
                source.namespaces.push(name);
                open.push(name);
                3
            }
            _ => {
                let scope = open.iter().copied().filter(|name| !name.is_empty()).collect();
                let mut declaration = Declaration { scope, ..declaration(tokens, next) };
                if declaration.names == [CALL] {
                    declaration.uses.retain(|name| !variables.iter().any(|variable| variable == name));
                }
                let length = declaration.tokens.len();
                source.declarations.push(declaration);
                length
            }
        };
    }
    source
}

fn declaration<'a>(tokens: &Tokens<'a>, start: usize) -> Declaration<'a> {
    let (mut names, mut parameters, mut body) = (Vec::new(), None, None);
    let (mut value, mut is_in_value, mut end) = (Value::Missing, false, tokens.len());
    for index in tokens.outermost(start..tokens.len()) {
        let (word, following) = (tokens.get(index), tokens.get(index + 1));
        match word {
            "{" if parameters.is_some() && !is_in_value => body = Some(index),
            "=" if parameters.is_none() && tokens.get(start) != "template" => {
                (value, is_in_value) = (if following == "{" { Value::Aggregate } else { Value::Scalar }, true);
            }
            "," => is_in_value = false,
            _ if is_in_value || !tokens.is_name(index) || TAGS.contains(&word) || word == "__attribute__" => {}
            "operator" => parameters = Some(index..index),
            _ if following == "(" && parameters.is_none() => {
                (names, parameters) = (vec![word], Some(index + 1..tokens.partner(index + 1)));
            }
            _ if parameters.is_none() && matches!(following, ";" | "," | "[" | "=" | "{" | ":" | "__attribute__") => {
                names.push(word);
            }
            _ => {}
        }
        if word == ";" || body.is_some() {
            end = tokens.partner(index) + 1;
            break;
        }
    }

    let outermost = || tokens.outermost(start..end);
    if outermost().any(|index| tokens.get(index) == "enum") && parameters.is_none() {
        let braces = outermost().filter(|&index| tokens.get(index) == "{");
        names.extend(braces.flat_map(|at| items(tokens, at..tokens.partner(at))).map(|item| tokens.get(item.start)));
    }
    let first = tokens.get(start);
    let kind = match parameters {
        Some(parameters) => Kind::Function { parameters, body },
        None if ["typedef", "using", "template"].contains(&first) => Kind::Type,
        None if TAGS.contains(&first) && value == Value::Missing => Kind::Type,
        None => Kind::Variable(value),
    };
    if (first, tokens.get(start + 1)) == ("using", "namespace") {
        names.clear();
    }
    let is_built_in = tokens.place(start).1.trim_matches('"') == OWN_FILE;
    Declaration {
        uses: uses(tokens, start..end, &kind),
        tokens: start..end,
        kind,
        names,
        is_built_in,
        scope: Vec::new(),
    }
}

/// A function's parameters, and the locals that plainly follow their types, hide other names.
fn uses<'a>(tokens: &Tokens<'a>, range: Range<usize>, kind: &Kind) -> HashSet<&'a str> {
    let is_declared = |index: usize| match kind {
        Kind::Function { parameters, .. } if index > parameters.start => {
            let before = tokens.get(index - 1);
            let follows_type = tokens.is_name(index - 1) && !NO_TYPES.contains(&before);
            let is_parameter = parameters.contains(&index) && matches!(before, "*" | "&");
            (follows_type || is_parameter) && matches!(tokens.get(index + 1), "," | ")" | "[" | "=" | ";")
        }
        _ => false,
    };
    let names = || range.clone().filter(|&index| tokens.is_name(index) && !is_member(tokens, index));
    let own = HashSet::<&str>::from_iter(names().filter(|&index| is_declared(index)).map(|index| tokens.get(index)));
    let is_call = |index: usize| tokens.get(index + 1) == "(";
    names().filter(|&index| is_call(index) || !own.contains(tokens.get(index))).map(|index| tokens.get(index)).collect()
}

//! Writing declarations as OpenCL C, on the lines that they came from.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::declarations::{Declaration, Kind, TAGS, Value, is_member, items};
use super::{CALL, Translation};
use crate::Remark;
use crate::statement::is_asm;
use crate::tokens::Tokens;

/// Every function gets it, so that none clashes with one of OpenCL C's own.
const SUFFIX: &str = "_cu";

/// An `inline` function of C need not have a definition that can be called.
const DROPPED: [&str; 11] = [
    "__device__",
    "__host__",
    "__constant__",
    "__forceinline__",
    "__noinline__",
    "__inline__",
    "__inline",
    "inline",
    "static",
    "extern",
    "noexcept",
];

/// OpenCL C's keywords that are names in CUDA.
const RESERVED: [&str; 8] = ["half", "global", "local", "constant", "private", "generic", "kernel", "pipe"];

const PLAIN_TYPES: [&str; 11] =
    ["bool", "char", "short", "int", "long", "unsigned", "uint", "ulong", "ushort", "uchar", "size_t"];

struct Function {
    is_built_in: bool,
    definitions: usize,
    /// By the number of parameters, which of them are references.
    references: HashMap<usize, Vec<bool>>,
}

struct Speller<'a, 't> {
    tokens: &'a Tokens<'t>,
    namespaces: &'a [&'t str],
    needed: &'a [&'a Declaration<'t>],
    functions: HashMap<&'t str, Function>,
    types: HashSet<&'t str>,
}

/// Changes to some tokens' text.
#[derive(Default)]
struct Edits {
    before: HashMap<usize, String>,
    instead: HashMap<usize, String>,
    after: HashMap<usize, String>,
}

impl Edits {
    fn put(&mut self, index: usize, text: impl Into<String>) {
        self.instead.insert(index, text.into());
    }

    fn remove(&mut self, tokens: Range<usize>) {
        tokens.for_each(|index| self.put(index, ""));
    }

    /// Wraps the tokens from `first` to `last`, inside any earlier wrapping.
    fn wrap(&mut self, first: usize, last: usize, opening: &str, closing: &str) {
        self.before.entry(first).or_default().push_str(opening);
        self.after.entry(last).or_default().insert_str(0, closing);
    }
}

pub fn write<'t>(
    tokens: &Tokens<'t>,
    namespaces: &[&'t str],
    needed: &[&Declaration<'t>],
) -> Result<Translation, Remark> {
    let is_type = |it: &&&Declaration| matches!(it.kind, Kind::Type);
    let types = needed.iter().filter(is_type).flat_map(|it| it.names.clone()).chain(PLAIN_TYPES).collect();
    let speller = Speller { tokens, namespaces, needed, functions: functions(tokens, needed)?, types };

    let has_asm = needed.iter().flat_map(|it| it.tokens.clone()).any(|index| is_asm(tokens.get(index)));
    let is_variable_shift = |index: usize| {
        let [first, second, count] = [0, 1, 2].map(|ahead| tokens.get(index + ahead));
        let count = if count == "=" { tokens.get(index + 3) } else { count };
        first == second && matches!(first, "<" | ">") && !count.starts_with(|it: char| it.is_ascii_digit())
    };
    let has_variable_shift =
        needed.iter().filter(|it| !it.is_built_in).flat_map(|it| it.tokens.clone()).any(is_variable_shift);
    let mut translation = Translation { source: String::new(), call: String::new(), has_asm, has_variable_shift };
    for &declaration in needed {
        match declaration.kind {
            Kind::Function { body: Some(body), .. } if declaration.names == [CALL] => {
                let text = speller.text(body..declaration.tokens.end, &speller.edits(declaration));
                translation.call = one_line(&text[1..text.len() - 1]);
            }
            Kind::Variable(Value::Aggregate) => {}
            _ => {
                let (line, file) = tokens.place(declaration.tokens.start);
                let text = speller.text(declaration.tokens.clone(), &speller.edits(declaration));
                translation.source += &format!("#line {line} {file}\n{text}\n");
            }
        }
    }
    Ok(translation)
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.starts_with('#'))).join(" ").trim().into()
}

/// The `&` of a parameter that is a reference to anything but an array.
fn reference_mark(tokens: &Tokens, parameter: Range<usize>) -> Option<usize> {
    tokens.outermost(parameter).find(|&index| tokens.get(index) == "&")
}

fn functions<'t>(tokens: &Tokens<'t>, needed: &[&Declaration<'t>]) -> Result<HashMap<&'t str, Function>, Remark> {
    let mut functions = HashMap::new();
    for declaration in needed {
        let (Kind::Function { parameters, .. }, [name]) = (&declaration.kind, &declaration.names[..]) else {
            continue;
        };
        let new = || Function { is_built_in: declaration.is_built_in, definitions: 0, references: HashMap::new() };
        let function = functions.entry(*name).or_insert_with(new);
        function.definitions += usize::from(declaration.is_definition());
        let marks = Vec::from_iter(
            items(tokens, parameters.clone()).into_iter().map(|it| reference_mark(tokens, it).is_some()),
        );
        if *function.references.entry(marks.len()).or_insert(marks.clone()) != marks {
            let why = format!("the overloads of `{name}` differ in which parameters are references; rename one");
            return Err(Remark::new(declaration.tokens.start, why));
        }
    }
    Ok(functions)
}

impl Speller<'_, '_> {
    fn text(&self, range: Range<usize>, edits: &Edits) -> String {
        let mut text = String::new();
        for index in range.clone() {
            let [before, after] =
                [&edits.before, &edits.after].map(|texts| texts.get(&index).map_or("", String::as_str));
            let gap = if index == range.start { "" } else { self.tokens.gap_before(index) };
            text.extend([gap, before, edits.instead.get(&index).map_or(self.tokens.get(index), String::as_str), after]);
        }
        text
    }

    fn edits(&self, declaration: &Declaration) -> Edits {
        let (tokens, start, mut edits) = (self.tokens, declaration.tokens.start, Edits::default());
        match &declaration.kind {
            Kind::Function { parameters, body } => self.edit_function(declaration, parameters, *body, &mut edits),
            Kind::Variable(Value::Scalar) => edits.wrap(start, start, "constant ", ""),
            // C++ lets a tag stand for its type.
            Kind::Type if TAGS.contains(&tokens.get(start)) && tokens.get(start + 1) != "{" => {
                let (tag, name) = (tokens.get(start), declaration.names.first().copied().unwrap_or_default());
                match tag {
                    "enum" => {
                        edits.wrap(start, declaration.tokens.end - 1, "", &format!(" typedef enum {name} {name};"))
                    }
                    _ => edits.wrap(start, start, &format!("typedef {tag} {name} {name}; "), ""),
                }
            }
            Kind::Type if tokens.get(start) == "using" => {
                edits.put(start, "typedef");
                edits.remove(start + 1..start + 3);
                edits.put(declaration.tokens.end - 1, format!(" {};", tokens.get(start + 1)));
            }
            Kind::Type | Kind::Variable(_) => {}
        }
        for index in declaration.tokens.clone() {
            if !edits.instead.contains_key(&index) {
                self.edit_word(declaration, index, &mut edits);
            }
        }
        edits
    }

    fn edit_function(
        &self,
        declaration: &Declaration,
        parameters: &Range<usize>,
        body: Option<usize>,
        edits: &mut Edits,
    ) {
        let (tokens, start) = (self.tokens, declaration.tokens.start);
        if self.functions[declaration.names[0]].definitions > 1 {
            edits.wrap(start, start, "__attribute__((overloadable)) ", "");
        }
        // A function that is `constexpr` is not `const`, and `extern "C"` has a string.
        let is_dropped = |index: &usize| tokens.get(*index) == "constexpr" || tokens.get(*index).starts_with('"');
        (start..parameters.start).filter(is_dropped).for_each(|index| edits.put(index, ""));

        for parameter in items(tokens, parameters.clone()) {
            let Some(mark) = reference_mark(tokens, parameter.clone()) else {
                // A reference to an array is used as the array is.
                parameter.filter(|&index| tokens.get(index) == "&").for_each(|index| edits.put(index, ""));
                continue;
            };
            edits.put(mark, "*");
            let is_use =
                |&index: &usize| tokens.get(index) == tokens.get(parameter.end - 1) && !is_member(tokens, index);
            (parameters.end..declaration.tokens.end)
                .filter(is_use)
                .for_each(|index| edits.wrap(index, index, "(*", ")"));
        }

        // OpenCL C's pointers cannot reach both constants and private arrays, so each function has its own copy.
        let is_used = |it: &&&Declaration| it.names.iter().any(|name| declaration.uses.contains(name));
        let tables =
            self.needed.iter().filter(|it| matches!(it.kind, Kind::Variable(Value::Aggregate))).filter(is_used);
        let copies = String::from_iter(tables.map(|it| one_line(&self.text(it.tokens.clone(), &self.edits(it))) + " "));
        if let Some(body) = body.filter(|_| !copies.is_empty()) {
            edits.put(body, format!("{{ {copies}{{"));
            edits.put(tokens.partner(body), "}}");
        }
    }

    fn edit_word(&self, declaration: &Declaration, index: usize, edits: &mut Edits) {
        let tokens = self.tokens;
        let [word, next, after_next] = [0, 1, 2].map(|ahead| tokens.get(index + ahead));
        let is_own_name =
            matches!(&declaration.kind, Kind::Function { parameters, .. } if parameters.start == index + 1);
        match word {
            _ if DROPPED.contains(&word) => edits.put(index, ""),
            _ if RESERVED.contains(&word) => edits.put(index, format!("{word}{SUFFIX}")),
            // OpenCL C's `long long` would have 128 bits.
            "long" if next == "long" => edits.put(index, ""),
            "constexpr" => edits.put(index, if next == "(" { "" } else { "const" }),
            "auto" => edits.put(index, "__auto_type"),
            "static_cast" | "reinterpret_cast" | "const_cast" => {
                if let Some(open) =
                    (index..declaration.tokens.end).find(|&at| (tokens.get(at - 1), tokens.get(at)) == (">", "("))
                {
                    edits.put(index, "");
                    edits.put(index + 1, "(");
                    edits.put(open - 1, ")");
                    edits.wrap(index, tokens.partner(open), "(", ")");
                }
            }
            _ if (next, after_next) == (":", ":") && (word == "std" || self.namespaces.contains(&word)) => {
                edits.remove(index..index + 3);
            }
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                edits.put(index, word.replace("ll", "l").replace("LL", "L"));
            }
            _ if next != "(" || is_member(tokens, index) => {}
            // A cast that is written as a call.
            _ if self.types.contains(word) && !["*", "&"].contains(&after_next) => {
                edits.put(index, format!("({word})"));
                edits.wrap(index, tokens.partner(index + 1), "(", ")");
            }
            _ => {
                // The built-ins are written with OpenCL C's own functions, whose names a user may have taken.
                let Some(function) = self.functions.get(word).filter(|it| it.is_built_in || !declaration.is_built_in)
                else {
                    return;
                };
                edits.put(index, format!("{word}{SUFFIX}"));
                let arguments = items(tokens, index + 1..tokens.partner(index + 1));
                let marks = function.references.get(&arguments.len()).filter(|_| !is_own_name).into_iter().flatten();
                for (argument, _) in arguments.into_iter().zip(marks).filter(|(_, is_reference)| **is_reference) {
                    edits.before.entry(argument.start).or_default().insert_str(0, "&(");
                    edits.after.entry(argument.end - 1).or_default().push(')');
                }
            }
        }
    }
}

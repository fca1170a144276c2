//! What a user's call does with the names of operands and results.
//!
//! The harness must know whether the call sets `carry`, can write through a result's address, or has variables of its
//! own with those names. This reads the call's tokens and brackets to tell, and does not parse C in full.

use std::ops::Range;
use std::sync::LazyLock;

use clarith_arith::Name;
use regex::Regex;

/// After these a name is used, where after any other word it is declared.
const KEYWORDS: [&str; 5] = ["sizeof", "return", "else", "do", "case"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// The harness's own variable.
    Harness,
    /// The call declares a variable of that name, or uses one that it has declared.
    Declared,
    /// A member of a struct, or a function.
    Member,
}

#[derive(Debug)]
struct Occurrence {
    name: Name,
    role: Role,
    span: Range<usize>,
    has_address_taken: bool,
    /// It is assigned by a statement that always runs.
    is_assigned: bool,
    /// Its value is used, by a statement that does not set it.
    is_read: bool,
    /// It is inside no brackets.
    is_outermost: bool,
}

pub struct CallText<'a> {
    text: &'a str,
    occurrences: Vec<Occurrence>,
    /// The call can leave the kernel before its results are stored.
    pub returns: bool,
}

/// An open bracket.
struct Scope {
    is_struct: bool,
    /// It is the body of a lambda or of a struct, so a `return` inside it does not leave the call.
    is_function: bool,
    /// Its present statement began as a declaration, so a comma begins another.
    is_declaring: bool,
    declared: Vec<Name>,
}

impl Scope {
    fn new(is_struct: bool) -> Self {
        Self { is_struct, is_function: is_struct, is_declaring: false, declared: Vec::new() }
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.trim().trim_end_matches(';').split_whitespace()).join(" ")
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_') && !KEYWORDS.contains(&token)
}

/// Whether a word that follows these tokens is being declared. `x * a` is a product, unless it begins a statement.
fn precedes_declarator(before: &[&str], scope: &Scope) -> bool {
    let stars = before.iter().rev().take_while(|token| **token == "*").count();
    match before[..before.len() - stars] {
        [.., ","] => scope.is_declaring,
        [.., ty] if stars == 0 => is_word(ty),
        [ty] | [.., ";" | "{" | "}", ty] | [.., "for", "(", ty] => is_word(ty),
        [.., qualifier, ty] => is_word(qualifier) && is_word(ty),
        [] => false,
    }
}

impl<'a> CallText<'a> {
    pub fn new(text: &'a str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"//.*|(?s:/\*.*?\*/)|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\.?\d[\w.]*|\w+|->|::|&&|==|\S"#;
            Regex::new(pattern).expect("a valid pattern")
        });
        let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
        let found = Vec::from_iter(TOKEN.find_iter(text).filter(|token| !is_comment(token.as_str())));
        let tokens = Vec::from_iter(found.iter().map(|token| token.as_str()));

        let (mut scopes, mut occurrences) = (vec![Scope::new(false)], Vec::new());
        let (mut returns, mut is_in_lambda_head) = (false, false);
        for (at, &token) in tokens.iter().enumerate() {
            let (before, depth) = (&tokens[..at], scopes.len());
            let scope = &mut scopes[depth - 1];
            let is_declarator = is_word(token) && precedes_declarator(before, scope);
            scope.is_declaring = (scope.is_declaring || is_declarator) && token != ";";
            if let Ok(name) = token.parse() {
                let is_called = !is_declarator && tokens.get(at + 1) == Some(&"(");
                let is_member = scope.is_struct || is_called || matches!(before, [.., "." | "->" | "::"]);
                scope.declared.extend((is_declarator && !is_member).then_some(name));
                let is_declared = scopes.iter().any(|scope| scope.declared.contains(&name));
                let starts_statement = depth == 1 && matches!(before, [] | [.., ";" | "}"]);
                let statement = before.rsplit(|token| [";", "{", "}"].contains(token)).next().unwrap_or_default();
                occurrences.push(Occurrence {
                    name,
                    role: if is_member {
                        Role::Member
                    } else if is_declared {
                        Role::Declared
                    } else {
                        Role::Harness
                    },
                    span: found[at].range(),
                    has_address_taken: before.iter().rfind(|token| **token != "(") == Some(&"&"),
                    is_assigned: starts_statement && tokens.get(at + 1) == Some(&"="),
                    is_read: !is_declarator
                        && statement.first().is_some_and(|first| *first != token)
                        && tokens.get(at + 1) != Some(&"="),
                    is_outermost: depth == 1,
                });
            }
            // A subscript follows a value, and a lambda's captures follow an operator or nothing.
            is_in_lambda_head |= token == "[" && matches!(before, [] | [.., "=" | "(" | "," | ";" | "{" | "return"]);
            match token {
                "{" => {
                    let scope = Scope::new(matches!(before, [.., "struct" | "union"] | [.., "struct" | "union", _]));
                    scopes.push(Scope {
                        is_function: scope.is_struct || std::mem::take(&mut is_in_lambda_head),
                        ..scope
                    });
                }
                "return" => returns |= !scopes.iter().any(|scope| scope.is_function),
                "(" | "[" => scopes.push(Scope::new(false)),
                "}" | ")" | "]" if depth > 1 => {
                    // What the head of a loop declares lasts through its body.
                    let closed = scopes.remove(depth - 1);
                    scopes[depth - 2].declared.extend(closed.declared.into_iter().filter(|_| token == ")"));
                }
                _ => {}
            }
        }
        Self { text, occurrences, returns }
    }

    fn of(&self, name: Name, role: Role) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |it| it.name == name && it.role == role)
    }

    /// Whether it uses the harness's variable.
    pub fn uses(&self, name: Name) -> bool {
        self.of(name, Role::Harness).next().is_some()
    }

    /// Whether it has a variable of its own by that name.
    pub fn declares(&self, name: Name) -> bool {
        self.of(name, Role::Declared).next().is_some()
    }

    /// Whether it leaves a carry to be checked. One of its own that it goes on to use is only a step on the way.
    pub fn reports_carry(&self) -> bool {
        let own = Vec::from_iter(self.of(Name::Carry, Role::Declared));
        match own.first().zip(own.last()) {
            Some((first, last)) if first.is_outermost => !last.is_read || last.has_address_taken,
            _ => self.uses(Name::Carry),
        }
    }

    pub fn takes_address_of(&self, name: Name) -> bool {
        self.of(name, Role::Harness).any(|it| it.has_address_taken)
    }

    /// As in `r = f(a, b)`, which writes all of `r` and nothing beside it.
    pub fn only_assigns(&self, name: Name) -> bool {
        matches!(Vec::from_iter(self.of(name, Role::Harness))[..], [only] if only.is_assigned)
    }

    /// Whether the name is also a member's or a local variable's, so that it cannot be a macro.
    pub fn has_other_use_for(&self, name: Name) -> bool {
        self.occurrences.iter().any(|it| it.name == name && it.role != Role::Harness)
    }

    /// Whether it is `r = …` and no more, so that its operands can be replaced with values.
    fn is_expression(&self) -> bool {
        self.only_assigns(Name::R)
            && !one_line(self.text).contains(';')
            && self.occurrences.iter().all(|it| !it.has_address_taken)
    }

    /// Its text on one line, and without any `r =` before an expression.
    pub fn in_brief(&self) -> String {
        one_line(
            self.text.split_once('=').filter(|_| self.is_expression()).map_or(self.text, |(_, expression)| expression),
        )
    }

    /// The `f(a, b)` of a call that is `r = f(a, b)` and no more.
    pub fn only_function_call(&self) -> Option<String> {
        let expression = Some(self.in_brief()).filter(|_| self.is_expression())?;
        let (name, arguments) = expression.strip_suffix(')')?.split_once('(')?;
        let depth = |depth: usize, letter| match letter {
            '(' => Some(depth + 1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        let is_name = is_word(name) && name.trim_end().chars().all(|it| it.is_alphanumeric() || "_:<>, ".contains(it));
        (is_name && arguments.chars().try_fold(0, depth).is_some()).then_some(expression)
    }

    /// The call with these `values` of its operands, for a person to read. `r = f(a)` becomes `f(1.5)`.
    pub fn with_values(&self, values: &[(Name, String)]) -> String {
        if self.is_expression() {
            return CallText::new(&self.with_replaced(values)).in_brief();
        }
        let values = Vec::from_iter(values.iter().map(|(name, value)| format!("{name} = {value}")));
        format!("`{}` with {}", self.in_brief(), values.join(", "))
    }

    /// Its text, with these expressions in place of the harness's variables.
    pub(crate) fn with_replaced(&self, replacements: &[(Name, String)]) -> String {
        let mut text = self.text.to_owned();
        for Occurrence { name, span, .. } in self.occurrences.iter().rev().filter(|it| it.role == Role::Harness) {
            if let Some((_, replacement)) = replacements.iter().find(|(replaced, _)| replaced == name) {
                text.replace_range(span.clone(), replacement);
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_harnesss_own_variables_are_replaced() {
        let table = [
            ("view x; x.a = a; f(r, x . a, p->a)", "view x; x.a = A; f(r, x . a, p->a)"),
            ("view x = {.a = a, y * a}; // a", "view x = {.a = A, y * A}; // a"),
            (
                "struct pair { uint *a, *b; } x = {a}; f(\"a\", 'a', 0xa)",
                "struct pair { uint *a, *b; } x = {A}; f(\"a\", 'a', 0xa)",
            ),
            ("{ uint k = f(a, a), *a = 0; g(a); } g(sizeof a)", "{ uint k = f(A, A), *a = 0; g(a); } g(sizeof A)"),
            ("g(a); for (const uint *a = x; *a; a++) g(a)", "g(A); for (const uint *a = x; *a; a++) g(a)"),
            ("if (x) y = 1; else a = (uint)a * a", "if (x) y = 1; else A = (uint)A * A"),
        ];
        for (call, replaced) in table {
            assert_eq!(CallText::new(call).with_replaced(&[(Name::A, "A".into())]), replaced);
        }
    }

    #[test]
    fn a_carry_that_the_call_only_works_with_is_not_its_result() {
        let reports = |call| CallText::new(call).reports_carry();
        let reported =
            ["carry = f(r)", "bool carry = f(r)", "uint carry; f(r, &carry)", "uint carry = f(r); carry = !carry"];
        assert!(reported.into_iter().all(reports));
        let own = ["uint carry = f(r); reduce(r, carry)", "{ uint carry = f(r); }", "x.carry = f(r)", "f(r) // carry"];
        assert!(!own.into_iter().any(reports));
    }

    #[test]
    fn a_result_is_only_assigned_by_a_statement_that_always_runs() {
        let only_assigns = |call| CallText::new(call).only_assigns(Name::R);
        assert!(["r = f(a)", "uint2 z = f(a); s = z.y; r = z.r"].into_iter().all(only_assigns));
        let others = ["f(&r)", "if (a) r = 1", "r += a", "r = r | a", "r == a", "for (; a; r = 1) a--", "{ r = 1; }"];
        assert!(!others.into_iter().any(only_assigns));
    }
}

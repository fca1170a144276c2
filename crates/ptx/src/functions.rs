//! Finds the functions of a program, by the shape of its outermost tokens.

use std::collections::HashMap;
use std::ops::Range;

use super::Remark;
use super::statement::is_asm;
use super::tokens::Tokens;

pub struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    /// The host cannot launch a kernel that has internal linkage.
    pub is_internal: bool,
    /// From its `{` up to its `}`.
    pub body: Range<usize>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub functions: Vec<Function<'a>>,
    /// The name token of every prototype and definition. Its parameters follow it.
    pub declared: Vec<usize>,
    first_stray_asm: Option<usize>,
}

impl Outline<'_> {
    /// For each function, whether a chain of calls leads to it from an entry. Without any entry,
    /// every function counts as one.
    pub fn reached_from(&self, tokens: &Tokens, is_entry: impl Fn(&Function) -> bool) -> Vec<bool> {
        let mut unreached: HashMap<&str, Vec<&Function>> = HashMap::new();
        for function in &self.functions {
            unreached.entry(function.name).or_default().push(function);
        }
        let mut pending = Vec::from_iter(self.functions.iter().filter(|it| is_entry(it)).map(|it| it.name));
        if pending.is_empty() {
            unreached.clear();
        }
        while let Some(name) = pending.pop() {
            for overload in unreached.remove(name).unwrap_or_default() {
                pending.extend(overload.body.clone().map(|token| tokens.get(token)));
            }
        }
        self.functions.iter().map(|function| !unreached.contains_key(function.name)).collect()
    }

    pub fn stray_asm(&self) -> Option<Remark> {
        self.first_stray_asm.map(|token| Remark::new(token, "`asm` outside a function is not emulated"))
    }
}

pub fn outline<'a>(tokens: &Tokens<'a>) -> Result<Outline<'a>, Remark> {
    tokens.check_brackets()?;
    let mut outline = Outline::default();
    // What is known of the declaration that is being read.
    let (mut name, mut is_kernel, mut start) = (None, false, 0);
    for index in tokens.outermost(0..tokens.len()) {
        let end = tokens.partner(index);
        match tokens.get(index) {
            "kernel" | "__kernel" => is_kernel = true,
            "__attribute__" | "__attribute" | "__typeof__" | "__typeof" | "typeof" => {}
            // Later in a declaration, `asm` only gives a symbol another name.
            word if is_asm(word) && index > start => {}
            word if is_asm(word) => outline.first_stray_asm = outline.first_stray_asm.or(Some(index)),
            "=" => name = None,
            ";" => (name, is_kernel, start) = (None, false, index + 1),
            "{" => {
                if let Some(name) = name {
                    let is_internal = (start..index).any(|at| tokens.get(at) == "internal_linkage");
                    outline.functions.push(Function { name, is_kernel, is_internal, body: index..end });
                } else {
                    outline.first_stray_asm =
                        outline.first_stray_asm.or((index..end).find(|&at| is_asm(tokens.get(at))));
                }
                (name, is_kernel, start) = (None, false, end + 1);
            }
            word if tokens.is_name(index) && tokens.get(index + 1) == "(" => {
                name = Some(word);
                outline.declared.push(index);
            }
            _ => {}
        }
    }
    Ok(outline)
}

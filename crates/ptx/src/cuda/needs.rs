//! Which declarations a call comes to, and whether OpenCL C can say them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::CALL;
use super::declarations::{Declaration, Kind, Value, items};
use crate::Remark;
use crate::tokens::Tokens;

/// OpenCL C has them already.
const OWN_TYPES: [&str; 6] = ["uchar", "ushort", "uint", "ulong", "size_t", "uintptr_t"];

const OF_THREADS: [&str; 12] = [
    "__shared__",
    "threadIdx",
    "blockIdx",
    "blockDim",
    "gridDim",
    "__syncthreads",
    "__syncwarp",
    "__shfl_sync",
    "__shfl_up_sync",
    "__shfl_down_sync",
    "__shfl_xor_sync",
    "__ballot_sync",
];

/// In the order of the source.
pub fn of_call<'a, 't>(tokens: &Tokens<'t>, all: &'a [Declaration<'t>]) -> Result<Vec<&'a Declaration<'t>>, Remark> {
    let mut unreached: HashMap<&str, Vec<usize>> = HashMap::new();
    for (position, declaration) in all.iter().enumerate() {
        declaration.names.iter().for_each(|name| unreached.entry(name).or_default().push(position));
    }
    let (mut needed, mut pending) = (BTreeSet::new(), vec![CALL]);
    while let Some(name) = pending.pop() {
        let namesakes = unreached.remove(name).filter(|_| !OWN_TYPES.contains(&name)).unwrap_or_default();
        for position in meant(tokens, all, namesakes) {
            needed.insert(position);
            pending.extend(&all[position].uses);
        }
    }
    let needed = Vec::from_iter(needed.into_iter().map(|position| &all[position]));
    let objection =
        |declaration: &&Declaration| objection(tokens, declaration).or(overload_on_bool(tokens, declaration, &needed));
    needed.iter().find_map(objection).map_or(Ok(needed.clone()), Err)
}

/// Of the declarations of one name, those that device code means by it.
fn meant(tokens: &Tokens, all: &[Declaration], mut namesakes: Vec<usize>) -> Vec<usize> {
    let mut prefer = |is_better: &dyn Fn(&Declaration) -> bool| {
        if namesakes.iter().any(|&position| is_better(&all[position])) {
            namesakes.retain(|&position| is_better(&all[position]));
        }
    };
    // Users define `uint64_t` again, and the built-ins that follow ours need it before theirs.
    prefer(&|it| it.is_built_in == matches!(it.kind, Kind::Type));
    prefer(&|it| !matches!(it.kind, Kind::Function { .. }) || it.find(tokens, "__device__").is_some());
    prefer(&|it| it.find(tokens, "template").is_none());
    prefer(&|it| !matches!(it.kind, Kind::Variable(Value::Missing)));
    namesakes
}

fn objection(tokens: &Tokens, declaration: &Declaration) -> Option<Remark> {
    const ONLY: &str = "only C-like device functions can be checked";
    let name = declaration.names.last().copied().unwrap_or_default();
    let find = |word| declaration.find(tokens, word);
    let refusal = |at: usize, why: String| Some(Remark::new(at, why));
    let inside = || declaration.tokens.clone();
    if let Some(at) = find("template") {
        return refusal(at, format!("`{name}` is a template, and {ONLY}; write out the instance that you need"));
    }
    if let Some(at) = find("__global__") {
        return refusal(at, format!("`{name}` is a kernel; call the `__device__` function that does its arithmetic"));
    }
    if let Some(at) = inside().find(|&index| OF_THREADS.contains(&tokens.get(index))) {
        return refusal(
            at,
            format!("`{name}` uses `{}`, and a check runs each call in a thread of its own", tokens.get(at)),
        );
    }
    match &declaration.kind {
        Kind::Variable(Value::Missing) => refusal(
            declaration.tokens.start,
            format!("`{name}` has no value here; give it the one that your host code sets"),
        ),
        Kind::Type if find("enum").is_none() => {
            let is_method = |index: usize| ["__device__", "operator", "public", "private"].contains(&tokens.get(index));
            let has_body = |index: usize| {
                (tokens.get(index), tokens.get(index + 1)) == (")", "{") && index > find("{").unwrap_or(index)
            };
            let at = find("class").or(inside().find(|&index| is_method(index) || has_body(index)))?;
            refusal(at, format!("`{name}` is a class, and {ONLY}; pass its limbs to a plain function"))
        }
        Kind::Function { parameters, .. } => {
            let default =
                items(tokens, parameters.clone()).into_iter().flatten().find(|&index| tokens.get(index) == "=");
            let default = default.and_then(|at| refusal(at, format!("`{name}` has a default argument, and {ONLY}")));
            default.or_else(|| inside().find_map(|at| refusal(at, changed_meaning(tokens, parameters, at)?.into())))
        }
        _ => None,
    }
}

/// Why the token would compile as OpenCL C, and mean something else.
fn changed_meaning(tokens: &Tokens, parameters: &Range<usize>, at: usize) -> Option<&'static str> {
    let is_array_reference = |name: &str| {
        parameters.clone().any(|index| [0, 1, 2, 3].map(|ahead| tokens.get(index + ahead)) == ["&", name, ")", "["])
    };
    let is_comparison = |index: usize| {
        let [before, own, after] = [index - 1, index, index + 1].map(|it| tokens.get(it));
        let is_ordering = matches!(own, "<" | ">")
            && before != own
            && after != own
            && before != "-"
            && !before.ends_with("_cast")
            && after != "(";
        is_ordering || own == "!" || (own == after && matches!(own, "=" | "&" | "|"))
    };
    let gives_bool = || {
        let value = Vec::from_iter(tokens.outermost(at + 3..tokens.len()).take_while(|&it| tokens.get(it) != ";"));
        value.iter().copied().any(is_comparison) && value.iter().all(|&index| tokens.get(index) != "?")
    };
    match [0, 1, 2, 3].map(|ahead| tokens.get(at + ahead)) {
        ["sizeof", "(", name, ")"] | ["sizeof", name, "/" | ")" | ";", _] if is_array_reference(name) => {
            Some("OpenCL C would take this for the size of a pointer; write out the array's length")
        }
        ["auto", _, "=", _] if gives_bool() => {
            Some("a comparison is an `int` in OpenCL C; write `bool` for this `auto`")
        }
        _ => None,
    }
}

fn overload_on_bool(tokens: &Tokens, declaration: &Declaration, needed: &[&Declaration]) -> Option<Remark> {
    let Kind::Function { parameters, .. } = &declaration.kind else {
        return None;
    };
    let has_bool = |parameters: &Range<usize>| parameters.clone().any(|index| tokens.get(index) == "bool");
    let is_rival = |other: &&Declaration| match &other.kind {
        Kind::Function { parameters: others, .. } if other.names == declaration.names => {
            !has_bool(others) && items(tokens, others.clone()).len() == items(tokens, parameters.clone()).len()
        }
        _ => false,
    };
    let why = "a comparison is an `int` in OpenCL C, and would choose another overload than this; rename it";
    (has_bool(parameters) && needed.iter().any(is_rival)).then(|| Remark::new(parameters.start, why.to_owned()))
}

//! OpenCL C has no namespaces, so a name that means several things gets its namespace as a prefix.

use std::collections::{BTreeSet, HashMap};

use super::declarations::{Declaration, Source, is_member};
use crate::tokens::Tokens;

/// What stands before `::` and the name at `index`. It is empty for the global scope.
fn qualifier<'a>(tokens: &Tokens<'a>, source: &Source, index: usize) -> Option<&'a str> {
    let before = |back: usize| index.checked_sub(back).map_or("", |at| tokens.get(at));
    ((before(2), before(1)) == (":", ":"))
        .then(|| Some(before(3)).filter(|it| source.namespaces.contains(it)).unwrap_or(""))
}

/// The text of the source, with its lines kept.
pub fn with_distinct_names(tokens: &Tokens, source: &Source) -> String {
    let mut homes: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for declaration in &source.declarations {
        let home = declaration.scope.last().copied().unwrap_or("");
        declaration.names.iter().for_each(|name| _ = homes.entry(name).or_default().insert(home));
    }
    let is_free =
        |declaration: &Declaration, name: &str| declaration.uses.contains(name) || declaration.names.contains(&name);
    let words = || source.declarations.iter().flat_map(|it| it.tokens.clone().map(move |index| (it, index)));
    let is_beside_local =
        |&(it, index): &(_, usize)| qualifier(tokens, source, index).is_some() && !is_free(it, tokens.get(index));
    let hidden = BTreeSet::from_iter(words().filter(is_beside_local).map(|(_, index)| tokens.get(index)));
    homes.retain(|name, homes| homes.len() > 1 || hidden.contains(name));

    let is_directive = |it: &&Declaration| tokens.get(it.tokens.start + 1) == "namespace";
    let used = Vec::from_iter(source.declarations.iter().filter(is_directive).map(|it| tokens.get(it.tokens.end - 2)));
    let renamed = |(declaration, index): (&Declaration, usize)| {
        let name = tokens.get(index);
        let homes = homes.get(name).filter(|_| !is_member(tokens, index))?;
        let in_sight = declaration.scope.iter().rev().chain(&[""]).chain(&used).copied();
        let home = match qualifier(tokens, source, index) {
            None if is_free(declaration, name) => in_sight.into_iter().find(|home| homes.contains(home)),
            qualifier => qualifier,
        };
        home.filter(|home| !home.is_empty()).map(|home| (index, format!("{home}__{name}")))
    };
    let renamed = HashMap::<_, _>::from_iter(words().filter_map(renamed));
    let word = |index| [tokens.gap_before(index), renamed.get(&index).map_or(tokens.get(index), String::as_str)];
    (0..tokens.len()).flat_map(word).collect()
}

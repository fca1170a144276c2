//! Finding which of many regular expressions matches an id, without trying each in turn.
//!
//! Most patterns have some literal text that every match must hold. One pass over the id finds all
//! such texts in it, and only their patterns are then tried.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};

#[derive(Clone, Debug)]
pub struct Pattern {
    line: String,
    /// `None` for a plain name, which matches wherever it is found.
    regex: Option<Regex>,
    /// Every match holds all of these.
    literals: Vec<Vec<u8>>,
}

impl Pattern {
    pub fn new(line: &str) -> Result<Self, regex::Error> {
        // As in deqp-runner, the dots of a plain name stand for themselves.
        if !line.contains(['*', '+', '?', '[', '(', '{', '\\', '|', '^', '$']) {
            return Ok(Self { line: line.into(), regex: None, literals: vec![line.into()] });
        }
        let regex = Regex::new(line)?;
        let literals = required_literals(&regex_syntax::parse(line).expect("it has just compiled"));
        Ok(Self { line: line.into(), regex: Some(regex), literals })
    }
}

fn required_literals(expression: &Hir) -> Vec<Vec<u8>> {
    match expression.kind() {
        HirKind::Literal(literal) => vec![literal.0.to_vec()],
        HirKind::Concat(parts) => parts.iter().flat_map(required_literals).collect(),
        HirKind::Capture(group) => required_literals(&group.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_literals(&repetition.sub),
        _ => Vec::new(),
    }
}

#[derive(Clone, Debug)]
pub struct IdMatcher {
    patterns: Vec<Pattern>,
    /// Looks for one literal of each pattern that has any.
    searcher: AhoCorasick,
    /// The pattern that each of those literals is from.
    owners: Vec<usize>,
    without_literals: Vec<usize>,
}

impl Default for IdMatcher {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl IdMatcher {
    pub fn new(patterns: Vec<Pattern>) -> Self {
        let mut uses = HashMap::<&[u8], usize>::new();
        patterns.iter().flat_map(|it| &it.literals).for_each(|literal| *uses.entry(literal).or_default() += 1);
        let (mut literals, mut owners, mut without_literals) = (Vec::new(), Vec::new(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            // A suite's name may be in every pattern, so the rarest literal rules out the most.
            match pattern.literals.iter().min_by_key(|literal| uses[literal.as_slice()]) {
                Some(literal) => {
                    literals.push(literal);
                    owners.push(index);
                }
                None => without_literals.push(index),
            }
        }
        let searcher = AhoCorasick::new(literals).expect("lists are far smaller than its limits");
        Self { patterns, searcher, owners, without_literals }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(|pattern| pattern.line.as_str())
    }

    /// The first line that matches.
    pub fn first_match(&self, id: &str) -> Option<&str> {
        let found = self.searcher.find_overlapping_iter(id).map(|found| self.owners[found.pattern()]);
        let mut candidates = Vec::from_iter(found.chain(self.without_literals.iter().copied()));
        candidates.sort_unstable();
        let mut candidates = candidates.into_iter().map(|index| &self.patterns[index]);
        candidates.find(|it| it.regex.as_ref().is_none_or(|regex| regex.is_match(id))).map(|it| it.line.as_str())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn patterns(lines: &[String]) -> IdMatcher {
        IdMatcher::new(lines.iter().map(|line| Pattern::new(line).unwrap()).collect())
    }

    proptest! {
        #[test]
        fn the_first_match_is_that_of_trying_each_in_turn(
            lines in prop::collection::vec(r"\^?([abé]{1,2}[*+?]?|\.\*|\(a\|bb\)|\(ab\)[*+]|\(\?i:A\)|\|){1,4}\$?", 0..6),
            id in "[abé]{0,6}",
        ) {
            let expected = lines.iter().find(|line| Regex::new(line).unwrap().is_match(&id));
            let patterns = patterns(&lines);
            prop_assert_eq!(patterns.first_match(&id), expected.map(String::as_str));
        }
    }

    #[test]
    fn an_id_is_tried_against_few_of_many_patterns() {
        let patterns = patterns(&Vec::from_iter((100..400).map(|number| format!("^a long name@.*{number}$"))));
        assert_eq!(patterns.first_match("a long name@case 250"), Some("^a long name@.*250$"));
        assert_eq!(
            (patterns.searcher.find_overlapping_iter("a long name@case 250").count(), patterns.without_literals.len()),
            (1, 0)
        );
    }
}

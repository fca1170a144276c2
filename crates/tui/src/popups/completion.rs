//! What Tab does in a field that holds a path or a call. The first press takes the first thing that fits, and later presses
//! go through the others.

use std::path::PathBuf;

use crate::file_names::{calls_in, paths_starting_with, typed_path};
use crate::ui::{Row, choices_row};

/// What a field holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Completes {
    Path,
    /// Several paths, with spaces between them.
    Paths,
    /// A call of a function in the files of this other field.
    CallFrom(&'static str),
}

pub struct Candidate {
    label: String,
    /// The whole text of the field.
    pub text: String,
    /// Values that go with it, by the keys of other fields.
    pub others: Vec<(&'static str, Option<String>)>,
}

pub struct Completion {
    candidates: Vec<Candidate>,
    chosen: Option<usize>,
}

pub fn split_paths(text: &str) -> Option<Vec<PathBuf>> {
    Some(shlex::split(text)?.iter().map(|path| typed_path(path)).collect())
}

impl Completion {
    /// `text_of` gives the text of another field. `None` if there is nothing to complete.
    pub fn new<'a>(kind: Completes, text: &str, text_of: impl Fn(&str) -> &'a str) -> Option<Self> {
        let candidates = match kind {
            Completes::Path | Completes::Paths => {
                let space =
                    text.rmatch_indices(' ').find(|(at, _)| kind == Completes::Paths && !text[..*at].ends_with('\\'));
                let (earlier, last) = text.split_at(space.map_or(0, |(at, _)| at + 1));
                let folder = last.rfind('/').map_or(0, |slash| slash + 1);
                let candidate = |path: String| Candidate {
                    label: path[folder..].into(),
                    text: format!("{earlier}{path}"),
                    others: Vec::new(),
                };
                Vec::from_iter(paths_starting_with(last).into_iter().map(candidate))
            }
            Completes::CallFrom(_) if text.contains('(') => return None,
            Completes::CallFrom(files) => {
                let start = text.rsplit([' ', '=']).next().unwrap_or_default();
                let calls =
                    calls_in(&split_paths(text_of(files))?).into_iter().filter(|it| it.function.starts_with(start));
                Vec::from_iter(calls.map(|it| Candidate {
                    label: it.function,
                    text: it.call,
                    others: vec![("type", it.ty), ("limbs", it.limbs.map(Into::into))],
                }))
            }
        };
        (!candidates.is_empty()).then_some(Self { candidates, chosen: None })
    }

    pub fn advance(&mut self) -> &Candidate {
        &self.candidates[*self.chosen.insert(self.chosen.map_or(0, |last| (last + 1) % self.candidates.len()))]
    }

    pub fn has_others(&self) -> bool {
        self.candidates.len() > 1
    }

    pub fn row(&self, width: usize) -> Row {
        choices_row(self.candidates.iter().map(|it| it.label.as_str()), self.chosen, width)
    }
}

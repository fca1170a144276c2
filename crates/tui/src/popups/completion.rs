//! What Tab does in a field that holds a path or a call. The first press takes the first thing that fits, and later presses
//! go through the others.

use std::path::PathBuf;

use crate::file_names::{calls_in, paths_starting_with, typed_path};
use crate::ui::Choices;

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
    /// The whole text of the field.
    pub text: String,
    /// Values that go with it, by the keys of other fields.
    pub others: Vec<(&'static str, Option<String>)>,
}

pub fn split_paths(text: &str) -> Option<Vec<PathBuf>> {
    Some(shlex::split(text)?.iter().map(|path| typed_path(path)).collect())
}

impl Completes {
    /// `text_of` gives the text of another field. `None` if there is nothing to complete.
    pub fn choices<'a>(self, text: &str, text_of: impl Fn(&str) -> &'a str) -> Option<Choices<Candidate>> {
        Choices::new(match self {
            Self::Path | Self::Paths => {
                let space =
                    text.rmatch_indices(' ').find(|(at, _)| self == Self::Paths && !text[..*at].ends_with('\\'));
                let (earlier, last) = text.split_at(space.map_or(0, |(at, _)| at + 1));
                let folder = last.rfind('/').map_or(0, |slash| slash + 1);
                let candidate = |path: String| {
                    (path[folder..].into(), Candidate { text: format!("{earlier}{path}"), others: Vec::new() })
                };
                paths_starting_with(last).into_iter().map(candidate).collect()
            }
            Self::CallFrom(_) if text.contains('(') => return None,
            Self::CallFrom(files) => {
                let start = text.rsplit([' ', '=']).next().unwrap_or_default();
                let calls =
                    calls_in(&split_paths(text_of(files))?).into_iter().filter(|it| it.function.starts_with(start));
                Vec::from_iter(calls.map(|it| {
                    let others = vec![("type", it.ty), ("limbs", it.limbs.map(Into::into))];
                    (it.function, Candidate { text: it.call, others })
                }))
            }
        })
    }
}

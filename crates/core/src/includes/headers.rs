//! The files that a program may include, found without a preprocessor.
//!
//! Every quoted name in a directive counts, under every `#if` and in every folder. So the list has
//! more than a compiler reads, and it also has a header that a macro names.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::build_options::BuildOptions;
use crate::files;

/// Links to folders can give one file endless names.
const MAX_HEADERS: usize = 10_000;

pub(super) struct Header {
    /// The path is absolute, and spelt as a compiler would spell it.
    pub path: PathBuf,
    pub text: String,
}

fn quoted_names(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '<', '>', '\\']).skip(1).filter(|name| !name.is_empty())
}

fn names_in_directives(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.contains('#')).flat_map(quoted_names)
}

/// An absolute path without its `..` parts.
pub(super) fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, part| {
        match part {
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(part),
        }
        normal
    })
}

/// The headers that `source` may come to include. A macro in the text of the build `options` may name one
/// too. `paths` are the absolute folders and files that those options name.
pub(super) fn reachable(source: &str, options: &str, paths: &[PathBuf]) -> Vec<Header> {
    search(source, options, paths).0
}

/// Every path at which a compiler may look for a header of the `sources`, whether or not a file is there.
pub fn possible_headers(sources: &[PathBuf], options: &BuildOptions) -> BTreeSet<PathBuf> {
    let absolute = Vec::from_iter(sources.iter().filter_map(|source| std::path::absolute(source).ok()));
    let folders = Vec::from_iter(absolute.iter().filter_map(|source| Some(source.parent()?.to_owned())));
    search("", &options.to_string(), &[absolute, folders, options.named_paths().collect()].concat()).1
}

/// Returns the headers, and every path that was tried.
fn search(source: &str, options: &str, paths: &[PathBuf]) -> (Vec<Header>, BTreeSet<PathBuf>) {
    let candidates = |name: &str, own_folder: Option<&Path>| {
        let folders = own_folder.into_iter().chain(paths.iter().map(PathBuf::as_path));
        Vec::from_iter(folders.map(|folder| folder.join(name)))
    };
    let names = names_in_directives(source).chain(quoted_names(options));
    let mut pending = Vec::from_iter(names.flat_map(|name| candidates(name, None)).chain(paths.iter().cloned()));
    let (mut headers, mut searched) = (Vec::new(), HashSet::new());
    let mut seen = BTreeSet::new();
    while let Some(path) = pending.pop().filter(|_| headers.len() < MAX_HEADERS) {
        if !seen.insert(path.clone()) || !path.is_file() {
            continue;
        }
        // A file that is not text is no header, or else the compiler will say what is wrong with it.
        let Ok(text) = files::read_text(&path) else {
            continue;
        };
        if searched.insert(normalised(&path)) {
            pending.extend(names_in_directives(&text).flat_map(|name| candidates(name, path.parent())));
        }
        headers.push(Header { path, text });
    }
    (headers, seen)
}

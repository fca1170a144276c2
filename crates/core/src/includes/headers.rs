//! The files that a program may include, found without a preprocessor.
//!
//! Every quoted name in a directive counts, under every `#if` and in every folder. So the list has
//! more than a compiler reads, and it also has a header that a macro names.

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::iter::successors;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::build_options::BuildOptions;
use crate::files;

/// Links to folders can give one file endless names.
const MAX_HEADERS: usize = 10_000;

/// The environment variables from which compilers take further folders of headers.
const FOLDER_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

pub(super) struct Header {
    /// The path is absolute, and spelt as a compiler would spell it.
    pub path: PathBuf,
    pub text: String,
}

/// A macro can also make a string of a bare name, as in `#include STRING(FOLDER/config.h)`, in which the folders may be
/// macros too.
fn names_in(line: &str) -> impl Iterator<Item = &str> {
    static BARE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w./-]+\.(h|hh|hpp|cuh|cu|cl|inc|inl)\b").expect("a valid pattern"));
    let quoted = line.split(['"', '<', '>', '\\']).skip(1).filter(|name| !name.is_empty());
    let unquoted = line.split(['"', '<']).next().unwrap_or_default();
    let bare = BARE.find_iter(unquoted).map(|found| found.as_str());
    quoted.chain(bare.flat_map(|name| successors(Some(name), |it| Some(it.split_once('/')?.1))))
}

fn names_in_directives(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.contains('#')).flat_map(names_in)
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
    let options = options.as_nvcc_reads_them();
    let of_variables =
        FOLDER_VARIABLES.into_iter().filter_map(env::var_os).flat_map(|it| Vec::from_iter(env::split_paths(&it)));
    let of_macros =
        options.macros().filter_map(|it| Some(PathBuf::from(it.split_once('=')?.1))).filter(|it| it.is_dir());
    let others = of_variables.chain(of_macros).filter_map(|it| std::path::absolute(it).ok());
    search("", &options.to_string(), &[absolute, folders, options.named_paths().chain(others).collect()].concat()).1
}

/// Returns the headers, and every path that was tried.
fn search(source: &str, options: &str, paths: &[PathBuf]) -> (Vec<Header>, BTreeSet<PathBuf>) {
    let candidates = |name: &str, own_folder: Option<&Path>| {
        let folders = own_folder.into_iter().chain(paths.iter().map(PathBuf::as_path));
        Vec::from_iter(folders.map(|folder| folder.join(name)))
    };
    let names =
        names_in_directives(source).chain(names_in(options)).chain(options.split_whitespace().flat_map(names_in));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_whose_name_macros_put_together_is_possible() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        files::write_atomically(&path("k.cl"), "#include STRING(CONFIG)\n#include STRING(FOLDER/limbs.h)").unwrap();
        files::write_atomically(&path("far/limbs.h"), "").unwrap();
        let options = format!("-DQUOTED=\"x\" -DCONFIG=config.h -DFOLDER={}", path("far").display());
        let headers = possible_headers(&[path("k.cl")], &options.into());
        assert!(headers.contains(&path("config.h")) && headers.contains(&path("far/limbs.h")), "{headers:?}");
    }
}

//! `#include` lines, found by their text alone: conditions are the compiler's business.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;

use crate::files::{self, FileError, MAX_FILE_BYTES};
use crate::{kernels, os};

/// The file name, if there is one, is group 1; a macro in its place leaves that empty.
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*#[ \t]*include\b[ \t]*(?:["<]([^">\n]+)[">])?"#).expect("a valid pattern")
});

static PRAGMA_ONCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b").expect("a valid pattern"));

/// The names of the files that `source` includes directly.
pub fn names(source: &str) -> impl Iterator<Item = &str> {
    INCLUDE.captures_iter(source).filter_map(|found| Some(found.get(1)?.as_str()))
}

pub fn is_included_once(header: &str) -> bool {
    PRAGMA_ONCE.is_match(header)
}

/// A line that makes the compiler report what follows as `line` of `name`.
pub fn line_marker(line: usize, name: &str) -> String {
    let name = name.replace('\\', "\\\\").replace('"', "\\\"");
    format!("#line {line} \"{}\"\n", name.replace(char::is_control, "?"))
}

/// The folders after `-I` in build options.
pub fn folders_in(options: &str) -> Vec<PathBuf> {
    let mut words = shlex::Shlex::new(options);
    let mut folders = Vec::new();
    while let Some(word) = words.next() {
        match word.strip_prefix("-I") {
            Some("") => folders.extend(words.next().map(PathBuf::from)),
            Some(folder) => folders.push(folder.into()),
            None => {}
        }
    }
    folders
}

/// Build options without their `-I` ones.
pub fn without_folders(options: &str) -> String {
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|\s)-I\s*("[^"]*"|\S+)"#).expect("a valid pattern"));
    FOLDER.replace_all(options, "").trim().into()
}

/// `-I` options for some folders. Drivers split options at every space, quoted or not, so an
/// awkward folder is reached through a temporary link, which lasts as long as this value.
#[derive(Debug, Default)]
pub struct IncludePath {
    pub options: String,
    links: Vec<tempfile::TempDir>,
}

impl IncludePath {
    /// Adds the folder that `file` is in.
    pub fn add_folder_of(&mut self, file: &Path) -> Result<(), FileError> {
        let mut add = || -> io::Result<()> {
            let mut folder = std::path::absolute(file)?;
            folder.pop();
            let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+@".contains(byte);
            if !folder.as_os_str().as_encoded_bytes().iter().all(is_plain) {
                let holder = tempfile::Builder::new().prefix("clarith-").tempdir()?;
                let link = holder.path().join("include");
                os::link(&folder, &link)?;
                self.links.push(holder);
                folder = link;
            }
            self.options.push_str(&format!(" -I {}", folder.display()));
            Ok(())
        };
        add().map_err(|cause| FileError::reading(file, cause))
    }
}

pub(crate) struct Fingerprint {
    /// Of every file that the source may include; `None` if it includes nothing.
    pub hash: Option<blake3::Hash>,
    /// False if a macro names one of them.
    pub complete: bool,
    /// One of them is clarith's, and is not on disk.
    needs_library: bool,
}

pub(crate) fn fingerprint(source: &str, options: &str) -> Fingerprint {
    let mut folders = folders_in(options);
    folders.push(".".into());
    let mut hasher = blake3::Hasher::new();
    let mut complete = !options.contains("-include") && !options.contains("-isystem");
    let (mut seen, mut needs_library) = (HashSet::new(), false);
    let mut pending = vec![(source.to_owned(), PathBuf::from("."))];
    while let Some((text, own_folder)) = pending.pop() {
        complete &= !text.contains("__has_include");
        for found in INCLUDE.captures_iter(&text) {
            let Some(name) = found.get(1).map(|name| name.as_str()) else {
                complete = false;
                continue;
            };
            let is_on_disk = || std::iter::once(&own_folder).chain(&folders).any(|it| it.join(name).is_file());
            needs_library |= kernels::file(name).is_some() && !is_on_disk();
            // Drivers search in different orders, so every candidate counts, present or not.
            for folder in std::iter::once(&own_folder).chain(&folders) {
                let path = fs::canonicalize(folder.join(name)).ok().filter(|path| path.is_file());
                hasher.update(&[path.is_some().into()]);
                if let Some(path) = path.filter(|path| seen.insert(path.clone())) {
                    let bytes = files::read_bytes(&path, MAX_FILE_BYTES);
                    complete &= bytes.is_ok();
                    let bytes = bytes.unwrap_or_default();
                    hasher.update(blake3::hash(&bytes).as_bytes());
                    pending.push((String::from_utf8_lossy(&bytes).into(), parent(&path)));
                }
            }
        }
    }
    let hash = (hasher.count() > 0).then(|| hasher.finalize());
    Fingerprint { hash, complete, needs_library }
}

/// `source` with clarith's own headers written out in place. Messages still name the right lines.
pub fn inline_library(source: &str, name: &str) -> String {
    inline(source, name, None)
}

/// A user's `source` with its includes inlined, if it or one of them includes the built-in library.
/// A copy of the library on the include path comes first, and is left to the compiler.
pub fn with_library(source: &str, name: &str, options: &str) -> Option<String> {
    fingerprint(source, options).needs_library.then(|| inline_all(source, name, &folders_in(options)))
}

/// Like [`inline_library`], for text to be read or exported: no line markers, and since its
/// includes are unconditional, each header just once.
pub(crate) fn inline_once(source: &str) -> String {
    inline(source, "", None)
}

/// Like [`inline_library`], and also every file that is found in `folders`.
pub fn inline_all(source: &str, name: &str, folders: &[PathBuf]) -> String {
    inline(source, name, Some(folders))
}

fn inline(source: &str, name: &str, folders: Option<&[PathBuf]>) -> String {
    let marks_lines = !name.is_empty();
    let mut inliner = Inliner { folders, marks_lines, open: Vec::new(), done: HashSet::new(), output: String::new() };
    inliner.write(source, name, None);
    inliner.output
}

fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).into()
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Header {
    Library(PathBuf),
    Disk(PathBuf),
}

struct Inliner<'a> {
    folders: Option<&'a [PathBuf]>,
    marks_lines: bool,
    open: Vec<Header>,
    /// The library's headers that need not be written again.
    done: HashSet<Header>,
    output: String,
}

impl Inliner<'_> {
    fn write(&mut self, text: &str, name: &str, within: Option<&Header>) {
        if self.marks_lines {
            self.output.push_str(&line_marker(1, name));
        }
        // The text may join several files, each behind a marker of its own.
        let (mut name, mut next_line) = (name, 1);
        for line in text.split_inclusive('\n') {
            (name, next_line) = match line.trim_end().strip_prefix("#line 1 \"") {
                Some(file) => (file.trim_end_matches('"'), 1),
                None => (name, next_line + 1),
            };
            let wanted = names(line).next().filter(|_| (self.output.len() as u64) < MAX_FILE_BYTES);
            let Some((wanted, (header, contents))) = wanted.and_then(|it| Some((it, self.find(it, within)?))) else {
                self.output.push_str(line);
                continue;
            };
            if self.open.contains(&header) || self.done.contains(&header) {
                self.output.push('\n');
                continue;
            }
            let (shown, guard) = match &header {
                Header::Library(path) => (path.to_string_lossy(), None),
                // This include may sit in a dead branch, so `#pragma once` becomes a guard.
                Header::Disk(_) => {
                    (wanted.into(), is_included_once(&contents).then(|| blake3::hash(contents.as_bytes())))
                }
            };
            if matches!(header, Header::Library(_)) && !wanted.ends_with(".inc") {
                self.done.insert(header.clone());
            }
            self.output.extend(guard.map(|hash| format!("#ifndef ONCE_{0}\n#define ONCE_{0}\n", &hash.to_hex()[..16])));
            self.open.push(header.clone());
            self.write(&PRAGMA_ONCE.replace(&contents, ""), &shown, Some(&header));
            self.open.pop();
            self.output.extend(guard.map(|_| "#endif\n"));
            if self.marks_lines {
                self.output.push_str(&line_marker(next_line, name));
            }
            if self.marks_lines && !matches!(within, Some(Header::Library(_))) {
                // The user's include may sit under an `#if`, so a later one starts afresh.
                self.done.clear();
            }
        }
        if !self.output.ends_with('\n') {
            self.output.push('\n');
        }
    }

    fn find(&self, name: &str, within: Option<&Header>) -> Option<(Header, String)> {
        let (mut library_path, mut beside) = (PathBuf::new(), None);
        match within {
            Some(Header::Library(path)) => library_path = parent(path),
            Some(Header::Disk(path)) => beside = Some(parent(path)),
            None => {}
        }
        for part in name.split('/') {
            match part {
                ".." => drop(library_path.pop()),
                _ => library_path.push(part),
            }
        }
        let is_in_library = matches!(within, Some(Header::Library(_)));
        let on_disk =
            beside.iter().chain(self.folders.into_iter().flatten()).filter(|_| !is_in_library).find_map(|folder| {
                let path = fs::canonicalize(folder.join(name)).ok()?;
                let text = files::read_text(&path).ok()?;
                Some((Header::Disk(path), text))
            });
        on_disk.or_else(|| {
            Some((Header::Library(library_path.clone()), kernels::file(&library_path.to_string_lossy())?.into()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fingerprint_follows_nested_includes() {
        let folder = tempfile::tempdir().unwrap();
        let options = format!("-I{}", folder.path().display());
        fs::write(folder.path().join("a.h"), "#include \"b.h\"\n#include \"a.h\"").unwrap();
        let hashes = ["1", "2", "1"].map(|contents| {
            fs::write(folder.path().join("b.h"), contents).unwrap();
            fingerprint(" # include <a.h>", &options).hash.unwrap()
        });
        assert_ne!(hashes[0], hashes[1]);
        assert_eq!(hashes[0], hashes[2]);
    }

    #[test]
    fn a_computed_include_cannot_be_cached() {
        assert!(!fingerprint("#include NAME(x)", "").complete);
        assert!(fingerprint("int x;", "").complete);
    }

    #[test]
    fn inlining_keeps_line_numbers_and_ends_cycles() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.h"), "int a;\n#include \"a.h\"\n").unwrap();
        let text = inline_all("#include \"a.h\"\nint b;", "top.cl", &[folder.path().into()]);
        assert_eq!(text, "#line 1 \"top.cl\"\n#line 1 \"a.h\"\nint a;\n\n#line 2 \"top.cl\"\nint b;\n");
    }
}

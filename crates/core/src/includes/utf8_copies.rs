//! Compilers do not read UTF-16. So where a header is in UTF-16, they get a copy of the program's
//! headers in UTF-8, in a temporary tree whose folders are laid out as the real ones are.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tempfile::TempDir;

use super::headers::{Header, normalised};
use super::links::temporary_folder;

pub(super) struct Utf8Copies {
    root: TempDir,
}

fn is_utf16(header: &Header) -> bool {
    let mut start = [0; 2];
    let has_start = File::open(&header.path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    // UTF-8's byte-order mark has three bytes.
    has_start && encoding_rs::Encoding::for_bom(&start).is_some()
}

impl Utf8Copies {
    /// `None` if a compiler can read all the `headers` as they are.
    pub fn if_needed(headers: &[Header]) -> io::Result<Option<Self>> {
        if !headers.iter().any(is_utf16) {
            return Ok(None);
        }
        let tree = Self { root: temporary_folder()? };
        let mut copies: HashMap<PathBuf, PathBuf> = HashMap::new();
        for Header { path, text } in headers {
            // For `a/../b.h` to be found, `a` must exist too.
            path.ancestors().skip(1).try_for_each(|folder| fs::create_dir_all(tree.copy_of(folder)))?;
            let copy = tree.copy_of(path);
            let first = copies.entry(fs::canonicalize(path)?).or_insert(copy.clone());
            match copy.exists() {
                true => {}
                false if *first == copy => fs::write(&copy, tree.redirected(text))?,
                // `#pragma once` must see that two names are one file.
                false => fs::hard_link(first, &copy)?,
            }
        }
        Ok(Some(tree))
    }

    /// Where the absolute `path` is in the tree. No number of `..` leads out of it.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        self.root.path().join(PathBuf::from_iter(normalised(path).components().skip(1)))
    }

    /// `text`, whose includes by an absolute path now lead into the tree.
    pub fn redirected(&self, text: &str) -> String {
        static ABSOLUTE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(#[ \t]*include[ \t]*")(/[^"\n]*)"#).expect("a valid pattern"));
        let into_tree = |found: &Captures| format!("{}{}", &found[1], self.copy_of(Path::new(&found[2])).display());
        ABSOLUTE.replace_all(text, into_tree).into()
    }

    /// What a compiler wrote, with the real files' paths in place of their copies'.
    pub fn resolve_in(&self, text: &str) -> String {
        text.replace(&*self.root.path().to_string_lossy(), "")
    }
}

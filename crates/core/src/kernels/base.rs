//! The files that every copy of the library has. They are those of the repository's `kernels/` folder, which is
//! embedded here, and the carry chains that `u256.h` includes, which are generated like those of any other width.

use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};

use super::chains;

static HAND_WRITTEN: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

static U256_CHAINS: LazyLock<String> = LazyLock::new(|| chains::text(256));
const U256_CHAINS_PATH: &str = "clarith/ptx/u256.inc";

/// The headers that users include.
const HEADERS: [&str; 4] = ["u256.h", "lanes.h", "hadd.h", "fma.h"];

/// Every file of the library, as its path (such as `clarith/u256.h`) and its text. Widths other than 256 bits, fields
/// and curves are not among them.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    hand_written_files().chain([(U256_CHAINS_PATH, U256_CHAINS.as_str())])
}

pub(super) fn hand_written_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut pending: Vec<&DirEntry> = HAND_WRITTEN.entries().iter().rev().collect();
    std::iter::from_fn(move || {
        let entry = pending.pop()?;
        pending.extend(entry.children().iter().rev());
        Some(entry)
    })
    .filter_map(|entry| Some((entry.path().to_str()?, entry.as_file()?.contents_utf8()?)))
}

/// The text of one of the [`files`].
pub(super) fn file(path: &str) -> Option<&'static str> {
    match path {
        U256_CHAINS_PATH => Some(&U256_CHAINS),
        _ => HAND_WRITTEN.get_file(path)?.contents_utf8(),
    }
}

/// An `#include` line for each header that users include.
pub(super) fn includes() -> String {
    HEADERS.map(|name| format!("#include \"clarith/{name}\"\n")).concat()
}

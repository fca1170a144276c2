//! Looks at the disk for a form: which paths start as the typed one does, and which functions a file has.
//!
//! This is done at once, and not as an effect, since the keys that follow a Tab must find the completed text. It happens
//! only on a key, and reads no more than one folder or a few small files.

use std::fs;
use std::path::{Path, PathBuf};

use clarith_core::files;
use clarith_tests::check::SuggestedCall;

const MAX_ENTRIES: usize = 10_000;
const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// Reads a path as a shell would, since a terminal quotes a file that is dropped on it, and a user may type `~/`.
pub fn typed_path(text: &str) -> PathBuf {
    let is_quoted = text.starts_with(['\'', '"']) || text.contains("\\ ");
    let text = shlex::split(text).filter(|_| is_quoted).map_or(text.into(), |words| words.join(" "));
    text.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| text.clone().into(), |(rest, home)| home.join(rest))
}

/// The longer paths that start with `typed`, written as they would be typed. A whole file's name has none.
pub fn paths_starting_with(typed: &str) -> Vec<String> {
    if typed.is_empty() || typed_path(typed).is_file() {
        return Vec::new();
    }
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries =
        fs::read_dir(Path::new(".").join(typed_path(folder))).into_iter().flatten().flatten().take(MAX_ENTRIES);
    let mut paths = Vec::from_iter(entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?.replace(' ', "\\ ");
        let fits = name.starts_with(start)
            && (!name.starts_with('.') || !start.is_empty())
            && !name.contains(char::is_control);
        fits.then(|| format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    }));
    paths.sort();
    paths
}

pub fn calls_in(sources: &[PathBuf]) -> Vec<SuggestedCall> {
    // A pipe could keep the lab waiting.
    let texts = sources
        .iter()
        .filter(|file| file.is_file())
        .filter_map(|file| files::read_text_within(file, MAX_SOURCE_BYTES).ok());
    texts.flat_map(|text| SuggestedCall::all_in(&text)).collect()
}

pub fn exists(path: &Path) -> bool {
    path.exists() || clarith_tests::suite::is_embedded(path)
}

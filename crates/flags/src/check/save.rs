//! Adding the check that was just typed to a file of checks.

use std::path::{Component, Path, PathBuf};

use anyhow::ensure;
use clarith_core::files;

use super::file::{ChecksFile, FILES, MAX_BYTES, TABLE, Table, is_checks_file};
use crate::{Setting, Written};

const NAME: &str = "name";

/// These read best at the top of a check.
const FIRST_KEYS: [&str; 3] = [NAME, "as", "call"];

/// A check as it was typed.
#[derive(Clone, Copy)]
pub struct NewCheck<'a> {
    pub flags: &'a Written,
    pub sources: &'a [PathBuf],
    /// It is numbered if it is taken. A name that was typed is refused instead.
    pub usual_name: &'a str,
}

impl NewCheck<'_> {
    /// Gives the error that saving would, and changes nothing.
    pub fn can_be_saved_to(self, path: &Path) -> anyhow::Result<()> {
        files::note_input(path);
        addition(path, self).map(drop)
    }

    /// Adds it after the bytes that the file has. Returns what was done.
    pub fn save_to(self, path: &Path) -> anyhow::Result<String> {
        self.can_be_saved_to(path)?;
        let _lock = files::lock(path)?;
        let Some(addition) = addition(path, self)? else {
            return Ok(format!("{} has this check already", path.display()));
        };
        let mut bytes = if path.exists() { files::read_bytes(path, MAX_BYTES)? } else { Vec::new() };
        bytes.extend(files::encoded_like(&bytes, &addition));
        ensure!(bytes.len() as u64 <= MAX_BYTES, "cannot add to {}: it would be too large to read", path.display());
        files::write_atomically(path, bytes)?;
        Ok(format!("saved to {}", path.display()))
    }
}

/// The text to add to the file, unless it has the check already.
fn addition(path: &Path, NewCheck { flags: typed, sources, usual_name }: NewCheck) -> anyhow::Result<Option<String>> {
    ensure!(is_checks_file(path), "--save takes a file of checks, whose name ends in .toml");
    files::check_writable(path)?;
    let file = if path.exists() { ChecksFile::read(path)? } else { ChecksFile::default() };
    let folder = std::path::absolute(path)?.with_file_name("");
    let folder = folder.canonicalize().unwrap_or(folder);
    let sources = sources.iter().map(|source| Ok(relative(&source.canonicalize()?, &folder)));
    let sources = sources.collect::<std::io::Result<Vec<_>>>()?;

    // The file's defaults must not change what was typed.
    let cleared = Written(file.defaults.flags.0.keys().map(|key| (key.clone(), Setting::Cleared)).collect());
    let mut flags = cleared.under(typed);
    let unnamed = |flags: &Written| {
        Vec::from_iter(flags.0.clone().into_iter().filter(|it| it.0 != NAME && it.1 != Setting::Cleared))
    };
    let is_same = |check: &Table| {
        let has_same_files = check.files.as_ref().or(file.defaults.files.as_ref()) == Some(&sources);
        has_same_files && unnamed(&file.completed(check).flags) == unnamed(&flags)
    };
    if file.checks.iter().any(is_same) {
        return Ok(None);
    }

    let taken = Vec::from_iter(file.checks.iter().filter_map(|check| name_of(&file.completed(check).flags)));
    let is_taken = |name: &Setting| taken.contains(name);
    let mut names =
        [usual_name.into()].into_iter().chain((2..).map(|number| format!("{usual_name} {number}"))).map(Setting::Text);
    let name = typed.0.get(NAME).cloned().or_else(|| names.find(|name| !is_taken(name))).unwrap_or(Setting::Cleared);
    ensure!(!is_taken(&name), "{} has another check of that --name", path.display());
    flags.0.insert(NAME.into(), name);

    let own_files = Some(&sources[..]).filter(|_| file.defaults.files.as_ref() != Some(&sources));
    let gap =
        if file.text.is_empty() { 0 } else { 2 - file.text.chars().rev().take(2).take_while(|it| *it == '\n').count() };
    let addition = "\n".repeat(gap) + &table(&flags, own_files);
    ensure!(
        (file.text + &addition).parse::<toml::Table>().is_ok(),
        "cannot add to {}: write its checks as `[[{TABLE}]]` tables",
        path.display()
    );
    Ok(Some(addition))
}

/// A check without a name of its own may have that of the operation that `as` calls.
fn name_of(flags: &Written) -> Option<Setting> {
    match (flags.0.get(NAME), flags.0.get("as")) {
        (Some(name @ Setting::Text(_)), _) => Some(name.clone()),
        (_, Some(Setting::Text(formula))) => Some(Setting::Text(formula.split('(').next()?.trim().into())),
        _ => None,
    }
}

fn table(flags: &Written, sources: Option<&[PathBuf]>) -> String {
    let mut entries = Vec::from_iter(&flags.0);
    entries.sort_by_key(|(key, _)| FIRST_KEYS.iter().position(|first| first == key).unwrap_or(FIRST_KEYS.len()));
    let line = |(key, setting): (&String, &Setting)| match setting {
        Setting::On => format!("{key} = true\n"),
        Setting::Text(text) => format!("{key} = {}\n", toml::Value::from(text.as_str())),
        Setting::Cleared => format!("{key} = false\n"),
    };
    let listed =
        |sources: &[PathBuf]| toml::Value::from(Vec::from_iter(sources.iter().map(|it| it.display().to_string())));
    let files = sources.map(|sources| format!("{FILES} = {}\n", listed(sources)));
    format!("[[{TABLE}]]\n{}", String::from_iter(entries.into_iter().map(line).chain(files)))
}

/// Both are absolute.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let shared = file.components().zip(folder.components()).take_while(|(left, right)| left == right).count();
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}

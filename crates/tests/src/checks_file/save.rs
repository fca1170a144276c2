//! Adding a check that was typed to a file of checks. The new table is appended as text, so the user's comments, layout and
//! encoding stay as they are.

use std::path::{Component, Path, PathBuf};

use clarith_core::files;

use super::read::{ChecksFile, FILES, OPERANDS, TABLE, Table, is_checks_file};
use crate::options::toml_file::MAX_BYTES;
use crate::options::{RawFlags, RawValue, SetupError, invalid};

const NAME: &str = "name";

/// The keys that read best at the top of a check.
const FIRST_KEYS: [&str; 4] = [NAME, "as", "against", "call"];

/// A check as it was typed.
#[derive(Clone, Copy)]
pub struct NewCheck<'a> {
    pub flags: &'a RawFlags,
    pub sources: &'a [PathBuf],
    /// The name to use if none was typed. If it is taken it gets a number, whereas a typed name is refused.
    pub default_name: &'a str,
}

impl NewCheck<'_> {
    /// Gives the error that saving would, and changes nothing.
    pub fn can_be_saved_to(self, path: &Path) -> Result<(), SetupError> {
        files::note_input(path);
        addition(path, self).map(drop)
    }

    /// Returns a message that says what was done.
    pub fn save_to(self, path: &Path) -> Result<String, SetupError> {
        self.can_be_saved_to(path)?;
        let _lock = files::lock(path)?;
        let Some(addition) = addition(path, self)? else {
            return Ok(format!("{} has this check already", path.display()));
        };
        let mut bytes = if path.exists() { files::read_bytes(path, MAX_BYTES)? } else { Vec::new() };
        bytes.extend(files::encoded_like(&bytes, &addition));
        if bytes.len() as u64 > MAX_BYTES {
            return invalid(format!("cannot add to {}: it would be too large to read", path.display()));
        }
        files::write_atomically(path, bytes)?;
        Ok(format!("saved to {}", path.display()))
    }
}

/// The text to add to the file, unless it has the check already.
fn addition(
    path: &Path,
    NewCheck { flags: typed, sources, default_name }: NewCheck,
) -> Result<Option<String>, SetupError> {
    if !is_checks_file(path) {
        return invalid("--save takes a file of checks, whose name ends in .toml");
    }
    files::check_writable(path)?;
    let file = if path.exists() { ChecksFile::read(path)? } else { ChecksFile::default() };
    let folder = std::path::absolute(path)?.with_file_name("");
    let folder = folder.canonicalize().unwrap_or(folder);
    let sources = sources.iter().map(|source| Ok(relative(&source.canonicalize()?, &folder)));
    let sources = sources.collect::<std::io::Result<Vec<_>>>()?;

    // The file's defaults must not change what was typed.
    let mut flags = file.defaults.flags.cleared().overridden_by(typed);
    if let Some(RawValue::Text(file)) = flags.0.get_mut(OPERANDS) {
        *file = relative(&Path::new(file).canonicalize()?, &folder).display().to_string();
    }
    let unnamed = |flags: &RawFlags| {
        Vec::from_iter(flags.0.clone().into_iter().filter(|it| it.0 != NAME && it.1 != RawValue::Cleared))
    };
    let is_same = |check: &Table| {
        let has_same_files = check.files.as_ref().or(file.defaults.files.as_ref()) == Some(&sources);
        has_same_files && unnamed(&file.defaults.flags.overridden_by(&check.flags)) == unnamed(&flags)
    };
    if file.checks.iter().any(is_same) {
        return Ok(None);
    }

    let taken = Vec::from_iter(file.checks.iter().filter_map(|check| name_of(&file.completed(check).flags)));
    let is_taken = |name: &RawValue| taken.contains(name);
    let mut names = [default_name.into()]
        .into_iter()
        .chain((2..).map(|number| format!("{default_name} {number}")))
        .map(RawValue::Text);
    let name = typed.0.get(NAME).cloned().or_else(|| names.find(|name| !is_taken(name))).unwrap_or(RawValue::Cleared);
    if is_taken(&name) {
        return invalid(format!("{} has another check of that --name", path.display()));
    }
    flags.0.insert(NAME.into(), name);

    let own_files = Some(&sources[..]).filter(|_| file.defaults.files.as_ref() != Some(&sources));
    let gap =
        if file.text.is_empty() { 0 } else { 2 - file.text.chars().rev().take(2).take_while(|it| *it == '\n').count() };
    let addition = "\n".repeat(gap) + &table(&flags, own_files);
    if (file.text + &addition).parse::<toml::Table>().is_err() {
        return invalid(format!("cannot add to {}: write its checks as `[[{TABLE}]]` tables", path.display()));
    }
    Ok(Some(addition))
}

/// A check without a name of its own may have that of the operation that `as` calls.
fn name_of(flags: &RawFlags) -> Option<RawValue> {
    match (flags.0.get(NAME), flags.0.get("as")) {
        (Some(name @ RawValue::Text(_)), _) => Some(name.clone()),
        (_, Some(RawValue::Text(formula))) => Some(RawValue::Text(formula.split('(').next()?.trim().into())),
        _ => None,
    }
}

fn table(flags: &RawFlags, sources: Option<&[PathBuf]>) -> String {
    let mut entries = Vec::from_iter(&flags.0);
    entries.sort_by_key(|(key, _)| FIRST_KEYS.iter().position(|first| first == key).unwrap_or(FIRST_KEYS.len()));
    let line = |(key, value): (&String, &RawValue)| match value {
        RawValue::On => format!("{key} = true\n"),
        RawValue::Text(text) => format!("{key} = {}\n", toml::Value::from(text.as_str())),
        RawValue::Cleared => format!("{key} = false\n"),
    };
    let listed =
        |sources: &[PathBuf]| toml::Value::from(Vec::from_iter(sources.iter().map(|it| it.display().to_string())));
    let files = sources.map(|sources| format!("{FILES} = {}\n", listed(sources)));
    format!("[[{TABLE}]]\n{}", String::from_iter(entries.into_iter().map(line).chain(files)))
}

/// The path from `folder` to `file`, which must both be absolute.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let shared = file.components().zip(folder.components()).take_while(|(left, right)| left == right).count();
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}

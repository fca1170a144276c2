//! The calculator's history file, which keeps its expressions from one start of the lab to the next.

use std::io::ErrorKind;
use std::path::Path;

use clarith_arith::Type;
use clarith_arith::constants::constant_name;
use clarith_arith::expr::{Scope, Structure};
use clarith_core::files;
use clarith_tests::options::{RawFlags, ScopeOptions};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;
const MAX_ENTRIES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryEntry {
    #[serde(rename = "type")]
    pub ty: Type,
    pub expression: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    modulus: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    curve: Option<String>,
}

impl HistoryEntry {
    pub fn plain(ty: Type, expression: &str) -> Self {
        Self::new(&Scope::new(ty), expression)
    }

    pub fn new(scope: &Scope, expression: &str) -> Self {
        let (modulus, curve) = match &scope.structure {
            Structure::None => (None, None),
            Structure::Field(it) => (Some(constant_name(it).map_or_else(|| it.to_string(), Into::into)), None),
            Structure::Curve(it) => (None, Some(it.definition.into())),
        };
        Self { ty: scope.ty, expression: expression.into(), modulus, curve }
    }

    /// The flags of `clarith calc` that select the same type, field or curve.
    pub fn flags(&self) -> RawFlags {
        RawFlags::of_texts([
            ("type", Some(self.ty.to_string())),
            ("modulus", self.modulus.clone()),
            ("curve", self.curve.clone()),
        ])
    }

    pub fn structure(&self) -> Structure {
        let scope = self.flags().parse::<ScopeOptions>().ok().and_then(|flags| flags.scope().ok());
        scope.map(|scope| scope.structure).unwrap_or_default()
    }

    /// The field, the curve or the type, as the user is shown it.
    pub fn scope_label(&self) -> String {
        self.modulus.as_ref().map(|it| format!("modulo {it}")).or(self.curve.clone()).unwrap_or(self.ty.to_string())
    }
}

#[derive(Serialize, Deserialize)]
struct History<Entries> {
    format_version: u32,
    /// The oldest first.
    entries: Entries,
}

/// A file that does not exist yet is an empty history.
pub fn read(path: &Path) -> Result<Vec<HistoryEntry>, String> {
    let text = match files::read_text(path) {
        Err(error) if error.cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        text => text.map_err(|error| error.to_string())?,
    };
    let refused =
        |why: &dyn std::fmt::Display| format!("History is not kept, since {} is left as it is: {why}", path.display());
    let history: History<Option<serde_json::Value>> = serde_json::from_str(&text).map_err(|error| refused(&error))?;
    if history.format_version > FORMAT_VERSION {
        return Err(refused(&"a newer clarith wrote it"));
    }
    let entries: Vec<HistoryEntry> =
        serde_json::from_value(history.entries.unwrap_or_default()).map_err(|error| refused(&error))?;
    Ok(entries.into_iter().filter(|entry| entry.ty.has_operations() || entry.ty == Type::Bf16).collect())
}

/// Reads the file again first, to keep what another lab has added meanwhile.
pub fn append(path: &Path, entry: HistoryEntry) -> Result<(), String> {
    let _lock = files::lock(path).map_err(|error| error.to_string())?;
    let mut entries = read(path)?;
    entries.retain(|old| *old != entry);
    entries.push(entry);
    let history =
        History { format_version: FORMAT_VERSION, entries: &entries[entries.len().saturating_sub(MAX_ENTRIES)..] };
    let text = serde_json::to_string_pretty(&history).map_err(|error| error.to_string())?;
    files::write_atomically(path, text + "\n").map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const VERSION_1: &str = include_str!("../fixtures/history-v1.json");

    fn entry(ty: Type, expression: &str) -> HistoryEntry {
        HistoryEntry::plain(ty, expression)
    }

    #[test]
    fn format_version_1_always_opens() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, VERSION_1).unwrap();
        let expected =
            [entry(Type::U256, "p = 2^255 - 19"), entry(Type::Char, "-128 % 3"), entry(Type::Float, "fma(1, 2, 3)")];
        assert_eq!(read(file.path()).unwrap(), expected);
    }

    #[test]
    fn a_repeated_entry_moves_to_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/history.json");
        ["1", "2", "1"].into_iter().for_each(|text| append(&path, entry(Type::Int, text)).unwrap());
        assert_eq!(read(&path).unwrap(), [entry(Type::Int, "2"), entry(Type::Int, "1")]);
    }

    #[test]
    fn several_labs_at_once_lose_no_entry() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("history.json");
        std::thread::scope(|scope| {
            for number in 0..8 {
                scope.spawn(move || append(path, entry(Type::Int, &number.to_string())).unwrap());
            }
        });
        assert_eq!(read(path).unwrap().len(), 8);
    }

    #[test]
    fn a_file_that_cannot_be_read_is_not_overwritten() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (text, cause) in [("{\"format_version\": 2}", "newer clarith"), (&VERSION_1[..60], "line")] {
            fs::write(&file, text).unwrap();
            let problem = append(file.path(), entry(Type::Int, "1")).unwrap_err();
            assert!(problem.contains(cause), "{problem}");
            assert_eq!(fs::read_to_string(&file).unwrap(), text);
        }
    }
}

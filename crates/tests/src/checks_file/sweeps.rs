//! From a file of checks to its sweeps. An error in setting one up is shown at the key that caused it.

use std::collections::HashSet;

use clarith_text::{SourceError, quoted};

use super::read::{ChecksFile, FILES, TABLE, Table};
use crate::options::{RawFlags, SetupError, invalid};
use crate::sweep::Sweep;

impl ChecksFile {
    /// The `typed` flags override those of every check. `ids` are those of the cases so far, which none may repeat.
    pub fn sweeps(&self, typed: &RawFlags, ids: &mut HashSet<String>) -> Result<Vec<Sweep>, SetupError> {
        if self.checks.is_empty() {
            return invalid(format!("{} has no `[[{TABLE}]]`", self.path.display()));
        }
        let mut all = Vec::new();
        for check in &self.checks {
            all.extend(sweeps_of(self.completed(check), typed, ids).map_err(|error| self.located(error))?);
        }
        Ok(all)
    }
}

fn sweeps_of(check: Table, typed: &RawFlags, ids: &mut HashSet<String>) -> Result<Vec<Sweep>, SourceError> {
    let Some(sources) = check.files.clone().filter(|files| !files.is_empty()) else {
        return Err(SourceError::new(check.header, format!("this check has no `{FILES}`")));
    };
    let sweeps = Sweep::of_check_flags(&check.flags.overridden_by(typed), sources)
        .map_err(|error| at_its_key(&error, &check, typed))?;
    let mut names = sweeps.iter().flat_map(|sweep| (0..sweep.shapes.len()).map(|case| sweep.case_name(case)));
    if let Some(name) = names.find(|name| !ids.insert(name.replace(',', "-"))) {
        let error = SourceError::new(check.header, format!("an earlier check has the case {} too", quoted(&name)));
        return Err(error.with_help("give each check a `name` of its own".to_owned()));
    }
    Ok(sweeps)
}

/// Places the error at the key that caused it, if that is known, and otherwise at the check's first line.
fn at_its_key(error: &SetupError, check: &Table, typed: &RawFlags) -> SourceError {
    let place =
        |key: &str| check.places.get(key).filter(|_| !typed.0.contains_key(key)).unwrap_or(&check.header).clone();
    match error {
        SetupError::Malformed(it) => {
            let key = it.origin.trim_start_matches('-');
            SourceError::new(place(key), format!("bad value for `{key}`: {}", it.message)).with_help(it.help.clone())
        }
        SetupError::File(_) => SourceError::new(place(FILES), error.to_string()),
        _ => SourceError::new(check.header.clone(), error.to_string()),
    }
}

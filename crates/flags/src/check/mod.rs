//! From a check's flags, typed or in a file, to its sweeps.

mod description;
mod file;
mod save;
mod typed;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use clarith_tests::sweep::{Check, SetupError, Sweep};
use clarith_text::{SourceError, quoted};

pub use description::Description;
pub use file::{CheckKeys, ChecksFile, RunKeys, is_checks_file};
use file::{FILES, TABLE, Table};
pub use save::NewCheck;

use crate::Written;

pub fn sweeps_of(flags: &Written, sources: Vec<PathBuf>, run_options: &str) -> anyhow::Result<Vec<Sweep>> {
    let CheckKeys { description, backend, build_options } = flags.parse()?;
    let (checks, extent) = description.checks(sources)?;
    let options = build_options.unwrap_or_default();
    let own = |check| Check { backend, options: options.clone(), run_options: run_options.into(), ..check };
    Ok(checks.into_iter().map(|check| own(check).sweep(&extent)).collect::<Result<_, _>>()?)
}

/// `ids` are those of the cases so far.
pub fn sweeps_in(
    file: &ChecksFile,
    typed: &Written,
    run_options: &str,
    ids: &mut HashSet<String>,
) -> anyhow::Result<Vec<Sweep>> {
    ensure!(!file.checks.is_empty(), "{} has no `[[{TABLE}]]`", file.path.display());
    let mut all = Vec::new();
    for check in file.checks.iter().map(|check| file.completed(check)) {
        let Some(sources) = check.files.clone().filter(|files| !files.is_empty()) else {
            bail!(file.located(SourceError::new(check.header, format!("this check has no `{FILES}`"))));
        };
        let sweeps = sweeps_of(&check.flags.under(typed), sources, run_options);
        for sweep in sweeps.map_err(|error| file.located(placed(&error, &check, typed)))? {
            if let Some(name) =
                (0..sweep.shapes.len()).map(|it| sweep.case_name(it)).find(|it| !ids.insert(it.replace(',', "-")))
            {
                let mistake =
                    SourceError::new(check.header, format!("an earlier check has the case {} too", quoted(&name)));
                bail!(file.located(mistake.with_help("give each check a `name` of its own".to_owned())));
            }
            all.push(sweep);
        }
    }
    Ok(all)
}

/// At the key that is to blame, if that is known, and otherwise at the check's first line.
fn placed(error: &anyhow::Error, check: &Table, typed: &Written) -> SourceError {
    let place =
        |key: &str| check.places.get(key).filter(|_| !typed.0.contains_key(key)).unwrap_or(&check.header).clone();
    match error.downcast_ref() {
        Some(SetupError::Malformed(it)) => {
            let key = it.origin.trim_start_matches('-');
            SourceError::new(place(key), format!("bad value for `{key}`: {}", it.message)).with_help(it.help.clone())
        }
        Some(SetupError::File(_)) => SourceError::new(place(FILES), error.to_string()),
        _ => SourceError::new(check.header.clone(), error.to_string()),
    }
}

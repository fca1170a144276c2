//! Reading the user's checks, typed or in a file, and adding one to a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clarith_tests::checks_file::{ChecksFile, NewCheck};
use clarith_tests::options::RawFlags;
use clarith_tests::plan::Origin;
use clarith_tests::suite::Unreadable;
use clarith_tests::sweep::Sweep;

use super::watcher::with_includes;
use crate::tree_items::{LoadResult, TreeItem, UserChecks, headings};

/// `case_options` holds the lab's options for how many operands to try.
pub fn load(checks: &UserChecks, case_options: &RawFlags, loaded: &mut LoadResult) {
    let mut headings = vec![headings::CHECK.to_owned()];
    let (sweeps, list, sources) = match checks {
        UserChecks::Typed { files, flags } => {
            (Sweep::of_check_flags(&case_options.overridden_by(flags), files.clone()), None, files.clone())
        }
        UserChecks::File(path) => {
            headings.push(path.display().to_string());
            let file = ChecksFile::read(path);
            loaded.seed = file.as_ref().ok().and_then(|file| file.run_keys().ok()?.seed);
            let sources = file.as_ref().map(ChecksFile::sources).unwrap_or_default();
            (file.and_then(|file| file.sweeps(case_options, &mut HashSet::new())), Some(path), sources)
        }
    };
    loaded.items = match sweeps {
        Ok(sweeps) => {
            let mut labels = HashSet::new();
            Vec::from_iter(sweeps.into_iter().map(|sweep| {
                let files = with_includes(sweep.files().iter().chain(list).cloned());
                // Checks of one name may differ only in their shapes.
                let label = if labels.insert(sweep.name()) { sweep.name() } else { sweep.case_name(0) };
                TreeItem { files, is_named: true, ..TreeItem::new(headings.clone(), label, sweep.into()) }
            }))
        }
        Err(error) => {
            let name = list.map_or(UserChecks::TYPED_NAME.into(), |path| path.display().to_string());
            let source = Origin::from(Err(Unreadable { id: name.clone(), name, message: error.to_string() }));
            let files = with_includes(list.cloned().into_iter().chain(sources));
            vec![TreeItem { files, is_named: true, ..TreeItem::new(headings, "cannot be set up".into(), source) }]
        }
    };
}

/// Adds a check to the file `list`, provided that the check can be set up. Returns a message for the user.
pub fn save(list: &Path, files: &[PathBuf], flags: &RawFlags) -> Result<String, String> {
    let sweeps = Sweep::of_check_flags(flags, files.into());
    let saved = sweeps.and_then(|sweeps| {
        NewCheck { flags, sources: files, default_name: sweeps[0].subject.formula().name() }.save_to(list)
    });
    saved.map_err(|error| format!("Nothing was saved; c has your answers.\n{error}"))
}

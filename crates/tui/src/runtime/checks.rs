//! Reading the user's checks, typed or in a file, and adding one to a file.

use std::collections::HashSet;
use std::path::PathBuf;

use clarith_core::build_options::BuildOptions;
use clarith_core::files;
use clarith_tests::checks_file::{ChecksFile, NewCheck};
use clarith_tests::options::{FormError, RawFlags};
use clarith_tests::plan::Origin;
use clarith_tests::suite::Unreadable;
use clarith_tests::sweep::Sweep;

use super::outbox::Outbox;
use super::watcher::files_to_watch;
use crate::message::Message;
use crate::tree_items::{LoadResult, TreeItem, UserChecks};

/// `case_options` holds the lab's options for how many operands to try. The items of the `opened` set come first.
pub fn load(
    all: &[UserChecks],
    opened: Option<&UserChecks>,
    case_options: &RawFlags,
    build_options: &BuildOptions,
    loaded: &mut LoadResult,
) {
    let mut taken = HashSet::new();
    for checks in all {
        let (items, seed) = load_set(checks, case_options, build_options, &mut taken);
        if Some(checks) == opened {
            loaded.items.splice(..0, items);
            loaded.seed = seed;
        } else {
            loaded.items.extend(items);
        }
    }
}

/// Also returns the seed that a file sets. `taken` has the names of the checks of earlier sets.
fn load_set(
    checks: &UserChecks,
    case_options: &RawFlags,
    build_options: &BuildOptions,
    taken: &mut HashSet<String>,
) -> (Vec<TreeItem>, Option<u64>) {
    let ((sweeps, list, sources, seed), inputs) = files::listing_inputs(|| match checks {
        UserChecks::Typed { files, flags } => {
            (Sweep::of_check_flags(&case_options.overridden_by(flags), files.clone()), None, files.clone(), None)
        }
        UserChecks::File(path) => {
            let file = ChecksFile::read(path);
            let seed = file.as_ref().ok().and_then(|file| file.run_keys().ok()?.seed);
            let sources = file.as_ref().map(ChecksFile::sources).unwrap_or_default();
            (file.and_then(|file| file.sweeps(case_options, &mut HashSet::new())), Some(path), sources, seed)
        }
    });
    let name = list.map_or(UserChecks::TYPED_NAME.into(), |path| path.display().to_string());
    let item =
        |label, source, files| TreeItem { files, is_named: true, ..TreeItem::new(checks.headings(), label, source) };
    let items = match sweeps {
        Ok(mut sweeps) => {
            // A result finds its place in the tree by its name.
            sweeps.iter_mut().filter(|sweep| taken.contains(&sweep.name())).for_each(|sweep| sweep.qualify_name(&name));
            taken.extend(sweeps.iter().map(Sweep::name));
            let mut labels = HashSet::new();
            Vec::from_iter(sweeps.into_iter().map(|sweep| {
                let others = Vec::from_iter(list.into_iter().chain(sweep.operands_file()).cloned());
                let files = files_to_watch(sweep.files(), &others, &build_options.then(&sweep.subject.options));
                // Checks of one name may differ only in their shapes.
                let label = if labels.insert(sweep.name()) { sweep.name() } else { sweep.case_name(0) };
                item(label, sweep.into(), files)
            }))
        }
        Err(error) => {
            let source = Origin::from(Err(Unreadable { id: name.clone(), name, message: error.to_string() }));
            let named = Vec::from_iter(list.cloned().into_iter().chain(sources));
            vec![item("cannot be set up".into(), source, files_to_watch(&named, &inputs, build_options))]
        }
    };
    (items, seed)
}

/// Says whether the check of the form can be set up. If it can, it is first added to the file `list`.
pub fn set_up(list: Option<PathBuf>, files: Vec<PathBuf>, flags: RawFlags, outbox: &Outbox) {
    let checks = Sweep::of_check_flags(&flags, files.clone()).map_err(FormError::from).and_then(|sweeps| {
        let Some(list) = list else { return Ok(UserChecks::Typed { files, flags }) };
        let check = NewCheck { flags: &flags, sources: &files, default_name: sweeps[0].subject.formula().name() };
        let news = check.save_to(&list).map_err(|error| FormError::at("save", error.to_string()))?;
        outbox.send(Message::Done(Ok(news)));
        Ok(UserChecks::File(list))
    });
    outbox.send(Message::CheckSetUp(checks));
}

//! Watches the user's files and the files that they include, and reports when one is saved.
//!
//! An event in a watched folder is only a reason to look. What counts is whether a file's [`Stamp`] has changed, so a file
//! that is replaced, a link that is pointed elsewhere and a folder that comes back are all noticed in one way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use clarith_core::build_options::BuildOptions;
use clarith_core::includes;
use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{Debouncer, new_debouncer};

use super::outbox::Outbox;
use crate::message::Message;

/// An editor may save in several steps.
const DEBOUNCE: Duration = Duration::from_millis(100);

#[derive(PartialEq)]
struct Stamp {
    /// The real path of the file. If it is missing, that of the nearest folder above it that exists.
    real: PathBuf,
    created: Option<SystemTime>,
    /// A file's time and length.
    contents: Option<(SystemTime, u64)>,
}

impl Stamp {
    fn of(file: &Path) -> Option<Self> {
        let real = file.ancestors().find_map(|it| fs::canonicalize(it).ok())?;
        let metadata = fs::metadata(&real).ok()?;
        let contents = metadata.modified().ok().filter(|_| metadata.is_file()).map(|time| (time, metadata.len()));
        Some(Self { real, created: metadata.created().ok(), contents })
    }
}

type Stamps = Arc<Mutex<HashMap<PathBuf, Option<Stamp>>>>;

pub struct Watcher {
    outbox: Outbox,
    /// It is started when the first file is watched.
    debouncer: Option<Debouncer<RecommendedWatcher>>,
    stamps: Stamps,
}

/// The folders in which a change to the file shows. Many editors save by putting a new file in the old one's place, so
/// watching the file itself would not do.
fn folders_of(file: &Path) -> impl Iterator<Item = PathBuf> {
    let own = Stamp::of(file)
        .and_then(|it| if it.contents.is_some() { it.real.parent().map(Into::into) } else { Some(it.real) });
    let of_links =
        file.ancestors().filter(|it| it.is_symlink()).filter_map(|link| fs::canonicalize(link.parent()?).ok());
    own.into_iter().chain(of_links)
}

impl Watcher {
    pub fn new(outbox: Outbox) -> Self {
        Self { outbox, debouncer: None, stamps: Stamps::default() }
    }

    /// Whether one of the files is not watched yet, and was written since this `time` or just before it. A file's time comes
    /// from a clock that lags a little.
    pub fn may_have_missed(&self, files: &BTreeSet<&PathBuf>, time: SystemTime) -> bool {
        let stamps = self.stamps.lock().expect("a panic ends the lab");
        let is_recent = |file: &&PathBuf| {
            Stamp::of(file).and_then(|it| it.contents).is_some_and(|(written, _)| written + DEBOUNCE >= time)
        };
        files.iter().filter(|file| !stamps.contains_key(**file)).any(is_recent)
    }

    /// A folder's watch ends when it is removed, so it is renewed each time that its files are read.
    pub fn watch(&mut self, files: BTreeSet<&PathBuf>) -> notify::Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        for &file in &files {
            self.stamps.lock()?.entry(file.clone()).or_insert_with(|| Stamp::of(file));
        }
        let (stamps, outbox) = (self.stamps.clone(), self.outbox.clone());
        let debouncer = match &mut self.debouncer {
            Some(debouncer) => debouncer,
            unstarted => unstarted.insert(new_debouncer(DEBOUNCE, move |_| report_saved(&stamps, &outbox))?),
        };
        let folders = BTreeSet::from_iter(files.into_iter().flat_map(|file| folders_of(file)));
        let outcomes =
            Vec::from_iter(folders.iter().map(|it| debouncer.watcher().watch(it, RecursiveMode::NonRecursive)));
        // A file may have changed while its folder was not watched.
        report_saved(&self.stamps, &self.outbox);
        outcomes.into_iter().collect()
    }
}

fn report_saved(stamps: &Stamps, outbox: &Outbox) {
    let mut stamps = stamps.lock().expect("a panic ends the lab");
    let changed = stamps
        .iter_mut()
        .filter_map(|(file, old)| (std::mem::replace(old, Stamp::of(file)) != *old).then(|| file.clone()));
    let saved = Vec::from_iter(changed);
    if !saved.is_empty() {
        outbox.send(Message::FilesSaved(saved));
    }
}

/// The absolute paths of the `sources`, of the `others`, and of the headers that the sources may include under these
/// `options`. A missing file is among them, since it may come back.
pub fn files_to_watch(sources: &[PathBuf], others: &[PathBuf], options: &BuildOptions) -> Vec<PathBuf> {
    let (headers, mut seen) = (includes::possible_headers(sources, options), HashSet::new());
    let absolute = sources.iter().chain(others).chain(&headers).filter_map(|path| std::path::absolute(path).ok());
    absolute.filter(|path| (path.is_file() || !path.exists()) && seen.insert(path.clone())).collect()
}

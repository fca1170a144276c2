//! Watches the user's files and the files that they include, and reports when one is saved.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use clarith_core::build_options::BuildOptions;
use clarith_core::includes;
use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, Debouncer, new_debouncer};

use super::outbox::Outbox;
use crate::message::Message;

/// An editor may save in several steps.
const DEBOUNCE: Duration = Duration::from_millis(100);

/// Each file's time and length when it was last seen. Reading a file raises an event too, which must not count as a
/// save.
type Stamps = Arc<Mutex<HashMap<PathBuf, Option<(SystemTime, u64)>>>>;

pub struct Watcher {
    outbox: Outbox,
    /// It is started when the first file is watched.
    debouncer: Option<Debouncer<RecommendedWatcher>>,
    folders: HashSet<PathBuf>,
    stamps: Stamps,
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub fn new(outbox: Outbox) -> Self {
        Self { outbox, debouncer: None, folders: HashSet::new(), stamps: Stamps::default() }
    }

    /// Watches the file's folder, since many editors save by putting a new file in the old one's place.
    pub fn watch(&mut self, file: &Path) -> notify::Result<()> {
        self.stamps.lock()?.entry(file.into()).or_insert_with(|| stamp(file));
        let Some(folder) = file.parent().filter(|folder| !self.folders.contains(*folder)) else {
            return Ok(());
        };
        let (stamps, outbox) = (self.stamps.clone(), self.outbox.clone());
        let debouncer = match &mut self.debouncer {
            Some(debouncer) => debouncer,
            unstarted => {
                unstarted.insert(new_debouncer(DEBOUNCE, move |events| report_saved(events, &stamps, &outbox))?)
            }
        };
        debouncer.watcher().watch(folder, RecursiveMode::NonRecursive)?;
        self.folders.insert(folder.into());
        Ok(())
    }
}

fn report_saved(events: DebounceEventResult, stamps: &Stamps, outbox: &Outbox) {
    let mut stamps = stamps.lock().expect("a panic ends the lab");
    let mut is_changed =
        |file: &PathBuf| stamps.get_mut(file).is_some_and(|old| std::mem::replace(old, stamp(file)) != *old);
    let saved: Vec<_> = events.into_iter().flatten().map(|event| event.path).filter(&mut is_changed).collect();
    if !saved.is_empty() {
        outbox.send(Message::FilesSaved(saved));
    }
}

/// The canonical path of a file, even of a missing one, since that may come back.
fn real_path(path: &Path) -> Option<PathBuf> {
    let in_real_folder =
        || Some(fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).filter(|real| real.is_file() || !real.exists())
}

/// The real paths of the `sources`, of the `others`, and of the headers that the sources may include under these `options`.
pub fn files_to_watch(sources: &[PathBuf], others: &[PathBuf], options: &BuildOptions) -> Vec<PathBuf> {
    let (headers, mut seen) = (includes::possible_headers(sources, options), HashSet::new());
    let real = sources.iter().chain(others).chain(&headers).filter_map(|path| real_path(path));
    real.filter(|path| seen.insert(path.clone())).collect()
}

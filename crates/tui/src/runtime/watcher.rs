//! Watches the user's files and the files that they include, and reports when one is saved.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use clarith_core::files;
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

/// The names that `text` seems to include. A guess is enough, since watching a file too many costs nothing.
fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| line.contains('#') && line.contains("include"))
        .filter_map(|line| line.split(['"', '<', '>']).nth(1))
}

/// The canonical path of a file, even of a missing one, since that may come back.
fn real_path(path: &Path) -> Option<PathBuf> {
    let in_real_folder =
        || Some(fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).filter(|real| real.is_file() || !real.exists())
}

/// The files' real paths, then those of the files beside them that they include.
pub fn with_includes(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), VecDeque::from_iter(paths));
    while let Some(path) = waiting.pop_front() {
        if let Some(real) = real_path(&path).filter(|real| !found.contains(real)) {
            let text = files::read_text(&real).unwrap_or_default();
            waiting.extend(included_names(&text).filter_map(|name| Some(path.parent()?.join(name))));
            found.push(real);
        }
    }
    found
}

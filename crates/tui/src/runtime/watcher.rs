//! Noticing that the user has saved a file.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, Debouncer, new_debouncer};

use super::Outbox;
use crate::message::Message;

/// An editor may save in several steps.
const QUIET: Duration = Duration::from_millis(100);

/// Reading a file is an event too, and must not count as saving it.
type Stamps = Arc<Mutex<HashMap<PathBuf, Option<(SystemTime, u64)>>>>;

pub struct Watcher {
    outbox: Outbox,
    /// Started for the first file.
    debouncer: Option<Debouncer<RecommendedWatcher>>,
    folders: HashSet<PathBuf>,
    stamps: Stamps,
}

fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub(super) fn new(outbox: Outbox) -> Self {
        Self { outbox, debouncer: None, folders: HashSet::new(), stamps: Stamps::default() }
    }

    /// Its folder is watched, since many editors save by putting a new file in the old one's place.
    pub fn watch(&mut self, file: &Path) -> notify::Result<()> {
        self.stamps.lock()?.entry(file.into()).or_insert_with(|| stamp(file));
        let Some(folder) = file.parent().filter(|folder| !self.folders.contains(*folder)) else {
            return Ok(());
        };
        let (stamps, outbox) = (self.stamps.clone(), self.outbox.clone());
        let debouncer = match &mut self.debouncer {
            Some(debouncer) => debouncer,
            unstarted => unstarted.insert(new_debouncer(QUIET, move |events| report(events, &stamps, &outbox))?),
        };
        debouncer.watcher().watch(folder, RecursiveMode::NonRecursive)?;
        self.folders.insert(folder.into());
        Ok(())
    }
}

fn report(events: DebounceEventResult, stamps: &Stamps, outbox: &Outbox) {
    let mut stamps = stamps.lock().expect("a panic ends the lab");
    let mut is_changed =
        |file: &PathBuf| stamps.get_mut(file).is_some_and(|old| std::mem::replace(old, stamp(file)) != *old);
    let saved: Vec<_> = events.into_iter().flatten().map(|event| event.path).filter(&mut is_changed).collect();
    if !saved.is_empty() {
        outbox.send(Message::Saved(saved));
    }
}

//! The expressions that were kept, to look at and to recall.

use clarith_arith::expr::Scope;
use clarith_arith::{Type, Value};

use crate::figures::comparison::brief;
use crate::history::Entry;
use crate::ui::Role::{Accent, Faint, Key, Plain};
use crate::ui::{Page, shortened};

const SHOWN: usize = 50;

#[derive(Default)]
pub struct Tape {
    /// The oldest first. Those of earlier sittings have no value.
    entries: Vec<(Entry, Option<Value>)>,
    /// While recalling: how far back the input is from, and what it held before.
    recalled: Option<(usize, Entry)>,
}

impl Tape {
    pub fn add_earlier(&mut self, entries: &[Entry]) {
        self.entries.splice(..0, entries.iter().map(|entry| (entry.clone(), None)));
    }

    pub fn add(&mut self, entry: Entry, value: Option<Value>) {
        self.entries.retain(|(old, _)| *old != entry);
        self.entries.push((entry, value));
        self.recalled = None;
    }

    /// The entry one `step` later. Past the newest comes the `draft` that recalling began with.
    pub fn recall(&mut self, step: isize, draft: Entry) -> Option<Entry> {
        let (back, draft) = self.recalled.take().unwrap_or((0, draft));
        let back = back.saturating_add_signed(-step).min(self.entries.len());
        if back == 0 {
            return Some(draft);
        }
        self.recalled = Some((back, draft));
        Some(self.entries[self.entries.len() - back].0.clone())
    }

    pub fn write(&self, scope: &Scope, page: &mut Page) {
        if self.entries.is_empty() {
            page.line(vec![
                Key.of("Enter"),
                Plain.of(" keeps an expression here, and "),
                Key.of("Up"),
                Plain.of(" recalls it."),
            ]);
        }
        for (name, value) in &scope.variables {
            page.hanging(vec![Accent.of(name), Faint.of(" = ")], vec![Plain.of(brief(value))]);
        }
        page.gap();
        for (entry, value) in self.entries.iter().rev().take(SHOWN) {
            let ty = (*entry != Entry::plain(Type::U256, &entry.expression))
                .then(|| Faint.of(format!("{}: ", entry.setting())));
            page.line(shortened(&Vec::from_iter(ty.into_iter().chain([Plain.of(&entry.expression)])), page.width));
            value.as_ref().inspect(|value| page.hanging(vec![Faint.of("  = ")], vec![Faint.of(brief(value))]));
        }
    }
}

//! The pane of variables and of earlier expressions, which Up and Down recall into the input.

use clarith_arith::expr::Scope;
use clarith_arith::{Type, Value};

use crate::figures::comparison::brief;
use crate::history::HistoryEntry;
use crate::ui::Role::{Accent, Faint, Key, Plain};
use crate::ui::{Page, shortened};

const SHOWN: usize = 50;

#[derive(Default)]
pub struct HistoryPane {
    /// The oldest is first. Entries from the history file have no value.
    entries: Vec<(HistoryEntry, Option<Value>)>,
    /// While recalling: how many entries back the input is, and what the user had typed before.
    recalled: Option<(usize, HistoryEntry)>,
}

impl HistoryPane {
    pub fn add_earlier(&mut self, entries: &[HistoryEntry]) {
        self.entries.splice(..0, entries.iter().map(|entry| (entry.clone(), None)));
    }

    pub fn add(&mut self, entry: HistoryEntry, value: Option<Value>) {
        self.entries.retain(|(old, _)| *old != entry);
        self.entries.push((entry, value));
        self.recalled = None;
    }

    /// Moves by `step` entries, where -1 is older. After the newest comes the `draft` that the user had typed.
    pub fn recall(&mut self, step: isize, draft: HistoryEntry) -> Option<HistoryEntry> {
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
            let ty = (*entry != HistoryEntry::plain(Type::U256, &entry.expression))
                .then(|| Faint.of(format!("{}: ", entry.scope_label())));
            page.line(shortened(&Vec::from_iter(ty.into_iter().chain([Plain.of(&entry.expression)])), page.width));
            value.as_ref().inspect(|value| page.hanging(vec![Faint.of("  = ")], vec![Faint.of(brief(value))]));
        }
    }
}

//! The completions of some text, which Tab goes through in turn.

use super::text::{Row, shortened, width_of};
use super::theme::Role;

pub struct Choices<T> {
    /// Each has the label that is shown for it.
    items: Vec<(String, T)>,
    chosen: Option<usize>,
}

impl<T> Choices<T> {
    /// `None` if there is nothing to choose from.
    pub fn new(items: Vec<(String, T)>) -> Option<Self> {
        (!items.is_empty()).then_some(Self { items, chosen: None })
    }

    pub fn advance(&mut self) -> &T {
        &self.items[*self.chosen.insert(self.chosen.map_or(0, |last| (last + 1) % self.items.len()))].1
    }

    pub fn has_others(&self) -> bool {
        self.items.len() > 1
    }

    /// The labels, scrolled just far enough to show the chosen one.
    pub fn row(&self, width: usize) -> Row {
        let label = |(index, (label, _)): (usize, &(String, T))| {
            [if Some(index) == self.chosen { Role::Cursor } else { Role::Accent }.of(label), Role::Plain.of("  ")]
        };
        let skipped = self.chosen.unwrap_or(0).saturating_sub(width);
        let labels = Vec::from_iter(self.items.iter().enumerate().skip(skipped).take(2 * width + 1).map(label));
        let chosen = self.chosen.unwrap_or(0) - skipped;
        let first = (0..chosen).find(|&first| width_of(labels[first..=chosen].as_flattened()) <= width);
        shortened(labels[first.unwrap_or(chosen)..].as_flattened(), width)
    }
}

//! What became of each case on each device, with counts for every heading above it.

use std::collections::BTreeSet;
use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_tests::report::{CaseResult, Outcome, RecordedOptions, Status};

use super::{NodeId, Tree};
use crate::message::Record;

/// One case in one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub node: NodeId,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Passed,
    Failed,
    Skipped,
    /// A failure that a baseline expects, or a flake.
    Excused,
    Waiting,
}

impl Mark {
    pub const ALL: [Self; 5] = [Self::Passed, Self::Failed, Self::Skipped, Self::Excused, Self::Waiting];

    pub fn of(result: &CaseResult) -> Self {
        match result.status {
            _ if result.is_unexpected() => Self::Failed,
            _ if result.outcome.is_some() => Self::Excused,
            Status::Skip => Self::Skipped,
            _ => Self::Passed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally([usize; Mark::ALL.len()]);

impl Tally {
    pub fn count(&self, mark: Mark) -> usize {
        self.0[mark as usize]
    }

    pub fn add(&mut self, mark: Mark, count: isize) {
        self.0[mark as usize] = self.count(mark).saturating_add_signed(count);
    }
}

/// While a case waits to run again it keeps its last result, which a cancelled run leaves in place.
#[derive(Clone, Default)]
pub struct Cell {
    last: Option<Mark>,
    is_waiting: bool,
    pub backend: Option<Backend>,
    /// A plain pass has nothing more to tell.
    pub record: Option<Arc<Record>>,
}

impl Cell {
    pub fn mark(&self) -> Option<Mark> {
        if self.is_waiting { Some(Mark::Waiting) } else { self.last }
    }

    pub fn failure(&self) -> Option<&Arc<Record>> {
        self.record.as_ref().filter(|_| self.last == Some(Mark::Failed))
    }

    /// `pass`, `timeout`, `expected-fail`.
    pub fn word(&self) -> &'static str {
        match (self.mark(), &self.record) {
            (None, _) => "not run",
            (Some(Mark::Waiting), _) => "waiting",
            (_, Some(record)) => record.result.outcome.map_or(record.result.status.name(), Outcome::name),
            (_, None) => Status::Pass.name(),
        }
    }
}

/// One device's results, from this lab's runs or from one saved report.
pub struct Column {
    pub device: Device,
    pub report: Option<String>,
    /// By node.
    entries: Vec<(Cell, Tally)>,
}

impl Column {
    pub fn title(&self) -> String {
        let label = &self.device.label;
        self.report.as_ref().map_or_else(|| label.to_string(), |report| format!("{report}: {label}"))
    }

    pub fn cell(&self, node: NodeId) -> Option<&Cell> {
        self.entries.get(node.0).map(|(cell, _)| cell).filter(|cell| cell.mark().is_some())
    }

    /// A case's own cell, or its file's if that was skipped or did not build.
    pub fn cell_or_files(&self, tree: &Tree, node: NodeId) -> Option<&Cell> {
        self.cell(node).or_else(|| self.cell(tree[node].parent?))
    }

    pub fn tally(&self, node: NodeId) -> Tally {
        self.entries.get(node.0).map_or_else(Tally::default, |(_, tally)| *tally)
    }
}

#[derive(Default)]
pub struct Results {
    pub columns: Vec<Column>,
    /// Failures by cause, in the order in which the causes were first seen.
    pub causes: Vec<(String, BTreeSet<Spot>)>,
    /// Changes with any result.
    pub revision: u64,
}

impl Results {
    /// The index of the column, which is added if it is new.
    pub fn column_for(&mut self, device: &Device, report: Option<&str>) -> usize {
        let is_it = |column: &Column| column.device.label == device.label && column.report.as_deref() == report;
        self.columns.iter().position(is_it).unwrap_or_else(|| {
            self.columns.push(Column { device: device.clone(), report: report.map(String::from), entries: Vec::new() });
            self.columns.len() - 1
        })
    }

    pub fn failures(&self) -> impl Iterator<Item = Spot> {
        self.causes.iter().flat_map(|(_, spots)| spots).copied()
    }

    pub fn failure_count(&self) -> usize {
        self.causes.iter().map(|(_, spots)| spots.len()).sum()
    }

    pub fn failure(&self, spot: Spot) -> Option<&Arc<Record>> {
        self.columns.get(spot.column)?.cell(spot.node)?.failure()
    }

    /// Whether two columns that have finished with the node count different failures in it.
    pub fn differ(&self, node: NodeId) -> bool {
        let tallies = self.columns.iter().map(|column| column.tally(node));
        let judged = |it: &Tally| it.count(Mark::Passed) + it.count(Mark::Failed) > 0 && it.count(Mark::Waiting) == 0;
        let mut failures = tallies.filter(judged).map(|tally| tally.count(Mark::Failed));
        failures.next().is_some_and(|first| failures.any(|other| other != first))
    }

    fn change(&mut self, tree: &Tree, spot: Spot, change: impl FnOnce(&mut Cell)) {
        let entries = &mut self.columns[spot.column].entries;
        entries.resize_with(entries.len().max(spot.node.0 + 1), Default::default);
        let cell = &mut entries[spot.node.0].0;
        let before = cell.mark();
        change(cell);
        let after = cell.mark();
        for node in tree.lineage(spot.node).filter(|_| before != after) {
            for (mark, count) in [before.zip(Some(-1)), after.zip(Some(1))].into_iter().flatten() {
                entries[node.0].1.add(mark, count);
            }
        }
        self.revision += 1;
    }

    fn replace(&mut self, tree: &Tree, spot: Spot, cell: Cell) {
        if self.failure(spot).is_some() {
            self.causes.iter_mut().for_each(|(_, spots)| _ = spots.remove(&spot));
        }
        if let Some(cause) = cell.failure().map(|record| record.result.cause()) {
            match self.causes.iter_mut().find(|(known, _)| *known == cause) {
                Some((_, spots)) => _ = spots.insert(spot),
                None => self.causes.push((cause, [spot].into())),
            }
        }
        self.change(tree, spot, |old| *old = cell);
    }

    pub fn await_result(&mut self, tree: &Tree, spot: Spot) {
        // What was said of the whole file is about to be said again, or no longer true.
        if let Some(file) = tree[spot.node].parent.filter(|&file| self.columns[spot.column].cell(file).is_some()) {
            self.change(tree, Spot { node: file, ..spot }, |cell| cell.is_waiting = true);
        }
        self.change(tree, spot, |cell| cell.is_waiting = true);
    }

    pub fn record(&mut self, tree: &Tree, spot: Spot, result: CaseResult, options: &Arc<RecordedOptions>) {
        let (mark, backend, column) = (Mark::of(&result), result.backend, &self.columns[spot.column]);
        let is_waiting = |node: &NodeId| column.cell(*node).is_some_and(|cell| cell.is_waiting);
        let outdated: Vec<_> = match result.whole_file {
            true if result.outcome == Some(Outcome::Flake) || result.status == Status::Pass => Vec::new(),
            true => tree[spot.node].children.clone(),
            false => tree[spot.node].parent.filter(is_waiting).into_iter().collect(),
        };
        outdated.into_iter().for_each(|node| self.replace(tree, Spot { node, ..spot }, Cell::default()));
        let is_plain = mark == Mark::Passed && result.tested.is_none() && result.evidence.output.is_none();
        let record = (!is_plain).then(|| Arc::new(Record { result, options: options.clone() }));
        self.replace(tree, spot, Cell { last: Some(mark), is_waiting: false, backend, record });
    }

    pub fn stop_waiting(&mut self, tree: &Tree) {
        for column in 0..self.columns.len() {
            for index in 0..self.columns[column].entries.len() {
                if self.columns[column].entries[index].0.is_waiting {
                    self.change(tree, Spot { node: NodeId(index), column }, |cell| cell.is_waiting = false);
                }
            }
        }
    }

    pub fn forget(&mut self, tree: &Tree, node: NodeId) {
        (0..self.columns.len()).for_each(|column| self.replace(tree, Spot { node, column }, Cell::default()));
    }

    /// Of this lab's runs, once they no longer speak for the source. A failure stays to be read.
    pub fn forget_passes(&mut self, tree: &Tree, node: NodeId) {
        for node in tree.descendants(node) {
            for column in 0..self.columns.len() {
                let has_passed = self.columns[column].cell(node).is_some_and(|cell| cell.last == Some(Mark::Passed));
                if has_passed && self.columns[column].report.is_none() {
                    self.change(tree, Spot { node, column }, |cell| {
                        *cell = Cell { is_waiting: cell.is_waiting, ..Cell::default() }
                    });
                }
            }
        }
    }

    pub fn clear(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }
}

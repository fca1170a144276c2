//! The results, as a table with a row for each node of the tree and a column for each device. Every node also has
//! counts of the results below it, which are updated as each result arrives.

use std::collections::BTreeSet;
use std::sync::Arc;

use clarith_core::backend::Backend;
use clarith_core::device::Device;
use clarith_tests::report::{CaseResult, Outcome, RecordedOptions, Status};

use super::{NodeId, Tree};
use crate::device_name::device_name;
use crate::message::ResultWithOptions;

/// A cell of the table of results: one case on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellId {
    pub node: NodeId,
    pub column: usize,
}

/// How a case is counted and drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseState {
    Passed,
    Failed,
    Skipped,
    /// A failure that a baseline expects, or a flake.
    Excused,
    Waiting,
}

impl CaseState {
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
pub struct Tally([usize; CaseState::ALL.len()]);

impl Tally {
    pub fn count(&self, state: CaseState) -> usize {
        self.0[state as usize]
    }

    pub fn add(&mut self, state: CaseState, count: isize) {
        self.0[state as usize] = self.count(state).saturating_add_signed(count);
    }
}

/// While a case waits to run again it keeps its last result, which a cancelled run leaves in place.
#[derive(Clone, Default)]
pub struct Cell {
    last: Option<CaseState>,
    is_waiting: bool,
    /// Its source or options have changed since. It stays only until any device has a newer result, or the run
    /// is cancelled.
    is_outdated: bool,
    pub backend: Option<Backend>,
    /// `None` for a pass that has no details to show.
    pub record: Option<Arc<ResultWithOptions>>,
}

impl Cell {
    pub fn state(&self) -> Option<CaseState> {
        if self.is_waiting { Some(CaseState::Waiting) } else { self.last }
    }

    pub fn failure(&self) -> Option<&Arc<ResultWithOptions>> {
        self.record.as_ref().filter(|_| self.last == Some(CaseState::Failed))
    }

    /// `pass`, `timeout`, `expected-fail`.
    pub fn word(&self) -> &'static str {
        match (self.state(), &self.record) {
            (None, _) => "not run",
            (Some(CaseState::Waiting), _) => "waiting",
            (_, Some(record)) => record.result.outcome.map_or(record.result.status.name(), Outcome::name),
            (_, None) => Status::Pass.name(),
        }
    }
}

/// One device's results, from this lab's runs or from one saved report.
pub struct Column {
    pub device: Device,
    pub report: Option<String>,
    /// Indexed by node: its own result, and the counts of those at or below it.
    entries: Vec<(Cell, Tally)>,
}

impl Column {
    pub fn title(&self) -> String {
        let name = device_name(&self.device);
        self.report.iter().fold(name, |name, report| format!("{report}: {name}"))
    }

    pub fn cell(&self, node: NodeId) -> Option<&Cell> {
        self.entries.get(node.0).map(|(cell, _)| cell).filter(|cell| cell.state().is_some())
    }

    /// The node's own cell. A case that has none takes its file's, which exists if the file was skipped or did not
    /// build.
    pub fn cell_or_file_cell(&self, tree: &Tree, node: NodeId) -> Option<&Cell> {
        self.cell(node).or_else(|| self.cell(tree[node].parent.filter(|_| tree[node].is_case())?))
    }

    pub fn tally(&self, node: NodeId) -> Tally {
        self.entries.get(node.0).map_or_else(Tally::default, |(_, tally)| *tally)
    }
}

#[derive(Default)]
pub struct Results {
    pub columns: Vec<Column>,
    /// Failures by cause, in the order in which the causes were first seen.
    pub causes: Vec<(String, BTreeSet<CellId>)>,
    /// It increases whenever a result changes, so that views know to rebuild their rows.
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

    pub fn failures(&self) -> impl Iterator<Item = CellId> {
        self.causes.iter().flat_map(|(_, cell_ids)| cell_ids).copied()
    }

    pub fn failure_count(&self) -> usize {
        self.causes.iter().map(|(_, cell_ids)| cell_ids.len()).sum()
    }

    pub fn failure(&self, cell_id: CellId) -> Option<&Arc<ResultWithOptions>> {
        self.columns.get(cell_id.column)?.cell(cell_id.node)?.failure()
    }

    /// Whether a case at or below the node has passed in one column and failed in another.
    pub fn differ(&self, tree: &Tree, node: NodeId) -> bool {
        let has_both = |node: NodeId| {
            let with = |state| self.columns.iter().any(|column| column.tally(node).count(state) > 0);
            with(CaseState::Passed) && with(CaseState::Failed)
        };
        let differs = |&child: &NodeId| self.differ(tree, child);
        let has_own_result = || self.columns.iter().any(|column| column.cell(node).is_some());
        self.columns.len() > 1 && has_both(node) && (has_own_result() || tree[node].children.iter().any(differs))
    }

    fn change(&mut self, tree: &Tree, cell_id: CellId, change: impl FnOnce(&mut Cell)) {
        let entries = &mut self.columns[cell_id.column].entries;
        entries.resize_with(entries.len().max(cell_id.node.0 + 1), Default::default);
        let cell = &mut entries[cell_id.node.0].0;
        let before = cell.state();
        change(cell);
        let after = cell.state();
        for node in tree.ancestors(cell_id.node).filter(|_| before != after) {
            for (state, count) in [before.zip(Some(-1)), after.zip(Some(1))].into_iter().flatten() {
                entries[node.0].1.add(state, count);
            }
        }
        self.revision += 1;
    }

    fn replace(&mut self, tree: &Tree, cell_id: CellId, cell: Cell) {
        if self.failure(cell_id).is_some() {
            self.causes.iter_mut().for_each(|(_, cell_ids)| _ = cell_ids.remove(&cell_id));
        }
        if let Some(cause) = cell.failure().map(|record| record.result.cause()) {
            match self.causes.iter_mut().find(|(known, _)| *known == cause) {
                Some((_, cell_ids)) => _ = cell_ids.insert(cell_id),
                None => self.causes.push((cause, [cell_id].into())),
            }
        }
        self.change(tree, cell_id, |old| *old = cell);
    }

    pub fn await_result(&mut self, tree: &Tree, cell_id: CellId) {
        // A result for the whole file, such as a failed build, will be repeated or withdrawn by this run.
        if let Some(file) = tree[cell_id.node].parent.filter(|&file| self.columns[cell_id.column].cell(file).is_some())
        {
            self.change(tree, CellId { node: file, ..cell_id }, |cell| cell.is_waiting = true);
        }
        self.change(tree, cell_id, |cell| cell.is_waiting = true);
    }

    pub fn record(&mut self, tree: &Tree, cell_id: CellId, result: CaseResult, options: &Arc<RecordedOptions>) {
        let (state, backend, column) = (CaseState::of(&result), result.backend, &self.columns[cell_id.column]);
        let is_waiting = |node: &NodeId| column.cell(*node).is_some_and(|cell| cell.is_waiting);
        let outdated: Vec<_> = match result.whole_file {
            true if result.outcome == Some(Outcome::Flake) || result.status == Status::Pass => Vec::new(),
            true => tree[cell_id.node].children.clone(),
            false => tree[cell_id.node].parent.filter(is_waiting).into_iter().collect(),
        };
        outdated.into_iter().for_each(|node| self.replace(tree, CellId { node, ..cell_id }, Cell::default()));
        let is_plain = state == CaseState::Passed && result.tested.is_none() && result.evidence.output.is_none();
        let record = (!is_plain).then(|| Arc::new(ResultWithOptions { result, options: options.clone() }));
        self.replace(tree, cell_id, Cell { last: Some(state), is_waiting: false, is_outdated: false, backend, record });
        // A result for a whole file stands for its cases, so either kind replaces the other.
        self.drop_outdated(tree, cell_id.node);
    }

    /// Forgets the outdated results at, below and just above `node`, unless they are about to be replaced.
    pub fn drop_outdated(&mut self, tree: &Tree, node: NodeId) {
        for node in tree.descendants(node).chain(tree[node].parent) {
            for column in 0..self.columns.len() {
                if self.columns[column].cell(node).is_some_and(|cell| cell.is_outdated && !cell.is_waiting) {
                    self.replace(tree, CellId { node, column }, Cell::default());
                }
            }
        }
    }

    pub fn stop_waiting(&mut self, tree: &Tree) {
        for column in 0..self.columns.len() {
            for index in 0..self.columns[column].entries.len() {
                if self.columns[column].entries[index].0.is_waiting {
                    self.change(tree, CellId { node: NodeId(index), column }, |cell| cell.is_waiting = false);
                }
            }
        }
    }

    pub fn forget(&mut self, tree: &Tree, node: NodeId) {
        (0..self.columns.len()).for_each(|column| self.replace(tree, CellId { node, column }, Cell::default()));
    }

    /// Forgets the passes at or below `node`, because the source or the options have changed. Failures stay so that
    /// they can be read, and so do the results of saved reports.
    pub fn forget_passes(&mut self, tree: &Tree, node: NodeId) {
        for node in tree.descendants(node) {
            for column in 0..self.columns.len() {
                if self.columns[column].report.is_none() && self.columns[column].cell(node).is_some() {
                    self.change(tree, CellId { node, column }, |cell| match cell.last {
                        Some(CaseState::Passed) => *cell = Cell { is_waiting: cell.is_waiting, ..Cell::default() },
                        _ => cell.is_outdated = true,
                    });
                }
            }
        }
    }

    pub fn clear(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }
}

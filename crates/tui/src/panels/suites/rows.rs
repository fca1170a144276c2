//! The tree's rows: a name, a count of cases, and a cell for each device.

use clarith_tests::plan::Origin;
use clarith_tests::suite::DEMONSTRATION;
use clarith_text::DeviceLabel;

use crate::device_name::device_name;
use crate::figures::{number, tally_glyphs};
use crate::model::{Column, Model, NodeId};
use crate::ui::Role::{Accent, Bad, Faint, Plain, Strong, Warning};
use crate::ui::{Row, Span, fitted, width_of};

/// The width of the count of cases, including the `≠` that marks devices that disagree.
const COUNT_WIDTH: usize = 11;
const MIN_NAME_WIDTH: usize = 30;
const MAX_COLUMN_WIDTH: usize = 24;

pub struct RowLayout<'a> {
    model: &'a Model,
    /// A chosen device that has not run yet has only a title.
    columns: Vec<(String, Option<&'a Column>)>,
    pub name_width: usize,
    column_width: usize,
}

impl<'a> RowLayout<'a> {
    pub fn new(model: &'a Model, width: usize) -> Self {
        let (results, chosen) = (&model.results.columns, &model.devices.chosen);
        let is_live = |column: &Column, label: &DeviceLabel| column.report.is_none() && column.device.label == *label;
        let live = chosen.iter().map(|it| (device_name(it), results.iter().find(|column| is_live(column, &it.label))));
        let others = results.iter().filter(|column| !chosen.iter().any(|it| is_live(column, &it.label)));
        let columns: Vec<_> = live.chain(others.map(|column| (column.title(), Some(column)))).collect();

        let room =
            width.saturating_sub(MIN_NAME_WIDTH + COUNT_WIDTH).min(width * (columns.len() + 1) / 8).max(width / 4);
        let column_width = (room / columns.len().max(1)).clamp(3, MAX_COLUMN_WIDTH);
        let name_width = width.saturating_sub(COUNT_WIDTH + column_width * columns.len()).max(width / 3);
        Self { model, columns, name_width, column_width }
    }

    /// The name takes what room the count leaves.
    fn join(&self, name: &[Span], count: Row, cells: impl Iterator<Item = Row>) -> Row {
        let cells = cells.flat_map(|cell| [vec![Plain.of(" ")], fitted(&cell, self.column_width - 1)].concat());
        fitted(name, (self.name_width + COUNT_WIDTH).saturating_sub(width_of(&count)))
            .into_iter()
            .chain(count)
            .chain(cells)
            .collect()
    }

    pub fn header(&self) -> Row {
        let count = vec![Faint.of("cases  ")];
        self.join(&[], count, self.columns.iter().map(|(title, _)| vec![Faint.of(title)]))
    }

    pub fn row(&self, id: NodeId, is_open: bool) -> Row {
        let (tree, node) = (&self.model.tree, &self.model.tree[id]);
        let arrow = if node.is_case() { "  " } else { ["▸ ", "▾ "][usize::from(is_open)] };
        let tick = match node.selected {
            0 => Faint.of("[ ] "),
            selected if selected == node.cases => Accent.of("[x] "),
            _ => Accent.of("[-] "),
        };
        let label = if node.depth == 1 { Strong } else { Plain }.of(&node.label);
        let mut name = vec![Plain.repeated("  ", node.depth - 1), Faint.of(arrow), tick, label];
        name.extend(node.item.as_ref().and_then(|item| match &item.source {
            Origin::Unreadable(it) => {
                let message = it.message.lines().next().unwrap_or_default();
                Some(Bad.of(format!("  ✗ {}", message.trim_start_matches(&format!("{}:", it.name)))))
            }
            Origin::Suite(suite) if suite.name == DEMONSTRATION => Some(Warning.of("  wrong on purpose")),
            _ => None,
        }));

        let count = if node.is_case() { String::new() } else { number(node.cases) };
        let differs = if self.model.results.differ(&self.model.tree, id) { " ≠" } else { "  " };
        let count = vec![Faint.of(format!(" {count}")), Warning.of(differs)];
        let cell = |column: &Column| {
            let word =
                column.cell_or_file_cell(tree, id).and_then(|cell| Some(vec![cell.state()?.with_glyph(cell.word())]));
            word.unwrap_or_else(|| tally_glyphs(&column.tally(id)))
        };
        self.join(&name, count, self.columns.iter().map(|(_, column)| column.map(cell).unwrap_or_default()))
    }
}

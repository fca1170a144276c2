//! The rows of the list of failures, and the page that is shown in its place while it is empty.

use clarith_tests::suite::DEMONSTRATION;

use crate::figures::number;
use crate::model::{CaseState, CellId, Model};
use crate::ui::Role::{Accent, Bad, Faint, Good, Key, Plain, Strong};
use crate::ui::{Page, Row, fitted, shortened, width_of};

/// In a narrower list, only the inspector names a failure's suite.
const ROOM_FOR_SUITES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum FailureRow {
    /// The cause's index, and how many of its failures are shown.
    Cause(usize, usize),
    Failure(CellId),
}

pub fn row(entry: FailureRow, width: usize, model: &Model) -> Row {
    let results = &model.results;
    let cell_id = match entry {
        FailureRow::Cause(index, count) => {
            return vec![Strong.of(&results.causes[index].0), Faint.of(format!(" ({})", number(count)))];
        }
        FailureRow::Failure(cell_id) => cell_id,
    };
    let (column, Some(record)) = (&results.columns[cell_id.column], results.failure(cell_id)) else {
        return Vec::new();
    };
    let is_waiting = column.cell(cell_id.node).is_some_and(|cell| cell.state() == Some(CaseState::Waiting));
    let mut row = vec![if is_waiting { Accent.of(" ○ ") } else { Bad.of(" ✗ ") }, Plain.of(&record.result.name)];
    let (place, room) = match results.columns.len() {
        1 => (record.result.suite.to_string(), width.saturating_sub(width_of(&row))),
        _ => (column.title(), width / 3),
    };
    let place = if room < 12 || results.columns.len() == 1 && width < ROOM_FOR_SUITES {
        Vec::new()
    } else {
        shortened(&[Faint.of(format!("  {place}"))], room)
    };
    row = fitted(&row, width - width_of(&place));
    row.extend(place);
    row
}

pub fn nothing_failed(model: &Model, width: u16) -> Page {
    let mut page = Page::new(width);
    page.line(vec![match &model.run {
        _ if model.is_running() => Plain.of("Nothing has failed so far."),
        Some(run) if run.is_partial => Plain.of("Nothing had failed when the run was cut short."),
        Some(run) if !run.has_tested_something() => Plain.of("Nothing failed, but nothing passed either."),
        Some(_) => Good.of("✓ Nothing failed."),
        None => Plain.of("Failures gather here, grouped by their cause."),
    }]);
    page.gap();
    page.line(vec![
        Key.of("r"),
        Plain.of(" runs the suites, "),
        Key.of("c"),
        Plain.of(" checks a function of your own, and "),
        Key.of("F"),
        Plain.of(" fuzzes."),
    ]);
    page.line(vec![
        Plain.of("To see a fault explained, press "),
        Key.of("2"),
        Plain.of(", select "),
        Strong.of(DEMONSTRATION),
        Plain.of(" and run it."),
    ]);
    page
}

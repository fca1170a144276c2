//! The source view: the user's own code, with a margin of goals and blame, and a pane about the line under the cursor.
//!
//! Up and Down move by line. Left and Right move through the recorded run, and take the cursor along. The view stays on its
//! case while that is edited and run again.

mod case;
mod commands;
mod details;

use std::sync::Arc;

use clarith_tests::plan::Origin;
use clarith_tests::report::{CaseResult, RecordedStep, Recording, SourceLine};
use clarith_text::counted;
use ratatui::layout::{Constraint, Layout, Rect};

use self::case::{Basis, ShownCase};
use crate::figures::failure;
use crate::figures::source::{LineAt, legend};
use crate::message::Message;
use crate::model::{CaseState, CellId, Model, NodeId};
use crate::tree_items::headings;
use crate::ui::{Canvas, Navigation, Page, Pager, WIDE_SCREEN, inside};
use crate::view::{Context, View};

pub struct SourceView {
    /// Only the names are set. They find the case again, even if its file could not be read for a while.
    key: CaseResult,
    cell_id: CellId,
    case: ShownCase,
    cursor: LineAt,
    /// The first line on the screen.
    top: usize,
    /// The index of a recording, and that of a step in it.
    step: (usize, usize),
    shows_ptx: bool,
    /// The pane has only the wrong elements, for as long as it has the focus.
    shows_map: bool,
    /// The line that is being searched harder.
    aim: Option<SourceLine>,
    is_in_details: bool,
    /// The source's pane and its rows, and the line that each row belongs to.
    area: Rect,
    page: Page,
    owners: Vec<usize>,
    details: Pager,
}

impl SourceView {
    /// The case at or below `node` that has the most to show: a failure, or else the one that was searched.
    pub fn cell_at(model: &Model, node: NodeId) -> Option<CellId> {
        let (tree, columns) = (&model.tree, &model.results.columns);
        let is_among_checks = tree.ancestors(node).any(|it| tree[it].depth == 1 && tree[it].label == headings::CHECK);
        let is_one_function = tree[node].item.as_ref().is_some_and(|item| matches!(item.source, Origin::Sweep(_)));
        (tree[node].is_case() || is_one_function || is_among_checks).then_some(())?;
        let cells =
            tree.cases(node).flat_map(|node| (0..columns.len().max(1)).map(move |column| CellId { node, column }));
        let has_run = |it: CellId| columns.get(it.column).is_some_and(|column| column.cell(it.node).is_some());
        let mut cells = Vec::from_iter(cells);
        cells.sort_by_key(|&it| (model.results.failure(it).is_none(), !has_run(it)));
        cells.into_iter().find(|&it| Self::applies(model, it))
    }

    pub fn applies(model: &Model, cell_id: CellId) -> bool {
        Basis::of(model, cell_id).has_source()
    }

    pub fn open(cell_id: CellId, cx: &mut Context) {
        let Some(case) = ShownCase::new(Basis::of(cx.model, cell_id)) else { return };
        let mut view = Self {
            key: key_of(cx.model, cell_id.node, &case),
            cursor: case.first_line(cx.model, cell_id.node),
            cell_id,
            case,
            top: usize::MAX,
            step: (0, 0),
            shows_ptx: false,
            shows_map: false,
            aim: None,
            is_in_details: false,
            area: Rect::ZERO,
            page: Page::new(0_usize),
            owners: Vec::new(),
            details: Pager::default(),
        };
        view.go_to_recording(0);
        cx.open(view);
    }

    fn line(&self) -> SourceLine {
        self.case.source().line(self.cursor)
    }

    fn recording(&self) -> Option<&Recording> {
        self.case.recordings.get(self.step.0)
    }

    fn current_step(&self) -> Option<&RecordedStep> {
        self.recording()?.steps.get(self.step.1)
    }

    fn state(&self, model: &Model) -> Option<CaseState> {
        model.results.columns.get(self.cell_id.column)?.cell_or_file_cell(&model.tree, self.cell_id.node)?.state()
    }

    fn go_to_step(&mut self, step: usize) {
        self.step.1 = step.min(self.recording().map_or(0, |it| it.steps.len() - 1));
        self.cursor = self.current_step().and_then(|it| self.case.source().find(&it.line)).unwrap_or(self.cursor);
    }

    fn go_to_recording(&mut self, index: usize) {
        self.step.0 = index;
        self.go_to_step(self.recording().map_or(0, |it| it.start));
    }

    /// If the run came to the line, its nearest stay there becomes the current step.
    fn go_to_line(&mut self, (file, index): LineAt) {
        self.cursor = (file, index.min(self.case.source().line_count(file).saturating_sub(1)));
        let (line, now) = (self.line(), self.step.1);
        let steps = self
            .recording()
            .into_iter()
            .flat_map(|it| it.steps.iter().enumerate())
            .filter(|(_, step)| step.line == line);
        self.step.1 = steps.map(|(at, _)| at).min_by_key(|at| at.abs_diff(now)).unwrap_or(now);
    }

    /// Takes in a new result of the case, or a new text of its suite.
    fn follow(&mut self, model: &mut Model) {
        self.cell_id.node = model.tree.find(&self.key).unwrap_or(self.cell_id.node);
        // A case that was opened from a report, or before any run, moves to the device that runs it.
        let columns = &model.results.columns;
        let is_live = |column: usize| {
            columns.get(column).is_some_and(|it| it.report.is_none() && it.cell(self.cell_id.node).is_some())
        };
        let is_waiting = |&column: &usize| {
            columns[column].cell(self.cell_id.node).is_some_and(|it| it.state() == Some(CaseState::Waiting))
        };
        if !is_live(self.cell_id.column) {
            self.cell_id.column = (0..columns.len()).find(is_waiting).unwrap_or(self.cell_id.column);
        }
        let basis = Basis::of(model, self.cell_id);
        if self.case.basis.is(&basis) {
            return;
        }
        let Some(case) = ShownCase::new(basis) else { return };
        let is_same_result = self.case.record().map(Arc::as_ptr) == case.record().map(Arc::as_ptr);
        let (line, old) = (self.line(), std::mem::replace(&mut self.case, case));
        self.cursor = self.case.source().find(&line).unwrap_or_else(|| self.case.first_line(model, self.cell_id.node));
        if is_same_result && self.case.result().is_some() {
            self.case.recordings = old.recordings;
            return;
        }
        self.cursor =
            self.case.blamed.first().and_then(|(line, _)| self.case.source().find(line)).unwrap_or(self.cursor);
        self.go_to_recording(0);
        if let Some(aim) = self.aim.take_if(|_| self.case.result().is_some_and(|it| it.coverage.is_some())) {
            match self.case.source().goals(&aim).map(|it| it.missed).sum() {
                0 => model.notify(format!("Every goal of line {} is now reached.", aim.line)),
                missed @ 1_u64.. => model.show_error(format!(
                    "The harder search leaves {} of line {} missed. A missed goal may be impossible.",
                    counted(missed, "goal"),
                    aim.line
                )),
            }
        }
    }

    /// Scrolls until the cursor's line, and the one after it, are in view.
    fn lay_out_source(&mut self) {
        let (area, (file, cursor), source) = (inside(self.area), self.cursor, self.case.source());
        let (height, count) = (usize::from(area.height), source.line_count(file));
        let is_far = cursor.abs_diff(self.top) > 2 * height;
        self.top = if is_far { cursor.saturating_sub(height / 2) } else { self.top.min(cursor.saturating_sub(1)) };
        self.top = self.top.min(count.saturating_sub(height));
        let step = self.current_step().and_then(|it| source.find(&it.line));
        let write = |top, lines| {
            let mut page = Page::new(area.width);
            (source.write((file, top), lines, Some(cursor), step, &mut page), page)
        };
        let (owners, _) = write(self.top, cursor + 2 - self.top);
        let hidden = owners.len().saturating_sub(height);
        let top = hidden.checked_sub(1).map_or(self.top, |row| (owners[row] + 1).min(cursor));
        ((self.owners, self.page), self.top) = (write(top, height), top);
    }
}

fn key_of(model: &Model, node: NodeId, case: &ShownCase) -> CaseResult {
    let in_tree = model
        .tree
        .item_of(node)
        .zip(model.tree[node].case)
        .map(|(item, index)| (item.source.name().into(), item.source.case_name(index), item.source.is_one_case()));
    let of_result = || case.result().map(|it| (it.suite.clone(), it.name.clone(), it.whole_file));
    let (suite, name, whole_file) = in_tree.or_else(of_result).unwrap_or_default();
    CaseResult { suite, name, whole_file, ..CaseResult::default() }
}

impl View for SourceView {
    fn title(&self) -> &str {
        "Source"
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        let area = inside(self.area);
        match navigation {
            Navigation::OtherPane => self.is_in_details ^= true,
            Navigation::Click(at) if area.contains(at) => {
                self.is_in_details = false;
                self.owners
                    .get(usize::from(at.y - area.y))
                    .copied()
                    .inspect(|&index| self.go_to_line((self.cursor.0, index)));
            }
            Navigation::Click(at) => self.is_in_details |= self.details.area.contains(at),
            Navigation::Wheel(at, _) if self.details.area.contains(at) => self.details.navigate(navigation),
            Navigation::Wheel(..) => {
                self.go_to_line((self.cursor.0, navigation.line_after(self.cursor.1, area.height)))
            }
            _ if self.is_in_details => self.details.navigate(navigation),
            _ => self.go_to_line((self.cursor.0, navigation.line_after(self.cursor.1, area.height))),
        }
    }

    fn receive(&mut self, message: &Message, cx: &mut Context) {
        match message {
            Message::ThreadRecorded(Ok(recording)) if recording.steps.is_empty() => {
                cx.model.show_error("That thread ran no line of the source.")
            }
            Message::ThreadRecorded(Ok(recording)) => {
                let known = self.case.recordings.iter().position(|it| it.thread == recording.thread);
                self.case.recordings.extend(known.is_none().then(|| recording.clone()));
                self.go_to_recording(known.unwrap_or(self.case.recordings.len() - 1));
            }
            _ => {}
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.follow(cx.model);
        self.shows_map &= self.is_in_details && self.case.result().is_some_and(failure::has_map);
        let details;
        [self.area, details] = match self.is_in_details {
            _ if cx.area.width >= WIDE_SCREEN => {
                cx.area.layout(&Layout::horizontal([Constraint::Percentage(50), Constraint::Fill(1)]))
            }
            true => [Rect::ZERO, cx.area],
            false => {
                // A short file leaves its room to the pane below.
                let (mut page, half) = (Pager::page_for(cx.area), cx.area.height.div_ceil(2));
                let rows = self.case.source().write((self.cursor.0, 0), half.into(), None, None, &mut page).len();
                cx.area.layout(&Layout::vertical([
                    Constraint::Length((rows + 2).min(half.into()) as u16),
                    Constraint::Fill(1),
                ]))
            }
        };
        if !inside(self.area).is_empty() {
            self.lay_out_source();
        }
        let mut page = Pager::page_for(details);
        let title = self.write_details(cx.model, &mut page);
        self.details.show(details, title, page);
    }

    fn draw(&self, _: &Model, _: Rect, canvas: &mut Canvas) {
        let (source, file) = (self.case.source(), &self.case.files[self.cursor.0].origin);
        let name = file.rsplit('/').next().unwrap_or(file);
        let area = canvas.pane(self.area, &format!("{name} · {}", self.key.name), !self.is_in_details);
        canvas.rows(area, self.page.rows());
        canvas.scrollbar(
            area,
            self.top.min(source.line_count(self.cursor.0).saturating_sub(area.height.into())),
            source.line_count(self.cursor.0),
        );
        source.coverage.inspect(|_| canvas.footnote(self.area, &legend()));
        self.details.draw(self.is_in_details, "Tab", canvas);
    }
}

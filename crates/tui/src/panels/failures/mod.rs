//! The panel of failures: a list grouped by cause, and beside it the inspector, which shows all about the current
//! one.

mod commands;
mod rows;

use std::sync::Arc;

use clarith_tests::report::Evidence;
use clarith_text::counted;
use crossterm::event::Event;
use ratatui::layout::{Constraint, Rect};

use self::rows::{FailureRow, nothing_failed, row};
use crate::figures::{failure, number};
use crate::message::{Effect, Message, ResultWithOptions};
use crate::model::{CellId, Filter, Model, StatusFilter};
use crate::pair_map::PairMap;
use crate::ui::Role::{Key, Plain};
use crate::ui::{Canvas, ListShare, Navigation, Page, Pager, Panes, SearchBox, below, inside};
use crate::view::{Context, Destination, View};

#[derive(Default)]
pub struct Failures {
    panes: Panes<FailureRow>,
    search: SearchBox,
    /// What the rows were made from: the filter, and the revision of the results.
    listed: Option<(Filter, u64)>,
    shown: usize,
    /// The failure whose map was last asked for, and the map once it has been decoded.
    pair_map: Option<(Arc<ResultWithOptions>, Option<Arc<PairMap>>)>,
}

impl Failures {
    fn cell_id(&self) -> Option<CellId> {
        match self.panes.list.current()? {
            FailureRow::Failure(cell_id) => Some(cell_id),
            FailureRow::Cause(..) => None,
        }
    }

    fn record<'a>(&self, model: &'a Model) -> Option<&'a Arc<ResultWithOptions>> {
        model.results.failure(self.cell_id()?)
    }

    fn evidence<'a>(&self, model: &'a Model) -> Option<&'a Evidence> {
        Some(&self.record(model)?.result.evidence)
    }

    fn has_failure(&self, model: &Model) -> bool {
        self.record(model).is_some()
    }

    fn pair_map(&self, model: &Model) -> Option<&Arc<PairMap>> {
        let (record, pair_map) = self.pair_map.as_ref()?;
        pair_map.as_ref().filter(|_| self.record(model).is_some_and(|current| Arc::ptr_eq(current, record)))
    }

    /// Moves to the nearest failure in that direction, wrapping around at the ends.
    fn step(&mut self, direction: isize) {
        let list = &mut self.panes.list;
        let (cursor, length) = (list.cursor() as isize, list.items().len() as isize);
        let mut order = (1..=length).map(|step| (cursor + step * direction).rem_euclid(length) as usize);
        order.find(|&at| matches!(list.items()[at], FailureRow::Failure(_))).inspect(|&at| list.go_to_index(at));
    }

    fn list(&mut self, model: &Model) {
        let basis = (Filter::new(self.search.field.text(), StatusFilter::All), model.results.revision);
        if self.listed.as_ref() == Some(&basis) {
            return;
        }
        let mut entries = Vec::new();
        self.shown = 0;
        for (index, (cause, cell_ids)) in model.results.causes.iter().enumerate() {
            let cause = cause.to_lowercase().replace(',', "-");
            let shown = cell_ids.iter().filter(|cell_id| basis.0.matches_text(model, cell_id.node, &cause));
            let shown: Vec<_> = shown.copied().map(FailureRow::Failure).collect();
            self.shown += shown.len();
            entries.extend((!shown.is_empty()).then_some(FailureRow::Cause(index, shown.len())));
            entries.extend(shown);
        }
        self.panes.list.replace(entries);
        self.listed = Some(basis);
        if self.cell_id().is_none() {
            self.step(1);
        }
    }

    fn inspect(&self, model: &Model, height: usize, page: &mut Page) -> String {
        let Some((cell_id, record)) = self.cell_id().zip(self.record(model)) else { return "Inspector".into() };
        let device = model.results.columns[cell_id.column].title();
        failure::write(&record.result, &device, &model.warnings, self.pair_map(model).map(Arc::as_ref), height, page);
        record.result.id.to_string()
    }
}

impl View for Failures {
    fn title(&self) -> &str {
        "Failures"
    }

    fn badge(&self, model: &Model) -> usize {
        model.results.failure_count()
    }

    fn is_typing(&self) -> bool {
        self.search.is_typing
    }

    fn edit(&mut self, event: &Event, _: &mut Context) {
        self.search.field.edit(event);
    }

    fn navigate(&mut self, navigation: Navigation, _: &mut Context) {
        let before = self.panes.list.cursor();
        self.panes.navigate(navigation);
        self.search.is_typing &= !self.panes.is_in_pager;
        let after = self.panes.list.cursor();
        if self.cell_id().is_none() {
            self.step(if 0 < after && after < before && !matches!(navigation, Navigation::Click(_)) { -1 } else { 1 });
        }
    }

    fn accept(&mut self, destination: &Destination, cx: &mut Context) -> bool {
        let (Destination::Failure(cell_id) | Destination::Inspection(cell_id)) = destination else { return false };
        self.search = SearchBox::default();
        self.list(cx.model);
        self.panes.list.go_to(FailureRow::Failure(*cell_id));
        self.panes.is_in_pager = matches!(destination, Destination::Inspection(_));
        true
    }

    fn receive(&mut self, message: &Message, _: &mut Context) {
        if let (Message::MapDecoded(decoded, pair_map), Some((asked, place))) = (message, &mut self.pair_map)
            && Arc::ptr_eq(decoded, asked)
        {
            place.clone_from(pair_map);
        }
    }

    fn prepare(&mut self, cx: &mut Context) {
        self.list(cx.model);
        let is_asked = |record: &Arc<ResultWithOptions>| {
            self.pair_map.as_ref().is_some_and(|(asked, _)| Arc::ptr_eq(asked, record))
        };
        if let Some(record) = self.record(cx.model).filter(|it| it.result.evidence.map().is_some() && !is_asked(it)) {
            self.pair_map = Some((record.clone(), None));
            cx.effect(Effect::DecodeMap(record.clone()));
        }
        self.panes.is_in_pager &= self.has_failure(cx.model);
        // The inspector gets the 80 columns that 256 bits need before the list gets more.
        let beside = Constraint::Length(cx.area.width.saturating_sub(80).min(cx.area.width * 7 / 20));
        let area = self.panes.lay_out(cx.area, ListShare { beside, above: Constraint::Percentage(33) });
        self.panes.list.prepare(below(inside(self.panes.list_area), self.search.is_shown().into()));
        let mut page = Pager::page_for(area);
        let title = self.inspect(cx.model, inside(area).height.into(), &mut page);
        self.panes.pager.show(area, title, page);
    }

    fn draw(&self, model: &Model, area: Rect, canvas: &mut Canvas) {
        let (Panes { list, pager, is_in_pager, list_area }, count) = (&self.panes, model.results.failure_count());
        if count == 0 {
            let area = canvas.pane(area, self.title(), true);
            return canvas.rows(area, nothing_failed(model, area.width).rows());
        }
        let causes = model.results.causes.iter().filter(|(_, cell_ids)| !cell_ids.is_empty()).count();
        let title = match self.search.is_shown() {
            true => format!("Failures · {} of {}", number(self.shown), number(count)),
            false => format!("Failures · {} from {}", number(count), counted(causes, "cause")),
        };
        let area = canvas.pane(*list_area, &title, !is_in_pager);
        self.search.draw(area, canvas);
        list.draw(!is_in_pager, canvas, |entry, width| row(entry, width, model));
        if list.items().is_empty() {
            canvas.row(below(area, 1), &[Plain.of("None matches. "), Key.of("Esc"), Plain.of(" clears the filter.")]);
        }
        let has_source = self.record(model).is_some_and(|record| !record.result.sources.is_empty());
        pager.draw(*is_in_pager, if has_source { "Tab" } else { "Enter" }, canvas);
    }
}
